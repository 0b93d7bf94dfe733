"""How sure the coefficients are: tests for least squares, and the bootstrap for the rest."""

import math
from dataclasses import replace

import numpy as np

from regviz.analysis.assumptions.collinearity import VIF_MEANING, shown_inflation
from regviz.analysis.assumptions.subjects import shared_errors
from regviz.analysis.estimates import f_tests, inference
from regviz.analysis.estimates.coefficients import expansion, is_sparse, kept_terms, unstandardize
from regviz.analysis.estimates.inference import LEVEL, TAIL_NAMES
from regviz.analysis.estimates.ratios import ratio_columns, ratio_meaning
from regviz.analysis.parameters.estimates import reported
from regviz.analysis.parameters.quantities import Estimate
from regviz.analysis.resampling.refits import (
    FEWEST_FOR_INTERVALS,
    REPEATS,
    Ensemble,
    Refits,
    undetermined,
)
from regviz.base.arrays import Floats, Ints, largest_first
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy
from regviz.base.words import counted, format_number
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Abridgement, Bars, Entries, Figure, Mark, Points
from regviz.figures.core.scene import Scene
from regviz.figures.diagnose.residuals import neighbours
from regviz.figures.diagnose.significance import TINY_P, f_test_table, headline_tests
from regviz.figures.explore.stem_axis import stem_axis
from regviz.figures.explore.stems import (
    ZERO_LINE,
    dot_size,
    plain_stems,
    require_terms,
    term_axis,
    term_positions,
)
from regviz.figures.explore.term_names import largest_named
from regviz.figures.layout.tables import at_rows
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.trace import term_caveat, units_of
from regviz.model.fits.fit import FittedModel

_ON_PLOTTED = (
    "“{}” is the coefficient that is plotted, with the {}{}. In a curve it can differ from the "
    "estimate even in sign, since the estimate is measured where the inputs are 0."
)
_TITLE = "Coefficient table"
_DIGITS, _MOST_DIGITS = 5, 10
_EXPANDED = "The “expanded” rows are the same curve in original units."
_CANCELLING = "The terms nearly cancel. To compute the curve, use the exported equation."


def coefficient_table(scene: Scene) -> Figure:
    fit = scene.fit
    if scene.look.f_tests and fit.is_unpenalized:
        return f_test_table(fit)
    if is_sparse(fit):
        return _sparse_table(scene)
    # In an exact fit, the rounding that refinement removes is all that some numbers hold.
    skip, refined = int(not fit.has_intercept), fit.is_exact or not scene.on_screen
    labels = ("(intercept)", *fit.design.original_labels)[skip:]
    terms = Entries("term", ("(intercept)", *fit.design.original_names)[skip:], labels=labels)
    original = fit.original if refined else fit.original_unrefined
    digits = _digits(fit, original[1:])
    estimate = Entries("estimate", original[skip:], digits or _DIGITS)
    remark = fit.likelihood.scale.coefficients or "original units"
    if fit.covariance and inference.why_not_classical(fit) is None:
        tests, sentences = inference.coefficient_tests(fit, refined), []
        columns = [
            Entries(fit.covariance.heading, tests.std_error[skip:], optional=2),
            Entries(fit.distribution.letter, tests.t[skip:], 3, optional=4),
            Entries("p", tests.p[skip:], 2, zero=TINY_P, optional=1),
            Entries(TAIL_NAMES[0], tests.low[skip:], is_interval=True),
            Entries(TAIL_NAMES[1], tests.high[skip:], is_interval=True),
        ]
        remark += f"; {fit.covariance.source}"
    else:
        spread, refits = np.full((3, len(original)), np.nan), _bootstrap(scene)
        if refits is not None:
            spread[:, 1:] = refits.spread(fit, original=True)
        columns, sentences = _spread_columns(spread[:, skip:]), _about_spread(fit, refits)
    if (link := fit.likelihood.link) and (ratios := ratio_columns(fit, refined)):
        remark = f"{link.ratio}s and {remark}"
        # Where room is short, the ratio and its interval stay in place of the estimate's.
        if len(ratios) > 1:
            columns[-2:] = (replace(end, is_interval=False, optional=6) for end in columns[-2:])
            is_whole = not np.isnan(next(iter(ratios.values()))[1:]).any()
            estimate = replace(estimate, optional=2 * is_whole)
        columns += _ratio_entries(ratios, slice(skip, None))
        sentences.append(ratio_meaning(fit))
    if fit.design.pooled:
        shared, count = fit.design.shared, len(fit.design.names)
        parts = ["shared", *("shared" if j in shared else "departure" for j in range(count))]
        columns.insert(0, Entries("part", parts[skip:], optional=3))
    sentences = [*_statistics(scene), *sentences, *([] if digits else [_CANCELLING])]
    if (vif := shown_inflation(fit)) is not None:
        columns.append(
            Entries("VIF", np.append(np.nan, vif)[skip:], 3, optional=3, note=VIF_MEANING)
        )
        sentences.append(VIF_MEANING)
    if fit.is_standardized or fit.design.maps_inputs:
        # The plots beside the table show this form, so both numbers stand under the one name.
        title, caveat = units_of(fit, original=False), term_caveat(fit, original=False)
        scaling = ", and each term then divided by its SD" if fit.is_standardized else ""
        note = _ON_PLOTTED.format(title, caveat, scaling) if caveat else ""
        scaled = np.append(np.nan, fit.scaled_coefficients)[skip:]
        columns.append(Entries(title, scaled, 3, optional=5, note=note))
        sentences += [note] if note else []
    table = at_rows((terms, estimate, *columns), _order(scene)[skip:] - skip)
    table = _with_estimates(table, reported(fit)) if fit.parameters else table
    return Figure(_TITLE, table=table, remark=remark, explanation=" ".join(sentences))


