"""Telling the user what was assumed when a table was read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

from PySide6.QtCore import QObject

from regviz.base.notes import routine_in, warnings_in
from regviz.base.words import counted
from regviz.data.table import Table
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.notices import Notices
from regviz.model.settings import Provenance

_NOTES_SHOWN = 2


class _Review(Protocol):
    def __call__(self, source: Provenance | None = None, *, ask: bool = True) -> None: ...


class TableNotes(QObject):
    """`review` opens the import preview, or reads the data again with other options."""

    def __init__(self, scheduler: FrameScheduler, notices: Notices, review: _Review) -> None:
        super().__init__(scheduler)
        self._scheduler, self._notices, self._review = scheduler, notices, review
        self._announced: object = None
        scheduler.arrived.connect(self._announce)

    def _announce(self) -> None:
        """Say what was assumed about a table, once it is the one on the screen."""
        frame = self._scheduler.frame
        assert frame is not None
        source = frame.fit.settings.data.source
        table = source if isinstance(source, Table) else None
        origin = frame.fit.settings.provenance
        if table is self._announced:
            return
        self._announced = table
        self._notices.withdraw("assumed")
        if table is None:
            return
        offers: dict[str, Callable[[], object]] = {}
        if origin:
            for line in table.other_tables:
                offers[f"Read the table at line {line}"] = partial(self._read_table, origin, line)
            offers["Import preview…"] = self._review
        suspected = [suspicion.note for suspicion in table.suspicions]
        if notes := [note for note in table.notes if note not in suspected]:
            routine = routine_in(notes)
            text = " ".join(routine[:_NOTES_SHOWN])
            if rest := routine[_NOTES_SHOWN:]:
                text += f" ({counted(len(rest), 'more note')}.)"
            self._notices.tell("assumed", text, offers, warnings=warnings_in(notes))

    def _read_table(self, source: Provenance, line: int) -> None:
        # The kinds were chosen by name, for the columns of the table that is open.
        options = replace(source.options, header_row=line, kinds=())
        self._review(replace(source, options=options), ask=False)
