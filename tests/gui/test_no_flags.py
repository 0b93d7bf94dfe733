"""The window shows no flag of the command line."""

import ast
import re
from pathlib import Path

import regviz
from regviz.base.notes import without_flags

_FLAG = re.compile(r"\s--[a-z]")
_ONLY_IN_A_TERMINAL = ("cli/", "base/display.py")


def sentences(node):
    """Yield the strings of a module that are not docstrings, with `…` for each field."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "…" for part in node.values)
    elif isinstance(node, ast.Constant):
        yield str(node.value)
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from sentences(child)


def test_each_flag_in_a_sentence_is_in_brackets():
    root = Path(regviz.__file__).parent
    flagged = [
        text
        for path in root.rglob("*.py")
        if not path.relative_to(root).as_posix().startswith(_ONLY_IN_A_TERMINAL)
        for text in sentences(ast.parse(path.read_text(encoding="utf-8")))
        if "--" in text and not text.startswith("--")
    ]
    assert any("(--split none)" in text for text in flagged)
    assert [text for text in flagged if _FLAG.search(without_flags(text))] == []
