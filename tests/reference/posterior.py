"""The posterior of a mixed model, with σ and λ integrated out under the reference prior."""

import numpy as np
from scipy import linalg, stats

LAMS = np.geomspace(1e-10, 1e8, 500)


def over_lambda(X, y, D, new, is_noise_known=False, unseen=0.0):
    """Return the mean and variance of the curve at the `new` rows, the noise variance and its df.

    The prior is exp(−λ‖Dβ‖²/2σ²). `unseen` is the squared length of further random terms, which
    only the new rows have. The last result is the posterior probability of each of `LAMS`.
    """
    # In the coordinates V both XᵀX and DᵀD are diagonal, and they add up to the identity.
    prior, V = linalg.eigh(D.T @ D, X.T @ X + D.T @ D)
    is_random = np.arange(len(prior)) >= len(prior) - np.linalg.matrix_rank(D, 1e-8)
    data, pull, new = np.sum((X @ V) ** 2, axis=0), y @ X @ V, new @ V
    precision = data + np.outer(LAMS, prior * is_random)
    beta, df = pull / precision, len(y) - np.sum(~is_random)
    least = np.sum((y - beta @ (X @ V).T) ** 2, axis=1) + np.sum((precision - data) * beta**2, 1)
    if is_noise_known:
        noises, misfit, df = np.ones(len(LAMS)), least, np.inf
    else:
        noises, misfit = least / df, df * np.log(least)
    kept = (data / precision)[:, is_random]
    information = np.maximum(np.sum(kept**2, axis=1) - kept.sum(axis=1) ** 2 / df, 1e-300)
    logs = np.log(information) + is_random.sum() * np.log(LAMS) - np.log(precision).sum(1) - misfit
    chances = np.exp((logs - logs.max()) / 2)
    chances /= chances.sum()
    means = beta @ new.T
    variances = noises[:, None] * ((1 / precision) @ new.T**2 + unseen / LAMS[:, None])
    mean = chances @ means
    return mean, chances @ (variances + (means - mean) ** 2), chances @ noises, df, chances


def integrated(Z, y, new, free=None, new_free=None, unseen=0.0):
    """Return the mean at the `new` rows, and the 95% margins for it and for a new observation.

    The columns of Z are random effects, and the intercept and `free` are fixed.
    """
    X, new_X = (
        np.column_stack([np.ones(len(rows)), *([] if own is None else [own]), rows])
        for rows, own in ((Z, free), (new, new_free))
    )
    D = np.eye(X.shape[1])[-Z.shape[1] :]
    mean, variance, noise, df, _ = over_lambda(X, y, D, new_X, unseen=unseen)
    return mean, stats.t.ppf(0.975, df) * np.sqrt([variance, variance + noise])
