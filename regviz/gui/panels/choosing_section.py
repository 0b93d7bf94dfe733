"""Cross-validation, and buttons that jump to what it recommends."""

from functools import partial

from PySide6.QtWidgets import QWidget

from regviz.analysis.selection.curves import studied_knob
from regviz.data.table import Table
from regviz.features.bases.catalog import size_of
from regviz.gui.engine.frames import Frame
from regviz.gui.panels.section import Section
from regviz.gui.widgets.basics import hbox, push_button, vbox
from regviz.gui.widgets.choices import Choice
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Settings

_RULES = {
    "min": ("Least error", "Jump to the lowest cross-validated error."),
    "1se": (
        "Simplest good fit (1 SE)",
        "Jump to the simplest fit within one standard error of the lowest.",
    ),
    "aic": ("Least AIC", "Jump to the lowest Akaike information criterion."),
    "bic": (
        "Least BIC",
        "Jump to the lowest Bayesian information criterion, which prefers fewer terms.",
    ),
}


class ChoosingSection(Section):
    def __init__(self) -> None:
        super().__init__("Choose")
        self._listed_for: object = None
        self._shown_for: object = None
        self.buttons = {rule: push_button(text, tip) for rule, (text, tip) in _RULES.items()}
        for rule, button in self.buttons.items():
            button.clicked.connect(partial(self._jump, rule))
        for field, rules in (("validated", ("min", "1se")), ("criteria", ("aic", "bic"))):
            lay_out = vbox if field == "validated" else hbox
            lay_out(*(self.buttons[rule] for rule in rules), on=(holder := QWidget()))
            self.add(field, "", holder, "Let the data choose.", folded=True, bind=False)
        tip = (
            "Each fold is predicted by a fit to the others, or with an order, to the earlier ones."
        )
        folds = self.add("cv", "folds", Choice(), tip, folded=True, bind=False)
        folds.changed.connect(lambda pair: self.edited.emit({"cv": pair[0], "folds": pair[1]}))

    def show_state(self, settings: Settings, frame: Frame | None) -> None:
        data, knob = settings.data, studied_knob(settings)
        has_criteria = frame is None or frame.readouts.has_criteria
        shown_for = data, knob, has_criteria, settings.features.basis, settings.penalization.penalty
        if shown_for == self._shown_for:
            return
        self._shown_for = shown_for
        table = data.source if isinstance(data.source, Table) else None
        if (table, data.cv, data.order) != self._listed_for:
            self._listed_for = (table, data.cv, data.order)
            counts = sorted({5, 10, 20} | ({data.cv} if isinstance(data.cv, int) else set()))
            way = ", forwards" if data.order else ""
            options = [((k, None), f"{k} folds{way}") for k in counts]
            columns = [c.name for c in table.columns if c.kind != "text"] if table else []
            self.controls["cv"].set_options(
                [
                    *options,
                    *([] if data.order else [(("loo", None), "leave one out")]),
                    ((None, None), "no cross-validation"),
                    *(((None, name), f"by {name}") for name in columns),
                ]
            )
        self.controls["cv"].show_value((None, data.folds) if data.folds else (data.cv, None))
        size = size_of(settings.features)
        slider = PENALTIES[settings.penalization.penalty].slider
        names = {"lam": "λ", "size": f"the {slider.name}", None: "nothing to tune"}
        self.aside.setText(names.get(knob, f"the {size and size.label}"))
        for button in self.buttons.values():
            button.setEnabled(knob is not None)
        self.show_only(name for name in self.controls if has_criteria or name != "criteria")

    def _jump(self, rule: str, *_: object) -> None:
        self.edited.emit({"rule": rule})
