"""The rule that finds the subject, for the window, the command line and the API alike."""

from regviz.data.subjects import subject_columns
from regviz.data.table import Table
from regviz.model.resolved import as_fitted
from regviz.model.rows.categories import grouping_columns
from regviz.model.settings import Settings
from regviz.workflow.in_use import all_inputs, used_numbers
from regviz.workflow.rules.edit import Changes, Edit


def find_subject(edit: Edit) -> Changes:
    """Take the likeliest column that the model leaves free, unless the user chose otherwise."""
    before, table = edit.before, edit.after.data.source
    if "subject" in edit.changes or not isinstance(table, Table):
        return {}
    columns = edit.known_traits.subjects if edit.known_traits else subject_columns(table)
    if not columns:
        return {}
    earlier = _first_free(columns, before) if before.data.target else None
    return {"subject": _first_free(columns, edit.after)} if before.data.subject == earlier else {}


def _first_free(columns: tuple[str, ...], settings: Settings) -> str | None:
    """Groups with curves of their own are an input, unless they are pooled."""
    data = settings.data
    taken = {data.target, data.weighted_by, data.split, data.order, *grouping_columns(data)}
    taken |= {*all_inputs(settings), *used_numbers(settings)}
    # A ready-made curve may not suit the inputs. The fit says so, and no edit may fail on that.
    plain = settings.changed(model=None)
    if data.by and (settings.features.curves == "same" or as_fitted(plain).pooled):
        taken.difference_update(grouping_columns(data))
    return next((name for name in columns if name not in taken), None)
