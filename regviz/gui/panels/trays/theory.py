"""The controls of the Theory page."""

import math

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSizePolicy, QWidget

from regviz.analysis.theory.iteration import STEPS, methods_for
from regviz.base.notes import Remedy
from regviz.figures.theory.descent_plots import METHODS
from regviz.figures.topics import NULL_SPACE_PLOTS
from regviz.gui.engine.frames import Frame
from regviz.gui.state.document import Document
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.basics import ElidedLabel, configured, hbox, plain_label, push_button
from regviz.gui.widgets.choices import Choice
from regviz.gui.widgets.slider import Scale, Slider, whole_numbers
from regviz.model.penalties.catalog import PENALTIES

_SHOW_EFFECT = "Show the penalty’s effect"


class Bar(QWidget):
    def __init__(self, document: Document, scheduler: FrameScheduler) -> None:
        super().__init__()
        self._document, self._scheduler = document, scheduler
        self._buttons, self._sliders = hbox(), hbox()
        self._whole = hbox(
            self._buttons, (self._sliders, 1), on=self, margins=(4, 0, 0, 0), spacing=8
        )
        self._whole.setAlignment(self._buttons, Qt.AlignmentFlag.AlignLeft)
        self._labels: dict[Slider, QLabel] = {}
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        scheduler.arrived.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._choose_lines()

    def _choose_lines(self) -> None:
        """Take two lines where one would leave the sliders no track."""
        wanted = self._buttons.sizeHint().width() + self._sliders.sizeHint().width()
        ways = QHBoxLayout.Direction
        self._whole.setDirection(ways.LeftToRight if wanted < self.width() else ways.TopToBottom)

    def _slider(self, name: str, scale: Scale, tip: str) -> Slider:
        slider = Slider(name, scale)
        slider.setToolTip(f"<p>{tip}</p>")
        slider.dragging.connect(self._document.set_dragging)
        slider.mistyped.connect(self._document.refuse)
        self._labels[slider] = plain_label(name)
        self._sliders.addWidget(self._labels[slider])
        self._sliders.addWidget(slider, 1)
        return slider

    def _button(self, text: str, tip: str) -> QPushButton:
        self._buttons.addWidget(button := push_button(text, tip))
        return button

    def _refresh(self) -> None:
        if self.isVisible() and (frame := self._scheduler.frame) and not self._scheduler.behind:
            self.show_frame(frame)
            if not self._document.dragging:
                self._choose_lines()

    def show_frame(self, frame: Frame) -> None:
        raise NotImplementedError


class EffectBar(Bar):
    """Offers the remedy of a plot that is drawn, but with an effect too small to see."""

    def __init__(self, document: Document, scheduler: FrameScheduler) -> None:
        super().__init__(document, scheduler)
        self._remedy: Remedy | None = None
        self.effect = self._button(_SHOW_EFFECT, "")
        self.effect.setEnabled(False)
        self.effect.clicked.connect(self._apply)

    def show_frame(self, frame: Frame) -> None:
        drawn = (figure for figure in frame.figures.values() if not figure.message)
        remedy = self._remedy = next((figure.remedy for figure in drawn if figure.remedy), None)
        self.effect.setEnabled(remedy is not None)
        self.effect.setDefault(remedy is not None)
        self.effect.setToolTip(remedy.label if remedy else "")
        # Words that changed in a drag of λ would move the sliders beside them.
        has_lam = frame.fit.penalty.knob == "lam"
        self.effect.setText(remedy.label if remedy and not has_lam else _SHOW_EFFECT)

    def _apply(self) -> None:
        if self._remedy:
            self._document.apply(self._remedy.changes)


class GeometryBar(EffectBar):
    def __init__(self, document: Document, scheduler: FrameScheduler) -> None:
        super().__init__(document, scheduler)
        self._advice = ElidedLabel()
        self._sliders.addWidget(self._advice)

    def show_frame(self, frame: Frame) -> None:
        super().show_frame(frame)
        advice = "Drag λ to move the solution."
        if (remedy := self._remedy) and not frame.fit.penalty.penalizes:
            advice = "With no penalty, the solution is least squares."
        elif remedy:
            advice = f"The solution is too near least squares to see the effect. {remedy.label}."
        self._advice.set_text(advice if remedy or frame.fit.penalty.knob == "lam" else "")


class WalkBar(Bar):
    def __init__(self, document: Document, scheduler: FrameScheduler) -> None:
        super().__init__(document, scheduler)
        self.walk = self._slider(
            "step t along the null space",
            Scale(-1, 1, 0.01),
            "At 0 the coefficients have the least norm.",
        )
        self.walk.changed.connect(lambda value: document.set_look(walk=min(max(value, -1e3), 1e3)))

    def show_frame(self, frame: Frame) -> None:
        self.walk.show_value(frame.request.look.walk)
        drawn = {name for name, figure in frame.figures.items() if not figure.message}
        self.walk.setEnabled(not drawn.isdisjoint(NULL_SPACE_PLOTS))


