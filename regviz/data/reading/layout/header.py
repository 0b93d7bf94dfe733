"""Column names and units, from the one or more records above the rows."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from regviz.data.reading.layout.shape import Shape, is_remark
from regviz.data.reading.notes import Notes, numbered, quote
from regviz.data.reading.text.records import Record
from regviz.data.reading.values.cells import VALUES, Cell, classify
from regviz.data.reading.values.vocabulary import TYPE_NAME, bare_unit, is_unit

_MOST_LEVELS = 4


@dataclass(frozen=True)
class Header:
    """`names` are as written, so they may be empty or repeat. `line` is 0 where there is none."""

    names: tuple[str, ...]
    units: tuple[str | None, ...]
    line: int = 0


def is_units_row(record: Record, names: Record | None, shape: Shape) -> bool:
    """Whether the record gives units or types. With the `names` above it, weaker signs will do."""
    cells = record.at(shape.value_columns)
    written = [cell for cell in cells if bare_unit(cell)]
    if not written:
        return False
    known = sum(is_unit(cell) or cell in ("1", "1000") for cell in written)
    if _is_types_row(record) or known > len(written) / 2:
        return True
    if names is None:
        return known >= len(written) / 2
    above = names.at(shape.value_columns)
    if len(set(above) - {""}) < len(cells) or any(classify(cell) in VALUES for cell in written):
        return False
    # The names above are complete without this row, which alone could not name the columns.
    unlabelled = bool(names.cells[0]) and not record.cells[0]
    return known >= min(len(written) / 2, 2) or len(set(written)) < len(cells) or unlabelled


def is_codes_row(record: Record) -> bool:
    """Whether every cell is a JSON object, as survey tools write under their questions."""
    return record.filled > 1 and all(cell[0] + cell[-1] == "{}" for cell in record.cells if cell)


def stacks_on(upper: Record, lower: Record, shape: Shape, needed: bool = False) -> bool:
    """Whether `upper` is the first row of a two-row header, rather than a title or metadata.

    With `needed`, only if `lower` cannot do without it.
    """
    filled = [index for index, cell in enumerate(upper.cells) if cell]
    if not filled or filled == [shape.used[0]] or is_remark(upper):
        return False
    if len(upper.cells) > max(shape.width, len(lower.cells)):
        return False
    below = lower.at(shape.used)
    incomplete = len(set(below[1:]) - {""}) < len(below) - 1
    if shape.spaced or len(upper.cells) < len(lower.cells) - 1:
        return incomplete and len(upper.cells) == len(lower.cells)
    if incomplete or (not below[0] and len(filled) > 1 and filled[0] == shape.used[0]):
        return True
    if needed or any(classify(cell) in VALUES for cell in upper.cells):
        return False
    # Headings over names that are distinct anyway would only make them longer to type.
    to_fill = len(below) if upper.cells[0] else len(below) - 1
    return len(below) > 2 and len(filled) >= to_fill


def read_header(
    block: Sequence[Record], rows: Sequence[Record], shape: Shape, place: str, notes: Notes
) -> Header:
    if not block:
        width = _widest_common(rows, shape)
        return Header(("",) * width, (None,) * width)
    below = (i for i in range(1, len(block)) if is_units_row(block[i], block[i - 1], shape))
    described = _is_described(block)
    count = 1 if described else next(below, len(block))
    names = _stacked(block[:count])
    if count > 1:
        lines = [record.line for record in block[:count]]
        notes.add(f"Joined {numbered(place, lines)} into one row of column names.")
    units: list[str | None] = []
    for record in block[count:]:
        if units or _is_types_row(record) or (described and not is_units_row(record, None, shape)):
            notes.add(f"Skipped {place} {record.line} below the header ({quote(record.shown)}).")
        else:
            units = [bare_unit(cell) for cell in record.cells]
            notes.add(f"Took {place} {record.line} ({quote(record.shown)}) for units.")
    if _lacks_corner(names, block[0], rows, shape):
        names, units = ["", *names], [None, *units]
        notes.add(
            "The header is one name short, so the first column was taken for row labels. "
            "If it is not, check that no number holds the delimiter unquoted."
        )
    elif len(names) <= max(shape.used):
        notes.warn(
            f"The header names only {len(names)} of {max(shape.used) + 1} columns, so names may be "
            "over the wrong ones. Check the delimiter, and that no number holds it unquoted."
        )
    while len(names) > shape.width and not names[-1]:
        names.pop()
    width = max(len(names), shape.width)
    return Header(
        tuple([*names, *[""] * width][:width]),
        tuple([*units, *[None] * width][:width]),
        block[0].line,
    )


def distinct_names(written: Sequence[str], notes: Notes) -> list[str]:
    """Number the columns that have no name, and the repeats of those that share one."""
    names: list[str] = []
    # No name is made up that a later column has as its own.
    taken = set(written)
    kept: set[str] = set()
    last_number: dict[str, int] = {}
    for position, given in enumerate(written, 1):
        if given and given not in kept:
            kept.add(given)
            names.append(given)
            continue
        name = base = given or f"column_{position}"
        while name in taken:
            last_number[base] = last_number.get(base, 1) + 1
            name = f"{base}_{last_number[base]}"
        if given:
            notes.merge("Renamed columns that repeat a name: {}.", name)
        taken.add(name)
        names.append(name)
    return names


def _is_described(block: Sequence[Record]) -> bool:
    """Whether the first row names every column, and those below give a survey's questions."""
    names = block[0].cells
    if len(block) < 2 or len(set(names) - {""}) < len(names):
        return len(block) > 1 and is_codes_row(block[-1])
    return is_codes_row(block[-1]) or any("?" in cell[1:] for cell in block[1].cells)


