"""What the window shows first: the example, or only what it was asked to open."""

import numpy as np
import pytest

from regviz.cli.main import main
from regviz.gui.app import open_window
from regviz.project.format import Project, save_project
from regviz.workflow.examples import example, first_look
from tests.gui.driver import User
from tests.gui.files.test_questions import write_hidden_row


@pytest.fixture
def empty(launch):
    user = User(open_window(None))
    user.settle()
    yield user
    user.leave()


def start(user, path):
    user.window.opening.open_path(path)
    user.settle()


def test_the_plain_command_opens_the_first_look_and_a_named_example_keeps_its_model(monkeypatch):
    shown = []
    monkeypatch.setattr("regviz.cli.main.require_display", lambda: None)
    monkeypatch.setattr("regviz.gui.app.run", lambda settings, *_: shown.append(settings) or 0)
    main([])
    main(["--example", "sine"])
    assert shown == [first_look("sine"), example("sine")]


def test_an_example_says_what_to_try_until_that_has_been_done(user):
    user.menu("Sine + noise")
    assert user.settings == first_look("sine")
    user.enter("degree", 12)
    user.penalty("lasso")
    assert "overfit" in user.window.notices.shown["try"].text
    user.enter("lam", 0.3)
    assert "try" not in user.window.notices.shown


@pytest.mark.parametrize("penalty", ["none", "lasso"])
def test_the_hint_about_ridge_goes_with_ridge(user, tmp_path, penalty):
    path, rows = tmp_path / "wide.csv", np.random.default_rng(1).normal(size=(12, 9))
    np.savetxt(path, rows, delimiter=",", header="a,b,c,d,e,f,g,h,y", comments="")
    user.open(path)
    user.enter("lam", 2)
    hint = user.notice("opened").text
    assert "Drag λ" in hint and "Ridge is on" in hint
    user.penalty(penalty)
    assert "opened" not in user.window.notices.shown


def test_the_hint_about_the_degree_goes_when_a_ready_made_curve_is_chosen(user, tmp_path):
    (path := tmp_path / "a.csv").write_text("x,y\n" + "".join(f"{k},{k % 7}\n" for k in range(30)))
    user.open(path)
    assert "Drag" in user.notice("opened").text
    user.choose("basis", "Exponential decay")
    assert "opened" not in user.window.notices.shown


def test_the_hint_of_an_example_goes_with_its_penalty(user):
    user.menu("Sparse polynomial")
    assert "drop terms" in user.notice("try").text
    user.penalty("ridge")
    assert "try" not in user.window.notices.shown


@pytest.mark.parametrize("is_project", [False, True])
def test_only_the_file_is_shown_and_undo_finds_nothing_before_it(empty, csv, is_project):
    window, path = empty.window, csv
    if is_project:
        save_project(Project(example("penguins")), path := csv.with_suffix(".regviz"))
    assert not window.pages.isVisible() and window.windowTitle() == "regviz[*]"
    start(empty, path)
    assert window.pages.isVisible() and path.name in window.windowTitle()
    assert not window.menus.actions["Undo"].isEnabled() and not window.projects.works.unsaved
    first = empty.settings
    empty.penalty("ridge")
    empty.menu("Undo")
    assert empty.settings == first and not empty.document.can_undo
    empty.assert_picture_is_current()


def test_doses_open_on_a_log_axis_with_nothing_to_save(empty, tmp_path):
    rows = (f"{10.0**k},{100 / (1 + 10.0**-k) + r}\n" for k in range(-3, 4) for r in range(3))
    (path := tmp_path / "a.csv").write_text("dose,response\n" + "".join(rows))
    start(empty, path)
    assert empty.document.look.log_x and not empty.window.projects.works.unsaved


def test_a_file_that_cannot_be_read_leaves_its_reason_and_a_way_on(empty, tmp_path):
    start(empty, tmp_path / "missing.csv")
    page = empty.window.empty_page
    assert "missing.csv" in empty.notice("problem").text
    empty.until(page.example.isVisible, seconds=30)
    empty.click(page.example)
    assert empty.settings == first_look("sine") and not empty.document.can_undo
    assert not page.isVisible() and "problem" not in empty.window.notices.shown


def test_a_file_that_raises_a_question_opens_with_its_answer(empty, tmp_path):
    start(empty, write_hidden_row(tmp_path / "a.xlsx"))
    assert "--" not in empty.notice("problem").text
    empty.click(empty.notice("problem").buttons["Skip them: 5 rows"])
    assert empty.window.pages.isVisible() and not empty.document.can_undo


def test_leaving_a_lesson_that_was_opened_first_shows_no_example(empty):
    empty.menu("Least squares")
    assert empty.window.lesson_strip.isVisible()
    empty.click(empty.window.lesson_strip.leave)
    assert empty.window.empty_page.isVisible() and not empty.window.pages.isVisible()
