"""Optima that are hard to find, against SciPy started at the truth."""

from datetime import date, timedelta

import numpy as np
import pytest
from scipy.optimize import curve_fit

import regviz
from regviz.analysis.parameters.landscape import landscape, parameter_ranges
from regviz.analysis.workspace import Workspace
from regviz.base.errors import Question
from regviz.data.frames import as_table
from regviz.features.formulas import parse
from regviz.features.parameters.origins import rebase
from regviz.features.spec import Parameter, Span
from regviz.model.settings import Data, Settings


def peak(x, a, b, centre, width):
    return a + b * np.exp(-(((x - centre) / width) ** 2) / 2)


def wave(x, a, b, c, period):
    return a + b * np.sin(2 * np.pi * x / period) + c * np.cos(2 * np.pi * x / period)


def damped(x, a, b, k, w, phase):
    return a + b * np.exp(-k * x) * np.sin(w * x + phase)


def decay(x, a, b, k):
    return a + b * np.exp(-k * (x - x[0]))


def rise(x, a, b, k):
    return a + b * np.exp(k * (x - x[-1]))


def power_law(x, b, p):
    return b * (x / x[0]) ** p


def noisy(curve, x, truth, sd=0.1, seed=0):
    """The columns, and SciPy's values and RSS."""
    y = curve(x, *truth) + sd * np.random.default_rng(seed).standard_normal(len(x))
    values = curve_fit(curve, x, y, truth, ftol=1e-14, xtol=1e-14)[0]
    return {"x": x, "y": y}, values, ((y - curve(x, *values)) ** 2).sum()


EVEN, YEARS = np.arange(6000.0), np.arange(1990.0, 2020)
UNEVEN = np.sort(np.random.default_rng(0).uniform(0, 100, 60))
GAPPY = EVEN[np.sin(EVEN / 170) > 0]
EXPONENTIAL = {"terms": "exp(-k*x)", "parameters": "k"}
CASES = {
    "narrow peak": (peak, EVEN, (3, 1, 2521.3, 0.9), {"model": "peak"}),
    "narrow dip": (peak, GAPPY, (3, -1, 1300.4, 1.2), {"model": "peak"}),
    "2,300 cycles": (wave, EVEN, (3, 0.1, 0.05, 2.61), {"model": "sinusoid"}),
    "cycles and gaps": (wave, GAPPY, (3, 1, 0.5, 3.37), {"model": "sinusoid"}),
    "beyond Nyquist": (wave, UNEVEN, (3, 1, 0.5, 0.413), {"model": "sinusoid"}),
    "typed wave": (
        damped,
        EVEN,
        (3, 1, 1e-3, 2.2, 1),
        {"terms": "exp(-k*x)*sin(w*x+f)", "parameters": ["k", "w", "f"]},
    ),
    "decay in years": (decay, YEARS, (3, 9, 0.6), {"model": "decay"}),
    "decay across 0": (decay, EVEN - 3000, (3, 9, 0.4), {"model": "decay"}),
    "late rise": (rise, EVEN, (3, 9, 0.3), {"model": "decay"}),
    "typed growth in seconds": (decay, 1.7e9 + YEARS, (3, 1, -0.1), EXPONENTIAL),
    "power law in years": (power_law, YEARS, (2, 150), {"model": "power-law"}),
}


@pytest.mark.parametrize("case", CASES)
def test_the_search_finds_the_optimum_beside_the_truth(case):
    curve, x, truth, options = CASES[case]
    columns, values, rss = noisy(curve, x, truth)
    fit = regviz.fit(columns, "y", **options)
    assert fit.rss == pytest.approx(rss, rel=1e-8)
    np.testing.assert_allclose(fit.predict(columns), curve(x, *values), atol=1e-4)
    assert fit.optimal


def test_a_peak_in_one_group_and_a_dip_in_the_other_do_not_cancel():
    columns, _, _ = noisy(peak, np.repeat(EVEN, 2), (0, 1, 2521.3, 0.9))
    columns |= {"y": columns["y"] * np.tile([1, -1], len(EVEN)), "g": ["a", "b"] * len(EVEN)}
    fit = regviz.fit(columns, "y", "x", model="peak", by="g", share=("centre", "width"))
    assert fit.parameters["centre"] == pytest.approx(2521.3, abs=0.3)


