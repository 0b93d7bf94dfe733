"""The profile likelihood of the target's power."""

import math
from dataclasses import replace

import numpy as np

from regviz.analysis.estimates.inference import LEVEL
from regviz.analysis.paths import power_study
from regviz.analysis.selection.power_profile import PowerProfile
from regviz.base.errors import NotApplicable
from regviz.base.words import format_number
from regviz.figures.core.axes import Axis, padded, shorten
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Area, Figure, Labels, Line, Mark, Points
from regviz.figures.core.scene import Scene
from regviz.figures.parts.trace import marker_at
from regviz.model.likelihood.box_cox import GREATEST_POWER, LEAST_POWER

_TITLE = "Likelihood of the power"
_STOPS = {1.0: "none", 0.0: "log", 0.5: "root", -1.0: "reciprocal"}
_STEP = 0.05
_LIVE_CELLS = 20_000


def power_figure(scene: Scene) -> Figure:
    fit, power = scene.fit, scene.fit.likelihood.power
    if reason := fit.likelihood.why_no_power():
        raise reason
    if fit.sample.untransformed.truth and fit.sample.response_range[0] <= 0:
        # For a user's table the refusal names the rows, and offers to leave them out.
        raise NotApplicable("The likelihood of a power needs a target above 0 in every row.")
    reach = min(LEAST_POWER, power), max(GREATEST_POWER, power)
    label = f"power of {shorten(fit.sample.response.name)}"
    x = Axis(label, *padded(*reach, 0.025), reach=reach, step=_STEP)
    y = Axis("log likelihood")
    figure = Figure(_TITLE, x, y, (marker_at(power),), knobs=("power", None))
    is_quick = fit.sample.train_count * (len(fit.design.names) + 1) <= _LIVE_CELLS
    run = scene.workspace.studies.finish if is_quick and not fit.features.model else scene.follow
    if (profile := run(power_study(fit))) is None:
        return replace(figure, awaiting=("errors",))
    top = profile.at(profile.best)
    depth = top - min(float(profile.log_likelihood.min()), profile.cutoff)
    # A drag holds the range of an axis only while its subject stays the same.
    y = replace(y, low=top - 1.15 * depth, high=top + 0.15 * depth, subject=top)
    interval, *marks = (*cached(profile, power_figure, lambda: _marks(profile, y)), *figure.marks)
    if profile.powers[0] <= power <= profile.powers[-1]:
        marks.append(Points(np.array([power]), np.array([profile.at(power)]), 7.0, ink="fit"))
    low, high = (_rounded(end, profile) for end in _interval(profile))
    low = f"{low} or less" if profile.interval[0] is None else low
    high = f"{high} or more" if profile.interval[1] is None else high
    remark = f"best {_rounded(profile.best, profile)}"
    if fit.sample.keeps_subjects_whole:
        remark += "; no interval, as a subject's rows are not independent"
    else:
        remark, marks = f"{remark}, from {low} to {high}", [interval, *marks]
    remark += "" if fit.is_unpenalized else "; with no penalty"
    return replace(figure, y=y, marks=tuple(marks), remark=remark)


def _interval(profile: PowerProfile) -> tuple[float, float]:
    low, high = profile.interval
    return profile.powers[0] if low is None else low, profile.powers[-1] if high is None else high


def _rounded(power: float, profile: PowerProfile) -> str:
    """To two places, or to as many as tell the ends of the interval apart."""
    low, high = _interval(profile)
    places = max(2, 1 - math.ceil(math.log10(max(high - low, 1e-6))))
    return format_number(round(power, places), places + 1)


def _marks(profile: PowerProfile, y: Axis) -> list[Mark]:
    powers, values, best = profile.powers, profile.log_likelihood, np.array([profile.best])
    stops = np.array([stop for stop in _STOPS if powers[0] <= stop <= powers[-1]])
    sides, ends = np.repeat(_interval(profile), 2), np.array([y.low, y.high, y.high, y.low])
    names, foot = tuple(_STOPS[stop] for stop in stops), y.low + 0.01 * (y.high - y.low)

    def describe(i: int) -> str:
        power = _rounded(powers[i], profile)
        return f"power {power}\nlog likelihood {format_number(values[i], 5)}"

    return [
        Area(sides, ends, ink="other", opacity=0.14, label=f"{LEVEL:.0%} interval"),
        Labels(stops, np.full(len(stops), foot), names, ink="muted"),
        Line(powers, values, 1.8, ink="other", describe=describe),
        Points(best, np.array([profile.at(profile.best)]), 9.0, ink="other", label="best"),
    ]
