"""Files that hold more than one table, and files that only look so."""

import pytest
import xlsxwriter

from regviz.base.notes import warnings_in
from regviz.data.reading.options import Pasted, ReadOptions
from regviz.data.reading.reader import read

ROWS = "1,2.5\n2,4.5\n3,7\n4,8\n"
LATER = "5,9.5\n6,12\n7,13\n"
OTHER = "20,0.5\n10,0.7\n40,0.2\n"
LABELLED = "who,a,b\nAl,1,5\nBo,2,7\nCy,4,6\nDi,3,9\n"

# Each has a first table of four rows. Then: the header row of the second, and its names.
TWO = {
    "new title": (f"Monthly\nx,y\n{ROWS}\nYearly\nx,y\n{OTHER}", 9, "x y"),
    "new title, no blank": (f"Run 1\nx,y\n{ROWS}Run 2\nx,y\n{OTHER}", 8, "x y"),
    "only the second has a title": (f"x,y\n{ROWS}\nYearly\nx,y\n{OTHER}", 8, "x y"),
    "titles in comments": (f"# run 1\nx,y\n{ROWS}# run 2\nx,y\n{OTHER}", 8, "x y"),
    "same title, second run": (f"Scan\nx,y\n{ROWS}\nScan\nx,y\n1,3\n2,5\n3,9\n", 9, "x y"),
    "new title on a new page": (f"Monthly\nx,y\n{ROWS}\fYearly\nx,y\n{OTHER}", 8, "x y"),
    "new header": (f"x,y\n{ROWS}p,q\n{OTHER}", 6, "p q"),
    "one new name": (f"x,y\n{ROWS}x,z\n{LATER}", 6, "x z"),
    "new units": (f"x,y\ns,m\n{ROWS}x,y\nh,km\n{OTHER}", 7, "x y"),
    "wider, with units": (f"x,y\n{ROWS}Sweep\np,q,r\ns,Hz,V\n1,2,3\n4,5,7\n6,1,1\n", 7, "p q r"),
    "narrower": (f"{LABELLED}who,n\nu,1\nv,2\nw,5\n", 6, "who n"),
    "wider, with labels": (f"{LABELLED}site,p,q,r\nu,1,2,3\nv,2,5,1\nw,5,1,1\n", 6, "site p q r"),
    "labels and a title": (f"Boys\n{LABELLED}Girls\nwho,a,b\nu,1,2\nv,2,3\nw,5,1\n", 8, "who a b"),
    "one column of numbers": (
        "who,a\nAl,1\nBo,2\nCy,4\nDi,3\n\nsite,n\nu,1\nv,2\nw,5\n",
        7,
        "site n",
    ),
    "labels under numbers": (f"x,y\n{ROWS}\nfit,a,b\nu,1,2\nv,2,3\nw,5,1\n", 7, "fit a b"),
    "other years": (
        "Area,2019,2020\nN,1,2\nS,3,5\nE,4,4\nW,7,1\n\nArea,2021,2022\nN,1,2\nS,3,5\nE,4,4\n",
        7,
        "Area 2021 2022",
    ),
}
ONE = {
    "header again": f"Trial\nx,y\n{ROWS}\nx,y\n{LATER}",
    "title and header again": f"Trial\nx,y\n{ROWS}\nTrial\nx,y\n{LATER}",
    "page numbers": f"Trial page 1\nx,y\n{ROWS}\nTrial page 2\nx,y\n{LATER}",
    "foot of a page": f"Trial\nx,y\n{ROWS}Confidential\nPage 1 of 2\n\nTrial\nx,y\n{LATER}",
    "continued": f"Trial\nx,y\n{ROWS}\nTrial (continued)\nx,y\n{LATER}",
    "form feed": f"x,y\n{ROWS}\f\nx,y\n{LATER}",
    "header and units again": f"x,y\ns,m\n{ROWS}x,y\ns,m\n{LATER}",
    "heading": f"x,y\n{ROWS}\nLate\n{LATER}",
}


@pytest.fixture(params=["commas", "tabs", "sheet"])
def saved(request, tmp_path):
    def save(text):
        if request.param != "sheet":
            return Pasted(text.replace(",", "\t") if request.param == "tabs" else text)
        with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"strings_to_numbers": True}) as book:
            sheet = book.add_worksheet()
            for row, line in enumerate(text.replace("\f", "").split("\n")):
                sheet.write_row(row, 0, line.split(","))
        return tmp_path / "book.xlsx"

    return save


@pytest.mark.parametrize("form", TWO)
def test_the_first_table_ends_where_the_second_starts(form, saved):
    text, line, names = TWO[form]
    origin = saved(text)
    first = read(origin)
    assert (first.rows, first.other_tables) == (4, (line,))
    [warning] = warnings_in(first.notes)
    assert "another table" in warning
    assert f"--header-row {line}" in warning
    second = read(origin, ReadOptions(header_row=line))
    assert (second.rows, second.names) == (3, tuple(names.split()))


@pytest.mark.parametrize("form", ONE)
def test_a_page_break_does_not_end_the_table(form, saved):
    table = read(saved(ONE[form]))
    assert table["x"].values.tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert not warnings_in(table.notes)


@pytest.mark.parametrize("form", ["new title", "new header", "wider, with units", "narrower"])
def test_tables_with_spaces_between_cells(form):
    text, line, names = TWO[form]
    origin = Pasted(text.replace(",", "   "))
    assert (read(origin).rows, read(origin).other_tables) == (4, (line,))
    assert read(origin, ReadOptions(header_row=line)).names == tuple(names.split())


@pytest.mark.parametrize(
    "text", [f"{LABELLED}Ed,absent,ill\nFi,2,2\nGus,1,4\n", f"x,y\n{ROWS}sensor,error\n5,9\n6,9\n"]
)
def test_words_that_may_be_a_row_are_kept_with_a_warning(text):
    table = read(Pasted(text))
    assert (table.rows, table.other_tables) == (7, (6,))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"2019\nx,y\n{ROWS}\n2020\nx,y\n{OTHER}", 9),
        (f"# x,y\n{ROWS}\n# p,q\n{OTHER}", 7),
        ("y\n1\n2\n4\n3\n\nz\n7\n8\n9\n", 7),
        (f"{LABELLED}\nSource,p,q\nu,1,2\nv,2,3\nw,5,1\n", 7),
    ],
)
def test_titles_and_headers_that_look_like_something_else(text, line):
    first = read(Pasted(text))
    assert (first.rows, first.other_tables) == (4, (line,))
    assert read(Pasted(text), ReadOptions(header_row=line)).rows == 3


def test_a_narrower_table_with_new_names_is_offered(saved):
    assert read(saved(f"{LABELLED}site,n\nu,1\nv,2\nw,5\n")).other_tables == (6,)


def test_a_small_table_above_a_large_one_is_offered(saved):
    origin = saved(f"x,y\n{ROWS}\np,q,r\n" + "".join(f"{n},{n % 7},{n % 3}\n" for n in range(50)))
    large = read(origin)
    assert (large.rows, large.other_tables) == (50, (1,))
    small = read(origin, ReadOptions(header_row=1))
    assert (small.rows, small["y"].values[0], small.other_tables) == (4, 2.5, (7,))


@pytest.mark.parametrize("between", ["p,q\n", "x,z\n", "Yearly\nx,y\n"])
def test_a_second_table_deep_in_a_large_file(between):
    rows = "".join(f"{n},{n % 9}.5\n" for n in range(60_000))
    assert read(Pasted(f"x,y\n{rows}{between}{rows}")).rows == 60_000
