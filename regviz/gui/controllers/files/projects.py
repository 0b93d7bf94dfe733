"""Saving and opening projects, and never closing on unsaved work unasked."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from regviz.base.errors import RegvizError
from regviz.base.words import listed
from regviz.data.table import Table
from regviz.gui.controllers.files.autosave import Autosave
from regviz.gui.controllers.files.open_work import OpenWork
from regviz.gui.controllers.files.opening import Opening
from regviz.gui.controllers.teaching import Teaching
from regviz.gui.dialogs.file_dialogs import ask_about_saving, ask_to_save
from regviz.gui.panels.formula_field import FormulaField
from regviz.gui.preferences import Preferences
from regviz.gui.state.jobs import NO_MEMORY, LatestJobs
from regviz.gui.state.work import LessonDraft, Work
from regviz.gui.widgets.keyboard import confirm_typing
from regviz.gui.widgets.notices import Notices
from regviz.project.format import SUFFIX, Project, is_project, load_project, save_project
from regviz.project.home import ChangedOnDisk, Home, fingerprint_of
from regviz.project.recovery import Orphan
from regviz.workflow.opening import with_options

Then = Callable[[], object] | None


class Projects(QObject):
    """`parent` is the parent of its dialogs. `report` shows an error that it cannot explain."""

    close_requested = Signal()
    draft_chosen = Signal(object)
    """A `LessonDraft` that is to go back into the editor."""
    title_changed = Signal(str, bool)
    """The name of the work on the screen, and whether it is unsaved."""

    def __init__(
        self,
        parent: QWidget,
        works: OpenWork,
        opening: Opening,
        teaching: Teaching,
        jobs: LatestJobs,
        notices: Notices,
        preferences: Preferences,
        report: Callable[[Exception], None],
    ) -> None:
        super().__init__(parent)
        self._parent, self.works, self._opening, self._teaching = parent, works, opening, teaching
        self._jobs, self._notices, self._preferences = jobs, notices, preferences
        self._report = report
        self._released = False
        self.autosave = Autosave(
            preferences.folder / "recovery", works, jobs, notices, self._restore
        )
        opening.project_chosen.connect(self.open)
        self.works.changed.connect(self._show_title)
        self.works.replaced.connect(self._mention_replaced)

    def open(self, path: Path, options: dict[str, Any] | None = None) -> None:
        def read() -> Work:
            # Taken first, so that a change during the reading is noticed too.
            home = Home(path.absolute(), fingerprint_of(path) or "")
            project = load_project(path)
            if project.lesson and options:
                raise RegvizError(
                    f"{path.name} is a lesson, which sets its own models. Open it without flags."
                )
            settings = with_options(project.settings, options or {}).settings
            return Work(replace(project, settings=settings), project.settings, home)

        def done(work: Work) -> None:
            if work.project.lesson:
                self._teaching.begin(work.project.lesson, home=work.home)
            else:
                self.show(work)
            self._preferences.remember(path.absolute())

        self._jobs.run("open", f"Opening {path.name}", read, done)

    def show(self, work: Work) -> None:
        if isinstance(work, LessonDraft):
            self.draft_chosen.emit(work)
        else:
            self._opening.make_way()
            self.works.show(work)

    @property
    def to_save(self) -> Work:
        """The lesson in the editor while that is in sight, and otherwise the work on the screen."""
        draft = None if self._teaching.lesson else self.works.draft
        return draft or self.works.current

    def save(self) -> None:
        self._save(self.to_save, None)

    def save_as(self) -> None:
        self._save_as(self.to_save, None)

    def may_close(self) -> bool:
        """If not yet, this sees to it that the window is closed again when it may be."""
        if self._released:
            return True
        confirm_typing(self._parent)
        if self._jobs.is_writing:
            self._jobs.when_written = self.close_requested.emit
            self._notices.mention("The window will close when the file has been written.")
            return False
        self.works.update()
        if self.works.unsaved:
            self._ask_before_closing(())
            return False
        self.autosave.discard()
        return True

    def close_without_saving(self) -> None:
        self._released = True
        self.autosave.discard()
        self.close_requested.emit()

    def close_keeping_work(self) -> None:
        """For a signal to stop, when nobody is there to ask: the work is offered back next time."""
        self._released = True
        confirm_typing(self._parent)
        self.autosave.keep_now()
        self.close_requested.emit()

    def _ask_before_closing(self, declined: tuple[Work, ...]) -> None:
        """One piece of work at a time. Nothing is discarded until the last has been answered."""
        waiting = [work for work in self.works.unsaved if work not in declined]
        if not waiting:
            self.close_without_saving()
            return
        work = waiting[0]
        ask_about_saving(
            self._parent,
            work.name,
            len(waiting) - 1,
            save=partial(self._save, work, partial(self._ask_before_closing, declined)),
            discard=partial(self._ask_before_closing, (*declined, work)),
            discard_all=self.close_without_saving,
        )

    def _restore(self, orphans: list[Orphan]) -> None:
        """Show the first, and list the others as unsaved work. Each is read, or fails, alone."""

        def read(orphan: Orphan) -> Work:
            project = load_project(orphan.path)
            fitted = load_project(orphan.fallback) if orphan.fallback else project
            kind = LessonDraft if project.lesson else Work
            return kind(project, None, orphan.home, orphan=orphan, accepted=fitted.settings)

        def keep(work: Work) -> None:
            self.works.keep(work)
            self._notices.mention("The older work is in Menu ▸ Unsaved Work.")

        for orphan in orphans:
            key, done = ("open", self.show) if orphan is orphans[0] else (str(orphan.path), keep)
            self._jobs.run(key, f"Restoring {orphan.name}", partial(read, orphan), done)

    def _save(self, work: Work, then: Then) -> None:
        if work.home is None:
            self._save_as(work, then)
        elif not self._is_in_question(work):
            self._write(work, work.home, then, overwrite=False)

    def _save_as(self, work: Work, then: Then) -> None:
        if self._is_in_question(work):
            return
        kind = "lesson" if isinstance(work, LessonDraft) else "project"

        def write(path: Path) -> None:
            # The dialog has already asked before it chooses a file that exists.
            is_as_typed = is_project(path)
            # A file opens by its suffix, so “notes.toml” or “v1.2” gets the right one too.
            named = path if is_as_typed else path.with_name(path.name + SUFFIX)
            self._write(work, Home(named), then, overwrite=is_as_typed)

        ask_to_save(
            self._parent,
            self._preferences,
            f"Save {kind.title()}",
            f"regviz {kind} (*.regviz)",
            work.name if work.project.lesson and not work.home else Path(work.name).stem,
            write,
        )

    def _is_in_question(self, work: Work) -> bool:
        """A project never asks again how its data were to be read."""
        return work is self.works.current and self._notices.insist_on_answer()

    def _write(self, work: Work, home: Home, then: Then, overwrite: bool) -> None:
        self.works.update()
        asked, topic = work.project, _topic(work)
        is_pending, fallback = work.is_pending, work.fallback
        fields = self._parent.findChildren(FormulaField) if work is self.works.current else []
        unusable = [f.accessibleName() for f in fields if f.isVisible() and not f.is_usable]
        self._notices.withdraw(topic)

        def write() -> tuple[Project, str]:
            # A project whose settings are refused could not be opened again.
            try:
                project, refusal = self.works.resolve(asked) if is_pending else asked, ""
            except (RegvizError, MemoryError) as error:
                refusal = str(error) if isinstance(error, RegvizError) else NO_MEMORY
                if fallback is None:
                    raise RegvizError(f"{home.path.name} was not saved. {refusal}") from error
                project = fallback
            with home.writing(overwrite):
                save_project(project, home.path)
            return project, refusal

        def done(written: tuple[Project, str]) -> None:
            project, refusal = written
            # The window may not have its own fit yet, in which a rule becomes a number.
            is_unchanged = work.project.settings == asked.settings and not refusal
            work.saved, work.home = (asked if is_unchanged else project).settings, home
            work.saved_figures = project.look.figure_choices
            if isinstance(work, LessonDraft):
                work.saved_lesson = project.lesson
            self._preferences.remember(home.path)
            self.works.update()
            if refusal:
                self._jobs.when_written = None
                text = f"Saved {home.path} without the last change, which gives no fit. {refusal}"
                self._notices.tell(topic, text, alarm=True)
                return
            without = f" without the text in {listed(unusable)}, which cannot be used"
            self._notices.mention(f"Saved {home.path}{without if unusable else ''}.")
            if then:
                then()

        def failed(error: Exception) -> None:
            if not isinstance(error, RegvizError):
                self._report(error)
                return
            actions = {"Save As…": partial(self._save_as, work, None)}
            if isinstance(error, ChangedOnDisk):
                actions["Overwrite"] = partial(self._write, work, home, None, overwrite=True)
            self._notices.tell(topic, str(error), actions, alarm=True)

        self._jobs.write(topic, f"Saving {home.path.name}", write, done, failed)

    def _mention_replaced(self, work: Work) -> None:
        """Not for an example whose sliders were moved: that happens all the time."""
        data = work.project.settings.data
        self._notices.withdraw(_topic(work))
        is_users = isinstance(data.source, Table) or data.added or work.home
        if is_users and work.unsaved and not self._teaching.lesson:
            self._notices.mention(
                f"Your work on {work.name} is not saved. Menu ▸ Unsaved Work brings it back."
            )

    def _show_title(self) -> None:
        work = self.works.current
        lesson = self._teaching.lesson
        name = lesson.title if lesson and work.home is None else work.name
        self.title_changed.emit(name, work.unsaved)


def _topic(work: Work) -> str:
    """Of its job and its notice, so that saving other work disturbs neither."""
    return f"save {id(work)}"
