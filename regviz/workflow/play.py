"""What the window does so that any data can be overfitted, and made sparse, by dragging."""

import re
from typing import Any

from regviz.analysis.selection.choosing import default_rule
from regviz.analysis.selection.curves import MOST_SWEPT_TERMS, suited_size
from regviz.data.generators import Generator
from regviz.features.bases.catalog import size_of
from regviz.model.fits.fit import FittedModel
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.resolved import as_fitted
from regviz.model.rows.sample import MAX_FOLDS
from regviz.model.settings import Settings, not_adjusted
from regviz.workflow.column_traits import ColumnTraits
from regviz.workflow.in_use import curved_inputs, numeric_inputs, term_count
from regviz.workflow.rules.decisions import straighten_few_valued
from regviz.workflow.rules.edit import Edit

_BASIS_KNOBS = {"degree", "count"}
_PENALTY_KNOBS = {"penalty", "lam", "size", "df", "mix"}
_FEWEST_DEGREES_WITH_PRODUCTS = 3
_FEWEST_ROWS_TO_VALIDATE = 3
_UNDOES_A_LOG = re.compile(r"(10|2)\^|exp\(")


def as_polynomial(settings: Settings, traits: ColumnTraits) -> dict[str, Any]:
    """Return the changes that write straight lines as a polynomial of degree 1, if it can grow.

    It has products of inputs only where the rows allow a few degrees of them.
    """
    features, source = settings.features, settings.data.source
    is_straight = features.basis == "linear" and not features.model
    if not (is_straight and 0 < 2 * curved_inputs(settings) <= MOST_SWEPT_TERMS):
        return {}
    changes: dict[str, Any] = {"basis": "poly", "degree": 1}
    adjust = straighten_few_valued(Edit(settings, changes, "window", traits)).features.adjust
    if adjust != features.adjust:
        changes["adjust"] = adjust
    rows = source.n if isinstance(source, Generator) else source.rows
    larger = settings.changed(**changes | {"degree": _FEWEST_DEGREES_WITH_PRODUCTS})
    has_room = term_count(larger) < min(rows, MOST_SWEPT_TERMS) or curved_inputs(larger) < 2
    return changes if has_room else changes | {"interactions": False}


def largest_size(fit: FittedModel, traits: ColumnTraits) -> int:
    """Return the top of the slider that makes the basis larger, or 0 if there is no such slider."""
    settings = fit.settings
    if changes := as_polynomial(settings, traits):
        top = suited_size(fit.sample, as_fitted(settings.changed(**changes)))
        return top if top > 1 else 0
    has_size = (
        size_of(settings.features) and not settings.features.model and curved_inputs(settings)
    )
    return suited_size(fit.sample, fit.features) if has_size else 0


def with_slider_moved(
    settings: Settings, changes: dict[str, Any], traits: ColumnTraits
) -> dict[str, Any]:
    """Return `changes`, with errors studied against the slider that they move.

    The degree of straight lines starts a polynomial, and the λ of least squares starts ridge.
    """
    if changes.keys() & _PENALTY_KNOBS:
        penalty = PENALTIES.get(changes.get("penalty", settings.penalization.penalty))
        if penalty and penalty.slider.drawn_as and changes.get("lam"):
            changes = {"penalty": penalty.slider.drawn_as} | changes
        return {"against": "penalty"} | changes
    if "basis" in changes or not (changes.keys() & _BASIS_KNOBS or "rule" in changes):
        return changes
    if "degree" in changes or changes.get("against") == "basis":
        changes = as_polynomial(settings, traits) | changes
    has_both = PENALTIES[settings.penalization.penalty].knob and "rule" not in changes
    return {"against": "basis"} | changes if has_both else changes


def with_usual_threshold(settings: Settings, changes: dict[str, Any]) -> dict[str, Any]:
    """Return `changes`, with δ set from the residuals again if they generate new data.

    δ stays through other changes, so that the errors of two models measure the same loss.
    """
    is_generated = isinstance(settings.data.source, Generator)
    is_new = is_generated and not changes.keys().isdisjoint(Generator.__dataclass_fields__)
    return {"threshold": None} | changes if is_new else changes


def starting_sparse(settings: Settings, rows: int) -> Settings:
    """Ask for a missing λ at one SE, if it selects terms. At the least error few of them drop."""
    choice, data = settings.penalization, settings.data
    penalty = PENALTIES.get(choice.penalty)
    if not (penalty and penalty.knob == "lam" and penalty.selects_terms(choice)):
        return settings
    if choice.lam is not None or settings.rule or default_rule(settings) != "min":
        return settings
    can_validate = rows >= _FEWEST_ROWS_TO_VALIDATE and (data.cv != "loo" or rows <= MAX_FOLDS)
    return settings.changed(rule="1se", against="penalty") if can_validate else settings


def has_log_doses(settings: Settings, traits: ColumnTraits) -> bool:
    """Return whether the curve is in one input, which is a dose that spans decades."""
    match not_adjusted(numeric_inputs(settings), settings.features):
        case [name] if settings.features.model == "dose-response":
            return name in traits.spanning_decades or bool(_UNDOES_A_LOG.match(name))
        case [name]:
            return name in traits.doses
    return False
