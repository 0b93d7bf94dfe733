"""The posterior of a mixed model from its textbook formulas, with dense matrices."""

import numpy as np
from scipy import stats


def integrated(Z, y, new, free=None, new_free=None, unseen=0.0):
    """The mean at the `new` rows, and the 95% margins for it and for a new observation.

    The columns of Z are random effects, and the intercept and `free` are fixed. `unseen` is the
    squared length of further random terms, which only the new rows have.
    """
    X, new_X = (
        np.column_stack([np.ones(len(rows)), *([] if own is None else [own])])
        for rows, own in ((Z, free), (new, new_free))
    )
    K, df, found = Z @ Z.T, len(y) - X.shape[1], []
    for lam in np.geomspace(1e-3, 1e6, 200):
        inverse = np.linalg.inv(np.eye(len(y)) + K / lam)
        C = np.linalg.inv(X.T @ inverse @ X)
        P = inverse - inverse @ X @ C @ X.T @ inverse
        W, noise, cross = P @ K / lam, y @ P @ y / df, new @ Z.T / lam
        logdets = np.linalg.slogdet(inverse)[1] + np.linalg.slogdet(C)[1]
        prior = max(np.trace(W @ W) - np.trace(W) ** 2 / df, 1e-300)
        rest = new_X - cross @ inverse @ X
        variance = ((new**2).sum(1) + unseen) / lam - (cross @ inverse * cross).sum(1)
        variance += (rest @ C * rest).sum(1)
        mean = new_X @ C @ X.T @ inverse @ y + cross @ P @ y
        found.append((np.log(prior) + logdets - df * np.log(noise), mean, noise * variance, noise))
    logs, means, variances, noises = map(np.array, zip(*found, strict=True))
    weights = np.exp((logs - logs.max()) / 2)
    weights /= weights.sum()
    mean = weights @ means
    variance = weights @ (variances + (means - mean) ** 2)
    return mean, stats.t.ppf(0.975, df) * np.sqrt([variance, variance + weights @ noises])
