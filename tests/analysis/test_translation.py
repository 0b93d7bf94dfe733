import shutil
import subprocess

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.preprocessing import StandardScaler

from regviz.analysis.translation.tools import TOOLS, from_tool, translations
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings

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
        ("glmnet", "lambda = 1, control = list(thresh = 1e-9, dfmax = 2)", "dfmax"),
        ("glmnet", "lambda = 1, control = list(big = 0.1)", "big"),
        ("glmnet", "lambda = 1, control = list(maxit = 1)", "far from"),
        ("glmnet", "lambda = 1, control = list(alpha = 0)", "not a control"),
        ("glmnet", "lambda = 1, control = mine", "Write it out"),
        ("glmnet", "lambda = 1, lower.limits = 0", "no counterpart"),
        ("glmnet", 'lambda = 1, family = gaussian(link = "log")', "no counterpart"),
        ("scikit-learn", "Lasso(alpha=1, tol=0.5)", "far from"),
        ("scikit-learn", "Lasso(alpha=1).fit(X, y, sample_weight=w)", "has weights"),
        ("Stata", "1", "no translation"),
    ],
)
def test_what_would_be_another_fit_is_refused(tool, text, cause):
    with pytest.raises(RegvizError, match=cause):
        from_tool(fitted(penalty="lasso", lam=1.0), tool, text)


@pytest.mark.parametrize(
    ("tool", "text"),
    [
        ("glmnet", "glmnet(X, y, lambda = 0.25, control = list(thresh = 1e-14, maxit = 100000L))"),
        ("glmnet", "control = glmnet.control(fdev = 0, dfmax = NULL, pmax = 4), lambda = c(0.25)"),
        ("glmnet", "glmnet(model.matrix(~ 0 + ., data = d), y, lambda = .25, control = list())"),
        ("glmnet", "s = .25, weights = NULL, lower.limits = -Inf, relax = FALSE, trace.it = 1"),
        ("glmnet", 's = .25, penalty.factor = rep(1, ncol(X)), type.gaussian = "naive"'),
        ("scikit-learn", "m = Lasso(0.25, random_state=RandomState(seed=1)).fit(X, y)"),
        ("MATLAB", "lasso(X, y, 'Lambda', [0.25], 'Options', statset(UseParallel=true))"),
    ],
)
def test_arguments_that_do_not_change_the_answer_are_accepted(tool, text):
    changes = from_tool(fitted(penalty="lasso", lam=1.0), tool, text)
    assert (changes["penalty"], changes["lam"]) == ("lasso", 20)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_a_family_object_has_its_own_ridge_scale(tmp_path):
    call = "glmnet(X, y, alpha = 0.3, lambda = 0.4, family = gaussian(), thresh = 1e-20)"
    fit = fitted(**from_tool(fitted(), "glmnet", call))
    np.savetxt(tmp_path / "cells", np.column_stack([X, Y]))
    (tmp_path / "a.R").write_text(
        "if (!require(glmnet)) quit(status = 9)\n"
        'd <- as.matrix(read.table("cells")); X <- d[, 1:4]; y <- d[, 5]\n'
        f'cat(sprintf("%.17g", predict({call}, X)))'
    )
    run = subprocess.run(["Rscript", "a.R"], cwd=tmp_path, capture_output=True)
    if run.returncode == 9:
        pytest.skip("glmnet is not installed")
    assert np.array(run.stdout.split(), float) == pytest.approx(fit.fitted, rel=1e-7, abs=1e-7)


def test_matlab_is_labelled_and_subsets_have_no_call():
    assert "documentation" in in_words_of("MATLAB", fitted()).remark
    assert [found.call for found in translations(fitted(penalty="subset", size=2))] == [""] * 3


def test_a_tool_that_cannot_exempt_terms_is_not_taken_at_its_word():
    with pytest.raises(RegvizError, match="cannot exempt"):
        from_tool(fitted(penalty="lasso", lam=1.0, unpenalized=("a",)), "MATLAB", "0.5")


COUNTS = {"source": as_table({**dict(zip("abcd", X.T, strict=True)), "y": Y, "w": np.ceil(W)})}
COUNTS |= {"weights": "w", "weights_are": "counts"}


