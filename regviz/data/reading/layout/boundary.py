"""Whether the records between two rows end the table and start another."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from regviz.data.reading.layout.search import Layout, header_among
from regviz.data.reading.layout.shape import has_sentence, has_values, is_remark
from regviz.data.reading.text.records import Record, without_mark
from regviz.data.reading.values.cells import PLAIN_NUMBER, VALUES, Cell, classify

_PAGE = re.compile(
    r"\b(?:page|seite|p[aá]gina)\W{0,3}\d|\bcont(?:inued|'?d)\b|\bfortsetzung|^\W*\d{1,3}\W*$",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")
_NAME = re.compile(r"[^\s,;]+")
_MOST_HEADER_LINES = 6
# A series goes on after a gap if it has moved by at most so many of its steps.
_MOST_STEPS = 3


class Start(NamedTuple):
    """The line to give as the header row. Unless it is `sure`, that line may also be a row."""

    line: int
    sure: bool = True


class Boundary:
    """Judges a `gap`, the records that are not plainly rows, by the rows before and after it."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._shape = layout, layout.shape
        self._headers = [record.cells for record in layout.header_rows]
        self._titles = {_title(record) for record in layout.preamble}
        self._unnumbered_titles = {_DIGITS.sub("", title) for title in self._titles}

    def start_in(
        self, gap: Sequence[Record], before: Sequence[Record], after: Record, blanks: int
    ) -> Start | None:
        """`before` holds the last rows above the gap, and `blanks` counts earlier blank rows."""
        if all(record.blank for record in gap):
            return None
        for index, record in enumerate(gap):
            if self._headers and record.cells == self._headers[0]:
                new = before and self._is_new_table(gap[:index], record, before[-1], after)
                return Start(record.line) if new or self._has_new_row(gap[index:]) else None
        return (
            self._new_header(gap, before, after, blanks)
            or self._new_comment(gap)
            or self._new_width(gap, after)
        )

    def start_in_footer(self, footer: Sequence[Record]) -> int | None:
        """The header of a table whose rows are so unlike these that none was taken for a row."""
        for index, record in enumerate(footer[:-2]):
            rows = footer[index + 1 : index + 4]
            values = [sum(classify(cell) in VALUES for cell in row.cells) for row in rows]
            # Two columns are more often keys and values, unless they have a title.
            titled = index > 0 and footer[index - 1].filled == 1 and len(rows) > 2
            names = (record.filled > 2 or titled) and _is_names(record) and not has_values(record)
            named = (
                names and all(values[:2]) and all(2 * r.filled > record.filled for r in rows[:2])
            )
            # Whatever heads them, rows of several values are no notes.
            even = len({len(r.cells) for r in rows}) == 1 and not any(map(has_sentence, rows))
            if named or (len(rows) > 2 and even and min(values) > 1 and not rows[0].comment):
                return record.line
        return None

    def has_same_corner(self, record: Record) -> bool:
        """Whether it starts as the header does, as “Area, 2021” does after “Area, 2020”."""
        return bool(record.cells) and any(
            cells[0] and cells[0] == record.cells[0] for cells in self._headers[-1:]
        )

    def _is_new_table(
        self, above: Sequence[Record], header: Record, last: Record, after: Record
    ) -> bool:
        """A repeated header starts a new page, unless the title above it says otherwise."""
        titles = [record for record in above if self._is_title(record)]
        if not titles:
            # A title such as “2020” or “Sample, 2” passes for a row, but resembles the first title.
            text = _title(next((record for record in reversed(above) if not record.blank), last))
            alike = _DIGITS.sub("", text) in self._unnumbered_titles
            return alike and text not in self._titles and not _PAGE.search(text)
        breaks = [r.line for r in (*above, header) if "\f" in r.text or _PAGE.search(_title(r))]
        if breaks:
            # What stands above the break is the foot of the page before.
            top = [_title(record) for record in titles if record.line >= breaks[0]]
            texts = {_DIGITS.sub("", text) for text in top if not _PAGE.search(text)}
            return bool(texts and self._titles) and not texts & self._unnumbered_titles
        if any(_title(record) not in self._titles for record in titles):
            return True
        # Under the same title, a first column that starts again is a second run.
        first = self._shape.used[:1]
        restarts = after.at(first) == self._layout.first_row.at(first) != last.at(first)
        return restarts and first == self._shape.value_columns[:1]

    def _has_new_row(self, header: Sequence[Record]) -> bool:
        """The same names over other units, or the same headings over other names."""
        return any(
            record.cells != cells and record.filled > 1 and not has_values(record)
            for record, cells in zip(header, self._headers, strict=False)
        )

    def _is_title(self, record: Record) -> bool:
        """Not a ruled line, and not a last row whose numbers are missing."""
        if not any(map(str.isalpha, record.shown)):
            return False
        if len(record.cells) < self._shape.width or record.comment or is_remark(record):
            return True
        if self._shape.is_keyed(record):
            return True
        return record.filled == 1 and bool(self._titles)

    def _new_header(
        self, gap: Sequence[Record], before: Sequence[Record], after: Record, blanks: int
    ) -> Start | None:
        shape = self._shape
        near = gap[-_MOST_HEADER_LINES:]
        names = next((r for r in near if self._may_be_header(r, after)), None)
        if names is None or not before:
            return None
        above = [record for record in gap if record.line < names.line]
        apart = any(record.blank for record in above)
        titled = any(record.filled == 1 for record in above)
        words = shape.match(names).words
        shared = any(
            cell and cell == name
            for cells in self._headers
            for cell, name in zip(names.cells, cells, strict=False)
        )
        resized = len(names.cells) == len(after.cells) not in (shape.width, self._layout.width)
        # A sheet pads every row to one width, so only the filled cells show a change.
        reach = _reach(names) if _reach(names) == _reach(after) != _reach(before[-1]) else 0
        resized |= reach > shape.used[-1] + 1 and words > 1
        if shape.width == 1:
            return Start(names.line) if apart and not blanks else None
        if shared or resized or (apart and (words > 1 or titled or not blanks)):
            sure = True
        elif words > 1 or 0 < reach <= shape.value_columns[-1]:
            # Words such as “absent” or “error” may also stand for the numbers of one row.
            sure = (shape.is_keyed(names) or titled) and not self._goes_on(before, after)
        else:
            return None
        block = header_among([*near, after], shape.spaced)
        return Start(min(block[0].line, names.line) if block else names.line, sure)

    def _may_be_header(self, record: Record, after: Record) -> bool:
        shape, match = self._shape, self._shape.match(record)
        if match.values:
            return self.has_same_corner(record) and not match.words
        names = _is_names(record) if shape.width > 1 else not is_remark(record)
        if not match.words or not names or record.filled < after.filled / 2:
            return False
        if any(place in shape.labels for place in enumerate(record.cells)):
            return self.has_same_corner(record)
        return not shape.spaced or len(record.cells) == len(after.cells)

    def _goes_on(self, before: Sequence[Record], after: Record) -> bool:
        """Whether the first column of values is a series that continues after the gap."""
        if len(before) < 2:
            return False
        column = self._shape.value_columns[:1]
        cells = [row.at(column)[0] for row in (*before, after)]
        if not all(map(PLAIN_NUMBER.fullmatch, cells)):
            return classify(cells[-1]) is Cell.DATE and cells == sorted(cells)
        first, second, third = (float(cell.replace(",", ".")) for cell in cells)
        return first != second and 0 < (third - second) / (second - first) <= _MOST_STEPS

    def _new_comment(self, gap: Sequence[Record]) -> Start | None:
        """Where the header was a comment: a blank line, and a comment with as many other names."""
        header = self._layout.header_rows
        if len(header) != 1 or not self._layout.commented or not gap[-1].comment:
            return None
        old, new = (_NAME.findall(without_mark(record.text)) for record in (header[0], gap[-1]))
        names = len(new) == len(old) and all(classify(name) is Cell.WORD for name in new)
        apart = any(record.blank for record in gap)
        return Start(gap[-1].line) if apart and names and new != old else None

    def _new_width(self, gap: Sequence[Record], after: Record) -> Start | None:
        """A table that has a blank line, a title and another width, but no header."""
        *above, title = [record for record in gap[-3:] if not record.comment] or [after]
        titled = any(r.blank for r in above) and not title.blank and not has_values(title)
        usual = len(after.cells) in (self._shape.width, self._layout.width)
        whole = len(after.cells) > self._shape.width or self._shape.match(after).values > 1
        return Start(after.line) if titled and whole and not usual else None


def _is_names(record: Record) -> bool:
    """Several cells, all different, that are not a remark."""
    # A header may start with “Source” too, but has more than two cells and no colon.
    plain = record.filled > 2 and record.cells[0].isalpha() and not {":", "="} & set(_title(record))
    if record.comment or (is_remark(record) and not plain) or has_sentence(record):
        return False
    return len(set(record.cells) - {""}) == record.filled > 1


def _reach(record: Record) -> int:
    """How many cells there are, up to the last that is not empty."""
    return max((index for index, cell in enumerate(record.cells, 1) if cell), default=0)


def _title(record: Record) -> str:
    return " ".join(" ".join(record.cells).split())
