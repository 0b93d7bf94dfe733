"""Which parts of a table are shown, on the screen and in pictures, where not all have room."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regviz.analysis.estimates.inference import TAIL_NAMES
from regviz.base.arrays import Ints
from regviz.figures.core.description import Entries, Figure


def columns_within(columns: Sequence[Entries], widths: Sequence[float], room: float) -> list[int]:
    """Return the positions of the columns that are shown. The essential ones may be too wide."""
    shown = list(range(len(columns)))
    for index in sorted(shown, key=lambda i: (columns[i].optional, i), reverse=True):
        fits = sum(widths[i] for i in shown) <= room
        is_half = columns[index].title == TAIL_NAMES[0] and index + 1 not in shown
        if not columns[index].optional or (fits and not is_half):
            break
        shown.remove(index)
    return shown


def explanation_without(figure: Figure, hidden: Sequence[Entries]) -> str:
    """Return the explanation with no sentence about a hidden column."""
    explanation = figure.explanation
    for column in hidden:
        explanation = _without(explanation, column.note)
    return explanation


def abridge(figure: Figure) -> Figure:
    """Return the figure as a picture shows it."""
    if (cut := figure.abridgement) is None:
        return figure
    rows = np.delete(np.arange(len(figure.table[0].values)), cut.rows)
    return replace(
        figure,
        table=at_rows(figure.table, rows),
        abridgement=None,
        remark="; ".join(filter(None, [figure.remark, cut.remark])),
        explanation=_without(figure.explanation, cut.note),
    )


def at_rows(table: tuple[Entries, ...], rows: Ints) -> tuple[Entries, ...]:
    def chosen(column: Entries) -> Entries:
        values, digits = column.values, column.digits
        return replace(
            column,
            values=values[rows] if isinstance(values, np.ndarray) else [values[j] for j in rows],
            digits=digits if isinstance(digits, int) else [digits[j] for j in rows],
            labels=column.labels and [column.labels[j] for j in rows],
        )

    return tuple(map(chosen, table))


def _without(text: str, sentence: str) -> str:
    return " ".join(text.replace(sentence, "").split())
