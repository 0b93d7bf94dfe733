"""R's glmnet, leaps, mgcv and nlme at their defaults, in regviz's conventions, timed inside R."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from regviz.base.arrays import Floats, Ints


def glmnet(A: Floats, y: Floats, lams: Floats, mix: float = 1.0) -> tuple[float, Floats]:
    """Seconds, and a row of coefficients for each λ that it reached. y must have unit SD."""
    seconds, answer = _run("glmnet", A, y, *_penalty(lams, mix, len(y)))
    return seconds, answer.reshape(-1, A.shape[1])


def cv_glmnet(A: Floats, y: Floats, folds: Ints, mix: float = 1.0) -> tuple[float, Floats]:
    """Seconds, and the cross-validated error at each λ of its own. Folds are numbered from 0."""
    return _run("cv.glmnet", A, y, (), mix, folds + 1)


def leaps(A: Floats, y: Floats) -> tuple[float, Floats]:
    """Seconds, and the least residual sum of squares with 1, 2, ... terms."""
    return _run("leaps", A, y)


def gam(x: Floats, y: Floats) -> tuple[float, Floats]:
    """Seconds, and the fitted values of a cubic spline with 40 interior knots, chosen by GCV."""
    return _run("gam", x[:, None], y)


def nlme(method: str, x: Floats, groups: Ints, y: Floats) -> tuple[float, Floats]:
    """Seconds, and the fitted values of `lme`, `lmList` or `nlsList`. The groups must be sorted."""
    return _run(method, np.column_stack([x, groups]), y)


def under_loss(method: str, A: Floats, y: Floats, folds: Ints) -> tuple[float, Floats]:
    """Seconds, and the intercept and coefficients; for `cv.binomial`, the least CV deviance."""
    return _run(method, A, y, folds=folds + 1)


def _penalty(lams: Floats, mix: float, n: int) -> tuple[Floats, float]:
    """glmnet minimises RSS/2n + lambda·(alpha·Σ|β| + (1 − alpha)·Σβ²/2)."""
    total = mix / 2 + (1 - mix)
    return lams * total / n, mix / 2 / total


def _run(
    method: str, A: Floats, y: Floats, lams: ArrayLike = (), alpha: float = 1, folds: ArrayLike = ()
) -> tuple[float, Floats]:
    script = Path(__file__).with_name("peers.R")
    with tempfile.TemporaryDirectory() as folder:
        for name, values in {"A": A.T, "y": y, "lambda": lams, "folds": folds}.items():
            np.asarray(values, float).tofile(Path(folder, name))
        subprocess.run(
            ["Rscript", script, method, folder, *map(str, (*A.shape, alpha, 0.5))],
            check=True,
        )
        answer = np.fromfile(Path(folder, "answer"))
    return float(answer[0]), answer[1:]
