"""The current fit beside the pinned ones: small plots, stems on one scale, and their errors."""

import math
from dataclasses import replace

import numpy as np

from regviz.analysis.comparison import far_rows_among, has_same_loss, scoring_among, scoring_of
from regviz.analysis.estimates.coefficients import true_coefficients
from regviz.base.words import counted, format_number
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.description import Entries, Figure, Heading, Mark, Rule, Series, Tile
from regviz.figures.core.scene import Scene
from regviz.figures.curves.curve_plot import CurvePlot
from regviz.figures.curves.fitted import Fitted
from regviz.figures.explore.stem_axis import scale_remark, stem_axis, yardstick
from regviz.figures.explore.stems import (
    ZERO_LINE,
    selection_counts,
    stem_marks,
    term_axis,
    term_positions,
)
from regviz.figures.parts.pins import Pin, named_fits
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.scatter import shown_rows
from regviz.figures.parts.trace import shown_coefficients
from regviz.figures.remedies import curve_plot
from regviz.model.settings import DEFAULT_FOLDS

_HEADROOM = 0.3
# All the panels together redraw at most this many points in a frame.
_MOST_POINTS = 4000


def compare_figure(scene: Scene) -> Figure:
    entrants, original = entrants_of(scene), scene.look.original_units
    fits, hidden = [entrant.fit for entrant in entrants], scene.look.hide_truth
    # Coefficients scaled in different ways have only their original units in common.
    original = original or len({fit.is_standardized for fit in fits}) > 1
    shown = [shown_coefficients(fit, original) for fit in fits]
    truths = [true for fit in fits if (true := true_coefficients(fit, original)) is not None]
    truths = [] if hidden else truths
    linear = scene.look.style_of("compare").y.scale == "linear"
    every = np.concatenate([[0.0], *shown, *truths])
    y = stem_axis(scene.fit, every, original, linear=linear)
    # The fits are compared with each other, so the stems take all the room below the headings.
    heights = y.place(every[np.isfinite(every)])
    covers = float(heights.min()), float(heights.max())
    low, high = padded(*covers, 0.06)
    high += _HEADROOM * (high - low)
    y = replace(y, low=low, high=high, subject=len(entrants), covers=covers, calm=None)
    facets = tuple(term_axis(fit, original, margin=0.04) for fit in fits)
    marks: list[Mark] = [*yardstick(scene.fit, original, y, (0, len(fits))), ZERO_LINE]
    for k, (entrant, facet) in enumerate(zip(entrants, facets, strict=True)):
        fit = entrant.fit
        count = len(fit.design.names)
        positions = k + (term_positions(count) - facet.low) / (facet.high - facet.low)
        stems = stem_marks(
            fit, original, positions, y, count * len(fits) / 2, entrant.ink, with_truth=not hidden
        )
        marks += [m if m.ink != entrant.ink else replace(m, label="") for m in stems]
        counts = "" if hidden else selection_counts(fit, brief=len(fits) > 3)
        is_alike = has_same_loss(fit, scene.fit)
        headline = _headline(entrant, hidden, len(fits)) if is_alike else "another loss"
        lines = entrant.name, headline, counts or f"{fit.nonzero} non-zero"
        marks += [Heading(k, k + 1, lines, ink=entrant.ink), Rule(k, ink="muted", opacity=0.5)]
    x = Axis("term", 0, len(facets), facets=facets, subject=facets)
    remark = progress(scene, entrants) or scale_remark(y)
    return Figure("Coefficients, side by side", x, y, tuple(marks), remark)


def errors_table(scene: Scene) -> Figure:
    entrants = entrants_of(scene)
    fits = [entrant.fit for entrant in entrants]
    is_alike = np.array([has_same_loss(fit, scene.fit) for fit in fits])
    numbers = [
        (e.fit.train_error, e.fit.test_error, *(e.cv or (None, None)), e.fit.criteria[1])
        for e in entrants
    ]
    train, test, cv, se, bic = np.where(is_alike, np.array(numbers, float).T, np.nan)
    with_test = np.isfinite(test).any() and not scene.look.hide_truth
    columns = (
        Entries("fit", [e.name if e.fit.proven else f"{e.name} (unproven)" for e in entrants]),
        Entries("train", train, 3),
        *([Entries("test", test, 3)] if with_test else []),
        Entries("CV", cv, 3, optional=1 if with_test else 0),
        Entries("± SE", se, 2, optional=2 if with_test else 0, is_interval=True),
        Entries("terms", np.array([fit.nonzero for fit in fits], float), 6, optional=3),
        Entries("BIC", bic, optional=4),
    )
    measure = scene.fit.likelihood.loss.mean_in_full
    title = measure[0].upper() + measure[1:] + ("es" if measure.endswith("s") else "s")
    unlike = "" if is_alike.all() else "errors under another loss, δ or τ cannot be compared"
    far = max(len(far_rows_among(fit, fits)) for fit in fits)
    untested = f"CV tests all but {counted(far, 'far row')}" if far else ""
    remark = joined([unlike, progress(scene, entrants), untested])
    return Figure(title, table=columns, remark=remark)


