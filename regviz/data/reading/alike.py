"""New rows, read in the way that a model's training table was read.

The user's options come first, then what the new cells show beyond doubt, and then the conventions
of the training table.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from regviz.base.errors import RegvizError
from regviz.base.tasks import checkpoint
from regviz.data.conventions import Conventions
from regviz.data.reading.assembly import Written, chosen_kinds
from regviz.data.reading.formats.typed import typed_column
from regviz.data.reading.missing_codes import find_codes
from regviz.data.reading.notes import Notes
from regviz.data.reading.options import Origin, ReadOptions
from regviz.data.reading.reader import read_written
from regviz.data.reading.values.cells import Markers
from regviz.data.reading.values.columns import Interpreter
from regviz.data.reading.values.date_order import LATEST_YEAR
from regviz.data.reading.values.dates import proven_order
from regviz.data.reading.values.findings import Ambiguity, Changes, Trained
from regviz.data.reading.values.numerals import Style
from regviz.data.reading.values.percents import rescaled_as_trained
from regviz.data.reading.values.vocabulary import is_same_unit
from regviz.data.reading.values.words import as_series, word_column
from regviz.data.table import Column, Kind, Table


def written_alike(
    origin: Origin, options: ReadOptions, training: Table, needed: Collection[str]
) -> Written:
    """The layout is detected. If that misses a `needed` column, the training file's is tried."""
    usual = training.conventions
    as_trained = replace(
        options,
        delimiter=options.delimiter or usual.delimiter,
        header_row=usual.header_row if options.header_row is None else options.header_row,
    )
    encoded = replace(as_trained, encoding=options.encoding or usual.encoding)
    outcomes: list[Written | RegvizError] = []
    for attempt in dict.fromkeys([options, as_trained, encoded]):
        try:
            written = read_written(origin, attempt, usual)
        except RegvizError as refusal:
            outcomes.append(refusal)
            continue
        if all(name in written.cells for name in needed):
            return written
        outcomes.append(written)
    if isinstance(outcomes[0], RegvizError):
        raise outcomes[0]
    return outcomes[0]


def table_alike(
    written: Written, options: ReadOptions, training: Table, wanted: Collection[str]
) -> Table:
    """Those of the `wanted` columns that there are. No other column is interpreted."""
    reader, notes, columns = _Reader(written, options, training), Notes(), []
    doubts = list(written.doubts)
    for done, name in enumerate(wanted):
        checkpoint(done / len(wanted))
        if name in written.cells:
            column, said = reader.column(name)
            columns.append(replace(column, unit=column.unit or written.units.get(name)))
            notes.extend(said)
            for template, _, warning in said.column_warnings():
                if isinstance(template, Ambiguity):
                    cells, read = written.cells[name], partial(reader.read_again, name)
                    doubts += filter(None, [template.about(name, warning, cells, read)])
    if sentinels := next(find_codes(columns), None):
        notes.warn(sentinels.note)
    if not columns:
        # A model with no inputs still predicts for each row.
        rows = max(map(len, written.cells.values()), default=0)
        columns = [Column("", "number", np.zeros(rows))]
    every = (*written.notes, *notes.sentences())
    return Table(
        written.name, tuple(columns), every, conventions=training.conventions, doubts=tuple(doubts)
    )


def conformed(table: Table, training: Table, wanted: Collection[str]) -> Table:
    """A table that was read without regard to `training`, corrected as far as it still can be."""
    cells = {
        name: _cells_of(table[name])
        for name in wanted
        if name in table and _may_differ(table[name], training)
    }
    written = Written(table.name, {n: c for n, c in cells.items() if c is not None}, {}, Style())
    options = ReadOptions(missing=table.conventions.missing)
    again = table_alike(written, options, training, written.cells)
    columns = [
        replace(again[c.name], unit=again[c.name].unit or c.unit) if c.name in written.cells else c
        for c in table.columns
    ]
    doubts = [doubt for doubt in table.doubts if not set(doubt.columns) <= written.cells.keys()]
    return replace(again, columns=tuple(columns), doubts=(*again.doubts, *doubts))


def _may_differ(column: Column, training: Table) -> bool:
    same_kind = column.kind == training[column.name].kind
    percent = training.conventions.of(column.name).format == "percent"
    return bool(len(column.written) or training.conventions.missing or percent or not same_kind)


def _cells_of(column: Column) -> pl.Series | None:
    if len(column.written) == len(column.values):
        return as_series(column.written)
    values = pl.Series(column.values, nan_to_null=True)
    if column.kind in ("category", "text"):
        return as_series(column.levels).gather(values.cast(pl.Int64))
    return values if column.kind == "number" else None


