"""The warning that the residuals plainly curve, along an input or along the fitted values.

A few shapes are tried as further terms. One must be sure by the F test, large enough to matter,
and sure again by errors that allow for uneven noise, single rows and subjects.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from regviz.base.arrays import Floats, Ints
from regviz.base.notes import Remedy, WarningNote
from regviz.data.formula_parser import quote
from regviz.features.bases.catalog import size_of
from regviz.model.errors.covariance import StudentT
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import not_adjusted

# Some shape passes the F test by chance in this share of data sets.
_CHANCE = 0.005
# A shape must explain this share of the residuals' variance; or a smaller one, if the fit is weak.
_PLAIN_SHARE, _LEAST_SHARE = 0.08, 0.02
_SURE_T, _NEARLY = 3.0, 0.8
_MOST_INPUTS, _WAVES, _LEAST_SPARE = 20, 5, 4
# A direction is new if this share of its length is left beside the terms.
_NEW = 1e-6

Shape = Literal["square", "log", "waves"]


class _Bend(NamedTuple):
    gain: float
    along: str | None
    """An input, or None for the fitted values."""
    shape: Shape
    directions: Floats


def curvature_notes(fit: FittedModel, linear: FittedModel, rows: Ints) -> Iterator[WarningNote]:
    """Look at some training `rows` of an unpenalised fit. `linear` is the linearised fit."""
    # A row that the loss ignores would count as one that lies exactly on the curve.
    if (robustness := _robustness(fit, rows)) is not None:
        rows = rows[robustness > 0]
    if len(rows) <= len(linear.design.names) + _LEAST_SPARE:
        return
    sample, weights, terms = fit.sample, linear.sample.weights, linear.terms(rows)
    root, fitted = np.sqrt(weights.dense(rows)), linear.predict_terms(terms)
    columns = np.column_stack([np.ones(len(rows)), terms - terms.mean(axis=0)])
    Q = _directions((columns if fit.has_intercept else terms) * root[:, None], np.empty((0, 0)))
    residuals = linear.likelihood.residuals(rows, fitted) * root
    residuals -= Q @ (Q.T @ residuals)
    observations = len(rows) if weights.counts is None else weights.counts[rows].sum()
    total, bends = float(residuals @ residuals), list[_Bend]()
    least = max(_LEAST_SHARE, min(_PLAIN_SHARE, (fit.r_squared or 0.0) / 2)) * total
    numeric = ((n, c.values[rows]) for n, c in sample.columns.items() if c.kind != "category")
    inputs: dict[str | None, Floats] = dict(islice(numeric, _MOST_INPUTS))
    tried = inputs | ({None: fitted} if inputs and len(sample.columns) > 1 else {})
    shapes = [(name, *shape) for name, x in tried.items() for shape in _shapes(x, name is not None)]
    for along, shape, added in shapes:
        directions = _directions(added * root[:, None], Q)
        count, gain = directions.shape[1], float(np.square(residuals @ directions).sum())
        if gain > least and (spare := observations - Q.shape[1] - count) >= _LEAST_SPARE:
            variance = fit.likelihood.noise_variance(max(total - gain, 1e-12 * total), spare)
            df = np.inf if variance == fit.likelihood.dispersion else spare
            p = StudentT(df).test_jointly(gain / count / variance, count).p
            bends += [_Bend(gain, along, shape, directions)] if p < _CHANCE / len(shapes) else []
    if bends := [b for b in bends if _holds(fit, rows, residuals, Q, b.directions)]:
        # Of the shapes that gain nearly the most, that with the simplest remedy is named.
        enough = _NEARLY * max(b.gain for b in bends)
        bend = min(bends, key=lambda b: (b.gain < enough, b.shape == "waves", not b.along, -b.gain))
        where = "the fitted values" if bend.along is None else f"“{bend.along}”"
        if _gain_of_ignored_groups(fit, rows, residuals, root) > bend.gain:
            advice = "The groups differ, so give each its own curve (--curves parallel)."
            remedy: Remedy | None = Remedy("Use parallel curves", {"curves": "parallel"})
        else:
            advice, remedy = _advice(fit, bend)
        yield WarningNote(
            f"The residuals curve along {where}, so the model has the wrong shape. {advice}", remedy
        )


def _robustness(fit: FittedModel, rows: Ints) -> Floats | None:
    if fit.likelihood.knob is None:
        return None
    return fit.likelihood.robustness(rows, fit.predict_terms(fit.terms(rows)))


def _shapes(x: Floats, is_input: bool) -> Iterator[tuple[Shape, Floats]]:
    ordered = np.sort(x)
    if np.count_nonzero(np.diff(ordered)) < 2:
        return
    yield "square", np.square((x - x.mean()) / np.ptp(x))[:, None]
    if is_input and 0 < 5 * ordered[0] < ordered[-1]:
        yield "log", np.log(x)[:, None]
    # Waves over the ranks follow any shape where the rows are, however skewed the input is.
    ranks = (ordered.searchsorted(x) + ordered.searchsorted(x, "right")) / len(x) - 1
    yield "waves", chebvander(ranks, _WAVES)[:, 1:]


def _directions(columns: Floats, beside: Floats) -> Floats:
    """Return an orthonormal basis of what the columns add to some orthonormal columns."""
    columns = columns / np.maximum(np.linalg.norm(columns, axis=0), np.finfo(float).tiny)
    if beside.size:
        columns = columns - beside @ (beside.T @ columns)
    U, s, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(U[:, s > (_NEW if beside.size else _NEW**2)])


def _holds(fit: FittedModel, rows: Ints, residuals: Floats, Q: Floats, directions: Floats) -> bool:
    """Return whether the bend is sure by HC3 errors, which are summed within each subject.

    A row with a count is taken as one row, so that a few heavy rows cannot make a bend.
    """
    bend = directions @ (residuals @ directions)
    leverage = np.square(Q).sum(axis=1) + np.square(directions).sum(axis=1)
    scores = bend * (residuals - bend) / np.maximum(1 - leverage, _NEW)
    if fit.sample.subjects and fit.sample.keeps_subjects_whole:
        scores = np.bincount(fit.sample.subjects.codes[rows], scores)
    # The bend was chosen among several directions, and each of those gains a little by chance.
    needed = _SURE_T**2 + 2 * (directions.shape[1] - 1)
    return bool((bend @ bend) ** 2 > needed * (scores @ scores))


def _gain_of_ignored_groups(fit: FittedModel, rows: Ints, residuals: Floats, root: Floats) -> float:
    """Return what an offset for each group would gain beyond chance, if they have one curve."""
    groups = fit.sample.group_column
    if groups is None or fit.settings.features.curves != "same":
        return 0.0
    levels, codes = np.unique(groups.values[rows], return_inverse=True)
    between = np.bincount(codes, residuals * root) ** 2 / np.bincount(codes, root**2)
    return float(between.sum() - residuals @ residuals * len(levels) / len(rows))


def _advice(fit: FittedModel, bend: _Bend) -> tuple[str, Remedy | None]:
    sample, features = fit.sample, fit.settings.features
    if features.model or features.parameters:
        spline = {"model": None, "terms": (), "parameters": (), "basis": "spline"}
        is_plain = features.model and bend.along in features.inputs
        return "Try another curve.", Remedy("Use a spline instead", spline) if is_plain else None
    has_basis = bend.along in not_adjusted(features.inputs, features)
    is_polynomial = has_basis and features.basis == "poly"
    if bend.along is None:
        takes_power = sample.data.power == 1 and fit.likelihood.why_no_power() is None
        if takes_power and sample.response.kind == "number" and sample.response_range[0] > 0:
            advice = "Give the target a power (--power best), or add an interaction."
            return advice, Remedy("Find the best power", {"power": "best"})
    elif bend.shape == "log" or (bend.shape == "square" and not is_polynomial):
        x = f"({bend.along})" if bend.along in sample.derived else quote(bend.along)
        term = f"{x}^2" if bend.shape == "square" else f"log({x})"
        if bend.shape == "square" or sample.span(bend.along).low > 0:
            remedy = Remedy(f"Add {term}", {"terms": (*features.terms, term)})
            return f'Add a term that bends (--term "{term}").', remedy
    if bend.along is not None and not has_basis:
        return "Make it an input, and use a basis that bends.", None
    if (size := size_of(features)) and (bend.along or features.basis == "poly"):
        larger = max(2 * getattr(features, size.field), 2)
        remedy = Remedy(f"Raise the {size.label} to {larger}", {size.field: larger})
        return f"Use a curve that bends more (--{size.field} {larger}).", remedy
    if bend.along is None:
        remedy = Remedy("Add squares and products", {"basis": "poly", "degree": 2})
        return "Add squares and products of the inputs (--degree 2).", remedy
    return "Use a curve that bends (--basis spline).", Remedy("Use a spline", {"basis": "spline"})
