"""Text that is fitted to its room, and the marks that are words."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator

import numpy as np

from regviz.figures.core.description import Beside, Heading, Labels, Texts
from regviz.figures.layout.shapes import Medium, Place, Rectangle, Rectangles, Shape, Surface, Words

_PADDING = 2


def wrap(text: str, fits: Callable[[str], bool]) -> list[str]:
    """Return the lines of the text. Only a word that is longer than a line is broken."""
    lines: list[str] = []
    for word in text.split():
        if lines and fits(longer := f"{lines[-1]} {word}"):
            lines[-1] = longer
        else:
            lines += _break_word(word, fits)
    return lines


def elide(text: str, fits: Callable[[str], bool]) -> str:
    """Return the text if it fits, and otherwise as much of its start as fits before a “…”."""
    if fits(text):
        return text
    end = bisect_right(range(1, len(text)), False, key=lambda n: not fits(f"{text[:n]}…"))
    return f"{text[:end].rstrip()}…"


def text_shapes(mark: Texts, surface: Surface, medium: Medium) -> list[Shape]:
    top, scale = surface.pixel_of(0.0, mark.y)[1], mark.scale
    if medium.is_screen:
        # A screen would cut off words that hang below the plot.
        top = min(top, surface.height - scale * medium.line)
    lines = []
    for text, x in zip(mark.texts, surface.x(mark.x).tolist(), strict=True):
        if mark.slanted:
            shift = scale * medium.drop * math.sqrt(0.5)
            lines.append((text, x + shift, top + 4 + shift))
        else:
            half = medium.measure(text, scale) / 2
            middle = max(min(x, surface.width - half), half)
            lines.append((text, middle, top + scale * medium.ascent))
    align, angle = (1.0, 45) if mark.slanted else (0.5, 0)
    return [Words(lines, surface.theme.inks[mark.ink], scale, align, angle, opacity=mark.opacity)]


def heading_shapes(mark: Heading, surface: Surface, medium: Medium) -> list[Shape]:
    """Return the lines of a heading, which a screen shortens to fit and a page sets smaller."""
    left, right = np.clip(surface.x(np.array([mark.left, mark.right])), 0, surface.width).tolist()
    if (room := right - left - 4) <= 0:
        return []
    longest = max(medium.measure(line, bold=i == 0) for i, line in enumerate(mark.lines))
    scale = 1.0 if medium.is_screen else min(1.0, room / (longest + 0.6 * medium.line))

    def set_line(index: int, line: str) -> Words:
        text = elide(line, lambda part: medium.measure(part, scale, index == 0) <= room)
        # Part of a number would read as another number.
        text = re.sub(r"[−\d.,×⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+…$", "…", text)
        baseline = 1 + scale * (medium.ascent + index * medium.line)
        colour = surface.theme.text if index else surface.theme.inks[mark.ink]
        return Words([(text, (left + right) / 2, baseline)], colour, scale, 0.5, bold=index == 0)

    return [set_line(index, line) for index, line in enumerate(mark.lines)]


def label_shapes(mark: Labels, surface: Surface, medium: Medium) -> list[Shape]:
    """Return the labels that are in view and overlap none that came before."""
    scale, inks = medium.small, surface.theme.inks
    height, lines, taken = scale * medium.line, [], list[Rectangle]()
    for text, *place in zip(mark.texts, mark.x.tolist(), mark.y.tolist(), strict=True):
        x, y = surface.pixel_of(*place)
        if not (0 <= x <= surface.width and 0 <= y <= surface.height):
            continue
        width = round(medium.measure(text, scale)) + 2 * _PADDING
        right, up = _label_corner(mark.side, width, height)
        if mark.side is None and y < height:
            # With no room above, the words stand beside their point, so that they do not cover it.
            right = _label_corner("right", width, height)[0]
            if x + right + width > surface.width:
                right = _label_corner("left", width, height)[0]
        left = max(min(x + right, surface.width - width), 0)
        top = max(min(y - up, surface.height) - height, 0)
        if not overlaps(box := (left, top + 0.1 * height, width, 0.85 * height), taken):
            taken.append(box)
            lines.append((text, left + _PADDING, top + scale * medium.ascent))
    words = Words(lines, inks[mark.ink], scale, opacity=mark.opacity)
    if mark.side is None or mark.backed:
        return [Rectangles(taken, inks["paper"], 0.88 * mark.opacity), words]
    return [words]


def label_reach(texts: Collection[str], medium: Medium) -> float:
    """Return how far labels with these texts can reach to either side of their places."""
    return max(map(medium.measure, texts)) + 2 * _PADDING + medium.line if texts else 0.0


def _label_corner(side: Beside | None, width: float, height: float) -> Place:
    """Return the offset (y upward) from a point to the lower left of words of this size."""
    gap = (0.45 if side in ("left", "right") else 0.35) * height
    return {
        None: (0.0, 0.0),
        "left": (-width - gap, -height / 2),
        "right": (gap, -height / 2),
        "above": (-width / 2, gap),
        "below": (-width / 2, -height - gap),
    }[side]


def overlaps(box: Rectangle, others: list[Rectangle]) -> bool:
    x, y, w, h = box
    return any(x < a + c and a < x + w and y < b + d and b < y + h for a, b, c, d in others)


def _break_word(word: str, fits: Callable[[str], bool]) -> Iterator[str]:
    """Yield pieces that fit, each ending with a separator if there is one near its end."""
    while len(word) > 1 and not fits(word):
        end = 1
        while fits(word[: end + 1]):
            end += 1
        separator = max(word.rfind(mark, end // 2, end) for mark in "_-*/.=·")
        end = separator + 1 or end
        yield word[:end]
        word = word[end:]
    yield word
