"""Replicates stacked into one target, and a model carried to another file."""

import json

import numpy as np
import pytest

import regviz
from regviz.cli.main import main
from regviz.data.frames import as_table
from regviz.data.reading.options import ReadOptions
from regviz.data.stacking import find_replicates
from regviz.model.settings import Provenance, row_set
from regviz.project.format import load_project
from regviz.workflow.edits import edited
from regviz.workflow.opening import opened_table, read_source, reloaded

rng, DOSE, NAMES = np.random.default_rng(5), np.arange(1.0, 9), ("Y1", "Y2", "Y3")
CELLS = 3 * DOSE[:, None] + rng.standard_normal((8, 3))
CELLS[2, 1] = np.nan
WIDE = {"dose": DOSE, **dict(zip(NAMES, CELLS.T, strict=True))}


def write(path, columns):
    rows = zip(*columns.values(), strict=True)
    path.write_text("\n".join(",".join(map(str, row)) for row in (columns, *rows)))
    return str(path)


def slope(cells):
    known = ~np.isnan(cells.ravel())
    return np.polyfit(DOSE.repeat(3)[known], cells.ravel()[known], 1)[0]


def test_the_stacked_cells_are_the_target_and_their_column_is_no_input():
    fit = regviz.fit(WIDE, stack=NAMES)
    assert (fit.terms, fit.rows_used) == (["dose"], 23)
    assert fit.coefficients == pytest.approx([slope(CELLS)])
    assert regviz.fit(WIDE, x=["dose", "column"], stack=NAMES).terms[1] == "column=Y2"


@pytest.mark.parametrize(
    ("more", "options", "cause"),
    [
        ({"value": DOSE}, {}, "already has “value”"),
        ({"Y2": list("abababab")}, {}, "Leave out “Y2”"),
        ({}, {"y": "Y1"}, "“Y1” is stacked"),
        ({}, {"stack": ["Y1", "Y4"]}, "no column “Y4”"),
    ],
)
def test_what_cannot_be_stacked_is_named(more, options, cause):
    with pytest.raises(regviz.RegvizError, match=cause):
        regviz.fit(WIDE | more, **{"stack": NAMES} | options)


def test_only_columns_that_agree_look_like_replicates():
    assert find_replicates(as_table(WIDE)) == NAMES
    assert not find_replicates(as_table({f"x{j}": rng.standard_normal(8) for j in range(3)}))


def test_exclusions_follow_their_cells_and_unstacking_gives_the_table_back():
    wide = opened_table(as_table(WIDE), {"y": "Y3", "x": ["dose", "log(Y1)"]}).settings
    two = edited(wide.changed(excluded=row_set(np.array([1]))), {"stack": ("Y1", "Y3")}, "window")
    assert (two.features.inputs, two.data.excluded.rows.tolist()) == (("dose",), [2, 3])
    three = edited(two.changed(excluded=row_set(np.array([2, 3, 9]))), {"stack": NAMES}, "window")
    assert three.data.excluded.rows.tolist() == [3, 4, 5, 14]
    back = edited(three, {"stack": ()}, "window").data
    assert (back.target, back.excluded.rows.tolist()) == ("Y3", [1, 4])
    for name, cells in WIDE.items():
        assert np.array_equal(back.source[name].values, cells, equal_nan=True)


def test_a_project_is_reloaded_and_fitted_to_another_file(tmp_path, capsys):
    first, project = write(tmp_path / "a.csv", WIDE), tmp_path / "p.regviz"
    assert main(["fit", first, "--stack", *NAMES, "--save", str(project)]) == 0
    other = write(tmp_path / "b.csv", {"dose": DOSE, **dict(zip(NAMES, CELLS.T**2, strict=True))})
    capsys.readouterr()
    assert main(["fit", str(project), "--data", other, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["coefficients"] == pytest.approx([slope(CELLS**2)])
    lacking = write(tmp_path / "c.csv", {"time": DOSE, **dict(zip(NAMES, CELLS.T, strict=True))})
    assert main(["fit", str(project), "--data", lacking]) == 2
    assert "no column “dose”" in capsys.readouterr().err
    settings = load_project(project).settings.changed(excluded=row_set(np.array([4])))
    longer = {name: [*cells, 9.0] for name, cells in WIDE.items()}
    write(tmp_path / "a.csv", longer)
    source = Provenance(tmp_path / "a.csv", ReadOptions())
    again = reloaded(settings, read_source(source), source)
    assert again.settings.data.source.rows == 27 and not (again.lost or again.misfit)


def test_another_file_is_read_with_the_kinds_of_the_project(tmp_path, capsys):
    rows, project = {"g": [1, 2, 3, 4] * 2, "y": CELLS[:, 0]}, str(tmp_path / "p.regviz")
    file = write(tmp_path / "a.csv", rows)
    assert main(["fit", file, "--y", "y", "--kind", "g=category", "--save", project]) == 0
    capsys.readouterr()
    assert main(["fit", project, "--data", file, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["terms"] == ["g=2", "g=3", "g=4"]
