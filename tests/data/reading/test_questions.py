"""Where two readings give different numbers, regviz asks, and each answer gives its number."""

import shutil
import subprocess

import numpy as np
import pytest
import xlsxwriter

import regviz
from regviz.base.errors import Question, RegvizError
from regviz.cli.main import main
from regviz.data.reading.options import Pasted, ReadOptions
from regviz.data.reading.reader import preview, read

EITHER_WAY = [f"{day:02}/03/2024" for day in range(1, 7)]


def table_of(cells, delimiter="\t", **options):
    lines = [("y", "x", "v"), *((i * i % 7, i, cell) for i, cell in enumerate(cells))]
    text = "".join(delimiter.join(map(str, line)) + "\n" for line in lines)
    return read(Pasted(text), ReadOptions(**options))


@pytest.mark.parametrize(
    ("cells", "flag", "labels"),
    [
        (EITHER_WAY, "--date-order", ["Day first: 1 Mar 2024", "Month first: 3 Jan 2024"]),
        (
            ["19/01/25", "19/01/26", "19/01/27"],
            "--date-order",
            ["Day first: 19 Jan 2025", "Year first: 25 Jan 2019"],
        ),
        (["Jan 20", "Jan 21", "Jan 22"], "no-year", ["A day: 20 Jan 2001", "A year: 1 Jan 2020"]),
        (
            ["1/15/55", "1/15/56", "1/15/57"],
            "--first-year",
            ["1900–1999: 15 Jan 1955", "1969–2068: 15 Jan 2055"],
        ),
        (
            ["1,234", "56,789", "3,141"],
            "--decimal",
            ["Decimal point: 1234", "Decimal comma: 1.234"],
        ),
        (["12%", "7%", "0.5"], "--percent", ["Fractions: 50 %", "As written: 0.5 %"]),
        (
            ["22:00", "23:00", "00:30", "01:00"],
            "--times",
            ["One log: 24.5 h", "Times of day: 0.5 h"],
        ),
    ],
)
def test_only_a_model_that_uses_the_column_is_asked(cells, flag, labels):
    table = table_of(cells)
    assert not [warning for warning in regviz.fit(table, "y", "x").warnings if flag in warning]
    with pytest.raises(Question, match=flag) as asked:
        regviz.fit(table, "y", "v")
    assert [choice.label for choice in asked.value.choices] == labels
    for choice in asked.value.choices:
        assert regviz.fit(table_of(cells, **choice.changes), "y", "v").rows_used == len(cells)


@pytest.mark.parametrize("model", [{"x": "x", "where": "v > 2000"}, {"x": "x", "order": "v"}])
def test_a_filter_or_an_order_uses_its_column(model):
    with pytest.raises(Question, match="--date-order"):
        regviz.fit(table_of(EITHER_WAY), "y", **model)


@pytest.mark.parametrize(
    ("cells", "second"),
    [
        ([cell.replace("/", ".") for cell in EITHER_WAY], "2024-03-02"),
        ([f"01/{m:02}/{y}" for y in (2020, 2021) for m in range(1, 13)], "2020-02-01"),
        ([f"{m:02}/01/{y}" for y in (2020, 2021) for m in (1, 4, 7, 10)], "2020-04-01"),
    ],
    ids=["points", "months", "quarters"],
)
def test_dates_with_one_sensible_reading_ask_nothing(cells, second):
    table = table_of(cells)
    assert (table["v"].text(1), table.doubts) == (second, ())


def test_a_later_column_settles_the_order_and_a_guess_does_not():
    rows = [f"{cell},{cell}" for cell in EITHER_WAY]
    assert len(read(Pasted("\n".join(["a,b", *rows]))).doubts) == 2
    table = read(Pasted("\n".join(["a,b", *rows, "07/03/2024,25/03/2024"])))
    assert (table["a"].text(0), table.doubts) == ("2024-03-01", ())


def test_new_rows_are_asked_about_unless_the_training_data_answer():
    new = {"v": ["02/03/2024"]}
    fit = regviz.fit(table_of([f"2024-03-{day:02}" for day in range(1, 7)]), "y", "v")
    with pytest.raises(Question, match="Day and month"):
        fit.predict(new)
    trained = regviz.fit(table_of(EITHER_WAY, day_first=True), "y", "v")
    assert trained.predict(new) == pytest.approx(fit.fitted[1])


def run(capsys, *words):
    status = main([str(word) for word in words])
    return status, capsys.readouterr().err


def test_a_project_asks_nothing(tmp_path, capsys):
    path, project = tmp_path / "a.csv", tmp_path / "a.regviz"
    path.write_text("y,x,v\n" + "".join(f"{i % 4},{i},{c}\n" for i, c in enumerate(EITHER_WAY)))
    assert run(capsys, "inspect", path)[0] == 0
    assert run(capsys, "fit", path, "--y", "y", "--x", "v")[0] == 2
    assert run(capsys, "fit", path, "--y", "y", "--x", "x", "--save", project)[0] == 0
    assert run(capsys, "fit", project, "--x", "v")[0] == 0


