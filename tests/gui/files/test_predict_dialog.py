"""The Predict dialog's weight field, and its file of predictions."""

import csv

import pytest

from regviz.gui.dialogs.predict_dialog import PredictDialog


def test_the_weight_of_the_new_row_is_optional(user, tmp_path):
    (tmp_path / "w.csv").write_text("x,w,y\n1,2,2\n2,3,5\n3,4.5,5\n4,7,9\n5,10,9\n")
    user.open(tmp_path / "w.csv")
    user.window.document.edit(weights="w", weights_are="precisions", basis="linear", penalty="none")
    user.settle()
    user.menu("Predict")
    dialog = user.window.findChild(PredictDialog)
    user.enter(dialog.fields["x"], 2)
    by_nearby = dialog.details.text()
    assert "weight of the rows nearby" in by_nearby
    user.enter(dialog.fields["w"], 3)
    assert dialog.details.text().splitlines()[:2] == by_nearby.splitlines()[:2]
    user.enter(dialog.fields["w"], 30)
    assert dialog.details.text().splitlines()[1] != by_nearby.splitlines()[1]


def test_a_file_is_carried_and_read_as_the_training_file_was(user, tmp_path):
    (tmp_path / "a.csv").write_text("d,y\n01/01/2020,0\n25/03/2020,84\n31/12/2020,365\n")
    (tmp_path / "new.csv").write_text("zip,d\n00501,01/02/2020\n")
    user.open(tmp_path / "a.csv")
    user.window.document.edit(basis="linear", penalty="none")
    user.settle()
    user.menu("Predict")
    user.click(user.window.findChild(PredictDialog).from_file)
    user.pick_file(tmp_path / "new.csv")
    user.pick_file(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8").startswith("\ufeff")
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["zip"], row["d"]) == ("00501", "01/02/2020")
    assert float(row["prediction"]) == pytest.approx(31)


def test_the_dialog_follows_a_file_that_arrives_while_it_is_open(user, tmp_path):
    (tmp_path / "a.csv").write_text("dose,y\n1,2\n2,4\n3,6\n4,8\n")
    user.menu("Open")
    user.pick_file(tmp_path / "a.csv", wait=False)
    user.menu("Predict")
    [dialog] = [d for d in user.window.findChildren(PredictDialog) if d.isVisible()]
    user.enter(dialog.fields["dose"], 2.5)
    assert dialog.answer.text() == "y = 5"
