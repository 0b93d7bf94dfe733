"""The controls of generated data."""

import math
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QPushButton, QSpinBox, QWidget

from regviz.data.formula_parser import FormulaError
from regviz.data.generators import CUSTOM, SPARSE, T_DEGREES, input_names
from regviz.data.truth import parse_truth
from regviz.gui.panels.formula_field import FormulaField
from regviz.gui.panels.section import Section, State
from regviz.gui.widgets.basics import Remark, configured, hbox, plain_label, vbox
from regviz.gui.widgets.choices import Choice
from regviz.gui.widgets.slider import Scale, Slider, read_number, whole_numbers

_KINDS = [("gaussian", "Gaussian"), ("laplace", "Laplace"), ("t", f"t, {T_DEGREES} df")]


def declare_generator(section: Section) -> None:
    def add(field: str, label: str, control: QWidget, tip: str, **rules: Any) -> None:
        """Unless it is told otherwise, a control appears if the generator names its field."""
        rules.setdefault("when", lambda s: s.generator and field in s.generator.controls)
        section.declare(field, label, control, tip, **rules)

    def slide(field: str, scale: Scale, tip: str, **rules: Any) -> None:
        add(field, field, Slider(field, scale), tip, **rules)

    def rescale(field: str, scale: Scale, state: State) -> None:
        section.controls[field].set_scale(scale)
        section.controls[field].show_value(state.settings.value(field))

    truth, ends, seed = _TrueFunction(), _Range(), _Seed()
    add("truth", "truth", truth, "A formula in x, such as exp(-x)*sin(5*x).", show=truth.follow)
    add("low", "x from", ends, "Where x is drawn.", show=ends.follow, bind=False)
    ends.changed.connect(section.edited)
    ends.mistyped.connect(partial(section.show_problem, fields=["low"]))
    tip = "Training rows. Raising it adds points and keeps the old ones."
    slide("n", Scale(2, 100_000, None, whole=True), tip)
    slide("p", Scale(1, 1000, None, whole=True), "How many inputs there are.")
    slide(
        "k",
        whole_numbers(0, 100),
        "How many of the inputs truly matter.",
        show=lambda s: rescale("k", whole_numbers(0, min(s.settings.value("p"), 100)), s),
    )
    slide("correlation", Scale(0, 0.99, 0.01), "Between every pair of inputs.")
    tip = "The standard deviation of the noise added to the true values."
    slide("noise", Scale(0, 1, 0.01), tip, show=lambda s: rescale("noise", _noise_scale(s), s))
    tip = "The distribution of the noise. Laplace and t have the same SD, and heavier tails."
    add("noise_kind", "kind", Choice(_KINDS), tip, folded=True, in_use=_has_own_noise)
    tip = "The share of the rows that are moved up or down by 6 to 10 SDs of the noise."
    slide("outliers", Scale(0, 0.5, 0.01), tip, folded=True, in_use=_has_own_noise)
    tip = "Draw other points from the same truth."
    add("resample", "", seed.another, tip, when=_is_random, bind=False)
    tip = "Each seed is another sample from the same truth."
    add("seed", "seed", seed, tip, when=_is_random, folded=True)


def _is_random(state: State) -> bool:
    return bool(state.generator and state.generator.controls)


def _has_own_noise(state: State) -> bool:
    if (source := state.generator) is None:
        return False
    return source.name == CUSTOM or bool(source.outliers) or source.noise_kind != "gaussian"


def _noise_scale(state: State) -> Scale:
    """Return a scale that suits a function of any size: up to about half of its range."""
    source, truth_spread = state.data.source, state.readouts.truth_spread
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
        self.hint = Remark()
        self._shown_for: object = None
        vbox(self.field, self.hint, on=self)
        self.setFocusProxy(self.field)
        self.field.textChanged.connect(self._check)
        self.field.editingFinished.connect(self._submit)

    def follow(self, state: State) -> None:
        shown_for = state.data, state.fit and state.fit.sample
        if (source := state.generator) is None or shown_for == self._shown_for:
            return
        self._shown_for = shown_for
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
        self.hint.show_text(self.field.mark(mistake))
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
        for name, line in self._lines.items():
            configured(line, accessibleName=f"{name} end of x", minimumWidth=40)
            line.editingFinished.connect(partial(self._submit, name))
        hbox((self.low, 1), plain_label("to"), (self.high, 1), on=self)

    def follow(self, state: State) -> None:
        self._ends = {name: state.settings.value(name) for name in self._lines}
        for name, line in self._lines.items():
            if not line.isModified() and line.text() != (text := f"{self._ends[name]:.6g}"):
                line.setText(text)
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
        hbox(self.box, on=self)
        self.another.clicked.connect(self._next)
        self.box.valueChanged.connect(self.changed)

    def show_value(self, seed: int) -> None:
        if seed != self.box.value():
            with QSignalBlocker(self.box):
                self.box.setValue(min(seed, self.box.maximum()))

    def _next(self) -> None:
        self.box.setValue((self.box.value() + 1) % self.box.maximum())