@pytest.mark.parametrize(
    ("encoding", "levels"),
    [
        ("windows-1251", ["север", "восток"]),
        ("gb18030", ["北京市", "上海市"]),
        ("shift-jis", ["大阪府", "東京都"]),
        ("windows-1253", ["βορράς", "ανατολή"]),
        ("gb18030", ["男", "女"]),
        ("euc-kr", ["서울특별시", "부산광역시"]),
    ],
)
@pytest.mark.parametrize("rows", [8, 400])
def test_unlikely_letters_are_asked_about_before_writing(tmp_path, capsys, encoding, levels, rows):
    path, project, out = tmp_path / "a.csv", tmp_path / "a.regviz", tmp_path / "out.csv"
    lines = "".join(f"{i * i % 7}.125,{i}.3751,{levels[i % 2]}\n" for i in range(rows))
    path.write_text(f"y,x,site\n{lines}", encoding=encoding)
    [doubt] = read(path).doubts
    assert any(levels[0] in c.label or levels[1] in c.label for c in doubt.choices)
    assert run(capsys, "fit", path, "--y", "y")[0] == 0
    status, said = run(capsys, "fit", path, "--y", "y", "--save", project)
    assert (status, "--encoding" in said, project.exists()) == (2, True, False)
    assert run(capsys, "fit", path, "--y", "y", "--x", "x", "--save", project)[0] == 0
    status, said = run(capsys, "predict", project, path, "--out", out)
    assert (status, "--encoding" in said, out.exists()) == (2, True, False)
    assert run(capsys, "predict", project, path, "--out", out, "--encoding", encoding)[0] == 0
    assert levels[0] in out.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "words",
    [
        "Größe,Düsseldorf",
        "température,Orléans",
        "lämpötila,Jyväskylä",
        "população,Maranhão",
        "°C,µg/m³",
        "año,São Tomé",
    ],
)
def test_western_letters_ask_nothing(tmp_path, words):
    name, level = words.split(",")
    lines = "".join(f"{i},{level}\n" for i in range(9))
    (tmp_path / "a.csv").write_text(f"{name},site\n{lines}", encoding="cp1252")
    assert read(tmp_path / "a.csv").doubts == ()


def with_hidden(path, hidden):
    with xlsxwriter.Workbook(path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("B1", "A title")
        sheet.write_row("B3", ["x", "y"])
        for x in range(1, 7):
            sheet.write_row(x + 2, 1, [x, x * x])
        for line in hidden:
            sheet.set_row(line - 1, options={"hidden": True})
    return path / "a.xlsx"


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_hidden_rows_are_kept_or_skipped_as_the_user_says(tmp_path, suffix):
    path = with_hidden(tmp_path, [5, 9])
    if suffix != "xlsx":
        if not shutil.which("ssconvert"):
            pytest.skip("needs Gnumeric")
        subprocess.run(["ssconvert", path, path := path.with_suffix(f".{suffix}")], check=True)
    with pytest.raises(Question, match=r"rows 5 and 9.*--hidden-rows") as asked:
        regviz.read_table(path)
    assert [c.label for c in asked.value.choices] == ["Skip them: 4 rows", "Keep them: 6 rows"]
    assert preview(path).question.choices == asked.value.choices
    assert regviz.read_table(path, hidden_rows="skip")["x"].values.tolist() == [1, 3, 4, 5]
    assert regviz.read_table(path, hidden_rows="keep").rows == 6


def test_hidden_rows_outside_the_table_ask_nothing(tmp_path):
    assert read(with_hidden(tmp_path, [1, 2, 20])).rows == 6
    assert read(with_hidden(tmp_path, [9]), ReadOptions(range="B3:C8")).rows == 5


@pytest.mark.parametrize("result", [0, ""], ids=["placeholder", "none"])
def test_formulas_with_no_saved_result_are_named(tmp_path, result):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B1", ["x", "y", "computed"])
        for x in range(6):
            sheet.write(x + 1, 1, x)
            sheet.write_formula(x + 1, 2, f"=B{x + 2}*2", None, result)
            sheet.write_formula(x + 1, 3, f"=B{x + 2}*3", None, x * 3)
    table = regviz.read_table(tmp_path / "a.xlsx")
    assert np.isnan(table["y"].values).all()
    assert regviz.fit(table, "computed", "x").coefficients == pytest.approx([3])
    for model in ({"y": "y", "x": "x"}, {"y": "y"}, {"y": "x", "x": "y"}):
        with pytest.raises(RegvizError, match="6 formulas in “y”, such as C2"):
            regviz.fit(table, **model)
