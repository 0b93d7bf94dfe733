"""Changes of one setting that need others to follow, so that the result is still a model."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from regviz.analysis.selection.curves import resized
from regviz.base.limits import MAX_KNOTS_AT_DATA
from regviz.data.formula_parser import FormulaError
from regviz.data.generators import Generator, input_names
from regviz.data.table import Table
from regviz.features.bases.catalog import basis_named, size_of
from regviz.features.building import count_from_levels
from regviz.features.formulas import numeric_names, parse
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import DEFAULT_FOLDS, NO_ROWS, Data, Penalization, Settings, not_adjusted
from regviz.workflow.parameter_edits import (
    follow_parameters,
    with_model_chosen,
    with_parameters_set,
)

# A new basis or set of inputs starts no larger than this; the slider can then go further.
_COMFORTABLE_TERMS = 1000


def edited(settings: Settings, changes: dict[str, Any]) -> Settings:
    if not isinstance(settings.data.source, Generator):
        # A slider may still be held when a file that was being read replaces its generator.
        changes = {n: v for n, v in changes.items() if n not in Generator.__dataclass_fields__}
    changes = with_model_chosen(with_parameters_set(settings, changes))
    changes = with_set_up(settings, changes)
    if "basis" in changes:
        changes = {"model": None} | changes
    result = settings.changed(**{"rule": None, "df": None} | changes)
    for follow in (_follow_target, _follow_inputs, _follow_obstacle, _follow_order):
        result = follow(settings, result, changes)
    if changes.get("sigma"):
        result = result.changed(weights=None, weights_are=None, robust_errors=False)
    elif changes.get("weights"):
        result = result.changed(sigma=None)
    if "weights" in changes and "weights_are" not in changes:
        result = result.changed(weights_are=None)
    if changes.keys() & {"n", "seed"}:
        # A new seed draws every row afresh, while a new n keeps the first ones.
        rows = 0 if "seed" in changes else changes["n"]
        moved = tuple(move for move in result.data.moved if move[0] < rows)
        result = result.changed(excluded=NO_ROWS, moved=moved)
    if "p" in changes and isinstance(source := result.data.source, Generator):
        result = result.changed(inputs=input_names(source), k=min(source.k, source.p))
    if changes.keys() & {"basis", "inputs", "interactions", "p", "by", "curves"}:
        result = _no_larger_than_comfortable(result)
    return follow_parameters(settings, _with_one_input(settings, result), changes)


def _with_one_input(before: Settings, after: Settings) -> Settings:
    """A ready-made curve keeps its input, and others are adjusted for. With none it is left."""
    features = after.features
    if not features.model:
        return after
    numeric, inputs = numeric_inputs(after), all_inputs(after)
    free = not_adjusted(numeric, features) or numeric
    if not free:
        # One that has only just been chosen stays, to be refused with the reason.
        return after.changed(model=None) if before.features.model else after
    earlier = set(before.features.inputs)
    own = next((name for name in free if name in earlier), free[0])
    others = tuple(name for name in inputs if name not in (own, after.data.by))
    return after.changed(inputs=(own, *others), adjust=others)


def with_set_up(settings: Settings, changes: dict[str, Any]) -> dict[str, Any]:
    """`changes` with those that a change of penalty brings."""
    old, new = (
        PENALTIES.get(n) for n in (settings.penalization.penalty, changes.get("penalty", ""))
    )
    if old is None or new is None or old is new:
        return changes
    after = settings.changed(**changes)
    return (
        old.setup.on_leaving(settings)
        | new.setup.on_choosing(after, curved_inputs(after))
        | changes
    )


def _follow_target(before: Settings, after: Settings, changes: dict[str, Any]) -> Settings:
    new, old = after.data.target, before.data.target
    if new == old:
        return after
    features, inputs = before.features, all_inputs(before)
    made_of_it = _made_of(new, (*inputs, *features.terms), before.data.source)
    followers = {
        "inputs": tuple(name for name in inputs if name not in made_of_it),
        "adjust": tuple(name for name in features.adjust if name not in made_of_it),
        "terms": tuple(term for term in features.terms if term not in made_of_it),
        "power": 1.0,
        "sigma": None,
    }
    followers |= {name: None for name in ("by", "order") if before.value(name) == new}
    return after.changed(**{name: v for name, v in followers.items() if name not in changes})


def _made_of(column: str, names: tuple[str, ...], source: Table | Generator) -> set[str]:
    """The column, and those of the `names` that are formulas of it."""
    if isinstance(source, Generator):
        return {column}
    found, numeric = {column}, numeric_names(source)
    for name in names:
        with suppress(FormulaError):
            if name not in source and column in parse(name, numeric).inputs:
                found.add(name)
    return found


def _follow_inputs(before: Settings, after: Settings, changes: dict[str, Any]) -> Settings:
    """Here `inputs` lists those that are adjusted for too. A column has only one part to play."""
    parts = ("weights", "sigma", "split", "folds", "by")
    taken = {changes.get(name) for name in parts} - {None}
    if not (taken or changes.keys() & {"inputs", "adjust"}):
        return after
    inputs = after.features.inputs
    if "inputs" not in changes:
        released = (x for x in before.features.adjust if x != after.data.target)
        inputs = tuple(dict.fromkeys([*all_inputs(after), *released]))
    inputs = tuple(name for name in inputs if name not in taken)
    kept = set(inputs) if "adjust" not in changes else set(changes["adjust"]) - taken
    return after.changed(inputs=inputs, adjust=tuple(x for x in after.features.adjust if x in kept))


def _follow_obstacle(before: Settings, after: Settings, changes: dict[str, Any]) -> Settings:
    """A penalty gives way to an edit that it cannot work with."""
    penalty = PENALTIES.get(after.penalization.penalty)
    if "penalty" in changes or not (penalty and penalty.setup.obstacle(after)):
        return after
    left = {name: v for name, v in penalty.setup.on_leaving(after).items() if name not in changes}
    return after.changed(**left | {"penalty": Penalization().penalty, "lam": None})


def _follow_order(before: Settings, after: Settings, changes: dict[str, Any]) -> Settings:
    data = after.data
    if data.order == before.data.order:
        return after
    if data.order is None:
        return after.changed(test_last=0.0)
    if data.folds and "folds" not in changes:
        after = after.changed(folds=None, cv=data.cv or DEFAULT_FOLDS)
    if data.test_fraction and not data.split and "test_fraction" not in changes:
        after = after.changed(test_last=data.test_fraction, test_fraction=0.0)
    return after.changed(cv=DEFAULT_FOLDS) if data.cv == "loo" else after


def all_inputs(settings: Settings) -> tuple[str, ...]:
    """With those that are adjusted for, which the command line names apart."""
    inputs, adjust = settings.features.inputs, settings.features.adjust
    return tuple(dict.fromkeys([*inputs, *adjust])) if adjust else inputs


def numeric_inputs(settings: Settings) -> list[str]:
    """Of `all_inputs`, those that a basis could be laid over."""
    table, names = settings.data.source, all_inputs(settings)
    if isinstance(table, Generator):
        return list(names)
    words = {x for x in names if x in table and table[x].kind in ("category", "text")}
    return [name for name in names if name not in words and name != settings.data.by]


def curved_inputs(settings: Settings) -> int:
    """How many inputs the basis is laid over."""
    return len(set(not_adjusted(numeric_inputs(settings), settings.features)))


def same_target(first: Settings, second: Settings) -> bool:
    """Whether they predict the same thing, so that a λ for one also suits the other."""

    def target(data: Data) -> object:
        source = data.source
        return source.name if isinstance(source, Generator) else source, data.target, data.power

    return target(first.data) == target(second.data)


def next_step(before: Settings, now: Settings) -> Settings | None:
    """If the power or the size of the basis has just changed, one step further the same way."""
    first, second = before.data.power, now.data.power
    if first != second and first != "best" and second != "best":
        return now.changed(power=round(2 * second - first, 10))
    if (size := size_of(now.features)) is None:
        return None
    old, new = before.value(size.field), now.value(size.field)
    return None if old == new else now.changed(**{size.field: new + (1 if new > old else -1)})


def term_count(settings: Settings) -> int:
    """From the settings alone. A level that no training row has is counted all the same."""
    features, table, by = settings.features, settings.data.source, settings.data.by
    numeric, levels, groups = numeric_inputs(settings), [], 0
    straight = len(set(features.adjust).intersection(numeric))
    if not isinstance(table, Generator):
        others = set(all_inputs(settings)).difference(numeric, [by])
        levels = [len(table[name].levels) for name in others]
        groups = len(table[by].levels) if by and by in table else 0
    return count_from_levels(features, len(numeric) - straight, levels, groups) + straight


def _no_larger_than_comfortable(settings: Settings) -> Settings:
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
