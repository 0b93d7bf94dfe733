"""The fit along some inputs or for every group, and how much each input moves it."""

from collections.abc import Mapping, Sequence

import numpy as np

from regviz.base.arrays import Floats, Ints, largest_first
from regviz.base.tasks import checkpoint
from regviz.data.table import Column
from regviz.features.design import Design
from regviz.features.indicators import Indicators
from regviz.features.joined import NO_TERM
from regviz.model.fits.fit import FittedModel
from regviz.model.grouped import GroupedProblem
from regviz.model.rows.sample import TEST, Sample
from regviz.solvers.least_squares import LeastSquares

SHARED = -1
"""The code of no group, which gives the curve that the groups share."""
# The cost of leaving an input out grows with the cube of its terms.
_MOST_TERMS_OF_INPUT = 400


class VaryingTerms:
    """Rows of stable terms. A term that is the same in all of them is stored once."""

    def __init__(self, terms: Floats) -> None:
        self._varies = (terms != terms[:1]).any(axis=0) | (len(terms) < 2)
        self._same = terms[:1, ~self._varies].ravel()
        self._values = terms if self._varies.all() else terms[:, self._varies]
        self._centred: tuple[bytes, Floats, Floats] | None = None
        self.nbytes = 2 * (self._values.nbytes + self._same.nbytes)

    @property
    def whole(self) -> Floats:
        if not self._same.size:
            return self._values
        terms = np.empty((len(self._values), len(self._varies)))
        terms[:, self._varies], terms[:, ~self._varies] = self._values, self._same
        return terms

    def times(self, coefficients: Floats, centre: Floats) -> Floats:
        """(terms − centre) · coefficients."""
        varies, key = self._varies, centre.tobytes()
        if (centred := self._centred) is None or centred[0] != key:
            same = np.zeros(len(varies))
            same[~varies] = self._same - centre[~varies]
            centred = self._centred = key, self._values - centre[varies], same
        return np.asarray(centred[1].dot(coefficients[varies]) + centred[2].dot(coefficients))

    def predict(self, fit: FittedModel, stable: Floats) -> Floats:
        return np.asarray(self.times(stable, fit.problem.centre[:-1]) + _at_centre(fit))


def _at_centre(fit: FittedModel) -> float:
    """Return the fit where every term is at its centre."""
    shift = np.ravel(fit.solution.shift)[0] if fit.is_reweighted else 0.0
    return float(fit.problem.centre[-1] + shift)


def leading_inputs(fit: FittedModel, names: Sequence[str], most: int) -> list[str]:
    """Return the inputs without which the fit loses most. It reads no rows.

    If the terms are dependent, the order is by what each input adds to the fitted values. Of the
    inputs that add nothing, those come first that follow the residuals most closely. They are the
    next that the lasso takes in.
    """
    if len(names) < 2:
        return list(names)
    if isinstance(grouped := fit.problem, GroupedProblem):
        # With many groups the order is that of least squares, which needs no whole matrix.
        smaller = {name: grouped.without(fit.design.terms_using(name)).solver for name in names}
        return sorted(names, key=lambda name: -smaller[name].least_squares[0])[:most]
    problem, stable, losses = fit.problem, fit.stable_coefficients, _losses(fit, names)
    fitted = problem.stable_terms @ stable
    if fit.likelihood.link and fitted.any():
        # The rows are reduced with the response, and a straight line stands in for the link.
        fitted *= fitted @ problem.target / (fitted @ fitted)
    slopes = np.abs(problem.scaled_terms.T @ (problem.target - fitted))

    def strength(name: str) -> tuple[float, float]:
        its_terms = fit.design.terms_using(name)
        part = problem.stable_terms[:, its_terms] @ stable[its_terms]
        return losses.get(name, float(part @ part)), float(slopes[its_terms].max(initial=0.0))

    sizes, pulls = np.array([strength(name) for name in names]).T
    order = largest_first(pulls)
    return [names[j] for j in order[largest_first(sizes[order])][:most]]


def _losses(fit: FittedModel, names: Sequence[str]) -> dict[str, float]:
    """Return the sum of squares of each input's part of the fit that no other kept term can give.

    For least squares that is how much the RSS grows when the input is left out.
    """
    problem, kept, using = fit.problem, fit.scaled_coefficients != 0, fit.design.terms_using
    most = max(len(using(name)) for name in names)
    if not 0 < fit.nonzero < fit.sample.train_count or most > _MOST_TERMS_OF_INPUT:
        return {}
    if kept.all():
        solver, beta = problem.least_squares, fit.stable_coefficients
    else:
        solver, beta = LeastSquares(problem.scaled_terms[:, kept]), fit.scaled_coefficients[kept]
    if solver.rank < len(beta):
        return {}
    losses, places = dict.fromkeys(names, 0.0), np.cumsum(kept) - 1
    for name in names:
        if own := [places[j] for j in using(name) if kept[j]]:
            R = np.asarray(np.linalg.qr(solver.root[own].T, mode="r"))
            losses[name] = float(np.square(np.linalg.solve(R.T, beta[own])).sum())
    return losses