def _is_types_row(record: Record) -> bool:
    cells = [cell for cell in record.cells if cell]
    return sum(bool(TYPE_NAME.fullmatch(cell)) for cell in cells) > max(len(cells) * 0.6, 1)


def _stacked(block: Sequence[Record]) -> list[str]:
    """Each name from the top down. A heading spans the empty cells after it, as merged cells do."""
    width = max(len(record.cells) for record in block)
    grid = [record.cells + [""] * (width - len(record.cells)) for record in block]
    for level, row in enumerate(grid[:-1]):
        for index in range(1, width):
            both = grid[-1][index] and grid[-1][index - 1]
            same_parent = level == 0 or grid[level - 1][index] == grid[level - 1][index - 1]
            if not row[index] and both and same_parent:
                row[index] = row[index - 1]
    names = (" ".join(dict.fromkeys(parts)) for parts in zip(*grid, strict=True))
    return [" ".join(unicodedata.normalize("NFC", name).split()) for name in names]


def _lacks_corner(names: Sequence[str], top: Record, rows: Sequence[Record], shape: Shape) -> bool:
    """R and pandas write no name at all over their row labels."""
    if len(names) != shape.width - 1 or shape.kinds[-1] is Cell.EMPTY or not names[0]:
        return False
    rows = [row for row in rows if len(row.cells) == shape.width]
    labels = [row.cells[0] for row in rows]
    if len(set(labels)) < len(labels):
        return False
    if all(row.text.startswith('"') for row in rows) and top.text.startswith('"'):
        return True
    if names[0].lower() in ("id", "index", "name", "date", "time", "year"):
        return False
    counts = labels[:1] in (["0"], ["1"]) and all(label.isdigit() for label in labels)
    return counts or shape.kinds[0] is not Cell.NUMBER


def _widest_common(rows: Sequence[Record], shape: Shape) -> int:
    """With no header to count, keep every column that a fair share of the rows reach."""
    lengths = sorted(len(row.cells) for row in rows if not shape.match(row).words)
    return max(shape.width, lengths[len(lengths) * 4 // 5] if lengths else 0)


def exported_header(records: Sequence[Record], shape: Shape) -> tuple[list[Record], int] | None:
    """Return the rows of a header that pandas or a survey tool wrote, and the index below it."""
    for index, record in enumerate(records[: _MOST_LEVELS + 1]):
        if len(record.cells) != shape.width or record.blank or record.comment:
            break
        above = list(records[:index])
        if index == 2 and is_codes_row(record) and above[0].filled == record.filled:
            return [*above, record], index + 1
        if index > 1 and _names_index(record, above, records[index + 1 :], shape):
            return with_index_names(above, record), index + 1
    return None


def with_index_names(block: Sequence[Record], names: Record) -> list[Record]:
    """The names of the index replace the first cells of the header, which name its levels."""
    count = names.filled
    corners = [names.cells[:count], *[[""] * count] * (len(block) - 1)]
    return [
        record._replace(cells=corner + record.cells[count:])
        for record, corner in zip(block, corners, strict=True)
    ]


def _names_index(
    record: Record, levels: Sequence[Record], rows: Sequence[Record], shape: Shape
) -> bool:
    """Whether it holds the names of pandas' index, and is not a heading or a row of gaps."""
    count = record.filled
    if count == shape.width or any(classify(c) is not Cell.WORD for c in record.cells[:count]):
        return False
    if any(any(level.cells[1:count]) for level in levels) or not all(levels[-1].cells[count:]):
        return False
    if not any(level.cells[0] for level in levels):
        return True
    if not all(level.cells[0] and not shape.match(level).values for level in levels):
        return False
    if any(is_units_row(level, None, shape) for level in levels[1:]):
        return False
    if shape.kinds[0] is Cell.WORD:
        names = levels[0].cells[count:]
        return len(set(names)) < len(names)
    # A heading would be followed by other headings.
    return not any(row.filled == count and shape.is_keyed(row) for row in rows[:-1])
