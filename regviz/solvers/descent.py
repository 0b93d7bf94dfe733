"""The textbook iterative methods for ‖y − Aβ‖² + l1·Σ|β| + l2·Σβ², kept to be watched.

No fit is ever made with these: they are slow to converge, which is the point.
"""

import math
from typing import Literal, TypeAlias

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.tasks import checkpoint

Method: TypeAlias = Literal["gradient", "subgradient", "proximal", "coordinate"]

_DIVERGED = 1e60


def iterates(
    A: Floats, y: Floats, l1: float, l2: float, method: Method, rate: float, steps: int
) -> Floats:
    """A row for each step from β = 0, ending early if they blow up.

    `rate` multiplies the gradient. Coordinate descent has none: each step minimises over one term.
    A subgradient does not vanish at the optimum, so that method converges only if its rate falls:
    it is divided by √(k + 1) at step k.
    """
    gram, pull = A.T @ A + l2 * np.eye(A.shape[1]), A.T @ y
    betas = np.zeros((steps + 1, A.shape[1]))
    for k in range(steps):
        beta = betas[k]
        if k % 20 == 0:
            checkpoint(k / steps)
            if np.abs(beta).max() > _DIVERGED:
                return betas[: k + 1]
        if method == "coordinate":
            j = k % len(beta)
            betas[k + 1] = beta
            if gram[j, j]:
                alone = pull[j] - gram[j] @ beta + gram[j, j] * beta[j]
                betas[k + 1, j] = _soft(alone, l1 / 2) / gram[j, j]
            continue
        gradient = 2 * (gram @ beta - pull)
        if method == "proximal":
            betas[k + 1] = _soft(beta - rate * gradient, rate * l1)
        else:
            slowing = math.sqrt(k + 1) if method == "subgradient" else 1.0
            betas[k + 1] = beta - rate / slowing * (gradient + l1 * np.sign(beta))
    return betas


def _soft(value: Floats, threshold: float) -> Floats:
    return np.asarray(np.sign(value) * np.maximum(np.abs(value) - threshold, 0))
