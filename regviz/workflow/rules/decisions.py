"""Rules that decide from the data. The user sees each decision, and can take it back."""

import math

from regviz.analysis.selection.choosing import default_rule
from regviz.base.errors import RegvizError
from regviz.base.words import listed
from regviz.data.generators import SPLIT, Generator
from regviz.data.stacking import COLUMN
from regviz.data.table import Table
from regviz.features.bases.catalog import BASES
from regviz.features.conditions import parse_condition
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.rows.categories import grouping_columns
from regviz.model.rows.derived import formulas_among, with_derived
from regviz.model.settings import Settings, not_adjusted
from regviz.workflow.column_traits import (
    FEW_VALUES,
    is_calendar,
    is_named_like_a_kind,
    is_named_like_time,
)
from regviz.workflow.defaults import default_inputs, split_column
from regviz.workflow.in_use import all_inputs, curved_inputs, numeric_inputs, used_numbers
from regviz.workflow.parameter_edits import is_typed_curve
from regviz.workflow.rules.edit import Changes, Edit

_FEW_GROUPS = 6


def choose_inputs(edit: Edit) -> Changes:
    """Take the columns that could explain the target, for a new target or a model with none."""
    features, data = edit.after.features, edit.after.data
    if "inputs" in edit.asked or ("target" not in edit.asked and edit.before.features.inputs):
        return {}
    if features.terms and not features.model:
        return {"inputs": ()}
    assert edit.workspace is not None
    table, _ = edit.workspace.table(data)
    derived = formulas_among(
        (data.target, data.weighted_by, data.sized_by, *features.adjust), table
    )
    taken = {data.weighted_by, data.split, data.folds, *grouping_columns(data), *features.adjust}
    taken |= {data.subject, data.sized_by, COLUMN if data.stack else None}
    weighing = set(derived[data.weighted_by].inputs if data.weighted_by in derived else ())
    taken |= {*derived, *(x for n, f in derived.items() if n != data.weighted_by for x in f.inputs)}
    whole = with_derived(table, derived) if derived else table
    target = whole[data.target].name
    if isinstance(data.source, Generator):
        inputs = tuple(x for x in table.names if x not in {*taken, target, SPLIT})
    else:
        # The column of a formula for the weights is an SD, or else the input, as in 1/x^2.
        inputs = default_inputs(whole, target, taken | weighing, data.sized_by)
        inputs = inputs or default_inputs(whole, target, taken, data.sized_by)
    if not (inputs or data.by or features.adjust):
        raise RegvizError(
            f"{table.name} has no other column of numbers, dates or categories that can be taken "
            "for an input. Name the inputs (--x)."
        )
    used = {*taken, *inputs, target, split_column(table)}
    if skipped := [name for name in table.names if name not in used]:
        edit.notes.append(f"Not used as inputs unless you name them: {listed(skipped)}.")
    chosen = edit.after.changed(inputs=inputs, adjust=())
    # Among several numbers, only the user can say which one a curve is in.
    is_clear = features.model and len(numeric_inputs(chosen)) == 1
    return _curve_columns(edit, chosen) if is_clear else {"inputs": inputs}


def choose_input_of_curve(edit: Edit) -> Changes:
    """Give a newly chosen ready-made curve one of the inputs, in place of any typed curve."""
    before = edit.before
    if not edit.asked["model"] or before.features.model or not numeric_inputs(before):
        return {}
    typed = {"terms": (), "parameters": (), "degree": 1} if is_typed_curve(before) else {}
    return _curve_columns(edit, before) | {"adjust": ()} | typed


def _curve_columns(edit: Edit, settings: Settings) -> Changes:
    """Return the likeliest input for a curve. A single category of few levels makes the groups."""
    data, adjust, numbers = settings.data, set(settings.features.adjust), numeric_inputs(settings)
    traits = edit.traits(numbers)

    def unlikeliness(x: str) -> tuple[bool, ...]:
        is_time = is_named_like_time(x)
        return x in adjust, x in traits.few_valued, not is_time, x not in traits.skewed

    columns: Changes = {"inputs": (min(numbers, key=unlikeliness),)}
    match list(set(all_inputs(settings)).difference(numbers)), data.source:
        case [by], Table() as table if not data.by and len(table[by].levels) <= _FEW_GROUPS:
            edit.notes.append(f"“{by}” makes the groups. For one curve, name the input (--x).")
            columns["by"] = by
    return columns


def drop_nested_inputs(edit: Edit) -> Settings:
    """Leave out an input that is fixed in each group, since the groups' terms explain it all."""
    settings = edit.after
    features, by = settings.features, settings.data.by
    # A request keeps the inputs of a project, as it keeps those that it names.
    is_open = "inputs" in edit.changes if edit.way == "request" else "by" in edit.asked
    if not (by and is_open) or "inputs" in edit.asked or features.curves == "same":
        return settings
    nested = edit.traits((by, *features.inputs)).nested
    dropped = [name for name in features.inputs if (by, name) in nested]
    if not 0 < len(dropped) < len(features.inputs):
        return settings
    edit.notes.append(f"Not used as inputs, since they are fixed in each group: {listed(dropped)}.")
    return settings.changed(
        inputs=tuple(name for name in features.inputs if name not in dropped),
        adjust=tuple(name for name in features.adjust if name not in dropped),
    )


