"""The pinned fits and the current one, each over its own data in a small plot."""

from dataclasses import replace

from regviz.base.words import counted
from regviz.figures.compare.pinned_plots import entrants_of, progress
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Figure, Series, Tile
from regviz.figures.core.pins import Pin
from regviz.figures.core.scatter import shown_rows
from regviz.figures.core.scene import Scene
from regviz.figures.curves.curve_plot import CurvePlot
from regviz.figures.curves.fitted import Fitted
from regviz.figures.curves.remarks import joined
from regviz.figures.remedies import curve_plot

# All the panels together redraw at most this many points in a frame.
_MOST_POINTS = 4000


def panels_figure(scene: Scene) -> Figure:
    scene = replace(scene, zoom=None, look=replace(scene.look, log_x=False, log_y=False))
    current = CurvePlot(scene, curve_plot(scene).column, as_data=True, small=True)
    entrants = entrants_of(scene)
    shown = [(pin, plot) for pin in entrants if (plot := _plot_of(pin, current))]
    x, y = current.x, current.y
    for _, plot in shown:
        x, y = x.covering(*plot.rows_box[:2], 0.0), y.covering(*plot.rows_box[2:], 0.0)
    tiles, sampled = [], False
    for pin, plot in shown:
        plot.x, plot.y = x, y
        with_test = plot.with_test and not scene.look.hide_truth
        rows = shown_rows(pin.fit, with_test)
        rows = rows[:: len(rows) * len(shown) // _MOST_POINTS + 1]
        sampled |= len(rows) < pin.fit.sample.train_count
        curves = Fitted(plot).lines()
        if not plot.separates:
            curves = [replace(line, ink=pin.ink, label="") for line in curves]
        marks = (
            *plot.scatter.small_points(rows, *plot.place(rows)),
            *(mark for mark in plot.truth() if isinstance(mark, Series)),
            *curves,
        )
        tiles.append(Tile(pin.name, x.axis, marks))
    remarks = [
        progress(scene, entrants),
        f"{counted(len(entrants) - len(shown), 'pin')} of other columns not drawn"
        if len(shown) < len(entrants)
        else "",
        "points adjusted for the other inputs" if any(plot.others for _, plot in shown) else "",
        "a sample of the rows" if sampled else "",
    ]
    return Figure(
        "Fits, side by side", Axis(x.axis.label), y.axis, (), joined(remarks), tiles=tuple(tiles)
    )


def _plot_of(pin: Pin, current: CurvePlot) -> CurvePlot | None:
    """If it has the same input and the same target."""
    sample, own = pin.fit.sample, current.scene.fit.sample
    column = sample.columns.get(current.column.name)
    if not column or (column.kind, sample.response.name) != (
        current.column.kind,
        own.response.name,
    ):
        return None
    look = current.scene.look
    if sample.data.source != own.data.source or sample.data.by != own.data.by:
        look = replace(look, group=None, held=())
    return CurvePlot(
        replace(current.scene, fit=pin.fit, look=look), column, as_data=True, small=True
    )
