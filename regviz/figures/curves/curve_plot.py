"""The data along one input, with a fine grid to draw curves on.

Any other inputs are held, and each point is then the curve there plus the row's own residual.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from regviz.analysis.diagnostics.quantile_residuals import link_residuals
from regviz.analysis.estimates.effects import VaryingTerms, held_values, terms_along
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.memo import lazy
from regviz.base.words import counted
from regviz.data.table import Column
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Box, Figure, Line, Mark
from regviz.figures.core.lines import needed
from regviz.figures.core.scene import Scene
from regviz.figures.curves.scales import hides_ties, not_shown, scale_of, with_ties_apart
from regviz.figures.curves.subject_lines import subject_lines
from regviz.figures.parts.groups import groups_of
from regviz.figures.parts.remarks import joined, on_held
from regviz.figures.parts.scatter import Scatter, shown_rows, shows_test_rows, terms_of
from regviz.figures.parts.traces import traces_of
from regviz.model.fits.fit import FittedModel

_SAMPLES, _SMALL_SAMPLES = 1601, 401
# The groups at one level of a category share this much of the way to the next level.
_ROOM = 0.6
COARSE = slice(None, None, 8)
"""Enough of the grid for bands and for fans of many curves."""


@lru_cache(maxsize=32)
def _even_places(left: float, right: float, count: int) -> Floats:
    places = np.linspace(left, right, count)
    places.flags.writeable = False
    return places


def only_input(fit: FittedModel) -> Column | None:
    """The one numeric column that the model depends on, if that is all it depends on."""
    columns = list(fit.sample.columns.values())
    return columns[0] if len(columns) == 1 and columns[0].kind != "category" else None


def main_input(fit: FittedModel) -> Column | None:
    """The one numeric input, apart from the groups and from what is adjusted for."""
    beside = {fit.sample.data.by, *fit.features.adjust}
    columns = [column for name, column in fit.sample.columns.items() if name not in beside]
    return columns[0] if len(columns) == 1 and columns[0].kind != "category" else only_input(fit)


class CurvePlot:
    """In the units of the fit, and for one group at a time, as the pictures of theory need.

    With `as_data` it has the target's own units, every group, and the axes that the user chose.
    A `small` one is for a tile. Where there are no groups, an input that interacts with this one
    takes their place, unless it is to be `held` like the others.
    """

    def __init__(
        self,
        scene: Scene,
        column: Column | None = None,
        as_data: bool = False,
        small: bool = False,
        held: bool = False,
    ) -> None:
        fit, look, sample = scene.fit, scene.look, scene.fit.sample
        if (column := column or main_input(fit)) is None:
            raise NotApplicable(
                "This draws curves, so it needs a model of one numeric input. "
                "Remove the others, or adjust for them."
            )
        self.scene, self.column, self.as_data = scene, column, as_data
        self.held = held_values(sample, dict(look.held)) if len(sample.columns) > 1 else {}
        is_traced = as_data and not (held or sample.data.by)
        self.traces = traces_of(fit, column, not small) if is_traced else None
        self.groups = self.traces or groups_of(sample, look.group)
        varied = column.name, self.groups and self.groups.column.name
        self.others = [name for name in self.held if name not in varied]
        has_curves = bool(fit.design.groups or self.traces)
        self.separates = has_curves and column is not sample.group_column
        """Whether each group has a curve of its own."""
        self.beside = 1
        """How many groups stand side by side at each level of a category."""
        if self.groups and self.separates:
            by = self.groups.column.name
            if self.groups.chosen is None and not as_data:
                self.groups = replace(self.groups, chosen=int(self.held[by]))
            if self.groups.chosen is not None:
                self.held[by] = float(self.groups.chosen)
            elif column.kind == "category" and self.groups.named:
                self.beside = len(self.groups.codes)
        self.with_test = with_test = shows_test_rows(sample)
        margin = 0.08 if small else 0.03
        self.x = scale_of(sample, column, margin, as_data and look.log_x, with_test)
        target = sample.response if as_data else sample.target
        margin = 0.14 if len(sample.columns.keys() - {sample.data.by}) <= 1 else 0.07
        self.y = scale_of(sample, target, margin, as_data and look.log_y, with_test)
        self.adjusts = bool(self.others) and self.y.spread != "outcomes"
        """Whether the points move with the other inputs. A yes or a no stays what it is."""
        if hides_ties(sample, self.x, self.y) and not look.editing:
            self.x = with_ties_apart(sample, self.x)
        samples = _SMALL_SAMPLES if small else _SAMPLES
        if self.others:
            samples = min(samples, max(samples * 1000 // (len(fit.design.names) + 1), 41))
        self.samples = samples
        self._along: dict[FittedModel, Floats] = {}
        self._keys: dict[FittedModel, tuple[str, bytes]] = {}

    @property
    def box(self) -> Box:
        return self.scene.zoom or Box.of(self.x.axis, self.y.axis)

    @property
    def height(self) -> float:
        return self.box.top - self.box.bottom

    @lazy
    def grid(self) -> Floats:
        """In plot coordinates. The x axis must not change once this is read."""
        if self.x.codes is not None:
            trained = self.scene.fit.sample.inputs[self.column.name]
            return self.x.place(np.array(getattr(trained, "codes", ()), float))
        return _even_places(*self.box[:2], self.samples)

    @lazy
    def _shown(self) -> Ints:
        return shown_rows(self.scene.fit, self.with_test)

    def inputs_at(self, positions: Floats) -> Floats:
        codes = self.x.codes
        return (
            self.x.values(positions) if codes is None else codes[positions.round().astype(int) - 1]
        )

    def dodge(self, codes: Ints) -> Floats:
        """Return how far each group stands from the middle of a level."""
        if self.groups is None or self.beside == 1:
            return np.zeros(len(codes))
        ranks = self.groups.codes.searchsorted(codes) - (self.beside - 1) / 2
        return np.where(np.isin(codes, self.groups.codes), ranks * _ROOM / self.beside, 0.0)

    def _across(self, rows: Ints) -> Floats:
        x = self.x.rows(rows)
        if self.groups is None or self.beside == 1:
            return x
        return x.round() + (x - x.round()) / self.beside + self.dodge(self.groups.of(rows))

    def held_for(self, fit: FittedModel) -> dict[str, float]:
        """A pinned fit may have other inputs than the current one."""
        if fit is self.scene.fit:
            return self.held
        # A level's code means the same only in a column with the same levels.
        ours, theirs = self.scene.fit.sample.columns, fit.sample.columns
        alike = (n for n in theirs if n in self.held and theirs[n].levels == ours[n].levels)
        return held_values(fit.sample, {name: self.held[name] for name in alike})

    def key(self, fit: FittedModel) -> tuple[object, ...]:
        """All that terms along this input depend on, beside the design and the places."""
        if fit not in self._keys:
            held = self.held_for(fit) | {self.column.name: 0.0}
            self._keys[fit] = self.column.name, np.fromiter(held.values(), float).tobytes()
        return CurvePlot, self.x.stretch, *self._keys[fit]

    def _terms(self, fit: FittedModel) -> VaryingTerms:
        def evaluate() -> VaryingTerms:
            varied = {self.column.name: self.inputs_at(self.grid)}
            return VaryingTerms(terms_along(fit, varied, self.held_for(fit)))

        return cached(fit.design, (self.key(fit), self.box[:2], self.samples), evaluate)

    def terms(self, fit: FittedModel) -> Floats:
        return self._terms(fit).whole

    def heights(self, fit: FittedModel, values: Floats) -> Floats:
        """From the units of that fit to plot coordinates."""
        is_fit_scale = not (self.as_data or fit.likelihood.law)
        return self.y.place(values if is_fit_scale else fit.likelihood.to_response(values))

    def along(self, fit: FittedModel, stable: Floats | None = None) -> Floats:
        """The height of the curve at each place of the grid."""
        if stable is not None:
            return self.heights(fit, self._terms(fit).predict(fit, stable))
        if fit not in self._along:
            self._along[fit] = self.along(fit, fit.stable_coefficients)
        return self._along[fit]

    def curve(self, fit: FittedModel, stable: Floats | None = None) -> tuple[Floats, Floats]:
        """Of the fit, or of other coefficients for its terms."""
        y = self.along(fit, stable)
        stable = fit.stable_coefficients if stable is None else stable
        keep = needed(y, self.height)
        x, y = self.grid[keep], y[keep]
        if fit.sample.train_count <= 60 and only_input(fit):
            # A steep interpolant must be seen to pass through its points.
            rows = np.flatnonzero(fit.sample.training)
            terms = cached(fit.design, (CurvePlot, "rows"), lambda: fit.terms(rows))
            x = np.append(x, self.x.place(fit.sample.columns[self.column.name].values[rows]))
            order = np.argsort(x)[: np.count_nonzero(~np.isnan(x))]
            y = np.append(y, self.heights(fit, fit.predict_terms(terms, stable)))
            return x[order], y[order]
        return x, y

    def profile(self, rows: Ints) -> Floats:
        """The prediction for each row at its own input and in its own group, the rest held."""
        fit, group = self.scene.fit, self.groups.column if self.groups else None

        def evaluate() -> VaryingTerms:
            varied = {c.name: c.values[rows] for c in (self.column, group) if c}
            return VaryingTerms(terms_along(fit, varied, self.held))

        steady = rows is self._shown
        key = self.key(fit), "rows", self.with_test, group and group.name
        terms = cached(fit.design, key, evaluate) if steady else evaluate()
        return terms.predict(fit, fit.stable_coefficients)

    def place(self, rows: Ints) -> tuple[Floats, Floats]:
        if not self.adjusts:
            return self._across(rows), self.y.rows(rows)
        fit = self.scene.fit

        def left() -> Floats:
            return link_residuals(fit, rows, terms_of(fit, rows))

        # The tiles of a figure share those of the shown rows.
        key = link_residuals, self.with_test
        misses = cached(fit, key, left) if rows is self._shown else left()
        return self._across(rows), self.heights(fit, self.profile(rows) + misses)

    @lazy
    def scatter(self) -> Scatter:
        fit, sample = self.scene.fit, self.scene.fit.sample
        key = (self.column.name, self.y.column.name, self.x.stretch, self.y.stretch)
        traces = self.traces and (self.traces.column.name, self.traces.inks)
        source = (fit.key, self.key(fit)) if self.adjusts else sample.untransformed.data
        return Scatter(
            self.scene,
            (source, key, self.beside, traces, self.x.spread),
            self.place,
            moves=self.adjusts,
            with_test=self.with_test,
            groups=self.groups,
            name="partial residuals" if self.adjusts else "data",
            jittered=(bool(self.x.spread), bool(self.y.spread) and not self.adjusts),
        )

    @lazy
    def rows_box(self) -> Box:
        """Around the points. The y axis grows to hold them, so this is read before any curve."""
        if self.adjusts:
            extent = self.scatter.extent()
            self.y = self.y.covering(extent.bottom, extent.top, 0.06)
        return Box.of(self.x.axis, self.y.axis)

    def figure(self, title: str, under: list[Mark], over: list[Mark], remark: str = "") -> Figure:
        """The rows and the true curve, between the marks that go `under` and `over` them."""
        scatter, sample = self.scatter, self.scene.fit.sample
        rows, sampled = scatter.marks(self.rows_box)
        under = [*self.subject_lines(), *under]
        marks = (*under, *rows, *scatter.excluded(), *self.truth(), *over)
        held = self.on_held()
        suspect = f"{counted(sample.suspect, 'row')} of totals or missing-value codes left out"
        remarks = [held, suspect if sample.suspect else "", self.off_the_axes(), sampled or remark]
        x, y = self.x.axis, self.y.axis
        return scatter.keyed(Figure(title, x, y, marks, joined(remarks), rows_in=scatter.rows_in))

    def on_held(self) -> str:
        held = {name: self.held[name] for name in self.others}
        return on_held(self.scene.fit.sample, self.column.name, held, self.adjusts)

    def subject_lines(self) -> list[Line]:
        """Lines through a sample of the rows would skip points, so many rows get none."""
        sample, scatter = self.scene.fit.sample.untransformed, self.scatter
        subjects, is_sampled = sample.subjects, len(self._shown) < scatter.total
        if not (subjects and self.as_data and sample.keeps_subjects_whole) or is_sampled:
            return []
        if self.y.spread == "outcomes":
            return []

        def draw() -> list[Line]:
            shows, (x, y) = scatter.shows(self._shown), self.place(self._shown)
            formula = sample.derived.get(self.column.name)
            for name in formula.inputs if formula else [self.column.name]:
                if name in sample.filling.gaps:
                    shows = shows & ~sample.filling.gaps[name][self._shown]
            return subject_lines(subjects, self._shown[shows], x[shows], y[shows])

        key = subject_lines, scatter.key, self.groups and self.groups.chosen
        return draw() if scatter.moves else cached(sample, (key, self.scene.look.hide_truth), draw)

    def off_the_axes(self) -> str:
        logs = self.x.takes_logs or self.y.takes_logs
        return not_shown(self.scatter.unplaced()) if logs else ""

    def truth(self) -> list[Mark]:
        sample = self.scene.fit.sample
        sample = sample.untransformed if self.as_data else sample
        if self.scene.look.hide_truth or not (curve := sample.truth and sample.truth.curve):
            return []

        def draw() -> list[Mark]:
            y = self.y.place(curve(self.inputs_at(self.grid)))
            keep = needed(y, self.height)
            return [Line(self.grid[keep], y[keep], 1.3, "dashed", ink="truth", label="truth")]

        return cached(sample, ("truth", self.box, self.x.stretch, self.y.stretch), draw)
