"""Choosing the one or two sliders of a live page."""

from collections.abc import Mapping

from PySide6.QtWidgets import QFormLayout, QWidget

from regviz.export.live.sliders import plots_beside
from regviz.figures.core.styles import Swept
from regviz.gui.dialogs.dialog import ACTION, CANCEL, Dialog
from regviz.gui.widgets.basics import Remark, plain_label
from regviz.gui.widgets.choices import Choice

_ABOUT = (
    "One HTML file with the plots of this page. It opens in a browser, also on a phone, and "
    "needs no network. It holds the points that the plots draw, and no other rows or columns."
)


class LivePageDialog(Dialog):
    def __init__(
        self, offered: Mapping[Swept, str], plots: tuple[str, ...], parent: QWidget
    ) -> None:
        super().__init__("Export a Live Page", parent)
        self._plots = plots
        sliders = list(offered.items())
        self.first, self.second = Choice(sliders), Choice([(None, "none"), *sliders])
        usual = [what for what in offered if what != "power"]
        self.second.show_value(usual[1] if len(usual) > 1 else None)
        self.summary, self.problem = plain_label(name="muted"), Remark("problem")
        buttons = self.make_buttons(CANCEL)
        self.save = buttons.addButton("Export…", ACTION)
        self.save.setDefault(True)
        form = QFormLayout(self)
        form.addRow(plain_label(_ABOUT, wrap=True))
        for label, choice in (("Slider", self.first), ("Second slider", self.second)):
            choice.setAccessibleName(label)
            form.addRow(label, choice)
        form.setRowVisible(self.second, len(offered) > 1)
        for row in (self.summary, self.problem, buttons):
            form.addRow(row)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("n" * 56))
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))

    @property
    def chosen(self) -> list[Swept]:
        return list(dict.fromkeys(filter(None, (self.first.value, self.second.value))))

    def show_frames(self, count: int) -> None:
        self.show_problem("")
        is_same = plots_beside(self._plots, self.chosen) == self._plots
        swap = "" if is_same else " “Loss and noise” takes the place of Error."
        self.summary.setText(f"{count:,} frames.{swap}")

    def show_problem(self, problem: object) -> None:
        self.summary.clear()
        self.problem.show_text(str(problem))
        self.save.setEnabled(not problem)
