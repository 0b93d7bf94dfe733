"""Headers of several rows that survey tools and pandas write at the very top of a table."""

from collections.abc import Sequence

from regviz.data.reading.layout.header import is_codes_row, is_units_row
from regviz.data.reading.layout.shape import Shape
from regviz.data.reading.text.records import Record
from regviz.data.reading.values.cells import Cell, classify

_MOST_LEVELS = 4


def exported_header(records: Sequence[Record], shape: Shape) -> tuple[list[Record], int] | None:
    """The records of such a header, and the index of the first record below it."""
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
