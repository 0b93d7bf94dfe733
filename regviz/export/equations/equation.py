"""The fitted equation, at full precision and in a form that keeps it.

Powers of the inputs in their own units read best, but for calendar years at degree 6 they cancel
nearly every digit. So the plainest of three forms that loses little is written: those powers,
powers of the centred inputs, or Chebyshev polynomials of the centred inputs.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import TypeAlias

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.base.tasks import checkpoint
from regviz.export.equations.notation import Binding, Expression
from regviz.export.equations.spreadsheet import Spreadsheet
from regviz.export.equations.styles import Latex, Text
from regviz.features.bases.families import CHEBYSHEV, POWERS, Family, expansion
from regviz.features.bases.fourier import Fourier
from regviz.features.bases.gaussians import Gaussians
from regviz.features.bases.linear import Linear
from regviz.features.bases.polynomial import Polynomial, Term
from regviz.features.bases.splines import Splines
from regviz.features.block import Block, Form
from regviz.features.formulas import Formula
from regviz.features.indicators import Indicators
from regviz.features.spec import Span
from regviz.model.fit import FittedModel

Summand: TypeAlias = tuple[float, Sequence[Expression]]

STYLES = {"text": Text, "latex": Latex, "spreadsheet": Spreadsheet}
FORMS = tuple(STYLES)
# How many times larger than the target the summands may be: each factor of ten costs a digit.
_MOST_CANCELLATION = 1e3


def equation(fit: FittedModel, form: str) -> str:
    """Terms whose coefficient is zero are left out."""
    if form not in STYLES:
        raise RegvizError(f"An equation cannot be “{form}”. Choose {', '.join(FORMS)}.")
    if not fit.sample.train_count:
        raise RegvizError("There is no equation yet. Add some points first.")
    style = STYLES[form](fit.sample, stepped=any(map(_has_steps, fit.design.blocks)))
    target = fit.sample.span(fit.sample.target.name)
    room = _MOST_CANCELLATION * _reach(target)
    summands = _in_original_units(fit, style, room) or _centred(fit, style, room)
    return style.finished(style.summands(summands))


def _has_steps(block: Block) -> bool:
    if isinstance(block, Formula):
        return any(step is np.floor or step is np.sign for step in block.steps)
    return isinstance(block, Splines) and not block.degree


def _in_original_units(fit: FittedModel, style: Text, room: float) -> list[Summand] | None:
    blocks = list(_with_coefficients(fit, fit.original[1:]))
    size = 0.0
    for block, coefficients in blocks:
        if isinstance(block, Polynomial):
            size += _size(block.terms, coefficients, [_reach(span) for span in block.spans])
        elif isinstance(block, Linear):
            size += float(np.abs(coefficients) @ [_reach(_span(fit, x)) for x in block.inputs])
    if not (size <= room and np.isfinite(fit.original).all()):
        return None
    summands: list[Summand] = [(float(fit.original[0]), ())]
    for block, coefficients in blocks:
        if isinstance(block, Polynomial):
            inputs = [style.column(span.name) for span in block.spans]
            summands += _products(style, POWERS, inputs, block.terms, coefficients)
        else:
            summands += _as_it_stands(style, block, coefficients)
    return summands


def _centred(fit: FittedModel, style: Text, room: float) -> list[Summand]:
    """The constant is kept exact until every shift has been folded into it."""
    stable, centre = fit.solution.stable[0], fit.problem.centre
    constant = Fraction(centre[-1]) - sum(map(_exact_product, centre[:-1], stable))
    summands: list[Summand] = []
    for block, coefficients in _with_coefficients(fit, stable):
        if isinstance(block, Linear):
            for name, slope in zip(block.inputs, coefficients, strict=True):
                middle, _ = _round_map(_span(fit, name))
                constant += _exact_product(slope, middle)
                summands.append((slope, [style.shifted(style.column(name), middle)]))
        elif isinstance(block, Polynomial):
            maps = [_round_map(span) for span in block.spans]
            for family in (POWERS, CHEBYSHEV):
                exact = _rewritten(block, coefficients, family, maps)
                rounded = np.array([float(exact[term]) for term in block.terms])
                if block.degree <= 2 or np.abs(rounded).sum() <= room:
                    break
            constant += exact[()]
            inputs = [
                style.abbreviated(style.shifted(style.column(span.name), *mapping))
                for span, mapping in zip(block.spans, maps, strict=True)
            ]
            summands += _products(style, family, inputs, block.terms, rounded)
        else:
            summands += _as_it_stands(style, block, coefficients)
    return [(float(constant), ()), *summands]


def _rewritten(
    block: Polynomial, stable: Floats, family: Family, maps: Sequence[tuple[float, float]]
) -> dict[Term, Fraction]:
    """The block's stable terms, exactly, in another family of (x − centre) / scale."""
    own_family, own_maps = block.written_as(Form.STABLE)
    changes = []
    for own, new in zip(own_maps, maps, strict=True):
        (a, b, length), (centre, scale) = map(Fraction, own), map(Fraction, new)
        changes.append((2 * scale / length, (2 * centre - a - b) / length))
    exact: dict[Term, Fraction] = defaultdict(Fraction)
    for term, coefficient in zip(block.terms, map(Fraction, stable.tolist()), strict=True):
        checkpoint()
        factors = [
            [(j, i, v) for i, v in enumerate(expansion(own_family, k, *changes[j], family)) if v]
            for j, k in term
        ]
        for choice in product(*factors):
            weight = math.prod((v for *_, v in choice), start=coefficient)
            exact[tuple((j, i) for j, i, _ in choice if i)] += weight
        if not block.intercept:
            at_zero = (expansion(own_family, k, Fraction(1), Fraction(0), POWERS) for _, k in term)
            exact[()] -= math.prod((powers[0] for powers in at_zero), start=coefficient)
    return exact


