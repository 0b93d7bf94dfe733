"""Blocks of regular lines, handed to polars.

This is only ever a shortcut: a block with anything unusual in it is turned down, and goes through
`records` and `sieve` instead.
"""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from typing import NamedTuple

import numpy as np
import polars as pl

from regviz.data.reading.layout.search import Layout
from regviz.data.reading.store import Store
from regviz.data.reading.text.aligned import Aligned, squeeze
from regviz.data.reading.text.dialect import Cropped, Dialect
from regviz.data.reading.text.records import COMMENT_MARK, CR, LF, NO_DELIMITER, QUOTE
from regviz.data.reading.values.cells import VALUES, Cell, classify

Columns = list[pl.Series]


class _Plan(NamedTuple):
    """Which columns polars is to parse as numbers, each with its word for a missing value."""

    plain: dict[int, str | None]
    mark: str | None


_ALL_TEXT = _Plan({}, ".")
_MOST_COLUMNS_JUDGED = 8


class Bulk:
    """Adds to one store. Only the thread that reads the file may call it."""

    def __init__(self, dialect: Dialect, layout: Layout, store: Store) -> None:
        shifted = isinstance(dialect, Cropped) and dialect.columns.start > 0
        dialect = dialect.whole if isinstance(dialect, Cropped) else dialect
        self._delimiter = dialect.delimiter or NO_DELIMITER
        self._spaced = isinstance(dialect, Aligned)
        by_position = isinstance(dialect, Aligned) and (dialect.phrases or dialect.stamps)
        self._possible = self._delimiter.isascii() and not (by_position or shifted)
        self._layout = layout
        self._store = store
        self._started: list[tuple[bytes, _Plan, Future[Columns | None]]] = []

    def start(self, data: bytes, workers: Executor) -> None:
        """Begin on a block that will be added next but one, to keep every core busy meanwhile."""
        if self._possible and (plan := self._plan()).plain:
            future = workers.submit(self._parse, data, plan)
            self._started = [*self._started[-1:], (data, plan, future)]

    def add(self, data: bytes, line: int) -> int:
        """Add the lines, the first of which is `line`, and count them. 0 if they are irregular."""
        if not self._possible:
            return 0
        if (plan := self._plan()).plain:
            early = [job for block, old, job in self._started if block is data and old == plan]
            columns = early[0].result() if early else self._parse(data, plan)
            if columns and self._store.add_parsed(columns, range(line, line + len(columns[0]))):
                return len(columns[0])
        if (columns := self._parse(data, _ALL_TEXT)) and not self._has_names(columns):
            self._store.add_text(pl.concat(columns), range(line, line + len(columns[0])))
            return len(columns[0])
        return 0

    def _plan(self) -> _Plan:
        store = self._store
        return _Plan({index: store.null_words.get(index) for index in store.plain}, store.mark)

    def _parse(self, data: bytes, plan: _Plan) -> Columns | None:
        """Numbers and stripped text, or None. Changes nothing, so any thread may call it."""
        if self._spaced:
            data = squeeze(data)
        if b'"' in data and not _has_regular_quotes(data, self._delimiter):
            return None
        # polars would unpack bytes that happen to start as a compressed stream does.
        guarded = data[:1] in b"x(\x1f\xef"
        try:
            frame = pl.read_csv(
                b"\n" + data if guarded else data,
                has_header=False,
                skip_lines=int(guarded),
                separator=self._delimiter,
                schema={
                    str(index): pl.Float64 if index in plan.plain else pl.String
                    for index in range(self._layout.width)
                },
                null_values={str(i): word for i, word in plan.plain.items() if word} or None,
                decimal_comma=plan.mark == ",",
            )
        except pl.exceptions.PolarsError:
            return None
        columns = frame.get_columns()
        if not len(frame) or not self._is_rectangular(data, columns):
            return None
        # With decimal commas polars takes points as well, and would read 1.234 too small.
        if plan.mark != "." and b"." in data and _count_outside_text(data, ".", columns):
            return None
        if len(plan.plain) < len(columns):
            columns = frame.with_columns(pl.col(pl.String).str.strip_chars()).get_columns()
        return columns if self._are_all_rows(columns) else None

    def _is_rectangular(self, data: bytes, columns: Columns) -> bool:
        """One line a row, and no short ones, which polars pads without a word."""
        rows = len(columns[0])
        if b'"' in data and data.count(b"\n") != rows:
            return False
        if not columns[-1].has_nulls():
            return True
        return _count_outside_text(data, self._delimiter, columns) == rows * (len(columns) - 1)

    def _has_names(self, columns: Columns) -> bool:
        """Whether some line has different words where the rows have values, as a header does."""
        judged = self._layout.shape.value_columns[:_MOST_COLUMNS_JUDGED]
        if not judged:
            return False
        frame = pl.DataFrame([columns[0].alias("first"), *(columns[index] for index in judged)])
        for name in reversed(frame.columns[1:]):
            frame = frame.filter(~pl.col(name).str.contains(r"^\W{0,3}\d").fill_null(False))
        corners = [record.cells[0] for record in self._layout.header_rows]
        if frame["first"].is_in(corners).any():
            return True
        return len(judged) > 1 and any(
            len({cell for cell in cells if classify(cell or "") is Cell.WORD}) > 1
            for cells in frame.drop("first").unique().iter_rows()
        )

    def _are_all_rows(self, columns: Columns) -> bool:
        """No comments, repeated headers, blank rows or lone headings."""
        first = columns[0]
        if first.dtype != pl.String and not first.has_nulls():
            return True
        empty = _is_empty(first)
        if first.dtype == pl.String:
            if first.str.contains(COMMENT_MARK).any():
                return False
            if self._layout.shape.value_columns[:1] == (0,) and len(columns) > 1:
                # A word alone in its row is a heading, where the rows start with a number.
                empty = ~first.str.contains(r"^[-+]?[0-9.,]+$").fill_null(False)
        for record in self._layout.header_rows:
            cells = zip(columns, record.cells, strict=False)
            named = [(column, name) for column, name in cells if name][:2]
            if any(classify(name) in VALUES for _, name in named):
                # The header of another table may have other years after the same first name.
                del named[1:]
            if all(column.dtype == pl.String and (column == name).any() for column, name in named):
                return False
        for column in columns[1:]:
            if not empty.any():
                break
            empty &= _is_empty(column)
        return not empty.any()


def _count_outside_text(data: bytes, character: str, columns: Sequence[pl.Series]) -> int:
    texts = (column for column in columns if column.dtype == pl.String)
    inside = sum(int(text.str.count_matches(character, literal=True).sum()) for text in texts)
    return data.count(character.encode()) - inside


def _is_empty(column: pl.Series) -> pl.Series:
    return (column == "").fill_null(True) if column.dtype == pl.String else column.is_null()


def _has_regular_quotes(data: bytes, delimiter: str) -> bool:
    """Whether every quoted cell opens at its start, closes at its end and doubles those within."""
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == QUOTE)
    if len(quotes) % 2:
        return False
    allowed = np.zeros(256, bool)
    allowed[[ord(delimiter), LF, CR, QUOTE]] = True
    # The block ends with a line feed, which is what a quote at its very start finds before it.
    return bool(allowed[codes[quotes[::2] - 1]].all() and allowed[codes[quotes[1::2] + 1]].all())
