"""Powers, order, F tests and pooling, against NumPy on the rows themselves."""

import numpy as np
import pytest
from scipy import stats

from tests.figures.drawn.plots import (
    Area,
    Line,
    Points,
    Rule,
    checks,
    column,
    figure_of,
    mark,
    marker,
    marks,
    same,
    says,
    values,
    xy,
)
from tests.figures.drawn.reference import Model, records
from tests.reference.inference import Inference

_rng = np.random.default_rng(12)
N = 60
X, TIME, CODE = _rng.uniform(0, 4, N), _rng.permutation(N) * 1.0, np.arange(N) % 4
Y = np.exp(0.5 * X + 0.3 * CODE + 0.3 * np.sin(TIME / 3) + 0.1 * _rng.standard_normal(N))
ROWS = records(x=X, time=TIME, group=np.array(list("abcd"))[CODE], y=Y, train=np.ones(N))
LINE = Model(ROWS, ("x",))
ONES, LEVELS = np.ones((N, 1)), np.eye(4)[CODE]


def residuals(A, y):
    return y - A @ np.linalg.lstsq(A, y)[0]


def f_test(small, large):
    a, b = (np.sum(residuals(A, Y) ** 2) for A in (small, large))
    df = large.shape[1] - small.shape[1], N - large.shape[1]
    f = (a - b) / df[0] / (b / df[1])
    return f, stats.f.sf(f, *df)


@checks("power")
def test_the_likelihood_of_the_power(draw):
    figure = draw(LINE, power=0.5)
    powers, heights = xy(figure, Line)
    same(heights, [LINE.power_likelihood(power) for power in powers.round(12)])
    same(marker(figure), 0.5)
    same(xy(figure, Points, "fit"), ([0.5], [LINE.power_likelihood(0.5)]))
    (best,), (top,) = xy(figure, Points, label="best")
    same(top, LINE.power_likelihood(best))
    assert LINE.power_likelihood(best - 1e-4) < top > LINE.power_likelihood(best + 1e-4)
    low, high = np.unique(xy(figure, Area)[0])
    same(
        [LINE.power_likelihood(low), LINE.power_likelihood(high)], top - stats.chi2.ppf(0.95, 1) / 2
    )
    for value in (best, low, high):
        says(figure.remark, round(value, 2))


@checks("autocorrelation")
def test_the_autocorrelation_follows_the_stated_order(draw):
    figure = draw(LINE, power=0.0, order="time")
    e = residuals(np.c_[ONES, X], np.log(Y))[np.argsort(TIME)]
    lags, heights = xy(figure, Points)
    same(lags, np.arange(1, len(lags) + 1))
    same(heights, np.correlate(e, e, "full")[N : N + len(lags)] / (e @ e))
    same(np.unique(xy(figure, Area)[1]), stats.norm.ppf([0.025, 0.975]) / np.sqrt(N))
    says(figure.remark, np.sum(np.diff(e) ** 2) / (e @ e))


@checks("table")
def test_f_tests_compare_the_fits_with_and_without_the_terms(draw):
    whole, parallel = np.c_[LEVELS, LEVELS * X[:, None]], np.c_[LEVELS, X]
    expected = {
        "all terms": f_test(ONES, whole),
        "separate against parallel curves": f_test(parallel, whole),
        "x": f_test(LEVELS, whole),
        "group": f_test(np.c_[ONES, X], whole),
    }
    figure = draw(LINE, by="group", f_tests=True)
    assert list(column(figure, "test of")) == list(expected)
    same(np.c_[column(figure, "F"), column(figure, "p")], list(expected.values()), atol=0)
    words, e = draw(LINE, by="group", order="time").explanation, residuals(whole, Y)
    variance = e @ e / (N - 8)
    says(words, np.sqrt(variance), 4)
    says(words, 1 - variance / Y.var(ddof=1))
    says(words, np.sum(np.diff(e[np.argsort(TIME)]) ** 2) / (e @ e))
    says(words, expected["all terms"][0])
    says(words, expected["separate against parallel curves"][0])


@checks("table")
def test_robust_errors_are_named_and_are_hc3(draw):
    expected = Inference(LINE.but(robust_errors=True)).std_errors
    same(column(draw(LINE, robust_errors=True), "HC3"), expected)


POOLED = Model(ROWS, ("x",), penalty="pooling", lam=7.0)
POOLED_NAMES = ["x", *"abcd", *(f"x·{level}" for level in "abcd")]


def pooled(lam):
    """The shared slope, the offsets, and the departures in slope."""
    return POOLED.but(by="group", lam=lam).fit.beta


@checks("coefficients")
def test_the_stems_of_pooling_stand_over_their_groups(draw):
    figure = draw(POOLED, by="group")
    now, alone = (dict(zip(POOLED_NAMES, pooled(lam), strict=True)) for lam in (7.0, 0.0))

    def by_name(found):
        places = [(x, y) for m in found for x, y in zip(m.x, values(figure.y, m.y), strict=True)]
        return {figure.x.names[round(x) - 1]: y for x, y in places}

    assert by_name(marks(figure, Points, shape="circle")) == pytest.approx(now)
    assert list(by_name(marks(figure, Points, label="shared"))) == ["x"]
    del alone["x"]
    assert by_name(marks(figure, Points, label="no pooling")) == pytest.approx(alone)
    assert figure.x.numbering.titles == ((1, "shared"), (3.5, "offset"), (7.5, "x"))


@checks("path")
def test_the_path_of_pooling_tells_its_parts_apart_and_marks_the_least_error(draw):
    figure, styles = draw(POOLED, by="group", cv=5), {}
    for line in (line for line in marks(figure, Line) if line.terms is not None):
        known = ~np.isnan(line.x)
        lams, terms = values(figure.x, line.x[known]), line.terms[known]
        expected = [pooled(lam)[term] for lam, term in zip(lams, terms, strict=True)]
        same(values(figure.y, line.y[known]), expected)
        styles |= dict.fromkeys(terms.tolist(), (line.label, line.dash))
    expected = [("shared curve", "solid")] + [("", "solid")] * 4 + [("", "dotted")] * 4
    assert [styles[term] for term in range(9)] == expected
    error = figure_of("error", POOLED, by="group", cv=5)
    same(mark(figure, Rule, "cv").position, mark(error, Points, label="least").x[0])
    for label in (figure.x.label, error.x.label):
        assert label.startswith("a curve each") and label.endswith("one curve")


@checks("residuals")
def test_residuals_have_the_colours_of_their_groups(draw):
    figure, e = draw(LINE, by="group"), residuals(np.c_[LEVELS, LEVELS * X[:, None]], Y)
    for code, level in enumerate("abcd"):
        points = mark(figure, Points, f"group{code + 1}", level)
        assert (CODE[points.rows] == code).all() and len(points.rows) == N // 4
        same(points.y, e[points.rows])
