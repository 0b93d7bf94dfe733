"""Which parameters and coefficients of a curve each group has for itself."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from regviz.base.errors import RegvizError
from regviz.base.words import listed
from regviz.features.block import Block
from regviz.features.formulas import Formula
from regviz.features.group_values import GroupValues, base_name, level_in, name_in_group
from regviz.features.indicators import Indicators
from regviz.features.parameters.ready_made import MODELS
from regviz.features.product import Product
from regviz.features.spec import Features, Parameter


def base_names(parameters: Sequence[Parameter]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(base_name(p.name) for p in parameters))


def shareable(features: Features) -> tuple[str, ...]:
    """Return the names that `share` may hold."""
    model = MODELS.get(features.model or "")
    named = (*model.parameters, *model.coefficients) if model else ()
    return tuple(dict.fromkeys([*named, *base_names(features.parameters)]))


def meanings(features: Features) -> dict[str, str]:
    """Return what each of the `shareable` names sets, in words where the curve has them."""
    model, names = MODELS.get(features.model or ""), shareable(features)
    return {n: n for n in names} | dict(zip(names, model.meanings if model else (), strict=False))


def what_is_shared(features: Features) -> str:
    """Return words such as “ (Km shared)” for separate curves that are alike in some parts."""
    words = meanings(features)
    alike = {*features.share, *(p.name for p in features.parameters if p.role == "held")}
    shared, own = ([w for n, w in words.items() if (n in alike) == side] for side in (True, False))
    if features.curves != "separate" or not shared:
        return ""
    if 0 < len(own) < len(shared):
        return f" ({', '.join(own)} only)"
    return f" ({', '.join(shared)} shared)"


def check_share(features: Features) -> None:
    names = shareable(features)
    if unknown := [name for name in features.share if name not in names]:
        advice = f"This curve has {listed(names)}." if names else "The model has no parameters."
        raise RegvizError(f"“{unknown[0]}” cannot be shared (--share). {advice}")


def is_through_origin(features: Features) -> bool:
    return bool(features.model and not MODELS[features.model].intercept)


def has_offsets(features: Features) -> bool:
    """Return whether each group adds a constant of its own."""
    if features.curves != "separate":
        return not is_through_origin(features)
    is_shared = features.model and "a" in features.share
    return not (is_shared or (features.parameters and not features.intercept))


def has_own_coefficient(features: Features, index: int, formula: Formula) -> bool:
    """Return whether each group has its own coefficient of the typed term at this index.

    Parallel curves through the origin are multiples of each other.
    """
    is_of_curve = features.model and index < len(MODELS[features.model].terms)
    if features.curves != "separate":
        return bool(is_of_curve and is_through_origin(features))
    if is_of_curve:
        return "bc"[index] not in features.share
    return not set(features.adjust).issuperset(formula.inputs)


def for_groups(
    features: Features, formulas: Sequence[Formula], groups: Indicators | None
) -> tuple[Parameter, ...]:
    """Return the parameters with one for each group in place of each that the groups do not share.

    One that is held under its plain name is shared, and so are those of pooled groups.
    """
    given, own = {p.name: p for p in features.parameters}, set[str]()
    levels = groups.levels if groups else ()
    if len(levels) > 1 and features.curves == "separate" and not features.pooled:
        varying = (f for f in formulas if not set(features.adjust).issuperset(f.inputs))
        own = {name for formula in varying for name in formula.parameters}
        own -= {*features.share, *(p.name for p in features.parameters if p.role != "fitted")}

    def in_group(name: str, level: str) -> Parameter:
        plain, name = given.get(name, Parameter(name)), name_in_group(name, level)
        p = given.get(name) or Parameter(name, start=plain.value)
        return p if plain.start is None or p.start is not None else replace(p, start=plain.start)

    names = base_names(features.parameters)
    each = [in_group(name, level) for level in levels for name in names if name in own]
    return (*each, *(given.get(name, Parameter(name)) for name in names if name not in own))


def require_held_in_groups(
    asked: Sequence[Parameter], fitted: Sequence[Parameter], levels: Collection[str]
) -> None:
    """Refuse a value for a group that does not exist, or that has no such parameter of its own."""
    own = {base_name(p.name) for p in fitted if level_in(p.name) is not None}
    for p in asked:
        level, name = level_in(p.name), base_name(p.name)
        if p.role == "held" and level is not None and not (name in own and level in levels):
            cause = f"there is no group “{level}”" if name in own else f"“{name}” is not separate"
            raise RegvizError(f"“{p.name}” cannot be held, because {cause}.")


def without_groups(
    parameters: Sequence[Parameter], names: Collection[str]
) -> tuple[Parameter, ...]:
    """Put one parameter, to be fitted, in place of the groups' own of each of the `names`."""
    merged: dict[str, Parameter] = {}
    for p in parameters:
        name = base_name(p.name)
        if name in names and name != p.name:
            merged.setdefault(name, Parameter(name))
        else:
            merged[p.name] = p
    return tuple(merged.values())


def with_group_values(
    formulas: Sequence[Formula], features: Features, groups: Indicators | None
) -> Iterator[Formula]:
    """Yield the formulas, each with the values that its parameters have in each group."""
    given = {p.name: p.value for p in features.parameters if level_in(p.name) is not None}
    values = {}
    for name in dict.fromkeys(map(base_name, given)) if groups else ():
        assert groups is not None
        each = np.array([*(given.get(name_in_group(name, g)) for g in groups.levels), None], float)
        known = each[~np.isnan(each)]
        values[name] = np.where(np.isnan(each), np.median(known) if known.size else np.nan, each)
    for index, formula in enumerate(formulas):
        if groups and (own := {n: values[n] for n in formula.parameters if n in values}):
            is_adjusted = is_through_origin(features) and bool(features.adjust)
            is_tied = is_adjusted or not has_own_coefficient(features, index, formula)
            yield replace(formula, groups=GroupValues(groups, own, is_tied))
        else:
            yield formula


def for_reference(formula: Formula) -> Block:
    """Return a term that has the groups' own parameters on the first group's rows alone.

    With parameters of their own, the groups' coefficients can differ by many powers of ten. A
    difference from the first group's would then lose every digit, so each is given whole.
    """
    if formula.groups is None:
        return formula
    groups = formula.groups.levels
    first = Indicators(groups.input, groups.levels[:1], groups.codes[:1], 0, groups.shares[:1])
    return Product(first, formula)
