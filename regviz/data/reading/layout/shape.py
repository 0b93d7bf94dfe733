"""What the rows of a table look like, and how well another record matches them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from regviz.base.memo import lazy
from regviz.data.reading.text.records import Record
from regviz.data.reading.values.cells import VALUES, Cell, classify
from regviz.data.reading.values.vocabulary import REMARK

_ENOUGH_ROWS = 120
_MOST_RECORDS = 2_000
_MOST_CELLS = 20_000


class Match(NamedTuple):
    """Of a record's cells in the columns of numbers and dates: how many are `values`, missing
    `markers` and `words`.
    """

    values: int
    markers: int
    words: int


@dataclass(frozen=True)
class Shape:
    """The usual kind of cell in each column, and the `labels` seen in the sampled rows.

    `spaced` says that spaces part the cells, so that any sentence also splits into cells.
    """

    kinds: tuple[Cell, ...]
    labels: frozenset[tuple[int, str]] = frozenset()
    spaced: bool = False

    @property
    def width(self) -> int:
        return len(self.kinds)

    @lazy
    def value_columns(self) -> tuple[int, ...]:
        return tuple(index for index, kind in enumerate(self.kinds) if kind in VALUES)

    @lazy
    def used(self) -> tuple[int, ...]:
        """The columns that are not empty."""
        return tuple(index for index, kind in enumerate(self.kinds) if kind is not Cell.EMPTY)

    def match(self, record: Record) -> Match:
        cells = record.cells
        kinds = [
            self._kind_at(index, cells[index]) for index in self.value_columns if index < len(cells)
        ]
        values = kinds.count(Cell.NUMBER) + kinds.count(Cell.DATE)
        return Match(values, kinds.count(Cell.MISSING), kinds.count(Cell.WORD))

    def _kind_at(self, index: int, cell: str) -> Cell:
        """A date over a column of numbers names that column, as a word would."""
        kind = classify(cell)
        return Cell.WORD if kind is Cell.DATE and self.kinds[index] is Cell.NUMBER else kind

    def is_keyed(self, record: Record) -> bool:
        """Whether a word stands first where the rows have a value, as in “Points, 1001”."""
        first = self.used[0] if self.used else 0
        return (
            first in self.value_columns[:1]
            and first < len(record.cells)
            and classify(record.cells[first]) is Cell.WORD
        )


def is_remark(record: Record) -> bool:
    """Whether the record opens as a note or a line of metadata does."""
    first = next((cell for cell in record.cells if cell), "")
    # Spaces split a key of several words, and leave its colon or equals sign in a later cell.
    keyed = any((len(cell) > 1 and cell[-1] == ":") or cell == "=" for cell in record.cells[1:5])
    return classify(first) is Cell.WORD and (keyed or bool(REMARK.match(first[:200])))


def has_sentence(record: Record) -> bool:
    return any(cell.count(" ") >= 4 and classify(cell) is Cell.WORD for cell in record.cells)


def has_values(record: Record) -> bool:
    return any(classify(cell) in VALUES for cell in record.cells)


def counts_columns(record: Record, fewest: int = 3) -> bool:
    """Return whether its numbers are 1, 2, 3 and so on, as over the wells of a plate."""
    numbers = [cell for cell in record.cells if classify(cell) in VALUES]
    return len(numbers) >= fewest and numbers == [str(n + 1) for n in range(len(numbers))]


def take_sample(records: Iterable[Record]) -> list[Record]:
    """The first records: enough to get past a long preamble and well into the table."""
    sample: list[Record] = []
    streak = cells = counted = 0
    for record in records:
        sample.append(record)
        if record.blank or record.comment:
            continue
        counted += 1
        cells += len(record.cells)
        # Both ends are enough to tell a row, however wide it is.
        ends = record.cells[:4] + record.cells[4:][-4:]
        values = sum(classify(cell) in VALUES for cell in ends)
        streak = streak + 1 if values > 1 else 0
        if streak >= _ENOUGH_ROWS or counted >= _MOST_RECORDS:
            break
        if cells > _MOST_CELLS and (streak >= 4 or cells > 5 * _MOST_CELLS):
            break
    return sample


def main_run(
    records: Sequence[Record], spaced: bool, header: Record | None = None
) -> tuple[list[int], Shape]:
    """The indices of the records that are surely rows of the table, and the shape they share.

    Under a `header` that the user chose, they are the first rows that fit it, however few.
    """
    kinds = [[] if record.comment else list(map(classify, record.cells)) for record in records]
    weights = [_weight(*pair) for pair in zip(records, kinds, strict=True)]
    runs = _runs(records, kinds, weights)
    # A run counts for less if it is only a few records long, or has no names above it.
    headed = [bool(run) and _is_headed(records, kinds, run[0]) for run in runs]
    scores = [
        sum(weights[index] for index in run) * min(len(run), 5) * (1 if has_header else 0.4)
        for run, has_header in zip(runs, headed, strict=True)
    ]
    best = max(scores)
    # Of two tables of like size, people expect the first.
    run = next(
        run
        for run, score, has_header in zip(runs, scores, headed, strict=True)
        if score >= (best / 2 if has_header else best)
    )
    if header:
        run = next((r for r in runs if len(r) > 1 and _fits(records[r[-1]], header)), run)
    if not run:
        # A table of words alone: any record may be a row, and one of several cells is likelier.
        run = [index for index, row in enumerate(kinds) if any(records[index].cells) and row]
        weights = [float(len(row) > 1) + 0.25 for row in kinds]
    if len(run) > 3 and kinds[run[0]].count(Cell.WORD) > 1 and Cell.WORD not in kinds[run[1]]:
        # A header with a number or two in it says nothing about the columns.
        run = run[1:]
    return run, _shape([(records[i].cells, kinds[i], weights[i]) for i in run], spaced)


def _fits(row: Record, header: Record) -> bool:
    return abs(row.filled - header.filled) <= 1 and not is_remark(row)


def _runs(
    records: Sequence[Record], kinds: Sequence[Sequence[Cell]], weights: Sequence[float]
) -> list[list[int]]:
    """Stretches of records with values. Words end one, as does a gap before another width."""
    runs: list[list[int]] = [[]]
    for index, record in enumerate(records):
        if weights[index]:
            last = runs[-1][-1] if runs[-1] else index - 1
            if last < index - 1 and len(records[last].cells) != len(record.cells):
                runs.append([])
            runs[-1].append(index)
        elif Cell.WORD in kinds[index] and runs[-1]:
            runs.append([])
    return runs


def _is_headed(records: Sequence[Record], kinds: Sequence[Sequence[Cell]], first: int) -> bool:
    """Whether the record before `first` holds a word for about every one of its cells."""
    above = next((i for i in reversed(range(first)) if not records[i].blank), None)
    if above is None:
        return False
    width = len(records[first].cells)
    return abs(len(kinds[above]) - width) <= 1 and kinds[above].count(Cell.WORD) > width / 2


def _weight(record: Record, kinds: Sequence[Cell]) -> float:
    """A key with one value is most likely metadata, however many such lines there are."""
    values = kinds.count(Cell.NUMBER) + kinds.count(Cell.DATE)
    if values != 1 or len(kinds) == 1:
        return min(values, 4)
    return 0.05 if is_remark(record) else 0.25


def _shape(rows: Sequence[tuple[list[str], list[Cell], float]], spaced: bool) -> Shape:
    lengths: dict[int, float] = {}
    for cells, _, weight in rows:
        lengths[len(cells)] = lengths.get(len(cells), 0) + min(weight, 2)
    width = max(lengths, key=lengths.__getitem__, default=0)
    totals = [dict.fromkeys(Cell, 0.0) for _ in range(width)]
    labels: set[tuple[int, str]] = set()
    for position, (cells, kinds, weight) in enumerate(rows):
        for index, kind in enumerate(kinds[:width]):
            totals[index][kind] += weight
            # The first of the run may yet prove to be the header.
            if kind is Cell.WORD and position > 0:
                labels.add((index, cells[index]))
    return Shape(tuple(map(_usual, totals)), frozenset(labels), spaced)


def _usual(weights: dict[Cell, float]) -> Cell:
    numbers, dates = weights[Cell.NUMBER], weights[Cell.DATE]
    if weights[Cell.WORD] > numbers + dates:
        return Cell.WORD
    if dates > numbers:
        return Cell.DATE
    return Cell.NUMBER if numbers or weights[Cell.MISSING] else Cell.EMPTY
