"""Fitting the next degree or power while a drag is between two moves, when a core would be idle."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer

from regviz.model.settings import Settings
from regviz.workflow.edits import next_step

# Late enough that the frame which has just arrived is painted first.
_AFTER_PAINT_MS = 2


def work_ahead(
    before: Settings, now: Settings, prepare: Callable[[Settings], None], parent: QObject
) -> None:
    """If one of those has just changed, `prepare` gets the settings one step further."""
    if likely := next_step(before, now):
        QTimer.singleShot(_AFTER_PAINT_MS, parent, partial(prepare, likely))
