"""Walking through a lesson, with the user's own work set aside until it ends."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from regviz.gui.controllers.demonstration import Demonstration
from regviz.gui.panels.lesson_strip import LessonProgress, LessonStrip
from regviz.gui.panels.plot_area.pages import Arrangement, Pages
from regviz.gui.preferences import Preferences
from regviz.gui.state.document import SetAside
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.state.ticks import DoneSteps, key_of
from regviz.gui.state.work import Work
from regviz.gui.widgets.keyboard import confirm_typing
from regviz.lessons.glossary import Glossary
from regviz.lessons.reading import Course, CourseEntry, read_course, read_lesson
from regviz.lessons.verdict import unjudged
from regviz.model.settings import Settings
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
    step_shown = Signal()
    """Another step is shown, or its question has been answered."""
    course_read = Signal()

    def __init__(
        self,
        strip: LessonStrip,
        scheduler: FrameScheduler,
        pages: Pages,
        jobs: LatestJobs,
        preferences: Preferences,
    ) -> None:
        super().__init__(strip)
        self._strip, self._scheduler, self._pages, self._jobs = strip, scheduler, pages, jobs
        self._document = scheduler.document
        self.ticks, self._key = DoneSteps(preferences), ""
        self.demonstration = Demonstration(
            scheduler, strip.show_me, lambda view: self.show(view, self._step_work)
        )
        self._has_demonstrated = False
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
        strip.show_me.clicked.connect(lambda: self._toggle_demonstration())
        strip.question.answered.connect(self._predict)
        self.demonstration.toggled.connect(strip.show_playing)
        scheduler.arrived.connect(self._take_verdict)
        self._document.released.connect(self._take_verdict)
        pages.changed.connect(self._follow_step)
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
        self._key = key_of(entry or lesson)
        self.progress = LessonProgress(
            lesson,
            entry.label if entry else lesson.title,
            self._following.label if self._following else "",
            glossary,
            glossary.to_define(lesson, entry.known if entry else ()),
            self.ticks.read(self._key, lesson),
        )
        self.go_to(0)
        self.changed.emit()
        if not self.progress.is_asking:
            self._strip.next.setFocus()

    def go_to(self, index: int) -> None:
        """The summary leaves the last picture as it is."""
        if (progress := self.progress) is None:
            return
        self._stop_demonstration()
        if self._strip.window().focusWidget() not in (self._strip.back, *self._strip.dots):
            # From a control that goes away, Qt would pass the focus to the top bar.
            self._strip.next.setFocus()
        progress.index, self._has_demonstrated = index, False
        if progress.predictions.get(index) is None:
            progress.predictions.pop(index, None)
        progress.verdict = unjudged(progress.step) if progress.step else None
        if progress.step:
            self._step_work = self.show(progress.step.start)
        self._follow_step()
        self._strip.show_progress(progress)
        self.step_shown.emit()

    def advance(self) -> None:
        """Do the next thing that a lecturer would: skip the question, show the task, or go on."""
        if (progress := self.progress) is None:
            return
        has_task = progress.step and progress.step.goal
        if progress.is_asking:
            self._predict(None)
        elif self.demonstration.is_playing:
            self.demonstration.finish()
        elif has_task and not (progress.is_done_now or self._has_demonstrated):
            self._demonstrate()
        else:
            self._move(1)

    def retreat(self) -> None:
        """Return to the start of this step, or from there to the step before."""
        if (progress := self.progress) is None:
            return
        step, index = progress.step, progress.index
        has_skipped = progress.predictions.get(index, 0) is None
        has_begun = step and (has_skipped or self._has_demonstrated or progress.is_done_now)
        self.go_to(index if has_begun else max(index - 1, 0))

    def clear_ticks(self) -> None:
        self.ticks.clear()
        if self.progress:
            self.progress.done.clear()
            self._strip.show_ticks(self.progress)

    def leave(self) -> None:
        if self._own_work is None:
            return
        self._stop_demonstration()
        aside, topic, arrangement = self._own_work
        self._own_work = self.progress = self._step_work = self.home = None
        self._strip.hide()
        self._follow_step()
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

    def _predict(self, value: float | None) -> None:
        if progress := self.progress:
            progress.predictions[progress.index] = value
            self._strip.next.setFocus()
            self._strip.show_verdict(progress)
            self.step_shown.emit()
            if self._strip.show_me.isVisible():
                self._strip.show_me.setFocus()

    def _toggle_demonstration(self) -> None:
        if self.demonstration.is_playing:
            self._stop_demonstration()
        else:
            self._demonstrate()

    def _stop_demonstration(self) -> None:
        self._jobs.cancel("show me")
        self.demonstration.interrupt()

    def _demonstrate(self) -> None:
        """It starts from the reader's values, or from the step's if the task is already done."""
        if not ((progress := self.progress) and (step := progress.step) and (goal := step.goal)):
            return
        self._has_demonstrated = True
        is_midway = self._document.work is self._step_work and not progress.is_done_now
        start = self._current_view() if is_midway else step.start

        def play(settings: Settings) -> None:
            self.demonstration.play(start, replace(goal, settings=settings))

        if goal.settings.rule or goal.settings.data.power == "best":
            resolve = partial(self._scheduler.resolve, goal.settings)
            self._jobs.run("show me", "Finding the best value", resolve, play)
        else:
            play(goal.settings)

    def _follow_step(self) -> None:
        self._scheduler.follow_step(
            self.progress.step if self.progress else None, self._pages.topic
        )

    def _take_verdict(self) -> None:
        progress, document, frame = self.progress, self._document, self._scheduler.frame
        if not (progress and (step := progress.step) and frame and frame.request.step is step):
            return
        # Undo can bring back the view of another step.
        verdict = (frame.verdict if document.work is self._step_work else None) or unjudged(step)
        known = progress.verdict.question if progress.verdict else None
        progress.verdict = replace(verdict, question=known or verdict.question)
        self._strip.show_verdict(progress)
        is_at_rest = not (self._scheduler.behind or document.dragging)
        if (
            is_at_rest
            and step.goal
            and progress.is_done_now
            and progress.index not in progress.done
        ):
            progress.done.add(progress.index)
            self.ticks.write(self._key, progress.lesson, progress.done)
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
