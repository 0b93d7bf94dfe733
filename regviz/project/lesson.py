"""A lesson: a list of views of the window, each with its text."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from regviz.figures.core.scene import Look
from regviz.model.settings import Settings


@dataclass(frozen=True)
class StepView:
    """All that the window shows. With no `plots`, the topic has its usual ones."""

    settings: Settings
    look: Look = field(default_factory=Look)
    topic: str = "explore"
    plots: tuple[str, ...] = ()


@dataclass(frozen=True)
class StepQuestion:
    """A prediction that is asked before the task: one of the `choices`, or else a number."""

    text: str
    choices: tuple[str, ...] = ()
    answer: str = "1"
    """The number of the right choice, from 1, or a number, or a formula in the goal's measures."""
    tolerance: float = 0.0
    """How far a number may be from the answer, in the answer's units."""
    explanation: str = ""

    def is_right(self, given: float) -> bool:
        """Check a number, or a choice's number from 1. Use the question of a `Verdict`."""
        return abs(given - float(self.answer)) <= self.tolerance + 1e-9 * abs(given)


@dataclass(frozen=True)
class Step:
    """Its words are in the markup of `lessons/markup.py`, with live numbers such as {{test}}."""

    start: StepView
    text: str = ""
    task: str = ""
    result: str = ""
    """Shown while the task is done and the claims hold."""
    goal: StepView | None = None
    """Where the task leads, and so what Show me shows."""
    controls: tuple[str, ...] = ()
    """Those that the task asks the reader to set. With none, all that differ in the goal."""
    checks: tuple[str, ...] = ()
    """Format 1 stored these for its tests. Nothing reads them."""
    claims: tuple[str, ...] = ()
    """What the result says, as `test < start.test / 2`. With none, it needs the goal's fit."""
    hint: str = ""
    """Shown in place of the result when the task is done but a claim fails."""
    hint_claims: tuple[str, ...] = ()
    """What the hint says. With none, it needs a control that is past its goal."""
    question: StepQuestion | None = None


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]
    summary: str = ""

    @property
    def views(self) -> list[StepView]:
        return [view for step in self.steps for view in (step.start, step.goal) if view]

    def with_each_view(self, change: Callable[[StepView], StepView]) -> "Lesson":
        steps = (
            replace(step, start=change(step.start), goal=step.goal and change(step.goal))
            for step in self.steps
        )
        return replace(self, steps=tuple(steps))

    def with_each_model(self, change: Callable[[Settings], Settings]) -> "Lesson":
        return self.with_each_view(lambda view: replace(view, settings=change(view.settings)))
