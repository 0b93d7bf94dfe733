"""Connects the column of controls to the document: edits one way, settings the other."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer

from regviz.base.errors import Question, RegvizError
from regviz.data.formula_parser import FormulaError
from regviz.data.sampling import sampled
from regviz.data.summary import Thumbnail, histogram, scatter
from regviz.data.table import Column, Table
from regviz.features.conditions import TRUE, parse_condition
from regviz.features.formulas import numeric_names, parse
from regviz.gui.panels.section import State
from regviz.gui.panels.sidebar import Sidebar
from regviz.gui.state.jobs import NO_MEMORY, LatestJobs, on_refusal
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.state.work import Work
from regviz.gui.widgets.notices import Notices
from regviz.gui.widgets.thumbnails import ThumbnailDelegate
from regviz.model.losses.catalog import KNOBS
from regviz.model.rows.derived import with_derived
from regviz.model.settings import Settings
from regviz.workflow.edits import edited
from regviz.workflow.fit_as_truth import fit_as_truth

_ROWS = 5000


class SidebarController(QObject):
    def __init__(
        self, sidebar: Sidebar, scheduler: FrameScheduler, jobs: LatestJobs, notices: Notices
    ) -> None:
        super().__init__(sidebar)
        document = scheduler.document
        self._sidebar, self._document = sidebar, document
        self._scheduler, self._notices, self._jobs = scheduler, notices, jobs
        self._edited: set[str] = set()
        for section in sidebar.sections:
            section.edited.connect(self._edit)
            section.dragging.connect(document.set_dragging)
            section.refused.connect(document.refuse)
        lists = sidebar.data.columns.thumbnails
        _Thumbnails(lists["target"], lambda column, _: histogram(column), scheduler, jobs)
        _Thumbnails(lists["inputs"], scatter, scheduler, jobs)
        sidebar.data.rows.filter.typed.connect(self._check_filter)
        sidebar.data.truth_requested.connect(self._make_truth)
        document.truth_requested.connect(self._make_truth)
        document.stack_requested.connect(self._stack)
        document.changed.connect(self._show_request)
        scheduler.plots_changed.connect(self._show_state)
        scheduler.arrived.connect(self._show_state)
        document.edited.connect(self._move_on)
        document.looked.connect(lambda: notices.withdraw("problem"))
        document.refused.connect(partial(report_problem, sidebar, notices, retry=document.retry))

    def _edit(self, changes: dict[str, Any]) -> None:
        before = self._document.settings
        self._document.apply(changes)
        if self._document.settings is before:
            # Going back to the value in use changes nothing, but it does correct a mistake.
            self._move_on(changes.keys())

    def _check_filter(self, text: str) -> None:
        """Count the rows that a filter would keep, on a worker, as it is typed."""
        self._jobs.cancel("filter")
        if text and (frame := self._scheduler.frame):
            editor, table = self._sidebar.data.rows.filter, frame.fit.sample.table
            count = partial(_count_kept, text, table)
            show = partial(editor.show_count, rows=table.rows)
            self._jobs.run("filter", "", count, show, on_refusal(editor.show_mistake))

    def _make_truth(self) -> None:
        """As other work, so that saving it cannot overwrite the project with the data."""

        def show(settings: Settings) -> None:
            self._document.open(settings, work=Work.opened(settings))
            self._notices.mention(
                "The fit is now the truth, and these data are generated from it. Undo goes back."
            )

        scene = self._scheduler.scene()
        self._jobs.run("truth", "Making the truth", lambda: fit_as_truth(scene().fit), show)

    def _stack(self, names: tuple[str, ...]) -> None:
        document, before = self._document, self._document.settings

        def show(settings: Settings) -> None:
            if document.settings == before:
                document.open(settings)
            elif document.settings.data.source is before.data.source:
                # The user has gone on working meanwhile, and those edits must be kept too.
                self._stack(names)

        work = partial(edited, before, {"stack": names}, "window")
        refuse = on_refusal(lambda error: document.refused.emit(error, ("stack",)))
        self._jobs.run("stack", "Stacking the columns", work, show, refuse)

    def _move_on(self, fields: Collection[str]) -> None:
        """The user has asked for something else, so earlier refusals no longer apply."""
        self._edited = set(fields)
        self._sidebar.move_on(fields)
        self._notices.withdraw("problem")

    def _show_request(self) -> None:
        """In a drag the frame is about to come, and showing each state twice would delay it."""
        if not self._document.dragging:
            self._show_state()

    def _show_state(self) -> None:
        """Controls that a drag does not concern wait for its end."""
        settings, frame = self._document.settings, self._scheduler.frame
        dragged = self._edited if self._document.dragging else None
        if dragged and dragged <= {"lam", "size", "df"}:
            self._sidebar.penalty.follow(State(settings, frame), frame)
        elif dragged and dragged <= set(KNOBS):
            for section in (self._sidebar.loss, self._sidebar.penalty):
                section.follow(State(settings, frame), frame)
        elif not (dragged and dragged <= {"moved", "added"}):
            self._sidebar.show_state(settings, frame)


def _count_kept(text: str, table: Table) -> int:
    return int(np.count_nonzero(parse_condition(text, table).evaluate() == TRUE))


def report_problem(
    sidebar: Sidebar,
    notices: Notices,
    error: Exception,
    fields: Collection[str] = (),
    retry: Callable[[Mapping[str, Any]], None] | None = None,
) -> None:
    """A refusal appears beside its cause. Anything else is a fault, for the exception hook.

    `retry` asks again for what was refused, with the changes of the error's remedy.
    """
    if not isinstance(error, RegvizError | MemoryError):
        raise error
    message, actions = NO_MEMORY, {}
    if isinstance(error, RegvizError):
        message = str(error)
        remedies = error.choices if isinstance(error, Question) else filter(None, [error.remedy])
        if retry:
            actions = {remedy.label: partial(retry, remedy.changes) for remedy in remedies}
    if not sidebar.show_problem(message, fields, actions):
        notices.tell("problem", message, actions, alarm=True)


class _Thumbnails(QObject):
    """It computes the small plots of a list on a worker. `draw` gets a column and the target."""

    def __init__(
        self,
        delegate: ThumbnailDelegate,
        draw: Callable[[Column, Column], Thumbnail],
        scheduler: FrameScheduler,
        jobs: LatestJobs,
    ) -> None:
        super().__init__(delegate)
        self._delegate, self._draw, self._scheduler, self._jobs = delegate, draw, scheduler, jobs
        self._topic = f"thumbnails {id(self)}"
        self._columns: tuple[Table, Column] | None = None
        self._wanted: set[str] = set()
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._compute)
        delegate.wanted.connect(self._want)
        scheduler.arrived.connect(self._follow)

    def _follow(self) -> None:
        assert self._scheduler.frame is not None
        sample = self._scheduler.frame.fit.sample
        if (sample.table, sample.response) != self._columns:
            self._columns = sample.table, sample.response
            self._jobs.cancel(self._topic)
            self._wanted = set()
            self._delegate.clear()

    def _want(self, name: str) -> None:
        if name not in self._wanted:
            self._wanted.add(name)
            self._timer.start()

    def _compute(self) -> None:
        if self._columns is not None:
            work = partial(self._drawn, *self._columns, tuple(self._wanted))
            self._jobs.run(self._topic, "", work, self._show)

    def _drawn(
        self, table: Table, target: Column, names: tuple[str, ...]
    ) -> dict[str, Thumbnail | None]:
        few = sampled(replace(table, columns=(target,)), _ROWS).columns[0]
        columns = {name: _sampled_column(table, name) for name in names}
        return {name: self._draw(c, few) if c else None for name, c in columns.items()}

    def _show(self, thumbnails: dict[str, Thumbnail | None]) -> None:
        self._wanted -= thumbnails.keys()
        self._delegate.add(thumbnails)


def _sampled_column(table: Table, name: str) -> Column | None:
    """A list also has formulas, and entries that are not columns at all."""
    if name in table:
        return sampled(replace(table, columns=(table[name],)), _ROWS).columns[0]
    try:
        formula = parse(name, numeric_names(table))
    except FormulaError:
        return None
    used = replace(table, columns=tuple(table[x] for x in formula.inputs))
    return with_derived(sampled(used, _ROWS), {name: formula})[name]
