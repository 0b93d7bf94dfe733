"""The column of controls."""

from collections.abc import Collection

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from regviz.gui.engine.frames import Frame
from regviz.gui.panels.choosing_section import ChoosingSection
from regviz.gui.panels.data_section import DataSection
from regviz.gui.panels.features_section import FeaturesSection
from regviz.gui.panels.loss_section import LossSection
from regviz.gui.panels.penalty_section import PenaltySection
from regviz.gui.panels.section import State
from regviz.gui.widgets.basics import configured, vbox
from regviz.gui.widgets.messages import Actions
from regviz.model.settings import Settings
from regviz.workflow.parameter_edits import is_parameter_field


class Sidebar(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.data, self.features = DataSection(), FeaturesSection()
        self.loss, self.penalty, self.choosing = LossSection(), PenaltySection(), ChoosingSection()
        self.sections = (self.data, self.features, self.loss, self.penalty, self.choosing)
        self.players = {
            "lam": self.penalty.controls["lam"],
            "degree": self.features.controls["degree"],
            "count": self.features.controls["count"],
            "threshold": self.loss.controls["threshold"],
            "quantile": self.loss.controls["quantile"],
        }
        for field, slider in self.players.items():
            slider.make_playable(self.play_step(field))
        body = configured(QWidget(), objectName="sidebar")
        self.column = vbox(self.data, on=body, margins=(12, 8, 6, 10), spacing=7)
        for section in self.sections[1:]:
            self.column.addWidget(configured(QFrame(), objectName="rule"))
            self.column.addWidget(section)
        self.column.addStretch()
        self.setWidget(body)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setObjectName("controls")

    @staticmethod
    def play_step(field: str) -> int:
        """Return the milliseconds between two steps of a slider that is played."""
        return 400 if field in ("degree", "count") else 70

    def show_state(self, settings: Settings, frame: Frame | None) -> None:
        state = State(settings, frame)
        for section in self.sections:
            section.follow(state, frame)

    def show_problem(self, message: str, fields: Collection[str], actions: Actions) -> bool:
        """Beside the control that caused it. False if that is none of these, or is hidden."""
        if not self.isVisibleTo(self.window()):
            return False
        fields = ["parameters" if is_parameter_field(name) else name for name in fields]
        fields = ["basis" if name == "model" else name for name in fields]
        for section in self.sections:
            if section.controls.keys() & fields or (section is self.choosing and "rule" in fields):
                section.show_problem(message, fields, actions)
                self.column.activate()
                self.ensureWidgetVisible(section.problem, 0, 40)
                return True
        return False

    def move_on(self, fields: Collection[str]) -> None:
        """An edit of these fields ends earlier problems, and any other slider's playing."""
        for section in self.sections:
            section.show_problem("")
        for field, slider in self.players.items():
            if field not in fields:
                slider.stop()
