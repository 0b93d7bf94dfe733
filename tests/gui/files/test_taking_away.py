"""Exports, predictions and projects, through the real window."""

import subprocess
import sys
import textwrap

import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox, QTextBrowser

import regviz
from regviz.figures.core.description import Box
from regviz.gui import app
from regviz.gui.app import Faults
from regviz.gui.dialogs.export_dialog import AnimationDialog, ExportDialog
from regviz.gui.dialogs.predict_dialog import PredictDialog
from regviz.gui.dialogs.translator_dialog import TranslatorDialog
from regviz.project.format import load_project
from regviz.workflow.examples import example
from tests.gui.driver import User


def plot_action(user, plot, text):
    view = user.window.pages.board.views[plot]
    view.chosen.emit()
    next(action for action in view.menu.actions() if action.text() == text).trigger()
    user.settle()


def test_a_plot_is_exported_at_its_exact_size_zoom_and_wording(user, tmp_path):
    user.document.set_look(zooms=(("fit", Box(0.5, 0.56, -1, 1)),))
    for suffix in ("png", "svg"):
        plot_action(user, "fit", "Export This Plot…")
        dialog = next(d for d in user.window.findChildren(ExportDialog) if d.isVisible())
        user.choose(dialog.preset, "Journal column")
        user.choose(dialog.unit, "inches")
        dialog.numbers["width"].setValue(3)
        if suffix == "png":
            QTest.keyClicks(dialog.editor.texts["title"], "$5 <b>")
        assert dialog.caption.isChecked() == (suffix == "svg")
        dialog.caption.setChecked(True)
        user.settle()
        assert not dialog.preview.image.isNull()
        user.click(dialog.save)
        user.pick_file(tmp_path / f"fit.{suffix}")
    with Image.open(tmp_path / "fit.png") as picture:
        assert picture.width == 1800
    svg = (tmp_path / "fit.svg").read_text("utf-8")
    assert all(text in svg for text in ("$5 &lt;b&gt;", ">0.52<", "Ridge, λ = 0.03"))


def test_a_plot_to_export_is_ticked_by_its_box_or_its_name(user):
    plot_action(user, "fit", "Export This Plot…")
    plots = user.window.findChild(ExportDialog).plots
    y, box, name = plots.visualItemRect(plots.item(1)).center().y(), 10, 60
    for x, ticked in ((box, True), (box, False), (name, True), (name, True), (box, False)):
        user.click(plots.viewport(), QPoint(x, y))
        assert (plots.item(1).checkState() == Qt.Checked) == ticked


def test_the_clipboard_takes_pictures_tables_equations_and_code(user):
    plot_action(user, "path", "Copy as a Picture")
    assert QApplication.clipboard().image().width() > 500
    for action, words in (
        ("Copy as Markdown", "|"),
        ("Copy as Text", "y ="),
        ("Copy as Python", "import numpy"),
        ("Copy as R", "<-"),
    ):
        user.menu(action)
        assert words in QApplication.clipboard().text()


def test_numbers_sweeps_and_reports_are_written(launch, tmp_path):
    user = launch(example("sine").changed(degree=3, penalty="subset", size=2))
    user.window.pages.arrange(("fit",))
    plot_action(user, "fit", "Export Its Numbers…")
    user.pick_file(tmp_path / "fit.csv")
    assert repr(float(user.mark("fit", "data").y[0])) in (tmp_path / "fit.csv").read_text("utf-8")
    user.menu("Export a Penalty Sweep")
    user.click(user.window.findChild(AnimationDialog).save)
    user.pick_file(tmp_path / "sweep.gif")
    with Image.open(tmp_path / "sweep.gif") as animation:
        assert animation.n_frames == 4
    user.menu("Export a Report")
    user.pick_file(tmp_path / "report.html")
    assert "Best subset" in (tmp_path / "report.html").read_text("utf-8")


def test_a_cancelled_sweep_leaves_no_file(user, tmp_path):
    user.menu("Export a Degree Sweep")
    user.click(user.window.findChild(AnimationDialog).save)
    user.pick_file(tmp_path / "sweep.gif", wait=False)
    user.until(user.window.strip.cancel.isVisible)
    user.click(user.window.strip.cancel)
    assert not list(tmp_path.glob("*sweep*"))


def test_typed_values_and_files_are_predicted(user, csv, tmp_path):
    user.open(csv)
    user.menu("Predict")
    dialog = user.window.findChild(PredictDialog)
    user.enter(dialog.fields["time"], 100)
    user.enter(dialog.fields["group"], "c")
    assert "“c”" in dialog.details.text()
    user.enter(dialog.fields["group"], "b")
    assert float(dialog.answer.text().split()[2].replace("−", "-")) == pytest.approx(
        user.fit.original @ [1, 100, 1]
    )
    assert "extrapolat" in dialog.details.text()
    assert dialog.details.height() >= dialog.details.heightForWidth(dialog.details.width())
    user.click(dialog.from_file)
    user.pick_file(csv)
    user.pick_file(tmp_path / "out.csv")
    assert len((tmp_path / "out.csv").read_text("utf-8").splitlines()) == 41
    assert user.warnings and "out.csv" in user.window.notices.line.text


