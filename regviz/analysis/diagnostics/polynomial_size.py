"""How large the coefficients of a well-chosen polynomial are, whatever degree is being fitted."""

import numpy as np
from numpy.polynomial.polynomial import polyvander

from regviz.base.arrays import Ints
from regviz.features.spec import Span
from regviz.model.rows.sample import Sample

_MOST_ROWS, _HIGHEST_DEGREE, _ROWS_PER_TERM = 500, 9, 3


def size_of_a_good_polynomial(sample: Sample, name: str) -> float:
    """The largest standardised coefficient at the degree of least BIC, on a few of the rows."""
    return sample.memo((size_of_a_good_polynomial, name), lambda: _size(sample, name))


def _size(sample: Sample, name: str) -> float:
    plain, span = sample.untransformed, sample.inputs[name]
    if not isinstance(span, Span):
        return 0.0

    def spread_rows() -> Ints:
        rows = np.flatnonzero(plain.training)
        return rows[:: len(rows) // _MOST_ROWS + 1].copy()

    rows = plain.memo(_size, spread_rows)
    u = 2 * (sample.columns[name].values[rows] - span.low) / span.length - 1
    top = min(_HIGHEST_DEGREE, len(rows) // _ROWS_PER_TERM, len(np.unique(u)) - 1)
    if top < 1:
        return 0.0
    powers = polyvander(u, top)
    R = np.asarray(np.linalg.qr(np.column_stack([powers, sample.target_at(rows)]), mode="r"))
    # The RSS of each degree from 0 up. What is below rounding does not count as a gain.
    rss = np.cumsum(R[:0:-1, -1] ** 2)[::-1]
    rss = np.maximum(rss, 1e-12 * rss[0] + 1e-300)
    terms = 1 + int(np.argmin(len(rows) * np.log(rss) + np.log(len(rows)) * np.arange(len(rss))))
    beta = np.linalg.lstsq(R[:terms, :terms], R[:terms, -1])[0]
    return float(np.abs(beta * powers[:, :terms].std(axis=0)).max())
