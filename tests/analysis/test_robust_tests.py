"""Tests of several terms under robust errors keep their size."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from regviz.analysis.estimates.f_tests import overall_test
from tests.model.own_data import fitted


def one_way(y, sizes):
    levels = np.repeat([f"g{k}" for k in range(len(sizes))], sizes)
    return overall_test(fitted({"g": levels, "y": y}, inputs=("g",), robust_errors=True, cv=None))


def test_levels_get_the_statistic_of_brown_and_forsythe():
    rng, sizes = np.random.default_rng(0), np.array([4, 9, 20])
    levels = [rng.normal(0, sd, n) for sd, n in zip((3, 1, 2), sizes, strict=True)]
    y = np.concatenate(levels)
    between = sizes @ [(level.mean() - y.mean()) ** 2 for level in levels]
    test = one_way(y, sizes)
    assert test.f == pytest.approx(between / ((1 - sizes / 33) @ [v.var(ddof=1) for v in levels]))
    assert test.terms == 2 and test.p == pytest.approx(stats.f.sf(test.f, *test.df))


def test_many_small_levels_keep_the_size_and_have_power():
    rng, sizes, sds = np.random.default_rng(1), [6] * 20, np.repeat([1, 3] * 10, 6)
    means = np.repeat(np.linspace(-2.2, 2.2, 20), 6)
    assert sum(one_way(rng.normal(0, sds), sizes).p < 0.05 for _ in range(100)) <= 8
    assert sum(one_way(rng.normal(means, sds), sizes).p < 0.05 for _ in range(20)) >= 16


def test_many_rows_get_walds_test():
    x, z, noise = np.random.default_rng(2).uniform(-1, 1, (3, 3000))
    test = overall_test(
        fitted({"x": x, "z": z, "y": x * noise}, inputs=("x", "z"), robust_errors=True)
    )
    peer = sm.OLS(x * noise, sm.add_constant(np.c_[x, z])).fit(cov_type="HC3", use_t=True)
    assert test.df == (2, 2997) and (test.f, test.p) == pytest.approx((peer.fvalue, peer.f_pvalue))
