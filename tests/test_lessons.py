"""Every step of every lesson is walked, and the numbers that it claims are checked.

A check compares two formulas in the measures below. `then.` measures after the task. With ≈ the
left side must round to the digits that the right side has, as they stand in the lesson's text.
"""

import math
import operator
import re
from decimal import Decimal

import numpy as np
import pytest

from regviz.analysis.estimates.coefficients import true_coefficients
from regviz.analysis.estimates.f_tests import group_test
from regviz.analysis.hand_fit import HandFit
from regviz.analysis.resampling import bias_variance, learning
from regviz.analysis.theory import bayes
from regviz.analysis.theory.iteration import method_for, running
from regviz.analysis.theory.matrices import singular_values
from regviz.analysis.workspace import Workspace
from regviz.features.formulas import parse
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Scene
from regviz.figures.theory.null_plots import walk
from regviz.figures.theory.prior_plots import sigma_of
from regviz.figures.topics import stored_plots
from regviz.lessons.controls import is_done
from regviz.lessons.markup import plain
from regviz.lessons.reading import read_course, read_lesson

COURSE = read_course()


def correlation(s):
    return np.abs(np.triu(np.corrcoef(np.vstack([s.fit.problem.Z, -s.fit.problem.Z]).T), 1)).max()


def parts(s, positions=None):
    at = s.fit.position if positions is None else positions
    return s.follow(bias_variance.along_penalty(s.fit, s.fit.path.penalization, at))


def descent(s):
    return s.follow(learning.against_terms(s.fit))


def distances(s):
    return s.follow(running(s.fit, method_for(s.fit, s.look.method), s.look.step)).distances


def pin(s):
    return s.workspace.fit(s.fit.settings.pins[0])


def residuals(s):
    """With the fitted values. The training rows come first in generated data."""
    fit, n = s.fit, s.fit.sample.train_count
    y, power = fit.sample.table[fit.settings.data.target].values[:n], fit.settings.data.power
    return {0: np.log, 1: np.asarray}[power](y) - fit.fitted[:n], fit.fitted[:n]


def cosine(s):
    r, fitted = residuals(s)
    return abs(r @ fitted) / np.linalg.norm(r) / np.linalg.norm(fitted)


def spread_ratio(s):
    """Of the residuals at the higher half of the fitted values to those at the lower half."""
    r, fitted = residuals(s)
    return r[fitted > np.median(fitted)].std() / r[fitted <= np.median(fitted)].std()


def turns(s):
    curve = np.polyval(s.fit.original[::-1], np.linspace(-1, 1, 500))
    return np.count_nonzero(np.diff(np.sign(np.diff(curve))))


def matlab_lambda(fit):
    """MATLAB's lasso minimises RSS/(2n) + Lambda·(Alpha·Σ|β| + (1 − Alpha)/2·Σβ²)."""
    b, n = fit.scaled_coefficients, fit.sample.train_count
    theirs = np.abs(b).sum() if fit.penalty.selects else b @ b / 2
    return fit.penalty_cost / (2 * n) / theirs


def norm_on_test_rows(fit):
    return math.sqrt(fit.test_error * fit.sample.test_count)


