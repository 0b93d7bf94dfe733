"""The basis, its size and shape, and any extra terms."""

from regviz.base.words import counted
from regviz.features.bases import gaussians
from regviz.features.bases.catalog import BASES
from regviz.features.formulas import numeric_names
from regviz.features.spec import Span
from regviz.gui.engine.frames import Frame
from regviz.gui.panels.terms_editor import TermsEditor
from regviz.gui.widgets.choices import Check, Choice
from regviz.gui.widgets.section import Section
from regviz.gui.widgets.slider import Scale, Slider, whole_numbers
from regviz.model.settings import Settings
from regviz.workflow.edits import term_count


class FeaturesSection(Section):
    def __init__(self) -> None:
        super().__init__("Features")
        self._shown: object = None
        self._had_terms = False
        add = self.add
        bases = Choice([(name, basis.title) for name, basis in BASES.items()])
        add("basis", "", bases, "The functions of the inputs that the fit is a weighted sum of.")
        add(
            "degree",
            "degree",
            Slider("The degree", whole_numbers(0, 30)),
            "The highest power. More bends can follow the data more closely, and then the noise.",
        )
        add(
            "count",
            "count",
            Slider("The count", whole_numbers(0, 50)),
            "How many basis functions each input gets.",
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
        )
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
            "sin; put names with spaces in quotes.",
            folded=True,
        )

    def show_state(self, settings: Settings, frame: Frame | None) -> None:
        features, model = settings.features, frame.fit.reduced if frame else None
        if (features, model) == self._shown:
            return
        self._shown, controls, basis = (features, model), self.controls, BASES[features.basis]
        built = model is not None and model.features == features
        count = len(model.design.names) if model and built else term_count(settings)
        self.aside.setText(counted(count, "term") if count < 10**12 else "too many terms")
        values = {
            field: getattr(features, field) for field in ("basis", "intercept", *basis.fields)
        }
        if "width" in values:
            values["width"] = gaussians.width(features)
        if basis.size:
            self.relabel(basis.size.field, basis.size.label)
            top = max(basis.size.top, values[basis.size.field])
            controls[basis.size.field].set_scale(whole_numbers(0, min(top, 10**6)))
        spans = []
        if model is not None:
            described = (model.sample.inputs[name] for name in model.features.inputs)
            spans = [item for item in described if isinstance(item, Span)]
            self._terms.columns = numeric_names(model.sample.table)
            self._terms.accepted(model.features.terms)
        if "period" in values and spans:
            controls["period"].set_scale(Scale(spans[0].length / 200, spans[0].length * 4, None))
            values["period"] = features.period or spans[0].length
        if features.terms and not self._had_terms:
            self.unfold.setChecked(True)
        self._had_terms = bool(features.terms)
        self._terms.show_value(features.terms, tuple(span.name for span in spans))
        for field, value in values.items():
            controls[field].show_value(value)
        if len(features.inputs) < 2:
            values.pop("interactions", None)
        self.show_only([*values, "terms"])