@pytest.mark.parametrize(
    ("model", "tool", "text", "cause"),
    [
        ({}, "scikit-learn", "LinearRegression(positive=True)", "no counterpart"),
        ({}, "scikit-learn", "LinearRegression(False)", "no counterpart"),
        ({}, "scikit-learn", "LinearRegression(fit_intercept=False)", "fit_intercept on"),
        ({"intercept": False}, "scikit-learn", "LinearRegression()", "fit_intercept off"),
        ({}, "glmnet", "lm(y ~ X - 1)", "intercept on"),
        ({}, "glmnet", "lm(formula = y ~ 0 + X)", "intercept on"),
        ({"intercept": False}, "glmnet", "lm(y ~ X)", "intercept off"),
        ({}, "glmnet", "lm(log(y) ~ X)", "another target"),
        ({}, "glmnet", "lm(y ~ a * b)", "other terms"),
        ({}, "glmnet", "lm(y ~ 1)", "other terms"),
        ({}, "glmnet", "lm(y ~ X, offset = z)", "no counterpart"),
        ({}, "glmnet", "lm(y ~ X, d, a > 1)", "no counterpart"),
        ({}, "glmnet", "lm(y ~ X, weights = w)", "no counterpart"),
        ({}, "glmnet", "lm(y ~ X, subset = rep(seq_along(w), w))", "no counts"),
        ({"weights": "w"}, "glmnet", "lm(y ~ X)", "has weights"),
        ({"weights": "w"}, "glmnet", "glmnet(X, y, lambda = 1)", "has weights"),
        ({"weights": "w"}, "glmnet", "glmnet(X, y, lambda = 1, weights = NULL)", "has weights"),
        ({"unpenalized": ("b",)}, "glmnet", "s = 1, penalty.factor = rep(1, 4)", "exempts"),
        ({"unpenalized": ("b",)}, "glmnet", "glmnet(X, y, lambda = 1)", "exempts"),
        ({"unpenalized": ("b",)}, "glmnet", "s = 1, penalty.factor = c(0, 1, 1, 1)", "exempts"),
        (COUNTS, "glmnet", "lm(y ~ X, weights = w)", "standard errors"),
        (COUNTS, "MATLAB", "fitlm(X, y, 'Weights', w)", "standard errors"),
        ({}, "MATLAB", "fitlm(X, y, 'Intercept', false)", "intercept on"),
        ({}, "MATLAB", "fitlm(t, 'y ~ a + b - 1')", "intercept on"),
        ({}, "MATLAB", "fitlm(X, y, 'RobustOpts', 'on')", "no counterpart"),
        ({}, "MATLAB", "fitlm(X, y, 'quadratic')", "no counterpart"),
    ],
)
def test_other_settings_than_the_penalty_must_agree(model, tool, text, cause):
    with pytest.raises(RegvizError, match=cause):
        from_tool(fitted(penalty="lasso", lam=1.0, **model), tool, text)


@pytest.mark.parametrize(
    ("tool", "text"),
    [
        ("scikit-learn", "LinearRegression(positive=False, n_jobs=2)"),
        ("glmnet", "m <- lm(y ~ ., data = d)"),
        ("glmnet", "lm(y ~ 1 + a + b + c + d, cells)"),
        ("MATLAB", "fitlm(X, y, 'linear')"),
    ],
)
def test_plain_least_squares_is_accepted(tool, text):
    assert from_tool(fitted(penalty="lasso", lam=1.0), tool, text)["penalty"] == "none"


@pytest.mark.parametrize("tool", TOOLS)
def test_a_call_for_counts_translates_back(tool):
    fit = fitted(**COUNTS)
    assert from_tool(fit, tool, in_words_of(tool, fit).call)["penalty"] == "none"


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize("kind", ["counts", "precisions"])
def test_lm_finds_the_same_standard_errors(tmp_path, kind):
    fit = fitted(**COUNTS | {"weights_are": kind})
    np.savetxt(tmp_path / "cells", np.column_stack([X, Y, np.ceil(W)]))
    (tmp_path / "a.R").write_text(
        'd <- as.matrix(read.table("cells")); X <- d[, 1:4]; y <- d[, 5]; w <- d[, 6]\n'
        f'cat(sprintf("%.17g", sqrt(diag(vcov({in_words_of("glmnet", fit).call})))))'
    )
    run = subprocess.run(["Rscript", "a.R"], cwd=tmp_path, capture_output=True, check=True)
    assert np.array(run.stdout.split(), float) == pytest.approx(fit.std_errors, rel=1e-10)
