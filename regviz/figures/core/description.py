"""A plot as plain data. Coordinates have already been through their axis's scale.

Sizes are in pixels of an ordinary screen. A mark with a `label` appears in the legend, and
`describe` gives the hover text of its i-th point.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.notes import Remedy
from regviz.base.words import format_number
from regviz.figures.core.axes import Axis
from regviz.figures.core.theme import Ink
from regviz.model.settings import Cells

Dash: TypeAlias = Literal["solid", "dashed", "dotted"]
Shape: TypeAlias = Literal[
    "circle", "ring", "diamond", "cross", "dash", "triangle", "square", "wedge"
]
Beside: TypeAlias = Literal["left", "right", "above", "below"]
Drag: TypeAlias = Callable[[float, float], Mapping[str, Any]]
"""The changes to the look that bringing the pointer to a place asks for."""
Grab: TypeAlias = Callable[[float, float], Drag]


class Box(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float

    @staticmethod
    def of(x: Axis, y: Axis) -> "Box":
        return Box(x.low, x.high, y.low, y.high)

    def contains(self, x: Floats, y: Floats) -> Mask:
        return (x >= self.left) & (x <= self.right) & (y >= self.bottom) & (y <= self.top)

    def around_cells(self, across: int, up: int) -> "Box":
        """Return the box of an image whose outer cells have their centres on these edges."""
        dx, dy = (
            (self.right - self.left) / (across - 1) / 2,
            (self.top - self.bottom) / (up - 1) / 2,
        )
        return Box(self.left - dx, self.right + dx, self.bottom - dy, self.top + dy)

    def squared(self, aspect: float) -> "Box":
        """Widened about its centre, for equal units in a frame of this width ÷ height."""
        half = max(self.top - self.bottom, (self.right - self.left) / aspect) / 2
        x, y = (self.left + self.right) / 2, (self.bottom + self.top) / 2
        return Box(x - half * aspect, x + half * aspect, y - half, y + half)


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    ink: Ink
    label: str = ""
    opacity: float = 1.0
    layer: str = ""
    """Names marks that arrive late; see `Figure.awaiting`."""
    clip: Box | None = None
    """The part of the plot that a line or an area is cut to."""
    picks_group: bool = False
    """Whether a click shows the group that its label, or its hover text, names."""


@dataclass(frozen=True, eq=False)
class Series(Mark):
    x: Floats
    y: Floats
    describe: Callable[[int], str] | None = field(default=None, kw_only=True)
    terms: Ints | None = field(default=None, kw_only=True)
    """The term that each point belongs to, for selecting it."""


@dataclass(frozen=True, eq=False)
class Line(Series):
    """NaN breaks the line."""

    width: float = 2.0
    dash: Dash = "solid"
    probe: Callable[[float], str] | None = field(default=None, kw_only=True)
    """The hover text at any x along it."""
    is_leader: bool = field(default=False, kw_only=True)
    """Whether it only leads from names to what they name, and so holds no numbers to export."""


@dataclass(frozen=True, eq=False)
class Points(Series):
    size: float = 6.0
    shape: Shape = "circle"
    rows: Ints | None = None
    """The row of the table that each point is."""
    hollow: bool = False
    jittered: tuple[bool, bool] = field(default=(False, False), kw_only=True)
    """Whether the x and the y are whole numbers that were moved a little, to be told apart."""

    @property
    def filled(self) -> bool:
        return not (self.hollow or self.shape in ("ring", "cross", "dash"))


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    """Upright strokes: stems, and error bars."""

    x: Floats
    low: Floats
    high: Floats
    width: float = 1.0
    terms: Ints | None = field(default=None, kw_only=True)
    """The term that each stroke belongs to, for lighting it."""


@dataclass(frozen=True, eq=False)
class Squares(Bars):
    """Each has one of the strokes as its side, and looks square whatever the units of the axes."""


@dataclass(frozen=True, eq=False)
class Area(Mark):
    """A filled polygon."""

    x: Floats
    y: Floats


@dataclass(frozen=True, eq=False)
class Facets(Area):
    """Opaque polygons with a thin outline, one for each row of `x` and `y`, the farthest first."""

    shades: Floats
    """The colour of each: 0 is the paper, and 1 is the ink."""


@dataclass(frozen=True, eq=False)
class Image(Mark):
    """Values from 0 to 1 with row 0 at the bottom, and NaN for clear. `key` labels the ends."""

    values: Floats
    box: Box
    colours: Literal["ink", "ramp", "diverging"] = "ink"
    key: tuple[str, str] | None = None
    smooth: bool = False
    written: bool = False
    """Whether each cell shows its number, where there is room."""
    numbers: Floats = field(kw_only=True)
    """What the shades stand for, in the data's own units."""


@dataclass(frozen=True, eq=False)
class Rule(Mark):
    """A line across the whole plot."""

    position: float
    upright: bool = True
    width: float = 1.0
    dash: Dash = "solid"
    handle: bool = False


@dataclass(frozen=True, eq=False)
class Labels(Mark):
    """Words beside points, the most important first: any that would overlap are left out."""

    x: Floats
    y: Floats
    texts: tuple[str, ...]
    side: Beside | None = None
    """Each is centred on this side of its point. With None, it starts above and to the right."""
    backed: bool = False
    """Whether paper is behind words that have a side. It always is behind the others."""


