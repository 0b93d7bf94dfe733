"""The theory pictures hold still while λ moves, and all describe one matrix A."""

import numpy as np
import pytest

from regviz.analysis.theory.geometry import Plane
from regviz.analysis.workspace import Workspace
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.figures.parts.summary import summarize
from regviz.figures.topics import offer_plots
from regviz.workflow.examples import example
from tests.figures.drawn.plane import PAIR, points_of, two_terms
from tests.figures.drawn.plots import Line, Points, figure_of, mark, marks, numbers_in, same, xy
from tests.figures.drawn.reference import CURVE, TABLE, TABLES


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize("name", ["geometry", "penalty-shapes", "descent-geometry", "prior"])
def test_least_squares_and_the_axes_stay_where_they_are(name, penalty):
    weak, strong = (figure_of(name, CURVE.but(penalty=penalty, lam=lam)) for lam in (0.01, 9.0))
    assert weak.box == strong.box
    assert "alone" in weak.remark
    if name == "prior":
        same(xy(weak, Points, label="MLE"), xy(strong, Points, label="MLE"))
        assert xy(weak, Points, label="MAP")[0] != xy(strong, Points, label="MAP")[0]
    else:
        same(xy(weak, Points, "truth"), xy(strong, Points, "truth"))
        one, other = (marks(figure, Line, "train")[0] for figure in (weak, strong))
        np.testing.assert_array_equal((one.x, one.y), (other.x, other.y))


@pytest.mark.parametrize("lam", [0.01, 1.26, 3.0, 9.0])
@pytest.mark.parametrize(("penalty", "label"), [("ridge", "ℓ2"), ("lasso", "ℓ1")])
def test_the_shapes_show_the_solution_that_geometry_shows(penalty, label, lam):
    model = CURVE.but(penalty=penalty, lam=lam)
    geometry, shapes = (figure_of(name, model) for name in ("geometry", "penalty-shapes"))
    same(xy(shapes, Points, label=label), xy(geometry, Points, "fit"))
    assert shapes.box == geometry.box
    assert "example" not in shapes.explanation


def test_the_shapes_say_when_their_limit_is_not_that_of_the_fit():
    assert "only an example" in figure_of("penalty-shapes", TABLES["subset"]).explanation


@pytest.mark.parametrize("penalty", ["none", "ridge", "lasso"])
def test_the_usual_plots_about_the_prior_all_draw(penalty):
    settings = example("sine").changed(penalty=penalty, lam=3.0)
    workspace = Workspace()
    scene = Scene(workspace.fit(settings), Look(), workspace)
    names = offer_plots(settings).usual["prior"]
    assert {describe(name, scene).message for name in names} == {""}


def test_a_subset_of_one_is_the_better_of_the_two_terms():
    model = TABLES["subset"].but(size=1)
    A, y = two_terms(model)
    alone = np.diag(A.T @ y / np.sum(A**2, axis=0))
    best = alone[np.sum((y - alone @ A.T) ** 2, axis=1).argmin()]
    same(points_of(figure_of("geometry", model, **PAIR), Points, "fit"), [best])
    assert figure_of("geometry", TABLES["subset"]).remedy.changes == {"size": 1}


def test_exempt_terms_stay_in_the_model_of_two_terms():
    fit = Workspace().fit(example("sine").changed(degree=5, penalty="ridge", lam=2.0))
    fit = Workspace().fit(fit.settings.changed(unpenalized=("x^2",)))
    small = Workspace().fit(fit.settings.changed(degree=3))
    same(Plane(fit, (0, 1)).solution, small.scaled_coefficients[[0, 2]])


def test_the_first_model_shows_the_odd_powers_of_a_sine_and_a_flat_prior():
    workspace = Workspace()
    fit = workspace.fit(example("sine").changed(degree=3, penalty="none"))
    geometry, prior = (describe(n, Scene(fit, Look(), workspace)) for n in ("geometry", "prior"))
    assert geometry.remark == "the model of x and x³ alone; 1 term left out"
    same(mark(prior, Line, label="prior").y, 1)
    same(xy(prior, Line, label="posterior"), xy(prior, Line, label="likelihood"))
    assert geometry.remedy.changes["penalty"] == prior.remedy.changes["penalty"] == "ridge"


@pytest.mark.parametrize(
    ("changes", "rank"),
    [
        ({}, 9),
        ({"n": 6}, 5),
        ({"n": 6, "intercept": False}, 6),
        ({"penalty": "ridge", "lam": 1.0, "unpenalized": ("x",)}, 9),
    ],
)
def test_every_page_has_the_same_shape_and_rank(changes, rank):
    workspace = Workspace()
    fit = workspace.fit(example("sine").changed(**{"degree": 9, "penalty": "none"} | changes))
    equations, spectrum, design = (
        describe(name, Scene(fit, Look(), workspace))
        for name in ("normal-equations", "spectrum", "design")
    )
    shape = [fit.sample.train_count, 9, rank]
    assert numbers_in(equations.remark)[:3] == numbers_in(spectrum.remark) == shape
    assert numbers_in(design.formula)[-3:] == shape
    assert np.count_nonzero(xy(spectrum, Points)[1]) == rank
    assert {r.name: r.value for r in summarize(fit, None).readings}["rank"] == str(rank)


def test_the_singular_values_are_of_all_the_columns_when_some_are_exempt():
    figure = figure_of("spectrum", TABLES["ridge"], unpenalized=("a",))
    same(xy(figure, Points)[1], np.linalg.svd(TABLE.fit.Z, compute_uv=False))
