import io
import sys

import pytest

from regviz import __version__
from regviz.cli import main as command
from regviz.cli import windowed


@pytest.fixture
def start(monkeypatch):
    """Give a function that starts regviz with no console, and returns its status and its boxes."""

    def run(*words, stdout=None, stderr=None):
        boxes = []
        with monkeypatch.context() as patch:
            patch.setattr(
                windowed, "show_message", lambda *a, is_error: boxes.append((*a, is_error))
            )
            patch.setattr(sys, "stdout", stdout)
            patch.setattr(sys, "stderr", stderr)
            return windowed.main(words), boxes

    return run


def test_a_refusal_is_shown_in_a_box(start):
    status, [(text, is_error)] = start("--example", "nonesuch")
    assert status == 2 and is_error
    assert text.startswith("regviz: ") and "nonesuch" in text


def test_what_was_asked_for_is_shown_in_a_box(start):
    assert start("--version") == (0, [(f"regviz {__version__}", False)])


def test_a_library_that_cannot_be_loaded_is_named(start, monkeypatch):
    monkeypatch.setitem(sys.modules, "regviz.gui.app", None)
    status, [(text, is_error)] = start()
    assert status == 1 and is_error
    assert text.splitlines()[-1].startswith("ModuleNotFoundError: import of regviz.gui.app")


def test_a_long_message_keeps_its_end(start, monkeypatch):
    def fail(arguments):
        raise RuntimeError("\n".join(map(str, range(100))))

    monkeypatch.setattr(command, "open_window", fail)
    _, [(text, _)] = start()
    assert text.splitlines() == ["…", *map(str, range(70, 100))]


def test_a_window_that_closes_normally_leaves_no_box(start, monkeypatch):
    def open_window(arguments):
        sys.stderr.write("A library's warning\n")
        return 0

    monkeypatch.setattr(command, "open_window", open_window)
    assert start() == (0, [])


def test_a_child_with_pipes_writes_to_them_and_never_waits_on_a_box(start):
    output, errors = io.StringIO(), io.StringIO()
    assert start("--version", stdout=output, stderr=errors) == (0, [])
    assert start("--nonesuch", stdout=output, stderr=errors) == (2, [])
    assert __version__ in output.getvalue() and "--nonesuch" in errors.getvalue()
