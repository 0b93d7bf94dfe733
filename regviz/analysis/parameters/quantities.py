"""Functions of the parameters and coefficients in each group, with errors by the delta method."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from regviz.analysis.estimates.effects import typical_values
from regviz.analysis.estimates.inference import t_quantile, why_not_classical
from regviz.base.arrays import Floats, Ints
from regviz.base.memo import lazy
from regviz.data.dates import SECONDS_PER_DAY, SECONDS_PER_YEAR, date_text
from regviz.data.formula_parser import Parser
from regviz.features.formulas import Formula, unknown_names
from regviz.features.group_values import name_in_group
from regviz.features.joined import NO_TERM
from regviz.features.parameters.origins import Rebased
from regviz.features.parameters.parametric import Parametric, derivatives
from regviz.features.parameters.ready_made import MODELS, Quantity, ReadyMade, with_x
from regviz.features.parameters.sharing import base_names, is_through_origin
from regviz.features.product import Product
from regviz.features.spec import Span
from regviz.model.fits.fit import FittedModel
from regviz.model.nonlinear.parameters import scales_of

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


class _Symbol(NamedTuple):
    """Its `values` in the groups are a shared combination of the estimates, plus one of their own.

    The estimates are the intercept, the coefficients and then the fitted parameters.
    """

    values: Floats
    shared: Floats
    own: Ints


@dataclass(frozen=True, eq=False)
class GroupQuantity:
    """It has a value for each group, or NaN where it has none. With no groups there is one."""

    fit: FittedModel
    quantity: Quantity
    values: Floats
    slopes: list[tuple[Floats, _Symbol]]

    @property
    def groups(self) -> tuple[str | None, ...]:
        return self.fit.design.groups.offsets.levels if self.fit.design.groups else (None,)

    @lazy
    def is_shared(self) -> bool:
        has_own = any(slope[symbol.own != NO_TERM].any() for slope, symbol in self.slopes)
        return len(self.values) == 1 or not (has_own or np.ptp(self.values))

    def gradients(self, groups: Ints) -> Floats:
        """Return the derivatives by the estimates, with a row for each of some groups."""
        rows = np.zeros((len(groups), len(self.slopes[0][1].shared)))
        for slope, (_, shared, own) in self.slopes:
            slopes, used, places = slope[groups], shared.nonzero()[0], own[groups]
            rows[:, used] += slopes[:, None] * shared[used]
            rows[np.arange(len(groups)), places] += slopes * (places != NO_TERM)
        return rows

    def errors_of(self, gradients: Floats) -> Floats:
        """Return NaN where there is no standard error."""
        if why_not_classical(self.fit) is not None:
            return np.full(len(gradients), np.nan)
        errors = self.fit.combination_errors(gradients)
        has_run_away = gradients[:, self.fit.runaway_terms].any(axis=1)
        return np.where((errors > 0) & ~has_run_away, errors, np.nan)

    @lazy
    def estimates(self) -> list[Estimate]:
        groups = (None,) if self.is_shared else self.groups
        known = np.flatnonzero(np.isfinite(self.values[: len(groups)]))
        errors = self.errors_of(self.gradients(known))
        t = t_quantile(self.fit) if np.isfinite(errors).any() else math.nan
        rows = zip(known, self.values[known].tolist(), errors.tolist(), strict=True)
        return [_estimate(self.quantity, value, error, t, groups[k]) for k, value, error in rows]


def estimates_of(quantities: list[GroupQuantity]) -> list[list[Estimate]]:
    """Return the `estimates` of each. With no groups, their errors are found in one step."""
    if not quantities or (fit := quantities[0].fit).design.groups:
        return [q.estimates for q in quantities]
    only = np.zeros(1, np.intp)
    errors = quantities[0].errors_of(np.concatenate([q.gradients(only) for q in quantities]))
    t = t_quantile(fit) if np.isfinite(errors).any() else math.nan
    return [
        [_estimate(q.quantity, v, error, t, None) for v in q.values.tolist() if math.isfinite(v)]
        for q, error in zip(quantities, errors.tolist(), strict=True)
    ]


def _estimate(
    quantity: Quantity, value: float, error: float, t: float, group: str | None
) -> Estimate:
    if not math.isfinite(error):
        return Estimate(quantity.name, value, group=group)
    low, high = value - t * error, value + t * error
    share = t * error / value if value else math.inf
    if quantity.reciprocal:
        low, high = value / (1 + share), value / (1 - share) if share < 1 else math.inf
    elif quantity.positive and value > 0:
        with np.errstate(over="ignore"):
            low, high = (value * np.exp([-share, share])).tolist()
    return Estimate(quantity.name, value, error, low, high, group)


def curve_quantities(fit: FittedModel) -> list[GroupQuantity]:
    """Return those of a ready-made curve, where it is drawn: at the typical adjusted inputs."""
    if (name := fit.features.model) is None or not fit.sample.train_count:
        return []
    symbols = dict(_parameters(fit)) | dict(_coefficients(fit, MODELS[name]))
    return [_evaluate(fit, q, symbols) for q in _quantities_of(fit, MODELS[name])]


def parameter_quantities(fit: FittedModel) -> list[GroupQuantity]:
    """Return each parameter as a quantity. One that has a unit, and is no place, is a size."""
    if not (fit.parameters and fit.sample.train_count):
        return []
    symbols, quantities = dict(_parameters(fit)), []
    sizes = scales_of(fit.reduced, tuple(symbols))
    for (name, symbol), size in zip(symbols.items(), sizes, strict=True):
        is_size = bool(size.power) and (size.places is None or size.sign < 0)
        quantity, slopes = Quantity(name, name, is_size=is_size), np.ones(len(symbol.values))
        quantities.append(GroupQuantity(fit, quantity, symbol.values, [(slopes, symbol)]))
    return quantities


def curve_span(fit: FittedModel) -> Span:
    """Return the range of a ready-made curve's input."""
    return fit.sample.span(fit.design.blocks[0].inputs_of(0)[0])


