"""Where each fit reads the rows, dimmed pictures stand in during a drag, and exact ones follow."""

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings


def outliers(rows):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, rows)
    table = as_table({"x": x, "y": np.sin(6 * x) + 0.2 * rng.standard_t(3, rows)})
    settings = Settings(Data(table, "y", loss="huber", threshold=0.3))
    return settings.changed(inputs=("x",), basis="poly", degree=4, penalty="lasso", lam=rows / 100)


def start(user, settings):
    user.document.open(settings)
    user.settle()
    return user.scheduler.frame


def drag(user, **changes):
    user.document.set_dragging(True)
    user.document.edit(**changes)
    user.settle()
    return user.scheduler.frame


def let_go(user):
    user.document.set_dragging(False)
    user.settle()
    return user.scheduler.frame


def test_the_path_stays_dimmed_through_a_drag_of_delta_and_then_follows(user):
    before = start(user, outliers(60))
    assert not any(figure.awaiting for figure in before.figures.values())
    for threshold in (0.1, 0.3, 0.05):
        frame = drag(user, threshold=threshold)
        assert frame.fit.settings.data.threshold == threshold and frame.summary.optimal
        assert not frame.figures["fit"].awaiting
        for name in ("path", "error"):
            old, new = before.figures[name].marks, frame.figures[name].marks
            assert frame.figures[name].awaiting and len(new) == len(old)
            assert sum(m.opacity for m in new) < sum(m.opacity for m in old)
    after = let_go(user)
    assert not any(figure.awaiting or figure.message for figure in after.figures.values())


def test_a_drag_of_lambda_keeps_the_path_bright(user):
    start(user, outliers(60))
    assert not any(figure.awaiting for figure in drag(user, lam=2.0).figures.values())


def test_a_drag_on_many_rows_shows_a_sample_that_is_never_taken_for_the_fit(user):
    settings = outliers(12_000)
    start(user, settings)
    frame = drag(user, lam=600.0)
    assert "a sample of 1,000 rows" in frame.figures["fit"].remark
    assert all(figure.awaiting for figure in frame.figures.values())
    assert not frame.summary.optimal
    (marker,) = (m for m in frame.figures["path"].marks if getattr(m, "handle", False))
    assert marker.position == pytest.approx(np.log10(600))
    assert user.settings.penalization.lam == 600 and user.settings.data == settings.data
    exact = Workspace().fit(user.settings).scaled_coefficients
    np.testing.assert_allclose(user.scheduler.scene()().fit.scaled_coefficients, exact, atol=1e-9)
    rough = frame.thinning.fit(user.settings).scaled_coefficients
    np.testing.assert_allclose(rough, exact, atol=0.1)
    after = let_go(user)
    assert after.summary.optimal and after.fit.sample.train_count == 12_000
    assert not any(figure.awaiting for figure in after.figures.values())
    np.testing.assert_allclose(after.fit.scaled_coefficients, exact, atol=1e-9)
