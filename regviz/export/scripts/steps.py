"""The steps of a script that fits a model again, in whichever language."""

import textwrap
from collections.abc import Iterator
from functools import partial

import numpy as np

from regviz.analysis.reproduction import (
    exempt_terms,
    is_told_its_terms,
    needs_penalty,
    search_steps,
)
from regviz.analysis.theory.matrices import solved_condition
from regviz.base.errors import RegvizError
from regviz.base.package import __version__
from regviz.base.words import counted
from regviz.data.dates import EPOCH_YEAR
from regviz.data.table import Column
from regviz.export.scripts.language import WIDTH, Language
from regviz.export.scripts.other_losses import by_call, by_reweighting, direct_call, recipe_of
from regviz.features.bases.catalog import BASES
from regviz.features.indicators import Indicators
from regviz.features.markers import MISSING, marker_name
from regviz.features.notation import Binding, Expression
from regviz.model.fits.fit import FittedModel
from regviz.model.likelihood.recipe import LibraryCall
from regviz.model.penalties.parts import Scripted
from regviz.model.rows.categories import BETWEEN_LEVELS

DATA_FILE = "regviz-data.csv"
AGREES = "The fitted values agree with regviz's, to within"
DIFFERS = "This is NOT the fit that regviz found: fitted values differ by up to"

_MOST_EMBEDDED_CELLS = 10_000
_CHECKED_ROWS = 20
_AGREEMENT = 1e-6
# Condition numbers past which coordinate descent crawls, and a direct solver loses half its digits.
_SLOW, _INEXACT = 1e3, 1e8


def needs_data_file(fit: FittedModel) -> bool:
    """Return whether a script reads its rows from a file that `save_script` writes."""
    return fit.sample.train_count * len(_names(fit)) > _MOST_EMBEDDED_CELLS


def training_columns(fit: FittedModel) -> Iterator[Column]:
    """Yield the training rows, with edits made. A category keeps only the levels in use."""
    sample = fit.sample
    for name in _names(fit):
        column = sample.sources.get(name) or sample.table[name]
        values, described = column.values[sample.training], sample.source_inputs.get(name)
        if isinstance(described, Indicators):
            codes = np.searchsorted(described.codes, values).astype(np.float64)
            yield Column(name, "category", codes, described.levels)
        elif column.levels and (outcomes := fit.likelihood.outcomes):
            yield Column(name, "category", sample.response.values[sample.training], outcomes)
        else:
            if name in sample.filling.gaps:
                values[sample.filling.gaps[name][sample.training]] = np.nan
            yield Column(name, column.kind, values)


def _names(fit: FittedModel) -> list[str]:
    sample, derived = fit.sample, fit.sample.derived
    named = filter(None, [sample.response.name, sample.weights.stated.column, sample.data.sized_by])
    others = (x for name in named for x in (derived[name].inputs if name in derived else (name,)))
    return list(dict.fromkeys([*fit.sample.sources, *others]))


def write_script(fit: FittedModel, to: Language, data_file: str) -> str:
    if not (fit.sample.train_count and fit.design.names):
        raise RegvizError("A script needs a model with at least one term and one row.")
    has_solver = not (to.fitted or fit.likelihood.curve_transform or _own_call(fit, to))
    parts = [
        to.matrix_function("design", "data, p" if to.fitted else "data", _design(fit, to)),
        *([to.function("solver", "Z, r", _solver(fit, to), "b")] if has_solver else []),
        to.function("fit", "data", _fit(fit, to), _result(fit, to)),
        "\n".join([*_data(fit, to, data_file), "", *_check(fit, to)]),
    ]
    heading = "\n\n".join(textwrap.fill(p, WIDTH - 2) for p in _heading(fit, to, data_file))
    comment = "\n".join(f"# {line}".rstrip() for line in heading.split("\n"))
    # Functions come after the lines that load libraries.
    required = sorted(to.required, key=lambda text: "\n" in text)
    return to.between_parts.join(["\n".join([comment, "", *required]).rstrip(), *parts]) + "\n"


def _own_call(fit: FittedModel, to: Language) -> LibraryCall | None:
    return direct_call(fit, to) if fit.is_reweighted else None


def _standardizes(fit: FittedModel) -> bool:
    return (fit.is_standardized or fit.is_unique_least_squares) and not fit.fitted_parameters


