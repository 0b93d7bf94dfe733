import numpy as np
from PySide6.QtCore import QPoint

from regviz.data.frames import as_table
from regviz.project.migration import format_1_start


def test_the_lists_draw_only_the_columns_in_sight(launch):
    rng = np.random.default_rng(0)
    columns = {f"c{j}": rng.normal(size=20) for j in range(300)}
    user = launch(format_1_start(as_table(columns)).changed(inputs=("c0",)))
    thumbnails = user.window.sidebar.data.columns.thumbnails
    assert not thumbnails["inputs"].shown

    user.control("inputs").menu().popup(QPoint())
    user.until(lambda: "c1" in thumbnails["inputs"].shown)
    user.control("inputs").menu().close()
    drawn = thumbnails["inputs"].shown["c1"]
    np.testing.assert_allclose(np.corrcoef(drawn.x, columns["c1"])[0, 1], 1)
    np.testing.assert_allclose(np.corrcoef(drawn.y, columns["c299"])[0, 1], 1)
    assert len(thumbnails["inputs"].shown) < 30

    user.control("target").showPopup()
    user.until(lambda: "c299" in thumbnails["target"].shown)
    user.control("target").hidePopup()
    counts, _ = np.histogram(columns["c299"], 16)
    np.testing.assert_allclose(thumbnails["target"].shown["c299"].y, counts / counts.max())

    user.choose("target", "c5")
    assert not thumbnails["inputs"].shown


def test_each_penalty_has_its_own_lambda(user):
    user.enter("lam", 123)
    user.penalty("lasso")
    chosen = user.fit.lam
    user.click(user.window.sidebar.choosing.buttons["1se"])
    assert user.fit.lam == chosen != 123
    user.enter("lam", 0.5)
    user.penalty("ridge")
    assert user.fit.lam == 123
    user.penalty("none")
    user.penalty("lasso")
    assert user.fit.lam == 0.5
