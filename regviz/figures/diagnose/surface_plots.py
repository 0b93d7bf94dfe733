"""The prediction over two inputs, with the others held: as a map, and as a surface in 3D."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regviz.analysis.diagnostics.quantile_residuals import link_residuals
from regviz.analysis.estimates.effects import held_values, terms_along
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.words import counted, format_number
from regviz.data.dates import date_text
from regviz.data.generators import INTERACTION
from regviz.data.table import Column
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.cache import cached
from regviz.figures.core.camera import HEIGHT, Camera
from regviz.figures.core.description import (
    Area,
    Box,
    Entries,
    Facets,
    Figure,
    Image,
    Labels,
    Line,
    Mark,
    Points,
    Series,
)
from regviz.figures.core.scene import Scene
from regviz.figures.core.ticks import linear
from regviz.figures.layout.box_axes import in_room, into_box
from regviz.figures.layout.tiling import Diagram
from regviz.figures.parts.groups import Groups, groups_of
from regviz.figures.parts.outcomes import mean_label, outcome_name
from regviz.figures.parts.remarks import at_values, joined, on_formulas
from regviz.figures.parts.scatter import Scatter, column_axis, row_points, shown_rows
from regviz.figures.remedies import open_example
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.sample import TEST, Sample

_MAP_SIDE = 56
_MOST_CELLS = 20_000_000
_MOST_RIMMED = 500
_SIDE = 25
_MOST_ROWS = 500
# Each residual is cut into so many pieces, and each piece is either seen or hidden.
_PIECES = 3
_FADED = 0.3
# A surface that is further than this from the box is as steep as any picture can show.
_FAR = 1e6


def _surface_inputs(scene: Scene) -> tuple[Column, Column]:
    numeric = {n: c for n, c in scene.fit.sample.columns.items() if c.kind != "category"}
    if len(numeric) < 2:
        raise NotApplicable("A surface needs two numeric inputs.", open_example(INTERACTION))
    first = numeric.pop(scene.look.input or "", None) or numeric.pop(next(iter(numeric)))
    return first, numeric.get(scene.look.second_input or "") or next(iter(numeric.values()))


@dataclass(frozen=True, eq=False)
class HeldSurface:
    """The two inputs that a surface is over, and where the others are held."""

    inputs: tuple[Column, Column]
    held: dict[str, float]
    others: tuple[str, ...]
    """The inputs that the points are adjusted for. A yes or a no stays what it is."""
    groups: Groups | None
    with_test: bool
    label: str
    remark: str

    @staticmethod
    def of(scene: Scene) -> "HeldSurface":
        sample, inputs = scene.fit.sample, _surface_inputs(scene)
        held, varied = held_values(sample, dict(scene.look.held)), [c.name for c in inputs]
        if (groups := groups_of(sample, scene.look.group)) and groups.column.name in held:
            # Each group has a surface of its own, and only one can be seen.
            by = groups.column.name
            chosen = int(held[by]) if groups.chosen is None else groups.chosen
            groups, held[by] = replace(groups, chosen=chosen), float(chosen)
        # A generator's thousand test rows would hide the surface and the rows that were fitted.
        with_test = sample.untransformed.truth is None and not scene.look.hide_truth
        still = {name: at for name, at in held.items() if name not in (*varied, sample.data.by)}
        remarks = [f"at {at_values(sample, still)}" if still else "", on_formulas(sample, varied)]
        label = f"{sample.likelihood.curve_word} {sample.response.name}"
        label = mean_label(sample) if sample.likelihood.law else label
        others = () if outcome_name(sample, 1) else tuple(still)
        return HeldSurface(inputs, held, others, groups, with_test, label, joined(remarks))

    @property
    def points(self) -> str:
        """The name of the rows' points, which stand on the surface by their own residuals."""
        return "partial residuals" if self.others else "data"

    @property
    def key(self) -> Hashable:
        return HeldSurface, *(column.name for column in self.inputs), *self.held.values()

    def heights(self, fit: FittedModel, xs: Floats, ys: Floats) -> Floats:
        """Return the prediction over an even grid, with a row for each y."""

        def evaluate() -> Floats:
            places = np.tile(xs, len(ys)), np.repeat(ys, len(xs))
            varied = {column.name: at for column, at in zip(self.inputs, places, strict=True)}
            return terms_along(fit, varied, self.held)

        terms = cached(fit.lifetimes.terms, (self.key, xs.tobytes(), ys.tobytes()), evaluate)
        return fit.likelihood.to_response(fit.predict_terms(terms)).reshape(len(ys), len(xs))


