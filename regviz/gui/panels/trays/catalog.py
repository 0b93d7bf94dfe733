"""The controls that belong to one topic, in a tray beside its plots."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from regviz.gui.panels.trays.held_inputs import HeldInputs
from regviz.gui.panels.trays.pins import PinBar
from regviz.gui.panels.trays.theory import DescentBar, GeometryBar, PriorBar, WalkBar
from regviz.gui.state.document import Document
from regviz.gui.state.scheduler import FrameScheduler

TRAYS: dict[str, Callable[[Document, FrameScheduler], QWidget]] = {
    "inputs": HeldInputs,
    "pinned": lambda document, _: PinBar(document),
    "null-space": WalkBar,
    "geometry": GeometryBar,
    "prior": PriorBar,
    "posterior": partial(PriorBar, with_effect=False),
    "descent": DescentBar,
}


def with_tray(board: QWidget, tray: QWidget) -> QWidget:
    whole = QWidget()
    column = QVBoxLayout(whole)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(6)
    column.addWidget(tray)
    column.addWidget(board, 1)
    return whole
