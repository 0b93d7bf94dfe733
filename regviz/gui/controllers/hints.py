"""One line that says what to try on a model that has just been opened."""

from collections.abc import Collection

from regviz.data.generators import Generator
from regviz.features.bases.catalog import size_of
from regviz.gui.state.document import Document
from regviz.gui.widgets.notices import Notices
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Settings

_TOPIC = "try"


class Hints:
    """The line stays while the user follows it, and goes with any other edit."""

    def __init__(self, document: Document, notices: Notices) -> None:
        self._document, self._notices = document, notices
        document.edited.connect(self._move_on)

    def show(self) -> None:
        if hint := what_to_try(self._document.settings):
            self._notices.tell(_TOPIC, hint)

    def _move_on(self, fields: Collection[str]) -> None:
        size = size_of(self._document.settings.features)
        if not fields or set(fields) - {"penalty", size and size.field}:
            self._notices.withdraw(_TOPIC)


def what_to_try(settings: Settings) -> str:
    source, size = settings.data.source, size_of(settings.features)
    penalty = PENALTIES[settings.penalization.penalty]
    if isinstance(source, Generator) and not source.n:
        return "Click on the Fit plot to add points."
    if penalty.knob == "lam" and not penalty.reads_in_df:
        effect = "drop terms" if penalty.selects else "shrink the coefficients"
        return f"Drag λ to the right to {effect}, and to the left to follow the data closely."
    if penalty.knob or settings.features.model or not size:
        return ""
    return f"Drag “{size.label}” to the right to overfit. Then press Lasso, and drag λ."
