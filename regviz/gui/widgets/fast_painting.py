"""Two savings for widgets that are painted in every frame of a drag."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF, QStaticText
from PySide6.QtWidgets import QWidget

_MOST_TEXTS = 500
_OPAQUE = Qt.WidgetAttribute.WA_OpaquePaintEvent


class StaticTexts:
    """It lays out once the words that are painted again and again."""

    def __init__(self, font: QFont) -> None:
        self.font, self.metrics = font, QFontMetricsF(font)
        self._texts: dict[str, tuple[QStaticText, float]] = {}

    def __call__(self, words: str) -> tuple[QStaticText, float]:
        """Return the words as one line of plain text, and its width."""
        if words not in self._texts:
            if len(self._texts) >= _MOST_TEXTS:
                self._texts.clear()
            line = words.replace("\n", " ")
            text = QStaticText(line)
            text.setTextFormat(Qt.TextFormat.PlainText)
            self._texts[words] = text, self.metrics.horizontalAdvance(line)
        return self._texts[words]


def keep_opaque(widget: QWidget) -> None:
    """Spare painting what lies behind a widget that paints all its own pixels.

    Call this in each paint, since the window may have moved to another screen.
    At a scale such as 125%, Qt would leave a line of pixels at the widget's edge unpainted.
    """
    is_whole = widget.devicePixelRatioF().is_integer()
    if is_whole != widget.testAttribute(_OPAQUE):
        widget.setAttribute(_OPAQUE, is_whole)
        if not is_whole:
            widget.window().update()
