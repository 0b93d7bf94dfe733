"""The losses that a target allows, and the columns that can be its trials or its exposure."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np

from regviz.base.errors import RegvizError
from regviz.data.sampling import sampled
from regviz.data.table import Table
from regviz.model.fit import FittedModel
from regviz.model.losses.catalog import LOSSES
from regviz.model.settings import Data

SIZE_FIELDS = ("trials", "exposure")
_SAMPLED_ROWS, _MOST_COLUMNS = 2000, 100

Offers: TypeAlias = dict[str, tuple[str | None, ...]]
"""For each loss, the columns of sizes that it can take. None is first if it needs no column."""


def offer_losses(fit: FittedModel) -> Offers:
    """Ask each loss to read a sample of the rows, and leave out those that refuse them."""
    whole, data = fit.sample.table, replace(fit.sample.data, trials=None, exposure=None)
    others = [c for c in whole.columns if c.kind == "number" and c.name != data.target]
    others = [c for c in others if not c.identifier and isinstance(data.source, Table)]
    table = replace(whole, columns=(whole[data.target], *others[:_MOST_COLUMNS]))
    few, offers = sampled(table, _SAMPLED_ROWS), {}
    # A rare event may be missing from the sample, whose target then has only one value.
    has_spread = len(np.unique(few[data.target].values[~np.isnan(few[data.target].values)])) > 1
    for name, loss in LOSSES.items():
        plain = replace(data, loss=name)
        sizes: list[str | None] = [None] if _can_read(few if has_spread else table, plain) else []
        for field in (field for field in SIZE_FIELDS if field in loss.options):
            columns = sorted(few.columns[1:], key=lambda column: float(np.nansum(column.values)))
            sizes += (c.name for c in columns if _can_read(few, _sized(plain, field, c.name)))
        if sizes:
            offers[name] = tuple(sizes)
    return offers


def size_field(loss: str) -> str | None:
    """Return the field that names the column of sizes under this loss, if it takes one."""
    return next((field for field in SIZE_FIELDS if field in LOSSES[loss].options), None)


def _sized(data: Data, field: str, column: str) -> Data:
    return replace(data, **{field: column})  # type: ignore[arg-type]


def _can_read(table: Table, data: Data) -> bool:
    gaps = [np.isnan(table[name].values) for name in (data.target, data.sized_by) if name]
    try:
        LOSSES[data.loss].read(table, data, ~np.any(gaps, axis=0))
    except RegvizError:
        return False
    return True
