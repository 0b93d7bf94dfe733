"""A lesson that is being written. It is saved, autosaved and asked about like any other work."""

from dataclasses import dataclass

from regviz.gui.state.work import Work
from regviz.project.format import Project
from regviz.project.lesson import Lesson


@dataclass(eq=False)
class LessonDraft(Work):
    saved_lesson: Lesson | None = None

    @property
    def lesson(self) -> Lesson:
        assert self.project.lesson is not None
        return self.project.lesson

    @property
    def name(self) -> str:
        return self.home.path.name if self.home else self.lesson.title.strip() or "the lesson"

    @property
    def unsaved(self) -> bool:
        return self.lesson != self.saved_lesson


def as_project(lesson: Lesson) -> Project:
    """The command line reads the file of a lesson as the project of its first step."""
    first = lesson.steps[0].start
    return Project(first.settings, first.look, first.topic, first.plots, lesson=lesson)
