"""Text measured in the page's own fonts, and wrapped to fit. Lengths are in heights of the type."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import matplotlib as mpl
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from regviz.base.tasks import checkpoint
from regviz.figures.core.axes import shorten

LEADING = 1.25
SMALL = 0.9
_FORMULA_SCALE = 1.1


@dataclass(frozen=True)
class SetText:
    lines: tuple[str, ...]
    scale: float = 1.0
    bold: bool = False

    @property
    def width(self) -> float:
        return max((width_of(line, self.scale, self.bold) for line in self.lines), default=0.0)

    @property
    def height(self) -> float:
        return LEADING * self.scale * len(self.lines)


@dataclass(frozen=True)
class SetFormula:
    """One line of mathematics."""

    source: str
    scale: float
    height: float


def width_of(line: str, scale: float = 1.0, bold: bool = False) -> float:
    return scale * _size(line, bold, False, tuple(mpl.rcParams["font.family"]))[0]


def wrapped(text: str, room: float, scale: float = 1.0, bold: bool = False) -> SetText:
    def fits(line: str) -> bool:
        return width_of(line, scale, bold) <= room

    lines: list[str] = []
    for word in text.split():
        if lines and fits(longer := f"{lines[-1]} {word}"):
            lines[-1] = longer
        else:
            lines += _pieces(word, fits)
    return SetText(tuple(lines), scale, bold)


def shortened(text: str, fits: Callable[[str], bool]) -> str:
    """The text itself if it fits, and otherwise with its end left out."""
    short, letters = text, len(text)
    while not fits(short) and letters > 5:
        letters -= 1 + letters // 16
        short = shorten(text, letters)
    return short


def formula_lines(source: str, room: float) -> list[SetFormula]:
    """Broken at the wide spaces between its parts. A part that is still too long is set smaller."""

    def size(line: str) -> tuple[float, float]:
        return _size(f"${line}$", False, True, tuple(mpl.rcParams["font.family"]))

    lines: list[str] = []
    for part in filter(None, map(str.strip, source.split(r"\quad"))):
        if lines and size(longer := rf"{lines[-1]} \quad {part}")[0] <= room:
            lines[-1] = longer
        else:
            lines.append(part)
    scale = min([_FORMULA_SCALE, *(room / size(line)[0] for line in lines)])
    return [SetFormula(f"${line}$", scale, scale * size(line)[1] + 0.5) for line in lines]


def _pieces(word: str, fits: Callable[[str], bool]) -> Iterator[str]:
    """Only a word longer than a line is broken, and after a separator if it has one."""
    while len(word) > 1 and not fits(word):
        end = 1
        while fits(word[: end + 1]):
            end += 1
        separator = max(word.rfind(mark, end // 2, end) for mark in "_-*/.=·")
        end = separator + 1 or end
        yield word[:end]
        word = word[end:]
    yield word


@lru_cache(maxsize=4096)
def _size(line: str, bold: bool, is_math: bool, families: tuple[str, ...]) -> tuple[float, float]:
    checkpoint()
    font = FontProperties(family=list(families), weight="bold" if bold else "normal", size=1)
    width, height, _ = text_to_path.get_text_width_height_descent(line, font, is_math)
    return float(width), float(height)
