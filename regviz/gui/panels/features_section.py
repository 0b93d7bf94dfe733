"""The basis, its size and shape, and any extra terms."""

from collections.abc import Iterable
from functools import partial

from regviz.base.words import counted
from regviz.data.formula_parser import quote
from regviz.features.bases import gaussians
from regviz.features.bases.catalog import BASES, fields_of
from regviz.features.formulas import numeric_names
from regviz.features.parameters.ready_made import MODELS
from regviz.features.spec import Parameter, Span
from regviz.gui.engine.frames import Frame
from regviz.gui.panels.feature_controls.basis_choice import ADDITIONS, TYPING, BasisChoice
from regviz.gui.panels.feature_controls.main_slider import MainSlider
from regviz.gui.panels.feature_controls.parameters import ParameterSliders
from regviz.gui.panels.feature_controls.terms_editor import TermsEditor
from regviz.gui.widgets.basics import plain_label
from regviz.gui.widgets.choices import Check, Choice
from regviz.gui.widgets.picker import Picker
from regviz.gui.widgets.section import Section
from regviz.gui.widgets.slider import Scale, Slider, whole_numbers
from regviz.model.nonlinear.parameters import at_best
from regviz.model.reduced_design import ReducedDesign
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
        add = self.add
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
        add(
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
        add(
            "width",
            "width",
            Slider("The width", Scale(0.005, 1, None)),
            "Each Gaussian’s standard deviation, as a share of the input’s range.",
        )
        add(
            "period",
            "period",
            Slider("The period", Scale(0.01, 10, None)),
            "The length of one cycle, in the input’s own units. Dates are in years.",
        )
        add(
            "spline_degree",
            "degree",
            Slider("The degree", whole_numbers(0, 5)),
            "Of each piece between knots: 1 is a broken line and 3 a cubic spline.",
            folded=True,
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
        add(
            "intercept",
            "",
            Check("Intercept"),
            "A constant term, which is never penalised.",
            folded=True,
        )
        add(
            "interactions",
            "",
            Check("Interactions"),
            "Include products of different inputs.",
            folded=True,
        )
        add(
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

    def show_state(self, settings: Settings, frame: Frame | None) -> None:
        features, model = settings.features, frame.fit.reduced if frame else None
        # A slider keeps its scale while it is held, so it is set again afterwards.
        is_held = any(self.controls[field].is_held for field in ("degree", "count"))
        if (features, settings.data.by, model, is_held) == self._shown:
            return
        self._shown = features, settings.data.by, model, is_held
        controls, basis = self.controls, BASES[features.basis]
        built = frame is not None and frame.fit.settings.features == features
        count = len(model.design.names) if model and built else term_count(settings)
        self.aside.setText(counted(count, "term") if count < 10**12 else "too many terms")
        values = {
            field: getattr(features, field)
            for field in ("basis", "intercept", *fields_of(features))
        }
        if features.model:
            values, basis = {"basis": features.model}, BASES["linear"]
        if "width" in values:
            values["width"] = gaussians.width(features)
        self._basis, largest = values["basis"], frame.readouts.largest_size if frame else 0
        if features.basis == "linear" and largest and not features.model:
            values["degree"], basis = 1, BASES["poly"]
        if basis.size and not curved_inputs(settings):
            values.pop(basis.size.field, None)
        if basis.size and basis.size.field in values:
            controls[basis.size.field].label.setText(basis.size.label)
            top = max(largest or basis.size.top, values[basis.size.field])
            controls[basis.size.field].set_scale(whole_numbers(0, min(top, 10**6)))
        spans = []
        if model is not None:
            described = (model.sample.inputs[name] for name in _curve_inputs(model))
            spans = [item for item in described if isinstance(item, Span)]
            made = model.sample.derived
            self._terms.columns = {
                x: None for x in numeric_names(model.sample.table) if x not in made
            }
            self._terms.others = model.sample.table.names
            self._terms.accepted(model.features.terms)
        if "period" in values and spans:
            controls["period"].set_scale(Scale(spans[0].length / 200, spans[0].length * 4, None))
            values["period"] = features.period or spans[0].length
        others = [*self._show_adjust(settings), *self._show_cycle(settings, frame), "terms"]
        others += self._show_parameters(settings, frame)
        has_terms = bool(set(features.terms).difference(self._cycle))
        if has_terms and not self._had_terms:
            self.unfold.setChecked(True)
        self._had_terms = has_terms
        plain = tuple(span.name for span in spans if span.name in self._terms.columns)
        self._terms.show_value(features.terms, plain)
        for field, value in values.items():
            controls[field].show_value(value)
        if len(set(features.inputs).difference(features.adjust)) < 2:
            values.pop("interactions", None)
        if model is not None and model.features.straight_ends:
            # The penalty that asks for those ends needs a cubic.
            values.pop("spline_degree", None)
        self.show_only([*values, *others])

    def _show_parameters(self, settings: Settings, frame: Frame | None) -> list[str]:
        features = settings.features
        self._parameters = features.parameters
        self._terms.parameters = [p.name for p in features.parameters]
        self.parameters.show_value(features.parameters, frame.readouts.ranges if frame else {})
        if features.model:
            curve, formula = MODELS[features.model], MODELS[features.model].formula
            if frame and frame.fit.settings.features.model == features.model:
                formula = curve.formula_in(frame.fit.design)
            self.controls["formula"].setText(formula)
        return ["parameters"] * bool(features.parameters) + ["formula"] * bool(features.model)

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
        self.controls["adjust"].names = list(dict.fromkeys([*numeric, *features.adjust]))
        self.controls["adjust"].show_value(features.adjust)
        is_curved, is_grouped = BASES[features.basis].size, settings.data.by
        if not features.adjust:
            if not self.controls["adjust"].list.isVisible():
                self.conceal()
            return ["adjust"] if len(numeric) > 1 and (is_curved or is_grouped) else []
        self.reveal(["adjust"])
        kept = "This input gets" if len(features.adjust) == 1 else "These inputs get"
        alike = ", alike in every group" if is_grouped else ""
        self.controls["adjusted"].setText(f"{kept} a straight line{alike}.")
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
        self.edited.emit({"terms": others + self._cycle * on})


def _curve_inputs(reduced: ReducedDesign) -> Iterable[str]:
    """A ready-made curve has turned its input into terms."""
    features, sample = reduced.features, reduced.sample
    if not features.model:
        return features.inputs
    return [name for name in sample.inputs if name not in (*features.adjust, sample.data.by)][:1]
