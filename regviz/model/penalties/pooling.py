"""Pooling: ridge on each group's departure from a shared curve, which is not penalised.

The design holds the departures (`Features.pooled`). With parallel curves this is a random-intercept
model at λ = σ²/τ² (Henderson, 1975).
"""

from regviz.base.words import format_number
from regviz.model.penalties.ridge import Ridge


class Pooling(Ridge):
    title = short = "Pooling"
    idea = "Pulls each group's curve towards one shared curve. Small groups move first."
    needs_groups = True

    def objective(self, value: float) -> str:
        return f"RSS + {format_number(value)}·‖departures‖²"
