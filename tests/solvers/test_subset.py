import itertools

import mpmath
import numpy as np
import pytest

from regviz.base.errors import RegvizError
from regviz.solvers.subset import search
from regviz.solvers.subset.search import best_subsets
from tests.solvers.awkward_problems import DESIGNS, correlated, problem, years


def last(A, y, max_size, seconds=0.0):
    return list(best_subsets(A, y, max_size, seconds))[-1]


def refit(A, y, support):
    columns = A[:, list(support)]
    lengths = np.linalg.norm(columns, axis=0)
    columns = columns / np.where(lengths, lengths, 1)
    return ((y - columns @ np.linalg.lstsq(columns, y, rcond=1e-13)[0]) ** 2).sum()


def brute_force(A, y, max_size, rss=refit):
    p = A.shape[1]
    sizes = [itertools.combinations(range(p), min(k, p)) for k in range(max_size + 1)]
    return np.minimum.accumulate([min(rss(A, y, chosen) for chosen in size) for size in sizes])


def exact_rss(A, y, support):
    if not support:
        return y @ y
    with mpmath.workdps(60):
        columns, target = mpmath.matrix(A[:, list(support)].tolist()), mpmath.matrix(y.tolist())
        beta = mpmath.lu_solve(columns.T * columns, columns.T * target)
        return float(mpmath.norm(target - columns * beta) ** 2)


# Subsets of `years` are too near singular for brute force in floats to be the judge.
@pytest.mark.parametrize("design", [design for design in DESIGNS if design is not years])
def test_it_matches_brute_force(design):
    for seed in range(24):
        A, y = problem(design, seed, rows=16, columns=9)
        found, best = last(A, y, 10), brute_force(A, y, 10)
        assert found.proven.all()
        assert all(len(support) <= k for k, support in enumerate(found.supports))
        refitted = [refit(A, y, support) for support in found.supports]
        np.testing.assert_allclose(refitted, best, atol=1e-9 * (y @ y), err_msg=str(seed))
        np.testing.assert_allclose(found.rss, best, atol=1e-9 * (y @ y), err_msg=str(seed))


def test_ill_conditioned_powers_match_exact_arithmetic():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 1.3, 14)
    A, y = x[:, None] ** np.arange(7), np.sin(20 * x) + 0.1 * rng.standard_normal(14)
    assert np.linalg.cond(A) > 1e8
    found = [exact_rss(A, y, support) for support in last(A, y, 7).supports]
    np.testing.assert_array_equal(found, brute_force(A, y, 7, exact_rss))


def test_rounding_in_dependent_columns_is_not_mistaken_for_a_fit():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        a, b, y = rng.standard_normal((3, 8))
        A = np.column_stack([a, a + 1e-5 * b, b, a - 1e-5 * b])
        found = last(A, y, 4)
        assert max(map(len, found.supports)) == 2
        assert found.rss[4] == pytest.approx(refit(A, y, [0, 2]), rel=1e-8)


def test_it_finds_the_pair_that_forward_selection_misses():
    rng = np.random.default_rng(1)
    y, common = rng.standard_normal((2, 50))
    decoys = y[:, None] + rng.standard_normal((50, 28))
    A = np.column_stack([decoys, 30 * common + y, 30 * common - y])
    first, *_, final = best_subsets(A, y, 30, seconds=0)
    assert first.supports[2] != (28, 29)
    assert not first.proven[1:].any()
    assert final.supports[2:] == ((28, 29),) * 29
    assert final.proven.all()


@pytest.mark.parametrize("n", [5, 60])
def test_more_than_30_columns_are_proven_given_time(n):
    rng = np.random.default_rng(2)
    A, y = correlated(rng, n, 32), rng.standard_normal(n)
    found = last(A, y, 8, seconds=np.inf)
    assert found.proven.all()
    np.testing.assert_allclose(found.rss[:4], brute_force(A, y, 3), rtol=1e-7)


def test_proving_size_by_size_agrees_with_proving_all_at_once(monkeypatch):
    rng = np.random.default_rng(3)
    A, y = correlated(rng, 40, 22), rng.standard_normal(40)
    at_once = last(A, y, 22)
    monkeypatch.setattr(search, "ALWAYS_PROVEN", 0)
    monkeypatch.setattr(search, "exchanges", lambda *_: iter(()))
    monkeypatch.setattr(search, "_SLICE", 1000)
    monkeypatch.setattr(search, "_REPORT_SECONDS", 0)
    snapshots = list(best_subsets(A, y, 22, np.inf))
    assert snapshots[-1].supports == at_once.supports
    for before, after in itertools.pairwise(snapshots):
        assert (after.rss <= before.rss).all()
        assert (after.proven >= before.proven).all()
        np.testing.assert_allclose(before.rss[before.proven], at_once.rss[before.proven])


def test_exchanges_end_where_no_single_swap_helps(monkeypatch):
    rng = np.random.default_rng(4)
    A, y = rng.standard_normal((20, 60)), rng.standard_normal(20)
    monkeypatch.setattr(search, "_prove", lambda *_: iter(()))
    greedy, *_, found = best_subsets(A, y, 6, np.inf)
    assert found.rss[6] < greedy.rss[6]
    for kept in itertools.combinations(found.supports[6], 5):
        assert min(refit(A, y, [*kept, j]) for j in range(60)) >= found.rss[6] * (1 - 1e-10)


def test_a_search_out_of_time_says_so_and_is_still_true():
    rng = np.random.default_rng(5)
    A, y = rng.standard_normal((50, 2000)), rng.standard_normal(50)
    found = last(A, y, 20, seconds=0)
    assert not found.proven[3:].any()
    assert list(map(len, found.supports)) == list(range(21))
    np.testing.assert_allclose(found.rss, [refit(A, y, s) for s in found.supports], rtol=1e-9)
    assert not found.rss.flags.writeable


@pytest.mark.parametrize(
    ("A", "y"),
    [
        (np.zeros((0, 3)), np.zeros(0)),
        (np.zeros((3, 0)), np.ones(3)),
        (np.zeros((3, 2)), np.ones(3)),
        (np.eye(3), np.zeros(3)),
    ],
)
def test_nothing_to_fit_is_proven_at_once(A, y):
    (found,) = best_subsets(A, y, 2, 1.0)
    assert found.supports == ((), (), ())
    assert found.proven.all()
    np.testing.assert_array_equal(found.rss, [y @ y] * 3)


def test_a_negative_size_is_refused():
    with pytest.raises(RegvizError, match="zero or more"):
        last(np.eye(2), np.ones(2), -1)
