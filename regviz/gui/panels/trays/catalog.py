"""The controls that belong to certain plots, in a tray above the page that shows them."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from regviz.figures.topics import NULL_SPACE_PLOTS, TOPICS
from regviz.gui.panels.plot_area.board import Board
from regviz.gui.panels.trays.held_inputs import HeldInputs
from regviz.gui.panels.trays.overturn import OverturnBar
from regviz.gui.panels.trays.pins import PinBar
from regviz.gui.panels.trays.theory import DescentBar, GeometryBar, PriorBar, WalkBar
from regviz.gui.state.document import Document
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.basics import vbox


class _Tray(NamedTuple):
    make: Callable[[Document, FrameScheduler], QWidget]
    plots: tuple[str, ...]
    topic: str | None = None
    """The topic that has this tray whichever plots it shows."""


_TRAYS = (
    _Tray(HeldInputs, ("profile",), "inputs"),
    _Tray(
        lambda document, _: PinBar(document),
        ("pinned-panels", "compare-errors", "compare"),
        "pinned",
    ),
    _Tray(OverturnBar, ("overturn",)),
    _Tray(WalkBar, NULL_SPACE_PLOTS),
    _Tray(GeometryBar, ("geometry",)),
    _Tray(PriorBar, TOPICS["prior"].plots),
    _Tray(DescentBar, TOPICS["descent"].plots),
)


class BoardWithTrays(QWidget):
    """Each tray is built when one of its plots is first shown."""

    def __init__(self, board: Board, document: Document, scheduler: FrameScheduler) -> None:
        super().__init__()
        self._board, self._document, self._scheduler = board, document, scheduler
        self._built: dict[_Tray, QWidget] = {}
        self._column = vbox((board, 1), on=self, spacing=6)
        board.arranged.connect(self._show_trays)
        self._show_trays()

    def _show_trays(self) -> None:
        board = self._board
        for tray in _TRAYS:
            is_own = tray.topic is not None and board.topic is TOPICS[tray.topic]
            is_needed = is_own or any(name in board.shown for name in tray.plots)
            if is_needed and tray not in self._built:
                self._built[tray] = tray.make(self._document, self._scheduler)
                self._column.insertWidget(self._column.count() - 1, self._built[tray])
            if tray in self._built:
                self._built[tray].setVisible(is_needed)
