"""A range says which cells hold the table, and is asked for where detection is in doubt."""

import pytest
import xlsxwriter

from regviz.base.errors import Question, RegvizError
from regviz.base.notes import warnings_in
from regviz.data.reading.options import Pasted, ReadOptions
from regviz.data.reading.reader import read

SHEET = [
    ["", "Run 7"],
    ["", "p", "q", "x", "y"],
    ["", 9, 9, 1, 2.5],
    ["", 9, 9, 2, 4.5],
    ["", 9, 9, 3, 6.5],
    ["", "", "", 4, 99],
]
READINGS = [
    [round(0.1 + (row * 7 + well * 3) % 11 / 7, 3) for well in range(6)] for row in range(8)
]


@pytest.fixture(params=["csv", "xlsx"])
def saved(request, tmp_path):
    def save(rows):
        path = tmp_path / f"a.{request.param}"
        if request.param == "csv":
            path.write_text("".join(",".join(map(str, r)) + "\n" for r in rows), encoding="utf-8")
        else:
            with xlsxwriter.Workbook(path) as book:
                sheet = book.add_worksheet()
                for index, row in enumerate(rows):
                    sheet.write_row(index, 0, row)
        return path

    return save


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"range": "D2:E5"}, {"x": [1, 2, 3], "y": [2.5, 4.5, 6.5]}),
        ({"range": "$e$5:d2"}, {"x": [1, 2, 3], "y": [2.5, 4.5, 6.5]}),
        ({"range": "D1:Z4"}, {"x": [1, 2], "y": [2.5, 4.5]}),
        ({"range": "D2:D"}, {"x": [1, 2, 3, 4]}),
        ({"range": "D4:E5", "header_row": 2}, {"x": [2, 3], "y": [4.5, 6.5]}),
        ({"range": "D4:E5", "header_row": 0}, {"column_1": [2, 3], "column_2": [4.5, 6.5]}),
    ],
)
def test_only_the_range_is_read(saved, cells_of, options, expected):
    table = read(saved(SHEET), ReadOptions(**options))
    assert (cells_of(table), table.notes) == (expected, ())


def test_a_range_of_numbers_alone_warns_of_its_header(saved):
    assert "--header-row" in warnings_in(read(saved(SHEET), ReadOptions(range="D3:E5")).notes)[0]


@pytest.mark.parametrize("cells", ["H2:J5", "A20:C30", "D2:E2"])
def test_a_range_with_no_rows_is_refused(saved, cells):
    with pytest.raises(RegvizError, match=r"no cells|no rows"):
        read(saved(SHEET), ReadOptions(range=cells))


@pytest.mark.parametrize("text", ["B5", "5:12", "B0:C3", "B5-M12", ""])
def test_what_is_no_range_is_refused(text):
    with pytest.raises(RegvizError, match="B5:M12"):
        ReadOptions(range=text)


@pytest.mark.parametrize("cells", ["A1:B50001", "B1:C50001", "A1:C50001"])
def test_a_range_ends_in_a_later_block_of_a_long_file(cells):
    text = "a,b,c\n" + "".join(f"{i},{2 * i},{i % 9}\n" for i in range(60_000))
    assert read(Pasted(text), ReadOptions(range=cells))["b"].values.tolist() == [
        *range(0, 10**5, 2)
    ]


def test_a_range_in_aligned_text(cells_of):
    text = "A log of the run\n  t    u    v\n  1  2.5   7\n  2  3.5   8\n  3  4.5   9\n"
    assert cells_of(read(Pasted(text), ReadOptions(range="B2:C4"))) == {
        "u": [2.5, 3.5],
        "v": [7, 8],
    }


def first_answer(path):
    with pytest.raises(Question, match="--range") as asked:
        read(path)
    tables = [read(path, ReadOptions(**choice.changes)) for choice in asked.value.choices]
    return tables[0]


@pytest.mark.parametrize(
    "conditions", [[["", "23.6 °C", "23.9 °C"]], [["Time [s]", 0, 0], ["Temp. [°C]", 23.6, 23.9]]]
)
def test_temperatures_under_the_header_are_asked_about(saved, conditions):
    wells = [[f"A{n}", *row[:2]] for n, row in enumerate(READINGS)]
    table = first_answer(saved([["Well", "a", "b"], *conditions, *wells]))
    assert table["b"].values.tolist() == [row[1] for row in READINGS]


@pytest.mark.parametrize("down", [0, 1])
def test_a_side_table_that_starts_lower_is_asked_about(saved, down):
    side = [["size", "run a", "run b", "run c"], *([n, 1.5, 2.5, n / 4] for n in range(4))]
    side = [[""] * 4] * down + side
    rows = [row[:3] + (side[n] if n < len(side) else [""] * 4) for n, row in enumerate(READINGS)]
    table = first_answer(saved([["load", "stretch", "width", "", "", "", ""], *rows]))
    assert table["load"].values.tolist() == [row[0] for row in READINGS]


def test_settings_above_the_wells_are_asked_about(saved):
    settings = ["Plate:", "Assay", 1.3, "Format", "Kinetic", "Raw", "Abs", "No", 3, 120, "None"]
    wells = [["", "", *row] for row in READINGS]
    path = saved([settings, ["", "Temperature", *range(1, 7)], *wells])
    first_answer(path)
    table = read(path, ReadOptions(range="C2:H10"))
    assert (table["6"].values.tolist(), table.notes) == ([row[5] for row in READINGS], ())


def test_a_plate_directly_under_the_table_is_asked_about(saved):
    rows = [[1, cycle, 0.8 + cycle / 8] for cycle in range(40)]
    plate = [["", *range(1, 7)], *([f"r{n}", *row] for n, row in enumerate(READINGS[:4]))]
    first_answer(saved([["Well", "Cycle", "Rn"], *rows, ["[Results]"], *plate]))


def test_a_plain_plate_asks_nothing(saved):
    rows = [[letter, *row] for letter, row in zip("ABCDEFGH", READINGS, strict=True)]
    assert read(saved([["Results"], ["", *range(1, 7)], *rows])).rows == 8


@pytest.mark.parametrize(
    "section",
    [
        [
            ["Well", "Place", "Task", "Dye", "CT", "Amount"],
            [1, "A1", "NTC", "FAM", "none", ""],
            *([n, f"A{n}", "STD", "FAM", 30.5 - n, 10**n] for n in (2, 3, 4)),
        ],
        [["Sample", "Task", "Dye", "CT"], *([f"s{n}", "STD", "FAM", 30.5 - n] for n in range(4))],
        [["Sample", "CT"], *([f"s{n}", 30.5 - n] for n in range(4))],
    ],
    ids=["gap in a row", "words", "narrow"],
)
def test_a_later_section_gets_its_warning(saved, section):
    rows = [[1, cycle, 0.8 + cycle / 8] for cycle in range(40)]
    table = read(saved([["Well", "Cycle", "Rn"], *rows, ["[Results]"], *section]))
    assert (table.rows, table.other_tables) == (40, (43,))
