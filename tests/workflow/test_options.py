"""The table of options, and the rules that every way in shares."""

import re

import pytest

import regviz
from regviz.analysis.workspace import Workspace
from regviz.features.bases.catalog import BASES
from regviz.lessons.controls import is_done
from regviz.lessons.reading import read_lesson
from regviz.model import resolved
from regviz.model.losses.catalog import LOSSES
from regviz.model.penalties.catalog import PENALTIES
from regviz.workflow.edits import edited
from regviz.workflow.examples import example
from regviz.workflow.options import OPTIONS
from regviz.workflow.request import request


def step(folder, lines, name="sine", form=2):
    path = folder / "l.toml"
    path.write_text(
        f'format = {form}\ntitle = "t"\n[[step]]\ntext = "a"\nexample = "{name}"\n{lines}'
    )
    return read_lesson(path).steps[0]


@pytest.mark.parametrize(
    ("field", "catalogue"), [("basis", BASES), ("loss", LOSSES), ("penalty", PENALTIES)]
)
def test_the_help_names_the_whole_catalogue(field, catalogue):
    assert set(re.findall("`(.+?)`", OPTIONS[field].option.help)) == set(catalogue)


def test_fit_suggests_the_name_of_a_mistyped_option():
    with pytest.raises(TypeError, match="Did you mean “degree”"):
        regviz.fit(example="sine", degre=2)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("sine", {"seed": 4}),
        ("sine", {"test_fraction": 0.5}),
        ("sine", {"basis": "spline", "degree": 2}),
        ("sine", {"lam": "1se", "cv": 4}),
        ("longley", {"x": ["GNP"], "degree": 2}),
        ("statecrime", {"y": "violent", "x": ["poverty"], "lam": 2.0}),
    ],
    ids=str,
)
def test_an_option_means_in_a_lesson_what_it_means_as_a_flag(tmp_path, name, options):
    written = ", ".join(f"{key} = {value!r}" for key, value in options.items())
    taught = step(tmp_path, f"set = {{ {written} }}", name).start.settings
    workspace = Workspace()
    asked = workspace.fit(request(example(name), options, workspace).settings).settings
    if name != "sine":
        # Tables compare by identity.
        asked = asked.changed(source=taught.data.source)
    assert taught == asked


def test_a_lesson_of_format_1_keeps_its_names_and_their_meanings(tmp_path):
    lines = 'set = { seed = 4, inputs = ["x"], test_fraction = 0.5 }'
    data = step(tmp_path, lines, form=1).start.settings.data
    assert (data.source.seed, data.split_seed, data.split) == (4, 0, "set")
    with pytest.raises(regviz.RegvizError, match="“inputs” means nothing here"):
        step(tmp_path, lines)


def test_a_new_sample_completes_a_task_that_names_a_seed(tmp_path):
    task = step(tmp_path, "try = { seed = 18 }")
    drawn = edited(task.start.settings, {"seed": 18}, "window")
    assert not is_done(task, task.start)
    assert is_done(task, type(task.start)(drawn))


def test_a_fit_resolves_its_settings_once(monkeypatch):
    calls, as_fitted = [], resolved.as_fitted
    monkeypatch.setattr(resolved, "as_fitted", lambda s: calls.append(s) or as_fitted(s))
    settings = example("engel").changed(power="best", penalty="ridge", df=1.5)
    assert Workspace().fit(settings).lam > 0
    assert len(calls) == 1
