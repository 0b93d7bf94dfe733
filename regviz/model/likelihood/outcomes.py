"""A target of two values, as 0 and 1."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Mask
from regviz.base.errors import RegvizError
from regviz.base.notes import Remedy
from regviz.base.words import counted, listed
from regviz.data.table import Column
from regviz.model.refusals import excluding, name_first_cell
from regviz.model.settings import Data


@dataclass(frozen=True, eq=False)
class YesOrNo(Column):
    """The values are 0 and 1, and `outcomes` has what the table calls them."""

    outcomes: tuple[str, str] = ("0", "1")


def read_events(column: Column, data: Data, used: Mask) -> YesOrNo:
    """The later value is the event, unless it is named as the reference level."""
    column = column.as_category() if column.kind == "text" else column
    rows, levels = np.flatnonzero(used), list(column.levels)
    values, first, counts = np.unique(column.values[rows], return_index=True, return_counts=True)
    texts = [column.text(row) for row in rows[first[:3]]]
    if len(values) > 2:
        raise _too_many(column, data, used & ~np.isin(column.values, values[counts.argsort()[-2:]]))
    if not len(values):
        return YesOrNo(column.name, "number", np.full(len(used), np.nan))
    if len(values) == 1:
        raise one_outcome(f"“{column.name}” is {texts[0]} in every row that is used")
    # Sorting puts “Yes” before “no”.
    is_reversed = bool(levels) and levels == sorted(levels) and texts[0].lower() > texts[1].lower()
    no, yes = (1, 0) if is_reversed else (0, 1)
    if f"{column.name}={texts[yes]}" in data.reference:
        no, yes = yes, no
    events = np.select([column.values == values[no], column.values == values[yes]], [0, 1], np.nan)
    return YesOrNo(column.name, "number", events, outcomes=(texts[no], texts[yes]))


def one_outcome(finding: str) -> RegvizError:
    return RegvizError(
        f"{finding}, so there is nothing to explain. Use rows with both outcomes, or choose "
        "another target."
    )


def _too_many(column: Column, data: Data, is_other: Mask) -> RegvizError:
    """`is_other` marks the rows that have neither of the two commonest values."""
    name, others = column.name, np.flatnonzero(is_other)
    if 20 * len(others) <= column.valid:
        return RegvizError(
            f"A target of yes or no has two values, but {name_first_cell(column, others, True)}. "
            "Correct such rows, or leave them out.",
            excluding(others, data),
        )
    if column.levels:
        return RegvizError(
            f"“{name}” holds words, so it cannot be the target unless there are only two. It has "
            f"{listed(list(column.levels))}. Keep two of them with a filter (--where), or choose "
            "a column of numbers."
        )
    count = counted(len(np.unique(column.values[~np.isnan(column.values)])), "value")
    is_share = np.nanmin(column.values) >= 0 and np.nanmax(column.values) <= 1
    advice = (
        "A share does not say how many trials are behind it. Give the number of successes as the "
        "target, and name the trials (--trials)"
        if is_share
        else "If it counts successes, name the trials (--trials)"
    )
    return RegvizError(
        f"A target of yes or no has two values, but “{name}” has {count}. {advice}. Otherwise use "
        "squared error (--loss squared).",
        Remedy("Use squared error", {"loss": "squared"}),
    )
