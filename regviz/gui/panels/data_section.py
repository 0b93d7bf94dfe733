"""Where the data come from, and which rows and columns are used."""

import html
from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QToolButton

from regviz.data.generators import Generator
from regviz.data.table import Table
from regviz.gui.engine.frames import Frame
from regviz.gui.panels.data_controls.columns import ColumnControls
from regviz.gui.panels.data_controls.generator import GeneratorControls
from regviz.gui.panels.data_controls.groups import GroupControls
from regviz.gui.panels.data_controls.rows import RowControls, in_use
from regviz.gui.widgets.basics import configured
from regviz.gui.widgets.choices import Check
from regviz.gui.widgets.messages import Actions
from regviz.gui.widgets.section import Section
from regviz.model.settings import Settings
from regviz.workflow.column_traits import ColumnTraits
from regviz.workflow.examples import EXAMPLES
from regviz.workflow.fit_as_truth import obstacle

_BELOW = {"target": "target_formula", "weights": "weights_formula", "power": "power_stops"}
_BELOW["sigma"] = "sigma_formula"


class DataSection(Section):
    truth_requested = Signal()

    def __init__(self) -> None:
        super().__init__("Data")
        self._source: object = None
        self._shown_for: object = None
        self._generator = GeneratorControls(self)
        self.columns = ColumnControls(self)
        self._groups = GroupControls(self)
        self.rows = RowControls(self)
        self.add(
            "hide_truth",
            "",
            Check("Hide the truth and the test error"),
            "Choose a model as with real data. Then clear this box to see how good it is.",
            folded=True,
        )
        make_truth = self.add(
            "make_truth",
            "",
            QPushButton("Make this fit the truth"),
            "Generate data about this curve, with the SD of its residuals as the noise. Then "
            "bias, variance and learning curves can be measured. Undo returns to these data.",
            folded=True,
            bind=False,
        )
        make_truth.clicked.connect(self.truth_requested)
        # In the heading, so that its coming does not push the other controls down.
        self.untouch = configured(QToolButton(self), text="Reset points", visible=False)
        self.untouch.setToolTip("<p>Put moved points back, and remove added ones.</p>")
        self.untouch.clicked.connect(lambda: self.edited.emit({"moved": (), "added": ()}))
        self.head.insertWidget(2, self.untouch)

    def show_state(self, settings: Settings, frame: Frame | None) -> None:
        data, features, source = settings.data, settings.features, settings.data.source
        found = frame and (frame.fit.sample, frame.readouts.group_test, frame.readouts.untested)
        hidden = bool(frame and frame.request.look.hide_truth)
        chosen = hidden, features.inputs, features.adjust, features.curves, settings.robust_errors
        if (data, chosen, found) == self._shown_for:
            return
        self._shown_for = data, chosen, found
        if (identity := _identity(source)) != self._source:
            self._source = identity
            self._offer(source)
        if frame and _identity(frame.fit.settings.data.source) != identity:
            frame = None
        fitted = frame.fit.settings if frame else settings
        traits = frame.readouts.traits if frame else ColumnTraits()
        self.reveal(in_use(settings))
        rows = self.rows.show(settings, fitted, frame)
        if isinstance(source, Generator):
            spread = frame.readouts.truth_spread if frame else None
            # Flags, lessons and warnings can give generated data these settings too.
            fields = [*self._generator.show(source, spread), *self.columns.power.show(data.power)]
            fields += self.revealed.intersection(rows)
        else:
            fields = [*self.columns.show(source, settings, fitted, traits), *rows]
        self.controls["hide_truth"].show_value(hidden)
        if hidden:
            self.reveal(["hide_truth"])
        if hidden or (frame and frame.fit.sample.test_count):
            fields.append("hide_truth")
        if frame and frame.fit.sample.train_count and not obstacle(frame.fit):
            fields.append("make_truth")
        self.untouch.setVisible(bool(data.moved or data.added))
        self.show_only([*fields, *self._groups.show(settings, frame, traits)])

    def show_problem(
        self, message: str, fields: Collection[str] = (), actions: Actions | None = None
    ) -> None:
        """A problem with a formula or a power goes below the lowest of its controls."""
        lower = [_BELOW[field] for field in fields if field in _BELOW]
        own = [field for field in (*lower, *fields) if field in self.controls]
        super().show_problem(message, own, actions)

    def _offer(self, source: Table | Generator) -> None:
        table = source if isinstance(source, Table) else None
        example = None if table else EXAMPLES.get(source.name)
        self.aside.setText(example.title if example else source.name)
        self.aside.setToolTip(f"<p>{html.escape(self.aside.text())}</p>")
        self.conceal()
        self.columns.power.close()
        self.rows.offer(table)
        if table:
            self.columns.offer(table)


def _identity(source: Table | Generator) -> Table | str:
    return source.name if isinstance(source, Generator) else source