MEASURES = {
    "rows": lambda s: s.fit.sample.train_count,
    "rss": lambda s: s.fit.deviance,
    "hand_rss": lambda s: HandFit.of(s.fit, s.look.guess).rss,
    "worst_row": lambda s: np.abs(residuals(s)[0]).argmax(),
    "cosine": cosine,
    "spread_ratio": spread_ratio,
    "turns": turns,
    "least_weight": lambda s: np.nanmin(s.fit.robustness[s.fit.sample.training]),
    "above": lambda s: np.count_nonzero(residuals(s)[0] > 0.02),
    "below": lambda s: np.count_nonzero(residuals(s)[0] < -0.02),
    "highest": lambda s: s.fit.likelihood.to_response(residuals(s)[1]).max(),
    "lowest": lambda s: s.fit.likelihood.to_response(residuals(s)[1]).min(),
    "train": lambda s: s.fit.train_error,
    "test": lambda s: s.fit.test_error,
    "test_norm": lambda s: norm_on_test_rows(s.fit),
    "matlab_lambda": lambda s: matlab_lambda(s.fit),
    "pinned_test": lambda s: pin(s).test_error,
    "pinned_test_norm": lambda s: norm_on_test_rows(pin(s)),
    "pinned_matlab_lambda": lambda s: matlab_lambda(pin(s)),
    "best_lasso_test": lambda s: s.workspace.fit(pin(s).settings.changed(rule="min")).test_error,
    "degree": lambda s: s.fit.settings.features.degree,
    "power": lambda s: s.fit.settings.data.power,
    "slope": lambda s: s.fit.original[1],
    "group_p": lambda s: group_test(s.fit).p,
    "nonzero": lambda s: s.fit.nonzero,
    "rank": lambda s: s.fit.rank,
    "df": lambda s: s.fit.df,
    "optimal": lambda s: s.fit.optimal,
    "norm": lambda s: np.linalg.norm(s.fit.scaled_coefficients),
    "largest": lambda s: np.abs(s.fit.scaled_coefficients).max(),
    "balance": lambda s: min(s.fit.scaled_coefficients) / max(s.fit.scaled_coefficients),
    "true_kept": lambda s: np.count_nonzero(
        s.fit.scaled_coefficients * true_coefficients(s.fit, True)
    ),
    "subsets": lambda s: math.comb(len(s.fit.design.names), s.fit.settings.penalization.size),
    "correlation": correlation,
    "condition": lambda s: singular_values(s.fit)[0] / singular_values(s.fit)[-1],
    "distance": lambda s: distances(s)[s.look.iteration],
    "last_distance": lambda s: distances(s)[-1],
    "walked_rss": lambda s: s.fit.problem.squared_error(s.fit.reduced.train, walk(s)[2].stable),
    "walked_norm": lambda s: np.linalg.norm(walk(s)[2].scaled),
    "likelihood": lambda s: bayes.log_likelihood(s.fit, sigma_of(s)),
    "prior_width": lambda s: bayes.prior_of(s.fit).width(sigma_of(s), s.fit.lam),
    "best_evidence": lambda s: bayes.best_evidence(s.fit, sigma_of(s)),
    "bias": lambda s: parts(s).bias[0],
    "variance": lambda s: parts(s).variance[0],
    "expected": lambda s: parts(s).total[0],
    "least_expected": lambda s: parts(s, np.logspace(-4, 2, 25)).total.min(),
    "peak_terms": lambda s: descent(s).values[descent(s).test.argmax()],
    "peak_error": lambda s: descent(s).test.max(),
    "last_error": lambda s: descent(s).test[-1],
    "ridge_peak": lambda s: descent(s).ridge.max(),
}
RELATIONS = {"<": operator.lt, ">": operator.gt, "=": math.isclose}
NAMES = [*MEASURES, *(f"then.{name}" for name in MEASURES)]


def value(side, scenes):
    # A formula must name something.
    formula = parse(f"{side} + 0 * rows", NAMES)
    named = {name: name.rpartition(".") for name in formula.inputs}
    return formula.evaluate(
        {n: float(MEASURES[what](scenes[when])) for n, (when, _, what) in named.items()}
    )[0, 0]


def rounds_to(number, written):
    """The zeros at the end of a whole number are not significant."""
    digits = Decimal(written) if "." in written else Decimal(written).normalize()
    return abs(number - float(digits)) <= 10.0 ** digits.as_tuple().exponent / 2


@pytest.mark.parametrize("entry", COURSE.entries, ids=lambda entry: entry.path.stem)
def test_every_step_shows_its_plots_and_makes_a_true_claim(entry):
    lesson, workspace, false = read_lesson(entry.path), Workspace(), []
    assert 3 <= len(lesson.steps) <= 6 and lesson.summary
    assert int(entry.path.stem[:2]) == entry.number
    for number, step in enumerate(lesson.steps, 1):
        assert step.task and step.result and step.checks
        assert is_done(step, step.goal) and not is_done(step, step.start)
        assert not set(plain(f"{step.text}\n{step.task}\n{step.result}")) & set("$\\{}^_")
        scenes = {}
        for when, view in (("", step.start), ("then", step.goal)):
            scenes[when] = Scene(workspace.fit(view.settings, whole=False), view.look, workspace)
            for name in view.plots or stored_plots(view.topic, view.settings):
                assert not describe(name, scenes[when]).message, (number, name)
        for check in step.checks:
            left, relation, right = re.split(" ([<>=≈]) ", check)
            found, wanted = value(left, scenes), value(right, scenes)
            if not (
                rounds_to(found, right) if relation == "≈" else RELATIONS[relation](found, wanted)
            ):
                false.append(f"step {number}, {check}: {found:g} and {wanted:g}")
    assert not false, "\n".join(false)


def test_the_course_defines_each_term_in_its_text_where_it_is_first_used():
    undefined = [
        (entry.number, number, one.term)
        for entry in COURSE.entries
        for number, new in enumerate(
            COURSE.glossary.to_define(read_lesson(entry.path), entry.known), 1
        )
        for one in new
    ]
    assert undefined == []
