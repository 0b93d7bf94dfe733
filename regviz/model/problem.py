"""Reduced rows, centred and scaled into the plain arrays that solvers take, and the way back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.doubles import Doubles
from regviz.base.errors import RegvizError
from regviz.base.memo import Memo, lazy
from regviz.base.tasks import checkpoint
from regviz.features.block import Form
from regviz.features.design import Design, LevelTerms
from regviz.solvers.decompositions import SVD, column_norms, extreme_singular_values
from regviz.solvers.jit.kernel_input import LONGEST
from regviz.solvers.least_squares import LeastSquares
from regviz.solvers.optimality import check_optimality
from regviz.solvers.reduction import ReducedRows
from regviz.solvers.ridge import RidgePath
from regviz.solvers.rounding import EPSILON

# A column is constant when its spread is within a few roundings of its own size.
_CONSTANT = 4 * EPSILON
# Or when it is so near zero, as the far tail of a Gaussian is, that its coefficient would overflow.
_NOTHING = 1e-250
# The square of a singular value below this would underflow.
_LEAST_SINGULAR_VALUE = 1e-150
# A singular value above this share of the terms' size counts towards the rank by any test.
_CLEAR_OF_ROUNDING = 1e-9
_TINY_ROOT_OF_LAMBDA = 1e-4
_NO_SHARE = 1e-13
_MANY_TERMS = 100
ALIASED = 1e-9
"""A combination that moves less than this share of its size does not depend on a term."""

AbsentLevel: TypeAlias = tuple[LevelTerms, Floats]
"""A set of terms comes with every level's share of the rows."""


@dataclass(frozen=True, eq=False)
class Coefficients:
    """One fit in each row: as penalised (for showing), and in the stable terms (for predicting)."""

    scaled: Floats
    stable: Floats
    shift: Floats | float = 0.0
    """How far each fit passes above the mean of the rows. Under squared error it is 0."""
    converged: Mask | bool = True

    def __getitem__(self, some: slice) -> "Coefficients":
        shift = np.broadcast_to(self.shift, len(self.stable))[some]
        converged = np.broadcast_to(self.converged, len(self.stable))[some]
        return Coefficients(self.scaled[some], self.stable[some], shift, converged)

    @property
    def unconverged(self) -> Mask:
        return ~np.broadcast_to(self.converged, len(self.stable))

    def finished(self) -> "Coefficients":
        """Return NaN for each fit that has not converged, so that it is not shown or chosen."""
        if self.converged is True:
            return self
        gaps = np.where(self.converged, 0.0, np.nan).reshape(-1, 1)
        return replace(self, scaled=self.scaled + gaps, stable=self.stable + gaps)

    @staticmethod
    def stacked(fits: Sequence["Coefficients"]) -> "Coefficients":
        parts = zip(*(vars(fit[:]).values() for fit in fits), strict=True)
        return Coefficients(*map(np.concatenate, parts))

    def towards(self, goal: "Coefficients", share: float) -> "Coefficients":
        return Coefficients(
            self.scaled + share * (goal.scaled - self.scaled),
            self.stable + share * (goal.stable - self.stable),
            self.shift + share * (goal.shift - self.shift),
        )


