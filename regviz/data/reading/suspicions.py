"""Rows that were read as written but probably are not observations."""

from collections.abc import Collection, Sequence

from regviz.data.reading.missing_codes import find_codes
from regviz.data.reading.totals import find_totals
from regviz.data.table import Column, Suspicion


def find_suspicions(columns: Sequence[Column], labelled: Collection[int]) -> list[Suspicion]:
    """`labelled` holds rows already known to be labelled as totals."""
    return [*find_totals(columns, labelled), *find_codes(columns)]


def find_sentinels(columns: Sequence[Column]) -> Suspicion | None:
    return next(find_codes(columns), None)
