import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PIL import Image

from regviz.cli.main import main

NAMES = ["$a$", "<b>x</b>", "_=1+1"]


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "small.csv"
    rows = [f"{i},{i * i % 7},{'?' if i == 3 else 2 * i + i % 3}" for i in range(12)]
    path.write_text("\n".join([",".join(NAMES), *rows]))
    return str(path)


def record(capsys, *words):
    assert main([*words, "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def test_inspect(table, capsys):
    found = record(capsys, "inspect", table)
    assert found["rows"] == 12
    assert found["columns"][0] == {
        "name": "$a$",
        "kind": "number",
        "valid": 12,
        "missing": 0,
        "sum": 66,
        "min": 0,
        "max": 11,
    }
    assert main(["inspect", table]) == 0
    assert "12 rows, 3 columns" in capsys.readouterr().out


def test_fit_counts_dropped_rows_and_prints_for_people(table, capsys):
    found = record(capsys, "fit", table, "--y", NAMES[2], "--fitted")
    assert (found["terms"], found["rows_used"], found["rows_dropped"]) == (NAMES[:2], 11, 1)
    assert len(found["fitted"]) == 11
    assert main(["fit", table, "--y", NAMES[2], "--penalty", "lasso"]) == 0
    printed = capsys.readouterr().out
    assert "Left out 1 row" in printed
    assert "was chosen by the least error of 10-fold CV" in printed


def test_an_example_takes_model_flags(capsys):
    found = record(
        capsys, "fit", "--example", "sparse-recovery", "--penalty", "ridge", "--lambda", "80"
    )
    assert (found["nonzero"], found["rows_used"], found["rows_tested"]) == (100, 80, 80)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["fit"], "Name a file"),
        (["fit", "FILE"], "--y"),
        (["fit", "FILE", "--y", "$a$", "--degre", "2"], "--degree"),
        (["fit", "FILE", "--y", "$a$", "--degree", "two"], "--degree"),
        (["fit", "FILE", "--y", "$a$", "--penalty", "laso"], "lasso"),
        (["fit", "FILE", "--y", "$a$", "--cv", "3", "--folds", "$a$"], "not both"),
        (["fit", "--example", "sin"], "sine"),
        (["inspect", "FILE", "--kind", "number"], "COL=KIND"),
        (["export", "--example", "sine", "--out", "a.jpg"], ".pdf, .gif or .html"),
        (["export", "--example", "sine", "--figure", "stem", "--out", "a.png"], "no figure"),
        (["export", "--example", "sine", "--out", "FILE/a.png"], "Could not write"),
    ],
)
def test_a_refusal_is_one_line_with_status_two(words, cause, table, capsys):
    assert main([word.replace("FILE", table) for word in words]) == 2
    output = capsys.readouterr()
    assert cause in output.err
    assert (output.out, output.err.count("\n")) == ("", 1)


def test_exports_are_real_pictures_with_names_as_text(table, tmp_path):
    for suffix in ("png", "svg", "pdf"):
        flags = "--figure", "fit", "coefficients", "--out", str(tmp_path / f"page.{suffix}")
        assert main(["export", table, "--y", NAMES[2], *flags]) == 0
    with Image.open(tmp_path / "page.png") as picture:
        assert picture.width > 2000
        assert len(picture.getcolors(10**6)) > 100
    svg = ElementTree.parse(tmp_path / "page.svg")
    texts = {element.text for element in svg.findall(".//{*}text")}
    assert {"$a$", "<b>x</b>", "_=1+1"} <= texts
    assert not svg.findall(".//{*}image")
    pdf = (tmp_path / "page.pdf").read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Subtype /Image" not in pdf


def test_commands_and_the_api_load_no_qt(table, tmp_path):
    script = (
        "import sys, regviz; from regviz.cli.main import main; regviz.fit;"
        "main(['export', sys.argv[1], '--y', '$a$', '--out', sys.argv[2]]);"
        "sys.exit(any(name.startswith(('PySide6', 'pyqtgraph')) for name in sys.modules))"
    )
    subprocess.run([sys.executable, "-c", script, table, tmp_path / "a.svg"], check=True)
    assert (tmp_path / "a.svg").exists()


@pytest.mark.skipif(not sys.platform.startswith("linux"), reason="other systems always have one")
def test_without_a_display_it_points_to_the_commands():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    run = subprocess.run([sys.executable, "-m", "regviz"], env=environment, capture_output=True)
    assert run.returncode == 2
    assert all(word in run.stderr for word in (b"no display", b"regviz fit", b"regviz export"))
