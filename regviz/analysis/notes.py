"""What the user should know about a fit: whatever was dropped, guessed or approximated."""

from collections.abc import Iterable, Iterator

import numpy as np

from regviz.analysis.assumptions.checks import assumption_notes
from regviz.analysis.assumptions.cycles import cycle_notes
from regviz.analysis.assumptions.error_bars import error_bar_notes, weights_that_are_sds
from regviz.analysis.assumptions.subjects import subject_notes
from regviz.analysis.diagnostics.outliers import outlier_notes
from regviz.analysis.estimates.inference import why_not_classical
from regviz.analysis.parameters.notes import parameter_notes
from regviz.analysis.selection import validation
from regviz.analysis.selection.choosing import is_local_over
from regviz.base.notes import Remedy, WarningNote
from regviz.base.words import counted, listed
from regviz.data.stacking import VALUE
from regviz.features.bases.catalog import BASES
from regviz.features.indicators import Indicators
from regviz.features.interactions import interacting_pairs
from regviz.model.criteria import most_parameters
from regviz.model.far_rows import far_row_notes
from regviz.model.fits.fit import FittedModel
from regviz.model.knots import knot_notes
from regviz.model.likelihood.likelihood import NO_DF
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.sample import TEST, Sample
from regviz.model.settings import DEFAULT_FOLDS, Remarks

# Rounding is worth a note from this share of the target's spread; the true blur can be far more.
_BLURRED = 1e-5
_MOST_NAMED = 4


def all_notes(fit: FittedModel) -> list[str]:
    """On reading the file, on the fit, and on how λ or the size was chosen."""
    sample = fit.sample
    read = sample.table.notes_for(set(sample.read))
    return [*read, *fit_notes(fit)]


def fit_notes(fit: FittedModel, on_residuals: Iterable[str] | None = None) -> list[str]:
    """All but those on reading the file. Those `on_residuals` may be given."""
    sample = fit.sample
    if not sample.train_count:
        return []
    remarks = fit.settings.remarks or Remarks()
    return [
        *map(WarningNote, remarks.warnings),
        *sample.memo(_on_rows, lambda: list(_on_rows(sample))),
        *fit.reduced.memo(_on_levels, lambda: list(_on_levels(fit.reduced))),
        *fit.reduced.memo(_on_empty_cells, lambda: list(_on_empty_cells(fit.reduced))),
        *fit.reduced.memo(knot_notes, lambda: list(knot_notes(sample, fit.features))),
        *_on_terms(fit),
        *subject_notes(fit),
        *error_bar_notes(fit),
        *cycle_notes(fit),
        *parameter_notes(fit),
        *outlier_notes(fit),
        *_on_answer(fit),
        *fit.path.notes(float(fit.position[0])),
        *(assumption_notes(fit) if on_residuals is None else on_residuals),
        *_on_validation(fit),
        *remarks.notes,
    ]


def _on_rows(sample: Sample) -> Iterator[str]:
    yield from sample.notes
    if stack := sample.data.stack:
        yield f"Stacked {listed(stack)} into “{VALUE}”. Row numbers count the stacked rows."
    for name, column in sample.sources.items():
        if column.kind == "date":
            yield f"“{name}” is measured in years of 365.2425 days."
    if (by := sample.data.by) and by in sample.columns and not sample.table[by].levels:
        yield f"“{by}” makes the groups, so each of its values is a level."
    yield from weights_that_are_sds(sample)
    yield from sample.likelihood.notes()
    data = sample.data
    is_held_out = (data.test_fraction or data.test_last) and not data.split
    if is_held_out and sample.weights.counts is not None:
        yield "A row is held out whole, with all the observations that it counts."
    if (split := sample.data.split) and not sample.test_count:
        yield f"Every row of “{split}” is marked for training, so there is no test error."


