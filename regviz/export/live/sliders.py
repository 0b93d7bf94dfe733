"""The sliders of a live page, and the values that each one stops at. Light to import."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

from regviz.base.errors import RegvizError
from regviz.base.words import format_number
from regviz.export.pictures.sweep import settings_at, sweep_values, swept_knob
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import AnimationSetup, Swept
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import Settings

# The stops of a slider that is not of whole numbers, alone and beside another.
# Its start joins them, and so does λ = 0.
_STOPS_ALONE, _STOPS_IN_PAIR = 41, 23
_ROUND_STOPS = {"quantile": [k / 20 for k in range(1, 20)], "power": [k / 4 for k in range(-8, 9)]}


@dataclass(frozen=True)
class LiveSlider:
    label: str
    values: Sequence[float]
    start: float
    """One of the `values`."""
    move: Callable[[Settings, float], Settings] = lambda settings, _: settings
    restyle: Callable[[Look, float], Look] = lambda look, _: look
    """This is for a slider that changes the picture and not the fit."""
    text: Callable[[float], str] = format_number
    goal: float | None = None
    """One of the `values`, to which the task of a lesson leads."""

    def thinned(self, count: int) -> "LiveSlider":
        """Return it with at most `count` values, from 3 up. Its start and goal always stay."""
        last, count = len(self.values) - 1, min(max(count, 3), len(self.values))
        kept = {round(step * last / max(count - 1, 1)) for step in range(count)}
        needed = {self.values.index(v) for v in (self.start, self.goal) if v is not None}
        for index in needed - kept:
            spare = kept - needed - {0, last} or kept - needed
            kept ^= {index, min(spare, key=lambda other: abs(other - index))}
        return replace(self, values=[self.values[index] for index in sorted(kept)])


def count_frames(sliders: Sequence[LiveSlider]) -> int:
    return math.prod(len(slider.values) for slider in sliders)


def offered_sweeps(fit: FittedModel, is_target_positive: bool) -> dict[Swept, str]:
    """Return the label of each slider that this fit can have. It computes nothing."""
    labels: dict[Swept, str] = {}
    for what in get_args(Swept):
        with suppress(RegvizError):
            labels[what] = swept_knob(fit, what)[1]
    return {what: label for what, label in labels.items() if what != "power" or is_target_positive}


def plots_beside(plots: Sequence[str], knobs: Sequence[Swept]) -> tuple[str, ...]:
    """Return the plots, with Loss in place of Error if a slider changes the loss.

    Each δ or τ would need a whole cross-validated path of its own, which takes seconds.
    """
    swapped = ("loss" if name == "error" and "loss" in knobs else name for name in plots)
    return tuple(dict.fromkeys(swapped))


def sweep_sliders(
    scene: Scene, knobs: Sequence[Swept], setup: AnimationSetup | None = None
) -> list[LiveSlider]:
    """Return a slider for each knob, which starts at the scene's fit.

    `setup` gives the range of the first knob.
    """
    if not 1 <= len(set(knobs)) == len(knobs) <= 2:
        raise RegvizError("A live page has one slider, or two different ones.")
    fit, count = scene.fit, _STOPS_ALONE if len(knobs) == 1 else _STOPS_IN_PAIR
    sliders: dict[Swept, LiveSlider] = {}
    for what in sorted(knobs):
        knob, label = swept_knob(fit, what)
        widest = fit
        if what == "penalty" and "basis" in sliders:
            # The largest basis needs the widest range of the penalty.
            with suppress(RegvizError):
                largest = settings_at(fit, "basis", max(sliders["basis"].values))
                widest = scene.workspace.fit(largest)
        ends = setup if setup and what == knobs[0] else AnimationSetup()
        values = sweep_values(widest, what, ends, count)
        if knob == "lam" and ends.first is None:
            values.append(0.0)
        if knob in _ROUND_STOPS and ends.first is None:
            values = _ROUND_STOPS[knob]
        start = fit.settings.value(knob)
        # A value that reads the same as the start would be a second stop with the same label.
        others = {value for value in values if format_number(value) != format_number(start)}
        stops = sorted({*others, start})
        sliders[what] = LiveSlider(label, stops, start, partial(_move, fit, what, len(knobs) == 1))
    return list(sliders.values())


def _move(
    fit: FittedModel, what: Swept, is_alone: bool, settings: Settings, value: float
) -> Settings:
    """The Error plot is against a lone slider, as it is after a drag in the window."""
    moved = settings_at(fit, what, value, settings)
    return replace(moved, against=what) if is_alone and what in ("basis", "penalty") else moved
