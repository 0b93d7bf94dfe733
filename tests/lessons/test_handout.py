"""A whole lesson as a live page: from the command line, and in a browser."""

import re
import subprocess
from dataclasses import replace
from shutil import which

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.cli.main import main
from regviz.export.live import page
from regviz.export.live.sliders import LiveSlider
from regviz.lessons import task_controls
from regviz.lessons.handout import save_handout
from regviz.lessons.reading import read_lesson
from regviz.lessons.task_controls import plan_controls
from regviz.project.format import Project, as_project, save_project
from regviz.workflow.edits import edited
from tests.browser import PHONE

MARKUP = "</script><img src=x onerror=alert(1)>"
LESSON = f"""
format = 2
title = "Bends {MARKUP}"
summary = "- The end."
[[step]]
file = "rows.csv"
set = {{ y = "y", x = ["x"], degree = 1, penalty = "none" }}
plots = ["fit"]
text = 'The training error of $\\mathbf{{A}}\\beta$ is {{{{train}}}}. {MARKUP}'
task = "Raise the degree."
result = "Now it is {{{{train}}}}."
claims = ["degree < 4"]
hint = "Degree {{{{degree}}}} is too much."
try = {{ degree = 2 }}
[step.question]
text = "Up or down?"
choices = ["Up", "Down"]
answer = 2
explanation = "Because of bends."
[[step]]
plots = ["fit"]
text = "A second step."
task = "Show the residuals."
result = "Sticks."
try = {{ overlay = "residuals" }}
question = {{ text = "How many?", answer = "rows", tolerance = 1, explanation = "One a row." }}
[[step]]
plots = ["fit"]
text = "A third step."
task = "Drag a point."
result = "It pulls."
try = {{ moved = [[2, [["y", 9.0]]]] }}
"""
X = np.linspace(-1, 1, 9)
Y = np.round(3 * X**2 + np.random.default_rng(0).normal(0, 0.3, 9), 3)
SLIDER = ".current .slider input"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    rows = (f"{x},{y},secret{row}\n" for row, (x, y) in enumerate(zip(X, Y, strict=True)))
    (folder / "rows.csv").write_text("x,y,name\n" + "".join(rows))
    (folder / "bends.toml").write_text(LESSON, "utf-8")
    return folder / "bends.toml"


@pytest.fixture(scope="module")
def written(source):
    assert main(["export", str(source), "--out", str(source.with_suffix(".html"))]) == 0
    return source.with_suffix(".html")


@pytest.fixture
def reader(browser, written):
    yield browser.open(written)
    assert browser.complaints == []
    assert browser.requests == [written.as_uri()]
    browser.call("Emulation.setScriptExecutionDisabled", value=False)
    browser.run("sessionStorage.clear()")


def seen(browser, selector="body"):
    return " ".join(" ".join(browser.each(selector, "e.innerText")).split())


def test_each_frame_says_what_is_true_of_it(reader):
    assert reader.each(SLIDER, "e.disabled") == [True]
    assert not re.search("Raise the degree|Because|The answer", seen(reader))
    reader.click(".current .choice")
    assert "Raise the degree" in seen(reader) and "The answer" not in seen(reader)
    for degree in (2, 3):
        reader.press(SLIDER, "ArrowRight")
        error = np.mean((Y - np.polyval(np.polyfit(X, Y, degree), X)) ** 2)
        assert seen(reader, ".current .feedback") == (
            f"Now it is {error:.3g}. Not as you predicted. The answer: Down Because of bends."
        )
    reader.press(SLIDER, "ArrowRight")
    assert seen(reader, ".current .feedback") == "Degree 4 is too much."
    assert seen(reader, ".ticked") == "1"


def test_a_number_is_checked_after_the_switch(reader):
    reader.press(".next", "PageDown")
    for typed, said in (("1,000", "Type a number"), ("8,5", "You said 8,5.")):
        reader.run("document.querySelector('.entry input').select()")
        reader.call("Input.insertText", text=typed)
        reader.press(".entry input", "Enter")
        assert said in seen(reader, ".current .given")
    assert seen(reader, ".current .feedback") == ""
    reader.click(".current .switch button + button")
    assert "Sticks. Your prediction was right. The answer: 9" in seen(reader)
    reader.click(".current .switch button")
    assert "Sticks" not in seen(reader)
    reader.press(".next", "PageUp")
    assert "Up or down?" in seen(reader)


def test_show_me_on_a_phone_and_ticks_last_the_visit(reader, written):
    reader.open(written, PHONE)
    reader.click(".place:nth-child(3)")
    before = reader.each(".current .view:not(.off) svg", "e.outerHTML")
    reader.click(".current .show")
    reader.run(
        "new Promise(done => setInterval(() => document.querySelector('.ticked') && done(), 20))"
    )
    assert "It pulls." in seen(reader)
    assert reader.each(".current .view:not(.off) svg", "e.outerHTML") != before
    assert reader.run("document.documentElement.scrollWidth") <= PHONE[0]
    assert seen(reader.open(written, PHONE), ".ticked") == "3"


