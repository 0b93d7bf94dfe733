"""Errors along one knob (λ, subset size or the size of the basis), and choosing a place on it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from regviz.analysis.model import Model
from regviz.analysis.path import Path
from regviz.analysis.penalties import PENALTIES
from regviz.analysis.sample import Sample
from regviz.analysis.settings import Knob, Penalization, Rule, Settings
from regviz.analysis.studies import Study, last
from regviz.analysis.validation import Validation, obstacle, validate
from regviz.arrays import Floats
from regviz.features.bases import BASES
from regviz.features.design import count_terms
from regviz.features.spec import Features
from regviz.solvers.subset import ALWAYS_PROVEN
from regviz.tasks import checkpoint

# A sweep stops short of the slider's top where larger bases would take too long to be of use.
_MOST_SWEPT_TERMS = 300


@dataclass(frozen=True, eq=False)
class Curve:
    """`values` run from the simplest fit to the most flexible. NaN stands for not known."""

    values: Floats
    train: Floats
    test: Floats
    aic: Floats
    bic: Floats
    cv: Floats
    cv_se: Floats
    complete: bool = True

    def validated(self, validation: Validation) -> "Curve":
        complete = validation.done == validation.total
        return replace(self, cv=validation.mean, cv_se=validation.se, complete=complete)

    def choose(self, rule: Rule) -> int | None:
        """Of equally good fits, the simplest. None where the rule has nothing to go on."""
        scores = {"aic": self.aic, "bic": self.bic}.get(rule, self.cv)
        if not np.isfinite(scores).any():
            return None
        best = int(np.nanargmin(scores))
        if rule != "1se" or not np.isfinite(self.cv_se[best]):
            return best
        return int(np.argmax(scores <= scores[best] + self.cv_se[best]))


def studied_knob(settings: Settings) -> Knob | None:
    size, own = BASES[settings.features.basis].size, PENALTIES[settings.penalization.penalty].knob
    if size and settings.features.inputs and (own is None or settings.against == "basis"):
        return "degree" if size.field == "degree" else "count"
    return own


def information_criteria(model: Model, rss: Floats, df: Floats) -> tuple[Floats, Floats]:
    """AIC and BIC from the Gaussian likelihood. Undefined for a fit that can interpolate."""
    n, k = model.sample.observations, df + model.features.intercept
    variance = np.where((rss > 0) & (k <= n - 1), rss / model.train.weight, np.nan)
    deviance = n * (np.log(2 * np.pi * variance) + 1)
    return deviance + 2 * k, deviance + np.log(max(n, 1)) * k


def along_path(model: Model, path: Path, values: Floats, criteria: bool) -> Curve:
    """Everything but cross-validation; AIC and BIC on request, since they can be slow."""
    problem, test = path.problem, model.test
    coefficients, unknown = path.at(values), np.full(len(values), np.nan)
    rss = problem.squared_error(model.train, coefficients.stable)
    held_out = problem.squared_error(test, coefficients.stable) / test.weight if test else unknown
    aic = bic = unknown
    if criteria:
        aic, bic = information_criteria(model, rss, path.df(values, coefficients))
    return Curve(values, rss / model.train.weight, held_out, aic, bic, unknown, unknown)


def path_validation(model: Model, path: Path, values: Floats) -> Study[Validation]:
    key = (validate, model.sample.data, model.features, path.family, values.tobytes())
    return Study(key, "Cross-validating", lambda: validate(model, path, values))


def basis_sizes(sample: Sample, features: Features) -> range:
    size = BASES[features.basis].size
    assert size is not None
    inputs = [sample.inputs[name] for name in features.inputs]
    top = size.top
    while top > 1 and count_terms(resized(features, top), inputs) > _MOST_SWEPT_TERMS:
        top -= 1
    return range(max(top, getattr(features, size.field)) + 1)


def sweep_is_unproven(sample: Sample, features: Features, penalization: Penalization) -> bool:
    """Whether the larger sizes of basis have too many terms for a subset search to finish."""
    if PENALTIES[penalization.penalty].knob != "size":
        return False
    largest = resized(features, basis_sizes(sample, features)[-1])
    return count_terms(largest, [sample.inputs[name] for name in features.inputs]) > ALWAYS_PROVEN


def resized(features: Features, value: int) -> Features:
    size = BASES[features.basis].size
    assert size is not None
    if size.field == "degree":
        return replace(features, degree=value)
    return replace(features, count=value)


def models_by_size(sample: Sample, features: Features, sizes: range) -> Iterator[Model]:
    size = BASES[features.basis].size
    nested = size is not None and size.nested
    largest = Model(sample, resized(features, sizes[-1])) if nested else None
    for value in sizes:
        checkpoint(value / len(sizes))
        yield Model(sample, resized(features, value), largest)


def basis_sweep(sample: Sample, features: Features, penalization: Penalization) -> Study[Curve]:
    """Errors against the size of the basis, with the penalty held where it is."""
    sizes = basis_sizes(sample, features)
    position = position_of(penalization)

    def run() -> Iterator[Curve]:
        table = np.full((6, len(sizes)), np.nan)
        for i, model in enumerate(models_by_size(sample, features, sizes)):
            path = Path(model.problem(penalization), penalization.family)
            point = along_path(model, path, position, criteria=True)
            if obstacle(model, path) is None:
                point = point.validated(last(validate(model, path, position)))
            found = (point.train, point.test, point.aic, point.bic, point.cv, point.cv_se)
            table[:, i] = np.concatenate(found)
            train, test, aic, bic, cv, se = table.copy()
            yield Curve(np.array(sizes, float), train, test, aic, bic, cv, se, i == sizes[-1])

    key = (basis_sweep, sample.data, resized(features, 0), sizes, penalization.family, position[0])
    return Study(key, "Trying each size of basis", run)


def position_of(penalization: Penalization) -> Floats:
    """The place on the path, as the one-element array that paths take."""
    knob = PENALTIES[penalization.penalty].knob
    return np.array([getattr(penalization, knob) if knob else 0], dtype=float)
