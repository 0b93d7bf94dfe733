"""What is fitted when the user has not said, against NumPy on the rows and columns meant."""

import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import regviz
from regviz.base.parallel import in_order
from regviz.data.frames import as_table
from regviz.workflow.opening import opened_table

RNG = np.random.default_rng(0)
X = RNG.uniform(1, 9, 60)
Y = 3 + 2 * X + RNG.normal(0, 0.5, 60)
DAYS = np.datetime64("2020-01-01") + 10 * np.arange(60)


def slope(x, y, **how):
    return pytest.approx([np.polyfit(x, y, 1, **how)[0]])


@pytest.fixture
def crowded():
    return {
        "x": X,
        "log_y": np.log(Y),
        "y_sd": RNG.uniform(0.1, 0.2, 60),
        "later": np.where(np.arange(60) < 10, RNG.normal(size=60), np.nan),
        "run": np.arange(60) // 6,
        "part": np.where(np.arange(60) % 4, "training", "testing"),
        "y": Y,
    }


def test_the_api_and_the_window_take_the_same_inputs_and_split(crowded):
    fit, trains = regviz.fit(crowded, "y"), crowded["part"] == "training"
    assert fit.terms == ["x"] and fit.coefficients == slope(X[trains], Y[trains])
    for options in ({}, {"y": "y"}, {"penalty": "ridge"}):
        settings = opened_table(as_table(crowded), options).settings
        assert (settings.features.inputs, settings.data.split) == (("x",), "part")


@pytest.mark.parametrize(
    "options", [{"split": "none"}, {"x": ["x", "part"]}, {"where": 'part == "testing" or x > 0'}]
)
def test_a_split_is_taken_back_or_has_another_part(crowded, options):
    assert regviz.fit(crowded, "y", **options).rows_used == 60


def test_a_training_course_is_no_split():
    fit = regviz.fit({"train": np.arange(60) % 2, "x": X, "y": Y}, "y")
    assert (fit.terms, fit.rows_tested) == (["train", "x"], 0)


def test_default_inputs_with_few_values_stay_straight():
    fit = regviz.fit({"x": X, "male": np.arange(60) % 2, "y": Y}, "y", degree=2)
    assert fit.terms == ["x", "x^2", "male"]


def forward_error(x, y, cuts):
    ends = [*cuts[1:], len(x)]
    errors = [
        y[a:b] - np.polyval(np.polyfit(x[:a], y[:a], 1), x[a:b])
        for a, b in zip(cuts, ends, strict=True)
    ]
    return pytest.approx(np.mean(np.concatenate(errors) ** 2))


@pytest.mark.parametrize("model", [{"x": "day"}, {"terms": "2*day"}, {"x": "day - 2020"}])
def test_a_date_in_the_model_orders_the_folds(model):
    y = np.cumsum(Y - Y.mean())
    fit = regviz.fit({"day": DAYS, "y": y}, "y", cv=5, **model)
    assert (fit.order, fit.rows_used) == ("day", 60)
    assert fit.cv_mse == forward_error(np.arange(60.0), y, [10, 20, 30, 40, 50])
    assert regviz.fit({"day": DAYS, "y": y}, "y", cv=5, order="none", **model).order is None


