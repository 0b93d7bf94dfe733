"""With many groups each is solved by itself. Every number equals that of the whole matrix."""

import numpy as np
import pytest

from regviz.analysis.estimates.coefficients import ordinary_sizes
from regviz.analysis.estimates.f_tests import group_test
from regviz.analysis.estimates.inference import influence
from regviz.analysis.predicting.prediction import predict
from regviz.analysis.selection.power_profile import power_profile
from regviz.base.studies import last
from regviz.data.frames import as_table
from regviz.export.records import fit_record
from regviz.features import group_layout
from regviz.model.errors import covariance
from regviz.model.reduced_design import ReducedDesign
from regviz.solvers.grouped_rows import ReducedGroups
from tests.model.own_data import in_r
from tests.model.test_small_groups import answer_for

GROUPS = 40
SMOOTH = {"penalty": "smooth", "count": 2}
ROBUST = {"robust_errors": True}
RIDGE = {"penalty": "ridge", "lam": 5.0}
MODELS = {
    "separate": {"cv": 3},
    "parallel, adjusted, weighted": {"curves": "parallel", "adjust": ["z"], "weights": "w"},
    "cubic": {"degree": 3, "adjust": ["z"], "test_fraction": 0.1},
    "subjects": {"curves": "parallel", "subject": "g", "adjust": ["z"], "weights": "w"},
    "no intercept": {"intercept": False},
    "leave-one-out": {"curves": "parallel", "cv": "loo"},
    "pooled": {"penalty": "pooling", "lam": 2.0, "cv": 3, "weights": "w", "degree": 2},
    "pooled offsets": {"penalty": "pooling", "curves": "parallel", "df": 20.0, "cv": "loo"},
    "pooled, chosen": {"penalty": "pooling", "cv": 3, "adjust": ["z"], "test_fraction": 0.1},
    "pooled, error bars": {"penalty": "pooling", "lam": 2.0, "sigma": "w"},
    "smooth": {**SMOOTH, "lam": 0.01, "cv": 3, "adjust": ["z"]},
    "smooth, chosen": {**SMOOTH, "cv": 3},
    "parallel smooth": {**SMOOTH, "curves": "parallel", "count": 8, "lam": 0.01, "cv": 3},
    "parallel smooth, chosen": {**SMOOTH, "curves": "parallel", "count": 12, "adjust": ["z"]},
    "ridge": {**RIDGE, "cv": 3, "weights": "w", "adjust": ["z"], "degree": 2},
    "ridge, exempt": {**RIDGE, "cv": "loo", "adjust": ["z"], "unpenalized": ["z", "g"]},
    "ridge, unscaled": {**RIDGE, "cv": 3, "standardize": False, "intercept": False},
    "ridge, chosen": {"penalty": "ridge", "cv": 3, "curves": "parallel"},
    "robust": {**ROBUST, "degree": 2, "adjust": ["z"], "weights": "w", "test_fraction": 0.1},
    "robust, counts": {**ROBUST, "curves": "parallel", "weights": "n", "weights_are": "counts"},
    "robust, no intercept": {**ROBUST, "intercept": False},
    "subjects in groups": {"subject": "inside", "adjust": ["z"], "weights": "w"},
    "subjects across groups": {"subject": "across", "adjust": ["z"]},
    "groups in subjects": {"subject": "around", "curves": "parallel", "adjust": ["z"]},
}
COUPLED = {"components": {"penalty": "pcr", "size": 79}}


