"""A fit or a table as plain data: what `--json` prints."""

import math
from typing import Any

import numpy as np

from regviz.analysis.assumptions.collinearity import variance_inflation
from regviz.analysis.assumptions.serial import durbin_watson
from regviz.analysis.assumptions.subjects import shared_errors
from regviz.analysis.diagnostics.overturning import Overturning, overturning
from regviz.analysis.estimates import f_tests
from regviz.analysis.estimates.contrasts import contrasts
from regviz.analysis.estimates.group_fits import group_fits
from regviz.analysis.parameters.comparisons import compare_groups
from regviz.analysis.parameters.estimates import quantities
from regviz.base.arrays import Floats
from regviz.base.notes import WarningNote, notes_record
from regviz.base.studies import Studies
from regviz.data.dates import date_text
from regviz.data.summary import summarize
from regviz.data.table import Table
from regviz.model.errors.covariance import FTest
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.catalog import KNOBS
from regviz.workflow.request import Answer

_BEYOND_FLOATS = WarningNote(
    "Some coefficients in original units are beyond the range of a float. "
    "Rescale the inputs, or lower the degree."
)


def fit_record(answer: Answer, fitted: bool = False) -> dict[str, Any]:
    record = {key: resolved(value) for key, value in fit_members(answer).items()}
    return record | {"fitted": _strict(fitted_values(answer.fit).tolist())} if fitted else record


def resolved(member: Any) -> Any:
    """Return the value of one of the `fit_members`."""
    return _strict(member() if callable(member) else member)


def fitted_values(fit: FittedModel) -> Floats:
    """Return those of the training rows. Under a link they are probabilities or expected counts."""
    rows = np.flatnonzero(fit.sample.training)
    return fit.likelihood.expected(rows, fit.fitted[rows])


def fit_members(answer: Answer) -> dict[str, Any]:
    """Return the keys of the record. A costly one has a function in place of its value."""
    fit, cv_error = answer.fit, answer.cv_error
    loss, knob, notes = fit.likelihood, fit.penalty.knob, answer.notes
    is_squared = loss.has_gaussian_noise
    if not np.isfinite(fit.original).all():
        notes.append(_BEYOND_FLOATS)
    search = Studies().finish(overturning(fit, term)) if (term := fit.settings.overturn) else None
    notes += search.notes() if search else ()
    chi = fit.goodness_of_fit(refined=True)
    return {
        "terms": list(fit.design.original_names),
        "coefficients": fit.original[1:].tolist(),
        "intercept": float(fit.original[0]),
        "scaled_terms": list(fit.design.names),
        "scaled_coefficients": fit.scaled_coefficients.tolist(),
        "nonzero": fit.nonzero,
        "lambda": fit.lam,
        "size": int(fit.position[0]) if knob == "size" else None,
        "loss": fit.sample.data.loss,
        **{name: loss.setting if name == loss.knob else None for name in KNOBS},
        "event": loss.outcomes and loss.outcomes[1],
        "dispersion": lambda: fit.noise_variance if loss.link else None,
        "deviance": fit.deviance,
        "rss": fit.deviance if is_squared else None,
        "objective": fit.deviance + fit.penalty_cost,
        "r_squared": fit.r_squared,
        "df": fit.df,
        "rank": fit.rank,
        "aic": fit.criteria[0],
        "bic": fit.criteria[1],
        "optimal": fit.optimal,
        "std_errors": lambda: _std_errors(fit, slice(1, None)),
        "intercept_std_error": lambda: _std_errors(fit, 0),
        "rows_used": fit.sample.train_count,
        "rows_tested": fit.sample.test_count,
        "rows_dropped": fit.sample.dropped + fit.sample.suspect,
        "test_loss": fit.test_error,
        "cv_loss": cv_error,
        "test_mse": fit.test_error if is_squared else None,
        "cv_mse": cv_error if is_squared else None,
        "residual_sd": f_tests.residual_sd(fit),
        "adjusted_r_squared": f_tests.adjusted_r_squared(fit),
        "f_test": lambda: _test(f_tests.overall_test(fit)),
        "input_tests": lambda: _tests(f_tests.input_tests(fit)),
        "interaction_tests": lambda: _tests(f_tests.interaction_tests(fit)),
        "group_test": lambda: _test(f_tests.group_test(fit)),
        "group_fits": lambda: _group_fits(fit),
        "contrasts": lambda: _contrasts(fit),
        "vif": lambda: _inflation(fit),
        "power": fit.likelihood.power,
        "chi_squared": chi and chi.value,
        "chi_squared_df": chi and chi.df,
        "chi_squared_p": chi and chi.p,
        "order": fit.sample.data.order,
        "subject": fit.sample.subjects and fit.sample.subjects.name,
        "durbin_watson": durbin_watson(fit),
        "parameters": fit.parameters,
        "parameter_std_errors": lambda: fit.parameter_errors,
        "quantities": lambda: [quantity._asdict() for quantity in quantities(fit)],
        "comparisons": lambda: [comparison._asdict() for comparison in compare_groups(fit)],
        "overturn": search and _overturning_rows(search),
        **notes_record(notes),
    }


