"""The same model refitted on other samples: bootstrap ones, or fresh ones from a known truth."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from regviz.analysis.assumptions.subjects import shared_errors
from regviz.analysis.estimates.coefficients import in_original_units
from regviz.analysis.estimates.inference import TAILS
from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import NotApplicable
from regviz.base.studies import Study
from regviz.base.tasks import checkpoint
from regviz.base.words import not_converged, so_far
from regviz.data.generators import BLANK, Generator, redraw
from regviz.data.sampling import stream
from regviz.features.block import Form
from regviz.model import streams
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.catalog import build_path
from regviz.model.losses.fitting.observations import Observations, TermSource
from regviz.model.losses.loss import Loss
from regviz.model.path import Path
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.sample import Sample
from regviz.model.settings import Penalization
from regviz.solvers.reduction import ReducedRows, reduce_rows

REPEATS = 200
FEWEST_FOR_INTERVALS = 40
PREVIEW = 12
SIZES = ""
"""The trials or exposures go by this name, which no column has."""

_KEPT_CELLS = _CELLS_AT_ONCE = 20_000
# Drawing a fan takes as long as twenty refits, so partial ones come seldom.
_REPORT_SECONDS = 0.4


@dataclass(frozen=True, eq=False)
class Refits:
    """A row for each refit."""

    intercepts: Floats
    stable: Floats
    scaled: Floats
    """On the scale of the original fit's coefficients."""
    unconverged: int = 0
    """So many others were left out."""

    def __len__(self) -> int:
        return len(self.intercepts)

    def progress(self, noun: str) -> str:
        """Return a plot's remark on how many there are."""
        count = so_far(len(self), REPEATS - self.unconverged, noun)
        return f"{count}; {not_converged(self.unconverged)}" if self.unconverged else count

    def predict(self, fit: FittedModel, terms: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            centred = terms - fit.problem.centre[:-1]
            return np.asarray(self.stable @ centred.T + self.intercepts[:, None])

    @property
    def selected_percent(self) -> Floats:
        return np.asarray(100 * (self.scaled != 0).mean(axis=0))

    def spread(self, fit: FittedModel, original: bool) -> Floats:
        """Rows of each coefficient's SD and its two `TAILS`. NaN for an `undetermined` one."""
        values = in_original_units(fit.problem, self.scaled) if original else self.scaled
        with np.errstate(over="ignore", invalid="ignore"):
            spread = np.vstack([values.std(axis=0, ddof=1), np.quantile(values, TAILS, axis=0)])
        if shared := shared_errors(fit, Form.ORIGINAL if original else Form.PENALIZED):
            # Drawing rows keeps the same groups, and so misses how they differ.
            centre = fit.original_unrefined[1:] if original else fit.scaled_coefficients
            errors, t = shared.errors[1:], shared.distribution.quantile(TAILS[1])
            of_groups = np.array([errors, centre - t * errors, centre + t * errors])
            spread[:, fit.design.shared] = of_groups[:, fit.design.shared]
        return np.where(undetermined(fit), np.nan, spread)


class Ensemble:
    """The paths of the repeats, kept where they are small so that a new λ is only a look-up."""

    def __init__(self, reduced: ReducedDesign, penalization: Penalization, fresh: bool) -> None:
        self._reduced, self._penalization, self._fresh = reduced, penalization, fresh
        self._kept: dict[int, Path] = {}

    @staticmethod
    def of(fit: FittedModel, fresh: bool) -> "Ensemble":
        penalization = fit.path.penalization
        return fit.reduced.memo(
            (Ensemble, penalization, fresh), lambda: Ensemble(fit.reduced, penalization, fresh)
        )

    def study(self, fit: FittedModel) -> Study[Refits]:
        def run() -> Iterator[Refits]:
            refits, shown = [], time.perf_counter()
            for index, path in enumerate(self._paths(fit)):
                checkpoint(index / REPEATS)
                refits.append(self._refit(fit, path))
                if time.perf_counter() - shown > _REPORT_SECONDS and any(refits):
                    yield _gathered(refits)
                    shown = time.perf_counter()
            yield _gathered(refits)

        label = "Fitting fresh samples" if self._fresh else "Bootstrapping"
        return Study((Ensemble, fit.key, self._fresh), label, run)

    def preview(self, fit: FittedModel) -> Refits | None:
        """A few refits at once, if their paths are at hand and quick to read."""
        if not fit.penalty.quick or fit.refits or len(self._kept) < PREVIEW:
            return None
        return _gathered([self._refit(fit, self._kept[i]) for i in range(PREVIEW)])

    def _paths(self, fit: FittedModel) -> Iterator[Path]:
        # A copy, because a cancelled study may still be adding to them.
        kept = self._kept.copy()
        missing = [index for index in range(REPEATS) if index not in kept]
        draws = self._fresh_samples(missing) if self._fresh else map(self._bootstrap, missing)
        for index in range(REPEATS):
            if index in kept:
                yield kept[index]
                continue
            rows = next(draws)
            path = build_path(self._reduced.pose(rows, self._penalization), self._penalization)
            if index < PREVIEW and fit.penalty.quick and path.problem.penalized.any():
                # Solved to the slider's end now, so that a preview never has to extend it.
                path.look_ahead(10.0 ** fit.path.extent(fit.lam)[0])
            if rows.size <= _KEPT_CELLS:
                self._kept[index] = path
            yield path

    def _refit(self, fit: FittedModel, path: Path) -> tuple[Floats, ...] | None:
        problem, solution = path.problem, path.at(fit.position)
        if not np.all(solution.converged):
            return None
        stable, scaled = solution.stable[0], solution.scaled[0] * fit.problem.scale / problem.scale
        intercept = problem.predict(fit.problem.centre[None, :-1], solution)[0]
        return intercept, stable, scaled

    def _fresh_samples(self, indices: list[int]) -> Iterator[ReducedRows]:
        """Evaluate the terms of many small samples at once, which saves a fifth of the study."""
        reduced, n = self._reduced, self._reduced.sample.train_count
        step = 1 + _CELLS_AT_ONCE // (1 + n * len(reduced.design.names))
        for first in range(0, len(indices), step):
            samples = [fresh_rows(reduced.sample, n, i) for i in indices[first : first + step]]
            joined = {name: np.concatenate([s[name] for s in samples]) for name in samples[0]}
            terms = np.split(_terms_at(reduced, joined), len(samples))
            yield from map(partial(reduce_columns, reduced), samples, terms)

    def _bootstrap(self, index: int) -> ReducedRows:
        reduced, sample = self._reduced, self._reduced.sample
        training = sample.memo("training rows", lambda: np.flatnonzero(sample.training))
        source = stream(sample.data.split_seed, streams.BOOTSTRAP, index)
        weights, n = np.zeros(sample.table.rows), len(training)
        if sample.subjects and sample.keeps_subjects_whole:
            codes, n = sample.subjects.among(training)[1], sample.subject_count
            drawn = np.bincount(source.randint(0, n, n), minlength=n)[codes]
            weights[training] = drawn * sample.weights.dense(training)
            return reduced.reweighted(weights)
        if sample.weights.counts is None or sample.weights.observations == n:
            drawn = np.bincount(source.randint(0, n, n), minlength=n)
        else:
            drawn = _multinomial(source, sample.weights.counts[training])
        weights[training] = drawn * sample.weights.precision_of(training)
        return reduced.reweighted(weights)


def _multinomial(source: np.random.RandomState, counts: Floats) -> Ints:
    """How often each row is drawn, in as many draws as there are observations."""
    if (total := counts.sum()) < 2**31:
        return np.asarray(source.multinomial(int(total), counts / total), np.intp)
    # Too many for NumPy on Windows, and so many that the two distributions hardly differ.
    return np.asarray(np.maximum(source.normal(counts, np.sqrt(counts)), 0).round(), np.intp)


def undetermined(fit: FittedModel) -> Mask:
    """Any value fits as well for these, so the spread of the shortest solution would mislead."""
    return fit.problem.undetermined if fit.is_least_squares else np.zeros_like(fit.problem.constant)


def generator_of(sample: Sample) -> Generator | None:
    """The generator, if the truth is known and fresh samples can be drawn from it."""
    source = sample.data.source
    return (
        source if sample.truth and isinstance(source, Generator) and source.name != BLANK else None
    )


def fresh_rows(sample: Sample, n: int, index: int) -> dict[str, Floats]:
    generator = generator_of(sample)
    assert generator is not None and sample.truth is not None
    return redraw(generator, sample.truth, n, index)


def _terms_at(reduced: ReducedDesign, columns: Mapping[str, Floats]) -> Floats:
    terms = reduced.design.evaluate(columns, len(columns[reduced.sample.data.target]))
    if not np.isfinite(terms).all():
        raise NotApplicable("A typed term is undefined on some fresh draws. Change or remove it.")
    return terms


def reduce_columns(
    reduced: ReducedDesign, columns: Mapping[str, Floats], terms: Floats | None = None
) -> ReducedRows:
    """Reduce rows given by value, which include the target and any weights and `SIZES`."""
    weights, y = reduced.sample.weights.stated, columns[reduced.sample.data.target]
    terms = _terms_at(reduced, columns) if terms is None else terms
    given = weights.from_stated(columns[weights.column]) if weights.column else None
    if not isinstance(loss := reduced.sample.likelihood, Loss):
        return reduce_rows(terms, y, given)
    in_loss = (np.ones(len(y)) if given is None else given) * columns.get(SIZES, 1.0)
    rows = reduce_rows(terms, y, in_loss if loss.exposure is None else given)
    precisions = None if weights.precisions is None else given
    source = TermSource(
        reduced.design, None, lambda some: {n: v[some] for n, v in columns.items()}, precisions
    )
    return Observations(loss, rows, source, np.arange(len(y)), y, in_loss)


def _gathered(refits: list[tuple[Floats, ...] | None]) -> Refits:
    if not (finished := [refit for refit in refits if refit]):
        raise NotApplicable("No refit converged. Use fewer terms, or a stronger penalty.")
    intercepts, stable, scaled = zip(*finished, strict=True)
    left_out = len(refits) - len(finished)
    return Refits(np.concatenate(intercepts), np.array(stable), np.array(scaled), left_out)
