"""Encodings, compression, workbooks, Parquet, previews and refusals."""

import gzip
import re
import struct
import subprocess
import sys
import zipfile
from datetime import date, datetime, time

import polars as pl
import pytest
import xlsxwriter

from regviz.base.errors import RegvizError
from regviz.base.notes import warnings_in
from regviz.data.reading.options import Pasted, ReadOptions
from regviz.data.reading.reader import preview, read

TEXT = "Größe,€\n1,2.5\n2,4\n"
CELLS = {"Größe": [1, 2], "€": [2.5, 4]}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        path = tmp_path / "book.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for index, row in enumerate(rows):
                    sheet.write_row(index, 0, row)
        return path

    return save


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings_and_line_ends(encoding, ending, saved, cells_of):
    table = read(saved(TEXT.replace("\n", ending).encode(encoding)))
    assert cells_of(table) == CELLS
    assert ["Windows-1252" in note for note in table.notes] == [True] * (encoding == "cp1252")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_mark_names_the_flag_that_reads_it(encoding, ending, saved, cells_of):
    def file(text):
        return saved(text.replace("\n", ending).encode(encoding))

    table = read(file("Größe,y\n" + "1,2.5\n2,4\n" * 9000))
    assert cells_of(table) == {"Größe": [1, 2] * 9000, "y": [2.5, 4] * 9000}
    assert any("utf-16-le" in warning for warning in warnings_in(table.notes))
    with pytest.raises(RegvizError, match="--encoding"):
        read(file("рост,вес\n1,2\n"))
    table = read(file(TEXT), ReadOptions(encoding=encoding))
    assert (cells_of(table), table.notes) == (CELLS, ())


def test_joined_files_with_byte_order_marks(saved):
    assert read(saved(TEXT.encode("utf-8-sig") * 2))["Größe"].values.tolist() == [1, 2, 1, 2]


@pytest.mark.parametrize("levels", [("ΔP", "ΔT"), ("Aβ40", "Aβ42"), ("✓", "✗"), ("À", "É")])
def test_plain_utf8_is_never_misread(levels, saved):
    table = read(saved("g,y\n" + "".join(f"{levels[n % 2]},{n}.5\n" for n in range(10))))
    assert (tuple(table["g"].levels), table.notes) == (levels, ())


def test_unlikely_letters_are_a_warning_that_names_the_flag(saved):
    rows = "Москва,3.5\nКазань,2\n" * 20
    (warning,) = warnings_in(read(saved(f"город,вес\n{rows}".encode("cp1251"))).notes)
    assert "--encoding" in warning
    assert not warnings_in(read(saved(("café,y\n" + "12,3.5\n" * 40).encode("cp1252"))).notes)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding, saved):
    table = read(saved(("x,g\n" + "1,Nord\n" * 50_000 + "2,Süd\n").encode(encoding)))
    assert list(table["g"].levels) == ["Nord", "Süd"]


@pytest.mark.parametrize("shift", range(4))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_a_character_cut_by_the_end_of_the_sample_does_not_mislead(encoding, shift, saved):
    text = "x" * shift + "x,g\n" + "1,東京😀大阪\n" * 10_000
    table = read(saved(gzip.compress(text.encode(encoding))))
    assert (list(table["g"].levels), table.notes) == (["東京😀大阪"], ())


def test_encoding_can_be_chosen(saved):
    table = read(saved("рост,вес\n1,2\n".encode("cp1251")), ReadOptions(encoding="cp1251"))
    assert (table.names, table.notes) == (("рост", "вес"), ())


@pytest.mark.parametrize("padding", [b"\x1a", b"\0" * 100])
def test_padding_at_the_end(padding, saved, cells_of):
    assert cells_of(read(saved(TEXT.encode() + padding))) == CELLS


@pytest.mark.parametrize("name", ["data.csv.gz", "data.csv"])
def test_gzip(name, saved, cells_of):
    assert cells_of(read(saved(gzip.compress(TEXT.encode("utf-16")), name))) == CELLS


@pytest.mark.parametrize("name", ["data.xls", "data", "da[t]a ü.csv"])
def test_the_name_decides_nothing(name, saved, cells_of):
    table = read(saved(TEXT, name))
    assert (table.name, cells_of(table)) == (name, CELLS)


def test_workbook_with_title_units_and_footer(workbook, cells_of):
    rows = [
        [],
        [None, "Trial 4"],
        [],
        [None, "day", "mass", "ok", "at"],
        [None, None, "kg"],
        [None, date(2020, 1, 2), 1.234567890123e-12, True, time(6, 30)],
        [None, datetime(2020, 1, 3, 4, 5), 1.234, False, time(12)],
        [None, date(2020, 1, 4), "2,5", True, time(18)],
        [None, date(2020, 1, 5), "lost", True, time(18)],
        [],
        [None, "Source: our own"],
    ]
    table = read(workbook(Data=rows))
    assert cells_of(table) == {
        "day": ["2020-01-02", "2020-01-03 04:05", "2020-01-04", "2020-01-05"],
        "mass": [1.234567890123e-12, 1.234, 2.5, None],
        "ok": ["true", "false", "true", "true"],
        "at": [6.5, 12, 18, 18],
    }
    assert table["mass"].unit == "kg"
    assert "sheet row 2 above" in table.notes[0]


