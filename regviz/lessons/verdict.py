"""What a step of a lesson says about the fit that is on the screen."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, TypeAlias

from regviz.analysis.comparison import scoring
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.studies import Pending, Study
from regviz.figures.core.scene import Scene
from regviz.lessons import claims
from regviz.lessons.claims import Lookup
from regviz.lessons.controls import is_done, is_placed_by_hand, is_same_model, overshoots, value_of
from regviz.lessons.measures import final_result, measure
from regviz.project.lesson import Step, StepQuestion, StepView

State: TypeAlias = Literal["not done", "done", "too far"]

_PAST = "You have gone past what this step describes. Move back."
_SHORT = "The picture is not yet what this step describes."
_OTHER_TERM = "One of your terms is not written as in the task. Remove it with its ×."
_OF_THE_START = "(This text describes the start of the step and its task, not the present fit.)"
# With no claims, the errors must be within this share of the goal's.
_NEAR, _NEAR_BY_HAND = 0.1, 0.5
# An exact fit leaves only rounding, which is below this share of the target's variance.
_ROUNDING = 1e-12
# With no claims, a number that does not change the fit may pass its goal by this share of the way.
_MOST_OVERSHOOT = 0.25


@dataclass(frozen=True)
class Verdict:
    """Its words are markup, with the live numbers filled in."""

    state: State
    text: str
    task: str
    message: str = ""
    """The result, a hint, or nothing. A step with no goal and no claims always has its result."""
    question: StepQuestion | None = None
    """Its answer is a plain number. It is None until the start and the goal have been measured."""


def judge(
    step: Step, scene: Scene, topic: str, plots: tuple[str, ...], is_exact: bool = True
) -> Verdict:
    """Return what the step says of a scene. This computes, so it is not for the GUI thread.

    Unless it `is_exact`, the fit stands in for one that is still being searched for.
    """
    try:
        fixed = final_result(scene, Study((judge, step), "Measuring", lambda: _measure_ends(step)))
    except Pending:
        return unjudged(step)

    stands_in = not is_exact or scene.fit.settings.rule is not None

    @cache
    def lookup(name: str) -> float:
        if name in fixed:
            return fixed[name]
        if stands_in:
            raise Pending
        return _measure_named(scene, name)

    def fill(text: str) -> str:
        try:
            return claims.fill(text, lookup)
        except Pending:
            return claims.fill(text, None)

    now = StepView(scene.fit.settings, scene.look, topic, plots)
    verdict = Verdict("not done", fill(step.text), fill(step.task), "", _ask(step, fixed))
    with suppress(Pending), scene.workspace.studies.without_waiting(not scene.dragging):
        if not stands_in:
            state, message = _decide(step, now, lookup, scene.fit.null_error)
            verdict = replace(verdict, state=state, message=claims.fill(message, lookup))
    is_fixed = step.text.strip() and not (step.claims or claims.has_live_numbers(step.text))
    if is_fixed and verdict.state != "done" and not _is_at_start(step, now):
        return replace(verdict, text=f"{verdict.text}\n{_OF_THE_START}")
    return verdict


def unjudged(step: Step) -> Verdict:
    """Return what to show until there is an exact frame of the step. This computes nothing."""
    return Verdict("not done", claims.fill(step.text, None), claims.fill(step.task, None))


def _decide(step: Step, now: StepView, lookup: Lookup, null_error: float) -> tuple[State, str]:
    def all_hold(written: tuple[str, ...]) -> bool:
        return all(claims.holds(claim, lookup) for claim in written)

    if step.goal is None and not step.claims:
        return "not done", step.result
    if step.goal and not is_done(step, now):
        return "not done", _wrong_turn(step.start, step.goal, now)
    if not is_same_model(step.goal or step.start, now):
        return "not done", _SHORT
    if all_hold(step.claims) if step.claims else _is_near_goal(step, now, lookup, null_error):
        return "done", step.result
    is_past = any(share > 0 for share in overshoots(step, now).values())
    state: State = "too far" if is_past else "not done"
    if step.hint and (all_hold(step.hint_claims) if step.hint_claims else is_past):
        return state, step.hint
    return state, _PAST if is_past else _SHORT if step.goal else ""


def _wrong_turn(start: StepView, goal: StepView, now: StepView) -> str:
    """Return a hint if the reader has chosen what neither the start nor the goal has."""
    before, wanted, terms = (
        {term.replace(" ", "") for term in value_of(view, "terms")} for view in (start, goal, now)
    )
    if wanted - before and terms - wanted - before:
        return _OTHER_TERM
    return "" if is_same_model(start, now) or is_same_model(goal, now) else _SHORT


def _is_near_goal(step: Step, now: StepView, lookup: Lookup, null_error: float) -> bool:
    """Return whether words that were written for the goal are true enough of this view."""
    share = _NEAR_BY_HAND if is_placed_by_hand(step) else _NEAR
    errors = [(lookup(name), lookup(f"goal.{name}")) for name in ("train", "test")]
    passed = (by for name, by in overshoots(step, now).items() if hasattr(now.look, name))
    return (
        lookup("nonzero") == lookup("goal.nonzero")
        and not any(abs(own - goal) > share * goal + _ROUNDING * null_error for own, goal in errors)
        and max(passed, default=0) <= _MOST_OVERSHOOT
    )


def _is_at_start(step: Step, now: StepView) -> bool:
    parts = ("data", "features", "penalization")
    return all(getattr(step.start.settings, p) == getattr(now.settings, p) for p in parts)


def _measure_named(scene: Scene, name: str) -> float:
    if not name.startswith("pin."):
        return measure(scene, name)
    with suppress(RegvizError):
        for pin in scene.fit.settings.pins[:1]:
            fit = final_result(scene, scoring(pin, scene.workspace)).fit
            return measure(replace(scene, fit=fit), name.removeprefix("pin."))
    return math.nan


def _measure_ends(step: Step) -> Iterator[dict[str, float]]:
    """Yield the measures of the start and the goal that the step needs."""
    names = claims.names_in(step)
    if step.goal and not step.claims:
        names |= {"goal.train", "goal.test", "goal.nonzero"}
    fixed, workspace = dict[str, float](), Workspace()
    for prefix, view in (("start.", step.start), ("goal.", step.goal or step.start)):
        wanted = [name for name in names if name.startswith(prefix)]
        fixed |= dict.fromkeys(wanted, math.nan)
        with suppress(RegvizError):
            if wanted:
                scene = Scene(workspace.fit(view.settings, whole=False), view.look, workspace)
                fixed |= {n: _measure_named(scene, n.removeprefix(prefix)) for n in wanted}
    yield fixed


def _ask(step: Step, fixed: dict[str, float]) -> StepQuestion | None:
    """Return the question with its numbers: those of the start, and in the answer the goal's."""
    if (question := step.question) is None:
        return None

    def of(prefix: str) -> Lookup:
        return lambda name: fixed[claims.qualify(name, prefix)]

    return replace(
        question,
        text=claims.fill(question.text, of("start.")),
        choices=tuple(claims.fill(choice, of("start.")) for choice in question.choices),
        answer=f"{claims.evaluate(question.answer, of('goal.')):.12g}",
        explanation=claims.fill(question.explanation, of("goal.")),
    )
