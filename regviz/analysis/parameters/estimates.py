"""The parameters, and a ready-made curve's quantities in words, each with its interval."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from regviz.analysis.diagnostics.inference import t_quantile, why_not_classical
from regviz.base.arrays import Floats
from regviz.data.dates import SECONDS_PER_DAY, SECONDS_PER_YEAR, date_text
from regviz.data.formula_parser import Parser
from regviz.features.formulas import Formula, unknown_names
from regviz.features.joined import NO_TERM
from regviz.features.parameters.origins import Rebased
from regviz.features.parameters.parametric import derivatives
from regviz.features.parameters.ready_made import MODELS, Quantity, ReadyMade, with_x
from regviz.model.fit import FittedModel

# Over fewer years than this, a length of time is also given in days.
_FEW_YEARS = 5


class Estimate(NamedTuple):
    """The error and the 95% interval are None for one that is held, or if there are no errors.

    `group` is None for one that all the groups share.
    """

    name: str
    value: float
    std_error: float | None = None
    low: float | None = None
    high: float | None = None
    group: str | None = None

    @property
    def label(self) -> str:
        return self.name if self.group is None else f"{self.name}, {self.group}"


def reported(fit: FittedModel) -> list[Estimate]:
    """The quantities, and then the parameters that are not among them already."""
    if not (fit.parameters and fit.sample.train_count):
        return []
    features = fit.features
    estimates, renamed = quantities(fit), {}
    declared = MODELS[features.model].quantities if features.model else ()
    for p, estimate in zip(features.parameters, parameter_estimates(fit), strict=True):
        same = [q.name for q in declared if p.name in (q.name, q.formula)]
        name = next((e.name for e in estimates if e.name in same), None)
        remarks = [p.name] if name and not name.casefold().startswith(p.name.casefold()) else []
        remarks += {"held": ["held"], "set": ["not fitted"]}.get(p.role, [])
        renamed[name or p.name] = (name or p.name) + (f" ({', '.join(remarks)})" if remarks else "")
        estimates += [] if name else [estimate]
    return [e._replace(name=renamed.get(e.name, e.name)) for e in estimates]


def parameter_estimates(fit: FittedModel) -> list[Estimate]:
    errors = fit.parameter_errors
    return [_estimate(fit, name, value, errors[name]) for name, value in fit.parameters.items()]


def quantities(fit: FittedModel) -> list[Estimate]:
    """By the delta method. Those that use a coefficient are where any further terms are 0."""
    if (name := fit.features.model) is None or not fit.sample.train_count:
        return []
    model, estimates = MODELS[name], list[Estimate]()
    curves = dict(_curves(fit, len(model.terms)))
    for quantity in _quantities_of(fit, model):
        each = [_quantity(fit, quantity, symbols) for symbols in curves.values()]
        if len(set(each)) == 1:
            estimates += filter(None, each[:1])
        else:
            estimates += [
                estimate._replace(group=g)
                for g, estimate in zip(curves, each, strict=True)
                if estimate
            ]
    return estimates


def is_on_dates(fit: FittedModel) -> bool:
    """Return whether the fit is a ready-made curve whose input holds dates."""
    if fit.features.model is None:
        return False
    return fit.sample.table[fit.design.blocks[0].inputs_of(0)[0]].kind == "date"


def _quantities_of(fit: FittedModel, model: ReadyMade) -> Iterator[Quantity]:
    """Yield the curve's quantities, suited to an input that holds dates or is far from 0."""
    term, on_dates = fit.design.blocks[0], is_on_dates(fit)
    span = fit.sample.span(term.inputs_of(0)[0])
    for quantity in model.quantities:
        if quantity.kind == "value" and isinstance(term, Rebased):
            origin = term.origin
            end = span.low if origin - span.low < span.high - origin else span.high
            x = end if on_dates else origin
            height = with_x(model.terms[0], f"({float(term.operation(x, origin))!r})")
            yield Quantity(f"value at {date_text(x) if on_dates else f'{x:.15g}'}", f"a+b*{height}")
        else:
            yield quantity
        if quantity.kind == "length" and on_dates and span.length < _FEW_YEARS:
            days = f"{SECONDS_PER_YEAR / SECONDS_PER_DAY}*({quantity.formula})"
            yield quantity._replace(name=f"{quantity.name} in days", formula=days)


def _curves(fit: FittedModel, terms: int) -> Iterator[tuple[str | None, dict[str, Floats]]]:
    """For each group, `a`, `b` and `c` as combinations of the intercept and the coefficients."""
    design, groups = fit.design, fit.design.groups
    size = 1 + len(design.names)

    def unit(position: int) -> Floats:
        return np.asarray(np.eye(1, size, position)[0])

    shared = {symbol: unit(j) for j, symbol in enumerate("abc"[: 1 + terms])}
    if groups is None:
        yield None, shared
        return
    for level, positions in zip(groups.offsets.levels, groups.positions.tolist(), strict=True):
        symbols = dict(shared)
        for symbol, position in zip(shared, positions, strict=False):
            if position != NO_TERM:
                symbols[symbol] = shared[symbol] + unit(1 + position)
        yield level, symbols


@lru_cache
def _parsed(text: str) -> Formula:
    names = dict.fromkeys(unknown_names(text, ()), math.nan)
    return Formula(text, Parser(text, (), "quantity", names).parse())


def _quantity(fit: FittedModel, quantity: Quantity, symbols: dict[str, Floats]) -> Estimate | None:
    coefficients = fit.stable_with_intercept
    values = fit.parameters | {s: float(row @ coefficients) for s, row in symbols.items()}
    formula, at = _parsed(quantity.formula), {name: np.array(v) for name, v in values.items()}
    value = float(formula.evaluate({}, at)[0, 0])
    if not (_parsed(quantity.when).evaluate({}, at)[0, 0] > 0 and math.isfinite(value)):
        return None
    error, uncertain = None, {*symbols, *fit.fitted_parameters}
    if uncertain.intersection(formula.parameters) and why_not_classical(fit) is None:
        slopes = derivatives(formula, {}, values)
        of_terms = np.sum([slopes.get(s, 0.0) * row for s, row in symbols.items()], axis=0)
        gradient = np.append(of_terms, [slopes.get(name, 0.0) for name in fit.fitted_parameters])
        linear = fit.linearized
        error = float(linear.errors_of(gradient[None] @ linear.root)[0]) or None
    if quantity.reciprocal and error is not None and math.isfinite(error):
        share = t_quantile(fit) * error / value
        high = value / (1 - share) if share < 1 else math.inf
        return Estimate(quantity.name, value, error, value / (1 + share), high)
    return _estimate(fit, quantity.name, value, error, quantity.positive)


def _estimate(
    fit: FittedModel, name: str, value: float, error: float | None, positive: bool = False
) -> Estimate:
    if error is None or not math.isfinite(error):
        return Estimate(name, value)
    margins = t_quantile(fit) * error * np.array([-1.0, 1.0])
    with np.errstate(over="ignore"):
        low, high = value * np.exp(margins / value) if positive and value > 0 else value + margins
    return Estimate(name, value, error, float(low), float(high))
