"""The rules of the source tree that import-linter cannot state."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

import regviz

SOURCES = sorted(Path(regviz.__file__).parent.rglob("*.py"))


def test_one_name_means_one_class():
    classes = Counter(
        node.name
        for path in SOURCES
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in classes.items() if count > 1] == []


def test_figures_store_nothing_on_the_model():
    users = [
        path.name
        for path in SOURCES
        if "figures" in path.parts[-3:]
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Attribute) and node.attr == "memo"
    ]
    assert users == []


def reaches_inside_a_fit(source):
    """Return the uses of a fit's insides. Other things have a `path` or a `problem` too."""
    nodes = list(ast.walk(ast.parse(source)))
    declared = {
        node.arg
        for node in nodes
        if isinstance(node, ast.arg) and "FittedModel" in ast.dump(node.annotation or node)
    }

    def is_fit(node):
        name = getattr(node, "id", None) or getattr(node, "attr", "")
        return name in declared or re.fullmatch(r"(\w*_)?fit|linearized", name)

    return [
        ast.unparse(node)
        for node in nodes
        if isinstance(node, ast.Attribute)
        and (
            node.attr in ("reduced", "smoother")
            or (node.attr in ("problem", "path", "solution") and is_fit(node.value))
        )
    ]


@pytest.mark.parametrize("layer", ["figures", "export", "gui", "cli"])
def test_a_fit_is_the_only_door(layer):
    paths = list((Path(regviz.__file__).parent / layer).rglob("*.py"))
    uses = [(p.name, use) for p in paths for use in reaches_inside_a_fit(p.read_text("utf-8"))]
    assert paths and uses == []


@pytest.mark.parametrize(
    "source",
    ["other.reduced", "scene.fit.path", "self._fit.problem", "def f(m: FittedModel): m.solution"],
)
def test_the_check_of_the_door_sees_each_way_in(source):
    assert reaches_inside_a_fit(source)
