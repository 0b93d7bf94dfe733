"""Fitting by hand: the user's own curve beside the best one, and what dragging it does."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from regviz.analysis.hand_fit import HandFit, pulls
from regviz.base.words import format_number
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Drag, Grab, Line
from regviz.figures.core.lines import needed
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.curves.curve_plot import COARSE, CurvePlot
from regviz.model.fits.fit import FittedModel

HAND: Ink = "other"
MOST_TERMS = 200
SNAP = 0.012
"""Within this share of its axis, a coefficient becomes exactly 0, which no hand could find."""


def hand_fit(scene: Scene) -> HandFit | None:
    guess, fit = scene.look.guess, scene.fit
    if guess is None or not can_be_fitted_by_hand(fit):
        return None
    return HandFit.of(fit, guess)


def can_be_fitted_by_hand(fit: FittedModel) -> bool:
    is_small = bool(fit.sample.train_count) and len(fit.design.names) <= MOST_TERMS
    return is_small and not fit.is_reweighted


def scores(hand: HandFit) -> tuple[str, str]:
    """For the legend: the hand's own, and the best."""
    fit, total = hand.fit, hand.fit.likelihood.loss.total

    def score(rss: float, cost: float) -> str:
        if not fit.lam or fit.refits:
            return f"{total} {format_number(rss, 4)}"
        parts = f"{total} {format_number(rss)} + penalty {format_number(cost)}"
        return f"{parts} = {format_number(rss + cost, 4)}"

    by_hand = f"by hand: {score(hand.rss, hand.penalty_cost)}"
    # Under a constraint, more terms can fit better without being a better answer.
    limits_terms = fit.penalty.knob == "size" and fit.penalty.selects
    if limits_terms and hand.size > (size := int(fit.position[0])):
        by_hand += f", with {hand.size} terms where {size} are allowed"
    best = "refit" if fit.refits else "best"
    return by_hand, f"{best}: {score(fit.deviance_unrefined, fit.penalty_cost)}"


def hand_curves(plot: CurvePlot, hand: HandFit, best: Line) -> tuple[list[Line], Grab]:
    """A drag pulls the curve to the pointer, at the x where it began."""
    fit, terms = hand.fit, plot.terms(hand.fit)
    values = hand.predict_terms(terms)
    heights, (by_hand, optimum) = plot.heights(fit, values), scores(hand)
    keep = needed(heights, plot.height)
    key = (pulls, plot.key(fit), plot.box[:2], plot.samples)
    steps = cached(fit.lifetimes.scaling, key, lambda: pulls(fit, terms[COARSE]))
    places, now = plot.grid[COARSE], values[COARSE]
    from_response, y_scale = fit.likelihood.from_response, plot.y

    def grab(x: float, _: float) -> Drag:
        i = int(np.abs(places - x).argmin())

        def drag(_: float, y: float) -> dict[str, Any]:
            with np.errstate(all="ignore"):
                step = steps[i] * (from_response(y_scale.values(np.array([y])))[0] - now[i])
            return {"guess": hand.guess(step)} if math.isfinite(step.sum()) else {}

        return drag

    lines = [
        replace(best, width=1.4, label=optimum),
        Line(plot.grid[keep], heights[keep], 2.8, ink=HAND, label=by_hand),
    ]
    return lines, grab
