"""Names stay whole, or at least different from each other, in a pipe of any encoding."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import regviz
from regviz.analysis.workspace import Workspace
from regviz.export.scripts.python_script import python_script
from regviz.model.settings import Data, Settings

ROOT = Path(regviz.__path__[0]).parent


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "heat.csv"
    path.write_text(
        "ΔT,ΣT,y\n" + "".join(f"{i},{i * i % 7},{i % 5}.5\n" for i in range(12)), "utf-8"
    )
    return path


def printed(*words, **variables):
    usual = {name: value for name, value in os.environ.items() if name != "PYTHONIOENCODING"}
    return subprocess.check_output([sys.executable, *words], cwd=ROOT, env=usual | variables)


def test_redirected_output_is_utf8(table):
    out = printed("-m", "regviz", "fit", table, "--y", "y", LC_ALL="C.UTF-8").decode()
    assert "ΔT" in out and "ΣT" in out


def test_an_encoding_that_was_asked_for_keeps_names_apart(table):
    out = printed("-m", "regviz", "fit", table, "--y", "y", PYTHONIOENCODING="cp1252")
    assert rb"\u0394T" in out and rb"\u03a3T" in out


def test_a_script_prints_names_that_its_output_cannot_hold(table, tmp_path):
    settings = Settings(Data(regviz.read_table(table), "y")).changed(inputs=("ΔT", "ΣT"))
    (script := tmp_path / "fit.py").write_text(python_script(Workspace().fit(settings)), "utf-8")
    out = printed(script, PYTHONIOENCODING="cp1252")
    assert rb"\u0394T" in out and b"agree" in out


def test_a_reader_that_has_gone_is_no_error():
    command = [sys.executable, "-m", "regviz", "fit", "--example", "sine"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)
