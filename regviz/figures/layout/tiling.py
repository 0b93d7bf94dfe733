"""Small plots set in rows and columns, to suit the room that a renderer has for them.

The result is an ordinary figure on the unit square. Lengths are in heights of the type.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.figures.core.axes import CHARACTER, Axis, shorten, shorten_all
from regviz.figures.core.description import (
    Area,
    Box,
    Entries,
    Figure,
    Image,
    Labels,
    Line,
    Mark,
    Points,
    Series,
    Texts,
    Tile,
)
from regviz.figures.core.ticks import Tick

_GAP, _LINE = 0.7, 1.3
_BEST_ASPECT = 1.15
# Rows as tall as this have room to slant the names of levels, which then take this much of them.
_TALL_ROW, _SLANTED_DEPTH = 11.0, 4.2


@dataclass(frozen=True, eq=False)
class Diagram(Tile):
    """A figure's only tile, which has no axes. Its `marks` hold its numbers, and are not drawn."""

    draw: Callable[[float, float], Sequence[Mark]] = field(kw_only=True)
    """Series, areas, images and words that fill a width and a height. The GUI thread calls it."""
    tabulate: Callable[[], tuple[Entries, ...]] | None = field(default=None, kw_only=True)
    """Gives its numbers for export, where marks in a plane cannot hold them."""
    follows: Callable[[Axis], "Diagram"] | None = field(default=None, kw_only=True)
    """Gives the diagram along the figure's x axis, which the user may have styled."""


class _Layout(NamedTuple):
    tiles: tuple[Box, ...]
    furniture: tuple[Mark, ...]
    """The backgrounds, grid lines, titles and ticks."""
    y_ticks: tuple[Tick, ...]


def tiled(figure: Figure, width: float, height: float) -> Figure:
    """A figure without tiles is returned as it is."""
    if not figure.tiles:
        return figure
    width, height = max(width, 3.0), max(height, 3.0)
    if isinstance(diagram := figure.tiles[0], Diagram):
        diagram = diagram.follows(figure.x) if diagram.follows else diagram
        return _drawn(figure, diagram, width, height)
    titled = tuple((tile.title, tile.x) for tile in figure.tiles)
    ys = tuple(tile.y for tile in figure.tiles if tile.y) or (figure.y,)
    layout = _lay_out(titled, ys, bool(figure.x.label), width, height)
    placed = [
        (tile, Box.of(tile.x, tile.y or figure.y), box)
        for tile, box in zip(figure.tiles, layout.tiles, strict=True)
    ]
    marks = _moved([(mark, limits, box) for tile, limits, box in placed for mark in tile.marks])

    def rows_in(asked: Box) -> Ints:
        rows = [np.empty(0, np.intp)]
        for tile, limits, box in placed:
            x, y = np.clip(asked[:2], *box[:2]), np.clip(asked[2:], *box[2:])
            if tile.rows_in and x[0] < x[1] and y[0] < y[1]:
                rows.append(tile.rows_in(Box(*np.concatenate(_mapped(x, y, box, limits)))))
        return np.unique(np.concatenate(rows))

    def light(term: int) -> Figure:
        lit = zip(figure.light(term).tiles if figure.light else (), placed, strict=False)
        to_move = [(mark, limits, box) for tile, (_, limits, box) in lit for mark in tile.marks]
        return Figure(figure.title, marks=tuple(_moved(to_move)))

    return replace(
        figure,
        x=Axis(figure.x.label, placed=()),
        y=Axis(figure.y.label, placed=layout.y_ticks),
        marks=(*layout.furniture, *marks),
        tiles=(),
        rows_in=rows_in,
        light=light,
    )


def _drawn(figure: Figure, diagram: Diagram, width: float, height: float) -> Figure:
    def shrunk(mark: Mark) -> Mark:
        if isinstance(mark, Texts):
            return replace(mark, x=mark.x / width, y=mark.y / height)
        if isinstance(mark, Image):
            return replace(mark, box=Box(*np.divide(mark.box, (width, width, height, height))))
        assert isinstance(mark, Series | Area | Labels)
        return replace(mark, x=mark.x / width, y=mark.y / height)

    bare = Axis("", placed=())
    marks = tuple(map(shrunk, diagram.draw(width, height)))
    return replace(figure, x=bare, y=bare, marks=marks, tiles=())


def _mapped(x: Floats, y: Floats, old: Box, new: Box) -> tuple[Floats, Floats]:
    return (
        new.left + (x - old.left) * ((new.right - new.left) / (old.right - old.left)),
        new.bottom + (y - old.bottom) * ((new.top - new.bottom) / (old.top - old.bottom)),
    )


def _moved(marks: list[tuple[Series | Area, Box, Box]]) -> Iterator[Mark]:
    """Move each mark from its limits to its tile, in one step because they are many and short."""
    if not marks:
        return
    counts = [len(mark.x) for mark, _, _ in marks]
    edges = np.array([(*limits, *box) for _, limits, box in marks]).T.repeat(counts, axis=1)
    old, new = Box(*edges[:4]), Box(*edges[4:])
    xs, ys = (np.concatenate([getattr(mark, side) for mark, _, _ in marks]) for side in "xy")
    xs, ys = _mapped(xs, ys, old, new)
    inside = np.where(new.contains(xs, ys), xs, np.nan)
    for (mark, _, box), (start, end) in zip(marks, pairwise([0, *accumulate(counts)]), strict=True):
        if isinstance(mark, Points):
            yield replace(mark, x=inside[start:end], y=ys[start:end])
        else:
            yield replace(mark, x=xs[start:end], y=ys[start:end], clip=box)


