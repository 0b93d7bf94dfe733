"""`regviz export` with no --figure draws what the window's Explore page shows."""

import pytest

from regviz.cli.main import main
from regviz.data.reading.options import ReadOptions
from regviz.export.pictures.rendering import render
from regviz.export.pictures.sheet import arranged
from regviz.figures.core.styles import PageSetup
from regviz.model.settings import Provenance
from regviz.project.format import Project, save_project
from regviz.workflow.examples import example

MODELS = {
    "several inputs": ("statecrime", {"penalty": "none"}),
    "two inputs": ("interaction", {}),
    "a power": ("engel", {"power": 0.0}),
}


def page_of(user):
    scene = user.window.scheduler.scene()()
    figures, sheet = arranged(user.window.pages.board.shown, scene, PageSetup(dpi=50))
    return render(figures, "png", sheet)[0]


@pytest.mark.parametrize("model", MODELS)
def test_the_default_export_is_the_explore_page(launch, tmp_path, model):
    name, changes = MODELS[model]
    user = launch(example(name).changed(**changes))
    project, out = tmp_path / "p.regviz", tmp_path / "a.png"
    save_project(Project(user.settings), project)
    assert main(["export", str(project), "--dpi", "50", "--out", str(out)]) == 0
    assert out.read_bytes() == page_of(user)


@pytest.mark.parametrize("options", [{"basis": "poly"}, {"penalty": "lasso"}], ids=str)
def test_a_file_with_the_same_flags_gives_the_same_page(launch, csv, tmp_path, options):
    options = {"y": "height"} | options
    user, out = launch(), tmp_path / "a.png"
    user.window.opening.open(Provenance(csv, ReadOptions()), options)
    user.settle()
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    assert main(["export", str(csv), *flags, "--dpi", "50", "--out", str(out)]) == 0
    assert out.read_bytes() == page_of(user)