def _products(
    style: Text,
    family: Family,
    inputs: Sequence[Expression],
    terms: Sequence[Term],
    coefficients: Floats,
) -> Iterator[Summand]:
    def factor(j: int, k: int) -> Expression:
        plain = family is POWERS or k == 1
        return style.whole_power(inputs[j], k) if plain else style.chebyshev(k, inputs[j])

    for term, coefficient in zip(terms, coefficients.tolist(), strict=True):
        if coefficient:
            yield coefficient, [factor(j, k) for j, k in term]


def _as_it_stands(style: Text, block: Block, coefficients: Floats) -> Iterator[Summand]:
    if isinstance(block, Splines):
        yield from _pieces(style, block, coefficients)
    else:
        for index in np.flatnonzero(coefficients).tolist():
            yield float(coefficients[index]), [_term(style, block, index)]


def _term(style: Text, block: Block, index: int) -> Expression:
    match block:
        case Linear():
            return style.column(block.inputs[index])
        case Indicators():
            return style.is_level(block.input, block.levels[block.first + index])
        case Formula():
            return style.formula(block, style.column)
        case Gaussians(span=span):
            place = index / (block.count - 1) if block.count > 1 else 0.5
            centre = span.low + span.length * place
            x = style.column(span.name)
            return style.bell(style.shifted(x, centre, block.width * span.length))
        case Fourier():
            harmonic, wave = index // 2 + 1, "cos" if index % 2 else "sin"
            x = style.column(block.input)
            angle = style.multiply(style.number(2 * harmonic), style.pi(), x)
            return style.call(wave, style.shifted(angle, 0, block.period))
    raise RegvizError("This basis has no written form. Export the predictions instead.")


def _pieces(style: Text, block: Splines, coefficients: Floats) -> Iterator[Summand]:
    """A spline as one polynomial between each pair of knots, taken about the left one."""
    from scipy.interpolate import BSpline

    span, starts = block.span, np.linspace(0, 1, block.knots + 2)
    weights = np.append(np.zeros(block.first), coefficients)
    spline = BSpline(np.pad(starts, block.degree, mode="edge"), weights, block.degree)
    x, knots = style.column(span.name), span.low + span.length * starts
    if not block.degree:
        # Steps must fall exactly where the fit has them, so compare just what it compares.
        x, knots = style.abbreviated(style.shifted(x, span.low, span.length)), starts
    # A high power of a very large or small length would leave the range of a float.
    unit = 1.0 if 1e-9 < span.length < 1e9 else span.length
    for k, start in enumerate(starts[:-1]):
        offset = style.shifted(x, knots[k], unit)
        taylor: list[Summand] = []
        for order in range(block.degree + 1):
            derivative = float(spline(start, order)) * (unit / span.length) ** order
            factors = [style.whole_power(offset, order)] if order else []
            taylor.append((derivative / math.factorial(order), factors))
        if not block.knots:
            yield from taylor
        elif any(coefficient for coefficient, _ in taylor):
            # The end pieces continue outside the knots.
            low, high = knots[k] if k else None, knots[k + 1] if k < block.knots else None
            here = style.within(x, low, high)
            yield 1.0, [here, Expression(style.space.join(style.summands(taylor)), Binding.SUM)]


def _with_coefficients(fit: FittedModel, coefficients: Floats) -> Iterator[tuple[Block, Floats]]:
    ends = np.cumsum([len(block.names) for block in fit.design.blocks], dtype=int)
    return zip(fit.design.blocks, np.split(coefficients, ends[:-1]), strict=False)


def _round_map(span: Span) -> tuple[float, float]:
    """A centre and a scale that are short enough to read, and for a spreadsheet's 15 digits."""
    places = 3 - math.floor(math.log10(span.length / 2))
    return round((span.low + span.high) / 2, places), round(span.length / 2, places)


def _size(terms: Sequence[Term], coefficients: Floats, reaches: Sequence[float]) -> float:
    """The most that the summands can come to, were none to cancel. Not finite on overflow."""
    with np.errstate(over="ignore", invalid="ignore"):
        largest = [math.prod(np.float64(reaches[j]) ** k for j, k in term) for term in terms]
        return float(np.abs(coefficients) @ largest)


def _span(fit: FittedModel, name: str) -> Span:
    span = fit.sample.inputs[name]
    assert isinstance(span, Span)
    return span


def _reach(span: Span) -> float:
    return max(abs(span.low), abs(span.high))


def _exact_product(a: float, b: float) -> Fraction:
    return Fraction(a) * Fraction(b)
