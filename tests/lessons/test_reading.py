"""Lesson files: TOML, and the one file that the window saves."""

import json
import math
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import pytest

from regviz.base.errors import RegvizError
from regviz.data.generators import Generator
from regviz.features.spec import Features
from regviz.figures.core.scene import Look
from regviz.lessons.controls import CONTROLS, is_done, value_of
from regviz.lessons.reading import read_lesson
from regviz.model.settings import Data, Penalization
from regviz.project.format import Project, load_project, save_project

RELEASED = sorted((Path(__file__).parent / "released").glob("*.toml"))


def one_step(folder, lines, example="sine"):
    path = folder / "l.toml"
    path.write_text(f'title = "t"\n[[step]]\ntext = "a"\nexample = "{example}"\n{lines}')
    return read_lesson(path).steps[0]


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_lesson_of_the_first_release_opens_and_survives_saving(path, tmp_path):
    lesson = read_lesson(path)
    assert len(lesson.steps) == path.read_text("utf-8").count("[[step]]")
    for step in lesson.steps:
        assert step.text and not is_done(step, step.start)
        assert step.goal is None or is_done(step, step.goal)
    save_project(Project(lesson.steps[0].start.settings, lesson=lesson), tmp_path / "l.regviz")
    again = load_project(tmp_path / "l.regviz").lesson
    assert [step.text for step in again.steps] == [step.text for step in lesson.steps]
    for view, first in zip(again.views, lesson.views, strict=True):
        # Tables compare by identity.
        settings = replace(view.settings, data=first.settings.data)
        assert replace(view, settings=settings) == first


def test_a_released_step_means_what_it_meant():
    step = read_lesson(RELEASED[3]).steps[1]
    assert step.start.plots == ("fit", "path", "error")
    assert [value_of(step.start, name) for name in ("degree", "lam")] == [15, 0.03]
    assert value_of(step.goal, "lam") == 1000
    assert step.text.startswith("Drag the marker on the path to the right, to about λ = 1000. Too")
    assert step.text.count("\n") == 1


def test_every_field_is_a_control_with_a_name_of_its_own():
    names = [
        f.name for part in (Generator, Data, Features, Penalization, Look) for f in fields(part)
    ]
    assert set(names) - set(CONTROLS) == {"name", "source", "withheld"}
    assert len(set(names)) == len(names)


def test_a_step_sets_fields_of_every_kind(tmp_path):
    start = one_step(
        tmp_path,
        """[step.set]
        folds = "loo"
        excluded = [3, 1]
        added = [[["x", 0.5], ["y", 2]]]
        unpenalized = ["x"]
        lam = false
        zooms = [["fit", { left = 0, right = 1, bottom = -2, top = 2 }]]
        forecast = ["x", 1.5]
        hide_truth = true
        pins = [{ degree = 1, penalty = "none" }, { degree = 3, lam = 2 }]
        """,
    ).start
    data, look = start.settings.data, start.look
    assert (data.cv, list(data.excluded.rows)) == ("loo", [1, 3])
    assert data.added == ((("x", 0.5), ("y", 2.0)),)
    assert start.settings.penalization.unpenalized == ("x",)
    assert start.settings.penalization.lam not in (None, 0.03)
    assert (look.zooms[0][1].top, look.forecast, look.hide_truth) == (2, ("x", 1.5), True)
    assert [pin.features.degree for pin in start.settings.pins] == [1, 3]


@pytest.mark.parametrize(
    ("task", "not_yet", "done"),
    [
        ("degree = 15", [{"degree": 14}, {"degree": 2}, {"n": 99}], [{"degree": 17}]),
        ("lam = 100", [{"lam": 10.0}, {"lam": 0.0}], [{"lam": 70.0}, {"lam": 1e4}]),
        ("lam = 0", [{"lam": 0.001}], [{"lam": 0.0}]),
        ("noise = 1", [{"noise": 0.7}], [{"noise": 0.9}]),
        (
            'penalty = "lasso", lam = 2',
            [{"lam": 2.0}, {"penalty": "lasso"}],
            [{"penalty": "lasso", "lam": 1.8}],
        ),
        ('terms = ["sin(2*x)"]', [{"terms": ("cos(x)",)}], [{"terms": ("sin(2 * x)",)}]),
        ('added = [[["x", 0.5], ["y", 2]]]', [{}], [{"added": ((("x", 0.1), ("y", 1.0)),)}]),
    ],
)
def test_a_task_is_done_near_its_goal_or_past_it(tmp_path, task, not_yet, done):
    step = one_step(tmp_path, f"try = {{ {task} }}")
    views = [replace(step.start, settings=step.start.settings.changed(**c)) for c in not_yet + done]
    assert [is_done(step, view) for view in views] == [False] * len(not_yet) + [True] * len(done)


