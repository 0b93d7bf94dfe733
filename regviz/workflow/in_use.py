"""Which inputs, terms and options a model uses, known from its settings alone."""

import math
from contextlib import suppress

from regviz.base.errors import RegvizError
from regviz.data.generators import Generator
from regviz.data.table import Table
from regviz.features.bases.catalog import BASES, fields_of
from regviz.features.building import count_from_levels
from regviz.features.formulas import numeric_names, parse
from regviz.features.parameters.sharing import base_names
from regviz.features.spec import Features
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.resolved import columns_with_group_terms
from regviz.model.rows.categories import grouping_columns
from regviz.model.settings import Penalization, Settings, not_adjusted


def identity_of(settings: Settings) -> Table | str:
    """Return what stays the same until other data are opened."""
    source = settings.data.source
    return source.name if isinstance(source, Generator) else source


def all_inputs(settings: Settings) -> tuple[str, ...]:
    """Return the inputs with those that are adjusted for, which the flags name apart."""
    inputs, adjust = settings.features.inputs, settings.features.adjust
    return tuple(dict.fromkeys([*inputs, *adjust])) if adjust else inputs


def inputs_that_can_interact(settings: Settings) -> list[str]:
    names = settings.features.adjust if settings.features.model else all_inputs(settings)
    grouped = columns_with_group_terms(settings)
    return [name for name in names if name not in grouped]


def numeric_inputs(settings: Settings) -> list[str]:
    """Return those of `all_inputs` that a basis could be laid over."""
    table, names = settings.data.source, all_inputs(settings)
    if isinstance(table, Generator):
        return list(names)
    words = {x for x in names if x in table and table[x].kind in ("category", "text")}
    words.update(settings.data.categories, grouping_columns(settings.data))
    return [name for name in names if name not in words]


def curved_inputs(settings: Settings) -> int:
    """Count the inputs that the basis is laid over."""
    return len(set(not_adjusted(numeric_inputs(settings), settings.features)))


def used_numbers(settings: Settings) -> dict[str, None]:
    """Return the numeric inputs, with the columns of typed terms and formulas in place of those."""
    table, features, names = settings.data.source, settings.features, numeric_inputs(settings)
    if not isinstance(table, Table):
        return {}
    used = dict.fromkeys(name for name in names if name in table)
    parameters = dict.fromkeys(base_names(features.parameters), math.nan)
    for text in (*(name for name in names if name not in table), *features.terms):
        with suppress(RegvizError):
            used |= dict.fromkeys(parse(text, numeric_names(table), parameters=parameters).inputs)
    return used


def term_count(settings: Settings) -> int:
    """Count the terms. A level that no training row has is counted all the same."""
    features, table, by = settings.features, settings.data.source, grouping_columns(settings.data)
    numeric, levels, groups = numeric_inputs(settings), {}, 0
    straight = len(set(features.adjust).intersection(numeric))
    if not isinstance(table, Generator):
        others = set(all_inputs(settings)).difference(numeric, by)
        levels = {name: len(table[name].levels) for name in others if name in table}
        groups = math.prod(len(table[x].levels) for x in by if x in table) if by else 0
    return count_from_levels(features, len(numeric) - straight, levels, groups) + straight


def unread_by_basis(features: Features) -> set[str]:
    """Return the fields that only other bases read."""
    return {name for basis in BASES.values() for name in basis.fields} - {*fields_of(features)}


def unread_by_penalty(choice: Penalization) -> set[str]:
    """Return the fields that only other penalties read."""

    def read_by(name: str) -> set[str]:
        penalty = PENALTIES[name]
        exempt = ("unpenalized",) if penalty.penalizes else ()
        knob = (penalty.knob,) if penalty.knob else ()
        return {*penalty.options, *knob, *exempt}.difference(penalty.setup.overrules)

    return {field for name in PENALTIES for field in read_by(name)} - read_by(choice.penalty)
