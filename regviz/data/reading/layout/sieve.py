"""Which records below the header are rows, and which are blanks, remarks or a footer."""

from collections import deque
from collections.abc import Iterable
from enum import Enum, auto

from regviz.base.notes import WarningNote
from regviz.base.words import counted
from regviz.data.reading.layout.boundary import Boundary
from regviz.data.reading.layout.search import Layout
from regviz.data.reading.layout.shape import Match, has_sentence, has_values, is_remark
from regviz.data.reading.notes import Notes, numbered, quote
from regviz.data.reading.text.records import Record, unclosed_quote
from regviz.data.reading.values.cells import PLAIN_NUMBER
from regviz.data.reading.values.vocabulary import is_total

_LONGEST_FOOTER = 20_000
# Titles and headers are looked for in so many records above a row.
_LONGEST_GAP = 100
# More rows of words than this are a habit of the table, and not headers.
_MOST_DOUBTS = 3
_SKIPPED = "Skipped {lines} inside the table, starting {text}."
_TOO_FEW_CELLS = "Too few cells on {lines}: the last ones count as missing."
_TOO_MANY_CELLS = WarningNote(
    "Too many cells on {lines}: the extra ones, such as {text}, were left out. "
    "If a cell there holds the delimiter, those after it are in the wrong columns."
)
_SWALLOWED_ROWS = WarningNote(
    "A quoted cell on {lines} runs over lines that look like rows. Check the quotes there."
)
_FAULTS = (_SKIPPED, _TOO_FEW_CELLS, _TOO_MANY_CELLS, _SWALLOWED_ROWS)


class _Verdict(Enum):
    ROW = auto()
    # A row where it follows other rows directly or more come after it; otherwise a footer.
    ATTACHED = auto()
    # A row only if more come after it.
    INSIDE = auto()
    REMARK = auto()
    BLANK = auto()
    # Already given out as a row, and held only to be judged with the records after it.
    TAKEN = auto()


