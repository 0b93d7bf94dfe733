"""Where an error is shown."""

from collections.abc import Collection

from regviz.base.errors import RegvizError
from regviz.gui.panels.sidebar import Sidebar
from regviz.gui.widgets.notices import Notices


def report_problem(
    sidebar: Sidebar, notices: Notices, error: Exception, fields: Collection[str] = ()
) -> None:
    """A refusal appears beside its cause. Anything else is a fault, for the exception hook."""
    if not isinstance(error, RegvizError | MemoryError):
        raise error
    message = str(error) if isinstance(error, RegvizError) else "There is not enough free memory."
    if not sidebar.show_problem(message, fields):
        notices.tell("problem", message, alarm=True)
