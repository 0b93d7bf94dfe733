"""Columns that a formula makes of others. They join the table once, and are then like any other."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from regviz.data.formula_parser import FormulaError, is_formula
from regviz.data.table import Column, Table
from regviz.features.formulas import Formula, numeric_names, parse


def formulas_among(names: Iterable[str | None], table: Table) -> dict[str, Formula]:
    """Those names that no column has, each read as a formula."""
    formulas, numeric = {}, None
    for name in names:
        if name and name not in table and is_formula(name):
            numeric = numeric or numeric_names(table)
            try:
                formulas[name] = parse(name, numeric, "formula")
            except FormulaError:
                if not _resembles_a_column(name, table):
                    raise
    return formulas


def with_derived(table: Table, formulas: Mapping[str, Formula]) -> Table:
    """A value is missing where its formula is undefined or infinite."""
    columns = []
    for name, formula in formulas.items():
        values = formula.evaluate({x: table[x].values for x in formula.inputs})[0]
        known = np.isfinite(values)
        for x in formula.inputs:
            # x^0 is 1 even for a missing x.
            known &= ~np.isnan(table[x].values)
        columns.append(Column(name, "number", np.where(known, values, np.nan)))
    return replace(table, columns=(*table.columns, *columns))


def _resembles_a_column(name: str, table: Table) -> bool:
    """Then it is more likely a mistyped `mass (g)` than a mistyped formula."""
    return bool(difflib.get_close_matches(name, table.names, n=1, cutoff=0.85))
