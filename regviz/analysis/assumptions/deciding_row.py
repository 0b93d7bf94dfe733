"""The warning that one row decides the fit.

A far row that agrees with the others moves the fit too, and does no harm. So the row must also
miss the fit of the others by more than chance allows.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.notes import Remedy, WarningNote
from regviz.base.words import format_number
from regviz.data.formula_parser import quote
from regviz.data.table import Column
from regviz.model.errors.covariance import StudentT
from regviz.model.fits.fit import FittedModel
from regviz.model.refusals import excluding
from regviz.model.rows.sample import Sample
from regviz.model.smoother import FULL_LEVERAGE

# Each of the two tests passes by chance in this share of data sets. Rows share it by leverage.
_CHANCE = 0.002
# The first is by the variance of the other rows, which the row has not inflated.
_LARGE_DISTANCE, _HUGE_DISTANCE = 1.5, 10.0
_MEDIAN_OVER_SD, _EFFICIENCY_OF_MEDIAN = 0.6745, 0.37
_MOST_INPUTS, _MOST_TRIED = 20, 3
# A column suits the log if its upper decile is so many times its lower one.
_WIDE = 20.0


def deciding_row_notes(fit: FittedModel, linear: FittedModel, rows: Ints) -> Iterator[WarningNote]:
    """Look at some training `rows`, and at the extreme ones. `linear` is the linearised fit."""
    sample, smoother = fit.sample, linear.path.plain_smoother
    if len(rows) < sample.train_count:
        rows = np.union1d(rows, sample.untransformed.memo(_ends, lambda: _ends(sample)))
    terms, precisions = linear.terms(rows), linear.sample.weights.precision_of(rows)
    fitted = fit.predict_terms(terms[:, : len(fit.design.names)])
    if fit.likelihood.robustness(rows, fitted) is not None:
        return
    # For least squares these two are the same. A count has the influence of one observation.
    misses = fit.likelihood.weighted_residuals(rows, fitted)
    pulls = linear.likelihood.weighted_residuals(rows, linear.predict_terms(terms))
    leverage = precisions * smoother.leverage(terms, np.zeros(1))[:, 0]
    is_alone = leverage >= FULL_LEVERAGE
    if is_alone.any() and len(fit.design.names) == 1 and not fit.design.categories:
        row = int(rows[is_alone][0])
        yield WarningNote(
            f"One row decides the fit: all the rows but row {row + 1:,} have the same input, so "
            "nothing checks it. Add rows with other values of the input.",
            _leaving_out(row, sample),
        )
        return
    odds = np.divide(leverage, 1 - leverage, out=np.zeros(len(rows)), where=~is_alone)
    size, spare = max(fit.df + fit.has_intercept, 1), fit.residual_df - 1
    likelihood, total = fit.likelihood, linear.deviance_unrefined
    cooks = pulls**2 * odds * (1 + odds) / size / fit.noise_variance

    def decides(i: int) -> bool:
        # Leaving the row out lowers the deviance by about this much (Williams, 1987).
        drop, chance = misses[i] ** 2 + odds[i] * pulls[i] ** 2, _CHANCE * leverage[i] / size
        rest = max(total - (1 + odds[i]) * pulls[i] ** 2, 1e-12 * total)
        variance = likelihood.noise_variance(rest, spare)
        if not cooks[i] * fit.noise_variance > _LARGE_DISTANCE * variance:
            return False
        if (
            _chance_of(drop / variance, np.inf if variance == likelihood.dispersion else spare)
            < chance
        ):
            return True
        if cooks[i] < _HUGE_DISTANCE or likelihood.dispersion is not None:
            return False
        # Other far rows may have inflated the variance, and they do not inflate the median.
        sd = np.median(np.abs(misses - np.median(misses))) / _MEDIAN_OVER_SD
        typical = sd**2 * sample.weights.observations / spare
        return bool(sd > 0 and _chance_of(drop / typical, _EFFICIENCY_OF_MEDIAN * spare) < chance)

    if (i := next(filter(decides, np.argsort(-cooks)[:_MOST_TRIED]), None)) is not None:
        advice, remedy = _advice(fit, int(rows[i]), rows)
        yield WarningNote(
            f"One row decides the fit: row {rows[i] + 1:,} is far from what the others predict, "
            f"and its Cook’s distance is {format_number(cooks[i], 2)}. {advice}",
            remedy,
        )


def _chance_of(squared: float, df: float) -> float:
    return float(StudentT(df).two_sided_p(np.sqrt(squared)))


def _ends(sample: Sample) -> Ints:
    """Return a training row at each end of the target and of each numeric input."""
    numeric = (column for column in sample.columns.values() if column.kind != "category")
    rows = []
    for column in (sample.response, *islice(numeric, _MOST_INPUTS)):
        span = sample.span(column.name)
        rows += [((column.values == x) & sample.training).argmax() for x in (span.low, span.high)]
    return np.array([row for row in rows if sample.training[row]], np.intp)


def _advice(fit: FittedModel, row: int, rows: Ints) -> tuple[str, Remedy]:
    sample, features = fit.sample, fit.settings.features

    def suits_log(column: Column, needs_row: bool = True) -> bool:
        values: Floats = column.values[rows]
        low, middle, high = np.quantile(values, [0.1, 0.5, 0.9])
        is_positive = column.kind == "number" and sample.span(column.name).low > 0
        is_skewed = high > _WIDE * low and high - middle > 3 * (middle - low)
        return bool(is_positive and is_skewed and (column.values[row] > high or not needs_row))

    inputs = () if features.model or features.terms or features.interact else features.inputs
    logged = [x for x in inputs if x not in sample.derived and suits_log(sample.columns[x])]
    changes: dict[str, Any] = {}
    flags = []
    if logged:
        changes["inputs"] = tuple(f"log({quote(x)})" if x in logged else x for x in inputs)
        flags.append(f'--x "log({quote(logged[0])})"')
    takes_power = sample.data.power == 1 and fit.likelihood.why_no_power() is None
    if takes_power and suits_log(sample.response, not logged):
        changes["power"] = 0.0
        flags.append("--power 0")
    if changes:
        advice = f"The values span several powers of ten, so use their logs ({' '.join(flags)})."
        return advice, Remedy("Use the logs", changes)
    robust = ", or use a loss that ignores outliers (--loss bisquare)" if takes_power else ""
    return f"Check that row. If it is wrong, leave it out{robust}.", _leaving_out(row, sample)


def _leaving_out(row: int, sample: Sample) -> Remedy:
    return excluding(np.array([row]), sample.data)._replace(label=f"Leave out row {row + 1:,}")
