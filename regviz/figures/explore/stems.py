"""The coefficients as stems: upright, or on their side so that long names have room."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from regviz.analysis.estimates.coefficients import (
    ordinary_sizes,
    selection_score,
    true_coefficients,
)
from regviz.analysis.hand_fit import Guess, HandFit
from regviz.base.arrays import Floats, Ints, largest_first
from regviz.base.errors import NotApplicable
from regviz.base.words import format_number
from regviz.figures.core.axes import Axis, shorten
from regviz.figures.core.description import (
    Bars,
    Beside,
    Box,
    Drag,
    Figure,
    Labels,
    Line,
    Mark,
    Points,
    Rule,
    Shape,
)
from regviz.figures.core.scene import Scene
from regviz.figures.core.styles import AxisStyle
from regviz.figures.core.theme import Ink
from regviz.figures.curves.by_hand import HAND, SNAP, hand_fit, scores
from regviz.figures.explore.departures import brief_labels, in_sections, pooled_stems, unpooled
from regviz.figures.explore.stem_axis import scale_remark, stem_axis, yardstick
from regviz.figures.explore.term_names import (
    MANY_TERMS,
    describe_term,
    largest_named,
    numbered_family,
    survivors_named,
)
from regviz.figures.layout.folding import ROW_MARGIN
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.trace import (
    shown_coefficients,
    shown_labels,
    term_caveat,
    units_of,
)
from regviz.model.fits.fit import FittedModel

ZERO_LINE = Rule(0.0, upright=False, ink="muted", opacity=0.5)
UPRIGHT_ZERO_LINE = Rule(0.0, ink="muted", opacity=0.5)
# A model of up to so many terms keeps a row for each, so that a term is seen to drop in its place.
_FEW_TERMS = 10
_LONG_NAME, _LETTERS_ACROSS, _LONGEST_NAME = 8, 60, 80
_MOST_NAMED = 200


def require_terms(fit: FittedModel) -> None:
    if not fit.design.names:
        advice = "Enlarge the basis" if fit.settings.features.inputs else "Choose an input"
        raise NotApplicable(f"The model is only a constant. {advice}.")


def stems_figure(scene: Scene) -> Figure:
    fit, look = scene.fit, scene.look
    require_terms(fit)
    hand = hand_fit(scene)
    # A hand moves the coefficients that are penalised, of which each changes one term.
    original = look.original_units and hand is None
    values, pooled = shown_coefficients(fit, original), fit.design.pooled
    x, y = term_axis(fit, original), _value_axis(scene, original, hand)
    filled = np.count_nonzero(values)
    expanded = f"{fit.nonzero} selected terms expand to {filled}" if filled != fit.nonzero else ""
    remark = joined((expanded, "" if look.hide_truth else selection_counts(fit), scale_remark(y)))
    # A hand needs a fixed place for every term, and a style may have been chosen for upright stems.
    style = look.style_of("coefficients")
    is_styled = not style.x.on(x.label) == style.y.on(y.label) == AxisStyle()
    if _has_long_names(fit) and hand is None and not is_styled:
        return _sideways_figure(scene, y, remark)
    count = len(values)
    positions, dividers = term_positions(count), list[Mark]()
    if pooled and not look.by_size:
        x, positions, dividers = in_sections(fit, original, x)
    if look.by_size:
        order = largest_first(values)
        positions[order] = positions.copy()
        names, label = tuple(x.names[j] for j in order), _term_label(fit, original)
        x = replace(x, label=f"{label}, largest first", names=names, numbering=None)
    band = yardstick(fit, original, y, (x.low, x.high), tuple(np.argsort(positions).tolist()))
    marks: list[Mark] = [*band, ZERO_LINE, *dividers]
    in_view = count if scene.zoom is None else min(count, scene.zoom.right - scene.zoom.left)
    if pooled:
        marks += pooled_stems(fit, original, positions, y)
    else:
        marks += stem_marks(fit, original, positions, y, in_view, with_truth=not look.hide_truth)
    labels, heights = (brief_labels if pooled else shown_labels)(fit, original), y.place(values)
    if filled < count and filled <= MANY_TERMS and not pooled:
        marks += survivors_named(labels, positions, heights, scene.zoom or Box.of(x, y))
    elif pooled or len(fit.features.inputs) > 1:
        marks += largest_named(labels, positions, heights, x, scene.zoom, 4 if pooled else 8)
    if look.term in fit.design.names:
        j = [fit.design.names.index(look.term)]
        marks.append(Points(positions[j], heights[j], 15, "ring", ink="selected"))
    figure = Figure("Coefficients", x, y, tuple(marks), remark)
    return figure if hand is None else _with_hand(figure, hand, positions)


def _value_axis(scene: Scene, original: bool, hand: HandFit | None) -> Axis:
    fit, style = scene.fit, scene.look.style_of("coefficients")
    values, label = shown_coefficients(fit, original), f"β ({units_of(fit, original)})"
    linear = "linear" in (
        style.y.on(label).scale,
        style.x.scale if style.x.measures == label else None,
    )
    if hand is not None:
        # A hand must be able to go too far, and the axis must hold still under it.
        ordinary = np.median(ordinary_sizes(fit, original)) / 2
        reach = np.concatenate([1.3 * values, hand.scaled, [ordinary]])
        axis = stem_axis(fit, reach, original, linear=linear)
        heights = axis.place(hand.scaled)
        return replace(axis, calm=None, covers=(float(heights.min()), float(heights.max())))
    also = None if scene.look.hide_truth else true_coefficients(fit, original)
    if fit.design.pooled:
        also = unpooled(fit, original)
    return stem_axis(fit, values, original, also, linear)


def _with_hand(figure: Figure, hand: HandFit, positions: Floats) -> Figure:
    """The hand's stems stand just beside the best ones. A drag moves the nearest."""
    design, y, (by_hand, best) = hand.fit.design, figure.y, scores(hand)
    at, heights = positions + 0.12, y.place(hand.scaled)
    size, width = (10.0, 2.4) if len(at) <= 32 else (5.0, 1.0)

    def describe(j: int) -> str:
        return f"{design.labels[j]}\nby hand: {format_number(hand.scaled[j], 4)}"

    def grab(x: float, _: float) -> Drag:
        name = design.names[int(np.abs(at - x).argmin())]

        def drag(_: float, height: float) -> dict[str, Guess]:
            near_zero = abs(height) < SNAP * (y.high - y.low)
            value = 0.0 if near_zero else float(y.values(np.array([height]))[0])
            return {"guess": hand.guess(others={name: value})}

        return drag

    marks = (
        *(replace(mark, label=best) if mark.label == "fitted" else mark for mark in figure.marks),
        Bars(at, np.zeros(len(at)), heights, width, ink=HAND),
        Points(
            at, heights, size, ink=HAND, label=by_hand, describe=describe, terms=np.arange(len(at))
        ),
    )
    return replace(figure, marks=marks, grab=grab, hint="drag a stem")


