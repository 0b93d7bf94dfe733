"""The warning that the levels of a category differ in spread, where one SD is assumed for all."""

from collections.abc import Iterator

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.notes import Remedy, WarningNote
from regviz.model.errors.covariance import StudentT
from regviz.model.fits.fit import FittedModel

# The difference must be this sure, and put some level's standard error off by this factor.
_SURE_P, _OFF_BY = 0.002, 1.4
_LEAST_ROWS, _MOST_CATEGORIES = 4, 10


def spread_notes(fit: FittedModel, rows: Ints, residuals: Floats) -> Iterator[WarningNote]:
    """`residuals` are the weighted ones of some training `rows`."""
    if not fit.covariance or fit.errors_label or fit.likelihood.dispersion is not None:
        return
    categories, groups = list(fit.design.categories)[-_MOST_CATEGORIES:], fit.design.groups
    for name in categories:
        column = fit.sample.columns[name]
        own_terms = groups.positions.shape[1] if groups and name == groups.offsets.input else 1
        codes = column.values[rows].astype(np.intp)
        is_kept = np.bincount(codes)[codes] >= _LEAST_ROWS + own_terms - 1
        levels, codes, counts = np.unique(codes[is_kept], return_inverse=True, return_counts=True)
        if len(levels) < 2:
            continue
        # A level's own terms have used up some of its scatter.
        scatter = residuals[is_kept] * np.sqrt(counts / (counts - own_terms))[codes]
        sds = np.sqrt(np.bincount(codes, scatter**2) / counts)
        common = np.sqrt(np.mean(scatter**2))
        is_off = sds.max() > _OFF_BY * common or sds.min() < common / _OFF_BY
        if is_off and _brown_forsythe(scatter, codes, counts) < _SURE_P / len(categories):
            wide, narrow = (column.levels[levels[k]] for k in (sds.argmax(), sds.argmin()))
            how = (
                f"{sds.max() / sds.min():.1f} times" if sds.min() > 1e-3 * common else "many times"
            )
            yield WarningNote(
                f"The spreads of the levels of “{name}” differ: the residuals of “{wide}” are "
                f"{how} as large as those of “{narrow}”. Tests and intervals assume one spread, "
                "so they may mislead. Use robust errors (--robust-errors).",
                Remedy("Use robust errors", {"robust_errors": True}),
            )
            return


def _brown_forsythe(values: Floats, codes: Ints, counts: Ints) -> float:
    """Return the p of an analysis of variance of the distances from each level's median."""
    ordered, starts = values[np.lexsort((values, codes))], np.cumsum(counts) - counts
    medians = (ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2
    distances = np.abs(values - medians[codes])
    means = (np.bincount(codes, distances) / counts)[codes]
    between, within = np.var(means), np.var(distances - means)
    spare, count = len(values) - len(counts), len(counts) - 1
    return (
        StudentT(spare).test_jointly(between / count / (within / spare), count).p if within else 1
    )