def entrants_of(scene: Scene) -> list[Pin]:
    """The current fit comes last, as it will when it is pinned, unless a pin is the same fit."""
    fit, (pins, name) = scene.fit, named_fits(scene)
    # A fit with no folds is the same fit as a pin that was given some.
    folded = fit.settings.changed(cv=fit.settings.data.cv or DEFAULT_FOLDS).data
    if not any(pin.fit.key in (fit.key, (folded, *fit.key[1:])) for pin in pins):
        scored = scene.follow(scoring_of(fit))
        pins.append(Pin(fit, scored.cv if scored else None, name, "fit"))
    for k, pin in enumerate(pins):
        if study := scoring_among(pin.fit, [other.fit for other in pins]):
            scored = scene.follow(study)
            pins[k] = replace(pin, cv=scored.cv if scored else None)
    return pins


def _headline(entrant: Pin, hide_test: bool, among: int) -> str:
    fit, norm = entrant.fit, ""
    if fit.test_error is not None and not hide_test:
        if among <= 2 and fit.sample.weights.column is None and fit.likelihood.is_sum_of_squares:
            norm = f", ‖y − ŷ‖ = {format_number(math.sqrt(fit.test_error * fit.sample.test_count))}"
        rows, error = "test", fit.test_error
    else:
        rows, error = ("CV", entrant.cv[0]) if entrant.cv else ("train", fit.train_error)
    name = f"{rows} {fit.likelihood.loss.mean}" if among <= 4 else rows
    return f"{name} {format_number(error)}{norm}"


def progress(scene: Scene, entrants: list[Pin]) -> str:
    wanted, ready = len(scene.fit.settings.pins), sum(entrant.ink != "fit" for entrant in entrants)
    if not wanted:
        return "pin this fit, then change the model"
    return f"{wanted - ready} more to come" if ready < wanted else ""


def panels_figure(scene: Scene) -> Figure:
    scene = replace(scene, zoom=None, look=replace(scene.look, log_x=False, log_y=False))
    current = CurvePlot(scene, curve_plot(scene).column, as_data=True, small=True)
    entrants = entrants_of(scene)
    shown = [(pin, plot) for pin in entrants if (plot := _plot_of(pin, current))]
    x, y = current.x, current.y
    for _, plot in shown:
        x, y = x.covering(*plot.rows_box[:2], 0.0), y.covering(*plot.rows_box[2:], 0.0)
    tiles, sampled = [], False
    for pin, plot in shown:
        # The axes are shared, but a pin may have other data.
        plot.x, plot.y = replace(x, column=plot.x.column), replace(y, column=plot.y.column)
        with_test = plot.with_test and not scene.look.hide_truth
        rows = shown_rows(pin.fit, with_test)
        rows = rows[:: len(rows) * len(shown) // _MOST_POINTS + 1]
        sampled |= len(rows) < pin.fit.sample.train_count
        curves = Fitted(plot).lines()
        if not plot.separates:
            curves = [replace(line, ink=pin.ink, label="") for line in curves]
        marks = (
            *plot.scatter.small_points(rows, *plot.place(rows)),
            *(mark for mark in plot.truth() if isinstance(mark, Series)),
            *curves,
        )
        tiles.append(Tile(pin.name, x.axis, marks))
    missing = len(entrants) - len(shown)
    remarks = [
        progress(scene, entrants),
        f"{counted(missing, 'pin')} of other columns not drawn" if missing else "",
        "points adjusted for the other inputs" if any(plot.adjusts for _, plot in shown) else "",
        "a sample of the rows" if sampled else "",
    ]
    return Figure("Fits, side by side", x.axis, y.axis, (), joined(remarks), tiles=tuple(tiles))


def _plot_of(pin: Pin, current: CurvePlot) -> CurvePlot | None:
    """If it has the same input and the same target."""
    sample, current_sample = pin.fit.sample, current.scene.fit.sample
    column = sample.columns.get(current.column.name)
    same_target = sample.response.name == current_sample.response.name
    if not (column and same_target):
        return None
    if (column.kind, column.levels) != (current.column.kind, current.column.levels):
        return None
    look = current.scene.look
    if sample.data.source != current_sample.data.source or sample.data.by != current_sample.data.by:
        look = replace(look, group=None, held=())
    scene = replace(current.scene, fit=pin.fit, look=look)
    plot = CurvePlot(scene, column, as_data=True, small=True)
    is_yes_no = {each.y.spread == "outcomes" for each in (plot, current)}
    is_same_data = sample.data.source == current_sample.data.source
    return plot if is_same_data or len(is_yes_no) == 1 else None
