"""Settings resolved into a snapshot that can be fitted, and the checks of them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_PARAMETERS
from regviz.data.formula_parser import is_free_name
from regviz.data.table import suggest
from regviz.features.formulas import Formula
from regviz.features.group_values import base_name
from regviz.features.interactions import check_interactions
from regviz.features.parameters.ready_made import MODELS, written_out
from regviz.features.parameters.sharing import base_names, check_share
from regviz.features.spec import Features
from regviz.model.losses.both_sides import BothSides
from regviz.model.losses.catalog import loss_named
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.rows.categories import grouping_columns
from regviz.model.settings import LAMBDA_RANGE, Penalization, Settings, is_usable_lambda


@dataclass(frozen=True)
class Resolved:
    """The settings that were asked for, and their features as they are fitted."""

    settings: Settings
    features: Features

    def changed(self, **changes: Any) -> "Resolved":
        """Fill in values that were chosen from the data, such as λ, the power or the degree."""
        of_features = {n: v for n, v in changes.items() if n in Features.__dataclass_fields__}
        features = replace(self.features, **of_features) if of_features else self.features
        return Resolved(self.settings.changed(**changes), features)


def resolve(settings: Settings) -> Resolved:
    loss_named(settings.data.loss).check(settings)
    if settings.features.model and settings.data.power != 1:
        BothSides.check(settings)
    features = as_fitted(settings)
    check_interactions(features, columns_with_group_terms(settings))
    return Resolved(settings, features)


def columns_with_group_terms(settings: Settings) -> tuple[str, ...]:
    return grouping_columns(settings.data) if settings.features.curves != "same" else ()


def as_fitted(settings: Settings) -> Features:
    """Return the features as the penalty needs them, with a ready-made curve written out.

    A column that is adjusted for, or that has terms as the groups, is not an input as well.
    """
    features, grouped = settings.features, columns_with_group_terms(settings)
    penalty = PENALTIES.get(settings.penalization.penalty)
    if features.pooled or features.straight_ends:
        features = replace(features, pooled=False, straight_ends=False)
    if penalty:
        features = penalty.setup.adapted(features)
    if grouped or features.adjust:
        adjust = tuple(name for name in features.adjust if name not in grouped)
        taken = {*grouped, *adjust}
        inputs = tuple(name for name in features.inputs if name not in taken)
        features = replace(features, inputs=inputs, adjust=adjust)
    return written_out(features)


def check_penalization(choice: Penalization) -> None:
    if choice.penalty not in PENALTIES:
        advice = suggest(choice.penalty, list(PENALTIES))
        raise RegvizError(f"There is no penalty “{choice.penalty}”. {advice}")
    if choice.lam is not None and not is_usable_lambda(choice.lam):
        out_of_range = math.isfinite(choice.lam) and choice.lam > 0
        rule = LAMBDA_RANGE if out_of_range else "a finite number, 0 or more"
        raise RegvizError(f"λ (lambda) must be {rule}, not {choice.lam:g}.")
    if choice.size is not None and choice.size < 0:
        raise RegvizError(f"The size must be 0 or more, not {choice.size}.")
    if not 0 <= choice.mix <= 1:
        raise RegvizError(f"The mix must be from 0 (ridge) to 1 (lasso), not {choice.mix:g}.")


def check_parameters(features: Features, columns: Collection[str]) -> None:
    """Refuse wrong names and values of parameters. `columns` are all those of the table."""
    check_share(features)
    if (count := len(base_names(features.parameters))) > MAX_PARAMETERS:
        raise RegvizError(f"There are {count} parameters, and the limit is {MAX_PARAMETERS}.")
    ready_made = MODELS[features.model].parameters if features.model else ()
    for p in features.parameters:
        if not is_free_name(name := base_name(p.name)):
            raise RegvizError(
                f"“{p.name}” cannot be a parameter. Use a name such as k or rate1, which is not "
                "that of a function or a constant."
            )
        if name in columns and name not in ready_made:
            raise RegvizError(f"“{name}” is a column, so it cannot be a parameter. Rename it.")
        given = [value for value in (p.value, p.start) if value is not None]
        if not all(map(math.isfinite, given)) or (p.value is None and p.role != "fitted"):
            raise RegvizError(f"The value of the parameter “{p.name}” must be a finite number.")


def require_used(features: Features, formulas: Sequence[Formula]) -> None:
    used = {name for formula in formulas for name in formula.parameters}
    if unused := [name for name in base_names(features.parameters) if name not in used]:
        raise RegvizError(
            f"No term uses the parameter “{unused[0]}”. Put it in a term, or leave it out."
        )
