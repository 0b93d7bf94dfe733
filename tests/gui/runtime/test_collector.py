"""The cycle collector, which the window runs from a timer."""

import gc
import weakref

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from regviz.gui.runtime.process import Collector


class Cycle:
    def __init__(self):
        self.itself = self


def test_old_garbage_is_collected_after_a_drag_and_not_during_it(qtbot):
    qtbot.addWidget(widget := QWidget())
    widget.show()
    collector, cycle = Collector(widget, own_process=False), Cycle()
    qtbot.mousePress(widget.windowHandle(), Qt.MouseButton.LeftButton)
    for _ in range(gc.get_threshold()[2] + 1):
        gc.collect(1)
    garbage, cycle = weakref.ref(cycle), None
    collector.collect()
    is_kept = garbage() is not None
    qtbot.mouseRelease(widget.windowHandle(), Qt.MouseButton.LeftButton)
    collector.collect()
    assert is_kept and garbage() is None
