"""The loss that a target gets unasked, and what follows from a new loss, by every way in."""

import numpy as np
import polars as pl
import pytest

import regviz
from regviz.base.errors import RegvizError
from regviz.data.frames import as_table
from regviz.workflow.column_traits import column_traits
from regviz.workflow.edits import edited
from regviz.workflow.opening import opened_table

RNG = np.random.default_rng(3)
X, Z, W = RNG.normal(size=(3, 80))
WEIGHT = X + RNG.normal(size=80)
LOW = 1.0 * (WEIGHT < 0)
TOTAL = RNG.integers(10, 40, 80)
DEAD = RNG.binomial(TOTAL, 1 / (1 + np.exp(-2 * X)))
BIRTHS = {"low": LOW, "x": X, "z": Z, "w": W, "weight": WEIGHT}
DOSES = {"x": X, "total": TOTAL, "dead": DEAD}


def in_window(columns):
    table = as_table(columns)
    traits = column_traits(table)
    return opened_table(table, {}).settings, lambda s, **c: edited(s, c, "window", traits)


@pytest.mark.parametrize("words", [("no", "yes"), ("FALSE", "TRUE"), ("no", "Yes")])
def test_two_words_are_0_and_1(words):
    data = {"x": X, "y": [words[int(value)] for value in LOW]}
    fit, numbers = regviz.fit(data, "y"), regviz.fit({"x": X, "y": LOW}, "y")
    assert fit.coefficients == pytest.approx(numbers.coefficients)
    turned = regviz.fit(data, "y", reference=f"y={words[1]}")
    assert turned.coefficients == pytest.approx(-numbers.coefficients)
    line = regviz.fit(data, "y", loss="squared")
    assert line.coefficients == pytest.approx([np.polyfit(X, LOW, 1)[0]])


def test_a_declared_order_says_which_word_is_the_event():
    words = pl.Series(
        ["worse" if v == 0 else "better" for v in LOW], dtype=pl.Enum(["worse", "better"])
    )
    assert regviz.fit(pl.DataFrame({"x": X, "y": words}), "y").coefficients[0] < 0


@pytest.mark.parametrize("options", [{"penalty": "subset", "size": 1}, {"sigma": "1 + 0*z"}])
def test_what_needs_squared_error_keeps_it(options):
    fit = regviz.fit(BIRTHS, "low", x="x", **options)
    assert fit.coefficients == pytest.approx([np.polyfit(X, LOW, 1)[0]])
    assert any("fitted by squared error" in note for note in fit.notes)


def test_the_target_in_another_form_is_no_input():
    assert regviz.fit(BIRTHS, "low").terms == ["x", "z", "w"]
    more = {"alive": TOTAL - DEAD, "percent": np.round(100 * DEAD / TOTAL)}
    assert regviz.fit(DOSES | more, "dead", trials="total").terms == ["x"]


def test_the_window_follows_the_target_there_and_back():
    first, edit = in_window(BIRTHS)
    assert (first.data.target, first.data.loss) == ("low", "logistic")
    other = edit(edit(first, penalty="lasso", lam=3.0), target="weight")
    assert (other.data.loss, other.penalization.lam) == ("squared", None)
    assert edit(edit(other, power=0.5), target="low").data.loss == "logistic"
    assert edited(other, {"target": "low"}).data.loss == "squared"


@pytest.mark.parametrize(
    ("target", "loss"),
    [("status - 1", "logistic"), ("2 - status", "logistic"), ("status + 1", "squared")],
)
def test_a_formula_that_recodes_a_column_gets_one_loss_by_every_way_in(target, loss):
    columns = {"x": X, "status": LOW + 1, "weight": WEIGHT}
    first, edit = in_window(columns)
    assert edit(first, target=target).data.loss == loss
    notes = regviz.fit(columns, target, "x").notes
    assert any("the loss is logistic" in note for note in notes) == (loss == "logistic")
    assert edit(first, target="status - (").data.loss == "squared"


def test_the_window_finds_trials_and_drops_them_with_the_loss():
    first, edit = in_window(DOSES)
    assert (first.data.target, first.data.trials, first.features.inputs) == (
        "dead",
        "total",
        ("x",),
    )
    for change in ({"loss": "poisson"}, {"target": "x"}, {"trials": None}, {"exposure": "total"}):
        after = edit(first, **change).data
        assert after.trials is None and after.loss != "logistic"


