"""Rewriting coefficients from one set of terms in another, without losing digits."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.doubles import Doubles
from regviz.base.memo import lazy
from regviz.base.tasks import checkpoint


@dataclass(frozen=True, eq=False)
class Conversion:
    """A sparse square matrix in double-double, sorted by row. Index 0 is the constant term.

    Expanding a polynomial in calendar years cancels a dozen digits, which float64 cannot spare.
    """

    size: int
    rows: Ints
    columns: Ints
    entries: Doubles

    @staticmethod
    def of(size: int, entries: Iterable[tuple[int, int, Fraction]]) -> "Conversion":
        rows, columns, exact = zip(*sorted(entries), strict=True)
        high, low = np.array([_rounded(value) for value in exact]).T
        return Conversion(size, np.array(rows), np.array(columns), Doubles(high, low))

    @staticmethod
    def identity(size: int) -> "Conversion":
        return Conversion(size, np.arange(size), np.arange(size), Doubles.of(np.ones(size)))

    @staticmethod
    def added(size: int, parts: "Sequence[Conversion]") -> "Conversion":
        arrays = ((p.rows, p.columns, p.entries.high, p.entries.low) for p in parts)
        rows, columns, high, low = map(np.concatenate, zip(*arrays, strict=True))
        order = np.argsort(rows, kind="stable")
        return Conversion(size, rows[order], columns[order], Doubles(high, low)[order])

    def moved(self, places: Ints) -> "Conversion":
        """Return a part to be `added`, with the constant and each term moved to its place.

        The old constant is not carried over, and neither is an entry of 0.
        """
        kept = (self.columns > 0) & (self.entries.high != 0)
        rows, columns = places[self.rows[kept]], places[self.columns[kept]]
        return Conversion(int(places.max()) + 1, rows, columns, self.entries[kept])

    def kronecker(self, other: "Conversion", places: Ints) -> "Conversion":
        """Return the conversion of the products of this one's terms and the other's.

        `places[i, j]` is the index of term i times term j. Either of those may be the constant
        in the new terms, but not in the old ones.
        """
        i, j = np.flatnonzero(self.columns)[:, None], np.flatnonzero(other.columns)
        rows = places[self.rows[i], other.rows[j]]
        columns = places[self.columns[i], other.columns[j]]
        with np.errstate(over="ignore", invalid="ignore"):
            entries = self.entries[i] * other.entries[j]
        order = np.unravel_index(np.argsort(rows, axis=None, kind="stable"), rows.shape)
        return Conversion(places.size, rows[order], columns[order], entries[order])

    def from_standardized(self, centres: Floats, scales: Floats) -> "Conversion":
        """For coefficients of (term − centre)/scale, where this takes those of the terms."""
        terms = np.arange(1, self.size)
        shifts = Conversion(self.size, 0 * terms, terms, Doubles.of(-centres))
        whole = Conversion.added(self.size, [self, shifts])
        with np.errstate(over="ignore", invalid="ignore"):
            return replace(whole, entries=whole.entries / np.append(1.0, scales)[whole.columns])

    def to_standardized(self, centres: Floats, scales: Floats) -> "Conversion":
        """Gives coefficients of (term − centre)/scale, where this gives those of the terms."""
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = replace(self, entries=self.entries * np.append(1.0, scales)[self.rows])
            moved = self.entries * np.append(0.0, centres)[self.rows]
        return Conversion.added(
            self.size, [scaled, replace(self, rows=0 * self.rows, entries=moved)]
        )

    def apply(self, coefficients: Doubles) -> Floats:
        """NaN where the result is beyond the range of float64."""
        with np.errstate(over="ignore", invalid="ignore"):
            products = self.entries * coefficients[self.columns]
        parts = np.column_stack([products.high, products.low])
        # A term that is absent adds nothing, even where its entry has overflowed.
        parts[coefficients.high[self.columns] == 0] = 0.0
        parts[~np.isfinite(parts)] = np.nan
        flat = parts.ravel().tolist()
        # Each entry has two parts, and fsum adds those of a row with a single rounding.
        edges = 2 * np.searchsorted(self.rows, np.arange(self.size + 1))
        return np.array([math.fsum(flat[a:b]) for a, b in pairwise(edges.tolist())])

    def times(self, matrix: Floats) -> Floats:
        """This matrix times another, in plain float64."""
        result = np.zeros(matrix.shape)
        with np.errstate(over="ignore", invalid="ignore"):
            for rows, columns, entries in self._layers:
                result[rows] += (entries * matrix[columns].T).T
        return result

    @lazy
    def _layers(self) -> list[tuple[Ints, Ints, Floats]]:
        """Layer k holds the k-th entry of every row that has so many."""
        ranks = np.arange(len(self.rows)) - self.rows.searchsorted(self.rows)
        layers = np.split(np.argsort(ranks, kind="stable"), np.cumsum(np.bincount(ranks))[:-1])
        return [(self.rows[k], self.columns[k], self.entries.high[k]) for k in layers]

    def dense(self) -> Floats:
        matrix = np.zeros((self.size, self.size))
        np.add.at(matrix, (self.rows, self.columns), self.entries.high)
        return matrix


def _rounded(value: Fraction) -> tuple[float, float]:
    """The nearest float, and the nearest float to what that leaves over."""
    checkpoint()
    try:
        high = float(value)
    except OverflowError:
        return math.nan, math.nan
    # value − high in plain integers, which spares a Fraction's reduction to lowest terms.
    (a, b), (c, d) = value.as_integer_ratio(), high.as_integer_ratio()
    return high, (a * d - c * b) / (b * d)
