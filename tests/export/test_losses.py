"""Scripts, equations, translations and reports of the losses other than squared error."""

from dataclasses import replace

import numpy as np
import pytest

from regviz.analysis.predicting.prediction import predict
from regviz.analysis.translation.tools import from_tool, translations
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.data.table import Column
from regviz.export.equations.equation import equation
from regviz.export.report import save_report
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.export.scripts.steps import AGREES
from regviz.figures.core.scene import Look, Scene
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


@pytest.mark.parametrize("case", ["words, ridge", "trials, lasso", "elastic net"])
def test_the_translated_call_gives_the_same_fit_in_glmnet(case, fits, tmp_path):
    model = CASES[case] | {"inputs": ("x", "year")}
    fit = fitted(ROWS, **model)
    call = next(each.call for each in translations(fit) if each.tool == "glmnet")
    assert from_tool(fit, "glmnet", call)["lam"] == pytest.approx(fit.lam, rel=1e-9)
    x, year, w, trials, y = (
        f"c({', '.join(map(repr, ROWS[name].values.tolist()))})"
        for name in ("x", "year", "w", "trials", model["target"])
    )
    script = (
        f"library(glmnet)\nX <- cbind({x}, {year})\nw <- {w}\nexposure <- {trials}\ny <- {y}\n"
        + ("y <- cbind(exposure - y, y)\n" if "trials" in model else "")
        + f"slopes <- function(new) as.vector({call[:-1]}, thresh = 1e-16)$beta)"
    )
    ((_, slopes),) = run_r([script], tmp_path, "slopes")
    assert slopes == pytest.approx(fit.original[1:], rel=1e-5, abs=1e-9)


def test_a_call_for_another_loss_is_refused(fits):
    with pytest.raises(RegvizError, match='family = "binomial"'):
        from_tool(fits["words, ridge"], "glmnet", "glmnet(X, y, lambda = 0.1)")
    assert not any(each.call for each in translations(fits["huber, ridge"]))


def test_a_report_lists_only_the_knob_of_its_own_loss(fits, tmp_path):
    save_report(Scene(fits["huber, none"], Look(), Workspace()), [], tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<th>δ</th>" in report and "<th>τ</th>" not in report and "RSS" not in report