def _columns(count: int, width: float, height: float, trim: float) -> int:
    """Return the count with the largest well-shaped tiles. A row spends `trim` on words."""

    def size(columns: int) -> float:
        across, up = width / columns - _GAP, height / math.ceil(count / columns) - trim
        short, long = sorted([across / _BEST_ASPECT, up])
        return short + 0.15 * min(long, 2 * short)

    return max(range(1, count + 1), key=size)


@lru_cache(maxsize=8)
def _lay_out(
    titled: tuple[tuple[str, Axis], ...],
    y_axes: tuple[Axis, ...],
    shared: bool,
    width: float,
    height: float,
) -> _Layout:
    """Tiles that have one `shared` x axis show its ticks only at the foot of each column."""
    count = len(titled)
    columns = 1 if y_axes[1:] else _columns(count, width, height, (1 if shared else 2) * _LINE)
    rows = math.ceil(count / columns)
    across = max((width + _GAP) / columns - _GAP, 0.5 * width / columns)
    may_slant = height / rows >= _TALL_ROW
    ticks = [_x_ticks(x, across, may_slant) for _, x in titled]
    foot = _SLANTED_DEPTH if any(slanted for _, slanted in ticks) else _LINE
    pitch = (height - (foot if shared else 0.0)) / rows
    up = max(pitch - _LINE - (0.0 if shared else foot + (0.2 if rows > 1 else 0.0)), 0.3 * pitch)
    scales = [(y, y.ticks(y.low, y.high, 1.35 * up, across=False).marks) for y in y_axes]
    tiles, backs, grid, words, y_ticks = [], list[Mark](), [], list[Mark](), []
    for index, ((title, x), (marks, slanted)) in enumerate(zip(titled, ticks, strict=True)):
        row, column = divmod(index, columns)
        y, heights = scales[index % len(scales)]
        left, top = column * (width + _GAP) / columns, height - row * pitch - _LINE
        box = Box(left / width, (left + across) / width, (top - up) / height, top / height)
        tiles.append(box)
        xs, ys = _mapped(_positions(marks), _positions(heights), Box.of(x, y), box)
        corners = np.repeat(box[:2], 2), np.array([box.bottom, box.top, box.top, box.bottom])
        backs.append(Area(*corners, ink="term", opacity=0.09))
        grid += [[(box.left, at), (box.right, at), (np.nan, np.nan)] for at in ys]
        middle = np.array([(box.left + box.right) / 2])
        name = shorten(title, max(int((across + _GAP) / (0.9 * CHARACTER)), 3))
        words.append(Texts(middle, box.top + _LINE / height, (name,), ink="truth"))
        if not shared or index + columns >= count:
            texts = tuple(text for _, text in marks)
            words.append(Texts(xs, box.bottom - 0.1 / height, texts, 0.88, slanted, ink="muted"))
        if not column:
            y_ticks += [Tick(float(at), tick.text) for at, tick in zip(ys, heights, strict=True)]
    path = np.reshape(grid, (-1, 2))
    lines = Line(path[:, 0], path[:, 1], 1.0, ink="paper", opacity=float(y_axes[0].grid))
    return _Layout(tuple(tiles), (*backs, lines, *words), tuple(y_ticks))


def _positions(ticks: list[Tick]) -> Floats:
    return np.array([position for position, _ in ticks], float)


def _x_ticks(x: Axis, room: float, may_slant: bool) -> tuple[list[Tick], bool]:
    """Return the ticks, and whether they are slanted. None reaches into the next tile."""
    unit = room / (x.high - x.low)
    if x.names:
        letters = int((unit - 0.3) / (0.9 * CHARACTER))
        slanted = may_slant and unit >= 1.3 and max(map(len, x.names)) > letters
        if letters < 2 and not slanted and max(map(len, x.names)) > letters:
            return [], False
        names = shorten_all(x.names, 12 if slanted else letters)
        return [Tick(at, name) for at, name in enumerate(names, 1)], slanted

    def inside(ticks: list[Tick]) -> Iterator[Tick]:
        """A number at the edge moves in a little, or else is left out."""
        for at, text in ticks:
            half = (0.8 * CHARACTER * len(text) / 2 - 0.1) / unit
            moved = min(max(at, x.low + half), x.high - half)
            if abs(moved - at) <= half / 2:
                yield Tick(moved, text)

    shown: list[Tick] = []
    # One tick gives no scale, so a narrow tile asks for closer ones than a whole plot would.
    for stretch in (1.15, 2.0, 3.0, 4.5):
        shown = list(inside(x.ticks(x.low, x.high, stretch * room, across=True).marks))
        if len(shown) > 1:
            break
    while len(shown) > 1 and _overlap(shown, unit):
        shown = shown[::2]
    return shown, False


def _overlap(ticks: list[Tick], unit: float) -> bool:
    longest = max(len(text) for _, text in ticks)
    return bool(np.diff(_positions(ticks)).min() * unit < 0.85 * CHARACTER * longest + 0.4)
