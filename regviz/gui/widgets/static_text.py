"""Words that are painted again and again, laid out once."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF, QStaticText

_MOST_TEXTS = 500


class StaticTexts:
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
