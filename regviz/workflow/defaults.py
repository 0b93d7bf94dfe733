"""What to fit when the user has not said."""

from collections.abc import Collection

from regviz.base.errors import RegvizError
from regviz.data.table import Column, Table
from regviz.model.settings import DEFAULT_FOLDS, Data, Settings

TARGET_NAMES = ("y", "target", "response", "outcome")
# A category with more levels would fill the first picture with its indicators.
_MOST_LEVELS = 50


def default_inputs(table: Table, taken: Collection[str | None]) -> tuple[str, ...]:
    """Every other number or category column; failing those, the dates, then the identifiers."""
    others = [c for c in table.columns if c.name not in taken and c.kind != "text" and c.valid]
    tiers = (
        [c for c in others if c.kind != "date" and not c.identifier],
        [c for c in others if not c.identifier],
        [c for c in others if c.kind != "category"],
    )
    return tuple(column.name for column in next(filter(None, tiers), []))


def opening_settings(table: Table) -> Settings:
    """The last column of numbers against the others. Lessons start from this fixed rule.

    The window starts from `first_model`, whose guesses may improve from one version to the next.
    """
    numbers = [c for c in table.columns if c.kind == "number" and c.valid]
    if not numbers:
        raise RegvizError(f"{table.name} has no column of numbers to fit.")
    full = [c for c in numbers if not c.identifier and mostly_filled(c)] or numbers
    named = [c for c in full if c.name.casefold() in TARGET_NAMES]
    target = (named or full)[-1].name
    split = split_column(table)
    inputs = tuple(
        name
        for name in default_inputs(table, (target, split))
        if mostly_filled(table[name]) and len(table[name].levels) <= _MOST_LEVELS
    )
    curve = len(inputs) == 1 and table[inputs[0]].kind != "category"
    data = Data(table, target, split=split, folds=DEFAULT_FOLDS)
    return Settings(data).changed(inputs=inputs, basis="poly" if curve else "linear")


def split_column(table: Table) -> str | None:
    """One that marks each row for training or testing."""
    return next((c.name for c in table.columns if _marks_training(c)), None)


def mostly_filled(column: Column) -> bool:
    return column.valid > column.missing


def _marks_training(column: Column) -> bool:
    if column.kind != "category":
        return False
    levels = {level.casefold() for level in column.levels}
    is_flag = levels in ({"t", "f"}, {"true", "false"})
    return levels == {"train", "test"} or (is_flag and column.name.casefold() == "train")