def _sparse_table(scene: Scene) -> Figure:
    """List the kept terms as they were penalised, then the dropped ones, then the expansion."""
    fit, refits, kept = scene.fit, _bootstrap(scene), kept_terms(scene.fit)
    count, order, is_mapped = len(kept.coefficients), _order(scene), fit.design.mixes_terms
    names, labels = ["(intercept)", *fit.design.names], ["(intercept)", *fit.design.labels]
    # The rows: estimate, SD, the two ends, selected % and standardised.
    numbers = np.full((6, count + 1), np.nan)
    numbers[0] = kept.intercept, *kept.coefficients
    numbers[5, 1:] = fit.scaled_coefficients * (kept.coefficients != 0)
    if refits:
        spread = refits.spread(fit, original=not is_mapped)
        numbers[1:4, 1:] = unstandardize(fit, spread) if is_mapped else spread
        numbers[4, 1:] = refits.selected_percent
    is_kept = np.append(True, fit.scaled_coefficients != 0)[order]
    rows = [order[is_kept][not fit.has_intercept :]]
    rows += [] if scene.look.hide_zeros else [order[~is_kept]]
    remarks = [
        f"{len(kept.used):,} of {counted(count, 'term')} kept",
        term_caveat(fit, original=False) if is_mapped else "original units",
        fit.likelihood.scale.coefficients,
        f"{counted(count - len(kept.used), 'zero')} hidden" if scene.look.hide_zeros else "",
    ]
    sentences, digits = [*_statistics(scene), *_about_spread(fit, refits)], [_DIGITS] * len(names)
    if expanded := expansion(fit):
        names += [f"expanded: {name}" for name in ("(intercept)", *fit.design.original_names)]
        labels += [f"expanded: {name}" for name in ("(intercept)", *fit.design.original_labels)]
        more = np.full_like(numbers, np.nan)
        more[0] = expanded.intercept, *expanded.coefficients
        if refits:
            more[1:4, 1:] = refits.spread(fit, original=True)
        numbers = np.hstack([numbers, more])
        digits += [_digits(fit, expanded.coefficients) or _DIGITS] * len(digits)
        rows.append(count + 1 + np.append(0, expanded.used + 1)[not fit.has_intercept :])
        sentences.append(_EXPANDED)
    shown = np.concatenate(rows)
    numbers = numbers[:, shown]
    is_original = not expanded and fit.design.names == fit.design.original_names
    of_kept = ratio_columns(fit, refined=False) if is_original else {}
    sentences += [ratio_meaning(fit)] if of_kept else []
    table = (
        Entries("term", [names[j] for j in shown], labels=[labels[j] for j in shown]),
        Entries("estimate", numbers[0], [digits[j] for j in shown]),
        Entries("selected %", numbers[4], 3, optional=1),
        *_spread_columns(numbers[1:4]),
        *_ratio_entries(of_kept, shown),
        *([Entries("standardised", numbers[5], 3, optional=3)] if fit.is_standardized else []),
    )
    zeros = 0 if scene.look.hide_zeros else count - len(kept.used)
    said = f"{counted(zeros, 'term')} {'is' if zeros == 1 else 'are'} 0" if zeros else ""
    return Figure(
        _TITLE,
        abridgement=Abridgement(range(len(rows[0]), len(shown)), said, _EXPANDED),
        table=_with_estimates(table, reported(fit)) if fit.parameters else table,
        remark=joined(remarks),
        explanation=" ".join(sentences),
    )


