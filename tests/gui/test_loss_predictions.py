"""The Predict dialog under losses with a link."""

import pytest

from regviz.gui.dialogs.predict_dialog import PredictDialog


@pytest.fixture
def visits(user, tmp_path):
    """Group b has 30 events in 20 years, and 5 of its 10 rows are sick."""
    rows = [f"{'ab'[k % 2]},2,{1 + 2 * (k % 2)},{'yes' if k % 4 < 2 else 'no'}" for k in range(20)]
    (path := tmp_path / "visits.csv").write_text("\n".join(["g,years,events,sick", *rows]))
    user.open(path)
    return user


def ask(user, **changes):
    user.document.edit(inputs=("g",), by=None, **changes)
    user.settle()
    user.menu("Predict")
    dialog = user.window.findChild(PredictDialog)
    user.choose(dialog.levels["g"], "b")
    return dialog


def test_a_count_is_for_the_typed_exposure(visits):
    dialog = ask(visits, target="events", loss="poisson", exposure="years")
    assert dialog.answer.text() == "events = 1.5"
    assert "an exposure of 1" in dialog.details.text()
    visits.enter(dialog.fields["years"], 10)
    assert dialog.answer.text() == "events = 15"
    assert "95% prediction interval" in dialog.details.text()


def test_a_probability_names_its_event_and_has_no_prediction_interval(visits):
    dialog = ask(visits, target="sick", loss="logistic")
    assert dialog.answer.text() == "probability of sick = yes: 0.5"
    assert "95% prediction interval" not in dialog.details.text()
