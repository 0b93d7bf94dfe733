"""A slider from too simple to too flexible, with a button that lets cross-validation set it."""

from collections.abc import Callable
from typing import Any

from regviz.gui.widgets.basics import plain_label, tool_button
from regviz.gui.widgets.slider import Scale, Slider


class MainSlider(Slider):
    """`against` is the value of that setting which stands for this slider."""

    def __init__(
        self, label: str, scale: Scale, against: str, edit: Callable[[dict[str, Any]], None]
    ) -> None:
        super().__init__(label if label == "λ" else f"The {label}", scale)
        self.setAccessibleName(label)
        self.label = plain_label(label, "field")
        tip = "Jump to the least cross-validated error."
        self.best = tool_button("Best", tip, objectName="segment", accessibleName=f"Best {label}")
        self.best.setFixedWidth(self.fontMetrics().horizontalAdvance(self.best.text()) + 20)
        self.best.clicked.connect(lambda: edit({"rule": "min", "against": against}))
        self.lengthen(self.label, self.best)
