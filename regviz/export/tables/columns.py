"""Whole columns as CSV. The text is that of `cells.csv_text`, made many cells at a time."""

import codecs
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from regviz.base.files import replacing
from regviz.base.tasks import checkpoint
from regviz.data.reading.values.words import as_series
from regviz.data.table import Column
from regviz.export.tables.cells import cell_text, csv_text

_BLOCK_CELLS = 500_000
# Such text needs no quotes, and no spreadsheet takes it for a formula.
_PLAIN = r'^(?:-[0-9][0-9.]*|[\p{L}0-9][^,;"\t\r\n]*|)$'
# Between these sizes, polars and Python write a number alike.
_LEAST, _MOST = 1e-4, 1e15


def save_columns(
    names: Sequence[str], columns: Sequence[Column], path: Path, bom: bool = False
) -> None:
    """The last column must have `values`, which give the number of rows."""
    total, step = len(columns[-1].values), _BLOCK_CELLS // len(columns) + 1
    with replacing(path) as stream:
        stream.write((codecs.BOM_UTF8 if bom else b"") + csv_text([names]).encode())
        for start in range(0, total, step):
            checkpoint(start / total)
            rows = slice(start, start + step)
            block = pl.DataFrame({str(j): _texts(c, rows) for j, c in enumerate(columns)})
            if len(columns) == 1:
                # A blank line would not count as a row.
                block = block.select(pl.all().replace("", '""'))
            stream.write(block.write_csv(include_header=False, quote_style="never").encode())


def _texts(column: Column, rows: slice) -> pl.Series:
    values = column.values[rows]
    if column.kind == "text" and len(column.written):
        return _escaped(as_series(column.written[rows]))
    if column.kind != "number":
        _, firsts, which = np.unique(values, return_index=True, return_inverse=True)
        return _escaped(as_series([column.text(rows.start + i) for i in firsts])).gather(which)
    texts = pl.Series(values).cast(pl.String).str.strip_suffix(".0").replace("NaN", "")
    sizes = np.abs(values)
    unusual = np.flatnonzero((sizes > 0) & (sizes < _LEAST) | (sizes >= _MOST))
    return _replaced(texts, unusual.tolist(), values[unusual].tolist())


def _escaped(texts: pl.Series) -> pl.Series:
    unusual = (~texts.str.contains(_PLAIN)).arg_true()
    return _replaced(texts, unusual.to_list(), texts.gather(unusual).to_list())


def _replaced(texts: pl.Series, rows: list[int], cells: list[str] | list[float]) -> pl.Series:
    return texts.clone().scatter(rows, list(map(cell_text, cells))) if rows else texts
