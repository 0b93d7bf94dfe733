"""From a file to the settings that the window opens it with, or keeps when it is read again."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from regviz.analysis.selection.curves import MOST_SWEPT_TERMS
from regviz.analysis.workspace import Workspace
from regviz.base.arrays import Ints
from regviz.base.errors import RegvizError
from regviz.base.words import listed
from regviz.data.stacking import find_replicates, stacked
from regviz.data.table import Column, Table
from regviz.features.conditions import parse_condition
from regviz.features.formulas import numeric_names
from regviz.model.rows.categories import grouping_columns
from regviz.model.settings import DEFAULT_FOLDS, NO_ROWS, Cells, Data, Provenance, Settings
from regviz.workflow.column_traits import ColumnTraits, column_traits
from regviz.workflow.edits import edited
from regviz.workflow.first_model import first_model, first_target, guess_note
from regviz.workflow.in_use import all_inputs
from regviz.workflow.options import texts
from regviz.workflow.parameter_edits import searched_again
from regviz.workflow.play import as_polynomial, has_log_doses
from regviz.workflow.request import request
from regviz.workflow.rules.decisions import coded_kinds
from regviz.workflow.rules.edit import Edit

# A polynomial opens with its error at every degree, which takes long on more rows than these.
_MOST_ROWS_SWEPT_UNASKED = 20_000


@dataclass(frozen=True)
class Opened:
    settings: Settings
    notes: tuple[str, ...] = ()
    guess: str = ""
    """Says that the model is a guess, if it is."""
    look: dict[str, Any] = field(default_factory=dict)
    """The fields of the look that these data need."""
    replicates: tuple[str, ...] = ()
    """Columns that the user may want to stack."""
    is_kept: bool = False
    """Whether the model is that of the data that were open before."""


def settings_for(
    source: Provenance, options: dict[str, Any], current: Settings | None = None
) -> Opened:
    """With no options, the `current` model of a table is kept if it can be fitted to the file."""
    table = read_source(source)
    if isinstance(source.origin, Path):
        source = replace(source, origin=source.origin.absolute())
    if current and isinstance(current.data.source, Table) and not options:
        with suppress(RegvizError):
            kept = on_other_table(current, table, source)
            _ = Workspace().reduced(kept).train
            return Opened(kept, is_kept=True)
    return opened_table(table, options, source)


def on_other_table(settings: Settings, table: Table, source: Provenance) -> Settings:
    """Return the model for other rows, without the pins and what was done to single rows."""
    old = settings.data.source
    # The kinds that the user gave to columns are a part of the model.
    if isinstance(old, Table):
        given = (x for x in old.conventions.kinds_given if x in old and x in table)
        kinds = {x: old[x].kind for x in given} | dict(source.options.kinds)
        source = replace(source, options=replace(source.options, kinds=tuple(kinds.items())))
        if any(table[name].kind != kind for name, kind in kinds.items()):
            table = read_source(source)
    return settings.changed(
        source=stacked(table, settings.data.stack),
        provenance=source,
        parameters=searched_again(settings.features.parameters),
        excluded=NO_ROWS,
        withheld=NO_ROWS,
        moved=(),
        added=(),
        pins=(),
    )


def opened_table(table: Table, options: dict[str, Any], source: Provenance | None = None) -> Opened:
    opened = _with_guessed_target(table, options, source) if options else _guessed(table, source)
    if not opened.settings.data.stack:
        opened = replace(opened, replicates=find_replicates(table))
    is_log = has_log_doses(opened.settings, _traits_of_inputs(table, opened.settings))
    return replace(opened, look={"log_x": True}) if is_log else opened


def _traits_of_inputs(table: Table, settings: Settings) -> ColumnTraits:
    """Of the first ones only, because among more no trait changes how the table opens."""
    names = [name for name in all_inputs(settings) if name in table][:MOST_SWEPT_TERMS]
    return column_traits(replace(table, columns=tuple(table[name] for name in names)))


def _guessed(table: Table, source: Provenance | None) -> Opened:
    settings = replace(first_model(table), provenance=source)
    guess, inputs = guess_note(settings), list(settings.features.inputs)
    if coded := coded_kinds(Edit(settings, {}, "window"), inputs):
        basis = "linear" if coded == inputs else settings.features.basis
        settings = settings.changed(categories=tuple(coded), basis=basis)
        guess += f" Taken as categories, since they hold codes: {listed(coded)}."
    if table.rows <= _MOST_ROWS_SWEPT_UNASKED and settings.penalization.penalty == "none":
        settings = settings.changed(**as_polynomial(settings, _traits_of_inputs(table, settings)))
    if settings.penalization.penalty != "none":
        # A λ that the window chose later would count as an unsaved change.
        settings = Workspace().fit(settings).settings
    return Opened(settings, guess=guess)


def with_options(settings: Settings, options: dict[str, Any]) -> Opened:
    """Model flags mean in the window what they mean to `regviz fit`."""
    if not options:
        return Opened(settings)
    asked = request(settings, options, Workspace())
    return Opened(asked.settings, asked.notes)


def _with_guessed_target(
    table: Table, options: dict[str, Any], source: Provenance | None
) -> Opened:
    """Any other guess would change what the user's options mean."""
    taken = set(texts("x", options.get("x", ())))
    taken |= {value for value in options.values() if isinstance(value, str)}
    bare = Settings(Data(table, target="", cv=DEFAULT_FOLDS), provenance=source)
    if options.keys() & {"y", "stack"}:
        return with_options(bare, options)
    target = first_target(table, taken)
    guess = f"Predicting “{target}” is only a first guess. Change it under Data."
    return replace(with_options(bare, options | {"y": target}), guess=guess)


def read_source(source: Provenance) -> Table:
    from regviz.data.reading.reader import read

    return read(source.origin, source.options)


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
    try:
        as_read, table = table, stacked(table, data.stack)
    except RegvizError as error:
        return Reloaded(opened_table(table, {}, source).settings, misfit=str(error))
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
        return Reloaded(opened_table(as_read, {}, source).settings, misfit=str(error))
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
        "by": ("the groups", any(x not in table for x in grouping_columns(data))),
        "subject": ("the subject", data.subject and data.subject not in table),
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
