"""Each group's slope, mean or quantity with its interval, and the differences between groups."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from regviz.analysis.estimates.inference import LEVEL, TAIL_NAMES, why_not_classical
from regviz.analysis.group_estimates import GroupEstimates, comparable
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.words import format_number
from regviz.figures.core.axes import CHARACTER, Axis, padded, shorten, shorten_all
from regviz.figures.core.cache import cached
from regviz.figures.core.description import (
    Area,
    Box,
    Entries,
    Figure,
    Labels,
    Line,
    Mark,
    Points,
    Texts,
)
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.explore.fit_plot import input_in_view
from regviz.figures.layout.tiling import Diagram
from regviz.figures.parts.groups import Groups, groups_of
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.traces import traces_of
from regviz.figures.remedies import open_example
from regviz.model.fits.fit import FittedModel

# Lengths are in heights of the type.
_ROW, _TALLEST_ROW, _FOOT, _GAP = 1.0, 3.2, 2.7, 0.5
_LETTER = 0.85 * CHARACTER
# More groups than this are sorted by their estimates.
_FEW = 7
# The ways to write a row's numbers, the fullest first, with the height that each needs.
_FORMS = ("{value} {interval}{p}", 1.0), ("{value}{p}\n{interval}", 2.3), ("{value}{p}", 1.0)


class _Panel(NamedTuple):
    """Each row of `numbers` holds an estimate, the two ends of its interval and a p-value."""

    title: str
    names: Sequence[str]
    numbers: Floats
    inks: Sequence[Ink]
    is_log: bool
    null: float | None = None
    """The value that means no difference."""
    numbered: Sequence[str] = ()
    """Names that refer to the levels by number, for pairs whose own names are too long."""

    def words(self, row: int, form: str = "{value} {interval}{p}") -> str:
        value, low, high, p = self.numbers[row].tolist()
        digits = 3
        if 0 < high - low < abs(value):
            digits = min(max(2 + int(math.log10(abs(value) / (high - low))), 3), 8)
        ends = f"({format_number(low, digits)} to {format_number(high, digits)})"
        test = (
            ", p < 0.001" if p < 0.001 else "" if math.isnan(p) else f", p = {format_number(p, 2)}"
        )
        interval = "" if math.isnan(low) else ends
        return form.format(value=format_number(value, digits), interval=interval, p=test).strip()

    def describe(self, rows: Ints, index: int) -> str:
        return f"{self.names[rows[index]]}\n{self.words(int(rows[index]))}"

    def axis(self) -> Axis:
        axis = Axis(self.title, scale="log" if self.is_log else "linear")
        values = np.append(self.numbers[:, :3], np.nan if self.null is None else self.null)
        places = axis.place(values[np.isfinite(values) & ((values > 0) | (not self.is_log))])
        low, high = padded(places.min(initial=np.inf), places.max(initial=-np.inf), 0.06)
        return replace(axis, low=low, high=high)


def quantity_choices(fit: FittedModel, known: Iterable[str] = ()) -> list[tuple[int, str]]:
    """A caller that has the names already gives them as `known`, to save finding them again."""
    return cached(fit, comparable, lambda: list(enumerate(known or comparable(fit))))


def group_estimates_figure(scene: Scene) -> Figure:
    fit, estimators = scene.fit, comparable(scene.fit)
    if not (choices := quantity_choices(fit, estimators)):
        raise NotApplicable(
            "This compares groups or levels. Choose a column for the groups, or a category as "
            "an input.",
            open_example("penguins"),
        )
    title = dict(choices).get(scene.look.quantity, choices[0][1])
    compared = estimators[title]()
    panels = list(_panels(title, compared, _coloured(scene)))
    intervals = f"{LEVEL:.0%} {fit.errors_label}".strip() + " intervals"
    remarks = [
        "no intervals for this fit" if why_not_classical(fit) else intervals,
        compared.remark,
    ]
    ends = panels[0].numbers[:, :3].ravel()

    def along(x: Axis) -> Diagram:
        """The user's words, range and scale are for the estimates, and not their differences."""
        return Diagram(
            title,
            x,
            (Line(x.place(ends), np.zeros(len(ends)), ink="fit"),),
            draw=lambda width, height: list(_draw(panels, x, width, height)),
            tabulate=lambda: _table(panels),
            follows=along,
        )

    x, heading = panels[0].axis(), f"Estimates by {shorten(compared.column)}"
    return Figure(heading, x, Axis(""), (), joined(remarks), tiles=(along(x),))


