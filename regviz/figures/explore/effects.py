"""Small plots on one y scale: one for each input, or one for each group."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from regviz.analysis.estimates.effects import leading_inputs
from regviz.analysis.estimates.inference import why_not_classical
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.studies import Study
from regviz.base.words import counted
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Area, Figure, Line, Series, Tile
from regviz.figures.core.scene import Scene
from regviz.figures.curves.curve_plot import CurvePlot
from regviz.figures.curves.fan import draw_fan
from regviz.figures.curves.fitted import Bands, Fitted
from regviz.figures.curves.observed import observed_shares
from regviz.figures.curves.scales import not_shown
from regviz.figures.parts.pins import pinned
from regviz.figures.parts.remarks import joined, on_formulas
from regviz.figures.parts.scatter import MOST_POINTS, rows_in_use, shown_rows

MOST_INPUTS, MOST_GROUPS = 10, 36
# Of more inputs than can all be drawn, only so many are, which keeps them legible and a drag quick.
_STRONGEST = 6
# All the small plots together redraw at most this many points in a frame.
_LIVE_POINTS = 4000
_LOOKED_AT = 200
# So few plots have room for larger points.
_FEW = 3
# The y axis grows past each end of the target's range by at most this share of it.
_MOST_GROWTH = 0.6
# It grows for a curve that stays within this share of the points' range.
_CALM = 0.2

Placed = tuple[Ints, list[tuple[Floats, Floats]]]


def effects_figure(scene: Scene) -> Figure:
    sample = scene.fit.sample
    is_asked, scene = scene.look.shows_bands, _with_bands(replace(scene, zoom=None))
    names = _inputs(scene)
    plots = [_small_plot(scene, name) for name in strongest_first(scene)]
    rows, places = _placed(plots)
    heights = np.concatenate([y[np.isfinite(y)] for _, y in places])
    # A wild curve must be seen to leave the plot, and must not flatten all the others.
    low, high = padded(plots[0].y.axis.low, plots[0].y.axis.high, _MOST_GROWTH)
    near = heights[(heights >= low) & (heights <= high)]
    y = plots[0].y.covering(near.min(initial=np.inf), near.max(initial=-np.inf), 0.04)
    fits = [Fitted(plot, weight=0.9) for plot in plots]
    curves = [fitted.lines() for fitted in fits]
    reach = np.concatenate([line.y for lines in curves for line in lines])
    reach, (low, high) = reach[np.isfinite(reach)], padded(y.axis.low, y.axis.high, _CALM)
    if len(reach) and low <= reach.min() and reach.max() <= high:
        y = y.covering(reach.min(), reach.max(), 0.02)
    off = np.count_nonzero((heights < y.axis.low) | (heights > y.axis.high))
    tiles, bands, pins = [], Bands([]), pinned(scene)
    for plot, place, fitted, lines in zip(plots, places, fits, curves, strict=True):
        plot.y = y
        if scene.look.shows_bands:
            bands = fitted.bands()
        points = plot.scatter.small_points(rows, *place)
        if len(plots) <= _FEW:
            points = [replace(mark, size=mark.size + 1.5) for mark in points]
        points += plot.scatter.marked()
        joins = len(plots) <= _FEW and plot.x.codes is None and not scene.dragging
        under = plot.subject_lines() if joins else []
        marks: tuple[Series | Area, ...] = (
            *under,
            *bands.marks,
            *points,
            *observed_shares(plot, 5.5),
            *fitted.pinned(pins),
            *draw_fan(plot, fitted).lines,
            *lines,
        )
        column = plot.column
        tiles.append(Tile(plot.x.axis.label, plot.x.axis, marks, plot.scatter.rows_in, column.name))
    held = "partial residuals, " if sample.group_column and plots[0].adjusts else ""
    remarks = [
        f"{counted(int(off), 'point')} far off the plots" if off else "",
        f"the {len(plots)} strongest of {len(names):,} inputs" if len(plots) < len(names) else "",
        f"{held}other inputs held" if plots[0].others else "",
        on_formulas(sample, (plot.column.name for plot in plots)),
        sample.likelihood.scale.curves,
        _on_rows(plots[0], rows),
        _on_logs(plots, places),
        bands.remark if is_asked else "",
    ]
    figure = Figure("Effects", Axis(""), y.axis, (), joined(remarks), tiles=tuple(tiles))
    return plots[0].scatter.keyed(replace(figure, light=_lit_tiles(figure, plots)))


def strongest_first(scene: Scene) -> tuple[str, ...]:
    """The inputs that are drawn. They keep an order that the scene brings with it."""
    fit, names = scene.fit, _inputs(scene)
    kept = scene.input_order
    count = len(names) if len(names) <= MOST_INPUTS else _STRONGEST
    if len(kept) == count and set(kept) <= set(names):
        return kept
    return tuple(leading_inputs(fit, names, count))


def _with_bands(scene: Scene) -> Scene:
    """Least squares gets confidence bands unasked, except during a drag."""
    fit, look = scene.fit, scene.look
    if look.overlay != "none" or scene.dragging or why_not_classical(fit) or fit.is_exact:
        return scene
    return replace(scene, look=replace(look, overlay="confidence"))


def each_group_figure(plot: CurvePlot) -> Figure:
    """In the order of their colours, which for many groups is that of their mean target."""
    sample, groups = plot.scene.fit.sample, plot.groups
    assert groups is not None
    rows, ((x, y),) = _placed([plot])
    known = y[np.isfinite(y)]
    plot.y = plot.y.covering(known.min(initial=np.inf), known.max(initial=-np.inf), 0.04)
    fitted, pooled = Fitted(plot, weight=0.8), plot.scene.fit.design.pooled
    shared = [replace(fitted.shared(), width=1.8)] if pooled else []
    row_codes, tiles = groups.of(rows), []
    codes = groups.in_order()
    if plot.separates:
        lines = fitted.of_groups(groups, codes, apart=True)
    else:
        lines = fitted.lines() * len(codes)
    starts = fitted.unpooled(codes) if pooled else []
    for k, code in enumerate(codes):
        these = row_codes == code
        points = plot.scatter.small_points(rows[these], x[these], y[these])
        scatter = replace(plot.scatter, groups=replace(groups, chosen=int(code)))
        marks = (*shared, *starts[k : k + 1], *points, lines[k], *scatter.marked())
        tiles.append(Tile(groups.name(code), plot.x.axis, marks, scatter.rows_in))
    held = plot.on_held()
    remarks = [held, sample.likelihood.scale.curves, _on_rows(plot, rows), plot.off_the_axes()]
    across, up = plot.x.axis, plot.y.axis
    return plot.scatter.keyed(Figure("Fit", across, up, (), joined(remarks), tiles=tuple(tiles)))


def _inputs(scene: Scene) -> list[str]:
    """The groups are told apart by colour, and get a plot only if there is no other input."""
    sample = scene.fit.sample
    if not sample.columns:
        raise NotApplicable("The model has no input. Choose one.")
    return [name for name in sample.columns if name != sample.data.by] or list(sample.columns)


def _small_plot(scene: Scene, name: str) -> CurvePlot:
    column = scene.fit.sample.columns[name]
    plot = CurvePlot(scene, column, as_data=True, small=True)

    def is_whole() -> bool:
        return not (column.values[:_LOOKED_AT] % 1 > 0).any()

    if plot.x.axis.scale == "linear" and cached(column, _small_plot, is_whole):
        # With room for two ticks, a year must not get 2007.5 and 2008.5.
        plot.x = replace(plot.x, axis=replace(plot.x.axis, scale="integer"))
    return plot


def _placed(plots: list[CurvePlot]) -> Placed:
    """A sample of the rows while the fit changes, and then all of them unless they are many."""
    scene, scatter = plots[0].scene, plots[0].scatter
    shown = shown_rows(scene.fit, scatter.with_test)
    step = math.ceil(len(shown) * len(plots) / _LIVE_POINTS)

    def everything() -> Iterator[Placed]:
        rows = rows_in_use(scene.fit.sample, scatter.with_test)
        yield rows, [plot.place(rows) for plot in plots]

    if len(shown[::step]) < scatter.total <= MOST_POINTS:
        key = (Tile, *(plot.scatter.key for plot in plots))
        if every_row := scene.follow(Study(key, "Drawing the rows", everything)):
            return every_row
    places = (plot.place(shown) for plot in plots)
    return shown[::step], [(x[::step], y[::step]) for x, y in places]


def _on_rows(plot: CurvePlot, rows: Ints) -> str:
    total = plot.scatter.total
    return f"{len(rows):,} of {total:,} rows" if len(rows) < total else ""


def _on_logs(plots: list[CurvePlot], places: list[tuple[Floats, Floats]]) -> str:
    if not any(plot.x.takes_logs or plot.y.takes_logs for plot in plots):
        return ""
    lost = sum(int(np.isnan(x + y).sum()) for x, y in places)
    return not_shown(lost, "point")


def _lit_tiles(figure: Figure, plots: list[CurvePlot]) -> Callable[[int], Figure]:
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
