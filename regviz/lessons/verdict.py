"""What a step of a lesson says about the fit that is on the screen."""

from dataclasses import dataclass
from typing import Literal

from regviz.figures.core.scene import Scene
from regviz.lessons.controls import is_done
from regviz.project.lesson import Step, StepQuestion, StepView


@dataclass(frozen=True)
class Verdict:
    """Its words are markup, with the live numbers filled in."""

    state: Literal["not done", "done", "too far"]
    text: str
    task: str
    message: str = ""
    """The result, the hint, or nothing. A step with no goal is not done, but has its result."""
    question: StepQuestion | None = None
    """Its answer is a plain number, and it is the same in every verdict of the step."""


def judge(step: Step, scene: Scene, topic: str, plots: tuple[str, ...]) -> Verdict:
    """Return what the step says of a scene. This computes, so it is not for the GUI thread."""
    now = StepView(scene.fit.settings, scene.look, topic, plots)
    if is_done(step, now):
        return Verdict("done", step.text, step.task, step.result, step.question)
    return Verdict(
        "not done", step.text, step.task, "" if step.goal else step.result, step.question
    )


def unjudged(step: Step) -> Verdict:
    """Return what to show until there is an exact frame of the step. This computes nothing."""
    return Verdict("not done", step.text, step.task)
