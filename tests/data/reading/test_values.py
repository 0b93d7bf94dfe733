"""How the cells of one column are understood."""

from datetime import datetime

import pytest

from regviz.base.notes import WarningNote
from regviz.data.dates import to_years
from regviz.data.reading.options import Pasted, ReadOptions
from regviz.data.reading.reader import read


def read_column(cells, delimiter="\t", name="v", **options):
    """The cells beside a plain counter, so that the layout is never in question."""
    rows = [f'{n}{delimiter}"{cell}"' for n, cell in enumerate(cells.split("|"), 1)]
    table = read(Pasted("\n".join([f"n{delimiter}{name}", *rows])), ReadOptions(**options))
    return table, table[name]


def assert_notes(table, fragments):
    assert len(table.notes) == len(fragments), table.notes
    for fragment, note in zip(fragments, table.notes, strict=True):
        assert fragment in note


NUMBERS = [
    ("-.18|+5.|1e-3|007", [-0.18, 5, 0.001, 7], []),
    (
        "0.1000000000000000055511151231257827|2.2250738585072011e-308",
        [0.1, 2.225073858507201e-308],
        [],
    ),
    ("1,5|-0,25|1,5E3", [1.5, -0.25, 1500], []),
    ("1,234.5|12,345|7", [1234.5, 12345, 7], []),
    ("1.234,5|12.345|7", [1234.5, 12345, 7], []),
    ("1,234,567|1,234", [1234567, 1234], []),
    ("12,34,567|5", [1234567, 5], []),
    ("1 234,5|12\xa0345|1\u202f000\u202f000", [1234.5, 12345, 1e6], []),
    ("1'234.5|2’000", [1234.5, 2000], []),
    ("1,234|56,789|12", [1234, 56789, 12], ["may separate thousands"]),
    ("12.500|987|1.234", [12500, 987, 1234], ["thousands separator"]),
    ("1.234|2.500", [1.234, 2.5], ["If it separates thousands"]),
    ("0,123|1,234", [0.123, 1.234], []),
    ("3,20|3.15|3,10", [3.2, 3.15, 3.1], ["Both points and commas"]),
    ("3,20|3.150|3,10", [3.2, 3150, 3.1], ["“3.150” in row 2 is 3150"]),
    ("−1.5|–2|1e−3|4-", [-1.5, -2, 0.001, -4], []),
    ("1.5D+02|2d-1", [150, 0.2], []),
    ("$1,200.50|-$3|$-4|($5)", [1200.5, -3, -4, -5], ["brackets as negative", "($)"]),
    ("1,50 €|2,25 €", [1.5, 2.25], ["(€)"]),
    ("$1|£2", [1, 2], ["without converting"]),
    ("12%|7.5 %|5", [12, 7.5, 5], ["%, on 2 of 3 cells"]),
    ("12%|7.5 %|0.5", [12, 7.5, 0.5], ["may be fractions"]),
    ("68|159 b|100 b|112 e|7 bp", [68, 159, 100, 112, 7], ["flags"]),
    ("159 p|100 p|112 p", [159, 100, 112], ["flags"]),
    ("68|159b|100b|112e", [68, 159, 100, 112], ["flags"]),
    ("68|159 E|100 E|112 P", [68, 159, 100, 112], ["flags"]),
    ("1|2|3$", [1, 2, 3], ["Dropped a sign"]),
    ("5 kg|7.5 kg", [5, 7.5], ["(kg)"]),
    ("5 m²|7 m²", [5, 7], ["(m²)"]),
    ("5 kg|7 kg|8 kg|900 g", [5, 7, 8, None], ["“900 g” in row 4", "kg, on 3 of 4"]),
    ("16.1*|2#|3†|4 (p)|5[1]|6", [16.1, 2, 3, 4, 5, 6], ["“16.1*” in row 1 is 16.1"]),
    ("1.5 p|2.5 be|3.5e|: c", [1.5, 2.5, 3.5, None], ["“: c” as missing", "flags"]),
    ("１２．５|3", [12.5, 3], []),
    ("1|2|3|12k", [1, 2, 3, None], ["“12k” in row 4"]),
    ("1|NA|n/a|?|NaN|null|#N/A||2", [1, *[None] * 7, 2], []),
    ("1|..|..|..|2", [1, None, None, None, 2], ["“..” as missing"]),
    ("1|#DIV/0!|-|2", [1, None, None, 2], ["“#DIV/0!”", "“-”"]),
    ("1|2|broken|4|5|broken|7|8", [1, 2, None, 4, 5, None, 7, 8], ["“broken” in rows 3 and 6"]),
    ("<0.5|<0.1|<1|2|3|4|5", [None, None, None, 2, 3, 4, 5], ["“<0.5” in row 1"]),
    ("1|2|3|1.2.3", [1, 2, 3, None], ["“1.2.3” in row 4"]),
    ("9007199254740993|1", [9007199254740992, 1], ["more than 15 digits"]),
    ("06:30|1:15:00 PM|26:00", [6.5, 13.25, 26], ["as hours"]),
]


