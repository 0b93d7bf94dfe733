"""The axis of the coefficients, which holds still so that their growth is seen as growth."""

import math
from dataclasses import replace

import numpy as np

from regviz.analysis.diagnostics.coefficients import in_original_units, true_coefficients
from regviz.analysis.diagnostics.polynomial_size import size_of_a_good_polynomial
from regviz.base.arrays import Floats
from regviz.features.bases.catalog import BASES, size_of
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.cache import cached
from regviz.figures.core.scene import Scene
from regviz.figures.core.trace import Trace, covering_axis, target_sd, trace_of, units_of

# In SDs of the target. Only terms that cancel each other have standardised coefficients above 1.
_USUAL_REACH, _MOST_REACH = 1.5, 8.0
_HEADROOM = 1.8


def coefficient_axis(scene: Scene, plot: str) -> Axis:
    """Linear, unless the user has asked this plot for a log axis. Stems may run off it.

    It does not depend on λ or on a refit. In standardised units, it does not depend on the size of
    the basis either.
    """
    fit, original = scene.fit, scene.look.original_units
    label = f"β ({units_of(fit, original)})"
    if scene.look.style_of(plot).y.on(label).scale == "log":
        ends = _extremes(scene, trace_of(scene))[None]
        return replace(covering_axis(fit, ends, original, log=True), covers=None)
    features, sd = fit.reduced.features, target_sd(fit)
    standardised = fit.problem.standardize and not original
    if standardised and sd and size_of(features) and not fit.design.pooled and features.inputs:
        reach = _USUAL_REACH * sd
        if BASES[features.basis].cancels and len(features.inputs) == 1:
            reach = max(
                reach, _HEADROOM * size_of_a_good_polynomial(fit.sample, features.inputs[0])
            )
        reach = float(f"{reach:.3g}")
        return Axis(label, -reach, reach)
    low, high = _extremes(scene, trace_of(scene, refit=False), _MOST_REACH * sd).tolist()
    if scene.look.guess is not None and plot == "coefficients":
        # A hand must be able to go too far, and the wrong way.
        high = 1.5 * max(-low, high)
        low = -high
    return Axis(label, *padded(low, high, 0.08))


def _extremes(scene: Scene, trace: Trace, reach: float = math.inf) -> Floats:
    """The least and the greatest of 0, the path, least squares and the truth.

    Fits with a standardised coefficient beyond `reach` have blown up, and do not count.
    """
    fit, original, problem = scene.fit, scene.look.original_units, scene.fit.problem

    def find() -> Floats:
        scaled, shown = trace.coefficients(False)[1], trace.coefficients(original)[1]
        if problem.Z.size and trace.knob == "lam":
            plain = problem.unpenalized.scaled
            scaled = np.vstack([scaled, plain])
            shown = np.vstack([shown, in_original_units(problem, plain) if original else plain])
        sds = np.linalg.norm(problem.scaled_terms, axis=0) / np.sqrt(problem.rows.weight)
        sizes = np.nan_to_num(np.abs(scaled * sds).max(axis=1, initial=0.0), nan=np.inf)
        every = shown[sizes <= max(reach, sizes[sizes > 0].min(initial=np.inf))].ravel()
        if (true := true_coefficients(fit, original)) is not None:
            every = np.append(every, true)
        every = every[np.isfinite(every)]
        return np.array([every.min(initial=0.0), every.max(initial=0.0)])

    return cached(trace.path, (_extremes, trace.extent, original, reach), find)
