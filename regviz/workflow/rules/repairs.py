"""Rules that keep the settings a model after an edit. A request is refused instead."""

from contextlib import suppress
from dataclasses import replace

from regviz.analysis.selection.curves import resized
from regviz.base.limits import MAX_KNOTS_AT_DATA
from regviz.data.formula_parser import FormulaError
from regviz.data.generators import Generator, input_names
from regviz.data.table import Table
from regviz.features.bases.catalog import basis_named, size_of
from regviz.features.formulas import numeric_names, parse
from regviz.features.interactions import cuts_at, pairs_named
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.resolved import columns_with_group_terms
from regviz.model.rows.categories import grouping_columns
from regviz.model.settings import DEFAULT_FOLDS, NO_ROWS, Penalization, Settings, not_adjusted
from regviz.workflow.in_use import all_inputs, inputs_that_can_interact, numeric_inputs, term_count
from regviz.workflow.parameter_edits import follow_parameters
from regviz.workflow.rules.edit import Changes, Edit

PARTS = ("weights", "sigma", "split", "folds", "by", "subject", "trials", "exposure")
"""The fields that give a column a part to play, so that it cannot be an input too."""
# A new basis or set of inputs starts no larger than this; the slider can then go further.
_COMFORTABLE_TERMS = 1000


def follow_target(edit: Edit) -> Settings:
    """Take a new target out of every other part, and drop what suited only the old one."""
    before, target = edit.before, edit.after.data.target
    if not edit.alters("target"):
        return edit.after
    features, inputs = before.features, all_inputs(before)
    made_of_it = _made_of(target, (*inputs, *features.terms), before.data.source)
    followers = {
        "inputs": tuple(name for name in inputs if name not in made_of_it),
        "adjust": tuple(name for name in features.adjust if name not in made_of_it),
        "terms": tuple(term for term in features.terms if term not in made_of_it),
        "power": 1.0,
        "sigma": None,
    }
    parts = {"by": grouping_columns(before.data), "order": (before.data.order,)}
    parts["subject"] = (before.data.subject,)
    followers |= {name: None for name, columns in parts.items() if target in columns}
    return edit.after.changed(**edit.unsaid(followers))


def _made_of(target: str, names: tuple[str, ...], source: Table | Generator) -> set[str]:
    """Return the target, and those of the `names` that share a column with it."""
    if isinstance(source, Generator):
        return {target}
    numeric = numeric_names(source)

    def columns_of(name: str) -> tuple[str, ...]:
        with suppress(FormulaError):
            return (name,) if name in source else parse(name, numeric).inputs
        return ()

    own = set(columns_of(target))
    return {target, *(name for name in names if own.intersection(columns_of(name)))}


def give_columns_one_part(edit: Edit) -> Settings:
    """Take out of the inputs a column that gets another part. Here they list the adjusted too."""
    after, changes = edit.after, edit.changes
    taken = {changes.get(name) for name in PARTS} - {None}
    taken.update(grouping_columns(after.data) if "by" in changes else ())
    if not (taken or changes.keys() & {"inputs", "adjust"}):
        return after
    inputs = after.features.inputs
    if "inputs" not in changes:
        released = (x for x in edit.before.features.adjust if x != after.data.target)
        inputs = tuple(dict.fromkeys([*all_inputs(after), *released]))
    inputs = tuple(name for name in inputs if name not in taken)
    kept = set(inputs) if "adjust" not in changes else set(changes["adjust"]) - taken
    return after.changed(inputs=inputs, adjust=tuple(x for x in after.features.adjust if x in kept))


def keep_one_input_of_curve(edit: Edit) -> Settings:
    """Keep the input of a ready-made curve, and adjust for the others. With none, drop it."""
    before, after = edit.before, edit.after
    if not after.features.model:
        return after
    numeric = numeric_inputs(after)
    free = not_adjusted(numeric, after.features) or numeric
    if not free:
        # One that has only just been chosen stays, to be refused with the reason.
        return after.changed(model=None) if before.features.model else after
    earlier = set(before.features.inputs)
    kept = next((name for name in free if name in earlier), free[0])
    others = tuple(name for name in all_inputs(after) if name not in (kept, after.data.by))
    return after.changed(inputs=(kept, *others), adjust=others)


def follow_inputs(edit: Edit) -> Changes:
    """Drop the interactions, reference levels and kinds of columns that have lost their part."""
    after, data, features = edit.after, edit.after.data, edit.after.features
    if not (features.interact or data.reference or data.categories):
        return {}
    grouped, factors = columns_with_group_terms(after), inputs_that_can_interact(after)
    inputs = [name for name in all_inputs(after) if name not in grouped]
    categories = {*inputs, data.by, data.target}.difference(numeric_inputs(after))
    return {
        "interact": tuple(text for text in features.interact if pairs_named(text, factors)),
        "reference": tuple(
            text for text in data.reference if any(x in categories for x, _ in cuts_at(text, "="))
        ),
        "categories": tuple(name for name in data.categories if name in inputs),
    }


def drop_blocked_penalty(edit: Edit) -> Settings:
    """Let a penalty give way to an edit that it cannot work with."""
    after = edit.after
    penalty = PENALTIES.get(after.penalization.penalty)
    if "penalty" in edit.changes or not (penalty and penalty.setup.obstacle(after)):
        return after
    undone = edit.unsaid(penalty.setup.on_leaving(after))
    return after.changed(**undone | {"penalty": Penalization().penalty, "lam": None})


def drop_last_rows(edit: Edit) -> Changes:
    """Stop holding out the last rows when the order goes."""
    return {"test_last": 0.0} if edit.before.data.order and not edit.after.data.order else {}


def follow_order(edit: Edit) -> Settings:
    """Make the test rows the last ones, and the folds look forward, under a new order."""
    after, data = edit.after, edit.after.data
    if not (data.order and edit.alters("order")):
        return after
    if data.test_fraction and not data.split and "test_fraction" not in edit.changes:
        after = after.changed(test_last=data.test_fraction, test_fraction=0.0)
    return after.changed(cv=DEFAULT_FOLDS) if data.cv == "loo" else after


def follow_generator(edit: Edit) -> Settings:
    """Drop the edits of rows that are drawn afresh, and give a new p its inputs."""
    after, changes = edit.after, edit.changes
    if changes.keys() & {"n", "seed"}:
        # A new seed draws every row afresh, while a new n keeps the first ones.
        rows = 0 if "seed" in changes else changes["n"]
        moved = tuple(move for move in after.data.moved if move[0] < rows)
        after = after.changed(excluded=NO_ROWS, moved=moved)
    if "p" in changes and isinstance(source := after.data.source, Generator):
        after = after.changed(inputs=input_names(source), k=min(source.k, source.p))
    return after


def limit_terms(edit: Edit) -> Settings:
    settings = edit.after
    if (
        "knots" in basis_named(settings.features.basis).options
        and settings.features.knots == "data"
    ):
        source = settings.data.source
        knots = min(source.n if isinstance(source, Generator) else source.rows, MAX_KNOTS_AT_DATA)
        if term_count(settings.changed(count=knots)) > _COMFORTABLE_TERMS // 2:
            settings = settings.changed(knots="quantile")
    if size := size_of(settings.features):
        while settings.value(size.field) > 1 and term_count(settings) > _COMFORTABLE_TERMS:
            smaller = resized(settings.features, settings.value(size.field) - 1)
            settings = replace(settings, features=smaller)
    return settings


def keep_parameters_current(edit: Edit) -> Settings:
    return follow_parameters(edit.before, edit.after, edit.changes)
