"""Principal components against NumPy's SVD."""

import numpy as np
import pytest

import regviz
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.figures.catalog import PLOTS, describe
from regviz.figures.core.scene import Look, Scene
from regviz.figures.parts.summary import caption, summarize
from regviz.model.settings import Data, Settings
from regviz.workflow.examples import example


def rows(n, p):
    rng = np.random.default_rng(p)
    X = rng.standard_normal((n, 3)) @ rng.standard_normal((3, p)) + rng.standard_normal((n, p)) / 4
    y = X @ rng.standard_normal(p) + rng.standard_normal(n)
    return X, y, {f"x{j}": X[:, j] for j in range(p)} | {"y": y}


def components(X, y, k):
    """Return the intercept and the coefficients."""
    U, s, Vt = np.linalg.svd((X - X.mean(0)) / X.std(0), full_matrices=False)
    beta = (y @ U[:, :k] / s[:k]) @ Vt[:k] / X.std(0)
    return y.mean() - X.mean(0) @ beta, beta


def leave_one_out(X, y, k):
    fits = (components(X[kept], y[kept], k) for kept in ~np.eye(len(y), dtype=bool))
    return np.mean([(y[i] - a - X[i] @ beta) ** 2 for i, (a, beta) in enumerate(fits)])


def scene_of(data, **model):
    settings = Settings(Data(as_table(data), "y")).changed(inputs=tuple(data)[:-1], penalty="pcr")
    workspace = Workspace()
    return Scene(workspace.fit(settings.changed(**model)), Look(), workspace)


@pytest.mark.parametrize(("n", "p", "k"), [(20, 6, 0), (20, 6, 2), (20, 6, 6), (12, 30, 4)])
def test_the_fit_and_each_fold_use_their_own_first_directions(n, p, k):
    X, y, data = rows(n, p)
    fit = regviz.fit(data, "y", penalty="pcr", size=k, cv="loo")
    assert fit.coefficients == pytest.approx(components(X, y, k)[1])
    assert (fit.df, fit.size, fit.optimal) == (k, k, True)
    assert fit.cv_mse == pytest.approx(leave_one_out(X, y, k))
    assert fit.std_errors is None


def test_the_size_is_chosen_by_cross_validation():
    X, y, data = rows(20, 8)
    best = np.argmin([leave_one_out(X, y, k) for k in range(9)])
    assert regviz.fit(data, "y", penalty="pcr", cv="loo").size == best > 0


def test_a_size_beyond_the_rank_uses_every_component_and_says_so():
    X, y, data = rows(12, 30)
    fit = regviz.fit(data, "y", penalty="pcr", size=20)
    assert fit.coefficients == pytest.approx(components(X, y, 11)[1]) and fit.df == 11
    assert any("only 11 components" in note for note in fit.notes)


def test_a_cut_between_equal_components_is_warned_of():
    data = {"a": [1, 1, -1, -1], "b": [1, -1, 1, -1], "y": [3.0, 1.0, 0.0, 0.5]}
    warnings = regviz.fit(data, "y", penalty="pcr", size=1).warnings
    assert any("same spread" in warning for warning in warnings)


def test_leverage_and_shrinkage_are_those_of_the_kept_directions():
    X, _, data = rows(20, 6)
    figures = {name: describe(name, scene_of(data, size=2)) for name in ("leverage", "shrinkage")}
    U = np.linalg.svd((X - X.mean(0)) / X.std(0))[0][:, :2]
    (points,) = (mark for mark in figures["leverage"].marks if mark.label == "data")
    assert points.x == pytest.approx(1 / 20 + (U**2).sum(axis=1))
    assert list(figures["shrinkage"].marks[-1].y) == [1, 1, 0, 0, 0, 0]


def test_the_svd_marks_the_kept_directions():
    X, _, data = rows(20, 6)
    figure = describe("svd", scene_of(data, size=2))
    marks = figure.tiles[0].draw(60, 30)
    kept, whole = (
        [m for m in marks if m.ink == ink and hasattr(m, "dash")] for ink in ("fit", "train")
    )
    shares = [
        [np.ptp(a.x) / np.ptp(b.x), np.ptp(a.y) / np.ptp(b.y)]
        for a, b in zip(kept, whole, strict=True)
    ]
    np.testing.assert_allclose(shares, [[1 / 3, 1], [1 / 3, 1 / 3], [1, 1 / 3]])
    assert f"{np.linalg.eigvalsh(np.corrcoef(X.T))[-2:].sum() / 6:.1%}" in figure.explanation
    assert "not marked" in describe("svd", scene_of(data, size=2, unpenalized=("x0",))).remark


@pytest.mark.parametrize("model", [{"size": 2}, {"size": 0}, {"size": 1, "inputs": ()}])
def test_every_plot_is_drawn_or_does_not_apply(model):
    scene = scene_of(rows(14, 4)[2], **model)
    figures = {name: describe(name, scene) for name in PLOTS}
    assert figures["prior"].message and figures["geometry"].message
    if scene.fit.design.names:
        assert figures["path"].x.label == figures["error"].x.label == "components"


def test_the_readouts_and_notes_count_components_and_not_terms():
    fit = Workspace().fit(example("longley").changed(penalty="pcr", lam=None, size=None))
    components = f"{fit.settings.penalization.size} components"
    assert summarize(fit).headline[-1].value == components
    assert components in caption(fit) and components in fit.settings.remarks.notes[0]
