"""The reference model: regression from the raw rows, by slow and obvious methods.

It follows docs/mathematics.md and never uses regviz. Rows are a record array whose target is `y`.
A new basis goes in `terms.py`, a new penalty in `Model.solve`, and a new kind of error in
`inference.py`.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import statsmodels.api as sm
from scipy import optimize, special

from tests.reference import solvers, terms

SIZED = ("subset", "pcr")
LINEAR_IN_THE_TARGET = ("none", "ridge", "smooth", "pooling")


def records(**columns):
    return np.rec.fromarrays(list(columns.values()), names=list(columns)).view(np.ndarray)


@dataclass(frozen=True, eq=False)
class Model:
    """The fields mean what the arguments of `regviz.fit` mean, unless they say otherwise."""

    rows: np.ndarray
    inputs: tuple[str, ...]
    basis: str = "linear"
    """It may also be "decay", the ready-made curve. A polynomial is in one numeric input."""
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
    count: int = 2
    knots: str = "even"
    period: float | None = None
    parameters: tuple[float, ...] = ()
    """The values of the named parameters. `settled` finds them."""
    intercept: bool = True
    adjust: tuple[str, ...] = ()
    by: str | None = None
    curves: str = "separate"
    own_rates: bool = False
    """Whether each group of a decay has its own rate."""
    interact: tuple[str, ...] = ()
    """Two inputs."""
    fill: bool = False
    """The rows are already filled, and a column such as `u_gap` is 1 where `u` was empty."""
    subject: str | None = None
    weights: str | None = None
    weights_are: str = "precisions"
    sigma: str | None = None
    robust_errors: bool = False
    power: float | str = 1.0
    where: str | None = None
    """A column that is 1 for the rows that pass the filter."""
    split: str | None = "train"
    order: str | None = None
    test_last: float = 0.0

    def but(self, **changes):
        return replace(self, **changes)

    # The rows

    @cached_property
    def is_used(self):
        return self.rows[self.where] == 1 if self.where else np.ones(len(self.rows), bool)

    @cached_property
    def is_training(self):
        if self.split:
            return self.is_used & (self.rows[self.split] == 1)
        if self.test_last:
            times = np.sort(self.rows[self.order][self.is_used])
            first_tested = times[-round(self.test_last * len(times))]
            return self.is_used & (self.rows[self.order] < first_tested)
        return self.is_used

    @cached_property
    def train(self):
        return self.rows[self.is_training]

    @cached_property
    def test(self):
        return self.rows[self.is_used & ~self.is_training]

    @cached_property
    def observations(self):
        return self.written_out(self.train)

    def filled(self, rows):
        """Put the mean of the measured training rows in each gap."""
        rows, known = rows.copy(), self.observations
        for name in terms.with_gaps(self):
            rows[name][rows[f"{name}_gap"] == 1] = known[name][known[f"{name}_gap"] == 0].mean()
        return rows

    def counts(self, rows):
        has_counts = self.weights and self.weights_are == "counts"
        return rows[self.weights].astype(int) if has_counts else np.ones(len(rows), int)

    def written_out(self, rows):
        """Repeat each row as often as its count says."""
        return np.repeat(rows, self.counts(rows))

    def precisions(self, rows):
        if self.sigma:
            return rows[self.sigma] ** -2.0
        if self.weights and self.weights_are == "precisions":
            return rows[self.weights]
        return np.ones(len(rows))

    # The target

    def target(self, rows):
        return rows["y"] if self.power == 1 else special.boxcox(rows["y"], self.power)

    def response(self, values):
        """Undo the power. A value that no target has goes to the nearer end, 0 or infinity."""
        if self.power == 1:
            return values
        if self.power == 0:
            return np.exp(values)
        with np.errstate(divide="ignore"):
            return np.maximum(1 + self.power * values, 0) ** (1 / self.power)

    # The terms

    @cached_property
    def layout(self):
        """Each block of terms, with the places of its columns."""
        layout, first = [], 0
        for block in terms.blocks_of(self):
            count = block.columns(self.train[:1]).shape[1]
            layout.append((block, first + np.arange(count)))
            first += count
        return layout

    @property
    def term_count(self):
        return sum(len(places) for _, places in self.layout)

    def marked(self, is_wanted):
        """Return a mask of the terms whose block is wanted."""
        return np.concatenate([np.full(len(p), bool(is_wanted(block))) for block, p in self.layout])

    def terms(self, rows, raw=False):
        return np.hstack([terms.evaluate(self, block, rows, raw) for block, _ in self.layout])

    def raw_terms(self, rows):
        return sm.add_constant(self.terms(rows, raw=True), has_constant="add")

    @cached_property
    def to_original(self):
        return terms.to_original(self)

    # The penalty

    @property
    def knob(self):
        return self.size if self.penalty in SIZED else self.lam

    @property
    def l1_share(self):
        return {"lasso": 1.0, "elastic-net": self.mix}.get(self.penalty, 0.0)

    @cached_property
    def is_departure(self):
        return self.marked(lambda block: self.penalty == "pooling" and self.by in block.inputs)

    @cached_property
    def D(self):
        """‖Dβ‖² is the penalty if that is quadratic, and otherwise ridge's."""
        if self.penalty == "smooth":
            return terms.roughness(self)
        return (
            np.diag(1.0 * self.is_departure)
            if self.penalty == "pooling"
            else np.eye(self.term_count)
        )

    def pen(self, beta):
        return self.l1_share * np.abs(beta).sum() + (1 - self.l1_share) * np.sum(
            (self.D @ beta) ** 2
        )

    def solve(self, Z, y, knob):
        if self.penalty == "subset":
            return solvers.best_subset(Z, y, round(knob))
        if self.penalty == "pcr":
            return solvers.principal_components(Z, y, round(knob))
        if self.l1_share:
            return solvers.elastic_net(Z, y, knob * self.l1_share, knob * (1 - self.l1_share))
        if not knob and self.penalty in ("smooth", "pooling"):
            return solvers.least_penalized(Z, y, self.D)
        return solvers.quadratic(Z, y, np.sqrt(knob) * self.D)

    # Fitting

    def path(self, knobs, rows=None, scale=None):
        """Return a row of coefficients for each λ or size, fitted to these observations."""
        rows = self.observations if rows is None else rows
        A, y, w = self.terms(rows), self.target(rows), self.precisions(rows)
        centre, mean = (self.intercept * (w @ v) / w.sum() for v in (A, y))
        if scale is None:
            is_scaled = self.standardize and self.penalty not in ("smooth", "pooling")
            scale = np.sqrt(w @ (A - centre) ** 2 / w.sum())
            scale = np.where(is_scaled & (scale > 0), scale, 1.0)
        Z, y = np.sqrt(w)[:, None] * (A - centre) / scale, np.sqrt(w) * (y - mean)
        beta = np.array([self.solve(Z, y, knob) for knob in np.asarray(knobs, float)])
        return Fitted(self, Z, y, centre, scale, mean, beta)

    def refit(self, rows, scale=None):
        path = self.path([self.knob], rows, scale)
        return path.with_beta(path.beta[0])

    @cached_property
    def fit(self):
        return self.refit(self.observations)

    @cached_property
    def ols(self):
        """statsmodels' least squares, in the original units of the inputs."""
        return sm.OLS(self.train["y"], self.raw_terms(self.train)).fit()

    @property
    def unpenalized(self):
        return self.but(penalty="none", lam=0.0)

    @property
    def fits_parameters(self):
        return self.basis == "decay" and self.penalty == "none"

    def rate_of(self, rows):
        """Return a column for each rate, which is 1 on the rows that have it."""
        if not self.own_rates:
            return np.ones((len(rows), 1))
        return 1.0 * (rows[self.by][:, None] == np.unique(self.train[self.by]))

    def settled(self):
        """Return the model with numbers for the best power and the named parameters."""
        if self.power == "best":
            found = optimize.minimize_scalar(
                lambda power: -self.power_likelihood(power), bounds=(-2, 2), options={"xatol": 1e-9}
            )
            return self.but(power=found.x).settled()
        if self.basis == "decay":
            return self.but(parameters=self.unpenalized.best_parameters(self.observations))
        return self

    def power_likelihood(self, power):
        if self.basis == "decay":
            return self.likelihood_of_both_sides(power)
        return self.unpenalized.but(power=power).fit.log_likelihood

    def likelihood_of_both_sides(self, power):
        """The curve is inside the power. Under a penalty its rates are held."""
        rows, rates = self.observations, self.parameters if self.fits_parameters else ()
        y, roots = rows["y"], np.sqrt(self.precisions(rows))

        def columns(found):
            terms = self.but(parameters=tuple(found) or self.parameters).terms(rows)
            return np.column_stack([np.ones((len(y), int(self.intercept))), terms])

        def residuals(p):
            curve = np.maximum(columns(p[: len(rates)]) @ p[len(rates) :], 1e-9)
            return roots * (special.boxcox(y, power) - special.boxcox(curve, power))

        start = np.append(rates, np.linalg.lstsq(columns(rates), y)[0])
        rss = 2 * optimize.least_squares(residuals, start, xtol=1e-13, ftol=1e-13, gtol=1e-13).cost
        volume = np.log(2 * np.pi * rss / len(y) / roots**2).sum()
        return (power - 1) * np.log(y).sum() - (volume + len(y)) / 2

    def best_parameters(self, rows):
        """Find the rates at which the slopes of the RSS are 0."""

        def slopes(rates):
            fit = self.but(parameters=tuple(rates)).refit(rows)
            return (self.precisions(rows) * fit.residuals(rows)) @ fit.gradient(rows)

        def rss(rates):
            return self.but(parameters=tuple(rates)).refit(rows).rss

        grid = np.geomspace(0.02, 2, 20)[:, None] * np.ones(self.rate_of(rows).shape[1])
        return tuple(optimize.root(slopes, self.parameters or min(grid, key=rss), tol=1e-9).x)

    # Errors on other rows

    def fold_errors(self, knobs, pairs, scale=None):
        """Return the mean error over all held-out rows, and the standard error of the folds'.

        Each of the `pairs` has the observations to train on and those to test on.
        """
        errors, sizes = [], []
        for train, test in pairs:
            model = (
                self.but(parameters=self.best_parameters(train)) if self.fits_parameters else self
            )
            errors.append(model.path(knobs, train, scale).error(test))
            sizes.append(self.precisions(test).sum())
        mean = np.average(errors, axis=0, weights=sizes)
        spread = np.average((errors - mean) ** 2, axis=0, weights=sizes)
        return mean, np.sqrt(spread / (len(sizes) - 1))

    def cross_validate(self, knobs, folds=None, scale=None):
        rows = self.observations
        folds = rows["fold"] if folds is None else folds
        pairs = [(rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds)]
        return self.fold_errors(knobs, pairs, scale)

    def leave_one_out(self, knobs):
        if self.subject:
            return self.cross_validate(knobs, self.observations[self.subject])
        scale = self.fit.scale if self.penalty in LINEAR_IN_THE_TARGET else None
        return self.cross_validate(knobs, np.arange(len(self.observations)), scale)

    def validate_forward(self, knobs, count):
        rows = np.sort(self.train, order=self.order)
        size = len(rows) // (count + 1)
        cuts = len(rows) - size * np.arange(count, 0, -1)
        pairs = [map(self.written_out, (rows[:cut], rows[cut : cut + size])) for cut in cuts]
        return self.fold_errors(knobs, pairs)

    def criteria(self, knobs):
        """Return AIC and BIC for each λ or size."""
        name = "size" if self.penalty in SIZED else "lam"
        return np.transpose([self.but(**{name: knob}).fit.criteria for knob in knobs])


