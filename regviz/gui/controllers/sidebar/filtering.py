"""Checks a filter on a worker as it is typed, and counts the rows that it would keep."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from regviz.base.errors import RegvizError
from regviz.data.table import Table
from regviz.features.conditions import TRUE, parse_condition
from regviz.gui.panels.data_controls.filter_editor import FilterEditor
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.scheduler import FrameScheduler


class Filtering(QObject):
    def __init__(self, editor: FilterEditor, scheduler: FrameScheduler, jobs: LatestJobs) -> None:
        super().__init__(editor)
        self._editor, self._scheduler, self._jobs = editor, scheduler, jobs
        editor.typed.connect(self._check)

    def _check(self, text: str) -> None:
        self._jobs.cancel("filter")
        if text and (frame := self._scheduler.frame):
            table = frame.fit.sample.table
            show = partial(self._editor.show_count, rows=table.rows)
            self._jobs.run("filter", "", partial(_kept, text, table), show, self._refuse)

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, RegvizError):
            raise error
        self._editor.show_mistake(error)


def _kept(text: str, table: Table) -> int:
    return int(np.count_nonzero(parse_condition(text, table).evaluate() == TRUE))
