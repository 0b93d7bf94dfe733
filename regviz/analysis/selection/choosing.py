"""Choosing λ, a subset size or the size of the basis: how far to search, and when to doubt it.

A search whose best is at its edge is extended for as long as that finds something better.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from regviz.analysis.selection.curves import CRITERIA, ErrorCurve
from regviz.base.notes import WarningNote
from regviz.base.words import format_number
from regviz.features.bases.catalog import basis_named
from regviz.features.spec import Features
from regviz.model.resolved import as_fitted
from regviz.model.settings import Knob, Rule, Settings

Extent: TypeAlias = tuple[int, int]
"""Sizes, or λ as powers of ten."""

_MORE_DECADES = 3
_MOST_DECADES = 60
# A noisy curve that is still falling may have its least value a step or two before its end.
_NEAR_THE_EDGE = 2
# Gains too small to search for: a share of the error, and points of AIC or BIC.
_SMALL_SHARE, _SMALL_POINTS = 1e-3, 0.1
# An error this far below that of the simplest fit is rounding.
_ROUNDING = 1e-26
# So many times the λ halves the df of a smoothing spline. A minimum there may be this much worse.
_MUCH_SMOOTHER, _NEARLY_EQUAL = 16, 0.1


def default_rule(settings: Settings) -> Rule:
    """Return the rule that chooses λ or the size when the user names none.

    Forward folds cannot choose for a local basis over the order. They test only the curve beyond
    its last row, so they would choose a nearly straight line for any series.
    """
    data = settings.data
    return "bic" if is_local_over(as_fitted(settings), data.order) and not data.folds else "min"


def is_local_over(features: Features, order: str | None) -> bool:
    """Return whether each term of the basis covers only a part of the range of the order."""
    size = basis_named(features.basis).size
    return size is not None and not size.nested and order in features.inputs


def search(
    curve_over: Callable[[Extent], ErrorCurve],
    extent: Extent,
    knob: Knob,
    rule: Rule,
    largest: int = 0,
    from_nothing: bool = True,
) -> tuple[ErrorCurve, tuple[WarningNote, ...]]:
    """The curve to choose from, and warnings on that choice. A size cannot go past `largest`.

    Unless the fits start `from_nothing`, the simplest is a useful model, such as a straight line.
    """
    curve = curve_over(extent)
    while side := open_side(curve, knob, rule):
        if (wider := _widened(extent, knob, side, largest)) == extent:
            return curve, (*_at_the_limit(curve, knob, rule), *_doubts(curve, rule, from_nothing))
        further, best = curve_over(wider), float(np.nanmin(curve.scores(rule)))
        if not np.nanmin(further.scores(rule), initial=np.inf) < best - _small(best, rule):
            break
        extent, curve = wider, further
    return curve, tuple(_doubts(curve, rule, from_nothing))


def smoother_minimum(curve: ErrorCurve, least: int) -> tuple[int, tuple[str, ...]]:
    """Return a much smoother local minimum that is nearly as good, with a note; or the `least`.

    The least error of a smoother is often at too small a λ (Hall and Marron, 1991).
    """
    cv, lam = curve.cv, curve.values[least]
    is_local = (cv <= np.append(np.inf, cv[:-1])) & (cv <= np.append(cv[1:], np.inf))
    is_good = cv <= cv[least] + np.fmin(curve.cv_se[least], _NEARLY_EQUAL * cv[least])
    others = np.flatnonzero(is_local & is_good & (curve.values >= _MUCH_SMOOTHER * lam))
    if not others.size:
        return least, ()
    return int(others[-1]), (
        "The cross-validated error has two nearly equal minima, and this is the smoother. "
        f"The other is at λ = {format_number(lam)}.",
    )


def open_side(curve: ErrorCurve, knob: Knob, rule: Rule) -> int:
    """1 if more flexible fits than these may be better, −1 if simpler ones may be, or else 0."""
    scores, last = curve.scores(rule), len(curve.values) - 1
    best = curve.least(rule)
    if best is None or not last or curve.train[best] <= _ROUNDING * curve.train[0]:
        return 0
    if knob != "lam":
        return int(best >= max(last - _NEAR_THE_EDGE, 1) and np.isfinite(scores[-1]))
    if best not in (0, last):
        return 0
    # A curve that is levelling off has about a tenth of its last decade's fall still to come.
    decades_away = np.abs(np.log10(curve.values / curve.values[best]))
    fall = scores[np.abs(decades_away - 1).argmin()] - scores[best]
    return (1 if best else -1) if fall > 10 * _small(scores[best], rule) else 0


def _widened(extent: Extent, knob: Knob, side: int, largest: int) -> Extent:
    low, high = extent
    if knob != "lam":
        return low, max(min(2 * high, largest), high)
    if high - low >= _MOST_DECADES:
        return extent
    return (low - _MORE_DECADES, high) if side > 0 else (low, high + _MORE_DECADES)


def _small(score: float, rule: Rule) -> float:
    return _SMALL_POINTS if rule in CRITERIA else _SMALL_SHARE * score


def _at_the_limit(curve: ErrorCurve, knob: Knob, rule: Rule) -> Iterator[WarningNote]:
    # The largest subset has every term, or one for every row, so nothing lies beyond it.
    if knob != "size" and curve.least(rule) == len(curve.values) - 1:
        name = {"lam": "λ", "degree": "degree", "count": "a count of"}[knob]
        yield WarningNote(
            f"The best fit is at the edge of the search, which cannot go past {name} "
            f"{format_number(curve.values[-1])}. A more flexible fit, or another basis, may be "
            "better."
        )


def _doubts(curve: ErrorCurve, rule: Rule, from_nothing: bool) -> Iterator[WarningNote]:
    if count := int(np.count_nonzero(curve.unconverged)):
        yield WarningNote(
            f"{count} of the {len(curve.values)} fits in the search did not converge, so the "
            "choice was made among the others. Fewer terms or a stronger penalty may help."
        )
    if curve.is_cut_short(rule):
        yield WarningNote(
            f"{CRITERIA[rule]} does not hold for fits that nearly interpolate, so only those with "
            f"at most {curve.most_parameters:,.0f} parameters (half the rows) were compared. "
            "The best is near that limit, so a more flexible fit may be better. Compare it by "
            "cross-validation."
        )
    if from_nothing and curve.least(rule) == 0 and len(curve.values) > 1:
        yield WarningNote(
            "The simplest fit of all was the best, so these terms do not seem to help to predict "
            "the target. Try other inputs or another basis."
        )