def _coloured(scene: Scene) -> Groups | None:
    """Return the levels that the Fit plot tells apart by colour."""
    along = None if scene.fit.sample.data.by else input_in_view(scene.fit, scene.look)
    return traces_of(scene.fit, along, is_alone=True) if along else groups_of(scene.fit.sample)


def _panels(title: str, compared: GroupEstimates, groups: Groups | None) -> Iterator[_Panel]:
    estimates, pairs = compared.estimates, compared.comparisons
    is_ratio, inks = any(pair.is_ratio for pair in pairs), list[Ink](["fit"] * len(estimates))
    cells = compared.cells or [{compared.column: e.group or ""} for e in estimates]
    if len(estimates) > _FEW and not compared.cells:
        estimates = sorted(estimates, key=lambda e: (math.isnan(e.value), -e.value))
    elif groups and cells and (column := groups.column).name in cells[0]:
        inks = [groups.ink(column.levels.index(cell[column.name])) for cell in cells]
    numbers = np.array([(e.value, e.low, e.high, None) for e in estimates], float)
    names = [e.group or "" for e in estimates]
    marks = {} if compared.cells else {name: f"({k})" for k, name in enumerate(names, 1)}
    is_log = is_ratio and not compared.ratio
    yield _Panel(title, names, numbers, inks, is_log, None, [f"{marks[n]} {n}" for n in marks])
    if pairs:
        short = [
            p._replace(group=marks[p.group], other=marks[p.other]).pair for p in pairs if marks
        ]
        names, noun = [pair.pair for pair in pairs], compared.ratio
        noun = noun or ("ratio" if is_ratio else "difference")
        noun += "; only p has Holm's correction" if len(pairs) > 1 else ""
        numbers = np.array([(pair.value, pair.low, pair.high, pair.p) for pair in pairs], float)
        yield _Panel(noun, names, numbers, ["truth"] * len(pairs), is_ratio, float(is_ratio), short)


def _table(panels: list[_Panel]) -> tuple[Entries, ...]:
    titles = ("estimate", *TAIL_NAMES, "Holm's p")
    return (
        Entries("quantity", [panel.title for panel in panels for _ in panel.names]),
        Entries("level", [name for panel in panels for name in panel.names]),
        *map(Entries, titles, np.vstack([panel.numbers for panel in panels]).T),
    )


def _with_room(panels: list[_Panel], height: float) -> list[_Panel]:
    """Keep the differences that have room for their names: all, those from the first, or none."""
    levels, *others = panels
    spare, count = (height - 2 * _FOOT - _GAP) / _ROW - len(levels.names), len(levels.names) - 1
    if not others or len(others[0].names) <= spare:
        return panels
    if count > spare:
        return [levels]
    title, names, numbers, inks, is_log, null, numbered = others[0]
    title = f"{title} ({count} of {len(names)} pairs)"
    kept = _Panel(title, names[:count], numbers[:count], inks[:count], is_log, null)
    return [levels, kept._replace(numbered=numbered[:count])]


def _draw(panels: list[_Panel], x: Axis, width: float, height: float) -> Iterator[Mark]:
    panels = _with_room(panels, height)
    rows = sum(len(panel.names) for panel in panels)
    room = max(height - len(panels) * (_FOOT + _GAP) + _GAP, 1.0)
    pitch = min(room / rows, _TALLEST_ROW)
    top, letters = height - (room - rows * pitch) / 2, max(int(0.36 * width / _LETTER), 4)
    is_cut = any(len(name) > letters for panel in panels[1:] for name in panel.names)
    names = [shorten_all(p.numbered if is_cut and p.numbered else p.names, letters) for p in panels]
    left = _LETTER * max(len(name) for part in names for name in part) + 1.0
    words: list[list[str]] = [[] for _ in panels]
    for form in (form for form, lines in _FORMS if pitch >= lines * _ROW):
        fuller = [[panel.words(k, form) for k in range(len(panel.names))] for panel in panels]
        if left + _length(fuller) < 0.72 * width:
            words = fuller
            break
    for panel, own_names, own_words in zip(panels, names, words, strict=True):
        box = Box(left, width - _length(words), top - pitch * len(panel.names), top)
        axis = x if panel is panels[0] else replace(panel.axis(), grid=x.grid)
        yield from _draw_panel(panel, axis, box, own_names, own_words)
        top = box.bottom - _FOOT - _GAP


def _length(words: list[list[str]]) -> float:
    lines = (line for part in words for text in part for line in text.splitlines())
    return 0.98 * _LETTER * max(map(len, lines), default=0) + 1.4


def _draw_panel(
    panel: _Panel, axis: Axis, box: Box, names: list[str], words: list[str]
) -> Iterator[Mark]:
    count, (left, right, bottom, top) = len(names), box
    pitch = (top - bottom) / count

    def across(places: Floats) -> Floats:
        shares = np.clip((places - axis.low) / (axis.high - axis.low), 0, 1)
        return np.asarray(left + shares * (right - left))

    def uprights(x: Floats) -> tuple[Floats, Floats]:
        return x.repeat(3), np.tile([bottom, top, np.nan], len(x))

    corners = np.repeat(box[:2], 2), np.array([bottom, top, top, bottom])
    yield Area(*corners, ink="term", opacity=0.09)
    # A single tick would give no scale.
    for room in np.array([1.15, 1.6, 2.2, 3.0, 5.0]) * max(right - left, 1.0):
        if len(ticks := axis.ticks(axis.low, axis.high, room, across=True).marks) > 1:
            break
    at = across(np.array([tick.position for tick in ticks], float))
    yield Line(*uprights(at), 1.0, ink="paper", opacity=float(axis.grid))
    yield Texts(at, bottom - 0.1, tuple(tick.text for tick in ticks), 0.88, ink="muted")
    stride = math.ceil(_ROW / pitch - 1e-9)
    title = axis.label + (f" ({count:,} levels, not all named)" if stride > 1 else "")
    middle = max(left + right, _LETTER * len(title)) / 2
    yield Texts(np.array([middle]), bottom - 1.3, (title,), ink="truth")
    if panel.null is not None:
        yield Line(*uprights(across(np.array([axis.at(panel.null)]))), 1.0, "dashed", ink="muted")
    y, places = top - pitch * (np.arange(count) + 0.5), axis.place(panel.numbers[:, :3])
    x = across(places)
    x[(places[:, 0] < axis.low) | (places[:, 0] > axis.high), 0] = np.nan
    size, inks = min(max(9 * pitch, 2.5), 8.0), np.array(panel.inks)
    for ink in dict.fromkeys(panel.inks):
        own = np.flatnonzero(inks == ink)
        ends = np.column_stack([x[own, 1:], np.nan * own]).ravel()
        yield Line(ends, y[own].repeat(3), size / 4, ink=ink, opacity=1.0 if pitch > 0.3 else 0.35)
        yield Points(x[own, 0], y[own], size, ink=ink, describe=partial(panel.describe, own))
    named = slice(stride // 2, None, stride)
    yield Labels(0 * y[named] + left, y[named], tuple(names[named]), "left", ink="truth")
    lines = list(zip_longest(*map(str.splitlines, words), fillvalue=""))
    for k, texts in enumerate(lines):
        yield Labels(0 * y + right, y + (len(lines) - 1) / 2 - k, texts, "right", ink="truth")