def _on_levels(reduced: ReducedDesign) -> Iterator[str]:
    sample = reduced.sample
    pooled = sample.data.by if reduced.design.pooled else None
    for name, block in reduced.design.categories.items():
        if name == pooled:
            yield f"Every level of “{name}” departs from one shared curve."
        elif block.first:
            yield f"“{name}” is compared with its reference level, “{block.levels[0]}”."
        else:
            yield f"With no intercept, every level of “{name}” has a term of its own."
    for name, described in sample.inputs.items():
        if not isinstance(described, Indicators):
            continue
        if name not in reduced.design.categories:
            yield f"“{name}” is “{described.levels[0]}” in every training row, so it has no term."
        if (unseen := _unseen(sample, described)) and name == pooled:
            rows = counted(unseen, "test row")
            yield f"The shared curve predicts {rows} whose “{name}” no training row has."
        elif unseen:
            rows = counted(unseen, "test row")
            yield f"The mean level predicts {rows} whose “{name}” no training row has."


def _on_empty_cells(reduced: ReducedDesign) -> Iterator[str]:
    for pair in interacting_pairs(reduced.features):
        a, b = map(reduced.sample.inputs.get, pair)
        if isinstance(a, Indicators) and isinstance(b, Indicators):
            empty = np.argwhere(~reduced.sample.seen_pairs(a, b)).tolist()
            if cells := [f"{a.levels[i]} with {b.levels[j]}" for i, j in empty]:
                yield (
                    f"Some pairs of “{a.input}” and “{b.input}” have no training row: "
                    f"{listed(cells, _MOST_NAMED)}. So some products are left out."
                )


def _unseen(sample: Sample, described: Indicators) -> int:
    def count() -> int:
        tested = sample.columns[described.input].values[sample.roles == TEST]
        return int(np.count_nonzero(~np.isin(tested, described.codes)))

    return sample.memo((_unseen, described.input), count) if sample.test_count else 0


def _on_terms(fit: FittedModel) -> Iterator[str]:
    problem, names, features = fit.problem, fit.design.names, fit.settings.features
    if constant := [names[j] for j in np.flatnonzero(fit.penalty.zeroed & ~fit.left_out)]:
        yield f"Constant over the training rows, and so given 0: {listed(constant)}."
    if on_penalty := list(fit.penalty.notes(float(fit.position[0]))):
        yield from on_penalty
    elif fit.left_out.any():
        yield from _on_left_out(fit)
    elif fit.is_unpenalized and problem.is_rank_deficient and not fit.design.pooled:
        norm = "" if problem.shortest is not None else " in a well-conditioned basis"
        loose, advice = np.flatnonzero(problem.undetermined), "Use fewer terms, or a penalty."
        if len(loose) <= _MOST_NAMED and not fit.design.mixes_terms:
            advice = f"{listed([names[j] for j in loose], _MOST_NAMED)} are dependent: drop one."
        elif not np.isin(loose, fit.design.shared).all():
            advice = "A group may have too few rows for its own curve. Use fewer terms, or pooling."
        yield WarningNote(
            f"The rank is {fit.rank} for {counted(len(names), 'term')}, so many coefficients fit "
            f"equally well; this is the minimum-norm solution{norm}. {advice}"
        )
    elif names and fit.df + problem.intercept > fit.sample.train_count - NO_DF:
        yield WarningNote(
            "The fit has a parameter for every training row, so it would fit any target exactly. "
            "Its R² and training error mean nothing. Use fewer terms, or a stronger penalty."
        )
    if not fit.is_about_mean:
        origin = ", and inputs are scaled but not shifted, so the curve passes through the origin"
        polynomial = "interactions" in BASES[features.basis].options
        levels = fit.design.categories
        through = origin if polynomial and not levels else ""
        yield f"With no intercept R² is measured about zero{through}."


def _on_left_out(fit: FittedModel) -> Iterator[str]:
    design, out = fit.design, np.flatnonzero(fit.left_out)
    assert design.groups is not None
    yield (
        f"A group has too few different rows for its own curve, so {counted(len(out), 'term')} "
        f"{'is' if len(out) == 1 else 'are'} left out, with 0 and no standard error: "
        f"{listed([design.original_names[j] for j in out])}. Try pooling instead."
    )
    # Row j of the identity stands for the coefficient of term j.
    shared = np.eye(len(design.shared), len(fit.linearized.design.names) + 1, 1)
    if not fit.is_determined(shared).all():
        yield WarningNote(
            f"The rows of the reference group, “{design.groups.offsets.levels[0]}”, do not "
            "determine all its terms, so some coefficients are differences from another group. "
            "Choose a reference whose rows vary in every input (--reference), or parallel curves."
        )


