"""A term that a small group cannot determine is left out, and the others keep their errors."""

import numpy as np
import pytest

from regviz.analysis.predicting.prediction import predict
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.export.records import fit_record
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.model.settings import Data, Settings
from regviz.workflow.request import Answer, request
from tests.export.readers import run_python
from tests.model.own_data import in_r


def answer_for(columns, **options):
    workspace = Workspace()
    base = Settings(Data(as_table(columns), target=""))
    return Answer(request(base, {"y": "y", "by": "g", **options}, workspace), workspace)


def rows_of(sizes):
    rng = np.random.default_rng(1)
    g = np.repeat(list("abc"), sizes)
    x, z = rng.uniform(1, 5, (2, len(g)))
    return {"g": g.tolist(), "x": x, "z": z, "y": x * (g == "b") + z + rng.normal(size=len(g))}


def as_r_does(columns, y):
    """Keep each column that adds to the rank. Return coefficients, errors, RSS and rank."""
    A, kept = np.column_stack(columns).astype(float), []
    for j in range(A.shape[1]):
        kept += [j] if np.linalg.matrix_rank(A[:, [*kept, j]]) > len(kept) else []
    beta, errors = np.zeros(A.shape[1]), np.full(A.shape[1], np.nan)
    beta[kept], rss = np.linalg.lstsq(A[:, kept], y)[:2]
    inverse = np.linalg.inv(A[:, kept].T @ A[:, kept])
    errors[kept] = np.sqrt(inverse.diagonal() * rss[0] / (len(y) - len(kept)))
    return beta, errors, rss[0], len(kept)


def columns_of(data, curve):
    levels = [np.array(data["g"]) == level for level in "bc"]
    return [np.ones(len(data["y"])), *curve, *levels, *(i * t for i in levels for t in curve)]


@pytest.mark.parametrize("sizes", [(8, 9, 1), (8, 1, 9), (1, 8, 9), (1, 9, 1), (9, 2, 8)])
@pytest.mark.parametrize("degree", [1, 2])
def test_coefficients_errors_and_the_group_test_are_those_of_r(sizes, degree):
    data = rows_of(sizes)
    columns = columns_of(data, [data["x"] ** k for k in range(1, degree + 1)])
    beta, errors, rss, rank = as_r_does(columns, data["y"])
    *_, parallel_rss, parallel_rank = as_r_does(columns[: degree + 3], data["y"])
    answer = answer_for(data, x="x", degree=degree)
    record, lost, spare = fit_record(answer), rank - parallel_rank, sum(sizes) - rank
    assert answer.fit.original == pytest.approx(beta, abs=1e-8)
    assert answer.fit.std_errors == pytest.approx(errors, nan_ok=True)
    assert any("left out" in note for note in record["notes"]) == np.isnan(errors).any()
    if lost:
        assert record["group_test"]["df"] == [lost, spare]
        assert record["group_test"]["f"] == pytest.approx((parallel_rss / rss - 1) * spare / lost)
    else:
        assert record["group_test"] is None


def test_a_term_that_was_left_out_may_return_when_an_input_is_tested():
    data = rows_of((9, 2, 8))
    *_, rss, rank = as_r_does(columns_of(data, [data["x"], data["z"]]), data["y"])
    *_, less_rss, less_rank = as_r_does(columns_of(data, [data["z"]]), data["y"])
    test = fit_record(answer_for(data, x=["x", "z"]))["input_tests"]["x"]
    assert test["df"] == [rank - less_rank, 19 - rank] == [2, 11]
    assert test["f"] == pytest.approx((less_rss / rss - 1) * 11 / 2)


@pytest.mark.parametrize(("sizes", "small", "row"), [((8, 9, 1), "c", -1), ((1, 8, 9), "a", 0)])
def test_a_group_of_one_row_has_an_interval_only_at_that_row(sizes, small, row):
    data = rows_of(sizes)
    new = as_table({"g": [small, small, "b"], "x": [data["x"][row], 3.0, 3.0]})
    found = predict(answer_for(data, x="x").fit, new, intervals=True)
    assert np.isnan(found.intervals.confidence[0]).tolist() == [False, True, False]
    assert found.extrapolated.tolist() == [False, True, False]
    assert any("1 row of a group that has too few" in note for note in found.notes)


def test_the_scripts_leave_out_the_same_terms(tmp_path):
    fit = answer_for(rows_of((1, 9, 8)), x="x", degree=2).fit
    new = {"g": ["a", "b", "c"], "x": [2.0, 3.0, 4.0]}
    ours = predict(fit, as_table(new)).values
    assert run_python(python_script(fit), tmp_path)["predict"](new) == pytest.approx(ours)
    (tmp_path / "fit.R").write_text(r_script(fit), encoding="utf-8")
    in_script = in_r(
        f'capture.output(source("{(tmp_path / "fit.R").as_posix()}"))\n'
        'model$predict(data.frame(g = c("a", "b", "c"), x = 2:4))'
    )
    assert in_script == pytest.approx(ours)
