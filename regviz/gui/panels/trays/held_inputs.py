"""Sliders for the values at which the other inputs are held."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QWidget

from regviz.features.indicators import Indicators
from regviz.features.spec import Span
from regviz.figures.core.axes import shorten
from regviz.gui.state.document import Document
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.basics import plain_label
from regviz.gui.widgets.choices import Choice
from regviz.gui.widgets.slider import Scale, Slider
from regviz.model.rows.sample import Sample

_MOST = 48
_ACROSS = 3
# Dozens of sliders made at once would stall the window, so each turn makes this many.
_AT_A_TIME = 9


class HeldInputs(QScrollArea):
    def __init__(self, document: Document, scheduler: FrameScheduler) -> None:
        super().__init__(widgetResizable=True)
        self._document, self._scheduler = document, scheduler
        self._built_for: object = None
        self._unbuilt: Iterator[tuple[str, Span | Indicators]] = iter(())
        self._grid: QGridLayout
        self._next_turn = QTimer(self, singleShot=True, interval=10)
        self._next_turn.timeout.connect(self._show)
        self.controls: dict[str, Slider | Choice] = {}
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(0)
        scheduler.arrived.connect(self._show)

    def _show(self) -> None:
        frame = self._scheduler.frame
        if frame is None or not frame.held or self._document.dragging or not self.isVisible():
            return
        sample, along = frame.fit.sample, frame.request.look.input
        if (sample.inputs, sample.data.by) != self._built_for:
            self._start_over(sample)
        if batch := list(islice(self._unbuilt, _AT_A_TIME)):
            for name, described in batch:
                self._add(name, described)
            tallest = 8 * self.fontMetrics().height() if len(self.controls) > 1 else 0
            self.setFixedHeight(min(self._grid.sizeHint().height(), tallest))
            self._next_turn.start()
        if along not in sample.columns:
            along = next(iter(sample.columns))
        for name, control in self.controls.items():
            control.show_value(frame.held[name])
            control.setEnabled(name != along)

    def _start_over(self, sample: Sample) -> None:
        self._built_for, self.controls = (sample.inputs, sample.data.by), {}
        # A group is chosen on the plots.
        inputs = (item for item in sample.inputs.items() if item[0] != sample.data.by)
        self._unbuilt = islice(inputs, _MOST)
        body = QWidget()
        body.setObjectName("sidebar")
        self._grid = QGridLayout(body)
        self._grid.setContentsMargins(4, 0, 4, 0)
        words = "Hold the other inputs at these values."
        if (rest := len(sample.inputs) - _MOST) > 0:
            words += f" The other {rest:,} stay at their means."
        self._grid.addWidget(plain_label(words, "muted"), 0, 0, 1, 2 * _ACROSS)
        for column in range(_ACROSS):
            self._grid.setColumnStretch(2 * column + 1, 1)
        self.setWidget(body)

    def _add(self, name: str, described: Span | Indicators) -> None:
        control: Slider | Choice
        if isinstance(described, Indicators):
            control = Choice(list(zip(described.codes, described.levels, strict=True)))
        else:
            step = 10 ** math.floor(math.log10(described.length / 50))
            control = Slider(name, Scale(described.low, described.high, step))
            control.dragging.connect(self._document.set_dragging)
            control.mistyped.connect(self._document.refuse)
        control.setAccessibleName(name)
        control.changed.connect(partial(self._hold, name))
        row, column = divmod(len(self.controls), _ACROSS)
        self.controls[name] = control
        label = plain_label(shorten(name))
        label.setIndent(10 if column else 0)
        for offset, widget in enumerate((label, control)):
            self._grid.addWidget(widget, row + 1, 2 * column + offset)
            widget.show()

    def _hold(self, name: str, value: float) -> None:
        held = dict(self._document.look.held) | {name: float(value)}
        self._document.set_look(held=tuple(held.items()))
