"""Learning curves: error against the number of rows, and against the number of terms."""

import math

import numpy as np

from regviz.analysis.resampling import learning
from regviz.analysis.resampling.learning import DRAWS, Learning
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.words import format_number, so_far
from regviz.features.bases.catalog import size_of
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.description import Dash, Figure, Line, Mark, Rule
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.remedies import REVEAL
from regviz.model.fit import FittedModel

_MORE_ROWS = (
    "The same model is fitted to more and more rows. The gap between the two errors is "
    "overfitting, and it gets smaller as rows are added."
)
_MORE_TERMS = (
    "The error of least squares on new rows rises steeply as the terms approach the number of "
    "rows. With many more terms it can fall again, which is called double descent."
)


def learning_figure(scene: Scene) -> Figure:
    fit, title = scene.fit, "Learning curve"
    _require_test_rows_shown(scene)
    if (curve := scene.follow(learning.against_rows(fit))) is None:
        return _waiting(fit, title, Axis("training rows", 0, 3, "log"), _MORE_ROWS)
    x = Axis("training rows", *padded(math.log10(2), math.log10(curve.rows), 0.03), "log")
    y = _error_axis(fit, curve, decades=4)
    marks = [
        _line(curve, x, y, curve.train, "train", "train"),
        _line(curve, x, y, curve.test, "test", "test", "dashed"),
    ]
    if fit.sample.train_count <= curve.rows:
        marks.append(Rule(x.at(fit.sample.train_count), ink="fit", label="this fit"))
    return Figure(title, x, y, tuple(marks), _median_of(curve, fit), explanation=_MORE_ROWS)


def double_descent_figure(scene: Scene) -> Figure:
    fit, title = scene.fit, "Past n terms"
    _require_test_rows_shown(scene)
    if (curve := scene.follow(learning.against_terms(fit))) is None:
        return _waiting(fit, title, Axis("terms", 0, 40, "integer"), _MORE_TERMS)
    assert curve.ridge is not None
    x = Axis("terms", *padded(0, curve.values[-1], 0.03), "integer")
    y = _error_axis(fit, curve, decades=30)
    is_ridge = learning.own_ridge(fit)
    strength = f"λ = {format_number(fit.lam)}" if is_ridge else "its best λ"
    marks = (
        Rule(
            curve.rows - fit.has_intercept,
            width=1.6,
            dash="dotted",
            ink="muted",
            label="interpolates",
        ),
        _line(curve, x, y, curve.train, "train", "train"),
        _line(curve, x, y, curve.test, "test", "test, least squares", "dashed"),
        _line(
            curve, x, y, curve.ridge, "fit" if is_ridge else "other", f"test, ridge at {strength}"
        ),
    )
    remark = _median_of(curve, fit)
    if size_of(fit.settings.features) is None:
        remark = f"inputs in random order; {remark}"
    if curve.rows < fit.sample.train_count:
        remark = f"n is lowered so that the terms can pass it; {remark}"
    return Figure(f"{title}, with n = {curve.rows}", x, y, marks, remark, explanation=_MORE_TERMS)


def _require_test_rows_shown(scene: Scene) -> None:
    """With no test rows, some training rows are held out, and those are no secret."""
    if scene.look.hide_truth and scene.fit.sample.test_count:
        raise NotApplicable("This plots the test error, which is hidden.", REVEAL)


def _waiting(fit: FittedModel, title: str, x: Axis, story: str) -> Figure:
    y = Axis(fit.likelihood.error_label, -2, 1, "log")
    return Figure(title, x, y, (Rule(x.low, ink="muted"),), awaiting=("errors",), explanation=story)


def _error_axis(fit: FittedModel, curve: Learning, decades: float) -> Axis:
    """A training error of nothing but rounding runs off the bottom."""
    tests = curve.test if curve.ridge is None else np.append(curve.test, curve.ridge)
    tests = tests[np.isfinite(tests) & (tests > 0)]
    least, most = np.log10([tests.min(), tests.max()]) if tests.size else (0.0, 0.0)
    low, high = padded(least - 0.8, min(most, least + decades), 0.06)
    return Axis(fit.likelihood.error_label, float(low), float(high), "log")


def _line(
    curve: Learning, x: Axis, y: Axis, errors: Floats, ink: Ink, label: str, dash: Dash = "solid"
) -> Mark:
    return Line(
        x.place(curve.values),
        y.place(errors),
        1.8,
        dash,
        ink=ink,
        label=label,
        layer="errors",
        describe=lambda i: (
            f"{curve.values[i]:,.0f} {x.label}\n{label}: {format_number(errors[i], 4)}"
        ),
    )


def _median_of(curve: Learning, fit: FittedModel) -> str:
    whole = " of whole rows, with their counts" if fit.sample.deals_copies else ""
    return f"median of {so_far(curve.draws, DRAWS, 'draw')}{whole}"
