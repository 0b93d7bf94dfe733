"""Sets the formulas of figures. Matplotlib's typesetter would take a whole frame."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from regviz.base.memo import Memo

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


class Typesetter:
    def __init__(self, font: QFont) -> None:
        self._em = QFontMetricsF(font).height()
        self._fonts: dict[tuple[int, bool], QFont] = {}
        for level, size in enumerate(_SIZES):
            for italic in (False, True):
                own = self._fonts[level, italic] = QFont(font)
                own.setPointSizeF(size * font.pointSizeF())
                own.setItalic(italic)
        self._pieces = Memo(200)

    def draw(self, painter: QPainter, formula: str, room: QRectF) -> None:
        """Smaller, if that is what it takes to fit."""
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

    def _piece(self, text: str, level: int, italic: bool) -> _Row:
        def measure() -> _Row:
            font = self._fonts[level, italic]
            return _Row(QFontMetricsF(font).horizontalAdvance(text) + italic, [(0, 0, text, font)])

        return self._pieces((text, level, italic), measure)
