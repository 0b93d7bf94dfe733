"""Which columns, rows and levels of its tables a lesson uses."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from regviz.analysis.diagnostics.serial import series
from regviz.analysis.workspace import Workspace
from regviz.base.arrays import Ints, Mask
from regviz.base.studies import Studies, Study
from regviz.base.words import counted, listed
from regviz.data.row_names import naming_column
from regviz.data.table import Table
from regviz.export.pictures.plan import page_figure
from regviz.features.conditions import TRUE
from regviz.figures.catalog import PLOTS
from regviz.figures.core.description import Points
from regviz.figures.core.scene import Scene
from regviz.figures.topics import stored_plots
from regviz.model.rows.sample import TEST
from regviz.model.rows.splits import training_codes
from regviz.model.settings import NO_ROWS, RowSet, Settings, row_set
from regviz.project.lesson import Lesson, StepView
from regviz.workflow.examples import EXAMPLES

T = TypeVar("T")
_MOST_LISTED = 12
_NAMING_ROWS = {"residuals", "residuals-input", "qq", "leverage"}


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
