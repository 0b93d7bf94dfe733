"""Regression from the raw rows in plain NumPy, by slow and obvious methods. It never uses regviz.

Rows are a record array. `y` is the target, `train` is 1 for a training row, and `fold` is its fold.
"""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import statsmodels.api as sm
from numpy.polynomial import Polynomial, legendre, polynomial


def records(**columns):
    return np.rec.fromarrays(list(columns.values()), names=list(columns)).view(np.ndarray)


@dataclass(frozen=True, eq=False)
class Model:
    rows: np.ndarray
    inputs: tuple[str, ...]
    basis: str = "linear"
    degree: int = 3
    penalty: str = "none"
    lam: float = 0.0
    mix: float = 0.3
    size: int = 2
    standardize: bool = True
    generator: tuple | None = None
    """The name, number of rows and noise of the generator that made the rows."""
    domain: tuple[float, float] | None = None
    """What a polynomial maps to [−1, 1], if not the training range."""

    def but(self, **changes):
        return replace(self, **changes)

    @cached_property
    def train(self):
        return self.rows[self.rows["train"] == 1]

    @cached_property
    def test(self):
        return self.rows[self.rows["train"] == 0]

    @property
    def knob(self):
        return self.size if self.penalty == "subset" else self.lam

    @property
    def l1_share(self):
        return {"lasso": 1.0, "elastic-net": self.mix}.get(self.penalty, 0.0)

    @cached_property
    def span(self):
        return self.domain or (self.train["x"].min(), self.train["x"].max())

    def terms(self, rows):
        if self.basis == "linear":
            columns = [self._columns(name, rows[name]) for name in self.inputs]
            return np.column_stack(columns)
        low, high = self.span
        vander = {"poly": polynomial.polyvander, "legendre": legendre.legvander}[self.basis]
        return vander(2 * (rows["x"] - low) / (high - low) - 1, self.degree)[:, 1:]

    def _columns(self, name, values):
        if values.dtype.kind != "U":
            return values
        return (values[:, None] == np.unique(self.train[name])[1:]).astype(float)

    def path(self, knobs, rows=None):
        """A row of coefficients for each λ or size, fitted to the training rows or to others."""
        rows = self.train if rows is None else rows
        A, knobs = self.terms(rows), np.asarray(knobs, float)
        centre, mean = A.mean(axis=0), rows["y"].mean()
        scale = A.std(axis=0) if self.standardize else np.ones(A.shape[1])
        Z, y = (A - centre) / scale, rows["y"] - mean
        if self.penalty == "subset":
            beta = np.array([best_subset(Z, y, round(size)) for size in knobs])
        else:
            beta = penalized(Z, y, knobs * self.l1_share, knobs * (1 - self.l1_share))
        return Fitted(self, Z, y, centre, scale, mean, beta)

    def refit(self, rows):
        found = self.path([self.knob], rows)
        return replace(found, beta=found.beta[0])

    @cached_property
    def fit(self):
        return self.refit(self.train)

    @cached_property
    def ols(self):
        """statsmodels' least squares, in the original units of the inputs."""
        return sm.OLS(self.train["y"], self.raw_terms(self.train)).fit()

    def raw_terms(self, rows):
        if self.basis == "linear":
            return sm.add_constant(self.terms(rows), has_constant="add")
        return polynomial.polyvander(rows["x"], self.degree)

    def cross_validate(self, knobs, folds=None):
        """The mean over all held-out rows, and the standard error of the folds' means."""
        folds = self.train["fold"] if folds is None else folds
        parts = [folds == fold for fold in np.unique(folds)]
        errors = np.array([self.path(knobs, self.train[~p]).mse(self.train[p]) for p in parts])
        sizes = [part.sum() for part in parts]
        mean = np.average(errors, axis=0, weights=sizes)
        spread = np.average((errors - mean) ** 2, axis=0, weights=sizes)
        return mean, np.sqrt(spread / (len(parts) - 1))

    def criteria(self, knobs):
        """AIC and BIC."""
        path, n = self.path(knobs), len(self.train)
        shrinks = 0 if self.penalty == "subset" else 1 - self.l1_share
        df = [
            np.trace(hat(path.Z[:, beta != 0], shrinks * knob))
            for beta, knob in zip(path.beta, knobs, strict=True)
        ]
        deviance, k = n * np.log(2 * np.pi * path.mse(self.train)) + n, np.array(df) + 1
        return deviance + 2 * k, deviance + np.log(n) * k


@dataclass(frozen=True, eq=False)
class Fitted:
    """`beta` multiplies `Z`, the centred and scaled terms, to predict `y`, the centred target."""

    model: Model
    Z: np.ndarray
    y: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    mean: float
    beta: np.ndarray

    def scaled(self, rows):
        return (self.model.terms(rows) - self.centre) / self.scale

    def predict(self, rows):
        return self.mean + self.beta @ self.scaled(rows).T

    def curve(self, x):
        return self.predict({"x": np.asarray(x)})

    def residuals(self, rows):
        return rows["y"] - self.predict(rows)

    def mse(self, rows):
        return np.mean(self.residuals(rows) ** 2, axis=-1)

    def with_beta(self, beta):
        return replace(self, beta=beta)

    @property
    def original(self):
        """The intercept, then the coefficients of the inputs or their powers in their own units."""
        if self.beta.ndim == 2:
            return np.array([self.with_beta(beta).original for beta in self.beta])
        slopes = self.beta / self.scale
        whole = np.append(self.mean - slopes @ self.centre, slopes)
        if self.model.basis == "linear":
            return whole
        assert self.model.basis == "poly"
        powers = Polynomial(whole, domain=self.model.span).convert().coef
        return np.pad(powers, (0, len(whole) - len(powers)))

    def shown(self, original):
        return self.original[..., 1:] if original else self.beta