def find_coded_categories(edit: Edit) -> Settings:
    """Take a few consecutive codes under a name such as “diet” as a category, in chosen inputs."""
    after = edit.after
    is_open = "inputs" in edit.changes and edit.asked.keys().isdisjoint({"inputs", "categories"})
    if not is_open or after.features.model:
        return after
    numbers = not_adjusted(numeric_inputs(after), after.features)
    coded = coded_kinds(edit, numbers)
    # A basis that was asked for needs a number.
    if not coded or (coded == numbers and BASES[after.features.basis].size):
        return after
    edit.notes.append(
        f"Taken as categories, since they hold codes: {listed(coded)}. To keep them as numbers, "
        "name the inputs (--x)."
    )
    return after.changed(categories=(*after.data.categories, *coded))


def coded_kinds(edit: Edit, names: list[str]) -> list[str]:
    """Two codes give the same fit as a number, so they stay one."""
    named = list(filter(is_named_like_a_kind, names))
    return [
        name
        for name, codes in edit.traits(named).codes
        if name in named and 2 < len(codes) == codes[-1] - codes[0] + 1 <= FEW_VALUES
    ]


def release_adjusted(edit: Edit) -> Settings:
    """Lay the basis over the inputs that are adjusted for, once it has no other input left."""
    after, numbers = edit.after, numeric_inputs(edit.after)
    is_bare = numbers and not not_adjusted(numbers, after.features)
    if "adjust" in edit.changes or not is_bare or numbers == numeric_inputs(edit.before):
        return after
    released = set(numbers)
    return after.changed(adjust=tuple(x for x in after.features.adjust if x not in released))


def straighten_few_valued(edit: Edit) -> Settings:
    """Give a line to an input with few values, which cannot determine the terms of a basis."""
    before, after = edit.before, edit.after
    if edit.way == "request":
        # Inputs that are named get the basis that is named.
        is_open = "inputs" in edit.changes and "inputs" not in edit.asked
    else:
        is_open = "adjust" not in edit.changes
    if not (is_open and BASES[after.features.basis].size) or after.features.model:
        return after
    curved, earlier = not_adjusted(numeric_inputs(after), after.features), set[str]()
    if edit.way != "request" and BASES[before.features.basis].size:
        earlier = set(not_adjusted(numeric_inputs(before), before.features))
    few_valued = edit.traits([*curved, *sorted(earlier)]).few_valued
    # An input that was already under a basis, beside one with many values, is the user's choice.
    chosen = set() if few_valued >= earlier else earlier
    straight = [name for name in curved if name in few_valued and name not in chosen]
    if not straight or few_valued.issuperset(curved):
        return after
    edit.notes.append(f"Inputs with few values get a straight line: {listed(straight)}.")
    return after.changed(adjust=(*after.features.adjust, *straight))


def rescale_lambda(edit: Edit) -> Changes:
    """Keep the λ of a penalty that selects in the units of the target, as those change."""
    penalty, lam = PENALTIES[edit.after.penalization.penalty], edit.after.penalization.lam
    old, new = edit.before.data.power, edit.after.data.power
    is_same = old == new and not edit.alters("target")
    if is_same or not (lam and penalty.selects and penalty.knob == "lam"):
        return {}
    if edit.alters("target") or edit.mean_log is None or old == "best" or new == "best":
        return {"lam": None}
    # The slope of the Box–Cox transform at the geometric mean g is g^(P − 1).
    change = (new - old) * edit.mean_log
    return {"lam": lam * math.exp(change) if abs(change) < 100 else None}


def find_split(edit: Edit) -> Changes:
    """Hold rows out by a column that marks them, when a table gets its first model."""
    data, table = edit.after.data, edit.after.data.source
    if edit.before.data.target or edit.changes.keys() & {"split", "test_fraction", "test_last"}:
        return {}
    if not isinstance(table, Table) or (split := split_column(table)) is None:
        return {}
    filtered = parse_condition(data.where, table).inputs if data.where else ()
    if split in (*all_inputs(edit.after), *filtered, data.target, data.by, data.folds):
        return {}
    edit.notes.append(
        f"“{split}” says which rows are held out. To fit every row, hold out nothing "
        "(--split none)."
    )
    return {"split": split}


def find_order(edit: Edit) -> Changes:
    """Order the rows by a date that the model begins to use, until the model stops using it."""
    data, table, is_request = edit.after.data, edit.after.data.source, edit.way == "request"
    if "order" in edit.changes or not isinstance(table, Table):
        return {}
    if is_request and (data.cv == "loo" or (data.order and data.test_last)):
        return {}
    old, new = used_numbers(edit.before), used_numbers(edit.after)
    if data.order:
        return {"order": None} if data.order in old and data.order not in new else {}
    times = edit.traits(x for x in new if x in table and is_calendar(table[x])).times
    date = next((name for name in new if name in times and name not in old), None)
    if date is None or data.folds:
        return {}
    edit.notes.append(
        f"“{date}” puts the rows in time, so folds look only forward. "
        "For random folds, give the rows no order (--order none)."
    )
    return {"order": date}


def complete_penalty(edit: Edit) -> Settings:
    """Add what a new penalty needs, now that the inputs are known."""
    after = edit.after
    if not edit.alters("penalty"):
        return after
    penalty = PENALTIES[after.penalization.penalty]
    return after.changed(**penalty.setup.completed(after, curved_inputs(after), edit.changes))


def choose_missing_knob(edit: Edit) -> Settings:
    """Ask for the usual rule, if the penalty has a knob that nothing else sets."""
    after = edit.after
    penalty = PENALTIES[after.penalization.penalty]
    if penalty.knob is None or (after.penalization.df is not None and "df" in penalty.options):
        return after.changed(rule=None)
    if after.value(penalty.knob) is not None:
        return after
    return after.changed(rule=after.rule or default_rule(after), against="penalty")
