"""How exported figures are drawn: as a project was saved, and as the flags say."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from regviz.base.errors import RegvizError
from regviz.base.words import listed
from regviz.data.table import Column
from regviz.figures.catalog import PLOTS
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import PageSetup
from regviz.figures.curves.forecast import on_axis, read_place
from regviz.figures.explore.fit_plot import input_in_view
from regviz.figures.explore.group_estimates import quantity_choices
from regviz.figures.parts.remarks import value_text
from regviz.figures.styling.drawing import SIDES, drawn, range_problem, read_end, restyled
from regviz.figures.styling.rescaling import Side, scale_name, why_no_other_scale, why_no_range
from regviz.model.fits.fit import FittedModel

_FOR_ONE_FIGURE = (
    *("title", "x_label", "y_label", "x_range", "y_range", "log", "linear"),
    *("caption", "no_caption"),
)


def check_styles(arguments: Namespace, names: Sequence[str]) -> None:
    able = [name for name, plot in PLOTS.items() if plot.along]
    if arguments.forecast_to and (len(names) != 1 or names[0] not in able):
        raise RegvizError(
            f"--forecast-to is for one figure. Give --figure with one of {listed(able)}."
        )
    for name in _FOR_ONE_FIGURE:
        if getattr(arguments, name) is not None and len(names) != 1:
            raise RegvizError(
                f"--{name.replace('_', '-')} is for one figure. Name it with --figure."
            )
    if arguments.caption is not None and arguments.no_caption:
        raise RegvizError("Give --caption or --no-caption, not both.")
    if both := set(arguments.log or ()) & set(arguments.linear or ()):
        raise RegvizError(f"The {both.pop()} axis cannot be both --log and --linear.")


def page_flags(arguments: Namespace) -> dict[str, Any]:
    given = _given(arguments, "dpi", "font_size", "columns", "greyscale")
    if arguments.page:
        given["width_mm"], given["height_mm"] = arguments.page
    return given


def page_for(saved: PageSetup, arguments: Namespace) -> PageSetup:
    captioned = saved.captioned and not arguments.no_caption
    return replace(saved, captioned=captioned, **page_flags(arguments))


def animation_flags(arguments: Namespace) -> dict[str, Any]:
    given = _given(arguments, "seconds")
    if arguments.pixels is not None:
        given["width"] = arguments.pixels
    if arguments.sweep_range:
        given |= dict(zip(("first", "last", "knob"), (*arguments.sweep_range, None), strict=True))
    return given


def styled_look(scene: Scene, arguments: Namespace, names: Sequence[str]) -> Look:
    look = scene.look
    words: dict[str, Any] = _given(arguments, "title", "caption") | {
        name: off
        for name, off in (("caption", ""), ("legend", False), ("grid", False))
        if getattr(arguments, f"no_{name}")
    }
    for name in names:
        look = restyled(look, name, replace(look.style_of(name), **words))
    for side in SIDES:
        look = _with_axis(replace(scene, look=look), arguments, names[0], side)
    return look


def _with_axis(scene: Scene, arguments: Namespace, name: str, side: Side) -> Look:
    label, ends = getattr(arguments, f"{side}_label"), getattr(arguments, f"{side}_range")
    scale = next((s for s in ("log", "linear") if side in (getattr(arguments, s) or ())), None)
    if label is None and not (ends or scale):
        return scene.look
    if (figure := drawn(name, scene)).message:
        return scene.look

    def changed(look: Look, **changes: Any) -> Look:
        style, measures = look.style_of(name), getattr(figure, side).measures
        axis = replace(getattr(style, side).on(measures), measures=None, **changes)
        return restyled(look, name, replace(style, **{side: axis}))

    look = scene.look if label is None else changed(scene.look, label=label)
    if scale and scale != scale_name(getattr(figure, side)):
        if not PLOTS[name].along and (reason := why_no_other_scale(figure, side)):
            raise RegvizError(f"--{scale} {side} does not apply to “{name}”. {reason}")
        look = changed(look, scale=scale)
        figure = drawn(name, replace(scene, look=look))
    if ends:
        axis = getattr(figure, side)
        low, high = (read_end(axis, end) for end in ends)
        if reason := why_no_range(figure, side) or range_problem(axis, low, high):
            raise RegvizError(f"--{side}-range does not suit “{name}”. {reason}")
        look = changed(look, low=low, high=high)
    return look


def _given(arguments: Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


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
    if arguments.quantity is not None:
        look = replace(look, quantity=_quantity(fit, arguments.quantity, names))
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


def _quantity(fit: FittedModel, name: str, figures: Sequence[str]) -> int:
    known = [title for _, title in quantity_choices(fit)]
    if not known or "group-estimates" not in figures:
        raise RegvizError("--quantity needs the figure “group-estimates”, with groups or levels.")
    if name not in known:
        raise RegvizError(f"There is no quantity “{name}”. This fit has {listed(known, 20)}.")
    return known.index(name)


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
