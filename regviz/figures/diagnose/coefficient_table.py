"""How sure the coefficients are: tests for least squares, and the bootstrap for the rest."""

import math
from dataclasses import replace

import numpy as np

from regviz.analysis.diagnostics import f_tests, inference
from regviz.analysis.diagnostics.error_bars import chi_squared
from regviz.analysis.diagnostics.inference import LEVEL, TAILS
from regviz.analysis.parameters.estimates import Estimate, reported
from regviz.analysis.resampling.refits import (
    FEWEST_FOR_INTERVALS,
    REPEATS,
    Ensemble,
    Refits,
    undetermined,
)
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy
from regviz.base.words import counted, format_number, so_far
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Bars, Entries, Figure, Mark, Points
from regviz.figures.core.scene import Scene
from regviz.figures.core.summary import target_in_brief
from regviz.figures.core.trace import covering_axis, term_caveat, units_of
from regviz.figures.diagnose.autocorrelation_plot import neighbours
from regviz.figures.diagnose.significance import TINY_P, f_test_table, headline_tests
from regviz.figures.explore.stems import (
    ZERO_LINE,
    dot_size,
    require_terms,
    term_axis,
    term_positions,
)
from regviz.figures.explore.term_names import largest_named

_ENDS = tuple(f"{100 * tail:g}%" for tail in TAILS)
_TITLE = "Coefficient table"


def coefficient_table(scene: Scene) -> Figure:
    fit = scene.fit
    if scene.look.f_tests and fit.is_least_squares:
        return f_test_table(fit)
    # In an exact fit, the rounding that refinement removes is all that some numbers hold.
    skip, refined = int(not fit.problem.intercept), fit.is_exact or not scene.on_screen
    terms = Entries("term", ("(intercept)", *fit.design.original_names)[skip:])
    estimate = Entries("estimate", (fit.original if refined else fit.original_unrefined)[skip:], 5)
    remark = "original units" if fit.sample.power == 1 else f"for {target_in_brief(fit)}"
    if (reason := inference.why_not_classical(fit)) is None:
        tests, sentences = inference.coefficient_tests(fit, refined), []
        columns = [
            Entries("HC3 error" if fit.sandwich else "std. error", tests.std_error[skip:]),
            Entries(inference.statistic(fit), tests.t[skip:], 3),
            Entries("p", tests.p[skip:], 2, zero=TINY_P),
            Entries(_ENDS[0], tests.low[skip:]),
            Entries(_ENDS[1], tests.high[skip:]),
        ]
        from_scatter = f"; t on {format_number(fit.residual_df, 7)} degrees of freedom"
        remark += from_scatter if fit.sample.sigma is None else "; errors from the stated σ"
    else:
        spread = np.full((4, len(fit.design.names) + 1), np.nan)
        if (refits := _bootstrap(scene)) is not None:
            spread[:, 1:] = np.vstack([refits.selected_percent, refits.spread(fit, original=True)])
        repeats = len(refits or ()) or REPEATS
        sentences = [reason, f"The spread is over {repeats} bootstrap samples instead."]
        if undetermined(fit).any():
            sentences[1] = (
                f"Those that the data do determine have a spread over {repeats} bootstrap samples."
            )
        if not fit.is_least_squares:
            sentences.append("It leaves out the bias, so it is not a confidence interval.")
        sentences += ["The parameters are held in those."] * bool(fit.fitted_parameters)
        titles = ("selected %", "spread (SD)", *(f"refits {end}" for end in _ENDS))
        columns = [Entries(t, v[skip:], 3) for t, v in zip(titles, spread, strict=True)]
        columns = columns[fit.is_least_squares or fit.design.pooled :]
    if fit.design.pooled:
        shared = len(fit.design.shared) + 1
        parts = ["shared"] * shared + ["departure"] * (len(fit.design.names) + 1 - shared)
        columns.insert(0, Entries("part", parts[skip:]))
    sentences = [*_statistics(scene), *sentences]
    if fit.problem.standardize or fit.design.maps_inputs:
        # The plots beside the table show this form, so both numbers stand under the one name.
        title, caveat = units_of(fit, original=False), term_caveat(fit, original=False)
        columns.append(Entries(title, np.append(np.nan, fit.scaled_coefficients)[skip:], 3))
        if caveat:
            sentences.append(f"“{title}” is the coefficient that is plotted, with the {caveat}.")
        if caveat and not fit.is_least_squares:
            sentences.append("“selected %” is of that term too.")
    table, hidden = _arranged(scene, (terms, estimate, *columns))
    table = _with_estimates(table, reported(fit)) if fit.parameters else table
    remark += f"; {counted(hidden, 'zero')} hidden" if hidden else ""
    return Figure(_TITLE, table=table, remark=remark, explanation=" ".join(sentences))


