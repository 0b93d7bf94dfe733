"""A rectangle of cells, written as in a spreadsheet: B5:M12."""

import re
from typing import NamedTuple

from regviz.base.errors import RegvizError

_CORNER = r"\$?([A-Z]{1,4})(?:\$?([1-9][0-9]{0,9}))?"
_RANGE = re.compile(f"{_CORNER} ?: ?{_CORNER}")


class CellRange(NamedTuple):
    """Columns and lines count from 1, and both ends are included. No `bottom` means to the end."""

    left: int
    top: int
    right: int
    bottom: int | None

    def __str__(self) -> str:
        corner = f"{column_letters(self.left)}{self.top}"
        return f"{corner}:{column_letters(self.right)}{self.bottom or ''}"

    @property
    def columns(self) -> slice:
        return slice(self.left - 1, self.right)


def parse_range(text: str) -> CellRange:
    """Accept B5:M12, and also B5:M and B:M, which run to the last line."""
    if not (corners := _RANGE.fullmatch(text.strip().upper())):
        raise RegvizError(
            f"“{text}” is not a range of cells. Give two corners, such as B5:M12, "
            "or B5:M to read to the last line."
        )
    left, right = sorted(column_number(letters.encode()) for letters in corners.group(1, 3))
    top = int(corners[2] or 1)
    if corners[4] is None:
        return CellRange(left, top, right, None)
    return CellRange(left, min(top, int(corners[4])), right, max(top, int(corners[4])))


def column_number(letters: bytes) -> int:
    """Return 1 for A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


def column_letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return (column_letters(before) if before else "") + chr(ord("A") + last)
