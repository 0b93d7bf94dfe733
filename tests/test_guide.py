"""The guide: its commands run, and the numbers that it quotes are the ones that they give."""

import json
import re
import shlex
from pathlib import Path

import pytest

from regviz.cli.arguments import parse
from regviz.cli.main import main

ROOT = Path(__file__).parents[1]
PROGRAM = "python3 packaging/run.py "
# The fits on which a lesson's step starts and ends.
OF_THE_LESSON = [f"fit --example sine --penalty none --degree {degree}" for degree in (5, 15)]


def commands_of(page):
    """Return each command, and the last one again with each set of flags that the page adds."""
    lines = re.findall(rf"^{PROGRAM}(.+)", page, re.M)
    return lines + [f"{lines[-1]} {flags}" for flags in re.findall(r"`(--[^`]+)`", page)]


def results_of(fit):
    """Yield the numbers of a fit that the window shows."""
    yield from (fit["lambda"], fit["cv_mse"], fit["test_mse"], *fit["coefficients"])
    yield fit["rss"] and fit["rss"] / fit["rows_used"]
    for test in (fit["f_test"], fit["group_test"]):
        yield from (test["f"], test["p"]) if test else ()
    for estimate in fit["quantities"] or ():
        yield from (estimate["value"], estimate["low"], estimate["high"])
    for estimate in (fit["contrasts"] or {}).get("species", ()):
        yield from (abs(estimate[key]) for key in ("value", "low", "high"))
    for group in (fit["group_fits"] or {}).values():
        slope = group["coefficients"][0]
        yield from (slope, -group["intercept"] / slope)


def quoted_in(page):
    """Return the numbers with a decimal point or three digits, outside code and links."""
    text = page[page.index("## In the window") :]
    text = re.sub(r"```.*?```|`.*?`|\]\(.*?\)", " ", text, flags=re.S).replace("−", "-")
    return re.findall(r"(?<![\w.])-?(?:\d+\.\d+|\d{3,})", text)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(command):
        words = [str(ROOT / w) if w.startswith("resources/") else w for w in shlex.split(command)]
        assert main(words) == 0, command
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    return run


@pytest.mark.parametrize(
    "name", ["overfitting", "inputs", "groups", "curves", "outliers", "yes-no", "teaching"]
)
def test_a_task_quotes_what_its_commands_give(name, run):
    page, results = (ROOT / f"docs/guide/{name}.md").read_text("utf-8"), []
    commands = commands_of(page)
    if name == "teaching":
        # Exporting a whole lesson is slow, and has its own tests.
        words = shlex.split(commands[0])
        assert parse(words).command == "export"
        assert (ROOT / words[1]).is_file()
        commands = OF_THE_LESSON
    for command in commands:
        results += filter(None, results_of(json.loads(run(f"{command} --json"))))
    if name == "yes-no":
        # The odds ratio and its interval are only in the printed table.
        row = re.search(r"^bill_length_mm +(.+)", run(command), re.M)[1]
        results += map(float, row.split()[-3:])
    quoted = quoted_in(page)
    assert len(quoted) >= 4
    for number in quoted:
        decimals = len(number.partition(".")[2])
        assert number in {f"{result:.{decimals}f}" for result in results}


def test_the_commands_for_a_file_run(run):
    for command in commands_of((ROOT / "docs/guide/your-file.md").read_text("utf-8")):
        run(command)
    assert {path.name for path in Path().iterdir()} == {
        "yeast.regviz",
        "predicted.csv",
        "yeast.pdf",
    }


def test_the_fit_in_the_readme_runs(run):
    (command,) = re.findall(rf"^{PROGRAM}(fit .+)", (ROOT / "README.md").read_text("utf-8"), re.M)
    assert run(command).startswith("Lasso")