def surface_figure(scene: Scene) -> Figure:
    from contourpy import contour_generator

    fit, sample, surface = scene.fit, scene.fit.sample, HeldSurface.of(scene)
    (first, second), with_test = surface.inputs, surface.with_test
    x, y = (column_axis(sample, column, 0.04, with_test) for column in (first, second))
    box = scene.zoom or Box.of(x, y)
    side = min(_MAP_SIDE, int((_MOST_CELLS / (len(fit.design.names) + 1)) ** 0.5))
    xs, ys = np.linspace(box.left, box.right, side), np.linspace(box.bottom, box.top, side)
    heights = surface.heights(fit, xs, ys)
    scale = column_axis(sample, sample.response, 0.0, with_test)
    marks: list[Mark] = [
        Image(
            (heights - scale.low) / (scale.high - scale.low),
            box.around_cells(side, side),
            "ramp",
            (format_number(scale.low), format_number(scale.high)),
            numbers=heights,
            smooth=True,
            ink="fit",
            label=surface.label,
            opacity=0.75,
        )
    ]
    tracer = contour_generator(xs, ys, np.ma.masked_invalid(heights), line_type="ChunkCombinedNan")
    traced = [(text, tracer.lines(level)[0][0]) for level, text in linear(scale.low, scale.high, 9)]
    contours = [(text, np.asarray(points)) for text, points in traced if points is not None]
    levels: list[Mark] = []
    if contours:
        path = np.vstack([np.vstack([points, [np.nan] * 2]) for _, points in contours])
        spots = np.array([points[len(points) // 2] for _, points in contours])
        marks.append(Line(path[:, 0], path[:, 1], 1.0, ink="fit"))
        levels.append(Labels(spots[:, 0], spots[:, 1], tuple(t for t, _ in contours), ink="truth"))

    def place(rows: Ints) -> tuple[Floats, Floats]:
        return first.values[rows], second.values[rows]

    shown = (surface_figure, sample.untransformed.data, first.name, second.name)
    scatter = Scatter(scene, shown, place, moves=False, with_test=with_test, groups=surface.groups)
    rows, sampled = scatter.marks(box)
    if outcome_name(sample, 1):
        rows = [part for mark in rows for part in _by_outcome(sample, mark)]
    # A rim, because some shade of the surface is close to every colour of point.
    solid = (m for m in rows if isinstance(m, Points) and m.filled and len(m.x) <= _MOST_RIMMED)
    rows = [*(Points(m.x, m.y, m.size + 2.5, m.shape, ink="paper") for m in solid), *rows]
    remark = joined([surface.remark, sampled])
    return scatter.keyed(
        Figure("Surface", x, y, (*marks, *rows, *levels), remark, rows_in=scatter.rows_in)
    )


def _by_outcome(sample: Sample, mark: Mark) -> list[Mark]:
    """Draw the rows with the event as filled points, and the others as hollow ones."""
    if not isinstance(mark, Points) or mark.rows is None:
        return [mark]
    events, parts = sample.response.values[mark.rows], list[Mark]()
    for value in (0, 1):
        these, label = events == value, f"{sample.response.name} = {outcome_name(sample, value)}"
        points = row_points(
            sample, mark.rows[these], mark.x[these], mark.y[these], mark.size, mark.opacity, "data"
        )
        parts.append(replace(points, ink=mark.ink, shape=mark.shape, hollow=not value, label=label))
    return parts


def surface_3d_figure(scene: Scene) -> Figure:
    fit, sample, surface = scene.fit, scene.fit.sample, HeldSurface.of(scene)
    camera, rows = Camera(*scene.look.angle), _drawn_rows(scene, surface)
    x, y = (column_axis(sample, c, 0.03, surface.with_test) for c in surface.inputs)
    fitted, observed = _heights(scene, surface, rows, steady=True)
    axes = x, y, _vertical_axis(scene, surface, observed[sample.roles[rows] != TEST])

    def in_box(rows: Ints, heights: Floats) -> Floats:
        return into_box(axes, *(column.values[rows] for column in surface.inputs), heights)

    def place(rows: Ints) -> tuple[Floats, Floats]:
        places = in_box(rows, _heights(scene, surface, rows, steady=False)[1])
        return camera.project(np.where(np.abs(places[:, 2:]) <= HEIGHT, places, np.nan))

    xs, ys = np.linspace(x.low, x.high, _SIDE), np.linspace(y.low, y.high, _SIDE)
    nodes = *np.meshgrid(xs, ys), surface.heights(fit, xs, ys)
    grid = np.clip(into_box(axes, *nodes)[..., 2], -_FAR, _FAR)
    corners, shades = camera.facets(grid)
    heads, feet = in_box(rows, observed), in_box(rows, fitted)
    inside = np.abs(heads[:, 2]) <= HEIGHT
    scatter = Scatter(
        scene, None, place, True, surface.with_test, groups=surface.groups, name=surface.points
    )
    marks: tuple[Series | Area, ...] = (
        Facets(*camera.project(corners), shades, ink="fit", label=surface.label),
        *_residual_lines(camera, grid, feet, heads),
        *_points(camera, grid, scatter, rows[inside], heads[inside]),
        *scatter.selected(),
    )
    is_sampled = len(shown_rows(fit, surface.with_test)) < scatter.total or len(rows) == _MOST_ROWS
    outside = int(np.count_nonzero(~inside))
    remarks = [
        surface.remark,
        f"a sample of {len(rows):,} rows" if is_sampled and len(rows) < scatter.total else "",
        f"{counted(outside, 'row')} outside the box" if outside else "",
    ]
    tabulate = partial(_tabulate, surface, axes, nodes, rows, fitted, observed)
    draw = partial(in_room, camera, axes, marks)
    diagram = Diagram("", Axis(""), marks, draw=draw, tabulate=tabulate)
    hint = "drag to turn"
    return scatter.keyed(
        Figure("Surface in 3D", remark=joined(remarks), tiles=(diagram,), turns=True, hint=hint)
    )


def _tabulate(
    surface: HeldSurface,
    axes: tuple[Axis, ...],
    nodes: tuple[Floats, ...],
    rows: Ints,
    fitted: Floats,
    observed: Floats,
) -> tuple[Entries, ...]:
    """Return the nodes of the surface, the surface at each row, and each row's point."""
    inputs = (np.tile(column.values[rows], 2) for column in surface.inputs)
    at_rows = *inputs, np.append(fitted, observed)
    names, count = [f"Row {row + 1}" for row in rows], nodes[0].size
    series = [surface.label] * (count + len(rows)) + [surface.points] * len(rows)
    columns = [Entries("series", series), Entries("point", [""] * count + names + names)]
    for axis, first, rest in zip(axes, nodes, at_rows, strict=True):
        values = np.append(first, rest)
        is_date = axis.scale == "date" and ((values >= 2) & (values <= 9999)).all()
        dates = [date_text(value) for value in values] if is_date else None
        columns.append(Entries(axis.label, dates or values))
    return tuple(columns)


def _drawn_rows(scene: Scene, surface: HeldSurface) -> Ints:
    rows = shown_rows(scene.fit, surface.with_test)
    rows = rows[surface.groups.shows(rows)] if surface.groups else rows
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_ROWS)).round().astype(np.intp)]


