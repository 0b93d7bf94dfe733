"""Whether a record near the top of a table is a row, names the columns, or is neither."""

import re
from collections.abc import Sequence
from itertools import pairwise

from regviz.data.reading.layout.header import is_units_row
from regviz.data.reading.layout.shape import Shape, is_remark
from regviz.data.reading.text.records import Record
from regviz.data.reading.values.cells import PLAIN_NUMBER, VALUES, Cell, classify
from regviz.data.reading.values.vocabulary import FIRST_YEAR, LAST_YEAR

_RULE = re.compile(r"[-=_+:|~* ]{2,}")
_DECORATION = re.compile(r"[^-+−.,\d\seE']")
_FLAGGED_YEAR = re.compile(r"(\d{4}) ?(?:[*†]+|\(\w+\)|\[\w+\]|[a-z])")
_ROWS_COMPARED = 20


class Roles:
    """Judges any of `records` against `rows`, those of them that are surely in the table."""

    def __init__(self, records: Sequence[Record], rows: Sequence[Record], shape: Shape) -> None:
        self._records = records
        self._rows = rows
        self._shape = shape

    def is_row(self, record: Record) -> bool:
        match = self._shape.match(record)
        if self._shape.is_keyed(record) or (match.words and match.values < 2 and is_remark(record)):
            return False
        if len(record.cells) != self._shape.width:
            return match.values > max(len(self._shape.value_columns) / 2, 1) and not match.words
        if match.values or match.markers:
            return True
        return record.filled > 1 and not match.words and not is_remark(record)

    def is_full(self, record: Record) -> bool:
        return record.filled > len(self._shape.used) / 2

    def is_metadata(self, record: Record) -> bool:
        """A key and its value. A header may start with “Source” too, but goes on for longer."""
        if not is_remark(record):
            return False
        return record.filled < 3 or self._shape.spaced or not self.is_full(record)

    def is_sentence(self, record: Record) -> bool:
        """A title with commas in it, where the rows have no space after theirs."""
        *parts, _ = record.text.rstrip(",").split(", ")
        split = bool(parts) and parts == record.cells[: len(parts)]
        return split and not any(record.cells[len(parts) + 1 :]) and ", " not in self._rows[-1].text

    def is_rule(self, record: Record) -> bool:
        """A line drawn above or below the header, but not a row of --- for missing values."""
        cells = [cell for cell in record.cells if cell]
        if not cells or not all(_RULE.fullmatch(cell) for cell in cells):
            return False
        drawn = self._shape.spaced or "|" in record.text or len(cells) < len(self._shape.used)
        return drawn or max(map(len, cells)) > 3

    def names_columns(self, record: Record) -> bool:
        """Whether the record is part of a header, on evidence that no row could give."""
        shape, cells = self._shape, record.cells
        if shape.spaced and not shape.width - 1 <= len(cells) <= shape.width:
            return False
        if len(cells) != shape.width and self.is_sentence(record):
            return False
        if len(cells) == 1 and shape.width == 2:
            # R gives its row labels no name, and quotes them and the one name there is.
            return record.text == f'"{cells[0]}"' and self._rows[0].text.startswith('"')
        corner = shape.used[0] >= len(cells) or not cells[shape.used[0]]
        match = shape.match(record)
        familiar = sum(place in shape.labels for place in enumerate(cells))
        if not (corner or self.is_full(record)) or familiar > record.filled / 2:
            return False
        if not match.values:
            return match.words > 0
        if self.holds_years(record):
            return self._years_stand_out(record) and not self._has_header_above(record)
        if classify(cells[0]) in VALUES:
            return False
        # Among units, 1, 100 and 1000 are units too.
        if match.words and set(self._numbers(record)) <= {1, 100, 1000}:
            return is_units_row(record, None, shape)
        distinct = len({cell for cell in cells if classify(cell) is Cell.WORD})
        return distinct >= match.words > max(match.values, 1) and not self._has_header_above(record)

    def may_name_columns(self, record: Record) -> bool:
        """Whether the topmost record is a header although it could pass for a row."""
        below = self._below(record)
        match, numbers = self._shape.match(record), self._numbers(record)
        if not below:
            return False
        if not match.values:
            return not match.markers and record.filled > 0
        if self._is_decorated(record, below):
            return True
        if Cell.WORD in map(classify, record.cells) and _has_even_steps(numbers):
            return not any(_has_even_steps(self._numbers(row)) for row in below)
        if match.words:
            like_labels = all(map(float.is_integer, numbers)) or _is_monotonic(numbers)
            clean = not any(self._shape.match(row).words for row in below)
            led_by_word = classify(record.cells[0]) not in VALUES
            return clean and like_labels and (led_by_word or match.words > match.values)
        if not _is_monotonic(numbers):
            return False
        if not record.cells[0] and all(row.cells[0] for row in below):
            return len(numbers) > 1 or numbers == [0]
        rows = [row for row in map(self._numbers, below) if len(row) == len(numbers)]
        if len(numbers) < 2 or not rows:
            return False
        if numbers == list(range(len(numbers))):
            # pandas' default names, told from a row by the fractions below each of them.
            columns = list(zip(*rows, strict=True))
            if len(columns) > 2:
                # The first of several may well be a counter.
                del columns[0]
            return not any(all(map(float.is_integer, column)) for column in columns)
        # Wavelengths, say, over readings of another size altogether.
        largest = max(abs(number) for row in rows for number in row)
        return len(numbers) > 3 and min(numbers) > 2 * largest

    def holds_years(self, record: Record) -> bool:
        return _are_years(self._numbers(record))

    def _is_decorated(self, record: Record, below: Sequence[Record]) -> bool:
        """Whether most of its numbers carry a sign or unit, as “5 mM” does, and none below do."""

        def decorated(row: Record) -> int:
            cells = row.at(self._shape.value_columns)
            return sum(classify(c) is Cell.NUMBER and bool(_DECORATION.search(c)) for c in cells)

        most = max(len(self._shape.value_columns) / 2, 1)
        return decorated(record) > most and not any(map(decorated, below))

    def _years_stand_out(self, record: Record) -> bool:
        below = [self._numbers(row) for row in self._below(record)]
        if len(set(self._numbers(record))) > 1:
            return sum(len(row) > 1 and _are_years(row) for row in below) < len(below) / 3
        # One year names a column only where nothing like it stands below.
        return (
            self._shape.match(record).values == len(self._numbers(record))
            and classify(record.cells[self._shape.used[0]]) not in VALUES
            and not any(1000 <= number <= 3000 for row in below for number in row)
        )

    def _has_header_above(self, record: Record) -> bool:
        """Whether an earlier record already gives every column a name of its own."""
        shape = self._shape
        for other in self._records:
            if other.line >= record.line:
                break
            if other.comment or self.is_metadata(other) or self.is_sentence(other):
                continue
            names = set(other.at(shape.value_columns)) - {""}
            complete = len(names) == len(shape.value_columns) and self.is_full(other)
            if complete and not shape.match(other).values and not shape.spaced:
                return True
        return False

    def _numbers(self, record: Record) -> list[float]:
        cells = record.at(self._shape.value_columns)
        cells = [year[1] if (year := _FLAGGED_YEAR.fullmatch(cell)) else cell for cell in cells]
        return [float(cell.replace(",", ".")) for cell in cells if PLAIN_NUMBER.fullmatch(cell)]

    def _below(self, record: Record) -> list[Record]:
        return [row for row in self._rows if row.line > record.line][:_ROWS_COMPARED]


def _is_monotonic(numbers: Sequence[float]) -> bool:
    return all(a < b for a, b in pairwise(numbers)) or all(a > b for a, b in pairwise(numbers))


def _has_even_steps(numbers: Sequence[float]) -> bool:
    steps = {round(b - a, 6) for a, b in pairwise(numbers)}
    return len(numbers) > 2 and len(steps) == 1 and steps != {0}


def _are_years(numbers: Sequence[float]) -> bool:
    """Years in order, perhaps starting over under each of several headings."""
    distinct = list(dict.fromkeys(numbers))
    return (
        bool(numbers)
        and all(number.is_integer() and FIRST_YEAR <= number <= LAST_YEAR for number in distinct)
        and _is_monotonic(distinct)
    )
