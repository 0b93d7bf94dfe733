"""The pages and what is on them. Each is built when it is first shown."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from regviz.figures.topics import TOPICS
from regviz.gui.panels.board import Board
from regviz.gui.views.plot import PlotView
from regviz.gui.widgets.choices import Segments
from regviz.gui.widgets.properties import configured


class Pages(QWidget):
    """`furnish` may put a topic's board inside a larger widget. `usual` gives a topic's plots."""

    changed = Signal()

    def __init__(
        self,
        make: Callable[[str], PlotView],
        furnish: Callable[[str, Board], QWidget],
        usual: Callable[[str], tuple[str, ...]],
    ) -> None:
        super().__init__()
        self._make, self._furnish, self._usual = make, furnish, usual
        self.topic = ""
        self.boards: dict[str, Board] = {}
        self._widgets: dict[str, QWidget] = {}
        self._last = {topic.page: key for key, topic in reversed(TOPICS.items())}
        self._pages = list(dict.fromkeys(topic.page for topic in TOPICS.values()))
        self.tabs = configured(
            QTabBar(drawBase=False, expanding=False, usesScrollButtons=False),
            accessibleName="Pages",
        )
        self.head = QHBoxLayout()
        self.head.addWidget(self.tabs)
        self.head.addSpacing(18)
        self.switches: dict[str, Segments] = {}
        for page in self._pages:
            self.tabs.addTab(page)
            topics = [(key, topic.title) for key, topic in TOPICS.items() if topic.page == page]
            if len(topics) > 1:
                switch = self.switches[page] = Segments(topics)
                switch.setMaximumWidth(
                    sum(self.fontMetrics().horizontalAdvance(title) + 19 for _, title in topics)
                )
                switch.changed.connect(self.show_topic)
                self.head.addWidget(switch, 1)
                switch.hide()
        self.head.addStretch()
        self._stack = QStackedWidget()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 8, 8)
        self.column.setSpacing(6)
        self.column.addLayout(self.head)
        self.body = QHBoxLayout()
        self.body.addWidget(self._stack, 1)
        self.column.addLayout(self.body, 1)
        self.tabs.currentChanged.connect(self._tab_chosen)

    @property
    def board(self) -> Board:
        return self.boards[self.topic]

    @property
    def views(self) -> list[PlotView]:
        return [self.board.views[name] for name in self.board.shown]

    def show_topic(self, key: str) -> None:
        if key == self.topic:
            return
        topic = TOPICS[key]
        if key not in self.boards:
            self.boards[key] = Board(topic.plots, self._usual(key), self._make, topic.columns)
            self._widgets[key] = self._furnish(key, self.boards[key])
            self._stack.addWidget(self._widgets[key])
        self.topic = self._last[topic.page] = key
        self.tabs.setCurrentIndex(self._pages.index(topic.page))
        # Hiding comes first: two switches at once would widen the window for good.
        for page, switch in sorted(self.switches.items(), key=lambda item: item[0] == topic.page):
            switch.setVisible(page == topic.page)
            switch.show_value(self._last[page])
        self._stack.setCurrentWidget(self._widgets[key])
        self.changed.emit()

    def step_topic(self, by: int) -> None:
        keys = list(TOPICS)
        self.show_topic(keys[(keys.index(self.topic) + by) % len(keys)])

    def arrange(self, shown: tuple[str, ...]) -> None:
        self.board.arrange(shown)
        self.changed.emit()

    def follow_model(self) -> None:
        """Call when the `usual` plots of a topic may have changed."""
        moved = [key for key, board in self.boards.items() if board.set_usual(self._usual(key))]
        if self.topic in moved:
            self.changed.emit()

    def _tab_chosen(self, index: int) -> None:
        self.show_topic(self._last[self._pages[index]])
