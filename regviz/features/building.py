"""Which terms the features make of the inputs, and how many there will be."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TypeAlias

from regviz.base.arrays import Mask
from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_DEGREE, MAX_TERMS
from regviz.base.notes import Remedy
from regviz.features.bases import linear
from regviz.features.bases.catalog import BASES, basis_named
from regviz.features.block import Block
from regviz.features.design import Design, GroupTerms, Standardization
from regviz.features.formulas import Formula
from regviz.features.indicators import Indicators
from regviz.features.interactions import interacting_pairs, product_of_categories
from regviz.features.markers import GapMarkers
from regviz.features.parameters import sharing
from regviz.features.product import Product
from regviz.features.spec import Features, Span

Input: TypeAlias = Span | Indicators
SeenPairs: TypeAlias = Callable[[Indicators, Indicators], Mask]
"""It tells which pairs of levels of two categories have training rows."""

_MAX_SPLINE_DEGREE = 9


@dataclass(frozen=True)
class Grouping:
    """The groups, and how to measure the terms of a curve in case they are pooled."""

    levels: Indicators
    standardize: Callable[[Design], Standardization]


def count_terms(
    features: Features, inputs: Sequence[Input], adjusted: Sequence[Input] = (), groups: int = 0
) -> int:
    """How many terms the design will have, without building it."""
    levels = {i.input: len(i.levels) for i in (*inputs, *adjusted) if isinstance(i, Indicators)}
    numeric, straight = (sum(isinstance(i, Span) for i in items) for items in (inputs, adjusted))
    placed = {i.name: i.knots for i in inputs if isinstance(i, Span) and i.knots is not None}
    more = {name: len(knots) - features.count for name, knots in placed.items()}
    return count_from_levels(features, numeric, levels, groups, more) + straight


def count_from_levels(
    features: Features,
    numeric: int,
    levels: Mapping[str, int],
    groups: int = 0,
    more: Mapping[str, int] | None = None,
) -> int:
    """The same from the number of numeric inputs, and of levels in each category.

    Numeric inputs that are adjusted for are not counted, and empty cells are. Every typed term is
    counted as a part of each group's curve. An input has `more` terms than the size of the basis
    says, if the rows placed its knots.
    """
    basis, groups = basis_named(features.basis), groups if features.curves != "same" else 0
    adjusted, more = set(features.adjust), more or {}

    def size(name: str) -> int:
        if name in levels:
            return max(levels[name] - 1, 0)
        return 1 if name in adjusted else basis.count(_for_groups(features), 1) + more.get(name, 0)

    factors = [*((name,) for name in levels), *interacting_pairs(features)]
    sizes = {names: math.prod(map(size, names)) for names in factors}
    others = sum(more.values()) + len(features.terms)
    total = basis.count(features, numeric) + others + sum(sizes.values())
    pooled = features.pooled and groups > 1
    if (levels or (groups and not pooled)) and _lacks_constant(features, numeric):
        total += 1
    curve = basis.count(_for_groups(features), numeric) + others
    curve += sum(count for names, count in sizes.items() if adjusted.isdisjoint(names))
    departing = groups if pooled else max(groups - 1, 0)
    return total + departing * (1 + curve if features.curves == "separate" else 1)


def _lacks_constant(features: Features, numeric: int) -> bool:
    return not (features.intercept or (numeric and BASES[features.basis].holds_constant))


def _for_groups(features: Features) -> Features:
    """Each group has an offset, so its terms must not add up to a constant as well."""
    return replace(features, intercept=features.intercept or BASES[features.basis].holds_constant)


def build_design(
    features: Features,
    inputs: Sequence[Input],
    formulas: Sequence[Formula],
    adjusted: Sequence[Input] = (),
    grouping: Grouping | None = None,
    seen: SeenPairs | None = None,
    marked: tuple[str, ...] = (),
) -> Design:
    """The terms of the inputs, the typed ones, those adjusted for, interactions, and the groups'.

    Inputs keep their order, except that a sized basis comes before the indicators.
    """
    check_features(features)
    grouping = grouping if features.curves != "same" else None
    groups = len(grouping.levels.levels) if grouping else 0
    if (terms := count_terms(features, inputs, adjusted, groups)) > MAX_TERMS:
        amount = f"{terms:,}" if terms < 10**15 else f"about 1e{len(str(terms)) - 1}"
        fewer = "inputs or groups" if groups else "inputs"
        raise RegvizError(
            f"That would be {amount} terms, and the limit is {MAX_TERMS:,}. "
            f"Use a smaller basis, fewer {fewer}, or no interactions."
        )
    basis = BASES[features.basis]
    if basis.size:
        inputs = sorted(inputs, key=lambda item: isinstance(item, Indicators))
    spans = [item for item in inputs if isinstance(item, Span)]
    candidates = (*inputs, *adjusted, grouping and grouping.levels)
    first = next((item for item in candidates if isinstance(item, Indicators)), None)
    # As in R. With a reference level, that level would be forced through zero.
    is_through_origin = sharing.is_through_origin(features)
    whole = first if _lacks_constant(features, len(spans)) and not is_through_origin else None
    products = {
        pair: list(_products(features, pair, (*inputs, *adjusted), seen))
        for pair in interacting_pairs(features)
    }
    further = [
        *_blocks(adjusted, lambda run: linear.build(features, run), whole),
        *([GapMarkers(marked)] if marked else []),
        *(block for product in products.values() for block in product),
    ]
    own = [f for j, f in enumerate(formulas) if sharing.has_own_coefficient(features, j, f)]
    blocks = [
        *_blocks(inputs, lambda run: basis.build(features, run), whole),
        *(sharing.for_reference(f) if f in own else f for f in formulas),
        # Adjusted inputs scale a curve through the origin. Adding them would lift it.
        *(Product(block, formulas[0]) if is_through_origin else block for block in further),
    ]
    only_input = features.inputs[0] if len(inputs) == 1 else None
    if grouping:
        curve: list[Block] = [*own]
        if features.curves == "separate":
            curve[:0] = basis.build(_for_groups(features), spans) if spans else []
            curve += [item for item in inputs if isinstance(item, Indicators) and item.names]
            for pair, product in products.items():
                curve += product if set(pair).isdisjoint(features.adjust) else []
        pooled = features.pooled and groups > 1
        offsets = replace(grouping.levels, first=0 if pooled or grouping.levels is whole else 1)
        if pooled:
            # A group with no training rows gets the shared curve.
            offsets = replace(offsets, shares=())
        measured = grouping.standardize(Design(tuple(curve))) if pooled else None
        if not sharing.has_offsets(features):
            offsets = replace(offsets, first=groups)
            measured = measured and replace(measured, centres=(0.0,) * len(measured.centres))
        start = sum(len(block.names) for block in blocks)
        differences = GroupTerms(start, offsets, tuple(curve), measured)
        if differences.blocks or any(formula.groups for formula in formulas):
            return Design((*blocks, *differences.blocks), only_input, differences)
    return Design(tuple(blocks), only_input)


def _products(
    features: Features, pair: tuple[str, str], inputs: Sequence[Input], seen: SeenPairs | None
) -> Iterator[Block]:
    """Yield the products of the terms that each of two inputs has by itself."""
    named = {item.name if isinstance(item, Span) else item.input: item for item in inputs}
    first, second = (named[name] for name in pair)
    if isinstance(first, Indicators) and isinstance(second, Indicators) and seen:
        if first.names and second.names:
            yield from product_of_categories(first, second, seen(first, second))
        return
    basis = BASES[features.basis]
    is_curved = [isinstance(named[name], Span) and name not in features.adjust for name in pair]
    has_products = "interactions" in basis.options and features.interactions
    if all(is_curved) and has_products and features.degree > 1:
        raise RegvizError(
            f"This polynomial already has products of “{pair[0]}” and “{pair[1]}”. Leave out its "
            "own products (--no-interactions), or the interaction.",
            Remedy("Keep only the chosen products", {"interactions": False}),
        )

    def terms(name: str) -> list[Block]:
        build = linear.build if name in features.adjust else basis.build
        return _blocks([named[name]], lambda run: build(_for_groups(features), run), None)

    yield from (Product(outer, inner) for outer in terms(pair[1]) for inner in terms(pair[0]))


def _blocks(
    inputs: Sequence[Input], build: Callable[[list[Span]], list[Block]], whole: Indicators | None
) -> list[Block]:
    """`whole` is the category that has a term for every level."""
    blocks: list[Block] = []
    for _, group in groupby(inputs, type):
        run = [replace(item, first=0) if item is whole else item for item in group]
        if spans := [item for item in run if isinstance(item, Span)]:
            blocks += build(spans)
        blocks += [item for item in run if isinstance(item, Indicators) and item.names]
    return blocks


def check_features(features: Features) -> None:
    basis_named(features.basis)
    for name, value, top in (
        ("degree", features.degree, MAX_DEGREE),
        ("degree of a spline", features.spline_degree, _MAX_SPLINE_DEGREE),
    ):
        if not 0 <= value <= top:
            raise RegvizError(f"The {name} must be from 0 to {top}, not {value}.")
    if features.count < 0:
        raise RegvizError(f"The count must not be negative, and it is {features.count}.")
    for name, size in (("width", features.width), ("period", features.period)):
        if size is not None and not 0 < size < math.inf:
            raise RegvizError(f"The {name} must be a number above 0, not {size:g}.")
