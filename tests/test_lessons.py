"""Every step of every lesson is walked, and the numbers that it claims are checked."""

import math
import operator
import re

import numpy as np
import pytest

from regviz.analysis.diagnostics.coefficients import true_coefficients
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
from regviz.figures.topics import TOPICS
from regviz.lessons.course import read_course
from regviz.lessons.reading import read_lesson


def correlation(s):
    return np.abs(np.triu(np.corrcoef(np.vstack([s.fit.problem.Z, -s.fit.problem.Z]).T), 1)).max()


def parts(s):
    return s.follow(bias_variance.along_penalty(s.fit, s.fit.path, s.fit.position))


def descent(s):
    return s.follow(learning.against_terms(s.fit))


MEASURES = {
    "train": lambda s: s.fit.train_mse,
    "test": lambda s: s.fit.test_mse,
    "pinned_test": lambda s: s.workspace.fit(s.fit.settings.pins[0]).test_mse,
    "degree": lambda s: s.fit.settings.features.degree,
    "nonzero": lambda s: s.fit.nonzero,
    "rank": lambda s: s.fit.rank,
    "df": lambda s: s.fit.df,
    "optimal": lambda s: s.fit.optimal,
    "norm": lambda s: np.linalg.norm(s.fit.scaled_coefficients),
    "balance": lambda s: min(s.fit.scaled_coefficients) / max(s.fit.scaled_coefficients),
    "true_kept": lambda s: np.count_nonzero(
        s.fit.scaled_coefficients * true_coefficients(s.fit, True)
    ),
    "subsets": lambda s: math.comb(len(s.fit.design.names), s.fit.settings.penalization.size),
    "correlation": correlation,
    "condition": lambda s: singular_values(s.fit)[0] / singular_values(s.fit)[-1],
    "distance": lambda s: s.follow(
        running(s.fit, method_for(s.fit, s.look.method), s.look.step)
    ).distances[-1],
    "walked_rss": lambda s: s.fit.problem.squared_error(s.fit.reduced.train, walk(s)[2].stable)[0],
    "walked_norm": lambda s: np.linalg.norm(walk(s)[2].scaled),
    "likelihood": lambda s: bayes.log_likelihood(s.fit, sigma_of(s)),
    "prior_width": lambda s: bayes.prior_of(s.fit).width(sigma_of(s), s.fit.lam),
    "best_evidence": lambda s: bayes.best_evidence(s.fit, sigma_of(s)),
    "bias": lambda s: parts(s).bias[0],
    "variance": lambda s: parts(s).variance[0],
    "expected": lambda s: parts(s).total[0],
    "peak_terms": lambda s: descent(s).values[descent(s).test.argmax()],
    "peak_error": lambda s: descent(s).test.max(),
    "last_error": lambda s: descent(s).test[-1],
    "ridge_peak": lambda s: descent(s).ridge.max(),
}
RELATIONS = {"<": operator.lt, ">": operator.gt, "=": math.isclose}
NAMES = [*MEASURES, *(f"then.{name}" for name in MEASURES)]


@pytest.mark.parametrize(
    "path", [entry.path for entry in read_course().entries], ids=lambda path: path.stem
)
def test_every_step_shows_its_plots_and_makes_a_true_claim(path):
    lesson, workspace, false = read_lesson(path), Workspace(), []
    assert 3 <= len(lesson.steps) <= 6
    for step in lesson.steps:
        states = {"": step.start, "then": step.goal}
        scenes = {
            key: Scene(workspace.fit(s.settings), s.look, workspace)
            for key, s in states.items()
            if s
        }
        for name in step.start.plots or TOPICS[step.start.topic].plots:
            assert not describe(name, scenes[""]).message, name

        def value(side, scenes=scenes):
            if re.fullmatch(r"[\d. *]+", side):
                return math.prod(map(float, side.split("*")))
            formula = parse(side, NAMES)
            named = {name: name.rpartition(".") for name in formula.inputs}
            return formula.evaluate(
                {n: float(MEASURES[what](scenes[when])) for n, (when, _, what) in named.items()}
            )[0, 0]

        assert step.checks
        for check in step.checks:
            left, relation, right = re.split(" ([<>=]) ", check)
            if not RELATIONS[relation](value(left), value(right)):
                false.append(f"{check}: {value(left):g} and {value(right):g}")
    assert not false