class _Attempt(NamedTuple):
    column: Column
    notes: Notes


class _Reader:
    def __init__(self, written: Written, options: ReadOptions, training: Table) -> None:
        self._written, self._training = written, training
        self._usual: Conventions = training.conventions
        self._own_markers = Markers(options.missing)
        self._options = replace(options, missing=(*self._usual.missing, *options.missing))
        self._kinds, self._given = chosen_kinds(list(written.cells), options), options

    def read_again(self, name: str, changes: Changes) -> Column:
        options = replace(self._given, **changes)
        style = replace(self._written.style, chosen=options.decimal)
        reader = _Reader(replace(self._written, style=style), options, self._training)
        return reader.column(name).column

    def column(self, name: str) -> _Attempt:
        known = self._training[name]
        if name in self._kinds:
            return self._attempt(name, self._kinds[name])
        if known.kind in ("category", "text"):
            return self._levels(known)
        given = name in self._usual.kinds_given
        if given and (forced := self._attempt(name, known.kind)).column.valid:
            return forced
        detected = self._attempt(name, None)
        column = detected.column
        # Small numbers in place of dates are years, such as 2024.5.
        years = column.kind == "number" and not (np.abs(column.values) > LATEST_YEAR).any()
        if column.kind == known.kind or years:
            return detected
        forced = self._attempt(name, known.kind)
        return forced if forced.column.valid or (given and column.levels) else detected

    def _attempt(self, name: str, kind: Kind | None) -> _Attempt:
        conventions, written, notes = self._usual.of(name), self._written, Notes()
        style = replace(written.style, usual=conventions.decimal or self._usual.decimal)
        known = self._training[name]
        trained = None if known.levels else Trained(conventions, known.values)
        interpreter = Interpreter(self._options, style, notes, written.locate, trained)
        column = typed_column(name, written.cells[name], kind, interpreter, notes)
        if known.unit:
            # One cell in another unit is enough for the model to refuse the column.
            others = (s for s in interpreter.signs.get(name, ()) if not is_same_unit(s, known.unit))
            column = replace(column, unit=next(others, column.unit))
        if trained and column.kind == "number":
            signed = interpreter.conventions().of(name).format == "percent"
            in_workbook = style.typed and written.cells[name].dtype == pl.String
            shown = name in style.percent_columns
            given = self._options.percent
            column, note = rescaled_as_trained(
                column, trained, given, signed=signed, shown=shown, likely=in_workbook
            )
            if note:
                notes.merge(note, name)
        if column.kind != "date" or name not in interpreter.guessed:
            return _Attempt(column, notes)
        if (day_first := self._date_order(name)) is None:
            return _Attempt(column, notes)
        options, notes = replace(self._options, day_first=day_first), Notes()
        interpreter = Interpreter(options, style, notes, written.locate, trained)
        notes.merge(f"Read the {'day' if day_first else 'month'} first in {{}}.", name)
        return _Attempt(typed_column(name, written.cells[name], kind, interpreter, notes), notes)

    def _date_order(self, name: str) -> bool | None:
        """For a column that fits both orders."""
        usual = self._usual.of(name).day_first
        for other, cells in self._written.cells.items():
            proven = proven_order(cells) if cells.dtype == pl.String else None
            # A column that is written as it was in training shows no change of convention.
            if proven is not None and proven != self._usual.of(other).day_first:
                return proven
        return self._usual.day_first if usual is None else usual

    def _levels(self, known: Column) -> _Attempt:
        """Levels are matched as written, as 01 and NA must be; failing that, by value."""
        name, levels = known.name, as_series(known.levels)
        cells = self._written.cells[name]
        if cells.dtype == pl.String:
            cells = cells.str.strip_chars()
            is_level = cells.is_in(levels.implode()) & ~self._own_markers.is_added(cells)
            missing = Markers(self._options.missing).is_missing(cells) & ~is_level.fill_null(False)
            cells = cells.clone().scatter(missing.arg_true(), None)
            as_words = _Attempt(word_column(name, cells, "category"), Notes())
        else:
            as_words = self._attempt(name, "category")
        if set(as_words.column.levels) <= set(levels):
            return as_words
        by_value = self._attempt(name, None)
        whole = not by_value.column.levels and by_value.column.valid == as_words.column.valid
        if whole and set(by_value.column.as_category().levels) <= set(levels):
            return by_value
        return as_words
