"""Changes of one setting that need others to follow, so that the result is still a model."""

from dataclasses import replace
from typing import Any

from regviz.analysis.selection.curves import resized
from regviz.data.generators import Generator, input_names
from regviz.features.bases.catalog import BASES, basis_named
from regviz.features.building import count_from_levels
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import NO_ROWS, Data, Settings

# A new basis or set of inputs starts no larger than this; the slider can then go further.
_COMFORTABLE_TERMS = 1000


def edited(settings: Settings, changes: dict[str, Any]) -> Settings:
    if not isinstance(settings.data.source, Generator):
        # A slider may still be held when a file that was being read replaces its generator.
        changes = {n: v for n, v in changes.items() if n not in Generator.__dataclass_fields__}
    result = settings.changed(**{"rule": None, "df": None} | changes)
    if "target" in changes and "inputs" not in changes:
        # An input that becomes the target changes places with it.
        new, old = result.data.target, settings.data.target
        swapped = (old if name == new else name for name in settings.features.inputs)
        result = result.changed(inputs=tuple(swapped))
    if taken := {changes.get(name) for name in ("weights", "split", "fold_column")} - {None}:
        result = result.changed(inputs=tuple(x for x in result.features.inputs if x not in taken))
    if "weights" in changes and "weights_are" not in changes:
        result = result.changed(weights_are=None)
    penalty = PENALTIES.get(result.penalization.penalty)
    if penalty and penalty.knob and penalty.start and result.value(penalty.knob) is None:
        result = result.changed(**{penalty.knob: penalty.start})
    if changes.keys() & {"n", "seed"}:
        # A new seed draws every row afresh, while a new n keeps the first ones.
        rows = 0 if "seed" in changes else changes["n"]
        moved = tuple(move for move in result.data.moved if move[0] < rows)
        result = result.changed(excluded=NO_ROWS, moved=moved)
    if "p" in changes and isinstance(source := result.data.source, Generator):
        result = result.changed(inputs=input_names(source), k=min(source.k, source.p))
    if changes.keys() & {"basis", "inputs", "interactions", "p"}:
        result = _no_larger_than_comfortable(result)
    return result


def same_target(first: Settings, second: Settings) -> bool:
    """Whether they predict the same thing, so that a λ for one also suits the other."""

    def target(data: Data) -> object:
        source = data.source
        return source.name if isinstance(source, Generator) else source, data.target

    return target(first.data) == target(second.data)


def next_size(before: Settings, now: Settings) -> Settings | None:
    """If the basis has just changed size, one step further the same way."""
    if (size := BASES[now.features.basis].size) is None:
        return None
    old, new = before.value(size.field), now.value(size.field)
    return None if old == new else now.changed(**{size.field: new + (1 if new > old else -1)})


def term_count(settings: Settings) -> int:
    """From the settings alone. A level that no training row has is counted all the same."""
    features, table = settings.features, settings.data.source
    columns = []
    if not isinstance(table, Generator):
        columns = [table[name] for name in features.inputs if name in table]
    levels = [len(column.levels) for column in columns if column.kind in ("category", "text")]
    return count_from_levels(features, len(features.inputs) - len(levels), levels)


def _no_larger_than_comfortable(settings: Settings) -> Settings:
    if size := basis_named(settings.features.basis).size:
        while settings.value(size.field) > 1 and term_count(settings) > _COMFORTABLE_TERMS:
            smaller = resized(settings.features, settings.value(size.field) - 1)
            settings = replace(settings, features=smaller)
    return settings
