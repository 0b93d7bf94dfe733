"""The parameters, and a ready-made curve's quantities in words, each with its interval."""

from regviz.analysis.parameters.comparisons import compare_groups
from regviz.analysis.parameters.quantities import (
    Estimate,
    curve_quantities,
    estimates_of,
    parameter_quantities,
)
from regviz.features.group_values import name_in_group
from regviz.model.fits.fit import FittedModel

_ROLES = {"held": ["held"], "set": ["not fitted"]}


def reported(fit: FittedModel) -> list[Estimate]:
    """Return the quantities, and then the parameters that are not among them already.

    Each that differs between groups is followed by its ratios or differences.
    """
    roles = {p.name: str(p.role) for p in fit.features.parameters}
    of_curve, parameters = curve_quantities(fit), parameter_quantities(fit)
    stands_for = {
        q.quantity.name: name
        for name in (p.quantity.name for p in parameters)
        for q in of_curve
        if name in (q.quantity.name, q.quantity.formula)
    }
    rows, comparisons = [], compare_groups(fit)
    shown = [*of_curve, *(p for p in parameters if p.quantity.name not in stands_for.values())]
    for each, estimates in zip(shown, estimates_of(shown), strict=True):
        name = each.quantity.name
        symbol = stands_for.get(name, "" if each in of_curve else name)
        aside = [] if name.casefold().startswith(symbol.casefold()) else [symbol]
        for estimate in estimates:
            role = roles.get(symbol) or roles.get(name_in_group(symbol, estimate.group or ""), "")
            remarks = ", ".join([*aside, *_ROLES.get(role, [])])
            rows.append(estimate._replace(name=f"{name} ({remarks})" if remarks else name))
        rows += [
            Estimate(name, c.value, c.std_error, c.low, c.high, c.pair)
            for c in comparisons
            if c.name == name
        ]
    return rows


def parameter_estimates(fit: FittedModel) -> list[Estimate]:
    """Return the parameters under their full names, such as `ec50[B]`."""
    return [
        e if e.group is None else e._replace(name=name_in_group(e.name, e.group), group=None)
        for each in parameter_quantities(fit)
        for e in each.estimates
    ]


def quantities(fit: FittedModel) -> list[Estimate]:
    return [estimate for each in curve_quantities(fit) for estimate in each.estimates]
