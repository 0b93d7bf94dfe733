"""The fits that an animation or a live page shows. Light to import."""

from dataclasses import replace

import numpy as np

from regviz.analysis.paths import FitPath
from regviz.analysis.selection import curves
from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.features.bases.catalog import size_of
from regviz.figures.core.description import Figure
from regviz.figures.core.styles import AnimationSetup, Swept
from regviz.figures.explore.stem_axis import stem_axis, without_scale_remark
from regviz.figures.styling.framing import held
from regviz.model.fits.fit import FittedModel
from regviz.model.likelihood.box_cox import GREATEST_POWER, LEAST_POWER
from regviz.model.losses.catalog import LOSSES
from regviz.model.settings import LAMBDA_RANGE, Settings, is_usable_lambda
from regviz.workflow.options import OPTIONS

_FRAMES = 41
_FINE_POINTS = 401
# The share of all the change that is left off each end of a range that was not given.
_IDLE = 0.002
# The share of the frames that is spread evenly, so that the marker of λ never leaps far.
_EVEN = 0.15


def swept_knob(fit: FittedModel, what: Swept) -> tuple[str, str]:
    """Return the setting that changes, and its name for users. It computes nothing."""
    features = fit.settings.features
    if what == "basis":
        if features.model:
            raise RegvizError("A ready-made curve has no size to sweep. Choose a basis.")
        if (size := size_of(features)) is None:
            raise RegvizError("This basis has no size to sweep. Choose another, or other knots.")
        return size.field, size.label
    if what == "loss":
        if (knob := fit.likelihood.knob) is None:
            raise RegvizError("This loss has no δ or τ to sweep. Choose one that has a slider.")
        return knob, OPTIONS[knob].label
    if what == "power":
        if "power" not in LOSSES[fit.settings.data.loss].options:
            raise RegvizError("This loss takes no power of the target. Choose squared error.")
        return "power", "power"
    if fit.penalty.knob is None:
        raise RegvizError("A fit with no penalty has no λ to sweep. Choose a penalty.")
    return fit.penalty.knob, "λ" if fit.penalty.knob == "lam" else fit.penalty.slider.name


def sweep_values(
    fit: FittedModel, what: Swept, setup: AnimationSetup, count: int = _FRAMES
) -> list[float]:
    """Return the values from `first` to `last`, which may run downwards.

    A knob that is not a whole number takes `count` values at most.
    """
    knob, name = swept_knob(fit, what)
    first, last = (setup.first, setup.last) if setup.knob in (None, knob) else (None, None)
    if knob == "lam":
        values = _lambdas(fit, first, last, count)
    elif what == "loss":
        values = _settings_of_loss(fit, name, first, last, count)
    elif what == "power":
        values = _powers(fit, first, last, count)
    else:
        if what == "basis":
            sizes = list(curves.basis_sizes(fit.sample, fit.features))
        else:
            low, high = FitPath(fit).extent(None)
            sizes = list(range(low, high + 1))
        for end in (first, last):
            if end is not None and not (end % 1 == 0 and sizes[0] <= end <= sizes[-1]):
                wanted = f"a whole number from {sizes[0]} to {sizes[-1]}"
                raise RegvizError(f"The {name} must be {wanted}, not {end:g}.")
        start, stop = sizes[0] if first is None else first, sizes[-1] if last is None else last
        inside = {size for size in sizes if min(start, stop) <= size <= max(start, stop)}
        values = sorted({*inside, start, stop}, reverse=stop < start)
    if len(values) < 2 or (first is not None and first == last):
        raise RegvizError(f"A sweep needs two different values of {name}.")
    return values


def settings_at(
    fit: FittedModel, what: Swept, value: float, settings: Settings | None = None
) -> Settings:
    """Return the fit's settings, or these, with the knob at the value."""
    settings, (knob, _) = settings or fit.settings, swept_knob(fit, what)
    if what == "basis":
        return replace(settings, features=curves.resized(settings.features, int(value)))
    return settings.changed(**{knob: int(value) if knob == "size" else value})