def test_the_smallest_predict_dialog_keeps_its_first_fields_whole(user):
    user.menu("State crime")
    user.menu("Predict")
    dialog = user.window.findChild(PredictDialog)
    dialog.resize(dialog.width(), 1)
    user.settle()
    first = list(dialog.fields.values())[:3]
    assert [f.visibleRegion().boundingRect() == f.rect() for f in first] == [True] * 3


def test_another_tools_penalty_can_be_typed_in(user):
    user.menu("λ in Other Tools")
    user.enter(user.window.findChild(TranslatorDialog).calls["scikit-learn"], "Lasso(alpha=0.01)")
    assert (user.fit.path.penalization.penalty, user.fit.lam) == ("lasso", pytest.approx(0.6))


def test_closing_asks_and_the_saved_project_reopens_the_same(launch, csv, tmp_path):
    first, path = launch(), tmp_path / "work.regviz"
    first.open(csv)
    assert not first.window.isWindowModified()
    first.penalty("lasso")
    first.menu("Pin This Fit")
    first.show("residuals")
    assert not first.window.close()
    first.click(first.window.findChild(QMessageBox).button(QMessageBox.Save))
    first.pick_file(path, wait=False)
    first.until(lambda: not first.window.isVisible())
    csv.unlink()
    second = launch()
    second.open(path)
    assert (second.fit.original == first.fit.original).all()
    assert (second.window.pages.topic, len(second.settings.pins)) == ("residuals", 1)
    assert not second.window.isWindowModified()
    second.enter("lam", 7)
    second.window.menus.actions["Save Project"].trigger()
    # Closing in the middle of a save waits for it.
    assert not second.window.close()
    second.until(lambda: not second.window.isVisible())
    assert load_project(path).settings.penalization.lam == 7


JOBS = {
    "resampling": "user.window.pages.show_topic('variance')",
    "searching": "user.document.edit(degree=40, penalty='subset', size=12)",
    "reading": "user.window.opening.load(None, threading.Event().wait)",
    "exporting": "user.menu('Export a Degree Sweep'); "
    "user.click(application.activeModalWidget().save); user.pick_file(sys.argv[1], wait=False)",
}


@pytest.mark.parametrize("job", JOBS)
def test_work_is_offered_back_after_a_kill_during_a_job(launch, tmp_path, job):
    script = f"""
        import sys, threading
        from regviz.workflow.examples import example
        from regviz.gui import app
        from tests.gui.driver import User
        application = app.application()
        user = User(app.open_window(example("sine")))
        user.settle()
        user.enter("noise", 0.77)
        user.autosave()
        {JOBS[job]}
        user.until(user.window.engine.tasks)
        print("busy", flush=True)
        application.exec()
    """
    command = [sys.executable, "-c", textwrap.dedent(script), tmp_path / "sweep.gif"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "busy\n"
            if job == "resampling":
                assert "recovery" not in launch().window.notices.shown
        finally:
            child.kill()
    user = launch()
    user.click(user.notice("recovery").buttons["Restore"])
    assert user.settings.value("noise") == 0.77
    assert user.window.isWindowModified()
    assert not (tmp_path / "sweep.gif").exists()


def test_a_fault_in_one_plot_is_logged_and_the_work_survives(user, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", Faults(user.window.notices, tmp_path / "log.txt"))
    monkeypatch.setattr("regviz.figures.explore.path_plot.trace_of", lambda scene: 1 / 0)
    user.enter("degree", 4)
    user.click(user.notice("fault").buttons["Copy details"])
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert len(user.mark("coefficients", "fitted").x) == 4
    user.until(
        lambda: (
            (tmp_path / "log.txt").exists()
            and "ZeroDiv" in (tmp_path / "log.txt").read_text("utf-8")
        )
    )


def test_a_project_reads_its_file_again_only_when_asked(user, csv, tmp_path):
    user.open(csv)
    user.menu("Save Project")
    user.pick_file(tmp_path / "work.regviz")
    user.open(tmp_path / "work.regviz")
    csv.write_text(csv.read_text() + "40,a,401\n")
    assert user.settings.provenance is None and user.fit.sample.table.rows == 40
    user.menu("Reload")
    assert user.fit.sample.table.rows == 41
    assert user.window.windowTitle().startswith("work.regviz") and user.window.isWindowModified()


def test_help_works_offline(user):
    user.menu("Using regviz")
    assert "Shift" in user.window.findChild(QTextBrowser).toPlainText()


def test_explore_inside_an_application_returns_at_once(launch):
    regviz.explore({"x": [1, 2, 3, 4], "y": [1, 4, 9, 16]}, y="y", basis="poly", degree=2)
    user = User(app._open_windows[-1])
    user.settle()
    assert user.fit.original == pytest.approx([0, 0, 1], abs=1e-12)
    assert user.window.close()


def test_explore_from_a_script_waits_for_each_window(launch):
    script = """
        import gc, regviz
        from regviz.gui import app
        plain = app.open_window
        def closing(settings):
            window = plain(settings)
            window.scheduler.arrived.connect(lambda: (print("shown"), window.close()))
            return window
        app.open_window = closing
        for _ in range(2):
            regviz.explore()
            print("back", gc.isenabled())
    """
    output = subprocess.check_output(
        [sys.executable, "-c", textwrap.dedent(script)], text=True, timeout=120
    )
    assert output.splitlines() == ["shown", "back True"] * 2