@pytest.mark.parametrize(("cells", "values", "fragments"), NUMBERS)
def test_numbers(cells, values, fragments, cells_of):
    table, column = read_column(cells)
    assert column.kind == "number"
    assert cells_of(table)["v"] == values
    assert_notes(table, fragments)


@pytest.mark.parametrize(
    ("cells", "delimiter", "decimal", "values", "noted"),
    [
        ("1,234|2,500", ";", None, [1.234, 2.5], True),
        ("1,234|2,500", ",", None, [1234, 2500], True),
        ("1.234|2.500", ";", None, [1.234, 2.5], True),
        ("12.500|987", ",", None, [12.5, 987], False),
        ("1,234|2,500", ";", "point", [1234, 2500], False),
        ("1,234|2,500", ",", "comma", [1.234, 2.5], False),
        ("1.234|2.500", ";", "comma", [1234, 2500], False),
    ],
)
def test_ambiguous_marks_are_noted_until_chosen(cells, delimiter, decimal, values, noted):
    table, column = read_column(cells, delimiter, decimal=decimal)
    assert column.values.tolist() == values
    assert bool(table.notes) == noted


def test_one_column_settles_the_mark_of_another(cells_of):
    table = read(Pasted("a;b\n0,5;1.234\n1,25;2.500\n"))
    assert cells_of(table) == {"a": [0.5, 1.25], "b": [1234, 2500]}
    assert_notes(table, ["thousands separator in “b”"])


DATES = [
    ("2020-02-29|1850-12-01", ["2020-02-29", "1850-12-01"], []),
    ("2020/2/3|2020.02.04", ["2020-02-03", "2020-02-04"], []),
    (
        "2020-02-03T04:05:06.5Z|2020-02-03 04:05",
        ["2020-02-03 04:05:06.500", "2020-02-03 04:05"],
        [],
    ),
    (
        "2020-02-03T04:00+01:30|2020-02-03T04:00-0500",
        ["2020-02-03 02:30", "2020-02-03 09:00"],
        ["UTC"],
    ),
    ("31.12.2020|1.2.2021 13:00", ["2020-12-31", "2021-02-01 13:00"], []),
    ("13/01/2020|02/03/2020", ["2020-01-13", "2020-03-02"], []),
    ("1/13/2020 12:05 AM|2/3/2020 1:05:09 pm", ["2020-01-13 00:05", "2020-02-03 13:05:09"], []),
    ("01/02/2020|03/04/2020", ["2020-01-02", "2020-03-04"], ["read month first"]),
    ("01.02.2020|03.04.2020", ["2020-02-01", "2020-04-03"], ["usual with points"]),
    ("01/01/2020|01/02/2020|01/03/2020", ["2020-01-01", "2020-02-01", "2020-03-01"], ["day first"]),
    ("25-12-99|26-12-01", ["1999-12-25", "2001-12-26"], ["two-digit years"]),
    ("3 March 2020|04-Mar-2020|05MAR2020", ["2020-03-03", "2020-03-04", "2020-03-05"], []),
    ("March 3rd, 2020|Tue, Sept. 1, 2020", ["2020-03-03", "2020-09-01"], []),
    ("3. März 2020|1 août 2020", ["2020-03-03", "2020-08-01"], []),
    ("Fri Aug 19 13:19:52 CDT 2016", ["2016-08-19 13:19:52"], ["time zones"]),
    ("2020-01|2020M02|Mar 2020|2020 APR|05/2020", [f"2020-0{m}-01" for m in range(1, 6)], []),
    ("2020Q1|2020-Q2|Q3 2020", ["2020-01-01", "2020-04-01", "2020-07-01"], []),
    (
        "2021-02-27|2021-02-28|2021-02-29|2021-03-01",
        ["2021-02-27", "2021-02-28", None, "2021-03-01"],
        ["“2021-02-29” in row 3"],
    ),
]


