"""What the user should know about a fit: whatever was dropped, guessed or approximated."""

from collections.abc import Iterator

import numpy as np

from regviz.analysis import validation
from regviz.analysis.cycles import cycle_notes
from regviz.analysis.fit import Fit
from regviz.analysis.sample import TEST, Sample
from regviz.features.bases import BASES
from regviz.features.indicators import Indicators
from regviz.solvers.subset import ALWAYS_PROVEN
from regviz.words import counted, figure, listed

_RULES = {
    "min": "the least error of {}",
    "1se": "the one-standard-error rule on {}",
    "aic": "AIC",
    "bic": "BIC",
}
# Rounding is worth a note from this share of the target's spread; the true blur can be far more.
_BLURRED = 1e-5


def fit_notes(fit: Fit) -> list[str]:
    """Not the notes on reading the file, which the table carries."""
    sample = fit.sample
    if not sample.train_count:
        return []
    return [
        *sample.memo(_on_rows, lambda: list(_on_rows(sample))),
        *_on_terms(fit),
        *cycle_notes(fit),
        *_on_answer(fit),
        *_on_validation(fit),
    ]


def choice_note(fit: Fit) -> str | None:
    if fit.rule is None or fit.path.penalty.knob is None:
        return None
    what = f"λ = {figure(fit.lam)}" if fit.lam else f"The size, {fit.position[0]:.0f},"
    how = _RULES[fit.rule].format(validation.method(fit.model, fit.path))
    return f"{what} was chosen by {how}."


def _on_rows(sample: Sample) -> Iterator[str]:
    yield from sample.notes
    data = sample.data
    for name, described in sample.inputs.items():
        column = sample.columns[name]
        if column.kind == "date":
            yield f"“{name}” is measured in years of 365.2425 days."
        if isinstance(described, Indicators):
            yield f"“{name}” is compared with its reference level, “{described.levels[0]}”."
            unseen = ~np.isin(column.values[sample.roles == TEST], described.codes)
            if unseen.any():
                yield (
                    f"“{name}” has levels in {counted(int(unseen.sum()), 'test row')} that no "
                    "training row has; they are predicted as the reference level."
                )
    if sample.weights is not None:
        whole = sample.observations != sample.train_count
        meaning = "repeats of their rows" if whole else "relative precisions"
        yield f"Errors are weighted by “{data.weights}”; standard errors take these as {meaning}."
    if data.split and not sample.test_count:
        yield f"Every row of “{data.split}” is marked for training, so there is no test error."


def _on_terms(fit: Fit) -> Iterator[str]:
    problem, names, features = fit.problem, fit.design.names, fit.settings.features
    if problem.constant.any():
        constant = [names[j] for j in np.flatnonzero(problem.constant)]
        yield f"Constant over the training rows, and so given 0: {listed(constant)}."
    if fit.is_least_squares and fit.rank < len(names) - problem.constant.sum():
        norm = "" if problem.shortest is not None else " in a well-conditioned basis"
        yield (
            f"The rank is {fit.rank} for {counted(len(names), 'term')}, so many coefficients fit "
            f"equally well; this is the minimum-norm solution{norm}."
        )
    if not problem.intercept:
        origin = ", and inputs are scaled but not shifted, so the curve passes through the origin"
        polynomial = "interactions" in BASES[features.basis].options
        yield f"With no intercept R² is measured about zero{origin if polynomial else ''}."


def _on_answer(fit: Fit) -> Iterator[str]:
    if fit.r_squared is None:
        yield "The target is constant, so R² is undefined."
    if fit.path.refits and not fit.is_least_squares:
        yield "The penalty chose the terms; their coefficients are then refitted by least squares."
    if not fit.proven:
        yield "This subset is the best found; the search has not proven it optimal."
    elif not fit.optimal:
        yield "The optimality check failed: rounding has limited this fit. Try fewer terms."
    elif _is_blurred(fit):
        yield (
            "The terms cancel so nearly that rounding blurs the fitted values, and the errors may "
            "be off even in their first digits. Use fewer terms, or a stronger penalty."
        )


def _on_validation(fit: Fit) -> Iterator[str]:
    sample, data = fit.sample, fit.sample.data
    if isinstance(data.folds, int) and not data.fold_column and 1 < sample.fold_count < data.folds:
        yield f"There are fewer rows than {data.folds} folds, so each row is a fold."
    if validation.has_closed_form(fit.model, fit.path) and fit.lam and fit.problem.standardize:
        yield "Leave-one-out is in closed form, which keeps the scaling of all the training rows."
    if fit.path.penalty.knob == "size" and fit.problem.Z.shape[1] > ALWAYS_PROVEN:
        yield (
            f"With over {ALWAYS_PROVEN} terms, each fold or resample gets a short search, which "
            "may miss its best subset."
        )


def _is_blurred(fit: Fit) -> bool:
    spread = float(np.linalg.norm(fit.problem.target))
    return fit.problem.rounding_in_fit(fit.solution.stable[0]) > _BLURRED * spread > 0
