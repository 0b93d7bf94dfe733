"""Opens Geometry and Prior at a λ whose effect can be seen, on an untouched example."""

from regviz.base.words import format_number
from regviz.data.generators import Generator
from regviz.gui.panels.pages import Pages
from regviz.gui.state.document import Document
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.notices import Notices
from regviz.model.settings import Settings

# Each of these topics has a plot of the same name.
_TOPICS = ("geometry", "prior")


class VisibleEffect:
    """The user's own work is never changed: there the plot offers the same λ as a button."""

    def __init__(
        self, document: Document, scheduler: FrameScheduler, pages: Pages, notices: Notices
    ) -> None:
        self._document, self._scheduler = document, scheduler
        self._pages, self._notices = pages, notices
        self._topic, self._has_looked = "", False
        self._raised: Settings | None = None
        pages.changed.connect(self._follow_page)
        scheduler.arrived.connect(self._look)

    def _follow_page(self) -> None:
        if (topic := self._pages.topic) == self._topic:
            return
        self._topic, self._has_looked = topic, False
        if topic not in _TOPICS:
            raised, self._raised = self._raised, None
            if raised == self._document.settings:
                self._document.undo()
                self._notices.withdraw("done")

    def _look(self) -> None:
        document, frame = self._document, self._scheduler.frame
        figure = frame.figures.get(self._topic) if frame and self._topic in _TOPICS else None
        if figure is None or self._has_looked or self._scheduler.behind:
            return
        self._has_looked, work, before = True, document.work, document.settings
        is_example = isinstance(before.data.source, Generator) and not (work.home or work.practice)
        if not (is_example and before == work.saved and figure.remedy and not figure.message):
            return
        document.edit(**figure.remedy.changes)
        self._raised = document.settings
        lam = format_number(figure.remedy.changes["lam"])
        self._notices.mention(f"On this page λ is {lam}, so that its effect can be seen.")
