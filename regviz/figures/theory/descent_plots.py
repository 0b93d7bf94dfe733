"""An iterative solver, step by step. What it shows is always called an iterate, never the fit."""

import math
from dataclasses import replace

import numpy as np

from regviz.analysis.theory.geometry import among_penalized
from regviz.analysis.theory.iteration import STEPS, Method, Run, iterate_at, method_for, running
from regviz.base.words import tex_number
from regviz.figures.core.axes import Axis
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Bars, Figure, Line, Mark, Points, Rule
from regviz.figures.core.lines import needed
from regviz.figures.core.scene import Scene
from regviz.figures.explore.stem_axis import stem_axis
from regviz.figures.explore.stems import dot_size, plain_stems, term_positions
from regviz.figures.remedies import curve_plot
from regviz.figures.theory.geometry_plot import plane_figure, plane_of

METHODS: dict[Method, tuple[str, str, str]] = {
    "gradient": (
        "Gradient descent",
        r"β ← β − η ∇f(β)",
        "Each step moves β against the gradient of the objective f, with step size η. It is slow "
        "in directions where f is nearly flat, as it is when terms are strongly correlated.",
    ),
    "proximal": (
        "Proximal gradient",
        r"β ← \mathrm{soft}(β − η ∇\mathrm{RSS}, ηλ)",
        "Each step is a gradient step on the RSS. Soft thresholding then moves each coefficient "
        "towards 0 by ηλ, and sets it to exactly 0 if it would cross 0.",
    ),
    "subgradient": (
        "Subgradient descent",
        r"β ← β − \frac{η}{(k + 1)^{1/2}} (∇\mathrm{RSS} + λ \mathrm{sign} β)",
        "The slope of |β| is ±1 however small β is, so a coefficient that should be 0 jumps from "
        "side to side. The step size decreases with the iteration k, so the jumps get smaller and "
        "β converges. It converges slowly, and gives no exact zeros.",
    ),
    "coordinate": (
        "Coordinate descent",
        r"β_{j} ← \frac{\mathrm{soft}(a_{j}^{T} r_{j}, λ/2)}{‖a_{j}‖^{2}}",
        "Each step sets one coefficient to its best value, with the others held. It needs no step "
        "size. It is slow when terms are strongly correlated.",
    ),
}
_DIVERGES = (
    "The step size is more than 2/L, where L is the largest curvature of the objective. Each step "
    "passes the minimum by more than the step before, so the iterates diverge."
)
_OPTIMUM = "β* is the exact solution."
_LAYER = "errors"
# Any closer than this to the optimum, the distance would measure only rounding.
_DECADES = 12


class _State:
    def __init__(self, scene: Scene) -> None:
        self.method = method_for(scene.fit, scene.look.method)
        self.run: Run | None = scene.follow(running(scene.fit, self.method, scene.look.step))
        self.k = _iteration(scene, self.run)
        self.name = f"iterate {self.k:,}"
        self.awaiting = (_LAYER,) if self.run is None else ()
        self.iterate = iterate_at(scene.fit, self.run, self.k) if self.run else None


def _iteration(scene: Scene, run: Run | None) -> int:
    return min(max(scene.look.iteration, 0), len(run.iterates) - 1 if run else STEPS)


