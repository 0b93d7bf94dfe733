"""Which rows carry a coefficient: leave out the most influential one, fit again, and repeat.

The count bounds from above how many rows carry the result. It proves no robustness.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regviz.analysis.estimates.inference import has_leverage, t_quantile, why_not_classical
from regviz.analysis.workspace import Workspace
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable, RegvizError
from regviz.base.notes import Remedy
from regviz.base.studies import Study
from regviz.base.tasks import checkpoint
from regviz.base.words import counted
from regviz.data.table import suggest
from regviz.features.block import Form
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.loss import USE_SQUARED
from regviz.model.rows.sample import TEST
from regviz.model.settings import Penalization, row_set
from regviz.model.smoother import FULL_LEVERAGE

_MOST_TERMS = 1000
# The refits of a search may read about so many numbers. Beyond that, rows leave in batches.
_MOST_CELLS, _CELLS_PER_FIT, _LEAST_STEPS = 1e8, 50_000, 24
# Where the effect of a row is only estimated, so many of the likeliest are each left out in turn.
_TRIED = 4


class Refit(NamedTuple):
    """The coefficient with some rows left out, and half the width of its 95% interval."""

    left_out: int
    value: float
    margin: float


@dataclass(frozen=True, eq=False)
class Overturning:
    term: str
    rows: Ints
    """The rows that were left out, in order."""
    steps: tuple[Refit, ...]
    is_done: bool = False

    @property
    def sign(self) -> int | None:
        """The number of rows that change the sign, or None if none were found."""
        side = math.copysign(1.0, self.steps[0].value)
        return next((k for k, value, _ in self.steps if side * value <= 0), None)

    @property
    def significance(self) -> int | None:
        """The number of rows that let the interval reach 0. It is 0 if that holds with all rows."""
        side = math.copysign(1.0, self.steps[0].value)
        return next((k for k, value, margin in self.steps if side * value <= margin), None)

    @property
    def is_batched(self) -> bool:
        return len(self.steps) <= len(self.rows)

    @property
    def findings(self) -> list[str]:
        """What was found, as clauses about the coefficient."""
        events = {"loses significance": self.significance, "changes sign": self.sign}
        clauses = [f"{event} without {counted(k, 'row')}" for event, k in events.items() if k]
        if self.significance == 0:
            clauses.insert(0, "is not significant with all the rows")
        if self.is_done and self.sign is None:
            kept = "sign" if self.significance is not None else "sign and significance"
            tried = counted(len(self.rows), "row")
            clauses.append(f"keeps its {kept} without the {tried} tried, but others may change it")
        return clauses

    def notes(self) -> Iterator[str]:
        yield (
            f"The coefficient of “{self.term}” {', and '.join(self.findings)}. "
            "The search is greedy, so fewer rows may be enough."
        )
        if self.is_batched:
            yield "With so many rows, the search left out several rows before each refit."


def coefficient_names(fit: FittedModel) -> tuple[str, ...]:
    return (*fit.design.original_names, *fit.fitted_parameters)


def require_overturnable(fit: FittedModel, term: str) -> None:
    names, lead = coefficient_names(fit), "The rows that carry a coefficient cannot be found"
    if term not in names:
        raise NotApplicable(
            f"The model has no term “{term}” (--overturn). {suggest(term, names)}",
            Remedy("Use the first term", {"overturn": None}),
        )
    if not fit.is_unpenalized:
        raise NotApplicable(
            f"{lead} under a penalty, which moves it towards 0.",
            Remedy("Use no penalty", {"penalty": "none"}),
        )
    if not has_leverage(fit):
        raise NotApplicable(
            f"{lead} under this loss, since no single row has an influence that can be measured.",
            USE_SQUARED,
        )
    if len(names) > _MOST_TERMS:
        raise NotApplicable(f"{lead} with more than {_MOST_TERMS:,} terms.")
    if reason := why_not_classical(fit):
        raise NotApplicable(f"{lead}. {reason}")
    if fit.is_exact or not math.isfinite(measure(fit, term).margin):
        raise NotApplicable(f"{lead}, because “{term}” has no standard error to judge it by.")


def overturning(fit: FittedModel, term: str) -> Study[Overturning]:
    require_overturnable(fit, term)
    return Study((overturning, fit.key, term), "Leaving out rows", lambda: _search(fit, term))


def refit_without(fit: FittedModel, rows: Ints) -> FittedModel:
    """Fit the other training rows. The power and δ stay as they are."""
    gone = np.union1d(rows, np.flatnonzero(~fit.sample.training))
    settings = fit.settings.changed(
        excluded=row_set(gone),
        **dict.fromkeys(("split", "cv", "folds", "order", "rule")),
        **dict.fromkeys(("test_fraction", "test_last"), 0.0),
        **vars(Penalization()),
    )
    return Workspace().fit(settings)


def measure(fit: FittedModel, term: str, count: int = 0) -> Refit:
    """Return the coefficient and its margin, by the fit's own kind of errors."""
    if term in fit.fitted_parameters:
        value, error = fit.parameters[term], fit.parameter_errors[term] or math.nan
    else:
        j, errors = 1 + fit.design.original_names.index(term), fit.std_errors_unrefined
        value, error = fit.original_unrefined[j], math.nan if errors is None else errors[j]
    return Refit(count, float(value), float(error * t_quantile(fit)))


