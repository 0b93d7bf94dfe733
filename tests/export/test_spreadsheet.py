"""The formula, in a spreadsheet that holds the cells as it would on opening the file."""

import csv
import shutil
import subprocess
from datetime import date, timedelta

import pytest
import xlsxwriter

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.data.reading.options import Pasted, ReadOptions
from regviz.data.reading.reader import read
from regviz.export.equations.equation import equation
from regviz.model.settings import Data, Settings

pytestmark = pytest.mark.skipif(not shutil.which("ssconvert"), reason="Gnumeric is not installed")

Y = [1, 4, 2, 8, 5, 9]
DAY = (date(2020, 2, 1) - date(1899, 12, 30)).days


def column(texts, kind=None, y=Y, above=""):
    cells = (texts.split() * 3)[:6]
    text = f"v;y\n{above}" + "".join(f"{v};{t}\n" for v, t in zip(cells, y, strict=True))
    return read(Pasted(text), ReadOptions(kinds=(("v", kind),) if kind else ()))


# A table, what the spreadsheet holds for its first row, and the rest of the model.
CASES = {
    "percent": (column("15% 20% 70%"), 0.15, {"basis": "poly", "degree": 2}),
    "percent in steps": (column("29% 20% 70%"), 0.29, {"inputs": (), "terms": ("floor(v)",)}),
    "percent as a row of units": (column("15 20 70", above="%;kg\n"), 15, {}),
    "time": (column("6:30 7:00 18:15"), 6.5 / 24, {"inputs": (), "terms": ("1/v",)}),
    "long time": (column("36:30 7:00 18:15"), 36.5 / 24, {}),
    "minutes": (column("55:00 1:00:10 58:30"), 55 / 1440, {}),
    "overnight": (column("22:00 23:00 0:00 1:00 2:00 3:00"), 22 / 24, {}),
    "year first": (column("20/02/01 20/02/02 20/02/28 20/03/01 20/03/02 20/03/03"), DAY, {}),
    "duration": (as_table({"v": [timedelta(hours=h) for h in Y[::-1]], "y": Y}), 9 / 24, {}),
    "currency": (column("$5 $7 $20"), 5, {}),
    "date in digits": (column("20200201 20200305 20210101", "date"), 20200201, {}),
    "date for digits": (column("20200201 20200305 20210101", "date"), DAY, {}),
    "month in digits": (column("185002 202003 202101", "date"), 185002, {}),
    "hour in digits": (column("2020020106 2020020207 2020020312", "date"), 2020020106, {}),
    "year as a date": (column("2019 2020 2022", "date"), 2019, {}),
    "true": (column("true false"), True, {}),
    "false": (column("False True"), False, {}),
    "true as text": (column("true false"), "true", {}),
    "level 02": (column("02 01", "category"), 2, {}),
    "level 02 as text": (column("02 01", "category"), "02", {}),
    "level 2,50": (column("2,50 1,00", "category"), 2.5, {}),
    "level -1": (column("-1 1", "category"), -1, {}),
    "level 15%": (column("15% 10%", "category"), 0.15, {}),
    "level $5": (column("$5 $3", "category"), 5, {}),
    "level 6:30": (column("6:30 5:00", "category"), 6.5 / 24, {}),
    "level that is a date": (column("2020-02-01 2020-01-01", "category"), DAY, {}),
}


def fitted(table, **model):
    return Workspace().fit(Settings(Data(table, "y")).changed(**{"inputs": ("v",)} | model))


def evaluated(folder, pairs):
    with xlsxwriter.Workbook(folder / "a.xlsx") as book:
        results = book.add_worksheet()
        for index, (fit, cell) in enumerate(pairs):
            sheet = book.add_worksheet(f"fit_{index}")
            sheet.write("A2", cell)
            sheet.write_formula("H2", equation(fit, "spreadsheet"))
            results.write_formula(index, 0, f"=fit_{index}!H2")
    command = ["ssconvert", "--recalc", "a.xlsx", "a.csv"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return [cell for (cell,) in csv.reader((folder / "a.csv").read_text().split())]


def test_inputs_are_taken_as_a_spreadsheet_holds_them(tmp_path):
    pairs = [(fitted(table, **model), cell) for table, cell, model in CASES.values()]
    found = dict(zip(CASES, map(float, evaluated(tmp_path, pairs)), strict=True))
    wanted = {name: fit.fitted[0] for name, (fit, _) in zip(CASES, pairs, strict=True)}
    assert found == pytest.approx(wanted, rel=1e-8)


def test_the_result_is_as_a_spreadsheet_holds_the_target(tmp_path):
    fits = [fitted(column("1 2 3", y=[f"{y}{sign}" for y in Y])) for sign in ("%", ":00")]
    found = [float(cell) for cell in evaluated(tmp_path, [(fit, 1) for fit in fits])]
    assert found == pytest.approx([fits[0].fitted[0] / 100, fits[1].fitted[0] / 24], rel=1e-12)


def test_a_cell_that_could_be_two_levels_or_none_gives_no_number(tmp_path):
    pairs = [(fitted(column("1 01", "category")), 1), (fitted(column("true false")), None)]
    assert evaluated(tmp_path, pairs) == ["#N/A"] * 2
