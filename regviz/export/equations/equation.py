"""The fitted equation, at full precision and in a form that keeps it.

Terms in the inputs' own units read best, but powers of calendar years at degree 6 cancel nearly
every digit. Where they would lose too many, each block writes its centred form instead.

A fit that selects terms is written in the terms that it kept. Their expansion comes second.
"""

from collections import defaultdict
from fractions import Fraction

import numpy as np

from regviz.analysis.estimates.coefficients import Sum, expansion, is_sparse, kept_terms
from regviz.analysis.reproduction import exact_intercept
from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.export.equations.spreadsheet import Spreadsheet
from regviz.export.equations.styles import Latex, Text
from regviz.features.notation import Expression, Notation, Summand
from regviz.model.fits.fit import FittedModel

STYLES = {"text": Text, "latex": Latex, "spreadsheet": Spreadsheet}
FORMS = tuple(STYLES)
# How many times larger than the target the summands may be: each factor of ten costs a digit.
_MOST_CANCELLATION = 1e3
# The kept terms are worth more digits than that, since no other form shows which they are.
_MOST_CANCELLATION_OF_KEPT = 1e6
_REACH_OF_LINK = 10.0
EXPANDED = "The same curve, expanded in original units:"
_REWRITTEN = "the kept terms nearly cancel, so this is the same curve in other terms"


def equation(fit: FittedModel, form: str) -> str:
    """Terms whose coefficient is zero are left out."""
    if form not in STYLES:
        raise RegvizError(f"An equation cannot be “{form}”. Choose {', '.join(FORMS)}.")
    if not fit.sample.train_count:
        raise RegvizError("There is no equation yet. Add some points first.")
    stepped = any(part.has_steps for part in (*fit.design.blocks, *fit.sample.derived.values()))
    pooled = fit.sample.data.by if fit.design.pooled else None
    style, second = (STYLES[form](fit.sample, stepped, pooled) for _ in range(2))
    reach = _REACH_OF_LINK if fit.likelihood.link else fit.sample.span(fit.likelihood.name).reach
    limit = _MOST_CANCELLATION * reach
    if is_sparse(fit):
        kept, most = kept_terms(fit), _MOST_CANCELLATION_OF_KEPT * reach
        if _size(fit, kept) <= most:
            first = style.finished(style.summands(_as_penalized(fit, style, kept)))
            if form != "spreadsheet" and (expanded := expansion(fit)):
                whole = np.append(expanded.intercept, expanded.coefficients)
                if terms := _in_original_units(fit, second, whole, most):
                    below = second.finished(second.summands(terms))
                    return style.followed_by(first, EXPANDED, below)
            return first
        style.remarks[_REWRITTEN] = None
    summands = _in_original_units(fit, style, fit.original, limit) or _centred(fit, style, limit)
    return style.finished(style.summands(summands))


def _size(fit: FittedModel, kept: Sum) -> float:
    """Return how large the summands of the kept powers can be."""
    is_mapped = fit.design.mixes_terms
    return sum(
        float(np.abs(part).sum()) if is_mapped and block.maps_inputs else block.cancellation(part)
        for block, part in fit.design.split(kept.coefficients)
    )


def _as_penalized(fit: FittedModel, to: Notation, kept: Sum) -> list[Summand]:
    summands: list[Summand] = [(kept.intercept, ())]
    for block, part in fit.design.split(kept.coefficients):
        if fit.design.mixes_terms and block.maps_inputs:
            used = np.flatnonzero(part).tolist()
            summands += [(float(part[j]), [block.expression(to, j)]) for j in used]
        else:
            summands += block.summands(to, part)
    return summands


def _in_original_units(
    fit: FittedModel, to: Notation, original: Floats, limit: float
) -> list[Summand] | None:
    terms = fit.design.joined
    if not (terms.cancellation(original[1:]) <= limit and np.isfinite(original).all()):
        return None
    return [(float(original[0]), ()), *terms.summands(to, original[1:])]


def _centred(fit: FittedModel, to: Notation, limit: float) -> list[Summand]:
    """Coefficients are kept exact until every summand with the same factors has been added."""
    shift, summands = fit.design.joined.centred_summands(to, fit.stable_coefficients, limit)
    exact = defaultdict[tuple[Expression, ...], Fraction](Fraction)
    exact[()] = exact_intercept(fit) + shift
    for coefficient, factors in summands:
        exact[tuple(factors)] += Fraction(coefficient)
    return [(float(coefficient), factors) for factors, coefficient in exact.items()]
