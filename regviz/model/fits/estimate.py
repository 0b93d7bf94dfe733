"""The coefficients of one fit, its errors on the rows, and whether it is optimal."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.doubles import Doubles
from regviz.base.errors import NotApplicable
from regviz.base.memo import lazy
from regviz.features.block import Columns, Form
from regviz.model.criteria import information_criteria, rounding_error, why_no_criteria
from regviz.model.grouped import GroupedFits
from regviz.model.likelihood.likelihood import NO_DF, KnobRange
from regviz.model.losses.fitting.observations import total_loss
from regviz.model.nonlinear.parameters import (
    fitted_names,
    has_group_parameters,
    is_at_kink,
    with_gradient,
)
from regviz.model.path import Path, position_of
from regviz.model.problem import Coefficients
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.sample import TEST
from regviz.model.settings import Penalization, Rule, Settings
from regviz.model.smoother import Smoother
from regviz.solvers.least_squares import refine
from regviz.solvers.optimality import check_optimality

# Refinement holds the design matrix in double-double, at about a second for each million numbers.
_MOST_REFINED_CELLS = 1_000_000
_NO_GAIN = 1e-8


class _Polished(NamedTuple):
    coefficients: Doubles
    residuals: Floats


class Lifetimes(NamedTuple):
    """Each is an opaque owner for caches, shared by the fits that agree in that part."""

    terms: object
    """This lasts while the rows, the target and the terms are the same."""
    scaling: object
    """This lasts while the terms are also scaled and exempted in the same way."""
    penalty: object
    """This lasts while only λ or the size changes."""


class PointEstimate:
    """The point estimate. `FittedModel` adds how uncertain it is."""

    def __init__(
        self, settings: Settings, reduced: ReducedDesign, path: Path, rule: Rule | None = None
    ) -> None:
        self.settings, self.reduced, self.path = settings, reduced, path
        self.rule = rule
        self.sample, self.design, self.problem = reduced.sample, reduced.design, path.problem
        self.penalty, self.likelihood = path.penalty, reduced.sample.likelihood
        self.features, self.refits = reduced.features, path.refits
        self.has_intercept, self.is_standardized = self.problem.intercept, self.problem.standardize
        self.lifetimes = Lifetimes(reduced, path.problem, path)
        self.position = position_of(settings.penalization)
        self.lam = float(self.position[0]) if path.penalty.knob == "lam" else 0.0
        self.is_least_squares = bool(path.is_least_squares(self.position)[0])
        self.is_unpenalized = bool(path.is_unpenalized(self.position)[0])
        """Under squared error this is the same as `is_least_squares`."""
        self.parameters = {p.name: p.value or 0.0 for p in reduced.features.parameters}
        self.fitted_parameters = fitted_names(reduced.features)
        self.has_group_parameters = has_group_parameters(reduced.features)

    @property
    def linearized(self) -> Self:
        """Return the fit with a further term for each fitted parameter: the derivative by it.

        Its errors, leverages and intervals are those of the nonlinear fit. With no such
        parameter it is the fit itself.
        """
        return self._linearized if self.fitted_parameters else self

    @lazy
    def _linearized(self) -> Self:
        reduced, plain = self.with_gradient(), Penalization()
        path = Path(reduced.problem(plain), plain)
        return type(self)(replace(self.settings, penalization=plain), reduced, path)

    def with_gradient(self) -> ReducedDesign:
        return with_gradient(self.reduced, self.stable_coefficients)

    @property
    def key(self) -> tuple[Hashable, ...]:
        """The key is equal for fits with the same numbers. The data come first."""
        choice = self.settings.penalization
        # With no penalty, a λ that is left from an earlier one changes nothing.
        choice = choice if self.penalty.knob else choice.without_position
        answer = choice, self.path.key, self.settings.robust_errors
        return self.sample.data, self.reduced.features, *answer

    @lazy
    def solution(self) -> Coefficients:
        return self.path.at(self.position)

    @property
    def scaled_coefficients(self) -> Floats:
        # Adding zero turns −0 into 0.
        return np.asarray(self.solution.scaled[0] + 0.0)

    @property
    def stable_coefficients(self) -> Floats:
        """Return the coefficients of the stable terms, which are the ones to predict with."""
        return np.asarray(self.solution.stable[0])

    @property
    def before_refit(self) -> Floats:
        """Return the solver's own answer, on the columns of `problem.Z`."""
        if self.path.refits and not self.is_least_squares:
            return np.asarray(self.penalty.solve(self.position)[0])
        return self.scaled_coefficients[self.problem.penalized]

    @property
    def nonzero(self) -> int:
        return int(np.count_nonzero(self.solution.scaled))

    @property
    def rank(self) -> int:
        return self.problem.rank

    @property
    def left_out(self) -> Mask:
        """Least squares gives 0 and no error to the terms that small groups cannot determine."""
        return (
            self.problem.left_out if self.is_unpenalized else np.zeros_like(self.problem.constant)
        )

    @lazy
    def df(self) -> float:
        count = len(self.fitted_parameters)
        if count and self.design.groups:
            count -= int(self.linearized.left_out[-count:].sum())
        return float(self.path.df(self.position, self.solution)[0]) + count

    @lazy
    def train_error(self) -> float:
        train = self.reduced.train
        return float(total_loss(self.problem, train, self.solution)[0]) / train.weight

    @lazy
    def test_error(self) -> float | None:
        if (test := self.reduced.test) is None:
            return None
        return float(total_loss(self.problem, test, self.solution)[0]) / test.weight

    @lazy
    def null_error(self) -> float:
        """Return the training error of a model that has only this one's intercept, if any."""
        return self.problem.total_squares / self.reduced.train.weight

    @property
    def deviance_unrefined(self) -> float:
        return self.train_error * self.reduced.train.weight

    @lazy
    def deviance(self) -> float:
        """Return J to full precision. For least squares that reads the rows."""
        if self._polished is None:
            return self.deviance_unrefined
        weights, squares = self.sample.weights.of(self.sample.training), self._polished.residuals**2
        return float(squares.sum() if weights is None else weights @ squares)

    @lazy
    def penalty_cost(self) -> float:
        return self.cost_of(self.scaled_coefficients)

    def cost_of(self, scaled: Floats) -> float:
        """Return λ·pen(β), which the objective adds to the RSS. It is 0 after a refit."""
        if self.path.refits or not self.lam:
            return 0.0
        return self.lam * self.penalty.pen(scaled[self.problem.penalized])

    @property
    def is_about_mean(self) -> bool:
        """Whether R² is measured about the mean. For a linear fit with no intercept it is about 0.

        A curve with named parameters can be nearly flat without an intercept, as x^p can.
        """
        return self.problem.intercept or bool(self.parameters)

    @property
    def r_squared(self) -> float | None:
        """Return R², or None for a constant target."""
        train = self.reduced.train
        total = train.squares(self.is_about_mean) / train.weight
        return 1 - self.train_error / total if total else None

    @property
    def is_exact(self) -> bool:
        """Whether the residuals are nothing but rounding."""
        spare = self.sample.train_count - self.df - self.problem.intercept
        return self.train_error <= rounding_error(self.reduced) or spare < NO_DF

    @property
    def no_criteria(self) -> NotApplicable | None:
        """The reason why no fit to these rows has an AIC or a BIC, if there is one."""
        return why_no_criteria(self.sample)

    @lazy
    def criteria(self) -> tuple[float, float]:
        """Return AIC and BIC. An exact fit has no finite likelihood, and so has neither."""
        if self.no_criteria or (self.is_exact and self.likelihood.dispersion is None):
            return np.nan, np.nan
        rss, df = np.array([self.deviance_unrefined]), np.array([self.df])
        aic, bic = information_criteria(self.reduced, rss, df)
        return float(aic[0]), float(bic[0])

    @property
    def proven(self) -> bool:
        """Return False if the penalty's search has not ruled out every other answer."""
        return self.is_unpenalized or self.path.is_proven(float(self.position[0]))

    @lazy
    def smoother(self) -> Smoother | None:
        """Return the smoother, or None unless the fit is linear in the target."""
        return self.path.smoother_at(float(self.position[0]))

    @property
    def by_group(self) -> GroupedFits | None:
        """Return the solver of this fit, if that works on each of many groups by itself."""
        if self.is_least_squares:
            return self.path.plain_fits
        return self.penalty.by_group if self.lam else None

    @lazy
    def optimal(self) -> bool:
        """Whether the answer meets its optimality conditions, to within rounding."""
        problem, path = self.problem, self.path
        if fits := self.by_group or (self.penalty.by_group if self.design.pooled else None):
            return fits.is_optimal(self.lam, self.stable_coefficients) and self.is_stationary
        if self.is_least_squares:
            stable = self.solution.stable[0]
            check = check_optimality(problem.stable_terms, problem.target, stable, 0, 0)
            return check.passed and self.is_stationary
        if path.refits and not problem.is_refit(self.scaled_coefficients[problem.penalized]):
            return False
        is_met = self.penalty.is_optimal(float(self.position[0]), self.before_refit)
        return is_met and self._is_short_enough

    @property
    def _is_short_enough(self) -> bool:
        """Least squares cannot have the smaller penalty, or it would be the better solution.

        At a tiny λ the other conditions hold to rounding all along the null space; this does not.
        """
        problem = self.problem
        if not (self.lam and problem.is_tiny(self.lam) and problem.is_rank_deficient):
            return True
        plain = problem.unpenalized.scaled[0, problem.penalized]
        return self.penalty.pen(self.before_refit) <= 1.001 * self.penalty.pen(plain)

    @lazy
    def original(self) -> Floats:
        """Return the intercept and then the coefficients, in original units."""
        if self._polished is not None:
            return self.design.convert(self._polished.coefficients, Form.STABLE, Form.ORIGINAL)
        return self.original_unrefined

    @lazy
    def original_unrefined(self) -> Floats:
        """Return `original` without reading the rows. Least squares then loses a few digits."""
        if self.is_unpenalized:
            whole, form = self.stable_with_intercept, Form.STABLE
        else:
            # Going by the penalised terms keeps their zeros exact.
            beta = self.scaled_coefficients / self.problem.scale
            absorbed = self.design.absorbed @ beta
            whole = np.append(self.stable_with_intercept[0] - absorbed, beta)
            form = Form.PENALIZED
        return self.design.convert(Doubles.of(whole), form, Form.ORIGINAL) + 0.0

    @property
    def residual_df(self) -> float:
        return self.sample.weights.observations - self.df - self.problem.intercept

    @property
    def is_stationary(self) -> bool:
        """Whether a Gauss–Newton step in the fitted parameters would gain next to nothing.

        A break may lie on a kink of the RSS, where that step means nothing.
        """
        gain = self.train_error - self.linearized.train_error
        is_flat = gain <= _NO_GAIN * self.train_error + 100 * rounding_error(self.reduced)
        return is_flat or self.reduced.memo(is_at_kink, lambda: is_at_kink(self.reduced))

    def predict(self, columns: Columns, rows: int) -> Floats:
        return self.predict_terms(self.design.evaluate(columns, rows))

    def terms(self, rows: Ints) -> Floats:
        """Return the stable terms on some rows of the table."""
        return self.reduced.terms(rows)

    def predict_terms(self, terms: Floats, stable: Floats | None = None) -> Floats:
        """Predict from stable terms, with the fit's coefficients or with other `stable` ones."""
        stable = self.stable_coefficients if stable is None else stable
        return self.problem.through_mean(terms, stable) + self._shift

    @lazy
    def _shift(self) -> float:
        return float(np.ravel(self.solution.shift)[0])

    @lazy
    def fitted(self) -> Floats:
        """Return the fitted value of every row of the table. A row that is left out has NaN."""
        fitted = np.full(self.sample.table.rows, np.nan)
        if layout := self.reduced.layout:
            for _, rows in self.sample.blocks(False, _MOST_REFINED_CELLS // layout.width):
                fitted[rows] = layout.predict(
                    self.sample.values(rows), len(rows), self.stable_with_intercept
                )
            return fitted
        for role, rows, terms in self.reduced.blocks():
            if role == TEST or self._polished is None:
                fitted[rows] = self.predict_terms(terms)
        if self._polished is not None:
            training = self.sample.training
            fitted[training] = self.sample.target.values[training] - self._polished.residuals
        return fitted

    @lazy
    def robustness(self) -> Floats | None:
        """Return each table row's weight from 0 to 1, if the loss gives outliers less."""
        if self.likelihood.knob is None:
            return None
        return self.likelihood.robustness(np.arange(self.sample.table.rows), self.fitted)

    @lazy
    def knob_range(self) -> KnobRange | None:
        """Return the range of the slider of the loss, if it has one."""
        if self.likelihood.knob is None:
            return None
        if self.fitted_parameters:
            # The parameters move with the knob, and the slider must not.
            key = KnobRange, replace(self.features, parameters=()), self.fitted_parameters
            return self.sample.untransformed.memo(
                key,
                lambda: self.likelihood.knob_range(self.with_gradient().problem(Penalization())),
            )
        slider = self.likelihood.knob_range(self.reduced.problem(Penalization()))
        if slider and slider.is_logarithmic and self.penalty.penalizes:
            # A penalty can leave residuals as large as the range of the target.
            span = self.sample.span(self.sample.response.name)
            return slider._replace(high=max(slider.high, span.high - span.low))
        return slider

    @property
    def is_unique_least_squares(self) -> bool:
        terms = len(self.design.names)
        return self.is_least_squares and self.rank + int(self.left_out.sum()) == terms

    @property
    def has_scaled_powers(self) -> bool:
        """Whether the terms include powers of inputs that were first mapped into [−1, 1]."""
        return bool(self.design.converted) and not self.settings.features.raw_inputs

    @property
    def stable_with_intercept(self) -> Floats:
        centre, stable = self.problem.centre, self.solution.stable[0]
        return np.append(centre[-1] + self._shift - centre[:-1] @ stable, stable)

    @lazy
    def root(self) -> Floats:
        """root·rootᵀ inverts the cross-product of the stable terms, with the intercept first."""
        problem, inner = self.problem, self.problem.least_squares.root
        root = np.zeros((inner.shape[0] + 1, inner.shape[1] + 1))
        root[0, 0] = problem.intercept / np.sqrt(problem.rows.weight)
        root[0, 1:], root[1:, 1:] = -problem.centre[:-1] @ inner, inner
        return root

    @lazy
    def _polished(self) -> _Polished | None:
        sample, terms = self.sample, len(self.design.names)
        cells = max(sample.train_count, terms) * (terms + 1)
        is_small = cells <= _MOST_REFINED_CELLS and not self.reduced.layout
        if not (self.is_least_squares and is_small and self.problem.target.any()):
            return None
        rows = np.flatnonzero(sample.training)
        precise = self.design.evaluate_precisely(sample.values(rows), len(rows))
        weights = sample.weights.of(rows)
        y, start = sample.target_at(rows), self.stable_with_intercept
        with np.errstate(over="ignore", invalid="ignore"):
            return _Polished(*refine(precise, y, weights, start, self.root))