def test_dates_for_names_in_a_workbook(workbook):
    rows = [["site", date(2020, 1, 1), date(2020, 2, 1)], ["u", 1, 2], ["v", 3, 4]]
    assert read(workbook(Data=rows)).names == ("site", "2020-01-01", "2020-02-01")


def test_thousands_typed_as_text_in_a_workbook(workbook, cells_of):
    table = read(workbook(Data=[["n", "y"], [12, "1.234,5"], ["1.500", "88,25"]]))
    assert cells_of(table) == {"n": [12, 1500], "y": [1234.5, 88.25]}


def test_stray_nul_bytes(saved, cells_of):
    table = read(saved(TEXT.replace("2.5", "2.5\0\0")))
    assert cells_of(table) == CELLS
    assert "NUL" in table.notes[0]


def test_sheets(workbook):
    path = workbook(
        About=[["Published 2020"], ["Tables", 2]],
        First=[["x", "y"], [1, 2], [3, 4]],
        Second=[["p", 2020], ["u", 5], ["v", 6]],
    )
    table = read(path)
    assert table.names == ("x", "y")
    assert "“First”" in table.notes[0]
    for sheet in ("Second", "second", "3"):
        table = read(path, ReadOptions(sheet=sheet))
        assert (table.names, table.notes) == (("p", "2020"), ())
    shown = preview(path, ReadOptions(sheet="Secnod"))
    assert "Did you mean “Second”" in shown.error
    assert shown.sheets == ("About", "First", "Second")
    assert preview(path).detected == ReadOptions(decimal=".", header_row=1, sheet="First")


def test_open_document(tmp_path, cells_of):
    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    word = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rows = row(word.format("x"), word.format("y")) + row(number.format(1), number.format(2.5))
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    path = tmp_path / "book.ods"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="A">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert cells_of(read(path)) == {"x": [1], "y": [2.5]}


def test_parquet(tmp_path, cells_of):
    path = tmp_path / "da[t]a.parquet"
    columns = {"x": [1, None, -999], "day": [date(2020, 1, 2)] * 3, "g": ["u", "v", "u"]}
    with path.open("wb") as file:
        pl.DataFrame(columns | {"list": [[1], [2], [3]]}).write_parquet(file)
    table = read(path, ReadOptions(missing=("-999",)))
    expected = {"x": [1, None, None], "day": ["2020-01-02"] * 3, "list": [None] * 3}
    assert cells_of(table) == columns | expected
    assert ["“list”" in note for note in table.notes] == [True]
    assert preview(path).cells[0].cells == ["x", "day", "g", "list"]
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(RegvizError, match="cut short"):
        read(path)


def test_preview_reads_only_the_start(saved):
    path = saved(b"title\nx;y\n" + b"13.01.2020;2,5\n" * 100_000 + b"\0\1\2\n")
    shown = preview(path)
    assert (shown.error, shown.table.rows, len(shown.cells)) == (None, 200, 200)
    assert shown.detected == ReadOptions(";", ",", "utf-8", header_row=2, day_first=True)
    with pytest.raises(RegvizError, match="binary"):
        read(path)


@pytest.mark.parametrize(
    "options",
    [ReadOptions(header_row=9), ReadOptions(encoding="ascii"), ReadOptions(kinds=(("z", "text"),))],
)
def test_preview_keeps_the_raw_text_when_options_fail(options, saved):
    shown = preview(saved(TEXT), options)
    assert ([record.text for record in shown.cells], shown.table) == (TEXT.splitlines(), None)
    assert "data.csv" in shown.error


