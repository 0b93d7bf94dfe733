"""The marks that are words."""

import re
from collections.abc import Collection
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPainter,
    QStaticText,
)

from regviz.figures.core import pixels
from regviz.figures.core.description import (
    Heading,
    Labels,
    Texts,
)
from regviz.gui.views.surface import Surface
from regviz.gui.widgets.fast_painting import StaticTexts

_PADDING = 2
_static_texts = lru_cache(maxsize=8)(StaticTexts)


def draw_texts(painter: QPainter, mark: Texts, surface: Surface, colour: QColor) -> None:
    font, top = QFont(painter.font()), surface.pixel_of(0.0, mark.y)[1]
    font.setPointSizeF(mark.scale * font.pointSizeF())
    metrics = QFontMetricsF(font)
    for x, text in zip(surface.x(mark.x).tolist(), mark.texts, strict=True):
        width = metrics.horizontalAdvance(text)
        painter.save()
        painter.setFont(font)
        painter.setPen(colour)
        if mark.slanted:
            painter.translate(x, top + 4)
            painter.rotate(-45)
            painter.drawText(QPointF(-width, metrics.capHeight() / 2), text)
        else:
            left = max(min(x - width / 2, surface.width - width), 0)
            painter.drawText(QPointF(left, top + metrics.ascent()), text)
        painter.restore()


def draw_heading(painter: QPainter, mark: Heading, surface: Surface, colour: QColor) -> None:
    left, right = np.clip(surface.x(np.array([mark.left, mark.right])), 0, surface.width).tolist()
    painter.save()
    plain, y = painter.font(), 1.0
    for i, line in enumerate(mark.lines):
        font = QFont(plain)
        font.setBold(i == 0)
        metrics = QFontMetricsF(font)
        text = metrics.elidedText(line, Qt.TextElideMode.ElideRight, right - left - 4)
        # Part of a number would read as another number.
        text = re.sub(r"[−\d.,×⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+…$", "…", text)
        painter.setFont(font)
        painter.setPen(QColor(surface.theme.text) if i else colour)
        painter.drawText(
            QRectF(left, y, right - left, metrics.height()), Qt.AlignmentFlag.AlignCenter, text
        )
        y += metrics.height()
    painter.restore()


def draw_labels(painter: QPainter, mark: Labels, surface: Surface, colour: QColor) -> None:
    laid_out, metrics = _static_texts(painter.font()), painter.fontMetrics()
    height, drop = metrics.height(), metrics.ascent() - laid_out.metrics.ascent()
    texts: list[QStaticText] = []
    boxes: list[tuple[float, float, float, float]] = []
    for words, *place in zip(mark.texts, mark.x.tolist(), mark.y.tolist(), strict=True):
        x, y = surface.pixel_of(*place)
        if 0 <= x <= surface.width and 0 <= y <= surface.height:
            text, length = laid_out(words)
            width = round(length) + 2 * _PADDING
            right, up = mark.corner(width, height)
            left = max(min(x + right, surface.width - width), 0)
            top = max(min(y - up, surface.height) - height, 0)
            texts.append(text)
            boxes.append((left, top, width, 0.85 * height))
    painter.setPen(colour)
    backing = QColor(surface.theme.paper)
    backing.setAlphaF(0.88)
    for i in pixels.uncrowded(boxes):
        left, top, *size = boxes[i]
        if mark.side is None or mark.backed:
            painter.fillRect(QRectF(left, top + 0.1 * height, *size), backing)
        painter.drawStaticText(QPointF(left + _PADDING, top + drop), texts[i])


def label_reach(texts: Collection[str], font: QFont) -> float:
    """Return how many pixels labels with these texts can reach to either side of their places."""
    if not texts:
        return 0.0
    laid_out = _static_texts(font)
    return max(laid_out(words)[1] for words in texts) + 2 * _PADDING + laid_out.metrics.height()
