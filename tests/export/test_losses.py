"""Scripts and equations of the losses other than squared error."""

from dataclasses import replace

import numpy as np
import pytest

from regviz.analysis.predicting.prediction import predict
from regviz.base.errors import RegvizError
from regviz.data.table import Column
from regviz.export.equations.equation import equation
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.export.scripts.steps import AGREES
from tests.export.models import NEW, ODD, TARGET, cells, fitted, table
from tests.export.readers import READERS, run_python, run_r


def with_outcomes(source):
    random, y = np.random.default_rng(5), source[TARGET].values
    chance, trials = 1 / (1 + np.exp(0.5 - y)), random.integers(1, 9, len(y))
    is_event = random.random(len(y)) < chance
    columns = (
        Column("answer", "category", 1.0 * is_event, ("no", 'y"es')),
        Column("coded", "number", 1.0 + is_event),
        Column("sure", "number", 1.0 * (is_event | (source["kind"].values == 1))),
        Column("trials", "number", 1.0 * trials),
        Column("hits", "number", 1.0 * random.binomial(trials, chance)),
        Column("events", "number", 1.0 * random.poisson(trials * np.exp(y / 2))),
        Column("fall", "number", 3 * np.exp(-source["x"].values) + 0.05 * random.standard_t(2, 60)),
    )
    return replace(source, columns=(*source.columns, *columns))


ROWS = with_outcomes(table())
LOSSES = {
    "words": {"loss": "logistic", "target": "answer"},
    "trials": {"loss": "logistic", "target": "hits", "trials": "trials", "weights": "w"},
    "exposure": {"loss": "poisson", "target": "events", "exposure": "trials"},
    "huber": {"loss": "huber", "weights": "w"},
    "bisquare": {"loss": "bisquare"},
    "quantile": {"loss": "quantile", "quantile": 0.3, "weights": "w"},
}
LASSO = {"penalty": "lasso", "lam": 4.0}
SELECTING = {
    "lasso": LASSO | {"unpenalized": ("x",)},
    "refit": LASSO | {"lam": 12.0, "refit": True},
}
QUADRATIC = {
    "ridge": {"penalty": "ridge", "lam": 3.0},
    "smooth": {"inputs": ("x",), "basis": "spline", "count": 4, "penalty": "smooth", "lam": 0.01},
    "pooling": {"inputs": ("x",), "by": "kind", "penalty": "pooling", "lam": 2.0},
}
MODELS = {"none": {}, "origin": {"intercept": False, "inputs": ("x", ODD)}} | SELECTING | QUADRATIC
CASES = {
    f"{loss}, {name}": {"inputs": ("x", "kind", ODD, "flat")} | LOSSES[loss] | model
    for loss in LOSSES
    for name, model in MODELS.items()
    if name not in {"bisquare": SELECTING, "quantile": QUADRATIC}.get(loss, ())
}
CASES |= {
    "codes": {"loss": "logistic", "target": "coded", "inputs": ("year",), "basis": "poly"},
    "elastic net": {**CASES["exposure, ridge"], "penalty": "elastic-net"},
    "Firth": {"loss": "logistic", "target": "sure", "inputs": ("x", "kind")},
    "Huber's decay": {"loss": "huber", "target": "fall", "inputs": ("x",), "model": "decay"},
    "bisquare decay": {"loss": "bisquare", "target": "fall", "inputs": ("x",), "model": "decay"},
}
CLOSE = {"rel": 1e-6, "abs": 1e-6}


@pytest.fixture(scope="module")
def fits():
    return {name: fitted(ROWS, **model) for name, model in CASES.items()}


@pytest.fixture(scope="module")
def in_r(fits, tmp_path_factory):
    scripts = map(r_script, fits.values())
    return dict(zip(CASES, run_r(scripts, tmp_path_factory.mktemp("r")), strict=True))


def expected(fit):
    """Every new row has one unit of exposure."""
    ones = Column("trials", "number", np.ones(NEW.rows))
    return predict(fit, replace(NEW, columns=(*NEW.columns, ones))).values


@pytest.mark.parametrize("case", CASES)
def test_python_predicts_the_same(case, fits, tmp_path, capsys):
    names = run_python(python_script(fits[case]), tmp_path)
    assert names["predict"](cells()) == pytest.approx(expected(fits[case]), **CLOSE)
    assert AGREES in capsys.readouterr().out


@pytest.mark.parametrize("case", CASES)
def test_r_predicts_the_same(case, fits, in_r):
    printed, predictions = in_r[case]
    assert predictions == pytest.approx(expected(fits[case]), **CLOSE)
    assert AGREES in printed


def test_plain_fits_use_the_usual_libraries(fits):
    assert "glm(" in r_script(fits["words, none"])
    assert "quantreg" in r_script(fits["quantile, lasso"])
    assert "PoissonRegressor" in python_script(fits["exposure, none"])
    assert fits["Firth"].separation_note


def test_a_quantile_under_ridge_says_that_it_has_no_script():
    with pytest.raises(RegvizError, match="no script for the quantile loss under ridge"):
        r_script(fitted(ROWS, **LOSSES["quantile"], inputs=("x",), penalty="ridge", lam=1.0))


@pytest.mark.parametrize("case", ["words, lasso", "exposure, none", "codes", "quantile, none"])
def test_a_spreadsheet_gives_the_prediction(case, fits):
    fit = fits[case]
    found = READERS["spreadsheet"](equation(fit, "spreadsheet"), fit)
    assert found == pytest.approx(expected(fit), rel=1e-9)


def test_an_equation_has_the_link_on_its_left(fits):
    text = equation(fits["words, none"], "text")
    assert text.startswith("log(p/(1 - p)) = ") and 'p = P(answer = "y""es")' in text
    assert equation(fits["exposure, none"], "text").startswith("log(events/trials) = ")
    assert "the 30% quantile" in equation(fits["quantile, none"], "text")
