"""Rules for what one option says about others. They read no rows."""

from regviz.data.generators import Generator
from regviz.features.bases.catalog import BASES
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import DEFAULT_FOLDS, Settings
from regviz.workflow.in_use import curved_inputs
from regviz.workflow.options import OPTIONS
from regviz.workflow.rules.edit import Changes, Edit


def drop_pending_choice(edit: Edit) -> Changes:
    """Drop a rule or a df that was still to set a knob. For a request, only a new value does."""
    pending = [name for name in ("rule", "df") if edit.before.value(name) is not None]
    if edit.way == "request":
        knobs = {"rule": {"lam", "size"}, "df": {"lam"}}
        pending = [name for name in pending if knobs[name] & edit.asked.keys()]
    return dict.fromkeys(pending)


def read_rule_words(edit: Edit) -> Settings:
    """Turn a word in place of λ or the size into the rule that chooses it."""
    settings = edit.after
    for knob in ("lam", "size"):
        if isinstance(word := edit.asked.get(knob), str):
            settings = settings.changed(**{knob: None}, rule=word, against="penalty")
    return settings


def seed_the_generator(edit: Edit) -> Changes:
    is_generated = isinstance(edit.after.data.source, Generator)
    return {"seed": edit.asked["split_seed"]} if is_generated else {}


def hold_out_one_way(edit: Edit) -> Changes:
    if edit.asked.get("test_last"):
        return {"split": None, "test_fraction": 0.0}
    if "test_fraction" in edit.asked:
        return {"split": None, "test_last": 0.0}
    return {"test_last": 0.0} if "split" in edit.asked else {}


def drop_folds_for_cv(edit: Edit) -> Changes:
    return {} if edit.asked["cv"] is None else {"folds": None}


def drop_folds_for_order(edit: Edit) -> Changes:
    data = edit.after.data
    is_replaced = data.order and data.folds and "folds" not in edit.asked
    return {"folds": None, "cv": data.cv or DEFAULT_FOLDS} if is_replaced else {}


def drop_order_for_folds(edit: Edit) -> Changes:
    """Let named folds replace an order, unless that also says which rows are the last."""
    return {"order": None} if edit.asked.get("folds") and not edit.after.data.test_last else {}


def weigh_one_way(edit: Edit) -> Changes:
    if edit.asked.get("sigma"):
        return {"weights": None, "weights_are": None, "robust_errors": False}
    defaults: Changes = {"sigma": None} if edit.asked.get("weights") else {}
    return defaults | {"weights_are": None} if edit.alters("weights") else defaults


def imply_penalty(edit: Edit) -> Changes:
    return _implied(edit, "penalty")


def imply_loss(edit: Edit) -> Changes:
    return _implied(edit, "loss")


def imply_basis(edit: Edit) -> Changes:
    """Take the basis that the penalty needs, or else the one that reads a given option."""
    if edit.changes.get("model"):
        return {}
    penalty = PENALTIES.get(edit.changes.get("penalty", ""))
    of_penalty = penalty.setup.implied(edit.before.features) if penalty else {}
    return of_penalty if edit.after.features.model else _implied(edit, "basis") | of_penalty


def _implied(edit: Edit, field: str) -> Changes:
    if edit.before.value(field) != OPTIONS[field].default:
        return {}
    asked = {name for name, x in edit.asked.items() if x is not None and x is not False}
    given = (row.option for row in OPTIONS.values() if row.field in asked)
    return next((dict([o.implies]) for o in given if o.implies and o.implies[0] == field), {})


def give_degree_to_spline(edit: Edit) -> Settings:
    basis = BASES.get(edit.after.features.basis)
    if not (basis and "spline_degree" in basis.options) or "spline_degree" in edit.asked:
        return edit.after
    return edit.after.changed(
        spline_degree=edit.asked["degree"], degree=edit.before.features.degree
    )


def clear_for_curve(edit: Edit) -> Changes:
    """Let a ready-made curve take the place of the basis and the penalty."""
    plain = {"basis": "linear", "penalty": "none", "lam": None, "intercept": True}
    return plain if edit.asked["model"] else {}


def set_up_penalty(edit: Edit) -> Changes:
    """Undo what came with the old penalty, and add what comes with the new one."""
    before, after = edit.before, edit.after
    old, new = (PENALTIES.get(settings.penalization.penalty) for settings in (before, after))
    if old is None or new is None or old is new:
        return {}
    return old.setup.on_leaving(before) | new.setup.on_choosing(after, curved_inputs(after))


def clear_knob(edit: Edit) -> Changes:
    """Drop a λ or a size that suited the old penalty, since it means nothing under the new one."""
    return {"lam": None, "size": None} if edit.alters("penalty") else {}


def replace_curve_by_basis(edit: Edit) -> Changes:
    return {"model": None}


def clear_parameters(edit: Edit) -> Changes:
    """Drop the parameters with the terms or the curve that they belong to."""
    is_replaced = edit.asked.keys() & {"model", "terms"} or edit.alters("model")
    is_same_curve = edit.after.features.model and not edit.alters("model")
    unshared = {} if is_same_curve or "share" in edit.asked else {"share": ()}
    return {"parameters": (), **unshared} if is_replaced else {}
