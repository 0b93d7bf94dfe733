"""What the user should know about a fit's named parameters."""

from collections.abc import Iterator

import numpy as np

from regviz.analysis.parameters.estimates import parameter_estimates
from regviz.base.notes import WarningNote
from regviz.base.words import format_number, listed
from regviz.data.formula_parser import quote
from regviz.features.parameters.origins import Rebased, rebase
from regviz.features.parameters.parametric import Parametric
from regviz.features.parameters.sharing import is_through_origin
from regviz.model.fits.fit import FittedModel
from regviz.model.nonlinear.parameters import projection, scales_of, searched_rows, values_of

# A parameter this many times its likely size may be on its way to infinity.
_FAR = 100
# An input is far from 0 if it starts at this many times its range.
_FAR_INPUT = 10
_ADVICE = "Hold it at a known value, use a simpler curve, or add data over a wider range."


def parameter_notes(fit: FittedModel) -> Iterator[str]:
    parameters = fit.features.parameters
    held, moved = ([p.name for p in parameters if p.role == role] for role in ("held", "set"))
    if fit.fitted_parameters:
        is_break = Parametric.of(fit.design, fit.fitted_parameters).break_input
        yield (
            "The break was searched for in every gap between values of the input. The"
            if is_break and not fit.design.groups
            else "The parameters are at a local optimum: the best that a search found. Their"
        ) + " errors and intervals come from a linear approximation."
        yield from fit.reduced.memo(parameter_notes, lambda: list(_on_optimum(fit)))
    yield from _on_origins(fit)
    yield from _on_scaling(fit)
    if held:
        yield f"Held, and so taken as known exactly: {listed(held)}."
    if moved and fit.penalty.penalizes:
        yield f"With a penalty, parameters are not fitted. These stay as they are: {listed(moved)}."
    elif moved:
        yield (
            f"Set by hand and not fitted: {listed(moved)}. Errors and intervals take such a "
            "parameter as known exactly. Best fits it again."
        )


def _on_scaling(fit: FittedModel) -> Iterator[str]:
    features, lead = fit.features, "The curve passes through the origin, so"
    if is_through_origin(features) and features.adjust:
        yield f"{lead} what is adjusted for changes its height b, and adds nothing to it."
    if is_through_origin(features) and fit.design.groups and features.curves == "parallel":
        yield f"{lead} parallel curves are multiples of each other: each group has its own b."


def _on_origins(fit: FittedModel) -> Iterator[str]:
    for term in Parametric.of(fit.design, tuple(fit.parameters)).formulas if fit.parameters else ():
        if isinstance(term, Rebased):
            yield (
                f"“{term.typed.text}” is fitted as “{term.text}”. The curve is the same, and the "
                "coefficient stays at the size of the data."
            )


def _on_optimum(fit: FittedModel) -> Iterator[str]:
    names, problem = fit.fitted_parameters, fit.linearized.problem
    yield from _on_shape(fit)
    advice = _advice_on_origin(fit)
    if running := _running_away(fit):
        yield WarningNote(
            f"{listed(running)} {'runs' if len(running) == 1 else 'run'} off to infinity: a larger "
            f"size fits as well, so the value shown means nothing. {advice or _ADVICE}"
        )
        return
    is_loose = (problem.undetermined | problem.constant)[-len(names) :]
    scales = dict(zip(names, scales_of(fit.reduced, names), strict=True))
    loose = [name for name, loosely_known in zip(names, is_loose, strict=True) if loosely_known]
    for estimate in parameter_estimates(fit):
        if estimate.name in scales and estimate.low is not None and estimate.high is not None:
            scale = scales[estimate.name]
            size = max(scale.typical, abs(estimate.value) if scale.places is None else 0.0)
            loose += [estimate.name] if estimate.high - estimate.low > 2 * size else []
    if loose:
        values = ", ".join(format_number(fit.parameters[name]) for name in loose[:5])
        yield WarningNote(
            f"The data do not determine {listed(loose)}: values far from {values} fit about as "
            f"well. {advice or _ADVICE}"
        )
    elif not fit.is_stationary:
        yield WarningNote(
            "The search stopped before the parameters had settled, so this may not be an optimum. "
            + (advice or "Give starting values, hold a parameter, or use a simpler curve.")
        )


def _on_shape(fit: FittedModel) -> Iterator[str]:
    columns = fit.sample.values(searched_rows(fit.sample))
    for formula in Parametric.of(fit.design, fit.fitted_parameters).formulas:
        for divisor in (part.evaluate(columns) for part in formula.divisors if part.parameters):
            if divisor.min() < 0 < divisor.max():
                yield WarningNote(
                    f"“{formula.text}” divides by 0 between two rows, so the curve is infinite "
                    "there. Use another curve, or give starting values."
                )
                return


def _advice_on_origin(fit: FittedModel) -> str | None:
    """Return advice for a term such as 1-exp(-k*x) in years, whose origin changes the model."""
    if any(size.places is not None for size in scales_of(fit.reduced, fit.fitted_parameters)):
        return None
    for formula in Parametric.of(fit.design, fit.fitted_parameters).formulas:
        x, span = quote(formula.inputs[0]), fit.sample.span(formula.inputs[0])
        is_far = span.low > _FAR_INPUT * span.length and np.exp in formula.steps
        if is_far and not isinstance(rebase(formula, fit.sample.span), Rebased):
            return f"The input is far from 0: try ({x} - {span.low:.10g}) in place of {x}."
    return None


def _running_away(fit: FittedModel) -> list[str]:
    """Those that are large already, and that can grow with no loss of fit."""
    names, reduced = fit.fitted_parameters, fit.reduced
    point, scales = values_of(reduced.features, names), scales_of(reduced, names)
    origins = [0.0 if s.places is None else float(np.median(s.places)) for s in scales]
    sizes = [s.typical if s.places is not None else s.by_row.max() for s in scales]
    away = point - origins
    if not (far := np.flatnonzero(np.abs(away) > _FAR * np.array(sizes))).size:
        return []
    working = fit.linearized.sample
    rows = np.flatnonzero(working.training)
    problem = projection(reduced.on(working), names, rows, working.weights.values)
    here, *further = problem.rss(np.vstack([point, point + np.diag(away)[far]]))
    limit = here * (1 + 1e-4) + 1e-12 * problem.total
    return [names[j] for j, rss in zip(far, further, strict=True) if rss <= limit]
