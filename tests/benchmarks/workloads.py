"""The seeded problems on which the solvers are timed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats


@dataclass(frozen=True)
class Workload:
    """Columns and target are centred with unit SD, so that no peer's own scaling changes them."""

    A: Floats
    y: Floats
    depth: float
    """The smallest λ as a fraction of the largest."""

    def lams(self, mix: float = 1.0) -> Floats:
        """100 values, falling from the λ at which the first term enters."""
        return 2 * np.abs(self.y @ self.A).max() / mix * np.geomspace(1, self.depth, 100)


def standardised(A: Floats, y: Floats, depth: float) -> Workload:
    return Workload((A - A.mean(axis=0)) / A.std(axis=0), (y - y.mean()) / y.std(), depth)


def sparse() -> Workload:
    rng = np.random.default_rng(0)
    A = rng.standard_normal((80, 100))
    y = A[:, :10] @ (10 + rng.standard_normal(10)) + 0.5 * rng.standard_normal(80)
    return standardised(A, y, 1e-4)


def _noisy_sine(n: int) -> tuple[Floats, Floats]:
    rng = np.random.default_rng(0)
    x = rng.random((n, 1))
    return x, np.sin(2 * np.pi * x[:, 0]) + 0.3 * rng.standard_normal(n)


def poly(degree: int = 15, low: float = 0.0) -> Workload:
    x, y = _noisy_sine(100)
    return standardised((low + (1 - low) * x) ** np.arange(1, degree + 1), y, 1e-8)


def rbf(count: int = 50) -> Workload:
    x, y = _noisy_sine(500)
    return standardised(np.exp(-0.5 * ((x - np.linspace(0, 1, count)) / 0.05) ** 2), y, 1e-6)


def correlated(n: int, p: int, depth: float, signal_to_noise: float = 3.0) -> Workload:
    """Every pair of columns correlated at 0.5, and 20 true terms of alternating sign."""
    rng = np.random.default_rng(0)
    A = rng.standard_normal((n, p)) + rng.standard_normal((n, 1))
    signal = A[:, :20] @ (-1.0) ** np.arange(20)
    y = np.sqrt(signal_to_noise) * signal / signal.std() + rng.standard_normal(n)
    return standardised(A, y, depth)


LASSO: dict[str, Callable[[], Workload]] = {
    "sparse": sparse,
    "poly": poly,
    "rbf": rbf,
    "tall": lambda: correlated(200_000, 50, 1e-4),
    "medium": lambda: correlated(2000, 500, 1e-4),
    "wide": lambda: correlated(200, 5000, 1e-2),
}

SUBSET: dict[str, Callable[[], Workload]] = {
    "signal": lambda: correlated(200, 30, 0),
    "noise": lambda: correlated(200, 30, 0, signal_to_noise=0),
    "few rows": lambda: correlated(40, 30, 0),
    "rbf": lambda: rbf(30),
    "powers": lambda: poly(30, low=-1),
}
