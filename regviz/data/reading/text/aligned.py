"""Lines whose cells are set apart by spaces.

Counting words is not enough: a blank cell or a name of two words would shift the rest of its row.
Where the columns line up, such a row is split by position instead.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import median, median_high
from typing import ClassVar

import numpy as np

from regviz.base.limits import MAX_COLUMNS
from regviz.data.reading.options import WHITESPACE
from regviz.data.reading.text.records import CR, LF, QUOTE, SPACE, TAB, Record
from regviz.data.reading.values.cells import VALUES, Cell, classify

_WORD = re.compile(r'"(?:[^"\\]|\\.|"")*+"(?![^ \t])|[^ \t]+')
_DATE_WITH_TIME = re.compile(r"\d+[-/.]\d+[-/.]\d+ \d+:\d\d[^ \t]*")
_STAMP_OR_WORD = re.compile(f"{_DATE_WITH_TIME.pattern}|{_WORD.pattern}")
_WIDE_GAP = re.compile(r" {2,}|\s*\t\s*")
_NAME_WITH_UNIT = re.compile(r"\S+(?: ?(?:\([^)]*\)|\[[^\]]*\]))?")
_HEADER_KEYS = ("data:", "columns:", "fields:", "variables:")

Span = tuple[int, int]


@dataclass(frozen=True)
class Aligned:
    """`width` counts the cells of a typical row, and `spans` holds each column's place in the line
    where they line up. With `phrases` a cell may hold spaces; with `stamps`, a date and its time.
    """

    delimiter: ClassVar[str] = WHITESPACE
    width: int = 0
    spans: tuple[Span, ...] = ()
    phrases: bool = False
    stamps: bool = False

    def records(self, lines: Sequence[str], first: int = 1) -> Iterator[Record]:
        for line, text in enumerate(lines, first):
            cells = self._cells(text)
            unclosed = False
            if '"' in text:
                unclosed = any(cell[:1] == '"' and cell.count('"') == 1 for cell in cells)
                cells = [_unquoted(cell) for cell in cells]
            yield Record(line, [cell.strip() for cell in cells], text, 1, unclosed)

    def _cells(self, text: str) -> list[str]:
        pattern = _STAMP_OR_WORD if self.stamps else _WORD
        words: list[str] = pattern.findall(text)
        if len(words) == self.width + 1 and words[0].lower() in _HEADER_KEYS:
            return words[1:]
        # Some programs write names with commas between them over rows without.
        if text.count(", ") == len(words) - 1 == self.width - 1:
            words = [word.removesuffix(",") for word in words]
        full = len(words) == (len(self.spans) or self.width)
        if not self.width or not words or (full and not self.phrases):
            return words
        if '"' not in text and not any(classify(word) in VALUES for word in words):
            for names in (_WIDE_GAP.split(text.strip()), _NAME_WITH_UNIT.findall(text)):
                if len(names) == self.width != len(words):
                    return names
        elif self.phrases and not self.spans and len(_join_phrases(words)) == self.width:
            return _join_phrases(words)
        return _by_position(list(pattern.finditer(text.expandtabs())), self.spans) or words


def fit_alignment(lines: Sequence[str], headed: bool = False) -> Aligned:
    """Learn the columns from the longest run of lines that are rich in numbers.

    If the lines are `headed`, that is, start at the header, a later table does not count.
    """
    lines = [line.expandtabs() for line in lines if line.strip()]
    shares = [_value_share(line) for line in lines]
    # A table that is too wide is about to be refused, and should not have to wait for that.
    if not any(shares) or any(len(line.split()) > MAX_COLUMNS for line in lines):
        return Aligned()
    enough = median(share for share in shares if share) / 2
    runs = groupby(range(len(lines)), lambda index: shares[index] >= enough)
    rich_runs = [list(indices) for rich, indices in runs if rich]
    run = next((run for run in rich_runs if headed and len(run) > 2), max(rich_runs, key=len))
    rows = [lines[index] for index in run]
    above = lines[run[0] - 1].lstrip("#% ") if run[0] else ""
    # A date and its time are one cell where the header has too few names for them to be two.
    stamps = bool(_DATE_WITH_TIME.search(rows[-1])) and (
        len(_NAME_WITH_UNIT.findall(above)) < len(rows[-1].split())
    )
    words = [list((_STAMP_OR_WORD if stamps else _WORD).finditer(row)) for row in rows]
    width = median_high(map(len, words))
    spans = _occupied(words)
    if len(spans) == width and all(len(row) == width for row in words):
        return Aligned(width, spans, stamps=stamps)
    # Without padding, any gaps that line up do so by chance.
    if sum("  " in row for row in rows) < len(rows) / 2:
        joined = {len(_join_phrases([word[0] for word in row])) for row in words}
        ragged = len(set(map(len, words))) > 1
        if ragged and len(joined) == 1:
            return Aligned(joined.pop(), phrases=True, stamps=stamps)
        return Aligned(width, stamps=stamps)
    placed = [_by_position(row, spans) for row in words]
    if len(spans) < 2 or sum(cells is None for cells in placed) > len(placed) / 20:
        return Aligned(width, stamps=stamps)
    filled = [sum(map(bool, cells or ())) for cells in placed]
    phrases = any(0 < count < len(row) for count, row in zip(filled, words, strict=True))
    return Aligned(median_high(len(cells or ()) for cells in placed), spans, phrases, stamps)


def squeeze(data: bytes) -> bytes:
    """The same lines with exactly one space between cells, as polars needs them."""
    codes = np.frombuffer(data, np.uint8)
    gap = (codes == SPACE) | (codes == TAB) | (codes == CR)
    if b'"' in data:
        gap &= ~np.logical_xor.accumulate(codes == QUOTE)
    # Keep the last byte of each gap, and then only where a cell follows it.
    keep = ~gap
    keep[:-1] |= ~gap[1:] & (codes[1:] != LF)
    kept: bytes = np.where(gap, np.uint8(SPACE), codes)[keep].tobytes()
    return kept.replace(b"\n ", b"\n").removeprefix(b" ")


def _value_share(line: str) -> float:
    kinds = [classify(_unquoted(word)) for word in _WORD.findall(line[:500])]
    if line.lstrip().startswith(("#", "%")) or not any(kind in VALUES for kind in kinds):
        return 0.0
    return 1 - kinds.count(Cell.WORD) / len(kinds)


def _occupied(rows: Sequence[Sequence[re.Match[str]]]) -> tuple[Span, ...]:
    """The stretches of the line that hold a character in any row."""
    groups: list[list[re.Match[str]]] = []
    end = -1
    for word in sorted((word for row in rows for word in row), key=re.Match.start):
        if word.start() > end:
            groups.append([])
        groups[-1].append(word)
        end = max(end, word.end())
    spans: list[Span] = []
    for words in groups:
        start, end = words[0].start(), max(word.end() for word in words)
        # The last word of a lone long name stands clear of every other row, but is no column.
        if spans and start - spans[-1][1] == 1 and len(words) < len(rows) and _all_words(words):
            start = spans.pop()[0]
        spans.append((start, end))
    return tuple(spans)


def _join_phrases(words: Sequence[str]) -> list[str]:
    """Each run of unquoted words between the numbers as one cell."""
    cells: list[str] = []
    for is_word, run in groupby(words, lambda word: word[0] != '"' and classify(word) is Cell.WORD):
        phrase = list(run)
        cells += [" ".join(phrase)] if is_word else phrase
    return cells


def _all_words(words: Sequence[re.Match[str]]) -> bool:
    return all(classify(word[0]) is Cell.WORD for word in words)


def _by_position(words: Sequence[re.Match[str]], spans: Sequence[Span]) -> list[str] | None:
    """Each word under its column, or None if the line does not keep to the columns."""
    if not spans:
        return None
    cells: list[str] = []
    column, previous = 0, None
    for word in words:
        start, end = word.span()
        column = _nearest_column(word, spans, column)
        if column + 1 < len(spans) and end > spans[column + 1][0]:
            return None
        close = previous is not None and start - previous.end() == 1
        if column >= len(cells):
            if close and previous and _all_words([previous, word]) and start != spans[column][0]:
                return None
            cells += [""] * (column - len(cells)) + [word[0]]
        elif close and classify(cells[-1]) is Cell.WORD and '"' not in cells[-1] + word[0]:
            cells[-1] += f" {word[0]}"
        elif column == len(spans) - 1 and start > spans[column][1]:
            cells.append(word[0])
        else:
            return None
        previous = word
    return cells


def _nearest_column(word: re.Match[str], spans: Sequence[Span], first: int) -> int:
    """The column from `first` on that the word lies most under."""
    for column in range(first, len(spans) - 1):
        if _overlap(word, spans[column + 1]) <= _overlap(word, spans[column]):
            return column
    return len(spans) - 1


def _overlap(word: re.Match[str], span: Span) -> int:
    """The characters in common, or minus the distance between the two."""
    return min(word.end(), span[1]) - max(word.start(), span[0])


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] != '"' or cell[-1] != '"':
        return cell
    return cell[1:-1].replace('""', '"').replace('\\"', '"')
