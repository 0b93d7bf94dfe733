"""What one term adds to the curve, for when it is pointed at or chosen."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regviz.analysis.diagnostics.coefficients import term_alone
from regviz.figures.core.description import Area, Figure, Labels, Line, Mark, Tile
from regviz.figures.core.lines import needed
from regviz.figures.curves.curve_plot import CurvePlot
from regviz.figures.curves.fitted import Fitted


def term_part(plot: CurvePlot, fitted: Fitted, term: int) -> list[Mark]:
    """Return the curve of the term alone, shaded down to the level of no term at all.

    A term that belongs to one group lights that group's curve.
    """
    fit = plot.scene.fit
    if (code := fit.design.group_of(term)) is not None:
        x, y, codes = fitted.group_curves
        return [Line(x[codes == code], y[codes == code], 4.0, ink="selected")]
    if term not in fit.design.terms_using(plot.column.name) or plot.x.codes is not None:
        return []
    stable = term_alone(fit, term)
    with np.errstate(over="ignore", invalid="ignore"):
        heights, level = plot.along(fit, stable), plot.along(fit, np.zeros(len(stable)))[0]
    keep = needed(heights, plot.height)
    x, y, box = plot.grid[keep], heights[keep], plot.box
    name = fit.design.labels[term]
    words = f"{name} alone" if stable.any() else f"{name} adds nothing"
    # The name stands where the curve is furthest from the level, and still well inside the plot.
    inside = np.abs(heights - (box.bottom + box.top) / 2) < 0.4 * plot.height
    at = [int(np.where(inside, np.abs(heights - level), -1).argmax())]
    shade = np.append(x, x[[-1, 0]]), np.append(y, [level, level])
    return [
        Area(*shade, ink="selected", opacity=0.16),
        Line(x, y, 3.0, ink="selected"),
        Labels(plot.grid[at], heights[at], (words,), ink="truth"),
    ]


def lit_tiles(figure: Figure, plots: list[CurvePlot]) -> Callable[[int], Figure]:
    """Return what lights the small plot of each input that a term uses."""

    def lit(tile: Tile, plot: CurvePlot, term: int) -> Tile:
        if term not in plot.scene.fit.design.terms_using(plot.column.name):
            return replace(tile, marks=())
        x = np.array([tile.x.low, tile.x.high])[[0, 1, 1, 0, 0]]
        # The axis may be held at another range, and the tile cuts the shade to its own edges.
        y = figure.y.low + (figure.y.high - figure.y.low) * np.array([-9, -9, 10, 10, -9])
        curves = (m for m in tile.marks if isinstance(m, Line) and m.ink == "fit")
        bold = (Line(m.x, m.y, 3.6, ink="selected") for m in curves)
        return replace(tile, marks=(Area(x, y, ink="selected", opacity=0.18), *bold))

    def light(term: int) -> Figure:
        pairs = zip(figure.tiles, plots, strict=True)
        return replace(figure, tiles=tuple(lit(tile, plot, term) for tile, plot in pairs))

    return light
