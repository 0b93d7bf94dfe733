"""Which character parts the cells: the one that makes the most table-like rows of the sample."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

from regviz.data.reading.notes import Notes
from regviz.data.reading.options import WHITESPACE
from regviz.data.reading.text.aligned import Aligned, fit_alignment
from regviz.data.reading.text.records import Delimited, Record
from regviz.data.reading.values.cells import VALUES, Cell, classify
from regviz.data.reading.values.vocabulary import REMARK


@dataclass(frozen=True)
class Cropped:
    """Another dialect, of whose records only some columns are kept."""

    whole: Delimited | Aligned
    columns: slice

    @property
    def delimiter(self) -> str | None:
        return self.whole.delimiter

    def records(self, lines: Sequence[str], first: int = 1) -> Iterator[Record]:
        for record in self.whole.records(lines, first):
            text = "" if self.columns.start else record.text
            yield record._replace(cells=record.cells[self.columns], text=text)


Dialect: TypeAlias = Delimited | Aligned | Cropped

SEP_LINE = re.compile(r'"?sep=([^\w"])"?[,;\t ]*', re.IGNORECASE)
# A cell like this has been split in the wrong place, or not split where it should be.
_UNSPLIT = re.compile(r'[\t;|]|,(?! )|^"|\d[,%€]? +[-+−]?\.?\d|^\d+\S? \S+ \S')
_COMMENT = re.compile(r"\s*(?:#|//|% )")
_CELLS_JUDGED = 30
_LINES_JUDGED = 120
_CHARACTERS_JUDGED = 2_000
# Spaces occur inside cells all the time, so they must do clearly better than a real delimiter.
_WHITESPACE_HANDICAP = 0.7


def choose_dialect(
    lines: Sequence[str], delimiter: str | None, notes: Notes, headed: bool = False
) -> Delimited | Aligned:
    """`headed` says that the lines start at the header."""
    if delimiter is None and lines and (declared := SEP_LINE.fullmatch(lines[0])):
        delimiter = declared[1]
    if delimiter is None:
        delimiter = _detect(lines, notes)
    return fit_alignment(lines, headed) if delimiter == WHITESPACE else Delimited(delimiter)


def _detect(lines: Sequence[str], notes: Notes) -> str | None:
    filled = [line for line in lines if line.strip()]
    lines = [line for line in filled if not _COMMENT.match(line)]
    if len(lines) < 2:
        lines = filled
    if _is_one_column(lines):
        if all("," in line for line in lines[1:]):
            notes.warn(
                "Read as one column, with the commas as part of its numbers. "
                "If they separate two columns, set the delimiter (--delimiter)."
            )
        return None
    if len(lines) > _LINES_JUDGED:
        lines = lines[: _LINES_JUDGED // 2] + lines[-_LINES_JUDGED // 2 :]
    lines = [line[:_CHARACTERS_JUDGED] for line in lines]
    text = "\n".join(lines)
    marks = [*(mark for mark in "\t;,|" if mark in text), None]
    candidates = {mark: _score(Delimited(mark), lines) for mark in marks}
    if " " in text or "\t" in text:
        candidates[WHITESPACE] = _WHITESPACE_HANDICAP * _score(Aligned(), lines)
    return max(candidates, key=candidates.__getitem__)


def _is_one_column(lines: Sequence[str]) -> bool:
    """One name over cells such as 1,5 or 12 345, each of which reads as one value."""
    return (
        len(lines) > 1
        and not re.search(r"[,;\t|]", lines[0])
        and classify(lines[0].strip()) is Cell.WORD
        and all(classify(line.strip()) is not Cell.WORD and "\t" not in line for line in lines[1:])
        and not (" " in lines[0].strip() and all(" " in line.strip() for line in lines[1:]))
    )


def _score(dialect: Dialect, lines: Sequence[str]) -> float:
    """Rows count for more when their cells are clean, hold values, and match their neighbours."""
    records = list(islice(dialect.records(lines), _LINES_JUDGED))
    # Padded, so that the first and last records have neighbours too.
    lengths = [0, *(len(record.cells) for record in records), 0]
    total, headed, named = 0.0, False, False
    for index, record in enumerate(records, 1):
        if dialect.delimiter and lengths[index] < 2:
            named = False
            continue
        cleanness, has_value = _judge(record, dialect.delimiter)
        steady = lengths[index] in (lengths[index - 1], lengths[index + 1])
        total += record.lines * cleanness * (1 if has_value else 0.2) * (1 if steady else 0.4)
        # Names directly over as many values are the best sign of a table.
        headed |= named and has_value and lengths[index] == lengths[index - 1]
        named = not has_value and cleanness > 0.6
    return total * (1.3 if headed else 1)


def _judge(record: Record, delimiter: str | None) -> tuple[float, bool]:
    """The mean cleanness of its cells, and whether any is a number or a date."""
    cells = record.cells[:_CELLS_JUDGED]
    kinds = [classify(cell) for cell in cells]
    points = sum(
        _cleanness(cell, kind, record, delimiter) for cell, kind in zip(cells, kinds, strict=True)
    )
    has_value = any(kind in VALUES for kind in kinds)
    if kinds[0] is Cell.WORD and delimiter in (None, WHITESPACE):
        # Lines of metadata often outnumber the rows of a small table below them.
        if REMARK.match(record.text) and ("=" in record.text or ": " in record.text):
            points *= 0.02
        elif delimiter is None and " " in cells[0]:
            points *= 0.5
    return points / len(cells), has_value


def _cleanness(cell: str, kind: Cell, record: Record, delimiter: str | None) -> float:
    """From 0 to 1: how surely this is one whole cell. A value is better evidence than a word."""
    if kind is Cell.WORD:
        unsplit = _UNSPLIT.search(cell) and f'"{cell}"' not in record.text
        return 0.2 if unsplit else 0.9
    # 12 345 reads as one number, but may as well be two.
    doubtful = "\t" in cell or (not delimiter and kind is Cell.NUMBER and " " in cell)
    return 0.4 if doubtful else 1.0
