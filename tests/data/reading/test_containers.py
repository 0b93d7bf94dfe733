"""ZIP archives, the rarer types of Parquet and the newer errors of Excel.

pyarrow and pandas wrote the Parquet files in `files/`.
"""

import zipfile
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from regviz.base.errors import RegvizError
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.reader import preview, read

FILES = Path(__file__).parent / "files"


def zipped(path, members):
    with zipfile.ZipFile(path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path / "a.zip"


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_the_one_table_of_an_archive_is_read(tmp_path, cells_of, kind):
    frame, path = pl.DataFrame({"x": [1.0, 2.0], "y": [3.5, 4.5]}), tmp_path / "inner"
    getattr(frame, {"xlsx": "write_excel"}.get(kind, f"write_{kind}"))(path.with_suffix(f".{kind}"))
    content = path.with_suffix(f".{kind}").read_bytes()
    others = {"README.txt": "About", f"__MACOSX/d/._t.{kind}": "\0", "d/": "", "paper.pdf": "%PDF"}
    archive = zipped(tmp_path, others | {f"d/t.{kind}": content})
    assert (
        cells_of(read(archive))
        == cells_of(preview(archive).table)
        == frame.to_dict(as_series=False)
    )


def test_an_archive_of_several_tables_names_them(tmp_path):
    with pytest.raises(RegvizError, match=r"“a.csv” and “b.csv”. Unpack it"):
        read(zipped(tmp_path, {"a.csv": "x\n1\n", "b.csv": "x\n2\n"}))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("json", ['{"a":1}', "[1]", None]),
        ("wide_decimal", [1.25, -1e45, None]),
        ("int96", ["2020-01-02 03:00", None, "1500-01-01"]),
        ("zone", ["1970-01-01", "2001-09-09 01:46:40", None]),
    ],
)
def test_rarer_types_of_parquet(cells_of, name, cells):
    path = FILES / f"{name}.parquet"
    assert cells_of(read(path)) == cells_of(preview(path).table) == {"x": [1, 2, 3], "c": cells}


def test_a_period_is_its_first_moment():
    for column in read(FILES / "periods.parquet").columns[1:]:
        periods = pd.period_range("2020-01-01", periods=3, freq=column.name)
        assert [pd.Timestamp(column.text(row)) for row in range(3)] == list(periods.start_time)


def test_parquet_has_no_range():
    with pytest.raises(RegvizError, match="Leave out the range"):
        read(FILES / "json.parquet", ReadOptions(range="A1:B2"))


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#GETTING_DATA"])
def test_a_newer_error_value_is_missing(tmp_path, cells_of, error):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([["x", "y"], [1, 2], [2], [3, 6]]):
            sheet.write_row(index, 0, row)
        sheet.write_formula("B3", "=A2:A4", None, "#REF!")
        book.add_worksheet().write_column(0, 0, ["other", 1, 2])
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        members = {n: book.read(n).replace(b"#REF!", error.encode()) for n in book.namelist()}
    assert cells_of(read(zipped(tmp_path, members))) == {"x": [1, 2, 3], "y": [2, None, 6]}
