"""Chooses the plots of each page by the model, and by what the user is changing."""

from collections.abc import Collection
from dataclasses import replace

from regviz.figures.topics import Circumstances, Offer, offer_plots
from regviz.gui.state.document import Document
from regviz.gui.state.scheduler import FrameScheduler


class UsualPlots:
    def __init__(self, document: Document, scheduler: FrameScheduler) -> None:
        self._document, self._scheduler, self._on_power = document, scheduler, False
        self._settings, self._now = document.settings, Circumstances()
        self._offer: Offer | None = None
        self.is_presenting = False
        document.edited.connect(self._edited)

    def offer(self) -> Offer:
        """Return the plots that suit the model. A drag changes only which slider moved last."""
        document, frame = self._document, self._scheduler.frame
        settings = document.settings
        now = replace(self._now, on_power=self._on_power, is_presenting=self.is_presenting)
        if self._offer and document.dragging and now == self._now:
            return self._offer
        if frame:
            fit = frame.fit
            coefficients = len(fit.design.names) + fit.has_intercept
            now = replace(
                now,
                positive=frame.positive_target,
                underdetermined=coefficients > fit.sample.train_count,
                has_two_terms=len(fit.design.names) > 1,
            )
        if self._offer is None or settings is not self._settings or now != self._now:
            self._settings, self._now = settings, now
            self._offer = offer_plots(settings, now)
        return self._offer

    def _edited(self, fields: Collection[str]) -> None:
        self._on_power = "power" in fields
