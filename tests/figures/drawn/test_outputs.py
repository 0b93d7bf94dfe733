"""The last step: the exported picture, the window and the CSV show what the figure says."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D

from regviz.export.pictures.paper import PAGE, SMALL
from regviz.figures.core.description import Labels
from regviz.figures.core.styles import AxisStyle, PlotStyle
from tests.figures.drawn.outputs import (
    LIGHT,
    Axis,
    Box,
    Figure,
    canvas_pixels,
    exported_marks,
    exported_page,
    exported_pixels,
    exported_rows,
    open_canvas,
)
from tests.figures.drawn.plots import (
    Area,
    Bars,
    Image,
    Line,
    Points,
    Rule,
    cell_centres,
    column,
    figure_of,
    mark,
    marks,
    numbers_in,
    same,
    says,
    values,
)
from tests.figures.drawn.reference import CURVE, TABLE, TABLES

_LOG_STEMS = (("coefficients", PlotStyle(y=AxisStyle(scale="log"))),)
FIGURES = {
    "bands": partial(figure_of, "fit", CURVE, overlay="bands"),
    "log axes": partial(figure_of, "error", TABLES["ridge"], folds="fold"),
    "gaps": partial(figure_of, "path", TABLES["lasso"]),
    "huge stems": partial(figure_of, "coefficients", CURVE.but(degree=11), styles=_LOG_STEMS),
    "image": partial(figure_of, "design", TABLE),
}
each_figure = pytest.mark.parametrize("make", FIGURES.values(), ids=list(FIGURES))
X, Y = Axis("across", -2, 8), Axis("up", 10, 30)


def rgb(colour):
    return list(bytes.fromhex(colour[1:]))


class Picture:
    """A rendered figure. The plot is found by a backdrop that is drawn to cover all of it."""

    def __init__(self, render, figure, backdrop=None):
        self.box, self.backdrop = figure.box, backdrop or self._backdrop(figure.box)
        plain = (replace(m, label="") if m.label else m for m in figure.marks)
        self.pixels = render(replace(figure, marks=(self.backdrop, *plain)))
        covered = self._where("third")
        rows, columns = (np.flatnonzero(covered.sum(axis) > 20) for axis in (1, 0))
        self.frame = columns[0], columns[-1] + 1, rows[-1] + 1, rows[0]

    @staticmethod
    def _backdrop(box):
        x = box.left + (box.right - box.left) * np.array([-1.0, 2, 2, -1])
        y = box.bottom + (box.top - box.bottom) * np.array([-1.0, -1, 2, 2])
        return Area(x, y, ink="third")

    def _where(self, ink):
        return np.abs(self.pixels - rgb(LIGHT.inks[ink])).max(axis=-1) < 12

    def pixel_of(self, x, y):
        return np.interp(x, self.box[:2], self.frame[:2]), np.interp(
            y, self.box[2:], self.frame[2:]
        )

    def colour_at(self, x, y):
        across, down = self.pixel_of(x, y)
        return self.pixels[np.floor(down).astype(int), np.floor(across).astype(int)]

    def has_ink_at(self, ink, x, y):
        same(self.colour_at(x, y) - rgb(LIGHT.inks[ink]), 0, atol=12)

    def has_ink_only_within(self, ink, left, right, bottom, top, beyond=(0, 0)):
        """And out to those edges. `beyond` is the pixels that the pen adds across and up."""
        rows, columns = np.nonzero(self._where(ink))
        found = columns.min(), columns.max() + 1, rows.max() + 1, rows.min()
        edges = np.ravel(self.pixel_of([left, right], [bottom, top]))
        same(found, edges + np.repeat(beyond, 2) * [-1, 1, 1, -1], 0, 2.5)


@pytest.fixture
def on_canvas(qtbot):
    canvas = open_canvas()
    qtbot.addWidget(canvas)
    return partial(canvas_pixels, canvas)


@pytest.fixture(params=["export", "window"])
def render(request):
    return exported_pixels if request.param == "export" else request.getfixturevalue("on_canvas")


def test_each_kind_of_mark_is_painted_in_its_place(render):
    array = partial(np.array, dtype=float)
    drawn = (
        # With no sharp tip, whose last pixels would be too faint to find.
        Area(array([-1, 2, 2, 0, -1]), array([12, 12, 13, 17, 17]), ink="other"),
        Line(array([3, 5, np.nan, 6, 7]), array([12, 16, np.nan, 16, 13]), 4, ink="fit"),
        Bars(array([0, 1.5]), array([19, 21]), array([24, 22.5]), 4, ink="cv"),
        Points(array([3, 6.5]), array([19, 24]), 6, ink="train"),
        Rule(27, upright=False, width=4, ink="test"),
    )
    picture = Picture(render, Figure("", X, Y, drawn))
    picture.has_ink_only_within("other", -1, 2, 12, 17)
    picture.has_ink_at("other", -0.5, 15)
    picture.has_ink_only_within("fit", 3, 7, 12, 16, (1, 1))
    picture.has_ink_at("fit", [3.5, 4.5, 6.5], [13, 15, 14.5])
    picture.has_ink_only_within("cv", 0, 1.5, 19, 24, (2, 0))
    picture.has_ink_at("cv", [0, 0, 1.5], [19.5, 23.5, 22])
    picture.has_ink_only_within("train", 3, 6.5, 19, 24, (3, 3))
    picture.has_ink_at("train", [3, 6.5], [19, 24])
    picture.has_ink_only_within("test", -2, 8, 27, 27, (0, 2))
    # Beside the triangle, in the line's gap, and past the ends of the short bar.
    picture.has_ink_at("third", [1.5, 5.5, 1.5, 1.5], [16, 16, 20.5, 23])


def test_an_image_is_painted_in_its_box_with_its_first_row_at_the_bottom(render):
    shades = np.array([[0, 1, np.nan], [1, 1, 0]])
    image = Image(shades, Box(0, 6, 14, 22), "diverging", numbers=shades, ink="term")
    picture = Picture(render, Figure("", X, Y, (image, Rule(7, width=4, ink="test"))))
    low, high, clear = map(rgb, (LIGHT.diverging[0], LIGHT.diverging[-1], LIGHT.inks["third"]))
    for dx, dy in ((-0.9, -1.8), (0.9, 1.8)):
        x, y = np.meshgrid(np.array([1, 3, 5]) + dx, np.array([16, 20]) + dy)
        same(picture.colour_at(x, y), [[low, high, clear], [high, high, low]], 0, 2)
    picture.has_ink_at("third", [-0.1, 6.1, 3, 3], [20, 20, 13.8, 22.2])
    picture.has_ink_only_within("test", 7, 7, 10, 30, (2, 0))


def test_a_real_path_is_painted_on_its_logarithmic_axis(render):
    figure = FIGURES["gaps"]()
    line, dots = mark(figure, Line, "term"), mark(figure, Points, "fit")
    picture = Picture(render, replace(figure, marks=(replace(line, width=5, opacity=1.0), dots)))
    picture.has_ink_at("fit", dots.x, dots.y)
    apart = np.abs(line.x - dots.x[0]) > 0.2
    inside = apart & (line.x > np.nanmin(line.x)) & (line.x < np.nanmax(line.x))
    picture.has_ink_at("term", line.x[inside], line.y[inside])


def test_the_window_moves_a_mark_and_keeps_the_steady_ones(on_canvas):
    backdrop = None
    for height in (25.0, 15.0):
        steady = Points(np.array([6.0]), np.array([height]), 6, ink="train")
        for x, y in ((0.0, 14.0), (1.0, 20.0), (3.0, 12.0), (4.0, 28.0)):
            moving = Points(np.array([x]), np.array([y]), 6, ink="fit")
            picture = Picture(on_canvas, Figure("", X, Y, (steady, moving)), backdrop)
            picture.has_ink_only_within("fit", x, x, y, y, (3, 3))
            picture.has_ink_only_within("train", 6, 6, height, height, (3, 3))
            backdrop = picture.backdrop


@each_figure
def test_matplotlib_is_given_the_figures_numbers(make):
    figure = make()
    figure = replace(figure, marks=tuple(m for m in figure.marks if not isinstance(m, Labels)))
    artists, to_plot = exported_marks(figure)
    width, height = np.diff(np.reshape(figure.box, (2, 2))).ravel()
    inner = Box(*np.add(figure.box, 1e-9 * np.array([width, -width, height, -height])))

    def same_in_view(drawn, x, y):
        drawn, wanted = to_plot(drawn), np.column_stack([x, y])
        same(drawn[inner.contains(*drawn.T)], wanted[inner.contains(x, y)], 1e-9, 1e-9)

    def pairs(artist_kind, mark_kind):
        shown = [
            m for m in marks(figure, mark_kind) if not isinstance(m, Line | Points) or len(m.x)
        ]
        return zip([a for a in artists if isinstance(a, artist_kind)], shown, strict=True)

    for line, series in pairs(Line2D, Line | Points):
        assert line.get_color() == LIGHT.inks[series.ink] or isinstance(series, Points)
        same_in_view(line.get_xydata(), series.x, series.y)
    for strokes, bars in pairs(LineCollection, Bars | Rule):
        ends = np.reshape(strokes.get_segments(), (-1, 2))
        if isinstance(bars, Rule):
            same(to_plot(ends)[:, 0 if bars.upright else 1], bars.position, 1e-9, 1e-9)
        else:
            same_in_view(ends, bars.x.repeat(2), np.ravel([bars.low, bars.high], "F"))
    for polygon, area in pairs(PolyCollection, Area):
        same(
            to_plot(polygon.get_paths()[0].vertices[: len(area.x)]).T, (area.x, area.y), 1e-9, 1e-9
        )
    for bitmap, image in pairs(AxesImage, Image):
        same(to_plot(np.reshape(bitmap.get_extent(), (2, 2)).T).T.ravel(), image.box, 1e-9, 1e-9)


def test_exported_ticks_stand_at_the_values_that_they_name():
    figure = FIGURES["bands"]()
    artists, to_plot = exported_marks(figure)
    ticks = [t for t in artists[0].axes.texts if re.fullmatch(r"−?[\d.]+", t.get_text())]
    for axis, (align, drop) in enumerate([("center", 0.0), ("right", SMALL * PAGE.drop)]):
        texts = [text for text in ticks if text.get_ha() == align]
        assert len(texts) > 2
        places = to_plot([np.subtract(text.get_position(), (0, drop)) for text in texts])
        same(places[:, axis], [numbers_in(text.get_text())[0] for text in texts], 1e-9, 1e-9)


def test_an_exported_table_writes_each_entry_under_its_title():
    figure = figure_of("table", TABLE)
    places = {text: text.get_window_extent() for text in exported_page(figure).texts}
    for title in ("estimate", "std. error", "2.5%", "97.5%"):
        head = next(box for text, box in places.items() if text.get_text() == title)
        below = [
            t for t, box in places.items() if abs(box.x1 - head.x1) < 1e-6 and box.y1 < head.y0
        ]
        below.sort(key=lambda text: -places[text].y0)
        for text, number in zip(below, column(figure, title), strict=True):
            says(text.get_text(), number, 4)


def read(cells, axis):
    """A term is written by its name."""
    return [axis.names.index(cell) + 1 if cell in axis.names else float(cell) for cell in cells]


@each_figure
def test_the_csv_holds_every_mark_in_the_units_of_the_data(make, tmp_path):
    figure = make()
    titles, *rows = exported_rows(figure, tmp_path / "numbers.csv")
    across, up = titles.index(figure.x.label), titles.index(figure.y.label)
    remaining = (row for row in rows if row[titles.index("mark")] != "rule")
    for own in marks(figure, Line | Points | Area | Bars | Image):
        if isinstance(own, Image):
            x, y = map(np.ravel, np.meshgrid(*cell_centres(figure, own)))
            last = own.numbers.ravel()
        else:
            x = values(figure.x, own.x)
            y = values(figure.y, own.low if isinstance(own, Bars) else own.y)
            last = values(figure.y, own.high) if isinstance(own, Bars) else None
        if not (known := ~np.isnan(x + y)).any() or getattr(own, "is_leader", False):
            continue
        cells = np.array([next(remaining) for _ in range(known.sum())]).T
        assert set(cells[titles.index("series")]) == {own.label or own.ink}
        same(read(cells[across], figure.x), x[known], 1e-12, 1e-12)
        same(read(cells[up], figure.y), y[known], 1e-12, 1e-12)
        if last is not None:
            same(cells[-1].astype(float), last[known], 1e-12, 0)
    assert next(remaining, None) is None
    handles = [float(row[across]) for row in rows if row[titles.index("mark")] == "rule"]
    expected = [values(figure.x, own.position) for own in marks(figure, Rule, handle=True)]
    assert handles == pytest.approx(np.array(expected), rel=1e-12)


def test_the_csv_of_a_table_keeps_every_digit(tmp_path):
    figure = figure_of("table", TABLE)
    columns = zip(*exported_rows(figure, tmp_path / "numbers.csv"), strict=True)
    for (title, *cells), entries in zip(columns, figure.table, strict=True):
        assert title == entries.title
        read = [float(cell or "nan") if entries.numeric else cell for cell in cells]
        np.testing.assert_array_equal(read, entries.values)
