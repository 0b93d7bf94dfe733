"""The slider for the power of the target, with buttons for its usual stops."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from regviz.gui.panels.section import Section
from regviz.gui.widgets.basics import configured, hbox, tool_button
from regviz.gui.widgets.slider import Scale, Slider
from regviz.model.likelihood.box_cox import GREATEST_POWER, LEAST_POWER

_STOPS: dict[float | str, str] = {-1.0: "reciprocal", 0.0: "log", 0.5: "root", 1.0: "none"}
_SHORT = _STOPS | {-1.0: "1/y", 1.0: "Transform…"}
_TIP = (
    "Fit (y^P − 1)/P in place of the target y, or log y at P = 0. A lower power evens out "
    "residuals that grow with the target. Curves and predictions stay in the target’s own units."
)


class PowerControls:
    """`opener` names the power, and shows the other controls while it is down."""

    def __init__(self, section: Section, opener: QToolButton) -> None:
        self._section, self._power = section, 1.0
        self.opener = configured(opener, text=_SHORT[1.0], checkable=True, objectName="power")
        opener.setAccessibleName("Transform the target")
        opener.setToolTip("<p>Transform the target: its log, its root or another power.</p>")
        opener.clicked.connect(self._open)
        scale = Scale(LEAST_POWER, GREATEST_POWER, 0.05)
        self._slider = Slider("The power", scale)
        # The setting may be "best", so `follow` shows the value, once it is a number.
        section.declare(
            "power", "power", self._slider, _TIP, when=self._is_open, show=lambda _: None
        )
        holder = QWidget()
        row = hbox(on=holder, spacing=3)
        self.stops: dict[float | str, QToolButton] = {}
        for power, text in (_STOPS | {"best": "Best"}).items():
            button = self.stops[power] = tool_button(text, objectName="segment")
            button.setCheckable(power != "best")
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.clicked.connect(partial(self._stop_at, power))
            row.addWidget(button, holder.fontMetrics().horizontalAdvance(text) + 14)
        self.stops["best"].setToolTip("<p>Jump to the power of greatest likelihood.</p>")
        section.declare("power_stops", "", holder, _TIP, when=self._is_open, bind=False)

    def follow(self, power: float | str) -> None:
        if not isinstance(power, str):
            if self._power == 1 != power:
                self.opener.setChecked(True)
            self._power = power
            self._slider.show_value(power)
            self.opener.setText(_SHORT.get(power, "power"))
        self._show_stop()

    def close(self) -> None:
        self._power = 1.0
        self.opener.setChecked(False)

    def _is_open(self, _: object) -> bool:
        return self.opener.isChecked()

    def _open(self) -> None:
        for field in ("power", "power_stops"):
            self._section.show_row(field, self.opener.isChecked())

    def _show_stop(self) -> None:
        for power, button in self.stops.items():
            button.setChecked(power == self._power)

    def _stop_at(self, power: float | str, *_: object) -> None:
        self._show_stop()
        self._section.edited.emit({"power": power})