class PriorBar(EffectBar):
    """Moving σ or the prior's width keeps the other and sets λ; moving λ sets the width."""

    def __init__(self, document: Document, scheduler: FrameScheduler) -> None:
        super().__init__(document, scheduler)
        self._sigma, self._width = 1.0, math.inf
        self._best: float | None = None
        self.sigma = self._slider(
            "noise σ",
            Scale(0.01, 10, None),
            "The SD of the noise. It sets the width of the likelihood, but not the MLE.",
        )
        self.prior = self._slider(
            "prior τ",
            Scale(0.01, 10, None),
            "The width of the prior. A narrow one moves the MAP away from the MLE.",
        )
        self.evidence = self._button("Greatest evidence", "Set λ to the peak of the evidence.")
        self.sigma.changed.connect(lambda sigma: self._tie(sigma, self._width))
        self.prior.changed.connect(lambda width: self._tie(self._sigma, width))
        self.evidence.clicked.connect(lambda: document.edit(lam=self._best))

    def show_frame(self, frame: Frame) -> None:
        super().show_frame(frame)
        prior, sigma, lam = frame.fit.penalty.prior, frame.sigma, frame.fit.lam
        self._sigma, self._best = sigma, frame.best_evidence
        self._width = prior.width(sigma, lam) if prior and lam else math.inf
        if (
            frame.request.look.assumed_sigma is None
            or not self.sigma.scale.low <= sigma <= self.sigma.scale.high
        ):
            self.sigma.set_scale(Scale(sigma / 30, sigma * 30, None))
        self.sigma.show_value(sigma)
        self.effect.setVisible("prior" in frame.figures)
        self.evidence.setVisible(self._best is not None)
        for part in (self.prior, self._labels[self.prior]):
            part.setVisible(prior is not None)
        self._labels[self.prior].setText(f"prior {prior.symbol if prior else 'τ'}")
        if prior and frame.extent:
            widest, narrowest = (prior.width(sigma, 10.0**power) for power in frame.extent)
            self.prior.set_scale(Scale(narrowest, widest, None))
            self.prior.show_value(self._width)

    def _tie(self, sigma: float, width: float) -> None:
        document = self._document
        if not (1e-100 < sigma < 1e100 and width > 1e-100):
            self._refresh()
            return
        self._sigma, self._width = sigma, width
        document.set_look(assumed_sigma=sigma)
        prior = PENALTIES[document.settings.penalization.penalty].prior
        if prior and math.isfinite(width):
            document.edit(lam=prior.lam(sigma, width))


class DescentBar(Bar):
    def __init__(self, document: Document, scheduler: FrameScheduler) -> None:
        super().__init__(document, scheduler)
        self.method = configured(Choice(), accessibleName="Method", minimumContentsLength=16)
        self._buttons.addWidget(self.method)
        self.play = self._button("Play", "Run the iterations from here.")
        self.play.setCheckable(True)
        self.play.setFixedWidth(self.fontMetrics().horizontalAdvance("Pause") + 26)
        self.once = self._button("Step", "One more iteration.")
        self.iteration = self._slider(
            "iteration", whole_numbers(0, STEPS), "Which iterate is shown."
        )
        self.step = self._slider(
            "step size",
            Scale(0.02, 2.5, 0.02),
            "The step size, as a multiple of 1/L. Past 2 it diverges.",
        )
        self._ticker = QTimer(self, interval=60)
        self._ticker.timeout.connect(self._advance)
        self.play.toggled.connect(self._play)
        self.once.clicked.connect(lambda: self._go_to(document.look.iteration + 1))
        self.iteration.changed.connect(self._go_to)
        # Playing would pull the handle away from the pointer, and overwrite what is typed.
        for taken in (self.iteration.groove.sliderPressed, self.iteration.field.textEdited):
            taken.connect(lambda *_: self.play.setChecked(False))
        self.method.changed.connect(lambda method: document.set_look(method=method))
        self.step.changed.connect(self._resize_step)
        document.opened.connect(lambda: self.play.setChecked(False))

    def show_frame(self, frame: Frame) -> None:
        look, methods = frame.request.look, methods_for(frame.fit)
        method = look.method if look.method in methods else next(iter(methods), None)
        self.method.set_options([(name, METHODS[name][0]) for name in methods])
        self.method.show_value(method)
        self.iteration.show_value(look.iteration)
        self.step.show_value(look.step)
        self.step.setEnabled(method != "coordinate")

    def hideEvent(self, event: QHideEvent) -> None:
        self.play.setChecked(False)

    def _go_to(self, iteration: int) -> None:
        self._document.set_look(iteration=min(max(iteration, 0), STEPS))

    def _resize_step(self, step: float) -> None:
        """A run that is playing starts again: a step size shows its effect in the first steps."""
        self._document.set_look(step=min(max(step, 1e-6), 100.0))
        if self.play.isChecked():
            self._go_to(0)

    def _play(self, playing: bool) -> None:
        self.play.setText("Pause" if playing else "Play")
        if not playing:
            self._ticker.stop()
            return
        if self._document.look.iteration >= STEPS:
            self._go_to(0)
        self._ticker.start()

    def _advance(self) -> None:
        """The early steps are the ones worth watching, so the later ones go by faster."""
        iteration = self._document.look.iteration
        self._go_to(iteration + 1 + iteration // 30)
        self.play.setChecked(self._document.look.iteration < STEPS)
