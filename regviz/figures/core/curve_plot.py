"""The data against their one input, with a fine grid to draw curves on."""

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.data.table import Column
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Box, Figure, Line, Mark
from regviz.figures.core.lines import needed
from regviz.figures.core.scatter import Scatter, column_axis, shows_test_rows
from regviz.figures.core.scene import Scene
from regviz.model.fit import FittedModel

_SAMPLES = 1601
COARSE = slice(None, None, 8)
"""Enough of the grid for bands and for fans of many curves."""


def only_input(fit: FittedModel) -> Column | None:
    """The one numeric column that the model depends on, if that is all it depends on."""
    columns = list(fit.sample.columns.values())
    return columns[0] if len(columns) == 1 and columns[0].kind != "category" else None


class CurvePlot:
    def __init__(self, scene: Scene) -> None:
        if (column := only_input(scene.fit)) is None:
            raise NotApplicable("This draws curves, so it needs a model of one numeric input.")
        self.scene, self.column = scene, column
        sample = scene.fit.sample
        with_test = shows_test_rows(sample)
        self.x = column_axis(sample, column, 0.03, with_test)
        self.y = column_axis(sample, sample.target, 0.14, with_test)
        self.box = scene.zoom or Box.of(self.x, self.y)
        self.height = self.box.top - self.box.bottom
        self.grid = np.linspace(self.box.left, self.box.right, _SAMPLES)
        key = (sample.data, column.name)
        self.scatter = Scatter(scene, key, self._place, moves=False, with_test=with_test)

    def terms(self, fit: FittedModel) -> Floats:
        key = (CurvePlot, self.box.left, self.box.right)
        return cached(
            fit.reduced, key, lambda: fit.design.evaluate({self.column.name: self.grid}, _SAMPLES)
        )

    def curve(self, fit: FittedModel, stable: Floats | None = None) -> tuple[Floats, Floats]:
        """Of the fit, or of other coefficients for its terms."""
        stable = fit.solution.stable[0] if stable is None else stable
        y = fit.problem.predict(self.terms(fit), stable)
        keep = needed(y, self.height)
        x, y = self.grid[keep], y[keep]
        if fit.sample.train_count <= 60:
            # A steep interpolant must be seen to pass through its points.
            rows = np.flatnonzero(fit.sample.training)
            terms = cached(fit.reduced, (CurvePlot, "rows"), lambda: fit.reduced.terms(rows))
            x = np.append(x, fit.sample.columns[self.column.name].values[rows])
            order = np.argsort(x)
            x, y = x[order], np.append(y, fit.problem.predict(terms, stable))[order]
        return x, y

    def figure(self, title: str, under: list[Mark], over: list[Mark], remark: str = "") -> Figure:
        """The rows and the true curve, between the marks that go `under` and `over` them."""
        rows, sampled = self.scatter.marks(self.box)
        marks = (*under, *rows, *self.scatter.excluded(), *self.truth(), *over)
        return Figure(title, self.x, self.y, marks, sampled or remark, rows_in=self.scatter.rows_in)

    def _place(self, rows: Ints) -> tuple[Floats, Floats]:
        return self.column.values[rows], self.scene.fit.sample.target.values[rows]

    def truth(self) -> list[Mark]:
        sample = self.scene.fit.sample
        if sample.truth is None or (curve := sample.truth.curve) is None:
            return []

        def draw() -> list[Mark]:
            y = curve(self.grid)
            keep = needed(y, self.height)
            return [Line(self.grid[keep], y[keep], 1.3, "dashed", ink="truth", label="truth")]

        return cached(sample, ("truth", self.box), draw)
