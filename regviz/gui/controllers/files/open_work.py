"""The work on the screen, and the unsaved work that it has replaced."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from regviz.gui.panels.plot_area.pages import Pages
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.state.work import LessonDraft, Work
from regviz.model.settings import Settings
from regviz.project.format import Project, as_project
from regviz.project.lesson import StepView


class OpenWork(QObject):
    """It follows the document, so no way of replacing the data can drop unsaved work."""

    changed = Signal()
    """Never during a drag."""
    replaced = Signal(object)
    """The `Work` that has just left the screen."""

    def __init__(self, scheduler: FrameScheduler, pages: Pages) -> None:
        super().__init__(scheduler)
        self._document, self._scheduler, self._pages = scheduler.document, scheduler, pages
        self.current = self._document.work
        self._earlier: list[Work] = []
        self.draft: LessonDraft | None = None
        """The lesson in the editor."""
        scheduler.arrived.connect(self.update)
        scheduler.rejected.connect(self._forget)
        self._document.changed.connect(self._follow_edit)

    @property
    def earlier(self) -> list[Work]:
        """Unsaved and not on the screen, the newest first."""
        return [work for work in self._earlier if work.unsaved]

    @property
    def unsaved(self) -> list[Work]:
        return [
            work for work in (self.draft, self.current, *self._earlier) if work and work.unsaved
        ]

    def show(self, work: Work) -> None:
        """With the look, the topic and the plots that it last had."""
        project = work.project
        if fallback := work.fallback:
            # A refusal, Cancel and Undo then have a step of this work to go back to.
            self._document.open(fallback.settings, project.look, work)
            self._document.accept(fallback.settings)
        self._document.open(project.settings, project.look, work)
        self._pages.show_view(project.topic, project.plots)

    def set_draft(self, draft: LessonDraft | None) -> None:
        """The one that it replaces is kept, if it is unsaved."""
        self._earlier = [*([self.draft] if self.draft else []), *self._earlier]
        self.draft = draft
        self.update()

    def keep(self, work: Work) -> None:
        """Add unsaved work that is not on the screen."""
        self._earlier.append(work)
        self.update()

    def discard_earlier(self) -> None:
        self._earlier = []
        self.update()

    def update(self) -> None:
        document, pages, before = self._document, self._pages, self.current
        settings, work = document.settings, document.work
        work.project = replace(work.project, settings=settings, look=document.look)
        if pages.topic:
            work.project = replace(work.project, topic=pages.topic, plots=pages.board.shown)
        if document.accepted.work is work:
            work.accepted = document.accepted.settings
        frame = self._scheduler.frame
        if frame and frame.request.settings == work.saved and frame.fit.settings == settings:
            # A λ that was left to be chosen has become a number. That is not an edit.
            work.saved = settings
        self._earlier = [other for other in self.unsaved if other not in (work, self.draft)]
        self.current = work
        if work is not before:
            self.replaced.emit(before)
        if not document.dragging:
            self.changed.emit()

    def resolve(self, project: Project) -> Project:
        """On a worker, return it as it is fitted, or raise the reason that it cannot be."""
        return replace(project, settings=self._scheduler.resolve(project.settings))

    def _follow_edit(self) -> None:
        if not self._document.dragging:
            self.update()

    def _forget(self, refused: Settings) -> None:
        """Take settings that gave no fit out of all that would save them."""
        if self.current.accepted is None:
            self.current.saved = refused
        accepted = self._document.accepted.settings

        def mend(view: StepView) -> StepView:
            return replace(view, settings=accepted) if view.settings is refused else view

        if (draft := self.draft) and (mended := draft.lesson.with_each_view(mend)) != draft.lesson:
            draft.project = as_project(mended)
