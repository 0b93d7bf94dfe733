"""The table of penalties. A new penalty is one file and one line here."""

from regviz.model.penalties.best_subset import BestSubset
from regviz.model.penalties.elastic_net import ElasticNet
from regviz.model.penalties.lasso import Lasso
from regviz.model.penalties.least_squares import NoPenalty
from regviz.model.penalties.penalty import Penalty
from regviz.model.penalties.pooling import Pooling
from regviz.model.penalties.ridge import Ridge
from regviz.model.settings import Settings

PENALTIES: dict[str, type[Penalty]] = {
    "none": NoPenalty,
    "ridge": Ridge,
    "lasso": Lasso,
    "elastic-net": ElasticNet,
    "subset": BestSubset,
    "pooling": Pooling,
}


def obstacle_to(name: str, settings: Settings) -> str | None:
    """Why this penalty cannot be used with the rest of the settings, if it cannot."""
    penalty = PENALTIES[name]
    if penalty.needs_groups and not settings.data.by:
        return f"{penalty.title} needs groups. Name their column, with --by or under Data."
    if penalty.needs_groups and settings.features.curves == "same":
        return f"{penalty.title} needs curves that differ by group: parallel or separate ones."
    return None
