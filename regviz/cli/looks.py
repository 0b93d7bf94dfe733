"""How exported figures are drawn: as a project was saved, and as the flags for axes say."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from regviz.base.errors import RegvizError
from regviz.base.words import listed
from regviz.data.table import Column
from regviz.figures.catalog import PLOTS
from regviz.figures.core.scene import Look
from regviz.figures.curves.forecast import on_axis, read_place
from regviz.figures.explore.fit_plot import input_in_view
from regviz.figures.parts.remarks import value_text
from regviz.model.fit import FittedModel


def check_axes(arguments: Namespace, names: Sequence[str]) -> None:
    able = [name for name, plot in PLOTS.items() if plot.along]
    if arguments.forecast_to and (len(names) != 1 or names[0] not in able):
        raise RegvizError(
            f"--forecast-to is for one figure. Give --figure with one of {listed(able)}."
        )


def look_for(look: Look, fit: FittedModel, arguments: Namespace, names: Sequence[str]) -> Look:
    if any(getattr(arguments, name) for name in ("x", "y", "terms", "log", "forecast_to")):
        # A zoom that was made for other axes would show an empty corner.
        look = replace(look, zooms=())
    along = PLOTS[names[0]].along
    column = along(fit, look) if along else None
    if arguments.log and along:
        for axis, shown in (("x", column), ("y", fit.sample.response)):
            if axis in arguments.log and shown and shown.kind != "number":
                raise RegvizError(
                    f"“{shown.name}” is a {shown.kind}, so it cannot have a log axis."
                )
        look = replace(look, log_x="x" in arguments.log, log_y="y" in arguments.log)
    if arguments.x_range:
        # The range may reach past the values of λ where the fit changes most.
        look = replace(look, whole_path=True)
    if arguments.show:
        look = replace(look, overlay=arguments.show)
    if arguments.label is not None:
        table = fit.sample.table
        table.require_answers([arguments.label], writing=True)
        is_taken_back = arguments.label == "none" and "none" not in table
        look = replace(look, label=None if is_taken_back else table[arguments.label].name)
    if arguments.hide_truth:
        look = replace(look, hide_truth=True)
    if arguments.forecast_to:
        look = replace(look, forecast=_forecast(fit, column, look, arguments.forecast_to))
    if arguments.read_back:
        shown = input_in_view(fit, look)
        if "fit" not in names or shown is None or shown.kind == "category":
            raise RegvizError(
                "--read-back needs the figure “fit”, with a curve along one numeric input. "
                "Use --adjust for the others."
            )
        value = read_place(arguments.read_back, fit.sample.response, "--read-back")
        look = replace(look, read_back=value)
    return look


def _forecast(fit: FittedModel, along: Column | None, look: Look, text: str) -> tuple[str, float]:
    if along is None or (shown := on_axis(fit.sample, along, look.log_x)) is None:
        raise RegvizError(
            "A forecast needs a curve along one numeric input. Use --adjust for the others."
        )
    column, span = shown
    value = read_place(text, column)
    if span.low <= value <= span.high:
        ends = " to ".join(value_text(column, end) for end in (span.low, span.high))
        raise RegvizError(f"--forecast-to must be outside the data, which run from {ends}.")
    return column.name, value