def _values_of(fit: FittedModel, to: Language, name: str) -> Expression:
    """Write a column of the file, or the formula that makes one."""
    formula = fit.sample.derived.get(name)
    return formula.expression(to, 0) if formula else to.column(name)


def _design(fit: FittedModel, to: Language) -> Iterator[str]:
    """Yield statements that append the terms, as they are penalised, to the list `terms`."""
    yield from _filling(fit, to)
    for name, formula in fit.sample.derived.items():
        if name in fit.sample.columns:
            yield to.with_column(name, formula.expression(to, 0))
    if fit.sample.crossed and fit.sample.data.by in fit.sample.columns:
        yield to.with_column(fit.sample.data.by, to.pasted(fit.sample.crossed, BETWEEN_LEVELS))
    # The choice of terms matters only to a penalty or a minimum norm.
    terms = fit.design.joined
    yield from (terms.well_conditioned() if fit.is_unique_least_squares else terms).statements(to)
    for name, category in fit.sample.inputs.items():
        # Any other level would count as the reference, except that pooling has a curve for it.
        is_pooled = fit.design.pooled and name == fit.sample.data.by
        if isinstance(category, Indicators) and not is_pooled:
            yield to.blank_other_levels(name, category.levels)


def _filling(fit: FittedModel, to: Language) -> Iterator[str]:
    filling, code = fit.sample.filling, to.phrases
    if filling.names:
        yield "# A gap gets the mean of the training rows, or a level of its own."
    for name in filling.marked:
        yield to.with_column(
            marker_name(name), Expression(code.is_gap.format(to.column(name).text))
        )
    for name in filling.names:
        if name in filling.means:
            filled = code.filled.format(to.column(name).text, to.number(filling.means[name]).text)
        else:
            filled = code.filled_level.format(to.entry(name), to.string(MISSING))
        yield to.with_column(name, Expression(filled))


def _solver(fit: FittedModel, to: Language) -> Iterator[str]:
    penalty, code = fit.penalty, to.phrases
    if not needs_penalty(fit):
        rank = fit.nonzero if is_told_its_terms(fit) else fit.rank
        yield code.least_squares if rank == len(fit.design.names) else code.least_norm.format(rank)
        return
    if not isinstance(penalty, Scripted):
        raise RegvizError(f"{penalty.title} has no {to.name} script. Export the equation instead.")
    write = {"Python": penalty.python, "R": penalty.r}[to.name]
    yield from write(float(fit.position[0]), fit.before_refit, to)
    if fit.refits:
        yield code.refit


def _fit(fit: FittedModel, to: Language) -> Iterator[str]:
    likelihood = fit.likelihood
    yield from _target_and_weights(fit, to)
    if likelihood.knob:
        yield f"{to.let('setting', repr(likelihood.setting))}  # the loss's {likelihood.knob}"
    if transform := likelihood.curve_transform:
        curve = to.extreme("max", Expression("curve"), to.number(1e-300))
        powered = to.held(transform.write_transform(to, curve), Binding.PRODUCT)
        yield from _fit_together(fit, to, powered, "r")
    elif to.fitted and fit.is_reweighted:
        steps = recipe_of(fit).reweighting
        assert steps is not None
        yield from _fit_together(fit, to, "curve", to.portable(steps.root))
    else:
        yield from _nonlinear_fit(fit, to) if to.fitted else _linear_fit(fit, to)
    predictor = to.phrases.nonlinear_predictor if to.fitted else to.phrases.linear_predictor
    yield to.function("linear_predictor", "new", [], predictor)


def _target_and_weights(fit: FittedModel, to: Language) -> Iterator[str]:
    likelihood, values_of = fit.likelihood, partial(_values_of, fit, to)
    name, transform = likelihood.response.name, likelihood.curve_transform or likelihood.transform
    target = transform.write_transform(to, values_of(name))
    if likelihood.outcomes and fit.sample.table[name].levels:
        target = to.is_level(name, likelihood.outcomes[1])
    elif likelihood.outcomes:
        event = fit.sample.table[name].values[likelihood.response.values == 1][0]
        target = to.indicator(f"{target.text} == {to.number(event).text}")
    if sizes := fit.sample.data.sized_by:
        yield to.let("sizes", values_of(sizes).text)
        target = to.divide(target, Expression("sizes"))
    yield to.let("y", target.text)
    yield to.let("w", likelihood.weights.stated.write(to, values_of).text)
    if fit.sample.data.trials:
        yield to.let("w", "w * sizes")


