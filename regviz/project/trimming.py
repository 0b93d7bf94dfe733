"""A lesson as its readers get it: without the columns, rows and levels that no step uses.

An unused row or level is emptied and keeps its place. So row numbers, random folds, held-out rows
and the colours of groups stay as they were.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from regviz.analysis.assumptions.serial import series
from regviz.analysis.hand_fit import LEVEL
from regviz.analysis.workspace import Workspace
from regviz.base.arrays import Ints, Mask
from regviz.base.memo import lazy
from regviz.base.studies import Studies, Study
from regviz.base.tasks import checkpoint
from regviz.base.words import counted, listed
from regviz.data.row_names import naming_column
from regviz.data.table import Column, Suspicion, Table
from regviz.export.pictures.sheet import page_figure
from regviz.features.conditions import TRUE
from regviz.figures.catalog import PLOTS
from regviz.figures.core.description import Points
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import AxisStyle
from regviz.figures.explore.fit_plot import ALONG
from regviz.figures.topics import stored_plots
from regviz.model.rows.sample import TEST
from regviz.model.rows.splits import training_codes
from regviz.model.settings import NO_ROWS, Cells, Data, RowSet, Settings, row_set
from regviz.project.lesson import Lesson, StepView
from regviz.workflow.examples import EXAMPLES

T = TypeVar("T")
_MOST_LISTED = 12
_NAMING_ROWS = {"residuals", "residuals-input", "qq", "leverage"}
_NOTE = "The rows that no step of this lesson uses are empty. They count as filtered out."


class Usage:
    """What the fits and plots of a lesson read from one table."""

    def __init__(self, table: Table) -> None:
        self.table, self.columns = table, set[str]()
        self.rows: Mask = np.zeros(table.rows, bool)
        self.levels = set[tuple[str, int]]()
        """Each is a column and a code that the settings name, whether or not a row has it."""


class WithoutStudies(Studies):
    """Runs nothing slow, for a fit or a plot that is only to be checked."""

    def follow(self, study: Study[T]) -> T | None:
        return None


def usages(lesson: Lesson, workspace: Workspace) -> dict[Table, Usage]:
    """Return the usage of each table. Generated data and the public examples have none."""
    usage_of = dict[Table, Usage]()
    for view in lesson.views:
        for settings in fits_of(view):
            if isinstance(table := settings.data.source, Table) and not _is_example(table):
                _add_fit(usage_of.setdefault(table, Usage(table)), settings, workspace)
    for view in lesson.views:
        _add_plots(usage_of, view, workspace)
    return usage_of


def without_naming_filters(lesson: Lesson, workspace: Workspace) -> Lesson:
    """Replace each filter that reads a column of names by the rows that it leaves out.

    Otherwise the file would need every name. A filter stays if a task is to change it.
    """
    if any(
        s.goal and s.goal.settings.data.where != s.start.settings.data.where for s in lesson.steps
    ):
        return lesson
    # Sets of rows compare by identity, so fits with one filter must share one set.
    left_out = dict[object, RowSet]()

    def changed(settings: Settings) -> Settings:
        settings, data = replace(settings, pins=tuple(map(changed, settings.pins))), settings.data
        if not (data.where and isinstance(table := data.source, Table)):
            return settings
        condition, names = workspace.sample(settings).condition, naming_column(table)
        if not (condition and names and names.name in condition.inputs):
            return settings
        rows = np.flatnonzero(condition.evaluate()[: table.rows] != TRUE)
        withheld = row_set(np.union1d(rows, data.withheld.rows))
        withheld = left_out.setdefault((table, data.where, data.withheld), withheld)
        return replace(settings, data=replace(data, where=None, withheld=withheld))

    return lesson.with_each_model(changed)


def fits_of(view: StepView) -> tuple[Settings, ...]:
    return view.settings, *view.settings.pins


def describe_contents(lesson: Lesson) -> str:
    """Tell the author which of their own data the lesson's file holds."""
    sentences = []
    workspace = Workspace(WithoutStudies())
    for table, usage in usages(without_naming_filters(lesson, workspace), workspace).items():
        names = listed([name for name in table.names if name in usage.columns], _MOST_LISTED)
        kept = np.count_nonzero(usage.rows)
        share = "all" if kept == table.rows else f"{kept:,} of"
        sentences.append(f"{names} in {share} {counted(table.rows, 'row')} of {table.name}")
    return f"The file holds {'; and '.join(sentences)}." if sentences else ""


def _is_example(table: Table) -> bool:
    return any((table.name, table.notes) == (e.title, (e.credit,)) for e in EXAMPLES.values())


def _add_fit(usage: Usage, settings: Settings, workspace: Workspace) -> None:
    table, data, sample = usage.table, settings.data, workspace.sample(settings)
    named = *sample.read, *settings.features.inputs, *settings.features.adjust
    usage.columns.update(name for name in named if name in table)
    usage.rows |= sample.roles[: table.rows] >= TEST
    usage.levels.update(sample.condition.levels if sample.condition else ())
    if data.split and data.added:
        usage.levels.update((data.split, code) for code in training_codes(table[data.split]))
    for cells in data.added:
        usage.levels.update((n, int(code)) for n, code in cells if n in table and table[n].levels)


def _add_plots(usage_of: dict[Table, Usage], view: StepView, workspace: Workspace) -> None:
    """Add what only the plots read: names of rows, an order in time, and excluded points."""
    plots = [
        name for name in view.plots or stored_plots(view.topic, view.settings) if name in PLOTS
    ]
    for settings in fits_of(view):
        if not isinstance(table := settings.data.source, Table) or table not in usage_of:
            continue
        usage, excluded = usage_of[table], settings.data.excluded.rows
        if settings is view.settings:
            time = series(workspace.sample(settings)).column if "autocorrelation" in plots else None
            label = view.look.label if _NAMING_ROWS.intersection(plots) else None
            usage.columns.update(name for name in (label, time) if name and name in table)
        if not usage.rows[excluded := excluded[excluded < table.rows]].all():
            scene = Scene(workspace.fit(view.settings, whole=False), view.look, workspace)
            drawn = np.concatenate([NO_ROWS.rows, *_crosses(scene, plots)])
            usage.rows[np.intersect1d(excluded, drawn)] = True


def _crosses(scene: Scene, plots: list[str]) -> Iterator[Ints]:
    """Yield the excluded rows that are in view."""
    for name in plots:
        figure = page_figure(name, scene)
        for mark in (*figure.marks, *(mark for tile in figure.tiles for mark in tile.marks)):
            if isinstance(mark, Points) and mark.shape == "cross" and mark.rows is not None:
                yield mark.rows[np.isfinite(mark.x + mark.y)]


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

    return lesson.with_each_view(trim_view)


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
