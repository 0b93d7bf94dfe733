"""Words that are painted again and again, laid out once."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF, QStaticText

from regviz.base.memo import Memo


class StaticTexts:
    def __init__(self, font: QFont) -> None:
        self.font, self.metrics = font, QFontMetricsF(font)
        self._texts = Memo(300)

    def __call__(self, words: str) -> tuple[QStaticText, float]:
        """As plain text, and with its width."""

        def lay_out() -> tuple[QStaticText, float]:
            text = QStaticText(words)
            text.setTextFormat(Qt.TextFormat.PlainText)
            return text, self.metrics.horizontalAdvance(words)

        return self._texts(words, lay_out)
