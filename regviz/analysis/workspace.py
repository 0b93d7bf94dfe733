"""Settings in, a fit out. The one way through for the window, the command line and the API."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from regviz.analysis.selection import choosing, curves, validation
from regviz.analysis.selection.current_error import choice_notes
from regviz.analysis.selection.power_profile import PowerProfile, power_profile
from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_DEGREE
from regviz.base.memo import Memo
from regviz.base.notes import WarningNote
from regviz.base.studies import Studies, Study
from regviz.data.generators import Generator, generate
from regviz.data.table import Table, suggest
from regviz.data.truth import Truth
from regviz.features.formulas import numeric_names
from regviz.features.spec import Features
from regviz.model.fit import FittedModel
from regviz.model.fitted_features import as_fitted, check_parameters, require_used
from regviz.model.likelihood.gaussian import check_error_bars
from regviz.model.nonlinear.parameters import fitted_names, optimum
from regviz.model.path import Path
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.penalties.parts import Search
from regviz.model.reduced_design import ReducedDesign, formulas_of, used_columns
from regviz.model.refusals import numeric
from regviz.model.rows.derived import formulas_among, with_derived
from regviz.model.rows.point_edits import touched
from regviz.model.rows.sample import Sample
from regviz.model.settings import (
    DEFAULT_FOLDS,
    LAMBDA_RANGE,
    NO_ROWS,
    Data,
    Penalization,
    Remarks,
    Rule,
    Settings,
    is_usable_lambda,
)

# A search of the subsets of so few terms ends at once.
_MOST_TERMS_AWAITED = 12


class _Choice(NamedTuple):
    settings: Settings
    rule: Rule | None = None
    """None if it had nothing to go on and was not insisted upon."""
    doubts: tuple[WarningNote, ...] = ()
    pending: Rule | None = None
    """The rule that is still at work, while `settings` hold a stand-in for its answer."""


class _StillChoosing(Exception):
    """The folds of a slow search have not all ended."""


class Workspace:
    """Remembers recent steps, so that a change redoes only what depends on it. Thread-safe."""

    def __init__(self, studies: Studies | None = None) -> None:
        self.studies = studies or Studies()
        self._tables, self._touched = Memo(2), Memo(1)
        self._derived, self._samples, self._designs = Memo(1), Memo(2), Memo(6)
        self._powered, self._optima = Memo(2), Memo(8)

    def table(self, data: Data) -> tuple[Table, Truth | None]:
        """With the points that were moved and added."""
        table, truth = self.source_table(data.source)
        if data.moved or data.added:
            key = replace(data, excluded=NO_ROWS)
            table = self._touched(key, partial(touched, table, data))
        return table, truth

    def source_table(self, source: Table | Generator) -> tuple[Table, Truth | None]:
        if isinstance(source, Generator):
            return self._tables(source, lambda: generate(source))
        return source, None

    def sample(self, settings: Settings) -> Sample:
        """The rows of the model, with the target as it is."""
        check_error_bars(settings)
        data, features = replace(settings.data, power=1.0), as_fitted(settings)
        table, truth = self.table(data)
        check_parameters(features, table.names if features.parameters else ())
        # The input of a ready-made curve may itself be a formula.
        inputs = settings.features.inputs if features.model else ()
        columns = numeric_names(table) | formulas_among(inputs, table) if features.terms else {}
        if unfit := [name for name in inputs if name not in columns and name in table]:
            numeric(table[unfit[0]], "the input of a ready-made curve")
        formulas = formulas_of(features, columns)
        require_used(features, formulas)
        used = used_columns(features, formulas, data.by)

        def build() -> Sample:
            derived = formulas_among((data.target, *used, data.weighted_by), table)
            if not derived:
                return Sample(table, truth, data, used)
            whole = self._derived((table, *derived), lambda: with_derived(table, derived))
            return Sample(whole, truth, data, used, derived)

        return self._samples((data, used), build)

    def reduced(self, settings: Settings) -> ReducedDesign:
        check_error_bars(settings)
        if settings.data.power == "best":
            settings = settings.changed(power=self._profile(settings).best)
        return self._design(settings, as_fitted(self._with_optimum(settings)))

    def _design(self, settings: Settings, features: Features) -> ReducedDesign:
        power = settings.data.power
        assert power != "best"

        def build() -> ReducedDesign:
            plain = self.sample(settings)
            sample = (
                plain if power == 1 else self._powered((plain, power), lambda: plain.powered(power))
            )
            reduced = ReducedDesign(sample, features)
            reduced.expect_other_powers()
            return reduced

        return self._designs((settings.data, features), build)

    def _with_optimum(self, settings: Settings) -> Settings:
        """With a value for every parameter. A penalty leaves each where it is."""
        features = as_fitted(settings)
        if not fitted_names(features):
            return settings
        data, is_penalized = settings.data, PENALTIES[settings.penalization.penalty].knob
        if not is_penalized or any(p.value is None for p in features.parameters):
            asked = features
            features = self._optima((data, asked), lambda: optimum(self._design(settings, asked)))
            self._optima((data, features), lambda: features)
        found = features.parameters
        if is_penalized:
            found = tuple(replace(p, role="set") if p.role == "fitted" else p for p in found)
        return settings.changed(parameters=found)

    def _profile(self, settings: Settings) -> PowerProfile:
        return self.studies.finish(power_profile(self.reduced(settings.changed(power=1.0))))

    def path(self, reduced: ReducedDesign, penalization: Penalization, whole: bool = True) -> Path:
        """Unless the `whole` path is wanted, a search stops at the value asked for."""
        problem, anywhere, found = (
            reduced.problem(penalization),
            penalization.without_position,
            None,
        )
        if search := PENALTIES[penalization.penalty].searcher.search(problem, penalization, whole):
            key = (Search, reduced.sample.data, reduced.features, anywhere, search.key)
            # Until the search reports, its first answer stands in.
            found = self.studies.follow(Study(key, search.label, search.run))
            found = found or reduced.memo(key, lambda: next(search.run()))
        # The path keeps what was found alive, so its identity cannot be taken by another.
        return reduced.memo((Path, anywhere, id(found)), lambda: Path(problem, anywhere, found))

    def clear(self) -> None:
        rows = (
            self._optima,
            self._powered,
            self._samples,
            self._derived,
            self._touched,
            self._tables,
        )
        for memo in (self._designs, *rows):
            memo.clear()

    def aside(self) -> "Workspace":
        """For other settings than the current ones, which must not crowd those out."""
        return Workspace(self.studies)

    def fit(self, settings: Settings, whole: bool = True) -> FittedModel:
        """Where studies do not wait, the fit's settings keep a `rule` that has no answer yet."""
        check_penalization(settings.penalization)
        if obstacle := PENALTIES[settings.penalization.penalty].setup.obstacle(settings):
            raise RegvizError(obstacle)
        earlier = settings.remarks
        on_power: tuple[WarningNote, ...] = ()
        if settings.data.power == "best":
            profile = self._profile(settings)
            settings, on_power = settings.changed(power=profile.best), profile.doubts
        settings = self._with_optimum(settings)
        knob, rule = PENALTIES[settings.penalization.penalty].knob, settings.rule
        df = settings.penalization.df
        settings = self._with_df(settings, df)
        # A rule is for the knob being studied. A λ or size that is missing is chosen regardless.
        studied, choice = curves.studied_knob(settings), _Choice(settings)
        if knob and rule and studied == knob:
            choice = self._choose_penalty(settings, rule)
        elif knob and settings.value(knob) is None:
            choice = self._choose_penalty(settings, choosing.default_rule(settings))
        if rule and studied not in (knob, None):
            of_basis = self._choose_basis(choice.settings, rule)
            choice = _Choice(self._with_df(of_basis.settings, df), choice.rule, of_basis.doubts)
        settings, doubts = choice.settings, (*on_power, *choice.doubts)
        reduced = self.reduced(settings)
        path = self.path(reduced, settings.penalization, whole or choice.rule is not None)
        notes = choice_notes(reduced, path, settings, choice.rule, rule if studied else None)
        notes = notes if reduced.design.names else ()
        remarks = Remarks(doubts, notes) if doubts or notes else earlier
        settings = replace(settings, rule=choice.pending, remarks=remarks)
        return FittedModel(settings, reduced, path, choice.rule)

    def _with_df(self, settings: Settings, df: float | None) -> Settings:
        if df is None:
            return settings
        settings = settings.changed(df=None)
        if "df" not in PENALTIES[settings.penalization.penalty].options:
            return settings
        smoother = self.path(self.reduced(settings), settings.penalization).smoother
        assert smoother is not None
        return settings.changed(lam=smoother.lambda_at(df))

    def _choose_penalty(self, settings: Settings, rule: Rule) -> _Choice:
        data, by_validation = settings.data, rule not in curves.CRITERIA
        if (by_validation or data.order) and data.cv is None and not data.folds:
            settings = settings.changed(cv=DEFAULT_FOLDS)
        reduced = self.reduced(settings)
        first = self.path(reduced, settings.penalization)
        knob, terms = first.penalty.knob, first.problem.Z.shape[1]
        assert knob is not None
        obstacle = validation.obstacle(reduced, first) if by_validation else None
        is_slow = first.penalty.searcher.start is not None and terms > _MOST_TERMS_AWAITED

        def curve_over(extent: choosing.Extent) -> curves.ErrorCurve:
            path = first
            if knob == "size":
                path = self.path(reduced, replace(settings.penalization, size=extent[1]))
            values = path.grid(extent)
            if obstacle or not by_validation:
                return curves.along_path(reduced, path, values, criteria=not by_validation)
            study = curves.path_validation(reduced, path, values)
            found = self.studies.follow(study) if is_slow else self.studies.finish(study)
            if found is None or found.done < found.total:
                raise _StillChoosing
            return curves.for_choosing(reduced, path, values, found)

        largest = min(terms, first.problem.rows.rows - first.problem.intercept)
        start = first.extent(settings.value(knob))
        from_nothing = not first.penalty.slider.ends
        try:
            curve, doubts = choosing.search(curve_over, start, knob, rule, largest, from_nothing)
        except _StillChoosing:
            if settings.value(knob) is None:
                settings = settings.changed(**{knob: first.penalty.searcher.start})
            return _Choice(settings, pending=rule)
        index = curve.choose(rule)
        if index is None and settings.rule:
            raise _nothing_to_choose_by(obstacle)
        value = float(curve.values[len(curve.values) // 2 if index is None else index])
        chosen = settings.changed(**{knob: value if knob == "lam" else int(value)})
        return _Choice(chosen, None if index is None else rule, doubts if terms else ())

    def _choose_basis(self, settings: Settings, rule: Rule) -> _Choice:
        reduced = self.reduced(settings)
        sample, features, knob = reduced.sample, reduced.features, curves.studied_knob(settings)
        assert knob is not None

        def curve_over(extent: choosing.Extent) -> curves.ErrorCurve:
            largest = curves.resized(features, extent[1])
            return self.studies.finish(curves.basis_sweep(sample, largest, settings.penalization))

        start = 0, curves.basis_sizes(sample, features)[-1]
        largest = curves.largest_basis(sample, features)
        largest = min(largest, MAX_DEGREE) if knob == "degree" else largest
        curve, doubts = choosing.search(curve_over, start, knob, rule, largest)
        if (index := curve.choose(rule)) is None:
            path = self.path(reduced, settings.penalization)
            raise _nothing_to_choose_by(validation.obstacle(reduced, path))
        chosen = curves.resized(settings.features, int(curve.values[index]))
        return _Choice(replace(settings, features=chosen), rule, doubts)


def _nothing_to_choose_by(obstacle: str | None) -> RegvizError:
    cause = obstacle or "The criterion is undefined for every one of these fits."
    return RegvizError(f"{cause} Give a number instead.")


def check_penalization(choice: Penalization) -> None:
    if choice.penalty not in PENALTIES:
        advice = suggest(choice.penalty, list(PENALTIES))
        raise RegvizError(f"There is no penalty “{choice.penalty}”. {advice}")
    if choice.lam is not None and not is_usable_lambda(choice.lam):
        out_of_range = math.isfinite(choice.lam) and choice.lam > 0
        rule = LAMBDA_RANGE if out_of_range else "a finite number, 0 or more"
        raise RegvizError(f"λ (lambda) must be {rule}, not {choice.lam:g}.")
    if choice.size is not None and choice.size < 0:
        raise RegvizError(f"The subset size must be 0 or more, not {choice.size}.")
    if not 0 <= choice.mix <= 1:
        raise RegvizError(f"The mix must be from 0 (ridge) to 1 (lasso), not {choice.mix:g}.")
