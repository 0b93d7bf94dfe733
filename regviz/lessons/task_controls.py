"""What a live page offers for the task of a step: sliders, a switch, or only Show me."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from regviz.analysis.hand_fit import LEVEL
from regviz.analysis.theory.iteration import STEPS
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.words import format_number
from regviz.export.live.sliders import LiveSlider, offered_sweeps
from regviz.export.pictures.sweep import sweep_values, swept_knob
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import AnimationSetup
from regviz.figures.topics import TOPICS, Circumstances, stored_plots, topic_named
from regviz.lessons.controls import is_same_model, value_of
from regviz.lessons.staging import controls_of, values_between
from regviz.model.losses.catalog import LOSSES
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Settings
from regviz.project.lesson import Step, StepView
from regviz.workflow.edits import edited
from regviz.workflow.options import OPTIONS

# The stops of a knob that is not a whole number, and the stops from a start to its goal.
_KNOB_STOPS, _WAY_STOPS, _WAY_STOPS_IN_PAIR = 25, 16, 8
# These go a quarter of the way past the goal, within their bounds. Any other ends at the goal.
_BOUNDS = {
    **{"noise": (0, 1e99), "correlation": (0, 0.99), "outliers": (0, 0.5), "n": (2, 100_000)},
    **{"mix": (0, 1), "walk": (0, 1), "iteration": (0, STEPS), "step": (0.01, 1e99)},
    "guess": (-1e99, 1e99),
}
# The Error plot is against the slider that moves, as it is in the window.
_AGAINST = {"degree": "basis", "count": "basis", "lam": "penalty", "size": "penalty"}
_INCIDENTAL = ("against", "selection", "zooms", "term", "page", "animation")
# A switch names these by their values. Others, such as a filter, may hold what no plot draws.
_SWITCHED = ("basis", "model", "penalty", "loss", "curves", "method", "overlay", "knots", "terms")
_LABELS = {"overlay": "show", "log_x": "log x", "log_y": "log y"}


class Position(NamedTuple):
    """One side of a step's switch. A step with no switch has one."""

    scene: Scene
    topic: str
    plots: tuple[str, ...]
    sliders: list[LiveSlider]


class TaskControls(NamedTuple):
    positions: list[Position]
    """The start, and the goal if sliders alone do not lead there."""
    switch: tuple[str, str, str] | None = None
    """Its label and those of its sides. With none, only Show me leads to the goal."""


def plan_controls(step: Step, workspace: Workspace) -> TaskControls:
    def resolve(view: StepView) -> StepView:
        return replace(view, settings=workspace.fit(view.settings, whole=False).settings)

    start, goal = resolve(step.start), resolve(step.goal or step.start)
    named = controls_of(replace(step, start=start, goal=goal))
    changed = [n for n in named if value_of(start, n) != value_of(goal, n) and n not in _INCIDENTAL]
    gradual = values_between(start, goal, 0)
    # A knob that follows from another choice, as δ does from the loss, is not the reader's to set.
    asked = step.controls or [n for n in changed if n != "threshold" or "loss" not in changed]
    numbers = [n for n in changed if n in gradual and n in asked]
    numbers = [n for n in numbers if (n != "guess" or _guessed_term(start, goal))]
    first, last = _position(start, workspace), _position(goal, workspace)
    fit = last.scene.fit
    if len(numbers) > 2 or len(fit.design.names) > fit.penalty.searcher.proven_up_to:
        # Each frame of a long search would take its full time.
        numbers = named = []
    others = [name for name in changed if name not in numbers]
    is_same_page = start.topic == goal.topic and (numbers or first.plots == last.plots)
    if step.goal is None or (
        numbers and is_same_page and is_same_model(start, goal) and not others
    ):
        sliders = _sliders(first.scene, start, goal, numbers, named)
        return TaskControls([first._replace(sliders=sliders)])
    # A λ that the task names is left for the reader to find, also if the start has none.
    left = [n for n in changed if n in numbers or (n == "lam" and n in step.controls and named)]
    halfway = resolve(_with_values(goal, {name: value_of(start, name) for name in left}))
    last = _position(halfway, workspace)
    knobs = named if {"penalty", "loss"} & set(others) else []
    last = last._replace(sliders=_sliders(last.scene, halfway, goal, numbers, knobs))
    return TaskControls([first, last], _name_switch(start, goal, others))


def _position(view: StepView, workspace: Workspace) -> Position:
    fit = workspace.fit(view.settings)
    now = Circumstances(positive=fit.sample.span(fit.sample.response.name).low > 0)
    plots = view.plots or stored_plots(view.topic, fit.settings, now)
    return Position(Scene(fit, view.look, workspace), view.topic, plots, [])