class Sieve:
    """Takes records in file order, holding back doubtful ones until it sees what follows them."""

    def __init__(self, layout: Layout, place: str = "line") -> None:
        self._shape = layout.shape
        self._width = layout.width
        self._bounded = layout.bounded
        self._place = place
        self._headers = [record.cells for record in layout.header_rows]
        # A row may stop short of columns that have neither a name nor any cells.
        named = [index + 1 for index, name in enumerate(layout.header.names) if name]
        self._shortest = max([*named, *(index + 1 for index in layout.shape.used)], default=1)
        self._held: list[tuple[Record, _Verdict]] = []
        self._blanks = 0
        # For each fault, its lines and an example from the first of them.
        self._faulty: dict[str, list[int]] = {fault: [] for fault in _FAULTS}
        self._examples: dict[str, str] = {}
        self._boundary = Boundary(layout)
        # Other years under the same first name would pass for a row.
        self._numbered = any(map(has_values, layout.header_rows[-1:]))
        self._last: deque[Record] = deque(maxlen=2)
        self._doubts: list[int] = []
        self.next_table: int | None = None

    @property
    def undecided(self) -> bool:
        return bool(self._held)

    def sift(self, records: Iterable[Record]) -> list[Record]:
        """The rows settled so far, each cut or padded to the table's width."""
        rows: list[Record] = []
        for record in records:
            if self.next_table:
                break
            verdict = self._judge(record)
            if verdict is _Verdict.ATTACHED and not self._held and not self._may_head(record):
                verdict = _Verdict.ROW
            if self._held and self._ends_before(record, verdict):
                break
            if verdict is _Verdict.ROW:
                if self._held:
                    rows += self._release()
                rows.append(self._fitted(record))
                self._last.append(record)
            else:
                self._held.append((record, verdict))
                if len(self._held) > _LONGEST_FOOTER:
                    rows += self._release()
        return rows + self._take_attached()

    def report(self, notes: Notes) -> None:
        """Say what was left out, once the last record has been sifted."""
        place = self._place
        if self._blanks:
            notes.add(f"Skipped {counted(self._blanks, 'blank row')} inside the table.")
        for fault, numbers in self._faulty.items():
            if numbers:
                where, example = numbered(place, numbers), quote(self._examples[fault])
                notes.add(type(fault)(fault.format(lines=where, text=example)))
        if len(self._doubts) <= _MOST_DOUBTS:
            for line in self._doubts:
                notes.other_table(
                    f"Read {place} {line} as a row, but it has words in place of numbers and may "
                    "be the header of another table. If it is, exclude the rows from there on.",
                    line,
                )
        footer = [r for r, verdict in self._held if verdict not in (_Verdict.BLANK, _Verdict.TAKEN)]
        start = None if self._bounded else self.next_table or self._boundary.start_in_footer(footer)
        if start:
            notes.other_table(
                f"Left out everything from {place} {footer[0].line if footer else start} on: "
                f"another table starts at {place} {start}.",
                start,
            )
        elif footer:
            lines = range(footer[0].line, footer[-1].line + footer[-1].lines)
            notes.add(
                f"Skipped {numbered(place, lines)} below the table, "
                f"starting {quote(footer[0].shown)}."
            )

    def _judge(self, record: Record) -> _Verdict:
        shape, cells = self._shape, record.cells
        columns = shape.value_columns
        if cells in self._headers and columns:
            return _Verdict.REMARK
        if self._numbered and self._boundary.has_same_corner(record):
            return _Verdict.INSIDE
        # Nearly every record is settled here, without a look at all of its cells.
        if (
            columns
            and len(cells) >= shape.width
            and PLAIN_NUMBER.fullmatch(cells[columns[0]])
            and PLAIN_NUMBER.fullmatch(cells[columns[-1]])
            and (columns[0] == 0 or cells[0][:1].isalnum())
        ):
            return _Verdict.ROW
        if record.blank:
            return _Verdict.ROW if record.text == '""' and self._width == 1 else _Verdict.BLANK
        if record.comment or (record.marked and columns[:1] == (0,)):
            return _Verdict.REMARK
        match = shape.match(record)
        if match.values or match.markers:
            return self._judge_with_values(record, match)
        return self._judge_words(record, match)

    def _judge_with_values(self, record: Record, match: Match) -> _Verdict:
        shape = self._shape
        fitting = match.values + match.markers
        whole = len(record.cells) >= shape.width
        if not match.values and record.filled == 1 and not whole:
            return _Verdict.REMARK
        if shape.spaced and record.filled == 1 and shape.width > 2:
            return _Verdict.INSIDE
        if not match.words:
            return _Verdict.ROW if whole or fitting > 1 else _Verdict.ATTACHED
        if is_total(next(cell for cell in record.cells if cell)):
            return _Verdict.ROW if whole and fitting >= match.words else _Verdict.ATTACHED
        exact = len(record.cells) in (shape.width, self._width)
        keyed = shape.is_keyed(record)
        if keyed and (not exact or (is_remark(record) and fitting < 2)):
            return _Verdict.REMARK
        if match.words > fitting and shape.spaced and (keyed or not exact):
            return _Verdict.REMARK
        if fitting > match.words and whole and not keyed:
            return _Verdict.ROW
        return _Verdict.INSIDE if has_sentence(record) and fitting < 2 else _Verdict.ATTACHED

    def _judge_words(self, record: Record, match: Match) -> _Verdict:
        shape = self._shape
        remark = is_remark(record)
        if self._width == 1:
            prose = remark or (match.words and has_sentence(record))
            return _Verdict.INSIDE if prose else _Verdict.ATTACHED
        if shape.spaced and len(record.cells) != shape.width:
            return _Verdict.REMARK
        if record.filled == 1:
            if shape.is_keyed(record) or len(record.cells) == 1:
                return _Verdict.REMARK
            return _Verdict.INSIDE if remark or has_sentence(record) else _Verdict.ATTACHED
        if not shape.value_columns:
            return _Verdict.ROW
        if len(record.cells) < shape.width and (remark or match.words):
            return _Verdict.REMARK
        return _Verdict.INSIDE if remark or shape.is_keyed(record) else _Verdict.ATTACHED

    def _may_head(self, record: Record) -> bool:
        """Whether the record could be the title or the header of another table."""
        shape = self._shape
        if self._bounded:
            return False
        return self._width > 1 and bool(shape.value_columns) and not shape.match(record).values

    def _ends_before(self, record: Record, verdict: _Verdict) -> bool:
        """Whether the record is the first row of another table."""
        if self._bounded:
            return False
        if verdict is _Verdict.ATTACHED:
            # The rows of a narrower table are short, so only the first of them is looked at.
            match = self._shape.match(record)
            if not match.values or match.words or not self._may_head(self._held[-1][0]):
                return False
        elif verdict is not _Verdict.ROW:
            return False
        gap = [held for held, _ in self._held[-_LONGEST_GAP:]]
        start = self._boundary.start_in(gap, self._last, record, self._blanks)
        if start and start.sure:
            self.next_table = start.line
        elif start and start.line not in self._doubts[-1:]:
            self._doubts.append(start.line)
        return bool(self.next_table)

    def _take_attached(self) -> list[Record]:
        """The held records that follow the rows directly, and so are rows even if no more come."""
        rows = []
        for index, (record, verdict) in enumerate(self._held):
            if verdict is _Verdict.TAKEN:
                continue
            heads = self.next_table and (record.line >= self.next_table or record.filled == 1)
            if verdict is not _Verdict.ATTACHED or heads:
                break
            rows.append(self._fitted(record))
            self._held[index] = record, _Verdict.TAKEN
        return rows

    def _release(self) -> list[Record]:
        """More rows follow, so the held records lay inside the table."""
        rows = []
        for record, verdict in self._held:
            if verdict is _Verdict.BLANK:
                self._blanks += 1
            elif verdict is _Verdict.REMARK:
                self._mark(_SKIPPED, record, record.shown)
            elif verdict is not _Verdict.TAKEN:
                rows.append(self._fitted(record))
        self._held = []
        return rows

    def _mark(self, fault: str, record: Record, example: str = "") -> None:
        self._faulty[fault].append(record.line)
        self._examples.setdefault(fault, example)

    def _fitted(self, record: Record) -> Record:
        if record.unclosed:
            raise unclosed_quote(record)
        cells, width = record.cells, self._width
        if record.lines > 1 and width > 1 and _swallows_rows(record, width):
            self._mark(_SWALLOWED_ROWS, record)
        if len(cells) == width:
            return record
        if len(cells) < self._shortest:
            self._mark(_TOO_FEW_CELLS, record)
        elif extra := next((cell for cell in cells[width:] if cell), None):
            self._mark(_TOO_MANY_CELLS, record, extra)
        return record._replace(cells=cells[:width] + [""] * (width - len(cells)))


def _swallows_rows(record: Record, width: int) -> bool:
    """Two stray quotes, ditto marks for instance, make one cell of everything between them."""
    return any(
        "\n" in cell and any(cell.count(mark) >= (width - 1) * cell.count("\n") for mark in ",;\t|")
        for cell in record.cells
    )
