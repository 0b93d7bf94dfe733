"""Where the data come from, and which rows and columns are used."""

import html
from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QToolButton

from regviz.data.generators import Generator
from regviz.data.table import Table
from regviz.gui.engine.frames import Frame
from regviz.gui.panels.data_controls.columns import ColumnControls, declare_groups
from regviz.gui.panels.data_controls.generator import declare_generator
from regviz.gui.panels.data_controls.rows import RowControls
from regviz.gui.panels.section import Section, State
from regviz.gui.widgets.basics import configured
from regviz.gui.widgets.choices import Check
from regviz.gui.widgets.messages import Actions
from regviz.model.settings import Settings
from regviz.workflow.examples import EXAMPLES
from regviz.workflow.fit_as_truth import obstacle
from regviz.workflow.in_use import identity_of


class DataSection(Section):
    truth_requested = Signal()

    def __init__(self) -> None:
        super().__init__("Data")
        self._source: object = None
        declare_generator(self)
        self.columns = ColumnControls(self)
        declare_groups(self)
        self.rows = RowControls(self)
        self.declare(
            "hide_truth",
            "",
            Check("Hide the truth and the test error"),
            "Choose a model as with real data. Then clear this box to see how good it is.",
            when=lambda state: _hides_truth(state) or (state.fit and state.fit.sample.test_count),
            folded=True,
            in_use=_hides_truth,
            show=lambda state: self.controls["hide_truth"].show_value(_hides_truth(state)),
        )
        make_truth = self.declare(
            "make_truth",
            "",
            QPushButton("Make this fit the truth"),
            "Generate data about this curve, with the SD of its residuals as the noise. Then "
            "bias, variance and learning curves can be measured. Undo returns to these data.",
            when=lambda s: s.fit and s.fit.sample.train_count and not obstacle(s.fit),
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
        data = settings.data
        if (identity := identity_of(settings)) != self._source:
            self._source = identity
            self._offer(data.source)
        self.columns.power.follow(data.power, data.loss)
        self.untouch.setVisible(bool(data.moved or data.added))

    def show_problem(
        self, message: str, fields: Collection[str] = (), actions: Actions | None = None
    ) -> None:
        """A problem with a formula or a power goes below the lowest of its controls."""
        lower = [f"{field}_{part}" for field in fields for part in ("formula", "stops")]
        super().show_problem(message, [*lower, *fields], actions)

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


def _hides_truth(state: State) -> bool:
    return state.request is not None and state.request.look.hide_truth
