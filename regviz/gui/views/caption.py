"""Under a plot: its typeset formula and its explanation."""

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QEnterEvent,
    QFocusEvent,
    QFont,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from regviz.figures.core.description import Figure
from regviz.figures.core.theme import LIGHT, Theme
from regviz.figures.core.typesetting import Typeset, typeset_caption
from regviz.gui.widgets.fast_painting import keep_opaque
from regviz.gui.widgets.formula_painting import em_beside, paint_formula
from regviz.gui.widgets.rich_text import GlossedText
from regviz.lessons.glossary import Glossary
from regviz.lessons.markup import Paragraph, TextRun

_UNBROKEN_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"
_MARGIN = 10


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
        self._height = 0
        self._formula: tuple[Typeset, ...] = ()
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
        self._write()

    def set_most_height(self, most: int) -> None:
        self._most = most
        self._fold()

    def show_figure(self, figure: Figure) -> None:
        before, self.figure = self.figure, figure
        if figure.formula != before.formula:
            self._formula = typeset_caption(figure.formula)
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
            # It is disabled while a lesson asks a question, whose answer it could give away.
            if self.isEnabled() and event.rect().bottom() >= self._formula_height:
                self.glossed.draw(painter, self.corner, width, QColor(self.theme.text))
            if self._formula:
                self._draw_formula(painter, width)
            if self.isEnabled() and self.height() < self._height:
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

    def _draw_formula(self, painter: QPainter, room: int) -> None:
        """Draw it smaller if that is what it takes to fit."""
        width = sum(part.width for part in self._formula)
        # Its middle is that of a fraction's bar, a quarter of an em above the baseline.
        half = max(max(part.ascent - 0.25, part.descent + 0.25) for part in self._formula)
        middle = self._formula_height / 2
        em = min(1.2 * em_beside(self.font()), room / max(width, 1), (middle - 1) / max(half, 1.4))
        left, baseline = float(_MARGIN), round(middle + 0.25 * em)
        for part in self._formula:
            paint_formula(painter, part, left, baseline, em, QColor(self.theme.text))
            left += em * part.width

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
        words = Paragraph((TextRun(self.figure.explanation.replace(" = ", _UNBROKEN_EQUALS)),))
        self.glossed.write([words], self.font(), self._glossary)
        self._measure()

    def _measure(self) -> None:
        words = self.glossed.height(self.width() - 2 * _MARGIN) if self.figure.explanation else 0
        if (height := self._formula_height + words + 3) > self._height:
            self._height = height
            self._fold()
        self.update()
