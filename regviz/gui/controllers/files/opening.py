"""Getting data in: files, pasted cells and examples; the import preview."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from regviz.base.notes import routine_in, warnings_in
from regviz.base.words import counted
from regviz.data.reading.options import Pasted, ReadOptions
from regviz.data.table import Suspicion, Table
from regviz.gui.controllers.files.reloading import Reloading, stamp_before_reading
from regviz.gui.dialogs.file_dialogs import TABLES_AND_PROJECTS, ask_to_open
from regviz.gui.dialogs.import_dialog import ImportDialog
from regviz.gui.state.work import Work
from regviz.model.settings import Provenance
from regviz.project.format import SUFFIX
from regviz.workflow.examples import example
from regviz.workflow.opening import Opened, settings_for

if TYPE_CHECKING:
    from regviz.data.reading.reader import Preview
    from regviz.gui.window import Window

_NOTES_SHOWN = 2


class Opening(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._jobs = window, window.jobs
        self._document = document = window.document
        self._notices, self._selection = window.notices, window.selection
        self._preferences = window.preferences
        self._announced: object = None
        self._suspected: list[Suspicion] = []
        self.reloading = Reloading(document, self._jobs, self._notices, self.review)
        document.arrived.connect(self._announce)
        document.edited.connect(self._move_on)

    def ask(self) -> None:
        ask_to_open(self._window, self._preferences, "Open", TABLES_AND_PROJECTS, self.open_path)

    def open_path(self, path: Path) -> None:
        self.open(Provenance(path, ReadOptions()))

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            self.open(Provenance(Pasted(text), ReadOptions()))
        else:
            self._notices.tell(
                "problem", "The clipboard holds no text. Copy some cells first.", alarm=True
            )

    def open_example(self, name: str) -> None:
        self.load(None, lambda: Opened(example(name)))

    def open(self, source: Provenance, options: dict[str, Any] | None = None) -> None:
        """`options` are model flags from the command line."""
        if isinstance(source.origin, Path) and source.origin.suffix.lower() == SUFFIX:
            self._window.projects.open(source.origin, options)
        else:
            self.load(source, lambda: settings_for(source, options or {}))

    def make_way(self) -> None:
        """Before other data replace these."""
        self._window.teaching.leave()
        self._notices.withdraw("written")

    def review(self, source: Provenance | None = None) -> None:
        """Open the import preview, on the current data unless told otherwise."""
        settings = self._document.settings
        if (source := source or settings.provenance) is None:
            return
        current = source == settings.provenance and isinstance(settings.data.source, Table)
        notes = getattr(settings.data.source, "notes", ()) if current else ()
        origin = source.origin
        dialog = ImportDialog(_name(source), source.options, notes, self._window)

        def look() -> None:
            self._jobs.run(
                "preview",
                "Reading",
                partial(_preview, Provenance(origin, dialog.options)),
                dialog.show_preview,
            )

        dialog.changed.connect(look)
        dialog.finished.connect(lambda: self._jobs.cancel("preview"))
        dialog.accepted.connect(
            lambda: (self.reloading.reload if current else self.open)(
                Provenance(origin, dialog.options)
            )
        )
        look()
        dialog.open()

    def load(self, source: Provenance | None, read: Callable[[], Opened]) -> None:
        def work() -> tuple[Work, tuple[str, ...]]:
            stamp, opened = stamp_before_reading(source), read()
            return Work.opened(opened.settings, stamp), opened.notes

        label = f"Reading {_name(source)}" if source else "Opening the example"
        self._jobs.run(
            "open", label, work, lambda found: self._show(*found), partial(self._refuse, source)
        )

    def _show(self, work: Work, notes: tuple[str, ...]) -> None:
        settings = work.project.settings
        self.make_way()
        self._document.open(settings, work=work)
        if notes:
            self._notices.tell("opened", " ".join(routine_in(notes)), warnings=warnings_in(notes))
        if (source := settings.provenance) and isinstance(source.origin, Path):
            self._preferences.remember(source.origin)

    def _refuse(self, source: Provenance | None, error: Exception) -> None:
        if not isinstance(error, ValueError | MemoryError):
            raise error
        actions = {"Import preview…": partial(self.review, source)} if source else {}
        self._notices.tell(
            "problem", str(error) or "There is not enough free memory.", actions, alarm=True
        )

    def _move_on(self, fields: Collection[str]) -> None:
        if not fields or "target" in fields or "inputs" in fields:
            self._notices.withdraw("opened")

    def _announce(self) -> None:
        """Say what was assumed about a table, once it is the one on the screen."""
        frame = self._document.frame
        assert frame is not None
        source = frame.fit.settings.data.source
        table = source if isinstance(source, Table) else None
        used = {frame.fit.sample.target.name, *frame.fit.sample.columns}
        suspicions = [s for s in table.suspicions if s.concerns(used)] if table else []
        if suspicions != self._suspected:
            self._suspected = suspicions
            self._notices.withdraw("suspected")
            if suspicions and not frame.fit.sample.data.excluded:
                notes = [suspicion.note for suspicion in suspicions]
                actions = {"Exclude those rows": self._exclude_suspects}
                if frame.fit.settings.provenance:
                    actions["Set markers…"] = self.review
                text = " ".join(routine_in(notes))
                self._notices.tell("suspected", text, actions, warnings=warnings_in(notes))
        if table is self._announced:
            return
        self._announced = table
        self._notices.withdraw("assumed")
        if table is None:
            return
        preview = {"Import preview…": self.review} if frame.fit.settings.provenance else {}
        suspected = [suspicion.note for suspicion in table.suspicions]
        if notes := [note for note in table.notes if note not in suspected]:
            routine = routine_in(notes)
            text = " ".join(routine[:_NOTES_SHOWN])
            if rest := routine[_NOTES_SHOWN:]:
                text += f" ({counted(len(rest), 'more note')}.)"
            self._notices.tell("assumed", text, preview, warnings=warnings_in(notes))

    def _exclude_suspects(self) -> None:
        """Only where the suspect value is in a column that the model uses."""
        assert self._document.frame is not None
        sample, suspicions = self._document.frame.fit.sample, self._suspected
        used = {sample.target.name, *sample.columns}
        self._notices.withdraw("suspected")
        self._jobs.run(
            "suspects",
            "Finding the rows",
            lambda: np.concatenate([s.rows_for(sample.table, used) for s in suspicions]),
            self._selection.exclude_rows,
        )


def _name(source: Provenance) -> str:
    return source.origin.name if isinstance(source.origin, Path) else "the pasted text"


def _preview(source: Provenance) -> "Preview":
    from regviz.data.reading.reader import preview

    return preview(source.origin, source.options)