def descent_figure(scene: Scene) -> Figure:
    state, step = _State(scene), scene.look.step
    title, rule, story = METHODS[state.method]
    x = Axis("iteration", -0.012 * STEPS, 1.012 * STEPS, "integer")
    y = Axis("distance to β*", -6, 1, "log")
    marks: list[Mark] = []
    numbers = ""
    if run := state.run:
        start = math.log10(run.distances[0] or run.distances.max() or 1.0)
        heights = np.clip(y.place(run.distances), start - _DECADES, start + 80)
        low, high = min(heights.min(), start - 1), min(max(heights.max(), start), start + 8)
        y = replace(y, low=low - 0.06 * (high - low), high=high + 0.08 * (high - low))
        # A method that is done in a few steps gets an axis to match.
        busy = int(np.argmax(np.abs(heights - start) > _DECADES - 0.1)) or STEPS
        end = next(
            end for end in (20, 50, 100, 200, 500, STEPS) if end >= min(max(busy, state.k), STEPS)
        )
        x = replace(x, low=-0.012 * end, high=1.012 * end)
        keep, steps = needed(heights, high - low), np.arange(len(heights), dtype=float)
        width = 1.0 if state.method == "subgradient" else 1.6
        line = Line(steps[keep], heights[keep], width, ink="other", label="iterates", layer=_LAYER)
        marks += [
            cached(scene.fit.lifetimes.penalty, run, lambda: line),
            Points(steps[[state.k]], heights[[state.k]], 8, ink="other"),
        ]
        if state.method != "coordinate":
            numbers = rf" \quad η = {tex_number(step)}/L = {tex_number(run.rate)}"
            story = _DIVERGES if step > 2 and heights[-1] > start else story
        distance = float(run.distances[state.k])
        # Below the plot's floor, the digits are only rounding error.
        reading = f"= {tex_number(distance)}" if distance > 10 ** (start - _DECADES) else "≈ 0"
        numbers += rf" \quad ‖β_{{{state.k}}} − β^{{*}}‖ {reading}"
    marks.append(Rule(state.k, width=1.6, handle=True, ink="other"))
    return Figure(
        title,
        x,
        y,
        tuple(marks),
        awaiting=state.awaiting,
        knobs=("iteration", None),
        formula=rule + numbers,
        explanation=f"{story} {_OPTIMUM}",
    )


def descent_fit_figure(scene: Scene) -> Figure:
    state, fit, plot = _State(scene), scene.fit, curve_plot(scene)
    marks: list[Mark] = [Line(*plot.curve(fit), 1.4, ink="fit", label="exact")]
    if state.iterate:
        curve = plot.curve(fit, state.iterate.stable)
        marks.append(Line(*curve, 2.0, ink="other", label="iterate", layer=_LAYER))
    return replace(plot.figure(f"Curve of {state.name}", [], marks), awaiting=state.awaiting)


def descent_stems_figure(scene: Scene) -> Figure:
    state, fit = _State(scene), scene.fit
    exact = fit.scaled_coefficients
    y = stem_axis(fit, exact, False, also=state.iterate.scaled if state.iterate else None)
    positions = term_positions(len(exact))
    size = dot_size(len(exact))
    dashes = Points(positions, y.place(exact), 1.8 * size, "dash", ink="fit", label="exact")
    marks: list[Mark] = [dashes]
    remark = ""
    if state.iterate:
        heights = y.place(state.iterate.scaled)
        zero = heights == 0
        marks += [
            Bars(positions, 0 * heights, heights, size / 4, ink="other", layer=_LAYER),
            Points(positions[zero], heights[zero], size, "ring", ink="other", layer=_LAYER),
            Points(
                positions[~zero], heights[~zero], size, ink="other", label="iterate", layer=_LAYER
            ),
        ]
        if not exact.all():
            now, at_last = zero.sum(), np.count_nonzero(exact == 0)
            remark = f"{now} of {len(exact)} are 0 (exact solution: {at_last})"
    figure = plain_stems(f"Stems of {state.name}", fit, y, marks, remark)
    return replace(figure, awaiting=state.awaiting)


def descent_geometry_figure(scene: Scene) -> Figure:
    """On a larger model the method is run on the two terms alone, whose ellipses these are."""
    fit, look = scene.fit, scene.look
    method, (plane, terms) = method_for(fit, look.method), plane_of(scene)
    backdrop = plane_figure(scene, plane, terms)
    marks = [replace(mark, label="") for mark in backdrop.marks if mark.label != "path"]
    small = plane if backdrop.remark else None
    run = scene.follow(running(fit, method, look.step, small))
    k = _iteration(scene, run)
    if run:
        pair = [0, 1] if small else [among_penalized(fit, j) for j in terms]
        x, y = run.iterates[: k + 1, pair].T
        marks.append(Line(x, y, 1.0, ink="other", label="iterates", layer=_LAYER))
        marks.append(Points(x[-1:], y[-1:], 8, ink="other", layer=_LAYER))
    title = f"Route to iterate {k:,}"
    figure = Figure(title, backdrop.x, backdrop.y, tuple(marks), backdrop.remark)
    return replace(figure, awaiting=() if run else (_LAYER,), square=True)
