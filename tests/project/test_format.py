import json
import re
import subprocess
import sys
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Literal

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.tasks import Cancelled, Task
from regviz.data.frames import as_table
from regviz.data.reading.options import ReadOptions
from regviz.data.table import Column, Table
from regviz.figures.core.description import Box
from regviz.figures.core.scene import Look
from regviz.model.settings import NO_ROWS, Data, Provenance, RowSet, Settings
from regviz.project.encoding import Malformed, decode, encode
from regviz.project.format import Project, load_project, save_project
from regviz.workflow.examples import EXAMPLES, example

VERSION_1 = Path(__file__).with_name("version-1.regviz")


def reopened(project, folder):
    save_project(project, folder / "p.regviz")
    return load_project(folder / "p.regviz")


def large():
    values = np.random.default_rng(0).normal(size=(2, 600_000))
    table = Table("large", (Column("x", "number", values[0]), Column("y", "number", values[1])))
    return Project(Settings(Data(table, "y")))


def document_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("project.json"))


def altered(folder, changes=None, members=None):
    """The sample, with values set at dotted places in its document and members replaced."""
    document = document_of(VERSION_1)
    for place, value in (changes or {}).items():
        *steps, last = (int(step) if step.isdigit() else step for step in place.split("."))
        part = document
        for step in steps:
            part = part[step]
        part[last] = value
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(folder / "a.regviz", "w") as new:
        parts = {name: old.read(name) for name in old.namelist()}
        for name, part in (
            parts | {"project.json": json.dumps(document)} | (members or {})
        ).items():
            new.writestr(name, part)
    return folder / "a.regviz"


def places(value, prefix=""):
    if not isinstance(value, dict | list):
        return {prefix: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    inner = {k: v for key, item in items for k, v in places(item, f"{prefix}.{key}").items()}
    return {prefix: type(value)} | inner


def test_version_1_opens_to_the_numbers_that_it_was_saved_with():
    project = load_project(VERSION_1)
    fits = [Workspace().fit(s) for s in (project.settings, *project.settings.pins)]
    saved = [32.22244829019679, 30.861752022048073, 0.8992878509995086, 33.66374811663723]
    assert [fit.deviance for fit in fits] == pytest.approx(saved, rel=1e-12)
    assert (project.topic, project.plots) == ("compare", ("fit", "compare"))
    assert project.look.zooms == (("fit", Box(0, 2, -1, 12)),)
    assert project.look.selection.rows.tolist() == [1, 4]


def test_every_field_of_version_1_is_still_read_and_written(tmp_path):
    (tmp_path / "a.regviz").write_bytes(VERSION_1.read_bytes())
    save_project(load_project(tmp_path / "a.regviz"), tmp_path / "again.regviz")
    then, now = (places(document_of(p)) for p in (VERSION_1, tmp_path / "again.regviz"))
    renamed = {
        ".data.folds": ".data.cv",
        ".data.fold_column": ".data.folds",
        ".data.error_bars": ".data.sigma",
        ".look.sigma": ".look.assumed_sigma",
    }
    old_name = "|".join(f"{re.escape(name)}$" for name in renamed)
    then = {re.sub(old_name, lambda found: renamed[found[0]], k): v for k, v in then.items()}
    assert then.keys() - now.keys() == set()
    rewritten = (".written_by", ".version", ".tables.0.suspicions.0.note")
    kept = [k for k, v in then.items() if k not in rewritten and "/" not in str(v)]
    assert {k: now[k] for k in kept} == {k: then[k] for k in kept}


@pytest.mark.parametrize("name", [name for name in EXAMPLES if not EXAMPLES[name].credit])
def test_generated_examples_are_stored_by_their_spec(name, tmp_path):
    project = Project(example(name))
    assert reopened(project, tmp_path) == project
    with zipfile.ZipFile(tmp_path / "p.regviz") as archive:
        assert archive.namelist() == ["project.json"]


def test_cells_come_back_bit_for_bit_and_shared_data_is_stored_once(tmp_path):
    odd = np.array([-0.0, 5e-324, np.nan, 0.1 + 0.2, 1e300, -np.nan])
    words = ["a\nb", 'q"', "\\", None, "日本", "=1"]
    read = as_table({"note": words, "kind": list("ababab")})
    table = replace(read, columns=(*read.columns, Column("y\0", "number", odd, unit="m")))
    settings = Settings(Data(table, "y\0", excluded=RowSet(np.array([1]))))
    back = reopened(Project(settings.changed(pins=(settings, settings))), tmp_path).settings
    assert back.data == back.pins[0].data == back.pins[1].data
    assert len(document_of(tmp_path / "p.regviz")["tables"]) == 1
    for old, new in zip(table.columns, back.data.source.columns, strict=True):
        assert new.values.tobytes() == old.values.tobytes()
        assert (new.name, new.kind, new.unit) == (old.name, old.kind, old.unit)
        assert list(new.levels) == list(old.levels)
    assert back.data.source.notes == table.notes


def test_a_table_of_many_blocks(tmp_path):
    project = large()
    back = reopened(project, tmp_path).settings.data
    assert np.array_equal(back.source["y"].values, project.settings.data.source["y"].values)
    assert back.excluded is NO_ROWS


def test_the_path_of_the_data_is_kept_but_not_where_the_window_would_watch_it(tmp_path):
    source = Provenance(tmp_path / "data.csv", ReadOptions(";"))
    settings = replace(example("sine"), provenance=source)
    back = reopened(Project(replace(settings, pins=(settings,))), tmp_path)
    assert (back.settings.provenance, back.settings.pins[0].provenance) == (None, None)
    assert reopened(back, tmp_path).read_from == source
    planted = {"origin": {"path": "other.csv"}, "options": {}}
    path = altered(tmp_path, {"project.settings.provenance": planted})
    assert load_project(path).settings.provenance is None


def test_plain_fields_need_no_code_and_absent_ones_take_their_defaults():
    @dataclass(frozen=True)
    class View:
        on: bool = False
        steps: int | Literal["all"] | None = 3
        pair: tuple[float, float] | None = None
        tags: tuple[tuple[str, bool], ...] = ()

    for view in (View(), View(np.True_, "all", (1, -np.inf), (("a", True),)), View(steps=None)):
        assert decode(json.loads(json.dumps(encode(view, View, {}))), View, {}) == view
    assert decode({"steps": 5}, View, {}) == View(steps=5)
    for wrong in ({"on": 1}, {"steps": "some"}, {"steps": True}, {"pair": [1]}, {"tags": "ab"}):
        with pytest.raises(Malformed):
            decode(wrong, View, {})


def test_a_view_setting_of_a_later_release_is_passed_over(tmp_path):
    path = altered(tmp_path, {"project.look": {"hologram": True, "by_size": True}})
    assert load_project(path).look == Look(by_size=True)


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        ("version", 3, "newer regviz.*version 3"),
        ("project.settings.penalization.huber", 1.3, "newer regviz.*huber"),
        ("project.settings.pins.1.data.source.generator.name", "spiral", "newer regviz"),
        ("project.settings.pins.1.penalization.penalty", "scad", "newer regviz.*scad"),
        ("project.settings.features.basis", "wavelet", "newer regviz.*wavelet"),
        ("format", "other", "not a regviz project"),
        ("project.settings.penalization.lam", "0.1", "damaged.*lam"),
        ("project.settings.data", {}, "damaged.*missing"),
        ("project.settings.data.source", {"table": 4}, "damaged"),
        ("project.settings.data.moved", [[99, []]], "damaged.*row"),
        ("project.settings.data.excluded", [1], "damaged"),
        ("project.read_from.options.delimiter", "abc", "damaged"),
        ("tables.0.columns.0.values", "../other.f64", "damaged.*missing"),
        ("tables.0.columns.2.levels", None, "damaged.*levels"),
        ("tables.0.columns.1.name", "day", "damaged.*name"),
    ],
)
def test_a_wrong_document_is_refused(place, value, cause, tmp_path):
    with pytest.raises(RegvizError, match=cause):
        load_project(altered(tmp_path, {place: value}))


