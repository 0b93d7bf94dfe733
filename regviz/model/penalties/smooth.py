"""Smoothing: pen(b) = Σ∫f″(u)² du = ‖D·b‖², on cubic splines of inputs mapped to [0, 1].

Straight lines cost nothing. Once they are fitted, this is ridge in the coordinates c = D·b, so one
SVD serves every λ (Demmler and Reinsch, 1975).
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.limits import MAX_KNOTS_AT_DATA
from regviz.base.memo import lazy
from regviz.base.notes import WarningNote
from regviz.base.words import format_number, tex_number
from regviz.data.table import Table
from regviz.features.design import Design
from regviz.features.joined import NO_TERM
from regviz.features.spec import Features
from regviz.model.grouped import GroupedFits, smooth_groups
from regviz.model.penalties.norms import CIRCLE
from regviz.model.penalties.parts import (
    Directions,
    Geometric,
    Geometry,
    KnobDisplay,
    Pair,
    Posing,
    Quadratic,
    RidgeForm,
    Scripted,
    ScriptWriter,
    Setup,
)
from regviz.model.penalties.penalty import Penalty, decades
from regviz.model.penalties.ridge import GAUSSIAN
from regviz.model.settings import Settings
from regviz.solvers.decompositions import SVD, interruptibly
from regviz.solvers.ridge import RidgePath
from regviz.solvers.rounding import EPSILON

# An additive model of more inputs would be slow to set up, and is seldom what is wanted.
_MOST_OFFERED = 20
# A straight line that is this small beside the terms only repeats the free terms.
_NO_LINE = 1e-9
# A sum this small beside its parts is their rounding.
_CANCELLED = 1e-13
# The optimality conditions may miss by this share of their size. Close knots cost some digits.
_SLACK = 1e-10
# With this share of its bends kept, a curve is held back by its knots.
_MOSTLY_KEPT = 0.8
# The default knots give at most so many terms, and rows·terms² is at most so much work.
_MOST_TERMS, _MOST_WORK = 250, 5e9
_FEWEST_KNOTS, _FEWEST_KNOTS_IN_ALL, _ROWS_PER_KNOT = 10, 40, 3
_ROWS_TO_COUNT_GROUPS = 2_000


class _SplineSetup(Setup):
    overrules = ("standardize", "unpenalized")

    def obstacle(self, settings: Settings) -> str | None:
        features = settings.features
        if features.model or not set(features.inputs).difference(features.adjust):
            return (
                "Smoothing needs an input for its spline, and no ready-made curve. "
                "Name the input (--x)."
            )
        if features.basis != "spline":
            return (
                f"Smoothing penalises the bends of a cubic spline, so it cannot use the basis "
                f"“{features.basis}”. Use the basis “spline”, or the penalty “ridge”."
            )
        if features.spline_degree != 3:
            return (
                "Smoothing penalises the second derivative of a cubic spline, so the degree must "
                f"be 3, not {features.spline_degree}."
            )
        return None

    def is_offered(self, settings: Settings, curved: int) -> bool:
        return 0 < curved <= _MOST_OFFERED

    def implied(self, features: Features) -> dict[str, Any]:
        return {} if features.basis == "spline" else {"basis": "spline"}

    def on_choosing(self, settings: Settings, curved: int) -> dict[str, Any]:
        """Enough knots that λ alone decides how much the curve bends."""
        source = settings.data.source
        rows = max(source.rows if isinstance(source, Table) else source.n, 1)
        curves = max(curved, 1) * _separate_curves(settings)
        terms = min(_MOST_TERMS, math.sqrt(_MOST_WORK / rows))
        knots: dict[str, Any] = {"knots": "data"}
        if curves > 1 or terms < MAX_KNOTS_AT_DATA:
            in_all = max(min(terms, rows / _ROWS_PER_KNOT), _FEWEST_KNOTS_IN_ALL)
            knots = {"knots": "quantile", "count": max(int(in_all / curves), _FEWEST_KNOTS)}
        return {"basis": "spline", "spline_degree": 3, "against": "penalty", **knots}

    def completed(self, settings: Settings, curved: int, given: Collection[str]) -> dict[str, Any]:
        """A count that is given keeps its even knots. A placement that is given gets enough."""
        if "count" in given:
            return {}
        chosen = self.on_choosing(settings, curved)
        count = {"count": chosen.get("count", _FEWEST_KNOTS_IN_ALL)}
        return (
            count if "knots" in given else {n: chosen[n] for n in ("knots", "count") if n in chosen}
        )

    def on_leaving(self, settings: Settings) -> dict[str, Any]:
        """Without this penalty, a knot at every value would fit the noise."""
        return {"knots": "even"} if settings.features.knots == "data" else {}

    def adapted(self, features: Features) -> Features:
        return replace(features, straight_ends=True)

    def posing(self, design: Design, asked: Posing) -> Posing:
        return Posing(False, tuple(np.flatnonzero(~design.bending).tolist()))


class Smooth(Penalty, Quadratic, Geometric, Scripted):
    title = short = "Smooth"
    idea = (
        "Adds λ·∫f″² to the loss of a cubic spline, so bends are penalised and straight lines are "
        "not."
    )
    options = ("df",)
    slider = KnobDisplay(ends=("interpolation", "straight line"), reads_in_df=True)
    setup = _SplineSetup()
    quick = prefers_smoother_minimum = True
    prior = replace(
        GAUSSIAN,
        effect="It moves the MAP towards 0, where the term does not bend the curve.",
        matrix="D^{T}D",
        expects="straighter",
        gives_bands=True,
    )

    @lazy
    def by_group(self) -> GroupedFits | None:
        return smooth_groups(self.problem)

    @property
    def _D(self) -> Floats:
        return self.problem.design.roughness.root

    @lazy
    def _size(self) -> float:
        """Of the terms before the free ones were projected out. Rounding is relative to it."""
        return float(np.linalg.norm(self.problem.scaled_terms[:, self.problem.penalized]))

    @lazy
    def _lines(self) -> Floats:
        """Rows b of the straight lines that the data determine, for which Z·b is orthonormal."""
        lines = self.problem.design.roughness.lines
        _, s, Vt = _svd_above(self.problem.Z @ lines, _NO_LINE * self._size)
        return np.asarray(Vt / s[:, None] @ lines.T)

    @lazy
    def _form(self) -> RidgeForm:
        Z, y, lines = self.problem.Z, self.problem.y, self._lines
        roughness = self.problem.design.roughness
        inverse = roughness.inverse
        # 1. Take from each bend, and from the target, the straight lines that fit it best.
        fitting = Z @ lines.T
        basis, offset = inverse.T - (Z @ inverse).T @ fitting @ lines, y @ fitting @ lines
        # 2. What is left is ridge.
        rounding = max(*Z.shape, 32) * EPSILON * self._size * roughness.reach
        rest = y - Z @ offset
        path = RidgePath(_svd_above(Z @ basis.T, rounding), rest)
        return RidgeForm(path, rest, basis, offset, len(lines))

    def ridge_form(self) -> RidgeForm:
        return self._form

    def solve(self, values: Floats) -> Floats:
        form = self._form
        return form.offset + form.moves(form.path.at(values))

    def pen(self, b: Floats) -> float:
        if fits := self.by_group:
            stable = np.zeros(len(self.problem.scale))
            stable[self.problem.penalized] = b
            return float(sum(np.square(c).sum() for c in fits.penalized(stable)))
        roughness = self.problem.design.roughness
        bends = roughness.root @ b
        bends = bends[np.abs(bends) > _CANCELLED * np.linalg.norm(b) * roughness.lengths]
        return float(bends @ bends)

    def df(self, values: Floats, b: Floats) -> Floats:
        return np.asarray(self._form.flat + self._form.path.shrinkage(values).sum(axis=1))

    def is_optimal(self, value: float, b: Floats) -> bool:
        """The residuals pull along no straight line, and along each bend c by just λ·c."""
        problem, roughness = self.problem, self.problem.design.roughness
        pull, length = (problem.y - problem.Z @ b) @ problem.Z, float(np.linalg.norm(b))
        slack = _SLACK * self._size * (float(np.linalg.norm(problem.y)) + self._size * length)
        excess = np.abs(pull @ roughness.inverse - value * (roughness.root @ b))
        allowed = slack * roughness.reach + value * _CANCELLED * length * roughness.lengths
        return bool((np.abs(pull @ roughness.lines) <= slack).all() and (excess <= allowed).all())

    @property
    def _spectrum(self) -> Floats:
        return self.by_group.spectrum if self.by_group else self._form.path.s

    def extent(self) -> tuple[int, int]:
        s = self._spectrum if len(self._spectrum) else np.ones(1)
        # The kth bend of a curve has about s₁/k². Far smaller ones are those that the rows all but
        # miss, and they would fill most of the slider with fits that look alike.
        if fits := self.by_group:
            lines = self.problem.design.shared_part.roughness.lines.shape[1]
            bends = len(s) / max(len(fits.solver.s) if fits.solver.s.size else lines, 1)
        else:
            bends = len(s) / max(self._form.flat, 1)
        return decades(0.01 * max(s[-1], 0.1 * s[0] / (bends + 1) ** 2) ** 2, 30 * s[0] ** 2)

    def objective(self, value: float) -> str:
        return f"RSS + {format_number(value)}·roughness"

    def directions(self) -> Directions:
        form, s = self._form, self._form.path.s
        rows = np.vstack([self._lines, form.moves(form.path.Vt / s[:, None])])
        return Directions(rows, np.append(np.full(form.flat, np.inf), s))

    def is_least_squares(self, values: Floats) -> Mask:
        at_zero = np.asarray(values == 0)
        return np.zeros_like(at_zero) if at_zero.any() and self._breaks_ties else at_zero

    @property
    def _breaks_ties(self) -> bool:
        """Of the curves that fit equally well, the limit of a small λ is the least rough."""
        if fits := self.by_group:
            return bool(len(fits.spectrum) < fits.solver.s.size + fits.solver.costly.sum())
        return len(self._spectrum) < self._form.size

    @property
    def zeroed(self) -> Mask:
        """A B-spline with no rows under it gets the coefficient that bends the curve least."""
        return np.asarray(self.problem.constant & ~self.problem.penalized)

    @property
    def _has_loose_lines(self) -> bool:
        if self.by_group:
            solver, is_term = self.by_group.solver, self.by_group.problem.layout.own != NO_TERM
            return bool(
                (is_term[:, : solver.flat] | bool(solver.s.size))[~solver.independent].any()
            )
        problem = self.problem
        free = problem.design.roughness.lines.shape[1] + np.sum(~problem.constant[problem.free])
        return bool(self._form.flat + problem.exempt_rank < free)

    def notes(self, value: float) -> Iterator[str]:
        problem = self.problem
        if not problem.penalized.any():
            return
        if self._has_loose_lines:
            yield WarningNote(
                "The rows do not determine the straight lines and other terms that smoothing "
                "leaves free, so many coefficients fit equally well. Drop a term that repeats "
                "another, or an input or a group that has only one value."
            )
        elif value and not self._breaks_ties and 2 * len(problem.scale) < problem.rows.rows:
            kept = 1 / (1 + value / self._spectrum**2)
            if kept.mean() > _MOSTLY_KEPT:
                yield (
                    "The curve bends almost as much as its knots allow, so they limit it more "
                    "than λ does. More knots may fit better."
                )

    def geometry(self, value: float, pair: Pair) -> Geometry:
        """The roughness of the pair b is ‖own·b‖²."""
        own = self._D[:, list(pair.terms)]
        _, s, axes = np.linalg.svd(own, full_matrices=False)
        # In these coordinates the lines of equal roughness are circles about the origin.
        round_to_b = axes / np.maximum(s, 1e-4 * s[0])[:, None]
        ridge = RidgePath.of(pair.columns @ round_to_b.T, pair.target)
        lams = np.geomspace(1e3, 1e-6, 60) * ridge.s.max(initial=0.0) ** 2
        path = ridge.at(np.sort(np.append(lams, value or lams[-1]))) @ round_to_b
        radius = np.linalg.norm(own @ pair.solution)
        return Geometry(
            rf"\mathrm{{roughness}} = {tex_number(self.pen(pair.whole))}",
            ", and the solution is the point of the shaded region with the smallest RSS. All the "
            "points on its edge bend the curve equally.",
            radius * CIRCLE @ round_to_b,
            path=path,
        )

    def python(self, value: float, b: Floats, to: ScriptWriter) -> list[str]:
        rows, columns = np.nonzero(self._D)
        lines = [
            "# sum((D @ b)**2) is the integral of the squared second derivative of each curve.",
            f"D = np.zeros({self._D.shape})",
            to.listed("i = [", map(str, rows), "]"),
            to.listed("j = [", map(str, columns), "]"),
            to.listed("D[i, j] = [", map(repr, self._D[rows, columns].tolist()), "]"),
        ]
        if value:
            return [
                *lines,
                f"lam = {value!r}  # in RSS + lam * sum((D @ b)**2)",
                "rows, targets = np.vstack([Z, np.sqrt(lam) * D]), np.append(r, np.zeros(len(D)))",
                "b = np.linalg.lstsq(rows, targets, rcond=None)[0]",
            ]
        return [
            *lines,
            "# Of the curves that fit equally well, this is the least rough.",
            f"U, s, Vt = np.linalg.svd(Z)\nrank = {self._form.flat + len(self._form.path.s)}",
            "b, ties = (r @ U[:, :rank] / s[:rank]) @ Vt[:rank], Vt[rank:].T",
            "b -= ties @ np.linalg.lstsq(D @ ties, D @ b, rcond=None)[0]",
        ]

    def r(self, value: float, b: Floats, to: ScriptWriter) -> list[str]:
        rows, columns = np.nonzero(self._D)
        lines = [
            "# sum((D %*% b)^2) is the integral of the squared second derivative of each curve.",
            f"D <- matrix(0, {len(self._D)}, ncol(Z))",
            to.listed("i <- c(", map(str, rows + 1), ")"),
            to.listed("j <- c(", map(str, columns + 1), ")"),
            to.listed("D[cbind(i, j)] <- c(", map(repr, self._D[rows, columns].tolist()), ")"),
        ]
        if value:
            return [
                *lines,
                f"lambda <- {value!r}  # in RSS + lambda * sum((D %*% b)^2)",
                "rows <- rbind(Z, sqrt(lambda) * D)",
                "b <- lm.fit(rows, c(r, numeric(nrow(D))), tol = 1e-13)$coefficients",
                "b[is.na(b)] <- 0",
            ]
        return [
            *lines,
            "# Of the curves that fit equally well, this is the least rough.",
            f"s <- svd(Z, nv = ncol(Z))\nkept <- 1:{self._form.flat + len(self._form.path.s)}",
            "b <- s$v[, kept, drop = FALSE] %*% (crossprod(s$u, r) / s$d)[kept]",
            "ties <- s$v[, -kept, drop = FALSE]",
            "b <- drop(b - ties %*% qr.solve(D %*% ties, D %*% b, tol = 1e-13))",
        ]


def _separate_curves(settings: Settings) -> int:
    """Return how many groups have a curve of their own. Numbered ones are counted in a few rows."""
    table, by = settings.data.source, settings.data.by
    if not (by and settings.features.curves == "separate" and isinstance(table, Table)):
        return 1
    if by not in table:
        return 1
    some = table[by].values[:: table.rows // _ROWS_TO_COUNT_GROUPS + 1]
    return len(table[by].levels) or max(len(np.unique(some)), 1)


def _svd_above(A: Floats, floor: float) -> SVD:
    flops = 10.0 * A.size * min(A.shape)
    U, s, Vt = interruptibly(lambda: np.linalg.svd(A, full_matrices=False), flops)
    return SVD(U[:, s > floor], s[s > floor], Vt[s > floor])
