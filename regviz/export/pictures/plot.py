"""A plot's axes, with margins that are measured to hold their ticks, labels and colour bar.

Lengths are in heights of the type, so that a page keeps its proportions at any font size.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from regviz.export.pictures.paper import (
    LEADING,
    PAGE,
    PIXELS,
    SMALL,
    Paper,
    SetText,
    width_of,
    wrapped,
)
from regviz.figures.core.axes import Axis, shorten_all
from regviz.figures.core.description import Figure, Image
from regviz.figures.core.theme import Theme
from regviz.figures.core.ticks import Tick
from regviz.figures.layout.folding import folded, height_for_rows
from regviz.figures.layout.guides import axis_line, grid_lines, swatch, tick_words
from regviz.figures.layout.marks import shapes_of
from regviz.figures.layout.shapes import Surface, Words
from regviz.figures.layout.tiling import tiled
from regviz.figures.layout.words import elide
from regviz.figures.styling.framing import framed

_TICK_ROOM = 0.9
_BAR_GAP, _BAR_WIDTH = 0.6, 0.7
_LABEL_LINES, _LEAST_SCALE = 3, 0.7
# The axes' height that long names leave alone, and the least at which a plot can be read.
_GOOD_HEIGHT, _LEAST_SIDE = 9.0, 3.0
_LONGEST_NAME, _TILE_SIDE = 45.0, 7.0
# A page grows to hold so many names on an upright axis, which take this share of its width at most.
_MOST_NAMES, _NAMES_SHARE = 30, 0.4
# An axis that has ticks of its own for many names uses them for more than this.
_MOST_BESIDE_NUMBERING = 20
# Names that stand closer than this cannot be read, and give way to numbers.
_LEAST_GAP = 0.7
_SLANT = math.sqrt(0.5)
_MOST_LINES = 4


class Margins(NamedTuple):
    left: float = 2.0
    right: float = 0.3
    bottom: float = 2.0


def colour_scales(figure: Figure) -> list[Image]:
    return [mark for mark in figure.marks if isinstance(mark, Image) and mark.key]


class PlotAxes:
    """`height` includes the bottom margin. With `grow` it is a wish, and becomes what is needed."""

    def __init__(
        self, figure: Figure, width: float, height: float, least: Margins, grow: bool = False
    ) -> None:
        self._given, self.margins = figure, least
        self._scale = next(iter(colour_scales(figure)), None)
        # The ticks and labels depend on the axes' size, and that on them. Margins only widen.
        while True:
            self.width = max(width - self.margins.left - self.margins.right, _LEAST_SIDE)
            self.height = max(height - self.margins.bottom, _LEAST_SIDE)
            if grow:
                self.height = max(height - least.bottom, self._height_for_labels(width))
            needed = self._measure(width, _LONGEST_NAME if grow else height)
            sides = list(zip(needed, self.margins, strict=True))
            if all(new <= old for new, old in sides):
                break
            self.margins = Margins(*(old if new <= old else new + 0.1 for new, old in sides))
        self.cramped = min(self.width, self.height) <= _LEAST_SIDE

    def surface(self, theme: Theme) -> Surface:
        return Surface(self.figure.box, PIXELS * self.width, PIXELS * self.height, theme)

    def draw(self, paper: Paper, left: float, top: float, with_marks: bool = True) -> None:
        """Add the grid as the first shape, then the marks, and then the axes."""
        figure, theme, left = self.figure, paper.theme, left + self.margins.left
        surface = self.surface(theme)
        xs = surface.x(np.array([at for at, _ in self._x_ticks.ticks])).tolist()
        ys = surface.y(np.array([at for at, _ in self._y_ticks.ticks])).tolist()
        gridded = xs if figure.x.gridded else [], ys if figure.y.gridded else []
        grid = grid_lines(*gridded, surface.width, surface.height, theme.grid, PAGE)
        paper.add([grid], left, top)
        for mark in figure.marks if with_marks else ():
            clip = surface.rectangle(mark.clip or figure.box)
            paper.add(shapes_of(mark, surface, PAGE), left, top, clip)
        for labels, places, across, length, y in (
            (self._x_ticks, xs, True, surface.width, top + self.height),
            (self._y_ticks, ys, False, surface.height, top),
        ):
            if not self._given.tiles:
                paper.add([axis_line(places, length, across, theme.muted, PAGE)], left, y)
            texts = [(at, t.text.split("\n")) for at, t in zip(places, labels.ticks, strict=True)]
            words = tick_words(texts, across, labels.rotation, labels.scale, theme.muted, PAGE)
            paper.add([words], left, y)
        below = top + self.height + self._x_ticks_room
        paper.write(self._x_label, left + self.width / 2, below, align=0.5)
        beside = left - _TICK_ROOM - self._y_ticks.depth - self._y_label.height
        paper.write(self._y_label, beside, top + self.height / 2, align=0.5, upwards=True)
        if self._scale:
            self._draw_colour_bar(paper, self._scale, left + self.width + _BAR_GAP, top)

    def _draw_colour_bar(self, paper: Paper, scale: Image, left: float, top: float) -> None:
        (low, high), muted = scale.key or ("", ""), paper.theme.muted
        width, height, drop = PIXELS * _BAR_WIDTH, PIXELS * self.height, SMALL * PAGE.drop
        ends = Words([(low, width + 4, height + drop), (high, width + 4, drop)], muted, SMALL)
        outline = grid_lines([0, width], [0, height], width, height, muted, PAGE)
        paper.add([swatch(scale, (0, 0, width, height), paper.theme), outline, ends], left, top)
        beside, middle = left + _BAR_WIDTH + 0.3, top + self.height / 2
        paper.write(self._bar_label, beside, middle, align=0.5, upwards=True)

    def _height_for_labels(self, width: float) -> float:
        """Return it with some to spare. A colour bar's label stands between those of its ends."""
        labels = [(self._given.y.label, 1.0), (self._scale.label if self._scale else "", 3.0)]
        is_sideways, names = self._given.sideways is not None, self._given.y.names
        if len(names) > _MOST_NAMES:
            names = names[: _MOST_NAMES // 2] if is_sideways else ()
        tallest = max((wrapped(n, _NAMES_SHARE * width, SMALL).height for n in names), default=0)
        listed = height_for_rows(names, self.width) if is_sideways else tallest * len(names)
        rows = math.ceil(len(self._given.tiles) / max(width // _TILE_SIDE, 1))
        height = max(_GOOD_HEIGHT, listed, rows * _TILE_SIDE) + 0.5
        while height < _LONGEST_NAME and any(
            len(wrapped(label, height - spare).lines) > _LABEL_LINES for label, spare in labels
        ):
            height += 1
        return height

    def _measure(self, whole_width: float, whole_height: float) -> Margins:
        figure = folded(tiled(self._given, self.width, self.height), self.width, self.height)
        if figure.square:
            figure = framed(figure, figure.box.squared(self.width / self.height))
        self.figure, self.cut = figure, False
        self._x_label = self._label(figure.x.label, self.width, most_lines=2 * _LABEL_LINES)
        self._y_label = self._label(figure.y.label, self.height + 0.8)
        below = _TICK_ROOM + self._x_label.height
        depth = max(whole_height - _GOOD_HEIGHT - below, 0.3 * whole_height)
        self._x_ticks = _tick_labels(figure.x, self.width, True, depth)
        self._y_ticks = _tick_labels(figure.y, self.height, False, _NAMES_SHARE * whole_width)
        self.cut |= self._x_ticks.cut or self._y_ticks.cut
        before, after = self._x_ticks.overhang(figure.x, self.width)
        if self._scale:
            self._bar_label = self._label(self._scale.label, self.height - 1.6, SMALL)
            key = max(width_of(end, SMALL) for end in self._scale.key or ("",)) + _TICK_ROOM
            after = max(after, _BAR_GAP + _BAR_WIDTH + max(key, self._bar_label.height + 0.3))
        beside = _TICK_ROOM + self._y_ticks.depth + self._y_label.height
        return Margins(max(before, beside), after, self._x_label.height + self._x_ticks_room)

    @property
    def _x_ticks_room(self) -> float:
        """Tiles have their ticks inside the axes."""
        return 0.2 if self._given.tiles else _TICK_ROOM + self._x_ticks.depth

    def _label(
        self, label: str, room: float, scale: float = 1.0, most_lines: int = _LABEL_LINES
    ) -> SetText:
        # A word is set smaller before it is broken.
        longest = max((width_of(word, scale) for word in label.split()), default=0.0)
        scale *= max(min(0.99 * room / longest, 1.0), _LEAST_SCALE) if longest else 1.0
        text = elide(label, lambda text: len(wrapped(text, room, scale).lines) <= most_lines)
        self.cut |= text != label
        return wrapped(text, room, scale)


@dataclass(frozen=True)
class TickLabels:
    """The ticks of an axis, and the room that their labels take."""

    ticks: list[Tick]
    depth: float
    """How far they reach from the axis."""
    scale: float = SMALL
    rotation: int = 0
    cut: bool = False
    """Whether names had to be shortened or replaced by numbers, for want of depth."""

    def overhang(self, axis: Axis, length: float) -> tuple[float, float]:
        """How far they pass the left and the right end of a horizontal axis."""
        left = right = 0.0
        for at, text in self.ticks:
            x = (at - axis.low) / (axis.high - axis.low) * length
            width = max(width_of(line, self.scale) for line in text.split("\n"))
            reaches = {0: (width / 2, width / 2), 45: (width * _SLANT + 0.3, 0.4), 90: (0.6, 0.6)}
            before, after = reaches[self.rotation]
            left, right = max(left, before - x), max(right, x + after - length)
        return left, right


def _tick_labels(axis: Axis, length: float, across: bool, most_depth: float) -> TickLabels:
    """A page has no hover text, so names are written in full wherever there is room for them."""
    names = [tick for tick in _names(axis) if axis.low <= tick.position <= axis.high]
    if not names or (axis.numbering and len(names) > _MOST_BESIDE_NUMBERING):
        return _numbers(axis, length, across)
    span = axis.high - axis.low
    gap = length / span * float(np.abs(np.diff([at for at, _ in names])).min(initial=span))
    if gap < _LEAST_GAP:
        return _numbers(axis, length, across)
    room = gap - 0.5 if across else most_depth
    texts = [wrapped(name, room, SMALL) for _, name in names]
    height = max(text.height for text in texts)
    whole_words = all(
        " ".join(text.lines).split() == name.split()
        for text, (_, name) in zip(texts, names, strict=True)
    )
    if whole_words and height <= min(most_depth if across else gap, _MOST_LINES * LEADING):
        ticks = [Tick(at, "\n".join(t.lines)) for (at, _), t in zip(names, texts, strict=True)]
        return TickLabels(ticks, height if across else max(text.width for text in texts))
    scale = min(SMALL, gap / 1.05)
    short = [name for _, name in names]
    letters = max(map(len, short))
    while letters > 5 and max(width_of(text, scale) for text in short) > most_depth:
        letters -= 1 + letters // 16
        short = shorten_all([name for _, name in names], letters)
    ticks = [Tick(at, text) for (at, _), text in zip(names, short, strict=True)]
    if len({text for _, text in ticks}) < len({text for _, text in names}):
        return replace(_numbers(axis, length, across), cut=True)
    depth = max(width_of(text, scale) for _, text in ticks)
    straight = TickLabels(ticks, depth, scale, 90 if across else 0, ticks != names)
    slanted = replace(straight, depth=(depth + scale) * _SLANT, rotation=45)
    slants = across and gap >= 1.4 and slanted.overhang(axis, length)[0] < 5
    return slanted if slants else straight


def _names(axis: Axis) -> list[Tick]:
    names = [Tick(axis.at(index), name) for index, name in enumerate(axis.names, 1)]
    return names + [
        Tick(k + (at - facet.low) / (facet.high - facet.low), name)
        for k, facet in enumerate(axis.facets)
        for at, name in _names(facet)
        if facet.low < at < facet.high
    ]


def _numbers(axis: Axis, length: float, across: bool) -> TickLabels:
    plain = replace(axis, names=(), facets=tuple(replace(f, names=()) for f in axis.facets))
    ticks = plain.ticks(axis.low, axis.high, length, across).marks
    widest = max((width_of(text, SMALL) for _, text in ticks), default=0.0)
    if axis.calm:
        # Its ticks change through an animation, and must not move the plot.
        widest = max(widest, width_of("−0.005", SMALL))
    return TickLabels(ticks, LEADING * SMALL if across else widest)
