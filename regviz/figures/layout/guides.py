"""What explains the marks of a plot, as simple shapes: its axes, its grid and its legend."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regviz.figures.core.description import Image, Line, Mark, Points, Rule
from regviz.figures.core.theme import Theme
from regviz.figures.layout.marks import DASHES, shade, symbol_of
from regviz.figures.layout.shapes import (
    Bitmap,
    Medium,
    Rectangle,
    Rectangles,
    Shape,
    Strokes,
    Symbols,
    Words,
)
from regviz.figures.layout.words import elide, wrap

TICK = 4
# Between a swatch and its words.
_GAP = 4
_MOST_ROWS_ON_SCREEN = 4


class LegendEntry(NamedTuple):
    mark: Mark | None
    """A remark has none."""
    rectangle: Rectangle
    shapes: list[Shape]


def grid_lines(
    xs: Sequence[float],
    ys: Sequence[float],
    width: float,
    height: float,
    colour: str,
    medium: Medium,
) -> Shape:
    lines = [(x, 0.0, 0.0, height) for x in xs] + [(0.0, y, width, 0.0) for y in ys]
    return _thin_lines(lines, colour, medium)


def axis_line(
    ticks: Sequence[float], length: float, across: bool, colour: str, medium: Medium
) -> Shape:
    """Return an axis and its ticks, from the plot's bottom left or top left corner."""
    # A screen has the line in the pixels beside the plot, which painting the marks leaves alone.
    outside = -_thin_width(medium) if medium.is_screen else 0.0
    if across:
        lines = [(outside, 0.0, length - 2 * outside, 0.0), *((x, 0.0, 0.0, TICK) for x in ticks)]
    else:
        lines = [(outside, 0.0, 0.0, length - outside), *((-TICK, y, TICK, 0.0) for y in ticks)]
    return _thin_lines(lines, colour, medium)


def tick_words(
    ticks: Sequence[tuple[float, Sequence[str]]],
    across: bool,
    angle: int,
    scale: float,
    colour: str,
    medium: Medium,
) -> Words:
    """Return the lines of text at each tick, with the same origin as `axis_line`."""
    line, drop, placed = scale * medium.line, scale * medium.drop, []
    for at, texts in ticks:
        for index, text in enumerate(texts):
            if not across:
                x, y = -TICK - 3.0, at + drop + (index - (len(texts) - 1) / 2) * line
            elif angle:
                turn = math.radians(angle)
                x, y = at + drop * math.sin(turn), TICK + 4 + drop * math.cos(turn)
            else:
                x, y = at, TICK + 1 + scale * medium.ascent + index * line
            placed.append((text, x, y))
    return Words(placed, colour, scale, 0.5 if across and not angle else 1.0, angle)


def lay_out_legend(
    marks: Sequence[Mark], remarks: Sequence[str], width: float, theme: Theme, medium: Medium
) -> list[LegendEntry]:
    """Return entries that run on like words, and then the remarks, at the right where they fit.

    A page wraps an entry that is longer than a row. A screen shortens it, and has few rows.
    """
    scale, entries = medium.small, list[LegendEntry]()
    line, x, top, bottom = scale * medium.line, 0.0, 0.0, 0.0
    pitch = line + 2

    def write(text: str, left: float, colour: str) -> Words:
        def fits(part: str) -> bool:
            return medium.measure(part, scale) <= width - left + 1

        lines = [elide(text, fits)] if medium.is_screen else wrap(text, fits)
        baseline = top + pitch / 2 + scale * medium.drop
        return Words([(t, left, baseline + i * pitch) for i, t in enumerate(lines)], colour, scale)

    parts = [*map(_legend_parts, marks), *((None, remark, 0.0, "") for remark in remarks)]
    for index, (mark, before, swatch_lines, after) in enumerate(parts):
        indent = medium.measure(before, scale) + _GAP if before else 0.0
        swatch_width = swatch_lines * line
        length = indent + (swatch_width + medium.measure(after, scale) + 2 * _GAP if mark else 0.0)
        is_last_row = medium.is_screen and top > (_MOST_ROWS_ON_SCREEN - 1.5) * pitch
        if x and x + length > width and not is_last_row:
            x, top = 0.0, bottom
        if index == len(marks):
            x = max(x, width - sum(medium.measure(remark, scale) + _GAP for remark in remarks))
        words = [write(before, x, theme.text if mark else theme.muted)] if before else []
        swatches = []
        if mark:
            room = (x + indent, top + pitch / 2 - line / 4, swatch_width, line / 2)
            swatches.append(swatch(mark, room, theme))
            words.append(write(after, x + indent + swatch_width + _GAP, theme.text))
        height = pitch * max([1, *(len(part.lines) for part in words)])
        entries.append(LegendEntry(mark, (x, top, length, height), [*swatches, *words]))
        x, bottom = x + length + (0.55 * line if mark else 0.0), max(bottom, top + height)
    return entries


def legend_height(entries: Sequence[LegendEntry]) -> float:
    return max((top + height for _, (_, top, _, height), _ in entries), default=0.0)


def swatch(mark: Mark, room: Rectangle, theme: Theme) -> Shape:
    """Return what stands for a mark. A colour scale runs along the longer side of the room."""
    (left, top, width, height), colour = room, theme.inks[mark.ink]
    middle = top + height / 2
    if isinstance(mark, Points):
        symbol = symbol_of(mark, theme, height * (1.3 if mark.shape == "dash" else 0.9))
        opacity = 1.0 if len(mark.x) else mark.opacity
        return Symbols(np.array([[left + width / 2], [middle]]), symbol, opacity)
    if isinstance(mark, Line | Rule):
        ends = np.array([(left, middle, left + width, middle)])
        return Strokes(ends, colour, max(mark.width, 1.3) * height / 8, DASHES[mark.dash])
    if isinstance(mark, Image) and (mark.colours != "ink" or height > width):
        values = np.linspace(0, 1, 256)
        ramp = values[None] if width > height else values[::-1, None]
        return Bitmap(shade(ramp, mark, theme), room, False)
    # A swatch is stronger than a large area needs to be, and keeps the order of the opacities.
    opacity = 0.6 if isinstance(mark, Image) else min(1.7 * mark.opacity, 1.0)
    return Rectangles([room], colour, opacity)


def _legend_parts(mark: Mark) -> tuple[Mark, str, float, str]:
    """Return the mark, the words before its swatch, its width in lines, and the words after."""
    if isinstance(mark, Image) and mark.key:
        return mark, f"{mark.label}  {mark.key[0]}", 4.0, mark.key[1]
    return mark, "", 0.65 if isinstance(mark, Points) else 1.1, mark.label


def _thin_width(medium: Medium) -> float:
    """Return a whole number of device pixels on a screen, so that all thin lines look alike."""
    return max(medium.ratio // 1, 1) / medium.ratio if medium.is_screen else 0.8


def _thin_lines(lines: Sequence[Rectangle], colour: str, medium: Medium) -> Shape:
    """Return lines that are given as rectangles with no width or no height."""
    thin = _thin_width(medium)
    if medium.is_screen:
        return Rectangles([(x, y, w or thin, h or thin) for x, y, w, h in lines], colour)
    segments = np.reshape([(x, y, x + w, y + h) for x, y, w, h in lines], (-1, 4))
    return Strokes(segments, colour, thin)
