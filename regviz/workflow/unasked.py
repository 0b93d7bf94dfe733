"""What the window chooses by itself after an edit. The user sees each choice, and can change it."""

import math
from typing import Any

from regviz.data.table import Table
from regviz.features.bases.catalog import BASES
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Settings, not_adjusted
from regviz.workflow.column_purposes import is_named_like_time
from regviz.workflow.column_traits import ColumnTraits
from regviz.workflow.edits import all_inputs, edited, numeric_inputs, with_set_up
from regviz.workflow.parameter_edits import is_typed_curve

LAST_SHARE = 0.2
_ROWS_TO_HOLD_OUT = 25
_FEW_GROUPS = 6


def unasked(
    settings: Settings, changes: dict[str, Any], traits: ColumnTraits, mean_log: float | None
) -> dict[str, Any]:
    """`changes` with those choices. `mean_log` is the mean log of the target, if it is known."""
    if changes.get("model") and not settings.features.model:
        changes = _for_a_curve(settings, traits) | changes
    changes = with_set_up(settings, changes)
    if not changes.keys() & {"basis", "inputs", "target", "by", "power"}:
        return changes
    after = edited(settings, changes)
    chosen = _adjusted(settings, after, traits) | _lambda(settings, after, mean_log)
    if (by := changes.get("by")) and after.features.curves != "same":
        # The groups' own terms leave nothing for such an input to explain.
        kept = tuple(name for name in all_inputs(after) if (by, name) not in traits.nested)
        chosen |= {"inputs": kept} if 0 < len(kept) < len(all_inputs(after)) else {}
    if "order" not in changes:
        chosen |= in_time(settings, after, traits)
    return chosen | changes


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


def in_time(before: Settings, after: Settings, traits: ColumnTraits) -> dict[str, Any]:
    """A date that becomes an input orders the rows, until it stops being an input."""
    data, old, new = after.data, numeric_inputs(before), numeric_inputs(after)
    if data.order:
        return {"order": None} if data.order in old and data.order not in new else {}
    date = next((name for name in new if name in traits.times and name not in old), None)
    if date is None or not isinstance(data.source, Table):
        return {}
    changes: dict[str, Any] = {"order": date}
    is_series = len(new) == 1 and data.source.rows >= _ROWS_TO_HOLD_OUT
    if is_series and not (data.split or data.test_fraction):
        changes["test_last"] = LAST_SHARE
    return changes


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
