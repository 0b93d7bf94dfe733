"""Reading the data's file again, when asked to or when it changes on disk."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from regviz.data.table import ReadingQuestion, Table
from regviz.gui.state.jobs import NO_MEMORY, LatestJobs
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.state.work import Stamp, Work
from regviz.gui.widgets.notices import Notices
from regviz.model.settings import NO_ROWS, Provenance, Settings
from regviz.workflow.opening import Reloaded, read_source, reloaded

_PAUSE_SECONDS = 0.5


def stamp_of(source: Provenance | None) -> Stamp | None:
    """For a worker. None if the data are not in a file, or the file is not there."""
    if not (source and isinstance(source.origin, Path)):
        return None
    try:
        status = source.origin.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class FileWatcher(QObject):
    """A thread looks at the file twice a second. Call its methods on the GUI thread.

    The system's notifications end when a file is deleted, miss changes on network drives, and need
    the GUI thread to touch the disk.
    """

    changed = Signal()
    """Once the file has stayed the same for a moment, so that a writer has time to finish."""
    _noticed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._stopped = threading.Event()
        self._emitting = threading.Lock()
        self._noticed.connect(self._relay, Qt.ConnectionType.QueuedConnection)

    def watch(self, source: Provenance, known: Stamp | None) -> None:
        """Instead of any earlier file. `known` is its stamp from when it was read."""
        self.stop()
        self._stopped = threading.Event()
        threading.Thread(
            target=self._poll, args=(source, known, self._stopped), name="regviz-watch", daemon=True
        ).start()

    def stop(self) -> None:
        """It does not wait for the thread, which may be waiting for a network drive."""
        with self._emitting:
            self._stopped.set()

    def _poll(self, source: Provenance, known: Stamp | None, stopped: threading.Event) -> None:
        previous = known
        while not stopped.wait(_PAUSE_SECONDS):
            stamp = stamp_of(source)
            if stamp == previous != known:
                known = stamp
                with self._emitting:
                    if not stopped.is_set():
                        self._noticed.emit(stopped)
            previous = stamp

    def _relay(self, stopped: threading.Event) -> None:
        if not stopped.is_set():
            self.changed.emit()


@dataclass(frozen=True)
class _Reading:
    work: Work
    source: Provenance
    asked: bool
    """By the user, and not only because the file has changed."""
    stamp: Stamp | None
    table: Table


def with_changes(source: Provenance, changes: Mapping[str, Any]) -> Provenance:
    return replace(source, options=source.options.changed(changes))


def answers_to(
    error: Exception, source: Provenance, read: Callable[[Provenance], None]
) -> dict[str, Callable[[], object]]:
    """Return a button for each choice, if the error is a question on reading the `source`."""
    choices = error.choices if isinstance(error, ReadingQuestion) else ()
    return {label: partial(read, with_changes(source, changes)) for label, changes in choices}


class Reloading(QObject):
    """`review` opens the import preview. Nothing here cancels the opening of another file."""

    def __init__(
        self,
        scheduler: FrameScheduler,
        jobs: LatestJobs,
        notices: Notices,
        review: Callable[[Provenance], None],
    ) -> None:
        super().__init__(document := scheduler.document)
        self._document, self._jobs, self._notices = document, jobs, notices
        self._review = review
        self._watched: tuple[Work, Provenance | None] | None = None
        self._after_drag: _Reading | None = None
        self.watcher = FileWatcher(self)
        self.watcher.changed.connect(self._file_changed)
        scheduler.arrived.connect(self._follow)
        document.released.connect(self._resume)

    @property
    def data_file(self) -> Provenance | None:
        """Where the data on the screen came from. A project's file is read only on request."""
        document = self._document
        if not isinstance(document.settings.data.source, Table):
            return None
        return document.settings.provenance or document.work.project.read_from

    def reload(self, source: Provenance | None = None) -> None:
        """Read the data again, perhaps in another way, and keep the model."""
        if source := source or self.data_file:
            self._read(source, asked=True)

    def _follow(self) -> None:
        settings, work = self._document.accepted
        if (work, source := settings.provenance) == self._watched:
            return
        self._watched = work, source
        self._notices.withdraw("file")
        if source and isinstance(source.origin, Path):
            self.watcher.watch(source, work.data_stamp)
        else:
            self.watcher.stop()

    def _file_changed(self) -> None:
        if self._jobs.running("reload"):
            # That reload may have new options, so it finishes first. The new watch reports again.
            self._watched = None
            self._follow()
        elif source := self._document.settings.provenance:
            self._read(source, asked=False)

    def _read(self, source: Provenance, asked: bool) -> None:
        work = self._document.work

        def read() -> _Reading:
            return _Reading(work, source, asked, stamp_of(source), read_source(source))

        refuse = partial(self._refuse, work, source)
        self._jobs.run("reload", "Reading the data again", read, self._carry_over, refuse)

    def _carry_over(self, reading: _Reading) -> None:
        settings = self._document.settings
        if reading.work is self._document.work:
            self._jobs.run(
                "reload",
                "Reading the data again",
                partial(reloaded, settings, reading.table, reading.source),
                partial(self._conclude, reading, settings),
            )

    def _resume(self) -> None:
        reading, self._after_drag = self._after_drag, None
        if reading and not self._jobs.running("reload"):
            self._carry_over(reading)

    def _conclude(self, reading: _Reading, before: Settings, result: Reloaded) -> None:
        document, name = self._document, reading.table.name
        if document.dragging:
            self._after_drag = reading
            return
        if document.settings != before or document.work is not reading.work:
            # The user has gone on working meanwhile, and those edits must be kept too.
            self._carry_over(reading)
            return
        self._notices.withdraw("file")
        if result.settings is before:
            reading.work.data_stamp = reading.stamp
            if reading.asked:
                self._notices.mention(f"{name} has not changed.")
        elif reading.asked or not (result.lost or result.misfit):
            self._show(reading, before, result)
        else:
            self._notices.withdraw("opened")
            loss = result.misfit or f"Reloading it would remove {' and '.join(result.lost)}."
            text = f"{name} has changed on disk, and the earlier data stay open. {loss}"
            self._notices.tell("file", text, {"Reload": self.reload}, alarm=True)

    def _show(self, reading: _Reading, before: Settings, result: Reloaded) -> None:
        document, work, text = self._document, reading.work, f"{reading.table.name} was read again"
        line = reading.source.options.header_row
        moved = line and before.provenance and line != before.provenance.options.header_row
        if moved:
            text += f" from line {line}"
        if result.misfit:
            work = Work.opened(result.settings)
            # Another table is expected to have other columns.
            cause = "Choose the target and inputs under Data." if moved else result.misfit
            text += f", and the model was reset to a first guess. {cause}"
        elif result.lost:
            text += f". That removed {' and '.join(result.lost)}; Undo brings them back."
        else:
            text += ", with the same model."
        if work.saved == before and work.home is None:
            work.saved = result.settings
        work.data_stamp = reading.stamp
        document.open(result.settings, replace(document.look, selection=NO_ROWS), work)
        self._notices.tell("opened", text)

    def _refuse(self, work: Work, source: Provenance, error: Exception) -> None:
        if not isinstance(error, ValueError | MemoryError):
            raise error
        if work is self._document.work:
            self._notices.withdraw("opened")
            cause = str(error) or NO_MEMORY
            actions = answers_to(error, source, self.reload)
            actions["Import preview…"] = partial(self._review, source)
            self._notices.tell("file", f"The earlier data stay open. {cause}", actions, alarm=True)
