"""Edits of named parameters and ready-made curves, and what must follow other edits for them."""

from dataclasses import replace
from typing import Any

from regviz.features.formulas import unknown_names
from regviz.features.group_values import base_name
from regviz.features.parameters.ready_made import MODELS
from regviz.features.parameters.sharing import base_names, shareable, without_groups
from regviz.features.spec import Parameter
from regviz.model.nonlinear.parameters import at_best
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Settings
from regviz.workflow.in_use import identity_of

_PREFIX = "parameter "
# After any other change, the optimum is near the old one.
_NEW_PROBLEM = (
    *("target", "where", "by", "power", "weights", "split"),
    *("inputs", "adjust", "curves", "terms", "basis", "intercept", "model"),
)


def field_of(name: str) -> str:
    """The field of an edit that sets one parameter by hand."""
    return _PREFIX + name


def is_parameter_field(field: str) -> bool:
    return field.startswith(_PREFIX)


def with_parameters_set(settings: Settings, changes: dict[str, Any]) -> dict[str, Any]:
    """`changes` with `parameters` in place of each `field_of` one."""
    values = {n.removeprefix(_PREFIX): v for n, v in changes.items() if is_parameter_field(n)}
    if not values:
        return changes
    parameters = settings.features.parameters
    # The others go on being fitted while a held one is given its value.
    by_hand = any(p.name in values and p.role != "held" for p in parameters)

    def moved(p: Parameter) -> Parameter:
        last_fitted = p.value if p.role == "fitted" and p.value is not None else p.start
        value = values.get(p.name, last_fitted if p.value is None else p.value)
        if value is None or (p.role == "fitted" and not by_hand):
            return p
        return Parameter(p.name, value, "held" if p.role == "held" else "set", last_fitted)

    others = {name: value for name, value in changes.items() if not is_parameter_field(name)}
    return others | {"parameters": tuple(map(moved, parameters))}


def with_hold(parameters: tuple[Parameter, ...], name: str, held: bool) -> tuple[Parameter, ...]:
    """One that is held stays where it is. Those that are not held are searched for again."""

    def toggled(p: Parameter) -> Parameter:
        if not held:
            return replace(p, role="fitted")
        start = p.value if p.role == "fitted" else p.start
        return p if p.value is None else Parameter(p.name, p.value, "held", start)

    return tuple(at_best(tuple(toggled(p) if p.name == name else p for p in parameters)))


def follow_parameters(before: Settings, after: Settings, changes: dict[str, Any]) -> Settings:
    """A parameter goes with its last term. Fitted ones are searched for again on a new problem."""
    features, parameters = after.features, after.features.parameters
    if not parameters:
        return _with_known_shared(before, after, changes)
    if features.model != before.features.model and "parameters" not in changes:
        # Two curves may give one name different meanings.
        old = MODELS[before.features.model].parameters if before.features.model else ()
        typed = unknown_names(" ".join(features.terms), ())
        parameters = tuple(p for p in parameters if base_name(p.name) not in {*old} - {*typed})
    elif features.terms != before.features.terms:
        used = unknown_names(" ".join(features.terms), ())
        used += MODELS[features.model].parameters if features.model in MODELS else ()
        parameters = tuple(p for p in parameters if base_name(p.name) in used)
    if is_typed_curve(before) and not features.terms and not features.model:
        after = after.changed(degree=1, intercept=True)
    if _grouping(before) != _grouping(after):
        parameters = tuple(at_best(without_groups(parameters, base_names(parameters))))
    elif before.features.share != features.share:
        parameters = tuple(at_best(without_groups(parameters, features.share)))
    elif _is_penalized(before) and not _is_penalized(after):
        parameters = tuple(at_best(parameters))
    elif _problem(before) != _problem(after):
        parameters = searched_again(parameters)
    return _with_known_shared(before, after.changed(parameters=parameters), changes)


def _with_known_shared(before: Settings, after: Settings, changes: dict[str, Any]) -> Settings:
    """Let a shared name go with its parameter, and all of them with the curve."""
    features = after.features
    if "share" in changes or not features.share:
        return after
    names = shareable(features) if features.model == before.features.model else ()
    return after.changed(share=tuple(name for name in features.share if name in names))


def _grouping(settings: Settings) -> tuple[object, ...]:
    """Return what decides whether the groups can have their own parameters."""
    is_pooled = settings.penalization.penalty == "pooling"
    return settings.data.by, settings.features.curves, is_pooled


def is_typed_curve(settings: Settings) -> bool:
    """Whether typed terms with parameters have taken the place of the basis."""
    features = settings.features
    return bool(features.parameters) and (features.basis, features.degree) == ("poly", 0)


def searched_again(parameters: tuple[Parameter, ...]) -> tuple[Parameter, ...]:
    """Only those that were fitted."""
    pairs = zip(parameters, at_best(parameters), strict=True)
    return tuple(new if old.role == "fitted" else old for old, new in pairs)


def _problem(settings: Settings) -> tuple[object, ...]:
    return identity_of(settings), *map(settings.value, _NEW_PROBLEM)


def _is_penalized(settings: Settings) -> bool:
    penalty = PENALTIES.get(settings.penalization.penalty)
    return bool(penalty and penalty.penalizes)
