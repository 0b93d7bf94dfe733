"""The controls that a lesson can set: every field of the settings and of the look, by its name."""

from collections.abc import Collection
from types import NoneType
from typing import Any, Literal, get_args, get_origin

import numpy as np

from regviz.base.errors import RegvizError
from regviz.data.generators import Generator
from regviz.data.table import suggest
from regviz.features.bases.catalog import BASES
from regviz.features.parameters.ready_made import MODELS
from regviz.features.spec import Features
from regviz.figures.core.scene import Look
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Data, Penalization, RowSet, Settings, row_set
from regviz.project.encoding import Malformed, decode, stored_fields
from regviz.project.lesson import StepView
from regviz.workflow.options import OPTIONS, alternatives

_PARTS = ("data", "features", "penalization", "source")
_NOT_CONTROLS = (*_PARTS, "provenance", "name", "remarks", "withheld")
CONTROLS: dict[str, Any] = {
    name: hint
    for part in (Generator, Data, Features, Penalization, Settings, Look)
    for name, hint in stored_fields(part).items()
    if name not in _NOT_CONTROLS
}
"""The type hint of each field."""
FIELD_NAMED = {row.name: field for field, row in OPTIONS.items() if row.name != field}
"""A lesson writes an option by its name for users. These are the names that are not a field's."""

_CATALOGUES: dict[str, Collection[str]] = {"basis": BASES, "model": MODELS, "penalty": PENALTIES}
# No model is larger, and stepping down from a far larger size would take too long.
_LARGEST_SIZE = 100_000
_UNBOUNDED = ("n", "seed", "split_seed")
# A lesson of format 1 calls the assumed σ “sigma”.
_POSITIVE = ("assumed_sigma", "sigma", "step")
_KINDS: dict[Any, str] = {
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    bool: "true or false",
    tuple[str, ...]: 'a list of text, as ["a", "b"]',
    RowSet: "a list of row numbers, from 0",
    NoneType: "false for none",
}


def value_of(view: StepView, name: str) -> Any:
    """None for a control of generated data, when the data are a table."""
    if name in Look.__dataclass_fields__:
        return getattr(view.look, name)
    if name in Generator.__dataclass_fields__:
        return getattr(view.settings.data.source, name, None)
    return view.settings.value(name)


def from_toml(name: str, written: Any, hint: Any) -> Any:
    """TOML has no None, so `false` stands for it."""
    choices = alternatives(hint)
    if written is False and NoneType in choices and bool not in choices:
        return None
    words = [word for c in choices if get_origin(c) is Literal for word in get_args(c)]
    words += _CATALOGUES.get(name, ())
    if words and isinstance(written, str) and written not in words:
        raise RegvizError(f"{name} cannot be “{written}”. {suggest(written, words)}")
    try:
        value = decode(written, hint, {RowSet: _rows})
    except (Malformed, OverflowError):
        raise RegvizError(f"{name} must be {' or '.join(map(_described, choices))}") from None
    if type(value) is int and name not in _UNBOUNDED and value > _LARGEST_SIZE:
        raise RegvizError(f"{name} cannot be as large as {value}")
    if not _is_moderate(value) or (name in _POSITIVE and type(value) is float and value <= 1e-100):
        raise RegvizError(f"{name} cannot be {written}")
    return value


def _rows(written: Any) -> RowSet:
    rows = np.unique(np.array(decode(written, tuple[int, ...], {}), np.intp))
    if (rows < 0).any():
        raise Malformed("a row has a negative number")
    return row_set(rows)


def _is_moderate(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_moderate, value))
    return not isinstance(value, float) or abs(value) < 1e100


def _described(hint: Any) -> str:
    if get_origin(hint) is Literal:
        return " or ".join(f'"{word}"' for word in get_args(hint))
    return _KINDS.get(hint, "written as it is in a project's project.json")
