"""Every coefficient against λ or the subset size. The terms of the current fit stand out."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from regviz.analysis.estimates.coefficients import true_coefficients
from regviz.base.arrays import Floats, Ints, Mask, largest_first
from regviz.base.words import format_number, not_converged
from regviz.figures.core.axes import Axis, padded, shorten, shorten_all
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Beside, Figure, Labels, Line, Mark, Points, Rule
from regviz.figures.core.lines import bundle
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.explore.departures import SHARED, brief_labels, by_colour, own_parts, with_ends
from regviz.figures.explore.stem_axis import scale_remark, stem_axis, yardstick
from regviz.figures.explore.stems import ZERO_LINE, require_terms
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.trace import (
    Trace,
    shown_coefficients,
    shown_labels,
    term_lines,
    trace_of,
    units_of,
)
from regviz.model.fits.fit import FittedModel

_MOST_LINES, _MOST_COLOURED, _MOST_THICK = 200, 30, 12
_MOST_NAMED, _IN_A_CROWD = 8, 6
_LONGEST_NAME = 24
# Shares of the plot: the height of a name, the width of a letter, and the gap beside a name.
_LINE_HEIGHT, _LETTER, _INDENT = 0.105, 0.0125, 0.025
_FLATTENED = 5


@dataclass(frozen=True, eq=False)
class _Lines:
    """The lines of the `drawn` terms, end to end. `terms` has the term of each vertex."""

    x: Floats
    y: Floats
    terms: Ints
    drawn: Ints
    labels: tuple[str, ...]
    names: tuple[str, ...]
    """The labels as the margin has them."""

    def mark(self, part: Mask, ink: Ink, width: float = 1.0, label: str = "") -> Line:
        x, y, terms = self.x[part], self.y[part], self.terms[part]
        return term_lines(x, y, terms, self.labels, ink, width, label)

    def of(self, terms: Ints) -> Mask:
        is_wanted = np.zeros(len(self.labels), bool)
        is_wanted[terms] = True
        return np.asarray(is_wanted[self.terms])


def path_figure(scene: Scene) -> Figure:
    fit, look, original = scene.fit, scene.look, scene.look.original_units
    require_terms(fit)
    trace, linear = trace_of(scene), look.style_of("path").y.scale == "linear"
    key = (path_figure, trace.extent, trace.axis.high, original, look.term, look.hide_truth, linear)
    x, y, lines, steady, remark = cached(
        trace.fits.lifetime, key, lambda: _steady(scene, trace, linear)
    )
    marker, values = trace.marker(fit), shown_coefficients(fit, original)
    labels, units = lines.labels, units_of(fit, original)
    alive = lines.drawn[values[lines.drawn] != 0]
    alive = alive[largest_first(values[alive])]
    dots = Points(
        np.full(len(alive), marker.position),
        y.place(values[alive]),
        6.0 if len(alive) <= _MOST_COLOURED else 3.5,
        ink="fit",
        terms=alive,
        describe=lambda i: f"{labels[alive[i]]}\n{format_number(values[alive[i]], 4)} ({units})",
    )
    marks = [*steady]
    if trace.fits.penalty.selects:
        marks.append(_coloured(lines, alive, fit.design.names, look.term))
    if len(named := np.sort(alive[: _MOST_NAMED if len(alive) <= _MOST_NAMED else _IN_A_CROWD])):
        marks += cached(lines, (_names, named.tobytes()), lambda: _names(lines, named, trace, y))
    marks += [*_least_error(scene, trace), marker, dots]
    if not trace.fits.holds_fit:
        remark = f"{fit.penalty.title_under(fit.likelihood).lower()} is the λ = 0 end of ridge"
    title = f"{trace.fits.penalty.title} path"
    return Figure(
        title, x, y, tuple(marks), joined([remark, scale_remark(y)]), knobs=(trace.knob, None)
    )


def _coloured(lines: _Lines, alive: Ints, names: tuple[str, ...], selected: str | None) -> Line:
    """Return the lines of the largest terms that are alive. A selected one has its own colour."""
    terms = np.sort([j for j in alive[:_MOST_COLOURED] if names[j] != selected]).astype(np.intp)
    if len(lines.drawn) > _MOST_COLOURED:
        # Among so many, terms come and go at most steps. A steady mark would repaint them all.
        return lines.mark(lines.of(terms), "fit", 1.5 if len(terms) <= _MOST_THICK else 1.0)
    return cached(lines, terms.tobytes(), lambda: lines.mark(lines.of(terms), "fit", 2.0))


def _with_margin(trace: Trace, names: Sequence[str]) -> Axis:
    """Return the axis with room for any of the names, past the end where the fit is largest."""
    x, letters = trace.axis, min(max(map(len, names), default=0), _LONGEST_NAME)
    share = _LETTER * letters + _INDENT
    margin = (x.high - x.low) * share / (1 - share)
    if trace.knob == "lam":
        return replace(x, low=x.low - margin)
    return replace(x, high=x.high + margin, reach=trace.extent)


def _names(lines: _Lines, terms: Ints, trace: Trace, y: Axis) -> list[Mark]:
    """Return the names of these terms in the margin, each tied to the end of its line."""
    is_left, x = trace.knob == "lam", trace.axis
    # Each line ends with its most flexible fit, and then a gap.
    gaps = dict(zip(lines.drawn.tolist(), np.isnan(lines.x).nonzero()[0].tolist(), strict=True))
    last = [gaps[j] - 1 for j in terms.tolist()]
    ends = lines.x[last].tolist()
    end_heights = np.fmax(np.fmin(lines.y[last], y.high), y.low).tolist()
    beside = x.low if is_left else x.high
    heights = spread(end_heights, _LINE_HEIGHT * (y.high - y.low), y.low, y.high)
    along = [at for end in ends for at in (end, beside, np.nan)]
    ties = [at for pair in zip(end_heights, heights, strict=True) for at in (*pair, np.nan)]
    texts = tuple(shorten_all([lines.names[j] for j in terms.tolist()], _LONGEST_NAME))
    side: Beside = "left" if is_left else "right"
    return [
        Line(np.array(along), np.array(ties), 1.0, ink="muted", opacity=0.6, is_leader=True),
        Labels(np.full(len(last), beside), np.array(heights), texts, side, backed=True, ink="fit"),
    ]


def spread(heights: Sequence[float], gap: float, low: float, high: float) -> list[float]:
    """Return heights near these and in their order, `gap` apart and half of it from each end."""
    order = sorted(range(len(heights)), key=heights.__getitem__)
    wanted = [heights[i] - rank * gap for rank, i in enumerate(order)]
    raised, lowered = list(accumulate(wanted, max)), list(accumulate(wanted[::-1], min))[::-1]
    moved, highest = list(heights), high - gap * (len(heights) - 0.5)
    for rank, i in enumerate(order):
        # The mean of pushing the crowded ones up and pushing them down.
        even = (raised[rank] + lowered[rank]) / 2
        moved[i] = min(max(even, low + gap / 2), highest) + rank * gap
    return moved


def _least_error(scene: Scene, trace: Trace) -> list[Mark]:
    """How much to pool is the whole question, so its answer is marked here too."""
    if not scene.fit.design.pooled or trace.fits.cv_obstacle:
        return []
    values = trace.fits.grid(trace.extent)
    result = scene.follow(trace.fits.cv_study(values))
    if result is None or result.done < result.total or not np.isfinite(result.mean).any():
        return []
    at = trace.axis.at(float(values[np.nanargmin(result.mean)]))
    return [Rule(at, width=1.6, dash="dashed", ink="cv", label="least CV error")]


def _steady(scene: Scene, trace: Trace, linear: bool) -> tuple[Axis, Axis, _Lines, list[Mark], str]:
    """Return what the marker does not change: the axes, the lines, their marks and a remark."""
    fit, original, x = scene.fit, scene.look.original_units, trace.axis
    values, coefficients = trace.coefficients(original)
    y, along = stem_axis(fit, coefficients, original, linear=linear), x.place(values)
    is_finite = np.isfinite(coefficients)
    sizes = np.where(is_finite, np.abs(coefficients), 0.0)
    if y.scale == "asinh" and trace.knob == "lam" and trace.fits.penalty.selects:
        y = _spread_for_sparse_fits(y, sizes.max(axis=1), along > (x.low + x.high) / 2)
    ends = [end(coefficients, initial=0.0, where=is_finite) for end in (np.min, np.max)]
    lowest, highest = y.place(np.array(ends)).tolist()
    low, high = padded(lowest, highest, 0.1)
    y = replace(y, low=low, high=high, calm=None)
    peaks, names = sizes.max(axis=0), fit.design.names
    moving = largest_first(peaks)[: np.count_nonzero(peaks)]
    drawn = moving[:_MOST_LINES]
    chosen = names.index(scene.look.term) if scene.look.term in names else -1
    if chosen >= 0 and chosen not in drawn:
        drawn = np.append(drawn, chosen)
    xs, ys, which = bundle(along, y.place(coefficients[:, drawn].T), y.high - y.low)
    labels = shown_labels(fit, original)
    brief = brief_labels(fit, original) if fit.design.pooled else labels
    lines = _Lines(xs, ys, drawn[which], drawn, labels, brief)
    bands = yardstick(fit, original, y, (x.low, x.high))
    # A band that fills the plot would only tint it.
    marks: list[Mark] = [replace(b, label="") for b in bands if b.y.max() < max(-low, high)]
    marks.append(ZERO_LINE)
    true = None if scene.look.hide_truth else true_coefficients(fit, original)
    if true is not None and (real := true[lines.terms] != 0).any():
        marks.append(replace(lines.mark(real, "truth", 4.0, "true terms"), opacity=0.25))
    every = np.ones(len(xs), bool)
    if fit.design.pooled:
        marks += _pooled(fit, lines)
    elif trace.fits.penalty.selects:
        marks.append(replace(lines.mark(every, "term"), opacity=0.35))
    elif len(drawn) <= _MOST_THICK:
        # Every term is in every fit.
        marks.append(lines.mark(every, "fit", 1.5))
    else:
        marks.append(replace(lines.mark(every, "fit"), opacity=0.4))
    if chosen >= 0:
        label = shorten(lines.labels[chosen])
        marks.append(lines.mark(lines.terms == chosen, "selected", 2.6, label))
    x = with_ends(fit, _with_margin(trace, [brief[j] for j in drawn.tolist()]))
    is_cut = len(moving) > _MOST_LINES
    cut = f"the {_MOST_LINES} largest of {len(moving):,} terms" if is_cut else ""
    return (
        x,
        y,
        lines,
        marks,
        joined([cut, not_converged(np.isnan(coefficients).all(axis=1).sum())]),
    )


def _spread_for_sparse_fits(y: Axis, sizes: Floats, is_sparse: Mask) -> Axis:
    """Turn logarithmic sooner if the fits at a small λ would otherwise flatten the rest."""
    sparse = statistics.median(sizes[is_sparse].tolist() or [0.0])
    is_flattened = 0 < _FLATTENED * sparse < sizes.max(initial=0.0)
    return replace(y, knee=min(y.knee, float(f"{sparse / 2:.2g}"))) if is_flattened else y


def _pooled(fit: FittedModel, lines: _Lines) -> list[Mark]:
    offsets, *products = own_parts(fit)
    marks: list[Mark] = [
        replace(lines.mark(lines.of(terms), ink), dash="dotted")
        for ink, terms in by_colour(fit, products)
    ]
    marks += [lines.mark(lines.of(terms), ink, 1.3) for ink, terms in by_colour(fit, [offsets])]
    if (shared := np.isin(lines.terms, fit.design.shared)).any():
        marks.append(lines.mark(shared, "fit", 2.2, SHARED))
    # These are for the legend alone, because the lines have the colours of their groups.
    none = np.empty(0)
    marks.append(Line(none, none, 1.3, ink="term", label="offsets"))
    if products:
        marks.append(Line(none, none, 1.0, "dotted", ink="term", label="other departures"))
    return marks