def _linear_fit(fit: FittedModel, to: Language) -> Iterator[str]:
    code = to.phrases
    yield to.let("X", "design(data)")
    yield to.let("centre", code.means if fit.has_intercept else code.zeros)
    yield to.let("spread", code.spreads if _standardizes(fit) else code.unit_spreads)
    dropped = is_told_its_terms(fit) & (fit.scaled_coefficients == 0)
    if constant := np.flatnonzero(fit.penalty.zeroed | fit.left_out | dropped).tolist():
        cause = "the penalty left out in regviz" if dropped.any() else "the rows cannot determine"
        yield f"# Terms that {cause} are given 0."
        yield to.let_positions("constant", constant)
        yield to.let("spread[constant]", code.infinity)
    if fit.sample.data.exposure:
        yield to.let("w", "w * sizes")
    if call := _own_call(fit, to):
        yield from by_call(fit, to, call)
    elif fit.is_reweighted:
        centring = [to.let("centre", code.means)] if fit.has_intercept else []
        yield from by_reweighting(fit, to, [*centring, *_least_squares(fit, to)])
    else:
        yield from _least_squares(fit, to)


def _least_squares(fit: FittedModel, to: Language) -> Iterator[str]:
    code = to.phrases
    yield to.let("level", code.mean_of_target if fit.has_intercept else "0")
    yield code.weighted_problem
    if free := exempt_terms(fit):
        yield "# The unpenalised terms are projected out, and then fitted to what is left."
        yield to.let_positions("free", free)
        yield code.solve_with_exempt
    else:
        yield to.let("b", "solver(Z, r)")


def _nonlinear_fit(fit: FittedModel, to: Language) -> Iterator[str]:
    """As in regviz, the coefficients are solved at any values of the parameters.

    `curve_fit` and `nls` fail where a coefficient is huge, or where the curve hardly depends on a
    parameter.
    """
    code = to.phrases
    yield to.let_items("parameters", code.list, map(to.string, to.fitted))
    yield "# The search starts from the values that regviz found, and moves in units of the steps."
    yield to.let_numbers("start", (fit.parameters[name] for name in to.fitted))
    yield to.let_items("steps", code.array, (f"{step:.0e}" for step in search_steps(fit)))
    yield "# At any parameters the coefficients are solved exactly, with each term scaled to 1."
    yield code.search.format(code.terms_with_constant if fit.has_intercept else "design(new, p)")
    if not fit.errors_label and all(fit.parameter_errors[name] for name in to.fitted):
        variance = fit.likelihood.write_noise_variance(to, Expression("deviance"), fit.residual_df)
        yield from to.print_errors(variance)


def _fit_together(fit: FittedModel, to: Language, curve: str, root: str) -> Iterator[str]:
    """The residual r is y less the `curve`, and `root` is the square root of its loss."""
    if not to.fitted:
        raise RegvizError(
            "A script of a ready-made curve under a power needs a fitted parameter. "
            "Fit one, or export the equation instead."
        )
    code, b = to.phrases, fit.original[1 - fit.has_intercept :].tolist()
    steps = [*search_steps(fit), *(abs(value) / 100 or 1.0 for value in b)]
    yield to.let_items("parameters", code.list, map(to.string, to.fitted))
    yield "# The parameters and then the coefficients start from the values that regviz found."
    yield to.let_numbers("start", [*(fit.parameters[name] for name in to.fitted), *b])
    yield to.let_items("steps", code.array, (f"{step:.0e}" for step in steps))
    terms = code.terms_with_constant if fit.has_intercept else "design(new, p)"
    yield code.search_together.format(terms, curve, root)


def _result(fit: FittedModel, to: Language) -> str:
    code = to.phrases
    coefficients = code.after_constant if to.fitted and fit.has_intercept else "b"
    prediction = fit.likelihood.write_to_response(to, Expression("linear_predictor(new)"))
    return code.result.format(coefficients, prediction.text)


