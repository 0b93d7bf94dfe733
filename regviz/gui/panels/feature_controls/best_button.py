"""The button beside a slider that lets cross-validation set it."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QToolButton

from regviz.gui.widgets.properties import configured


def best_button(knob: str, against: str, edit: Callable[[dict[str, Any]], None]) -> QToolButton:
    """`against` is the value of that setting which stands for the slider."""
    button = configured(
        QToolButton(),
        text="Best",
        objectName="segment",
        accessibleName=f"Best {knob}",
        toolTip=f"<p>Jump to the {knob} with the least cross-validated error.</p>",
    )
    button.setFixedWidth(button.fontMetrics().horizontalAdvance(button.text()) + 14)
    button.clicked.connect(lambda: edit({"rule": "min", "against": against}))
    return button