def test_wrong_members_are_refused(tmp_path):
    values = document_of(VERSION_1)["tables"][0]["columns"][0]["values"]
    for members in (
        {values: bytes(8)},
        {values: bytes(161)},
        {"data/0.i64": np.array([7, 2], "<i8").tobytes()},
        {"data/0.i64": np.array([500], "<i8").tobytes()},
        {"project.json": "[" * 100_000},
    ):
        with pytest.raises(RegvizError, match="damaged"):
            load_project(altered(tmp_path, members=members))
    for path, cause in ((tmp_path, "not an ordinary file"), (tmp_path / "no", "Could not read")):
        with pytest.raises(RegvizError, match=cause):
            load_project(path)


def test_no_cut_or_flipped_byte_gives_other_numbers(tmp_path):
    whole, path, again = VERSION_1.read_bytes(), tmp_path / "a.regviz", tmp_path / "b.regviz"
    path.write_bytes(whole)
    save_project(load_project(path), again)
    expected, refused = again.read_bytes(), 0
    for at in range(0, len(whole), 11):
        for broken in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x41]) + whole[at + 1 :]):
            path.write_bytes(broken)
            try:
                save_project(load_project(path), again)
            except RegvizError:
                refused += 1
            else:
                assert again.read_bytes() == expected
    assert refused > len(whole) // 11


def test_a_project_that_unpacks_past_free_memory_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=2**26))
    with zipfile.ZipFile(tmp_path / "a.regviz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("project.json", " " * 2**23)
    with pytest.raises(RegvizError, match="GB of memory"):
        load_project(tmp_path / "a.regviz")


@pytest.fixture
def previous(tmp_path):
    path = tmp_path / "p.regviz"
    path.write_bytes(VERSION_1.read_bytes())
    yield path
    assert path.read_bytes() == VERSION_1.read_bytes()


def test_cancelling_keeps_the_previous_file(previous):
    task = Task(give_way=lambda: task.fraction and task.cancel())
    with task.running(), pytest.raises(Cancelled):
        save_project(large(), previous)
    assert 0 < task.fraction < 1
    assert list(previous.parent.iterdir()) == [previous]


def test_a_full_disk_keeps_the_previous_file(previous):
    resource, project = pytest.importorskip("resource"), large()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_000, limits[1]))
    try:
        with pytest.raises(RegvizError, match="Could not write"):
            save_project(project, previous)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(previous.parent.iterdir()) == [previous]


def test_a_kill_in_mid_save_keeps_the_previous_file(previous):
    script = """
import runpy, sys, pathlib
names = runpy.run_path(sys.argv[1])
task = names["Task"](give_way=lambda: (task.fraction or 0) > 0.4 and input("half\\n"))
with task.running():
    names["save_project"](names["large"](), pathlib.Path(sys.argv[2]))
"""
    command = [sys.executable, "-u", "-c", script, __file__, previous]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"half"
        child.kill()
    (draft,) = set(previous.parent.iterdir()) - {previous}
    assert draft.stat().st_size > 1_000_000


def test_opening_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    load_project(altered(tmp_path, members={"planted.txt": "x"}))
    assert [path.name for path in tmp_path.iterdir()] == ["a.regviz"]


def test_the_format_is_light_to_import():
    script = "import sys, regviz.project.recovery; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
