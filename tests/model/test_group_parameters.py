"""Each group's own parameters, shared ones, and curves through the origin, against SciPy."""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import least_squares

import regviz
from regviz.analysis.estimates.nested_curves import sharing_tests
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.data.frames import as_table
from regviz.features.spec import Parameter
from regviz.model.settings import Data, Settings
from regviz.project.migration import migrate_settings
from regviz.workflow.edits import edited

RANDOM = np.random.default_rng(5)
G, X = np.repeat(range(3), 12), np.tile(np.geomspace(0.01, 300, 12), 3)
Z, W = RANDOM.normal(50, 5, 36), RANDOM.uniform(0.5, 2, 36)
TRUTH = {"a": [5, 8, 3], "b": [90, 80, 85], "ec50": [0.3, 3, 10], "hill": [1, 1.3, 0.9]}


def dose_response(a, b, ec50, hill):
    return a + b / (1 + np.abs(ec50 / X) ** hill)


Y = dose_response(*np.array(list(TRUTH.values()))[:, G]) + RANDOM.normal(0, 2, 36)
DATA = {"x": X, "y": Y, "g": list(np.array(["A", "B", "C"])[G]), "z": Z, "w": W}
SETTINGS = Settings(Data(as_table(DATA), "y", by="g")).changed(inputs=("x",), model="dose-response")


def fit(data=DATA, **options):
    return regviz.fit(data, **{"y": "y", "x": "x", "by": "g", "model": "dose-response"} | options)


def by_scipy(share=(), y=Y, w=1.0, z=None):
    """Return the RSS, and the estimates and their covariance by name."""
    cells = [[n if n in share else f"{n}[{g}]" for g in "ABC"] for n in TRUTH]
    start = {c: v for row, n in zip(cells, TRUTH) for c, v in zip(row, TRUTH[n])}  # noqa: B905
    start |= {} if z is None else {"z": 0.0}

    def residuals(point):
        at = dict(zip(start, point, strict=True))
        curve = dose_response(*np.array([[at[c] for c in row] for row in cells])[:, G])
        return np.sqrt(w) * (y - curve - (0 if z is None else at["z"] * (z - z.mean())))

    found = least_squares(residuals, list(start.values()), "3-point", xtol=1e-15, ftol=1e-15)
    covariance = np.linalg.inv(found.jac.T @ found.jac) * 2 * found.cost / (36 - len(start))
    return 2 * found.cost, dict(zip(start, found.x, strict=True)), covariance


@pytest.mark.parametrize("share", [(), ("hill",), ("a",), ("b", "ec50"), ("a", "b", "hill")])
def test_parameters_and_errors_are_those_of_one_model_for_all_groups(share):
    result = fit(share=share, weights="w")
    rss, values, covariance = by_scipy(share, w=W)
    errors = dict(zip(values, np.sqrt(np.diag(covariance)), strict=True))
    assert result.rss == pytest.approx(rss, 1e-8) and result.optimal
    assert {*result.parameters} == {name for name in values if name.startswith(("ec50", "hill"))}
    for name, value in result.parameters.items():
        assert value == pytest.approx(values[name], 1e-5)
        assert result.parameter_std_errors[name] == pytest.approx(errors[name], 1e-4)


def test_a_ratio_has_its_interval_on_the_log_scale_and_a_level_has_a_difference():
    _, values, covariance = by_scipy(("hill",))
    found = {(c["name"], c["group"], c["other"]): c for c in fit(share="hill").comparisons}
    slopes = [{"ec50[C]": 1, "ec50[A]": -1}.get(n, 0) / v for n, v in values.items()]
    margin = stats.t.ppf(0.975, 26) * np.sqrt(slopes @ covariance @ slopes)
    expected = values["ec50[C]"] / values["ec50[A]"] * np.exp([0, -margin, margin])
    assert [found["EC50", "C", "A"][k] for k in ("value", "low", "high")] == pytest.approx(
        expected, 1e-4
    )
    level = found["response at no dose", "B", "A"]
    assert not level["is_ratio"]
    assert level["value"] == pytest.approx(values["a[B]"] - values["a[A]"], 1e-4)
    assert not any(name == "Hill slope" for name, _, _ in found)


