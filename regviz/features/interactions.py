"""Interactions: which inputs a text such as A:B names, and the products of their terms."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from regviz.base.arrays import Mask
from regviz.base.errors import RegvizError
from regviz.base.notes import Remedy
from regviz.data.table import suggest
from regviz.features.block import Block
from regviz.features.indicators import Indicators
from regviz.features.joined import Joined
from regviz.features.product import Product
from regviz.features.spec import Features


def cuts_at(text: str, sign: str) -> list[tuple[str, str]]:
    """Return every way to cut the text at one sign, since a name may hold that sign too."""
    parts = text.split(sign)
    return [(sign.join(parts[:k]), sign.join(parts[k:])) for k in range(1, len(parts))]


def pairs_named(text: str, inputs: Collection[str]) -> list[tuple[str, str]]:
    """Return each pair of different inputs that the text can stand for."""
    return [(a, b) for a, b in cuts_at(text, ":") if a != b and a in inputs and b in inputs]


def interacting_pairs(features: Features) -> list[tuple[str, str]]:
    """Return the pairs that interact, each once. `check_interactions` refuses any other text."""
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for text in features.interact:
        for pair in pairs_named(text, (*features.inputs, *features.adjust))[:1]:
            pairs.setdefault(frozenset(pair), pair)
    return list(pairs.values())


def check_interactions(features: Features, grouped: Collection[str]) -> None:
    """Refuse a text that does not name exactly one pair of the inputs, as they are fitted."""
    inputs = (*features.inputs, *features.adjust)
    for text in features.interact:
        if len(pairs := pairs_named(text, inputs)) == 1:
            continue
        others = tuple(other for other in features.interact if other != text)
        cause = "It can be read in two ways. Rename one of its columns."
        raise RegvizError(
            f"“{text}” cannot be an interaction. "
            + (cause if pairs else _why_no_pair(cuts_at(text, ":"), features, grouped)),
            Remedy("Remove the interaction", {"interact": others}),
        )


def _why_no_pair(cuts: list[tuple[str, str]], features: Features, grouped: Collection[str]) -> str:
    inputs = (*features.inputs, *features.adjust)
    unknown = min(([x for x in cut if x not in inputs] for cut in cuts), key=len, default=[])
    if not unknown or pairs_named(unknown[0], inputs):
        return "Name two different inputs, as A:B."
    if unknown[0] in grouped:
        return f"“{unknown[0]}” makes the groups. Separate curves multiply those into the inputs."
    if features.model:
        return "Beside a ready-made curve, only inputs that are adjusted for can interact."
    advice = suggest(unknown[0], inputs) if inputs else "Name the inputs (--x)."
    return f"“{unknown[0]}” is not an input. {advice}"


def product_of_categories(first: Indicators, second: Indicators, seen: Mask) -> list[Block]:
    """Return the products that the `seen` cells determine. Those are first × second levels.

    As in R, a product is left out if the terms before it already fit its cell, or if that is empty.
    """
    if seen.all():
        return [Product(second, first)]
    rows, columns = seen.shape
    kept = seen.copy()
    kept[0] = kept[:, 0] = False
    # A cell that links levels which nothing else links is fitted by the terms of those levels.
    linked = np.arange(rows + columns)
    for j, i in (*np.argwhere((seen & ~kept).T), *np.argwhere(kept.T)[::-1]):
        if linked[i] != linked[rows + j]:
            linked[linked == linked[i]] = linked[rows + j]
            kept[i, j] = False
    products = tuple(
        Product(_only(second, [j]), _only(first, np.flatnonzero(kept[:, j]).tolist()))
        for j in np.flatnonzero(kept.any(axis=0)).tolist()
    )
    return [Joined(products)] if products else []


def _only(category: Indicators, positions: list[int]) -> Indicators:
    levels, codes = zip(*((category.levels[k], category.codes[k]) for k in positions), strict=True)
    return replace(category, levels=levels, codes=codes, first=0, shares=())
