"""Pooling: ridge on each group's departure from a shared curve, which is not penalised.

The design holds the departures (`Features.pooled`). With parallel curves this is a random-intercept
model at λ = σ²/τ² (Henderson, 1975).
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from regviz.base.memo import lazy
from regviz.base.notes import WarningNote
from regviz.base.words import format_number
from regviz.features.design import Design
from regviz.features.spec import Features
from regviz.model.grouped import GroupedFits, pool_groups
from regviz.model.penalties.parts import KnobDisplay, Posing, Setup
from regviz.model.penalties.ridge import Ridge
from regviz.model.settings import Settings


class _GroupSetup(Setup):
    overrules = ("standardize",)

    def obstacle(self, settings: Settings) -> str | None:
        if not settings.data.by:
            return "Pooling needs groups. Name their column (--by)."
        if settings.features.curves == "same":
            return "Pooling needs curves that differ by group: parallel or separate ones."
        return None

    def is_offered(self, settings: Settings, curved: int) -> bool:
        return bool(settings.data.by)

    def on_choosing(self, settings: Settings, curved: int) -> dict[str, Any]:
        return {"curves": "separate"} if settings.features.curves == "same" else {}

    def adapted(self, features: Features) -> Features:
        return replace(features, pooled=True)

    def posing(self, design: Design, asked: Posing) -> Posing:
        """The departures are standardised already, over all the training rows."""
        if not design.pooled:
            return asked
        return Posing(False, tuple(sorted({*design.shared, *asked.free})))


class Pooling(Ridge):
    title = short = "Pooling"
    idea = "Pulls each group's curve towards one shared curve. Small groups move first."
    slider, setup = KnobDisplay(ends=("a curve each", "one curve")), _GroupSetup()

    @lazy
    def by_group(self) -> GroupedFits | None:
        return pool_groups(self.problem)

    def notes(self, value: float) -> Iterator[str]:
        problem = self.problem
        varying = np.count_nonzero(~problem.constant[problem.free])
        if problem.design.pooled and not self.by_group and problem.exempt_rank < varying:
            yield WarningNote(
                "The terms of the shared curve are dependent, so many coefficients fit equally "
                "well. Pooling does not penalise those terms. Use fewer of them."
            )

    def objective(self, value: float) -> str:
        return f"RSS + {format_number(value)}·‖departures‖²"