def _with_values(view: StepView, values: dict[str, Any]) -> StepView:
    look = {name: value for name, value in values.items() if name in Look.__annotations__}
    settings = {name: value for name, value in values.items() if name not in look}
    return replace(
        view, settings=view.settings.changed(**settings), look=replace(view.look, **look)
    )


def _guessed_term(start: StepView, goal: StepView) -> list[str]:
    """Return the term whose coefficient the task sets by hand, if there is only one."""
    terms = {term for term, _ in {*(start.look.guess or ())} ^ {*(goal.look.guess or ())}}
    return list(terms) if len(terms) == 1 and start.look.guess is not None else []


def _sliders(
    scene: Scene, start: StepView, goal: StepView, numbers: list[str], named: list[str]
) -> list[LiveSlider]:
    """Return a slider for each of the `numbers`, or else for the first knob that is `named`."""
    knobs = {swept_knob(scene.fit, what)[0]: what for what in offered_sweeps(scene.fit, True)}
    sliders = []
    for name in numbers or [name for name in named if name in knobs][:1]:
        slider = _slider_on_the_way(name, start, goal, len(numbers) == 2)
        if (what := knobs.get(name)) is not None:
            slider = replace(slider, label=swept_knob(scene.fit, what)[1])
            with suppress(RegvizError):
                if len(numbers) < 2:
                    values = sweep_values(scene.fit, what, AnimationSetup(), _KNOB_STOPS)
                    low, high = min(values), max(values)
                    # The way to the goal may lead beyond the knob's usual range.
                    beyond = [v for v in slider.values[::2] if not low <= v <= high]
                    slider = _with_stops(slider, [*values, *beyond])
        sliders.append(slider)
    return sliders


def _slider_on_the_way(name: str, start: StepView, goal: StepView, is_pair: bool) -> LiveSlider:
    """Return a slider with the stops of the way that Show me takes."""
    term = _guessed_term(start, goal)[0] if name == "guess" else None

    def as_number(value: Any) -> Any:
        return value if term is None else dict(value).get(term, 0.0)

    def stops() -> Iterator[float]:
        count = _WAY_STOPS_IN_PAIR if is_pair else _WAY_STOPS
        for stop in range(1, count + 1 + (count // 4 if name in _BOUNDS else 0)):
            value = as_number(values_between(start, goal, stop / count).get(name, first))
            low, high = _BOUNDS.get(name, (value, value))
            yield type(value)(float(f"{min(max(value, low), high):.3g}"))

    def move(settings: Settings, value: float) -> Settings:
        moved = settings if value == first else edited(settings, {name: value})
        return moved.changed(against=_AGAINST.get(name, moved.against))

    def restyle(look: Look, value: float) -> Look:
        if term is not None:
            return replace(look, guess=tuple((dict(look.guess or ()) | {term: value}).items()))
        return _with_values(replace(start, look=look), {name: value}).look

    first, last = (as_number(value_of(view, name)) for view in (start, goal))
    label = _label(name) if term is None else "level" if term == LEVEL else f"coefficient of {term}"
    slider = LiveSlider(label, (), first, goal=last)
    if name in Look.__annotations__:
        slider = replace(slider, restyle=restyle)
    else:
        slider = replace(slider, move=move)
    return _with_stops(slider, list(stops()))


def _with_stops(slider: LiveSlider, values: list[float]) -> LiveSlider:
    """The start and the goal are exact stops, and no two stops read the same."""
    exact = (slider.start,) if slider.goal is None else (slider.goal, slider.start)
    by_text = {format_number(value): value for value in values}
    for value in exact:
        by_text.pop(format_number(value), None)
    return replace(slider, values=sorted({*by_text.values(), *exact}))


def _name_switch(start: StepView, goal: StepView, names: list[str]) -> tuple[str, str, str] | None:
    for is_on in (True, False):
        if names and all(value_of(goal, name) is is_on for name in names):
            sides = ("Off", "On") if is_on else ("On", "Off")
            return " and ".join(map(_label, names)), *sides
    for name in (name for name in _SWITCHED if name in names):
        return _label(name), _value_in_words(start, name), _value_in_words(goal, name)
    first, last = (TOPICS[topic_named(view.topic)].title for view in (start, goal))
    return None if names or first == last else ("page", first, last)


def _label(name: str) -> str:
    return _LABELS.get(name) or (OPTIONS[name].label if name in OPTIONS else name.replace("_", " "))


def _value_in_words(view: StepView, name: str) -> str:
    value = value_of(view, name)
    if name in ("penalty", "loss"):
        return PENALTIES[value].short if name == "penalty" else LOSSES[value].title
    return (", ".join(value) if isinstance(value, tuple) else (value or "").capitalize()) or "None"
