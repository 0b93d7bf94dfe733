"""The sandwich covariance of a robust fit, A⁻¹·B·A⁻¹ (Huber, 1967).

A sums the slopes of the score ψ over the rows, and B the squares of ψ. Where δ is beyond every
residual this is HC3.
"""

import numpy as np

from regviz.base.arrays import Floats
from regviz.model.losses.fitting.observations import Observations
from regviz.model.losses.loss import Linearized
from regviz.solvers.decompositions import triangular_factor
from regviz.solvers.robust_scale import weighted_median

# The slope of ψ is measured across at least so many medians of |r| over ∛n.
_WINDOW, _LEAST_WINDOW = 3.5, 1e-4
# No direction has less than this share of the curvature that the mean slope would give it.
_LEAST_CURVATURE = 0.4


def measure_slopes(rows: Observations, eta: Floats) -> tuple[Floats, Floats]:
    """Return each row's weight times its slope of ψ, and times the share of it that counts.

    Few rows lie within a small δ, so the slope is measured across a wider window (Powell, 1991).
    """
    loss, r = rows.loss, rows.y - eta
    counts = rows.counts
    window = _WINDOW * weighted_median(np.abs(r), counts) / counts.sum() ** (1 / 3)
    window = max(window - loss.setting, _LEAST_WINDOW * loss.setting)
    above, below = (loss.derivatives(r, np.array(-h)).score for h in (window, -window))
    shares = loss.robustness(rows.places, eta) if window < loss.setting else None
    own = rows.weights if shares is None else rows.weights * shares
    return rows.weights * (above - below) / (2 * window), own


def invert_curvature(fit: Linearized) -> Floats:
    """Return A⁻¹. The eigenvalues of A are bounded below, as a few rows may make them 0 or less."""
    slopes, own = measure_slopes(fit.path.rows, fit.eta)
    parts = (np.array([(Q.T * w[k]) @ Q for w in (slopes, own)]) for k, Q in fit.blocks())
    A, E = np.asarray(sum(parts))
    values, vectors = np.linalg.eigh(E)
    root = vectors / np.sqrt(np.maximum(values, 1e-15 * values[-1]))
    values, vectors = np.linalg.eigh(root.T @ A @ root)
    least = _LEAST_CURVATURE * np.maximum(slopes, 0.0).sum() / own.sum()
    root = root @ vectors / np.sqrt(np.maximum(values, max(least, 1e-100)))
    return np.asarray(root @ root.T)


def estimate_sandwich(fit: Linearized) -> Floats:
    """Return M, where MᵀM is the covariance. The score of a row of leverage h is over 1 − h."""
    rows, loss, parts = fit.path.rows, fit.path.loss, []
    score, _, weight = loss.derivatives(rows.y, fit.eta)
    precision = np.broadcast_to(loss.weights.precision_of(rows.places), len(score))
    roots = np.sqrt(rows.weights * precision)
    for part, Q in fit.blocks():
        leverage = precision[part] * weight[part] * np.einsum("ij,ij->i", Q, Q)
        inflated = score[part] / np.maximum(1 - leverage, 1e-9)
        # The score is bounded, so no row counts for more than δ would at the mean leverage.
        most = loss.setting / (1 - Q.shape[1] / loss.weights.observations)
        pulls = inflated.clip(-most, most) * roots[part]
        parts.append(triangular_factor(Q * pulls[:, None]))
    return np.asarray(triangular_factor(np.vstack(parts)) @ invert_curvature(fit))
