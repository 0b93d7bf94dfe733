"""A lesson as its readers get it: without the columns, rows and levels that no step uses.

An unused row or level is emptied and keeps its place. So row numbers, random folds, held-out rows
and the colours of groups stay as they were.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regviz.analysis.hand_fit import LEVEL
from regviz.analysis.workspace import Workspace
from regviz.base.memo import lazy
from regviz.base.tasks import checkpoint
from regviz.data.table import Column, Suspicion, Table
from regviz.figures.core.scene import Look
from regviz.figures.core.styles import AxisStyle
from regviz.figures.explore.fit_plot import ALONG
from regviz.model.settings import Cells, Data, Settings, row_set
from regviz.project.lesson import Lesson, StepView
from regviz.project.usage import Usage, WithoutStudies, fits_of, usages, without_naming_filters

_NOTE = "The rows that no step of this lesson uses are empty. They count as filtered out."


def trim(lesson: Lesson) -> Lesson:
    """Return the lesson with only what its steps use. Every step keeps its numbers."""
    workspace = Workspace(WithoutStudies())
    lesson = without_naming_filters(lesson, workspace)
    trimmers = {
        table: _Trimmer(usage, lesson, workspace)
        for table, usage in usages(lesson, workspace).items()
    }

    def trimmer_of(settings: Settings) -> "_Trimmer | None":
        source = settings.data.source
        return trimmers.get(source) if isinstance(source, Table) else None

    def trim_fit(settings: Settings) -> Settings:
        # The provenance of pasted cells is their whole text.
        settings = replace(settings, provenance=None, pins=tuple(map(trim_fit, settings.pins)))
        return trimmer.settings(settings) if (trimmer := trimmer_of(settings)) else settings

    def trim_view(view: StepView) -> StepView:
        look = trimmer.look(view.look) if (trimmer := trimmer_of(view.settings)) else view.look
        return replace(view, settings=trim_fit(view.settings), look=look)

    steps = (
        replace(step, start=trim_view(step.start), goal=step.goal and trim_view(step.goal))
        for step in lesson.steps
    )
    return replace(lesson, steps=tuple(steps))


class _Trimmer:
    """Trims one table, and removes the traces of its unused parts from settings and looks."""

    def __init__(self, usage: Usage, lesson: Lesson, workspace: Workspace) -> None:
        self._usage, self._workspace, whole = usage, workspace, usage.table
        fits = (settings for view in lesson.views for settings in fits_of(view))
        self._fits = [settings for settings in fits if settings.data.source is whole]
        self._unused = set(whole.names) - usage.columns
        self._withheld = row_set(np.flatnonzero(~usage.rows))
        # Sets of rows compare by identity, so fits that shared one must still share it.
        self._excluded = {
            stored: row_set(np.setdiff1d(stored.rows, self._withheld.rows))
            for stored in {settings.data.excluded for settings in self._fits}
        }
        self._own_withheld = {
            stored: row_set(np.union1d(stored.rows, self._withheld.rows))
            for stored in {settings.data.withheld for settings in self._fits}
        }
        columns = tuple(self._column(c) for c in whole.columns if c.name in usage.columns)
        read_as = whole.conventions
        conventions = replace(
            read_as,
            columns=tuple(entry for entry in read_as.columns if entry[0] in usage.columns),
            kinds_given=tuple(name for name in read_as.kinds_given if name in usage.columns),
            sheet=None,
        )
        notes, suspicions = (_NOTE,) if self._withheld else (), tuple(self._suspicions())
        self._table = Table(whole.name, columns, notes, suspicions, conventions=conventions)

    def settings(self, settings: Settings) -> Settings:
        choice = settings.penalization
        choice = replace(choice, unpenalized=tuple(filter(self._is_term, choice.unpenalized)))
        return replace(settings, data=self._data(settings.data), penalization=choice)

    def look(self, look: Look) -> Look:
        """Forget the choices that were made for an earlier model, and name what is now unused."""

        def unless_unused(name: str | None, prefix: str = "") -> str | None:
            return None if name and name.removeprefix(prefix) in self._unused else name

        def if_term(name: str | None) -> str | None:
            return name if name and self._is_term(name) else None

        return replace(
            look,
            label=unless_unused(look.label),
            input=unless_unused(look.input),
            second_input=unless_unused(look.second_input),
            fit_view=unless_unused(look.fit_view, ALONG),
            forecast=look.forecast if look.forecast and unless_unused(look.forecast[0]) else None,
            held=self._cells(look.held),
            term=if_term(look.term),
            second_term=if_term(look.second_term),
            guess=look.guess
            and tuple(
                entry for entry in look.guess if entry[0] == LEVEL or self._is_term(entry[0])
            ),
            group=look.group if look.group and look.group in self._groups else None,
            styles=tuple(
                (plot, replace(style, x=self._axis(style.x), y=self._axis(style.y)))
                for plot, style in look.styles
            ),
        )

    def _column(self, column: Column) -> Column:
        checkpoint()
        values = np.where(self._usage.rows, column.values, np.nan)
        levels = column.levels
        if levels:
            is_used = np.zeros(len(levels), bool)
            is_used[values[~np.isnan(values)].astype(np.intp)] = True
            is_used[[code for name, code in self._usage.levels if name == column.name]] = True
            levels = tuple(
                level if used else "" for level, used in zip(levels, is_used, strict=True)
            )
        return replace(column, values=values, levels=levels, written=())

    def _suspicions(self) -> Iterator[Suspicion]:
        """Yield those with a row that is kept, which some steps may fit and others leave out."""
        table, kept = self._usage.table, self._usage.rows
        for suspicion in table.suspicions:
            rows = suspicion.rows_for(table, self._usage.columns)
            if (rows := rows[kept[rows]]).size:
                codes = self._cells(suspicion.codes)
                codes = tuple(
                    (name, x) for name, x in codes if (table[name].values[rows] == x).any()
                )
                yield replace(suspicion, note="", rows=rows, codes=codes)

    def _data(self, data: Data) -> Data:
        kept = self._usage.rows
        return replace(
            data,
            source=self._table,
            withheld=self._own_withheld[data.withheld],
            excluded=self._excluded[data.excluded],
            moved=tuple(
                (row, self._cells(cells) if kept[row] else ()) for row, cells in data.moved
            ),
            added=tuple(map(self._cells, data.added)),
        )

    def _cells(self, cells: Cells) -> Cells:
        return tuple(cell for cell in cells if cell[0] not in self._unused)

    def _axis(self, style: AxisStyle) -> AxisStyle:
        """Drop a style that was chosen while the axis showed a column that is now unused."""
        names = sorted(self._usage.table.names, key=len, reverse=True) if style.measures else []
        named = re.findall(
            rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", style.measures or ""
        )
        return style if self._unused.isdisjoint(named) else AxisStyle()

    def _is_term(self, name: str) -> bool:
        return name.replace(" ", "") in self._terms

    @lazy
    def _terms(self) -> set[str]:
        """The terms and category inputs of all the fits, without spaces."""
        designs = (self._workspace.reduced(settings).design for settings in self._fits)
        names = (name for design in designs for name in (*design.names, *design.categories))
        return {name.replace(" ", "") for name in names}

    @lazy
    def _groups(self) -> set[str]:
        groupings = (self._workspace.sample(settings).group_levels for settings in self._fits)
        return {level for grouping in groupings if grouping for level in grouping.levels}
