"""The likelihood-ratio test of some terms, by Newton's method from the fit that has them."""

import math

import numpy as np

from regviz.base.arrays import Floats
from regviz.model.fits.linearization import Linearization

_MOST_STEPS, _MOST_HALVINGS = 200, 60
_MOST_KEPT_CELLS = 2**24
# The search ends when a step would gain less than this share of the rise, or of J's rounding.
_SETTLED, _ROUNDING = 1e-11, 1e-14
# The second derivatives are found again unless a step promises less than this share of the last.
_QUICK = 0.03


@np.errstate(over="ignore", invalid="ignore")
def deviance_rise(fit: Linearization, lost: Floats, effects: Floats) -> float | None:
    """Return how much J rises when the fit's `effects` along orthonormal columns are held at 0.

    Return None if the search does not converge.
    """
    rows, loss, size = fit.path.rows, fit.path.loss, len(lost)
    kept = list(fit.blocks()) if rows.rows * size <= _MOST_KEPT_CELLS else []
    free = np.eye(size) - lost @ lost.T

    def evaluate(move: Floats) -> tuple[Floats, float]:
        eta = fit.eta + np.concatenate([Q @ move for _, Q in kept or fit.blocks()])
        return eta, float(loss.each(rows.y, eta) @ rows.weights)

    least, move = float(loss.each(rows.y, fit.eta) @ rows.weights), -lost @ effects
    (eta, deviance), inverse, last = evaluate(move), free, math.inf
    for _ in range(_MOST_STEPS if math.isfinite(deviance) else 0):
        score, curvature, _ = (each * rows.weights for each in loss.derivatives(rows.y, eta))
        slope = free @ sum(score[part] @ Q for part, Q in kept or fit.blocks())
        if not slope @ inverse @ slope < _QUICK * last:
            second = sum((Q.T * curvature[part]) @ Q for part, Q in kept or fit.blocks())
            inverse = free @ np.linalg.pinv(free @ second @ free, hermitian=True) @ free
        step = inverse @ slope
        if (last := float(slope @ step)) <= _SETTLED * (deviance - least) + _ROUNDING * deviance:
            return max(deviance - last - least, 0.0)
        for _ in range(_MOST_HALVINGS):
            if (trial := evaluate(move + step))[1] < deviance:
                break
            step = step / 2
        else:
            return None
        move, (eta, deviance) = move + step, trial
    return None
