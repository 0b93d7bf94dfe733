import numpy as np
import pytest
from scipy.interpolate import make_smoothing_spline


def test_one_click_gives_the_smoothing_spline_of_least_error(analyst, columns):
    analyst.penalty("smooth")
    fit, x = analyst.fit, columns["x"]
    assert fit.settings.features.knots == "data" and 1 < fit.df < 10
    values, which, counts = np.unique(x, return_inverse=True, return_counts=True)
    means = np.bincount(which, columns["y"]) / counts
    spline = make_smoothing_spline(values, means, counts, fit.lam * np.ptp(x) ** 3)
    line = analyst.mark("fit", "fit")
    inside = (x.min() <= line.x) & (line.x <= x.max())
    np.testing.assert_allclose(line.y[inside], spline(line.x[inside]), atol=1e-4)
    analyst.click(analyst.window.sidebar.choosing.buttons["min"])
    assert analyst.fit.lam == fit.lam
    features = analyst.section("knots").controls
    assert not features["count"].isVisible() and not features["spline_degree"].isVisible()


def test_the_df_slider_runs_from_a_straight_line_to_interpolation(analyst, columns):
    analyst.penalty("smooth")
    assert analyst.section("df").controls["df"].isVisible()
    analyst.slide("df", 0.5, 0)
    assert analyst.fit.df == pytest.approx(1.01) and analyst.control("lam").value == analyst.fit.lam
    analyst.slide("df", 0.5, 1)
    assert analyst.fit.lam == 0 and analyst.fit.df == len(set(columns["x"])) - 1
    analyst.slide("lam", 0.1, 0.7)
    assert analyst.control("df").value == round(analyst.fit.df, 2) < 20
    analyst.assert_picture_is_current()


def test_leaving_the_smooth_leaves_a_model_that_the_rows_support(analyst):
    analyst.penalty("smooth")
    analyst.penalty("ridge")
    assert analyst.settings.features.knots == "even"
    assert not analyst.section("df").controls["df"].isVisible()
    analyst.menu("Undo")
    analyst.choose("basis", "Polynomial")
    assert analyst.settings.penalization.penalty == "none"
    analyst.choose("basis", "B-spline")
    analyst.choose("knots", "Knots at quantiles")
    assert len(analyst.fit.design.blocks[0].span.knots) == analyst.settings.features.count


def test_groups_get_a_smooth_each_and_an_input_with_few_values_stays_straight(analyst):
    analyst.choose("basis", "Linear")
    analyst.tick("inputs", "year")
    analyst.choose("by", "g")
    analyst.penalty("smooth")
    features = analyst.settings.features
    assert (features.knots, features.count, features.adjust) == ("quantile", 10, ("year",))
    assert analyst.fit.path.smoother.df_range[0] == 3 + 2 + 1
