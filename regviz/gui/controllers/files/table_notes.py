"""Telling the user what was assumed when a table was read, and which of its values look wrong."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np
from PySide6.QtCore import QObject

from regviz.base.notes import routine_in, warnings_in
from regviz.base.words import counted
from regviz.data.table import Suspicion, Table, marker_text
from regviz.gui.controllers.selection import Selection
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.notices import Notices
from regviz.model.rows.sample import Sample
from regviz.model.settings import Provenance

_NOTES_SHOWN = 2


class _Review(Protocol):
    def __call__(self, source: Provenance | None = None, *, ask: bool = True) -> None: ...


class TableNotes(QObject):
    """`review` opens the import preview, or reads the data again with other options."""

    def __init__(
        self,
        scheduler: FrameScheduler,
        selection: Selection,
        jobs: LatestJobs,
        notices: Notices,
        review: _Review,
    ) -> None:
        super().__init__(scheduler)
        self._scheduler, self._selection, self._jobs = scheduler, selection, jobs
        self._notices, self._review = notices, review
        self._announced: object = None
        self._suspected: list[Suspicion] = []
        self._markers: tuple[str, ...] = ()
        scheduler.arrived.connect(self._announce)

    def _announce(self) -> None:
        """Say what was assumed about a table, once it is the one on the screen."""
        frame = self._scheduler.frame
        assert frame is not None
        source = frame.fit.settings.data.source
        table = source if isinstance(source, Table) else None
        used = set(frame.fit.sample.read)
        suspicions = [s for s in table.suspicions if s.concerns(used)] if table else []
        origin = frame.fit.settings.provenance
        codes = (code for s in suspicions for name, code in s.codes if name in used)
        markers = tuple(dict.fromkeys(map(marker_text, codes)))
        if (suspicions, markers) != (self._suspected, self._markers):
            self._suspected, self._markers = suspicions, markers
            self._notices.withdraw("suspected")
            if suspicions and not _are_excluded(suspicions, frame.fit.sample, used):
                notes = [suspicion.note for suspicion in suspicions]
                actions: dict[str, Callable[[], object]] = {}
                if origin and markers:
                    what = markers[0] if len(markers) == 1 else "them"
                    actions[f"Mark {what} as missing"] = partial(self._mark, origin, markers)
                actions["Exclude those rows"] = self._exclude_suspects
                if origin and markers:
                    actions["Set markers…"] = self._review
                self._notices.tell("suspected", "", actions, warnings=notes)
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

    def _mark(self, source: Provenance, markers: tuple[str, ...]) -> None:
        options = replace(source.options, missing=(*source.options.missing, *markers))
        self._review(replace(source, options=options), ask=False)

    def _read_table(self, source: Provenance, line: int) -> None:
        # The kinds were chosen by name, for the columns of the table that is open.
        options = replace(source.options, header_row=line, kinds=())
        self._review(replace(source, options=options), ask=False)

    def _exclude_suspects(self) -> None:
        """Only where the suspect value is in a column that the model uses."""
        assert self._scheduler.frame is not None
        sample, suspicions = self._scheduler.frame.fit.sample, self._suspected
        used = set(sample.read)
        self._notices.withdraw("suspected")
        self._jobs.run(
            "suspects",
            "Finding the rows",
            lambda: np.concatenate([s.rows_for(sample.table, used) for s in suspicions]),
            self._selection.exclude_rows,
        )


def _are_excluded(suspicions: list[Suspicion], sample: Sample, used: set[str]) -> bool:
    excluded = sample.data.excluded.rows
    return len(excluded) > 0 and all(
        np.isin(suspicion.rows_for(sample.table, used), excluded).all() for suspicion in suspicions
    )
