"""Frozen dataclasses to JSON values and back, led and checked by their type hints.

A file never names the class to build: only what the hints allow in a place can come out of it.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, TypeAlias, Union, get_args, get_origin, get_type_hints

import numpy as np

from regviz.base.tasks import give_way

Converters: TypeAlias = Mapping[type, Callable[[Any], Any]]
"""For the types that are not stored field by field."""

_NOT_FINITE = ("nan", "inf", "-inf")


class Malformed(Exception):
    """Something stored is not what its place requires."""


class UnknownField(Malformed):
    """Most likely the work of a later release."""


@cache
def stored_fields(kind: type) -> dict[str, Any]:
    """The hint of each field of a dataclass or named tuple; nothing for any other type."""
    if is_dataclass(kind):
        names = [field.name for field in fields(kind) if field.init]
    else:
        names = list(getattr(kind, "_fields", ()))
    return {name: get_type_hints(kind)[name] for name in names}


def encode(value: Any, hint: Any, converters: Converters) -> Any:
    give_way()
    if choices := _choices(hint):
        choice = next((c for c in choices if _is_a(value, c)), None)
        if choice is not None:
            stored = encode(value, choice, converters)
            tagged = _tagged(choices) and value is not None
            return {choice.__name__.lower(): stored} if tagged else stored
    elif _is_a(value, hint):
        if hint in converters:
            return converters[hint](value)
        if get_origin(hint) is tuple:
            return [encode(item, h, converters) for item, h in _paired(value, hint, "a tuple")]
        if hint is float:
            return float(value) if math.isfinite(value) else str(float(value))
        if hint in (bool, int, str, NoneType) or get_origin(hint) is Literal:
            return hint(value) if hint in (bool, int) else value
        if named := stored_fields(hint):
            return {name: encode(getattr(value, name), h, converters) for name, h in named.items()}
    raise TypeError(f"A project cannot store {value!r} as {hint}.")


def decode(
    stored: Any,
    hint: Any,
    converters: Converters,
    lenient: Collection[type] = (),
    where: str = "project",
) -> Any:
    """Absent fields take their defaults. Only the `lenient` types may have unknown ones."""

    def inner(part: Any, hint: Any, name: str = "") -> Any:
        return decode(part, hint, converters, lenient, f"{where}.{name}" if name else where)

    if choices := _choices(hint):
        if stored is None and NoneType in choices:
            return None
        choices = tuple(choice for choice in choices if choice is not NoneType)
        if _tagged(choices):
            for choice in choices:
                if isinstance(stored, dict) and list(stored) == [tag := choice.__name__.lower()]:
                    return inner(stored[tag], choice, tag)
        else:
            for choice in choices:
                if len(choices) == 1 or _is_a(stored, choice):
                    return inner(stored, choice)
    elif hint in converters:
        return converters[hint](stored)
    elif get_origin(hint) is tuple:
        if isinstance(stored, list):
            return tuple(inner(item, h) for item, h in _paired(stored, hint, where))
    elif hint is float:
        if _is_a(stored, float) or stored in _NOT_FINITE:
            return float(stored)
    elif hint in (bool, int, str) or get_origin(hint) is Literal:
        if _is_a(stored, hint):
            return stored
    elif isinstance(stored, dict):
        named = stored_fields(hint)
        if hint not in lenient and (unknown := sorted(stored.keys() - named.keys())):
            raise UnknownField(f"{where}.{unknown[0][:40]}")
        if absent := sorted(_required(hint) - stored.keys()):
            raise Malformed(f"{where}.{absent[0]} is missing")
        return hint(**{n: inner(stored[n], h, n) for n, h in named.items() if n in stored})
    raise Malformed(f"{where} has a value of the wrong kind")


def _choices(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else ()


def _tagged(choices: tuple[Any, ...]) -> bool:
    """Whether JSON's own types would not tell the choices apart."""
    return len(set(choices) - {NoneType}) > 1 and any(map(is_dataclass, choices))


def _is_a(value: Any, hint: Any) -> bool:
    if get_origin(hint) is Literal:
        return any(type(value) is type(choice) and value == choice for choice in get_args(hint))
    if hint is bool:
        return isinstance(value, bool | np.bool_)
    if hint in (int, float):
        return isinstance(value, Integral if hint is int else Real) and not isinstance(value, bool)
    return isinstance(value, get_origin(hint) or hint)


def _paired(items: Collection[Any], hint: Any, where: str) -> Iterable[tuple[Any, Any]]:
    hints = get_args(hint)
    if hints[-1] is Ellipsis:
        return ((item, hints[0]) for item in items)
    if len(items) != len(hints):
        raise Malformed(f"{where} has a list of the wrong length")
    return zip(items, hints, strict=True)


def _required(kind: Any) -> set[str]:
    if not is_dataclass(kind):
        return set(kind._fields).difference(kind._field_defaults)
    return {f.name for f in fields(kind) if f.default is MISSING and f.default_factory is MISSING}
