"""Least squares in two coefficients under a limit on their ℓ0, ℓ1 or ℓ2 norm."""

import numpy as np

from regviz.analysis.theory.geometry import Plane
from regviz.base.arrays import Floats

DIAMOND = np.array([[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0], [1.0, 0.0]])
_HALVINGS = 60


def best_on_an_axis(plane: Plane) -> Floats:
    """With ‖b‖₀ ≤ 1."""
    points = np.array([_step_to_best(plane, np.zeros(2), axis) * axis for axis in np.eye(2)])
    return np.asarray(points[plane.rss(points).argmin()])


def best_in_diamond(plane: Plane, radius: float) -> Floats:
    """With ‖b‖₁ ≤ radius."""
    if np.abs(plane.centre).sum() <= radius:
        return plane.centre
    corners = radius * DIAMOND
    points = np.array(
        [
            start + np.clip(_step_to_best(plane, start, side), 0, 1) * side
            for start, side in zip(corners, np.diff(corners, axis=0), strict=False)
        ]
    )
    return np.asarray(points[plane.rss(points).argmin()])


def best_in_disc(plane: Plane, radius: float) -> Floats:
    """With ‖b‖₂ ≤ radius. That is ridge, at the λ which is found here by bisection."""
    if np.linalg.norm(plane.centre) <= radius:
        return plane.centre
    if not radius:
        return np.zeros(2)
    squares, axes = np.linalg.eigh(plane.columns.T @ plane.columns)
    squares = np.maximum(squares, 0.0)
    pull = squares * (plane.centre @ axes)
    low, high = 0.0, float(np.linalg.norm(pull)) / radius
    for _ in range(_HALVINGS):
        lam = (low + high) / 2
        low, high = (lam, high) if np.hypot(*pull / (squares + lam)) > radius else (low, lam)
    return np.asarray(axes @ (pull / (squares + high)))


def _step_to_best(plane: Plane, start: Floats, direction: Floats) -> float:
    """The t for which start + t·direction has the smallest RSS."""
    along = plane.columns @ direction
    return float(along @ plane.columns @ (plane.centre - start) / (along @ along or 1.0))
