"""Plots are checked against the fit that they are drawn from, and on the most awkward data."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from regviz.analysis.resampling import bias_variance, learning, refits
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.export.pictures.paper import PAGE
from regviz.figures.catalog import PLOTS, describe
from regviz.figures.core.description import Box, Image, Points
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.theme import LIGHT
from regviz.figures.layout.marks import shapes_of
from regviz.figures.layout.shapes import Surface
from regviz.figures.parts.summary import caption, summarize
from regviz.model.settings import RowSet
from regviz.project.migration import format_1_start
from regviz.workflow.examples import EXAMPLES, example


def scene_of(settings, **look):
    workspace = Workspace()
    return Scene(workspace.fit(settings), Look(**look), workspace)


def marked(figure, label):
    return next(mark for mark in figure.marks if mark.label == label)


def test_the_curve_is_the_fit_and_its_terms_add_up_to_it():
    scene = scene_of(example("sine").changed(penalty="lasso", lam=0.1), overlay="terms")
    figure, fit = describe("fit", scene), scene.fit
    curve, terms = marked(figure, "fit"), marked(figure, "weighted terms")
    np.testing.assert_allclose(curve.y, fit.predict({"x": curve.x}, len(curve.x)), atol=1e-12)
    starts = terms.y[terms.x == curve.x[0]]
    base = fit.predict({"x": np.array([0.5])}, 1)[0]
    assert len(starts) == fit.nonzero
    assert base + (starts - base).sum() == pytest.approx(curve.y[0])


@pytest.mark.parametrize("original", [False, True])
@pytest.mark.parametrize("basis", ["poly", "legendre"])
def test_without_noise_the_stems_meet_the_true_values(basis, original):
    settings = example("sparse-polynomial").changed(noise=0.0, penalty="none", basis=basis)
    figure = describe("coefficients", scene_of(settings, original_units=original))
    truth, fitted = marked(figure, "truth"), marked(figure, "fitted")
    np.testing.assert_allclose(np.interp(truth.x, fitted.x, fitted.y), truth.y, atol=1e-9)


def test_zeros_are_hollow():
    scene = scene_of(example("sparse-recovery"))
    zeros = marked(describe("coefficients", scene), "zero")
    assert zeros.shape == "ring"
    np.testing.assert_array_equal(zeros.terms, np.flatnonzero(scene.fit.scaled_coefficients == 0))


def test_only_the_axis_of_the_stems_depends_on_lambda():
    first, second = (scene_of(example("sine").changed(lam=lam)) for lam in (0.0, 30.0))
    for name in ("fit", "path", "error"):
        assert describe(name, first).box == describe(name, second).box


def test_many_rows_are_a_density_until_zoomed_in():
    settings = example("sine").changed(n=30_000)
    assert any(isinstance(mark, Image) for mark in describe("fit", scene_of(settings)).marks)
    box = Box(0.2, 0.21, -5, 5)
    scene = scene_of(settings, zooms=(("fit", box),))
    figure, x = describe("fit", scene), scene.fit.sample.table["x"].values[:30_000]
    inside = np.flatnonzero((x >= 0.2) & (x <= 0.21))
    np.testing.assert_array_equal(
        next(m for m in figure.marks if isinstance(m, Points)).rows, inside
    )
    np.testing.assert_array_equal(figure.rows_in(box), inside)


AWKWARD = {
    "one row": {"x": [1.0], "y": [2.0]},
    "two equal points": {"x": [1.0, 1.0], "y": [2.0, 2.0]},
    "exact line": {"x": [1.0, 2, 3, 4, 5, 6], "y": [3.0, 5, 7, 9, 11, 13]},
    "constant input": {"x": [7.0] * 4, "y": [1.0, 4, 2, 3]},
    "all zero": {"x": [0.0] * 3, "y": [0.0] * 3},
    "extreme": {"x": [1e-90, 3e-90, 4e-90, 9e-90], "y": [1e90, -2e90, 5e90, 0]},
    "two inputs": {"x": [1.0, 2, 3], "z": [2.0, 1, 2], "y": [1.0, 0, 5]},
    "category only": {"g": ["a", "b", "a", "b"], "y": [1.0, 2, 3, 5]},
    "no input": {"y": [1.0, 2, 4]},
}


@pytest.mark.parametrize(
    ("data", "penalty"),
    [
        *itertools.product([*AWKWARD, "sine", "sparse-recovery"], ["none", "lasso"]),
        *itertools.product(
            ["two equal points", "two inputs", "sparse-recovery"],
            ["ridge", "elastic-net", "subset"],
        ),
    ],
)
def test_every_plot_draws_or_says_why_not(data, penalty, monkeypatch):
    monkeypatch.setattr(refits, "REPEATS", refits.FEWEST_FOR_INTERVALS)
    monkeypatch.setattr(bias_variance, "REPEATS", 5)
    monkeypatch.setattr(bias_variance, "_SWEEP_REPEATS", 5)
    monkeypatch.setattr(learning, "DRAWS", 1)
    settings = (
        example(data).changed(n=12, p=8, k=2)
        if data in EXAMPLES
        else format_1_start(as_table(AWKWARD[data]))
    )
    if data == "sparse-recovery":
        settings = settings.changed(inputs=settings.features.inputs[:8])
    scene = scene_of(settings.changed(penalty=penalty, degree=3))
    assert summarize(scene.fit).optimal
    for name in PLOTS:
        figure = describe(name, scene)
        assert bool(figure.message) != bool(figure.marks or figure.table or figure.tiles), name
        for axis in (figure.x, figure.y):
            assert -np.inf < axis.low < axis.high < np.inf, name
            assert axis.ticks(axis.low, axis.high, 40, True).marks, name


@pytest.mark.parametrize(
    ("name", "data", "n", "seed", "noise", "count", "width", "changes"),
    [
        ("bias-variance", "two-inputs", 2, 47, 0.0, 1, 0.001, {"penalty": "ridge", "lam": 0.0}),
        ("null-curve", "two-inputs", 3, 64, 0.3, 12, 0.003, {}),
        ("descent", "sine", 5, 39, 0.0, 2, 0.005, {"standardize": False, "intercept": False}),
        ("fan", "sine", 8, 6, 0.3, 5, 0.005, {"standardize": False, "intercept": False}),
        ("prior", "sine", 3, 75, 5.0, 12, 0.001, {"standardize": False, "penalty": "ridge"}),
    ],
)
def test_gaussians_that_all_but_miss_the_points_overflow_nothing(
    name, data, n, seed, noise, count, width, changes
):
    settings = example(data).changed(n=n, seed=seed, noise=noise, penalty="none", lam=1e-9)
    scene = scene_of(settings.changed(basis="rbf", count=count, width=width, **changes))
    figure = describe(name, scene)
    assert figure.message or np.isfinite(figure.box).all()


def test_the_correlation_matrix_reads_from_the_top_with_its_numbers_in_place():
    scene = scene_of(example("sine").changed(degree=3))
    figure = describe("correlation", scene)
    t = 2 * scene.fit.sample.columns["x"].values[scene.fit.sample.training] - 1
    expected = np.corrcoef([t, t**2, t**3])
    names = {tick.position: tick.text for tick in figure.y.ticks(*figure.box[2:], 30, False).marks}
    assert [names[at] for at in sorted(names, reverse=True)] == list(scene.fit.design.labels)
    surface = Surface(figure.box, 300, 300, LIGHT)
    cells = [
        line for words in shapes_of(figure.marks[0], surface, PAGE)[1:] for line in words.lines
    ]
    assert len(cells) == 9
    assert len(shapes_of(figure.marks[0], Surface(figure.box, 40, 40, LIGHT), PAGE)) == 1
    for text, *pixel in cells:
        x, y = surface.place_of(*pixel)
        row, column = round(figure.y.values(np.array(y)).item()) - 1, round(x) - 1
        assert float(text.replace("−", "-")) == pytest.approx(expected[row, column], abs=0.005)


def test_an_excluded_row_is_crossed_out_with_several_inputs_too():
    scene = scene_of(example("sparse-recovery").changed(excluded=RowSet(np.array([3]))))
    tiles = describe("fit", replace(scene, look=Look(fit_view="effects"))).tiles
    assert marked(tiles[0], "excluded").rows.tolist() == [3]
    cross = marked(describe("fit", replace(scene, look=Look(fit_view="observed"))), "excluded")
    assert (cross.rows.tolist(), cross.x[0]) == ([3], scene.fit.sample.target.values[3])
    assert "1 excluded" in caption(scene.fit)


def test_a_walk_in_the_null_space_plainly_moves_the_curve_in_view():
    for seed in (17, 35):
        settings = example("sine").changed(n=6, seed=seed, penalty="none")
        figure = describe("null-curve", scene_of(settings, walk=-1.0))
        start, walked = marked(figure, "minimum norm"), marked(figure, "β + t·v")
        moves = np.abs(np.interp(start.x, walked.x, walked.y) - start.y)
        assert moves[figure.box.contains(start.x, start.y)].max() > 0.1 * (
            figure.y.high - figure.y.low
        )
        assert "+ −" not in figure.formula


@pytest.mark.parametrize(("name", "unproven"), [("sine", False), ("two-inputs", True)])
def test_a_sweep_says_when_its_larger_subsets_are_unproven(name, unproven):
    settings = example(name).changed(
        basis="poly", degree=2, penalty="subset", size=1, cv=2, against="basis"
    )
    assert ("unproven" in describe("error", scene_of(settings)).remark) == unproven


def test_words_about_a_model_name_its_period_and_leave_out_quotation_marks():
    data = as_table({"the year": np.arange(9.0), "y": np.arange(9.0) ** 2})
    cycle = {"basis": "fourier", "count": 1, "period": 4.0, "terms": ('"the year"^2',)}
    fit = scene_of(format_1_start(data).changed(**cycle)).fit
    assert "period 4" in caption(fit) and fit.design.labels[-1] == "the year^2"
    assert "No terms" in caption(scene_of(format_1_start(data).changed(inputs=())).fit)


@pytest.mark.parametrize(("period", "behind"), [(100.0, False), (1.0, True)])
def test_a_curve_that_would_paint_over_the_data_goes_behind_them(period, behind):
    t = np.linspace(0, 100, 1201)
    settings = format_1_start(as_table({"t": t, "y": np.sin(2 * np.pi * t / period)}))
    figure = describe("fit", scene_of(settings.changed(basis="fourier", count=1, period=period)))
    labels = [mark.label for mark in figure.marks]
    assert (labels.index("fit") < labels.index("data")) == behind


def test_words_about_a_model_give_its_typed_terms_unless_they_are_long():
    typed = example("sine").changed(degree=0, terms=("sin(6*x)", "exp(x)"), penalty="none")
    assert "Least squares. sin(6*x) + exp(x). " in caption(scene_of(typed).fit)
    many = typed.changed(degree=1, terms=tuple(f"sin({k}*x)" for k in range(1, 9)))
    assert "Polynomial, degree 1 + 8 typed terms" in caption(scene_of(many).fit)
