"""The losses that a target allows, and the columns that can be its trials or its exposure."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np

from regviz.base.errors import RegvizError
from regviz.data.sampling import sampled
from regviz.data.table import Table
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.catalog import LOSSES
from regviz.model.settings import NO_ROWS, Data

SIZE_FIELDS = ("trials", "exposure")
_SAMPLED_ROWS, _MOST_COLUMNS = 2000, 100
# So small a share of refused rows may be mistakes, which the loss names when it is chosen.
_FEW_REFUSED = 0.05

Offers: TypeAlias = dict[str, tuple[str | None, ...]]
"""For each loss, the columns of sizes that it can take. None is first if it needs no column."""


def offer_losses(fit: FittedModel) -> Offers:
    """Ask each loss to read a sample of the rows, and leave out those that refuse many."""
    whole, data = fit.sample.table, replace(fit.sample.data, trials=None, exposure=None)
    others = [c for c in whole.columns if c.kind == "number" and c.name != data.target]
    others = [c for c in others if not c.identifier and isinstance(data.source, Table)]
    table = replace(whole, columns=(whole[data.target], *others[:_MOST_COLUMNS]))
    few, offers = sampled(table, _SAMPLED_ROWS), {}
    # A rare event may be missing from the sample, whose target then has only one value.
    has_spread = len(np.unique(few[data.target].values[~np.isnan(few[data.target].values)])) > 1
    for name, loss in LOSSES.items():
        plain = replace(data, loss=name)
        refused: dict[str | None, float] = {
            None: _share_refused(few if has_spread else table, plain)
        }
        for field in (field for field in SIZE_FIELDS if field in loss.options):
            columns = sorted(few.columns[1:], key=lambda column: float(np.nansum(column.values)))
            refused |= {c.name: _share_refused(few, _sized(plain, field, c.name)) for c in columns}
        if refused[None] and 0 in refused.values():
            del refused[None]
        if sizes := [size for size, share in refused.items() if share <= _FEW_REFUSED]:
            offers[name] = tuple(sorted(sizes, key=refused.__getitem__))
    return offers


def size_field(loss: str) -> str | None:
    """Return the field that names the column of sizes under this loss, if it takes one."""
    return next((field for field in SIZE_FIELDS if field in LOSSES[loss].options), None)


def _sized(data: Data, field: str, column: str) -> Data:
    return replace(data, **{field: column})  # type: ignore[arg-type]


def _share_refused(table: Table, data: Data) -> float:
    """Return the share of the rows that must be left out before the loss reads the others."""
    gaps = [np.isnan(table[name].values) for name in (data.target, data.sized_by) if name]
    used = ~np.any(gaps, axis=0)
    count, data = max(used.sum(), 1), replace(data, excluded=NO_ROWS)
    share = 0.0
    while share <= _FEW_REFUSED:
        try:
            LOSSES[data.loss].read(table, data, used)
        except RegvizError as error:
            if not error.remedy or "excluded" not in error.remedy.changes:
                break
            rows = error.remedy.changes["excluded"].rows
            used[rows] = False
            share += max(len(rows), 1) / count
        else:
            return share
    return 1.0