def _std_errors(fit: FittedModel, which: slice | int) -> Any:
    errors = fit.std_errors
    if errors is None and (shared := shared_errors(fit)):
        errors = shared.errors
    return None if errors is None else errors[which].tolist()


def table_record(table: Table) -> dict[str, Any]:
    columns = []
    for column in table.columns:
        summary = summarize(column)
        entry: dict[str, Any] = {"name": column.name, "kind": column.kind}
        entry |= {"valid": summary.valid, "missing": summary.missing}
        if column.unit:
            entry["unit"] = column.unit
        if column.kind == "number":
            entry |= {"sum": summary.sum, "min": summary.min, "max": summary.max}
        elif summary.min is not None and summary.max is not None:
            entry |= {"first": date_text(summary.min), "last": date_text(summary.max)}
        else:
            entry["levels"] = summary.levels
        columns.append(entry)
    return {"rows": table.rows, **notes_record(table.notes), "columns": columns}


def _group_fits(fit: FittedModel) -> dict[str, dict[str, Any]] | None:
    """The coefficients of a group are those of the first `terms`, which name no group."""
    if (fits := group_fits(fit)) is None:
        return None
    errors = [None] * len(fits.levels) if fits.std_errors is None else fits.std_errors.tolist()
    return {
        level: {
            "intercept": values[0],
            "coefficients": values[1:],
            "intercept_std_error": own and own[0],
            "std_errors": own and own[1:],
        }
        for level, values, own in zip(fits.levels, fits.values.tolist(), errors, strict=True)
    }


def _contrasts(fit: FittedModel) -> dict[str, list[dict[str, Any]]] | None:
    if (by_input := contrasts(fit)) is None:
        return None
    return {
        name: [pair._asdict() | {"levels": list(pair.levels)} for pair in pairs]
        for name, pairs in by_input.items()
    }


def _overturning_rows(search: Overturning) -> dict[str, list[int] | None]:
    counts = {"sign": search.sign, "significance": search.significance}
    return {name: k if k is None else (search.rows[:k] + 1).tolist() for name, k in counts.items()}


def _inflation(fit: FittedModel) -> dict[str, float] | None:
    vif = variance_inflation(fit)
    return None if vif is None else dict(zip(fit.design.original_names, vif.tolist(), strict=True))


def _test(test: FTest | None) -> dict[str, Any] | None:
    return None if test is None else {"f": test.f, "df": list(test.df), "p": test.p}


def _tests(tests: dict[str, FTest] | None) -> dict[str, Any] | None:
    return None if tests is None else {name: _test(test) for name, test in tests.items()}


def _strict(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, list):
        if set(map(type, value)) <= {str} or (
            set(map(type, value)) == {float} and math.isfinite(sum(value))
        ):
            return value
        return [_strict(item) for item in value]
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