@dataclass(frozen=True, eq=False)
class Fitted:
    """`beta` multiplies `Z`, the centred and scaled terms, to predict `y`, the centred target.

    Each row of `Z` and `y` is multiplied by the root of its precision.
    """

    model: Model
    Z: np.ndarray
    y: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    mean: float
    beta: np.ndarray

    def with_beta(self, beta):
        return replace(self, beta=beta)

    def scaled(self, rows):
        return (self.model.terms(rows) - self.centre) / self.scale

    def predict(self, rows):
        """Return the prediction in the units of the transformed target."""
        return self.mean + self.beta @ self.scaled(rows).T

    def curve(self, x):
        return self.predict({"x": np.asarray(x)})

    def gradient(self, rows):
        """Return the derivative of the prediction by each named parameter, as a column."""
        model = self.model
        decays = model.marked(lambda block: model.inputs[0] in block.inputs)
        own = model.terms(rows) @ (decays * self.beta / self.scale)
        return (-rows[model.inputs[0]] * own)[:, None] * model.rate_of(rows)

    def residuals(self, rows):
        return self.model.target(rows) - self.predict(rows)

    def error(self, rows):
        return np.average(self.residuals(rows) ** 2, -1, self.model.precisions(rows))

    @property
    def whole(self):
        """The matrix that takes the mean and `beta` to `original`."""
        unscale = np.diag(np.append(1.0, 1 / self.scale))
        unscale[0, 1:] = -self.centre / self.scale
        return self.model.to_original @ unscale

    @property
    def original(self):
        """The intercept, then the coefficients of the inputs or their powers in their own units."""
        return np.insert(self.beta, 0, self.mean, axis=-1) @ self.whole.T

    def shown(self, original):
        return self.original[..., 1:] if original else self.beta

    @property
    def rss(self):
        return np.sum((self.y - self.Z @ self.beta) ** 2)

    @property
    def r_squared(self):
        model, rows = self.model, self.model.observations
        y, w = model.target(rows), model.precisions(rows)
        centre = np.average(y, weights=w) if model.intercept or model.parameters else 0
        return 1 - self.rss / (w @ (y - centre) ** 2)

    @property
    def df(self):
        """The trace of the hat matrix of the kept terms, and the fitted parameters."""
        model, kept = self.model, self.beta != 0
        if model.penalty == "pcr":
            return min(model.size, np.linalg.matrix_rank(self.Z))
        lam = 0 if model.penalty == "subset" else model.lam * (1 - model.l1_share)
        stacked = np.vstack([self.Z, np.sqrt(lam) * model.D])[:, kept]
        trace = np.trace((stacked @ np.linalg.pinv(stacked))[: len(self.Z), : len(self.Z)])
        return trace + model.fits_parameters * len(model.parameters)

    @property
    def residual_df(self):
        return len(self.y) - self.df - self.model.intercept

    @property
    def log_likelihood(self):
        """The Gaussian log likelihood of the target in its own units."""
        model, rows = self.model, self.model.observations
        variance = 1.0 if model.sigma else self.rss / len(rows)
        jacobian = 0.0 if model.power == 1 else (model.power - 1) * np.log(rows["y"]).sum()
        volume = np.log(2 * np.pi * variance / model.precisions(rows)).sum()
        return jacobian - (volume + self.rss / variance) / 2

    @property
    def criteria(self):
        k = np.nan if self.model.subject else self.df + self.model.intercept
        return -2 * self.log_likelihood + k * np.array([2, np.log(len(self.y))])
