"""The numbers of a scene that the claims and the words of a lesson can name."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from regviz.analysis.estimates.coefficients import true_coefficients
from regviz.analysis.estimates.f_tests import group_test
from regviz.analysis.hand_fit import HandFit
from regviz.analysis.resampling import bias_variance, learning
from regviz.analysis.selection.current_error import cross_validated
from regviz.analysis.share_below import share_below
from regviz.analysis.theory import bayes
from regviz.analysis.theory.iteration import STEPS, method_for, running
from regviz.analysis.theory.matrices import condition_number, singular_values
from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.base.studies import Pending, Study
from regviz.figures.core.scene import Scene
from regviz.figures.theory.prior_plots import sigma_of
from regviz.lessons.controls import CONTROLS, value_of
from regviz.project.lesson import StepView
from regviz.workflow.options import alternatives

T = TypeVar("T")


def final_result(scene: Scene, study: Study[T], may_start: bool = True) -> T:
    """Return the last result of a study, or raise `Pending` where the window does not wait."""
    studies = scene.workspace.studies
    unfinished = studies.unfinished
    result = studies.follow(study) if may_start else studies.peek(study)
    if result is None or studies.unfinished != unfinished:
        raise Pending
    return result


def _cross_validated(scene: Scene) -> float | None:
    cv = cross_validated(scene.fit, scene.workspace.studies, may_start=not scene.dragging)
    if cv and cv.error is None:
        raise Pending
    return cv.error if cv else None


def _decomposition(scene: Scene) -> bias_variance.Decomposition:
    fit = scene.fit
    if fit.sample.truth is None:
        raise RegvizError("Only generated data have a bias.")
    study = bias_variance.along_penalty(fit, fit.path.penalization, fit.position)
    # No plot shares these refits, so they wait for the end of a drag.
    return final_result(scene, study, may_start=not scene.dragging)


def _against_terms(scene: Scene) -> learning.Learning:
    return final_result(scene, learning.against_terms(scene.fit))


def _distances(scene: Scene) -> Floats:
    fit, look = scene.fit, scene.look
    return final_result(scene, running(fit, method_for(fit, look.method), look.step)).distances


def _fitted(scene: Scene) -> Floats:
    return scene.fit.fitted[scene.fit.sample.training]


def _spread_ratio(scene: Scene) -> float:
    """Return the SD of the residuals at the higher fitted values over that at the lower ones."""
    fitted, rows = _fitted(scene), np.flatnonzero(scene.fit.sample.training)
    lower, higher = np.array_split(
        scene.fit.likelihood.residuals(rows, fitted)[fitted.argsort()], 2
    )
    return float(higher.std() / lower.std()) if len(higher) else math.nan


def _true_kept(scene: Scene) -> int | None:
    true = true_coefficients(scene.fit, True)
    return None if true is None else int(np.count_nonzero(scene.fit.scaled_coefficients * true))


def _least_weight(scene: Scene) -> float:
    weights = scene.fit.robustness
    return 1.0 if weights is None else float(weights[scene.fit.sample.training].min())


def _best_evidence(scene: Scene) -> float | None:
    fit = scene.fit
    return bayes.best_evidence(fit, sigma_of(scene)) if bayes.is_conjugate(fit) else None


def _ridge_peak(scene: Scene) -> float | None:
    errors = _against_terms(scene).ridge
    return None if errors is None else float(errors.max())


MEASURES: dict[str, Callable[[Scene], float | np.floating | None]] = {
    "train": lambda s: s.fit.train_error,
    "test": lambda s: s.fit.test_error,
    "cv": _cross_validated,
    "test_norm": lambda s: math.sqrt((s.fit.test_error or math.nan) * s.fit.sample.test_count),
    "rss": lambda s: s.fit.deviance_unrefined,
    "r2": lambda s: s.fit.r_squared,
    "hand_rss": lambda s: None if s.look.guess is None else HandFit.of(s.fit, s.look.guess).rss,
    "rows": lambda s: s.fit.sample.train_count,
    "terms": lambda s: len(s.fit.design.names),
    "nonzero": lambda s: s.fit.nonzero,
    "true_kept": _true_kept,
    "rank": lambda s: s.fit.rank,
    "df": lambda s: s.fit.df,
    "optimal": lambda s: s.fit.optimal,
    "slope": lambda s: s.fit.original_unrefined[1],
    "norm": lambda s: np.linalg.norm(s.fit.scaled_coefficients),
    "largest": lambda s: np.abs(s.fit.scaled_coefficients).max(),
    "smallest": lambda s: np.abs(s.fit.scaled_coefficients).min(),
    "highest": lambda s: s.fit.likelihood.to_response(_fitted(s)).max(),
    "lowest": lambda s: s.fit.likelihood.to_response(_fitted(s)).min(),
    "share_below": lambda s: share_below(s.fit),
    "spread_ratio": _spread_ratio,
    "least_weight": _least_weight,
    "group_p": lambda s: test.p if (test := group_test(s.fit)) else None,
    "condition": lambda s: condition_number(singular_values(s.fit)),
    "distance": lambda s: _distances(s)[min(max(s.look.iteration, 0), STEPS)],
    "last_distance": lambda s: _distances(s)[-1],
    "likelihood": lambda s: bayes.log_likelihood(s.fit, sigma_of(s)),
    "prior_width": lambda s: bayes.prior_of(s.fit).width(sigma_of(s), s.fit.lam),
    "best_evidence": _best_evidence,
    "bias": lambda s: _decomposition(s).bias[0],
    "variance": lambda s: _decomposition(s).variance[0],
    "peak_terms": lambda s: _against_terms(s).values[_against_terms(s).test.argmax()],
    "peak_error": lambda s: _against_terms(s).test.max(),
    "ridge_peak": _ridge_peak,
}
_NUMERIC_CONTROLS = [n for n, hint in CONTROLS.items() if {int, float} & {*alternatives(hint)}]
NAMES = (*MEASURES, *(name for name in _NUMERIC_CONTROLS if name not in MEASURES))


def measure(scene: Scene, name: str) -> float:
    """Return NaN if this fit has no such number. Raise `Pending` while a study is at work."""
    try:
        with np.errstate(all="ignore"):
            if name in MEASURES:
                value = MEASURES[name](scene)
            else:
                value = value_of(StepView(scene.fit.settings, scene.look), name)
            return math.nan if value is None else float(value)
    except (RegvizError, ArithmeticError, IndexError, ValueError):
        return math.nan
