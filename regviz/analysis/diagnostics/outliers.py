"""The rows to which a robust loss gives little weight."""

from collections.abc import Iterator

import numpy as np

from regviz.base.notes import Remedy, WarningNote
from regviz.base.words import counted
from regviz.model.fits.fit import FittedModel

_MOST_ROWS, _MOST_NAMED, _LITTLE = 20_000, 10, 0.5


def outlier_notes(fit: FittedModel) -> Iterator[str]:
    """Name the training rows that count less than half. Tall data is not read for this."""
    if fit.sample.table.rows > _MOST_ROWS or fit.robustness is None:
        return
    rows = np.flatnonzero(fit.sample.training)
    weights = fit.robustness[rows]
    if 2 * np.count_nonzero(weights == 0) > len(rows) and fit.is_unpenalized:
        yield WarningNote(
            "The fit ignores most of the rows, because they lie beyond δ. It describes only the "
            "few that are left. Use a larger δ (--threshold).",
            Remedy("Use the usual δ", {"threshold": None}),
        )
    elif 0 < 2 * (count := int(np.count_nonzero(weights < _LITTLE))) < len(rows):
        lightest = rows[np.argsort(weights, kind="stable")[: min(count, _MOST_NAMED)]]
        numbers = ", ".join(map(str, (lightest + 1).tolist())) + (
            ", …" if count > _MOST_NAMED else ""
        )
        yield f"The loss gives less than half weight to {counted(count, 'row')}: {numbers}."
