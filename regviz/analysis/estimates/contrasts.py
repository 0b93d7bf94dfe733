"""The mean of each level of a category, and the differences between levels.

A level's mean is the mean prediction when every training row is given that level. So under an
interaction a difference is averaged over the other input, as the training rows have it.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from regviz.analysis.estimates.inference import holm, t_quantile, why_not_classical
from regviz.base.arrays import Floats
from regviz.features.block import Block
from regviz.features.indicators import Indicators
from regviz.features.joined import Joined
from regviz.features.product import Product
from regviz.model.fits.fit import FittedModel

MOST_LEVELS = 20
"""The pairs of more levels are not compared."""


class Contrast(NamedTuple):
    """The second level less the first. `p` is Holm's, and the interval is for this pair alone."""

    levels: tuple[str, str]
    value: float
    std_error: float
    low: float
    high: float
    p: float

    @property
    def ratios(self) -> list[float]:
        """The exponentials of the value and of the two ends."""
        with np.errstate(over="ignore"):
            return list(np.exp([self.value, self.low, self.high]).tolist())


class LevelValues(NamedTuple):
    """There is a value for each level, and its row for `combination_errors` if there are errors."""

    levels: tuple[str, ...]
    values: Floats
    rows: Floats | None


def with_errors(fit: FittedModel, values: Floats, rows: Floats | None) -> tuple[Floats, Floats]:
    """Return the values and their standard errors, with NaN for what is not known."""
    if rows is None:
        return values, np.full(len(values), np.nan)
    return np.where(fit.is_determined(rows), values, np.nan), fit.combination_errors(rows)


def contrasts(fit: FittedModel) -> dict[str, list[Contrast]] | None:
    """Return the pairs of each category, or None if the fit has no standard errors."""
    if why_not_classical(fit):
        return None
    few = (name for name, c in fit.design.categories.items() if len(c.levels) <= MOST_LEVELS)
    means = {name: level_means(fit, name) for name in few}
    return {name: compare_levels(fit, of_levels) for name, of_levels in means.items() if of_levels}


def compare_levels(fit: FittedModel, estimates: LevelValues) -> list[Contrast]:
    """Return each pair, in the order (1, 2), (1, 3), …, (2, 3), …"""
    levels, values, rows = estimates
    if rows is None or not 1 < len(levels) <= MOST_LEVELS:
        return []
    first, second = np.triu_indices(len(levels), 1)
    gaps, errors = with_errors(fit, values[second] - values[first], rows[second] - rows[first])
    margins = t_quantile(fit) * errors
    with np.errstate(divide="ignore", invalid="ignore"):
        p = holm(fit.distribution.two_sided_p(gaps / errors))
    numbers = np.column_stack([gaps, errors, gaps - margins, gaps + margins, p]).tolist()
    return [
        Contrast(pair, *row) for pair, row in zip(combinations(levels, 2), numbers, strict=True)
    ]


def level_means(
    fit: FittedModel, name: str, within: tuple[str, str] | None = None
) -> LevelValues | None:
    """Return None if the rows do not determine the means. They are on the scale of the fit.

    `within` is another category and one of its levels, which every row is given too.
    """
    design, category = fit.design, fit.design.categories[name]
    if (fit.parameters and name == fit.sample.data.by) or _has_empty_cell(fit, category):
        return None
    factors = fit.reduced.memo(_factors, lambda: list(_factors(design.joined)))
    means = np.append(1.0, fit.reduced.train.mean[:-1])
    mean_of = dict(zip([frozenset(), *factors], means, strict=True))
    if within:
        other, level = within
        indicators = {f"{other}={each}" for each in design.categories[other].levels}
        for j in design.terms_using(other):
            if (rest := factors[j] - indicators) == factors[j] or rest not in mean_of:
                return None
            means[1 + j] = mean_of[factors[j]] = mean_of[rest] * (f"{other}={level}" in factors[j])
    level_of = {f"{name}={level}": k for k, level in enumerate(category.levels)}
    rows = np.zeros((len(level_of), 1 + len(fit.linearized.design.names)))
    rows[:, : len(means)] = means
    # A term that uses the category becomes its other factors at its own level, and 0 at the rest.
    rows[:, 1 + np.array(design.terms_using(name), np.intp)] = 0.0
    for j in design.terms_using(name):
        indicator = next((factor for factor in factors[j] if factor in level_of), None)
        if indicator is None or (others := factors[j] - {indicator}) not in mean_of:
            return None
        rows[level_of[indicator], 1 + j] = mean_of[others]
    values = rows[:, : len(means)] @ fit.stable_with_intercept
    return LevelValues(category.levels, values, None if why_not_classical(fit) else rows)


def mean_name(fit: FittedModel) -> str:
    """Return the name of what the fit gives for a level, such as “mean y”."""
    loss = fit.likelihood
    if loss.link:
        return f"{loss.link.response} of {loss.event}"
    return f"{loss.centre if fit.is_reweighted else 'mean'} {loss.name}"


def averaged_over(fit: FittedModel, name: str) -> list[str]:
    """Return the inputs that share a term with this one."""
    terms = set(fit.design.terms_using(name))
    others = (other for other in fit.sample.columns if other != name)
    return [other for other in others if not terms.isdisjoint(fit.design.terms_using(other))]


def _factors(block: Block) -> Iterator[frozenset[str]]:
    """Yield, for each term, the names of the terms that it is the product of."""
    if isinstance(block, Joined):
        for part in block.blocks:
            yield from _factors(part)
    elif isinstance(block, Product):
        inner = list(_factors(block.inner))
        yield from (first | second for first in _factors(block.outer) for second in inner)
    else:
        yield from (frozenset([name]) for name in block.names)


def _has_empty_cell(fit: FittedModel, category: Indicators) -> bool:
    """Return whether a level never meets some level of a category that it interacts with."""
    partners = filter(None, map(fit.design.categories.get, averaged_over(fit, category.input)))
    return not all(fit.sample.seen_pairs(category, other).all() for other in partners)
