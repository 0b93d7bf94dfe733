"""Chooses the plots of each page by the model, and by what the user is changing."""

from collections.abc import Collection

from regviz.figures.topics import Circumstances, Offer, offer_plots
from regviz.gui.state.document import Document
from regviz.gui.state.scheduler import FrameScheduler


class UsualPlots:
    def __init__(self, document: Document, scheduler: FrameScheduler) -> None:
        self._document, self._scheduler, self._on_power = document, scheduler, False
        self._settings, self._now = document.settings, Circumstances()
        self._offer: Offer | None = None
        document.edited.connect(self._edited)

    def offer(self) -> Offer:
        """Return the plots that suit the model. A drag changes only which slider moved last."""
        document, frame = self._document, self._scheduler.frame
        if self._offer and document.dragging and self._on_power == self._now.on_power:
            return self._offer
        settings, now = document.settings, Circumstances(self._on_power)
        if frame:
            fit = frame.fit
            coefficients = len(fit.design.names) + fit.problem.intercept
            now = Circumstances(
                self._on_power, frame.positive_target, coefficients > fit.sample.train_count
            )
        if self._offer is None or settings is not self._settings or now != self._now:
            self._settings, self._now = settings, now
            self._offer = offer_plots(settings, now)
        return self._offer

    def _edited(self, fields: Collection[str]) -> None:
        self._on_power = "power" in fields
