"""The controls of generated data."""

import math
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QSpinBox, QVBoxLayout, QWidget

from regviz.data.formula_parser import FormulaError
from regviz.data.generators import CUSTOM, SPARSE, T_DEGREES, Generator, input_names
from regviz.data.truth import parse_truth
from regviz.gui.panels.formula_field import FormulaField
from regviz.gui.widgets.basics import configured, plain_label
from regviz.gui.widgets.choices import Choice
from regviz.gui.widgets.section import Section
from regviz.gui.widgets.slider import Scale, Slider, read_number, whole_numbers

_KINDS = [("gaussian", "Gaussian"), ("laplace", "Laplace"), ("t", f"t, {T_DEGREES} df")]


class GeneratorControls:
    def __init__(self, section: Section) -> None:
        self._controls, add = section.controls, section.add
        self._section = section
        add("truth", "truth", _TrueFunction(), "A formula in x, such as exp(-x)*sin(5*x).")
        ends = add("low", "x from", _Range(), "Where x is drawn.", bind=False)
        ends.changed.connect(section.edited)
        ends.mistyped.connect(partial(section.show_problem, fields=["low"]))
        add(
            "n",
            "n",
            Slider("n", Scale(2, 100_000, None, whole=True)),
            "Training rows. Raising it adds points and keeps the old ones.",
        )
        add("p", "p", Slider("p", Scale(1, 1000, None, whole=True)), "How many inputs there are.")
        add("k", "k", Slider("k", whole_numbers(0, 100)), "How many of the inputs truly matter.")
        add(
            "correlation",
            "correlation",
            Slider("correlation", Scale(0, 0.99, 0.01)),
            "Between every pair of inputs.",
        )
        add(
            "noise",
            "noise",
            Slider("noise", Scale(0, 1, 0.01)),
            "The standard deviation of the noise added to the true values.",
        )
        add(
            "noise_kind",
            "kind",
            Choice(_KINDS),
            "The distribution of the noise. Laplace and t have the same SD, and heavier tails.",
            folded=True,
        )
        add(
            "outliers",
            "outliers",
            Slider("outliers", Scale(0, 0.5, 0.01)),
            "The share of the rows that are moved up or down by 6 to 10 SDs of the noise.",
            folded=True,
        )
        seed = _Seed()
        add("resample", "", seed.another, "Draw other points from the same truth.", bind=False)
        add("seed", "seed", seed, "Each seed is another sample from the same truth.", folded=True)

    def show(self, source: Generator, truth_spread: float | None) -> list[str]:
        controls = self._controls
        controls["k"].set_scale(whole_numbers(0, min(source.p, 100)))
        controls["noise"].set_scale(_noise_scale(source, truth_spread))
        controls["truth"].show_source(source)
        controls["low"].show_ends(source.low, source.high)
        if source.name == CUSTOM or source.outliers or source.noise_kind != "gaussian":
            self._section.reveal(("noise_kind", "outliers"))
        fields = [*source.controls, "seed"] if source.controls else []
        for field in fields:
            if field not in ("truth", "low", "high"):
                controls[field].show_value(getattr(source, field))
        return [*fields, "resample"] if fields else []


def _noise_scale(source: Generator, truth_spread: float | None) -> Scale:
    """For a function of any size, up to about half of its range."""
    if source.name == SPARSE:
        return Scale(0, 30, 0.25)
    if source.name != CUSTOM or not truth_spread or not 1e-100 < truth_spread < 1e100:
        return Scale(0, 1, 0.01)
    step = 10.0 ** math.floor(math.log10(truth_spread / 100))
    return Scale(0, step * math.ceil(truth_spread / step / 2), step)


class _TrueFunction(QWidget):
    changed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._text, self._input, self._may_be_empty = "", "x", False
        self.field = configured(FormulaField(), accessibleName="true function")
        self.hint = configured(plain_label(name="muted", wrap=True), visible=False)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.field)
        column.addWidget(self.hint)
        self.setFocusProxy(self.field)
        self.field.textChanged.connect(self._check)
        self.field.editingFinished.connect(self._submit)

    def show_source(self, source: Generator) -> None:
        fitted = source.fitted_curve
        self._input, self._may_be_empty = input_names(source)[0], fitted is not None
        self.field.setPlaceholderText(f"the fit to {fitted.source}" if fitted else "")
        if source.truth != self._text or not self.field.hasFocus():
            self._text = source.truth
            self.field.setText(source.truth)
            self.field.setCursorPosition(0)
            self._check()

    def _check(self) -> None:
        text, mistake = self.field.text(), None
        try:
            if text != self._text and (text.strip() or not self._may_be_empty):
                parse_truth(text, self._input)
        except FormulaError as error:
            mistake = error
        self.hint.setText(self.field.mark(mistake))
        self.hint.setVisible(mistake is not None)
        self.updateGeometry()

    def _submit(self) -> None:
        if self.field.mistake is None and self.field.text() != self._text:
            self.changed.emit(self.field.text().strip())


class _Range(QWidget):
    changed = Signal(object)
    """Both ends, by their fields."""
    mistyped = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._ends = {"low": 0.0, "high": 1.0}
        self.low, self.high = QLineEdit(), QLineEdit()
        self._lines = {"low": self.low, "high": self.high}
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for name, line in self._lines.items():
            configured(line, accessibleName=f"{name} end of x", minimumWidth=40)
            line.editingFinished.connect(partial(self._submit, name))
            row.addWidget(line, 1)
        row.insertWidget(1, plain_label("to"))

    def show_ends(self, low: float, high: float) -> None:
        self._ends = {"low": low, "high": high}
        for name, line in self._lines.items():
            if not line.isModified():
                line.setText(f"{self._ends[name]:.6g}")
                line.setCursorPosition(0)

    def _submit(self, name: str) -> None:
        line = self._lines[name]
        if not line.isModified():
            return
        text = line.text().strip()
        line.setText(f"{self._ends[name]:.6g}")
        if (value := read_number(text)) is None:
            self.mistyped.emit(f"The {name} end must be a number, not “{text}”.")
        else:
            self.changed.emit(self._ends | {name: value})


class _Seed(QWidget):
    changed = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.box = configured(
            QSpinBox(maximum=999_999), keyboardTracking=False, accessibleName="seed"
        )
        self.another = QPushButton("New sample")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.box)
        self.another.clicked.connect(self._next)
        self.box.valueChanged.connect(self.changed)

    def show_value(self, seed: int) -> None:
        if seed != self.box.value():
            self.box.blockSignals(True)
            self.box.setValue(min(seed, self.box.maximum()))
            self.box.blockSignals(False)

    def _next(self) -> None:
        self.box.setValue((self.box.value() + 1) % self.box.maximum())
