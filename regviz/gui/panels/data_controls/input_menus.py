"""The menus below the list of inputs: interactions, reference levels, and numbers as categories."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from regviz.features.indicators import Indicators
from regviz.features.interactions import pairs_named
from regviz.gui.panels.section import State
from regviz.gui.widgets.basics import hbox
from regviz.gui.widgets.choices import literal
from regviz.model.rows.categories import reference_named
from regviz.workflow.in_use import inputs_that_can_interact

# With more inputs than this, the pairs are sorted into a menu for each input.
_MOST_PAIRED = 5


class InputMenus(QWidget):
    """A menu is filled when it opens, and its button is enabled only if it would have entries."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.state: State | None = None
        self.buttons: dict[str, QPushButton] = {}
        for field, title, tip, fill in (
            ("interact", "Interactions", "Let one input’s effect depend on another.", self._pairs),
            ("reference", "Reference", "The level that others are compared with.", self._levels),
            ("categories", "As category", "Give each value of a number a level.", self._kinds),
        ):
            button = self.buttons[field] = QPushButton(title)
            button.setToolTip(f"<p>{tip}</p>")
            button.setMenu(_filled_late(QMenu(button), fill))
        hbox(*self.buttons.values(), on=self, spacing=4)

    def refresh(self) -> None:
        self.buttons["interact"].setEnabled(len(self._factors()) > 1)
        self.buttons["reference"].setEnabled(bool(self._categories()))
        self.buttons["categories"].setEnabled(bool(self._numbers()))

    def _factors(self) -> list[str]:
        return inputs_that_can_interact(self.state.settings) if self.state else []

    def _categories(self) -> dict[str, Sequence[str]]:
        """Return the levels of each category and of a yes/no target, with the reference first."""
        if self.state is None or (fit := self.state.fit) is None:
            return {}
        inputs, outcomes = fit.sample.inputs.values(), fit.likelihood.outcomes
        of_inputs = {x.input: x.levels for x in inputs if isinstance(x, Indicators) and x.names}
        return {**of_inputs, **({fit.settings.data.target: outcomes} if outcomes else {})}

    def _numbers(self) -> list[str]:
        """Return the inputs of numbers whose values repeat."""
        if (state := self.state) is None or (table := state.table) is None:
            return []
        traits = state.readouts.traits
        offered = {*traits.few_valued, *traits.repeated, *state.data.categories}
        return [name for name in self._factors() if name in offered and not table[name].levels]

    def _pairs(self, menu: QMenu, first: str | None = None) -> None:
        assert self.state is not None
        names, chosen = self._factors(), self.state.features.interact
        if first is None and len(names) > _MOST_PAIRED:
            for name in names:
                _filled_late(menu.addMenu(literal(name)), partial(self._pairs, first=name))
            return
        pairs = [(first, x) for x in names if x != first] if first else combinations(names, 2)
        for a, b in pairs:
            others = tuple(text for text in chosen if not pairs_named(text, (a, b)))
            is_on = others != chosen
            value = others if is_on else (*chosen, f"{a}:{b}")
            self._add(menu, f"{a} × {b}", is_on, {"interact": value})

    def _levels(self, menu: QMenu, name: str | None = None) -> None:
        assert self.state is not None and self.state.fit is not None
        if name is None:
            for column in self._categories():
                _filled_late(menu.addMenu(literal(column)), partial(self._levels, name=column))
            return
        table = self.state.fit.sample.table
        others = [t for t in self.state.data.reference if reference_named(t, table)[0] != name]
        for k, level in enumerate(self._categories().get(name, ())):
            self._add(menu, level, k == 0, {"reference": (*others, f"{name}={level}")})

    def _kinds(self, menu: QMenu) -> None:
        assert self.state is not None
        chosen = self.state.data.categories
        for name in self._numbers():
            value = tuple(x for x in chosen if x != name) if name in chosen else (*chosen, name)
            self._add(menu, name, name in chosen, {"categories": value})

    def _add(self, menu: QMenu, text: str, is_on: bool, changes: dict[str, Any]) -> None:
        action = menu.addAction(literal(text))
        action.setCheckable(True)
        action.setChecked(is_on)
        action.triggered.connect(lambda: self.edited.emit(changes))


def _filled_late(menu: QMenu, fill: Callable[[QMenu], None]) -> QMenu:
    def refill() -> None:
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu
