"""The rule that decides the loss, and the rules for what follows from a new one."""

import numpy as np

from regviz.base.errors import RegvizError
from regviz.data.table import Table
from regviz.model.losses.catalog import LOSSES
from regviz.model.rows.derived import formulas_among, with_derived
from regviz.model.settings import Settings
from regviz.workflow.column_traits import ColumnTraits, is_yes_or_no
from regviz.workflow.rules.edit import Changes, Edit

_SIZES = ("trials", "exposure")
# Each takes one thing out of a model, which some loss may not go with.
_REMOVALS: tuple[Changes, ...] = (
    {"power": 1.0},
    {"sigma": None},
    {"trials": None},
    {"exposure": None},
    {"robust_errors": False},
    {"penalty": "none", "lam": None, "size": None},
    {"refit": False},
    {"model": None, "parameters": (), "share": ()},
)


def choose_loss(edit: Edit) -> Changes:
    """Take the loss that a new target, or a new column of trials or exposure, calls for."""
    after, data = edit.after, edit.after.data
    # A lesson's file opens with its target, before the rest of the step is known.
    is_new = edit.way == "lesson" or any(map(edit.alters, ("target", *_SIZES)))
    if "loss" in edit.changes or not is_new:
        return {}
    if edit.changes.get("trials") or edit.changes.get("exposure"):
        return {"loss": "logistic" if edit.changes.get("trials") else "poisson"}
    stays_poisson = data.loss == "poisson" and (
        not edit.alters("target") or data.target in edit.traits([data.target]).counts
    )
    if stays_poisson and (data.exposure or not edit.alters("target")):
        return {}
    if data.trials and (data.target, data.trials) in edit.traits([data.target, data.trials]).trials:
        return {}
    if not _has_two_outcomes(edit):
        is_unsuited = data.loss in ("logistic", "poisson") and not stays_poisson
        return {"loss": "squared"} if is_unsuited else {}
    if refusal := _refusal(after.changed(loss="logistic", **dict.fromkeys(_SIZES))):
        edit.notes.append(
            f"“{data.target}” is yes or no, but it is fitted by squared error, so the fit may "
            f"leave the range from 0 to 1. {refusal}"
        )
        return {"loss": "squared"}
    edit.notes.append(
        f"“{data.target}” is yes or no, so the loss is logistic. For a line through 0 and 1, use "
        "squared error (--loss squared)."
    )
    return {"loss": "logistic", **dict.fromkeys(_SIZES)}


def _has_two_outcomes(edit: Edit) -> bool:
    """A filter may leave two of many words. If it does not, the fit refuses them."""
    data, table = edit.after.data, edit.after.data.source
    if not isinstance(table, Table):
        return False
    if data.target in table and table[data.target].kind in ("category", "text"):
        return bool(table[data.target].levels)
    if edit.known_traits:
        traits = edit.known_traits
        return data.target in traits.yes_or_no or _recodes_as_0_and_1(data.target, table, traits)
    if data.target not in table and edit.way == "request":
        table = with_derived(table, formulas_among((data.target,), table))
    return data.target in table and is_yes_or_no(table, data.target)


def _recodes_as_0_and_1(target: str, table: Table, traits: ColumnTraits) -> bool:
    """Try a formula such as `status - 1` on the codes of its column, which reads no rows."""
    try:
        formula = formulas_among([target], table).get(target)
    except RegvizError:
        return False
    codes = dict(traits.codes)
    if formula is None or len(formula.inputs) != 1 or (name := formula.inputs[0]) not in codes:
        return False
    return set(formula.evaluate({name: np.array(codes[name], float)})[0].tolist()) == {0, 1}


def _refusal(settings: Settings) -> str:
    try:
        LOSSES[settings.data.loss].check(settings)
    except RegvizError as error:
        return str(error)
    return ""


def follow_loss(edit: Edit) -> Changes:
    """Drop a δ, a λ, trials or an exposure that suited only the old loss or the old target."""
    old, new = (LOSSES.get(settings.data.loss) for settings in (edit.before, edit.after))
    if old is None or new is None or not (old is not new or edit.alters("target")):
        return {}
    data = edit.after.data
    unsuited = (x for x in _SIZES if x not in new.options or edit.after.value(x) == data.target)
    changes: Changes = dict.fromkeys(["threshold", *unsuited])
    is_comparable = old.is_squared_nearby and new.is_squared_nearby
    if old is not new and not is_comparable and edit.after.penalization.lam:
        changes["lam"] = None
    return changes


def clear_for_loss(edit: Edit) -> Changes:
    """Take out of the model what a newly chosen loss cannot take."""
    after = edit.after
    if after.data.loss not in LOSSES or not (edit.alters("loss") and _refusal(after)):
        return {}
    bare = after.changed(**{name: value for part in _REMOVALS for name, value in part.items()})
    changes: Changes = {}
    for part in _REMOVALS:
        if _refusal(bare.changed(**{name: after.value(name) for name in part})):
            changes |= part
    is_typed = "parameters" in changes and not after.features.model
    return changes | {"terms": ()} if is_typed else changes
