"""Tables written in every combination of forms, and damaged at random, then read back."""

import csv
import gzip
import io
import random
from contextlib import suppress
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regviz.base.errors import RegvizError
from regviz.base.tasks import Cancelled, Task
from regviz.data.reading.formats import delimited
from regviz.data.reading.options import Pasted, ReadOptions
from regviz.data.reading.reader import preview, read
from regviz.data.reading.text import source

LABELS = ["north", "Süd", "east end", "west, far", 'the "middle"']
FORM = {
    "delimiter": [",", ";", "\t", "|", " "],
    "decimal": [".", ","],
    "grouping": [False, True],
    "sign": ["", "€", "%"],
    "minus": ["-", "−"],
    "missing": ["", "NA", "?", "n/a", "---", ".."],
    "padding": ["", " "],
    "quoting": [csv.QUOTE_MINIMAL, csv.QUOTE_ALL],
    "dates": ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d-%b-%Y"],
    "above": [[], ["Trial results"], ["# made by a script", "# in 2020, twice"], ["Gain: 3", ""]],
    "header": [True, True, False],
    "units": [False, True],
    "blank_row": [False, True],
    "below": [[], ["", "Source: our own figures, 2020"], ["End of data"]],
    "ending": ["\n", "\r\n", "\r"],
    "encoding": ["utf-8", "utf-8-sig", "utf-16", "cp1252"],
    "packed": [False, True],
}


def make_columns(rng, rows):
    def gappy(values):
        return [None if row > 1 and rng.random() < 0.15 else v for row, v in enumerate(values)]

    start = date(2019, 12, 25)
    columns = {
        "day": [start + timedelta(days=row) for row in range(rows)],
        "Größe": gappy([rng.randint(-500_000, 500_000) / 100 for _ in range(rows)]),
        "count": [float(rng.randint(0, 99)) for _ in range(rows)],
        "region": [rng.choice(LABELS) for _ in range(rows)],
    }
    return dict(rng.sample(list(columns.items()), len(columns)))


def spell(value, name, form):
    if value is None:
        return form["missing"] or ("NA" if form["delimiter"] == " " else "")
    if isinstance(value, date):
        return value.strftime(form["dates"])
    if name != "Größe":
        return value if isinstance(value, str) else f"{value:.0f}"
    text = f"{value:,.2f}" if form["grouping"] else f"{value:.2f}"
    if form["decimal"] == ",":
        text = text.translate(str.maketrans(".,", ",."))
    return text.replace("-", "-" if form["encoding"] == "cp1252" else form["minus"]) + form["sign"]


def write(columns, form):
    rows = [
        [spell(value, name, form) for name, value in zip(columns, row, strict=True)]
        for row in zip(*columns.values(), strict=True)
    ]
    if form["delimiter"] != " ":
        rows = [[f"{form['padding']}{cell}{form['padding']}" for cell in row] for row in rows]
    if form["blank_row"]:
        rows.insert(2, [])
    if form["header"]:
        units = [{"Größe": "kg", "count": "days"}.get(name, "-") for name in columns]
        rows = [list(columns), *[units] * form["units"], *rows]
    body = io.StringIO()
    csv.writer(body, delimiter=form["delimiter"], quoting=form["quoting"]).writerows(rows)
    lines = [*form["above"], *body.getvalue().splitlines(), *form["below"]]
    data = "".join(line + form["ending"] for line in lines).encode(form["encoding"])
    return gzip.compress(data) if form["packed"] else data


def small_blocks(patch):
    """Blocks of a few lines, so that a small file takes the paths of a large one."""
    patch.setattr(source, "FIRST_BLOCK_BYTES", 512)
    patch.setattr(source, "BLOCK_BYTES", 512)
    patch.setattr(delimited, "TAIL_BYTES", 128)
    patch.setattr(delimited, "SMALLEST_BLOCK_BYTES", 256)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("round-trip") / "data.txt"


@pytest.mark.parametrize("seed", range(120))
def test_every_combination_of_forms_reads_back(seed, path, cells_of, monkeypatch):
    rng = random.Random(seed)
    form = {key: rng.choice(choices) for key, choices in FORM.items()}
    columns = make_columns(rng, rng.choice([4, 9, 60]))
    path.write_bytes(write(columns, form))
    if seed % 2:
        small_blocks(monkeypatch)
    table = read(path)
    expected = [[str(v) if isinstance(v, date) else v for v in cells] for cells in columns.values()]
    assert list(cells_of(table).values()) == expected, form
    if form["header"]:
        assert table.names == tuple(columns), form


@settings(max_examples=30)
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.sampled_from(".,")
)
def test_numbers_come_back_to_the_last_bit(numbers, mark):
    rows = "".join(f"0.5;{number!r}\n" for number in numbers).replace(".", mark)
    assert read(Pasted("x;y\n" + rows))["y"].values.tolist() == numbers


