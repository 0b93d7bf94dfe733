"""A table in memory: named columns of one length, and what the user should know about them."""

import difflib
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.errors import Question, RegvizError
from regviz.base.memo import lazy
from regviz.base.notes import Remedy
from regviz.base.tasks import checkpoint
from regviz.data.conventions import Conventions
from regviz.data.dates import date_text

Kind: TypeAlias = Literal["number", "date", "category", "text"]

_BATCH_CELLS = 2**16
_MOST_OFFERED = 12


@dataclass(frozen=True, eq=False)
class Column:
    """One column. `values` is float64 for every kind, with NaN for a missing cell.

    A date is measured in years. A category or text cell is an index into `levels`; a category's
    levels are distinct, and sorted unless the source declares their order. An `identifier` labels
    rows and is not an input by default.
    """

    name: str
    kind: Kind
    values: Floats = field(repr=False)
    levels: Sequence[str] = field(default=(), repr=False)
    unit: str | None = None
    identifier: bool = False
    written: Sequence[str] = field(default=(), repr=False)
    """The text of the cells, where a model may need to read it another way. It is not saved."""
    moved_from: int = 0
    """The place that the first level had before it was made the reference. It is not saved."""

    @lazy
    def missing(self) -> int:
        return int(np.count_nonzero(np.isnan(self.values)))

    @property
    def valid(self) -> int:
        return len(self.values) - self.missing

    @property
    def label(self) -> str:
        """The name as an axis shows it."""
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def as_category(self) -> "Column":
        """The same cells as a category, with one level for each distinct value."""
        if self.kind == "category":
            return self
        present = np.flatnonzero(~np.isnan(self.values))
        _, first, codes = np.unique(self.values[present], return_index=True, return_inverse=True)
        texts = [self.text(row) for row in present[first]]
        levels = sorted(set(texts)) if self.kind == "text" else list(dict.fromkeys(texts))
        position = {level: index for index, level in enumerate(levels)}
        values = np.full(len(self.values), np.nan)
        values[present] = np.array([position[text] for text in texts], dtype=float)[codes]
        return Column(self.name, "category", values, tuple(levels), self.unit)

    def text(self, row: int) -> str:
        """One cell, for display."""
        value = float(self.values[row])
        if math.isnan(value):
            return ""
        if self.kind == "number":
            return f"{value:.15g}"
        return date_text(value) if self.kind == "date" else self.levels[int(value)]


@dataclass(frozen=True, eq=False)
class Suspicion:
    """Rows that are no observations: totals, or codes for a missing value. Fits leave them out."""

    note: str
    rows: Ints
    codes: tuple[tuple[str, float], ...] = ()
    """For sentinels, each column and its suspect value. They matter only where it is used."""
    certain: bool = True
    """Fits leave out the rows of a certain one. Any other gets a warning if a fit uses its rows."""

    def concerns(self, used: Collection[str]) -> bool:
        return not self.codes or any(name in used for name, _ in self.codes)

    def rows_for(self, table: "Table", used: Collection[str]) -> Ints:
        if not self.codes:
            return self.rows
        marked = np.zeros(table.rows, bool)
        for name, value in self.codes:
            if name in used:
                marked |= table[name].values == value
        return np.flatnonzero(marked)


class ReadingQuestion(Question):
    """A question on how to read a file. Each of its choices changes the file's `ReadOptions`."""


@dataclass(frozen=True, eq=False)
class Doubt:
    """A question about some columns, which is asked only if a model uses one of them.

    Until then the table holds the likelier reading, and has the `warning` among its notes. A doubt
    `about_letters` changes no number, so it is asked only before a file is written.
    """

    question: str
    warning: str
    columns: tuple[str, ...]
    choices: tuple[Remedy, ...]
    about_letters: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """Immutable, and compared by identity so that it can key a cache.

    `notes` holds everything that was assumed, dropped or suspected in reading it, as sentences.
    `doubted` pairs each warning that is only about some columns with the names of those columns.
    """

    name: str
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    suspicions: tuple[Suspicion, ...] = ()
    doubted: tuple[tuple[str, tuple[str, ...]], ...] = ()
    conventions: Conventions = field(default_factory=Conventions)
    other_tables: tuple[int, ...] = ()
    """The header rows of other tables that were seen in the file. They are not saved."""
    doubts: tuple[Doubt, ...] = ()
    """The questions that reading left open. They are not saved, so a project asks nothing."""

    def doubt_about(self, used: Collection[str], writing: bool = False) -> Doubt | None:
        """Return the first open question about a `used` column, if there is one."""
        for doubt in self.doubts:
            if (writing or not doubt.about_letters) and any(n in used for n in doubt.columns):
                return doubt
        return None

    def require_answers(self, used: Collection[str], writing: bool = False) -> None:
        """Raise the first open question about a `used` column."""
        if doubt := self.doubt_about(used, writing):
            raise ReadingQuestion(doubt.question, *doubt.choices)

    def notes_for(self, used: Collection[str]) -> list[str]:
        """The notes for a fit of the `used` columns. A warning about others is a routine note."""
        harmless = {note for note, names in self.doubted if not any(n in used for n in names)}
        return [str(note) if note in harmless else note for note in self.notes]

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    @lazy
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if name not in self._by_name:
            raise RegvizError(f"{self.name} has no column “{name}”. {suggest(name, self.names)}")
        return self._by_name[name]


def batches(columns: Sequence[Column]) -> Iterator[tuple[Sequence[Column], Floats]]:
    """With their values, a column to a row. On wide tables a NumPy call for each would be slow."""
    step = max(_BATCH_CELLS // max(len(columns[0].values), 1), 1) if columns else 1
    for first in range(0, len(columns), step):
        checkpoint()
        batch = columns[first : first + step]
        values = batch[0].values[None] if len(batch) == 1 else np.array([c.values for c in batch])
        yield batch, values


def marker_text(code: float) -> str:
    """A number as a missing marker, with every digit that it needs to match."""
    return repr(code + 0.0).removesuffix(".0")


def suggest(name: str, known: Sequence[str]) -> str:
    """A sentence that offers the nearest of the `known` names, or lists the first few."""
    folded = {candidate.casefold(): candidate for candidate in known}
    if close := difflib.get_close_matches(name.casefold(), folded, n=1):
        return f"Did you mean “{folded[close[0]]}”?"
    return f"Choose from: {first_few(known)}{'' if len(known) > _MOST_OFFERED else '.'}"


def first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_OFFERED]) + (", …" if len(names) > _MOST_OFFERED else "")
