"""Text files: detect the layout on the first lines, then read the rest block by block."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import islice

from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_CELL_BYTES
from regviz.base.tasks import checkpoint
from regviz.data.reading.assembly import READING_SHARE, TextCells, Written
from regviz.data.reading.formats.bulk import Bulk
from regviz.data.reading.layout.search import FirstRecords, Layout, first_records
from regviz.data.reading.layout.sieve import Sieve
from regviz.data.reading.notes import Notes
from regviz.data.reading.options import WHITESPACE, Origin, ReadOptions
from regviz.data.reading.store import Store
from regviz.data.reading.text.aligned import Aligned
from regviz.data.reading.text.dialect import SEP_LINE, Cropped, Dialect, choose_dialect
from regviz.data.reading.text.records import Delimited, Record, text_lines, without_mark
from regviz.data.reading.text.source import LineBlock, TextSource
from regviz.data.reading.values.cells import Markers
from regviz.data.reading.values.numerals import Style
from regviz.data.reading.values.words import as_series
from regviz.data.table import Table

_HEAD_BYTES = 2**18
_HEAD_LINES = 30
_ENOUGH_NUMERIC_LINES = 300
_LONGEST_PREAMBLE = 1_500
# The end of a file is read record by record, since a footer may look perfectly regular.
TAIL_BYTES = 2**14
# An irregular block is halved down to this size, so that one odd line costs little.
SMALLEST_BLOCK_BYTES = 2**18


class TextFile(TextCells):
    def __init__(
        self,
        origin: Origin,
        options: ReadOptions,
        head_only: bool,
        usual_encoding: str | None = None,
    ) -> None:
        self._options = options
        self._head_only = head_only
        self._source = TextSource(origin, options.encoding, usual_encoding)
        wanted = _HEAD_LINES + max(
            options.first_line, cells.top if (cells := options.cell_range) else 0
        )
        self._dialect: Delimited | Aligned = Delimited(options.delimiter)
        self._head, self._complete = self._source.head(_HEAD_BYTES, wanted)
        self._reads_to_end = self._complete or not head_only
        self._lines = text_lines(self._head)
        self.detected = replace(options, encoding=self._source.encoding, sheet=None)

    def cells(self, first: int, count: int) -> list[Record]:
        return list(islice(self._dialect.records(self._lines[first - 1 :], first), count))

    def read(self, name: str) -> Table:
        table = super().read(name)
        if not self._source.looks_wrong:
            return table
        letters = self._source.doubts({c.name: as_series(c.levels) for c in table.columns})
        return replace(table, doubts=(*letters, *table.doubts))

    def written(self, name: str) -> Written:
        written = super().written(name)
        if not self._source.looks_wrong:
            return written
        return replace(written, doubts=self._source.doubts(written.cells))

    def _cropped(self) -> Dialect:
        cells = self._options.cell_range
        return Cropped(self._dialect, cells.columns) if cells else self._dialect

    def _rows(self, layout: Layout, as_text: set[int], notes: Notes) -> Store:
        while True:
            body = _Body(self._cropped(), layout, self._options, as_text)
            if self._head_only:
                body.read([LineBlock(self._head, 1.0)], self._complete)
            else:
                with closing(self._source.blocks()) as blocks:
                    body.read(blocks, complete=True)
            if not body.store.demoted:
                break
            # Their earlier text is gone, so read the rows again.
            as_text |= body.store.demoted
        body.sieve.report(notes)
        self._source.report(notes)
        return body.store

    def _first_records(self, notes: Notes) -> FirstRecords:
        options, lines = self._options, self._lines
        if not any(line.strip() for line in lines) and self._complete:
            raise RegvizError("it is empty, so there are no rows of data.")
        declaration = lines[:1] if SEP_LINE.fullmatch(lines[0]) else []
        skipped, cells = max(len(declaration), options.first_line - 1), options.cell_range
        inside = lines[skipped : cells.bottom if cells else None]
        if cells and cells.top > skipped + 1:
            del inside[1 : cells.top - skipped - 1]
        headed = bool(options.header_row or (cells and options.header_row is None))
        judged = declaration + _first_lines(inside)
        self._dialect = choose_dialect(judged, options.delimiter, notes, headed)
        dialect = self._cropped()
        self.detected = replace(self.detected, delimiter=dialect.delimiter)

        def uncomment(record: Record) -> Record:
            return next(dialect.records([without_mark(record.text)], record.line))

        records = first_records(dialect.records(lines[skipped:], skipped + 1), options)
        return FirstRecords(records, dialect.delimiter == WHITESPACE, "line", uncomment)


def _first_lines(lines: Sequence[str]) -> list[str]:
    """Enough lines to get past a long preamble, and no more."""
    numeric = uncommented = 0
    for count, line in enumerate(lines):
        start = line.lstrip(' \t"+-')[:1]
        numeric += start.isdigit()
        uncommented += start not in ("", "#")
        if numeric > _ENOUGH_NUMERIC_LINES or uncommented > _LONGEST_PREAMBLE:
            return list(lines[:count])
    return list(lines)


def _up_to(last: int | None, blocks: Iterable[LineBlock]) -> Iterator[LineBlock]:
    """Yield the blocks as far as the line `last`, or all of them."""
    for data, progress in blocks:
        if last is not None:
            if (count := data.count(b"\n")) >= last:
                yield LineBlock(data[: len(data) - len(data.split(b"\n", last)[-1])], 1.0)
                return
            last -= count
        yield LineBlock(data, progress)


class _Body:
    """One pass over the rows."""

    def __init__(
        self, dialect: Dialect, layout: Layout, options: ReadOptions, as_text: set[int]
    ) -> None:
        self._dialect = dialect
        self._layout = layout
        style = Style(options.decimal, delimiter=dialect.delimiter)
        self.store = Store(layout.width, style, Markers(options.missing), as_text, "line")
        self.sieve = Sieve(layout)
        self._bulk = Bulk(dialect, layout, self.store)
        self._line = 1
        self._bottom = cells.bottom if (cells := options.cell_range) else None
        # Lines that begin with a quoted cell still open at the end of its block.
        self._open: list[str] = []

    def read(self, blocks: Iterable[LineBlock], complete: bool) -> None:
        held, done = b"", 0.0
        with ThreadPoolExecutor(2, "regviz-read") as workers:
            for data, progress in self._below_header(_up_to(self._bottom, blocks)):
                # A block waits until the next shows that it is not the one with the footer.
                if len(data) < TAIL_BYTES:
                    held += data
                    continue
                if not self.store.rows:
                    # The first rows decide how the others are parsed.
                    self._add(held)
                    held = b""
                if progress < 1:
                    self._bulk.start(data, workers)
                self._add(held)
                if self.sieve.next_table:
                    return
                checkpoint(READING_SHARE * done)
                if done:
                    self.store.expect(int(self.store.rows / done))
                held, done = data, progress
        cut = held.rfind(b"\n", 0, max(len(held) - TAIL_BYTES, 0)) + 1
        self._add(held[:cut])
        self._add_records(held[cut:], last=complete)

    def _below_header(self, blocks: Iterable[LineBlock]) -> Iterator[LineBlock]:
        for data, progress in blocks:
            start = 0
            while self._line < self._layout.start and start < len(data):
                start = data.index(b"\n", start) + 1
                self._line += 1
            yield LineBlock(data[start:], progress)

    def _add(self, data: bytes) -> None:
        if not data or self.sieve.next_table:
            return
        checkpoint()
        if not self._open and not self.sieve.undecided:
            count = self._bulk.add(data, self._line)
            if count:
                self._line += count
                return
        cut = data.rfind(b"\n", 0, len(data) // 2) + 1
        if cut and len(data) > SMALLEST_BLOCK_BYTES:
            self._add(data[:cut])
            self._add(data[cut:])
        else:
            self._add_records(data, last=False)

    def _add_records(self, data: bytes, last: bool) -> None:
        lines = self._open + text_lines(data)
        first = self._line - len(self._open)
        self._line, self._open = first + len(lines), []
        self.store.add_records(self.sieve.sift(self._closed_records(lines, first, last)))

    def _closed_records(self, lines: list[str], first: int, last: bool) -> Iterator[Record]:
        """Stop at a quoted cell that the next block may close, and keep its lines for that."""
        for record in self._dialect.records(lines, first):
            if record.unclosed and not last and not record.comment:
                rest = lines[record.line - first :]
                if sum(map(len, rest)) < MAX_CELL_BYTES:
                    self._open = rest
                    return
            yield record