LATE = {
    "stray word": "7;oops;u;1,5",
    "marker": "7;NA;u;-",
    "decimal in whole numbers": "7,5;2,5;u;1,5",
    "thousands": "1.234;2.500;u;1,5",
    "other decimal mark": "7;2.5;u;1,5",
    "flag": "7;2,5*;u;1,5",
    "large whole number": "9007199254740993;2,5;u;1,5",
    "short row": "7;2,5",
    "short row with a quoted delimiter": '7;2,5;"u;v"',
    "long row": "7;2,5;u;1,5;extra",
    "blank row": "",
    "row of delimiters": ";;;",
    "row of markers": "NA;NA;NA;NA",
    "comment": "# 7;2,5;u;1,5",
    "heading": "Second half;;;",
    "repeated header": "n;x;g;y",
    "padding": " 7 ; 2,5 ; u ; 1,5 ",
    "inch marks": '7;2,5;5" nail;1,5\n8;2,5;6" nail;1,5',
    "cell of many lines": '7;2,5;"' + "word\n" * 150 + 'end";1,5',
    "other encoding": "7;2,5;Süd;1,5",
    "starts like a zlib stream": "\n".join(["x^;2,5;u;1,5"] * 50),
    "total": "Total;9,5;;1,5",
    "second table": "\np;q\n" + "1;2\n" * 5,
}


@pytest.mark.parametrize("case", LATE)
@pytest.mark.parametrize("form", ["decimal comma", "decimal point", "spaces"])
def test_bulk_reading_agrees_with_reading_record_by_record(case, form, path, cells_of, monkeypatch):
    rows = [f"{n};{n % 7},25;{'uv'[n % 2]};{n % 5},5" for n in range(500)]
    text = "\n".join(["n;x;g;y", *rows[:350], LATE[case], *rows[350:], "", "Source;ours"])
    if form != "decimal comma":
        text = text.translate(str.maketrans({",": ".", ";": "," if form != "spaces" else "  "}))
    path.write_bytes(text.encode("cp1252"))

    def outcome():
        try:
            table = read(path)
        except RegvizError as error:
            return str(error)
        return cells_of(table), table.notes

    slowly = outcome()
    small_blocks(monkeypatch)
    assert outcome() == slowly


def test_faults_late_in_a_large_file(path):
    rows = [f"{n},{n % 9},u" for n in range(40_000)]
    rows[20_000], rows[25_000], rows[30_000] = "20000,oops,u", "25000,0.5,Süd", "30000,1"
    path.write_bytes("\n".join(["x,y,g", *rows, "Source: ours"]).encode("cp1252"))
    table = read(path)
    assert table["x"].values.tolist() == list(range(40_000))
    assert (table["y"].missing, table["y"].values[25_000]) == (1, 0.5)
    assert list(table["g"].levels) == ["Süd", "u"]
    for fragment in ("“oops” in row 20001", "line 30002", "line 40002 below", "Windows-1252"):
        assert fragment in " ".join(table.notes)


@pytest.mark.parametrize(
    ("row", "message"), [("1,inf", "line 20002 has an infinite"), ('1,"2', "line 20002 opens")]
)
def test_late_refusals_name_their_line(row, message):
    rows = "1,2.5\n" * 20_000
    with pytest.raises(RegvizError, match=message):
        read(Pasted(f"x,y\n{rows}{row}\n{rows}"))


def test_progress_rises_and_cancelling_stops(monkeypatch):
    small_blocks(monkeypatch)
    text, seen = Pasted("x,y\n" + "1,2.5\n" * 1000), []
    task = Task(give_way=lambda: seen.append(task.fraction or 0))
    with task.running():
        read(text)
        assert seen == sorted(seen)
        assert len(set(seen)) > 10
        task.cancel()
        with pytest.raises(Cancelled):
            read(text)


PIECES = [
    *',,;;\t|  \n\n\n\r""#.-+%$()*:/\\\0\ufeff\x1f\xa0',
    *["1", "2020", "1,5", "2.5", "1e9", "x", "kg", "NA", "---", "Total", "inf", "sep=", "٣", "É"],
    *["31.12.2020", "0000-00-00", "9999-12-31T23:59-12", "12:30", "Jan", "1,2\n", "a b\n", "1 2\n"],
]
OPTIONS = {
    "delimiter": [None, None, None, ",", " ", "§"],
    "decimal": [None, None, ","],
    "header_row": [None, None, None, 0, 1, 2],
    "kinds": [(), (), (), (("x", "date"),), (("x", "number"),), (("column_1", "category"),)],
}


def damaged(rng):
    if rng.random() < 0.5:
        return "".join(rng.choices(PIECES, k=rng.randint(0, 40))).encode()
    form = {key: rng.choice(choices) for key, choices in FORM.items()}
    data = bytearray(write(make_columns(rng, 4), form | {"encoding": "utf-8", "packed": False}))
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(data))
        data[at : at + rng.randint(0, 12)] = rng.choice(PIECES).encode()
    return bytes(data)


@pytest.mark.parametrize("seed", range(10))
def test_any_bytes_give_a_sound_table_or_a_refusal(seed, path, cells_of):
    rng = random.Random(seed)
    for _ in range(30):
        path.write_bytes(damaged(rng))
        options = ReadOptions(**{key: rng.choice(choices) for key, choices in OPTIONS.items()})
        with suppress(RegvizError):
            table = read(path, options)
            cells = cells_of(table)
            assert len(cells) == len(table.columns) > 0
            assert {len(column.values) for column in table.columns} == {table.rows} != {0}
    shown = preview(path, options)
    assert (shown.table is None) != (shown.error is None)
