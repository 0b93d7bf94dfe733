"""The rule that stacks the table again when other columns are to be stacked."""

import numpy as np

from regviz.base.errors import RegvizError
from regviz.data.formula_parser import TOKEN, quote
from regviz.data.stacking import COLUMN, VALUE, stacked, unstacked
from regviz.data.table import Table
from regviz.model.settings import RowSet, Settings, row_set
from regviz.workflow.defaults import default_inputs
from regviz.workflow.options import OPTIONS
from regviz.workflow.rules.edit import Changes, Edit


def restack(edit: Edit) -> Settings:
    """Replace the table, and take the columns that it has lost out of the model. It reads rows."""
    after, before, names = edit.after, edit.before.data, edit.after.data.stack
    if not edit.alters("stack"):
        return after
    if not isinstance(old := before.source, Table):
        raise RegvizError("Generated data have no columns to stack. Open a table.")
    wide = unstacked(old, before.stack)
    table = stacked(wide, names)
    gone = set(old.names).difference(table.names)
    changes = _without(after, gone) | {"moved": (), "added": ()}
    if names and not (before.stack and changes.get("target", before.target)):
        changes["target"] = VALUE
    elif "target" in changes:
        changes["target"] = before.stack[-1]

    def carried(rows: RowSet) -> RowSet:
        """A row stays left out, and so does a cell of a column that is still stacked."""
        cells = np.isin(np.arange(old.rows), rows.rows).reshape(wide.rows, -1)
        columns = [
            cells[:, before.stack.index(name)] if name in before.stack else cells.all(axis=1)
            for name in names or before.stack[-1:]
        ]
        return row_set(np.flatnonzero(np.column_stack(columns)))

    changes |= {x: carried(rows) for x in ("excluded", "withheld") if (rows := after.value(x))}
    after = after.changed(source=table, **edit.unsaid(changes))
    features, target = after.features, after.data.target
    if lost := [name for name in (target, *features.inputs) if name in names and name not in table]:
        raise RegvizError(f"“{lost[0]}” is stacked into “{VALUE}”, so it is no column any more.")
    # A later rule chooses the inputs of a request's first model.
    is_open = "inputs" not in edit.asked and (edit.way != "request" or edit.before.features.inputs)
    if is_open and not (features.inputs or features.terms) and target in table:
        inputs = default_inputs(table, target, (COLUMN, after.data.by))
        after = after.changed(inputs=inputs or ((COLUMN,) if names else ()))
    return after


def _without(settings: Settings, gone: set[str]) -> Changes:
    """Return the changes that drop each name, formula and condition with a column that is gone."""
    words = gone | set(map(quote, gone))

    def is_lost(text: str) -> bool:
        if text in gone or text in getattr(settings.data.source, "names", ()):
            return text in gone
        parts = (*(token.group() for token in TOKEN.finditer(text)), *text.split(":"))
        return not words.isdisjoint((*parts, text.partition("=")[0]))

    changes: Changes = {}
    for field, row in OPTIONS.items():
        value = settings.value(field)
        if field == "stack" or row.option.metavar in (None, "NAME"):
            continue
        if isinstance(value, tuple):
            changes[field] = tuple(x for x in value if not (isinstance(x, str) and is_lost(x)))
        elif isinstance(value, str) and value not in row.words and is_lost(value):
            changes[field] = None
    return changes
