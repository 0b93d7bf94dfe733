"""The prediction along one input or over two, with the others held."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from regviz.analysis.diagnostics.effects import held_values, terms_along
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.words import format_number
from regviz.data.generators import INTERACTION
from regviz.data.table import Column
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Box, Figure, Image, Labels, Line, Mark, Points
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.ticks import linear
from regviz.figures.curves.curve_plot import CurvePlot
from regviz.figures.curves.input_plot import input_figure
from regviz.figures.diagnose.residuals import chosen_input
from regviz.figures.parts.groups import Groups, groups_of
from regviz.figures.parts.remarks import at_values, joined, on_formulas
from regviz.figures.parts.scatter import Scatter, column_axis
from regviz.figures.remedies import open_example
from regviz.model.fit import FittedModel

_SIDE = 56
_MOST_CELLS = 20_000_000
_MOST_RIMMED = 500


def profile_input(fit: FittedModel, look: Look) -> Column | None:
    columns = fit.sample.columns
    return columns.get(look.input or "") or next(iter(columns.values()), None)


def profile_figure(scene: Scene) -> Figure:
    plot = CurvePlot(scene, chosen_input(scene), as_data=True)
    return input_figure("Profile", plot, [], with_terms=False)


def surface_inputs(scene: Scene) -> tuple[Column, Column]:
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
    """The inputs that are held, apart from the groups."""
    groups: Groups | None
    with_test: bool
    label: str
    remark: str

    @staticmethod
    def of(scene: Scene) -> "HeldSurface":
        sample, inputs = scene.fit.sample, surface_inputs(scene)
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
        return HeldSurface(inputs, held, tuple(still), groups, with_test, label, joined(remarks))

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
    side = min(_SIDE, int((_MOST_CELLS / (len(fit.design.names) + 1)) ** 0.5))
    xs, ys = np.linspace(box.left, box.right, side), np.linspace(box.bottom, box.top, side)
    heights = surface.heights(fit, xs, ys)
    scale = column_axis(sample, sample.response, 0.0, with_test)
    marks: list[Mark] = [
        Image(
            (heights - scale.low) / (scale.high - scale.low),
            _through_cell_centres(box, side),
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
    # A rim, because some shade of the surface is close to every colour of point.
    solid = (m for m in rows if isinstance(m, Points) and m.filled and len(m.x) <= _MOST_RIMMED)
    rows = [*(Points(m.x, m.y, m.size + 2.5, m.shape, ink="paper") for m in solid), *rows]
    remark = joined([surface.remark, sampled])
    return scatter.keyed(
        Figure("Surface", x, y, (*marks, *rows, *levels), remark, rows_in=scatter.rows_in)
    )


def _through_cell_centres(box: Box, side: int) -> Box:
    dx, dy = (box.right - box.left) / (side - 1) / 2, (box.top - box.bottom) / (side - 1) / 2
    return Box(box.left - dx, box.right + dx, box.bottom - dy, box.top + dy)
