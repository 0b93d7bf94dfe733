"""Carrying the model, and what was done to the rows, over to a table that has been read again."""

from dataclasses import dataclass, replace

import numpy as np

from regviz.analysis.workspace import Workspace
from regviz.base.arrays import Ints
from regviz.base.errors import RegvizError
from regviz.data.table import Column, Table
from regviz.features.conditions import parse_condition
from regviz.features.formulas import numeric_names
from regviz.model.settings import NO_ROWS, Cells, Provenance, Settings
from regviz.workflow.edits import edited
from regviz.workflow.opening import opened_table
from regviz.workflow.parameter_edits import searched_again


@dataclass(frozen=True)
class Reloaded:
    settings: Settings
    lost: tuple[str, ...] = ()
    """What could not be carried over, such as "the exclusions"."""
    misfit: str = ""
    """Why the model does not apply to the new table. `settings` are then those of a new file."""


def reloaded(settings: Settings, table: Table, source: Provenance) -> Reloaded:
    """If the table is the same as before, the very same `settings` come back."""
    data, old = settings.data, settings.data.source
    assert isinstance(old, Table)
    if source == settings.provenance and _same_table(old, table):
        return Reloaded(settings)
    excluded = data.excluded if _same_rows(old, table, data.excluded.rows) else NO_ROWS
    moved_rows = np.array([row for row, _ in data.moved], np.intp)
    movable = _same_rows(old, table, moved_rows)
    moved = tuple(move for move in data.moved if movable and _applies(move[1], old, table))
    added = tuple(cells for cells in data.added if _applies(cells, old, table))
    kept = replace(
        settings.changed(source=table, excluded=excluded, moved=moved, added=added),
        provenance=source,
    )
    kept = kept.changed(parameters=searched_again(kept.features.parameters))
    kept, given_up = _without_what_is_gone(kept, table)
    try:
        Workspace().sample(kept)
    except RegvizError as error:
        return Reloaded(opened_table(table, {}, source).settings, misfit=str(error))
    changes = {
        "the exclusions": excluded is not data.excluded,
        "the points moved by hand": moved != data.moved,
        "the points added by hand": added != data.added,
    }
    return Reloaded(kept, (*given_up, *(what for what, lost in changes.items() if lost)))


def _without_what_is_gone(settings: Settings, table: Table) -> tuple[Settings, list[str]]:
    """The model does not need a filter, groups or an order that the table cannot give any more."""
    data = settings.data
    gone = {
        "where": ("the filter", data.where and not _is_condition(data.where, table)),
        "by": ("the groups", data.by and data.by not in table),
        "order": ("the order", data.order and data.order not in numeric_names(table)),
    }
    lost = {field: what for field, (what, is_gone) in gone.items() if is_gone}
    return edited(settings, dict.fromkeys(lost)) if lost else settings, list(lost.values())


def _is_condition(text: str, table: Table) -> bool:
    try:
        parse_condition(text, table)
    except RegvizError:
        return False
    return True


def _same_table(old: Table, new: Table) -> bool:
    return (old.name, old.names, old.notes) == (new.name, new.names, new.notes) and all(
        _same_meaning(a, b) and np.array_equal(a.values, b.values, equal_nan=True)
        for a, b in zip(old.columns, new.columns, strict=True)
    )


def _same_meaning(old: Column, new: Column) -> bool:
    return (old.kind, old.unit) == (new.kind, new.unit) and list(old.levels) == list(new.levels)


def _same_rows(old: Table, new: Table, rows: Ints) -> bool:
    """Whether these rows still hold the same numbers."""
    if len(rows) and rows.max() >= min(old.rows, new.rows):
        return False
    numeric = [c for c in old.columns if c.kind in ("number", "date") and c.name in new]
    return all(
        np.array_equal(c.values[rows], new[c.name].values[rows], equal_nan=True) for c in numeric
    )


def _applies(cells: Cells, old: Table, new: Table) -> bool:
    return all(
        name in old and name in new and _same_meaning(old[name], new[name]) for name, _ in cells
    )
