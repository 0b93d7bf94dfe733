"""Estimates of the error on new rows: K folds, or leave-one-out in closed form."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.parallel import in_order, usable_cores
from regviz.base.tasks import checkpoint
from regviz.model.far_rows import far_rows, folds_keeping_far_rows
from regviz.model.losses.catalog import build_path
from regviz.model.losses.fitting.observations import total_loss
from regviz.model.nonlinear.any_loss import refit_folds
from regviz.model.nonlinear.parameters import fitted_names
from regviz.model.path import Path
from regviz.model.problem import Problem
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.sample import MAX_FOLDS, TEST
from regviz.model.smoother import FULL_LEVERAGE
from regviz.solvers.reduction import ReducedRows, join, reduce_rows

TOO_MANY_REFITS = (
    f"Leave-one-out has no closed form for this model, and refits at most {MAX_FOLDS:,} rows or "
    "subjects. Use a number of folds."
)
_MOST_REPORTS = 50
_LEAST_SHARED_CELLS, _MOST_SHARED_CELLS = 10_000, 16_000_000


@dataclass(frozen=True, eq=False)
class Validation:
    """Mean squared error over all held-out rows so far, and its standard error."""

    mean: Floats
    se: Floats
    done: int
    total: int
    unconverged: Mask | bool = False
    """Where the fit of some fold has not converged. The error is NaN there."""


def has_closed_form(reduced: ReducedDesign, path: Path) -> bool:
    data = reduced.sample.data
    is_by_row = data.cv == "loo" and not (data.folds or reduced.sample.deals_subjects)
    if not is_by_row or fitted_names(reduced.features):
        return False
    return path.smoother is not None


def obstacle(reduced: ReducedDesign, path: Path) -> str | None:
    """Why there is no cross-validation, if there is none."""
    sample = reduced.sample
    if sample.train_count < 2:
        return "Cross-validation needs at least two rows."
    if sample.fold_count > 1 or has_closed_form(reduced, path):
        return None
    if sample.data.cv == "loo":
        return TOO_MANY_REFITS
    if sample.looks_forward and sample.data.cv:
        return "Forward folds need at least three rows."
    return "Cross-validation is off."


def method(reduced: ReducedDesign, path: Path) -> str:
    sample = reduced.sample
    if sample.looks_forward:
        return f"{sample.fold_count}-fold forward CV"
    one_each = has_closed_form(reduced, path) or sample.fold_count == sample.cases
    one_each |= sample.data.cv == "loo" and not sample.data.folds
    if sample.deals_subjects:
        return "leave-one-subject-out" if one_each else f"{sample.fold_count}-fold CV by subject"
    return "leave-one-out" if one_each else f"{sample.fold_count}-fold CV"


def validate(
    reduced: ReducedDesign, path: Path, values: Floats, far: Ints | None = None
) -> Iterator[Validation]:
    """The `far` rows are never tested. Unless they are given, they are those of this design."""
    far = far_rows(reduced) if far is None else far
    if has_closed_form(reduced, path):
        yield _leave_one_out(reduced, path, values, far)
        return
    sample = reduced.sample
    total, by_count = sample.fold_count, sample.deals_copies and sample.data.cv == "loo"
    folds: Iterator[tuple[Any, ...]]
    if fitted_names(reduced.features):
        folds = refit_folds(reduced, path.penalization)
    elif len(far):
        total, rows = folds_keeping_far_rows(reduced, far)
        folds = reduced.fold_problems(rows, path.penalization)
    else:
        folds = reduced.fold_problems(reduced.fold_rows(), path.penalization)
    errors, weights = np.empty((total, len(values))), np.empty(total)
    unconverged = np.zeros(len(values), bool)

    def tested(
        pose: Callable[[], Problem], held_out: ReducedRows, has_parameters_settled: bool = True
    ) -> tuple[Floats, float, Mask]:
        problem = pose()
        fits = build_path(problem, path.penalization).at(values)
        fits = (fits if has_parameters_settled else replace(fits, converged=False)).finished()
        error = total_loss(problem, held_out, fits) / held_out.weight
        return error, held_out.weight, fits.unconverged

    jobs = (partial(tested, *fold) for fold in folds)
    for done, found in enumerate(in_order(jobs, _at_once(path)), 1):
        errors[done - 1], weights[done - 1], failed = found
        unconverged = unconverged | failed
        checkpoint(done / total)
        if done % math.ceil(total / _MOST_REPORTS) and done < total:
            continue
        share = weights[:done] / weights[:done].sum()
        # One refit stands for as many folds as its row has observations.
        count = weights[:done].sum() if by_count else done
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            mean = share @ errors[:done]
            se = np.sqrt(share @ (errors[:done] - mean) ** 2 / (count - 1))
        yield Validation(mean, se, done, total, unconverged)


def _at_once(path: Path) -> int:
    """Small folds are mostly Python, which threads cannot share. Huge ones are mostly memory."""
    cells = path.problem.rows.size
    return 1 if cells < _LEAST_SHARED_CELLS else min(usable_cores(), _MOST_SHARED_CELLS // cells)


def _leave_one_out(reduced: ReducedDesign, path: Path, values: Floats, far: Ints) -> Validation:
    """A row's held-out residual is its residual over 1 − leverage (Allen, 1974)."""
    problem, sample = path.problem, reduced.sample
    stable, plain = path.at(values).stable, path.is_least_squares(values)
    assert path.smoother is not None
    smoothers = [(~plain, path.smoother), *([(plain, path.plain_smoother)] if plain.any() else [])]
    # The first two moments of the squared errors.
    first, second = np.zeros(len(values)), np.zeros(len(values))
    alone: list[tuple[int, Mask]] = []
    tested = problem.rows.weight - (sample.weights.total(far))

    def add(weights: Floats, errors: Floats) -> None:
        with np.errstate(over="ignore"):
            first[:] += weights @ errors / tested
            second[:] += weights @ errors**2 / tested

    for role, block, block_terms in reduced.blocks():
        if role == TEST:
            continue
        near = ~np.isin(block, far) if len(far) else slice(None)
        rows, terms = block[near], block_terms[near]
        weights = sample.weights.dense(rows)
        leverage = np.empty((len(rows), len(values)))
        for which, H in smoothers:
            leverage[:, which] = H.leverage(terms, values[which])
        if not sample.deals_copies:
            leverage *= weights[:, None]
        full = ~(leverage < FULL_LEVERAGE)
        alone += [(int(rows[i]), full[i]) for i in np.flatnonzero(full.any(axis=1))]
        residuals = sample.target_at(rows)[:, None] - problem.through_mean(terms, stable)
        with np.errstate(over="ignore"):
            add(weights, np.where(full, 0.0, residuals / np.where(full, 1.0, 1 - leverage)) ** 2)
    if len(alone) > MAX_FOLDS:
        first[np.any([where for _, where in alone], axis=0)] = np.nan
    elif alone:
        add(*_refitted(reduced, path, values, alone))
    with np.errstate(over="ignore", invalid="ignore"):
        se = np.sqrt(np.maximum(second - first**2, 0) / (sample.cases - len(far) - 1))
    return Validation(first, se, 1, 1)


def _refitted(
    reduced: ReducedDesign, path: Path, values: Floats, alone: list[tuple[int, Mask]]
) -> tuple[Floats, Floats]:
    """The weights and held-out errors of rows that fit themselves, where the formula gives 0/0.

    Such a row is the only one of its level, or belongs to a fit that interpolates.
    """
    sample, rows = reduced.sample, np.array([row for row, _ in alone])
    weights = sample.weights.dense()
    own, terms, y = weights[rows], reduced.terms(rows), sample.target_at(rows)
    weights[rows] = 0
    others = [reduced.reweighted(weights)] if len(rows) < sample.train_count else []
    errors = np.zeros((len(rows), len(values)))
    for i, (_, where) in enumerate(alone):
        checkpoint(i / len(rows))
        rest = np.arange(len(rows)) != i
        parts = [reduce_rows(terms[rest], y[rest], own[rest])] if rest.any() else []
        problem = reduced.pose(join([*others, *parts]), path.penalization)
        stable = Path(problem, path.penalization).at(values[where]).stable
        with np.errstate(over="ignore"):
            errors[i, where] = (y[i] - problem.through_mean(terms[i], stable)) ** 2
    return own, errors
