"""The range, size and speed of an animated GIF."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from regviz.base.errors import RegvizError
from regviz.base.words import format_number
from regviz.figures.core.styles import GIF_SECONDS, GIF_WIDTHS, AnimationSetup
from regviz.gui.dialogs.dialog import ACTION, CANCEL, Dialog
from regviz.gui.widgets.basics import Remark, configured, hbox, plain_label
from regviz.gui.widgets.slider import read_number


class AnimationDialog(Dialog):
    def __init__(self, knob: str, name: str, setup: AnimationSetup, parent: QWidget) -> None:
        super().__init__("Export an Animation", parent)
        self._knob, self._name = knob, name
        ends = (setup.first, setup.last) if setup.knob == knob else (None, None)
        self.first, self.last = (
            configured(QLineEdit("" if end is None else f"{end:g}"), accessibleName=word)
            for end, word in zip(ends, ("from", "to"), strict=True)
        )
        self.pixels = configured(QSpinBox(), suffix=" pixels", singleStep=100)
        self.pixels.setRange(*GIF_WIDTHS)
        self.pixels.setValue(setup.width)
        self.seconds = configured(QDoubleSpinBox(), suffix=" seconds", decimals=1)
        self.seconds.setRange(*GIF_SECONDS)
        self.seconds.setValue(setup.seconds)
        self.summary = plain_label(name="muted", wrap=True)
        self.problem = Remark("problem")
        buttons = self.make_buttons(CANCEL)
        self.save = buttons.addButton("Export…", ACTION)
        self.save.setDefault(True)
        ends_row = hbox(self.first, plain_label("to"), self.last)
        form = QFormLayout(self)
        form.addRow(f"{name[0].upper() if name != 'λ' else name}{name[1:]} from", ends_row)
        form.addRow("Width", self.pixels)
        form.addRow("Length", self.seconds)
        for row in (self.summary, self.problem, buttons):
            form.addRow(row)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("n" * 50))

    def chosen(self) -> AnimationSetup:
        ends = []
        for text in (self.first.text().strip(), self.last.text().strip()):
            ends.append(read_number(text) if text else None)
            if text and ends[-1] is None:
                raise RegvizError(f"The ends of {self._name} must be numbers, not “{text}”.")
        first, last = ends
        return AnimationSetup(first, last, self._knob, self.pixels.value(), self.seconds.value())

    def show_values(self, values: Sequence[float]) -> None:
        self.first.setPlaceholderText(format_number(values[0]))
        self.last.setPlaceholderText(format_number(values[-1]))
        spacing = " They are closest where the fit changes most." if self._knob == "lam" else ""
        self.summary.setText(f"{len(values)} frames of the plots on this page.{spacing}")
        self.show_problem("")

    def show_problem(self, problem: object) -> None:
        self.problem.show_text(str(problem))
        self.save.setEnabled(not problem)
