"""Named parameters as the command line and the Python API spell them."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

from regviz.base.errors import RegvizError
from regviz.data.table import suggest
from regviz.features.parameters.ready_made import model_named
from regviz.features.spec import Features, Parameter
from regviz.model.nonlinear.parameters import at_best
from regviz.workflow.options.types import refuse, texts


def requested_parameters(features: Features, named: Any, starts: Any) -> tuple[Parameter, ...]:
    """Those of the `features`, to be found again, with those that are `named` laid over them."""
    own = model_named(features.model).parameters if features.model else ()
    known = {name: Parameter(name) for name in own} | {
        p.name: p for p in at_best(features.parameters)
    }
    for name, value in _pairs("parameters", named).items():
        known[name] = Parameter(name) if value is None else Parameter(name, value, "held")
    for name, value in _pairs("start", starts).items():
        if name not in known:
            advice = suggest(name, list(known)) if known else "Name it as a parameter first."
            raise RegvizError(f"There is no parameter “{name}” to start from. {advice}")
        if value is None or known[name].role == "held":
            raise RegvizError(f"A start is for a fitted parameter, and needs a value: {name}=1.5.")
        known[name] = replace(known[name], start=value)
    return tuple(known.values())


def _pairs(option: str, given: Any) -> dict[str, float | None]:
    """From a dict, or from texts such as `k` and `k=2`."""
    if isinstance(given, Mapping):
        if not all(isinstance(k, str) and isinstance(v, Real | None) for k, v in given.items()):
            refuse(option, "a dict from names to numbers", given)
        return {name: None if value is None else float(value) for name, value in given.items()}
    pairs: dict[str, float | None] = {}
    for text in texts(option, () if given is None else given):
        name, equals, value = (part.strip() for part in text.partition("="))
        try:
            pairs[name] = float(value.replace("−", "-")) if equals else None
        except ValueError:
            raise RegvizError(f"The value of “{name}” must be a number, not “{value}”.") from None
    return pairs
