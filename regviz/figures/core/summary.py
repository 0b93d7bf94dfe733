"""A fit in one line: its objective and its headline numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from regviz.analysis.selection import validation
from regviz.analysis.selection.current_error import CrossValidated
from regviz.base.words import counted, format_number
from regviz.features.bases.catalog import BASES
from regviz.figures.core.theme import Ink
from regviz.model.fit import FittedModel


class Reading(NamedTuple):
    name: str
    value: str
    ink: Ink | None = None


@dataclass(frozen=True)
class Summary:
    objective: str
    readings: tuple[Reading, ...]
    """The most important first."""
    verdict: str
    optimal: bool
    errors: int = 0
    """How many of the readings, from the first, are errors. They go before the objective."""
    explanation: str = ""


def summarize(fit: FittedModel, cv: CrossValidated | None = None) -> Summary:
    if not fit.sample.train_count:
        return Summary("No points yet", (), "", True)
    aic, bic = fit.criteria
    # What an exact fit leaves is only rounding, and its digits mean nothing.
    exact = fit.is_least_squares and fit.r_squared == 1
    errors = [Reading("train MSE", "≈ 0" if exact else format_number(fit.train_mse), "train")]
    if fit.test_mse is not None:
        errors.insert(0, Reading("test MSE", format_number(fit.test_mse), "test"))
    if cv is not None:
        value = "…" if cv.mse is None else "≈" * (not cv.exact) + format_number(cv.mse)
        errors.insert(0, Reading("CV MSE", value, "cv"))
    # A power of a mapped input expands into all the lower powers in original units.
    sparse = fit.design.maps_inputs and fit.penalty.selects
    kept, r_squared = (
        "selected" if sparse else "non-zero",
        "R²" if fit.problem.intercept else "R² about 0",
    )
    readings = (
        *errors,
        Reading(kept, f"{fit.nonzero:,} of {len(fit.design.names):,}", "fit"),
        Reading("rank", f"{fit.rank:,}"),
        Reading("df", format_number(fit.df)),
        Reading(
            r_squared, "–" if fit.r_squared is None else f"{fit.r_squared:.3f}".replace("-", "−")
        ),
        Reading("AIC", format_number(aic, 4)),
        Reading("BIC", format_number(bic, 4)),
    )
    value = format_number(fit.train_mse * fit.reduced.train.weight + fit.penalty_cost, 4)
    verdict = "optimal" if fit.optimal else "not optimal" if fit.proven else "unproven"
    equation = f"{objective(fit)} {'≈ 0' if exact else '= ' + value}"
    explanation = " ".join(_explanation(fit, cv is not None))
    return Summary(equation, readings, verdict, fit.optimal, len(errors), explanation)


def _explanation(fit: FittedModel, validated: bool) -> Iterator[str]:
    yield "MSE is the mean squared error."
    if validated:
        yield f"CV MSE is that of rows held out by {validation.method(fit.reduced, fit.path)}."
    elif fit.test_mse is None:
        yield (
            "No rows were held out, and the error on new rows is usually larger than the "
            "training error. Cross-validation or test rows would estimate it."
        )


def objective(fit: FittedModel) -> str:
    if fit.is_least_squares and fit.penalty.shrinks:
        return "RSS"
    return "RSS (refitted)" if fit.path.refits else fit.penalty.objective(float(fit.position[0]))


def model_name(fit: FittedModel) -> str:
    """Such as “Lasso, λ = 0.03”."""
    penalty, choice = fit.penalty, fit.settings.penalization
    parts = [penalty.title]
    if penalty.knob:
        parts.append(
            f"λ = {format_number(fit.lam)}" if penalty.knob == "lam" else f"size {choice.size}"
        )
    if "mix" in penalty.options:
        parts.append(f"mix {choice.mix:g}")
    if fit.path.refits:
        parts.append("refitted")
    return ", ".join(parts)


def basis_name(fit: FittedModel) -> str:
    """Such as “Polynomial, degree 9”."""
    features = fit.settings.features
    basis = BASES[features.basis]
    if not features.inputs:
        return counted(len(features.terms), "typed term") if features.terms else "No terms"
    name = basis.title
    if "period" in basis.options and features.period:
        name += f" of period {format_number(features.period, 6)}"
    if basis.size:
        size = getattr(features, basis.size.field)
        name += (
            f", degree {size}" if basis.size.field == "degree" else f", {size} {basis.size.label}"
        )
    return f"{name} + {counted(len(features.terms), 'typed term')}" if features.terms else name


def caption(fit: FittedModel) -> str:
    rows = counted(fit.sample.train_count, "training row")
    rows += f" of {fit.sample.table.name}"
    if excluded := len(fit.sample.data.excluded):
        rows += f", with {excluded:,} excluded"
    return f"{model_name(fit)}. {basis_name(fit)}. {rows}."