@pytest.mark.parametrize(("cells", "dates", "fragments"), DATES)
def test_dates(cells, dates, fragments, cells_of):
    table, column = read_column(cells)
    assert column.kind == "date"
    assert cells_of(table)["v"] == dates
    assert_notes(table, fragments)


def test_dates_agree_with_the_table_s_own_conversion():
    _, column = read_column("1958-03-29 01:02:03")
    assert column.values[0] == to_years(datetime(1958, 3, 29, 1, 2, 3))


def test_date_order_can_be_chosen():
    table, column = read_column("01/02/2020|03/04/2020", day_first=True)
    assert (column.text(0), table.notes) == ("2020-02-01", ())


def test_one_column_suggests_the_date_order_of_the_next(cells_of):
    table = read(Pasted("a,b\n13/01/2020,03/04/2020\n14/01/2020,05/06/2020\n"))
    assert cells_of(table)["b"] == ["2020-04-03", "2020-06-05"]
    assert_notes(table, ["“b”, as in another column"])


def test_digits_are_a_date_only_under_such_a_name():
    assert read_column("20200131|20200201")[1].kind == "number"
    table, column = read_column("20200131|20200201", name="MESS_DATUM")
    assert column.text(0) == "2020-01-31"
    assert_notes(table, ["year, month and day"])
    assert read_column("1958.2|1958.3", name="decimal date")[1].kind == "number"


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ("T|F|T", "category"),
        ("b|a|b|a|c", "category"),
        ("+|-|+|-", "category"),
        ("none|some|none", "category"),
        ("set 1|set 2|set 1|set 2", "category"),
        ("R01|R02|R03", "text"),
        ("Al|Bo|Cy|Di", "text"),
    ],
)
def test_words(cells, kind, cells_of):
    table, column = read_column(cells)
    assert (column.kind, table.notes) == (kind, ())
    assert cells_of(table)["v"] == cells.split("|")


@pytest.mark.parametrize(
    ("cells", "warned"),
    [
        ("1A|1B|1A|1B", False),
        ("1 a|1 b|2 a|2 b|1 a|1 b|2 a|2 b", False),
        ("1-105|1-105|18-429", False),
        ("2009-10|2010-11|2011-12", False),
        ("0-4|5-9|10-14|85+", False),
        ("12k|15k|31k|1.2M", True),
        ("<0.5|<0.1|<2|<1|3", True),
    ],
)
def test_digits_that_stay_words_say_why(cells, warned, cells_of):
    table, _ = read_column(cells)
    assert cells_of(table)["v"] == cells.split("|")
    assert_notes(table, [f"such as “{cells.split('|')[0]}”"])
    assert isinstance(table.notes[0], WarningNote) == warned


def test_category_levels_are_sorted_and_leave_out_missing():
    _, column = read_column("b| a |NA|b|a")
    assert (list(column.levels), column.missing) == (["a", "b"], 1)


def test_accents_are_one_level_however_stored():
    table, column = read_column("Süd|Su\u0308d|Süd|Ost|Ost")
    assert (list(column.levels), table.notes) == (["Ost", "Süd"], ())


def test_levels_that_differ_only_in_case_are_pointed_out():
    table, column = read_column("male|Male|male|male")
    assert len(column.levels) == 2
    assert_notes(table, ["“Male” and “male”"])


def test_spreadsheet_day_numbers_are_pointed_out_and_can_be_made_dates():
    table, _ = read_column("44259|44270.5", name="date")
    assert_notes(table, ["set the kind to date"])
    _, column = read_column("44259|44270.5", name="date", kinds=(("date", "date"),))
    assert [column.text(0), column.text(1)] == ["2021-03-04", "2021-03-15 12:00"]


def test_half_numeric_column_is_words_with_a_note():
    table, column = read_column("1|2|3|a|b|c|d")
    assert column.kind == "text"
    assert_notes(table, ["many cells are numbers"])


