"""Every coefficient against λ, or against the subset size."""

from dataclasses import replace

import numpy as np

from regviz.analysis.diagnostics.coefficients import true_coefficients
from regviz.analysis.selection import curves, validation
from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.words import format_number
from regviz.figures.core.axes import Axis, shorten, shorten_all
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Figure, Labels, Line, Mark, Points, Rule
from regviz.figures.core.lines import bundle
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.core.trace import (
    Trace,
    shown_coefficients,
    shown_labels,
    trace_of,
    units_of,
)
from regviz.figures.curves.remarks import joined
from regviz.figures.explore.coefficient_axes import coefficient_axis
from regviz.figures.explore.departures import SHARED, brief_labels, by_colour, parts_of, with_ends
from regviz.figures.explore.stems import LOG_BOTH_WAYS, ZERO_LINE, require_terms

_MOST_LINES = 200
_MOST_NAMED = 12


def path_figure(scene: Scene) -> Figure:
    fit, original = scene.fit, scene.look.original_units
    require_terms(fit)
    trace = trace_of(scene)
    y = coefficient_axis(scene, "path")
    key = (path_figure, trace.extent, original, scene.look.term, scene.look.hide_truth, y)
    lines, drawn, remark = cached(trace.path, key, lambda: _lines(scene, trace, y))
    marker, values = trace.marker(fit), shown_coefficients(fit, original)
    labels = shown_labels(fit, original)
    units = units_of(fit, original)
    active = drawn[values[drawn] != 0]
    dots = Points(
        np.full(len(active), marker.position),
        y.place(values[active]),
        6.0 if len(drawn) <= 40 else 3.5,
        ink="fit",
        terms=active,
        describe=lambda i: f"{labels[active[i]]}\n{format_number(values[active[i]], 4)} ({units})",
    )
    if trace.path is not fit.path:
        remark = "least squares is the λ = 0 end of ridge"
    remark = joined([remark, LOG_BOTH_WAYS * (y.scale == "asinh")])
    title = f"{trace.path.penalty.title} path"
    marks = (*lines, *_least_error(scene, trace), marker, dots)
    return Figure(title, with_ends(fit, trace.axis), y, marks, remark, knobs=(trace.knob, None))


def _least_error(scene: Scene, trace: Trace) -> list[Mark]:
    """How much to pool is the whole question, so its answer is marked here too."""
    fit, path = scene.fit, trace.path
    if not fit.design.pooled or validation.obstacle(fit.reduced, path):
        return []
    values = path.grid(trace.extent)
    result = scene.follow(curves.path_validation(fit.reduced, path, values))
    if result is None or result.done < result.total or not np.isfinite(result.mean).any():
        return []
    at = trace.axis.at(float(values[np.nanargmin(result.mean)]))
    return [Rule(at, width=1.6, dash="dashed", ink="cv", label="least CV error")]


def _lines(scene: Scene, trace: Trace, y: Axis) -> tuple[list[Mark], Ints, str]:
    fit, original = scene.fit, scene.look.original_units
    names = fit.design.names
    labels = shown_labels(fit, original)
    values, coefficients = trace.coefficients(original)
    peaks = np.abs(np.nan_to_num(coefficients)).max(axis=0)
    moving = np.argsort(-peaks, kind="stable")[: np.count_nonzero(peaks)]
    drawn = moving[:_MOST_LINES]
    chosen = names.index(scene.look.term) if scene.look.term in names else -1
    if chosen >= 0 and chosen not in drawn:
        drawn = np.append(drawn, chosen)
    positions, heights = trace.axis.place(values), y.place(coefficients[:, drawn].T)
    xs, ys, which = bundle(positions, heights, y.high - y.low)
    terms, few = drawn[which], len(drawn) <= 40

    def line(part: Mask, ink: Ink, width: float = 1.0, label: str = "") -> Line:
        own = terms[part]
        return Line(
            xs[part],
            ys[part],
            width,
            ink=ink,
            label=label,
            opacity=0.6 if ink == "term" and not few else 1.0,
            terms=own,
            describe=lambda i: labels[own[i]],
        )

    true = None if scene.look.hide_truth else true_coefficients(fit, original)
    real = np.zeros(len(terms), bool) if true is None else true[terms] != 0
    marks: list[Mark] = [ZERO_LINE]
    if fit.design.pooled:
        offsets, *products = parts_of(fit)
        for ink, own in by_colour(fit, products):
            marks.append(replace(line(np.isin(terms, own), ink), dash="dotted"))
        marks += [line(np.isin(terms, own), ink, 1.3) for ink, own in by_colour(fit, [offsets])]
        if (shared := terms < len(fit.design.shared)).any():
            marks.append(line(shared, "fit", 2.2, SHARED))
        marks += _keys(bool(products))
    else:
        marks.append(line(~real, "term"))
    if real.any():
        marks.append(line(real, "truth", label="true terms"))
    if chosen >= 0:
        marks.append(line(terms == chosen, "selected", 2.6, shorten(labels[chosen])))
    # A line that leaves the plot is named where it is still inside.
    inside = (heights > y.low) & (heights < y.high - 0.1 * (y.high - y.low))
    sizes = np.abs(np.nan_to_num(heights))
    named, at = _where_to_name(sizes, trace, few or fit.design.pooled)
    if (cut := (heights[named, at] < y.low) | (heights[named, at] > y.high)).any():
        at[cut] = (sizes * inside)[named[cut]].argmax(axis=1)
    named, at = (part[: _MOST_NAMED if few else 6] for part in (named, at))
    brief = brief_labels(fit, original) if fit.design.pooled else labels
    texts = tuple(shorten_all([brief[j] for j in drawn[named]]))
    marks.append(Labels(positions[at], heights[named, at], texts, ink="muted"))
    remark = (
        f"the {_MOST_LINES} largest of {len(moving):,} terms" if len(moving) > _MOST_LINES else ""
    )
    return marks, drawn, remark


def _keys(with_products: bool) -> list[Mark]:
    """For the legend alone, because the lines have the colours of their groups."""
    none = np.empty(0)
    keys: list[Mark] = [
        Line(none, none, 1.3, ink="term", label="offsets"),
        Line(none, none, 1.0, "dotted", ink="term", label="other departures"),
    ]
    return keys[: 1 + with_products]


def _where_to_name(sizes: Floats, trace: Trace, at_end: bool) -> tuple[Ints, Ints]:
    """The lines, the most important first, and the point at which to name each."""
    points = sizes.shape[1]
    if at_end:
        # At the flexible end the lines are furthest apart.
        at = np.full(len(sizes), points - 1 - (points // 8 if trace.knob == "size" else 0))
    else:
        # There a crowd of terms only fits noise. Those that matter are large in the simpler fits.
        at = sizes[:, : points // 2 + 1].argmax(axis=1)
    named = np.argsort(-sizes[np.arange(len(at)), at], kind="stable")
    return named, at[named]
