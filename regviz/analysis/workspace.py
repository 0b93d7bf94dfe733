"""Settings in, a fit out. The one way through for the window, the command line and the API."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from regviz.analysis.selection import choosing, curves, validation
from regviz.analysis.selection.current_error import choice_notes
from regviz.analysis.selection.power_profile import power_profile
from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_DEGREE
from regviz.base.memo import Memo
from regviz.base.notes import Remedy, WarningNote
from regviz.base.studies import Studies, Study
from regviz.data.generators import Generator, generate
from regviz.data.table import Table
from regviz.data.truth import Truth
from regviz.features.formulas import numeric_names
from regviz.features.parameters.sharing import for_groups, require_held_in_groups
from regviz.model.criteria import why_no_criteria
from regviz.model.fits.fit import FittedModel
from regviz.model.fits.reweighted_fit import build_fit
from regviz.model.losses.catalog import build_path, loss_named
from regviz.model.nonlinear.any_loss import lasting_optimum, problem_for_knob
from regviz.model.nonlinear.parameters import fitted_names, has_group_parameters
from regviz.model.path import Path
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.penalties.parts import Search
from regviz.model.powers import require_positive_curve, with_power
from regviz.model.reduced_design import ReducedDesign
from regviz.model.refusals import numeric
from regviz.model.resolved import (
    Resolved,
    check_parameters,
    check_penalization,
    require_used,
    resolve,
)
from regviz.model.rows.categories import check_categories, crossed_columns
from regviz.model.rows.derived import formulas_among, with_derived
from regviz.model.rows.point_edits import apply_point_edits
from regviz.model.rows.sample import Sample
from regviz.model.settings import (
    DEFAULT_FOLDS,
    NO_ROWS,
    Data,
    Penalization,
    Remarks,
    Rule,
    Settings,
)
from regviz.model.terms import formulas_of, used_columns

# A search of the subsets of so few terms ends at once.
_MOST_TERMS_AWAITED = 12
_MANY_ROWS = 10_000
_UNTUNED: dict[str, Any] = {"power": 1.0, "threshold": None, "quantile": 0.5}


class _Choice(NamedTuple):
    model: Resolved
    rule: Rule | None = None
    """None if it had nothing to go on and was not insisted upon."""
    doubts: tuple[WarningNote, ...] = ()
    notes: tuple[str, ...] = ()
    pending: Rule | None = None
    """The rule that is still at work, while `model` holds a stand-in for its answer."""


class _StillChoosing(Exception):
    """The folds of a slow search have not all ended."""


class Workspace:
    """Remembers recent steps, so that a change redoes only what depends on it. Thread-safe."""

    def __init__(self, studies: Studies | None = None) -> None:
        self.studies = studies or Studies()
        self._tables, self._touched = Memo(2), Memo(1)
        self._derived, self._samples, self._designs = Memo(1), Memo(2), Memo(6)
        self._powered, self._optima, self._untuned = Memo(2), Memo(8), Memo(1)

    def table(self, data: Data) -> tuple[Table, Truth | None]:
        """With the points that were moved and added."""
        table, truth = self.source_table(data.source)
        if data.moved or data.added:
            key = replace(data, excluded=NO_ROWS)
            table = self._touched(key, partial(apply_point_edits, table, data))
        return table, truth

    def source_table(self, source: Table | Generator) -> tuple[Table, Truth | None]:
        if isinstance(source, Generator):
            return self._tables(source, lambda: generate(source))
        return source, None

    def sample(self, settings: Settings) -> Sample:
        """Return the rows of the model, with the target as it is."""
        return self._sample(resolve(settings))

    def reduced(self, settings: Settings) -> ReducedDesign:
        model = self._with_optimum(self._with_best_power(resolve(settings))[0])
        return self._design(self._with_setting(model)[0])

    def _sample(self, model: Resolved) -> Sample:
        data, features = replace(model.settings.data, **_UNTUNED), model.features
        table, truth = self.table(data)
        check_parameters(features, table.names if features.parameters else ())
        # The input of a ready-made curve may itself be a formula.
        inputs = model.settings.features.inputs if features.model else ()
        columns = numeric_names(table) | formulas_among(inputs, table) if features.terms else {}
        if unfit := [name for name in inputs if name not in columns and name in table]:
            numeric(table[unfit[0]], "the input of a ready-made curve")
        formulas = formulas_of(features, columns)
        require_used(features, formulas)
        used = used_columns(features, formulas, data.by)

        def build() -> Sample:
            named = (x for x in used if x != data.by or not crossed_columns(data))
            derived = formulas_among((data.target, *named, data.weighted_by, data.sized_by), table)
            check_categories(
                data, table, used, [*formulas, *(derived[x] for x in used if x in derived)]
            )
            if not derived:
                return Sample(table, truth, data, used)
            whole = self._derived((table, *derived), lambda: with_derived(table, derived))
            return Sample(whole, truth, data, used, derived)

        return self._samples((data, used), build)

    def _design(self, model: Resolved) -> ReducedDesign:
        power = model.settings.data.power
        assert power != "best"

        def build() -> ReducedDesign:
            sample = plain = self._sample(model)
            if power != 1:
                key = plain, power, bool(model.features.model)
                sample = self._powered(key, lambda: with_power(plain, model.features, power))
            if (knob := plain.likelihood.knob) and (setting := model.settings.value(knob)):
                sample = self._powered((plain, setting), lambda: plain.tuned(setting))
            if knob and power == 1 and plain.train_count >= _MANY_ROWS:
                # δ and τ do not change the reduced rows, so those are read once for all values.
                make = partial(ReducedDesign, plain, model.features)
                untuned = self._untuned((plain, model.features), make)
                return (
                    untuned if sample is plain else ReducedDesign(sample, model.features, untuned)
                )
            reduced = ReducedDesign(sample, model.features)
            reduced.expect_other_powers()
            return reduced

        return self._designs((model.settings.data, model.features), build)

    def _with_best_power(self, model: Resolved) -> tuple[Resolved, tuple[WarningNote, ...]]:
        """Return the model with a number for its power, and the doubts about that number."""
        if model.settings.data.power != "best":
            return model, ()
        plain = self._design(self._with_optimum(model.changed(power=1.0)))
        profile = self.studies.finish(power_profile(plain))
        return model.changed(power=profile.best), profile.doubts

    def _with_setting(self, model: Resolved) -> tuple[Resolved, tuple[str, ...]]:
        """Return the model with a number for the knob of its loss, and notes on that number."""
        knob = loss_named(model.settings.data.loss).knob
        if knob is None or model.settings.value(knob) is not None:
            return model, ()
        reduced = self._design(model)
        problem = reduced.memo(problem_for_knob, partial(problem_for_knob, reduced))
        loss = reduced.sample.likelihood
        return model.changed(**{knob: loss.usual_setting(problem)}), (*loss.setting_notes(problem),)

    def _with_group_parameters(self, model: Resolved) -> Resolved:
        features = model.features
        if not (features.parameters and (model.settings.data.by or has_group_parameters(features))):
            return model
        sample = self._sample(model)
        parameters = for_groups(
            features, formulas_of(features, sample.columns), sample.group_levels
        )
        levels = sample.group_column.levels if sample.group_column else ()
        require_held_in_groups(features.parameters, parameters, levels)
        return model.changed(parameters=parameters)

    def _with_optimum(self, model: Resolved) -> Resolved:
        """Return the model with a value for every parameter. A penalty leaves each where it is."""
        model = self._with_group_parameters(model)
        data, features = model.settings.data, model.features
        if not fitted_names(features):
            return model
        is_penalized = PENALTIES[model.settings.penalization.penalty].penalizes
        if not is_penalized or any(p.value is None for p in features.parameters):
            features = self._optima((data, features), lambda: lasting_optimum(self._design(model)))
            self._optima((data, features), lambda: features)
        values = features.parameters
        if is_penalized:
            values = tuple(replace(p, role="set") if p.role == "fitted" else p for p in values)
        return model.changed(parameters=values)

    def path(self, reduced: ReducedDesign, penalization: Penalization, whole: bool = True) -> Path:
        """Unless the `whole` path is wanted, a search stops at the value asked for."""
        problem, anywhere = reduced.problem(penalization), penalization.without_position
        searched = None
        if search := PENALTIES[penalization.penalty].searcher.search(problem, penalization, whole):
            key = (Search, reduced.sample.data, reduced.features, anywhere, search.key)
            # Until the search reports, its first answer stands in.
            searched = self.studies.follow(Study(key, search.label, search.run))
            searched = searched or reduced.memo(key, lambda: next(search.run()))
        # The path keeps what was found alive, so its identity cannot be taken by another.
        return reduced.memo(
            (Path, anywhere, id(searched)), lambda: build_path(problem, anywhere, searched)
        )

    def clear(self) -> None:
        for part in vars(self).values():
            if isinstance(part, Memo):
                part.clear()

    def aside(self) -> "Workspace":
        """For other settings than the current ones, which must not crowd those out."""
        return Workspace(self.studies)

    def fit(self, settings: Settings, whole: bool = True) -> FittedModel:
        """Where studies do not wait, the fit's settings keep a `rule` that has no answer yet."""
        check_penalization(settings.penalization)
        if obstacle := PENALTIES[settings.penalization.penalty].setup.obstacle(settings):
            raise RegvizError(obstacle)
        model, on_power = self._with_best_power(resolve(settings))
        knob, rule = PENALTIES[settings.penalization.penalty].knob, settings.rule
        df = settings.penalization.df
        model, on_setting = self._with_setting(self._with_optimum(model))
        model = self._with_df(model, df)
        # A rule is for the knob being studied. A λ or size that is missing is chosen regardless.
        studied, choice = curves.studied_knob(model.settings), _Choice(model)
        is_by_criterion = rule in curves.CRITERIA and rule != choosing.default_rule(settings)
        if studied and is_by_criterion and (reason := why_no_criteria(self._sample(model))):
            raise RegvizError(str(reason), Remedy("Choose by cross-validation", {"rule": "min"}))
        if knob and rule and studied == knob:
            choice = self._choose_penalty(model, rule)
        elif knob and model.settings.value(knob) is None:
            choice = self._choose_penalty(model, choosing.default_rule(settings))
        if rule and studied not in (knob, None):
            of_basis = self._choose_basis(choice.model, rule)
            choice = _Choice(self._with_df(of_basis.model, df), choice.rule, of_basis.doubts)
        chosen, doubts = choice.model.settings, (*on_power, *choice.doubts)
        reduced = self._design(choice.model)
        path = self.path(reduced, chosen.penalization, whole or choice.rule is not None)
        notes = choice_notes(reduced, path, chosen, choice.rule, rule if studied else None)
        notes = (*notes, *choice.notes) if reduced.design.names else ()
        remarks = Remarks(doubts, notes) if doubts or notes else settings.remarks
        remarks = _with_notes(remarks or Remarks(), on_setting) if on_setting else remarks
        chosen = replace(chosen, rule=choice.pending, remarks=remarks)
        return require_positive_curve(build_fit(chosen, reduced, path, choice.rule))

    def _with_df(self, model: Resolved, df: float | None) -> Resolved:
        if df is None:
            return model
        model = model.changed(df=None)
        if "df" not in PENALTIES[model.settings.penalization.penalty].options:
            return model
        path = self.path(self._design(model), model.settings.penalization)
        return model.changed(lam=path.lambda_at(df))

    def _choose_penalty(self, model: Resolved, rule: Rule) -> _Choice:
        data, by_validation = model.settings.data, rule not in curves.CRITERIA
        if (by_validation or data.order) and data.cv is None and not data.folds:
            model = model.changed(cv=DEFAULT_FOLDS)
        settings, reduced = model.settings, self._design(model)
        first = self.path(reduced, settings.penalization)
        knob, terms = first.penalty.knob, int(first.problem.penalized.sum())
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
            validated = self.studies.follow(study) if is_slow else self.studies.finish(study)
            if validated is None or validated.done < validated.total:
                raise _StillChoosing
            return curves.for_choosing(reduced, path, values, validated)

        largest = min(terms, first.problem.rows.rows - first.problem.intercept)
        start = first.extent(settings.value(knob))
        from_nothing = not first.penalty.slider.ends
        try:
            curve, doubts = choosing.search(curve_over, start, knob, rule, largest, from_nothing)
        except _StillChoosing:
            if settings.value(knob) is None:
                model = model.changed(**{knob: first.penalty.searcher.start})
            return _Choice(model, pending=rule)
        index = curve.choose(rule)
        if index is None and settings.rule:
            raise _nothing_to_choose_by(obstacle)
        notes: tuple[str, ...] = ()
        if index is not None and rule == "min" and first.penalty.prefers_smoother_minimum:
            index, notes = choosing.smoother_minimum(curve, index)
        value = float(curve.values[len(curve.values) // 2 if index is None else index])
        chosen = model.changed(**{knob: value if knob == "lam" else int(value)})
        return _Choice(chosen, None if index is None else rule, doubts if terms else (), notes)

    def _choose_basis(self, model: Resolved, rule: Rule) -> _Choice:
        settings, reduced = model.settings, self._design(model)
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
        chosen = model.changed(**{knob: int(curve.values[index])})
        return _Choice(self._with_optimum(chosen), rule, doubts)


def _with_notes(remarks: Remarks, notes: tuple[str, ...]) -> Remarks:
    warnings = [note for note in notes if isinstance(note, WarningNote)]
    routine = [note for note in notes if note not in warnings]
    return Remarks((*remarks.warnings, *warnings), (*remarks.notes, *routine))


def _nothing_to_choose_by(obstacle: str | None) -> RegvizError:
    cause = obstacle or "The criterion is undefined for every one of these fits."
    return RegvizError(f"{cause} Give a number instead.")
