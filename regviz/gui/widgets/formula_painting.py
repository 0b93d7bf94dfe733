"""Painting a formula that has been set."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QPainter, QPainterPath, QTransform

from regviz.figures.core.typesetting import Outline, Typeset

_STEPS = {"M": "moveTo", "L": "lineTo", "Q": "quadTo", "C": "cubicTo"}


def em_beside(font: QFont) -> float:
    """Return the size in pixels at which a formula's letters look as large as this font's."""
    return 1.1 * QFontInfo(font).pixelSize()


def paint_formula(
    painter: QPainter, formula: Typeset, left: float, baseline: float, em: float, colour: QColor
) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(left, baseline)
    painter.scale(em, em)
    origin = painter.transform()
    for outline, x, y, across, down in formula.stamps:
        painter.setTransform(QTransform(across, 0, 0, down, x, y) * origin)
        painter.fillPath(_path(outline), colour)
    painter.restore()


@cache
def _path(outline: Outline) -> QPainterPath:
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    for command, numbers in outline.commands:
        getattr(path, _STEPS[command])(*numbers)
    return path
