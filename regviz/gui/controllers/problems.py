"""Where an error is shown."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from regviz.base.errors import Question, RegvizError
from regviz.gui.panels.sidebar import Sidebar
from regviz.gui.widgets.notices import Notices


def report_problem(
    sidebar: Sidebar,
    notices: Notices,
    error: Exception,
    fields: Collection[str] = (),
    retry: Callable[[Mapping[str, Any]], None] | None = None,
) -> None:
    """A refusal appears beside its cause. Anything else is a fault, for the exception hook.

    `retry` asks again for what was refused, with the changes of the error's remedy.
    """
    if not isinstance(error, RegvizError | MemoryError):
        raise error
    message, actions = "There is not enough free memory.", {}
    if isinstance(error, RegvizError):
        message = str(error)
        remedies = error.choices if isinstance(error, Question) else filter(None, [error.remedy])
        if retry:
            actions = {remedy.label: partial(retry, remedy.changes) for remedy in remedies}
    if not sidebar.show_problem(message, fields, actions):
        notices.tell("problem", message, actions, alarm=True)
