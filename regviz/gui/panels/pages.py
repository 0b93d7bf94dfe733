"""The pages and what is on them. Each is built when it is first shown."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from regviz.figures.topics import TOPICS, Offer, merged_plots, topic_named
from regviz.gui.panels.board import Board
from regviz.gui.panels.page_tabs import PageTabs
from regviz.gui.panels.plot_chooser import fill_chooser, replaced
from regviz.gui.views.plot import PlotView

Arrangement: TypeAlias = dict[str, tuple[str, ...]]
"""The plots that were chosen for a topic. A topic that is absent has its usual ones."""

# One click changes each of these plots to the other: its name, and the button's text and tip.
_COUNTERPARTS = {
    "coefficients": ("table", "Table", "Show the coefficients as a table"),
    "table": ("coefficients", "Plot", "Show the coefficients as stems"),
}


class Pages(QWidget):
    """`furnish` may put a topic's board inside a larger widget."""

    changed = Signal()

    def __init__(
        self,
        make: Callable[[str], PlotView],
        furnish: Callable[[str, Board], QWidget],
        offer: Callable[[], Offer],
    ) -> None:
        super().__init__()
        self._make, self._furnish, self._current_offer = make, furnish, offer
        self._offer = offer()
        self.topic = ""
        self.boards: dict[str, Board] = {}
        self._widgets: dict[str, QWidget] = {}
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
        return {key: b.shown for key, b in self.boards.items() if b.shown != b.usual}

    @property
    def offered(self) -> list[str]:
        """Return the topics that apply, with the one that is shown."""
        return [key for key in TOPICS if self._offer.usual[key] or key == self.topic]

    def show_topic(self, key: str) -> None:
        if key == self.topic:
            return
        if key not in self.boards:
            self.boards[key] = Board(TOPICS[key], self._usual_of(key), self._make_view)
            self._widgets[key] = self._furnish(key, self.boards[key])
            self._stack.addWidget(self._widgets[key])
        self.topic = key
        self._suit_board()
        self.head.show_topic(key)
        self.head.offer(self.offered)
        self._stack.setCurrentWidget(self._widgets[key])
        self.changed.emit()

    def step_topic(self, by: int) -> None:
        keys = self.offered
        self.show_topic(keys[(keys.index(self.topic) + by) % len(keys)])

    def arrange(self, shown: tuple[str, ...]) -> None:
        """Show these plots, in the order of the places. With none, show the usual ones."""
        self.board.arrange(shown)
        self.changed.emit()

    def show_view(self, topic: str, plots: tuple[str, ...]) -> None:
        """Show a page and its plots, as a project or a lesson names them."""
        self.show_topic(topic_named(topic))
        self.arrange(plots or merged_plots(topic, self._offer.inapplicable))

    def restore(self, arrangement: Arrangement) -> None:
        for key, board in self.boards.items():
            board.usual = self._usual_of(key)
            board.arrange(arrangement.get(key, ()))
        self.changed.emit()

    def follow_model(self) -> None:
        """Call when other plots may suit the model. A hidden page follows when it is shown."""
        if (offer := self._current_offer()) == self._offer:
            return
        before, self._offer = self._offer, offer
        self.head.offer(self.offered)
        if not self.topic:
            return
        if self.board.shown == before.usual[self.topic] and not offer.usual[self.topic]:
            # Nothing is left to show here, and the user has chosen no plot to keep.
            self.step_topic(-1)
        elif self._suit_board():
            self.changed.emit()

    def _suit_board(self) -> bool:
        """Return whether the page now shows other plots."""
        self.board.set_projected(self._offer.is_projected)
        return self.board.set_usual(self._usual_of(self.topic))

    def _usual_of(self, key: str) -> tuple[str, ...]:
        """On a page that does not apply, the first plot says why."""
        return self._offer.usual[key] or TOPICS[key].plots[:1]

    def _make_view(self, name: str) -> PlotView:
        view = self._make(name)
        view.title.choices.aboutToShow.connect(partial(self._fill_chooser, view))
        if name in _COUNTERPARTS:
            other, text, tip = _COUNTERPARTS[name]
            view.offer_counterpart(text, tip).clicked.connect(
                lambda: self._choose(name, replaced(self.board.shown, name, other))
            )
        return view

    def _fill_chooser(self, view: PlotView) -> None:
        choose = partial(self._choose, view.name)
        fill_chooser(view.title.choices, view.name, self.board, self._offer.inapplicable, choose)

    def _choose(self, name: str, shown: tuple[str, ...]) -> None:
        """The keyboard's focus stays in the place where the choice was made."""
        place, focus = self.board.shown.index(name), QApplication.focusWidget()
        had_focus = focus is not None and self.board.views[name].isAncestorOf(focus)
        if focus and had_focus:
            focus.clearFocus()
        self.arrange(shown)
        if had_focus:
            self.views[min(place, len(shown) - 1)].title.setFocus()
