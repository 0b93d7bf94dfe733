"""Rows of cells as CSV, or as text to paste, that a spreadsheet reads as data."""

import codecs
import math
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from regviz.base.files import replacing
from regviz.base.tasks import checkpoint

Cell: TypeAlias = str | float | None

# Some spreadsheets split at semicolons and tabs too, which would let a formula start in mid-text.
_ENDS_A_CELL = re.compile(r'[,;"\t\r\n]')
# A signed number, perhaps grouped or with a currency or % sign; or dashes for a missing value.
_NO_FORMULA = re.compile(
    r"[-+][$€£¥]?[.,]?[0-9][0-9.,'’ \xa0\u202f]*(?:[eE][-+]?[0-9]+)?[%$€£¥]?|-+"
)


def safe_text(text: str) -> str:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    risky = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky and not _NO_FORMULA.fullmatch(text) else text


def csv_text(rows: Iterable[Sequence[Cell]]) -> str:
    """Numbers keep every digit, and NaN is an empty cell."""
    # A blank line would not count as a row.
    return "".join((",".join(map(cell_text, row)) or '""') + "\n" for row in rows)


def clipboard_text(rows: Iterable[Sequence[Cell]], decimal: str = ".") -> str:
    """Separate the cells by tabs. Numbers keep every digit, and have this decimal mark."""

    def pasted(cell: Cell) -> str:
        if not isinstance(cell, str):
            return cell_text(cell).replace(".", decimal)
        text = safe_text(" ".join(cell.split()))
        # A spreadsheet takes the quotes off "=1+1", and would then run it.
        return _quoted(text) if '"' in text else text

    return "\n".join("\t".join(map(pasted, row)) for row in rows)


def save_csv(rows: Iterable[Sequence[Cell]], path: Path, bom: bool = False) -> None:
    """In UTF-8. Excel reads it as that only with a byte-order mark, which scripts do not expect."""
    remaining = iter(rows)
    with replacing(path) as stream:
        stream.write(codecs.BOM_UTF8 if bom else b"")
        while text := csv_text(islice(remaining, 5000)):
            checkpoint()
            stream.write(text.encode())


def cell_text(cell: Cell) -> str:
    """Return one cell as it stands in a CSV file."""
    if isinstance(cell, str):
        text = safe_text(cell)
        return _quoted(text) if _ENDS_A_CELL.search(text) else text
    if cell is None or math.isnan(cell):
        return ""
    return repr(float(cell)).removesuffix(".0")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
