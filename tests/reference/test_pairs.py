"""Every pair of features gives the reference model's numbers, in the fit and in its figures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pytest

import regviz
from tests.reference.doors import figure_of, fit_of, marks_of, predictions_of, table_of, values
from tests.reference.inference import Inference
from tests.reference.model import LINEAR_IN_THE_TARGET, Model
from tests.reference.pairs import (
    MODELS,
    PACKED,
    REFUSED,
    model_of,
    pairs_tested_by,
    rows_of,
    with_gaps,
)

FORWARD_FOLDS = 2


@dataclass(frozen=True, eq=False)
class Case:
    asked: Model
    fit: regviz.Fit

    @cached_property
    def model(self):
        """The optimum is flat, so the reference goes on from the power and rate that were found."""
        return self.asked.but(power=self.fit.power, parameters=tuple(self.fit.parameters.values()))

    @cached_property
    def inference(self):
        return Inference(self.model)

    @property
    def has_intervals(self):
        return not (self.asked.subject and self.asked.penalty == "pooling")

    def draw(self, name, **look):
        figure = figure_of(name, self.fit, **look)
        assert not figure.message and not figure.awaiting
        return figure

    def validate(self, knobs):
        if self.model.order:
            return self.model.validate_forward(knobs, FORWARD_FOLDS)
        return self.model.cross_validate(knobs)


@pytest.fixture(scope="module", params=MODELS)
def case(request):
    model = model_of(request.param)
    folds = {"cv": FORWARD_FOLDS} if model.order else {"folds": "fold"}
    return Case(model, fit_of(model, **folds))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("predictions")


def same(found, expected, rtol=1e-7):
    """The error may be this share of the largest number."""
    found, expected = np.asarray(found, float), np.asarray(expected, float)
    assert found.size and found.shape == expected.shape
    size = np.abs(expected[np.isfinite(expected)]).max()
    np.testing.assert_allclose(found, expected, 0, rtol * size + 1e-12, equal_nan=False)


def same_ends(case, found, expected):
    """Compare the ends of intervals, which are drawn in the target's own units.

    regviz averages the posterior over a few quantiles of λ, and the reference over a fine grid.
    """
    slack = (0.02 if case.inference.is_over_lambda else 1e-6) * (expected[1] - expected[0])
    least, most = (case.model.response(expected + way * slack) for way in (-1, 1))
    assert np.shape(found) == expected.shape and expected.size
    np.testing.assert_allclose(found, np.clip(found, least, most), 0, 0, equal_nan=False)


def held(model, count, **varied):
    """Return rows in which every other input is at its mean, or at its commonest level."""
    rows = np.repeat(model.train[:1], count)
    for name in rows.dtype.names:
        if rows[name].dtype.kind == "U":
            levels, counts = np.unique(model.train[name], return_counts=True)
            rows[name] = levels[counts.argmax()]
        else:
            rows[name] = 0.0 if name.endswith("_gap") else model.train[name].mean()
    for name, own in varied.items():
        rows[name] = own
    return rows


def points_of(figure, x_axis=None, y_axis=None):
    """Return the rows of the table that are drawn as points, and their places."""
    points = [mark for mark in marks_of(figure, "Points") if mark.rows is not None]
    rows, x, y = (np.concatenate([getattr(p, name) for p in points]) for name in ("rows", "x", "y"))
    return rows, values(x_axis or figure.x, x), values(y_axis or figure.y, y)


def vertices_of(figure, line, x_axis=None):
    known = ~np.isnan(line.x + line.y)
    return values(x_axis or figure.x, line.x[known]), values(figure.y, line.y[known])


def test_the_models_hold_every_pair():
    assert set().union(*map(pairs_tested_by, MODELS)) >= set(PACKED)


# The reported numbers


@pytest.mark.parametrize("name", sorted(REFUSED))
def test_a_pair_that_has_no_meaning_is_refused(name):
    with pytest.raises(regviz.RegvizError):
        fit_of(model_of(name))


def test_the_fit(case):
    fit, model, expected = case.fit, case.model, case.model.fit
    best = case.asked.settled()
    same([fit.power, *fit.parameters.values()], [best.power, *best.parameters], 1e-5)
    assert (fit.rows_used, fit.rows_tested) == (len(model.train), len(model.test))
    assert fit.optimal
    same([fit.intercept, *fit.coefficients], expected.original)
    same(fit.scaled_coefficients, expected.beta)
    same(fit.fitted, expected.predict(model.train))
    same(fit.rss, expected.rss)
    same(fit.objective, expected.rss + model.lam * model.pen(expected.beta))
    same([fit.r_squared, fit.df], [expected.r_squared, expected.df])
    if model.subject:
        assert fit.aic is None and fit.bic is None
    else:
        same([fit.aic, fit.bic], expected.criteria)
    if model.sigma:
        same([fit.chi_squared, fit.chi_squared_df], [expected.rss, expected.residual_df])
    if model.order and not model.weights and not model.sigma:
        residuals = expected.residuals(np.sort(model.train, order=model.order))
        same(fit.durbin_watson, np.sum(np.diff(residuals) ** 2) / np.sum(residuals**2))


def test_standard_errors_and_tests(case):
    fit, model, inference = case.fit, case.model, case.inference
    if model.penalty == "pooling":
        # Only the shared curve has errors, which come from whole groups.
        is_departure = [f"{model.by}=" in term for term in fit.terms]
        assert np.isnan(fit.std_errors).tolist() == is_departure and fit.f_test is None
        return
    if model.penalty != "none":
        assert fit.std_errors is None and fit.f_test is None
        return
    same(fit.std_errors / inference.std_errors[1:], np.ones(model.term_count), 1e-6)
    if model.intercept:
        same(fit.intercept_std_error, inference.std_errors[0], 1e-6)
    same(fit.residual_sd**2, model.fit.rss / model.fit.residual_df)
    if model.parameters:
        same(list(fit.parameter_std_errors.values()), inference.parameter_errors, 1e-6)
        return
    tests = [(fit.f_test, lambda block: True)]
    for name in (*model.inputs, *model.adjust):
        tests.append((fit.input_tests[name], lambda block, name=name: name in block.inputs))
    if model.interact:
        tests.append((fit.interaction_tests[":".join(model.interact)], lambda b: b.factors))
    if model.by:
        is_separate = model.curves == "separate"
        tests.append((fit.group_test, lambda b: b.level if is_separate else b.is_offsets))
    for test, is_tested in tests:
        f, p = inference.wald_test(model.marked(is_tested))
        same(test["f"], f, 1e-6)
        same(test["p"], p, 1e-4)


def test_errors_on_other_rows(case):
    model = case.model
    same(case.fit.cv_mse, case.validate([model.knob])[0][0], 1e-5 if model.parameters else 1e-7)
    if len(model.test):
        same(case.fit.test_mse, model.fit.error(model.written_out(model.test)))


def test_leave_one_out(case):
    model = case.model
    if model.order:
        with pytest.raises(regviz.RegvizError, match="order"):
            fit_of(case.asked, cv="loo")
        return
    error = fit_of(case.asked, cv="loo").cv_mse
    same(error, model.leave_one_out([model.knob])[0][0], 1e-5 if model.parameters else 1e-7)


def test_predictions_and_their_intervals(case, folder):
    model, new = case.model, case.model.filled(with_gaps(case.model, rows_of(0, 12)))
    expected = model.response(model.fit.predict(new))
    same(case.fit.predict(table_of(new)), expected)
    written = predictions_of(case.asked, new, folder)
    same(written["prediction"], expected, 1e-6)
    if not case.has_intervals:
        assert "confidence_low" not in written.dtype.names
        return
    intervals = case.inference.intervals(new, model.precisions(new))
    for kind, ends in zip(("confidence", "prediction"), intervals, strict=True):
        same_ends(case, [written[f"{kind}_low"], written[f"{kind}_high"]], ends)


def test_reading_back(case):
    """The curve has the target at the solution, and the prediction band has it at each end."""
    model = case.model
    rows = held(model, 2, x=[2.5, 3.5], s=[0.1, 0.2], w=[20.0, 5.0])
    targets = model.fit.predict(rows)
    rows["y"] = model.response(targets)
    given = {name: column for name, column in table_of(rows).items() if name != "x"}
    found = case.fit.solve_for("x", given)
    grid = held(model, 200, x=np.linspace(model.train["x"].min(), model.train["x"].max(), 200))
    is_above = model.fit.predict(grid) > targets[:, None]
    is_single = np.diff(is_above).sum(axis=1) == 1
    assert np.isnan(found["solution"][~is_single]).all()
    if not is_single.any():
        return
    rows, targets = rows[is_single], targets[is_single]
    found = {name: np.asarray(column)[is_single] for name, column in found.items()}
    same(found["solution"], rows["x"], 1e-6)
    if not case.has_intervals:
        return
    assert (
        np.diff([found[f"solution{end}"] for end in ("_low", "", "_high")], axis=0) > -1e-9
    ).all()
    for ends in (found["solution_low"], found["solution_high"]):
        is_closed = np.isfinite(ends)
        rows["x"] = np.where(is_closed, ends, np.clip(ends, 1.5, 8.5))
        low, high = case.inference.intervals(rows, model.precisions(rows))[1]
        inside = np.minimum(targets - low, high - targets) / (high - low)
        slack = 0.02 if case.inference.is_over_lambda else 1e-6
        assert (inside > -slack).all() and (inside[is_closed] < slack).all()


# The plotted numbers


def told_by(model, label):
    """Return what the label of a curve fixes: its group, or a value of an interacting input."""
    if model.by:
        return {model.by: label}
    name, _, value = label.partition(" = ")
    return {name: value.replace("−", "-")} if value else {}


def shows_partial_residuals(case, name, figure, plot):
    """Each point is its own curve at its own input, plus its residual."""
    rows, x, y = points_of(plot, y_axis=figure.y)
    model, own = case.model, case.model.rows[rows]
    assert sorted(rows) == np.flatnonzero(model.is_used).tolist()
    traced = model.interact if name in model.interact and not model.by else ()
    at = held(model, len(own), **{n: own[n] for n in (name, model.by, *traced) if n})
    if {*model.inputs, *model.adjust} == set(traced):
        at = own  # With no input to adjust for, the points are the data.
    same(y, model.response(model.fit.predict(at) + model.fit.residuals(own)))
    if own[name].dtype.kind != "U":
        same(x, own[name])


def shows_curves(case, name, figure, plot):
    """The plot has the fit along this input, or each group's own curve."""
    model = case.model
    lines = {line.label: line for line in marks_of(plot, "Line")}
    labels = np.unique(model.train[model.by]) if model.by else ["fit"]
    if name in model.interact and not model.by:
        labels = [label for label in lines if " = " in label]
        assert len(labels) == 3
    for label in labels:
        x, y = vertices_of(figure, lines[label], plot.x)
        rows = held(model, len(x), **{name: x} | told_by(model, label))
        same(y, model.response(model.fit.predict(rows)))