def _digits(fit: FittedModel, original: Floats) -> int | None:
    """Return the digits with which the estimates still add up to the curve, or None if too many.

    Powers of an input that is far from 0, such as a year, nearly cancel.
    """
    size = sum(block.cancellation(part) for block, part in fit.design.split(original))
    excess = size / spread if (spread := math.sqrt(fit.null_error)) else 0.0
    if not excess < 10.0 ** (_MOST_DIGITS - 3):
        return None
    return max(_DIGITS, 3 + math.ceil(math.log10(excess or 1.0)))


def _ratio_entries(ratios: dict[str, Floats], rows: slice | Ints) -> list[Entries]:
    """A ratio that is near 1 gets the digits that show how near."""
    if not ratios:
        return []
    gaps = np.nan_to_num(np.abs(next(iter(ratios.values()))[rows] - 1), nan=1.0)
    digits = [3 if not 0 < gap < 0.1 else min(2 - math.floor(math.log10(gap)), 10) for gap in gaps]
    return [
        Entries(title, values[rows], digits, is_interval=k > 0)
        for k, (title, values) in enumerate(ratios.items())
    ]


def _spread_columns(spread: Floats) -> list[Entries]:
    ends = zip(TAIL_NAMES, spread[1:], strict=True)
    return [
        Entries("spread (SD)", spread[0], 3, optional=2),
        *(Entries(f"refits {end}", values, 3, is_interval=True) for end, values in ends),
    ]


def _about_spread(fit: FittedModel, refits: Refits | None) -> list[str]:
    samples = f"{len(refits or ()) or REPEATS} bootstrap samples"
    sentences = [inference.why_not_classical(fit) or "", f"The spread is over {samples} instead."]
    if undetermined(fit).any():
        sentences[1] = f"Those that the data do determine have a spread over {samples}."
    if fit.design.pooled and (refits is None or shared_errors(fit)):
        return [
            "The shared curve's spread and interval come from leaving out each group in turn.",
            f"A departure's spread is over {samples}, and leaves out the penalty's bias.",
        ]
    if not fit.is_unpenalized:
        sentences.append("It leaves out the bias, so it is not a confidence interval.")
    if fit.fitted_parameters:
        sentences.append("The parameters are held in those.")
    return sentences


def _with_estimates(table: tuple[Entries, ...], estimates: list[Estimate]) -> tuple[Entries, ...]:
    """Named parameters and quantities follow the terms. They have no t test."""
    value, error, low, high = np.array([estimate[1:5] for estimate in estimates], float).T
    numbers = {"estimate": value} | {c.title: error for c in table if c.title.endswith(" error")}
    numbers |= dict(zip(TAIL_NAMES, (low, high), strict=True))

    def extended(column: Entries) -> Entries:
        if isinstance(column.values, np.ndarray):
            more = numbers.get(column.title, np.full(len(estimates), np.nan))
            digits = column.digits
            digits = digits if isinstance(digits, int) else [*digits, *[_DIGITS] * len(estimates)]
            return replace(column, values=np.append(column.values, more), digits=digits)
        words = [estimate.label if column.title == "term" else "" for estimate in estimates]
        labels = column.labels and [*column.labels, *words]
        return replace(column, values=[*column.values, *words], labels=labels)

    return tuple(map(extended, table))