REFUSALS = {
    "empty": (b"", "empty"),
    "only blanks": (b" \n\n", "empty"),
    "only a header": (b"x,y\n", "no rows"),
    "only comments": (b"# a\n# b\n", "no rows"),
    "picture": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "binary"),
    "floats": (struct.pack("500d", *range(500)), "binary"),
    "zeros": (bytes(5000), "binary"),
    "web page": (b"<!DOCTYPE html>\n<html>1,2</html>\n", "HTML"),
    "JSON": (b'[{"x": 1, "y": 2},\n{"x": 2, "y": 3}]', "JSON"),
    "cut gzip": (gzip.compress(b"x,y\n" + b"1,2\n" * 1000)[:-12], "cut short"),
    "old workbook, cut": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(100), "damaged"),
    "unclosed quote": (b'x,a\n1,u\n2,"v\n3,w\n', "line 3 opens a quote"),
    "unclosed quote before others": (b'x,a\n1,"u\n2,"v"\n3,"w"\n', "line 2 opens a quote"),
    "unclosed quote first in its row": (b'x,y\n1,2\n"3,4\n5,6\n', "line 3 opens a quote"),
    "unclosed quote on the last line": (b'x,y\n1,2\n3,4\n"5,6\n', "line 4 opens a quote"),
    "unclosed quote in the header": (b'x,"y\n1,2\n3,4\n', "line 1 opens a quote"),
    "infinity": (b"# run\nx,y\n1,2\n\n2,-Inf\n", "line 5 has an infinite value in “y”"),
    "overflow": (b"x,y\n1,1e999\n2,3\n", "line 2 has an infinite"),
    "huge cell": (b"x,a\n1,u\n2," + b"w" * 1_000_001 + b"\n", "line 3 has a cell of 1 MB"),
    "huge quoted cell": (b'x,a\n1,u\n2,"' + b"w" * 3_000_000 + b'"\n', "line 3 has a cell of 1 MB"),
    "huge name": (b"x," + b"w" * 1_000_001 + b"\n1,2\n", "line 1 has a cell of 1 MB"),
    "endless line": (b"1," * 10_000_000, "limit"),
    "too wide": (b"1," * 20_000 + b"1\n", "20,001 columns"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_refusal_names_the_file_and_the_cause(case, saved):
    content, cause = REFUSALS[case]
    with pytest.raises(RegvizError, match=rf"data\.csv.*{cause}"):
        read(saved(content))


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(RegvizError, match=r"absent\.csv.*no such file"):
        read(tmp_path / "absent.csv")
    assert "folder" in preview(tmp_path).error


def test_truncated_workbook(workbook):
    path = workbook(Data=[["x"], [1]])
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(RegvizError, match=r"book\.xlsx.*cut short"):
        read(path)


def test_workbook_with_an_unknown_compression_method(workbook):
    path = workbook(Data=[["x"], [1]])
    data = bytearray(path.read_bytes())
    for entry in re.finditer(b"PK\x01\x02", bytes(data)):
        data[entry.start() + 10] = 79
    path.write_bytes(data)
    with pytest.raises(RegvizError, match="damaged"):
        read(path)


def test_empty_workbook(workbook):
    with pytest.raises(RegvizError, match="no rows"):
        read(workbook(Data=[]))


def test_sheet_with_a_cell_in_the_far_corner_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 2)
    with pytest.raises(RegvizError, match="GB of memory"):
        read(tmp_path / "far.xlsx")


def test_workbook_that_unpacks_past_free_memory_is_refused(workbook, monkeypatch):
    path = workbook(Data=[["x"], [1]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/media/padding", bytes(70 * 2**20))
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 10**6}))
    with pytest.raises(RegvizError, match="unpacking it needs"):
        read(path)


def test_widest_table_allowed():
    names = ",".join(f"c{index}" for index in range(20_000))
    table = read(Pasted(f"{names}\n" + ("1.5," * 19_999 + "2\n") * 2))
    assert (len(table.columns), table["c19999"].values.tolist()) == (20_000, [2, 2])


@pytest.mark.parametrize(
    "given",
    [
        {"delimiter": "ab"},
        {"delimiter": '"'},
        {"decimal": ";"},
        {"encoding": "klingon"},
        {"encoding": "base64"},
        {"header_row": -1},
        {"kinds": (("x", "float"),)},
    ],
)
def test_bad_options(given):
    with pytest.raises(RegvizError):
        ReadOptions(**given)


def test_options_are_normalised_and_hashable():
    assert {ReadOptions("\\t", "comma", missing=["-9"])} == {
        ReadOptions("tab", ",", missing=("-9",))
    }


def test_options_import_without_polars():
    code = "import sys, regviz.data.reading.options; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("given", "written", "name"),
    [("shift-jis", "cp932", "面積㎡"), ("GB2312", "gbk", "溫度"), ("euc-kr", "cp949", "똠")],
)
def test_a_standard_encoding_includes_what_windows_adds(given, written, name, saved):
    path = saved(f"{name},y\n1,2\n3,5\n".encode(written))
    assert read(path, ReadOptions(encoding=given)).names == (name, "y")


@pytest.mark.parametrize(
    ("start", "kind"),
    [
        (b"<stata_dta><header><release>118</release>", "Stata"),
        (b"\x72\x02\x01\x00\x03\x00", "Stata"),
        (b"$FL2@(#) IBM SPSS STATISTICS", "SPSS"),
        (bytes(12) + b"\xc2\xea\x81\x60\xb3\x14", "SAS"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "SAS"),
        (b"<Document>\n<Cells>\n1\n2\n3\n</Cells>\n</Document>\n", "XML"),
        (b'<!-- run 1 -->\n<a n="2"><b x="1"/><b x="2"/></a>', "XML"),
    ],
)
def test_a_refusal_names_the_kind_of_file(start, kind, saved):
    with pytest.raises(RegvizError, match=kind):
        read(saved(start))


@pytest.mark.parametrize("top", ["<DATE>\t<OPEN>", "<head>\n<by>us</by>\n</head>\nx\ty"])
def test_tags_above_a_table_are_not_xml(top, saved):
    assert read(saved(f"{top}\n1\t2\n3\t5\n")).rows == 2