def term_positions(count: int) -> Floats:
    return np.arange(1.0, count + 1)


def dot_size(count: int) -> float:
    """For a plain row of this many dots."""
    return 7.0 if count <= 40 else 4.0


def term_axis(fit: FittedModel, original: bool, margin: float = 0.015) -> Axis:
    labels = shown_labels(fit, original)
    count = len(labels)
    room = max(0.6, margin * count)
    label, family = _term_label(fit, original), numbered_family(labels)
    if family:
        ends = labels[family.first - 1], labels[family.first + len(family.numbers) - 2]
        label += f", {shorten(ends[0])} to {shorten(ends[1])}"
    low, high = 1 - room, max(count, 1) + room
    return Axis(label, low, high, "integer", names=labels, numbering=family, subject=count)


def _term_label(fit: FittedModel, original: bool) -> str:
    return f"term ({caveat})" if (caveat := term_caveat(fit, original)) else "term"


def stem_marks(
    fit: FittedModel,
    original: bool,
    positions: Floats,
    y: Axis,
    in_view: float,
    ink: Ink = "fit",
    with_truth: bool = True,
) -> list[Mark]:
    values = shown_coefficients(fit, original)
    true = true_coefficients(fit, original) if with_truth else None
    size, width = (8.0, 2.0) if in_view <= 32 else (5.0, 1.0) if in_view <= 130 else (3.0, 1.0)
    heights, active = y.place(values), np.flatnonzero(values)
    # A few survivors among many zeros have room to be bold.
    is_bold = len(active) <= MANY_TERMS and in_view <= len(values)
    head, width = (max(size, 6.0), max(width, 1.6)) if is_bold else (size, width)
    # Thousands of zeros overlap into a line, which far fewer draw just as well.
    zeros = np.flatnonzero(values == 0)[:: int(in_view // 1000) + 1]
    hover, feet = partial(describe_term, fit, original, true), np.zeros(len(active))
    marks: list[Mark] = [
        Bars(positions[active], feet, heights[active], width, ink=ink, terms=active),
        _heads(positions, heights, zeros, size - 1, "term", hover),
        _heads(positions, heights, active, head, ink, hover),
    ]
    if true is not None:
        real = np.flatnonzero(true)
        at = positions[real], y.place(true[real])
        length = 2 * size if size > 5 else size + 1
        marks.append(Points(*at, length, "dash", ink="truth", label="truth"))
    return marks


def _heads(
    x: Floats, y: Floats, terms: Ints, size: float, ink: Ink, hover: Callable[[int], str]
) -> Points:
    """Return the tips of the stems of these terms. The ink "term" is for those that are 0."""
    shape: Shape = "ring" if ink == "term" else "circle"
    label = ("zero" if ink == "term" else "fitted") if len(terms) else ""

    def describe(i: int) -> str:
        return hover(terms[i])

    at = x[terms], y[terms]
    return Points(*at, size, shape, ink=ink, label=label, describe=describe, terms=terms)


def plain_stems(
    title: str, fit: FittedModel, y: Axis, marks: list[Mark], remark: str = ""
) -> Figure:
    """Return the marks over the terms as penalised, and over their band of ordinary sizes."""
    x = term_axis(fit, original=False)
    band = yardstick(fit, False, y, (x.low, x.high), tuple(range(len(x.names))))
    return Figure(title, x, y, (*band, ZERO_LINE, *marks), joined([remark, scale_remark(y)]))


def selection_counts(fit: FittedModel, brief: bool = False) -> str:
    """Where the truth is known and is sparse in these terms."""
    if (score := selection_score(fit)) is None or (truth := fit.sample.truth) is None:
        return ""
    right, wrong = score
    if brief:
        return f"{right} true, {wrong:,} false"
    return f"keeps {right} of {len(truth.coefficients)} true, {wrong:,} false"


def _has_long_names(fit: FittedModel) -> bool:
    """Return whether the names cannot stand side by side, and their order tells little."""
    design, labels = fit.design, fit.design.labels
    is_curve = len(fit.features.inputs) < 2 and not design.categories
    if design.pooled or is_curve or numbered_family(labels):
        return False
    longest = max(map(len, labels))
    return longest >= _LONG_NAME and longest * len(labels) > _LETTERS_ACROSS


def _sideways_figure(scene: Scene, x: Axis, remark: str) -> Figure:
    """Return the stems along `x`. Each name is written across the zero line from its stem."""
    fit, look, original = scene.fit, scene.look, scene.look.original_units
    values, labels = shown_coefficients(fit, original), shown_labels(fit, original)
    true = None if look.hide_truth else true_coefficients(fit, original)
    is_few = len(values) <= _FEW_TERMS
    order = np.arange(len(values))
    if look.by_size or not is_few:
        order = largest_first(values)
    if not is_few:
        # A true term that was dropped keeps its row.
        order = order[(values[order] != 0) | (False if true is None else true[order] != 0)]
    names, zeros = [labels[j] for j in order], len(values) - len(order)
    if zeros:
        more = f"{zeros:,} more {'is' if zeros == 1 else 'are'} 0"
        names.append(more if len(order) else f"all {zeros:,} are 0")
    rows = len(names) if is_few else max(len(names), _FEW_TERMS - 2)
    y = Axis("term", -rows - ROW_MARGIN, ROW_MARGIN - 1, names=tuple(names), downward=True)
    tips, heights = x.place(values), np.full(len(values), -float(len(names)))
    heights[order] = -np.arange(1.0, len(order) + 1)

    ends, steps = (1 - ROW_MARGIN, rows + ROW_MARGIN), tuple(order.tolist())
    bands = yardstick(fit, original, x, ends, steps)
    marks: list[Mark] = [replace(band, x=band.y, y=-band.x) for band in bands]
    kept = order[values[order] != 0]
    strokes = np.outer(tips[kept], [0, 1, np.nan]).ravel(), heights[kept].repeat(3)
    hover = partial(describe_term, fit, original, true)
    stem_terms = kept.repeat(3)
    marks += [
        UPRIGHT_ZERO_LINE,
        Line(*strokes, 2.0, ink="fit", terms=stem_terms, describe=lambda i: hover(stem_terms[i])),
        _heads(tips, heights, np.flatnonzero(values == 0), 7.0, "term", hover),
        _heads(tips, heights, kept, 8.0, "fit", hover),
    ]
    if true is not None:
        real = np.flatnonzero(true)
        at = x.place(true[real]), heights[real]
        marks.append(Points(*at, 7, "diamond", ink="truth", label="truth", hollow=True))
    signs = np.append(np.sign(np.nan_to_num(values[order])), [0] if zeros else [])[:_MOST_NAMED]
    for sign in (1, -1, 0):
        chosen = np.flatnonzero(signs == sign)
        texts = tuple(shorten(names[row], _LONGEST_NAME) for row in chosen)
        at = np.zeros(len(chosen)), -1 - chosen.astype(np.float64)
        side: Beside = "right" if sign < 0 else "left"
        marks.append(Labels(*at, texts, side, ink="truth" if sign else "muted"))
    if look.term in fit.design.names:
        j = [fit.design.names.index(look.term)]
        marks.append(Points(tips[j], heights[j], 15, "ring", ink="selected"))
    return Figure("Coefficients", x, y, tuple(marks), remark, sideways=len(order))