def f_between(fewer, more):
    (worse, few, _), (better, many, _) = by_scipy(fewer), by_scipy(more)
    return (worse - better) / (len(many) - len(few)) / (better / (36 - len(many)))


def test_separate_curves_are_tested_against_parallel_ones_with_shared_parameters():
    test = fit().group_test
    assert test["df"] == [6, 24]
    assert test["f"] == pytest.approx(f_between(("b", "ec50", "hill"), ()), 1e-6)
    assert fit(share=("a", "b", "hill")).group_test["f"] == pytest.approx(
        f_between(tuple(TRUTH), ("a", "b", "hill")), 1e-6
    )


def test_with_robust_errors_sharing_is_tested_by_wald():
    two = {name: values[:24] for name, values in DATA.items()}
    result = fit(two, share=("a", "b", "hill"), robust_errors=True, model="dose-response")
    assert result.group_test["df"] == [1, 19] and result.group_test["p"] < 1e-6


def test_each_switch_has_the_test_of_that_choice():
    workspace = Workspace()
    tests = workspace.studies.finish(sharing_tests(workspace.fit(SETTINGS.changed(share=("b",)))))
    assert tests["b"].f == pytest.approx(f_between(("b",), ()), 1e-6)
    assert tests["hill"].f == pytest.approx(f_between(("b", "hill"), ("b",)), 1e-6)


def test_heights_are_at_the_mean_of_an_adjusted_input():
    y = Y + 1.5 * (Z - 50)
    values = by_scipy(y=y, z=Z)[1]
    rows = fit(DATA | {"y": y}, adjust="z").quantities
    found = [row["value"] for row in rows if row["name"] == "response at no dose"]
    assert found == pytest.approx([values[f"a[{g}]"] for g in "ABC"], 1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {"curves": "parallel"},
        {"by": None, "adjust": "g"},
        {"adjust": "z"},
        {"penalty": "pooling", "lam": 0.01},
        {"penalty": "pooling", "lam": 0.01, "curves": "parallel"},
    ],
    ids=str,
)
def test_a_curve_through_the_origin_stays_there_and_levels_off_at_its_vmax(options):
    data = DATA | {"y": np.array([210, 160, 100])[G] * X / (2 + X) + Z - 50}
    result = fit(data, model="michaelis-menten", **options)
    ends = {"x": [0, 0, 1e12], "g": ["A", "B", "A"], "z": [60, 40, Z.mean()]}
    assert result.quantities[0]["name"] == "Vmax"
    expected = [0, 0, result.quantities[0]["value"]]
    assert result.predict(ends) == pytest.approx(expected, rel=1e-9, abs=1e-9)
    assert expected[-1] == pytest.approx(210, abs=8)


@pytest.mark.parametrize("share", [(), ("a",), ("k",)])
def test_many_groups_reach_the_optimum(share):
    random, g, x = np.random.default_rng(1), np.repeat(range(40), 10), np.tile(np.arange(10.0), 40)
    truth = np.array(
        [random.normal(3, 0.1, 40), random.normal(9, 1, 40), random.lognormal(-1, 0.5, 40)]
    )
    y = truth[0, g] + truth[1, g] * np.exp(-truth[2, g] * x) + random.normal(0, 0.1, 400)
    is_own = [[name not in share] for name in "abk"]
    index = np.unique(np.arange(3)[:, None] * 40 + is_own * np.arange(40), True, True)

    def residuals(point):
        a, b, k = point[index[2].reshape(3, 40)][:, g]
        return y - a - b * np.exp(-k * x)

    expected = 2 * least_squares(residuals, truth.ravel()[index[1]], method="lm", ftol=1e-12).cost
    result = fit({"x": x, "y": y, "g": [f"g{k}" for k in g]}, model="decay", share=share)
    assert result.rss == pytest.approx(expected, 1e-7)


def test_heights_that_differ_by_many_powers_of_ten_keep_their_digits():
    x = np.tile(np.linspace(100, 110, 12), 3)
    y = 2 + 5 * np.exp(-np.array([0.6, 0.05, 0.3])[G] * (x - 100))
    result = fit(DATA | {"x": x, "y": y}, model="decay")
    assert result.fitted == pytest.approx(y, abs=1e-7)


