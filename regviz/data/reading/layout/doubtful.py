"""Signs that detection has found the wrong cells. They lead to a question, not another guess."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from regviz.base.notes import Remedy
from regviz.data.reading.cell_range import CellRange
from regviz.data.reading.layout.search import FirstRecords, Layout
from regviz.data.reading.layout.shape import counts_columns, has_values, is_remark
from regviz.data.reading.notes import quote
from regviz.data.reading.text.records import Record
from regviz.data.reading.values.cells import VALUES, Cell, classify
from regviz.data.reading.values.vocabulary import is_unit
from regviz.data.table import ReadingQuestion

# The smallest plates have 2 × 3 wells, but so short a count is common in other tables.
_FEWEST_WELLS = 6
_FEWEST_ROWS = 4
_ROWS_COMPARED = 30
_FRACTION = re.compile(r"[-+−]?\d*[.,]\d+")
_CONDITION = re.compile(r"(?i)(?:time|temp\w*)\.? ?[\[(].+[\])]")
_WITH_UNIT = re.compile(r"[-+−]?[\d.,]+ ?([^\d\s%$€£¥].*)")


class _Suspect(NamedTuple):
    """Why the table is in doubt, and where else its names and its rows may be."""

    reason: str
    header_row: int | None = None
    cells: CellRange | None = None


def range_question(
    layout: Layout, sample: FirstRecords, last: int | None, offset: int
) -> ReadingQuestion | None:
    """Return the question on a detected table that ends at the line `last`, if it is in doubt.

    `offset` counts the empty columns at the left of a sheet, which the records leave out.
    """
    place = sample.place
    records = [r for r in sample.records if r.line <= (last or r.line) and not r.blank]
    suspect = (
        _wells_outside_header(layout, sample.records, last, place)
        or _names_above_header(layout, place)
        or _readings_in_header(layout, place)
        or _units_in_first_rows(layout, records, place)
    )
    if suspect is None:
        return None
    choices, (reason, line, cells) = [], suspect
    if cells:
        cells = cells._replace(left=cells.left + offset, right=cells.right + offset)
        label = f"Read {cells}" + (f", names on {place} {line}" if line else "")
        choices.append(Remedy(label, {"range": str(cells), "header_row": line}))
    elif line:
        choices.append(Remedy(f"Read the table at {place} {line}", {"header_row": line}))
    detected = CellRange(
        offset + 1, layout.header.line or layout.start, offset + layout.width, last
    )
    as_found = {"range": str(detected), "header_row": None if layout.header.line else 0}
    choices.append(Remedy(f"Read {detected} as found", as_found))
    flags = " ".join(
        filter(None, [cells and f"--range {cells}", f"--header-row {line}" if line else ""])
    )
    guess = f"; it may be {flags}" if flags else ""
    advice = f"Choose the cells of the table in the import preview (--range{guess})."
    return ReadingQuestion(f"{reason} {advice}", *choices)


def _wells_outside_header(
    layout: Layout, records: Sequence[Record], last: int | None, place: str
) -> _Suspect | None:
    """A plate reader numbers the columns of each plate, so such a line should be the header."""
    header = {record.line for record in layout.header_rows}
    counts = [r for r in records if r.line <= (last or r.line) and counts_columns(r, _FEWEST_WELLS)]
    if not counts or any(record.line in header for record in counts):
        return None
    # A row of a table of counts or ranks may also run from 1, but the next rows are whole too.
    below = [record for record in records if record.line > counts[0].line][:_FEWEST_ROWS]
    wells = [index for index, cell in enumerate(counts[0].cells) if cell.isdecimal()]
    if all(cell.isdecimal() or not cell for record in below for cell in record.at(wells)):
        return None
    return _Suspect(
        f"The numbers on {place} {counts[0].line} may head the wells of a plate, "
        "but were not taken for the header.",
        # The layout of a plate comes before its readings.
        max(record.line for record in records if counts_columns(record, _FEWEST_WELLS)),
    )


def _names_above_header(layout: Layout, place: str) -> _Suspect | None:
    """The names of a side table may stand beside the first row of the main one."""
    if not layout.preamble:
        return None
    above, header = layout.preamble[-1], (*layout.header_rows, layout.first_row)[0]
    named = [index for index, cell in enumerate(above.cells) if cell]
    if above.line != header.line - 1 or above.comment or is_remark(above) or has_values(above):
        return None
    if len(named) < 2 or named[-1] - named[0] >= len(named):
        return None
    under = [classify(cell) in VALUES for cell in header.at(named)]
    beside = header.cells[: named[0]] + header.cells[named[-1] + 1 :]
    if layout.header_rows:
        has_side = sum(classify(cell) is Cell.WORD for cell in beside) > 1
    else:
        # The side table may also start further down.
        has_side = not any(beside) or any(classify(cell) is Cell.WORD for cell in beside)
        has_side &= len(layout.shape.used) > len(named) and not layout.shape.spaced
    if sum(under) < len(named) / 2 or not has_side:
        return None
    return _Suspect(
        f"The names may be on {place} {above.line} ({quote(above.shown)}), "
        "with another table beside them.",
        cells=CellRange(named[0] + 1, above.line, named[-1] + 1, None),
    )


def _readings_in_header(layout: Layout, place: str) -> _Suspect | None:
    """Names do not fill several lines with fractions, nor run on far beyond the rows."""
    rows = layout.header_rows
    fractions = sum(sum(map(bool, map(_FRACTION.fullmatch, r.cells))) > 1 for r in rows)
    beyond = (r.cells[layout.shape.used[-1] + 1 :] for r in rows if is_remark(r) and has_values(r))
    if fractions < 2 and not any(sum(map(bool, cells)) > 1 for cells in beyond):
        return None
    return _Suspect(
        f"The header on {place} {rows[0].line} ({quote(rows[0].shown)}) may hold settings or "
        "readings, and not names."
    )


def _units_in_first_rows(layout: Layout, records: Sequence[Record], place: str) -> _Suspect | None:
    """Instruments write the time or temperature of each reading between the names and the rows."""
    rows = [r for r in records if r.line >= layout.start and not r.comment][:_ROWS_COMPARED]
    columns = layout.shape.value_columns
    marked = [
        len(columns) if _CONDITION.fullmatch(row.cells[0]) else sum(map(_has_unit, row.at(columns)))
        for row in rows
    ]
    count = next((i for i, cells in enumerate(marked) if cells <= len(columns) / 2), 0)
    if not count or any(marked[count:]) or len(rows) < count + _FEWEST_ROWS:
        return None
    return _Suspect(
        f"The first row, on {place} {rows[0].line} ({quote(rows[0].shown)}), has units that "
        "the later rows lack, and may belong to the header.",
        layout.header.line or None,
        CellRange(1, rows[count].line, layout.width, None),
    )


def _has_unit(cell: str) -> bool:
    return bool((parts := _WITH_UNIT.fullmatch(cell)) and is_unit(parts[1]))
