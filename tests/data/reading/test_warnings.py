import pytest

from regviz.base.notes import warnings_in
from regviz.data.reading.options import Pasted, ReadOptions
from regviz.data.reading.reader import read

ROWS = "1,2\n2,5\n3,5\n4,9\n5,9\n6,14\n"


def with_column(*cells):
    return "y\tv\n" + "".join(f"{7 * i % 5}\t{cell}\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["01/02/2020", "03/04/2020", "05/06/2020"], "Day and month"),
        (["1,234", "2,345", "3,456"], "separate thousands"),
        (["1.5", "2,5", "3.5"], "Both points and commas"),
        (["$1", "€2", "$7"], "Different signs"),
        (["1", "20%", "3", "4"], "Dropped a sign"),
        (["1", "<0.5", "3", "4", "5"], "count as missing"),
        (["north", "North", "north", "north"], "spelt almost alike"),
    ],
)
def test_a_doubt_about_a_column_warns_only_a_fit_that_uses_it(cells, words):
    table = read(Pasted(with_column(*cells)))
    [warning] = warnings_in(table.notes)
    assert words in warning
    assert warnings_in(table.notes_for(["y", "v"])) == [warning]
    assert warnings_in(table.notes_for(["y"])) == []
    assert table.notes_for(["y"]) == list(table.notes)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"x,y\n{ROWS}\na,b\n1,2\n3,4\n", "another table"),
        (f"x,y\n{ROWS}7,1,5\n8,3\n", "Too many cells"),
    ],
)
def test_a_doubt_about_the_table_warns_every_fit(text, words):
    [warning] = warnings_in(read(Pasted(text)).notes_for(["y"]))
    assert words in warning


@pytest.mark.parametrize(
    "text",
    [
        f"A title\n\nx,y\n{ROWS}",
        ROWS,
        with_column("5%", "7%", "9%"),
        with_column("1", "pending", "3", "4", "5"),
        with_column("6:30", "7:00", "8:15"),
    ],
)
def test_what_is_not_in_doubt_is_routine(text):
    notes = read(Pasted(text)).notes
    assert notes
    assert not warnings_in(notes)


SPREAD = [round(1 + 0.37 * n, 2) for n in range(30)]


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        ([-200] * 6 + SPREAD, "-200"),
        ([555.5] * 3 + SPREAD, "555.5"),
        ([-200] * 6 + [600 + 47 * n for n in range(30)], "-200"),
        ([0] * 4 + [990 + n for n in range(30)], "0"),
        ([77] * 4 + [1, 2, 3, 4, 5] * 6, "77"),
        ([-200] * 3 + SPREAD * 300, "-200"),
    ],
)
def test_a_value_that_repeats_far_from_the_others_is_a_likely_code(cells, code):
    origin = Pasted(with_column(*cells))
    table = read(origin)
    [found] = table.suspicions
    assert (found.codes, found.certain) == ((("v", float(code)),), code == "-200")
    assert not read(origin, ReadOptions(missing=(code,))).suspicions


@pytest.mark.parametrize(
    "cells",
    [
        [0] * 40 + list(range(1, 20)),
        [0] * 40 + [20 + 9 * n for n in range(30)],
        [*SPREAD, 15, 15, 15, 15],
        [*SPREAD, 500],
        [0, 1, 2, 3, 50] * 3,
        [10**n for n in range(9)] * 3 + [1],
        [0, 100] * 9,
        [-2] * 5 + list(range(30)),
    ],
)
def test_honest_repeats_are_not_codes(cells):
    assert read(Pasted(with_column(*cells))).notes == ()


@pytest.mark.parametrize(
    ("text", "override"),
    [
        (with_column("01/02/2020", "03/04/2020", "05/06/2020"), "month-first (--date-order)"),
        (with_column("1,234", "2,345", "3,456"), "--decimal"),
        (with_column("1.5", "2,5", "3.5"), "--decimal"),
        (with_column("1", "a", "3", "b", "5", "c"), "--kind"),
    ],
)
def test_a_warning_names_the_flag_that_settles_it(text, override):
    [warning] = warnings_in(read(Pasted(text)).notes)
    assert override in warning
