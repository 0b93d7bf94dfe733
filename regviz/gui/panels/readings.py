"""The lines of the strip that change in every frame of a drag."""

import html

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QEnterEvent, QFont, QPainter, QPaintEvent

from regviz.figures.core.summary import Reading, Summary
from regviz.figures.core.theme import LIGHT
from regviz.gui.style import colours
from regviz.gui.widgets.labels import ElidedLabel
from regviz.gui.widgets.opacity import keep_opaque
from regviz.gui.widgets.static_text import StaticTexts

_VERDICT = (
    "df is the effective degrees of freedom. “Optimal” says that the solver has minimised the "
    "objective, and not that the model suits the data."
)


class OpaqueLabel(ElidedLabel):
    """It paints its own background, because the card and the window behind it are slow to paint."""

    def __init__(self) -> None:
        super().__init__()
        self.theme = LIGHT

    def paintEvent(self, event: QPaintEvent) -> None:
        keep_opaque(self)
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(self.theme.paper))
            self.write(painter)


class Readings(OpaqueLabel):
    """Each number has a slot of its own, so that the rest hold still while it changes."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("readings")
        self.dimmed = False
        self.summary: Summary | None = None
        self._take_font()

    def show_summary(self, summary: Summary) -> None:
        self.summary = summary
        readings = [f"{name} {value}" for name, value, _ in summary.readings]
        readings.insert(summary.errors, summary.objective)
        self.set_text(", ".join([*readings, f"solver: {summary.verdict}"]))

    def enterEvent(self, event: QEnterEvent) -> None:
        parts = self.text, self.summary.explanation if self.summary else "", _VERDICT
        self.setToolTip("".join(f"<p>{html.escape(part)}</p>" for part in parts))

    def write(self, painter: QPainter) -> None:
        if (summary := self.summary) is None:
            return
        if self.font() != self._plain.font:
            self._take_font()
        plain, strong, theme = self._plain, self._strong, self.theme
        baseline, digit = (self.height() + plain.metrics.capHeight()) / 2, strong("0")[1]
        verdict = summary.verdict and f"solver: {summary.verdict}"
        end = self.width() - (plain if summary.optimal else strong)(verdict)[1]
        names, values = list[tuple[float, str]](), list[tuple[float, str, str]]()
        if summary.optimal:
            names.append((end, verdict))
        else:
            values.append((end, verdict, colours(theme)["alarm"]))
        x, readings = 0.0, list(summary.readings)
        readings.insert(summary.errors, Reading("", summary.objective))
        for index, (name, value, ink) in enumerate(readings):
            gap = plain(f"{name} ")[1] if name else 0
            slot = 6.4 if index < summary.errors else 2 if name else 12 + 9 * value.count("+")
            width = max(strong.metrics.horizontalAdvance(value), slot * digit)
            if x + gap + width > end - digit:
                break
            names.append((x, f"{name} "))
            values.append((x + gap, value, theme.inks[ink] if ink else theme.text))
            x += gap + width + 1.8 * digit
        painter.setOpacity(0.4 if self.dimmed else 1)
        painter.setPen(QColor(theme.muted))
        top = baseline - plain.metrics.ascent()
        for x, name in names:
            painter.drawStaticText(QPointF(x, top), plain(name)[0])
        painter.setFont(strong.font)
        for x, value, colour in values:
            painter.setPen(QColor(colour))
            painter.drawText(QPointF(x, baseline), value)

    def _take_font(self) -> None:
        bold = QFont(self.font())
        bold.setWeight(QFont.Weight.DemiBold)
        self._plain, self._strong = StaticTexts(QFont(self.font())), StaticTexts(bold)
