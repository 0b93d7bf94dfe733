"""A fit in one line: its objective and its headline numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from regviz.analysis.paths import FitPath
from regviz.analysis.selection.current_error import CrossValidated, tested_far_count, untested_count
from regviz.base.words import counted, format_number, listed
from regviz.features.bases.catalog import BASES
from regviz.features.interactions import interacting_pairs
from regviz.features.parameters.ready_made import MODELS
from regviz.features.parameters.sharing import what_is_shared
from regviz.figures.core.theme import Ink
from regviz.model.fits.fit import FittedModel
from regviz.workflow.options import OPTIONS

_LONGEST_TERMS = 60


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
    headline: tuple[Reading, ...] = ()
    """An error on new rows if there is one, the training error, and the terms in use."""


def summarize(
    fit: FittedModel, cv: CrossValidated | None = None, with_test: bool = True
) -> Summary:
    if not fit.sample.train_count:
        return Summary("No points yet", (), "", True)
    # What an exact fit leaves is only rounding, and its digits mean nothing.
    exact = fit.is_least_squares and fit.r_squared == 1
    train, test, held_out = (
        f"{rows} {fit.likelihood.loss.mean}" for rows in ("train", "test", "CV")
    )
    errors = [Reading(train, "≈ 0" if exact else format_number(fit.train_error), "train")]
    if fit.test_error is not None:
        value = format_number(fit.test_error) if with_test else "hidden"
        errors.insert(0, Reading(test, value, "test"))
    if cv is not None:
        value = "…" if cv.error is None else ("" if cv.exact else "≈") + format_number(cv.error)
        if far := untested_count(fit):
            value += f" without {counted(far, 'far row')}"
        elif far := tested_far_count(fit):
            value += f" with {counted(far, 'far row')}"
        errors.insert(0, Reading(held_out, value, "cv"))
    if scale := fit.likelihood.scale.name:
        errors.append(Reading("of", scale))
    if fit.likelihood.is_sum_of_squares and (chi := fit.goodness_of_fit()):
        errors.append(Reading("χ²", f"{format_number(chi.value)} on {chi.degrees} df"))
    # A power of a mapped input expands into all the lower powers in original units.
    sparse = fit.design.mixes_terms and fit.penalty.selects
    kept = "selected" if sparse else "non-zero"
    counts = [
        Reading(kept, f"{fit.nonzero:,} of {len(fit.design.names):,}", "fit"),
        Reading("rank", f"{fit.rank:,}"),
    ]
    if fit.design.pooled and (grouping := fit.sample.group_levels):
        counts = [Reading("groups", f"{len(grouping.levels):,}")]
    readings = (
        *errors,
        *counts,
        Reading("df", format_number(fit.df)),
        *_scores(fit),
    )
    value = format_number(fit.deviance_unrefined + fit.penalty_cost, 4)
    verdict = "optimal" if fit.optimal else "not optimal" if fit.proven else "unproven"
    if fit.optimal and _is_local(fit):
        verdict = "local optimum"
    elif fit.optimal and any(p.role == "set" for p in fit.features.parameters):
        verdict = "parameters not fitted"
    equation = f"{objective(fit)} {'≈ 0' if exact else '= ' + value}"
    explanation = " ".join(_explanation(fit, cv is not None))
    by_name = {reading.name: reading for reading in errors}
    held_out = test if with_test and test in by_name else held_out
    headline = [by_name[name] for name in (held_out, train, "of") if name in by_name]
    headline.append(counts[0] if counts[0].name == "groups" else _terms_in_use(fit))
    return Summary(
        equation, readings, verdict, fit.optimal, len(errors), explanation, tuple(headline)
    )


def _scores(fit: FittedModel) -> Iterator[Reading]:
    """R² is a share of the squared error, so another loss has none."""
    if fit.likelihood.is_sum_of_squares:
        r_squared = "–" if fit.r_squared is None else f"{fit.r_squared:.3f}".replace("-", "−")
        yield Reading("R²" if fit.is_about_mean else "R² about 0", r_squared)
    if fit.likelihood.has_likelihood:
        for name, value in zip(("AIC", "BIC"), fit.criteria, strict=True):
            yield Reading(name, format_number(value, 4))


def _is_local(fit: FittedModel) -> bool:
    return bool(fit.fitted_parameters) or not fit.likelihood.is_convex


def _terms_in_use(fit: FittedModel) -> Reading:
    terms = counted(len(fit.design.names), "term")
    if fit.penalty.knob == "size" and not fit.penalty.selects:
        return Reading("", f"{fit.df:,.0f} {fit.penalty.slider.name}", "fit")
    if fit.penalty.slider.reads_in_df:
        return Reading("", f"{format_number(fit.df, 3)} df", "fit")
    return Reading("", f"{fit.nonzero:,} of {terms}" if fit.penalty.selects else terms, "fit")


def _explanation(fit: FittedModel, validated: bool) -> Iterator[str]:
    loss = fit.likelihood.loss
    if fit.likelihood.is_sum_of_squares:
        yield f"{loss.mean} is the {loss.mean_in_full}."
    else:
        each = "trial" if fit.sample.data.trials else "row"
        yield f"Each error is the {loss.mean_in_full} of one {each}, and lower is better."
    if knob := fit.likelihood.knob:
        yield f"Errors can be compared only at the same {OPTIONS[knob].label}."
    if _is_local(fit):
        yield "A local optimum is the best that a search found. A better one may exist."
    if on_scale := fit.likelihood.scale.errors:
        yield on_scale
    if fit.likelihood.is_sum_of_squares and fit.goodness_of_fit():
        yield "χ² is Σ(residual/σ)². If the model and σ are right, it is near its df."
    if validated:
        yield f"CV {loss.mean} is that of rows held out by {FitPath(fit).cv_method}."
    elif fit.test_error is None:
        yield (
            "No rows were held out, and the error on new rows is usually larger than the "
            "training error. Cross-validation or test rows would estimate it."
        )


def objective(fit: FittedModel) -> str:
    total = fit.likelihood.loss.total
    if fit.is_unpenalized:
        return total
    if fit.refits:
        return f"{total} (refitted)"
    return fit.penalty.objective(float(fit.position[0])).replace("RSS", total)


def model_name(fit: FittedModel) -> str:
    """Such as “Lasso, λ = 0.03”."""
    penalty, choice = fit.penalty, fit.settings.penalization
    parts = [penalty.title_under(fit.likelihood)]
    if penalty.knob == "lam":
        parts.append(f"λ = {format_number(fit.lam)}")
    elif penalty.knob:
        parts.append(penalty.slider.size_words.format(choice.size))
    if "mix" in penalty.options:
        parts.append(f"mix {choice.mix:g}")
    if fit.refits:
        parts.append("refitted")
    if not (loss := fit.likelihood).is_sum_of_squares:
        knob = loss.knob and OPTIONS[loss.knob].label
        setting = f" with {knob} = {format_number(loss.setting)}" if knob else ""
        parts = [f"{loss.title} loss{setting}", parts[0].lower(), *parts[1:]]
    return ", ".join(parts)


def basis_name(fit: FittedModel) -> str:
    """Such as “Polynomial, degree 9”."""
    features = fit.features
    basis = BASES[features.basis]
    if features.model:
        model = MODELS[features.model]
        more = len(features.terms) - len(model.terms)
        return model.title + (f" + {counted(more, 'typed term')}" if more else "")
    is_typed_alone = features.terms and features.basis == "poly" and not features.degree
    if is_typed_alone or not features.inputs:
        others = "No curve" if fit.design.names else "No terms"
        return _typed(features.terms) or others
    name = basis.title
    if "period" in basis.options and features.period:
        name += f" of period {format_number(features.period, 6)}"
    if "knots" in basis.options and features.knots == "data":
        name += ", knots at the data"
    elif basis.size:
        size = getattr(features, basis.size.field)
        name += (
            f", degree {size}" if basis.size.field == "degree" else f", {size} {basis.size.label}"
        )
        name += " at quantiles" if "knots" in basis.options and features.knots == "quantile" else ""
    return f"{name} + {_typed(features.terms)}" if features.terms else name


def _typed(terms: tuple[str, ...]) -> str:
    """Return the terms as they were typed, or their number if they are long."""
    text = " + ".join(terms)
    return text if len(text) <= _LONGEST_TERMS else counted(len(terms), "typed term")


def caption(fit: FittedModel) -> str:
    """All that a reader needs to know which fit a figure shows."""
    sample, data, features = fit.sample, fit.sample.data, fit.features
    model, terms = model_name(fit), basis_name(fit)
    if features.model:
        terms += f", {MODELS[features.model].formula_in(fit.design)}"
    if on_scale := fit.likelihood.scale.caption:
        model += f", {on_scale}"
    if data.sized_by:
        model += f", for {data.target} {'out of' if data.trials else 'per'} {data.sized_by}"
    if fit.errors_label:
        model += f", with {fit.errors_label} errors"
    if pairs := [f"{a} × {b}" for a, b in interacting_pairs(features)]:
        terms += f", with {listed(pairs)}"
    if data.by:
        curves = "the same curve" if features.curves == "same" else f"{features.curves} curves"
        terms += f", {curves} by {data.by}{what_is_shared(features)}"
    if features.adjust:
        terms += f", adjusted for {listed(features.adjust)}"
    rows = f"{counted(sample.train_count, 'training row')} of {sample.table.name}"
    if data.where:
        rows += f" where {data.where}"
    if data.excluded:
        rows += f", with {len(data.excluded):,} excluded"
    return " ".join(f"{part}." for part in (model, terms, rows, _order(fit)) if part)


def _order(fit: FittedModel) -> str:
    sample, data = fit.sample, fit.sample.data
    if not data.order:
        return ""
    parts = [f"In the order of {data.order}"]
    if sample.looks_forward and sample.fold_count > 1:
        parts.append(f"with {sample.fold_count} forward folds")
    if data.test_last and not data.split:
        parts.append(f"testing on the last {counted(sample.test_count, 'row')}")
    return ", ".join(parts)
