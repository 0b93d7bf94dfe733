"""Telling the user what was assumed when a table was read, and asking what was not clear."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from regviz.base.notes import routine_in, warnings_in
from regviz.data.table import Doubt, Table
from regviz.gui.controllers.files.opening import Opening
from regviz.gui.controllers.files.reloading import with_changes
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.messages import Kind, Message
from regviz.gui.widgets.notices import Notices


class TableNotes(QObject):
    def __init__(self, scheduler: FrameScheduler, notices: Notices, opening: Opening) -> None:
        super().__init__(scheduler)
        self._scheduler, self._notices = scheduler, notices
        self._review, self._reload = opening.review, opening.reloading.reload
        self._announced: object = None
        self._asked: Doubt | None = None
        scheduler.arrived.connect(self._announce)
        scheduler.arrived.connect(self._ask)

    def _ask(self) -> None:
        """Keep the first open question about the model's columns in sight, until it is answered."""
        assert self._scheduler.frame is not None
        fit = self._scheduler.frame.fit
        table, origin, doubt = fit.settings.data.source, fit.settings.provenance, None
        if origin and isinstance(table, Table) and table.doubts:
            doubt = table.doubt_about(set(fit.sample.read), writing=True)
        if doubt is self._asked:
            return
        self._asked = doubt
        self._notices.withdraw_question()
        if origin and doubt:
            choices = {
                label: partial(self._reload, with_changes(origin, changes))
                for label, changes in doubt.choices
            }
            other = {"Other…": self._review} if doubt.about_letters else {}
            self._notices.ask(doubt.question, {**choices, **other})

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
                other = with_changes(origin, {"header_row": line})
                offers[f"Read the table at line {line}"] = partial(self._reload, other)
            offers["Import preview…"] = self._review
        # These are said when a model uses the rows or the columns that they concern.
        later = [s.note for s in table.suspicions] + [d.warning for d in table.doubts if d.choices]
        if notes := [note for note in table.notes if note not in later]:
            text, warnings = " ".join(routine_in(notes)), tuple(warnings_in(notes))
            kind: Kind = "warning" if warnings else "notice" if table.other_tables else "note"
            self._notices.post("assumed", Message(kind, text, offers, warnings))
