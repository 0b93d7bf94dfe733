"""Under a plot: its typeset formula and its explanation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from PySide6.QtCore import QEvent, QLineF, QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QEnterEvent,
    QFocusEvent,
    QFont,
    QFontMetricsF,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from regviz.figures.core.description import Figure
from regviz.figures.core.theme import LIGHT, Theme
from regviz.gui.widgets.fast_painting import keep_opaque
from regviz.gui.widgets.rich_text import GlossedText
from regviz.lessons.glossary import Glossary
from regviz.lessons.markup import Paragraph, TextRun

_MARGIN = 10
_TOKEN = re.compile(r"\\[a-z]+|[{}^_]|[A-Za-zα-ω]+|[^\\{}^_A-Za-zα-ω]+")
_SIZES = (1.18, 1.05, 0.8)


@dataclass
class _Row:
    """Pieces of text and fraction bars, placed about a baseline at y = 0."""

    width: float = 0.0
    texts: list[tuple[float, float, str, QFont]] = field(default_factory=list)
    bars: list[QLineF] = field(default_factory=list)

    def place(self, other: "_Row", x: float, y: float) -> None:
        self.texts += [(x + dx, y + dy, text, font) for dx, dy, text, font in other.texts]
        self.bars += [bar.translated(x, y) for bar in other.bars]
        self.width = max(self.width, x + other.width)


class _Typesetter:
    """Sets the formulas of figures. Matplotlib's typesetter would take a whole frame."""

    def __init__(self, font: QFont) -> None:
        self._em = QFontMetricsF(font).height()
        self._font = QFont(font)
        self._piece = lru_cache(maxsize=200)(self._set_piece)

    def draw(self, painter: QPainter, formula: str, room: QRectF) -> None:
        """Draw the formula, smaller if that is what it takes to fit."""
        row = self._row(iter(_TOKEN.findall(formula)), 0, upright=False)
        shrink = min(1.0, room.width() / max(row.width, 1.0))
        painter.save()
        painter.translate(room.left(), round(room.center().y() + 0.28 * self._em))
        painter.scale(shrink, shrink)
        for x, y, text, font in row.texts:
            painter.setFont(font)
            painter.drawText(QPointF(x, y), text)
        for bar in row.bars:
            painter.drawLine(bar)
        painter.restore()

    def _row(self, tokens: Iterator[str], level: int, upright: bool) -> _Row:
        row, script_at, em = _Row(), None, self._em

        def group(level: int, upright: bool = upright) -> _Row:
            next(tokens)
            return self._row(tokens, level, upright)

        for token in tokens:
            if token == "}":
                break
            if token in ("^", "_"):
                # A subscript and a superscript stand one above the other.
                script_at = row.width if script_at is None else script_at
                row.place(group(2), script_at, em * (-0.4 if token == "^" else 0.26))
                continue
            script_at = None
            if token == r"\quad":
                row.width += 0.9 * em
            elif token == r"\mathrm":
                row.place(group(level, True), row.width, 0)
            elif token == r"\frac":
                parts, left = (group(1), group(1)), row.width
                width = max(part.width for part in parts) + 4
                for part, y in zip(parts, (-0.72 * em, 0.8 * em), strict=True):
                    row.place(part, left + (width - part.width) / 2, y)
                row.bars.append(QLineF(left, -0.3 * em, left + width, -0.3 * em))
                row.width = left + width
            else:
                italic = token.isalpha() and token != "Σ" and not upright
                row.place(self._piece(token, level, italic), row.width, 0)
        return row

    def _set_piece(self, text: str, level: int, italic: bool) -> _Row:
        font = QFont(self._font)
        font.setPointSizeF(_SIZES[level] * font.pointSizeF())
        font.setItalic(italic)
        width = QFontMetricsF(font).horizontalAdvance(text) + (1 if italic else 0)
        return _Row(width, [(0, 0, text, font)])


