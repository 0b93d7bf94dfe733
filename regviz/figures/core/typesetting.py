"""Formulas in TeX, set by ziamath as filled outlines that any renderer can paint.

Lengths are in ems, from the left end of the baseline, and y grows downwards. Setting a formula
loads a font and takes milliseconds, so the GUI thread never does it.
"""

import html
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

from regviz.figures.core.mathml import INCOMPLETE, TexError, to_mathml, to_words

_SIZE, _UNITS, _LARGEST = 16, 1000, 200
# The only power that changes is that of ten. Others may be drawn out of the order of the source.
_DIGITS = re.compile(r"(?<!×10)\^\{[^}]*\}|(\d)")
# ziamath reads all glyphs through one open file.
_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class Outline:
    """A glyph, as SVG's commands M, L, Q and C with their coordinates. Each is made only once."""

    commands: tuple[tuple[str, tuple[float, ...]], ...]


_SQUARE = Outline((("M", (0, 0)), ("L", (1, 0)), ("L", (1, 1)), ("L", (0, 1))))


class Stamp(NamedTuple):
    """An outline that is stretched by `across` and `down`, and then moved to (x, y)."""

    outline: Outline
    x: float
    y: float
    across: float
    down: float


@dataclass(frozen=True, eq=False)
class Typeset:
    words: str
    """What a screen reader says."""
    stamps: tuple[Stamp, ...] = ()
    width: float = 0.0
    ascent: float = 0.0
    descent: float = 0.0
    fault: str = ""
    """Why it could not be set. Then `words` is the formula as it was typed, to show as text."""

    def path(self) -> str:
        """Return the data of one SVG path, in thousandths of an em."""
        return "".join(
            command
            + " ".join(
                f"{_UNITS * (x + across * u):.0f} {_UNITS * (y + down * v):.0f}"
                for u, v in zip(numbers[::2], numbers[1::2], strict=True)
            )
            for outline, x, y, across, down in self.stamps
            for command, numbers in outline.commands
        )

    def html(self, em: float = 1.1) -> str:
        """Return an inline SVG on the baseline of the text around it, and in its colour."""
        if self.fault:
            return html.escape(self.words)
        height = self.ascent + self.descent
        box = " ".join(f"{_UNITS * v:.0f}" for v in (0, -self.ascent, self.width, height))
        return (
            f'<svg class="formula" role="img" aria-label="{html.escape(self.words)}" '
            f'viewBox="{box}" width="{em * self.width:.3f}em" height="{em * height:.3f}em" '
            f'style="vertical-align:{-em * self.descent:.3f}em;max-width:100%;overflow:visible">'
            f'<path fill="currentColor" d="{self.path()}"/></svg>'
        )


@lru_cache(maxsize=2048)
def typeset(source: str, display: bool = False) -> Typeset:
    """Set TeX that has no dollars around it. What is wrong with it goes in `Typeset.fault`."""
    from ziamath.zmath import Math

    try:
        mathml = to_mathml(source, display)
        words = to_words(mathml)
        with _lock:
            node = Math(mathml, size=_SIZE).node
            left, right, low, high = (side / _SIZE for side in node.bbox)
            stamps = tuple(_stamps(node, -min(left, 0), 0))
        sides = max(right, node.xadvance() / _SIZE) - min(left, 0), max(high, 0), max(-low, 0)
        if not all(0 <= side < _LARGEST for side in sides):
            raise TexError("it is too large")
    except Exception as error:
        # ziamath has no error of its own, and fails in many ways on what it does not expect.
        cause = str(error) if isinstance(error, TexError) else INCOMPLETE
        return Typeset(f"${source}$", fault=cause)
    return Typeset(words, stamps, *sides)


@lru_cache(maxsize=256)
def typeset_caption(source: str) -> tuple[Typeset, ...]:
    """Set a figure's formula as parts that stand side by side, quickly enough for a drag.

    All digits are equally wide. So each part is set once with zeros, which are then replaced.
    The `words` of a part are its TeX.
    """
    parts = [""]
    for piece in re.split(r"(?= = |\\quad)", source):
        is_inside = parts[-1].count("{") > parts[-1].count("}")
        parts[-1:] = [parts[-1] + piece] if is_inside else [parts[-1], piece]
    return tuple(_with_digits(part) for part in parts if part.strip())


@lru_cache(maxsize=256)
def _with_digits(source: str) -> Typeset:
    blank = typeset(_DIGITS.sub(lambda m: "0" if m[1] else m[0], source), display=True)
    digits, stamps, figures = "".join(_DIGITS.findall(source)), list(blank.stamps), _figures()
    places = [place for place, stamp in enumerate(stamps) if stamp.outline in figures]
    if len(places) != len(digits):
        return typeset(source, display=True)
    for place, digit in zip(places, digits, strict=True):
        stamps[place] = stamps[place]._replace(outline=figures[stamps[place].outline][int(digit)])
    return replace(blank, words=source, stamps=tuple(stamps))


@cache
def _figures() -> dict[Outline, list[Outline]]:
    """Return the ten digits by their zero. Those of subscripts and powers have other outlines."""
    outlines = [stamp.outline for stamp in typeset("0123456789_{0123456789}").stamps]
    return {outlines[0]: outlines[:10], outlines[10]: outlines[10:]}


def _stamps(node: Any, x: float, y: float) -> Iterator[Stamp]:
    from ziamath import drawable

    if getattr(node, "phantom", False):
        return
    if isinstance(node, drawable.Glyph):
        glyph: Any = node.glyph
        scale = node.size / _SIZE / _UNITS
        if glyph.index == 0:
            raise TexError(f"the font of formulas has no “{node.char}”")
        # A tall bracket or a long brace is made of several glyphs.
        is_assembled = hasattr(glyph, "offsets")
        parts = zip(glyph.glyphs, glyph.offsets, strict=True) if is_assembled else [(glyph, 0)]
        for part, offset in parts:
            dx, dy = (0, -offset) if is_assembled and glyph.vert else (offset, 0)
            outline = _outline(part.font, part.index)
            yield Stamp(outline, x + scale * dx, y + scale * dy, scale, -scale)
    elif isinstance(node, drawable.HLine):
        yield Stamp(_SQUARE, x, y, node.length / _SIZE, node.lw / _SIZE)
    elif isinstance(node, drawable.VLine):
        yield Stamp(_SQUARE, x, y, node.lw / _SIZE, node.height / _SIZE)
    elif hasattr(node, "nodexy"):
        for (dx, dy), child in zip(node.nodexy, node.nodes, strict=False):
            yield from _stamps(child, x + dx / _SIZE, y + dy / _SIZE)
    else:
        raise TexError("boxes and lines through symbols are not supported")


@cache
def _outline(font: Any, index: int) -> Outline:
    commands = [
        (type(step).__name__[0], tuple(v for p in vars(step).values() for v in (p.x, p.y)))
        for step in font.glyph_fromid(index).operators
    ]
    return Outline(tuple(commands))
