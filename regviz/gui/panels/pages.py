"""The pages and what is on them. Each is built when it is first shown."""

from collections.abc import Callable
from typing import TypeAlias

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from regviz.figures.topics import TOPICS
from regviz.gui.panels.board import Board
from regviz.gui.panels.page_tabs import PageTabs
from regviz.gui.views.plot import PlotView

Arrangement: TypeAlias = dict[str, tuple[str, ...]]
"""The plots that were chosen for a topic. A topic that is absent has its usual ones."""


_LEAST_WIDTH = 410


class _ExploreBoard(Board):
    """Its plots have no captions, so a few of them can stand in one row or in one column."""

    def arrange(self, shown: tuple[str, ...]) -> None:
        self._columns = self._columns_for(len(shown or self.usual))
        super().arrange(shown)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._columns != self._columns_for(len(self.shown)):
            self.arrange(self.shown)

    def _columns_for(self, count: int) -> int:
        """By the width alone, so that a notice or a warning never rearranges the plots."""
        if count not in (2, 3):
            return 0
        return count if self.width() >= count * _LEAST_WIDTH else count - 1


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
        self._most = 0
        self._unlimited: Arrangement = {}
        self.head = PageTabs()
        self.tabs = self.head.tabs
        self.head.chosen.connect(self.show_topic)
        self._stack = QStackedWidget()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 8, 8)
        self.column.setSpacing(6)
        self.column.addWidget(self.head)
        self.body = QHBoxLayout()
        self.body.addWidget(self._stack, 1)
        self.column.addLayout(self.body, 1)

    @property
    def board(self) -> Board:
        return self.boards[self.topic]

    @property
    def views(self) -> list[PlotView]:
        return [self.board.views[name] for name in self.board.shown]

    @property
    def arrangement(self) -> Arrangement:
        """Without the effect of `limit`."""
        if self._most:
            return dict(self._unlimited)
        return {key: b.shown for key, b in self.boards.items() if b.shown != b.usual}

    def show_topic(self, key: str) -> None:
        if key == self.topic:
            return
        topic = TOPICS[key]
        if key not in self.boards:
            kind = _ExploreBoard if key == "explore" else Board
            self.boards[key] = kind(topic.plots, self._usual_of(key), self._make, topic.columns)
            self._widgets[key] = self._furnish(key, self.boards[key])
            self._stack.addWidget(self._widgets[key])
        self.topic = key
        self.head.show_topic(key)
        self._stack.setCurrentWidget(self._widgets[key])
        self.changed.emit()

    def step_topic(self, by: int) -> None:
        keys = list(TOPICS)
        self.show_topic(keys[(keys.index(self.topic) + by) % len(keys)])

    def arrange(self, shown: tuple[str, ...]) -> None:
        """Under a `limit`, these are all shown, but only until it is lifted."""
        self.board.arrange(shown)
        self.changed.emit()

    def show_view(self, topic: str, plots: tuple[str, ...]) -> None:
        """As a project or a lesson has them. A topic that is not known stands for the first."""
        self.show_topic(topic if topic in TOPICS else "explore")
        self._unlimited[self.topic] = plots
        self.arrange(self._limited(self.topic, plots))

    def restore(self, arrangement: Arrangement) -> None:
        self._unlimited = dict(arrangement)
        for key, board in self.boards.items():
            board.set_usual(self._usual_of(key))
            board.arrange(self._limited(key, arrangement.get(key, ())))
        self.changed.emit()

    def limit(self, most: int) -> None:
        """Show at most this many plots on a page. 0 lifts the limit, and the layout returns."""
        arrangement, self._most = self.arrangement, most
        self.restore(arrangement)

    def follow_model(self) -> None:
        """Call when the `usual` plots of a topic may have changed."""
        moved = [key for key, board in self.boards.items() if board.set_usual(self._usual_of(key))]
        if self.topic in moved:
            self.changed.emit()

    def _usual_of(self, key: str) -> tuple[str, ...]:
        return self._limited(key, self._usual(key))

    def _limited(self, key: str, plots: tuple[str, ...]) -> tuple[str, ...]:
        """The first plot stays, then the Error plot and the one that the topic is named after."""
        if not self._most:
            return plots
        ranked = sorted(plots, key=lambda name: name not in (plots[0], "error", key))
        return tuple(name for name in plots if name in ranked[: self._most])