def test_one_group_can_be_held_and_wrong_names_are_refused():
    result = fit(parameters={"hill[B]": 1.0})
    assert result.parameters["hill[B]"] == 1 != result.parameters["hill[A]"]
    assert result.parameter_std_errors["hill[B]"] is None and result.group_test is None
    with pytest.raises(RegvizError, match="no group “Z”"):
        fit(parameters={"hill[Z]": 1.0})
    with pytest.raises(RegvizError, match="“c” cannot be shared"):
        fit(share="c")


def test_a_stored_model_names_what_it_shared():
    stored = migrate_settings(SETTINGS)
    assert stored.features.share == ("ec50", "hill")
    assert Workspace().fit(stored).deviance == pytest.approx(by_scipy(("ec50", "hill"))[0], 1e-8)
    assert edited(stored, {"model": "decay"}).features.share == ()


def test_a_stored_curve_that_was_lifted_off_the_origin_opens_with_one_warning():
    lifted = SETTINGS.changed(model="michaelis-menten", curves="parallel")
    stored = migrate_settings(lifted.changed(parameters=(Parameter("K", 500.0),)))
    assert ["off the origin" in warning for warning in stored.remarks.warnings] == [True]


def rss_at_break(x, y, w, places, g=0):
    cells = np.equal.outer(np.broadcast_to(g, len(x)), np.unique(g))
    hinges = np.maximum(x - places[:, None], 0)
    A = np.stack([0 * hinges + 1, 0 * hinges + x, hinges], axis=2)
    A = np.concatenate([A * cell[:, None] for cell in cells.T], axis=2) * np.sqrt(w)[:, None]
    r = np.sqrt(w) * y
    return np.square(r - np.einsum("pnk,pk->pn", A, np.linalg.pinv(A) @ r)).sum(axis=1).min()


@pytest.mark.parametrize("seed", range(6))
def test_no_break_fits_better_than_the_one_found(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, 36).round(1)
    y = 0.2 * np.abs(x - 4) + random.normal(size=36)
    data, places = DATA | {"x": x, "y": y}, np.linspace(0, 10, 501)
    alone, separate, shared = (
        fit(data, model="broken-line", weights="w", **options)
        for options in ({"by": None}, {}, {"share": "x0"})
    )
    each = sum(rss_at_break(x[k == G], y[k == G], W[k == G], places) for k in range(3))
    grid = np.array([rss_at_break(x, y, W, places), each, rss_at_break(x, y, W, places, G)])
    ratios = np.array([alone.rss, separate.rss, shared.rss]) / grid
    assert ratios.max() < 1 + 1e-9 and ratios.min() > 0.999 and alone.optimal


def test_min_and_max_take_two_values_and_may_still_name_a_parameter():
    data = {"x": X, "y": 3 * np.minimum(X, 7) + 1}
    result = regviz.fit(data, y="y", terms="min(x, max)", parameters="max", x=())
    assert result.parameters["max"] == pytest.approx(7)
    with pytest.raises(RegvizError, match="takes two values"):
        regviz.fit(data, y="y", terms="max(x)")


def test_a_group_whose_midpoint_runs_away_gets_no_narrow_intervals():
    # Two of Kung's (1986) loblolly pines. The second fits as well with any midpoint below −100.
    heights = [4.51, 10.89, 28.72, 41.74, 52.7, 60.92, 4.12, 9.92, 26.54, 37.82, 48.43, 56.81]
    pines = {"age": [3, 5, 10, 15, 20, 25] * 2, "y": heights, "tree": ["A"] * 6 + ["B"] * 6}
    with pytest.warns(regviz.RegvizWarning):
        fit = regviz.fit(pines, "y", "age", by="tree", model="logistic")
    near, far = (q for q in fit.quantities if q["name"] == "midpoint")
    assert near["low"] < near["value"] < near["high"] and far["value"] < -100
    assert far["high"] is None or far["high"] > -100


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_huge_typed_term_beside_a_curve_by_group_is_refused_by_name():
    with pytest.raises(RegvizError, match=r"1e200\*z.*too large"):
        Workspace().fit(SETTINGS.changed(terms=("1e200*z",), share=("b", "ec50")))
