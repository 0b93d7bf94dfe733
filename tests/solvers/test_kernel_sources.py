"""The kernel cache must be named after every source that is compiled in."""

import ast
import runpy
from pathlib import Path

from regviz.solvers.jit import kernel_compiler

ROOT = Path(kernel_compiler.__file__).parents[3]


def compiled_sources():
    """The kernels and the files that they import from, except the one that only names types."""
    kernels = set((ROOT / "regviz").rglob("*_kernel.py"))
    modules = {
        node.module
        for file in kernels
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("regviz")
    } - {"regviz.base.arrays"}
    return kernels | {ROOT / f"{module.replace('.', '/')}.py" for module in modules}


def test_a_change_to_any_compiled_source_gives_a_new_cache(monkeypatch):
    def digest_after_editing(edited):
        monkeypatch.setattr(Path, "read_bytes", lambda file: read(file) + b"#" * (file == edited))
        return runpy.run_path(kernel_compiler.__file__)["_SOURCES"]

    read, sources = Path.read_bytes, compiled_sources()
    assert ROOT / "regviz/solvers/rounding.py" in sources
    unchanged = digest_after_editing(None)
    assert [file for file in sources if digest_after_editing(file) == unchanged] == []
