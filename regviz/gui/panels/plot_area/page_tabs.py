"""A tab for each page, and a button for each topic of the current page."""

from collections.abc import Collection

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QSizePolicy, QTabBar, QWidget

from regviz.figures.topics import TOPICS
from regviz.gui.widgets.basics import configured, hbox
from regviz.gui.widgets.choices import Segments

_BUTTON_PADDING = 28


class PageTabs(QWidget):
    """It holds the buttons of the topics, above the plots. Its `tabs` go in the top bar."""

    chosen = Signal(object)
    """The key of a topic."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._last = {topic.page: key for key, topic in reversed(TOPICS.items())}
        self._pages = list(dict.fromkeys(topic.page for topic in TOPICS.values()))
        self._topic, self._offered = next(iter(TOPICS)), set(TOPICS)
        self.tabs = configured(
            QTabBar(drawBase=False, expanding=False, usesScrollButtons=False),
            accessibleName="Pages",
        )
        row = hbox(on=self)
        self.switches: dict[str, Segments] = {}
        for page in self._pages:
            self.tabs.addTab(page)
            topics = [(key, topic.title) for key, topic in TOPICS.items() if topic.page == page]
            if len(topics) > 1:
                switch = self.switches[page] = Segments(topics)
                switch.changed.connect(self.chosen)
                row.addWidget(switch, 1)
                switch.hide()
        row.addStretch()
        self.tabs.currentChanged.connect(self._tab_chosen)

    def show_topic(self, key: str) -> None:
        page = TOPICS[key].page
        self._topic = self._last[page] = key
        self._show_offered()
        self.tabs.setCurrentIndex(self._pages.index(page))
        for name, switch in self.switches.items():
            switch.setVisible(name == page)
            switch.show_value(self._last[name])
        self.setVisible(page in self.switches)

    def offer(self, keys: Collection[str]) -> None:
        """Hide the other topics, and any page that has none left. The topic on show stays."""
        if set(keys) != self._offered:
            self._offered = set(keys)
            self._show_offered()

    def choose_page(self, index: int) -> None:
        if self.tabs.isTabVisible(index):
            self.tabs.setCurrentIndex(index)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._show_offered()

    def _topics_of(self, page: str) -> list[str]:
        offered = self._offered | {self._topic}
        return [key for key, topic in TOPICS.items() if topic.page == page and key in offered]

    def _show_offered(self) -> None:
        for index, page in enumerate(self._pages):
            keys = self._topics_of(page)
            if self.tabs.isTabVisible(index) != bool(keys):
                self.tabs.setTabVisible(index, bool(keys))
            if switch := self.switches.get(page):
                width = 0
                for key, button in switch.buttons.items():
                    button.setVisible(key in keys)
                    if key in keys:
                        button.ensurePolished()
                        width += button.fontMetrics().horizontalAdvance(button.text())
                switch.setMaximumWidth(width + _BUTTON_PADDING * len(keys))

    def _tab_chosen(self, index: int) -> None:
        page = self._pages[index]
        keys = self._topics_of(page)
        self.chosen.emit(self._last[page] if self._last[page] in keys or not keys else keys[0])
