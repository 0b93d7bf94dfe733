"""The cross-validated error of the current fit, from studies that have ended where possible."""

from typing import NamedTuple

import numpy as np

from regviz.analysis.selection import curves, validation
from regviz.base.errors import RegvizError
from regviz.base.studies import Studies
from regviz.base.words import format_number
from regviz.model.far_rows import far_rows
from regviz.model.fits.fit import FittedModel
from regviz.model.path import Path
from regviz.model.reduced_design import ReducedDesign
from regviz.model.settings import Rule, Settings

_RULES = {
    "min": "the least error of {}",
    "1se": "the one-standard-error rule on {}",
    "aic": "AIC",
    "bic": "BIC",
}
OPTIMISTIC = (
    "The same folds chose this fit and measured its error, so the cross-validated error is a "
    "little optimistic. Only the error on test rows is independent of that choice."
)
MAY_BE_OPTIMISTIC = (
    "If you chose this fit for its low cross-validated error, that error is a little optimistic."
)


class CrossValidated(NamedTuple):
    error: float | None
    """None while it is being computed."""
    exact: bool = True
    """False if it was interpolated between two values of λ."""


def cross_validated(
    fit: FittedModel, studies: Studies, may_start: bool = True
) -> CrossValidated | None:
    """None if there is no cross-validation. Unless it `may_start` a study, it costs nothing."""
    if validation.obstacle(fit.reduced, fit.path):
        return None
    known = _from_curves(fit, studies)
    if known.error is not None and known.exact:
        return known
    study = curves.path_validation(fit.reduced, fit.path, fit.position)
    try:
        result = studies.follow(study) if may_start else studies.peek(study)
    except RegvizError:
        return None
    if result is None or result.done < result.total:
        return known
    return CrossValidated(float(result.mean[0]))


def untested_count(fit: FittedModel) -> int:
    """Count the far rows, which the cross-validated error leaves out."""
    return len(far_rows(fit.reduced))


def tested_far_count(fit: FittedModel) -> int:
    """Count the rows that a line is tested on, but that the errors over all degrees leave out."""
    is_swept = curves.studied_knob(fit.settings) == "degree"
    return len(far_rows(fit.reduced, in_sweep=is_swept)) - untested_count(fit)


def choice_notes(
    reduced: ReducedDesign, path: Path, settings: Settings, rule: Rule | None, asked: Rule | None
) -> tuple[str, ...]:
    """Say how `rule` chose λ or the size. The rule that was `asked` for may be for the basis."""
    notes = []
    if rule and (knob := path.penalty.knob):
        value = settings.value(knob)
        size = path.penalty.slider.size_words.format(value)
        what = f"λ = {format_number(value)}" if knob == "lam" else f"The fit of {size}"
        how = _RULES[rule].format(validation.method(reduced, path))
        notes.append(f"{what} was chosen by {how}.")
    return (*notes, OPTIMISTIC) if {rule, asked} & {"min", "1se"} else tuple(notes)


def optimism(fit: FittedModel) -> str | None:
    """What to say beside its cross-validated error, if a knob could have been tuned by that."""
    if fit.settings.remarks and OPTIMISTIC in fit.settings.remarks.notes:
        return OPTIMISTIC
    return MAY_BE_OPTIMISTIC if curves.studied_knob(fit.settings) else None


def _from_curves(fit: FittedModel, studies: Studies) -> CrossValidated:
    """From the studies behind the Error plot."""
    settings, path, position = fit.settings, fit.path, float(fit.position[0])
    knob = curves.studied_knob(settings)
    if knob in ("degree", "count"):
        if len(far_rows(fit.reduced)) != len(far_rows(fit.reduced, in_sweep=True)):
            return CrossValidated(None)
        sweep = curves.basis_sweep(fit.sample, fit.reduced.features, settings.penalization)
        curve = studies.peek(sweep)
        size = settings.value(knob)
        if curve is None or size >= (curve.separated_from or np.inf):
            return CrossValidated(None)
        return CrossValidated(float(curve.cv[size]))
    if knob is not None:
        values = path.grid(path.extent(position))
        if (result := studies.peek(curves.path_validation(fit.reduced, path, values))) is not None:
            if position in values:
                return CrossValidated(float(result.mean[values == position][0]))
            if knob == "lam" and values[-1] < position < values[0]:
                between = np.interp(-np.log(position), -np.log(values), result.mean)
                return CrossValidated(float(between), exact=False)
    return CrossValidated(None)
