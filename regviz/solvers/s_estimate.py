"""The regression whose residuals have the least M-scale (Rousseeuw and Yohai, 1984).

The search is that of Salibián-Barrera and Yohai (2006): many exact fits to a few rows, two steps
from each, and the best refined. X has orthonormal columns, and each row of `fits` is a fit.
"""

from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.tasks import checkpoint

BREAKDOWN_SCALES = 1.54764
"""With δ at so many scales, Gaussian noise has half the largest bisquare loss on average."""
_MOST_SUBSETS, _FINALISTS, _MOST_STEPS, _ABSOLUTE_STEPS = 500, 5, 200, 12
# Of subsets that are drawn from rows of which half are outliers, about so many have none.
_CLEAN_SUBSETS = 12
# The most products to spend on one step of all the subsets, and on one of all the finalists.
_MOST_WORK = 1e8
_LEAST_SEARCHED_ROWS, _ROWS_PER_TERM, _MOST_FINAL_ROWS = 400, 10, 5000
_INDEPENDENT, _RIDGE = 1e-8, 1e-10
_ROUGH, _FINE = 1e-4, 1e-12


class Rows(NamedTuple):
    """No scale is below `least`, which is above 0."""

    X: Floats
    y: Floats
    counts: Floats
    least: float

    def drawn(self, size: int, source: np.random.RandomState) -> "Rows":
        if len(self.y) <= size:
            return self
        some = source.choice(len(self.y), size, p=self.counts / self.counts.sum())
        return Rows(self.X[some], self.y[some], np.ones(size), self.least)

    def residuals(self, fits: Floats) -> Floats:
        return np.asarray(self.y - fits @ self.X.T)

    def step(self, residuals: Floats, weights: Floats) -> Floats:
        """Return weighted least squares on each row of residuals. What has no weight stays 0."""
        checkpoint()
        X, weights = self.X, weights * self.counts
        if len(weights) > X.shape[1]:
            products = (X[:, :, None] * X[:, None]).reshape(len(X), -1)
            gram = (weights @ products).reshape(-1, X.shape[1], X.shape[1])
        else:
            gram = np.array([part.T @ part for part in (X * np.sqrt(w)[:, None] for w in weights)])
        diagonal = np.einsum("kjj->kj", gram)
        diagonal += _RIDGE * diagonal.max(axis=1, keepdims=True) + np.finfo(float).tiny
        return np.asarray(np.linalg.solve(gram, ((weights * residuals) @ X)[..., None])[..., 0])


def s_estimate(rows: Rows, source: np.random.RandomState) -> tuple[Floats, float]:
    """Return the coefficients and the scale. There must be more observations than terms."""
    (n, p), fits = rows.X.shape, np.zeros((1, 0))
    if p:
        searched = rows.drawn(max(_LEAST_SEARCHED_ROWS, _ROWS_PER_TERM * p), source)
        affordable = int(_MOST_WORK / len(searched.y) / p**2)
        fits = _near_absolute(rows)
        if count := min(_MOST_SUBSETS, _CLEAN_SUBSETS * 2**p, affordable):
            subsets, scales = _refined(searched, _exact_fits(rows, count, source), 2, _ROUGH)
            most = min(_FINALISTS, 1 + int(_MOST_WORK / min(n, _MOST_FINAL_ROWS) / p**2))
            fits = np.vstack([fits, subsets[np.argsort(scales)[:most]]])
        final = rows.drawn(max(_MOST_FINAL_ROWS, 2 * _ROWS_PER_TERM * p), source)
        fits = _refined(final, fits, _MOST_STEPS, _ROUGH)[0]
        best = _m_scales(rows, rows.residuals(fits), _ROUGH).argmin()
        fits = _refined(rows, fits[best, None], _MOST_STEPS, _FINE)[0]
    return fits[0], float(_m_scales(rows, rows.residuals(fits), _FINE)[0])