def typical_values(sample: Sample) -> dict[str, float]:
    """The mean of each input over the training rows, or a category's commonest level."""
    sample = sample.untransformed

    def find() -> dict[str, float]:
        typical = {}
        for name, column in sample.columns.items():
            checkpoint()
            if column.kind == "category":
                counts = np.bincount(column.values[sample.training].astype(np.intp))
                typical[name] = float(counts.argmax())
            else:
                typical[name] = float(column.values.sum(where=sample.training) / sample.train_count)
        return typical

    return sample.memo(typical_values, find)


def low_middle_high(sample: Sample, column: Column) -> Floats:
    """Return the training values at 10%, 50% and 90%, rounded. Equal ones are given once."""
    values = column.values[sample.training]
    chosen = np.quantile(values, [0.1, 0.5, 0.9], method="nearest")
    if chosen[0] == chosen[-1]:
        chosen = np.append(chosen, [values.min(), values.max()])
    return np.unique(chosen.round(2 - int(np.floor(np.log10(np.ptp(chosen) or 1.0)))))


def held_values(sample: Sample, chosen: Mapping[str, float]) -> dict[str, float]:
    def usable(name: str, value: float) -> bool:
        described = sample.inputs.get(name)
        return value in described.codes if isinstance(described, Indicators) else bool(described)

    return typical_values(sample) | {n: value for n, value in chosen.items() if usable(n, value)}


def terms_along(
    fit: FittedModel, varied: Mapping[str, Floats], held: Mapping[str, float]
) -> Floats:
    rows = len(next(iter(varied.values())))
    still = {name: np.broadcast_to(value, rows) for name, value in held.items()}
    return fit.design.evaluate(still | dict(varied), rows)


class GroupCurves:
    """The curve of every group at once, without evaluating any group's terms on another's rows.

    `at` has a row of values of the input `name` for each of the `codes`.
    """

    def __init__(
        self, design: Design, name: str, at: Floats, codes: Ints, held: Mapping[str, float]
    ) -> None:
        groups = design.groups
        assert groups is not None
        columns = {other: np.broadcast_to(value, at.size) for other, value in held.items()}
        columns |= {name: at.ravel(), groups.offsets.input: np.repeat(1.0 * codes, at.shape[1])}
        self._shared = VaryingTerms(design.shared_part.evaluate(columns, at.size))
        curve = design.group_curve.evaluate(columns, at.size)
        self._curve = curve.reshape(*at.shape, curve.shape[1])
        self._is_shared = np.isin(np.arange(len(design.names)), design.shared)
        of_code = dict(zip(groups.offsets.codes, groups.positions, strict=True))
        no_terms = np.full(groups.positions.shape[1], NO_TERM)
        rows = [of_code.get(code, no_terms) for code in codes.tolist()]
        self._positions = np.array(rows, np.intp).reshape(len(codes), len(no_terms))
        self.nbytes = self._shared.nbytes + self._curve.nbytes

    def predict(self, fit: FittedModel, stable: Floats) -> Floats:
        """Return a row for each group."""
        shared, means = self._is_shared, fit.problem.centre[:-1]
        departures = np.where(self._positions == NO_TERM, 0.0, stable[self._positions])
        curves = self._shared.times(stable[shared], means[shared]).reshape(self._curve.shape[:2])
        curves += departures[:, :1] + _at_centre(fit) - means[~shared] @ stable[~shared]
        curves += np.einsum("gst,gt->gs", self._curve, departures[:, 1:])
        return curves


def group_means(sample: Sample, group: Column) -> Floats:
    """Of the target in its own units over the training rows, by code."""
    codes, levels = group.values[sample.training].astype(np.intp), len(group.levels)
    sums = np.bincount(codes, sample.response.values[sample.training], levels)
    return np.asarray(sums / np.maximum(np.bincount(codes, minlength=levels), 1))


def group_ranges(sample: Sample, group: Column, column: Column) -> tuple[Floats, Floats]:
    """The least and the greatest value of a column in each group's rows, by code."""
    used = sample.roles >= TEST
    codes, values = group.values[used].astype(np.intp), column.values[used]
    low, high = np.full(len(group.levels), np.inf), np.full(len(group.levels), -np.inf)
    np.minimum.at(low, codes, values)
    np.maximum.at(high, codes, values)
    return low, high
