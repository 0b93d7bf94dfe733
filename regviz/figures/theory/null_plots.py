"""Walking along the null space: other coefficients, another curve, and the same training error."""

import math
from dataclasses import replace

import numpy as np

from regviz.analysis.resampling.refits import generator_of
from regviz.analysis.theory.matrices import (
    Vector,
    change_of_curve,
    minimum_norm,
    null_direction,
    rss_of,
    varying_count,
)
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy
from regviz.base.words import tex_number
from regviz.data.generators import SPARSE
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Bars, Figure, Line, Mark, Points
from regviz.figures.core.scene import Scene
from regviz.figures.curves.curve_plot import CurvePlot, main_input
from regviz.figures.explore.stem_axis import stem_axis
from regviz.figures.explore.stems import dot_size, plain_stems, term_positions
from regviz.figures.remedies import curve_plot, numeric_inputs, open_example
from regviz.model.fits.fit import FittedModel

_FEW_ROWS = 6


def walk(scene: Scene) -> tuple[Vector, Vector, Vector]:
    """The minimum-norm fit, a step of t = 1, and where the slider has walked to."""
    fit, start = scene.fit, minimum_norm(scene.fit)

    def sized() -> Vector | None:
        if (step := null_direction(fit)) is None:
            return None
        size = (math.hypot(*start.scaled) or 1.0) / math.hypot(*step.scaled)
        if main_input(fit):
            # A full step should plainly move the part of the curve that is in view.
            plot = CurvePlot(replace(scene, zoom=None))
            terms = plot.terms(fit)
            moves = np.abs(change_of_curve(fit, terms, step))
            seen = plot.box.contains(plot.grid, fit.predict_terms(terms, start.stable))
            moved = np.median(moves[seen] if seen.any() else moves)
            size = 0.15 * plot.height / moved if moved > 1e-12 else size
        return step.times(size)

    if (step := cached(fit.lifetimes.scaling, walk, sized)) is None:
        raise NotApplicable(
            "The columns of A are independent, so its null space holds only the zero vector. It "
            "holds others when there are more terms than rows.",
            _fewer_rows_than_terms(fit),
        )
    return start, step, start.plus(step.times(scene.look.walk))


def _fewer_rows_than_terms(fit: FittedModel) -> Remedy:
    terms = varying_count(fit)
    if generator_of(fit.sample) and terms > 3:
        return Remedy(f"Use only {2 * terms // 3} rows", {"n": 2 * terms // 3})
    sample, polynomial = fit.sample, {"basis": "poly", "degree": 9, "model": None}
    rows = sample.train_count + sample.test_count
    if not (numeric_inputs(fit) and main_input(fit)) or rows <= _FEW_ROWS:
        return open_example(SPARSE)
    if generator_of(sample):
        return Remedy(f"Fit degree 9 to only {_FEW_ROWS} rows", polynomial | {"n": _FEW_ROWS})
    held_out = {"test_fraction": 1 - _FEW_ROWS / rows, "split": None, "order": None}
    return Remedy(f"Fit degree 9 to {_FEW_ROWS} rows, and test on the rest", polynomial | held_out)


def null_curve_figure(scene: Scene) -> Figure:
    start, _, here = walk(scene)
    fit, plot = scene.fit, curve_plot(scene)
    # The curves agree only at the training rows, which test rows would hide.
    plot.with_test = False
    shortest = Line(*plot.curve(fit, start.stable), 1.4, ink="other", label="minimum norm")
    walked = Line(*plot.curve(fit, here.stable), 2.4, ink="fit", label="β + t·v")
    rss = rss_of(fit, here)
    return replace(
        plot.figure("Curves with the same RSS", [], [shortest, walked], "least squares"),
        formula=rf"Av = 0 \quad \mathrm{{RSS}}(β {_step(scene)}) = {tex_number(rss, 4)}",
        explanation="The null space is all the vectors v with Av = 0. Adding v to β changes no "
        "fitted value. It does change the curve between the points, so the data cannot say which "
        "curve is right.",
    )


def null_coefficients_figure(scene: Scene) -> Figure:
    fit = scene.fit
    start, step, here = walk(scene)
    y = stem_axis(fit, np.vstack([start.scaled + step.scaled, start.scaled - step.scaled]), False)
    positions = term_positions(len(fit.design.names))
    heights, size = y.place(here.scaled), dot_size(len(positions))
    shortest = y.place(start.scaled)
    marks: list[Mark] = [
        Points(positions, shortest, 1.8 * size, "dash", ink="other", label="minimum norm"),
        Bars(positions, 0 * heights, heights, size / 4, ink="fit"),
        Points(positions, heights, size, ink="fit", label="β + t·v"),
    ]
    if fit.left_out.any():
        marks[0] = Points(positions, shortest, 1.8 * size, "dash", ink="other", label="reported β")
        return replace(
            plain_stems("Coefficients with the same RSS", fit, y, marks),
            explanation="A small group cannot determine some terms, so infinitely many β have the "
            "same RSS. regviz reports the one in which those terms are 0.",
        )
    now, least = (tex_number(float(np.linalg.norm(c.scaled)), 4) for c in (here, start))
    return replace(
        plain_stems("Coefficients with the same RSS", fit, y, marks),
        formula=rf"‖β {_step(scene)}‖ = {now} ≥ ‖β‖ = {least}",
        explanation=f"A has {len(positions)} columns and rank {fit.rank}, so infinitely "
        "many β have the same RSS. regviz reports the one with the smallest norm ‖β‖. Ridge "
        "approaches it as λ goes to 0.",
    )


def _step(scene: Scene) -> str:
    return f"{'−' if scene.look.walk < 0 else '+'} {tex_number(abs(scene.look.walk))} v"
