"""Overfitting in one drag, and sparsity in one click and one drag, by mouse on any data."""

from pathlib import Path

import numpy as np
import pytest

from regviz.figures.core.description import Labels, Line
from regviz.workflow.examples import example, first_look

CLASSIC = Path(__file__).parents[3] / "shared" / "data" / "classic"


def opened(launch, name):
    user = launch(first_look("sine"))
    if name:
        if not (CLASSIC / name).exists():
            pytest.skip("needs the public data sets")
        user.open(CLASSIC / name)
    return user


def error_axis(user):
    return user.canvas("error").figure.x.label


def errors(user):
    """The training error, and the cross-validated error that is drawn at the marker."""
    figure = user.canvas("error").figure
    cv = next(m for m in figure.marks if isinstance(m, Line) and m.ink == "cv")
    (marker,) = (m for m in figure.marks if getattr(m, "handle", False))
    return user.fit.train_error, 10 ** cv.y[np.abs(cv.x - marker.position).argmin()]


def drag_to(user, field, end):
    groove = user.control(field).groove
    start = (groove.value() - groove.minimum()) / (groove.maximum() - groove.minimum())
    user.slide(field, start, end)


def kept(user):
    return np.flatnonzero(user.fit.scaled_coefficients)


@pytest.mark.parametrize(
    ("name", "field", "end", "label"),
    [
        (None, "degree", 0.85, "degree"),
        ("mcycle.csv", "count", 1.0, "knots"),
        ("Auto.csv", "degree", 1.0, "degree"),
        ("gasoline.csv", "lam", 0.05, "λ"),
    ],
)
def test_one_drag_overfits_and_one_click_and_one_drag_make_it_sparse(
    launch, name, field, end, label
):
    user = opened(launch, name)
    assert error_axis(user) == label
    train, cv = errors(user)
    drag_to(user, field, end)
    assert errors(user)[0] < 0.9 * train
    assert errors(user)[1] > 1.2 * cv

    user.penalty("lasso")
    at_one_se = len(kept(user))
    assert error_axis(user) == "λ"
    assert 0 < at_one_se < len(user.fit.design.names) / 2
    drag_to(user, "lam", 0.85)
    assert 0 < len(kept(user)) < at_one_se

    marks = user.canvas("path").figure.marks
    (coloured,) = (m for m in marks if isinstance(m, Line) and m.ink == "fit")
    (names,) = (m for m in marks if isinstance(m, Labels))
    assert set(coloured.terms) == set(kept(user))
    assert set(names.texts) <= {user.fit.design.labels[j] for j in kept(user)}


def test_error_is_against_the_slider_that_moved_last_and_best_sets_its_own_slider(user):
    user.slide("degree", 0.3, 0.5)
    assert error_axis(user) == "degree"
    degree, lam = user.settings.features.degree, user.fit.lam
    user.click(user.control("lam").best)
    assert (error_axis(user), user.settings.features.degree) == ("λ", degree)
    assert user.fit.lam != lam


def test_the_lasso_starts_at_the_ring_of_the_error_plot_and_subset_at_its_dot(launch):
    user = launch(first_look("sine").changed(degree=14))
    user.penalty("lasso")
    assert 10 ** user.mark("error", "1 SE").x[0] == pytest.approx(user.fit.lam)
    user.penalty("subset")
    assert user.mark("error", "least").x[0] == user.settings.penalization.size
    assert user.settings.rule is None
    user.menu("Undo")
    assert user.settings.penalization.penalty == "lasso"


def test_the_degree_suits_the_rows_and_a_larger_one_can_be_typed(launch):
    user = launch(first_look("sine").changed(n=8))
    user.slide("degree", 0.4, 1.0)
    assert user.settings.features.degree == 7
    user.enter("degree", 12)
    assert len(user.fit.design.names) == user.control("degree").groove.maximum() == 12


def test_straight_lines_have_a_degree_and_categories_have_a_lambda(launch):
    user = launch(example("penguins"))
    user.slide("degree", 0.05, 0.2)
    assert (user.settings.features.basis, error_axis(user)) == ("poly", "degree")
    user.document.open(example("penguins").changed(inputs=("species",), basis="poly"))
    user.settle()
    user.slide("lam", 0.0, 0.5)
    assert user.settings.penalization.penalty == "ridge"
    assert 0.3 < user.fit.df < 1.7


def test_smaller_lambdas_are_shown_on_request(launch):
    user = launch(first_look("sine").changed(degree=26, penalty="lasso", lam=0.5))

    def lows():
        reaches = (user.canvas(name).figure.x.reach[0] for name in ("path", "error"))
        return {np.log10(user.control("lam").scale.low).round(), *reaches}

    assert lows() == {-2}
    user.click(user.control("whole_path"))
    assert lows() == {-9}


def test_the_list_of_bases_adds_a_term_in_one_click(user):
    user.choose("basis", "+ eˣ")
    assert user.settings.features.terms == ("exp(x)",)
    assert user.control("basis").currentText() == "Polynomial"


def test_leaving_smooth_gives_the_earlier_basis_back(launch):
    user = launch(first_look("sine"))
    before = user.settings.features
    user.penalty("smooth")
    user.penalty("none")
    assert user.settings.features == before


def test_the_dose_response_curve_gets_a_log_axis(user, tmp_path):
    amounts = np.geomspace(0.01, 100, 30)
    noise = np.random.default_rng(0).normal(0, 0.02, 30)
    rows = [f"{a},{a / (1 + a) + e}" for a, e in zip(amounts, noise, strict=True)]
    (path := tmp_path / "assay.csv").write_text("\n".join(["amount,response", *rows]))
    user.open(path)
    assert user.canvas("fit").figure.x.scale == "linear"
    user.choose("basis", "Dose–response")
    assert user.canvas("fit").figure.x.scale == "log"


def test_a_model_left_with_no_input_offers_one(launch, tmp_path):
    path = tmp_path / "two.csv"
    path.write_text("a,b\n" + "".join(f"{i},{i * i % 11 + i}\n" for i in range(20)))
    user = launch(first_look("sine"))
    user.open(path)
    user.choose("target", "a")
    remedy = user.canvas("coefficients").figure.remedy
    assert (user.settings.features.inputs, remedy.changes) == ((), {"inputs": ("b",)})
