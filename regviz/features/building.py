"""Which terms the features make of the inputs, and how many there will be."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TypeAlias

from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_DEGREE, MAX_TERMS
from regviz.features.bases import linear
from regviz.features.bases.catalog import BASES, basis_named
from regviz.features.block import Block
from regviz.features.design import Design, GroupTerms, Standardization
from regviz.features.formulas import Formula
from regviz.features.indicators import Indicators
from regviz.features.spec import Features, Span

Input: TypeAlias = Span | Indicators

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
    levels = [len(item.levels) for item in (*inputs, *adjusted) if isinstance(item, Indicators)]
    numeric, straight = (sum(isinstance(i, Span) for i in items) for items in (inputs, adjusted))
    placed = [i.knots for i in inputs if isinstance(i, Span) and i.knots is not None]
    more = sum(len(knots) - features.count for knots in placed)
    return count_from_levels(features, numeric, levels, groups, more) + straight


def count_from_levels(
    features: Features, numeric: int, levels: Sequence[int], groups: int = 0, more: int = 0
) -> int:
    """The same from the number of numeric inputs, and of levels in each category.

    Numeric inputs that are adjusted for are not counted. Every typed term is counted as a part of
    each group's curve. The basis has `more` terms than its size says, if the rows placed its knots.
    """
    basis, groups = basis_named(features.basis), groups if features.curves != "same" else 0
    total = basis.count(features, numeric) + more + len(features.terms)
    total += sum(max(count - 1, 0) for count in levels)
    pooled = features.pooled and groups > 1
    if (levels or (groups and not pooled)) and _lacks_constant(features, numeric):
        total += 1
    curve = basis.count(_for_groups(features), numeric) + more + len(features.terms)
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
) -> Design:
    """The terms of the inputs, the typed ones, those adjusted for, and then those of the groups.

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
    whole = first if _lacks_constant(features, len(spans)) else None
    blocks = [
        *_blocks(inputs, lambda run: basis.build(features, run), whole),
        *formulas,
        *_blocks(adjusted, lambda run: linear.build(features, run), whole),
    ]
    only_input = features.inputs[0] if len(inputs) == 1 else None
    if grouping:
        curve: list[Block] = []
        if features.curves == "separate":
            held = {item.name for item in adjusted if isinstance(item, Span)}
            curve += basis.build(_for_groups(features), spans) if spans else []
            curve += [formula for formula in formulas if not held.issuperset(formula.inputs)]
        pooled = features.pooled and groups > 1
        offsets = replace(grouping.levels, first=0 if pooled or grouping.levels is whole else 1)
        if pooled:
            # A group with no training rows gets the shared curve.
            offsets = replace(offsets, shares=())
        if features.model and not features.intercept and curve and not pooled:
            # The curve of every group passes through the origin, as the ready-made one does.
            offsets = replace(offsets, first=groups)
        measured = grouping.standardize(Design(tuple(curve))) if pooled else None
        start = sum(len(block.names) for block in blocks)
        differences = GroupTerms(start, offsets, tuple(curve), measured)
        if differences.blocks:
            return Design((*blocks, *differences.blocks), only_input, differences)
    return Design(tuple(blocks), only_input)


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
