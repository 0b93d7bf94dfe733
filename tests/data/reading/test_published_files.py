"""Files exactly as statistical offices and instruments wrote them."""

import json

import pytest

from regviz.data.reading.reader import read
from regviz.data.summary import summarize


def test_saved_files_give_their_known_figures(public_data):
    folder = public_data.parent / "cases"
    cases = json.loads((folder / "files.json").read_text(encoding="utf-8"))
    assert cases
    for case in cases:
        table = read(folder / case["args"][1])
        for expected in case["expect"]:
            if expected["key"] == "rows":
                found = table.rows
            else:
                _, index, field = expected["key"].split(".")
                found = getattr(summarize(table.columns[int(index)]), field)
            value = expected["value"]
            close = pytest.approx(value, rel=1e-9) if isinstance(value, float) else value
            assert found == close, (case["name"], expected)


def test_clean_files_get_no_notes(public_data):
    paths = [*public_data.glob("classic/*.csv"), *public_data.glob("nist/*.csv")]
    assert {path.name: read(path).notes for path in paths} == {path.name: () for path in paths}
    cars = read(public_data / "classic" / "Auto.csv")
    assert (cars["name"].kind, cars["horsepower"].missing) == ("text", 5)
