"""A switch for each part of a curve, which makes it alike in every group, and its test."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QWidget

from regviz.features.parameters.sharing import meanings, shareable
from regviz.figures.core.axes import shorten
from regviz.gui.panels.section import State
from regviz.gui.widgets.basics import hbox, plain_label, remove_widget, vbox
from regviz.gui.widgets.choices import Check, literal
from regviz.model.errors.covariance import FTest

_LONGEST_NAME = 22


class ShareSwitches(QWidget):
    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.switches: dict[str, Check] = {}
        self.tests: dict[str, QLabel] = {}
        self._labels: dict[str, str] = {}
        self._share: tuple[str, ...] = ()
        self._rows = QWidget()
        heading = plain_label("Alike in every group", "muted")
        self._column = vbox(heading, self._rows, on=self, spacing=2)

    def show_state(self, state: State) -> None:
        features, self._share = state.features, state.features.share
        words = meanings(features)
        labels = {n: n if w == n else f"{w} ({n})" for n, w in words.items()}
        labels |= {n: w for n, w in words.items() if w.casefold().startswith(n) and len(n) > 1}
        if labels != self._labels:
            self._make_rows(labels)
        held = {p.name for p in features.parameters if p.role == "held"}
        for name, switch in self.switches.items():
            switch.show_value(name in self._share or name in held)
            switch.setEnabled(name not in held)
            self._show_test(name, state.readouts.sharing_tests.get(name))

    def _show_test(self, name: str, test: FTest | None) -> None:
        statistic, text = test.texts if test else ("", "")
        advice = "A small p says that the groups differ in this, so that it should not be shared."
        tip = f"<p>{statistic}. {advice}</p>" if test else ""
        self.tests[name].setText(text)
        self.tests[name].setToolTip(tip)

    def _make_rows(self, labels: dict[str, str]) -> None:
        self._labels, self.switches, self.tests, rows = labels, {}, {}, []
        for name, label in labels.items():
            switch = self.switches[name] = Check(literal(shorten(label, _LONGEST_NAME)))
            switch.setAccessibleName(f"Share {label}")
            switch.changed.connect(partial(self._toggle, name))
            test = self.tests[name] = plain_label(name="muted")
            test.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            rows.append(hbox(switch, (test, 1)))
        remove_widget(self._rows)
        self._rows = QWidget()
        vbox(*rows, on=self._rows, spacing=2)
        self._column.addWidget(self._rows)

    def _toggle(self, name: str, is_shared: bool) -> None:
        others = tuple(other for other in self._share if other != name)
        self.changed.emit((*others, name) if is_shared else others)


def can_share(state: State) -> bool:
    features = state.features
    if not (state.data.by and features.curves == "separate" and shareable(features)):
        return False
    return not (state.fit and state.fit.design.pooled)
