"""The fit on a curve plot: one curve or one for each group, the shared curve, and their bands."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from regviz.analysis.estimates.coefficients import unpenalized_stable
from regviz.analysis.estimates.effects import (
    SHARED,
    GroupCurves,
    VaryingTerms,
    group_ranges,
    terms_along,
)
from regviz.analysis.estimates.inference import LEVEL
from regviz.analysis.predicting.intervals import interval_method
from regviz.analysis.share_below import share_below
from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import NotApplicable
from regviz.base.studies import Pending
from regviz.base.words import format_number
from regviz.features.indicators import Indicators
from regviz.figures.core.axes import shorten
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Area, Line
from regviz.figures.core.lines import bundle, needed
from regviz.figures.core.theme import Ink
from regviz.figures.curves.curve_plot import COARSE, CurvePlot
from regviz.figures.curves.scales import logged_column
from regviz.figures.parts.groups import Groups, groups_of
from regviz.figures.parts.pins import Pin
from regviz.figures.parts.remarks import joined, value_text
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.sample import Sample

Where: TypeAlias = Callable[[Floats], Mask] | None

_MOST_BANDS = 4
_FEWEST_SAMPLES = 21
# All the groups together get as many samples as this many single curves.
_CURVES_OF_SAMPLES = 2
_HALF_DASH = 0.27
_DASH = np.array([-_HALF_DASH, _HALF_DASH, np.nan])
# On a coarser grid, differences would not give three digits of the slope.
_FEWEST_FOR_SLOPES = 200


class Bands(NamedTuple):
    marks: list[Area]
    remark: str = ""


class Fitted:
    """A group's curve covers that group's own rows, unless `whole` or the groups are pooled."""

    def __init__(
        self, plot: CurvePlot, whole: bool = False, weight: float = 1.0, probed: bool = False
    ) -> None:
        """If `probed`, hovering over a curve gives its value and slope."""
        self._probed = probed
        self._plot, self._fit, self._weight = plot, plot.scene.fit, weight
        self._whole = whole or self._fit.design.pooled
        self.group_curves: tuple[Floats, Floats, Ints] = np.empty(0), np.empty(0), np.empty(0, int)
        """The vertices that `of_groups` last drew, and the code of the group of each."""

    def lines(self) -> list[Line]:
        plot, fit, groups = self._plot, self._fit, self._plot.groups
        if not (groups and plot.separates):
            hover = probe(plot, plot.grid, plot.along(fit)) if self._probed else None
            x, y = self._single(fit)
            label = _curve_name(fit)
            return [Line(x, y, 2.4 * self._weight, ink="fit", label=label, probe=hover)]
        group_lines = self.of_groups(groups, groups.shown)
        if not fit.design.pooled:
            return group_lines
        if groups.named or groups.chosen is not None:
            return [*self.unpooled(groups.shown), self.shared(), *group_lines]
        shared = self.shared()
        rim = replace(shared, width=shared.width + 2.4, ink="paper", label="", opacity=0.85)
        return [*group_lines, rim, shared]

    def shared(self) -> Line:
        x, y, _ = self._bundle(self._fit, np.array([SHARED]))
        return Line(x, y, 3.4 * self._weight, ink="fit", label="shared curve")

    def unpooled(self, codes: Ints) -> list[Line]:
        """Where each group's curve starts from, at λ = 0."""
        x, y, which = self._bundle(self._fit, codes, unpenalized_stable(self._fit))
        parts = (which == k for k in range(len(codes)))
        return [Line(x[p], y[p], 1.2, "dashed", ink="muted", label="no pooling") for p in parts]

    def of_groups(self, groups: Groups, codes: Ints, apart: bool = False) -> list[Line]:
        """Groups of one colour share a line, unless they are wanted `apart`."""
        fine = self._fine(self._fit, codes)
        x, y, which = self._bundled(*fine)
        self.group_curves = x, y, codes[which]
        few = len(codes) == 1 or groups.named or apart
        width = 2.2 * self._weight if few else 1.4 if len(codes) <= 60 else 1.0
        opacity = 1.0 if few else 0.8 if len(codes) <= 200 else 0.4

        def line(part: Ints) -> Line:
            part_codes, at = codes[which[part]], which[part[0]]
            alone = self._probed and (part_codes == part_codes[0]).all()
            return Line(
                x[part],
                y[part],
                width,
                ink=groups.ink(part_codes[0]),
                label=groups.label(part_codes[0]),
                opacity=opacity,
                describe=lambda i: groups.name(part_codes[i]),
                picks_group=groups.can_be_chosen,
                probe=probe(self._plot, fine[0][at], fine[1][at]) if alone else None,
            )

        if apart:
            return [line(np.flatnonzero(which == k)) for k in range(len(codes))]
        return [line(part) for part in groups.alike(codes[which], by_shape=False)]

    def pinned(self, pins: list[Pin]) -> list[Line]:
        """Those that have this input and this target."""
        along, target = self._plot.column, self._plot.y.column.name

        def has_curve(sample: Sample) -> bool:
            column = sample.columns.get(along.name)
            same = column is not None and (column.kind, column.levels) == (along.kind, along.levels)
            return same and sample.response.name == target

        return [self._pinned(pin) for pin in pins if has_curve(pin.fit.sample)]

    def _pinned(self, pin: Pin) -> Line:
        """With a curve for each of the pin's own groups."""
        plot, fit = self._plot, pin.fit
        same = fit.sample.data.by == self._fit.sample.data.by
        groups = groups_of(fit.sample, plot.scene.look.group if same else None)
        if groups is None or not fit.design.groups or plot.column.name == groups.column.name:
            return Line(*self._single(fit), 1.6, pin.dash, ink=pin.ink, label=pin.name)
        x, y, _ = self._bundle(fit, groups.shown)
        return Line(x, y, 1.0, pin.dash, ink=pin.ink, label=pin.name)

    def bands(self, where: Where = None) -> Bands:
        """Along the whole curve, or only at the places that `where` picks."""
        plot, fit, groups = self._plot, self._fit, self._plot.groups
        if plot.x.codes is not None and not (groups and plot.separates):
            return self._bands(plot.grid, plot.terms(fit.linearized), plot.held, where)
        if not (groups and plot.separates) or (
            len(groups.shown) == 1 and self._whole and plot.x.codes is None
        ):
            # Cycles need more samples than a smooth curve does.
            keep = needed(plot.along(fit), 3 * plot.height)
            keep[COARSE] = keep[-1] = True
            x, terms = plot.grid[keep], plot.terms(fit.linearized)[keep]
            shaded = self._bands(x, terms, plot.held, where)
            return self._inked(shaded, groups.shown[0]) if groups and plot.separates else shaded
        if len(groups.shown) > max(_MOST_BANDS, plot.beside):
            advice = "choose one group to see its bands"
            return Bands([], advice if groups.can_be_chosen else "too many curves for bands")
        shaded, marks = Bands([]), []
        grids, values = self._grids(fit, groups.shown, 161), groups.values(groups.shown).tolist()
        has_rows = self._has_rows(groups.shown, grids)
        for code, value, grid, kept in zip(groups.shown, values, grids, has_rows, strict=True):
            x, held = grid[kept], plot.held | {groups.column.name: value}
            terms = terms_along(fit.linearized, {plot.column.name: plot.inputs_at(x)}, held)
            shaded = self._inked(self._bands(x, terms, held, where), code)
            # Several prediction bands would hide each other.
            marks += shaded.marks[-1:] if len(groups.shown) > 1 else shaded.marks
        if marks and len(groups.shown) > 1:
            # The legend takes its swatch from the last, which must not be one group's.
            nowhere = np.full(1, np.nan)
            marks.append(replace(marks[-1], x=nowhere, y=nowhere, ink="muted"))
        return shaded._replace(marks=marks)

    def _inked(self, shaded: Bands, code: int) -> Bands:
        assert self._plot.groups is not None
        ink = self._plot.groups.ink(code)
        outer = [replace(area, ink="muted") for area in shaded.marks[:-1]]
        return shaded._replace(marks=[*outer, *(replace(a, ink=ink) for a in shaded.marks[-1:])])

    def _bands(self, x: Floats, terms: Floats, held: Mapping[str, float], where: Where) -> Bands:
        """`terms` are those of `fit.linearized`."""
        if where:
            x, terms = x[where(x)], terms[where(x)]
        if not len(x):
            return Bands([])
        plot, fit, look = self._plot, self._fit, self._plot.scene.look
        try:
            method = interval_method(fit)
        except NotApplicable as reason:
            return Bands([], f"no bands: {clause(str(reason))}")
        columns = {name: np.broadcast_to(value, len(x)) for name, value in held.items()}
        columns[plot.column.name] = plot.inputs_at(x)
        try:
            intervals, how = method.at(terms, columns), f"{LEVEL:.0%}, {method.name}"
        except Pending:
            return Bands([], "computing the bands…")
        remarks = [] if fit.is_unpenalized else ["bands allow for the bias of the fit"]
        # The caption of a reading names its noise already.
        overlay = look.overlay if plot.x.codes is None or look.shows_bands else "confidence"
        if method.no_prediction and overlay != "confidence":
            remarks += [clause(method.no_prediction)] if overlay == "prediction" else []
            overlay = "confidence"
        shows_noise = overlay != "confidence" and look.read_back is None
        if shows_noise and fit.sample.weights.precisions is not None:
            remarks.append(f"a new row has {method.unstated_noise}")
        shade = band if plot.x.codes is None else partial(_boxes, _HALF_DASH / plot.beside)
        # Each has the colour of what it is about: new rows, or the curve.
        areas = {
            "prediction": shade(x, *intervals.prediction, "train", 0.13, f"prediction ({how})"),
            "confidence": shade(x, *intervals.confidence, "fit", 0.28, f"confidence ({how})"),
        }
        shown = [areas[overlay]] if overlay in areas else areas.values()
        to_response = fit.sample.likelihood.to_response
        marks = [replace(a, y=plot.y.edge(to_response(a.y)), layer="bands") for a in shown]
        return Bands(marks, joined(remarks))

    def _single(self, fit: FittedModel) -> tuple[Floats, Floats]:
        plot = self._plot
        if plot.x.codes is None:
            return plot.curve(fit)
        return _dashes(plot.grid, plot.along(fit))

    def _grids(self, fit: FittedModel, codes: Ints, samples: int) -> Floats:
        """A row of places for each group."""
        plot, sample = self._plot, fit.sample.untransformed
        if plot.x.codes is not None:
            return np.add.outer(plot.dodge(codes), plot.grid)
        left, right = plot.box[:2]
        if self._whole or (group := sample.group_column) is None:
            return np.tile(np.linspace(left, right, samples), (len(codes), 1))
        column = sample.columns[plot.column.name]
        ends = cached(sample, (Fitted, column.name), lambda: group_ranges(sample, group, column))
        low, high = (plot.x.edge(end[codes]) for end in ends)
        # A group with one value of the input still gets a stroke.
        spare = np.maximum(0.03 * (plot.x.axis.high - plot.x.axis.low) - (high - low), 0) / 2
        low, high = np.clip([low - spare, high + spare], left, right)
        return np.linspace(low, high, samples, axis=1)

    def _bundle(
        self, fit: FittedModel, codes: Ints, stable: Floats | None = None
    ) -> tuple[Floats, Floats, Ints]:
        """One line with gaps, and the position in `codes` of each of its vertices."""
        return self._bundled(*self._fine(fit, codes, stable))

    def _fine(
        self, fit: FittedModel, codes: Ints, stable: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """A row of places and a row of heights for each group."""
        plot = self._plot
        share = _CURVES_OF_SAMPLES * plot.samples // len(codes)
        samples = max(min(share, plot.samples), _FEWEST_SAMPLES)

        traces = plot.traces if fit is self._fit else None

        def evaluate() -> tuple[Floats, GroupCurves | VaryingTerms]:
            x = self._grids(fit, codes, samples)
            at, held = plot.inputs_at(x), plot.held_for(fit)
            if traces:
                values = traces.values(codes).repeat(x.shape[1])
                varied = {plot.column.name: at.ravel(), traces.column.name: values}
                return x, VaryingTerms(terms_along(fit, varied, held))
            return x, GroupCurves(fit.design, plot.column.name, at, codes, held)

        key = plot.key(fit), plot.box[:2], samples, self._whole, codes.tobytes(), plot.beside
        x, curves = cached(fit.design, key, evaluate)
        stable = fit.stable_coefficients if stable is None else stable
        y = plot.heights(fit, curves.predict(fit, stable).reshape(x.shape))
        is_level = plot.x.codes is not None and fit is self._fit
        return x, np.where(self._has_rows(codes, x), y, np.nan) if is_level else y

    def _has_rows(self, codes: Ints, x: Floats) -> Mask:
        """Return False where a group has no training row at a level, unless it is pooled."""
        plot, sample = self._plot, self._fit.sample
        levels = sample.inputs[plot.column.name]
        groups = sample.inputs.get(plot.groups.column.name) if plot.groups else None
        if self._whole or not (isinstance(levels, Indicators) and isinstance(groups, Indicators)):
            return np.ones(x.shape, bool)
        return sample.seen_pairs(groups, levels)[np.searchsorted(groups.codes, codes)]

    def _bundled(self, x: Floats, y: Floats) -> tuple[Floats, Floats, Ints]:
        plot = self._plot
        if plot.x.codes is None:
            return bundle(x, y, plot.height)
        # Each group has a stroke at each level, and then a line that joins them.
        strokes = _dashes(x.ravel(), y.ravel(), plot.beside if len(x) > 1 else 1)
        gap, order = np.full((len(x), 1), np.nan), plot.grid.argsort()
        x, y = (
            np.hstack([a.reshape(len(x), -1), b[:, order], gap])
            for a, b in zip(strokes, (x, y), strict=True)
        )
        return x.ravel(), y.ravel(), np.repeat(np.arange(len(x)), x.shape[1])


def _curve_name(fit: FittedModel) -> str:
    if (aim := fit.likelihood.share_below) is None:
        return "fit"
    return f"τ = {aim:g}: {share_below(fit):.0%} of the rows below"


def _dashes(x: Floats, y: Floats, beside: int = 1) -> tuple[Floats, Floats]:
    """A short level stroke at each place."""
    return np.add.outer(x, _DASH / beside).ravel(), np.add.outer(y, 0 * _DASH).ravel()


def probe(plot: CurvePlot, x: Floats, y: Floats) -> Callable[[float], str] | None:
    """From a fine grid of the curve in plot coordinates. It reads only three places of that."""
    if plot.x.codes is not None or len(x) < _FEWEST_FOR_SLOPES:
        return None
    across, up, column, target = plot.x.axis, plot.y.axis, plot.column, plot.y.column
    if across.scale == "log" and (logged := logged_column(plot.scene.fit.sample, column)):
        column = logged[0]
    if up.scale == "log" and (logged := logged_column(plot.scene.fit.sample, target)):
        target = logged[0]
    name = link.response if (link := plot.scene.fit.likelihood.link) else target.name
    per = "per year" if column.kind == "date" else f"per unit of {shorten(column.name)}"

    def text(place: float) -> str:
        i = min(max(int(np.abs(x - place).argmin()), 1), len(x) - 2)
        u, v = across.values(x[i - 1 : i + 2]), up.values(y[i - 1 : i + 2])
        with np.errstate(all="ignore"):
            slope = float(np.gradient(v, u)[1])
        return (
            f"{shorten(column.name)} = {value_text(column, float(u[1]))}\n"
            f"{shorten(name)} = {value_text(target, float(v[1]))}\n"
            f"slope {format_number(slope, 3)} {per}"
        )

    return text


def band(x: Floats, low: Floats, high: Floats, ink: Ink, opacity: float, label: str) -> Area:
    outline = np.append(x, x[::-1]), np.append(low, high[::-1])
    return Area(*outline, ink=ink, opacity=opacity, label=label)


def _boxes(
    half: float, x: Floats, low: Floats, high: Floats, ink: Ink, opacity: float, label: str
) -> Area:
    """Return a box at each place, as a band that has no height between them."""
    middle = (low + high) / 2
    low, high = (np.column_stack([middle, end, end, middle]).ravel() for end in (low, high))
    return band(np.add.outer(x, [-half, -half, half, half]).ravel(), low, high, ink, opacity, label)


def clause(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:].removesuffix(".")
