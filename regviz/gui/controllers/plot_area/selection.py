"""What the user does to rows: selecting, excluding, and moving their points by hand."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from regviz.base.arrays import Ints
from regviz.figures.core.description import Box, Figure
from regviz.gui.state.document import Document
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.views.picking import Pick
from regviz.model.rows import point_edits
from regviz.model.rows.point_edits import restore_rows
from regviz.model.settings import NO_ROWS, Cells, Data, RowSet


class Selection:
    def __init__(self, document: Document, scheduler: FrameScheduler, jobs: LatestJobs) -> None:
        self._document, self._scheduler, self._jobs = document, scheduler, jobs

    def select(self, rows: RowSet) -> None:
        self._document.set_look(selection=rows)

    def clear(self) -> None:
        self._document.set_look(selection=NO_ROWS, term=None)

    def toggle_group(self, group: str) -> None:
        self._document.set_look(group=None if group == self._document.look.group else group)

    def click(self, pick: Pick | None, adding: bool) -> None:
        document = self._document
        if pick is not None and pick.row is not None:
            rows, row = document.look.selection.rows, np.array([pick.row])
            self._jobs.run(
                "selection",
                "Selecting",
                lambda: RowSet(np.setxor1d(rows, row) if adding else row),
                self.select,
            )
        elif pick is not None and pick.term is not None and self._scheduler.frame is not None:
            names = self._scheduler.frame.fit.design.names
            name = names[pick.term] if pick.term < len(names) else None
            document.set_look(term=None if name == document.look.term else name)
        elif pick is not None and pick.group is not None:
            self.toggle_group(pick.group)
        elif not adding:
            self.clear()

    def enclose(self, figure: Figure, box: Box) -> None:
        if (find := figure.rows_in) is not None:
            self._jobs.run("selection", "Selecting", lambda: RowSet(find(box)), self.select)

    def exclude(self) -> None:
        self.exclude_rows(self._document.look.selection.rows)

    def exclude_rows(self, rows: Ints) -> None:
        """Points that were added by hand are deleted instead."""
        if len(rows):
            self._change(lambda data, total: point_edits.delete_points(data, total, rows))

    def restore(self) -> None:
        """The selected rows, or all if none is selected."""
        rows = self._document.look.selection.rows
        self._change(
            lambda data, _: {
                "excluded": restore_rows(data.excluded.rows, rows) if len(rows) else NO_ROWS
            }
        )

    def move_point(self, row: int, x: float, y: float) -> None:
        # The row may have gone since it was taken hold of, as by an undo.
        if (cells := self._cells(x, y)) and row < self._total():
            self._document.edit(
                **point_edits.move_point(self._document.settings.data, self._total(), row, cells)
            )

    def add_point(self, x: float, y: float) -> None:
        if cells := self._cells(x, y):
            self._document.edit(added=(*self._document.settings.data.added, cells))

    def delete_point(self, row: int) -> None:
        self.exclude_rows(np.array([row]))

    def _cells(self, x: float, y: float) -> Cells:
        frame = self._scheduler.frame
        figure = frame.figures.get("fit") if frame and self._shows_the_data else None
        return figure.cells_at(x, y) if figure and figure.cells_at else ()

    @property
    def _shows_the_data(self) -> bool:
        """While other data are on their way, the rows in the picture are not theirs."""
        frame, source = self._scheduler.frame, self._document.settings.data.source
        return frame is not None and frame.fit.sample.data.source == source

    def _total(self) -> int:
        """The rows that the newest settings have, which the picture may not show yet."""
        frame, data = self._scheduler.frame, self._document.settings.data
        assert frame is not None
        return frame.fit.sample.table.rows - len(frame.fit.sample.data.added) + len(data.added)

    def _change(self, rule: Callable[[Data, int], dict[str, Any]]) -> None:
        document, data = self._document, self._document.settings.data
        if not self._shows_the_data:
            return

        def apply(changes: dict[str, Any]) -> None:
            if document.settings.data == data:
                document.set_look(selection=NO_ROWS)
                document.edit(**changes)

        self._jobs.run("exclusion", "Updating the rows", partial(rule, data, self._total()), apply)
