"""A ready-made curve's quantities and the named parameters, as a table and as a sentence."""

import math

import numpy as np

from regviz.analysis.estimates.inference import (
    LEVEL,
    TAIL_NAMES,
    coefficient_tests,
    why_not_classical,
)
from regviz.analysis.parameters.estimates import reported
from regviz.analysis.parameters.quantities import Estimate, is_on_dates
from regviz.base.errors import NotApplicable
from regviz.base.words import format_number
from regviz.data.dates import date_text
from regviz.features.parameters.ready_made import MODELS
from regviz.figures.core.description import Entries, Figure
from regviz.figures.core.scene import Scene
from regviz.figures.parts.remarks import joined
from regviz.model.fits.fit import FittedModel

NO_PARAMETERS = (
    "This needs named parameters. Choose a ready-made curve under Terms, or type a term "
    "such as exp(-k*x)."
)
_MOST_IN_WORDS = 10
_MOST_TERMS = 20
# An error that is smaller by more digits than these is only rounding.
_MOST_DIGITS = 11
# Over more years than this, a date needs no time of day.
_DAYS_SUFFICE = 0.05


def estimates_table(scene: Scene) -> Figure:
    fit = scene.fit
    if not fit.parameters:
        raise NotApplicable(NO_PARAMETERS)
    estimates, features = reported(fit), fit.features
    if not features.model and len(fit.design.names) <= _MOST_TERMS:
        estimates += _coefficients(fit)
    value, error, low, high = np.array([estimate[1:5] for estimate in estimates], float).T
    digits = [_digits(estimate, 5) for estimate in estimates]
    labels = [_label(fit, estimate) for estimate in estimates]
    table = [Entries("quantity", labels), Entries("estimate", value, digits)]
    if not np.isnan(error).all():
        ends = zip(TAIL_NAMES, (low, high), strict=True)
        digits = [_digits(estimate, 4) for estimate in estimates]
        table += [Entries(name, values, digits, is_interval=True) for name, values in ends]
        heading = fit.covariance.heading if fit.covariance else "std. error"
        table.append(Entries(heading, error, 3, optional=1))
    remark = "at a local optimum" if fit.fitted_parameters else "the parameters are not fitted"
    on_time = "time in years" if is_on_dates(fit) else ""
    remark = joined([remark, fit.likelihood.scale.coefficients, on_time])
    title = MODELS[features.model].title if features.model else "Parameters"
    return Figure(title, table=tuple(table), remark=remark, explanation=_explanation(fit))


def _digits(estimate: Estimate, least: int) -> int:
    """Return enough digits to tell the ends of an interval apart, as for a place far from 0."""
    error, size = estimate.std_error or 0.0, abs(estimate.value)
    if not error * 10**_MOST_DIGITS > size > 0:
        return least
    return max(least, math.floor(math.log10(size)) - math.floor(math.log10(error)) + 1)


def _label(fit: FittedModel, estimate: Estimate) -> str:
    """Return the label, and the date of a place that lies among the dates of the rows."""
    if (name := fit.features.model) and is_on_dates(fit):
        places = tuple(q.name for q in MODELS[name].quantities if q.kind == "place")
        span = fit.sample.span(fit.design.blocks[0].inputs_of(0)[0])
        if estimate.name.startswith(places) and span.low <= estimate.value <= span.high:
            moment = date_text(estimate.value)[: 10 if span.length > _DAYS_SUFFICE else 19]
            return f"{estimate.label}: {moment}"
    return estimate.label


def _coefficients(fit: FittedModel) -> list[Estimate]:
    """The heights of a typed curve, which has no quantities in words."""
    names = ["intercept", *(f"coefficient of {name}" for name in fit.design.original_names)]
    columns = [fit.original_unrefined]
    if why_not_classical(fit) is None:
        tests = coefficient_tests(fit, False)
        columns += [tests.std_error, tests.low, tests.high]
    rows = zip(names, np.transpose(columns).tolist(), strict=True)
    return [Estimate(name, *numbers) for name, numbers in rows][not fit.has_intercept :]


def _explanation(fit: FittedModel) -> str:
    features = fit.features
    sentences = [why_not_classical(fit)]
    if fit.design.groups and features.model:
        sentences.append("A quantity with no group after its name is shared by all groups.")
        sentences.append("B / A is the ratio between two groups, and B − A is their difference.")
    if features.model and features.adjust:
        sentences.append("Adjusted inputs are at their means, or at their commonest level.")
    if features.model and features.terms[len(MODELS[features.model].terms) :]:
        sentences.append("Heights are those where the other terms are 0.")
    return " ".join(filter(None, sentences))


def estimates_in_words(fit: FittedModel) -> str:
    """For a caption. With many groups it has only what they share."""
    estimates = reported(fit)
    if len(estimates) > _MOST_IN_WORDS:
        estimates = [estimate for estimate in estimates if estimate.group is None]
    if not estimates:
        return ""
    has_intervals = any(estimate.low is not None for estimate in estimates)
    intervals = f", with {LEVEL:.0%} intervals" if has_intervals else ""
    lead = "At a local optimum" if fit.fitted_parameters else "Estimates"
    return f"{lead}{intervals}: {'; '.join(map(_in_words, estimates))}."


def _in_words(estimate: Estimate) -> str:
    digits = _digits(estimate, 4)
    text = f"{estimate.label} = {format_number(estimate.value, digits)}"
    if estimate.low is None or estimate.high is None:
        return text
    low, high = (format_number(end, digits) for end in (estimate.low, estimate.high))
    return f"{text} ({low} to {high})"
