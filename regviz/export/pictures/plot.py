"""A plot's axes, with margins that are measured to hold their ticks, labels and colour bar.

Lengths are in heights of the type, so that a page keeps its proportions at any font size.
"""

import math
from typing import NamedTuple

import numpy as np

from regviz.export.pictures.lettering import PAGE, PIXELS, SMALL, SetText, width_of, wrapped
from regviz.export.pictures.paper import Paper
from regviz.export.pictures.tick_labels import tick_labels
from regviz.figures.core.description import Figure, Image
from regviz.figures.layout.folding import folded, height_for_rows
from regviz.figures.layout.guides import axis_line, grid_lines, swatch, tick_words
from regviz.figures.layout.marks import shapes_of
from regviz.figures.layout.shapes import Words
from regviz.figures.layout.surface import Surface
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
            if all(new <= old for new, old in zip(needed, self.margins, strict=True)):
                break
            self.margins = Margins(
                *(
                    old if new <= old else new + 0.1
                    for new, old in zip(needed, self.margins, strict=True)
                )
            )
        self.cramped = min(self.width, self.height) <= _LEAST_SIDE

    def draw(self, paper: Paper, left: float, top: float) -> None:
        figure, theme, left = self._figure, paper.theme, left + self.margins.left
        surface = Surface(figure.box, PIXELS * self.width, PIXELS * self.height, theme)
        xs = surface.x(np.array([at for at, _ in self._x_ticks.ticks])).tolist()
        ys = surface.y(np.array([at for at, _ in self._y_ticks.ticks])).tolist()
        gridded = xs if figure.x.gridded else [], ys if figure.y.gridded else []
        paper.add(
            [grid_lines(*gridded, surface.width, surface.height, theme.grid, PAGE)], left, top
        )
        for mark in figure.marks:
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
        self._figure, self.cut = figure, False
        self._x_label = self._label(figure.x.label, self.width, most_lines=2 * _LABEL_LINES)
        self._y_label = self._label(figure.y.label, self.height + 0.8)
        below = _TICK_ROOM + self._x_label.height
        depth = max(whole_height - _GOOD_HEIGHT - below, 0.3 * whole_height)
        self._x_ticks = tick_labels(figure.x, self.width, True, depth)
        self._y_ticks = tick_labels(figure.y, self.height, False, _NAMES_SHARE * whole_width)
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
