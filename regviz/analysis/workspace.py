"""Settings in, a fit out. The one way through for the window, the command line and the API."""

import math
from dataclasses import replace
from functools import partial

from regviz.analysis import curves, validation
from regviz.analysis.fit import Fit
from regviz.analysis.model import Model, used_columns
from regviz.analysis.path import Path, largest_subset
from regviz.analysis.penalties import PENALTIES
from regviz.analysis.sample import Sample
from regviz.analysis.settings import (
    DEFAULT_FOLDS,
    LAMBDA_RANGE,
    NO_ROWS,
    Data,
    Penalization,
    Rule,
    Settings,
    is_usable_lambda,
)
from regviz.analysis.studies import Studies, Study
from regviz.analysis.touch import touched
from regviz.data.generators import Generator, Truth, generate
from regviz.data.table import Table, suggest
from regviz.errors import RegvizError
from regviz.memo import Memo
from regviz.solvers.subset import best_subsets

_SEARCH_SECONDS = 10.0


class Workspace:
    """Remembers recent steps, so that a change redoes only what depends on it. Thread-safe."""

    def __init__(self, studies: Studies | None = None) -> None:
        self.studies = studies or Studies()
        self._tables, self._touched = Memo(2), Memo(1)
        self._samples, self._models = Memo(2), Memo(6)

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

    def model(self, settings: Settings) -> Model:
        data, features = settings.data, settings.features

        def build() -> Model:
            table, truth = self.table(data)
            used = used_columns(features, table)
            sample = self._samples((data, used), lambda: Sample(table, truth, data, used))
            return Model(sample, features)

        return self._models((data, features), build)

    def path(self, model: Model, penalization: Penalization, whole: bool = True) -> Path:
        """Unless the `whole` path is wanted, a subset search stops at the size asked for."""
        problem, family, search = model.problem(penalization), penalization.family, None
        if PENALTIES[family.penalty].knob == "size" and problem.Z.size:
            size = largest_subset(problem, penalization.size)
            if not whole and penalization.size is not None:
                size = min(size, penalization.size)
            study = Study(
                (best_subsets, model.sample.data, model.features, family, size),
                "Searching the subsets",
                lambda: best_subsets(problem.Z, problem.y, size, _SEARCH_SECONDS),
            )
            # Until the search reports, its first answer stands in: forward selection.
            search = self.studies.follow(study) or model.memo(study.key, lambda: next(study.run()))
        # A path keeps its search alive, so the identity of that cannot be taken by another.
        return model.memo((Path, family, id(search)), lambda: Path(problem, family, search))

    def clear(self) -> None:
        for memo in (self._models, self._samples, self._touched, self._tables):
            memo.clear()

    def aside(self) -> "Workspace":
        """For other settings than the current ones, which must not crowd those out."""
        return Workspace(self.studies)

    def fit(self, settings: Settings, whole: bool = True) -> Fit:
        _check(settings.penalization)
        knob, rule = PENALTIES[settings.penalization.penalty].knob, settings.rule
        model = self.model(settings)
        # A rule is for the knob being studied. A λ or size that is missing is chosen regardless.
        studied, used_rule = curves.studied_knob(settings), None
        if knob and rule and studied == knob:
            settings, used_rule = self._choose_penalty(settings, rule)
        elif knob and settings.value(knob) is None:
            settings, used_rule = self._choose_penalty(settings, "min")
        if rule and studied not in (knob, None):
            settings = self._choose_basis(settings, rule)
        if settings.data != model.sample.data or settings.features != model.features:
            model = self.model(settings)
        path = self.path(model, settings.penalization, whole or used_rule is not None)
        return Fit(replace(settings, rule=None), model, path, used_rule)

    def _choose_penalty(self, settings: Settings, rule: Rule) -> tuple[Settings, Rule | None]:
        """The rule comes back as None if it had nothing to go on and was not insisted upon."""
        data, by_validation = settings.data, rule in ("min", "1se")
        if by_validation and data.folds is None and not data.fold_column:
            settings = settings.changed(folds=DEFAULT_FOLDS)
        model = self.model(settings)
        path = self.path(model, settings.penalization)
        knob = path.penalty.knob
        assert knob is not None
        values = path.grid(path.extent(settings.value(knob)))
        curve = curves.along_path(model, path, values, criteria=not by_validation)
        obstacle = validation.obstacle(model, path) if by_validation else None
        if by_validation and obstacle is None:
            study = curves.path_validation(model, path, values)
            curve = curve.validated(self.studies.finish(study))
        index = curve.choose(rule)
        if index is None and settings.rule:
            raise _nothing_to_choose_by(obstacle)
        value = float(values[len(values) // 2 if index is None else index])
        chosen = settings.changed(**{knob: value if knob == "lam" else int(value)})
        return chosen, None if index is None else rule

    def _choose_basis(self, settings: Settings, rule: Rule) -> Settings:
        model = self.model(settings)
        study = curves.basis_sweep(model.sample, settings.features, settings.penalization)
        curve = self.studies.finish(study)
        if (index := curve.choose(rule)) is None:
            path = self.path(model, settings.penalization)
            raise _nothing_to_choose_by(validation.obstacle(model, path))
        return replace(settings, features=curves.resized(model.features, int(curve.values[index])))


def _nothing_to_choose_by(obstacle: str | None) -> RegvizError:
    cause = obstacle or "The criterion is undefined for every one of these fits."
    return RegvizError(f"{cause} Give a number instead.")


def _check(choice: Penalization) -> None:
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
