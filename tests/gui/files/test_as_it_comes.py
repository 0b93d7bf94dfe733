"""Stacking, filling and keeping the model, by mouse."""

import numpy as np

from tests.workflow.test_stacking import DOSE, NAMES, WIDE, write


def press(user, topic, label):
    user.click(user.notice(topic).buttons[label])


def test_replicates_are_stacked_and_the_next_file_keeps_the_model(user, tmp_path):
    write(tmp_path / "a.csv", WIDE)
    user.open(tmp_path / "a.csv")
    press(user, "replicates", "Stack them")
    assert (user.settings.data.target, user.fit.design.names) == ("value", ("dose",))
    assert user.fit.sample.train_count == 23 and "replicates" not in user.window.notices.shown
    user.tick("stack", "Y2")
    assert (user.settings.data.stack, user.fit.sample.train_count) == (("Y1", "Y3"), 16)
    user.menu("Undo")
    write(tmp_path / "b.csv", WIDE | {"dose": [*DOSE[:-1], ""]})
    user.open(tmp_path / "b.csv")
    assert (user.settings.data.stack, user.fit.sample.train_count) == (NAMES, 20)
    user.click(user.control("fill"))
    assert user.fit.design.names == ("dose", "dose=(missing)")
    press(user, "opened", "Start afresh")
    assert not (user.settings.data.stack or user.settings.data.fill)


def test_stacking_is_offered_before_ridge_when_replicates_are_the_inputs(user, tmp_path):
    dose, random = np.arange(1.0, 13), np.random.default_rng(1)
    curve = 0.2 * dose + np.maximum(dose - 7, 0)
    replicates = {f"rep{k}": (curve + random.normal(0, 0.2, 12)).round(2) for k in (1, 2, 3)}
    write(tmp_path / "a.csv", {"dose": dose} | replicates)
    user.open(tmp_path / "a.csv")
    assert user.settings.features.inputs == tuple(replicates)
    assert "look like replicates" in user.window.notices.line.text


def test_two_alike_inputs_among_many_get_no_warning(user, tmp_path):
    random = np.random.default_rng(2)
    columns = dict(zip("abcd", random.normal(size=(4, 40)), strict=True))
    columns |= {"Po1": columns["a"] * 2 + random.normal(size=40)}
    columns |= {"Po2": columns["Po1"] + random.normal(0, 0.1, 40)}
    write(tmp_path / "a.csv", columns | {"y": columns["b"] + random.normal(size=40)})
    user.open(tmp_path / "a.csv")
    assert user.window.notices.shown["replicates"].kind == "note"
    assert "repeat each other" in user.window.notices.line.text
    assert user.window.notices.shown["opened"].text.startswith("Predicting “y”")
