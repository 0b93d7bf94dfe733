"""The rows of the table on a plot: as points when few are in view, as a density when many."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TypeAlias

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import RegvizError
from regviz.base.memo import lazy
from regviz.base.studies import Study
from regviz.base.words import format_number
from regviz.data.row_names import naming_column
from regviz.data.sampling import stream
from regviz.data.table import Column
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Box, Figure, Image, Mark, Points, Shape
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.parts.groups import Groups
from regviz.figures.parts.outcomes import grade_keys, graded, plain_keys, regraded
from regviz.figures.parts.remarks import joined
from regviz.model import streams
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.sample import EXCLUDED, TEST, Sample
from regviz.model.settings import NO_ROWS

Place: TypeAlias = Callable[[Ints], tuple[Floats, Floats]]

LIVE_ROWS = 1500
MOST_POINTS = 5000
_LIVE_CELLS = 1_000_000
_MOST_TEST_DRAWS, _OUTNUMBERED = 100, 3
_BINS = (150, 240)
_FILLED = "gap filled"
_FILLED_KEY = Points(
    np.empty(0), np.empty(0), 6.0, "square", None, True, ink="muted", label=_FILLED
)
_TRAIN_LOOK: tuple[Shape, Ink] = ("circle", "train")
_TEST_LOOK: tuple[Shape, Ink] = ("diamond", "test")


@dataclass(frozen=True, eq=False)
class Scatter:
    """`place` says where rows land, and `key` is all that it depends on.

    Rows that move with the fit are sampled while it changes, and drawn in full once it rests.
    """

    scene: Scene
    key: Hashable
    place: Place
    moves: bool
    with_test: bool = True
    detail: Callable[[int], str] | None = None
    """A further line of hover text for a row."""
    groups: Groups | None = None
    name: str = "data"
    """What the legend calls the points."""
    jittered: tuple[bool, bool] = (False, False)

    def marks(self, box: Box) -> tuple[list[Mark], str]:
        """The marks for the part in view, and a remark on anything left out."""
        scene, sample = self.scene, self.scene.fit.sample.untransformed
        chosen = self.groups and self.groups.chosen
        faded_by = scene.fit.key if self._fades and self.total <= MOST_POINTS else None
        key = (Scatter, self.key, self.with_test, chosen, scene.look.hide_truth, faded_by)
        box, shown = scene.zoom or box, self._shown
        moves = self.moves or self._fades
        if not moves and self.total <= MOST_POINTS:
            marks = cached(sample, key, lambda: self._points(rows_in_use(sample, self.with_test)))
            return [*marks, *self.selected()], ""
        if moves and len(shown) == self.total:
            return [*self._points(shown), *self.selected()], ""
        study = Study((*key, box), "Drawing the rows", lambda: iter([self._in_view(box)]))
        if (in_view := scene.follow(study)) is not None:
            return [*in_view, *self.selected()], ""
        draw = partial(self._points, shown)
        stand_in = draw() if moves else cached(sample, key, draw)
        return [*stand_in, *self.selected()], f"{len(shown):,} of {self.total:,} rows for now"

    def excluded(self, size: float = 7.0) -> list[Points]:
        """Crosses for the rows that the user left out."""
        sample = self.scene.fit.sample
        rows = sample.data.excluded.rows[: 0 if self.scene.look.hide_excluded else LIVE_ROWS]
        rows = rows[(sample.roles[rows] == EXCLUDED) & self.shows(rows)]
        # A row may have been left out just because a term is undefined on it.
        with suppress(RegvizError):
            if len(rows):
                crosses = row_points(sample, rows, *self.place(rows), size, 1.0, "excluded")
                return [replace(crosses, jittered=self.jittered)]
        return []

    def extent(self) -> Box:
        """Around all the rows, or for now around the sample of them."""

        def around(x: Floats, y: Floats) -> list[float]:
            known = np.isfinite(x + y)
            return [v.min(where=known, initial=np.inf) for v in (x, -x, y, -y)]

        def whole() -> Iterator[list[float]]:
            yield np.min([around(x, y) for _, x, y in self._blocks()], axis=0).tolist()

        study = Study((Box, self.key, self.with_test), "Measuring the rows", whole)
        ends = self.scene.follow(study) if len(self._shown) < self.total else None
        left, right, bottom, top = map(float, ends or around(*self._placed(self._shown)))
        return Box(left, -right, bottom, -top)

    def unplaced(self) -> int:
        """How many rows have no place on the axes. It is 0 while many are being counted."""

        def count(rows: Ints, x: Floats, y: Floats) -> int:
            return int(np.count_nonzero(np.isnan(x + y) & self.shows(rows)))

        def whole() -> Iterator[int]:
            yield sum(count(*block) for block in self._blocks())

        if len(self._shown) == self.total:
            return count(self._shown, *self.shown_places)
        key = (int, self.key, self.with_test, self.groups and self.groups.chosen)
        return self.scene.follow(Study(key, "Counting the rows", whole)) or 0

    @property
    def total(self) -> int:
        sample = self.scene.fit.sample
        return sample.train_count + self.with_test * sample.test_count

    @lazy
    def _fades(self) -> bool:
        """Whether the loss gives outliers less weight."""
        return self.scene.fit.likelihood.robustness(NO_ROWS.rows, np.empty(0)) is not None

    def _weights(self, rows: Ints) -> Floats | None:
        """Return the weight that the loss gives each row. Test rows do not fade."""
        if not self._fades:
            return None
        fit = self.scene.fit
        weights = fit.likelihood.robustness(rows, fit.predict_terms(terms_of(fit, rows)))
        assert weights is not None
        return np.where(fit.sample.roles[rows] == TEST, 1.0, weights)

    @lazy
    def _shown(self) -> Ints:
        return shown_rows(self.scene.fit, self.with_test)

    @lazy
    def shown_places(self) -> tuple[Floats, Floats]:
        """The places of the `shown_rows`."""
        return self.place(self._shown)

    def _placed(self, rows: Ints) -> tuple[Floats, Floats]:
        return self.shown_places if rows is self._shown else self.place(rows)

    def rows_in(self, box: Box) -> Ints:
        return np.sort(np.concatenate([NO_ROWS.rows, *(rows for rows, _, _ in self._inside(box))]))

    def _inside(self, box: Box) -> Iterator[tuple[Ints, Floats, Floats]]:
        for rows, x, y in self._blocks():
            inside = box.contains(x, y) & self.shows(rows)
            yield rows[inside], x[inside], y[inside]

    def _blocks(self) -> Iterator[tuple[Ints, Floats, Floats]]:
        fit = self.scene.fit
        most = max(64, _LIVE_CELLS // (4 + self.moves * len(fit.design.names)) // 4)
        for role, rows in fit.sample.blocks(False, most):
            if self.with_test or role != TEST:
                yield rows, *self.place(rows)

    def _in_view(self, box: Box) -> list[Mark]:
        groups, (height, width) = self.groups, _BINS
        inks: tuple[Ink, ...] = groups.inks if groups else ("train",)
        filling = self.scene.fit.sample.filling
        inks = (*inks, "muted") if filling.gaps else inks
        counts, visible, total = np.zeros(len(inks) * height * width), [NO_ROWS.rows], 0
        for rows, x, y in self._inside(box):
            across = (x - box.left) * (width * (1 - 1e-12) / (box.right - box.left))
            up = (y - box.bottom) * (height * (1 - 1e-12) / (box.top - box.bottom))
            layer = groups.ink_index[groups.of(rows)] if groups else 0
            ink = np.where(filling.is_filled(rows), len(inks) - 1, layer)
            np.add.at(counts, (ink * height + up.astype(int)) * width + across.astype(int), 1.0)
            total += len(rows)
            if total <= MOST_POINTS:
                visible.append(rows)
        if total <= MOST_POINTS:
            return self._points(np.concatenate(visible))
        layers = counts.reshape(len(inks), *_BINS)
        whole, commonest = layers.sum(axis=0), layers.argmax(axis=0)
        # A lone row stays visible, however crowded the rest. Curves must show on their own colour.
        darkest = 0.45 if groups else 0.72
        shade = np.where(whole > 0, 0.18 + darkest * np.sqrt(whole / whole.max()), np.nan)
        label = f"density of {total:,} rows"
        return [
            Image(np.where(commonest == k, shade, np.nan), box, numbers=whole, ink=ink, label=label)
            for k, ink in enumerate(inks)
            if layers[k].any()
        ]

    def _points(self, rows: Ints) -> list[Mark]:
        size = 7.0 if len(rows) <= 150 else 5.5 if len(rows) <= 1000 else 3.5
        opacity = 0.85 if len(rows) <= 150 else 0.65
        if self.groups:
            size, opacity = min(size, 6.0), opacity - (0.15 if len(rows) <= 1000 else 0.3)
        points = self._styled(rows, *self._placed(rows), size, opacity)
        return [self._detailed(mark) for mark in points]

    def small_points(self, rows: Ints, x: Floats, y: Floats) -> list[Points]:
        """For a tile."""
        size = 5.0 if len(rows) <= 30 else 4.0 if len(rows) <= 150 else 3.0
        opacity = 0.9 if len(rows) <= 30 else 0.55 if len(rows) <= 600 else 0.3
        return self._styled(rows, x, y, size, opacity)

    def marked(self) -> list[Points]:
        """The excluded and the selected rows, for a tile."""
        excluded = self.excluded(5.0) if self.scene.fit.sample.data.excluded else []
        return [*excluded, *self.selected(8.0)] if self.scene.look.selection else excluded

    def _styled(
        self, rows: Ints, x: Floats, y: Floats, size: float, opacity: float
    ) -> list[Points]:
        """Among groups, a test row has its group's look, and is hollow."""
        sample, groups = self.scene.fit.sample, self.groups
        drawn, held = self.shows(rows) & ~np.isnan(x + y), sample.roles[rows] == TEST
        tested = np.count_nonzero(held)
        train, weights = "train" if tested else "data", self._weights(rows)
        marks, roles = [], [(train, ~held, size, opacity), ("test", held, size, opacity)]
        if tested > _OUTNUMBERED * (len(rows) - tested):
            # The few rows that were fitted go on top, and stand out.
            roles = [("test", held, size, opacity / 1.5), (train, ~held, size + 3, 1.0)]
        if sample.filling.gaps:
            filled = sample.filling.is_filled(rows)
            roles = [(role, these & ~filled, a, b) for role, these, a, b in roles]
            roles.append((_FILLED, filled, size, 1.0))
        for role, these, width, strength in roles:
            if not (chosen := (drawn & these).nonzero()[0]).size:
                continue
            parts = groups.alike(groups.of(rows[chosen])) if groups else [slice(None)]
            for part, grade in graded(sample, rows, [chosen[part] for part in parts], weights):
                mark = row_points(sample, rows[part], x[part], y[part], width, strength, role)
                if groups and role != _FILLED:
                    code, test = int(groups.of(rows[part[:1]])[0]), role == "test"
                    label = "test" if test else groups.label(code)
                    ink, shape = groups.ink(code), groups.shape(code)
                    mark = replace(mark, ink=ink, shape=shape, hollow=test, label=label)
                mark = regraded(mark, *grade) if grade else mark
                mark = replace(mark, jittered=self.jittered) if any(self.jittered) else mark
                renamed = mark.label == "data" != self.name
                marks.append(replace(mark, label=self.name) if renamed else mark)
        return marks

    def shows(self, rows: Ints) -> Mask:
        shows = self.groups.shows(rows) if self.groups else np.ones(len(rows), bool)
        if self.scene.look.hide_truth:
            return np.asarray(shows & (self.scene.fit.sample.roles[rows] != TEST))
        return shows

    def keyed(self, figure: Figure) -> Figure:
        """With the legend's entries for the groups, and for what sizes or fades the points."""
        grades = grade_keys(self.scene.fit.sample, figure, self._fades)
        if (groups := self.groups) is None:
            return replace(figure, keys=(*plain_keys(figure), *grades)) if grades else figure
        keys = (*groups.keys(), *grades)
        if self.with_test and self.scene.fit.sample.test_count and not self.scene.look.hide_truth:
            keys += (Points(np.empty(0), np.empty(0), ink="muted", hollow=True, label="test"),)
        if self.scene.fit.sample.filling.gaps:
            keys += (_FILLED_KEY,)
        remark = joined([groups.remark, figure.remark])
        return replace(figure, keys=keys, hidden=groups.hidden, remark=remark)

    def _detailed(self, mark: Points) -> Mark:
        detail, describe, rows = self.detail, mark.describe, mark.rows
        if detail is None or describe is None or rows is None:
            return mark
        return replace(mark, describe=lambda i: f"{describe(i)}\n{detail(int(rows[i]))}")

    def selected(self, largest: float = 12.0) -> list[Points]:
        sample, rows = self.scene.fit.sample, self.scene.look.selection.rows
        rows = rows[:: len(rows) // LIVE_ROWS + 1]
        rows = rows[rows < len(sample.roles)]
        least = TEST if self.moves or self.scene.look.hide_excluded else EXCLUDED
        rows = rows[(sample.roles[rows] >= least) & self.shows(rows)]
        if not len(rows):
            return []
        size = largest if len(rows) <= 100 else 6.0
        return [Points(*self.place(rows), size, "ring", ink="selected", label="selected")]


def row_points(
    sample: Sample, rows: Ints, x: Floats, y: Floats, size: float, opacity: float, label: str
) -> Points:
    # Not the sample itself, which the cache must be able to let go of.
    table, group = sample.table, filter(None, [sample.group_column])
    named = (sample.data.target, sample.data.sized_by) if sample.likelihood.law else ()
    observed = [table[name] for name in named if name and name in table] or [sample.response]
    shown = dict.fromkeys([*group, *islice(sample.columns.values(), 4), *observed])
    gaps = sample.filling.gaps

    def cell(column: Column, row: int) -> str:
        is_filled = column.name in gaps and gaps[column.name][row] and not column.levels
        return f"{'missing, filled with ' if is_filled else ''}{_cell(column, row)}"

    def describe(i: int) -> str:
        row = int(rows[i])
        columns = [*filter(None, [naming_column(table)]), *shown]
        cells = [f"{c.name}: {cell(c, row)}" for c in columns]
        role = "" if label == "data" else f" ({label})"
        return "\n".join([f"Row {row + 1:,}{role}", *cells])

    if label == "excluded":
        return Points(x, y, size, "cross", rows, ink="muted", label=label, describe=describe)
    if label == _FILLED:
        return replace(_FILLED_KEY, x=x, y=y, size=size, rows=rows, describe=describe)
    shape, ink = _TEST_LOOK if label == "test" else _TRAIN_LOOK
    return Points(x, y, size, shape, rows, ink=ink, label=label, opacity=opacity, describe=describe)


def shown_rows(fit: FittedModel, with_test: bool = True) -> Ints:
    """All the rows in use, or a fixed sample of them small enough to redraw on every frame."""
    most = min(LIVE_ROWS, max(200, _LIVE_CELLS // (len(fit.design.names) + 1)))

    def choose() -> Ints:
        sample, source = fit.sample, stream(0, streams.ROWS_DRAWN)
        if sample.train_count + with_test * sample.test_count <= 20 * most:
            rows = rows_in_use(sample, with_test)
            return np.sort(source.permutation(rows)[:most])
        draws = source.randint(0, sample.table.rows, 50 * most)
        draws = draws[sample.roles[draws] >= (TEST if with_test else 0)]
        return np.unique(draws[:most]).astype(np.intp)

    return cached(fit.sample.untransformed, (shown_rows, with_test, most), choose)


def terms_of(fit: FittedModel, rows: Ints) -> Floats:
    """The stable terms on some rows, kept from frame to frame if they are the shown ones."""
    for with_test in (True, False):
        if rows is shown_rows(fit, with_test):
            return cached(fit.design, (terms_of, with_test), lambda: fit.terms(rows))
    return fit.terms(rows)


def column_axis(sample: Sample, column: Column, margin: float, with_test: bool = True) -> Axis:
    """Covers the rows in use, or the declared domain and any point that was put outside it."""

    def extent() -> tuple[float, float]:
        truth = sample.untransformed.truth
        domain = truth.domains.get(column.name) if truth else None
        if domain and not (sample.data.moved or sample.data.added):
            return domain
        used = sample.roles >= (TEST if with_test else 0)
        low = column.values.min(where=used, initial=np.inf)
        high = column.values.max(where=used, initial=-np.inf)
        least, most = domain or (low, high)
        return float(min(low, least)), float(max(high, most))

    owner = sample if column.name == sample.likelihood.name else sample.untransformed
    ends = cached(owner, (column_axis, column.name, with_test), extent)
    low, high = padded(*ends, margin)
    return Axis(column.label, low, high, "date" if column.kind == "date" else "linear", covers=ends)


def shows_test_rows(sample: Sample) -> bool:
    """A generator's thousand test draws would bury the rows that were fitted."""
    return sample.untransformed.truth is None or sample.test_count <= _MOST_TEST_DRAWS


def rows_in_use(sample: Sample, with_test: bool) -> Ints:
    return np.flatnonzero(sample.roles >= (TEST if with_test else 0))


def _cell(column: Column, row: int) -> str:
    text = column.text(row)
    is_long = column.kind == "number" and len(text) > 10
    return format_number(float(column.values[row]), 6) if is_long else text
