"""Which columns of a table are shown, on the screen and in pictures, where not all have room."""

from collections.abc import Sequence

from regviz.figures.core.description import Entries


def columns_within(columns: Sequence[Entries], widths: Sequence[float], room: float) -> list[int]:
    """Return the positions of the columns that are shown. The essential ones may be too wide."""
    shown = list(range(len(columns)))
    for index in sorted(shown, key=lambda i: (columns[i].optional, i), reverse=True):
        if not columns[index].optional or sum(widths[i] for i in shown) <= room:
            break
        shown.remove(index)
    return shown
