"""`regviz export` with no --figure draws what the window's Explore page shows."""

import pytest

from regviz.cli.main import main
from regviz.export.pictures.plan import arranged
from regviz.export.pictures.rendering import render
from regviz.project.format import Project, save_project
from regviz.workflow.examples import example

MODELS = {
    "several inputs": ("statecrime", {"penalty": "none"}),
    "two inputs": ("interaction", {}),
    "a line": ("engel", {}),
    "a power": ("engel", {"power": 0.0}),
    "ridge": ("sine", {}),
}


@pytest.mark.parametrize("model", MODELS)
def test_the_default_export_is_the_explore_page(launch, tmp_path, model):
    name, changes = MODELS[model]
    user = launch(example(name).changed(**changes))
    scene = user.window.scheduler.scene()()
    figures, sheet = arranged(user.window.pages.board.shown, scene, scene.look.page)
    project, out = tmp_path / "p.regviz", tmp_path / "a.png"
    save_project(Project(user.settings), project)
    assert main(["export", str(project), "--out", str(out)]) == 0
    assert out.read_bytes() == render(figures, "png", sheet)[0]
