"""Repeated rows of a subject: how it is found, and what it does to errors, folds and pictures."""

import numpy as np
import pytest
from scipy import optimize, stats

from regviz.analysis.assumptions.subjects import shared_errors
from regviz.analysis.estimates import f_tests
from regviz.analysis.estimates.nested_curves import compare_with
from regviz.analysis.notes import fit_notes
from regviz.analysis.predicting.intervals import interval_method
from regviz.analysis.resampling.learning import _Rows
from regviz.analysis.resampling.refits import Ensemble
from regviz.analysis.workspace import Workspace
from regviz.base.errors import NotApplicable, RegvizError
from regviz.base.notes import warnings_in
from regviz.data.frames import as_table
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.reader import read
from regviz.data.subjects import subject_columns
from regviz.export.records import fit_record
from regviz.export.report import shared_notes
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.model.errors import jackknife
from regviz.model.rows.sample import TEST
from regviz.model.settings import Data, Settings
from regviz.project.migration import migrate_settings
from regviz.workflow.edits import edited
from regviz.workflow.first_model import first_model
from regviz.workflow.request import request
from tests.benchmarks.subject_coverage import POOLED, answer, decay, panel, simulate

_rng = np.random.default_rng(3)
ROWS = panel(_rng, 12, 2)
_kept = _rng.permutation(96)[:83]
UNEVEN = {name: values[_kept] for name, values in ROWS.items()} | {"w": 1.0 + _kept % 3}


def leave_each_out(solve, who):
    whole, each = solve(who == who), [solve(who != g) for g in np.unique(who)]
    moves = np.array(each) - whole
    return whole, moves.T @ moves * (len(each) - 1) / len(each)


def by_refitting(rows, inputs, weights=1.0):
    X = np.column_stack([np.ones(len(rows["y"])), *(rows[x] for x in inputs)])
    X, y = (X.T * np.sqrt(weights)).T, rows["y"] * np.sqrt(weights)
    return leave_each_out(lambda kept: np.linalg.lstsq(X[kept], y[kept])[0], rows["subject"])


@pytest.mark.parametrize(
    ("options", "weights"),
    [
        ({}, 1.0),
        ({"robust_errors": True}, 1.0),
        ({"order": "day"}, 1.0),
        ({"weights": "w", "weights_are": "counts"}, UNEVEN["w"]),
        ({"sigma": "w"}, UNEVEN["w"] ** -2),
    ],
)
def test_errors_and_tests_are_those_of_leaving_out_each_subject(options, weights):
    fit = answer(UNEVEN, x=["day", "z0"], **options).fit
    beta, covariance = by_refitting(UNEVEN, ["day", "z0"], weights)
    assert fit.std_errors == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-9)
    f = beta[1:] @ np.linalg.solve(covariance[1:, 1:], beta[1:]) / 2
    test = f_tests.overall_test(fit)
    assert test.df == (2, 11) and (test.f, test.p) == pytest.approx((f, stats.f.sf(f, 2, 11)))


def test_a_subject_too_long_for_one_block_gives_the_same_errors(monkeypatch):
    monkeypatch.setattr(jackknife, "_CELLS_AT_ONCE", 15)
    errors = np.sqrt(np.diag(by_refitting(UNEVEN, ["day"])[1]))
    assert answer(UNEVEN, x="day").fit.std_errors == pytest.approx(errors)


def test_a_row_with_no_subject_is_fitted_as_its_own_subject():
    rows = ROWS | {"subject": np.where(np.arange(96) < 3, np.nan, ROWS["subject"])}
    fit = answer(rows, x="day").fit
    assert (fit.sample.train_count, fit.distribution.df) == (96, 14)


def test_what_one_subject_determines_has_no_error():
    errors = answer(ROWS | {"rare": 1.0 * (ROWS["subject"] == 1)}, x=["day", "rare"]).fit.std_errors
    assert np.isnan(errors).tolist() == [False, False, True]


def test_named_parameters_have_errors_by_subject():
    rows = panel(np.random.default_rng(0), 30, 0, decay)
    fit = answer(rows, terms=["exp(-k*day)"], parameters=["k"]).fit

    def solve(kept):
        day, y = rows["day"][kept], rows["y"][kept]
        return optimize.curve_fit(lambda t, a, b, k: a + b * np.exp(-k * t), day, y, [0, 20, 0.5])[
            0
        ]

    error = np.sqrt(leave_each_out(solve, rows["subject"])[1][2, 2])
    assert fit.parameter_errors["k"] == pytest.approx(error, rel=0.02)