def grouped_data(small=()):
    rng = np.random.default_rng(0)
    sizes = rng.integers(14, 20, GROUPS)
    sizes[5], sizes[list(small)] = 90, 1
    g = rng.permutation(np.repeat(np.arange(GROUPS), sizes))
    x, z, w = rng.uniform(1, 3, (3, len(g)))
    a, b = rng.normal(size=(2, GROUPS))
    y = 50 + a[g] + b[g] * np.sin(2 * x) + z + rng.normal(0, 0.3, len(g))
    part = rng.integers(4, size=len(g))
    subjects = {"inside": 4 * g + part, "across": (g + 7 * part) % 50, "around": g // 4}
    columns = {"g": [f"g{k:02}" for k in g], "x": x + 10, "z": z, "w": w, "y": y, "n": 1 + part}
    return columns | subjects


def numbers(data, options):
    answer = answer_for(data, **{"x": "x", "subject": "none", **options})
    fit, record = answer.fit, fit_record(answer, fitted=True)
    level = "new" if fit.design.pooled else "g39"
    new = as_table(
        {
            "g": ["g00", "g07", level],
            "x": data["x"][:3],
            "z": data["z"][:3],
            "w": [1] * 3,
            "n": [1] * 3,
        }
    )
    predicted, rows = predict(fit, new, intervals=True), np.flatnonzero(fit.sample.training)[:50]
    # Variance inflation and the tests of all pairs are not given for many groups.
    return fit, {key: record[key] for key in record.keys() - {"vif", "contrasts"}} | {
        "predicted": predicted.values.tolist(),
        "intervals": np.ravel(
            [predicted.intervals.confidence, predicted.intervals.prediction]
        ).tolist(),
        "sizes": [ordinary_sizes(fit, original).tolist() for original in (False, True)],
        "leverage": influence(fit, rows, fit.terms(rows)).leverage.tolist(),
    }


def assert_alike(ours, whole, key=""):
    if isinstance(whole, dict):
        assert ours.keys() == whole.keys(), key
        for name in whole:
            assert_alike(ours[name], whole[name], f"{key}.{name}")
    elif isinstance(whole, list):
        assert len(ours) == len(whole), key
        for pair in zip(ours, whole, strict=True):
            assert_alike(*pair, key)
    elif not isinstance(whole, float):
        assert ours == whole, key
    else:
        # The posterior of λ is integrated on a grid, which the two ways lay differently.
        share = 1e-4 if key == ".intervals" else 1e-6
        assert ours == pytest.approx(whole, rel=share, abs=1e-9, nan_ok=True), key


def forbid_the_whole_matrix(monkeypatch):
    monkeypatch.setattr(group_layout, "_LEAST_TERMS", 0)
    monkeypatch.setattr(ReducedGroups, "factor", property(lambda _: pytest.fail("It is dense.")))


def compare(monkeypatch, data, options, is_coupled=False):
    monkeypatch.setattr(group_layout, "_LEAST_TERMS", np.inf)
    _, whole = numbers(data, options)
    monkeypatch.setattr(group_layout, "_LEAST_TERMS", 0)
    if not is_coupled:
        forbid_the_whole_matrix(monkeypatch)
    fit, ours = numbers(data, options)
    assert fit.reduced.layout is not None
    assert ours["optimal"]
    assert_alike(ours, whole)
    return fit


@pytest.mark.parametrize("name", MODELS)
def test_no_whole_matrix_is_needed_for_the_same_numbers(monkeypatch, name):
    fit = compare(monkeypatch, grouped_data(), MODELS[name])
    assert not fit.by_group.is_optimal(fit.lam, fit.stable_coefficients * 1.001)


@pytest.mark.parametrize("small", [(7,), (0,), (0, 7, 39)])
@pytest.mark.parametrize(
    "options",
    [{}, {"degree": 2}, {"penalty": "pooling", "lam": 1.0}],
)
def test_groups_of_one_row(monkeypatch, small, options):
    compare(monkeypatch, grouped_data(small), options)


@pytest.mark.parametrize("options", [{"weights": "w", "test_fraction": 0.1}, {"intercept": False}])
def test_the_likelihood_of_a_power(monkeypatch, options):
    def profile():
        fit = answer_for(grouped_data(small=(7,)), x="x", subject="none", **options).fit
        return last(power_profile(fit.reduced).run()).log_likelihood

    whole = profile()
    forbid_the_whole_matrix(monkeypatch)
    monkeypatch.setattr(ReducedDesign, "at_every_power", None)
    assert profile() == pytest.approx(whole, rel=1e-9)


@pytest.mark.parametrize("options", [RIDGE, ROBUST, {"subject": "inside"}])
def test_a_reference_level_of_one_row(monkeypatch, options):
    compare(monkeypatch, grouped_data((0, 7, 39)), options)


def test_a_group_that_lacks_a_level_of_an_input(monkeypatch):
    data = grouped_data()
    data["z"] = np.where(
        (data["z"] > 2) | np.isin(data["g"], ["g00", "g07"]), "high", "low"
    ).tolist()
    assert compare(monkeypatch, data, {"x": ["x", "z"]}).left_out.sum() == 2


@pytest.mark.parametrize(("share", "small"), [([], ()), (["a"], ()), (["k"], ()), ([], (7,))])
def test_each_group_has_its_own_parameters(monkeypatch, share, small):
    data = grouped_data(small)
    rng, codes = np.random.default_rng(2), np.unique(data["g"], return_inverse=True)[1]
    data["x"] = data["x"] - 11
    data["y"] = 1 + 9 * np.exp(-(2 + codes / 40) * data["x"]) + rng.normal(0, 0.05, len(codes))
    fit = compare(monkeypatch, data, {"model": "decay", "share": share})
    assert sum(error is None for error in fit.parameter_errors.values()) == len(small)


@pytest.mark.parametrize("small", [(), (7,)])
def test_pooling_at_zero_is_the_limit_of_a_small_lambda(monkeypatch, small):
    monkeypatch.setattr(group_layout, "_LEAST_TERMS", 0)
    options = {"x": "x", "adjust": ["z"], "penalty": "pooling"}
    at_zero, near = (answer_for(grouped_data(small), lam=lam, **options).fit for lam in (0, 1e-6))
    assert at_zero.optimal
    assert at_zero.original == pytest.approx(near.original, abs=1e-4)


@pytest.mark.parametrize("name", COUPLED)
def test_what_couples_the_groups_uses_the_whole_matrix(monkeypatch, name):
    compare(monkeypatch, grouped_data(), COUPLED[name], is_coupled=True)


def test_robust_tests_of_long_groups_are_walds(monkeypatch):
    monkeypatch.setattr(covariance, "_WALD_LEVERAGE", np.inf)
    compare(monkeypatch, grouped_data(), {**ROBUST, "adjust": ["z"]})


@pytest.mark.parametrize(("each", "is_tested"), [(4, False), (20, True)])
def test_many_groups_of_few_subjects_have_no_joint_test(each, is_tested):
    g, (x, y) = np.repeat(np.arange(12), 2 * each), np.random.default_rng(0).random((2, 24 * each))
    data = {"g": [f"g{k}" for k in g], "s": np.arange(len(g)) // 2, "x": x, "y": y}
    fit = answer_for(data, x="x", subject="s", curves="parallel").fit
    assert (group_test(fit) is not None) == is_tested


def test_two_hundred_groups_are_fitted_as_by_nlme():
    *columns, last = np.split(
        in_r("""
        set.seed(1); g <- rep(1:200, 5); x <- runif(1000); y <- rnorm(200)[g] + x + rnorm(1000)
        mixed <- nlme::lme(y ~ x, random = ~ 1 | g)
        apart <- summary(nlme::lmList(y ~ x | g, data.frame(x, y, g)))
        lambda <- mixed$sigma^2 / nlme::getVarCov(mixed)[1]
        c(g, x, y, fitted(mixed), lambda, apart$RSE, apart$coefficients[1, 1:2, "x"])
        """),
        np.arange(1000, 5000, 1000),
    )
    (g, x, y, fitted), (lam, sigma, slope, error) = columns, last
    data = {"g": [f"g{k:03.0f}" for k in g], "x": x, "y": y}
    pooled = answer_for(data, x="x", curves="parallel", penalty="pooling", lam=lam).fit
    apart = answer_for(data, x="x").fit
    assert pooled.by_group and apart.by_group
    assert pooled.fitted == pytest.approx(fitted, abs=1e-8)
    ours = apart.noise_variance**0.5, apart.original[1], apart.std_errors[1]
    assert ours == pytest.approx((sigma, slope, error))