def test_a_start_is_judged_on_every_row():
    # No scan follows a parameter that is inside a function of x.
    columns, values, _ = noisy(peak, np.sqrt(EVEN), (3, 1, 50.21, 0.01))
    options = {"parameters": ["m", "s"], "start": {"m": 50.21, "s": 0.01}}
    fit = regviz.fit(columns | {"x": EVEN}, "y", terms="exp(-((sqrt(x)-m)/s)^2/2)", **options)
    assert list(fit.parameters.values()) == pytest.approx(values[2:], rel=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_an_alias_that_fits_better_by_chance_is_not_taken(seed):
    months = np.array([date(2000 + k // 12, k % 12 + 1, 1).toordinal() for k in range(48)], float)
    columns, values, _ = noisy(wave, months - months[0], (0, 1, 0.5, 365.25), sd=0.6, seed=seed)
    fit = regviz.fit(columns, "y", model="sinusoid")
    assert fit.parameters["period"] == pytest.approx(values[3], rel=1e-5)


def test_a_term_stays_defined_on_rows_outside_the_sample():
    columns, _, rss = noisy(lambda x, b, c: b * np.log(x - c), EVEN, (1, -0.5), sd=0.01)
    fit = regviz.fit(columns, "y", terms="log(x-c)", parameters="c", intercept=False)
    assert fit.rss == pytest.approx(rss, rel=1e-8)


def test_growth_on_dates_has_quantities_in_days_and_at_the_first_date():
    days = np.arange(25.0)
    columns, (a, b, k), _ = noisy(decay, days, (5, 20, -0.15), sd=3)
    columns["x"] = [date(2021, 9, 6) + timedelta(day) for day in days]
    fit = regviz.fit(columns, "y", "x", model="decay")
    found = {quantity["name"]: quantity["value"] for quantity in fit.quantities}
    doubling = -np.log(2) / k
    assert found == pytest.approx(
        {
            "doubling time": doubling / 365.2425,
            "doubling time in days": doubling,
            "plateau": a,
            "value at 2021-09-06": a + b,
        },
        rel=1e-5,
    )


def test_a_coefficient_of_a_usual_size_is_still_that_at_0():
    columns, (_, b, k), _ = noisy(decay, np.linspace(20, 24, 30), (3, 9, 1.0))
    fit = regviz.fit(columns, "y", model="decay")
    assert fit.coefficients == pytest.approx([b * np.exp(20 * k)], rel=1e-5)


@pytest.mark.parametrize(
    ("typed", "rebased"),
    [
        ('x*exp(-"x"*k)*sin(x)', 'x*exp(-("x"-1990)*k)*sin(x)'),
        ("x^k/2^(k*x)", "(x/2019)^k/2^(k*(x-1990))"),
        ("1-exp(-k*x)", None),
        ("exp(-k/x)", None),
        ("exp(-k*x*x)", None),
        ("exp(k*(x-2000))", None),
    ],
)
def test_x_is_measured_from_elsewhere_only_where_that_scales_the_term(typed, rebased):
    formula = parse(typed, ["x"], parameters={"k": 0.1})
    found = rebase(formula, lambda name: Span(name, 1990.0, 2019.0))
    assert found.text == (rebased or typed)
    if rebased:
        ratios = found.evaluate({"x": YEARS}) / formula.evaluate({"x": YEARS})
        np.testing.assert_allclose(ratios, ratios[0, 0], rtol=1e-11)


def test_a_term_that_depends_on_the_origin_gets_advice_on_it():
    columns, _, _ = noisy(decay, YEARS, (3, -3, 0.5))
    fit = regviz.fit(columns, "y", terms="1/(1+c*exp(-k*x))", parameters=["c", "k"])
    assert any("try (x - 1990) in place of x" in warning for warning in fit.warnings)


def dose_response(name, logs):
    def curve(x, a, b, middle, hill):
        return a + b / (1 + 10 ** (hill * (middle - x)))

    columns, values, _ = noisy(curve, logs, (95, -90, logs.mean(), 1), sd=2)
    table = as_table({name: logs, "y": columns["y"]})
    return Settings(Data(table, "y")).changed(inputs=(name,), model="dose-response"), values


@pytest.mark.parametrize(
    ("name", "low"), [("x", -9), ("x", -2), ("logDose", 0), ("log10 (nM)", 1), ("lg_c", -9)]
)
def test_log_doses_are_asked_about_and_the_first_answer_gives_the_hill_slope(name, low):
    settings, (_, _, middle, hill) = dose_response(name, np.linspace(low, low + 5, 22))
    with pytest.raises(Question, match="logarithms") as asked:
        Workspace().fit(settings)
    fit = Workspace().fit(settings.changed(**asked.value.choices[0].changes))
    assert fit.parameters == pytest.approx({"ec50": 10**middle, "hill": hill}, rel=1e-5)


@pytest.mark.parametrize("name", ["dose", "analog", "logger", "1*log"])
def test_other_doses_are_not_asked_about(name):
    settings, _ = dose_response(name.removeprefix("1*"), np.linspace(0, 5, 22))
    assert Workspace().fit(settings.changed(inputs=(name,))).parameters["ec50"] > 0


@pytest.mark.parametrize("case", ["narrow dip", "cycles and gaps"])
def test_the_plot_of_the_error_reaches_a_narrow_valley(case):
    curve, x, truth, options = CASES[case]
    table = as_table(noisy(curve, x, truth)[0])
    fit = Workspace().fit(Settings(Data(table, "y")).changed(inputs=("x",), **options))
    (found,) = landscape(fit, parameter_ranges(fit)).run()
    assert np.nanmin(found.errors) == pytest.approx(fit.train_error, rel=0.1)
    cell = np.unravel_index(np.nanargmin(found.errors), found.errors.shape)[::-1]
    assert [grid[k] for grid, k in zip(found.grids, cell, strict=True)] == [
        *fit.parameters.values()
    ]


def test_one_far_row_does_not_hide_a_wave():
    columns, _, rss = noisy(wave, np.append(YEARS, 1e5), (3, 1, 0.5, 7.1))
    fit = regviz.fit(columns, "y", model="sinusoid")
    assert fit.rss <= rss * (1 + 1e-8)
    assert fit.parameters["period"] == pytest.approx(7.1, abs=0.1)


def test_a_parameter_that_runs_off_towards_zero_has_no_error():
    x = np.linspace(0.1, 1, 12)
    settings = Settings(Data(as_table({"x": x, "y": np.log(x)}), "y"))
    settings = settings.changed(terms=("(c/x)^0.01",), parameters=(Parameter("c", 1e-200),))
    assert Workspace().fit(settings).parameter_errors == {"c": None}
