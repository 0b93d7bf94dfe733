"""The rules of the source tree that import-linter cannot state."""

import ast
from collections import Counter
from pathlib import Path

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
