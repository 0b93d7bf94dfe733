import shutil
import subprocess

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.preprocessing import StandardScaler

from regviz.analysis.settings import Data, Settings
from regviz.analysis.translation import TOOLS, from_tool, translations
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.errors import RegvizError

RANDOM = np.random.default_rng(3)
X = RANDOM.normal(1, [1, 5, 0.2, 2], (40, 4))
Y = 7 + X @ [3, 0.4, -9, 0] + RANDOM.normal(0, 2, 40)
W = RANDOM.uniform(0.5, 4, 40)
TABLE = as_table({**dict(zip("abcd", X.T, strict=True)), "y": Y, "w": W})

PENALTIES = (
    {"penalty": "none"},
    {"penalty": "ridge", "lam": 9.0},
    {"penalty": "lasso", "lam": 40.0},
    {"penalty": "elastic-net", "lam": 25.0, "mix": 0.7},
)
VARIANTS = (
    {},
    {"standardize": False},
    {"weights": "w"},
    {"intercept": False},
    {"intercept": False, "standardize": False, "weights": "w"},
    {"unpenalized": ("b",)},
)
MODELS = [penalty | variant for penalty in PENALTIES for variant in VARIANTS]


def fitted(**model):
    return Workspace().fit(Settings(Data(TABLE, "y")).changed(inputs=tuple("abcd"), **model))


def in_words_of(tool, fit):
    return next(found for found in translations(fit) if found.tool == tool)


@pytest.mark.parametrize("model", [m for m in MODELS if "unpenalized" not in m], ids=str)
def test_scikit_learn_finds_the_same_fit(model):
    fit, weights, terms = fitted(**model), W if "weights" in model else None, X
    found = in_words_of("scikit-learn", fit)
    if "StandardScaler" in found.remark:
        terms = StandardScaler().fit(X, sample_weight=weights).transform(X)
    if "root mean square" in found.remark:
        terms = X / np.sqrt(np.average(X**2, axis=0, weights=weights))
    peer = eval(found.call, vars(linear_model).copy()).set_params(tol=1e-14)
    predictions = peer.fit(terms, Y, sample_weight=weights).predict(terms)
    assert predictions == pytest.approx(fit.fitted, rel=1e-8, abs=1e-8)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_glmnet_finds_the_same_fit(tmp_path):
    fits = [fitted(**model) for model in MODELS]
    np.savetxt(tmp_path / "cells", np.column_stack([X, Y, W]))
    lines = [
        "if (!require(glmnet)) quit(status = 9)",
        'cells <- as.matrix(read.table("cells")); y <- cells[, 5]; w <- cells[, 6]',
    ]
    for found in (in_words_of("glmnet", fit) for fit in fits):
        lines.append("X <- cells[, 1:4]")
        if "root mean square" in found.remark:
            lines.append("X <- scale(X, FALSE, sqrt(colMeans(X^2)))")
        exact = f"predict({found.call[:-1]}, thresh = 1e-22), X)"
        values = f"fitted({found.call})" if found.call.startswith("lm") else exact
        lines.append(f'cat(sprintf("%.17g", {values}), "\\n")')
    (tmp_path / "a.R").write_text("\n".join(lines))
    run = subprocess.run(["Rscript", "a.R"], cwd=tmp_path, capture_output=True, text=True)
    if run.returncode == 9:
        pytest.skip("glmnet is not installed")
    assert run.returncode == 0, run.stderr
    for model, fit, line in zip(MODELS, fits, run.stdout.splitlines(), strict=True):
        assert np.array(line.split(), float) == pytest.approx(fit.fitted, rel=1e-8, abs=1e-8), model


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("model", MODELS, ids=str)
def test_a_call_translates_back(tool, model):
    found = in_words_of(tool, fitted(**model))
    if not found.call:
        assert "cannot exempt" in found.remark or "always centres" in found.remark
        return
    elsewhere = fitted(**model | {"penalty": "subset", "size": 1, "mix": 0.5})
    wanted = {"penalty": model["penalty"], "lam": model.get("lam"), "mix": model.get("mix", 0.5)}
    assert from_tool(elsewhere, tool, found.call) == wanted


@pytest.mark.parametrize(
    ("tool", "text", "penalty", "lam"),
    [
        ("scikit-learn", "0.5", "lasso", 40),
        ("scikit-learn", "m = linear_model.Ridge(2, tol=1e-9)", "ridge", 2),
        ("scikit-learn", "alpha=0.5, l1_ratio=0.5", "elastic-net", 30),
        ("scikit-learn", "ElasticNet(alpha=.5)", "elastic-net", 30),
        ("glmnet", "s = 0.25", "lasso", 20),
        ("glmnet", 'f <- glmnet::glmnet(x, y, lambda=1, family="gaussian")', "lasso", 80),
        ("MATLAB", "[B, info] = lasso(X, y, Lambda=0.5);", "lasso", 40),
        ("MATLAB", "'Lambda', 0.5, 'Alpha', 0.5", "elastic-net", 30),
        ("MATLAB", "ridge(y, X, 3.9)", "ridge", 4),
    ],
)
def test_typed_arguments(tool, text, penalty, lam):
    changes = from_tool(fitted(penalty="lasso", lam=1.0), tool, text)
    assert (changes["penalty"], changes["lam"]) == (penalty, lam)


@pytest.mark.parametrize(
    ("tool", "text", "cause"),
    [
        ("scikit-learn", "", "Give alpha"),
        ("scikit-learn", "alpha=1/3", "plain number"),
        ("scikit-learn", "alpha=0,5", "twice"),
        ("scikit-learn", "0,5", "Name the arguments"),
        ("scikit-learn", "alpha=-1", "0 or more"),
        ("scikit-learn", "alpha=1e300", "1e290"),
        ("scikit-learn", "Lasso(alpha=1, positive=True)", "no counterpart"),
        ("scikit-learn", "Lasso(alpha=1, l1_ratio=0.2)", "no counterpart"),
        ("scikit-learn", "Lasso(alpha=1, fit_intercept=False)", "fit_intercept on"),
        ("scikit-learn", "print(1)", "cannot be translated"),
        ("glmnet", "lambda = c(1, 2)", "plain number"),
        ("glmnet", "glmnet(lambda = 0,5)", "Name the arguments"),
        ("glmnet", "lambda = 1, alpha = 2", "from 0 to 1"),
        ("glmnet", "lambda = 1, standardize = FALSE", "standardize on"),
        ("glmnet", 'lambda = 1, family = "binomial"', "no counterpart"),
        ("Stata", "1", "no translation"),
    ],
)
def test_what_would_be_another_fit_is_refused(tool, text, cause):
    with pytest.raises(RegvizError, match=cause):
        from_tool(fitted(penalty="lasso", lam=1.0), tool, text)


def test_matlab_is_labelled_and_subsets_have_no_call():
    assert "documentation" in in_words_of("MATLAB", fitted()).remark
    assert [found.call for found in translations(fitted(penalty="subset", size=2))] == [""] * 3


def test_a_tool_that_cannot_exempt_terms_is_not_taken_at_its_word():
    with pytest.raises(RegvizError, match="cannot exempt"):
        from_tool(fitted(penalty="lasso", lam=1.0, unpenalized=("a",)), "MATLAB", "0.5")