def _data(fit: FittedModel, to: Language, data_file: str) -> Iterator[str]:
    code, reads_file = to.phrases, needs_data_file(fit)
    if reads_file:
        yield code.read_cells.format(to.string(data_file))
    yield to.let("data", code.no_data)
    for index, column in enumerate(training_columns(fit), to.first_index):
        variable, levels = to.entry(column.name), [to.string(level) for level in column.levels]
        if reads_file and levels:
            yield to.let_items(variable, code.levels_in_cells.format(index), levels)
        elif reads_file:
            yield to.let(variable, code.numbers_in_cells.format(index))
        else:
            cells = (
                levels[int(v)] if levels else code.nan if np.isnan(v) else to.number(v).text
                for v in column.values
            )
            yield to.let_items(variable, code.array, cells)


def _check(fit: FittedModel, to: Language) -> Iterator[str]:
    rows = np.flatnonzero(fit.sample.training)
    checked = np.unique(np.linspace(0, len(rows) - 1, _CHECKED_ROWS).astype(int))
    y = fit.fitted[rows] if fit.likelihood.link else fit.sample.target_at(rows)
    yield to.let_items("term", to.phrases.list, map(to.string, fit.design.names))
    yield to.let_positions("rows", checked.tolist())
    yield to.let_numbers("from_regviz", fit.predict_terms(fit.terms(rows[checked])).tolist())
    yield to.phrases.check.format(
        title=f"Coefficients of the {'standardised ' if _standardizes(fit) else ''}terms:",
        tolerance=f"{_AGREEMENT * y.std() + 1e-12 * np.abs(y).max():.1g}",
        agrees=AGREES,
        differs=DIFFERS,
    )


def _heading(fit: FittedModel, to: Language, data_file: str) -> Iterator[str]:
    """Yield the paragraphs of a comment. The user's words are in it only as quoted strings."""
    sample, features, scale = fit.sample, fit.features, fit.likelihood.scale
    basis = BASES[features.basis].title if features.inputs else "typed"
    terms = counted(len(fit.design.names), "term")
    # Python takes a file's encoding from its first two lines, so no name may stand in them.
    yield f"{fit.penalty.title} on {terms} ({basis}). Written by regviz {__version__}."
    yield (
        f"Fitted to {counted(sample.train_count, 'training row')} of "
        f"{to.string(sample.table.name)}. The last lines compare the result with regviz's own."
    )
    if sample.condition:
        yield f"These rows passed the filter {to.string(sample.condition.text)}."
    if fit.is_reweighted and not fit.likelihood.curve_transform:
        yield f"The loss is {to.string(sample.data.loss)}."
    if link := fit.likelihood.link:
        each = " for each unit of exposure" if sample.data.exposure else ""
        yield f"The coefficients are in the {link.scale}. A prediction is a {link.response}{each}."
    elif scale.legend:
        yield f"{scale.legend} The {scale.predictions}, in the target's own units."
    if fit.errors_label:
        subject = f" The subject is {to.string(sample.subjects.name)}." if sample.subjects else ""
        yield (
            f"regviz's standard errors are {to.string(fit.errors_label)}.{subject} This script "
            "refits the coefficients only."
        )
    if fit.design.pooled:
        yield "Only the groups' departures are penalised. A new level gets the shared curve."
    if needs_data_file(fit):
        yield (
            f"The rows are too many to write here. They are read from {to.string(data_file)}, "
            "which regviz writes when it saves this script to a file."
        )
    if any(sample.table[name].kind == "date" for name in _names(fit)):
        yield f"Dates are in years: {EPOCH_YEAR} + (days since {EPOCH_YEAR}-01-01) / 365.2425."
    if features.raw_inputs and fit.is_unique_least_squares:
        yield "The inputs are rescaled, which leaves a least-squares curve as it is."
    else:
        yield from _caveats(fit, to)


def _caveats(fit: FittedModel, to: Language) -> Iterator[str]:
    """Yield the reasons why the script may not find regviz's answer."""
    penalty = fit.penalty if isinstance(fit.penalty, Scripted) and needs_penalty(fit) else None
    if penalty and (caveat := penalty.script_caveat(fit.position[0])):
        yield caveat
    condition = solved_condition(fit)
    dependent = f"These terms are nearly dependent (condition number {condition:.0e})."
    if penalty and penalty.iterative and condition > _SLOW:
        yield (
            f"{dependent} {to.descent} uses coordinate descent, which may stop short of regviz's "
            "exact answer on them."
        )
    elif condition > _INEXACT:
        yield (
            f"{dependent} regviz works in a better-conditioned basis, so this script may not reach "
            "its answer."
        )
