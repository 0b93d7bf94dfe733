"""The error against one named parameter, or over two."""

from dataclasses import replace

import numpy as np

from regviz.analysis.parameters.landscape import (
    Landscape,
    ParameterRange,
    error_here,
    landscape,
    last_fitted,
    parameter_ranges,
)
from regviz.base.errors import NotApplicable
from regviz.base.words import format_number
from regviz.features.group_values import level_in
from regviz.figures.core.axes import Axis, padded, shorten
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Box, Figure, Image, Line, Points
from regviz.figures.core.scene import Look, Scene
from regviz.figures.parameters.estimates_table import NO_PARAMETERS
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.trace import crosshair, marker_at
from regviz.model.fits.fit import FittedModel
from regviz.workflow.parameter_edits import field_of

_LAYER = "landscape"
_LOG_RATIO = 20
# Below this share of the largest error, only rounding is left.
_FLOOR = 1e-8


def shown_parameters(fit: FittedModel, look: Look) -> tuple[str, ...]:
    """The one along the bottom, and the one up the side if there is one."""
    # Those of one group come first: the group that is shown, or else that was moved by hand.
    last = last_fitted(fit)
    group = look.group or level_in(max(last, key=lambda name: last[name] != fit.parameters[name]))
    names = sorted(fit.parameters, key=lambda name: level_in(name) not in (group, None))
    first = look.parameter if look.parameter in fit.parameters else names[0]
    others = [name for name in (*names[1:], names[0]) if name != first]
    if not others or look.second_parameter == "":
        return (first,)
    return first, look.second_parameter if look.second_parameter in others else others[0]


def landscape_figure(scene: Scene) -> Figure:
    fit = scene.fit
    if not fit.parameters:
        raise NotApplicable(NO_PARAMETERS)
    names, every = shown_parameters(fit, scene.look), parameter_ranges(fit)
    ranges = {name: every[name] for name in names}
    surface = scene.follow(landscape(fit, ranges))
    if surface and np.isnan(surface.errors).all():
        raise NotApplicable("The terms are undefined over nearly all of this range.")
    axes = [_axis(name, extent) for name, extent in ranges.items()]
    here = [axis.at(fit.parameters[name]) for name, axis in zip(names, axes, strict=True)]
    if names[1:]:
        (x, y), marks = axes, crosshair(*here)
        if surface:
            label = f"training {fit.likelihood.loss.mean}"
            marks.insert(0, cached(surface, (x, y), lambda: _cells(surface, x, y, label)))
        figure = Figure("", x, y, tuple(marks))
    else:
        figure = _along_one(fit, surface, axes[0], here[0])
    remarks = (
        "other parameters held" if len(fit.parameters) > len(names) else "",
        "with no penalty" if not fit.is_unpenalized else "",
        f"on {surface.rows:,} of the rows"
        if surface and surface.rows < fit.sample.train_count
        else "",
    )
    return replace(
        figure,
        title=f"Error {'over' if names[1:] else 'against'} {' and '.join(map(shorten, names))}",
        remark=joined(remarks),
        awaiting=() if surface else (_LAYER,),
        knobs=(field_of(names[0]), field_of(names[1]) if names[1:] else None),
    )


def _axis(name: str, extent: ParameterRange) -> Axis:
    if extent.step:
        return Axis(
            shorten(name), extent.low, extent.high, reach=extent[:2], step=extent.step, subject=name
        )
    low, high = np.log10(extent[:2]).tolist()
    return Axis(shorten(name), low, high, "log", subject=name)


def _along_one(fit: FittedModel, surface: Landscape | None, x: Axis, at: float) -> Figure:
    mean = fit.likelihood.loss.mean
    label = f"training {mean}"
    if surface is None:
        return Figure("", x, Axis(label), (marker_at(at),))
    error = error_here(fit)
    least, most = min(float(np.nanmin(surface.errors)), error), float(np.nanmax(surface.errors))
    y = Axis(label, *padded(0, max(most, error), 0.04), subject=surface)
    if most > _LOG_RATIO * least:
        low, high = np.log10([max(least, _FLOOR * most), max(most, error)]).tolist()
        y = Axis(y.label, *padded(low, high, 0.06), "log", subject=surface)
    line = cached(surface, (x, y.scale), lambda: _line(surface, x, replace(y, subject=None), mean))
    point = Points(
        np.array([at]), np.array([max(y.at(error), y.low)]), 8, ink="fit", label="this fit"
    )
    return Figure("", x, y, (line, marker_at(at), point))


def _line(surface: Landscape, x: Axis, y: Axis, mean: str) -> Line:
    (values,), errors = surface.grids, surface.errors

    def describe(i: int) -> str:
        return f"{x.label} = {format_number(values[i], 4)}\n{mean} {format_number(errors[i], 4)}"

    places, label = (x.place(values), y.place(errors)), "with the best coefficients"
    return Line(*places, 1.8, ink="train", label=label, layer=_LAYER, describe=describe)


def _cells(surface: Landscape, x: Axis, y: Axis, label: str) -> Image:
    errors, most = surface.errors, float(np.nanmax(surface.errors))
    least = max(float(np.nanmin(errors)), _FLOOR * most)
    shade = 0 * errors
    if most > least * (1 + _FLOOR):
        shade = np.log(np.maximum(errors, least) / least) / np.log(most / least)
    box = Box.of(x, y).around_cells(*map(len, surface.grids))
    key = format_number(least), format_number(most)
    image = Image(shade, box, "ramp", key, smooth=True, numbers=errors, ink="train")
    return replace(image, label=label, layer=_LAYER)
