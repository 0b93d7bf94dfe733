"""A vertex at or near the optimum, by an interior-point method (Portnoy and Koenker, 1997)."""

from dataclasses import replace

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.tasks import checkpoint
from regviz.solvers.decompositions import interruptibly
from regviz.solvers.quantile.program import Program

_MOST_STEPS, _MOST_ROUNDS = 60, 4
_TO_THE_BOUND = 0.9995
_SMALL_GAP, _NO_GAP = 1e-6, 1e-22
# A kink is active while its dual value keeps this share of its distance from the bounds.
_INSIDE = 1e-3
_DEPENDENT = 1e-7
_FEWEST_TALL_ROWS = 3000


def approach(program: Program, near: Floats | None = None) -> tuple[Floats, Ints]:
    """Return β close to the optimum, and independent kinks that seem to be active there.

    `near` is the solution of a program that differs from this one only as a resample does.
    """
    rows, terms = program.X.shape
    kept = int(rows ** (2 / 3) * terms**0.5 if near is None else 6 * (rows * terms) ** 0.5)
    is_tall = rows > max(_FEWEST_TALL_ROWS, 3 * kept)
    beta, kinks = _by_few_rows(program, kept, near) if is_tall else _follow_centre(program)
    return beta, _independent(program, kinks)


def _by_few_rows(program: Program, count: int, near: Floats | None) -> tuple[Floats, Ints]:
    """Rows that are surely above the fit act as their mean does, and so do those below it."""
    X, y, up, down = program.X, program.y, program.up, program.down
    if near is None:
        some = np.random.default_rng(0).choice(len(y), count, replace=False)
        slopes = {"up": up[some] * len(y) / count, "down": down[some] * len(y) / count}
        near = _follow_centre(replace(program, X=X[some], y=y[some], **slopes), roughly=True)[0]
    distances = (y - X @ near) / (np.sqrt(np.einsum("ij,ij->i", X, X)) + _DEPENDENT)
    is_unsure = np.zeros(len(y), bool)
    for _ in range(_MOST_ROUNDS):
        is_unsure[np.argpartition(np.abs(distances), min(count, len(y) - 1))[:count]] = True
        some, sides = np.flatnonzero(is_unsure), np.array([distances > 0, distances <= 0])
        shares = (sides & ~is_unsure) * np.array([up, down])
        shares = shares[shares.any(axis=1)]
        means = shares / shares.sum(axis=1, keepdims=True)
        beta, kinks = _follow_centre(
            replace(
                program,
                X=np.vstack([X[some], means @ X]),
                y=np.append(y[some], means @ y),
                up=np.append(up[some], (shares > 0) @ up),
                down=np.append(down[some], (shares > 0) @ down),
            )
        )
        is_wrong = ~is_unsure & ((y - X @ beta) * distances < 0)
        if (wrong := np.count_nonzero(is_wrong)) <= 2:
            break
        if wrong < count:
            is_unsure |= is_wrong
        count += count // 2
    numbers = np.concatenate([some, np.full(len(means), -1), len(y) + np.arange(len(beta))])[kinks]
    return beta, numbers[numbers >= 0]


def _follow_centre(program: Program, roughly: bool = False) -> tuple[Floats, Ints]:
    """Take Mehrotra's steps. Return β, and the kinks that seem active, with the surest first.

    The residual is parts[0] − parts[1], and `room` is the way from its dual value to each bound.
    """
    (rows, terms), l2, kinked = program.X.shape, program.l2, np.flatnonzero(program.l1)
    X = np.vstack([program.X, np.eye(terms)[kinked]]) if len(kinked) else program.X
    r, beta = np.append(program.y, np.zeros(len(kinked))), np.zeros(terms)
    bounds = np.array([np.append(side, program.l1[kinked]) for side in (program.up, program.down)])
    signs, room = np.array([[1.0], [-1.0]]), bounds.copy()
    first = float(program.losses(program.y).sum()) or 1.0
    parts, before = np.maximum(signs * r, 0) + first / len(r) / room, -1
    for _ in range(_MOST_STEPS):
        checkpoint()
        gap = float(np.vdot(parts, room))
        if gap < _SMALL_GAP * first:
            count = np.count_nonzero((room > _INSIDE * bounds).all(axis=0))
            if roughly or before == count <= terms or gap < _NO_GAP * first:
                break
            before = int(count)
        ratios = parts / room
        weights = 1 / (ratios[0] + ratios[1])
        scaled = X * np.sqrt(weights)[:, None]
        gram = interruptibly(lambda A=scaled: A.T @ A, X.size * terms)  # type: ignore[misc]
        gram.flat[:: terms + 1] = gram.diagonal() * (1 + 1e-13) + l2 + 1e-100
        dual, aims = bounds[0] - room[0], np.zeros_like(room)
        for is_corrector in (False, True):
            target = r - aims[0] + aims[1]
            step = np.linalg.solve(gram, (dual + weights * target) @ X - l2 * beta)
            moved = X @ step
            d_room = -signs * (weights * (target - moved))
            d_parts = aims - parts - ratios * d_room
            primal = _TO_THE_BOUND / max(-float((d_parts / parts).min()), _TO_THE_BOUND)
            share = _TO_THE_BOUND / max(-float((d_room / room).min()), _TO_THE_BOUND)
            if l2.any():
                primal = share = min(primal, share)
            if not is_corrector:
                reached = float(np.vdot(parts + primal * d_parts, room + share * d_room))
                aims = ((reached / gap) ** 3 * gap / room.size - d_parts * d_room) / room
        beta, r = beta + primal * step, r - primal * moved
        parts, room = parts + primal * d_parts, room + share * d_room
    inside = (room / bounds).min(axis=0)
    kinks = np.flatnonzero(inside > _INSIDE)
    kinks = kinks[np.argsort(-inside[kinks])][: 2 * terms]
    return beta, np.append(np.arange(rows), rows + kinked)[kinks]


def _independent(program: Program, kinks: Ints) -> Ints:
    """Drop the rows that repeat others, and hold each coefficient that nothing determines."""
    rows, terms = program.X.shape
    is_free, is_flat = np.ones(terms, bool), program.l2 == 0
    is_free[kinks[kinks >= rows] - rows] = False
    candidates, kept = kinks[kinks < rows], []
    left = program.X[candidates] * is_free
    for k, least in enumerate(_DEPENDENT * np.abs(left).max(axis=1, initial=0.0)):
        checkpoint()
        sizes = np.abs(left[k])
        column = (sizes * is_flat).argmax()
        column = column if sizes[column] * is_flat[column] > least else sizes.argmax()
        if sizes[column] > least:
            changed = k + 1 + np.flatnonzero(left[k + 1 :, column])
            left[changed] -= left[changed, column, None] * (left[k] / left[k, column])
            is_flat[column] = False
            kept.append(k)
    return np.append(candidates[kept], rows + np.flatnonzero(is_flat | ~is_free))
