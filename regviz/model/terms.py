"""The terms that some features ask for: their number, formulas, columns and places by name."""

from collections.abc import Collection, Iterable

import numpy as np

from regviz.base.errors import RegvizError
from regviz.data.table import suggest
from regviz.features.building import count_terms
from regviz.features.design import Design
from regviz.features.formulas import Formula, parse
from regviz.features.parameters.origins import as_typed
from regviz.features.parameters.sharing import base_names
from regviz.features.spec import Features
from regviz.model.knots import inputs_with_knots
from regviz.model.rows.sample import Sample


def term_count(sample: Sample, features: Features) -> int:
    """Without building the design."""
    inputs = inputs_with_knots(sample, features)
    adjusted = [sample.inputs[name] for name in features.adjust]
    groups = len(sample.group_levels.levels) if sample.group_levels else 0
    return count_terms(features, inputs, adjusted, groups) + len(sample.filling.marked)


def formulas_of(features: Features, columns: Collection[str]) -> list[Formula]:
    given = {p.name: p.value for p in features.parameters if p.value is not None}
    values = {name: given.get(name, np.nan) for name in base_names(features.parameters)}
    return [parse(text, columns, parameters=values) for text in features.terms]


def used_columns(
    features: Features, formulas: Iterable[Formula], by: str | None
) -> tuple[str, ...]:
    typed = [name for formula in formulas for name in formula.inputs]
    if by in typed:
        raise RegvizError(f"“{by}” makes the groups, so it cannot be in a typed term as well.")
    grouping = [by] if by and features.curves != "same" else []
    return tuple(dict.fromkeys([*features.inputs, *typed, *features.adjust, *grouping]))


def term_positions(design: Design, names: tuple[str, ...]) -> list[int]:
    """The terms with those names. A category's name stands for all its indicators."""
    return sorted({j for name in names for j in _named(design, name)})


def _named(design: Design, name: str) -> list[int]:
    """Spaces matter only where some term or category has exactly this name."""
    levels = design.categories[name].names if name in design.categories else ()
    squeezed, formulas = name.replace(" ", ""), (b for b in design.blocks if isinstance(b, Formula))
    typed = (f.text for f in formulas if as_typed(f).text == name)
    exact = {name, *levels, *typed}
    return [j for j, term in enumerate(design.names) if term in exact] or [
        j for j, term in enumerate(design.names) if term.replace(" ", "") == squeezed
    ]


def require_terms(design: Design, names: tuple[str, ...]) -> None:
    for name in names:
        if not _named(design, name):
            raise RegvizError(f"The model has no term “{name}”. {suggest(name, design.names)}")
