"""Getting data in from files, pasted cells and examples, and saying what was assumed."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from regviz.analysis.selection.curves import studied_knob
from regviz.base.notes import routine_in, warnings_in
from regviz.base.words import listed
from regviz.data.generators import Generator
from regviz.data.reading.options import Pasted, ReadOptions
from regviz.data.table import Doubt, ReadingQuestion, Table
from regviz.features.bases.catalog import size_of
from regviz.gui.controllers.files.reloading import (
    Reloading,
    answers_to,
    stamp_of,
    with_changes,
)
from regviz.gui.controllers.teaching import Teaching
from regviz.gui.dialogs.file_dialogs import ANY_FILE, ask_to_open
from regviz.gui.dialogs.import_dialog import ImportDialog
from regviz.gui.preferences import Preferences
from regviz.gui.state.jobs import NO_MEMORY, LatestJobs
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.state.work import Stamp, Work
from regviz.gui.widgets.messages import Kind, Message
from regviz.gui.widgets.notices import Notices
from regviz.lessons.reading import TOML_SUFFIX
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Provenance, Settings
from regviz.project.format import SUFFIX
from regviz.workflow.examples import first_look
from regviz.workflow.opening import Opened, settings_for

if TYPE_CHECKING:
    from regviz.data.reading.reader import Preview

_GUESSED = {"target", "inputs", "by", "model", "basis", "categories", "loss"}


class Opening(QObject):
    """`parent` is the parent of its dialogs."""

    project_chosen = Signal(object, object)
    """The path of a file that is a project and not a table, and the model flags or None."""
    started_afresh = Signal()
    """Other data have opened with a model of their own."""

    def __init__(
        self,
        parent: QWidget,
        scheduler: FrameScheduler,
        teaching: Teaching,
        jobs: LatestJobs,
        notices: Notices,
        preferences: Preferences,
    ) -> None:
        super().__init__(parent)
        self._parent, self._document, self._teaching = parent, scheduler.document, teaching
        self._jobs, self._notices, self._preferences = jobs, notices, preferences
        self.reloading = Reloading(scheduler, jobs, notices, self.review)
        self._introduced_penalty = "none"
        self._document.edited.connect(self._move_on)
        self._document.changed.connect(self._follow_penalty)
        self._document.example_requested.connect(self.open_example)

    def ask(self) -> None:
        ask_to_open(self._parent, self._preferences, "Open", ANY_FILE, self.open_path)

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
        self.load(None, lambda: Opened(first_look(name)))

    def open(
        self, source: Provenance, options: dict[str, Any] | None = None, afresh: bool = False
    ) -> None:
        """`options` are model flags from the command line. `afresh` keeps nothing of the model."""
        path = source.origin
        if isinstance(path, Path) and path.suffix.lower() == SUFFIX:
            self.project_chosen.emit(path, options)
        elif isinstance(path, Path) and path.suffix.lower() == TOML_SUFFIX:
            self._teaching.open(path, partial(self._preferences.remember, path.absolute()))
        else:
            settings, work = self._document.accepted
            current = None if afresh or work.practice else settings
            self.load(source, lambda: settings_for(source, options or {}, current), options)

    def introduce(self, guess: str = "", notes: tuple[str, ...] = ()) -> None:
        """Say what was guessed about the data that have just been opened, and what to try."""
        self._introduced_penalty = self._document.settings.penalization.penalty
        if guess or notes:
            text = " ".join([guess, *routine_in(notes), _what_to_try(self._document.settings)])
            self._notices.tell("opened", text.strip(), warnings=warnings_in(notes))
        elif hint := _what_to_try(self._document.settings):
            self._notices.tell("try", hint)

    def make_way(self) -> None:
        """Before other data replace these."""
        self._teaching.leave()
        self._notices.withdraw("written")

    def review(self, source: Provenance | None = None) -> None:
        """Open the import preview, on the current data unless told otherwise."""
        settings = self._document.settings
        if (source := source or settings.provenance) is None:
            return
        current = source == settings.provenance and isinstance(settings.data.source, Table)
        notes = getattr(settings.data.source, "notes", ()) if current else ()
        origin = source.origin
        dialog = ImportDialog(_name(source), source.options, notes, self._parent)

        def look() -> None:
            work = partial(_preview, Provenance(origin, dialog.options))
            self._jobs.run("preview", "Reading", work, dialog.show_preview)

        dialog.changed.connect(look)
        dialog.finished.connect(lambda: self._jobs.cancel("preview"))
        read = self.reloading.reload if current else self.open
        dialog.accepted.connect(lambda: read(Provenance(origin, dialog.options)))
        look()
        dialog.open()

    def load(
        self,
        source: Provenance | None,
        read: Callable[[], Opened],
        options: dict[str, Any] | None = None,
    ) -> None:
        label = f"Reading {_name(source)}" if source else "Opening the example"
        refuse = partial(self._refuse, source, options)
        self._jobs.run("open", label, lambda: (stamp_of(source), read()), self._show, refuse)

    def _show(self, result: tuple[Stamp | None, Opened]) -> None:
        stamp, opened = result
        settings = opened.settings
        self.make_way()
        self._notices.withdraw("problem")
        earlier = self._document.look
        look = replace(earlier.for_other_data(), **opened.look)
        if opened.is_kept:
            look = replace(look, log_x=earlier.log_x, log_y=earlier.log_y)
        self._document.open(settings, look, Work.opened(settings, stamp))
        if opened.is_kept and settings.provenance:
            text = f"{settings.data.source.name} has the model’s columns, so the model is kept."
            start = partial(self.open, settings.provenance, afresh=True)
            self._notices.tell("opened", text, {"Start afresh": start})
        else:
            self.introduce(opened.guess, opened.notes)
        if not opened.is_kept:
            self.started_afresh.emit()
        if names := opened.replicates:
            text = f"{listed(names, 3)} look like replicates of one measurement."
            stack = partial(self._document.apply, {"stack": names})
            kind = _urgency_of(names, settings)
            self._notices.post("replicates", Message(kind, text, {"Stack them": stack}))
        if (source := settings.provenance) and isinstance(source.origin, Path):
            self._preferences.remember(source.origin)

    def _refuse(
        self, source: Provenance | None, options: dict[str, Any] | None, error: Exception
    ) -> None:
        if not isinstance(error, ValueError | MemoryError):
            raise error
        text, actions = str(error) or NO_MEMORY, {}
        if source:
            actions = answers_to(error, source, partial(self.open, options=options))
            actions["Import preview…"] = partial(self.review, source)
        if isinstance(error, ReadingQuestion):
            question = Message("question", "The file opens when you choose.", actions, (text,))
            self._notices.post("problem", question)
        else:
            self._notices.tell("problem", text, actions, alarm=True)

    def _move_on(self, fields: Collection[str]) -> None:
        """The hint stays while the user follows it, and goes with any other edit."""
        size = size_of(self._document.settings.features)
        if not fields or set(fields) - {"penalty", size and size.field}:
            self._notices.withdraw("try")
        if not fields or not _GUESSED.isdisjoint(fields):
            self._notices.withdraw("opened")
        if not fields:
            self._notices.withdraw("replicates")

    def _follow_penalty(self) -> None:
        """What was said about the penalty that the data opened with goes with that penalty."""
        if self._introduced_penalty not in ("none", self._document.settings.penalization.penalty):
            self._introduced_penalty = "none"
            self._notices.withdraw("try")
            self._notices.withdraw("opened")


def _urgency_of(replicates: Collection[str], settings: Settings) -> Kind:
    """To predict a replicate, or mostly from replicates, is seldom what is wanted.

    A few alike columns among many inputs are more likely to be inputs too.
    """
    inputs = settings.features.inputs
    among_inputs = sum(name in replicates for name in inputs)
    if settings.data.target in replicates or 2 * among_inputs >= len(inputs) > 0:
        return "warning"
    return "note" if among_inputs else "notice"


def _name(source: Provenance) -> str:
    return source.origin.name if isinstance(source.origin, Path) else "the pasted text"


def _preview(source: Provenance) -> "Preview":
    from regviz.data.reading.reader import preview

    return preview(source.origin, source.options)


def _what_to_try(settings: Settings) -> str:
    source, size = settings.data.source, size_of(settings.features)
    penalty = PENALTIES[settings.penalization.penalty]
    if isinstance(source, Generator) and not source.n:
        return "Click on the Fit plot to add points."
    if penalty.knob == "lam" and not penalty.slider.reads_in_df:
        effect = "drop terms" if penalty.selects else "shrink the coefficients"
        return f"Drag λ to the right to {effect}, and to the left to follow the data closely."
    if penalty.knob or not (size and studied_knob(settings)):
        return ""
    return f"Drag “{size.label}” to the right to overfit. Then press Lasso, and drag λ."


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
