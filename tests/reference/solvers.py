"""Minimisers of RSS + λ·pen(β), by short and slow methods."""

import itertools

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import nnls


def hat(Z, lam):
    return Z @ np.linalg.solve(Z.T @ Z + lam * np.eye(Z.shape[1]), Z.T)


def least_squares(Z, y):
    """Return the solution of least norm."""
    return np.linalg.lstsq(Z, y, rcond=1e-13)[0]


def quadratic(Z, y, D):
    """Return the minimiser of RSS + ‖Dβ‖²."""
    return least_squares(np.vstack([Z, D]), np.append(y, np.zeros(len(D))))


def least_penalized(Z, y, D):
    """Return the least-squares solution with the least ‖Dβ‖, which is the limit at λ = 0."""
    beta, free = least_squares(Z, y), null_space(Z, 1e-13)
    return beta - free @ least_squares(D @ free, D @ beta)


def penalized(Z, y, l1, l2):
    """Return the minimiser of RSS + l1·Σ|β| + l2·Σβ², a row for each l1 and l2."""
    return np.array([elastic_net(Z, y, a, b) for a, b in zip(l1, l2, strict=True)])


def elastic_net(Z, y, l1, l2):
    """Given the signs the problem is linear. The optimality conditions confirm the signs."""
    root = np.sqrt(l2) * np.eye(Z.shape[1])
    if not l1:
        return quadratic(Z, y, root)
    Z, y = np.vstack([Z, root]), np.append(y, np.zeros(len(root)))
    signs, beta = _lasso_signs(Z, y, l1), np.zeros(Z.shape[1])
    on = signs != 0
    beta[on] = np.linalg.solve(Z[:, on].T @ Z[:, on], Z[:, on].T @ y - l1 / 2 * signs[on])
    assert (signs * beta >= -1e-9).all()
    assert (np.abs(Z.T @ (y - Z @ beta)) <= l1 / 2 + 1e-9 * np.abs(Z.T @ y).max()).all()
    return beta


def _lasso_signs(Z, y, l1):
    """The dual is a least-distance problem, which NNLS solves (Lawson and Hanson, chapter 23)."""
    both = np.hstack([Z, -Z])
    system = np.vstack([both, (y @ both - l1 / 2) / np.linalg.norm(y)])
    up, down = np.split(nnls(system, np.eye(len(system))[-1], maxiter=10_000)[0], 2)
    return np.sign(up - down)


def principal_components(Z, y, size):
    """Return least squares within the first eigenvectors of ZᵀZ."""
    V = np.linalg.eigh(Z.T @ Z)[1][:, ::-1][:, :size]
    return V @ least_squares(Z @ V, y)


def best_subset(Z, y, size):
    tried = []
    for chosen in map(list, itertools.combinations(range(Z.shape[1]), size)):
        tried.append(np.zeros(Z.shape[1]))
        tried[-1][chosen] = least_squares(Z[:, chosen], y)
    return min(tried, key=lambda beta: np.sum((y - Z @ beta) ** 2))