def _heights(scene: Scene, surface: HeldSurface, rows: Ints, steady: bool) -> tuple[Floats, Floats]:
    """Return the surface at each row's two inputs, and that plus the row's own residual."""
    fit, sample = scene.fit, scene.fit.sample

    def evaluate() -> tuple[Floats, Floats | None]:
        varied = {column.name: column.values[rows] for column in surface.inputs}
        row_terms = fit.terms(rows) if surface.others else None
        return terms_along(fit, varied, surface.held), row_terms

    if not len(rows):
        return np.empty(0), np.empty(0)
    key = (_heights, surface.key, rows.tobytes())
    held, row_terms = cached(fit.lifetimes.terms, key, evaluate) if steady else evaluate()
    fitted = fit.predict_terms(held)
    to_response = sample.likelihood.to_response
    if row_terms is None:
        return to_response(fitted), sample.response.values[rows]
    return to_response(fitted), to_response(fitted + link_residuals(fit, rows, row_terms))


def _vertical_axis(scene: Scene, surface: HeldSurface, trained: Floats) -> Axis:
    """Cover the target and the training points, so that a wild surface flattens nothing."""
    sample = scene.fit.sample
    axis = column_axis(sample, sample.response, 0.0, surface.with_test)
    known = trained[np.isfinite(trained)]
    ends = float(known.min(initial=axis.low)), float(known.max(initial=axis.high))
    low, high = padded(*ends, 0.06)
    label = surface.label if sample.likelihood.law else axis.label
    return replace(axis, label=label, low=low, high=high)


def _residual_lines(camera: Camera, grid: Floats, feet: Floats, heads: Floats) -> Iterator[Line]:
    known = ~np.isnan(feet[:, 2] + heads[:, 2])
    feet, heads = (np.clip(end[known], (-1, -1, -HEIGHT), (1, 1, HEIGHT)) for end in (feet, heads))
    cuts = feet[:, None] + np.linspace(0, 1, _PIECES + 1)[:, None] * (heads - feet)[:, None]
    starts, ends = cuts[:, :-1].reshape(-1, 3), cuts[:, 1:].reshape(-1, 3)
    hidden = camera.hidden((starts + ends) / 2, grid)
    pieces = np.stack([starts, ends, np.full_like(starts, math.nan)], axis=1)
    opacity = 0.9 if len(feet) <= 150 else 0.5
    for part, share, label in ((hidden, _FADED, ""), (~hidden, 1.0, "residuals")):
        x, y = camera.project(pieces[part].reshape(-1, 3))
        yield Line(x, y, 1.0, ink="muted", label=label, opacity=share * opacity)


def _points(
    camera: Camera, grid: Floats, scatter: Scatter, rows: Ints, places: Floats
) -> list[Points]:
    """Those behind the surface are faded, and come first."""
    hidden, size = camera.hidden(places, grid), 7.0 if len(rows) <= 150 else 5.0
    behind, in_front = [], []
    for mark in scatter.small_points(rows, *camera.project(places)):
        assert mark.rows is not None
        is_hidden = hidden[rows.searchsorted(mark.rows)]
        faded, seen = np.where(is_hidden, mark.x, np.nan), np.where(is_hidden, np.nan, mark.x)
        behind.append(replace(mark, x=faded, size=size, opacity=_FADED, label=""))
        in_front.append(replace(mark, x=seen, size=size, opacity=0.95))
    return [*behind, *in_front]
