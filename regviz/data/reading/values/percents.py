"""Numbers with no % sign beside percentages: 0.15 may be 15%."""

from dataclasses import replace

import numpy as np

from regviz.base.arrays import Floats
from regviz.data.conventions import Percent
from regviz.data.reading.values.findings import Ambiguity, Trained
from regviz.data.reading.values.steps import fits_when_scaled, typical_size
from regviz.data.table import Column

_AS_FRACTIONS = "Read numbers with no % sign as fractions (0.15 is 15%) in {}."
_DIVIDED = "Read 15% as 0.15, to match the training data, in {}."
_MULTIPLIED = "Read 15% as 15, to match the training data, in {}."
_ADVICE = "Set percentages to fractions or as-written (--percent)."
_READINGS = {"Fractions": {"percent": "fractions"}, "As written": {"percent": "as-written"}}
_MAY_BE_FRACTIONS = Ambiguity(
    "Numbers with no % sign may be fractions (0.15 is 15%) in {}",
    "read them as written",
    _ADVICE,
    _READINGS,
)
_MAY_MATCH_FRACTIONS = Ambiguity(
    "The training data may be fractions (0.15 is 15%) of the percentages in {}",
    "read 15% as 15",
    _ADVICE,
    _READINGS,
)


def may_be_fractions(bare: Floats, percentages: Floats) -> bool:
    small = not (np.abs(bare) > 1).any() and typical_size(bare) > 0
    return fits_when_scaled(bare, 100, percentages) or (small and typical_size(percentages) > 1)


def are_fractions(
    bare: Floats, percentages: Floats, given: Percent | None, likely: bool
) -> tuple[bool, str | None]:
    """Whether the `bare` numbers are fractions, and a note. In a workbook that is `likely`."""
    if given:
        return given == "fractions", _AS_FRACTIONS if given == "fractions" else None
    if not may_be_fractions(bare, percentages):
        return False, None
    return (True, _AS_FRACTIONS) if likely else (False, _MAY_BE_FRACTIONS)


def rescaled_as_trained(
    column: Column,
    trained: Trained,
    given: Percent | None,
    *,
    signed: bool,
    shown: bool,
    likely: bool,
) -> tuple[Column, str | None]:
    """New rows on the scale of the training data, and a note.

    The new cells are `signed` if they are text such as 15%, and `shown` if a workbook shows their
    0.15 as 15%.
    """
    values, factor, note = column.values, 1.0, None
    if trained.conventions.format == "percent":
        if shown and not signed and not given:
            factor, note = 100, _MULTIPLIED
        elif not signed:
            fractions, note = are_fractions(values, trained.values, given, likely)
            factor = 100 if fractions else 1
            column = replace(column, unit="%") if note or given else column
    elif signed or shown:
        # Here the numbers with no % sign are those of the training data.
        small = not (np.abs(trained.values) > 1).any()
        nearer = fits_when_scaled(trained.values, 100, values if signed else values * 100)
        fractions = given == "fractions" if given else nearer or (small and not signed)
        if fractions == signed:
            factor, note = (0.01, _DIVIDED) if signed else (100, _MULTIPLIED)
        elif signed and small and not given:
            note = _MAY_MATCH_FRACTIONS
    if factor == 100:
        return replace(column, values=times_100(values), unit="%"), note
    return (column if factor == 1 else replace(column, values=values / 100, unit=None)), note


def times_100(values: Floats) -> Floats:
    """Rounded, because 0.29 * 100 is just below 29."""
    return np.round(values * 100, 12)
