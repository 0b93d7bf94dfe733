"""The row of sliders under the plots in Present. Each works its twin in the sidebar."""

from collections.abc import Collection, Iterator

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy, QWidget

from regviz.figures.core.axes import shorten
from regviz.gui.panels.sidebar import Sidebar
from regviz.gui.widgets.basics import configured, hbox, plain_label, remove_widget
from regviz.gui.widgets.choices import Choice, Segments
from regviz.gui.widgets.slider import MainSlider, Slider
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Data

_LONGEST_NAME = 12
_FIRST_PENALTIES = ("none", "ridge", "lasso")


class _Twin(QWidget):
    """It shows a slider of the sidebar again, with its label."""

    def __init__(self, source: Slider, parent: QWidget) -> None:
        super().__init__(parent)
        self.source, self.label = source, plain_label()
        self.slider = Slider(source.name, source.scale)
        self.slider.setToolTip(source.toolTip())
        self.slider.changed.connect(source.changed)
        self.slider.dragging.connect(source.dragging)
        hbox(self.label, (self.slider, 1), on=self)

    def follow(self, label: str) -> None:
        self.label.setText(shorten(label, _LONGEST_NAME))
        self.slider.set_scale(self.source.scale)
        self.slider.show_value(self.source.value)


class Desk(QFrame):
    """The first row has the size of the model, the penalty and its strength. Others go below."""

    mistyped = Signal(str)

    def __init__(self, sidebar: Sidebar) -> None:
        super().__init__()
        configured(self, objectName="desk", visible=False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._sidebar = sidebar
        self._twins: dict[str, _Twin] = {}
        self._penalties = set(_FIRST_PENALTIES)
        self._cells: dict[str, tuple[int, int]] = {}
        self._source: Segments = sidebar.penalty.controls["penalty"]
        self.penalty = Segments([(name, p.short) for name, p in PENALTIES.items()])
        self.penalty.changed.connect(self._source.changed)
        for name, button in self.penalty.buttons.items():
            button.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
            button.setAccessibleName(PENALTIES[name].title)
            button.setToolTip(self._source.buttons[name].toolTip())
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(14, 8, 8, 4)
        self._grid.setHorizontalSpacing(24)
        self._grid.addWidget(self.penalty, 0, 1)
        self._losses: Choice = sidebar.loss.controls["loss"]
        self.loss = configured(Choice(), accessibleName="loss", visible=False)
        self.loss.changed.connect(self._losses.changed)
        self._grid.addWidget(self.loss, 1, 1)
        for column in (0, 2):
            self._grid.setColumnStretch(column, 1)

    @property
    def sliders(self) -> dict[str, Slider]:
        return {field: self._twins[field].slider for field in self._cells}

    def follow(self) -> None:
        """Copy the state of the sidebar. The loss is shown unless it is the usual one.

        What has been shown stays, so that nothing goes from under the pointer.
        """
        for name, button in self._source.buttons.items():
            if button.isChecked():
                self.penalty.show_value(name)
                self._penalties.add(name)
            self.penalty.buttons[name].setVisible(name in self._penalties and not button.isHidden())
        self.loss.set_options([(name, f"{text} loss") for name, text in self._losses.options])
        self.loss.show_value(self._losses.value)
        if self._losses.value != Data.loss:
            self.loss.show()
        sources = {field: (label, source) for field, label, source in self._sources()}
        for field, twin in list(self._twins.items()):
            if field not in sources or sources[field][1] is not twin.source:
                self._remove(field)
        for field, (label, source) in sources.items():
            if field not in self._twins:
                self._add(field, source)
            self._twins[field].follow(label)
        self._arrange(list(sources))

    def move_on(self, fields: Collection[str]) -> None:
        """An edit of these fields ends any other slider's playing."""
        for field, twin in self._twins.items():
            if field not in fields:
                twin.slider.stop()

    def _sources(self) -> Iterator[tuple[str, str, Slider]]:
        sidebar = self._sidebar
        for section in (sidebar.features, sidebar.loss, sidebar.penalty):
            for field, control in section.controls.items():
                if isinstance(control, Slider) and section.is_in_front(field):
                    heading = control.label.text() if isinstance(control, MainSlider) else ""
                    yield field, heading or section.label_of(field) or control.name, control
        for name, slider in sidebar.features.parameters.sliders.items():
            yield f"parameter {name}", name, slider

    def _add(self, field: str, source: Slider) -> None:
        twin = self._twins[field] = _Twin(source, self)
        twin.slider.mistyped.connect(self.mistyped)
        if field in self._sidebar.players:
            twin.slider.make_playable(self._sidebar.play_step(field))
            twin.slider.play.setFixedWidth(2 * self.fontMetrics().height())

    def _remove(self, field: str) -> None:
        twin = self._twins.pop(field)
        self._cells.pop(field, None)
        self._grid.removeWidget(twin)
        twin.slider.groove.setSliderDown(False)
        remove_widget(twin)

    def _arrange(self, fields: list[str]) -> None:
        of_penalty = [field for field in fields if field in self._sidebar.penalty.controls]
        others = [field for field in fields if field not in of_penalty]
        cells = dict.fromkeys(others[:1], (0, 0)) | dict.fromkeys(of_penalty[:1], (0, 2))
        for index, field in enumerate(others[1:] + of_penalty[1:]):
            # The loss has the middle of the second row.
            row, column = divmod(index + (index > 0), 3)
            cells[field] = 1 + row, column
        if cells != self._cells:
            self._cells = cells
            for field, cell in cells.items():
                self._grid.removeWidget(self._twins[field])
                self._grid.addWidget(self._twins[field], *cell)
                self._twins[field].show()
