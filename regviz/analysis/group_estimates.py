"""What can be compared between groups or levels: a named quantity, a slope or a mean."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from regviz.analysis.diagnostics.contrasts import (
    LevelValues,
    averaged_over,
    compare_levels,
    level_means,
    with_errors,
)
from regviz.analysis.diagnostics.group_fits import own_coefficient, own_columns
from regviz.analysis.diagnostics.inference import t_quantile
from regviz.analysis.parameters.comparisons import Comparison, compare_groups
from regviz.analysis.parameters.estimates import Estimate, group_quantities
from regviz.base.errors import NotApplicable
from regviz.base.words import listed
from regviz.model.fit import FittedModel


class GroupEstimates(NamedTuple):
    """`column` is the category whose levels the estimates belong to."""

    column: str
    estimates: list[Estimate]
    comparisons: list[Comparison]
    remark: str = ""


def comparable(fit: FittedModel) -> dict[str, Callable[[], GroupEstimates]]:
    """Return the name of each thing to compare, with the call that estimates it."""
    by, target = fit.sample.data.by or "", fit.likelihood.name
    choices = dict(_quantities(fit, by) if fit.parameters else _slopes(fit, by))
    names = [name for name in fit.design.categories if not (fit.parameters and name == by)]
    for name in sorted(names, key=lambda name: name != by):
        title = f"mean {target}" + (f", by {name}" if len(names) > 1 else "")
        choices[title] = partial(_means, fit, name, title)
    return choices


def _quantities(fit: FittedModel, by: str) -> Iterator[tuple[str, Callable[[], GroupEstimates]]]:
    def estimate(name: str, estimates: list[Estimate]) -> GroupEstimates:
        return GroupEstimates(by, estimates, [c for c in compare_groups(fit) if c.name == name])

    for name, estimates in group_quantities(fit).items():
        yield name, partial(estimate, name, estimates)


def _slopes(fit: FittedModel, by: str) -> Iterator[tuple[str, Callable[[], GroupEstimates]]]:
    """A term of the curve has a slope if no other term of it uses the same input."""
    if (columns := own_columns(fit)) is None:
        return
    design = fit.design
    inputs = [design.joined.inputs_of(j - 1) for j in columns[1:]]
    uses = Counter(name for j in design.shared for name in design.joined.inputs_of(j))

    def estimate(index: int, title: str) -> GroupEstimates:
        slopes = own_coefficient(fit, columns, index, fit.original_unrefined)
        held = "other inputs held" if len(fit.sample.columns) > 2 else ""
        remarks = filter(None, [held, fit.likelihood.scale.coefficients])
        return _compared(fit, by, title, slopes, "; ".join(remarks))

    for index, names in enumerate(inputs, 1):
        if all(uses[name] == 1 and name not in design.categories for name in names):
            title = f"slope on {design.original_names[columns[index] - 1]}"
            yield title, partial(estimate, index, title)


def _means(fit: FittedModel, name: str, title: str) -> GroupEstimates:
    if (means := level_means(fit, name)) is None:
        raise NotApplicable(
            f"Some levels of “{name}” have no rows at some levels of "
            f"{listed(averaged_over(fit, name))}, so their means cannot be compared."
        )
    others = [other for other in fit.sample.columns if other != name]
    return _compared(
        fit, name, title, means, f"averaged over {listed(others, 2)}" if others else ""
    )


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
