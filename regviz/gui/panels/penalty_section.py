"""The penalty and its strength."""

from regviz.gui.engine.frames import Frame
from regviz.gui.widgets.choices import Check, Segments
from regviz.gui.widgets.picker import Picker
from regviz.gui.widgets.section import Section
from regviz.gui.widgets.slider import Scale, Slider, whole_numbers
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Settings


class PenaltySection(Section):
    def __init__(self) -> None:
        super().__init__("Penalty")
        add = self.add
        buttons = add(
            "penalty",
            "",
            Segments([(n, p.short) for n, p in PENALTIES.items()]),
            "What the fit pays for its coefficients.",
        )
        for name, button in buttons.buttons.items():
            button.setToolTip(f"<p><b>{PENALTIES[name].title}.</b> {PENALTIES[name].idea}</p>")
            button.setAccessibleName(PENALTIES[name].title)
        add(
            "lam",
            "λ",
            Slider("λ", Scale(1e-4, 100, None, zero_stop=True)),
            "The strength of the penalty. At 0, the far left, the fit is least squares.",
        )
        add(
            "size",
            "size",
            Slider("The size", whole_numbers(0, 30)),
            "The most terms that may be non-zero.",
        )
        add(
            "mix", "mix", Slider("The mix", Scale(0, 1, 0.01)), "From ridge at 0 to the lasso at 1."
        )
        add(
            "standardize",
            "",
            Check("Standardise the terms"),
            "Scale every term to the same spread, so that the penalty treats them alike.",
            folded=True,
        )
        add(
            "refit",
            "",
            Check("Refit by least squares"),
            "Keep the terms that the penalty selected, and undo its shrinkage.",
            folded=True,
        )
        add(
            "unpenalized",
            "exempt",
            Picker("no terms"),
            "Terms that the penalty leaves alone.",
            folded=True,
        )

    def show_state(self, settings: Settings, frame: Frame | None) -> None:
        choice, controls = settings.penalization, self.controls
        penalty = PENALTIES[choice.penalty]
        fields = ["penalty", "standardize", *(name for name in penalty.options if name in controls)]
        if penalty.knob:
            fields += [penalty.knob, "unpenalized"]
        if frame is not None:
            controls["unpenalized"].names = frame.fit.design.names
            if frame.extent and frame.fit.path.penalty.knob == "size":
                controls["size"].set_scale(whole_numbers(*frame.extent))
            elif frame.extent:
                low, high = frame.extent
                controls["lam"].set_scale(Scale(10.0**low, 10.0**high, None, zero_stop=True))
        for field in fields:
            controls[field].show_value(getattr(choice, field))
        self.show_only(fields)
