"""The prediction along one input or over two, with the others held."""

from dataclasses import replace

import numpy as np

from regviz.analysis.diagnostics.profile import held_values, partial_residuals, terms_along
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.words import format_number
from regviz.data.table import Column
from regviz.features.indicators import Indicators
from regviz.figures.core.axes import padded
from regviz.figures.curves.bands import bands
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Box, Figure, Image, Labels, Line, Mark, Points
from regviz.figures.core.scatter import Scatter, column_axis, shown_rows, shows_test_rows, terms_of
from regviz.figures.core.scene import Scene
from regviz.figures.core.ticks import linear
from regviz.figures.diagnose.residuals import chosen_input, input_axis

_SAMPLES = 401
_SIDE = 56
_MOST_CELLS = 20_000_000


def profile_figure(scene: Scene) -> Figure:
    fit, sample, column = scene.fit, scene.fit.sample, chosen_input(scene)
    held = held_values(sample, dict(scene.look.held))
    still = tuple(value for name, value in held.items() if name != column.name)
    x, across = input_axis(fit, column)
    with_test = shows_test_rows(sample)

    def along(values: Floats, key: object = None) -> Floats:
        if key is None:
            return terms_along(fit, {column.name: values}, held)
        return cached(fit.reduced, (profile_figure, column.name, still, key), lambda: along(values))

    def place(rows: Ints) -> tuple[Floats, Floats]:
        terms = along(column.values[rows], "rows" if rows is shown_rows(fit, with_test) else None)
        return across(rows), partial_residuals(fit, rows, terms_of(fit, rows), terms)

    scatter = Scatter(scene, ("profile", fit.key, column.name, still), place, True, with_test)
    extent, y = scatter.extent(), column_axis(sample, sample.target, 0.08, with_test)
    low, high = padded(extent.bottom, extent.top, 0.06)
    y = replace(y, low=min(y.low, low), high=max(y.high, high))
    box = scene.zoom or Box.of(x, y)
    rows, remark = scatter.marks(box)
    rows = [replace(m, label="partial residuals") if m.label == "data" else m for m in rows]
    under: list[Mark] = []
    awaiting: tuple[str, ...] = ()
    if isinstance(described := sample.inputs[column.name], Indicators):
        codes = np.array(described.codes, float)
        line: Mark = Points(
            codes + 1, fit.predict_terms(along(codes)), 40, "dash", ink="fit", label="fit"
        )
    else:
        grid = np.linspace(box.left, box.right, _SAMPLES)
        terms = along(grid, box[:2])
        line = Line(grid, fit.predict_terms(terms), 2.4, ink="fit", label="fit")
        if scene.look.overlay == "bands":
            under, note, awaiting = bands(scene, grid[::3], terms[::3])
            remark = remark or note
    marks = (*under, *rows, line)
    return Figure("Profile", x, y, marks, remark, awaiting=awaiting, rows_in=scatter.rows_in)


def surface_inputs(scene: Scene) -> tuple[Column, Column]:
    numeric = {n: c for n, c in scene.fit.sample.columns.items() if c.kind != "category"}
    if len(numeric) < 2:
        raise NotApplicable("A surface needs two numeric inputs. Choose another.")
    first = numeric.pop(scene.look.input or "", None) or numeric.pop(next(iter(numeric)))
    return first, numeric.get(scene.look.second_input or "") or next(iter(numeric.values()))


def surface_figure(scene: Scene) -> Figure:
    from contourpy import contour_generator

    fit, sample = scene.fit, scene.fit.sample
    first, second = surface_inputs(scene)
    held = held_values(sample, dict(scene.look.held))
    x, y = (column_axis(sample, column, 0.04) for column in (first, second))
    box = scene.zoom or Box.of(x, y)
    side = min(_SIDE, int((_MOST_CELLS / (len(fit.design.names) + 1)) ** 0.5))
    xs, ys = np.linspace(box.left, box.right, side), np.linspace(box.bottom, box.top, side)
    varied = {first.name: np.tile(xs, side), second.name: np.repeat(ys, side)}
    key = (surface_figure, *varied, box, tuple(held.values()))
    heights = fit.predict_terms(cached(fit.reduced, key, lambda: terms_along(fit, varied, held)))
    heights = heights.reshape(side, side)
    scale = column_axis(sample, sample.target, 0.0)
    marks: list[Mark] = [
        Image(
            (heights - scale.low) / (scale.high - scale.low),
            _through_cell_centres(box, side),
            "ramp",
            (format_number(scale.low), format_number(scale.high)),
            numbers=heights,
            smooth=True,
            ink="fit",
            label=f"fitted {sample.target.name}",
            opacity=0.75,
        )
    ]
    tracer = contour_generator(xs, ys, np.ma.masked_invalid(heights), line_type="ChunkCombinedNan")
    traced = [(text, tracer.lines(level)[0][0]) for level, text in linear(scale.low, scale.high, 9)]
    contours = [(text, np.asarray(points)) for text, points in traced if points is not None]
    if contours:
        joined = np.vstack([np.vstack([points, [np.nan] * 2]) for _, points in contours])
        spots = np.array([points[len(points) // 2] for _, points in contours])
        marks.append(Line(joined[:, 0], joined[:, 1], 1.0, ink="fit"))
        marks.append(Labels(spots[:, 0], spots[:, 1], tuple(t for t, _ in contours), ink="truth"))

    def place(rows: Ints) -> tuple[Floats, Floats]:
        return first.values[rows], second.values[rows]

    scatter = Scatter(scene, (sample.data, first.name, second.name), place, moves=False)
    rows, remark = scatter.marks(box)
    return Figure("Surface", x, y, (*marks, *rows), remark, rows_in=scatter.rows_in)


def _through_cell_centres(box: Box, side: int) -> Box:
    dx, dy = (box.right - box.left) / (side - 1) / 2, (box.top - box.bottom) / (side - 1) / 2
    return Box(box.left - dx, box.right + dx, box.bottom - dy, box.top + dy)