def _search(fit: FittedModel, term: str) -> Iterator[Overturning]:
    most, tried = fit.sample.train_count // 4, 1 if fit.linearized is fit else _TRIED
    growth = _growth(fit, most, tried)
    rows = np.empty(0, np.intp)
    steps: tuple[Refit, ...] = (measure(fit, term),)
    side = math.copysign(1.0, steps[0].value)
    while (result := Overturning(term, rows, steps)).sign is None and len(rows) < most:
        yield result
        size = min(max(int(growth * len(rows)), 1), most - len(rows))
        candidates, falls = _most_influential(fit, term, side, max(size, tried))
        # A batch ends where the next change is expected.
        gap = side * steps[-1].value - (steps[-1].margin if result.significance is None else 0.0)
        size = min(size, 1 + int(np.count_nonzero(np.cumsum(falls) < gap)))
        batches = [candidates[:size]] if size > 1 else candidates[:tried, None]
        outcomes = [(batch, *each) for batch in batches for each in _refits(fit, term, batch, rows)]
        if not outcomes:
            break
        batch, fit, step = min(outcomes, key=lambda outcome: side * outcome[2].value)
        rows, steps = np.append(rows, batch), (*steps, step)
    yield Overturning(term, rows, steps, True)


def _growth(fit: FittedModel, most: int, tried: int) -> float:
    """Return the size of a batch, as a share of the rows that have left before it."""
    terms = len(fit.design.names) + 1
    cells = fit.sample.table.rows * terms * (1 + terms / 50) + _CELLS_PER_FIT
    steps = max(_MOST_CELLS / cells / tried, _LEAST_STEPS)
    return 0.0 if most <= steps else math.expm1(math.log(most) / steps)


def _refits(
    fit: FittedModel, term: str, batch: Ints, earlier: Ints
) -> Iterator[tuple[FittedModel, Refit]]:
    """Yield the fit without the batch, unless the other rows cannot determine the same terms."""
    checkpoint()
    try:
        refit = refit_without(fit, batch)
    except RegvizError:
        return
    is_alike = term in coefficient_names(refit) and len(refit.design.names) == len(fit.design.names)
    if is_alike and refit.optimal and why_not_classical(refit) is None:
        yield refit, measure(refit, term, len(earlier) + len(batch))


def _most_influential(fit: FittedModel, term: str, side: float, count: int) -> tuple[Ints, Floats]:
    """Return the rows whose removal moves the coefficient furthest towards 0, and how far.

    The distance is exact for least squares. Otherwise it is that of the linearised fit.
    """
    linear = fit.linearized
    root, sample = linear.root, linear.sample
    original = linear.design.convert_columns(root, Form.STABLE, Form.ORIGINAL)
    direction = side * original[1 + coefficient_names(fit).index(term)]
    falls = np.full(sample.table.rows, -np.inf)
    for role, rows, terms in linear.reduced.blocks():
        if role != TEST:
            coordinates, weights = root[0] + terms @ root[1:], sample.weights.dense(rows)
            leverage = weights * np.einsum("ij,ij->i", coordinates, coordinates)
            pulls = weights * (sample.target_at(rows) - linear.predict_terms(terms))
            # A row that fits itself is needed to determine some term, so it stays.
            free = leverage < FULL_LEVERAGE
            falls[rows[free]] = (coordinates @ direction * pulls)[free] / (1 - leverage[free])
    least = np.partition(falls, -min(count, len(falls)))[-min(count, len(falls))]
    rows = np.flatnonzero((falls >= least) & np.isfinite(falls))
    rows = rows[np.argsort(-falls[rows], kind="stable")[:count]]
    return rows, falls[rows]
