"""Under a plot: its typeset formula and its explanation."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from regviz.figures.core.description import Figure
from regviz.figures.core.theme import LIGHT, Theme
from regviz.gui.views.typesetter import Typesetter

_MARGIN = 10
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignLeft


class Caption(QWidget):
    """It grows to fit its words but does not shrink, so that the plot above holds still."""

    def __init__(self) -> None:
        super().__init__()
        self.hide()
        # It changes on every frame, and the card behind it is slow to paint.
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.theme, self.figure = LIGHT, Figure("")
        self._height, self._typesetter = 0, Typesetter(self.font())
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_style(self, theme: Theme, font: QFont) -> None:
        self.theme, self._height = theme, 0
        self.setFont(font)
        self._typesetter = Typesetter(font)
        self._measure()

    def show_figure(self, figure: Figure) -> None:
        before, self.figure = self.figure, figure
        if figure.formula != before.formula:
            self.update(0, 0, self.width(), self._formula_height)
        if (bool(figure.formula), figure.explanation) != (bool(before.formula), before.explanation):
            self.setVisible(bool(figure.formula or figure.explanation))
            self.setAccessibleName(figure.explanation)
            self._measure()

    def sizeHint(self) -> QSize:
        return QSize(100, self._height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.oldSize().width() != event.size().width():
            self._height = 0
            self._measure()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(self.theme.paper))
            painter.setPen(QColor(self.theme.text))
            words = self.rect().adjusted(_MARGIN, self._formula_height, -_MARGIN, 0)
            if event.rect().bottom() >= words.top():
                painter.drawText(words, _WRAPPED, self.figure.explanation)
            if self.figure.formula:
                self._typesetter.draw(
                    painter,
                    self.figure.formula,
                    QRectF(_MARGIN, 0, words.width(), self._formula_height),
                )

    @property
    def _formula_height(self) -> int:
        return round(3.1 * self.fontMetrics().height()) if self.figure.formula else 3

    def _measure(self) -> None:
        room = self.rect().adjusted(_MARGIN, 0, -_MARGIN, 0)
        words = self.fontMetrics().boundingRect(room, _WRAPPED, self.figure.explanation).height()
        if (height := self._formula_height + words + 3) > self._height:
            self._height = height
            self.updateGeometry()
        self.update()