def hat(Z, lam):
    return Z @ np.linalg.solve(Z.T @ Z + lam * np.eye(Z.shape[1]), Z.T)


def penalized(Z, y, l1, l2):
    """The minimiser of RSS + l1·Σ|β| + l2·Σβ², a row for each l1 and l2."""
    if l1.any():
        return _by_trying_every_sign(Z, y, l1, l2)
    U, s, Vt = np.linalg.svd(Z, full_matrices=False)
    real = s > 1e-13 * s.max(initial=0)
    return (s[real] / (s[real] ** 2 + l2[:, None]) * (y @ U[:, real])) @ Vt[real]


def _by_trying_every_sign(Z, y, l1, l2):
    """Given the signs the problem is linear. The right signs meet the optimality conditions."""
    p, gram, pull = Z.shape[1], Z.T @ Z, Z.T @ y
    signs = np.array(list(itertools.product([0, 1, -1], repeat=p)))
    on, half = signs != 0, l1[:, None, None] / 2
    both = on[:, :, None] & on[:, None, :]
    system = np.where(both, gram + l2[:, None, None, None] * np.eye(p), np.eye(p))
    beta = np.linalg.solve(system, (on * (pull - half * signs))[..., None])[..., 0]
    breach = np.where(on, -signs * beta, np.abs(pull - beta @ gram) - half)
    return beta[np.arange(len(l1)), breach.max(axis=-1).argmin(axis=-1)]


def best_subset(Z, y, size):
    tried = []
    for chosen in map(list, itertools.combinations(range(Z.shape[1]), size)):
        tried.append(np.zeros(Z.shape[1]))
        tried[-1][chosen] = np.linalg.lstsq(Z[:, chosen], y)[0]
    return min(tried, key=lambda beta: np.sum((y - Z @ beta) ** 2))


def curve_rows(n, seed=1):
    """One input, away from 0 and 1 so that a change of units shows."""
    source = np.random.RandomState(seed)
    x = source.permutation(4.5 + 2.5 * np.cos(np.pi * (np.arange(n) + source.rand(n)) / n))
    y = 3 + 2 * np.sin(1.3 * x) + 0.5 * source.standard_normal(n)
    return records(x=x, y=y, **_roles(n))


def table_rows(n, seed=2):
    """Four correlated inputs on different scales, of which `c` has no effect, and a category."""
    source = np.random.RandomState(seed)
    a, b, c, d = source.standard_normal((4, n)) + 0.7 * source.standard_normal(n)
    group = source.choice(["p", "q", "r"], n, p=[0.25, 0.5, 0.25])
    y = 5 + 2 * a - 1.2 * b + 0.5 * d + (group == "r") + 1.5 * source.standard_normal(n)
    return records(a=3 * a + 10, b=b / 5 - 1, c=40 * c, d=2 * d + 3, group=group, y=y, **_roles(n))


def wide_rows(n, p, seed=3):
    source = np.random.RandomState(seed)
    X = source.standard_normal((p, n)) * np.arange(1, p + 1)[:, None]
    inputs = {f"x{j + 1}": column for j, column in enumerate(X)}
    return records(**inputs, y=X[0] + source.standard_normal(n), train=np.ones(n))


def _roles(n):
    """A fifth of the rows are for testing, and the folds are of unequal sizes."""
    return {"train": 1.0 * (np.arange(n) % 5 != 4), "fold": 1.0 * (np.arange(n) % 7 % 4)}


CURVE = Model(curve_rows(110), ("x",), "poly", degree=4)
TABLE = Model(table_rows(70), ("a", "b", "c", "d"))
GROUPED = TABLE.but(inputs=("a", "b", "group"))
INTERPOLANT = Model(curve_rows(7), ("x",), "poly", degree=8)
WIDE = Model(wide_rows(6, 9), tuple(f"x{j}" for j in range(1, 10)))

CURVES = {
    "none": CURVE,
    "ridge": CURVE.but(penalty="ridge", lam=2.5),
    "lasso": CURVE.but(penalty="lasso", lam=12.0),
}
TABLES = {
    "none": TABLE,
    "ridge": TABLE.but(penalty="ridge", lam=14.0),
    "lasso": TABLE.but(penalty="lasso", lam=18.0),
    "elastic-net": TABLE.but(penalty="elastic-net", lam=45.0),
    "subset": TABLE.but(penalty="subset", size=2),
}


SPECTRA = {
    "tall": TABLES["ridge"],
    "powers": CURVES["ridge"],
    "wide": WIDE.but(penalty="ridge", lam=1.7),
}