class Problem:
    """Minimise ‖y − Z·b‖² + λ·pen(b), where Z holds the penalised terms only.

    Terms exempt from the penalty are projected out of Z and y (Frisch and Waugh, 1933).
    """

    def __init__(
        self,
        rows: ReducedRows,
        design: Design,
        intercept: bool,
        standardize: bool,
        free: list[int],
        scale: Floats | None = None,
    ) -> None:
        """A given `scale` of the terms takes the place of their SDs in these rows."""
        self.rows, self.design, self.intercept = rows, design, intercept
        self.training = rows
        """The rows as they were given, which another loss than squared error can read again."""
        self.standardize, self.free = standardize, free
        self.memo, self._refits = Memo(8), Memo(256)

        # 1. Centre the stable terms. A column's `size` is its norm before that.
        self.centre = rows.mean if intercept else np.zeros_like(rows.mean)
        matrix, root_weight = rows.matrix(intercept), np.sqrt(rows.weight)
        norms = column_norms(matrix)
        sizes = np.hypot(norms, root_weight * self.centre)
        varies = (norms > _CONSTANT * sizes + _NOTHING)[:-1]
        self.stable_terms = matrix[:, :-1] if varies.all() else matrix[:, :-1] * varies
        self.target = matrix[:, -1].copy()
        self._stable_sizes = sizes[:-1]

        # 2. Turn them into the terms that are penalised, and scale those.
        terms, norms, sizes = self.stable_terms, norms[:-1], sizes[:-1]
        if (T := design.to_stable) is not None:
            with np.errstate(over="ignore", invalid="ignore"):
                terms, sizes = terms @ T[1:], np.append(root_weight, sizes) @ np.abs(T)
            if not (sizes < LONGEST).all():
                raise RegvizError(
                    "Raw powers of these inputs are too large to compute with. "
                    "Lower the degree, or turn raw inputs off."
                )
            norms = column_norms(terms)
        self.constant = norms <= _CONSTANT * sizes + _NOTHING
        self.scale = np.where(standardize & ~self.constant, norms / root_weight, 1.0)
        self.scale = self.scale if scale is None else scale
        self.scaled_terms = terms / self.scale
        self.scaled_terms[:, self.constant] = 0.0
        self._scaled_sizes = sizes / self.scale

        # 3. Set the exempt terms aside.
        self.penalized = np.ones(len(norms), bool)
        self.penalized[free] = False
        self.Z, self.y = self.scaled_terms, self.target
        if free:
            self._project_out_free_terms()

    def reweighted(self, rows: ReducedRows) -> "Problem":
        """Return the problem of the same terms, scaled as here, with other weights or targets."""
        return Problem(rows, self.design, self.intercept, False, self.free, self.scale)

    def _project_out_free_terms(self) -> None:
        U, P = self.exempt.U, self.scaled_terms[:, self.penalized]
        Z = P - U @ (U.T @ P)
        # A second pass removes the rounding of the first.
        Z -= U @ (U.T @ Z)
        explained = column_norms(Z) <= 64 * EPSILON * self._scaled_sizes[self.penalized]
        self.Z, self.y = Z * ~explained, self.target - U @ (U.T @ self.target)

    @lazy
    def absent_levels(self) -> list[AbsentLevel]:
        return with_absent_levels(self.design, self.rows.mean, self.intercept)

    @lazy
    def exempt(self) -> LeastSquares:
        return LeastSquares(self.scaled_terms[:, self.free], self._scaled_sizes[self.free])

    @lazy
    def _with_all_terms(self) -> LeastSquares:
        return LeastSquares(self.stable_terms, self._stable_sizes)

    @lazy
    def least_squares(self) -> LeastSquares:
        """This solver gives 0 to the terms that are `left_out`."""
        return self._without_redundant[1]

    @property
    def left_out(self) -> Mask:
        """The terms that small groups cannot determine. Least squares leaves them out, as in R."""
        return self._without_redundant[0]

    @lazy
    def _without_redundant(self) -> tuple[Mask, LeastSquares]:
        whole, own = self._with_all_terms, self.design.own_curve_terms
        if own.any() and whole.rank < min(len(own), self.rows.rows - self.intercept):
            out = whole.redundant(own)
            rest = self.stable_terms * ~out
            solver = LeastSquares(rest, self._stable_sizes)
            if solver.rank == whole.rank == np.count_nonzero(rest.any(axis=0)):
                return out, solver
        return np.zeros(len(own), bool), whole

    def is_determined(self, centred: Floats) -> Mask:
        """Return which rows of centred stable terms do not depend on what is `left_out`."""
        out = self.left_out
        if not out.any():
            return np.ones(len(centred), bool)
        aliases = self.memo("aliases", lambda: self.least_squares.solve(self.stable_terms[:, out]))
        sizes = np.abs(centred) @ np.abs(aliases) + self._stable_sizes[out] / self.rows.weight**0.5
        return np.asarray((np.abs(centred[:, out] - centred @ aliases) <= ALIASED * sizes).all(1))

    @property
    def rank(self) -> int:
        return self._with_all_terms.rank

    @lazy
    def least_rss(self) -> float:
        return float(self.squared_error(self.rows, self._with_all_terms.solve(self.target)))

    @lazy
    def total_squares(self) -> float:
        """The sum of squares of the target, about its mean if there is an intercept."""
        return self.rows.squares(self.intercept)

    @lazy
    def ridge(self) -> RidgePath:
        if self.standardize and self.design.to_stable is None and not self.free:
            # Z is the stable terms at one length, as least squares has them.
            U, s, Vt = self._with_all_terms.svd
            return RidgePath(SVD(U, s * np.sqrt(self.rows.weight), Vt), self.y)
        if len(self.Z) > self.Z.shape[1]:
            direct = RidgePath.of(self.Z, self.y)
            if direct.s.min(initial=np.inf) > _CLEAR_OF_ROUNDING * self._size:
                return direct
        return RidgePath.of(*self.within_rank)

    @lazy
    def _size(self) -> float:
        """The norm of the largest penalised term before centring, to which rounding is relative."""
        return float(self._scaled_sizes[self.penalized].max(initial=0.0))

    def is_tiny(self, lam: float) -> bool:
        """Whether λ is too small to keep a solver out of directions that are only rounding."""
        return math.sqrt(lam) < _TINY_ROOT_OF_LAMBDA * self._size

    @property
    def is_rank_deficient(self) -> bool:
        """Whether the terms that vary are dependent."""
        return self.rank < int(np.count_nonzero(~self.constant))

    @lazy
    def undetermined(self) -> Mask:
        """The terms whose least-squares coefficients can change without changing the fit."""
        if not self.is_rank_deficient or self.left_out.any():
            return self.left_out
        loose = (column_norms(self.least_squares.svd.Vt) ** 2 < 1 - 1e-8) & ~self.constant
        # A polynomial's coefficients are each a mixture of its stable ones.
        return np.asarray(~self.constant & loose.any() if self.design.maps_inputs else loose)

    @lazy
    def within_rank(self) -> tuple[Floats, Floats]:
        """Z and y without the directions that least squares takes for rounding.

        At a tiny λ a solver would use those to fit the noise, with huge coefficients.
        """
        if not self.is_rank_deficient:
            return self.Z, self.y
        basis = self._with_all_terms.U
        if self.free:
            turned = np.linalg.qr(basis.T @ self.exempt.U, mode="complete").Q
            basis = basis @ turned[:, self.exempt.rank :]
        return basis.T @ self.Z, basis.T @ self.y

    @property
    def exempt_rank(self) -> int:
        return self.exempt.rank if self.free else 0

    @lazy
    def steepest_slope(self) -> float:
        """Of the RSS along any one coefficient, at b = 0."""
        return 2 * float(np.abs(self.Z.T @ self.y).max(initial=0.0))

    @property
    def spectrum(self) -> Floats:
        """The singular values of Z that are more than rounding, falling."""
        if not self.Z.size:
            return np.empty(0)
        s = self.ridge.s[: max(self.rank - self.exempt_rank, 0)]
        return np.asarray(s[s > _LEAST_SINGULAR_VALUE])

    @property
    def has_spectrum(self) -> bool:
        """Whether any direction of Z is more than rounding. This needs no SVD."""
        longest = column_norms(self.Z).max(initial=0.0)
        return bool(self.rank > self.exempt_rank and longest > _LEAST_SINGULAR_VALUE)

    @lazy
    def extremes(self) -> Floats:
        """The two ends of `spectrum`, to six digits. For many terms this is the quicker way."""
        if _MANY_TERMS <= self.Z.shape[1] == self.rank - self.exempt_rank:
            ends = extreme_singular_values(self.Z)
            if ends is not None and ends[1] > _LEAST_SINGULAR_VALUE:
                return ends
        return self.spectrum[[0, -1]]

    @lazy
    def shortest(self) -> Floats | None:
        """Of all least-squares fits, the one of least norm as penalised, in stable terms."""
        solver, T = self.least_squares, self.design.to_stable
        if self.design.pooled and self.Z.size:
            # The shared curve is not penalised, so it has no part in the norm.
            return np.asarray(self.lift(self.ridge.at(np.zeros(1))).stable[0])
        is_unique = solver.rank in (0, len(self.scale)) or self.left_out.any()
        if is_unique or (T is None and self.standardize):
            return solver.solve(self.target)
        measure = ~self.constant / self.scale
        return solver.shortest(self.target, measure if T is None else T[1:] * measure)

    @lazy
    def unpenalized(self) -> Coefficients:
        stable = self.least_squares.solve(self.target) if self.shortest is None else self.shortest
        return self.from_stable(stable, 0.0)

    def from_stable(self, stable: Floats, shift: Floats | float) -> Coefficients:
        """Return the one fit that has these stable coefficients."""
        whole = Doubles.of(np.append(0.0, stable))
        scaled = self.design.convert(whole, Form.STABLE, Form.PENALIZED)[1:] * self.scale
        return Coefficients(np.where(self.constant, 0.0, scaled)[None], stable[None], shift)

    def lift(self, b: Floats, with_target: bool = True) -> Coefficients:
        """Complete a solver's answers with the exempt terms. Without the target this is linear."""
        scaled = b
        if self.free:
            scaled = np.zeros((len(b), len(self.scale)))
            scaled[:, self.penalized] = b
            target = self.target[:, None] if with_target else 0.0
            left = target - self.scaled_terms @ scaled.T
            scaled[:, self.free] = self.exempt.solve(left).T
        return Coefficients(scaled, self.to_stable(scaled))

    def to_stable(self, scaled: Floats) -> Floats:
        T = self.design.to_stable
        return scaled / self.scale if T is None else (scaled / self.scale) @ T[1:].T

    def refit(self, support: tuple[int, ...]) -> Floats:
        """Least squares on some columns of Z."""

        def solve() -> Floats:
            columns, b = list(support), np.zeros(self.Z.shape[1])
            sizes = self._scaled_sizes[self.penalized][columns]
            b[columns] = LeastSquares(self.Z[:, columns], sizes).solve(self.y)
            return b

        checkpoint()
        return self._refits(support, solve)

    def is_refit(self, b: Floats) -> bool:
        """Whether b is least squares on its own non-zero columns of Z."""
        return check_optimality(self.Z[:, b != 0], self.y, b[b != 0], 0, 0).passed

    def predict(self, terms: Floats, fits: Coefficients) -> Floats:
        """Predict from stable terms, with a column for each fit."""
        return self.through_mean(terms, fits.stable) + fits.shift

    def through_mean(self, terms: Floats, stable: Floats) -> Floats:
        """Predict with the intercept of least squares, which passes through the mean."""
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray((terms - self.centre[:-1]) @ stable.T + self.centre[-1])

    def rounding_in_fit(self, stable: Floats) -> float:
        """About how far rounding the terms alone can move the fitted values, as a norm."""
        return EPSILON * float(np.abs(stable) @ self._stable_sizes)

    def squared_error(self, rows: ReducedRows, stable: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            residuals = rows.residuals(stable, self.rows if self.intercept else None)
            return np.asarray(np.square(residuals).sum(axis=-1))


def with_absent_levels(design: Design, means: Floats, intercept: bool) -> list[AbsentLevel]:
    """Return the sets of terms with a level that the rows lack. `means` are those of the terms."""
    shares_of: dict[str, Floats] = {}
    for category, positions, shared in design.level_terms:
        if shared is None:
            others = means[positions]
            shares_of[category.input] = (
                np.append(1 - others.sum(), others) if category.first else others
            )
    if design.groups and design.pooled:
        # An absent group gets the shared curve.
        shares_of.pop(design.groups.offsets.input, None)
    return [
        (terms, shares)
        for terms in design.level_terms
        if (shares := shares_of.get(terms.category.input)) is not None
        and (shares < _NO_SHARE).any()
        # An absent reference level is moved by way of a term that every row has.
        and (intercept or shares[0] >= _NO_SHARE or not terms.category.first)
    ]


def at_mean_level(stable: Floats, absent: list[AbsentLevel]) -> Floats:
    """Return coefficients, a fit in each row, that are the same fit on the levels with rows.

    A level that a fold or a resample lacks gets the mean level. Its own terms are all 0, so it
    would count as the reference, and the held-out error would depend on how the levels are spelt.
    """
    stable = stable.copy()
    for (category, positions, shared), shares in absent:
        first = category.first
        effects = np.pad(stable[:, positions], ((0, 0), (first, 0)))
        effects[:, shares < _NO_SHARE] = (effects @ shares)[:, None]
        reference = effects[:, :1] * first
        stable[:, positions] = effects[:, first:] - reference
        if shared is not None:
            stable[:, shared] += reference[:, 0]
    return stable
