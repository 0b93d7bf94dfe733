"""How much each input moves the prediction while the others are held."""

from collections.abc import Sequence

import numpy as np

from regviz.base.arrays import Floats
from regviz.model.fit import FittedModel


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
        centre = fit.problem.centre
        return np.asarray(self.times(stable, centre[:-1]) + centre[-1])


def effect_size(predictions: Floats, groups: Floats | None) -> float:
    """The SD of a profile over some rows, about the mean of each row's group."""
    if not np.ptp(predictions):
        return 0.0
    codes = np.zeros(len(predictions), np.intp) if groups is None else groups.astype(np.intp)
    means = np.bincount(codes, predictions) / np.maximum(np.bincount(codes), 1)
    return float(np.sqrt(np.mean(np.square(predictions - means[codes]))))


def leading_inputs(fit: FittedModel, names: Sequence[str], most: int) -> list[str]:
    """Those whose terms add most to the fitted values. It reads no rows.

    Of the inputs that add nothing, those come first that follow the residuals most closely. They
    are the next that the lasso takes in.
    """
    problem, stable = fit.problem, fit.solution.stable[0]
    slopes = np.abs(problem.scaled_terms.T @ (problem.target - problem.stable_terms @ stable))

    def strength(name: str) -> tuple[float, float]:
        own = fit.design.terms_using(name)
        part = problem.stable_terms[:, own] @ stable[own]
        return float(part @ part), float(slopes[own].max(initial=0.0))

    return sorted(names, key=strength, reverse=True)[:most]
