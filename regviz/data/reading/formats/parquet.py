"""Parquet files, whose columns come with names and types."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from regviz.base.errors import RegvizError
from regviz.base.limits import require_memory
from regviz.base.tasks import interruptible
from regviz.data.reading.formats.typed import require_width, typed_table
from regviz.data.reading.layout.header import distinct_names
from regviz.data.reading.layout.search import NO_ROWS
from regviz.data.reading.notes import Notes
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.values.numerals import Style
from regviz.data.reading.written import Written
from regviz.data.table import Table

_HEAD_ROWS = 2_000
# Once in polars' form and once in ours.
_BYTES_PER_CELL = 16


class ParquetFile:
    sheets: tuple[str, ...] = ()

    def __init__(self, path: Path, options: ReadOptions, head_only: bool) -> None:
        self.detected = replace(options, delimiter=None, encoding=None, header_row=None, sheet=None)
        # An absolute path is never taken for a URL.
        scan = pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
        try:
            width = len(scan.collect_schema())
            require_width(width)
            if head_only:
                scan = scan.head(_HEAD_ROWS)
            cells = width * scan.select(pl.len()).collect().item()
            require_memory(cells * _BYTES_PER_CELL, "it", "Keep fewer rows or columns.")
            self._frame = interruptible(scan.collect)
        except pl.exceptions.PolarsError:
            raise RegvizError("the Parquet file is damaged or cut short. Write it again.") from None

    def raw(self, count: int) -> list[str]:
        rows = [self._frame.columns, *self._frame.head(count - 1).iter_rows()]
        return ["\t".join("" if cell is None else str(cell) for cell in row) for row in rows]

    def read(self, name: str) -> Table:
        return typed_table(name, self._frame.columns, self._frame.get_columns(), self.detected)

    def written(self, name: str) -> Written:
        if self._frame.is_empty():
            raise RegvizError(NO_ROWS)
        names = distinct_names(self._frame.columns, Notes())
        cells = dict(zip(names, self._frame.get_columns(), strict=True))
        return Written(name, cells, {}, Style(self.detected.decimal, typed=True))
