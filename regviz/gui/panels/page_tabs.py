"""Above the plots: a tab for each page, and a button for each topic of the current page."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QTabBar, QToolButton, QWidget

from regviz.figures.topics import TOPICS
from regviz.gui.widgets.choices import Segments
from regviz.gui.widgets.properties import configured

_GAP = 14
_BUTTON_PADDING = 19
_LEAST_PADDING = 10


class PageTabs(QWidget):
    """The topics go on a second line when they do not fit beside the tabs."""

    chosen = Signal(object)
    """The key of a topic."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._last = {topic.page: key for key, topic in reversed(TOPICS.items())}
        self._pages = list(dict.fromkeys(topic.page for topic in TOPICS.values()))
        self.sidebar_button = configured(QToolButton(), accessibleName="Show or hide the sidebar")
        self.sidebar_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs = configured(
            QTabBar(drawBase=False, expanding=False, usesScrollButtons=False),
            accessibleName="Pages",
        )
        self._whole, self._first, second = QHBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        self._whole.setContentsMargins(0, 0, 0, 0)
        self._whole.addLayout(self._first)
        self._whole.addLayout(second, 1)
        self._first.setSpacing(0)
        self._first.addWidget(self.sidebar_button)
        self._first.addWidget(self.tabs)
        self._first.addStretch()
        self.switches: dict[str, Segments] = {}
        for page in self._pages:
            self.tabs.addTab(page)
            topics = [(key, topic.title) for key, topic in TOPICS.items() if topic.page == page]
            if len(topics) > 1:
                switch = self.switches[page] = Segments(topics)
                switch.changed.connect(self.chosen)
                second.addWidget(switch, 1)
                switch.hide()
        second.addStretch()
        self.tabs.currentChanged.connect(self._tab_chosen)
        self.show_sidebar_state(True)

    def show_topic(self, key: str) -> None:
        page = TOPICS[key].page
        self._last[page] = key
        self.tabs.setCurrentIndex(self._pages.index(page))
        for own, switch in self.switches.items():
            switch.setVisible(own == page)
            switch.show_value(self._last[own])
        self._fit()

    def show_sidebar_state(self, shown: bool) -> None:
        self.sidebar_button.setText("«" if shown else "»")
        self.sidebar_button.setToolTip(f"{'Hide' if shown else 'Show'} the sidebar (F9)")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        return super().event(event)

    def _fit(self) -> None:
        needed = self._first.sizeHint().width() + _GAP
        if switch := self.switches.get(self._pages[self.tabs.currentIndex()]):
            buttons = switch.buttons.values()
            words = sum(b.fontMetrics().horizontalAdvance(b.text()) for b in buttons)
            switch.setMaximumWidth(words + _BUTTON_PADDING * len(buttons))
            needed += words + _LEAST_PADDING * len(buttons)
        ways, beside = QHBoxLayout.Direction, switch is None or needed <= self.width()
        way = ways.LeftToRight if beside else ways.TopToBottom
        if (way, _GAP if beside else 4) != (self._whole.direction(), self._whole.spacing()):
            self._whole.setDirection(way)
            self._whole.setSpacing(_GAP if beside else 4)

    def _tab_chosen(self, index: int) -> None:
        self.chosen.emit(self._last[self._pages[index]])
