"""Where the table lies in a file or sheet.

Rows of numbers are easier to recognise than headers, so the search starts inside the table and
climbs until it meets a record that names the columns.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_CELL_BYTES, MAX_COLUMNS
from regviz.data.reading.layout.header import (
    Header,
    exported_header,
    is_units_row,
    read_header,
    stacks_on,
    with_index_names,
)
from regviz.data.reading.layout.roles import Roles
from regviz.data.reading.layout.shape import (
    Shape,
    counts_columns,
    has_values,
    is_remark,
    main_run,
    take_sample,
)
from regviz.data.reading.notes import Notes, numbered, quote
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.text.records import Record, oversized_cell, unclosed_quote
from regviz.data.reading.values.cells import Cell, classify

NO_ROWS = "it has no rows of data."
_MOST_HEADER_ROWS = 4
# How many records that are neither rows nor names may lie between the two.
_MOST_MISSES = 3
# Fewer rows of numbers than this, above the table, are taken for metadata.
_FEWEST_ROWS_ABOVE = 3


@dataclass(frozen=True)
class Layout:
    """Rows begin at line `start`. `header_rows` are the records that `header` was read from.

    `preamble` holds the titles, comments and metadata above them. `commented` says that the
    header was written as a comment, and `bounded` that the user gave the range of the table.
    """

    start: int
    shape: Shape
    header: Header
    header_rows: tuple[Record, ...]
    preamble: tuple[Record, ...]
    first_row: Record
    commented: bool
    bounded: bool

    @property
    def width(self) -> int:
        return len(self.header.names)


@dataclass(frozen=True)
class FirstRecords:
    """The first records of a file, from the header row on if one was given.

    `place` is what messages call a line. `uncomment` splits a comment as if it were not one.
    """

    records: Sequence[Record]
    spaced: bool = False
    place: str = "line"
    uncomment: Callable[[Record], Record] = lambda record: record


def first_records(records: Iterable[Record], options: ReadOptions) -> list[Record]:
    """Return enough of the records to find the layout, from the range only if there is one."""
    if (cells := options.cell_range) is None:
        return take_sample(records)
    inside = takewhile(lambda record: record.line <= (cells.bottom or record.line), records)
    wanted = (r for r in inside if r.line >= cells.top or r.line == options.header_row)
    if sample := take_sample(dropwhile(lambda record: record.blank, wanted)):
        return sample
    raise RegvizError(f"the range {cells} holds no cells. Set another range.")


def find_layout(sample: FirstRecords, options: ReadOptions, notes: Notes) -> Layout:
    records, place, header_row = sample.records, sample.place, options.header_row
    if (bounded := options.range is not None) and header_row is None:
        header_row = records[0].line
    for record in records:
        if len(record.cells) > MAX_COLUMNS:
            raise RegvizError(
                f"{place} {record.line} has {len(record.cells):,} columns, and the limit is "
                f"{MAX_COLUMNS:,}. Keep fewer columns, or set the delimiter."
            )
        if len(record.text) >= MAX_CELL_BYTES and max(map(len, record.cells)) >= MAX_CELL_BYTES:
            raise oversized_cell(f"{place} {record.line}")
    if header_row and (not records or records[0].blank):
        raise RegvizError(f"{place} {header_row} is empty. Set another header row.")
    search = _Search(sample, skip=1 if header_row else 0)
    block, first = exported_header(records, search.shape) or (
        search.chosen() if header_row else search.detected()
    )
    if header_row == 0 and bounded:
        first = 0
    elif header_row == 0 and block and not search.is_comment(block[0]):
        first = search.index_of(block[0])
    block = [] if header_row == 0 else block
    rows = [record for record in records[first:] if not record.blank and not record.comment]
    if not rows:
        raise RegvizError(NO_ROWS)
    if block and block[-1].unclosed:
        raise unclosed_quote(block[-1])
    above = [record for record in records if record.line < (block or rows)[0].line]
    preamble = tuple(record for record in above if not record.blank)
    if earlier := _earlier_table(above, sample.spaced):
        notes.other_table(
            f"Read the table that starts at {place} {(block or rows)[0].line}, and left out "
            f"another table above it, at {place} {earlier}.",
            earlier,
        )
    elif preamble:
        _note_preamble(preamble, place, notes)
    if header_row is None and not block:
        notes.add(
            "Found no header, so the columns are numbered. "
            "If it has one, set the header row (--header-row)."
        )
    elif options.header_row is None and search.is_doubtful(block, bounded):
        notes.warn(
            f"Took {place} {block[-1].line} ({quote(block[-1].shown)}) for column names. "
            "If it is not, set the header row (--header-row; 0 for none) or the cells (--range)."
        )
    header = read_header(block, rows, search.shape, place, notes)
    start, commented = records[first].line, bool(block) and search.is_comment(block[0])
    return Layout(start, search.shape, header, tuple(block), preamble, rows[0], commented, bounded)


def header_among(records: Sequence[Record], spaced: bool) -> list[Record]:
    """The header of the main table in these records. It is empty if there is none."""
    if not any(has_values(record) and not record.comment for record in records):
        return []
    return _Search(FirstRecords(records, spaced), skip=0).detected()[0]


def _earlier_table(above: Sequence[Record], spaced: bool) -> int | None:
    """The line of a header among the skipped records that has full rows of values under it."""
    run, shape = main_run(above, spaced)
    rows = [above[index] for index in run if not is_remark(above[index])]
    if sum(shape.match(row).values > 1 for row in rows) < _FEWEST_ROWS_ABOVE:
        return None
    block = header_among(above, spaced)
    return block[0].line if block and not shape.match(block[0]).values else None


def _note_preamble(above: Sequence[Record], place: str, notes: Notes) -> None:
    lines = range(above[0].line, above[-1].line + above[-1].lines)
    # A ruled line would say nothing about what was skipped.
    worded = next((r for r in above if any(map(str.isalnum, r.shown))), above[0])
    notes.add(
        f"Skipped {numbered(place, lines)} above the table, "
        f"{'starting' if worded is above[0] else 'such as'} {quote(worded.shown)}."
    )


class _Search:
    """Both searches give the records of the header, and the index of the first one below it."""

    def __init__(self, sample: FirstRecords, skip: int) -> None:
        self._records = sample.records
        self._uncomment = sample.uncomment
        header = sample.records[0] if skip else None
        run, self.shape = main_run(sample.records[skip:], sample.spaced, header)
        if not run or not self.shape.used:
            raise RegvizError(NO_ROWS)
        self._run = [index + skip for index in run]
        self._roles = Roles(self._records, [self._records[i] for i in self._run], self.shape)

    def chosen(self) -> tuple[list[Record], int]:
        """The header starts at the first record, and only its depth is in question."""
        commented = self._records[0].comment
        top = [
            self._uncomment(record) if commented and record.comment else record
            for record in self._records[:_MOST_HEADER_ROWS]
        ]
        depth = 1
        while depth < len(top) and self._continues(top[:depth], top[depth]):
            depth += 1
        return self._with_index_name(top[:depth], depth)

    def detected(self) -> tuple[list[Record], int]:
        if not self.shape.value_columns:
            return self._first_full_record()
        top, names_at = self._climb()
        if names_at is None:
            if block := self._in_comments(top):
                return block, top
            top = self._widen(top)
            if not self._roles.may_name_columns(self._records[top]):
                return [], top
            names_at = top
        names_at = self._true_header(names_at)
        return self._with_index_name(self._block(self._records[: names_at + 1]), names_at + 1)

    def index_of(self, record: Record) -> int:
        return next(i for i, other in enumerate(self._records) if other.line == record.line)

    def is_comment(self, header: Record) -> bool:
        return self._records[self.index_of(header)].comment

    def is_doubtful(self, block: Sequence[Record], bounded: bool) -> bool:
        """Whether the header might as well have been a row."""
        last = block[-1]
        if bounded and (self._roles.may_name_columns(last) or counts_columns(last)):
            return False
        units = len(block) > 1 and is_units_row(last, None, self.shape)
        return self.shape.match(last).values > 0 and not self._roles.holds_years(last) and not units

    def _continues(self, block: Sequence[Record], record: Record) -> bool:
        if not self._roles.names_columns(record):
            return False
        if is_units_row(record, None, self.shape):
            return True
        if self._resembles_row(record):
            return False
        has_units = any(is_units_row(row, block[0], self.shape) for row in [*block[1:], record])
        return has_units or stacks_on(block[-1], record, self.shape)

    def _first_full_record(self) -> tuple[list[Record], int]:
        """With nothing but words to go by, the header is the first record as full as the rest."""
        for index in self._run:
            record = self._records[index]
            if len(record.cells) >= self.shape.width - 1 and self._roles.is_full(record):
                return [record], self._past_rules(index + 1)
        return [], self._run[0]

    def _climb(self) -> tuple[int, int | None]:
        """The index of the topmost row, and of the header above it if there is one."""
        roles = self._roles
        # From the middle, since a header of years or a line of metadata may open the run.
        middle = len(self._run) // 2
        starts = self._run[middle:] + self._run[:middle][::-1]
        top = next((i for i in starts if roles.is_row(self._records[i])), self._run[0])
        misses: list[Record] = []
        for index in reversed(range(top)):
            record = self._records[index]
            if record.blank or record.comment or roles.is_rule(record):
                continue
            if roles.names_columns(record):
                # A header repeated for a new page: the first one is further up.
                if any(record.cells == other.cells for other in self._records[:index]):
                    misses = []
                    continue
                return top, index if self._reaches(index, misses) else None
            if roles.is_row(record):
                top, misses = index, []
                continue
            misses.append(record)
            if len(misses) > _MOST_MISSES and index < self._run[0]:
                break
        return top, None

    def _reaches(self, index: int, misses: Sequence[Record]) -> bool:
        """Whether the record can be the header of rows that do not follow it directly."""
        if not misses:
            return True
        record, last = self._records[index], self.shape.used[-1]
        if self._roles.is_metadata(record) or len(record.cells) <= last:
            return False
        if self.shape.width > 2:
            return not self.shape.spaced or len(misses) == 1
        # With two columns, every line of metadata looks like a header.
        alone = index == 0 or self._records[index - 1].filled < 2
        return alone and not any(map(is_remark, misses))

    def _widen(self, top: int) -> int:
        """With no header found, the record above the rows may yet be one, or be a row itself."""
        above = self._records[top - 1]
        if not top or above.comment or above.blank:
            return top
        if len(above.cells) != self.shape.width:
            # Too few names on the first line: decimal commas have split the numbers below.
            words = len(above.cells) > 1 and all(classify(c) is Cell.WORD for c in above.cells)
            prose = self.shape.spaced or is_remark(above) or self._roles.is_sentence(above)
            return 0 if top == 1 and words and not prose else top
        match = self.shape.match(above)
        alone = top == 1 and not is_remark(above)
        belongs = match.values > 1 or (match.values and alone) or not above.cells[0]
        return top - 1 if belongs else top

    def _resembles_row(self, record: Record) -> bool:
        """Whether it could be a row with one word, such as “absent”, for all of its numbers."""
        shape = self.shape
        words = {record.cells[i] for i in shape.value_columns if i < len(record.cells)}
        pairs = zip(record.cells, shape.kinds, strict=False)
        labelled = any(cell and kind is Cell.WORD for cell, kind in pairs)
        repeated = len(shape.value_columns) > 1 and shape.value_columns[0] == 0
        return len(words) == 1 and (labelled or repeated)

    def _true_header(self, names_at: int) -> int:
        """Where the header found could be a row, the topmost of those above it that could not."""
        shape, header = self.shape, self._records[names_at]
        if not self._resembles_row(header) or is_units_row(header, None, shape):
            return names_at
        top = names_at
        for index in reversed(range(names_at)):
            record = self._records[index]
            if record.blank or record.comment or len(record.cells) != shape.width:
                break
            if self._roles.is_metadata(record) or self._roles.is_sentence(record):
                break
            if self._roles.names_columns(record) and all(record.cells[i] for i in shape.used[1:]):
                top = index
        over_units = top < names_at and is_units_row(self._records[top + 1], None, shape)
        return top + 1 if over_units else top

    def _block(self, records: Sequence[Record]) -> list[Record]:
        """The last of `records`, with those above it that belong to the same header."""
        roles, shape = self._roles, self.shape
        block = [records[-1]]
        above = [row for row in records[-1 - _MOST_HEADER_ROWS : -1] if not roles.is_rule(row)]
        has_units = False
        while above and len(block) < _MOST_HEADER_ROWS:
            record = above.pop()
            if record.blank or record.comment or roles.is_sentence(record):
                break
            names = roles.names_columns(record) and not roles.is_metadata(record)
            units = bool(above) and is_units_row(record, None, shape) and names
            # Loggers put further rows under the units, but nothing has two rows of units.
            settled = any(is_units_row(row, None, shape) for row in block[1:])
            names_above = None if has_units else record
            if names and not settled and is_units_row(block[0], names_above, shape):
                has_units = True
            elif not units and not stacks_on(record, block[0], shape, needed=has_units):
                break
            block.insert(0, record)
        return block

    def _in_comments(self, top: int) -> list[Record]:
        """NumPy and many instruments write the header as the last comment."""
        comments: list[Record] = []
        for record in reversed(self._records[max(top - 2 * _MOST_HEADER_ROWS, 0) : top]):
            if not record.blank and not record.comment:
                break
            bare = self._uncomment(record)
            if not bare.blank and not self._roles.is_rule(bare):
                comments.insert(0, bare)
        if comments and len(comments[-1].cells) == self.shape.width:
            last = comments[-1]
            if self._roles.names_columns(last) and not self._roles.is_metadata(last):
                return self._block(comments)
        return []

    def _with_index_name(self, block: list[Record], below: int) -> tuple[list[Record], int]:
        """pandas writes the name of its index on a line of its own, under an empty corner."""
        if below < len(self._records) and not any(record.cells[0] for record in block):
            name, *rest = self._records[below].cells or [""]
            apart = len(block) > 1 or self.shape.value_columns[:1] == (0,)
            if apart and classify(name) is Cell.WORD and not any(rest):
                block = with_index_names(block, self._records[below])
                below += 1
        return block, self._past_rules(below)

    def _past_rules(self, index: int) -> int:
        skipped = takewhile(lambda r: r.blank or self._roles.is_rule(r), self._records[index:])
        return index + len(list(skipped))