def test_groups_with_their_own_parameters_are_tested_by_subject():
    rows = panel(np.random.default_rng(0), 30, 0, decay) | {"arm": ["a"] * 120 + ["b"] * 120}
    fit = answer(rows, x="day", by="arm", model="decay").fit
    rates, errors = (
        np.array([named[f"k[{arm}]"] for arm in "ab"])
        for named in (fit.parameters, fit.parameter_errors)
    )
    test = compare_with(fit, share=("k",))
    assert test.df == (1, 29)
    assert test.f == pytest.approx(np.ptp(rates) ** 2 / (errors @ errors), rel=0.05)
    assert f_tests.group_test(fit).df == (2, 29)
    parallel = answer(rows, x="day", by="arm", model="decay", curves="parallel").fit
    t = parallel.original[-1] / parallel.std_errors[-1]
    assert f_tests.group_test(parallel).f == pytest.approx(t**2, rel=1e-4)


def test_orthodont_has_the_error_of_a_mixed_model_for_sex(public_data):
    workspace, table = Workspace(), read(public_data / "classic/Orthodont.csv", ReadOptions())
    asked = request(Settings(Data(table, "")), {"y": "distance"}, workspace)
    fit = workspace.fit(asked.settings)
    assert fit.features.inputs == ("age", "Sex")
    rows = {name: table[name].values for name in ("age", "Sex")}
    rows |= {"y": table["distance"].values, "subject": table["Subject"].values}
    assert fit.std_errors[2] ** 2 == pytest.approx(by_refitting(rows, ["age", "Sex"])[1][2, 2])
    # nlme gives 0.761, and independent rows 0.445.
    assert 0.761 < fit.std_errors[2] < 0.81


def test_a_subject_with_terms_of_its_own():
    apart = answer(ROWS, x="day", by="subject")
    assert fit_record(apart)["subject"] is None
    named = answer(ROWS, x="day", by="subject", subject="subject").fit
    assert named.std_errors == pytest.approx(apart.fit.std_errors)
    parallel = answer(ROWS, x="day", by="subject", subject="subject", curves="parallel").fit
    assert parallel.std_errors[1] == pytest.approx(np.sqrt(by_refitting(ROWS, ["day"])[1][1, 1]))
    assert np.isfinite(parallel.std_errors).all()


@pytest.mark.parametrize("curves", ["parallel", "separate"])
def test_a_shared_curve_has_errors_from_whole_groups(curves):
    pooled = answer(UNEVEN, x="day", curves=curves, lam=2.0, cv=5, **POOLED)
    who, day = UNEVEN["subject"], UNEVEN["day"]
    Z = 1.0 * (who[:, None] == np.unique(who))
    if curves == "separate":
        Z = np.hstack([Z, Z * stats.zscore(day)[:, None]])
    X = np.column_stack([np.ones(83), day, Z])
    ridge = 2.0 * np.diag(np.arange(X.shape[1]) > 1)

    def solve(kept):
        return np.linalg.solve(X[kept].T @ X[kept] + ridge, X[kept].T @ UNEVEN["y"][kept])[:2]

    errors, fit = np.sqrt(np.diag(leave_each_out(solve, who)[1])), pooled.fit
    assert shared_errors(fit).errors[:2] == pytest.approx(errors)
    assert fit_record(pooled)["std_errors"][:2] == [pytest.approx(errors[1]), None]
    assert len(np.unique(fit.sample.roles[who == 1])) > 1


def test_folds_test_rows_and_resamples_keep_a_subject_whole():
    options = {"weights": "w", "weights_are": "counts", "cv": 4, "test_fraction": 0.25}
    fit, who = answer(UNEVEN, x="day", **options).fit, UNEVEN["subject"]
    roles = fit.sample.roles
    assert len(set(zip(who, roles, strict=True))) == 12
    assert (len(np.unique(who[roles == TEST])), roles.max()) == (3, 3)
    fit = answer(ROWS, x=["day", "z0"]).fit
    drawn = Ensemble.of(fit, fresh=False)._bootstrap(0)
    assert drawn.mean[0] == pytest.approx(3.5) and drawn.mean[1] != pytest.approx(ROWS["z0"].mean())
    learning = _Rows(fit.sample)
    assert not np.isin(learning.draw(0, 96)["z0"], learning.test["z0"]).any()


