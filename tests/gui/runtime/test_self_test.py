import os
import sys

import pytest
from PySide6.QtWidgets import QApplication

from regviz.cli.main import main
from regviz.export.pictures import rendering
from regviz.gui import self_test
from regviz.model.fits.fit import FittedModel


@pytest.fixture
def run(qapp, capsys, tmp_path, monkeypatch):
    """Returns the exit status and the lines, having checked that nothing was left behind."""
    home = tmp_path / "home"
    monkeypatch.setenv("REGVIZ_HOME", str(home))

    def start():
        hook, status = sys.excepthook, main(["--self-test"])
        assert os.environ["REGVIZ_HOME"] == str(home)
        assert not home.exists()
        assert sys.excepthook is hook
        assert not [w for w in QApplication.topLevelWidgets() if w.isVisible()]
        return status, capsys.readouterr().out.splitlines()

    return start


def test_a_sound_installation_passes_every_step(run):
    status, lines = run()
    assert status == 0, lines
    passed = {line.removeprefix("ok").split(":")[0].strip() for line in lines}
    assert passed >= {"window", "CSV", "workbook", "lasso", "PNG", "SVG", "PDF"}


def test_a_workbook_that_does_not_open_fails(run, monkeypatch):
    monkeypatch.setattr(self_test, "_write_workbook", lambda path, _: path.write_bytes(b"PK\3\4"))
    status, lines = run()
    assert status == 1
    assert lines[-1].startswith("FAILED  workbook")


def test_wrong_coefficients_fail_even_if_the_fit_calls_itself_optimal(run, monkeypatch):
    monkeypatch.setattr(FittedModel, "optimal", True)
    monkeypatch.setattr(
        FittedModel, "scaled_coefficients", property(lambda f: f.solution.scaled[0] * 1.01)
    )
    status, lines = run()
    assert status == 1
    assert lines[-1].startswith("FAILED  lasso")


def test_a_missing_back_end_fails_and_is_named(run, monkeypatch):
    def render(*_):
        raise ModuleNotFoundError("backend_agg")

    monkeypatch.setattr(rendering, "render", render)
    status, lines = run()
    assert status == 1
    assert lines[-1].startswith("FAILED  PNG")
    assert "backend_agg" in lines[-1]