class Caption(QWidget):
    """It grows to fit its words but does not shrink, so that the plot above holds still.

    Past its greatest height it is folded, and unfolds while it has the pointer or the focus.
    """

    folded = Signal(int)
    """The height that it takes from the plot."""

    def __init__(self) -> None:
        super().__init__()
        self.hide()
        self.theme, self.figure = LIGHT, Figure("")
        self._height, self._typesetter = 0, _Typesetter(self.font())
        self._glossary, self._most, self._unfolded = Glossary(), 0, False
        self.glossed = GlossedText(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMouseTracking(True)

    def set_glossary(self, glossary: Glossary) -> None:
        if glossary is not self._glossary:
            self._glossary = glossary
            self._write()

    def set_style(self, theme: Theme, font: QFont) -> None:
        self.theme, self._height = theme, 0
        self.setFont(font)
        self._typesetter = _Typesetter(font)
        self._write()

    def set_most_height(self, most: int) -> None:
        self._most = most
        self._fold()

    def show_figure(self, figure: Figure) -> None:
        before, self.figure = self.figure, figure
        if figure.formula != before.formula:
            self.update(0, 0, self.width(), self._formula_height)
        if (bool(figure.formula), figure.explanation) != (bool(before.formula), before.explanation):
            if (is_empty := not (figure.formula or figure.explanation)) != self.isHidden():
                self.setHidden(is_empty)
                self._fold()
            self.setAccessibleName(figure.explanation)
            self._write()

    def sizeHint(self) -> QSize:
        return QSize(100, self._height if self._unfolded else self._folded_height)

    def enterEvent(self, event: QEnterEvent) -> None:
        self._unfold(True)

    def leaveEvent(self, event: QEvent) -> None:
        self._unfold(self.hasFocus())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._unfold(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._unfold(self.underMouse())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.oldSize().width() != event.size().width():
            self._height = 0
            self._measure()

    def paintEvent(self, event: QPaintEvent) -> None:
        keep_opaque(self)
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(self.theme.paper))
            painter.setPen(QColor(self.theme.text))
            width = self.width() - 2 * _MARGIN
            if event.rect().bottom() >= self._formula_height:
                self.glossed.draw(painter, self.corner, width, QColor(self.theme.text))
            if self.figure.formula:
                room = QRectF(_MARGIN, 0, width, self._formula_height)
                self._typesetter.draw(painter, self.figure.formula, room)
            if self.height() < self._height:
                self._draw_more(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.glossed.hover(self, event.position().toPoint(), self.corner)

    @property
    def corner(self) -> QPoint:
        """Where the explanation starts."""
        return QPoint(_MARGIN, self._formula_height)

    @property
    def _formula_height(self) -> int:
        return round(3.1 * self.fontMetrics().height()) if self.figure.formula else 3

    @property
    def _folded_height(self) -> int:
        """Return a height that cuts between two lines, and leaves at least one."""
        if self._height <= self._most or not self.figure.explanation:
            return self._height
        line, above = self.fontMetrics().lineSpacing(), self._formula_height
        return min(above + max((self._most - above) // line, 1) * line, self._height)

    def _draw_more(self, painter: QPainter) -> None:
        words, line = "… more", self.fontMetrics().lineSpacing()
        width = self.fontMetrics().horizontalAdvance(words) + _MARGIN + 4
        room = QRect(self.width() - width, self.height() - line, width, line)
        painter.fillRect(room, QColor(self.theme.paper))
        painter.setPen(QColor(self.theme.muted))
        painter.drawText(room.adjusted(4, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, words)

    def _unfold(self, unfolded: bool) -> None:
        self._unfolded = unfolded
        self.raise_()
        self.updateGeometry()

    def _fold(self) -> None:
        height = 0 if self.isHidden() else self._folded_height
        is_cut = 0 < height < self._height
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if is_cut else Qt.FocusPolicy.NoFocus)
        self.folded.emit(height)
        self.updateGeometry()

    def _write(self) -> None:
        words = Paragraph((TextRun(self.figure.explanation),))
        self.glossed.write([words], self.font(), self._glossary)
        self._measure()

    def _measure(self) -> None:
        words = self.glossed.height(self.width() - 2 * _MARGIN) if self.figure.explanation else 0
        if (height := self._formula_height + words + 3) > self._height:
            self._height = height
            self._fold()
        self.update()