def test_leave_one_out_leaves_out_a_subject():
    day, y, who = (UNEVEN[name] for name in ("day", "y", "subject"))
    lines = {g: np.polyfit(day[who != g], y[who != g], 1) for g in np.unique(who)}
    misses = [target - np.polyval(lines[g], t) for g, t, target in zip(who, day, y, strict=True)]
    assert answer(UNEVEN, x="day", cv="loo").cv_error == pytest.approx(np.mean(np.square(misses)))
    with pytest.raises(RegvizError, match="from 12 subjects"):
        answer(UNEVEN, x="day", cv=20)


def test_named_folds_that_divide_a_subject_get_a_warning():
    fit = answer(ROWS | {"part": np.arange(96) % 3}, x="day", folds="part").fit
    assert any("divide the rows of a subject" in note for note in warnings_in(fit_notes(fit)))


def test_a_wide_penalised_fit_refuses_intervals_that_would_be_too_narrow():
    fit = answer(panel(np.random.default_rng(1), 8, 12), penalty="lasso", lam=1.0).fit
    with pytest.raises(NotApplicable):
        interval_method(fit)


def test_which_columns_may_be_the_subject():
    who, day, y = (ROWS[name] for name in ("subject", "day", "y"))
    words = [f"t{g}" for g in who]

    def found(**columns):
        return subject_columns(as_table(columns | {"y": y}))

    assert found(PatientID=who, x=y) == ("PatientID",)
    assert found(tube=who, day=day) == found(tube=words, x=day) == ("tube",)
    assert found(tube=words, x=y) == found(x1=who, x2=day) == found(month=who, day=day) == ()
    assert found(subject=who % 4, day=day) == found(id=np.arange(96), day=day) == ()


def test_one_rule_finds_the_subject_and_follows_edits():
    table = as_table({name: ROWS[name] for name in ("y", "day", "subject")})
    first = first_model(table)
    assert (first.data.target, first.features.inputs, first.data.subject) == (
        "y",
        ("day",),
        "subject",
    )
    grouped = edited(first, {"by": "subject"}, "window")
    assert grouped.data.subject is None
    assert edited(grouped, {"penalty": "pooling"}, "window").data.subject == "subject"
    independent = edited(first, {"subject": None}, "window")
    assert edited(independent, {"basis": "spline"}, "window").data.subject is None
    assert fit_record(answer(ROWS, x="day", where="subject == 1"))["subject"] is None


def test_a_stored_model_keeps_its_rows_independent_and_warns_without_leaking_the_column():
    stored = Settings(Data(as_table(ROWS), "y")).changed(inputs=("day",))
    fit = Workspace().fit(migrate_settings(stored))
    [warning] = [note for note in warnings_in(fit_notes(fit)) if "“subject”" in note]
    assert fit.sample.subjects is None and warning.remedy.changes == {"subject": "subject"}
    shared = " ".join(shared_notes(fit))
    assert "similar residuals" in shared and "“subject”" not in shared


def test_a_line_joins_the_rows_of_each_subject():
    figure = describe("fit", Scene(answer(UNEVEN, x="day").fit, Look(), Workspace()))
    [line] = [mark for mark in figure.marks if mark.label == "each subject"]
    order = np.lexsort((UNEVEN["day"], UNEVEN["subject"]))
    assert np.isnan(line.y).sum() == 11
    assert line.y[~np.isnan(line.y)] == pytest.approx(UNEVEN["y"][order])


def test_intervals_cover_and_tests_keep_their_size():
    shares = simulate("20 subjects", 100)
    assert shares["slope covered"] >= 0.9
    assert max(shares["true null rejected by t"], shares["by F"]) <= 0.1
    errors = simulate("lasso", 5)
    assert errors["true error"] < 2 * errors["cross-validated error"]
    assert simulate("smooth", 15)["curve covered"] > 0.85
    assert simulate("independent rows", 30)["warned"] == 0


def test_a_comparison_of_small_groups_of_subjects_keeps_its_size():
    random, subject = np.random.default_rng(0), np.repeat(np.arange(36), 2)
    rows = {"subject": [f"s{k}" for k in subject], "diet": [f"d{k // 4}" for k in subject]}

    def p_value():
        y = random.normal(size=36)[subject] + 0.3 * random.normal(size=72)
        test = f_tests.overall_test(answer(rows | {"y": y}, x="diet").fit)
        return test.p if test else 1.0

    # On G − 1 subjects, Hotelling's test rejects 12% here.
    assert 0.01 < np.mean([p_value() < 0.05 for _ in range(150)]) < 0.08