def _statistics(scene: Scene) -> list[str]:
    fit, parts = scene.fit, []
    if chi := fit.goodness_of_fit():
        parts.append(str(chi))
        if chi.p is not None:
            parts.append(f"p {'= ' + format_number(chi.p, 2) if chi.p else TINY_P}")
    elif (adjusted := f_tests.adjusted_r_squared(fit)) is not None and not fit.is_exact:
        parts.append(f"Residual SD {format_number(math.sqrt(fit.noise_variance), 4)}")
        parts.append(f"adjusted R² {adjusted:.3f}".replace("-", "−"))
    elif fit.likelihood.link:
        parts.append(f"Deviance {format_number(fit.deviance, 5)}")
        if fit.noise_variance > 1:
            parts.append(f"dispersion φ = {format_number(fit.noise_variance)}")
    if fit.sample.in_order is not None and not fit.is_exact:
        serial = neighbours(scene, live_rows=300)
        parts.append(f"Durbin–Watson {format_number(serial.durbin_watson) if serial else '…'}")
    return [*([f"{', '.join(parts)}."] if parts else []), *headline_tests(fit)]


def _order(scene: Scene) -> Ints:
    """Return the order that the look asks for. The intercept is 0, and comes first."""
    sizes = np.append(np.inf, scene.fit.scaled_coefficients)
    return largest_first(sizes) if scene.look.by_size else np.arange(len(sizes))


def spread_figure(scene: Scene) -> Figure:
    fit = scene.fit
    require_terms(fit)
    values, refits = fit.scaled_coefficients, _bootstrap(scene, insist=True)
    positions, size = term_positions(len(values)), dot_size(len(values))
    ends = refits.spread(fit, original=False)[1:] if refits else values[None]
    x, y = term_axis(fit, original=False), stem_axis(fit, np.vstack([ends, values]), original=False)
    marks: list[Mark] = []
    if refits:
        (low, high), label = y.place(ends), f"middle {LEVEL:.0%} of refits"
        marks.append(Bars(positions, low, high, size / 2, ink="term", label=label, layer="refits"))
    marks.append(_per_term(scene, y.place(values), values, size, units_of(fit, False), "fitted"))
    marks += largest_named(fit.design.labels, positions, y.place(values), x, scene.zoom)
    remark = _so_far(refits)
    if undetermined(fit).any():
        remark = "none where the data do not determine β"
    figure = plain_stems("Bootstrap spread", fit, y, marks, remark)
    return replace(figure, awaiting=() if refits else ("refits",))


def selection_figure(scene: Scene) -> Figure:
    fit = scene.fit
    require_terms(fit)
    if fit.is_unpenalized or not fit.penalty.selects:
        raise NotApplicable(
            "This fit keeps every term. Lasso, Elastic and Subset select among them.",
            Remedy("Use the lasso", {"penalty": "lasso", "lam": None}),
        )
    x, y = term_axis(fit, original=False), Axis("selected in % of refits", -4, 106)
    marks: list[Mark] = [ZERO_LINE]
    if refits := _bootstrap(scene, insist=True):
        share = refits.selected_percent
        positions, size = term_positions(len(share)), dot_size(len(share))
        stems = Bars(positions, 0 * share, share, size / 4, ink="fit")
        heads = _per_term(scene, share, share, size, "% of refits")
        names = largest_named(fit.design.labels, positions, share, x, scene.zoom)
        marks += [replace(mark, layer="refits") for mark in (stems, heads, *names)]
    awaiting = () if refits else ("refits",)
    return Figure("Selection frequency", x, y, tuple(marks), _so_far(refits), awaiting=awaiting)


def _bootstrap(scene: Scene, insist: bool = False) -> Refits | None:
    fit = scene.fit
    if fit.sample.train_count < 3:
        if insist:
            raise NotApplicable("The bootstrap needs at least three rows.")
        return None
    refits = scene.follow(Ensemble.of(fit, fresh=False).study(fit))
    return refits if refits and len(refits) >= FEWEST_FOR_INTERVALS else None


def _per_term(
    scene: Scene, heights: Floats, values: Floats, size: float, units: str, label: str = ""
) -> Points:
    labels, terms = scene.fit.design.labels, np.arange(len(heights))

    def describe(j: int) -> str:
        return f"{labels[j]}\n{format_number(values[j], 4)} ({units})"

    x = term_positions(len(terms))
    return Points(x, heights, size, ink="fit", label=label, terms=terms, describe=describe)


def _so_far(refits: Refits | None) -> str:
    return "" if refits is None else refits.progress("bootstrap sample")
