"""Random numbers that are the same on every machine and in every release."""

import numpy as np


def stream(*key: int) -> np.random.RandomState:
    """An independent stream for each key, except that (1, 0) and (1, 0, 0) are the same as (1,).

    NumPy promises to keep the draws of `RandomState` and of PCG64, but not those of `Generator`.
    """
    return np.random.RandomState(np.random.PCG64(key))
