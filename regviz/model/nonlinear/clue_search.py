"""The last step of the search for parameters: points that the residuals of every row suggest.

The random search sees a sample of the rows, and seldom hits a valley as narrow as that of a sharp
peak or of a wave with many cycles.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.features.block import Columns
from regviz.features.parameters.parametric import Parametric
from regviz.features.parameters.scales import LikelySize
from regviz.solvers.nonlinear.clues import RowWindow, Spacing, waves, windows
from regviz.solvers.nonlinear.projection import Optimum, Searchable
from regviz.solvers.nonlinear.search import FINE, is_better, polish_roughly

STEPS_ON_ALL_ROWS = 100
_MOST_ROUNDS, _MOST_GROUPS, _POINTS = 4, 8, 16
# How much worse than the best a point may be, as a share of its clue's gain, and still be polished.
_SLACK = 0.3


class _Trial(NamedTuple):
    gain: float
    points: Floats


class ClueSearch:
    """The `problem` on every training row, with the `columns` of those rows."""

    def __init__(
        self,
        problem: Searchable,
        parametric: Parametric,
        columns: Columns,
        sizes: Sequence[LikelySize],
        source: np.random.RandomState,
    ) -> None:
        self._problem, self._parametric, self._columns = problem, parametric, columns
        self._sizes, self._source = sizes, source
        self._spacings = {s.input: Spacing.of(columns[s.input]) for s in sizes if s.cycle}
        self._groups = {s.input: self._sorted_groups(s.input) for s in sizes if s.input}
        terms = {frozenset(f.parameters) & set(parametric.names) for f in parametric.formulas}
        self._terms = [np.isin(parametric.names, list(term)) for term in sorted(terms, key=sorted)]

    def improve(self, best: Optimum, start: Floats) -> Optimum:
        """Return a better optimum than `best`, or else `best`. `start` is NaN where not given."""
        if not np.isnan(start).all() and not (start == best.point).all():
            count = _POINTS if np.isnan(start).any() else 1
            started = polish_roughly(
                self._problem, np.where(np.isnan(start), self._draw(count), start)
            )
            if is_better(started.rss, best.rss, self._problem):
                best = self._problem.polished(started.point, FINE, STEPS_ON_ALL_ROWS)
        for _ in range(_MOST_ROUNDS if np.isfinite(best.rss) else 0):
            before = best
            for suggest, mask in (
                *((self._at_waves, self._only(j)) for j, s in enumerate(self._sizes) if s.cycle),
                *((self._at_windows, term) for term in self._terms),
            ):
                for gain, points in suggest(best.point, mask):
                    limit = best.rss * np.exp(self._doubt(best.point, start)) + _SLACK * gain
                    found = polish_roughly(self._problem, points, limit)
                    doubt = self._doubt(found.point, start) - self._doubt(best.point, start)
                    if is_better(found.rss * np.exp(doubt), best.rss, self._problem):
                        best = self._problem.polished(found.point, FINE, STEPS_ON_ALL_ROWS)
            if best is before:
                break
        return best

    def _only(self, index: int) -> Mask:
        return np.asarray(np.arange(len(self._sizes)) == index)

    def _draw(self, count: int) -> Floats:
        return np.column_stack([size.draw(self._source, count, True) for size in self._sizes])

    def _sorted_groups(self, name: str) -> list[Ints]:
        """Return the rows of the largest groups, whose signs may differ, in the order of x."""
        order = np.argsort(self._columns[name], kind="stable")
        if not any(place.code is not None for place in self._parametric.places):
            return [order]
        codes = self._columns[self._parametric.by][order]
        levels, counts = np.unique(codes, return_counts=True)
        return [order[codes == level] for level in levels[np.argsort(-counts)[:_MOST_GROUPS]]]

    def _doubt(self, point: Floats, start: Floats) -> float:
        """Return the log of the factor by which an optimum with a very fast wave must fit better.

        There are many frequencies beyond the Nyquist limit, so some of them fit by chance, and
        on nearly even rows each slow wave has aliases there. A start is not doubted.
        """
        doubt = 0.0
        for size, value, given in zip(self._sizes, point, start, strict=True):
            if size.cycle:
                spacing = self._spacings[size.input]
                usual = np.fmax(spacing.nyquist, size.cycle.cycles_at(given) + 1)
                spare = max(spacing.distinct - len(point) - len(self._parametric.places) - 1, 1)
                if (ratio := size.cycle.cycles_at(value) / usual) > 1:
                    doubt += (2 * np.log(ratio) + 10) / spare
        return min(doubt, 100.0)

    def _at_waves(self, point: Floats, parameter: Mask) -> Iterator[_Trial]:
        """Move one frequency to each peak of the periodogram of what the other terms leave."""
        index = int(parameter.argmax())
        size, name = self._sizes[index], self._parametric.names[index]
        assert size.cycle is not None
        others = [name not in place.formula.parameters for place in self._parametric.places]
        residuals = self._problem.residuals(point, np.array(others))
        x, spacing = self._columns[size.input], self._spacings[size.input]
        partners = np.any([term for term in self._terms if term[index]], axis=0) & ~parameter
        # A sine with no cosine beside it has its phase set by the frequency alone.
        count = _POINTS if partners.any() or others.count(False) == 1 else 1
        for wave in waves(x, residuals, self._problem.root, self._groups[size.input], spacing):
            if abs(wave.cycles - size.cycle.cycles_at(point[index])) < 0.2 and count == 1:
                continue
            points = np.where(partners, self._draw(count), point)
            points[0] = point
            spread = 0.0 if partners.any() else 0.1 * np.linspace(-1, 1, count + 2)[1:-1]
            points[:, index] = size.cycle.value(wave.cycles + spread)
            yield _Trial(wave.gain, points)

    def _at_windows(self, point: Floats, term: Mask) -> Iterator[_Trial]:
        """Move one term to each window that the fit misses, and give it that window's width."""
        sizes = [size for size, is_used in zip(self._sizes, term, strict=True) if is_used]
        if any(size.cycle for size in sizes):
            return
        residuals = self._problem.residuals(point)
        for name in dict.fromkeys(size.input for size in sizes if size.input):
            for window in windows(
                self._columns[name], residuals, self._problem.root, self._groups[name]
            ):
                points = np.tile(point, (_POINTS, 1))
                for j in np.flatnonzero(term).tolist():
                    points[:, j] = self._values_in(window, name, self._sizes[j], point[j])
                yield _Trial(window.gain / _SLACK, points)

    def _values_in(self, window: RowWindow, name: str, size: LikelySize, now: float) -> Floats:
        source = self._source
        if size.input != name:
            return np.where(np.arange(_POINTS) % 2, size.draw(source, _POINTS, True), now)
        if size.places is not None:
            return size.sign * (window.centre + window.width * source.uniform(-0.2, 0.2, _POINTS))
        widths = window.width * source.permutation(np.geomspace(0.1, 1.5, _POINTS))
        signs = np.where(np.arange(_POINTS) % 4, 1.0, -1.0)
        with np.errstate(over="ignore"):
            return np.asarray(signs * np.copysign(widths**size.power, now))
