"""The coefficients as stems: zeros hollow, true values marked."""

from dataclasses import replace

import numpy as np

from regviz.analysis.diagnostics.coefficients import selection_score, true_coefficients
from regviz.analysis.hand_fit import Guess, HandFit
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.words import format_number
from regviz.figures.core.axes import Axis, padded, shorten
from regviz.figures.core.description import Bars, Drag, Figure, Mark, Points, Rule
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.core.trace import (
    shown_coefficients,
    shown_labels,
    term_caveat,
    units_of,
)
from regviz.figures.curves.by_hand import HAND, SNAP, hand_fit, scores
from regviz.figures.curves.remarks import joined
from regviz.figures.explore.coefficient_axes import coefficient_axis
from regviz.figures.explore.departures import brief_labels, in_sections, pooled_stems
from regviz.figures.explore.term_names import largest_named, numbered_family
from regviz.model.fit import FittedModel

LOG_BOTH_WAYS = "log scale away from 0"
ZERO_LINE = Rule(0.0, upright=False, ink="muted", opacity=0.5)


def require_terms(fit: FittedModel) -> None:
    if not fit.design.names:
        advice = "Enlarge the basis" if fit.settings.features.inputs else "Choose an input"
        raise NotApplicable(f"The model is only a constant. {advice}.")


def stems_figure(scene: Scene) -> Figure:
    fit, look = scene.fit, scene.look
    require_terms(fit)
    hand = hand_fit(scene)
    original, count = look.original_units and hand is None, len(fit.design.names)
    # A hand moves the coefficients that are penalised, of which each changes one term.
    if original != look.original_units:
        scene = replace(scene, look=replace(look, original_units=original))
    x, y = term_axis(fit, original), coefficient_axis(scene, "coefficients")
    values, positions = shown_coefficients(fit, original), term_positions(count)
    pooled, marks = fit.design.pooled, list[Mark]([ZERO_LINE])
    if pooled and not look.by_size:
        x, positions, dividers = in_sections(fit, original, x)
        marks += dividers
    if look.by_size:
        order = np.argsort(-np.abs(values), kind="stable")
        positions[order] = positions.copy()
        names, label = tuple(x.names[j] for j in order), _term_label(fit, original)
        x = replace(x, label=f"{label}, largest first", names=names, numbering=None)
    in_view = count if scene.zoom is None else min(count, scene.zoom.right - scene.zoom.left)
    if pooled:
        marks += pooled_stems(fit, original, positions, y)
    else:
        marks += stem_marks(fit, original, positions, y, in_view, with_truth=not look.hide_truth)
    labels = (brief_labels if pooled else shown_labels)(fit, original)
    marks += largest_named(labels, positions, y.place(values), x, scene.zoom, 4 if pooled else 8)
    if look.term in fit.design.names:
        j = [fit.design.names.index(look.term)]
        marks.append(Points(positions[j], y.place(values[j]), 15, "ring", ink="selected"))
    filled = np.count_nonzero(values)
    expanded = f"{fit.nonzero} selected terms expand to {filled}" if filled != fit.nonzero else ""
    counts = "" if look.hide_truth else selection_counts(fit)
    known = np.append(values[np.isfinite(values)], 0.0)
    remarks = (expanded, counts, LOG_BOTH_WAYS if y.scale == "asinh" else "")
    whole = padded(float(known.min()), float(known.max()), 0.08)
    figure = Figure(
        "Coefficients", x, y, tuple(marks), joined(remarks), has_stems=True, whole=whole
    )
    return figure if hand is None else _with_hand(figure, hand, positions)


def _with_hand(figure: Figure, hand: HandFit, positions: Floats) -> Figure:
    """The hand's stems stand just beside the best ones. A drag moves the nearest."""
    design, y, (own, best) = hand.fit.design, figure.y, scores(hand)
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
        Points(at, heights, size, ink=HAND, label=own, describe=describe, terms=np.arange(len(at))),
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
    labels = shown_labels(fit, original)
    values = shown_coefficients(fit, original)
    true = true_coefficients(fit, original) if with_truth else None
    size, width = (8.0, 2.0) if in_view <= 32 else (5.0, 1.0) if in_view <= 130 else (3.0, 1.0)
    heights = y.place(values)

    def heads(terms: Ints, zero: bool) -> Points:
        def describe(i: int) -> str:
            j = terms[i]
            known = "" if true is None else f"\ntrue value {format_number(true[j], 4)}"
            value = format_number(values[j], 4) if values[j] else "exactly 0"
            return f"{labels[j]}\n{value} ({units_of(fit, original)}){known}"

        # Thousands of zeros overlap into a line, which far fewer draw just as well.
        terms = terms[:: int(in_view // 1000) + 1] if zero else terms
        return Points(
            positions[terms],
            heights[terms],
            size - zero,
            "ring" if zero else "circle",
            ink="term" if zero else ink,
            label=("zero" if zero else "fitted") * bool(len(terms)),
            describe=describe,
            terms=terms,
        )

    active = np.flatnonzero(values)
    marks: list[Mark] = [
        Bars(positions[active], np.zeros(len(active)), heights[active], width, ink=ink),
        heads(np.flatnonzero(values == 0), zero=True),
        heads(active, zero=False),
    ]
    if true is not None:
        real = np.flatnonzero(true)
        at = positions[real], y.place(true[real])
        marks.append(
            Points(*at, 2 * size if size > 5 else size + 1, "dash", ink="truth", label="truth")
        )
    return marks


def selection_counts(fit: FittedModel, brief: bool = False) -> str:
    """Where the truth is known and is sparse in these terms."""
    if (score := selection_score(fit)) is None or (truth := fit.sample.truth) is None:
        return ""
    right, wrong = score
    if brief:
        return f"{right} true, {wrong:,} false"
    return f"keeps {right} of {len(truth.coefficients)} true, {wrong:,} false"
