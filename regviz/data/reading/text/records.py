"""Lines of delimited text to records: the cells of one row, and where in the file it starts."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_CELL_BYTES
from regviz.data.reading.notes import quote
from regviz.data.reading.values.cells import VALUES, Cell, classify

# For a file of one column: the unit separator, which no cell of text contains.
NO_DELIMITER = "\x1f"
LF, CR, TAB, SPACE, QUOTE = b'\n\r\t "'
COMMENT_MARK = r"^(?:#+|//|%+|!)"
_COMMENT_MARK = re.compile(COMMENT_MARK)
# csv's limit is one setting for the whole process. Ours is checked later, with a better message.
csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_CELL_BYTES))


class Record(NamedTuple):
    """`cells` are stripped of padding. `text` is the first line as written, and empty in a sheet.

    A quoted cell may make a record span several `lines`; `unclosed` marks a quote with no end.
    """

    line: int
    cells: list[str]
    text: str = ""
    lines: int = 1
    unclosed: bool = False

    @property
    def blank(self) -> bool:
        return not any(self.cells)

    @property
    def filled(self) -> int:
        """How many cells are not empty."""
        return len(self.cells) - self.cells.count("")

    @property
    def marked(self) -> bool:
        """Whether it starts as comments do. So may a label such as #12, or a column named #."""
        first = self.cells[0] if self.cells else ""
        if not _COMMENT_MARK.match(first):
            return False
        # #N/A and #DIV/0! are a spreadsheet's missing values, but a run of # alone is a comment.
        return len(first) < 4 or first.startswith("##") or classify(first) is not Cell.MISSING

    @property
    def comment(self) -> bool:
        if not self.marked or (self.text.startswith('"') and len(self.cells) > 1):
            return False
        first, *rest = self.cells
        if self.text.lstrip()[len(first) :].startswith(" ") or not any(rest):
            return True
        # Names of columns: “#”, “% of all” and “# of cases”.
        if first == "#" or first.startswith(("%", "# of ")):
            return False
        return " " in first or not any(classify(cell) in VALUES for cell in rest[:3])

    @property
    def shown(self) -> str:
        """The record as a message quotes it."""
        if not self.text or '"' in self.text:
            return " ".join(self.cells)
        return self.text.strip(",;\t ") or self.text

    def at(self, columns: Sequence[int]) -> list[str]:
        """The cells in these columns, empty where the record is too short."""
        return [self.cells[index] if index < len(self.cells) else "" for index in columns]


def unclosed_quote(record: Record) -> RegvizError:
    return RegvizError(
        f"line {record.line} opens a quote that is never closed ({quote(record.text)}). "
        "Close or remove it."
    )


def oversized_cell(where: str) -> RegvizError:
    return RegvizError(
        f"{where} has a cell of {MAX_CELL_BYTES // 10**6} MB or more, which is past the limit. "
        "Shorten it, or look there for a quote that is not closed."
    )


def text_lines(data: bytes) -> list[str]:
    """Not `splitlines`, which also breaks at form feeds and other characters found in cells."""
    return data.decode().replace("\r\n", "\n").split("\n")[:-1]


def without_mark(text: str) -> str:
    """A comment's text, left in place so that aligned names stay over their columns."""
    indent = len(text) - len(text.lstrip())
    return text[:indent] + _COMMENT_MARK.sub(lambda mark: " " * len(mark[0]), text[indent:])


@dataclass(frozen=True)
class Delimited:
    """Cells between delimiters. With no delimiter, each line is one cell."""

    delimiter: str | None

    def records(self, lines: Sequence[str], first: int = 1) -> Iterator[Record]:
        delimiter = self.delimiter or NO_DELIMITER
        index = 0
        while index < len(lines):
            text = lines[index]
            if '"' in text:
                cells, used, unclosed = _quoted(lines, index, delimiter)
            else:
                cells, used, unclosed = text.split(delimiter), 1, False
            yield Record(first + index, [cell.strip() for cell in cells], text, used, unclosed)
            index += used


def _quoted(lines: Sequence[str], start: int, delimiter: str) -> tuple[list[str], int, bool]:
    """The cells of the record that begins at `start`, its lines, and whether it is unclosed."""
    text = lines[start]
    # R and some databases escape a quote with a backslash instead of doubling it.
    for escape in (None, "\\") if '\\"' in text else (None,):
        following = (lines[index] + "\n" for index in range(start, len(lines)))
        reader = csv.reader(
            following, delimiter=delimiter, escapechar=escape, skipinitialspace=True, strict=True
        )
        try:
            return next(reader), reader.line_num, False
        except csv.Error:
            continue
    try:
        # Text after a closing quote is untidy but plain in meaning, so long as the line closes.
        cells = next(csv.reader([text + "\n"], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return text.split(delimiter), 1, False
    return (text.split(delimiter), 1, True) if cells[-1].endswith("\n") else (cells, 1, False)
