"""Extra terms: ready-made ones to tick, and formulas checked as they are typed."""

from collections.abc import Collection
from difflib import get_close_matches
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from regviz.base.words import listed
from regviz.data.formula_parser import FormulaError, quote
from regviz.features.formulas import READY_MADE, parse, unknown_names, with_x_as
from regviz.features.parameters.typed_curve import TypedCurve, typed_curve
from regviz.gui.panels.formula_field import FormulaField
from regviz.gui.widgets.basics import (
    Remark,
    configured,
    hbox,
    plain_label,
    remove_widget,
    tool_button,
    vbox,
)

_MOST_LISTED = 12


class TermsEditor(QWidget):
    changed = Signal(object)
    named = Signal(object, object)
    """In place of `changed`: the changes of the settings, and the names of new parameters."""

    def __init__(self) -> None:
        super().__init__()
        self.columns: Collection[str] = ()
        self.others: Collection[str] = ()
        """The columns that a term cannot use."""
        self.parameters: Collection[str] = ()
        self._new_names: tuple[str, ...] = ()
        self._curve = TypedCurve(())
        self._inputs: tuple[str, ...] = ()
        self._terms: tuple[str, ...] = ()
        self._submitted = ""
        self._awaited: tuple[str, ...] = ()
        self.ticks = {
            label: tool_button(label, checkable=True, objectName="segment") for label in READY_MADE
        }
        self.field = configured(
            FormulaField(placeholderText="Type a term, as sin(2*pi*x)"), accessibleName="new term"
        )
        self.hint, self._list, ticks = Remark(), QWidget(), hbox(spacing=3)
        for label, button in self.ticks.items():
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.clicked.connect(partial(self._tick, label))
            ticks.addWidget(button, len(label) + 2)
        self._column = vbox(ticks, self.field, self.hint, self._list, on=self, spacing=4)
        self.field.textChanged.connect(self._check)
        self.field.returnPressed.connect(self._submit)

    def show_value(self, terms: tuple[str, ...], inputs: tuple[str, ...]) -> None:
        """The ready-made terms apply to each of the numeric `inputs`."""
        if (terms, inputs) != (self._terms, self._inputs):
            self._terms, self._inputs = terms, inputs
            self._list_terms()
            name = quote(inputs[0]) if len(inputs) > 1 else "x"
            self.field.setPlaceholderText(f"Type a term, as sin(2*pi*{name})")
            for label, button in self.ticks.items():
                button.setEnabled(bool(inputs))
                button.setChecked(bool(inputs) and set(terms).issuperset(self._ready_made(label)))

    def accepted(self, terms: tuple[str, ...]) -> None:
        """What was typed stays in the field, to be corrected, until it has been fitted."""
        if self._submitted and set(self._awaited).issubset(terms):
            if self._spelt_out(self.field.text().strip()) == self._submitted:
                self.field.clear()
            self._submitted = ""

    @property
    def _x_is_the_input(self) -> bool:
        return len(self._inputs) == 1 and "x" not in self.columns

    @property
    def _replaces_basis(self) -> bool:
        """Beside a polynomial, the parameters of a typed curve would lose their meaning."""
        is_a_curve = self._curve.coefficients or (self._new_names and not self.parameters)
        return bool(is_a_curve) and len(self._inputs) == 1 and not self._terms

    def _spelt_out(self, text: str) -> str:
        return with_x_as(text, self._inputs[0]) if self._x_is_the_input else text

    def _ready_made(self, label: str) -> list[str]:
        return [READY_MADE[label].format(quote(name)) for name in self._inputs]

    def _tick(self, label: str, *_: object) -> None:
        terms = self._ready_made(label)
        if self.ticks[label].isChecked():
            self.changed.emit(tuple(dict.fromkeys([*self._terms, *terms])))
        else:
            self._remove(set(terms))

    def _remove(self, terms: set[str], *_: object) -> None:
        self.changed.emit(tuple(term for term in self._terms if term not in terms))

    def _check(self) -> None:
        text, mistake = self.field.text(), None
        columns = [*self.columns, "x"] if self._x_is_the_input else list(self.columns)
        names = unknown_names(text, {*columns, *self.others, *self.parameters, "x"})
        names = tuple(name for name in names if not _is_typo(name, columns))
        try:
            if text.strip():
                parse(text, columns, parameters=dict.fromkeys([*self.parameters, *names], 1.0))
        except FormulaError as error:
            mistake = error
        self._curve = TypedCurve(()) if mistake else typed_curve(text.strip(), names)
        self._new_names = tuple(name for name in names if name not in self._curve.coefficients)
        hint = self.field.mark(mistake) or self._offer()
        self.hint.show_text(hint if text.strip() else "")

    def _offer(self) -> str:
        text = f"Press Enter to {'make it the curve' if self._replaces_basis else 'add it'}"
        if names := self._new_names:
            text += (
                f", and to fit {listed(names)} as {'parameters' if names[1:] else 'a parameter'}"
            )
        if names := self._curve.coefficients:
            text += f". {listed(names)} will be {'coefficients' if names[1:] else 'a coefficient'}"
        return f"{text}."

    def _submit(self) -> None:
        self._check()
        if (text := self.field.text().strip()) and self.field.mistake is None:
            curve, self._submitted = self._curve, self._spelt_out(text)
            self._awaited = tuple(map(self._spelt_out, curve.terms))
            terms = tuple(dict.fromkeys([*self._terms, *self._awaited]))
            changes: dict[str, object] = {"terms": terms}
            if self._replaces_basis:
                changes |= {"basis": "poly", "degree": 0}
            if curve.intercept or (curve.coefficients and self._replaces_basis):
                changes["intercept"] = curve.intercept
            if self._new_names or curve.coefficients:
                self.named.emit(changes, self._new_names)
            else:
                self.changed.emit(terms)

    def _list_terms(self) -> None:
        fresh = QWidget()
        column = vbox(on=fresh, spacing=0)
        rows = [(term, {term}) for term in self._terms[-_MOST_LISTED:]]
        if earlier := self._terms[:-_MOST_LISTED]:
            rows.insert(0, (f"{len(earlier):,} earlier terms", set(earlier)))
        for text, terms in rows:
            label = plain_label(f"+ {text}")
            remove = tool_button("✕", accessibleName=f"Remove {text}")
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            remove.clicked.connect(partial(self._remove, terms))
            column.addLayout(hbox((label, 1), remove))
        self._column.addWidget(fresh)
        remove_widget(self._list)
        self._list = fresh


def _is_typo(name: str, columns: Collection[str]) -> bool:
    """A short name such as x0 is meant as it is, however like a column it may be."""
    folded = [column.casefold() for column in columns]
    return len(name) > 2 and bool(get_close_matches(name.casefold(), folded, 1, 0.75))
