"""Computes the small plots in the lists of columns, on a worker, when they come into sight."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer

from regviz.data.formula_parser import FormulaError
from regviz.data.sampling import sampled
from regviz.data.table import Column, Table
from regviz.data.thumbnails import Thumbnail
from regviz.features.formulas import numeric_names, parse
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.thumbnails import ThumbnailDelegate
from regviz.model.rows.derived import with_derived

_ROWS = 5000


class Thumbnails(QObject):
    """`draw` is given a column and the target."""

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