def steadied(figure: Figure, present: Figure) -> Figure:
    """Hold the axes, and leave out the remark that would come and go and so move the plot."""
    x, y = held(figure.x, present.x), held(figure.y, present.y)
    return replace(figure, x=x, y=y, remark=without_scale_remark(figure.remark))


def _settings_of_loss(
    fit: FittedModel, name: str, first: float | None, last: float | None, count: int
) -> list[float]:
    """Return values of δ or τ at even steps along their slider."""
    slider = fit.knob_range
    assert slider is not None
    for end in (first, last):
        if end is not None and not 0 < end < (np.inf if slider.is_logarithmic else 1):
            wanted = "above 0" if slider.is_logarithmic else "between 0 and 1"
            raise RegvizError(f"{name} must be {wanted}, not {end:g}.")
    ends = first or slider.low, last or slider.high
    steps = (np.geomspace if slider.is_logarithmic else np.linspace)(*ends, count)
    return list(dict.fromkeys(float(f"{value:.3g}") for value in steps))


def _powers(fit: FittedModel, first: float | None, last: float | None, count: int) -> list[float]:
    if fit.sample.span(fit.sample.response.name).low <= 0:
        raise RegvizError("A power can be swept only if the target is above 0 in every row.")
    ends = LEAST_POWER if first is None else first, GREATEST_POWER if last is None else last
    if not all(LEAST_POWER <= end <= GREATEST_POWER for end in ends):
        raise RegvizError(f"The power must be from {LEAST_POWER:g} to {GREATEST_POWER:g}.")
    steps = np.linspace(*ends, count)
    return list(dict.fromkeys(round(float(power), 3) + 0.0 for power in steps))


def _lambdas(fit: FittedModel, first: float | None, last: float | None, count: int) -> list[float]:
    """Return values of λ at about equal steps of the change in the picture."""
    for end in (first, last):
        if end is not None and not is_usable_lambda(end):
            raise RegvizError(f"λ must be {LAMBDA_RANGE}, not {end:g}.")
    low, high = (10.0**end for end in FitPath(fit).shown_extent(None))
    ends = low if first is None else first, high if last is None else last
    # Least squares is one frame, beside the smallest λ.
    start, stop = (end or min(low, max(ends) / 1000 or low) for end in ends)
    fine = np.geomspace(start, stop, _FINE_POINTS)
    travelled = _travel(fit, fine)
    begin = 0 if first is not None else max(int(travelled.searchsorted(_IDLE)) - 1, 0)
    finish = len(fine) if last is not None else int(travelled.searchsorted(1 - _IDLE)) + 1
    fine, travelled = fine[begin:finish], travelled[begin:finish]
    pace = (1 - _EVEN) * travelled + _EVEN * np.linspace(0, 1, len(fine))
    chosen = np.exp(np.interp(np.linspace(pace[0], pace[-1], count), pace, np.log(fine)))
    values = [float(f"{lam:.3g}") for lam in chosen]
    values[0] = values[0] if first is None else first
    values[-1] = values[-1] if last is None else last
    return list(dict.fromkeys(values))


def _travel(fit: FittedModel, lams: Floats) -> Floats:
    """Return, from 0 to 1, how far the fitted values and the stems have moved, with equal say."""
    path = FitPath(fit)
    scaled = np.nan_to_num(path.coefficients(lams))
    stems = stem_axis(fit, scaled, original=False).place(scaled)
    steps = np.full(len(lams) - 1, 1e-12)
    for moves in (path.fitted_steps(scaled), np.linalg.norm(np.diff(stems, axis=0), axis=1)):
        steps += moves / (moves.sum() or 1.0)
    return np.append(0.0, np.cumsum(steps / steps.sum()))
