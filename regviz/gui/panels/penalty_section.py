"""The penalty and its strength."""

from PySide6.QtWidgets import QWidget

from regviz.analysis.comparison import loss_allows
from regviz.gui.engine.frames import Frame
from regviz.gui.panels.section import Section
from regviz.gui.widgets.basics import STRETCH, hbox, plain_label
from regviz.gui.widgets.choices import Check, Segments
from regviz.gui.widgets.picker import Picker
from regviz.gui.widgets.slider import MainSlider, Scale, Slider, whole_numbers
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Data, Settings
from regviz.workflow.in_use import curved_inputs

_IN_FIRST_ROW = 3


class PenaltySection(Section):
    def __init__(self) -> None:
        super().__init__("Penalty")
        add = self.add
        self._loss, self._allowed = "", set(PENALTIES)
        below = list(PENALTIES)[_IN_FIRST_ROW:]
        self._ends = plain_label(name="muted"), plain_label(name="muted")
        buttons = add(
            "penalty",
            "",
            Segments([(n, p.short) for n, p in PENALTIES.items()], below=below),
            "What the fit pays for its coefficients.",
        )
        for name, button in buttons.buttons.items():
            button.setToolTip(f"<p><b>{PENALTIES[name].title}.</b> {PENALTIES[name].idea}</p>")
            button.setAccessibleName(PENALTIES[name].title)
        add(
            "lam",
            "",
            MainSlider("λ", Scale(1e-4, 100, None, zero_stop=True), "penalty", self.edited.emit),
            "The strength of the penalty. At 0, the far left, there is no penalty.",
        )
        hbox(self._ends[0], STRETCH, self._ends[1], on=(ends := QWidget()))
        add("ends", "", ends, "The two ends of the slider for λ.", bind=False)
        add(
            "size",
            "",
            MainSlider("size", whole_numbers(0, 30), "penalty", self.edited.emit),
            "The size of the fit.",
        )
        add(
            "mix", "mix", Slider("The mix", Scale(0, 1, 0.01)), "From ridge at 0 to the lasso at 1."
        )
        add(
            "df",
            "df",
            Slider("The degrees of freedom", Scale(0.1, 10, 0.1)),
            "Set λ by the degrees of freedom of the fit, not counting the intercept.",
            folded=True,
        )
        add(
            "whole_path",
            "",
            Check("Show much smaller λ too"),
            "Extend the slider and the plots down to where λ has no effect.",
            folded=True,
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
            Check("Refit with no penalty"),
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
        curved = curved_inputs(settings)
        if settings.data.loss != self._loss:
            self._loss = settings.data.loss
            plain = Settings(Data(settings.data.source, settings.data.target, loss=self._loss))
            self._allowed = {name for name in PENALTIES if loss_allows(plain, penalty=name)}
        for name, button in controls["penalty"].buttons.items():
            is_offered = name in self._allowed and PENALTIES[name].setup.is_offered(
                settings, curved
            )
            button.setVisible(name == choice.penalty or is_offered)
        fields = ["penalty", *penalty.options, *([penalty.knob] if penalty.knob else [])]
        if penalty.slider.ends:
            self._ends[0].setText(f"← {penalty.slider.ends[0]}")
            self._ends[1].setText(f"{penalty.slider.ends[1]} →")
        if penalty.knob == "size":
            controls["size"].label.setText(penalty.slider.name)
            controls["size"].setToolTip(f"<p>{penalty.slider.tip}</p>")
        if penalty.slider.reads_in_df:
            self.reveal(["df"])
        elif self.revealed:
            self.conceal()
        if not penalty.setup.overrules:
            fields += ["standardize", *(["unpenalized"] if penalty.penalizes else [])]
        if frame is not None:
            self._follow(frame, choice.df is None)
        for field in fields:
            controls[field].show_value(getattr(choice, field))
        if penalty.slider.ends:
            fields.append("ends")
        controls["lam"].best.setEnabled(penalty.knob is not None)
        if frame is not None:
            fields += self._show_range(settings, frame)
        self.show_only(fields)

    def _show_range(self, settings: Settings, frame: Frame) -> list[str]:
        """Return the further controls that apply. A model with no other slider gets λ, at 0."""
        controls, fit, features = self.controls, frame.fit, settings.features
        penalty = PENALTIES[settings.penalization.penalty]
        if penalty.knob == "size" and settings.penalization.size is None:
            controls["size"].show_value(fit.settings.penalization.size)
        if penalty.knob == "lam" and not penalty.slider.ends:
            controls["whole_path"].show_value(frame.request.look.whole_path)
            return ["whole_path"]
        has_slider = penalty.penalizes or frame.readouts.largest_size or features.parameters
        rows = frame.readouts.rows
        if has_slider or features.model or not (rows and fit.design.names):
            return []
        # Ridge halves the coefficient of a standardised term where λ is the number of rows.
        controls["lam"].set_scale(Scale(rows / 1000, rows * 1000, None, zero_stop=True))
        controls["lam"].show_value(0.0)
        return ["lam"]

    def _follow(self, frame: Frame, show_df: bool) -> None:
        controls, readouts = self.controls, frame.readouts
        controls["unpenalized"].names = frame.fit.design.names
        if frame.extent and frame.fit.penalty.knob == "size":
            controls["size"].set_scale(whole_numbers(*frame.extent))
        elif frame.extent:
            low, high = frame.extent[0], min(frame.extent[1], readouts.top_power)
            controls["lam"].set_scale(Scale(10.0**low, 10.0**high, None, zero_stop=True))
        if readouts.df_range and readouts.df is not None:
            least, most = readouts.df_range
            scale = Scale(least + 0.1, max(most, least + 0.1), 0.1)
            if frame.fit.penalty.slider.reads_in_df:
                # The fits of most use have few degrees of freedom, so those get most of the room.
                scale = Scale(least + 0.01, max(most, least + 0.01), None, fine=True, closed=True)
            controls["df"].set_scale(scale)
            controls["df"].show_value(round(readouts.df, 2) if show_df else None)
