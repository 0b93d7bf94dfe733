"""Refusals that need no fit, and so come before any long work."""

from typing import Any

from regviz.analysis.selection import validation
from regviz.analysis.workspace import check_penalization
from regviz.base.errors import RegvizError
from regviz.data.table import Table
from regviz.features.building import check_features
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.rows import splits
from regviz.model.rows.sample import MAX_FOLDS, Sample
from regviz.model.settings import Data, Settings
from regviz.workflow.request import as_fields, with_rules


def check_options(options: dict[str, Any]) -> None:
    """Those of the model, before the file that they are for is read."""
    base = Settings(Data(Table("", ()), ""))
    given = with_rules(as_fields(base, options | {"parameters": None, "start": None, "set": None}))
    settings = base.changed(**given)
    check_features(settings.features)
    check_penalization(settings.penalization)
    splits.check_numbers(settings.data)


def check_leave_one_out(settings: Settings, sample: Sample) -> None:
    """A penalty that selects terms has no closed form, which is known without solving."""
    choice, data = settings.penalization, settings.data
    selects = PENALTIES[choice.penalty].selects_terms(choice) and not choice.unpenalized
    too_many = data.cv == "loo" and not data.folds and sample.train_count > MAX_FOLDS
    if selects and too_many and sample.columns:
        raise RegvizError(validation.TOO_MANY_REFITS)