def test_a_new_loss_drops_what_it_cannot_take_and_keeps_the_rest():
    first, edit = in_window(DOSES)
    plain = edit(first, loss="squared")
    counts = edit(edit(plain, power=0.5, penalty="subset", size=1), loss="poisson")
    assert (counts.data.power, counts.penalization.penalty) == (1, "none")
    ridge = edit(plain, penalty="ridge", lam=2.0)
    assert edit(ridge, loss="huber").penalization.lam == 2
    assert edit(ridge, loss="poisson").penalization.lam is None
    assert edit(edit(plain, model="decay"), loss="poisson").features.model is None


def test_a_knob_of_another_loss_is_warned_of():
    assert (
        "Ignored “threshold”" in regviz.fit(BIRTHS, "low", loss="logistic", threshold=2).warnings[0]
    )


def changed(values, to):
    return np.where(np.arange(len(values)) == 4, to, values)


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"dead": changed(DEAD, -1)}, {"loss": "poisson"}, "negative, but “dead” is -1 in row 5"),
        ({"dead": changed(DEAD, 1.5)}, {"loss": "poisson"}, "whole numbers, .* row 5"),
        ({"dead": changed(DEAD, 99)}, {"trials": "total"}, "more successes than trials.* row 5"),
        ({"total": changed(TOTAL, -3)}, {"trials": "total"}, "“total” is -3 in row 5"),
        ({"total": changed(TOTAL, 0), "dead": DEAD + 1}, {"exposure": "total"}, "0 in row 5"),
        ({"dead": 0 * DEAD}, {"loss": "poisson"}, "“dead” is 0 in every"),
        ({"dead": TOTAL}, {"trials": "total"}, "“dead” has only events"),
        ({"dead": LOW}, {"where": "dead > 0"}, "“dead” is 1 in every row"),
        ({"dead": changed(LOW, 2)}, {"loss": "logistic"}, "two values, but “dead” is 2 in row 5"),
        ({"dead": DEAD / TOTAL}, {"loss": "logistic"}, "A share does not say"),
        ({"dead": list("abcd") * 20}, {}, "Keep two of them"),
        ({}, {"trials": "dead"}, "cannot be its trials"),
    ],
)
def test_a_bad_target_is_refused_by_row_or_by_name(columns, options, words):
    with pytest.raises(RegvizError, match=words):
        regviz.fit(DOSES | columns, "dead", x="x", **options)


@pytest.mark.parametrize("size", ["trials", "exposure"])
def test_a_row_of_no_size_is_left_out(size):
    empty = DOSES | {"total": changed(TOTAL, 0), "dead": changed(DEAD, 0)}
    fit = regviz.fit(empty, "dead", **{size: "total"})
    rest = regviz.fit({n: np.delete(v, 4) for n, v in DOSES.items()}, "dead", **{size: "total"})
    assert fit.coefficients == pytest.approx(rest.coefficients)
    assert "Left out 1 row where “total” is 0." in fit.notes


@pytest.mark.parametrize("size", ["trials", "exposure"])
def test_counts_as_weights_are_repeated_rows(size):
    times = 1 + np.arange(80) % 3
    options = {"x": "x", size: "total"}
    fit = regviz.fit(DOSES | {"k": times}, "dead", weights="k", weights_are="counts", **options)
    repeated = regviz.fit({n: np.repeat(v, times) for n, v in DOSES.items()}, "dead", **options)
    assert fit.coefficients == pytest.approx(repeated.coefficients)
    assert fit.std_errors == pytest.approx(repeated.std_errors)


def test_a_lesson_that_needs_squared_error_keeps_it():
    first, _ = in_window(BIRTHS)
    step = {"target": "low", "penalty": "subset", "size": 1}
    assert edited(first, step, "lesson").data.loss == "squared"


def test_a_table_of_only_words_opens():
    first, _ = in_window({"group": list("abcd") * 20, "cured": np.where(LOW, "yes", "no")})
    assert (first.data.target, first.data.loss) == ("cured", "logistic")


@pytest.mark.parametrize(("target", "inputs"), [("2 - z", ("x", "w")), ("z / w", ("x",))])
def test_the_columns_of_a_new_formula_for_the_target_leave_the_inputs(target, inputs):
    first, edit = in_window(BIRTHS)
    first = edit(first, target="weight", inputs=("x", "z", "w"))
    assert edit(first, target=target).features.inputs == inputs


def test_the_basis_goes_to_the_adjusted_input_when_the_other_becomes_the_subject():
    tree, age = np.repeat(np.arange(301.0, 315), 6), np.tile([3.0, 5, 10, 15, 20, 25], 14)
    first, edit = in_window({"height": 2 * age + np.sin(tree * age), "age": age, "seed": tree})
    first = edit(first, target="height", inputs=("seed",), adjust=("age",), subject=None)
    features = edit(first, subject="seed").features
    assert (features.inputs, features.adjust) == (("age",), ())