def is_on_dates(fit: FittedModel) -> bool:
    """Return whether the fit is a ready-made curve whose input holds dates."""
    return bool(fit.features.model) and fit.sample.table[curve_span(fit).name].kind == "date"


def _quantities_of(fit: FittedModel, model: ReadyMade) -> Iterator[Quantity]:
    """Yield the curve's quantities, suited to an input that holds dates or is far from 0."""
    term, on_dates, span = model.term_in(fit.design), is_on_dates(fit), curve_span(fit)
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


def _parameters(fit: FittedModel) -> Iterator[tuple[str, _Symbol]]:
    levels = fit.design.groups.offsets.levels if fit.design.groups else ("",)
    first, count = 1 + len(fit.design.names), len(fit.fitted_parameters)
    positions = {name: j for j, name in enumerate(fit.fitted_parameters, first)}
    for base in base_names(fit.features.parameters):
        shared, names = np.zeros(first + count), [name_in_group(base, g) for g in levels]
        if base in positions:
            shared[positions[base]] = 1.0
        values = [fit.parameters.get(name, fit.parameters.get(base, np.nan)) for name in names]
        own = [positions.get(name, NO_TERM) for name in names]
        yield base, _Symbol(np.array(values), shared, np.array(own))


def _coefficients(fit: FittedModel, model: ReadyMade) -> Iterator[tuple[str, _Symbol]]:
    """Yield `a`, `b` and `c`. The curve's terms are the first blocks of the design."""
    design, groups, adjusted = fit.design, fit.design.groups, _adjusted_terms(fit, model)
    estimates = np.append(fit.stable_with_intercept, np.zeros(len(fit.fitted_parameters)))
    for j, name in enumerate("abc"[: 1 + len(model.terms)]):
        shared, block = np.zeros(len(estimates)), design.blocks[j - 1] if j else None
        own = np.full(len(groups.positions) if groups else 1, NO_TERM)
        term = block.inner if isinstance(block, Product) else block
        if groups and (term is None or term in groups.curve):
            own = groups.positions[:, 0 if term is None else 1 + groups.curve.index(term)]
            own = np.where(own == NO_TERM, NO_TERM, 1 + own)
        if isinstance(block, Product):
            own[0] = j
        else:
            shared[j] = 1.0
        if j == is_through_origin(fit.features):
            shared[1 : 1 + len(adjusted)] += adjusted
        values = shared @ estimates + np.where(own == NO_TERM, 0.0, estimates[own])
        yield name, _Symbol(values, shared, own)


def _adjusted_terms(fit: FittedModel, model: ReadyMade) -> Floats:
    """Return the shared terms of adjusted inputs at their typical values, and 0 for the others.

    In a curve through the origin, such a term is that value times the curve.
    """
    part, adjust = fit.design.shared_part, set(fit.features.adjust)
    values = np.zeros(len(part.names))
    if not adjust:
        return values
    typical = {name: np.array([value]) for name, value in typical_values(fit.sample).items()}
    if is_through_origin(fit.features):
        for place in Parametric.of(part, model.parameters).places:
            is_adjusted = place.factor and place.position >= len(model.terms)
            values[place.position] = np.sum(place.multiplier(typical)) if is_adjusted else 0.0
        return values
    is_of_adjusted = [adjust.issuperset(part.joined.inputs_of(j)) for j in range(len(values))]
    return np.where(is_of_adjusted, part.evaluate(typical, 1)[0], 0.0)


@lru_cache
def _parsed(text: str) -> Formula:
    names = dict.fromkeys(unknown_names(text, ()), math.nan)
    return Formula(text, Parser(text, (), "quantity", names).parse())


def _evaluate(fit: FittedModel, quantity: Quantity, symbols: dict[str, _Symbol]) -> GroupQuantity:
    formula, at = _parsed(quantity.formula), {name: s.values for name, s in symbols.items()}
    if symbol := symbols.get(quantity.formula):
        values, slopes = symbol.values, [(np.ones(len(symbol.values)), symbol)]
    else:
        values = formula.evaluate({}, at)[0]
        slopes = [(slope, symbols[name]) for name, slope in derivatives(formula, {}, at).items()]
    if quantity.when:
        values = np.where(_parsed(quantity.when).evaluate({}, at)[0] > 0, values, np.nan)
    return GroupQuantity(fit, quantity, values, slopes)
