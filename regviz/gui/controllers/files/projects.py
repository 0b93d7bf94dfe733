"""Saving and opening projects, and never closing on unsaved work unasked."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

from regviz.base.errors import RegvizError
from regviz.data.table import Table
from regviz.figures.topics import TOPICS
from regviz.gui.controllers.files.autosave import Autosave
from regviz.gui.controllers.files.open_work import OpenWork
from regviz.gui.dialogs.file_dialogs import ask_to_save
from regviz.gui.dialogs.save_question import ask_about_saving
from regviz.gui.state.work import Work
from regviz.project.format import load_project, save_project
from regviz.project.home import ChangedOnDisk, Home, fingerprint_of
from regviz.project.recovery import Orphan
from regviz.workflow.opening import with_options

if TYPE_CHECKING:
    from regviz.gui.window import Window

Then = Callable[[], object] | None


class Projects(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self._close_when_saved = self._released = False
        self.works = OpenWork(window.document, window.pages, self)
        folder = window.preferences.folder / "recovery"
        self.autosave = Autosave(folder, self.works, window.jobs, window.notices, self._restore)
        self.works.changed.connect(self._show_title)
        self.works.replaced.connect(self._mention_replaced)

    def open(self, path: Path, options: dict[str, Any] | None = None) -> None:
        def read() -> Work:
            # Taken first, so that a change during the reading is noticed too.
            home = Home(path.absolute(), fingerprint_of(path) or "")
            project = load_project(path)
            settings = with_options(project.settings, options or {}).settings
            return Work(replace(project, settings=settings), project.settings, home)

        def done(work: Work) -> None:
            self.show(work)
            self._window.preferences.remember(path.absolute())

        self._window.jobs.run("open", f"Opening {path.name}", read, done)

    def show(self, work: Work) -> None:
        window, project = self._window, work.project
        window.opening.make_way()
        window.document.open(project.settings, project.look, work)
        window.pages.show_topic(project.topic if project.topic in TOPICS else "explore")
        window.pages.arrange(project.plots)

    def save(self) -> None:
        self._save(self.works.current, None)

    def save_as(self) -> None:
        self._save_as(self.works.current, None)

    def may_close(self) -> bool:
        """If not yet, this sees to it that the window is closed again when it may be."""
        if self._released:
            return True
        if self._saving:
            self._close_when_saved = True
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
        self._window.close()

    def close_keeping_work(self) -> None:
        """For a signal to stop, when nobody is there to ask: the work is offered back next time."""
        self._released = True
        self.autosave.keep_now()
        self._window.close()

    @property
    def _saving(self) -> bool:
        return any(self._window.jobs.running(_topic(work)) for work in self.works.every)

    def _ask_before_closing(self, declined: tuple[Work, ...]) -> None:
        """One piece of work at a time. Nothing is discarded until the last has been answered."""
        waiting = [work for work in self.works.unsaved if work not in declined]
        if not waiting:
            self.close_without_saving()
            return
        work = waiting[0]
        ask_about_saving(
            self._window,
            work.name,
            len(waiting) - 1,
            save=partial(self._save, work, partial(self._ask_before_closing, declined)),
            discard=partial(self._ask_before_closing, (*declined, work)),
            discard_all=self.close_without_saving,
        )

    def _restore(self, orphan: Orphan) -> None:
        def read() -> Work:
            return Work(load_project(orphan.path), None, orphan.home, orphan=orphan)

        self._window.jobs.run("open", f"Restoring {orphan.name}", read, self.show)

    def _save(self, work: Work, then: Then) -> None:
        if work.home is None:
            self._save_as(work, then)
        else:
            self._write(work, work.home, then, overwrite=False)

    def _save_as(self, work: Work, then: Then) -> None:
        window = self._window
        ask_to_save(
            window,
            window.preferences,
            "Save Project",
            "regviz project (*.regviz)",
            Path(work.name).stem,
            # The dialog has already asked before it chooses a file that exists.
            lambda path: self._write(work, Home(path), then, overwrite=True),
        )

    def _write(self, work: Work, home: Home, then: Then, overwrite: bool) -> None:
        self.works.update()
        project, window, topic = work.project, self._window, _topic(work)
        self._close_when_saved = False
        window.notices.withdraw(topic)

        def write() -> None:
            with home.writing(overwrite):
                save_project(project, home.path)

        def done(_: None) -> None:
            work.saved, work.home = project.settings, home
            window.preferences.remember(home.path)
            window.notices.mention(f"Saved {home.path}.")
            self.works.update()
            if then:
                then()
            elif self._close_when_saved:
                window.close()

        def failed(error: Exception) -> None:
            if not isinstance(error, RegvizError):
                window.report(error)
                return
            actions = {"Save As…": partial(self._save_as, work, None)}
            if isinstance(error, ChangedOnDisk):
                actions["Overwrite"] = partial(self._write, work, home, None, overwrite=True)
            window.notices.tell(topic, str(error), actions, alarm=True)

        window.jobs.run(topic, f"Saving {home.path.name}", write, done, failed)

    def _mention_replaced(self, work: Work) -> None:
        """Not for an example whose sliders were moved: that happens all the time."""
        window, data = self._window, work.project.settings.data
        window.notices.withdraw(_topic(work))
        own = isinstance(data.source, Table) or data.added or work.home
        if own and work.unsaved and not window.teaching.lesson:
            window.notices.mention(
                f"Your work on {work.name} is not saved. File ▸ Unsaved Work brings it back."
            )

    def _show_title(self) -> None:
        window, work = self._window, self.works.current
        lesson = window.teaching.lesson
        name = lesson.title if lesson and work.home is None else work.name
        window.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] — regviz")
        window.setWindowModified(work.unsaved)


def _topic(work: Work) -> str:
    """Of its job and its notice, so that saving other work disturbs neither."""
    return f"save {id(work)}"
