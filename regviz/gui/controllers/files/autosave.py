"""Keeping unsaved work on disk, and offering it back after a crash."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from regviz.base.errors import RegvizError
from regviz.base.words import listed
from regviz.data.table import Table
from regviz.gui.controllers.files.open_work import OpenWork
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.work import Work
from regviz.gui.widgets.messages import Message
from regviz.gui.widgets.notices import Notices
from regviz.project.home import Home
from regviz.project.recovery import Orphan, Recovery

_PAUSE_MS = 3000
# Each million cells adds this to the pause, so that a huge table is not rewritten all the time.
_MS_PER_MILLION_CELLS = 500


class Autosave(QObject):
    """Each piece of unsaved work has an autosave of its own, whether or not it is on the screen."""

    def __init__(
        self,
        folder: Path,
        works: OpenWork,
        jobs: LatestJobs,
        notices: Notices,
        restore: Callable[[list[Orphan]], None],
    ) -> None:
        super().__init__(works)
        self._folder, self._works, self._restore = folder, works, restore
        self._jobs, self._notices = jobs, notices
        self._finder = Recovery(folder)
        self._recoveries: dict[Work, Recovery] = {}
        self._kept: dict[Work, object] = {}
        self._needless: list[Recovery] = []
        self._adopted: list[Orphan] = []
        self._closed = False
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._keep)
        works.changed.connect(self._note_change)
        jobs.run("orphans", "", self._finder.orphans, self._offer)

    def keep_now(self) -> None:
        """On the GUI thread, for a window that has been told to stop and can wait for nothing."""
        self._works.update()
        with suppress(RegvizError):
            self._writer()()

    def discard(self) -> None:
        for autosave in (*self._recoveries.values(), *self._needless):
            autosave.discard()
        for orphan in self._adopted:
            orphan.discard()

    def close(self) -> None:
        self._closed = True
        self.timer.stop()
        for recovery in (self._finder, *self._recoveries.values(), *self._needless):
            recovery.close()

    def _wanted(self) -> dict[Work, object]:
        projects = {work: work.project for work in self._works.unsaved}
        return {w: p.lesson or (p.settings, p.look.figure_choices) for w, p in projects.items()}

    def _note_change(self) -> None:
        for work in self._works.unsaved:
            if work.orphan:
                # Its file goes once the work has been kept anew.
                self._adopted.append(work.orphan)
                work.orphan = None
        wanted = self._wanted()
        if not wanted:
            self._notices.withdraw("autosave")
        due = wanted != self._kept or wanted.keys() != self._recoveries.keys() or self._adopted
        if due and not (self._closed or self.timer.isActive() or self._jobs.running("autosave")):
            table = self._works.current.project.settings.data.source
            cells = table.rows * len(table.columns) if isinstance(table, Table) else 0
            self.timer.start(_PAUSE_MS + cells // 10**6 * _MS_PER_MILLION_CELLS)

    def _writer(self) -> Callable[[], None]:
        """A job for any thread, which brings the autosaves up to date with this moment."""
        wanted = self._wanted()
        for work in self._recoveries.keys() - wanted.keys():
            self._needless.append(self._recoveries.pop(work))
            self._kept.pop(work, None)
        saves = []
        for work, content in wanted.items():
            if content != self._kept.get(work):
                recovery = self._recoveries.setdefault(work, Recovery(self._folder))
                home = work.home and Home(work.home.path, work.home.fingerprint)
                saves.append(partial(recovery.save, work.project, home, work.fallback))
        needless, adopted = list(self._needless), list(self._adopted)

        def write() -> None:
            for recovery in needless:
                recovery.discard()
                recovery.close()
            for save in saves:
                save()
            for orphan in adopted:
                orphan.discard()

        return write

    def _keep(self) -> None:
        wanted, adopted = self._wanted(), len(self._adopted)

        def done(_: None) -> None:
            self._kept, self._needless, self._adopted = wanted, [], self._adopted[adopted:]
            self._notices.withdraw("autosave")
            self._note_change()

        def failed(error: Exception) -> None:
            self._notices.tell("autosave", f"Unsaved work is not being kept. {error}", alarm=True)

        self._jobs.run("autosave", "", self._writer(), done, failed)

    def _offer(self, orphans: list[Orphan]) -> None:
        """One notice offers them all. If it is dismissed, they are offered at the next start."""
        if not orphans:
            return

        def restore() -> None:
            self._notices.withdraw("recovery")
            self._restore(orphans)

        def discard() -> None:
            self._notices.withdraw("recovery")
            for orphan in orphans:
                self._jobs.run(f"discard {orphan.path}", "", orphan.discard, lambda _: None)

        if len(orphans) == 1:
            what = f"unsaved work on {orphans[0].name}, from {orphans[0].saved_at:%Y-%m-%d %H:%M}"
            choices = {"Restore": restore, "Discard": discard}
        else:
            names = listed(list(dict.fromkeys(orphan.name for orphan in orphans)))
            what = f"{len(orphans)} pieces of unsaved work, on {names}"
            choices = {"Restore all": restore, "Discard all": discard}
        self._notices.post("recovery", Message("question", f"regviz stopped with {what}.", choices))