def test_a_saved_lesson_holds_its_table_once_and_no_path(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,1\n2,4\n4,4\n5,7\n7,8\n")
    steps = '[[step]]\ntext = "a"\nfile = "t.csv"\npin = true\n[[step]]\ntext = "b"\n'
    (tmp_path / "l.toml").write_text(f'title = "t"\n{steps}try = {{ intercept = false }}')
    lesson, path = read_lesson(tmp_path / "l.toml"), tmp_path / "l.regviz"
    save_project(Project(lesson.steps[0].start.settings, lesson=lesson), path)
    (tmp_path / "t.csv").unlink()
    with zipfile.ZipFile(path) as archive:
        text = archive.read("project.json").decode()
    assert len(json.loads(text)["tables"]) == 1 and tmp_path.name not in text
    table = load_project(path).lesson.steps[1].goal.settings.data.source
    assert list(table["y"].values) == [1, 4, 4, 7, 8]


def test_a_saved_lesson_with_a_bad_step_is_refused(tmp_path):
    step, path = one_step(tmp_path, ""), tmp_path / "l.regviz"
    settings, lesson = step.start.settings, read_lesson(tmp_path / "l.toml")
    future = replace(step, goal=replace(step.start, settings=settings.changed(penalty="scad")))
    for steps, words in (((), "damaged.*no steps"), ((future,), "newer regviz.*scad")):
        save_project(Project(settings, lesson=replace(lesson, steps=steps)), path, b"untrimmed")
        with pytest.raises(RegvizError, match=words):
            load_project(path)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("set = { degre = 3 }", "line 9: “degre” means nothing here. Did you mean “degree”"),
        ("set = { degree = 2.5 }", "line 9: degree must be a whole number"),
        ("set = { degree = 99 }", "line 9: The degree must be from 0 to 40"),
        ('set = { basis = "splin" }', "line 9: basis cannot be “splin”. Did you mean “spline”"),
        ('try = { penalty = "laso" }', "line 9: penalty cannot be “laso”. Did you mean “lasso”"),
        ('set = { target = "z" }', "line 9: .*“z”"),
        ('set = { inputs = ["z"] }', "line 9: .*“z”"),
        ("set = { sigma = 1e-320 }", "line 9: sigma cannot be"),
        ('set = { basis = "rbf", count = 10000000000 }', "line 9: count cannot be as large"),
        ('page = "theory"', "line 9: page cannot be"),
        ('plots = ["qqq"]', "line 9: there is no figure “qqq”"),
        ('file = "absent.csv"', "line 9: Cannot read absent.csv"),
        ("set = {", r"mine.toml: .*(line|end of document)"),
        ("pin = yes", "line 9"),
        ('example = "sin"', "line 9: .*Did you mean “sine”"),
        ("set = 3", "line 9: set must be a table"),
        ("set = { pins = [3] }", "line 9: pins must be written as a list"),
        ("set = { pins = [{ degree = 99 }] }", "line 9: The degree must be from 0 to 40"),
        ("set = { excluded = [5000] }", "line 9: there is no row 5000"),
        ("set = { excluded = [-1] }", "line 9: excluded must be a list of row numbers"),
        ('set = { added = [[["z", 1]]] }', "line 9: there is no column “z”"),
        ("set = { lam = nan }", "line 9: lam cannot be nan"),
        ('set = { folds = "all" }', "line 9: folds cannot be “all”"),
        ('set = { held = ["x"] }', "line 9: held must be"),
        ('try = { page = "rank", plots = ["fits"] }', "line 9: there is no figure “fits”"),
    ],
)
def test_a_malformed_lesson_is_refused_by_line(tmp_path, line, words):
    path = tmp_path / "mine.toml"
    path.write_text(
        'title = "T"\n[[step]]\nexample = "sine"\nset = { degree = 2 }\ntext = "a"\n\n'
        f'[[step]]\ntext = "b"\n{line}\n'
    )
    with pytest.raises(RegvizError, match=words):
        read_lesson(path)


def test_a_lesson_sets_a_curve_and_holds_a_parameter(tmp_path):
    first = 'example = "sine"\nset = { model = "peak", parameters = ["width=0.2"] }'
    second = 'set = { basis = "poly", degree = 0, terms = ["sin(w*x)"], parameters = ["w"] }'
    steps = "".join(f'[[step]]\ntext = "a"\n{step}\n' for step in (first, second))
    (tmp_path / "l.toml").write_text(f'title = "t"\n{steps}')
    peak, wave = (step.start.settings.features for step in read_lesson(tmp_path / "l.toml").steps)
    assert [(p.name, p.role) for p in peak.parameters] == [("centre", "fitted"), ("width", "held")]
    assert (wave.model, wave.parameters[0].value) == (None, pytest.approx(2 * math.pi, 0.05))


def test_a_lesson_sets_weights_and_their_kind(tmp_path):
    (tmp_path / "t.csv").write_text("x,w,y\n1,2,1\n2,3,4\n4,1,4\n5,4,7\n7,2,8\n")
    step = '[[step]]\ntext = "a"\nfile = "t.csv"\nset = { weights = "w", weights_are = "counts" }'
    (tmp_path / "l.toml").write_text(f'title = "t"\n{step}')
    settings = read_lesson(tmp_path / "l.toml").steps[0].start.settings
    assert (settings.data.weights, settings.data.weights_are) == ("w", "counts")
    assert settings.features.inputs == ("x",)
