"""A level line across a curve plot, and the inputs at which the fit and its band cross it."""

import math
from typing import NamedTuple

import numpy as np

from regviz.analysis.estimates.inference import LEVEL
from regviz.analysis.predicting.intervals import interval_method
from regviz.analysis.predicting.inversion import Crossing, Inversion
from regviz.analysis.predicting.solving import is_impossible, possible_targets
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.words import format_number
from regviz.data.table import Column
from regviz.figures.core.axes import shorten
from regviz.figures.core.description import Bars, Labels, Line, Mark, Points, Rule
from regviz.figures.core.theme import Ink
from regviz.figures.curves.curve_plot import CurvePlot
from regviz.figures.curves.fitted import clause
from regviz.figures.curves.scales import logged_column
from regviz.figures.parts.remarks import joined, value_text

_MOST_GROUPS, _MOST_CROSSINGS = 4, 6


class ReadBack(NamedTuple):
    marks: list[Mark]
    remark: str = ""
    answer: str = ""


def read_back(plot: CurvePlot) -> ReadBack:
    """If the user has asked for it. The axes must be settled."""
    fit, target, groups = plot.scene.fit, plot.scene.look.read_back, plot.groups
    if target is None or plot.x.codes is not None:
        return ReadBack([])
    level = float(plot.y.place(np.array([target]))[0])
    marks: list[Mark] = []
    if not math.isnan(level):
        marks.append(Rule(level, upright=False, width=1.2, ink="truth", handle=True))
    if is_impossible(fit, np.array([target]))[0]:
        return ReadBack(marks, clause(possible_targets(fit)), possible_targets(fit))
    is_new = fit.likelihood.has_gaussian_noise
    codes = groups.shown.tolist() if groups and plot.separates else [None]
    if len(codes) > _MOST_GROUPS:
        return ReadBack(marks, "choose one group to read back", "Choose one group.")
    try:
        method = interval_method(fit)
        how = f"{LEVEL:.0%} {'prediction' if is_new else 'confidence'} interval ({method.name})"
    except NotApplicable as reason:
        method, how = None, f"no interval: {clause(str(reason))}"
    if method and is_new and fit.sample.weights.precisions is not None:
        how += f" with {method.unstated_noise}"
    name, each = plot.column.name, np.arange(len(codes))

    def inputs(x: Floats, cases: Ints) -> dict[str, Floats]:
        columns = {other: np.full(len(x), value) for other, value in plot.held.items()}
        if groups and plot.separates:
            columns[groups.column.name] = groups.values(groups.shown[cases])
        return columns | {name: x}

    inversion = Inversion(fit, method, fit.sample.span(name), plot.column.kind == "date")
    precisions = np.full(len(codes), np.nan)
    by_group = inversion.crossings(np.full(len(codes), target), precisions, inputs, each)
    answers, remarks, labelled = [], [], 0
    for code, crossings in zip(codes, by_group, strict=True):
        who = f"{shorten(groups.name(code))}: " if groups and code is not None else ""
        ink: Ink = groups.ink(code) if groups and code is not None else "truth"
        texts = [_in_words(plot, crossing) for crossing in crossings[:_MOST_CROSSINGS]]
        more = " or …" if len(crossings) > _MOST_CROSSINGS else ""
        answers.append(who + (" or ".join(texts) + more or "no crossing"))
        if len(crossings) != 1:
            remarks.append(f"{who}{f'{len(crossings)} crossings' if crossings else 'no crossing'}")
        before = labelled
        for crossing, text in zip(crossings, texts, strict=False):
            if drawn := _marks(plot, crossing, level, ink, text, labelled):
                marks, labelled = marks + drawn, labelled + 1
            else:
                remarks.append(f"{who}{text} is off the plot")
        if labelled == before and plot.scene.on_screen:
            marks.append(_label(plot, plot.box.right, answers[-1], ink, labelled))
            labelled += 1
    asked = f"read back from {shorten(plot.y.column.name)} = {_text(plot.y.column, target, 7)}"
    # The screen has the answer above the plot, and a remark that changed would move the axes.
    remarks = [how] if plot.scene.on_screen else [*remarks, asked, how]
    marks.sort(key=lambda mark: isinstance(mark, Labels))
    return ReadBack(marks, joined(remarks), "; ".join(answers))


def _text(column: Column, value: float, digits: int) -> str:
    return value_text(column, value) if column.kind == "date" else format_number(value, digits)


def _in_words(plot: CurvePlot, crossing: Crossing) -> str:
    """In the units of the axis, on which the formula log(x) may be shown as x."""
    sample, column, values = plot.scene.fit.sample, plot.column, np.array(crossing[:3])
    span, is_open = sample.span(column.name), np.isinf(values)
    if plot.x.axis.scale == "log" and (logged := logged_column(sample, column)):
        column, values = logged[0], plot.x.axis.values(plot.x.place(values))
    # Enough digits to tell the ends apart.
    width = values[2] - values[1]
    ratio = abs(values[0]) / width if 0 < width < math.inf else 1.0
    digits = min(max(4, 3 + int(math.log10(max(ratio, 1)))), 10)
    value, low, high = (_text(column, v, digits) for v in values.tolist())
    parts = {
        (False, False): "" if math.isnan(crossing.low) else f"{low} to {high}",
        (True, False): f"up to {high}, no lower limit",
        (False, True): f"from {low}, no upper limit",
        (True, True): "no limits",
    }[bool(is_open[1]), bool(is_open[2])]
    beyond = "extrapolated" if not span.low <= crossing.value <= span.high else ""
    elsewhere = "others fit too" if crossing.elsewhere else ""
    detail = ", ".join(filter(None, [parts, beyond, elsewhere]))
    return f"{shorten(column.name)} = {value}" + (f" ({detail})" if detail else "")


def _label(plot: CurvePlot, x: float, text: str, ink: Ink, row: int) -> Labels:
    share, box = 0.04 + (0.13 if plot.scene.on_screen else 0.08) * row, plot.box
    inside = min(x, box.right - 0.01 * (box.right - box.left))
    # Rows of yes or no stand in a strip below 0, where words could not be read.
    bottom = max(box.bottom, 0.0) if plot.y.spread == "outcomes" else box.bottom
    height = bottom + share * plot.height
    return Labels(np.array([inside]), np.array([height]), (text,), ink=ink)


def _marks(
    plot: CurvePlot, crossing: Crossing, level: float, ink: Ink, text: str, row: int
) -> list[Mark]:
    """Nothing for a crossing that is off the plot. Each `row` of text is higher than the last."""
    box, x = plot.box, plot.x.place(np.array([crossing.value]))
    if not box.contains(x, np.array([level]))[0]:
        return []
    width = box.right - box.left
    ends = np.clip(plot.x.edge(np.array(crossing[1:3])), box.left - width, box.right + width)
    foot = np.array([level, box.bottom - plot.height])
    marks: list[Mark] = [Line(x.repeat(2), foot, 1.0, "dotted", ink=ink)]
    if not np.isnan(ends).any():
        # Intervals may overlap, so each is drawn a little below the last.
        at, cap = np.full(2, level - 0.02 * row * plot.height), 0.025 * plot.height
        marks += [Line(ends, at, 3.0, ink=ink), Bars(ends, at - cap, at + cap, 1.5, ink=ink)]
    return [
        *marks,
        Points(x, np.array([level]), 9.0, "diamond", ink=ink, describe=lambda _: text),
        _label(plot, float(x[0]), text, ink, row),
    ]
