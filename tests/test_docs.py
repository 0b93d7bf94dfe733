"""The reference pages: their examples run, and they name everything that is public."""

import doctest
import inspect
import re
import runpy
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import regviz
from regviz.cli.arguments import parse
from regviz.cli.main import main
from regviz.features.parameters.ready_made import MODELS
from regviz.figures.catalog import PLOTS
from regviz.figures.topics import MERGED, TOPICS
from regviz.lessons.measures import MEASURES
from regviz.workflow.examples import EXAMPLES

DOCS = Path(__file__).parents[1] / "docs"
FLAGS, FORMATS, MATHEMATICS = (
    (DOCS / f"{name}.md").read_text("utf-8") for name in ("flags", "formats", "mathematics")
)
TABLES = SimpleNamespace(**runpy.run_path(str(DOCS / "flag_tables.py")))


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", page, re.S))


def names_in(page):
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`\n]+)`", page))))


@pytest.fixture
def example_files(tmp_path, monkeypatch):
    """Work in a folder with the files that the pages name."""
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text("t,depth\n0,0.1\n0.5,1.2\n1,5\n1.5,11\n2,19.7\n2.5,30.6\n")
    Path("new.csv").write_text("t\n1.2\n")
    Path("lesson.toml").write_text(blocks(FORMATS, "toml"), "utf-8")


def test_the_tables_of_flags_are_up_to_date():
    assert TABLES.with_new_tables(FLAGS) == FLAGS, "Run python docs/flag_tables.py."


def test_every_heading_of_the_help_has_its_table():
    assert set(re.findall("<!-- flags: (.+) -->", FLAGS)) == set(TABLES.flags_by_heading())


def test_the_pages_name_no_flag_that_does_not_exist():
    flags = {flag for section in TABLES.flags_by_heading().values() for flag in section}
    assert set(re.findall(r"--[a-z][a-z-]*", FLAGS + FORMATS + MATHEMATICS)) == flags


def test_the_pages_name_everything_public():
    keywords = [
        name for f in (regviz.fit, regviz.read_table) for name in inspect.signature(f).parameters
    ]
    named = {*regviz.__all__, *keywords, *PLOTS, *TOPICS, *MERGED, *EXAMPLES}
    assert named - names_in(FLAGS) == set()
    attributes = {name for name in dir(regviz.fit(example="sine")) if not name.startswith("_")}
    assert (attributes - {"solve_for"} | set(MEASURES)) - names_in(FORMATS) == set()
    assert set(MODELS) - names_in(MATHEMATICS) == set()


def test_the_python_examples_run(example_files, monkeypatch):
    opened = []
    monkeypatch.setattr("regviz.base.display.require_display", lambda: None)
    app = SimpleNamespace(explore=lambda settings, guess: opened.append(settings))
    monkeypatch.setitem(sys.modules, "regviz.gui.app", app)
    examples = doctest.DocTestParser().get_doctest(blocks(FLAGS, "pycon"), {}, "flags.md", None, 0)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert tried > 10
    assert not failed
    assert opened


def test_the_commands_run(example_files):
    lines = blocks(FLAGS + FORMATS, "sh").splitlines()
    assert len(lines) > 5
    for line in lines:
        program, *words = shlex.split(line, comments=True)
        assert program == "regviz"
        # The command that opens the window is only parsed.
        if parse(words).command:
            assert main(words) == 0, line
