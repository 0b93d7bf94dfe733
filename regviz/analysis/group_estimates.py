"""What can be compared between groups or levels: a named quantity, a slope or a mean."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from regviz.analysis.estimates.contrasts import (
    MOST_LEVELS,
    Contrast,
    LevelValues,
    averaged_over,
    compare_levels,
    level_means,
    mean_name,
    with_errors,
)
from regviz.analysis.estimates.group_fits import own_coefficient, own_columns
from regviz.analysis.estimates.inference import holm, t_quantile
from regviz.analysis.parameters.comparisons import Comparison, compare_groups, differing_quantities
from regviz.analysis.parameters.quantities import Estimate
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.words import listed
from regviz.features.markers import GapMarkers
from regviz.model.fits.fit import FittedModel


class GroupEstimates(NamedTuple):
    """`column` is the category whose levels the estimates belong to."""

    column: str
    estimates: list[Estimate]
    comparisons: list[Comparison]
    remark: str = ""
    cells: Sequence[Mapping[str, str]] = ()
    """Each estimate's level of two categories, where it belongs to a combination."""
    ratio: str = ""
    """The name of the comparisons, if they are those of a link."""


def comparable(fit: FittedModel) -> dict[str, Callable[[], GroupEstimates]]:
    """Return the name of each thing to compare, with the call that estimates it."""
    by, mean, categories = fit.sample.data.by or "", mean_name(fit), fit.design.categories
    choices = dict(_quantities(fit, by) if fit.parameters else _slopes(fit, by))
    names = [name for name in categories if not (fit.parameters and name == by)]
    for name in sorted(names, key=lambda name: name != by):
        for other in filter(names.__contains__, averaged_over(fit, name)):
            if len(categories[name].levels) * len(categories[other].levels) <= MOST_LEVELS:
                title = f"{mean}, by {name} at each {other}"
                choices[title] = partial(_means_within, fit, name, other, title)
        title = mean + (f", by {name}" if len(names) > 1 else "")
        choices[title] = partial(_means, fit, name, title)
    return choices


def _quantities(fit: FittedModel, by: str) -> Iterator[tuple[str, Callable[[], GroupEstimates]]]:
    def estimate(name: str, estimates: list[Estimate]) -> GroupEstimates:
        return GroupEstimates(by, estimates, [c for c in compare_groups(fit) if c.name == name])

    for q in (q for q in differing_quantities(fit) if q.estimates):
        yield q.quantity.name, partial(estimate, q.quantity.name, q.estimates)


def own_slopes(fit: FittedModel) -> Iterator[tuple[str, Callable[[], LevelValues]]]:
    """A term of the curve has a slope if only it and the marker of gaps use its input."""
    if fit.parameters or (columns := own_columns(fit)) is None:
        return
    design = fit.design
    inputs = [design.joined.inputs_of(j - 1) for j in columns[1:]]
    terms = (j for j in design.shared if not isinstance(design.joined.terms[j][0], GapMarkers))
    uses = Counter(name for j in terms for name in design.joined.inputs_of(j))

    def slopes(index: int) -> LevelValues:
        return own_coefficient(fit, columns, index, fit.original_unrefined)

    for index, names in enumerate(inputs, 1):
        if all(uses[name] == 1 and name not in design.categories for name in names):
            yield f"slope on {design.original_names[columns[index] - 1]}", partial(slopes, index)


def _slopes(fit: FittedModel, by: str) -> Iterator[tuple[str, Callable[[], GroupEstimates]]]:
    def estimate(title: str, slopes: Callable[[], LevelValues]) -> GroupEstimates:
        held = "other inputs held" if len(fit.sample.columns) > 2 else ""
        remarks = filter(None, [held, fit.likelihood.scale.coefficients])
        return _compared(fit, by, title, slopes(), "; ".join(remarks))

    for title, slopes in own_slopes(fit):
        yield title, partial(estimate, title, slopes)


def _known_means(fit: FittedModel, name: str, within: tuple[str, str] | None = None) -> LevelValues:
    if (means := level_means(fit, name, within)) is None:
        raise NotApplicable(
            f"Some levels of “{name}” have no rows at some levels of "
            f"{listed(averaged_over(fit, name))}, so their means cannot be compared."
        )
    return means


def _averaged(fit: FittedModel, name: str, *fixed: str) -> str:
    if partners := [other for other in averaged_over(fit, name) if other not in fixed]:
        return f"averaged over {listed(partners, 2)}, on which the differences depend"
    others = [other for other in fit.sample.columns if other not in (name, *fixed)]
    return f"averaged over {listed(others, 2)}" if others else ""


def _means(fit: FittedModel, name: str, title: str) -> GroupEstimates:
    means = _compared(fit, name, title, _known_means(fit, name), _averaged(fit, name))
    return _through_link(fit, means)


@np.errstate(over="ignore")
def _through_link(fit: FittedModel, means: GroupEstimates) -> GroupEstimates:
    """Turn means into probabilities or rates, and their differences into ratios."""
    if (link := fit.likelihood.link) is None:
        return means

    def mapped(row: Estimate | Comparison, rising: Callable[[Floats], Floats]) -> dict[str, Any]:
        value, low, high = rising(np.array([row.value, row.low, row.high], float)).tolist()
        return {"value": value, "low": low, "high": high, "std_error": None}

    return means._replace(
        estimates=[e._replace(**mapped(e, fit.likelihood.to_response)) for e in means.estimates],
        comparisons=[c._replace(is_ratio=True, **mapped(c, np.exp)) for c in means.comparisons],
        remark=means.remark.replace("averaged", f"{link.scale} averaged", 1),
        ratio=link.ratio,
    )


def _means_within(fit: FittedModel, name: str, other: str, title: str) -> GroupEstimates:
    """Compare the levels of `name` at each level of `other`. Holm's p allows for all the pairs."""
    estimates, pairs = list[Estimate](), list[tuple[str, Contrast]]()
    cells = list[dict[str, str]]()
    for level in fit.design.categories[other].levels:
        means = _known_means(fit, name, (other, level))
        at_level = _compared(fit, name, title, means, "").estimates
        estimates += [e._replace(group=f"{level}: {e.group}") for e in at_level]
        cells += [{name: str(e.group), other: level} for e in at_level]
        pairs += [(level, pair) for pair in compare_levels(fit, means)]
    comparisons = []
    if pairs:
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.divide([c.value for _, c in pairs], [c.std_error for _, c in pairs])
        comparisons = [
            Comparison(title, f"{at}: {c.levels[1]}", c.levels[0], False, c.value, c.low, c.high, p)
            for (at, c), p in zip(pairs, holm(fit.distribution.two_sided_p(t)), strict=True)
        ]
    remark = _averaged(fit, name, other)
    return _through_link(fit, GroupEstimates(name, estimates, comparisons, remark, cells))


def _compared(
    fit: FittedModel, column: str, title: str, of_levels: LevelValues, remark: str
) -> GroupEstimates:
    values, errors = with_errors(fit, of_levels.values, of_levels.rows)
    margins = errors if of_levels.rows is None else t_quantile(fit) * errors
    numbers = np.column_stack([values, errors, values - margins, values + margins])
    rows = zip(of_levels.levels, numbers.tolist(), strict=True)
    estimates = [Estimate(title, *row)._replace(group=level) for level, row in rows]
    comparisons = [
        Comparison(title, c.levels[1], c.levels[0], False, c.value, c.low, c.high, c.p)
        for c in compare_levels(fit, of_levels)
    ]
    return GroupEstimates(column, estimates, comparisons, remark)
