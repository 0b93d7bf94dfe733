"""Chooses the plots of each page by the model, and by what the user is changing."""

from collections.abc import Collection

from regviz.figures.topics import usual_plots
from regviz.gui.state.document import Document


class UsualPlots:
    def __init__(self, document: Document) -> None:
        self._document, self._on_power = document, False
        document.edited.connect(self._edited)

    def of(self, topic: str) -> tuple[str, ...]:
        return usual_plots(topic, self._document.settings, self._on_power)

    def _edited(self, fields: Collection[str]) -> None:
        self._on_power = "power" in fields
