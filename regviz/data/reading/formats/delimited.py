"""Text files: detect the layout on the first lines, then read the rest block by block."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_CELL_BYTES
from regviz.base.tasks import checkpoint
from regviz.data.reading.assembly import READING_SHARE, assemble, needing_text
from regviz.data.reading.formats.bulk import Bulk
from regviz.data.reading.layout.search import FirstRecords, Layout, find_layout
from regviz.data.reading.layout.shape import take_sample
from regviz.data.reading.layout.sieve import Sieve
from regviz.data.reading.notes import Notes
from regviz.data.reading.options import WHITESPACE, Origin, ReadOptions
from regviz.data.reading.store import Store
from regviz.data.reading.text.dialect import SEP_LINE, Dialect, choose_dialect
from regviz.data.reading.text.records import Record, text_lines, without_mark
from regviz.data.reading.text.source import LineBlock, TextSource
from regviz.data.reading.values.markers import Markers
from regviz.data.reading.values.numerals import Style
from regviz.data.reading.written import Written, from_store
from regviz.data.table import Table

_HEAD_BYTES = 2**18
_HEAD_LINES = 30
_ENOUGH_NUMERIC_LINES = 300
_LONGEST_PREAMBLE = 1_500
# The end of a file is read record by record, since a footer may look perfectly regular.
TAIL_BYTES = 2**14
# An irregular block is halved down to this size, so that one odd line costs little.
SMALLEST_BLOCK_BYTES = 2**18


class TextFile:
    """`detected` gathers the options in effect as they become known, even if reading then fails."""

    sheets: tuple[str, ...] = ()

    def __init__(self, origin: Origin, options: ReadOptions, head_only: bool) -> None:
        self._options = options
        self._head_only = head_only
        self._source = TextSource(origin, options.encoding)
        wanted = _HEAD_LINES + (options.header_row or 0)
        self._head, self._complete = self._source.head(_HEAD_BYTES, wanted)
        self._lines = text_lines(self._head)
        self.detected = replace(options, encoding=self._source.encoding, sheet=None)

    def raw(self, count: int) -> list[str]:
        return self._lines[:count]

    def read(self, name: str) -> Table:
        notes = Notes()
        dialect, layout = self._detect(notes)
        store = self._rows(dialect, layout, needing_text(layout, self._options), notes)
        table, decimal, day_first = assemble(name, layout, store, self._options, notes)
        self.detected = replace(self.detected, decimal=decimal, day_first=day_first)
        return table

    def written(self, name: str) -> Written:
        notes = Notes()
        dialect, layout = self._detect(notes)
        store = self._rows(dialect, layout, set(range(layout.width)), notes)
        return from_store(name, layout, store, notes)

    @property
    def guessed_encoding(self) -> bool:
        """Whether the text that has been read so far is not UTF-8 and names no encoding."""
        return self._source.guessed

    def _rows(self, dialect: Dialect, layout: Layout, as_text: set[int], notes: Notes) -> Store:
        while True:
            body = _Body(dialect, layout, self._options, as_text)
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
        encoding = self._source.encoding.capitalize()
        if self._source.looks_wrong:
            notes.warn(
                f"The text was read as {encoding}, and its letters may be wrong. "
                "Set the encoding with --encoding, or in the import preview."
            )
        elif self._source.guessed:
            notes.add(
                f"The text was read as {encoding}. "
                "If letters look wrong, set the encoding with --encoding."
            )
        if self._source.dropped_nuls:
            notes.warn(
                "Ignored NUL bytes in the text, which may be a sign of damage. If it is UTF-16 "
                "with no byte-order mark, set --encoding to utf-16-le or utf-16-be."
            )
        return body.store

    def _detect(self, notes: Notes) -> tuple[Dialect, Layout]:
        options, lines = self._options, self._lines
        if not any(line.strip() for line in lines) and self._complete:
            raise RegvizError("it is empty, so there are no rows of data.")
        declaration = lines[:1] if SEP_LINE.fullmatch(lines[0]) else []
        skipped = max(len(declaration), (options.header_row or 1) - 1)
        judged = _first_lines(lines[skipped:])
        dialect = choose_dialect(
            declaration + judged, options.delimiter, notes, bool(options.header_row)
        )
        self.detected = replace(self.detected, delimiter=dialect.delimiter)

        def uncomment(record: Record) -> Record:
            return next(dialect.records([without_mark(record.text)], record.line))

        records = take_sample(dialect.records(lines[skipped:], skipped + 1))
        sample = FirstRecords(records, dialect.delimiter == WHITESPACE, "line", uncomment)
        layout = find_layout(sample, options.header_row, notes)
        self.detected = replace(self.detected, header_row=layout.header.line)
        return dialect, layout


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
        # Lines that begin with a quoted cell still open at the end of its block.
        self._open: list[str] = []

    def read(self, blocks: Iterable[LineBlock], complete: bool) -> None:
        held, done = b"", 0.0
        with ThreadPoolExecutor(2, "regviz-read") as workers:
            for data, progress in self._below_header(blocks):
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
