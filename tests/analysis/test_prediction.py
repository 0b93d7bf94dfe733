import shutil
import subprocess
from datetime import date, datetime

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

from regviz.analysis.predicting.intervals import interval_method
from regviz.analysis.predicting.new_rows import read_rows_and_cells, typed_table
from regviz.analysis.predicting.prediction import predict
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.notes import warnings_in
from regviz.data.dates import to_years
from regviz.data.frames import as_table
from regviz.data.reading.options import Pasted, ReadOptions
from regviz.model.settings import Data, Settings
from regviz.workflow.examples import example

RANDOM = np.random.default_rng(5)
X, W = RANDOM.uniform(1, 5, (2, 30))
Y = X**2 + RANDOM.normal(size=30)
DAYS = [date(2000 + i, 3, 1) for i in range(30)]
SITES = pl.Series(["1.0", "2.50", "north"] * 10, dtype=pl.Categorical)
TABLE = as_table({"x": X, "w": W, "y": Y, "day": DAYS, "site": SITES})


def fitted(**model):
    return Workspace().fit(Settings(Data(TABLE, "y")).changed(**{"inputs": ("x",)} | model))


@pytest.mark.parametrize("weights", [None, "w"])
def test_intervals_match_statsmodels(weights):
    new = np.array([0.0, 2.0, 9.0])
    found = predict(
        fitted(basis="poly", degree=2, weights=weights),
        as_table({"x": new, "w": 0 * new + 1}),
        True,
    )
    peer = sm.WLS(Y, np.vander(X, 3), W if weights else 1.0).fit()
    wanted = peer.get_prediction(np.vander(new, 3), weights=1.0)
    assert np.transpose(found.intervals.confidence) == pytest.approx(wanted.conf_int(), rel=1e-9)
    assert np.transpose(found.intervals.prediction) == pytest.approx(
        wanted.conf_int(True), rel=1e-9
    )
    assert found.extrapolated.tolist() == [True, False, True]
    assert "t on 27 degrees" in found.notes[-1]


def test_rows_without_a_prediction_have_no_interval():
    found = predict(fitted(terms=("log(x)",)), as_table({"x": [2, None, -1]}), intervals=True)
    for values in (found.values, *found.intervals.confidence, *found.intervals.prediction):
        assert np.isnan(values).tolist() == [False, True, True]
    assert any("No prediction for 2 rows" in note for note in found.notes)


def test_typed_values_predict_as_the_rows_do():
    fit = fitted(inputs=("x", "day", "site"))
    typed = typed_table(fit, {"site": " north", "day": "2002-03-01", "x": repr(float(X[2]))})
    assert predict(fit, typed).values == pytest.approx(fit.fitted[2:3], rel=1e-12)
    assert len(predict(fitted(inputs=()), typed_table(fitted(inputs=()), {})).values) == 1


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2031", (2031, 1, 1)),
        ("2031-07", (2031, 7, 1)),
        ("2031-07-02T03:00+02:00", (2031, 7, 2, 1)),
    ],
)
def test_typed_dates(text, moment):
    table = typed_table(fitted(inputs=("day",)), {"day": text})
    assert table["day"].values.tolist() == [to_years(datetime(*moment))]
    assert bool(table.notes) == (len(moment) == 3)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"x": "1,5"}, "“x” needs a number"),
        ({"x": "nan"}, "“x” needs a number"),
        ({"x": "1e999"}, "“x” needs a number"),
        ({"x": " "}, "Give a value for “x”"),
        ({"day": "01/02/2024"}, "“day” needs a date"),
        ({"site": "nort"}, "Did you mean “north”"),
        ({"z": "1"}, "no input “z”"),
    ],
)
def test_a_mistyped_value_is_named(typed, cause):
    with pytest.raises(RegvizError, match=cause):
        typed_table(
            fitted(inputs=("x", "day", "site")), {"x": "1", "day": "2001", "site": "1.0"} | typed
        )


def test_levels_that_look_like_numbers_are_still_matched():
    fit = fitted(inputs=("site",))
    rows = read_rows_and_cells(fit, Pasted("site,n\n1.0,1\n2.50,2\n"), ReadOptions())[0]
    assert predict(fit, rows).values == pytest.approx(fit.fitted[:2], rel=1e-12)


def test_numbers_given_for_dates_are_said_to_be_years():
    assert "taken as years" in predict(fitted(inputs=("day",)), as_table({"day": [2010]})).notes[0]


def widths(found):
    low, high = found.intervals.prediction
    return high - low


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_intervals_for_precisions_match_r(tmp_path):
    np.savetxt(tmp_path / "cells", np.column_stack([X, Y, W]))
    (tmp_path / "a.R").write_text(
        'd <- read.table("cells", col.names = c("x", "y", "w"))\n'
        "m <- lm(y ~ x, d, weights = w); w <- c(0.1, 40, 1 / mean(1 / d$w))\n"
        'p <- predict(m, data.frame(x = 2:4), interval = "prediction", weights = w)\n'
        'cat(sprintf("%.17g", p[, 2:3]))'
    )
    run = subprocess.run(["Rscript", "a.R"], cwd=tmp_path, capture_output=True, check=True)
    fit = fitted(weights="w", weights_are="precisions")
    found = predict(
        fit, read_rows_and_cells(fit, Pasted("x,w\n2,0.1\n3,40\n4,\n"), ReadOptions())[0], True
    )
    wanted = np.array(run.stdout.split(), float)
    assert np.ravel(found.intervals.prediction) == pytest.approx(wanted, rel=1e-11)
    assert any("1 row with no “w”" in note for note in found.notes)


def test_a_new_row_with_no_weight_has_the_mean_variance_if_weights_follow_nothing():
    fit = fitted(weights="w", weights_are="precisions")
    absent = predict(fit, typed_table(fit, {"x": "2", "w": ""}), True)
    typed = predict(fit, typed_table(fit, {"x": "2", "w": str(1 / np.mean(1 / W))}), True)
    assert widths(absent) == pytest.approx(widths(typed), rel=1e-12)
    assert ["typical" in " ".join(found.notes) for found in (absent, typed)] == [True, False]
    with pytest.raises(RegvizError, match="above 0"):
        typed_table(fit, {"x": "2", "w": "0"})
    found = predict(fit, as_table({"x": [2, 2, 2], "w": [0, -1, 1]}), True)
    assert np.isnan(widths(found)).tolist() == [True, True, False]


def test_with_counts_the_interval_is_for_one_observation():
    counts, new = np.ceil(W).astype(int), as_table({"x": [2], "w": [50]})
    table = as_table({"x": X, "y": Y, "w": counts})
    found = predict(fitted(source=table, weights="w", weights_are="counts"), new, True)
    repeated = fitted(source=as_table({"x": X.repeat(counts), "y": Y.repeat(counts)}))
    assert widths(found) == pytest.approx(widths(predict(repeated, new, True)), rel=1e-12)
    assert not warnings_in(found.notes)


def test_robust_intervals_are_named_so():
    fit = Workspace().fit(example("engel").changed(penalty="none", robust_errors=True))
    method = interval_method(fit)
    assert method.name == "HC3" and "HC3 errors and t on" in method.basis
