"""Ratios of a quantity between groups, or differences where a ratio has no meaning."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from regviz.analysis.estimates.inference import holm, t_quantile
from regviz.analysis.parameters.quantities import (
    GroupQuantity,
    curve_quantities,
    parameter_quantities,
)
from regviz.model.fits.fit import FittedModel

_MOST_GROUPS_IN_PAIRS = 6


class Comparison(NamedTuple):
    """It is `group` over `other`, or `group` minus `other`. `p` has Holm's correction."""

    name: str
    group: str
    other: str
    is_ratio: bool
    value: float
    low: float | None = None
    high: float | None = None
    p: float | None = None
    std_error: float | None = None

    @property
    def pair(self) -> str:
        return f"{self.group} {'/' if self.is_ratio else '−'} {self.other}"

    @property
    def label(self) -> str:
        return f"{self.name}, {self.pair}"


def differing_quantities(fit: FittedModel) -> list[GroupQuantity]:
    """Return what differs between the groups: a ready-made curve's quantities, or parameters."""
    return [q for q in curve_quantities(fit) or parameter_quantities(fit) if not q.is_shared]


def compare_groups(fit: FittedModel) -> list[Comparison]:
    """Compare every pair of a few groups. Many groups are each compared with the first."""
    if fit.design.groups is None:
        return []
    return [comparison for q in differing_quantities(fit) for comparison in _compare(q)]


def _compare(each: GroupQuantity) -> Iterator[Comparison]:
    """The interval of a ratio is found on the log scale."""
    fit, quantity, known = each.fit, each.quantity, np.flatnonzero(np.isfinite(each.values))
    if len(known) < 2:
        return
    is_few = len(known) <= _MOST_GROUPS_IN_PAIRS
    pairs = list(combinations(range(len(known)), 2) if is_few else ())
    other, group = np.transpose(pairs or [(0, k) for k in range(1, len(known))])
    values, gradients = each.values[known], each.gradients(known)
    is_size = quantity.positive or quantity.reciprocal or quantity.is_size
    if is_ratio := bool(is_size and (values > 0).all()):
        values, gradients = np.log(values), gradients / values[:, None]
    gaps = values[group] - values[other]
    errors = each.errors_of(gradients[group] - gradients[other])
    has_error, margins, p = np.isfinite(errors), errors, errors.copy()
    if has_error.any():
        margins = t_quantile(fit) * errors
        p[has_error] = holm(fit.distribution.two_sided_p((gaps / errors)[has_error]))
    ends = np.array([gaps, gaps - margins, gaps + margins])
    with np.errstate(over="ignore"):
        ends, errors = (np.exp(ends), errors * np.exp(gaps)) if is_ratio else (ends, errors)
    for k, row in enumerate(np.vstack([ends, p, errors]).T.tolist()):
        names = (str(each.groups[known[j]]) for j in (group[k], other[k]))
        yield Comparison(
            quantity.name, next(names), next(names), is_ratio, *row[: 5 if has_error[k] else 1]
        )
