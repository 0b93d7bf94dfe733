"""Fits to a sample of the rows, which stand in during a drag where each fit reads every row."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from regviz.analysis.workspace import Workspace
from regviz.base.studies import Studies, Study
from regviz.data.table import Table
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import LEAST_LAMBDA, NO_ROWS, RowSet, Settings, row_set

T = TypeVar("T")

_FEWEST_ROWS, _ROWS_PER_TERM = 1_000, 20
# A sample stands in only for at least so many times its rows.
_LEAST_GAIN = 10


class _NoStudies(Studies):
    def follow(self, study: Study[T]) -> T | None:
        return None


class Thinning:
    """It lasts for one drag. What the settings leave to be chosen stays as in the `exact` fit."""

    def __init__(self, exact: FittedModel, rows: int) -> None:
        self._exact, self.workspace = exact, Workspace(_NoStudies())
        self._share = rows / exact.sample.train_count
        self._source = source = exact.settings.data.source
        if isinstance(source, Table):
            rng, count = np.random.default_rng(0), round(self._share * source.rows)
            self._rows = np.sort(rng.choice(source.rows, count, replace=False))
            columns = (replace(c, values=c.values[self._rows], written=()) for c in source.columns)
            self._source = Table(source.name, tuple(columns), conventions=source.conventions)

    @staticmethod
    def of(exact: FittedModel) -> "Thinning | None":
        """Return None where exact fits are quick enough."""
        rows = max(_FEWEST_ROWS, _ROWS_PER_TERM * len(exact.design.names))
        is_slow = exact.path.reads_rows and exact.sample.train_count >= _LEAST_GAIN * rows
        return Thinning(exact, rows) if is_slow else None

    def fit(self, settings: Settings) -> FittedModel:
        """J is a sum over the rows, so λ is scaled with their number."""
        data, chosen, lam = settings.data, self._exact.settings, settings.penalization.lam
        if isinstance(data.source, Table):
            kept = {"excluded": self._among(data.excluded), "withheld": self._among(data.withheld)}
            thin = settings.changed(source=self._source, moved=(), added=(), **kept)
        else:
            thin = settings.changed(n=round(self._share * data.source.n))
        lam = chosen.penalization.lam if lam is None else lam
        thin = thin.changed(
            lam=lam and max(lam * self._share, LEAST_LAMBDA),
            threshold=data.threshold or chosen.data.threshold,
            rule=None,
            pins=(),
        )
        return self.workspace.fit(thin)

    def _among(self, some: RowSet) -> RowSet:
        return row_set(np.flatnonzero(np.isin(self._rows, some.rows))) if len(some) else NO_ROWS
