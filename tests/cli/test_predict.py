"""`predict` carries a file's cells, and reads it as the training file was read."""

import csv
import json
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

import regviz
from regviz.cli.main import main
from regviz.project.format import load_project

LINE = "x,y\n" + "".join(f"{x},{2 * x + 1}\n" for x in (-9, 1, 2, 5, 2000))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def train(capsys):
    def run(text, *flags, encoding="utf-8"):
        Path("data.csv").write_text(text, encoding)
        assert main(["fit", "data.csv", "--y", "y", "--save", "p.regviz", *flags]) == 0
        capsys.readouterr()

    return run


@pytest.fixture
def predict(capsys):
    """The columns that were written, and the warnings about anything but the model."""

    def run(rows, *flags, encoding="utf-8"):
        if isinstance(rows, str):
            Path("new.csv").write_text(rows, encoding)
            rows = Path("new.csv")
        assert main(["predict", "p.regviz", str(rows), "--out", "out.csv", "--json", *flags]) == 0
        said = json.loads(capsys.readouterr().out)["warnings"]
        with Path("out.csv").open(encoding="utf-8", newline="") as file:
            columns = {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
        return columns, [warning for warning in said if not warning.startswith("The model")]

    return run


def values(columns):
    return [round(float(cell), 6) if cell else None for cell in columns["prediction"]]


def dated(*texts):
    """y is the number of days since 2020."""
    rows = (f"{text},{(day - date(2020, 1, 1)).days}" for text, day in texts)
    return "\n".join(["d,y", *rows, ""])


DAYS = [date(2020, 1, 1), date(2020, 3, 25), date(2020, 12, 31)]
DAY_FIRST = dated(*((f"{day:%d/%m/%Y}", day) for day in DAYS))
REGIONS = "region,y\n" + "EU,1\nNA,5\nAS,9\n" * 3


def test_text_is_carried_as_written(train, predict):
    cells = {
        "x": ["1,50", "2,0", "-3"],
        "id": ["1234567890123456789", "00501", "1e3"],
        "limit": ["<0.5", "inf", "NA"],
        "when": ["3 März 2020", "01/02/20", ""],
        "signed": ["-1.234,50", "-5%", "-"],
    }
    train(LINE)
    text = "".join(";".join(row) + ";\n" for row in [cells, *zip(*cells.values(), strict=True)])
    columns, warnings = predict(text, encoding="utf-16")
    assert list(columns.items())[: len(cells)] == list(cells.items())
    assert list(columns)[len(cells)] == "prediction"
    assert (values(columns), warnings) == ([4, 5, -5], [])


def test_formulas_stay_guarded(train, predict):
    train(LINE)
    risky = ["=1+1", "-1+2", "+A1", "@SUM(1)", "-2-cmd"]
    columns, _ = predict("x,t\n" + "".join(f"1,{text}\n" for text in risky))
    assert columns["t"] == [f"'{text}" for text in risky]


def test_a_workbook_is_carried(train, predict):
    train(LINE)
    with xlsxwriter.Workbook("new.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "zip", "id", "day", "note"])
        sheet.write_row(1, 0, [1, "00501", "1234567890123456789", date(2020, 2, 1), "NA"])
        sheet.write_row(2, 0, [0.1 + 0.7, "1.50", 123456789012345, date(2020, 2, 3), "<0.5"])
    columns, _ = predict(Path("new.xlsx"))
    assert [columns[name] for name in ("zip", "id", "day", "note")] == [
        ["00501", "1.50"],
        ["1234567890123456789", "123456789012345"],
        ["2020-02-01", "2020-02-03"],
        ["NA", "<0.5"],
    ]
    assert values(columns) == [3, 2.6]


def test_parquet_is_carried(train, predict):
    train(LINE)
    cells = {
        "x": (-2, "-2"),
        "id": (2**62 + 1, str(2**62 + 1)),
        "zip": ("00501", "00501"),
        "price": (Decimal("1.50"), "1.50"),
        "stamp": (datetime(2020, 1, 2, 3, 4, 5, 678901), "2020-01-02 03:04:05.678901"),
        "end": (date(9999, 12, 31), "9999-12-31"),
        "at": (time(6, 30, 0, 500000), "06:30:00.500"),
        "took": (timedelta(hours=1), "PT1H"),
        "list": ([1, 2], "[1, 2]"),
        "bytes": (b"\xff", "ff"),
    }
    pl.DataFrame({name: [cell, None] for name, (cell, _) in cells.items()}).write_parquet("new")
    columns, _ = predict(Path("new"))
    assert [columns[name] for name in cells] == [[text, ""] for _, text in cells.values()]


@pytest.mark.parametrize(
    ("training", "flags", "rows", "wanted"),
    [
        (DAY_FIRST, [], "d\n01/02/2020\n", [31]),
        (DAY_FIRST, [], "d\n01/02/2020\n01/13/2020\n", [1, 12]),
        (DAY_FIRST, [], "d,e\n01/02/2020,01/13/2020\n", [1]),
        (DAY_FIRST, [], "d\n20200201\n", [31]),
        (dated(*((d, d) for d in DAYS)), ["--date-order", "day-first"], "d\n01/02/2020\n", [31]),
        (dated(*((f"{d:%Y%m%d}", d) for d in DAYS)), ["--kind", "d=date"], "d\n20200201\n", [31]),
        ("date,y\n20200101,1\n20200103,3\n", ["--kind", "date=number"], "date\n20200102\n", [2]),
        (LINE + "-1,7\n", ["--missing=-1"], "x\n-1.0\n2\n", [None, 5]),
        (LINE, [], "x,n\n1,1\nlost,2\nlate,3\nnever,4\n2,5\n", [3, None, None, None, 5]),
        ("x;y\n0,5;1\n2000,5;4001\n", [], "x\tn\n1,234\t1\n", [2.468]),
        ("x;y\n0,5;1\n2000,5;4001\n", [], "x\tn\n1.234\t1\n", [2468]),
        ("x;y\n0,5;1\n2000,5;4001\n", [], "x\tn\n1.25\t1\n", [2.5]),
        (LINE, [], "x\tn\n1,234\t1\n", [2469]),
        (REGIONS, [], "region,n\nNA,1\nNA,2\n", [5, 5]),
        (REGIONS, ["--missing", "NA"], "region,n\nNA,1\nEU,2\n", [None, 1]),
        ("k,y\n1,1\n01,5\n", ["--kind", "k=category"], "k\n01\n01\n", [5, 5]),
        ("k,y\n1,1\n2,5\n", ["--kind", "k=category"], "k\n2.0\n", [5]),
        ("k,y\n" + "TRUE,1\nFALSE,5\n" * 2, [], "k,n\nFalse,1\n", [5]),
    ],
)
def test_new_rows_are_read_as_the_training_rows_were(train, predict, training, flags, rows, wanted):
    train(training, *flags)
    columns, warnings = predict(rows)
    assert (values(columns), warnings) == (wanted, [])


def test_the_flags_of_the_new_file_come_first(train, predict):
    train(DAY_FIRST)
    assert values(predict("d\n01/02/2020\n", "--date-order", "month-first")[0]) == [1]
    train(REGIONS)
    assert values(predict("region,n\nNA,1\nEU,2\n", "--missing", "NA")[0]) == [None, 1]
    train(LINE, "--missing=-1")
    assert values(predict("x\n-1\n2\n3\n", "--missing", "2")[0]) == [None, None, 7]


def test_the_encoding_and_the_delimiter_are_remembered(train, predict):
    text = "k~y\n" + "да~1\nнет~5\n" * 2
    train(text, "--encoding", "cp1251", "--delimiter", "~", encoding="cp1251")
    for encoding in ("cp1251", "utf-8"):
        assert values(predict("k~n\nнет~1\n", encoding=encoding)[0]) == [5]


def test_the_sheet_is_remembered(predict, capsys):
    with xlsxwriter.Workbook("book.xlsx") as book:
        for name, xs in (("old", [1, 2, 4]), ("new", [10, 20, 40])):
            sheet = book.add_worksheet(name)
            sheet.write_column("A1", ["x", *xs])
            sheet.write_column("B1", ["y", *xs])
    assert main(["fit", "book.xlsx", "--y", "y", "--sheet", "2", "--save", "p.regviz"]) == 0
    capsys.readouterr()
    assert values(predict(Path("book.xlsx"))[0]) == [10, 20, 40]


@pytest.mark.parametrize(
    ("training", "rows", "words"),
    [
        (LINE, "x\n9000\n", "extrapolation"),
        (LINE, "x;n\n1,234;1\n", "thousands separator"),
    ],
)
def test_what_may_mislead_is_a_warning(train, predict, training, rows, words):
    train(training)
    [warning] = predict(rows)[1]
    assert words in warning


@pytest.mark.parametrize(
    ("training", "rows", "words"),
    [
        (dated(*((d, d) for d in DAYS)), "d\n01/02/2020\n", "--date-order"),
        ("x,y\n1 kg,1\n9 kg,2\n", "x\n5 lb\n", "Convert the column to kg"),
        ("x,y\nkm,m\n1,1\n9,2\n", "x\n5 m\n7 m\n", "Convert the column to km"),
        ("x,y\n0%,1\n50%,2\n80%,2\n", "x\n0.15\n", "--percent"),
        ("x,y\n0,1\n0.1,2\n0.2,2\n", "x\n0.5%\n", "--percent"),
    ],
)
def test_rows_that_could_give_a_wrong_number_are_refused(train, capsys, training, rows, words):
    train(training)
    Path("new.csv").write_text(rows)
    assert main(["predict", "p.regviz", "new.csv", "--out", "out.csv"]) == 2
    assert words in capsys.readouterr().err
    assert not Path("out.csv").exists()


def test_another_spelling_of_the_unit_is_the_same_unit(train, predict):
    train("x,y\n1 sec,1\n3 sec,2\n")
    columns, warnings = predict("x\n2 s\n")
    assert (values(columns), warnings) == ([1.5], [])


def counted(cells):
    """y counts the rows from 0."""
    return "x,y\n" + "".join(f"{cell},{y}\n" for y, cell in enumerate(cells.split("|")))


@pytest.mark.parametrize(
    ("training", "flags", "cells", "expected"),
    [
        ("19/01/30|19/01/31|19/02/01|19/02/02|19/02/03", [], "19/02/02", [3]),
        ("10/01/01|10/01/02|10/01/03", ["--date-order", "year-first"], "10/01/02", [1]),
        ("Dec 30|Dec 31|Jan 1|Jan 2|Jan 3", [], "Jan 02|Dec 31", [3, 1]),
        (
            "Jan 25|Jan 26|Jan 27",
            ["--date-order", "no-year", "--first-year", "2024"],
            "Jan 26",
            [1],
        ),
        ("Nov 19|Dec 19|Jan 20", [], "Nov 19", [0]),
        ("1/13/66|1/13/67|1/13/68|1/13/69|1/13/70", [], "1/13/67", [1]),
        ("58:00|59:00|1:00:00|1:01:00", [], "59:00", [1]),
        ("0:58:00|0:59:00|1:00:00", [], "59:00", [1]),
        ("10:00|11:00|12:00", ["--times", "minutes"], "0:11:00|12:00", [1, 2]),
        ("22:00|23:00|00:00|01:00|02:00", [], "01:00|23:00", [3, 1]),
        ("|".join(f"2023-11-05 0{h}:00 EDT" for h in range(3)), [], "2023-11-05 01:00 EST", [2]),
        ("|".join(f"2023-11-05 0{h}:00 EDT" for h in range(3)), [], "2023-11-05T05:00:00Z", [1]),
    ],
)
def test_dates_and_times_are_read_as_in_training(train, predict, training, flags, cells, expected):
    train(counted(training), *flags)
    columns, warnings = predict("x\n" + cells.replace("|", "\n") + "\n")
    assert values(columns) == pytest.approx(expected, abs=0.02)
    assert not warnings


@pytest.mark.parametrize("training", ["0%|10%|20%", "0|10|20", "0|0.1|0.2"])
def test_percent_cells_take_the_scale_of_the_training_data(train, predict, training):
    train(counted(training))
    with xlsxwriter.Workbook("new.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["x", 0.15], book.add_format({"num_format": "0%"}))
    columns, warnings = predict(Path("new.xlsx"))
    assert (values(columns), warnings) == ([1.5], [])


@pytest.mark.parametrize(("training", "cell"), [("0%|10%|20%", "0.15"), ("0|0.1|0.2", "15%")])
def test_fractions_and_percentages_can_be_matched(train, predict, training, cell):
    train(counted(training))
    columns, warnings = predict(f"x\n{cell}\n", "--percent", "fractions")
    assert (values(columns), warnings) == ([1.5], [])


def test_a_project_without_conventions_uses_its_reading_options(train, predict):
    rows = "d,x,y\n01/02/2020,5%,31\n01/03/2020,5%,60\n01/03/2020,6%,61\n01/04/2020,-1,0\n"
    train(rows, "--x", "d", "x", "--date-order", "day-first", "--missing=-1")
    with zipfile.ZipFile("p.regviz") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members["project.json"])
    for field in ("conventions", "warnings", "doubted"):
        del document["tables"][0][field]
    with zipfile.ZipFile("p.regviz", "w") as archive:
        for name, member in (members | {"project.json": json.dumps(document)}).items():
            archive.writestr(name, member)
    assert values(predict("d,x\n02/02/2020,5\n02/03/2020,-1\n")[0]) == [32, None]
    table = load_project(Path("p.regviz")).settings.data.source
    assert table.conventions.of("x").format == "percent"


def test_a_project_keeps_which_notes_are_warnings(train):
    train("d,x,y\n01/02/2020,5%,31\n03/04/2020,7%,60\n")
    read, kept = regviz.read_table("data.csv"), load_project(Path("p.regviz")).settings.data.source
    for used in (["d"], ["x"]):
        assert list(map(type, kept.notes_for(used))) == list(map(type, read.notes_for(used)))
    assert kept.conventions == read.conventions


def test_the_api_reads_new_rows_as_the_training_rows_were():
    def fitted(text, **options):
        Path("data.csv").write_text(text)
        return regviz.fit(regviz.read_table("data.csv", **options), "y")

    Path("new.csv").write_text("d\n01/02/2020\n")
    for rows in ({"d": ["01/02/2020"]}, {"d": [20200201]}, regviz.read_table("new.csv")):
        assert fitted(DAY_FIRST).predict(rows) == pytest.approx([31])
    assert fitted(REGIONS).predict({"region": ["NA"]}) == pytest.approx([5])
    assert fitted("k,y\n1,1\n01,5\n", kinds={"k": "category"}).predict(
        {"k": ["01"]}
    ) == pytest.approx([5])
    with pytest.warns(UserWarning, match="No prediction for 1 row"):
        assert fitted(LINE, missing=["-1"]).predict({"x": [2, -1]})[0] == pytest.approx(5)


@pytest.mark.parametrize("rows", ["data.csv", "p.regviz"])
def test_the_byte_order_mark_is_written_only_on_request(train, rows):
    train(LINE.replace("x", "ΔT"))
    assert main(["predict", "p.regviz", rows, "--out", "plain.csv"]) == 0
    assert main(["predict", "p.regviz", rows, "--out", "marked.csv", "--bom"]) == 0
    plain = Path("plain.csv").read_bytes()
    assert plain.startswith("ΔT,".encode())
    assert Path("marked.csv").read_bytes() == b"\xef\xbb\xbf" + plain
