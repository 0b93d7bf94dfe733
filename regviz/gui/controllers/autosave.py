"""Keeping unsaved work on disk, and offering it back after a crash."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer

from regviz.analysis.settings import Settings
from regviz.data.table import Table
from regviz.errors import RegvizError
from regviz.project.format import Project
from regviz.project.recovery import Orphan, Recovery

if TYPE_CHECKING:
    from regviz.gui.window import Window

_PAUSE_MS = 3000
# Each million cells adds this to the pause, so that a huge table is not rewritten all the time.
_MS_PER_MILLION_CELLS = 500


class Unsaved(NamedTuple):
    project: Project
    home: Path | None


class Autosave(QObject):
    def __init__(
        self,
        window: "Window",
        unsaved: Callable[[], Unsaved | None],
        restore: Callable[[Orphan], None],
    ) -> None:
        super().__init__(window)
        self._window, self._unsaved, self._restore = window, unsaved, restore
        self._recovery = Recovery(window.preferences.folder / "recovery")
        self._kept: Settings | None = None
        self._adopted: list[Orphan] = []
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._keep)
        window.engine.errand("", self._recovery.orphans, self._offer, window.report)

    def note_change(self) -> None:
        unsaved = self._unsaved()
        settings = unsaved.project.settings if unsaved else None
        if settings != self._kept and not self.timer.isActive():
            table = settings.data.source if settings else None
            cells = table.rows * len(table.columns) if isinstance(table, Table) else 0
            self.timer.start(_PAUSE_MS + cells // 10**6 * _MS_PER_MILLION_CELLS)

    def adopt(self, orphan: Orphan) -> None:
        """Its work is open again. Its file goes once that work has been kept anew."""
        self._adopted.append(orphan)

    def keep_now(self) -> None:
        """On the GUI thread, for a window that has been told to stop and can wait for nothing."""
        if unsaved := self._unsaved():
            with suppress(RegvizError):
                self._recovery.save(*unsaved)

    def discard(self) -> None:
        self._recovery.discard()
        for orphan in self._adopted:
            orphan.discard()

    def close(self) -> None:
        self.timer.stop()
        self._recovery.close()

    def _keep(self) -> None:
        unsaved, adopted = self._unsaved(), list(self._adopted)
        self._kept = unsaved.project.settings if unsaved else None

        def work() -> None:
            if unsaved:
                self._recovery.save(*unsaved)
            else:
                self._recovery.discard()
            for orphan in adopted:
                orphan.discard()

        def done(_: None) -> None:
            self._adopted = [orphan for orphan in self._adopted if orphan not in adopted]

        def failed(error: Exception) -> None:
            text = f"Unsaved work is not being kept. {error}"
            self._window.notices.tell("autosave", text, alarm=True)

        self._window.errands.run("autosave", "", work, done, failed)

    def _offer(self, orphans: list[Orphan]) -> None:
        notices = self._window.notices
        notices.withdraw("recovery")
        if not orphans:
            return
        orphan, rest = orphans[0], orphans[1:]

        def restore() -> None:
            self._restore(orphan)
            self._offer(rest)

        def discard() -> None:
            self._window.engine.errand("", orphan.discard, lambda _: None, self._window.report)
            self._offer(rest)

        text = (
            f"regviz stopped with unsaved work on {orphan.name}, from "
            f"{orphan.saved_at:%Y-%m-%d %H:%M}."
        )
        notices.tell("recovery", text, {"Restore": restore, "Discard": discard})
