"""The loss, its slider, and its column of trials or exposure."""

from functools import partial

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from regviz.gui.engine.frames import Frame
from regviz.gui.panels.section import Section, State
from regviz.gui.widgets.basics import STRETCH, hbox, plain_label, tool_button
from regviz.gui.widgets.choices import Choice, Options
from regviz.gui.widgets.slider import Scale, Slider
from regviz.model.losses.catalog import LOSSES
from regviz.workflow.loss_offers import Offers, size_field

_SIZES = {
    "trials": ("out of", "The column of trials. The target counts the successes among them."),
    "exposure": ("per", "The column of time or size that each count was taken over."),
}


class _WithIdeas(QStyledItemDelegate):
    """It writes each entry of a list on two lines: its text, and its tip."""

    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        option.text += f"\N{LINE SEPARATOR}    {index.data(Qt.ItemDataRole.ToolTipRole)}"

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return super().sizeHint(option, index) + QSize(0, 8)


class _LossChoice(Choice):
    def __init__(self) -> None:
        super().__init__()
        self.setItemDelegate(_WithIdeas(self))

    def showPopup(self) -> None:
        """The type is larger in a lesson, so the list is measured each time."""
        ideas = (f"      {loss.idea}" for loss in LOSSES.values())
        self.least_list_width = max(map(self.fontMetrics().horizontalAdvance, ideas)) + 30
        super().showPopup()


class LossSection(Section):
    """The list stands in the heading, so squared error takes only one line."""

    def __init__(self) -> None:
        super().__init__("Loss")
        self._offers: Offers = {}
        self._choice = self.controls["loss"] = _LossChoice()
        self._choice.setAccessibleName("loss")
        self._choice.changed.connect(self._choose)
        self.aside.hide()
        self.head.insertWidget(1, self._choice, 1)
        for field, (label, tip) in _SIZES.items():
            when, choices = partial(self._has_sizes, field), partial(self._sizes, field)
            self.declare(field, label, Choice(), tip, when=when, choices=choices)
        self.usual = tool_button("Usual", objectName="segment", accessibleName="usual δ")
        self.usual.setToolTip("<p>Set δ from the spread of the residuals again.</p>")
        self.usual.setMinimumWidth(self.fontMetrics().horizontalAdvance(self.usual.text()) + 20)
        self.usual.clicked.connect(lambda: self.edited.emit({"threshold": None}))
        threshold = Slider("δ", Scale(0.01, 100, None))
        threshold.lengthen(plain_label("δ", "field"), self.usual)
        tip = "Residuals larger than δ count for less. It is in the units of the target."
        self.declare(
            "threshold", "", threshold, tip, when=_knob_is("threshold"), show=self._show_threshold
        )
        self._ends = plain_label(name="muted"), plain_label(name="muted")
        hbox(self._ends[0], STRETCH, self._ends[1], on=(ends := QWidget()))
        tip = "The two ends of the slider for δ."
        self.declare("threshold_ends", "", ends, tip, when=_knob_is("threshold"), bind=False)
        quantile = Slider("τ", Scale(0.01, 0.99, 0.01))
        self.below = plain_label("τ", "field")
        tip = "Pin the curves for 10, 25, 50, 75 and 90%. They follow later changes of the model."
        self.fan = tool_button("Fan", tip, objectName="segment", checkable=True)
        self.fan.setMinimumWidth(self.fontMetrics().horizontalAdvance(self.fan.text()) + 20)
        self.fan.clicked.connect(lambda is_on: self.edited.emit({"fan": is_on}))
        quantile.lengthen(self.below, self.fan)
        tip = "The curve has about this share of the rows below it. At 0.5 it is the median."
        self.declare(
            "quantile", "", quantile, tip, when=_knob_is("quantile"), show=self._show_quantile
        )
        self.show_only(["loss"])

    def follow(self, state: State, frame: Frame | None) -> None:
        if state.readouts.losses != self._offers:
            self._offers, self._listed_for = state.readouts.losses, None
        names = [name for name in LOSSES if name in self._offers or name == state.data.loss]
        if self._choice.set_options([(name, LOSSES[name].title) for name in names]):
            for index, name in enumerate(names):
                self._choice.setItemData(index, LOSSES[name].idea, Qt.ItemDataRole.ToolTipRole)
        self._choice.show_value(state.data.loss)
        self._choice.setToolTip(f"<p>{LOSSES[state.data.loss].idea}</p>")
        super().follow(state, frame)

    def _choose(self, name: str) -> None:
        """A target that needs a column of sizes under this loss gets the likeliest."""
        field, sizes = size_field(name), self._offers.get(name, (None,))
        self.edited.emit({"loss": name} | ({field: sizes[0]} if field and sizes[0] else {}))

    def _sizes(self, field: str, state: State) -> Options:
        loss = state.data.loss
        offered = self._offers.get(loss, ()) if size_field(loss) == field else ()
        names = dict.fromkeys([*offered, state.settings.value(field)])
        return [(name, name or "none") for name in names]

    def _has_sizes(self, field: str, state: State) -> bool:
        """A target of yes or no has one trial in each row, so it is not asked for a column."""
        sizes = (
            self._offers.get(state.data.loss, ()) if size_field(state.data.loss) == field else ()
        )
        is_complete = field == "trials" and None in sizes
        return bool(state.settings.value(field) or (any(sizes) and not is_complete))

    def _show_threshold(self, state: State) -> None:
        slider = self.controls["threshold"]
        if deltas := state.readouts.knob_range:
            slider.set_scale(Scale(deltas.low, deltas.high, None, closed=True))
            self._ends[0].setText(f"← {deltas.ends[0]}")
            self._ends[1].setText(f"{deltas.ends[1]} →")
        slider.show_value(state.data.threshold or state.fitted.data.threshold)

    def _show_quantile(self, state: State) -> None:
        self.controls["quantile"].show_value(state.data.quantile)
        self.fan.setChecked(state.settings.fan)
        share = state.readouts.share_below
        self.below.setText("τ" if share is None else f"τ   {share:.0%} below")


def _knob_is(field: str) -> partial[bool]:
    return partial(_has_knob, field)


def _has_knob(field: str, state: State) -> bool:
    return LOSSES[state.data.loss].knob == field