def _with_estimates(table: tuple[Entries, ...], found: list[Estimate]) -> tuple[Entries, ...]:
    """Named parameters and quantities follow the terms. They have no t test."""
    value, error, low, high = np.array([own[1:5] for own in found], float).T
    numbers = {"estimate": value, "std. error": error, "HC3 error": error}
    numbers |= dict(zip(_ENDS, (low, high), strict=True))

    def extended(column: Entries) -> Entries:
        if isinstance(column.values, np.ndarray):
            more = numbers.get(column.title, np.full(len(found), np.nan))
            return replace(column, values=np.append(column.values, more))
        words = [own.label if column.title == "term" else "" for own in found]
        return replace(column, values=[*column.values, *words])

    return tuple(map(extended, table))


def _statistics(scene: Scene) -> list[str]:
    fit, parts = scene.fit, []
    if chi := chi_squared(fit):
        parts.append(str(chi))
        if chi.p is not None:
            parts.append(f"p {'= ' + format_number(chi.p, 2) if chi.p else TINY_P}")
    elif (adjusted := f_tests.adjusted_r_squared(fit)) is not None and not fit.is_exact:
        parts.append(f"Residual SD {format_number(math.sqrt(inference.noise_variance(fit)), 4)}")
        parts.append(f"adjusted R² {adjusted:.3f}".replace("-", "−"))
    if fit.sample.in_order is not None and not fit.is_exact:
        found = neighbours(scene, live_rows=300)
        parts.append(f"Durbin–Watson {format_number(found.durbin_watson) if found else '…'}")
    return [*([f"{', '.join(parts)}."] if parts else []), *headline_tests(fit)]


def _arranged(scene: Scene, table: tuple[Entries, ...]) -> tuple[tuple[Entries, ...], int]:
    """The rows that the look asks for, in its order, and how many are hidden."""
    fit, look = scene.fit, scene.look
    skip = int(not fit.problem.intercept)
    sizes = np.append(np.inf, np.abs(fit.scaled_coefficients))[skip:]
    rows = np.argsort(-sizes, kind="stable") if look.by_size else np.arange(len(sizes))
    if look.hide_zeros and fit.penalty.selects:
        # A power that is not selected may still have a coefficient in original units.
        rows = rows[((sizes != 0) | (fit.original_unrefined[skip:] != 0))[rows]]

    def chosen(column: Entries) -> Entries:
        values = column.values
        kept = values[rows] if isinstance(values, np.ndarray) else [values[j] for j in rows]
        return replace(column, values=kept)

    return tuple(map(chosen, table)), len(sizes) - len(rows)


def spread_figure(scene: Scene) -> Figure:
    fit = scene.fit
    require_terms(fit)
    x, values = term_axis(fit, original=False), fit.scaled_coefficients
    positions, refits = term_positions(len(values)), _bootstrap(scene, insist=True)
    ends = refits.spread(fit, original=False)[1:] if refits else values[None]
    y = covering_axis(fit, np.vstack([ends, values]), original=False)
    size = dot_size(len(values))
    marks: list[Mark] = [ZERO_LINE]
    if refits:
        label = f"middle {LEVEL:.0%} of refits"
        marks.append(
            Bars(
                positions,
                y.place(ends[0]),
                y.place(ends[1]),
                size / 2,
                ink="term",
                label=label,
                layer="refits",
            )
        )
    marks.append(_per_term(scene, y.place(values), values, size, units_of(fit, False), "fitted"))
    marks += largest_named(fit.design.labels, positions, y.place(values), x, scene.zoom)
    return Figure(
        "Bootstrap spread",
        x,
        y,
        tuple(marks),
        "none where the data do not determine β" if undetermined(fit).any() else _so_far(refits),
        awaiting=() if refits else ("refits",),
    )


def selection_figure(scene: Scene) -> Figure:
    fit = scene.fit
    require_terms(fit)
    if fit.is_least_squares or not fit.penalty.selects:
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
    return Figure(
        "Selection frequency",
        x,
        y,
        tuple(marks),
        _so_far(refits),
        awaiting=() if refits else ("refits",),
    )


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
    return Points(
        term_positions(len(terms)),
        heights,
        size,
        ink="fit",
        label=label,
        terms=terms,
        describe=lambda j: f"{labels[j]}\n{format_number(values[j], 4)} ({units})",
    )


def _so_far(refits: Refits | None) -> str:
    return "" if refits is None else so_far(len(refits), REPEATS, "bootstrap sample")