def test_the_curve_and_its_bands(case):
    model = case.model
    figure = case.draw("fit", fit_view="along x")
    shows_curves(case, "x", figure, figure)
    shows_partial_residuals(case, "x", figure, figure)
    if not case.has_intervals or (model.interact and not model.by):
        return
    group = {model.by: "b"} if model.by else {}
    figure = case.draw("fit", fit_view="along x", overlay="bands", group=group.get(model.by))
    for which, kind in enumerate(("confidence", "prediction")):
        (area,) = marks_of(figure, "Area", kind)
        (x, _), (low, high) = np.split(area.x, 2), np.split(area.y, 2)
        nearby = case.inference.precisions_nearby("x", x)
        expected = case.inference.intervals(held(model, len(x), x=x, **group), nearby)[which]
        same_ends(case, [low, high[::-1]], expected)


def test_effects(case):
    figure = case.draw("effects")
    assert {tile.input for tile in figure.tiles} == {*case.model.inputs, *case.model.adjust}
    for tile in figure.tiles:
        shows_partial_residuals(case, tile.input, figure, tile)
        if tile.input != "h":
            shows_curves(case, tile.input, figure, tile)


def test_residual_plots(case):
    model, fit = case.model, case.model.fit
    rows, x, y = points_of(case.draw("residuals"))
    assert sorted(rows) == np.flatnonzero(model.is_used).tolist()
    same([x, y], [fit.predict(model.rows[rows]), fit.residuals(model.rows[rows])])
    rows, x, y = points_of(case.draw("predicted"))
    same([x, y], [model.rows["y"][rows], model.response(fit.predict(model.rows[rows]))])
    rows, _, y = points_of(case.draw("qq"))
    own = model.rows[rows]
    same(y, fit.residuals(own) * np.sqrt(model.precisions(own) / case.inference.noise))
    if model.penalty in LINEAR_IN_THE_TARGET:
        rows, x, y = points_of(case.draw("leverage"))
        same(x, case.inference.leverage(model.rows[rows]))
        same(y, case.inference.standardized_residuals(model.rows[rows]))


