"""Widgets that paint all their own pixels, which spares painting whatever lies behind them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

_OPAQUE = Qt.WidgetAttribute.WA_OpaquePaintEvent


def keep_opaque(widget: QWidget) -> None:
    """Call this in each paint, since the window may have moved to another screen.

    At a scale such as 125%, Qt would leave a line of pixels at the widget's edge unpainted.
    """
    is_whole = widget.devicePixelRatioF().is_integer()
    if is_whole != widget.testAttribute(_OPAQUE):
        widget.setAttribute(_OPAQUE, is_whole)
        if not is_whole:
            widget.window().update()
