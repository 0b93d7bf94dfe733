"""What follows from a choice unless the user says otherwise. Each can be seen, and taken back."""

import math
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from regviz.base.errors import RegvizError
from regviz.data.table import Table
from regviz.features.bases.catalog import BASES
from regviz.features.formulas import numeric_names, parse
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Settings, not_adjusted
from regviz.workflow.column_purposes import is_calendar, is_named_like_time
from regviz.workflow.column_traits import ColumnTraits, column_traits
from regviz.workflow.edits import all_inputs, edited, numeric_inputs, with_set_up
from regviz.workflow.parameter_edits import is_typed_curve

_FEW_GROUPS = 6


def unasked(
    settings: Settings, changes: dict[str, Any], traits: ColumnTraits, mean_log: float | None
) -> dict[str, Any]:
    """`changes` with those choices. `mean_log` is the mean log of the target, if it is known."""
    if changes.get("model") and not settings.features.model:
        changes = _for_a_curve(settings, traits) | changes
    changes = with_set_up(settings, changes)
    if not changes.keys() & {"basis", "inputs", "target", "by", "power", "terms"}:
        return changes
    after = edited(settings, changes)
    chosen = _adjusted(settings, after, traits) | _lambda(settings, after, mean_log)
    if changes.get("by"):
        chosen |= _without_nested(after, traits)
    if "order" not in changes:
        chosen |= _in_time(settings, after, traits.times)
    return chosen | changes


def for_default_inputs(settings: Settings) -> dict[str, Any]:
    """Return what the window would change if the curve and the groups came after these inputs."""
    features, table = settings.features, settings.data.source
    is_plain = not (features.model or settings.data.by or BASES[features.basis].size)
    if is_plain or not isinstance(table, Table):
        return {}
    names = dict.fromkeys([settings.data.by, *all_inputs(settings)])
    columns = tuple(table[name] for name in names if name and name in table)
    traits = column_traits(Table(table.name, columns))
    if features.model:
        unadjusted = settings.changed(adjust=())
        # Among several numbers, only the user can say which one the curve is in.
        changes = _for_a_curve(unadjusted, traits) if len(numeric_inputs(unadjusted)) == 1 else {}
        return {name: changes[name] for name in ("inputs", "by") if name in changes}
    changes = _without_nested(settings.changed(adjust=()), traits)
    after = settings.changed(**changes)
    return changes | _adjusted(after.changed(basis="linear"), after, traits)


def _without_nested(settings: Settings, traits: ColumnTraits) -> dict[str, Any]:
    """The groups' own terms leave nothing to explain for an input that is fixed in each group."""
    inputs = all_inputs(settings)
    kept = tuple(name for name in inputs if (settings.data.by, name) not in traits.nested)
    is_useful = settings.features.curves != "same" and 0 < len(kept) < len(inputs)
    return {"inputs": kept} if is_useful else {}


def _for_a_curve(settings: Settings, traits: ColumnTraits) -> dict[str, Any]:
    """A ready-made curve takes one input. A single category of few levels makes the groups."""
    data, adjust = settings.data, set(settings.features.adjust)
    numeric = numeric_inputs(settings)
    if not numeric:
        return {}

    def unlikeliness(x: str) -> tuple[bool, ...]:
        is_time = is_named_like_time(x)
        return x in adjust, x in traits.few_valued, not is_time, x not in traits.skewed

    own = min(numeric, key=unlikeliness)
    changes: dict[str, Any] = {"inputs": (own,), "adjust": ()}
    if is_typed_curve(settings):
        changes |= {"terms": (), "parameters": (), "degree": 1}
    words = list(set(all_inputs(settings)).difference(numeric))
    if isinstance(data.source, Table) and data.by is None and len(words) == 1:
        changes |= {"by": words[0]} if len(data.source[words[0]].levels) <= _FEW_GROUPS else {}
    return changes


def time_order(before: Settings, after: Settings) -> str | None:
    """Return the column that puts the rows in order after a change. It reads a few of the rows."""
    table = after.data.source
    if not isinstance(table, Table):
        return after.data.order
    used = (table[name] for name in _used_numbers(after) if name in table)
    times = column_traits(Table(table.name, tuple(filter(is_calendar, used)))).times
    if not (times or after.data.order):
        return None
    return _in_time(before, after, times).get("order", after.data.order)


def _in_time(before: Settings, after: Settings, times: Collection[str]) -> dict[str, str | None]:
    """A date that the model begins to use orders the rows, until the model stops using it."""
    data, old, new = after.data, _used_numbers(before), _used_numbers(after)
    if data.order:
        return {"order": None} if data.order in old and data.order not in new else {}
    date = next((name for name in new if name in times and name not in old), None)
    return {"order": date} if date and not data.folds else {}


def _used_numbers(settings: Settings) -> dict[str, None]:
    """The numeric inputs, with the columns of typed terms and formulas in place of those."""
    table, features, names = settings.data.source, settings.features, numeric_inputs(settings)
    if not isinstance(table, Table):
        return {}
    used = dict.fromkeys(name for name in names if name in table)
    parameters = {parameter.name: math.nan for parameter in features.parameters}
    for text in (*(name for name in names if name not in table), *features.terms):
        with suppress(RegvizError):
            used |= dict.fromkeys(parse(text, numeric_names(table), parameters=parameters).inputs)
    return used


def _adjusted(before: Settings, after: Settings, traits: ColumnTraits) -> dict[str, Any]:
    """A flexible basis on an input with few values has more terms than the input has values."""
    adjust, numeric = after.features.adjust, numeric_inputs(after)
    free = not_adjusted(numeric, after.features)
    if numeric and not free and numeric != numeric_inputs(before):
        # Otherwise the basis would have no input left.
        released = set(numeric)
        return {"adjust": tuple(name for name in adjust if name not in released)}
    if not BASES[after.features.basis].size or traits.few_valued.issuperset(free):
        return {}
    # An input that was already under a basis, beside one with many values, is the user's choice.
    earlier = set(numeric_inputs(before)).difference(before.features.adjust)
    if not BASES[before.features.basis].size or traits.few_valued >= earlier:
        earlier = set()
    few = [name for name in free if name in traits.few_valued and name not in earlier]
    return {"adjust": (*adjust, *few)} if few else {}


def _lambda(before: Settings, after: Settings, mean_log: float | None) -> dict[str, Any]:
    """The λ of a penalty that selects is in the units of the target, so it must follow them."""
    penalty, lam = PENALTIES[after.penalization.penalty], after.penalization.lam
    old, new = before.data, after.data
    is_same = (old.target, old.power) == (new.target, new.power)
    if is_same or not (lam and penalty.selects and penalty.knob == "lam"):
        return {}
    if old.target != new.target or mean_log is None or old.power == "best" or new.power == "best":
        return {"lam": None}
    # The slope of the Box–Cox transform at the geometric mean g is g^(P − 1).
    change = (new.power - old.power) * mean_log
    return {"lam": lam * math.exp(change) if abs(change) < 100 else None}
