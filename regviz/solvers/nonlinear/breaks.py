"""The exact place of a break in a line (Hudson, 1966).

While the break stays between two neighbouring values of x, the same rows lie beyond it. There the
gain in fit is a ratio of two quadratics, which has one maximum.
"""

import numpy as np

from regviz.base.arrays import Floats

_DEPENDENT = 1e-12


def best_break(x: Floats, residuals: Floats, root: Floats, Q: Floats) -> float:
    """Return the t for which max(x − t, 0) explains most of the weighted `residuals`.

    They are left by the other terms, whose orthonormal basis is `Q`.
    """
    order = np.argsort(-x, kind="stable")
    x, root = x[order], root[order]
    ends = np.flatnonzero(np.diff(x))
    if len(ends) < 2:
        return float(np.median(x))
    # Gap k runs from `low` to `high`, and the rows up to ends[k] lie beyond it.
    u, rest = x - x[0], np.column_stack([residuals, Q])[order] * root[:, None]
    low, high = u[ends + 1], u[ends]
    one, along = (np.cumsum(part, axis=0)[ends] for part in (rest, rest * u[:, None]))
    w, wu, wuu = (np.cumsum(root**2 * u**power)[ends] for power in range(3))
    p, q = along[:, 0], one[:, 0]
    a, b, c = (
        whole - (first[:, 1:] * second[:, 1:]).sum(axis=1)
        for whole, first, second in ((wuu, along, along), (wu, along, one), (w, one, one))
    )
    with np.errstate(all="ignore"):
        inside = np.clip(np.nan_to_num((q * a - p * b) / (q * b - p * c)), low, high)
        # In the first and the last gap every place fits as well as the inner end.
        inside[[0, -1]] = low[0], high[-1]
        t = np.array([np.append(low[:-1], high[-1]), inside])
        length = a - 2 * b * t + c * t**2
        gain = np.where(length > _DEPENDENT * (wuu + w * t**2), (p - q * t) ** 2 / length, 0.0)
    kind, gap = np.unravel_index(gain.argmax(), gain.shape)
    at_rows = {low[gap]: x[ends[gap] + 1], high[gap]: x[ends[gap]]}
    return float(at_rows.get(t[kind, gap], t[kind, gap] + x[0]))
