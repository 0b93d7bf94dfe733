"""Where the data come from, and which rows and columns are used."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSpinBox, QToolButton, QWidget

from regviz.base.words import counted
from regviz.data.generators import BLANK, PAIR, SPARSE, Generator
from regviz.data.table import Table
from regviz.gui.engine.frames import Frame
from regviz.gui.widgets.choices import Choice
from regviz.gui.widgets.labels import plain_label
from regviz.gui.widgets.picker import Picker
from regviz.gui.widgets.properties import configured
from regviz.gui.widgets.section import Section
from regviz.gui.widgets.slider import Scale, Slider, whole_numbers
from regviz.gui.widgets.thumbnails import ThumbnailDelegate
from regviz.model.settings import Settings
from regviz.workflow.examples import EXAMPLES

_OPEN, _CURRENT, _FRACTION = ("open",), ("current",), ("fraction",)


class DataSection(Section):
    example_chosen = Signal(str)
    open_requested = Signal()

    def __init__(self) -> None:
        super().__init__("Data")
        self._source: object = None
        self._listed_for: object = None
        self._shown_for: object = None
        self._settings: Settings | None = None
        add = self.add
        source = add(
            "source", "", Choice(), "Generated data, an example, or your own file.", bind=False
        )
        source.changed.connect(self._source_chosen)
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
        target = add("target", "target", Choice(), "The column to predict.")
        inputs = add("inputs", "inputs", Picker("none"), "The columns to predict it from.")
        target.illustrate()
        self.thumbnails = {
            "target": ThumbnailDelegate(target.view()),
            "inputs": ThumbnailDelegate(inputs.list),
        }
        add(
            "rows",
            "",
            plain_label(name="muted", wrap=True),
            "Rows with a missing value in a column that is used are left out.",
            bind=False,
        )
        # In the heading, so that its coming does not push the other controls down.
        self.untouch = configured(QToolButton(self), text="Reset points", visible=False)
        self.untouch.setToolTip("<p>Put moved points back, and remove added ones.</p>")
        self.untouch.clicked.connect(lambda: self.edited.emit({"moved": (), "added": ()}))
        self.head.insertWidget(2, self.untouch)
        held = add(
            "split",
            "hold out",
            Choice(),
            "Rows kept from the fit to measure its test error. In a column, rows marked T, true, "
            "1 or train are trained on.",
            folded=True,
            bind=False,
        )
        held.changed.connect(self._hold_out)
        add(
            "test_fraction",
            "fraction",
            Slider("The test fraction", Scale(0.05, 0.9, 0.05)),
            "The share of rows held out.",
            folded=True,
        )
        add(
            "weights",
            "weights",
            Choice(),
            "A column that multiplies each row’s squared residual.",
            folded=True,
        )
        add(
            "weights_are",
            "they are",
            Choice([("precisions", "precisions, 1/σ²"), ("counts", "counts of repeats")]),
            "Precisions say how exact each row is, and only their ratios matter. Counts say how "
            "many observations each row stands for, so they make standard errors smaller.",
            folded=True,
        ).setPlaceholderText("choose their kind…")

    def show_state(self, settings: Settings, frame: Frame | None) -> None:
        shown_for = (settings.data, settings.features.inputs, frame and frame.fit.sample)
        if shown_for == self._shown_for:
            return
        self._shown_for = shown_for
        self._settings, data = settings, settings.data
        source = data.source
        identity = source.name if isinstance(source, Generator) else source
        if identity != self._source:
            self._source = identity
            self._list_sources(source)
        if isinstance(source, Generator):
            fields, others = self._show_generator(source), ["source"]
        else:
            fields, others = self._show_table(source, settings), ["source", "split", "rows"]
            if frame is not None:
                self.controls["rows"].setText(_row_counts(frame))
        for field in fields:
            self.controls[field].show_value(settings.value(field))
        self.untouch.setVisible(bool(data.moved or data.added))
        self.show_only([*fields, *others])

    def _show_generator(self, source: Generator) -> list[str]:
        """Returns the settings that apply to it."""
        controls, sparse = self.controls, source.name == SPARSE
        controls["source"].show_value(source.name)
        controls["k"].set_scale(whole_numbers(0, min(source.p, 100)))
        controls["noise"].set_scale(Scale(0, 30, 0.25) if sparse else Scale(0, 1, 0.01))
        own = {SPARSE: ["p", "k", "correlation"], PAIR: ["correlation"]}.get(source.name, [])
        return [] if source.name == BLANK else ["n", "noise", "seed", *own]

    def _show_table(self, table: Table, settings: Settings) -> list[str]:
        """Returns the settings that apply to it."""
        controls, data, inputs = self.controls, settings.data, settings.features.inputs
        fraction = data.test_fraction and not data.split
        controls["source"].show_value(_CURRENT)
        controls["split"].show_value(_FRACTION if fraction else data.split)
        if (data.target, table) != self._listed_for:
            self._listed_for = (data.target, table)
            usable = (c.name for c in table.columns if c.kind != "text" or c.name in inputs)
            controls["inputs"].names = [name for name in usable if name != data.target]
        fields = ["target", "inputs", "weights", *(["weights_are"] if data.weights else [])]
        return [*fields, "test_fraction"] if fraction else fields

    def _list_sources(self, source: Table | Generator) -> None:
        own = [(_CURRENT, source.name), (None, "")] if isinstance(source, Table) else []
        examples = [(name, example.title) for name, example in EXAMPLES.items()]
        examples.insert(sum(not example.credit for example in EXAMPLES.values()), ("", ""))
        self.controls["source"].set_options([*own, *examples, (None, ""), (_OPEN, "Open a file…")])
        if isinstance(source, Table):
            numbers = [(c.name, c.name) for c in source.columns if c.kind in ("number", "date")]
            marks = [
                (c.name, f"by {c.name}") for c in source.columns if c.kind in ("number", "category")
            ]
            self.controls["target"].set_options(numbers)
            self.controls["weights"].set_options([(None, "none"), *numbers])
            self.controls["split"].set_options(
                [(None, "nothing"), (_FRACTION, "a random fraction"), *marks]
            )

    def _source_chosen(self, value: Any) -> None:
        if self._settings is not None:
            self._shown_for = None
            self.show_state(self._settings, None)
        if value == _OPEN:
            self.open_requested.emit()
        elif value != _CURRENT:
            self.example_chosen.emit(value)

    def _hold_out(self, value: Any) -> None:
        fraction = value == _FRACTION
        self.edited.emit({"split": None if fraction else value, "test_fraction": 0.25 * fraction})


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


def _row_counts(frame: Frame) -> str:
    sample = frame.fit.sample
    others = {
        "held out": sample.test_count,
        "dropped (missing)": sample.dropped,
        "excluded": len(sample.data.excluded),
    }
    parts = [f"{count:,} {fate}" for fate, count in others.items() if count]
    return ", ".join([f"{counted(sample.train_count, 'row')} fitted", *parts])
