"""The table of penalties. A new penalty is one file and one line here."""

from regviz.base.notes import Remedy
from regviz.model.penalties.best_subset import BestSubset
from regviz.model.penalties.elastic_net import ElasticNet
from regviz.model.penalties.lasso import Lasso
from regviz.model.penalties.penalty import Penalty
from regviz.model.penalties.pooling import Pooling
from regviz.model.penalties.principal_components import PrincipalComponents
from regviz.model.penalties.ridge import NoPenalty, Ridge
from regviz.model.penalties.smooth import Smooth

PENALTIES: dict[str, type[Penalty]] = {
    "none": NoPenalty,
    "ridge": Ridge,
    "lasso": Lasso,
    "elastic-net": ElasticNet,
    "subset": BestSubset,
    "pcr": PrincipalComponents,
    "smooth": Smooth,
    "pooling": Pooling,
}
COORDINATEWISE = (Ridge, Lasso, ElasticNet, Smooth, Pooling)
"""In some coordinates each is a sum of |θ| and θ². A subclass may solve another problem."""

USE_RIDGE = Remedy("Use ridge", {"penalty": "ridge"})
USE_LEAST_SQUARES = Remedy("Use least squares", {"penalty": "none"})
