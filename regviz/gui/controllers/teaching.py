"""Walking through a lesson, with the user's own work set aside until it ends."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from regviz.figures.topics import default_plots
from regviz.gui.panels.lesson_strip import LessonStrip
from regviz.gui.panels.pages import Pages
from regviz.gui.state.document import Document, SetAside
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.work import Work
from regviz.lessons import Lesson, read_lesson
from regviz.project.format import Project


class OwnWork(NamedTuple):
    aside: SetAside
    topic: str
    shown: dict[str, tuple[str, ...]]
    """The plots on each topic's board."""


class Teaching:
    def __init__(
        self, strip: LessonStrip, document: Document, pages: Pages, jobs: LatestJobs
    ) -> None:
        self._strip, self._document, self._pages, self._jobs = strip, document, pages, jobs
        self.lesson: Lesson | None = None
        self.index = 0
        self.own_work: OwnWork | None = None
        strip.back.clicked.connect(lambda: self.go_to(self.index - 1))
        strip.next.clicked.connect(lambda: self.go_to(self.index + 1))
        strip.leave.clicked.connect(lambda: self.leave())
        strip.show_me.clicked.connect(lambda: self._demonstrate())

    def open(self, path: Path) -> None:
        self._jobs.run("open", "Preparing the lesson", partial(read_lesson, path), self._begin)

    def go_to(self, index: int) -> None:
        if self.lesson is None or index >= len(self.lesson.steps):
            self.leave()
            return
        self.index, step = index, self.lesson.steps[index]
        work = Work(Project(step.settings), step.settings, practice=True)
        self._document.open(step.settings, step.look, work)
        # A lesson's text speaks of fixed plots, so they do not depend on the model.
        usual = default_plots(step.settings) if step.topic == "explore" else ()
        self._pages.show_view(step.topic, step.plots or usual)
        self._strip.show_step(self.lesson, index)

    def leave(self) -> None:
        if self.own_work is None:
            return
        aside, topic, shown = self.own_work
        self.own_work = self.lesson = None
        self._strip.hide()
        self._document.take_up(aside)
        self._pages.show_topic(topic)
        self._pages.restore(shown)

    def _begin(self, lesson: Lesson) -> None:
        if self.own_work is None:
            shown = self._pages.arrangement
            self.own_work = OwnWork(self._document.set_aside(), self._pages.topic, shown)
        self.lesson = lesson
        self.go_to(0)
        self._strip.next.setFocus()

    def _demonstrate(self) -> None:
        if self.lesson and (then := self.lesson.steps[self.index].then):
            self._document.open(*then)