@pytest.mark.parametrize("original", [False, True], ids=["as penalised", "original units"])
def test_stems(case, original):
    model, figure = case.model, case.draw("coefficients", original_units=original)
    heads = [mark for mark in marks_of(figure, "Points") if mark.terms is not None]
    terms, x, y = (np.concatenate([getattr(h, n) for h in heads]) for n in ("terms", "x", "y"))
    heights = values(figure.y, y) if figure.sideways is None else values(figure.x, x)
    same(heights[np.argsort(terms)], model.fit.shown(original))
    if model.penalty == "pooling":
        (rings,) = marks_of(figure, "Points", "no pooling")
        under = [terms[x == place][0] for place in rings.x]
        assert sorted(under) == np.flatnonzero(model.is_departure).tolist()
        same(values(figure.y, rings.y), model.path([0.0]).shown(original)[0, under])


def test_the_path(case):
    """A few vertices of each line are compared. Least squares is drawn as the end of ridge."""
    model = case.model.but(penalty="ridge") if case.model.penalty == "none" else case.model
    figure = case.draw("path", original_units=True)
    lines = [line for line in marks_of(figure, "Line") if line.terms is not None]
    terms, x, y = (np.concatenate([getattr(m, n) for m in lines]) for n in ("terms", "x", "y"))
    knobs = values(figure.x, x)
    usable = np.flatnonzero((knobs > 0) & ((knobs <= 2) | (model.penalty != "subset")))
    some = usable[:: len(usable) // 8 + 1]
    expected = model.path(knobs[some]).shown(original=True)
    same(values(figure.y, y[some]), expected[np.arange(len(some)), terms[some]], 1e-6)


def test_the_likelihood_of_the_power(case):
    if case.model.sigma:
        assert figure_of("power", case.fit).message
        return
    figure = case.draw("power")
    (line,) = marks_of(figure, "Line")
    same(line.y[::80], [case.model.power_likelihood(power) for power in line.x[::80]])