@dataclass(frozen=True, eq=False)
class Texts(Mark):
    """Words that hang below the height `y`, each centred on its x, or slanting up to it."""

    x: Floats
    y: float
    texts: tuple[str, ...]
    scale: float = 1.0
    slanted: bool = False


@dataclass(frozen=True, eq=False)
class Heading(Mark):
    """The title of the facet between `left` and `right`, at the top of the plot."""

    left: float
    right: float
    lines: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Entries:
    """One column of a figure that is a table."""

    title: str
    values: Sequence[str] | Floats
    digits: int | Sequence[int] = 4
    """For all the rows, or for each."""
    zero: str = "0"
    optional: int = 0
    """Where room is short, the column with the greatest is left out first. With 0 it never is."""
    is_interval: bool = False
    """Whether it is an end of the estimate's interval, or its ±. That may go on a second line."""
    labels: Sequence[str] = ()
    """If there are any, they are shown in place of the values, which are copied and saved."""
    note: str = ""
    """The sentence of the figure's explanation that is left out when this column is."""

    @property
    def numeric(self) -> bool:
        return isinstance(self.values, np.ndarray)

    def text(self, row: int) -> str:
        value = (self.labels or self.values)[row]
        if isinstance(value, str):
            return value
        digits = self.digits if isinstance(self.digits, int) else self.digits[row]
        return format_number(float(value), digits) if value else self.zero


@dataclass(frozen=True)
class Abridgement:
    """What a picture leaves out of a table."""

    rows: range
    remark: str
    """It stands for those rows."""
    note: str
    """The sentence of the figure's explanation that is left out with them."""


@dataclass(frozen=True, eq=False)
class Tile:
    """One of a figure's small plots. They share its y axis."""

    title: str
    x: Axis
    marks: tuple[Series | Area, ...]
    rows_in: Callable[[Box], Ints] | None = None
    input: str | None = None
    """Its name, where there is a tile for each input."""
    y: Axis | None = None
    """Tiles that each have a y axis of their own stand in one column."""


@dataclass(frozen=True, eq=False)
class Figure:
    title: str
    x: Axis = field(default_factory=lambda: Axis(""))
    y: Axis = field(default_factory=lambda: Axis(""))
    marks: tuple[Mark, ...] = ()
    remark: str = ""
    """What the reader must know to read it rightly."""
    message: str = ""
    """Why there is nothing to draw, and what would change that."""
    remedy: Remedy | None = None
    """A button under the message. Its changes are to the settings or to the look."""
    awaiting: tuple[str, ...] = ()
    """Layers still being computed. A view may keep their last marks, dimmed."""
    knobs: tuple[str | None, str | None] = (None, None)
    """What dragging along x and along y sets: a setting, a parameter or "iteration"."""
    rows_in: Callable[[Box], Ints] | None = None
    """Finds the rows drawn in a box. It reads them all, so it is not for the GUI thread."""
    square: bool = False
    """Whether a unit is as long on both axes."""
    table: tuple[Entries, ...] = ()
    """If there is one, it is shown in place of axes."""
    abridgement: Abridgement | None = None
    touch: Literal["move", "edit"] | None = None
    """Whether its points can be dragged, or also added and deleted."""
    formula: str = ""
    r"""In TeX that both ziamath and matplotlib set, with \quad between its parts.

    Greek letters and signs are written as they are. It never holds the user's own words.
    """
    explanation: str = ""
    tiles: tuple[Tile, ...] = ()
    """If there are any, `tiling.tiled` lays them out. `x` has a label only if they share it."""
    keys: tuple[Mark, ...] = ()
    """Entries that lead the legend, and stand for all the marks of the same label."""
    hidden: frozenset[str] = frozenset()
    """The labels of the keys whose groups are not drawn. Only the screen lists them."""
    cells_at: Callable[[float, float], Cells] | None = None
    """The values that a point takes when it is put at a place."""
    target_at: Callable[[Floats], Floats] | None = None
    """The target at heights of the plot, if an input can be read back from it."""
    answer: str = ""
    """The input that was read back, in words. With one, dragging moves the level line."""
    grab: Grab | None = None
    """If something is set by hand here: the drag that begins at a place."""
    light: Callable[[int], "Figure"] | None = None
    """Gives the marks or tiles that show a term while it is pointed at. The GUI thread calls it."""
    turns: bool = False
    """Whether dragging and the arrow keys change `Look.angle`."""
    sideways: int | None = None
    """If stems lie along x: how many rows hold one. The renderers call `folding.folded`."""
    shows_legend: bool = True
    own_title: str = ""
    """If the user has replaced it."""
    hint: str = ""
    """What the mouse can do here. Only the screen shows it."""

    @property
    def box(self) -> Box:
        return Box.of(self.x, self.y)

    @property
    def legend(self) -> list[Mark]:
        if not self.shows_legend:
            return []
        marks = (*self.marks, *(mark for tile in self.tiles for mark in tile.marks))
        labelled = {mark.label: mark for mark in marks if mark.label}
        keyed = {key.label for key in self.keys}
        return [*self.keys, *(mark for label, mark in labelled.items() if label not in keyed)]
