"""The basis, its size and shape, and any extra terms."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from regviz.base.words import counted
from regviz.data.formula_parser import quote
from regviz.features.bases import gaussians
from regviz.features.bases.catalog import BASES, fields_of, size_of
from regviz.features.formulas import numeric_names
from regviz.features.parameters.ready_made import MODELS
from regviz.features.parameters.sharing import base_names
from regviz.features.spec import Parameter, Span
from regviz.gui.engine.frames import Frame
from regviz.gui.panels.feature_controls.basis_choice import ADDITIONS, TYPING, BasisChoice
from regviz.gui.panels.feature_controls.parameters import ParameterSliders
from regviz.gui.panels.feature_controls.sharing import ShareSwitches, can_share
from regviz.gui.panels.feature_controls.terms_editor import TermsEditor
from regviz.gui.panels.section import Query, Section, State
from regviz.gui.widgets.basics import plain_label
from regviz.gui.widgets.choices import Check, Choice
from regviz.gui.widgets.picker import Picker
from regviz.gui.widgets.slider import MainSlider, Scale, Slider, whole_numbers
from regviz.model.fits.fit import FittedModel
from regviz.model.nonlinear.parameters import at_best
from regviz.model.settings import Settings
from regviz.workflow.in_use import all_inputs, curved_inputs, numeric_inputs, term_count

_KNOTS = {
    "even": "Evenly spaced knots",
    "quantile": "Knots at quantiles",
    "data": "Knots at the data",
}


class FeaturesSection(Section):
    def __init__(self) -> None:
        super().__init__("Terms")
        self._shown: object = None
        self._had_terms = False
        self._terms_in_use: tuple[str, ...] = ()
        self._cycle: tuple[str, ...] = ()
        self._parameters: tuple[Parameter, ...] = ()
        self._basis = ""
        add, option = self.add, self._declare_option
        add(
            "basis",
            "",
            BasisChoice([(name, basis.title) for name, basis in BASES.items()]),
            "The functions of the inputs that the fit is a weighted sum of, or a ready-made curve.",
            bind=False,
        ).changed.connect(self._choose_basis)
        add("formula", "", plain_label(name="muted", wrap=True), "The curve.", bind=False)
        add(
            "degree",
            "",
            MainSlider("degree", whole_numbers(0, 30), "basis", self.edited.emit),
            "The highest power. More bends can follow the data more closely, and then the noise. "
            "Type a number to go past the end of the slider.",
        )
        option(
            "knots",
            "",
            Choice(list(_KNOTS.items())),
            "Where the knots stand: evenly over the range, with equally many rows between them, "
            "or at every distinct value of the input.",
            folded=True,
        )
        add(
            "count",
            "",
            MainSlider("count", whole_numbers(0, 50), "basis", self.edited.emit),
            "How many basis functions each input gets. Type a number to go past the end of the "
            "slider.",
        )
        option(
            "width",
            "width",
            Slider("The width", Scale(0.005, 1, None)),
            "Each Gaussian’s standard deviation, as a share of the input’s range.",
            show=lambda state: self.controls["width"].show_value(gaussians.width(state.features)),
        )
        add(
            "period",
            "period",
            Slider("The period", Scale(0.01, 10, None)),
            "The length of one cycle, in the input’s own units. Dates are in years.",
        )
        option(
            "spline_degree",
            "degree",
            Slider("The degree", whole_numbers(0, 5)),
            "Of each piece between knots: 1 is a broken line and 3 a cubic spline.",
            # The penalty that asks for straight ends needs a cubic.
            when=lambda state: not (state.fit and state.fit.features.straight_ends),
            folded=True,
        )
        self.sharing = ShareSwitches()
        self.declare(
            "share",
            "",
            self.sharing,
            "Tick what the groups have in common. Each p is from the F test of sharing that one "
            "thing, with the others as they are. A small p says that the groups differ in it.",
            when=can_share,
            show=self.sharing.show_state,
        )
        self.parameters = add(
            "parameters",
            "",
            ParameterSliders(),
            "The named parameters. At any of their values, the coefficients are solved exactly.",
            bind=False,
        )
        self.parameters.edited.connect(self.edited)
        self.parameters.dragging.connect(self.dragging)
        self.parameters.mistyped.connect(partial(self.show_problem, fields=("parameters",)))
        add(
            "adjust",
            "adjust",
            Picker("no inputs"),
            "Inputs that stay straight lines, alike in every group, whatever the basis. An input "
            "with few values is put here for you, because it cannot support a flexible curve.",
            folded=True,
        )
        add(
            "adjusted",
            "",
            plain_label(name="muted", wrap=True),
            "The effect of adjusting.",
            bind=False,
        )
        add(
            "cycle",
            "",
            Check("Yearly cycle"),
            "Add a sine and a cosine that repeat every year.",
            bind=False,
        ).changed.connect(self._set_cycle)
        self.declare(
            "intercept",
            "",
            Check("Intercept"),
            "A constant term, which is never penalised.",
            when=lambda state: not state.features.model,
            folded=True,
        )
        option(
            "interactions",
            "",
            Check("Interactions"),
            "Include products of different inputs.",
            when=lambda state: len(set(state.features.inputs) - set(state.features.adjust)) > 1,
            folded=True,
        )
        option(
            "raw_inputs",
            "",
            Check("Raw inputs"),
            "Penalise powers of the inputs in their own units, instead of first mapping each "
            "input to [−1, 1].",
            folded=True,
        )
        self._terms = add(
            "terms",
            "",
            TermsEditor(),
            "More terms beside the basis. Use + − * / ^ and functions such as log, exp, sqrt and "
            "sin; put names with spaces in quotes. Any other name, as k in exp(-k*x), becomes a "
            "parameter.",
            folded=True,
        )
        self._terms.named.connect(self._add_parameters)

    def _declare_option(
        self,
        field: str,
        label: str,
        control: QWidget,
        tip: str,
        when: Query = lambda _: True,
        **rules: Any,
    ) -> None:
        """Declare a control that appears only with a basis that reads its field."""

        def applies(state: State) -> object:
            return not state.features.model and field in fields_of(state.features) and when(state)

        self.declare(field, label, control, tip, when=applies, **rules)

    def show_state(self, settings: Settings, frame: Frame | None) -> None:
        features, fit = settings.features, frame.fit if frame else None
        # A slider keeps its scale while it is held, so it is set again afterwards.
        is_held = any(self.controls[field].is_held for field in ("degree", "count"))
        group = frame and frame.request.look.group
        shown = features, settings.data.by, fit and fit.lifetimes.terms, is_held, group
        if shown == self._shown:
            return
        self._shown, self._basis = shown, features.model or features.basis
        built = fit and fit.settings.features == features
        count = len(fit.design.names) if fit and built else term_count(settings)
        self.aside.setText(counted(count, "term") if count < 10**12 else "too many terms")
        self.controls["basis"].show_value(self._basis)
        spans = _curve_spans(fit) if fit else []
        fields = [
            *self._show_size(settings, frame.readouts.largest_size if frame else 0),
            *self._show_period(settings, spans),
            *self._show_adjust(settings),
            *self._show_cycle(settings, frame),
            *self._show_parameters(settings, frame),
        ]
        self._show_terms(settings, fit, spans)
        self.show_only(["basis", "terms", *fields])

    def _show_size(self, settings: Settings, largest: int) -> list[str]:
        """A straight line that can become a polynomial is shown as degree 1."""
        features = settings.features
        is_line = features.basis == "linear" and largest
        size = BASES["poly"].size if is_line else size_of(features)
        if size is None or features.model or not curved_inputs(settings):
            return []
        slider, value = self.controls[size.field], 1 if is_line else getattr(features, size.field)
        slider.label.setText(size.label)
        slider.set_scale(whole_numbers(0, min(max(largest or size.top, value), 10**6)))
        slider.show_value(value)
        return [size.field]

    def _show_period(self, settings: Settings, spans: list[Span]) -> list[str]:
        features, slider = settings.features, self.controls["period"]
        if features.model or "period" not in fields_of(features):
            return []
        if spans:
            slider.set_scale(Scale(spans[0].length / 200, spans[0].length * 4, None))
        slider.show_value(features.period or (spans[0].length if spans else None))
        return ["period"]

    def _show_terms(self, settings: Settings, fit: FittedModel | None, spans: list[Span]) -> None:
        editor, terms = self._terms, settings.features.terms
        if fit:
            table, made = fit.sample.table, fit.sample.derived
            editor.columns = {x: None for x in numeric_names(table) if x not in made}
            editor.others = table.names
            editor.accepted(fit.features.terms)
        has_terms = bool(set(terms).difference(self._cycle))
        if has_terms and not self._had_terms:
            self.unfold.setChecked(True)
        self._had_terms = has_terms
        editor.show_value(terms, tuple(span.name for span in spans if span.name in editor.columns))

    def _show_parameters(self, settings: Settings, frame: Frame | None) -> list[str]:
        features = settings.features
        self._parameters = features.parameters
        self._terms.parameters = base_names(features.parameters)
        ranges, group = (frame.readouts.ranges, frame.request.look.group) if frame else ({}, None)
        self.parameters.show_value(features.parameters, ranges, group)
        if features.model:
            curve, formula = MODELS[features.model], MODELS[features.model].formula
            if frame and frame.fit.settings.features.model == features.model:
                formula = curve.formula_in(frame.fit.design)
            self.controls["formula"].setText(formula)
        rows = {"parameters": features.parameters, "formula": features.model}
        return [field for field, content in rows.items() if content]

    def _choose_basis(self, name: str) -> None:
        if name not in (*ADDITIONS, TYPING):
            self.edited.emit({"model" if name in MODELS else "basis": name})
            return
        self.controls["basis"].show_value(self._basis)
        self.unfold.setChecked(True)
        if name == TYPING:
            self._terms.field.setFocus()
        elif not (tick := self._terms.ticks[ADDITIONS[name]]).isChecked():
            tick.click()

    def _add_parameters(self, changes: dict[str, object], names: tuple[str, ...]) -> None:
        parameters = (*at_best(self._parameters), *map(Parameter, names))
        self.edited.emit(changes | {"parameters": parameters})

    def _show_adjust(self, settings: Settings) -> list[str]:
        features, numeric = settings.features, numeric_inputs(settings)
        # A category differs from one that is adjusted for only among groups.
        offered = all_inputs(settings) if settings.data.by else numeric
        self.controls["adjust"].names = list(dict.fromkeys([*offered, *features.adjust]))
        self.controls["adjust"].show_value(features.adjust)
        is_curved, is_grouped = BASES[features.basis].size, settings.data.by
        if not features.adjust:
            if not self.controls["adjust"].list.isVisible():
                self.conceal()
            return ["adjust"] if len(offered) > 1 and (is_curved or is_grouped) else []
        self.reveal(["adjust"])
        kept = "This input gets" if len(features.adjust) == 1 else "These inputs get"
        alike = ", alike in every group" if is_grouped else ""
        terms = "a straight line" if set(features.adjust) <= set(numeric) else "plain terms"
        self.controls["adjusted"].setText(f"{kept} {terms}{alike}.")
        return ["adjust", "adjusted"]

    def _show_cycle(self, settings: Settings, frame: Frame | None) -> list[str]:
        self._terms_in_use, self._cycle = settings.features.terms, ()
        if frame is None:
            return []
        traits, inputs = frame.readouts.traits_of(settings.data.source), all_inputs(settings)
        if (date := next((name for name in inputs if name in traits.seasonal), None)) is None:
            return []
        self._cycle = tuple(f"{wave}(2*pi*{quote(date)})" for wave in ("sin", "cos"))
        self.controls["cycle"].show_value(set(self._terms_in_use).issuperset(self._cycle))
        return ["cycle"]

    def _set_cycle(self, on: bool) -> None:
        others = tuple(term for term in self._terms_in_use if term not in self._cycle)
        self.edited.emit({"terms": others + self._cycle if on else others})


def _curve_spans(fit: FittedModel) -> list[Span]:
    """Return the numeric inputs of the curve. A ready-made one has turned its input into terms."""
    features, inputs, names = fit.features, fit.sample.inputs, fit.features.inputs
    if features.model:
        names = tuple(x for x in inputs if x not in (*features.adjust, fit.sample.data.by))[:1]
    return [span for name in names if isinstance(span := inputs[name], Span)]
