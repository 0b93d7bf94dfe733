"""The table of options, read from the fields of the settings, and the check of a given value."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import MISSING, dataclass, fields
from numbers import Real
from types import NoneType, UnionType
from typing import Any, Literal, NoReturn, Union, get_args, get_origin

import numpy as np

from regviz.base.errors import RegvizError
from regviz.base.option import Option
from regviz.features.spec import Features
from regviz.model.settings import Data, Penalization, Settings

TEXTS = tuple[str, ...]
_LONGEST_SHOWN = 40


class WrongType(RegvizError, TypeError):
    """This is a TypeError too, which Python programs expect of a wrongly typed argument."""


@dataclass(frozen=True)
class OptionField:
    """A row of the table: a field of the settings, with what its `Option` says of it."""

    field: str
    hint: Any
    default: Any
    option: Option

    @property
    def name(self) -> str:
        return self.option.name or self.field

    @property
    def label(self) -> str:
        return self.option.label or self.name.replace("_", " ")

    @property
    def flag(self) -> str:
        """A switch that is on by default has the flag that turns it off."""
        prefix = "--no-" if self.default is True else "--"
        return prefix + (self.option.flag or self.name.replace("_", "-"))

    @property
    def kind(self) -> Any:
        """This is `bool`, `int`, `float`, `str` or `TEXTS`; or None if only `words` are allowed."""
        kinds = (kind for kind in alternatives(self.hint) if get_origin(kind) is not Literal)
        return next((kind for kind in kinds if kind is not NoneType), None)

    @property
    def words(self) -> tuple[str, ...]:
        """These may be given in place of a value of its kind."""
        literals = (kind for kind in alternatives(self.hint) if get_origin(kind) is Literal)
        return (*(word for kind in literals for word in get_args(kind)), *self.option.keywords)

    @property
    def default_text(self) -> str:
        if self.option.default or self.default in (None, ()) or self.kind is bool:
            return self.option.default
        return f"{self.default:g}" if self.kind is float else str(self.default)

    def check(self, value: Any) -> Any:
        """Return a value that a user gave as the settings hold it, or refuse it."""
        if isinstance(value, np.ndarray) and not value.ndim:
            value = value.item()
        kind, name = self.kind, self.name
        if kind == TEXTS:
            return tuple(dict.fromkeys(texts(name, value)))
        if self.option.joined_by and isinstance(value, list | tuple) and value:
            return self.option.joined_by.join(dict.fromkeys(texts(name, value)))
        if isinstance(value, str) and (kind is str or value in self.words):
            return value
        if kind is int and isinstance(value, Real) and value % 1 == 0:
            return math.floor(value)
        if kind is float and isinstance(value, Real):
            return float(value)
        if kind is bool and isinstance(value, Real | np.bool_) and value in (0, 1):
            return bool(value)
        if kind is str:
            is_column = self.option.metavar == "COL"
            refuse(name, "the name of a column of the table" if is_column else "text", value)
        kinds = {int: ["a whole number"], float: ["a number"], bool: ["True", "False"]}
        *others, last = *kinds.get(kind, []), *self.words
        wanted = f"{', '.join(others)} or {last}" if others else last
        if isinstance(value, str) and self.words:
            # The command line gets here too, so the message names the flag.
            raise WrongType(f"“{name}” ({self.flag}) must be {wanted}, not “{value}”.")
        refuse(name, wanted, value)


def alternatives(hint: Any) -> tuple[Any, ...]:
    """Return the types of a union, or the one type of any other hint."""
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _option_fields() -> Iterator[OptionField]:
    for part in (Data, Features, Penalization, Settings):
        for field in fields(part):
            match get_args(field.type):
                case (hint, Option() as option):
                    default = None if field.default is MISSING else field.default
                    yield OptionField(field.name, hint, default, option)


_ROWS = sorted(_option_fields(), key=lambda row: row.name not in ("y", "x"))
OPTIONS = {row.field: row for row in _ROWS}
"""The options that are stored as they are given, by their field. `y` and `x` come first."""

_PAIR_OPTIONS = (
    Option(
        "terms",
        "names in the typed terms: fitted, or held at the value; `hill[B]=1` is for one group",
        "NAME[=VALUE]",
        name="parameters",
        flag="parameter",
    ),
    Option(
        "terms",
        "a further point at which to start the search for parameters",
        "NAME=VALUE",
        name="start",
    ),
    Option(
        "rows", "controls of a generated example, such as `n` or `noise`", "NAME=VALUE", name="set"
    ),
)
NAMED_OPTIONS = {row.name: row for row in OPTIONS.values()} | {
    option.name: OptionField("", TEXTS, (), option) for option in _PAIR_OPTIONS
}
"""Every option by its name for users. Those with no field are pairs, which `request` parses."""


def texts(name: str, value: Any) -> list[str]:
    """Return the value as a list of texts. One text stands for a list of one."""
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    for item in items:
        if not isinstance(item, str):
            refuse(name, "text or a list of texts", value)
    return list(map(str, items))


def refuse(name: str, wanted: str, value: Any) -> NoReturn:
    shown = repr(value) if isinstance(value, str | Real | list | tuple) else ""
    if not 0 < len(shown) <= _LONGEST_SHOWN:
        shown = f"an object of type {type(value).__name__}"
    raise WrongType(f"The argument “{name}” must be {wanted}, not {shown}.")
