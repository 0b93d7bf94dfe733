"""The rows of a fit as a listing: each with its role, fitted value and residual, in any order."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Ints
from regviz.base.tasks import interruptible
from regviz.data.summary import sort_order
from regviz.data.table import Column
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.sample import FILTERED

# In the order of their codes, from `FILTERED` up.
ROLES = ("filtered", "dropped", "left out", "excluded", "test", "train")


@dataclass(frozen=True, eq=False)
class Order:
    rows: Ints
    """The row at each position."""
    positions: Ints


def fit_columns(fit: FittedModel) -> tuple[Column, Column, Column]:
    sample = fit.sample
    roles = sample.memo(fit_columns, lambda: np.minimum(sample.roles, 0) - np.float64(FILTERED))
    fitted, residuals = fit.fitted, sample.target.values - fit.fitted
    if fit.is_reweighted:
        rows, loss = np.arange(len(fitted)), fit.likelihood
        with np.errstate(all="ignore"):
            fitted, residuals = loss.expected(rows, fitted), loss.residuals(rows, fitted)
    return (
        Column("role", "category", roles, ROLES),
        Column("fitted", "number", fitted),
        Column("residual", "number", residuals),
    )


def order_by(column: Column, descending: bool) -> Order:
    def sort() -> Order:
        rows = sort_order(column, descending)
        positions = np.empty_like(rows)
        positions[rows] = np.arange(len(rows))
        return Order(rows, positions)

    return interruptible(sort)
