"""A workbook's cells mean what the sheet shows."""

import shutil
import struct
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

from regviz.data.reading.formats.sheet_marks import is_chart
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.reader import preview, read


def workbook(path, cells, **properties):
    """Each cell is a value and its format. The table starts in C2."""
    with xlsxwriter.Workbook(path / "a.xlsx", properties) as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 2, ["y", "v"])
        for row, (value, code) in enumerate(cells, 2):
            sheet.write(row, 2, row / 8)
            sheet.write(row, 3, value, book.add_format({"num_format": code}))
    return path / "a.xlsx"


@pytest.mark.parametrize("date_1904", [False, True])
@pytest.mark.parametrize(
    ("code", "hours"),
    [
        ("[h]:mm", [0, 12.5, 24, 30.5, 1500]),
        ("[h]:mm", [2400, 4800, 12000]),
        ("h:mm", [0, 6.5, 18]),
        ("h:mm", [22, 23, 24, 25]),
        ("mm:ss.0", [0.0125, 0.025, 0.5]),
    ],
)
def test_times_and_durations_are_hours(tmp_path, code, hours, date_1904):
    column = read(workbook(tmp_path, [(h / 24, code) for h in hours], date_1904=date_1904))["v"]
    assert (column.unit, column.values.tolist()) == ("h", pytest.approx(hours))


@pytest.mark.parametrize(("date_1904", "first"), [(False, "1900-01-15"), (True, "1904-01-16")])
def test_early_dates_stay_dates(tmp_path, date_1904, first):
    cells = [(day, "yyyy-mm-dd") for day in (15, 46, 75, 106)]
    assert read(workbook(tmp_path, cells, date_1904=date_1904))["v"].text(0) == first


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([(0.15, "0%"), (0.29, "0%"), (0.3, "0%")], [0.15, 0.29, 0.3]),
        ([(0.15, "0%"), (0.29, "0%"), (0.3, "0.0")], [0.15, 0.29, 0.3]),
        ([(0.15, "0%"), (0.29, "0.0%"), ("30%", "@")], [15, 29, 30]),
        ([(0.15, "0%"), (0.29, "0%"), (30, "0")], [15, 29, 30]),
        ([(0.15, "0.0"), (0.29, "0.0"), ("30%", "@")], [15, 29, 30]),
        ([(15, '0"%"'), (29, '0"%"'), ("30%", "@")], [15, 29, 30]),
    ],
)
def test_percentages_are_on_one_scale(tmp_path, cells, values):
    assert read(workbook(tmp_path, cells))["v"].values.tolist() == values


def test_fractions_can_be_kept_as_written(tmp_path):
    path = workbook(tmp_path, [(0.5, "0.0"), ("30%", "@"), ("20%", "@")])
    assert read(path)["v"].values[0] == 50
    assert read(path, ReadOptions(percent="as-written"))["v"].values[0] == 0.5


@pytest.mark.parametrize("suffix", ["xlsx", "xls"])
def test_a_merged_cell_labels_the_rows_that_it_spans(tmp_path, cells_of, suffix):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Cover")
        sheet = book.add_worksheet("Data")
        sheet.write_row(1, 1, ["batch", "x", "y"])
        for row in range(2, 8):
            sheet.write_row(row, 2, [row, row**2 / 2])
        sheet.merge_range("B3:B5", "A")
        sheet.merge_range("B6:B7", "B")
    if suffix == "xls":
        if not shutil.which("ssconvert"):
            pytest.skip("Gnumeric is not installed")
        subprocess.run(["ssconvert", "a.xlsx", "a.xls"], cwd=tmp_path, check=True)
    table = read(tmp_path / f"a.{suffix}")
    assert cells_of(table)["batch"] == [*"AAABB", None]
    assert any("merged" in note for note in table.notes)


@pytest.mark.skipif(not shutil.which("ssconvert"), reason="Gnumeric is not installed")
@pytest.mark.parametrize("suffix", ["ods", "xls"])
def test_files_that_gnumeric_saves(tmp_path, cells_of, suffix):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n2,\n3,7\n")
    subprocess.run(
        ["ssconvert", "a.csv", path := tmp_path / f"a.{suffix}"], cwd=tmp_path, check=True
    )
    if suffix == "xls":
        # Excel also puts a theme in the file, as a ZIP archive.
        with zipfile.ZipFile(path, "a") as theme:
            theme.writestr("theme/theme/theme1.xml", "<theme/>")
    assert cells_of(read(path)) == {"x": [1, 2, 3], "y": [2, None, 7]}


def test_opendocument_merges_and_durations(tmp_path, cells_of):
    def word(text, more=""):
        cell = f'table:table-cell office:value-type="string"{more}'
        return f"<{cell}><text:p>{text}</text:p></table:table-cell>"

    def time(hours):
        return f'<table:table-cell office:value-type="time" office:time-value="PT{hours}H30M00S"/>'

    rows = [
        word("batch") + word("t"),
        word("A", ' table:number-rows-spanned="2"') + time("06"),
        "<table:covered-table-cell/>" + time("30"),
        word("B") + time("54"),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><table:table table:name="S">{body}</table:table>'
            "</office:document-content>",
        )
    assert cells_of(read(tmp_path / "a.ods")) == {"batch": [*"AAB"], "t": [6.5, 30.5, 54.5]}


def test_a_chart_sheet_is_known_by_its_entry():
    def entry(name, kind):
        return struct.pack("<HHIBBBB", 0x85, 8 + len(name), 10, 0, kind, len(name), 0) + name

    content = entry(b"Plot", 2) + entry(b"Data", 0)
    assert (is_chart(content, "Plot"), is_chart(content, "Data")) == (True, False)


def test_a_chart_sheet_is_passed_over_with_nothing_on_standard_error(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Data!$B$2:$B$4"})
        book.add_chartsheet("Plot").set_chart(chart)
        sheet = book.add_worksheet("Data")
        for row, cells in enumerate([("x", "y"), (1, 2), (2, 5), (3, 7)]):
            sheet.write_row(row, 0, cells)
    # In another process, because pytest gives every logger a handler.
    script = "import regviz, sys; print(*regviz.read_table(sys.argv[1]).names)"
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("x y\n", "")


def test_a_table_far_down_a_sheet_has_a_preview(tmp_path, cells_of):
    rows = [("x", "y"), *((i, i % 7) for i in range(2_999)), ("p", "q"), (1, 7), (2, 4), (3, 3)]
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(rows):
            sheet.write_row(row, 0, cells)
    shown = preview(path, ReadOptions(header_row=3_001))
    assert cells_of(shown.table) == {"p": [1, 2, 3], "q": [7, 4, 3]}
    assert {record.line: record.cells for record in shown.cells}[3_001] == ["p", "q"]
