"""Folds for the figures and the report that need cross-validation, where the model has none."""

import math
from collections.abc import Sequence
from dataclasses import replace

from regviz.analysis.selection import validation
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Scene
from regviz.model.fit import FittedModel
from regviz.model.settings import DEFAULT_FOLDS

_NEEDING_FOLDS = ("map",)


def scenes_with_folds(scene: Scene, names: Sequence[str]) -> tuple[dict[str, Scene], list[str]]:
    """The scene to draw each figure from, and a note on each one that was given folds."""
    fit, scenes, notes = scene.fit, dict.fromkeys(names, scene), []
    obstacle = validation.obstacle(fit.reduced, fit.path)
    if not obstacle or fit.settings.data.cv is not None:
        return scenes, []
    for name in _NEEDING_FOLDS:
        if name in scenes and obstacle in (describe(name, scene).message or ""):
            folded = scene.workspace.fit(fit.settings.changed(cv=DEFAULT_FOLDS))
            scenes[name] = replace(scene, fit=folded)
            method = validation.method(folded.reduced, folded.path)
            notes.append(f"“{name}” uses {method}. Give --cv or --folds for other folds.")
    return scenes, notes


def fit_with_folds(scene: Scene) -> FittedModel:
    """For a report to lead with the error on new rows, unless each fold needs a long search."""
    fit, data = scene.fit, scene.fit.settings.data
    if data.cv or data.folds or fit.sample.test_count:
        return fit
    if math.isfinite(fit.penalty.searcher.proven_up_to):
        return fit
    return scene.workspace.fit(fit.settings.changed(cv=DEFAULT_FOLDS))
