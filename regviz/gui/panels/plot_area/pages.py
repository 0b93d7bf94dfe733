"""The pages, each built when it is first shown, their tabs, and the menu of their plots."""

from collections.abc import Callable, Collection
from functools import partial
from typing import TypeAlias

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy, QStackedWidget, QTabBar, QWidget

from regviz.figures.catalog import PLOTS
from regviz.figures.topics import TOPICS, Offer, merged_plots, topic_named
from regviz.gui.panels.plot_area.board import Board
from regviz.gui.views.plot import PlotView
from regviz.gui.widgets.basics import configured, hbox, vbox
from regviz.gui.widgets.choices import Segments

_BUTTON_PADDING = 28
Arrangement: TypeAlias = dict[str, tuple[str, ...]]
"""The plots that were chosen for a topic. A topic that is absent has its usual ones."""

# One click changes each of these plots to the other: its name, and the button's text and tip.
_COUNTERPARTS = {
    "coefficients": ("table", "Table", "Show the coefficients as a table"),
    "table": ("coefficients", "Plot", "Show the coefficients as a plot"),
}
_MOST_PLACES = 6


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
        self._staged = ""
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
        self.setVisible(page in self.switches and key != self._staged)

    def stage_topic(self, key: str) -> None:
        """Hide the buttons while this topic is shown, so that its plots have the room."""
        self._staged = key
        self.setVisible(TOPICS[self._topic].page in self.switches and self._topic != key)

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
        self.body = hbox((self._stack, 1))
        self.column = vbox(self.head, (self.body, 1), on=self, margins=(0, 0, 8, 8), spacing=6)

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
            _, text, tip = _COUNTERPARTS[name]
            view.offer_counterpart(text, tip).clicked.connect(lambda: self._show_counterpart(name))
        return view

    def _show_counterpart(self, name: str) -> None:
        """If the usual plots no longer have stems, leaving the table goes back to those plots."""
        other, board = _COUNTERPARTS[name][0], self.board
        is_outdated = name == "table" and "group-estimates" in set(board.usual) - set(board.shown)
        self._choose(name, board.usual if is_outdated else _replace_plot(board.shown, name, other))

    def _fill_chooser(self, view: PlotView) -> None:
        choose = partial(self._choose, view.name)
        _fill_menu(view.title.choices, view.name, self.board, self._offer.inapplicable, choose)

    def _choose(self, name: str, shown: tuple[str, ...]) -> None:
        """The keyboard's focus stays in the place where the choice was made."""
        place, focus = self.board.shown.index(name), QApplication.focusWidget()
        had_focus = focus is not None and self.board.views[name].isAncestorOf(focus)
        if focus and had_focus:
            focus.clearFocus()
        self.arrange(shown)
        if had_focus:
            self.views[min(place, len(shown) - 1)].title.setFocus()


def _replace_plot(shown: tuple[str, ...], old: str, new: str) -> tuple[str, ...]:
    """Put `new` in the place of `old`. If it is shown already, the two change places."""
    return tuple({old: new, new: old}.get(name, name) for name in shown)


def _fill_menu(
    menu: QMenu,
    current: str,
    board: Board,
    inapplicable: Collection[str],
    arrange: Callable[[tuple[str, ...]], None],
) -> None:
    """List the page's own plots, and then those of each other tab in a submenu."""
    shown = board.shown

    def add(to: QMenu, text: str, plots: tuple[str, ...], checked: bool = False) -> None:
        action = to.addAction(text, partial(arrange, plots))
        configured(action, checkable=checked, checked=checked)

    for submenu in menu.findChildren(QMenu):
        submenu.deleteLater()
    menu.clear()
    names = dict.fromkeys([*board.topic.plots, *shown])
    listed = [name for name in names if name not in inapplicable or name in shown]
    for name in listed:
        add(menu, PLOTS[name].title, _replace_plot(shown, current, name), name == current)
    menu.addSeparator()
    for page, others in _plots_by_page({*listed, *inapplicable}).items():
        submenu = menu.addMenu(page)
        for name in others:
            add(submenu, PLOTS[name].title, _replace_plot(shown, current, name))
    menu.addSeparator()
    if len(shown) < _MOST_PLACES and (unseen := [name for name in listed if name not in shown]):
        submenu = menu.addMenu("Add a Plot")
        for name in unseen:
            add(submenu, PLOTS[name].title, (*shown, name))
    if len(shown) > 1:
        add(menu, "Close This Plot", tuple(name for name in shown if name != current))


def _plots_by_page(left_out: Collection[str]) -> dict[str, list[str]]:
    """Each plot is listed under the first tab that has it."""
    page_of = {name: topic.page for topic in reversed(TOPICS.values()) for name in topic.plots}
    pages: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for topic in TOPICS.values() for name in topic.plots):
        if name not in left_out:
            pages.setdefault(page_of[name], []).append(name)
    return pages
