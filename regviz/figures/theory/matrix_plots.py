"""The design matrix and the correlations of its columns, as pictures."""

from dataclasses import replace

import numpy as np

from regviz.analysis.theory import matrices
from regviz.base.arrays import Floats
from regviz.base.words import counted, tex_number
from regviz.figures.core.axes import Axis
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Box, Figure, Image
from regviz.figures.core.scene import Scene
from regviz.figures.curves.curve_plot import only_input
from regviz.figures.explore.stems import require_terms
from regviz.figures.parts.scatter import shown_rows
from regviz.model.fit import FittedModel

_MOST = 400
_MOST_WRITTEN = 20
CENTRED = "Each column of A, and y, has its mean subtracted, so A needs no column of ones."


def shape_of(fit: FittedModel) -> str:
    """Return the size and rank of A, in the words that every plot uses."""
    rows, columns = counted(fit.sample.train_count, "row"), counted(len(fit.design.names), "column")
    return f"A has {rows}, {columns} and rank {fit.rank:,}"


def design_figure(scene: Scene) -> Figure:
    fit = scene.fit
    require_terms(fit)

    def draw() -> Figure:
        rows, column = shown_rows(fit, with_test=False), only_input(fit)
        rows = rows[:: len(rows) // _MOST + 1]
        rows = rows[np.argsort(column.values[rows], kind="stable")] if column else rows
        A = matrices.design_columns(fit, rows, _MOST)
        n, p = fit.sample.train_count, len(fit.design.names)
        x = _terms(scene, A.shape[1])
        y = Axis(f"row, by {column.name}" if column else "row", 0.5, len(rows) + 0.5, "integer")
        y = _from_the_top(y)
        cut = f"{len(rows):,} rows and {A.shape[1]:,} terms shown" if A.shape != (n, p) else ""
        if fit.has_scaled_powers:
            cut = "; ".join(filter(None, [cut, "powers of the input mapped to [−1, 1]"]))
        return Figure(
            "Design matrix",
            x,
            y,
            (_image(A, x, y, "each column"),),
            cut,
            formula=rf"y ≈ Aβ \quad A: {n} × {p} \quad \mathrm{{rank}} = {fit.rank}",
            explanation="Each column is one term, evaluated at every training row, and scaled "
            "here to lie in [−1, 1]. The fitted values are a weighted sum of the columns."
            + (f" {CENTRED}" if fit.has_intercept else ""),
        )

    return cached(fit.lifetimes.scaling, design_figure, draw)


def correlation_figure(scene: Scene) -> Figure:
    fit = scene.fit
    require_terms(fit)

    def draw() -> Figure:
        correlations = matrices.correlations(fit, _MOST)
        x = _terms(scene, len(correlations))
        largest = np.abs(np.triu(correlations, 1)).max()
        remarks = [
            f"the first {_MOST} terms" if len(fit.design.names) > _MOST else "",
            "" if fit.has_intercept else "not centred",
        ]
        y, few = _from_the_top(x), len(correlations) <= _MOST_WRITTEN
        return Figure(
            "Correlations",
            x,
            y,
            (replace(_image(correlations, x, y, "r"), written=few),),
            "; ".join(filter(None, remarks)),
            formula=rf"\mathrm{{max}}_{{j≠k}} |r_{{jk}}| = {tex_number(float(largest), 5)}",
            explanation="Two terms with a correlation near ±1 are almost the same column. Least "
            "squares can then give them very large coefficients that nearly cancel. A penalty "
            "prevents this.",
        )

    return cached(fit.lifetimes.scaling, correlation_figure, draw)


def _terms(scene: Scene, count: int) -> Axis:
    return Axis(
        "term", 0.5, count + 0.5, "integer", names=scene.fit.design.labels[:count], subject=count
    )


def _from_the_top(axis: Axis) -> Axis:
    return replace(axis, low=-axis.high, high=-axis.low, downward=True)


def _image(values: Floats, x: Axis, y: Axis, label: str) -> Image:
    box, values = Box.of(x, y), values[::-1]
    return Image(
        (values + 1) / 2, box, "diverging", ("−1", "1"), numbers=values, ink="term", label=label
    )
