"""From format 1 of projects and lessons to format 2, by writing out what format 1 left unsaid.

A stored model stays the same model. Where it was itself wrong, it opens corrected, with a warning.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from regviz.analysis.workspace import Workspace
from regviz.base.errors import Question, RegvizError
from regviz.base.words import counted, format_number
from regviz.data.formula_parser import quote
from regviz.data.table import Column, Table
from regviz.features.parameters.ready_made import MODELS
from regviz.figures.core.scene import Look
from regviz.model.nonlinear.doses import require_doses
from regviz.model.resolved import as_fitted
from regviz.model.rows.derived import formulas_among
from regviz.model.rows.sample import Sample
from regviz.model.settings import DEFAULT_FOLDS, Data, Remarks, Settings
from regviz.workflow.in_use import all_inputs, numeric_inputs
from regviz.workflow.parameter_edits import searched_again

FORMAT_1_PLOTS = ("fit", "coefficients", "path", "error")
"""What a step in TOML showed on the Explore page if it named no plots and had no parameters."""
_FIELDS = {
    "data": {"folds": "cv", "fold_column": "folds", "error_bars": "sigma"},
    "look": {"sigma": "assumed_sigma"},
}
RENAMED_CONTROLS = _FIELDS["data"] | _FIELDS["look"]
"""The present name of each control of a lesson that had another one in format 1."""
_CLEARLY_LESS = 0.99
_OF_COEFFICIENTS = (
    "coefficients",
    "path",
    "compare",
    "spread",
    "null-coefficients",
    "descent-stems",
)


def migrate_names(stored: Any, key: str = "") -> Any:
    """Return the JSON of a project with the present name for each field."""
    if isinstance(stored, dict):
        names = _FIELDS.get(key, {})
        return {names.get(name, name): migrate_names(v, name) for name, v in stored.items()}
    if isinstance(stored, list):
        return [migrate_names(item, key) for item in stored]
    return RENAMED_CONTROLS.get(stored, stored) if key == "controls" else stored


def migrate_table(table: Table) -> Table:
    """Judge the totals and the codes again, since format 1 only warned of them."""
    if not table.suspicions:
        return table
    from regviz.data.reading.assembly import find_suspicions

    labelled = [int(row) for s in table.suspicions if not s.codes for row in s.rows]
    suspicions, earlier = (
        find_suspicions(table.columns, labelled),
        {s.note for s in table.suspicions},
    )
    notes = (*(note for note in table.notes if note not in earlier), *(s.note for s in suspicions))
    return replace(table, notes=notes, suspicions=tuple(suspicions))


def migrate_look(look: Look) -> Look:
    """Turn a zoom on coefficients into a locked range, since their axis is no longer linear."""
    styles = dict(look.styles)
    for plot, box in look.zooms:
        style = look.style_of(plot)
        if plot in _OF_COEFFICIENTS and style.y.scale != "log":
            axis = replace(style.y, low=box.bottom, high=box.top, scale="linear")
            styles[plot] = replace(style, y=axis)
    zooms = tuple(zoom for zoom in look.zooms if zoom[0] not in _OF_COEFFICIENTS)
    return replace(look, zooms=zooms, styles=tuple(styles.items()))


def migrate_settings(settings: Settings) -> Settings:
    """Return settings that give the same rows and weights in format 2."""
    pins = tuple(map(migrate_settings, settings.pins))
    data, warnings = settings.data, list[str]()
    if data.by and settings.features.curves == "separate":
        settings = _with_categories_adjusted(settings)
    if settings.features.model in MODELS and data.power != 1:
        with suppress(RegvizError):
            settings = _with_curve_typed(settings, warnings)
    elif settings.features.model or settings.features.parameters:
        settings = _with_same_sharing(settings, warnings)
    has_suspects = isinstance(data.source, Table) and data.source.suspicions
    if has_suspects or data.weighted_by or data.test_last:
        # Whatever else is wrong with the settings is refused when they are fitted.
        with suppress(RegvizError):
            settings = _with_same_rows(settings, warnings)
    if settings.features.model == "dose-response":
        with suppress(RegvizError):
            settings = _with_doses(settings, warnings)
    fitted = [p for p in settings.features.parameters if p.role == "fitted"]
    # A start shows that the user has chosen among the local optima.
    if fitted and all(p.value is not None and p.start is None for p in fitted):
        with suppress(RegvizError):
            settings = _with_best_optimum(settings, warnings)
    return replace(settings, pins=pins, remarks=Remarks(tuple(warnings)) if warnings else None)


def _with_categories_adjusted(settings: Settings) -> Settings:
    """Adjust for the categories among the inputs, since format 1 kept them alike in all groups."""
    features = settings.features
    others = {*numeric_inputs(settings), *features.adjust, settings.data.by}
    categories = (name for name in features.inputs if name not in others)
    return settings.changed(adjust=(*categories, *features.adjust))


def _with_same_sharing(settings: Settings, warnings: list[str]) -> Settings:
    """Name the parameters as shared, since format 1 gave no group its own."""
    features, model = settings.features, MODELS.get(settings.features.model or "")
    curves = features.curves if settings.data.by else "same"
    is_pooled = settings.penalization.penalty == "pooling"
    is_lifted = features.adjust or curves == "parallel" or is_pooled
    if model and not model.intercept and is_lifted:
        warnings.append(
            "The saved model has been corrected: its groups or adjusted inputs lifted the curve "
            "off the origin. They now change its height."
        )
        settings = settings.changed(parameters=searched_again(features.parameters))
    if curves != "separate":
        return settings
    names = (*(model.parameters if model else ()), *(p.name for p in features.parameters))
    settings = settings.changed(share=tuple(dict.fromkeys(names)))
    # A typed curve had an offset for every group, which amounts to an intercept.
    return settings if model else settings.changed(intercept=True)


def _with_curve_typed(settings: Settings, warnings: list[str]) -> Settings:
    """Write out a ready-made curve, since format 1 took the power of the target alone."""
    features, curve = as_fitted(settings), MODELS[settings.features.model or ""]
    table, terms = Workspace().table(settings.data)[0], features.terms
    # Only the input of a ready-made curve may be a formula in quotes.
    for name in formulas_among(settings.features.inputs, table):
        terms = tuple(term.replace(quote(name), f"({name})") for term in terms)
    warnings.append(
        f"This model was saved as the curve “{curve.title}”, fitted to a power of the target. It "
        "opens as typed terms with the same numbers, but without its quantities, which described "
        "the transformed target. Choose the curve again to take the power of both sides (--model)."
    )
    if features.pooled and not curve.intercept:
        warnings.append(
            "Its numbers do change in one way: the pooled groups no longer lift the curve off the "
            "origin. Add an intercept to let them."
        )
    # Format 1 gave no group its own parameters.
    share = tuple(p.name for p in features.parameters) if settings.data.by else ()
    return replace(settings, features=replace(features, model=None, terms=terms, share=share))


def _with_best_optimum(settings: Settings, warnings: list[str]) -> Settings:
    """Search again, since the search of format 1 missed narrow peaks and short periods."""
    workspace = Workspace()
    stored = settings.features.parameters
    saved = workspace.fit(
        settings.changed(parameters=tuple(replace(p, role="held") for p in stored))
    )
    best = workspace.fit(settings.changed(parameters=searched_again(stored)))
    if saved.is_exact or best.deviance > _CLEARLY_LESS * saved.deviance:
        return settings
    warnings.append(
        "The saved model has been corrected: its search had missed a better optimum. The RSS is "
        f"now {format_number(best.deviance)}, not {format_number(saved.deviance)}."
    )
    return best.settings


def _with_doses(settings: Settings, warnings: list[str]) -> Settings:
    """Return the settings with doses for the input, if it held their logarithms."""
    sample = Workspace().sample(settings)
    try:
        require_doses(sample, as_fitted(settings))
    except Question as question:
        settings = settings.changed(**question.choices[0].changes)
        warnings.append(
            "The saved model has been corrected: it took the logarithms of doses for doses. Its "
            f"input is now {settings.features.inputs[0]}. Change that if the base is another one."
        )
    return settings


def _with_same_rows(settings: Settings, warnings: list[str]) -> Settings:
    data, workspace = settings.data, Workspace()
    kept = settings.changed(keep_all=True, weights_are=data.weights_are or "precisions")
    kept = kept if data.weights else kept.changed(weights_are=None)
    try:
        sample = workspace.sample(kept)
    except RegvizError as error:
        # Format 1 took an SD that is 0 but for rounding, and so fitted that row alone.
        if isinstance(error, Question) or not (error.remedy and "excluded" in error.remedy.changes):
            raise
        kept = kept.changed(**error.remedy.changes)
        sample = workspace.sample(kept)
        warnings.append(f"The saved model has been corrected by leaving out rows. {error}")
    if data.weights and not data.weights_are and _are_counts(sample):
        kept = kept.changed(weights_are="counts")
        warnings.append(
            f"The weights “{data.weights}” were saved as counts, because they are whole numbers. "
            "If they are precisions, such as 1/σ², the standard errors are too small: change "
            "their kind under Data (--weights-are)."
        )
    warnings += _on_cut(sample)
    if not (suspect := workspace.sample(kept.changed(keep_all=False)).suspect):
        return kept.changed(keep_all=False)
    warnings.append(
        f"This model was saved with {counted(suspect, 'row')} of totals or missing-value codes, "
        "and still fits them. To leave them out, clear “Fit totals and codes too” under Data "
        "(--no-keep-all)."
    )
    return kept


def _are_counts(sample: Sample) -> bool:
    assert sample.weights.values is not None
    weights = sample.weights.values[sample.training]
    return bool((weights == np.rint(weights)).all() and (weights > 1).any())


def _on_cut(sample: Sample) -> Iterator[str]:
    data, rows = sample.data, sample.train_count + sample.test_count
    saved = min(max(round(data.test_last * rows), 1), rows - 1)
    if data.test_last and not data.split and saved != sample.test_count:
        yield (
            f"The saved model has been corrected: it held out some rows of one “{data.order}” and "
            f"trained on the others. It now holds out {sample.test_count:,} rows, not {saved:,}."
        )


def format_1_start(table: Table) -> Settings:
    """Return the model that a step in TOML began with, if it named a file."""
    numbers = [c for c in table.columns if c.kind == "number" and c.valid]
    if not numbers:
        raise RegvizError(f"{table.name} has no column of numbers to fit.")
    full = [c for c in numbers if not c.identifier and c.valid > c.missing] or numbers
    named = [c for c in full if c.name.casefold() in ("y", "target", "response", "outcome")]
    target = (named or full)[-1].name
    split = next((c.name for c in table.columns if _was_split(c)), None)
    others = [
        c for c in table.columns if c.name not in (target, split) and c.kind != "text" and c.valid
    ]
    candidates = (
        [c for c in others if c.kind != "date" and not c.identifier]
        or [c for c in others if not c.identifier]
        or [c for c in others if c.kind != "category"]
    )
    inputs = [c for c in candidates if c.valid > c.missing and len(c.levels) <= 50]
    model: dict[str, Any] = {"inputs": tuple(column.name for column in inputs)}
    if len(inputs) == 1 and inputs[0].kind != "category":
        model["basis"] = "poly"
    return Settings(Data(table, target, split=split, cv=DEFAULT_FOLDS)).changed(**model)


def migrate_changes(settings: Settings, changes: dict[str, Any]) -> dict[str, Any]:
    """Return what a step in TOML sets, with the changes that followed from that in format 1."""
    inputs, old, implied = all_inputs(settings), settings.data.target, dict[str, Any]()
    if (new := changes.get("target")) in inputs:
        implied["inputs"] = tuple(old if name == new else name for name in inputs)
    if changes.get("penalty") == "subset" and settings.penalization.size is None:
        implied["size"] = 3
    return implied | changes


def _was_split(column: Column) -> bool:
    levels = {level.casefold() for level in column.levels} if column.kind == "category" else set()
    is_flag = levels in ({"t", "f"}, {"true", "false"}) and column.name.casefold() == "train"
    return is_flag or levels == {"train", "test"}
