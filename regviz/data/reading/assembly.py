"""Columns of cells to a finished table: names, kinds, identifiers and notes."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from regviz.base.errors import RegvizError
from regviz.base.tasks import checkpoint, interruptible
from regviz.data.reading.identifiers import is_identifier
from regviz.data.reading.layout.header import distinct_names
from regviz.data.reading.layout.search import NO_ROWS, Layout
from regviz.data.reading.missing_codes import find_codes
from regviz.data.reading.notes import Notes, quote
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.store import Store
from regviz.data.reading.totals import find_totals
from regviz.data.reading.values.columns import DATE_NAME, Interpreter
from regviz.data.reading.values.dates import proven_order
from regviz.data.reading.written import without_margins
from regviz.data.table import Column, Kind, Suspicion, Table, suggest

# Reading the cells takes this share of the progress bar, and interpreting them the rest.
READING_SHARE = 0.9
# Up to this many cells are interpreted before anyone could want to cancel.
_QUICK_ROWS = 200_000


def chosen_kinds(names: Sequence[str], options: ReadOptions) -> dict[str, Kind]:
    for name, _ in options.kinds:
        if name not in names:
            raise RegvizError(
                f"it has no column {quote(name)} to set the kind of. {suggest(name, names)}"
            )
    return dict(options.kinds)


def needing_text(layout: Layout, options: ReadOptions) -> set[int]:
    """The columns whose text matters even if it is all plain numbers."""
    names = distinct_names(layout.header.names, Notes())
    kinds = chosen_kinds(names, options)
    return {
        index
        for index, name in enumerate(names)
        if kinds.get(name, "number") != "number" or DATE_NAME.fullmatch(name)
    }


def assemble(
    name: str, layout: Layout, store: Store, options: ReadOptions, notes: Notes
) -> tuple[Table, str, bool | None]:
    """The table, and the decimal mark and the date order that its cells have settled."""
    if not store.rows:
        raise RegvizError(NO_ROWS)
    header = layout.header
    names = distinct_names(header.names, notes)
    kinds = dict(options.kinds)
    interpreter = Interpreter(options, store.style, notes, store.locate)
    if options.day_first is None:
        orders = set(map(proven_order, store.first_texts())) - {None}
        interpreter.day_first = orders.pop() if len(orders) == 1 else None
    columns = []
    for index, label in enumerate(names):
        checkpoint(READING_SHARE + (1 - READING_SHARE) * index / len(names))
        cells = store.take(index)
        if isinstance(cells, pl.Series):
            interpret = partial(interpreter.text, label, cells, kinds.get(label))
            column = interruptible(interpret) if len(cells) > _QUICK_ROWS else interpret()
        else:
            column = interpreter.numbers(label, cells)
        if label not in kinds and _is_empty(column):
            column = replace(column, kind="text")
        # A unit found in the cells, such as hours for 12:30, is the one that the values are in.
        columns.append(replace(column, unit=column.unit or header.units[index]))
    written = header.names if header.line else names
    kept = without_margins(header.names, lambda index: _is_empty(columns[index]), store.style)
    table = finish(name, columns[kept.start : kept.stop], written[kept.start :], notes, interpreter)
    return table, interpreter.decimal or ".", interpreter.day_first


def finish(
    name: str,
    columns: Sequence[Column],
    written: Sequence[str],
    notes: Notes,
    interpreter: Interpreter,
) -> Table:
    """Mark identifiers by the names as `written`, and point out suspicious rows."""
    columns = [
        replace(column, identifier=True) if is_identifier(column, written[i], i) else column
        for i, column in enumerate(columns)
    ]
    suspicions = find_suspicions(columns, interpreter.totals)
    for suspicion in suspicions:
        notes.add(suspicion.note)
    said, conventions = notes.sentences(), interpreter.conventions()
    doubted, others = notes.doubted(), tuple(notes.other_tables)
    doubts = interpreter.doubts(columns)
    return Table(
        name, tuple(columns), said, tuple(suspicions), doubted, conventions, others, doubts
    )


def find_suspicions(columns: Sequence[Column], labelled: Collection[int]) -> list[Suspicion]:
    """Return the rows that may be no observations. The `labelled` rows are called totals."""
    return [*find_totals(columns, labelled), *find_codes(columns)]


def _is_empty(column: Column) -> bool:
    # The first cell spares most columns the count.
    return bool(np.isnan(column.values[0])) and not column.valid
