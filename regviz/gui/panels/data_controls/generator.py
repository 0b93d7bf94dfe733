"""The controls of generated data."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSpinBox, QWidget

from regviz.data.generators import BLANK, PAIR, SPARSE, Generator
from regviz.gui.widgets.properties import configured
from regviz.gui.widgets.section import Section
from regviz.gui.widgets.slider import Scale, Slider, whole_numbers


class GeneratorControls:
    def __init__(self, section: Section) -> None:
        self._controls, add = section.controls, section.add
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
        add("seed", "seed", _Seed(), "Each seed is another sample from the same truth.")

    def show(self, source: Generator) -> list[str]:
        controls, sparse = self._controls, source.name == SPARSE
        controls["k"].set_scale(whole_numbers(0, min(source.p, 100)))
        controls["noise"].set_scale(Scale(0, 30, 0.25) if sparse else Scale(0, 1, 0.01))
        own = {SPARSE: ["p", "k", "correlation"], PAIR: ["correlation"]}.get(source.name, [])
        fields = [] if source.name == BLANK else ["n", "noise", "seed", *own]
        for field in fields:
            controls[field].show_value(getattr(source, field))
        return fields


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
        row.addWidget(self.another, 1)
        self.another.clicked.connect(self._next)
        self.box.valueChanged.connect(self.changed)

    def show_value(self, seed: int) -> None:
        if seed != self.box.value():
            self.box.blockSignals(True)
            self.box.setValue(min(seed, self.box.maximum()))
            self.box.blockSignals(False)

    def _next(self) -> None:
        self.box.setValue((self.box.value() + 1) % self.box.maximum())
