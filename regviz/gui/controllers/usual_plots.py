"""Chooses the plots of each page by the model, and by what the user is changing."""

from collections.abc import Collection

from regviz.figures.topics import usual_plots
from regviz.gui.state.document import Document
from regviz.gui.state.scheduler import FrameScheduler


class UsualPlots:
    def __init__(self, document: Document, scheduler: FrameScheduler) -> None:
        self._document, self._scheduler, self._on_power = document, scheduler, False
        document.edited.connect(self._edited)

    def of(self, topic: str) -> tuple[str, ...]:
        positive = (frame := self._scheduler.frame) is None or frame.positive_target
        return usual_plots(topic, self._document.settings, self._on_power, positive)

    def _edited(self, fields: Collection[str]) -> None:
        self._on_power = "power" in fields