def test_na_among_country_codes_is_a_country():
    table, column = read_column("DE|NA|FR", name="country")
    assert column.text(1) == "NA"
    assert_notes(table, ["Kept NA"])
    assert read_column("DE|NA|FR", name="country", missing=("NA",))[1].missing == 1


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        ("01|02|01", "category", ["01", "02", "01"]),
        ("1.50|2", "text", ["1.50", "2"]),
        ("a|b|c|4", "number", [None, None, None, 4]),
        ("1999|20200131", "date", ["1999-01-01", "2020-01-31"]),
    ],
)
def test_kind_can_be_chosen(cells, kind, expected, cells_of):
    table, column = read_column(cells, kinds=(("v", kind),))
    assert (column.kind, cells_of(table)["v"]) == (kind, expected)


def test_added_markers_match_by_word_and_by_value(cells_of):
    table, _ = read_column("1|-999.0|gone|-Inf|2", missing=("-999", "GONE", "inf"))
    assert (cells_of(table)["v"], table.notes) == ([1, None, None, None, 2], ())


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("", "1 2 3", True),
        ("", "7 2 40", True),
        ("", "a b c", True),
        ("Unnamed: 0", "0 1 2", True),
        ("id", "17 4 9", True),
        ("PassengerId", "1 2 3", True),
        ("sample_id", "a b c", True),
        ("index", "0 1 2", True),
        ("", "2001 2002 2003", False),
        ("", "0.5 1.5 2.5", False),
        ("id", "1 1 2", False),
        ("index", "100 103 108", False),
        ("x", "1 2 3", False),
        ("year", "1 2 3", False),
        ("acid", "1 2 3", False),
    ],
)
def test_identifiers(name, cells, expected):
    rows = "".join(f"{cell},0.5\n" for cell in cells.split())
    assert read(Pasted(f"{name},y\n{rows}")).columns[0].identifier is expected


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a,y\nu,1\nv,5\nTotal,6\n", [2]),
        ("year,y\n2001,1\n2002,5\n2003,2\n\nTotal,8\n", [3]),
        ("a,y\nu,1\nSubtotal,1\nv,5\nw,3\nMean,3\n", [1, 4]),
        ("a,x,y\nu,1,2\nv,5,3\nw,2,9\nWorld,8,14\n", [3]),
        ("x,y\n1,2.5\n2,-999\n3,3.5\n4,-999.0\n", [1, 3]),
        ("x,y\n1,25\n2,9999\n3,35\n4,30\n", [1]),
        ("x,y\n1,25\n2,9.96921e36\n3,35\n", [1]),
    ],
)
def test_suspicious_rows_are_pointed_out_and_kept(text, rows):
    table = read(Pasted(text))
    assert sorted(row for suspicion in table.suspicions for row in suspicion.rows) == rows
    assert all(suspicion.note in table.notes for suspicion in table.suspicions)
    assert table["y"].valid == len(text.split()) - 1


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,1\n2,2\n3,3\n",
        "x,y\n1,-1\n2,0\n3,1\n4,-1\n5,-1\n",
        "x,y\n" + "".join(f"{n},{2**n}\n" for n in range(20)),
        "x,y\n1,999\n2,850\n3,400\n",
        "x,y\n1,-99\n2,-80\n3,40\n",
        "a,y\ngood,1\naverage,2\npoor,7\naverage,3\n",
        "a,y\nTotal nitrogen,1\nzinc,2\nlead,7\n",
        "x,y\n" + "".join(f"{n},{int(n == 9)}\n" for n in range(10)),
    ],
)
def test_ordinary_rows_raise_no_suspicion(text):
    assert read(Pasted(text)).notes == ()


@pytest.mark.parametrize(
    ("cells", "kept"),
    [("9.999|1.5|9999|2.25", [9.999, 1.5, 2.25]), ("9,999|1,5|9999|2,25", [1.5, 9999, 2.25])],
)
def test_a_comma_in_a_missing_marker_means_what_it_does_in_the_file(cells, kept):
    _, column = read_column(cells, missing=("9,999",))
    assert [value for value in column.values if value == value] == kept


def test_a_date_in_digits_keeps_an_hour_that_has_no_minutes():
    table = read(Pasted("date,y\n2020020106,1\n2020020218,2\n"))
    assert [table["date"].text(row) for row in (0, 1)] == ["2020-02-01 06:00", "2020-02-02 18:00"]
