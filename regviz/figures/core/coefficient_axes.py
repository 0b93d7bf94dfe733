"""The axis of the coefficients, which holds still so that their growth is seen as growth."""

import math

import numpy as np

from regviz.analysis.diagnostics.coefficients import in_original_units, true_coefficients
from regviz.base.arrays import Floats
from regviz.features.bases.catalog import BASES, size_of
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.cache import cached
from regviz.figures.core.scene import Scene
from regviz.figures.core.trace import Trace, covering_axis, target_sd, trace_of, units_of

# In SDs of the target. Only terms that cancel each other have standardised coefficients above 1.
_USUAL_REACH, _MOST_REACH = 1.5, 8.0


def coefficient_axis(scene: Scene, plot: str) -> Axis:
    """Linear, unless the user has asked this plot for a log axis. Stems may run off it.

    It does not depend on λ or on a refit. In standardised units, it does not depend on the size of
    the basis either.
    """
    fit, original = scene.fit, scene.look.original_units
    label = f"β ({units_of(fit, original)})"
    if scene.look.style_of(plot).y.on(label).scale == "log":
        return covering_axis(fit, _extremes(scene, trace_of(scene))[None], original, log=True)
    features, sd = fit.reduced.features, target_sd(fit)
    standardised = fit.problem.standardize and not original
    if standardised and sd and size_of(features) and not fit.design.pooled and features.inputs:
        reach = BASES[features.basis].coefficient_reach if len(features.inputs) == 1 else None
        reach = float(f"{(reach or _USUAL_REACH) * sd:.3g}")
        return Axis(label, -reach, reach)
    trace = trace_of(scene, refit=False)
    low, high = _extremes(scene, trace).tolist()
    if standardised:
        reach = _MOST_REACH * sd
    else:
        # These have no natural size, so the path is cut off at a few times the present fit.
        now = trace.path.at(fit.position).scaled
        now = in_original_units(fit.problem, now) if original else now
        reach = _round_up(2 * float(np.abs(np.nan_to_num(now)).max(initial=0.0)))
    if reach and max(-low, high) > reach:
        low, high = max(low, -reach), min(high, reach)
    if scene.look.guess is not None and plot == "coefficients":
        # A hand must be able to go too far, and the wrong way.
        high = 1.5 * max(-low, high)
        low = -high
    return Axis(label, *padded(low, high, 0.08))


def _extremes(scene: Scene, trace: Trace) -> Floats:
    """The least and the greatest of 0, the whole path, least squares and the truth."""
    fit, original = scene.fit, scene.look.original_units

    def find() -> Floats:
        rows = [trace.coefficients(original)[1]]
        if fit.problem.Z.size and trace.knob == "lam":
            plain = fit.problem.unpenalized.scaled
            rows.append(in_original_units(fit.problem, plain) if original else plain)
        if (true := true_coefficients(fit, original)) is not None:
            rows.append(true[None])
        every = np.vstack(rows)
        every = every[np.isfinite(every)]
        return np.array([every.min(initial=0.0), every.max(initial=0.0)])

    return cached(trace.path, (_extremes, trace.extent, original), find)


def _round_up(value: float) -> float:
    return 2.0 ** math.ceil(math.log2(value)) if 0 < value < 1e300 else 0.0