def _on_answer(fit: FittedModel) -> Iterator[str]:
    if fit.r_squared is None:
        yield WarningNote("The target is constant, so R² is undefined. Choose another target.")
    if fit.settings.robust_errors and (reason := why_not_classical(fit)):
        yield f"Robust errors do not apply. {reason}"
    elif fit.covariance:
        yield from fit.covariance.notes()
    if fit.refits and not fit.is_unpenalized:
        how = "without it" if fit.is_reweighted else "by least squares"
        yield f"The penalty chose the terms; their coefficients are then refitted {how}."
    yield from filter(
        None, [fit.separation_note, fit.likelihood.criteria_note(fit.deviance_unrefined)]
    )
    if not _criteria_hold(fit) and np.isfinite(fit.criteria[0]):
        yield "AIC and BIC do not hold here: the fit has more than half as many parameters as rows."
    if not fit.proven:
        is_coming = fit.problem.penalized.sum() <= fit.penalty.searcher.proven_up_to
        why = "It is still running" if is_coming else "A proof needs fewer terms or a smaller size"
        yield WarningNote(
            f"This subset is the best found; the search has not proven it optimal. {why}."
        )
    elif not fit.optimal and fit.is_stationary:
        yield WarningNote(
            "The optimality check failed: rounding has limited this fit. Try fewer terms."
        )
    elif _is_blurred(fit):
        yield WarningNote(
            "The terms cancel so nearly that rounding blurs the fitted values, and the errors may "
            "be off even in their first digits. Use fewer terms, or a stronger penalty."
        )


def _on_validation(fit: FittedModel) -> Iterator[str]:
    sample, data = fit.sample, fit.sample.data
    if isinstance(data.cv, int) and not data.folds and 1 < sample.fold_count < data.cv:
        case = "subject" if sample.deals_subjects else "row"
        few = "too few rows for" if data.order else f"fewer {case}s than"
        yield f"There are {few} {data.cv} folds, so each {case} is a fold."
    yield from far_row_notes(fit.reduced)
    if data.order and data.folds:
        yield WarningNote(
            f"The folds are those of “{data.folds}”, and they do not follow the order of "
            f"“{data.order}”. So later rows predict earlier ones, and the error may be too small.",
            Remedy("Validate forwards", {"folds": None, "cv": DEFAULT_FOLDS}),
        )
    # A curve that goes on straight past its rows needs none under its later terms.
    is_local = is_local_over(fit.features, data.order) and not (
        fit.features.straight_ends and fit.lam
    )
    if is_local and sample.looks_forward and sample.fold_count > 1:
        yield WarningNote(
            f"This basis is laid over the whole range of “{data.order}”, so a forward fold has no "
            "rows for the terms that it must predict with, and its error says little. "
            "To forecast, use a polynomial of low degree, or hold out the last rows."
        )
    if validation.has_closed_form(fit.reduced, fit.path) and fit.lam and fit.is_standardized:
        yield "Leave-one-out is in closed form, which keeps the scaling of all the training rows."
    if fit.problem.penalized.sum() > (most := fit.penalty.searcher.proven_up_to):
        yield (
            f"With over {most} terms, each fold or resample gets a short "
            "search, which may miss its best subset."
        )


def _criteria_hold(fit: FittedModel) -> bool:
    largest = len(fit.design.names) + fit.has_intercept
    return fit.df + fit.has_intercept <= most_parameters(fit.sample, largest)


def _is_blurred(fit: FittedModel) -> bool:
    # On the scale of a link, a change of 1 is large whatever the units of the target are.
    problem = fit.problem
    spread = float(np.sqrt(problem.rows.weight if fit.likelihood.link else problem.total_squares))
    return problem.rounding_in_fit(fit.stable_coefficients) > _BLURRED * spread > 0