def assert_is_handout(text):
    for words in ("Up or down?", "How many?", "Raise the degree.", "Drag a point.", "Glossary"):
        assert words in text
    assert len(re.findall(r"\bFit\b", text)) == 3
    assert not re.search("answer|Because|said|Now it is|Sticks|Show me", text)


def test_without_scripts_it_is_a_handout(reader, written):
    assert_is_handout(seen(reader.open(written, scripts=False)))


@pytest.mark.skipif(not which("pdftotext"), reason="pdftotext is not installed")
def test_a_printed_lesson_gives_no_answers(reader):
    reader.click(".current .choice")
    reader.press(SLIDER, "ArrowRight")
    done = subprocess.run(["pdftotext", "-", "-"], input=reader.pdf(), capture_output=True)
    assert_is_handout(done.stdout.decode())


def test_text_stays_text_and_unused_columns_stay_out(reader, written):
    reader.click(".current .skip")
    reader.press(SLIDER, "ArrowRight")
    assert seen(reader).count(MARKUP) == 2 and reader.each("img") == []
    assert len(reader.each(".current .words svg.formula")) == 1
    assert "training error" in reader.each(".current .term")
    assert "secret" not in written.read_text("utf-8")


def test_the_limit_is_for_the_whole_lesson(source, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MAX_LIVE_FRAMES", 12)
    notes = save_handout(read_lesson(source), tmp_path / "thin.html")
    assert re.match(r"Step 1: .* has 4 of the \d+ frames", notes[0])
    assert (tmp_path / "thin.html").read_text("utf-8").count('data-goal="2"') == 1


@pytest.mark.parametrize("count", range(3, 12))
def test_thinning_keeps_the_start_and_the_goal(count):
    values = LiveSlider("x", range(30), 13, goal=14).thinned(count).values
    assert len(values) == count and {13, 14} <= set(values)


def test_a_stored_lesson_needs_the_flag(source, tmp_path, capsys):
    lesson, out = read_lesson(source), tmp_path / "page.html"
    save_project(as_project(lesson), stored := tmp_path / "lesson.regviz")
    save_project(Project(lesson.steps[0].start.settings), plain := tmp_path / "plain.regviz")
    for words, cause in (
        ([plain, "--lesson", "--out", out], "not a lesson"),
        ([stored, "--lesson", "--out", tmp_path / "page.png"], "End --out with .html"),
        ([source, "--degree", "0", "--out", out], "Give only --out"),
        (["--example", "sine", "--lesson", "--out", out], "needs the file of a lesson"),
    ):
        assert main(["export", *map(str, words)]) == 2
        assert cause in capsys.readouterr().err and not out.exists()
    assert main(["export", str(stored), "--out", str(out)]) == 0
    assert "add --lesson" in "".join(capsys.readouterr())
    assert main(["export", str(stored), "--lesson", "--out", str(out)]) == 0
    assert "Step 3 of 3" in out.read_text("utf-8")


@pytest.mark.parametrize(
    ("task", "sliders", "switch"),
    [
        ("try = { noise = 1.0 }", [["noise"]], None),
        ('try = { rule = "min" }', [["degree"]], None),
        ("try = { degree = 4, n = 60 }", [["degree", "n"]], None),
        ('try = { penalty = "lasso", lam = 2 }', [[], ["λ"]], ("penalty", "None", "Lasso")),
        ('try = { page = "residuals" }', [[], []], ("page", "Explore", "Residuals")),
        ("try = { excluded = [3] }", [[], []], None),
        ("", [["degree"]], None),
    ],
)
def test_the_controls_come_from_the_task(tmp_path, task, sliders, switch):
    (path := tmp_path / "one.toml").write_text(
        'format = 2\ntitle = "One"\n[[step]]\nexample = "sine"\ntext = "The degree."\n'
        f'set = {{ degree = 1, penalty = "none" }}\n{task}'
    )
    step = read_lesson(path).steps[0]
    # The editor stores no list of controls.
    for written in (step, replace(step, controls=())):
        controls = plan_controls(written, Workspace())
        assert [sorted(s.label for s in p.sliders) for p in controls.positions] == sliders
        assert controls.switch == switch
        assert all(s.goal in s.values for s in controls.positions[-1].sliders)


def test_a_frame_with_no_fit_keeps_the_words_of_its_step(source, tmp_path, monkeypatch):
    def refuse(settings, _):
        raise RegvizError("Too many bends.")

    monkeypatch.setattr(
        task_controls, "edited", lambda s, c: (edited, refuse)[c["degree"] > 3](s, c)
    )
    notes = save_handout(read_lesson(source), tmp_path / "gaps.html")
    assert "Too many bends." in notes[0]
    assert " is …" in (tmp_path / "gaps.html").read_text("utf-8")