def _exact_fits(rows: Rows, count: int, source: np.random.RandomState) -> Floats:
    """Fit subsets of as many rows as terms, by elimination.

    Each row is drawn from those that do not depend on the earlier ones, so that indicators of rare
    levels do no harm (Koller and Stahel, 2017).
    """
    X, (n, p) = rows.X, rows.X.shape
    fits, free = np.zeros((count, p)), np.tile(np.eye(p), (count, 1, 1))
    lengths = _INDEPENDENT * np.linalg.norm(X, axis=1)
    for drawn in source.choice(n, (p, count), p=rows.counts / rows.counts.sum()):
        checkpoint()
        direction, free = free[:, 0] / np.linalg.norm(free[:, 0], axis=1)[:, None], free[:, 1:]
        for k in np.flatnonzero(np.abs((X[drawn] * direction).sum(axis=1)) <= lengths[drawn]):
            independent = np.flatnonzero(np.abs(X @ direction[k]) > lengths)
            drawn[k] = independent[source.randint(len(independent))]
        x = X[drawn]
        direction /= (x * direction).sum(axis=1)[:, None]
        fits += direction * (rows.y[drawn] - (x * fits).sum(axis=1))[:, None]
        free = free - (free @ x[..., None]) * direction[:, None]
    return fits


def _near_absolute(rows: Rows) -> Floats:
    """Return two fits near least absolute error, one with little weight for rows of high leverage.

    With many terms nearly every subset holds an outlier, and these are the better starts.
    """
    leverage = np.einsum("ij,ij->i", rows.X, rows.X) + _RIDGE / rows.counts.sum()
    trust = np.fmax(leverage / np.median(leverage), 1.0) ** np.array([[0.0], [-2.0]])
    fits, weights = np.zeros((2, rows.X.shape[1])), trust
    for _ in range(_ABSOLUTE_STEPS):
        fits += rows.step(rows.residuals(fits), weights)
        distances = np.abs(rows.residuals(fits))
        near = np.median(distances, axis=1, keepdims=True) / 10 + rows.least
        weights = trust * near / np.maximum(distances, near)
    return fits


def _refined(rows: Rows, fits: Floats, steps: int, gain: float) -> tuple[Floats, Floats]:
    """Reweight until no scale falls by this share. Return the fits and their scales."""
    residuals = rows.residuals(fits)
    scales = _m_scales(rows, residuals, gain)
    for _ in range(steps):
        fits = fits + rows.step(residuals, np.square(_inside(residuals, scales)))
        residuals, before = rows.residuals(fits), scales
        scales = _m_scales(rows, residuals, gain, scales)
        if (scales >= before * (1 - gain)).all():
            break
    return fits, scales


def _inside(residuals: Floats, scales: Floats) -> Floats:
    """Return 1 − r²/δ², or 0 beyond δ."""
    with np.errstate(over="ignore"):
        shares = np.square(residuals * (1 / BREAKDOWN_SCALES / scales)[:, None])
    return np.asarray(np.maximum(1 - shares, 0.0))


def _m_scales(
    rows: Rows, residuals: Floats, tolerance: float, start: Floats | None = None
) -> Floats:
    """Return each s at which the losses add up to those of (n − p)/2 outliers."""
    (n, p), counts = rows.X.shape, rows.counts
    if start is None:
        middle = min((n + p) // 2, n - 1)
        start = np.partition(np.abs(residuals), middle, axis=1)[:, middle] * 1.4
    scales, wanted = np.maximum(start, rows.least), (counts.sum() + p) / 2
    for _ in range(_MOST_STEPS):
        inside = _inside(residuals, scales)
        squares = inside * inside
        cubes = (squares * inside) @ counts
        slope = 6 * (squares @ counts - cubes) + 1e-100
        before = scales
        scales = np.maximum(
            scales * np.exp(np.clip((wanted - cubes) / slope, -0.5, 0.5)), rows.least
        )
        if (np.square(scales / before - 1) <= tolerance).all():
            break
    return scales