def test_folds_and_test_rows_never_split_one_time():
    data = {"t": np.arange(60) // 7, "x": X, "y": Y}
    assert regviz.fit(data, "y", "x", order="t", cv=3).cv_mse == forward_error(X, Y, [14, 28, 42])
    assert regviz.fit(data, "y", "x", order="t", test_last=0.2).rows_tested == 11


def test_an_order_with_named_folds_is_refused():
    data = {"t": np.arange(60), "f": np.arange(60) % 3, "x": X, "y": Y}
    with pytest.raises(regviz.RegvizError, match=r"--order.*--folds"):
        regviz.fit(data, "y", "x", order="t", folds="f")


@pytest.mark.parametrize(
    ("option", "implied"),
    [
        ({"degree": 3}, {"basis": "poly"}),
        ({"knots": "quantile", "degree": 2}, {"basis": "spline"}),
        ({"period": 4}, {"basis": "fourier"}),
        ({"width": 0.3}, {"basis": "rbf"}),
        ({"size": 0}, {"penalty": "subset"}),
        ({"mix": 0.3, "lam": 50}, {"penalty": "elastic-net"}),
    ],
)
def test_an_option_asks_for_the_one_thing_that_reads_it(option, implied):
    fit, line = regviz.fit({"x": X, "y": Y}, "y", **option), regviz.fit({"x": X, "y": Y}, "y")
    assert fit.rss == regviz.fit({"x": X, "y": Y}, "y", **option, **implied).rss != line.rss


@pytest.mark.parametrize("option", [{"lam": 2}, {"df": 2}, {"count": 4}])
def test_an_option_that_several_read_is_refused_alone(option):
    with pytest.raises(regviz.RegvizError, match="but no"):
        regviz.fit({"x": X, "y": Y}, "y", **option)


def test_whole_weights_are_asked_about_and_others_are_precisions():
    data = {"x": X, "y": Y, "w": np.arange(60) % 4 + 1.0, "on": np.arange(60) % 2}
    with pytest.raises(regviz.RegvizError, match="--weights-are"):
        regviz.fit(data, "y", "x", weights="w")
    stated = regviz.fit(data, "y", "x", weights="w", weights_are="precisions")
    error = np.sqrt(np.polyfit(X, Y, 1, w=np.sqrt(data["w"]), cov=True)[1][0, 0])
    for fit in (
        regviz.fit(data, "y", "x", weights="2*w"),
        regviz.fit(data | {"w": data["w"] / 3}, "y", "x", weights="w"),
    ):
        assert (*fit.std_errors, fit.aic) == pytest.approx((error, stated.aic))
    assert regviz.fit(data, "y", "x", weights="on").coefficients == slope(X[1::2], Y[1::2])


def test_the_only_input_may_give_the_weights_too():
    fit = regviz.fit({"x": X, "y": Y}, "y", weights="1/x^2")
    assert fit.coefficients == slope(X, Y, w=1 / X)


@pytest.mark.parametrize("tiny", [1.4e-17, 3e-8])
def test_an_error_bar_that_is_only_rounding_is_refused(tiny):
    data = {"x": X, "y": Y, "sd": np.where(np.arange(60) == 3, tiny, 0.5)}
    with pytest.raises(regviz.RegvizError, match=r"row 4.*rounding"):
        regviz.fit(data, "y", "x", sigma="sd")


def test_weights_from_such_a_bar_are_refused_but_bars_over_many_decades_are_not():
    with pytest.raises(regviz.RegvizError, match="row 4"):
        regviz.fit({"x": X, "y": Y, "s": (np.arange(60) != 3) + 1e-17}, "y", "x", weights="1/s^2")
    y = 10.0 ** np.linspace(-6, 6, 60)
    assert regviz.fit({"x": y, "y": 2 * y, "sd": y / 50}, "y", "x", sigma="sd").rows_used == 60


@pytest.mark.parametrize("rare", ["a", "m", "z"])
@pytest.mark.parametrize("model", [{"x": ["x", "g"]}, {"x": "x", "by": "g"}])
def test_a_level_with_no_training_rows_gets_the_mean_level(rare, model):
    """However it is spelt, among the test rows and in a fold alike."""
    rows = np.arange(60)
    g, fold = np.where(rows >= 55, rare, np.where(rows % 3, "k", "p")), rows >= 30
    y = Y + 5 * (g == "p") + X * (g == "k")

    def squares(train):
        p, shared = (g == "p") * 1.0, [np.ones(60), X]
        p[g == rare] = p[train & (g != rare)].mean()
        own = [] if not train[g == rare].any() else [(g == rare) * 1.0]
        levels = [p, *own]
        A = np.column_stack([*shared, *levels, *(X * v for v in levels if "by" in model)])
        return ((y - A @ np.linalg.lstsq(A[train], y[train])[0])[~train] ** 2).sum()

    data = {"x": X, "g": g, "y": y, "fold": fold * 1, "first": ~fold * 1}
    tested = regviz.fit(data, "y", split="first", **model)
    assert tested.test_mse == pytest.approx(squares(~fold) / 30)
    validated = regviz.fit(data, "y", folds="fold", **model)
    assert validated.cv_mse == pytest.approx((squares(fold) + squares(~fold)) / 60)


def test_a_curve_with_no_intercept_measures_r_squared_about_the_mean():
    y = 100 + Y - 2 * X
    fit = regviz.fit({"x": X, "y": y}, "y", model="power-law")
    assert fit.r_squared == pytest.approx(1 - fit.rss / (60 * y.var()))
    assert fit.adjusted_r_squared == pytest.approx(1 - fit.rss / 58 / y.var(ddof=1))


def test_the_api_raises_its_warnings():
    with pytest.warns(regviz.RegvizWarning, match="target is constant") as caught:
        regviz.fit({"x": X, "y": np.ones(60)}, "y")
    assert caught[0].filename == __file__
    with pytest.warns(regviz.RegvizWarning, match="extrapolation"):
        regviz.fit({"x": X, "y": Y}, "y").predict({"x": [100]})


@pytest.mark.parametrize(
    ("names", "target"),
    [("price a b c", "price"), ("a price sales b", "sales"), ("worth a b c", "worth")],
)
def test_the_first_target_need_not_be_last(names, target):
    rng = np.random.default_rng(1)
    data = {name: rng.normal(size=60) for name in names.split()}
    data[target] += 2 * data["a"] + data["b"]
    assert regviz.suggested(data)["y"] == target


def test_blas_has_one_thread_while_jobs_share_the_cores():
    def limits():
        return {own["num_threads"] for own in threadpool_info() if own["user_api"] == "blas"}

    ended = threading.Event()
    with threadpool_limits(2, "blas"):
        before = limits()
        jobs = [limits, lambda: ended.wait(60) and limits(), lambda: ended.set() or limits()]
        assert list(in_order(jobs, 2)) == [{1}] * 3
        assert limits() == before


def test_a_unit_in_the_heading_is_the_unit_of_the_model():
    fit = regviz.fit({"mass (kg)": X, "y": Y}, "y")
    assert fit.predict({"mass (kg)": ["2 kg", "3 kg"]}) == pytest.approx(
        fit.predict({"mass (kg)": [2, 3]})
    )
    for new in ({"mass (kg)": ["4 lb", "6 lb"]}, {"mass (lb)": [4, 6]}):
        with pytest.raises(regviz.RegvizError, match=r"onvert .* to kg"):
            fit.predict(new)


def test_a_penalty_does_not_hide_that_neighbours_in_time_are_alike():
    fit = regviz.fit({"day": DAYS, "y": np.sin(np.arange(60) / 2)}, "y", penalty="ridge", lam=1)
    assert "intervals are too narrow" in " ".join(fit.warnings)
