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
from regviz.base.errors import RegvizError
from regviz.features.formulas import parse
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Scene
from regviz.figures.theory.null_plots import walk
from regviz.figures.theory.prior_plots import sigma_of
from regviz.figures.topics import TOPICS
from regviz.lessons import built_in, read_lesson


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


@pytest.mark.parametrize("path", built_in().values(), ids=lambda path: path.stem)
def test_every_step_shows_its_plots_and_makes_a_true_claim(path):
    lesson, workspace, false = read_lesson(path), Workspace(), []
    assert 3 <= len(lesson.steps) <= 6
    for step in lesson.steps:
        states = {"": (step.settings, step.look), "then": step.then}
        scenes = {
            key: Scene(workspace.fit(s[0]), s[1], workspace) for key, s in states.items() if s
        }
        for name in step.plots or TOPICS[step.topic].plots:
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


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("set = { degre = 3 }", "line 9: “degre” means nothing here. Did you mean “degree”"),
        ("set = { degree = 2.5 }", "line 9: degree must be a whole number"),
        ("set = { degree = 99 }", "line 9: The degree must be from 0 to 40"),
        ('set = { basis = "splin" }', "line 9: basis cannot be “splin”. Did you mean “spline”"),
        ('try = { penalty = "laso" }', "line 9: penalty cannot be “laso”. Did you mean “lasso”"),
        ('set = { target = "z" }', "line 9: .*“z”"),
        ('set = { inputs = ["z"] }', "line 9: .*“z”"),
        ("set = { sigma = 1e-320 }", "line 9: sigma cannot be"),
        ('set = { basis = "rbf", count = 10000000000 }', "line 9: count cannot be as large"),
        ('page = "theory"', "line 9: page cannot be"),
        ('plots = ["qq"]', "line 9: “qq” is not on that page"),
        ('file = "absent.csv"', "line 9: Cannot read absent.csv"),
        ("set = {", r"mine.toml: .*(line|end of document)"),
        ("pin = yes", "line 9"),
    ],
)
def test_a_malformed_lesson_is_refused_by_line(tmp_path, line, words):
    path = tmp_path / "mine.toml"
    path.write_text(
        'title = "T"\n[[step]]\nexample = "sine"\nset = { degree = 2 }\ntext = "a"\n\n'
        f'[[step]]\ntext = "b"\n{line}\n'
    )
    with pytest.raises(RegvizError, match=words):
        read_lesson(path)


def test_a_lesson_sets_a_curve_and_holds_a_parameter(tmp_path):
    first = 'example = "sine"\nset = { model = "peak", parameters = ["width=0.2"] }'
    second = 'set = { basis = "poly", degree = 0, terms = ["sin(w*x)"], parameters = ["w"] }'
    steps = "".join(f'[[step]]\ntext = "a"\n{step}\n' for step in (first, second))
    (tmp_path / "l.toml").write_text(f'title = "t"\n{steps}')
    peak, wave = (step.settings.features for step in read_lesson(tmp_path / "l.toml").steps)
    assert [(p.name, p.role) for p in peak.parameters] == [("centre", "fitted"), ("width", "held")]
    assert (wave.model, wave.parameters[0].value) == (None, pytest.approx(2 * math.pi, 0.05))


def test_a_lesson_sets_weights_and_their_kind(tmp_path):
    (tmp_path / "t.csv").write_text("x,w,y\n1,2,1\n2,3,4\n4,1,4\n5,4,7\n7,2,8\n")
    step = '[[step]]\ntext = "a"\nfile = "t.csv"\nset = { weights = "w", weights_are = "counts" }'
    (tmp_path / "l.toml").write_text(f'title = "t"\n{step}')
    settings = read_lesson(tmp_path / "l.toml").steps[0].settings
    assert (settings.data.weights, settings.data.weights_are) == ("w", "counts")
    assert settings.features.inputs == ("x",)
