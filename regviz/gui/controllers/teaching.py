"""Walking through a lesson, with the user's own work set aside until it ends."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from regviz.gui.panels.lesson_strip import LessonProgress, LessonStrip
from regviz.gui.panels.plot_area.pages import Arrangement, Pages
from regviz.gui.state.document import SetAside
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.state.work import Work
from regviz.gui.widgets.keyboard import confirm_typing
from regviz.lessons.controls import is_done
from regviz.lessons.glossary import Glossary
from regviz.lessons.reading import Course, CourseEntry, read_course, read_lesson
from regviz.project.format import Project
from regviz.project.home import Home
from regviz.project.lesson import Lesson, StepView


class OwnWork(NamedTuple):
    aside: SetAside
    topic: str
    arrangement: Arrangement


class Teaching(QObject):
    changed = Signal()
    """A lesson has begun or ended."""
    course_read = Signal()

    def __init__(
        self, strip: LessonStrip, scheduler: FrameScheduler, pages: Pages, jobs: LatestJobs
    ) -> None:
        super().__init__(strip)
        self._strip, self._document, self._pages, self._jobs = (
            strip,
            scheduler.document,
            pages,
            jobs,
        )
        self.course = Course((), Glossary())
        self.progress: LessonProgress | None = None
        self.home: Home | None = None
        """The file that the lesson can be saved to again."""
        self._own_work: OwnWork | None = None
        self._following: CourseEntry | None = None
        self._step_work: Work | None = None
        strip.back.clicked.connect(lambda: self._move(-1))
        strip.next.clicked.connect(lambda: self._move(1))
        strip.step_chosen.connect(self.go_to)
        strip.leave.clicked.connect(lambda: self.leave())
        strip.show_me.clicked.connect(lambda: self._demonstrate())
        scheduler.arrived.connect(self._tick_if_done)
        self._document.released.connect(self._tick_if_done)
        pages.changed.connect(self._gloss_captions)
        jobs.run("lessons", "", read_course, self._take_course)

    @property
    def lesson(self) -> Lesson | None:
        return self.progress.lesson if self.progress else None

    def open(self, path: Path, then: Callable[[], object] | None = None) -> None:
        """A TOML file. `then` is called if it is a lesson."""

        def begin(lesson: Lesson) -> None:
            self.begin(lesson, next((e for e in self.course.entries if e.path == path), None))
            if then:
                then()

        self._jobs.run("open", "Preparing the lesson", partial(read_lesson, path), begin)

    def begin(
        self, lesson: Lesson, entry: CourseEntry | None = None, home: Home | None = None
    ) -> None:
        if self._own_work is None:
            pages = self._pages
            self._own_work = OwnWork(self._document.set_aside(), pages.topic, pages.arrangement)
        glossary, self._following, self.home = self.course.glossary, self.course.after(entry), home
        self.progress = LessonProgress(
            lesson,
            entry.label if entry else lesson.title,
            self._following.label if self._following else "",
            glossary,
            glossary.to_define(lesson, entry.known if entry else ()),
        )
        self.changed.emit()
        self.go_to(0)
        self._strip.next.setFocus()

    def go_to(self, index: int) -> None:
        """The summary leaves the last picture as it is."""
        if (progress := self.progress) is None:
            return
        progress.index = index
        if not progress.at_summary:
            self._step_work = self.show(progress.lesson.steps[index].start)
        self._strip.show_progress(progress)

    def leave(self) -> None:
        if self._own_work is None:
            return
        aside, topic, arrangement = self._own_work
        self._own_work = self.progress = self._step_work = self.home = None
        self._strip.hide()
        self._document.take_up(aside)
        self._pages.show_topic(topic)
        self._pages.restore(arrangement)
        self.changed.emit()

    def view(self) -> StepView:
        """Return what the controls say, whether or not its fit has ended."""
        confirm_typing(self._pages)
        return self._current_view()

    def _current_view(self) -> StepView:
        document, pages = self._document, self._pages
        return StepView(document.settings, document.look, pages.topic, pages.board.shown)

    def show(self, view: StepView, work: Work | None = None) -> Work:
        """As practice, which is not the user's own work until it is saved."""
        work = work or Work(Project(view.settings), view.settings, practice=True)
        self._document.open(view.settings, view.look, work)
        self._pages.show_view(view.topic, view.plots)
        return work

    def _move(self, by: int) -> None:
        if (progress := self.progress) is None:
            return
        if by < 0 or not progress.at_summary:
            self.go_to(progress.index + by)
        elif self._following:
            self.open(self._following.path)
        else:
            self.leave()

    def _demonstrate(self) -> None:
        if (progress := self.progress) and (goal := progress.lesson.steps[progress.index].goal):
            self.show(goal, self._step_work)
            self._tick(progress)

    def _tick_if_done(self) -> None:
        progress, document = self.progress, self._document
        if not progress or progress.at_summary or progress.index in progress.done:
            return
        # Undo can bring back the view of another step.
        is_at_rest = document.work is self._step_work and not document.dragging
        if is_at_rest and is_done(progress.lesson.steps[progress.index], self._current_view()):
            self._tick(progress)

    def _tick(self, progress: LessonProgress) -> None:
        progress.done.add(progress.index)
        self._strip.show_ticks(progress)

    def _take_course(self, course: Course) -> None:
        self.course = course
        if progress := self.progress:
            # A file that was named on the command line can be ready before the glossary is.
            self.begin(progress.lesson, home=self.home)
        self._gloss_captions()
        self.course_read.emit()

    def _gloss_captions(self) -> None:
        for view in self._pages.views:
            view.caption.set_glossary(self.course.glossary)
