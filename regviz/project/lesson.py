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
class Step:
    """Its words are in the markup of `lessons/markup.py`."""

    start: StepView
    text: str = ""
    task: str = ""
    result: str = ""
    """Shown once the task is done."""
    goal: StepView | None = None
    """Where the task leads, and so what Show me shows."""
    controls: tuple[str, ...] = ()
    """Those that the task asks the reader to set. With none, all that differ in the goal."""
    checks: tuple[str, ...] = ()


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
