"""The controls of generated data, as the command line and the Python API give them."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, get_args

from regviz.base.errors import RegvizError
from regviz.base.words import listed
from regviz.data.generators import Generator, NoiseKind
from regviz.model.settings import Settings
from regviz.workflow.edits import edited
from regviz.workflow.options.types import refuse, texts

_WHOLE = ("n", "p", "k")
_OF_OTHERS = {
    **dict.fromkeys(("truth", "low", "high"), "custom"),
    **dict.fromkeys(("p", "k", "correlation"), "sparse-recovery"),
}


def with_controls(base: Settings, controls: Any) -> Settings:
    """`controls` is a dict, or texts of the form NAME=VALUE."""
    source = base.data.source
    if not (isinstance(source, Generator) and source.controls):
        raise RegvizError(
            f"Only generated data have controls to set, and “{source.name}” has none. "
            "Use an example such as custom."
        )
    pairs = (
        controls.items() if isinstance(controls, Mapping) else map(_pair, texts("set", controls))
    )
    changes = {}
    for name, value in pairs:
        if name not in source.controls:
            other = f" The example “{_OF_OTHERS[name]}” has it." if name in _OF_OTHERS else ""
            raise RegvizError(
                f"The example “{source.name}” has no control “{name}”. "
                f"It has {listed(source.controls)}.{other}"
            )
        changes[name] = _value(name, value)
    if changes.get("k", 0) > (p := changes.get("p", source.p)):
        raise RegvizError(f"k cannot be more than p, which is {p}.")
    return edited(base, changes).changed(rule=base.rule, df=base.penalization.df)


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise RegvizError(f"A control is set as NAME=VALUE, such as n=200, not “{text}”.")
    return name.strip(), value.strip()


def _value(name: str, value: Any) -> Any:
    if name in ("truth", "noise_kind"):
        if not isinstance(value, str):
            refuse(name, "text", value)
        if name == "noise_kind" and value not in get_args(NoiseKind):
            raise RegvizError(f"The kind of noise is “gaussian”, “laplace” or “t”, not “{value}”.")
        return value
    try:
        number = float(value) if isinstance(value, str | Real) else None
    except ValueError:
        number = None
    if number is None or (name in _WHOLE and not number.is_integer()):
        raise RegvizError(f"{name} must be a {'whole ' * (name in _WHOLE)}number, not “{value}”.")
    return int(number) if name in _WHOLE else number
