"""The type of each model option, for values that come from a Python program."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any, NoReturn, get_args

import numpy as np

from regviz.base.errors import RegvizError
from regviz.features.spec import Curves, Knots
from regviz.model.settings import WeightKind

_COLUMN = {"y", "weights", "sigma", "split", "folds", "by", "order"}
_LISTS = {"x", "terms", "unpenalized", "adjust"}
_WHOLE = {"degree", "count", "size", "cv", "seed"}
_NUMBERS = {"lam", "mix", "width", "period", "test_fraction", "test_last", "power", "df"}
_SWITCHES = {"interactions", "refit", "standardize", "intercept", "raw_inputs", "robust_errors"}
_SWITCHES |= {"keep_all"}
_LONGEST_SHOWN = 40


class WrongType(RegvizError, TypeError):
    """Also a TypeError, which is what Python programs expect of a wrongly typed argument."""


def checked(name: str, value: Any) -> Any:
    """The value as `Settings` holds it. A rule's name is left for the caller to check."""
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value.item()
    if isinstance(value, str) and (name in ("lam", "size") or (name, value) == ("cv", "loo")):
        return value
    if isinstance(value, str) and name == "power":
        if value != "best":
            raise RegvizError(f"The power must be a number or best, not “{value}”. 0 is the log.")
        return value
    if name in _LISTS:
        return tuple(dict.fromkeys(texts(name, value)))
    if name in _WHOLE:
        if not (isinstance(value, Real) and value % 1 == 0):
            refuse(name, "a whole number", value)
        return math.floor(value)
    if name in _NUMBERS:
        if not isinstance(value, Real):
            refuse(name, "one number", value)
        return float(value)
    if name in _SWITCHES:
        if not (isinstance(value, Real | np.bool_) and value in (0, 1)):
            refuse(name, "True or False", value)
        return bool(value)
    if not isinstance(value, str):
        refuse(name, "the name of a column of the table" if name in _COLUMN else "text", value)
    if name == "weights_are" and value not in get_args(WeightKind):
        raise RegvizError(f"Weights are “counts” or “precisions”, not “{value}”.")
    if name == "curves" and value not in get_args(Curves):
        raise RegvizError(f"Curves are “same”, “parallel” or “separate”, not “{value}”.")
    if name == "knots" and value not in get_args(Knots):
        raise RegvizError(f"Knots are “even”, “quantile” or “data”, not “{value}”.")
    return value


def texts(name: str, value: Any) -> list[str]:
    """One text stands for a list of one."""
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
