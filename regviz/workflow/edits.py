"""The one list of rules that completes a change of the settings, whichever way it comes in."""

from regviz.data.generators import Generator
from regviz.features.bases.catalog import size_of
from regviz.model.settings import Settings
from regviz.workflow.column_traits import ColumnTraits
from regviz.workflow.in_use import identity_of
from regviz.workflow.parameter_edits import with_parameters_set
from regviz.workflow.rules import decisions, implied, loss, repairs, stacking
from regviz.workflow.rules.edit import Changes, Edit, EditRule, Way
from regviz.workflow.rules.subject import find_subject

_REQUESTS: tuple[Way, ...] = ("request",)
_WRITTEN: tuple[Way, ...] = ("request", "lesson")
_DECIDING: tuple[Way, ...] = ("request", "lesson", "window")
_DECIDING_EDITS: tuple[Way, ...] = ("lesson", "window")
_EDITS: tuple[Way, ...] = ("lesson", "window", "plain")
_ALL: tuple[Way, ...] = ("request", *_EDITS)
_OF_TERMS = ("basis", "inputs", "target", "by", "terms")
_OF_TARGET = ("target", "power", "trials", "exposure")
_OF_COUNT = ("basis", "inputs", "interactions", "interact", "p", "by", "curves")

IMPLICATIONS = (
    EditRule(implied.drop_pending_choice, _ALL),
    EditRule(implied.seed_the_generator, _WRITTEN, ("split_seed",)),
    EditRule(implied.hold_out_one_way, _DECIDING, ("split", "test_fraction", "test_last")),
    EditRule(implied.drop_folds_for_cv, _DECIDING, ("cv",)),
    EditRule(implied.drop_folds_for_order, _ALL, ("order",)),
    EditRule(implied.drop_order_for_folds, _WRITTEN, ("folds",)),
    EditRule(implied.weigh_one_way, _ALL, ("weights", "sigma")),
    EditRule(implied.imply_penalty, _WRITTEN),
    EditRule(implied.imply_loss, _WRITTEN),
    EditRule(implied.imply_basis, _WRITTEN),
    EditRule(implied.give_degree_to_spline, _WRITTEN, ("degree",)),
    EditRule(decisions.choose_input_of_curve, _DECIDING_EDITS, ("model",)),
    EditRule(implied.clear_for_curve, _EDITS, ("model",)),
    EditRule(implied.set_up_penalty, _EDITS, ("penalty",)),
    EditRule(implied.clear_knob, _REQUESTS, ("penalty",)),
    EditRule(implied.read_rule_words, _WRITTEN, ("lam", "size")),
    EditRule(implied.replace_curve_by_basis, _ALL, ("basis",)),
    EditRule(implied.clear_parameters, _REQUESTS, ("model", "terms")),
)
"""For a request these read no rows, so its mistakes can be refused before a file is read."""
CONSEQUENCES = (
    EditRule(stacking.restack, _ALL, ("stack",)),
    EditRule(decisions.choose_inputs, _REQUESTS),
    EditRule(repairs.follow_target, _EDITS, ("target",)),
    EditRule(loss.choose_loss, _DECIDING, ("target", "trials", "exposure")),
    EditRule(loss.follow_loss, _ALL, ("target", "loss")),
    EditRule(loss.clear_for_loss, _EDITS, ("loss",)),
    EditRule(repairs.give_columns_one_part, _EDITS, ("inputs", "adjust", *repairs.PARTS)),
    EditRule(decisions.drop_nested_inputs, _DECIDING, ("inputs", "by")),
    EditRule(repairs.keep_one_input_of_curve, _EDITS),
    EditRule(repairs.follow_inputs, _ALL, (*_OF_TERMS, "adjust", "categories", "curves", "model")),
    EditRule(decisions.find_coded_categories, _REQUESTS, ("inputs",)),
    EditRule(decisions.release_adjusted, _DECIDING_EDITS, (*_OF_TERMS, *repairs.PARTS)),
    EditRule(decisions.straighten_few_valued, _DECIDING, _OF_TERMS),
    EditRule(decisions.rescale_lambda, _DECIDING_EDITS, ("target", "power")),
    EditRule(decisions.find_split, _REQUESTS),
    EditRule(decisions.find_order, _DECIDING, (*_OF_TERMS, "adjust")),
    EditRule(repairs.drop_last_rows, _ALL, ("order", "target")),
    EditRule(repairs.follow_order, _EDITS, ("order",)),
    EditRule(repairs.drop_blocked_penalty, _EDITS),
    EditRule(find_subject, _DECIDING, (*_OF_TERMS, "adjust", "curves", "penalty", *repairs.PARTS)),
    EditRule(repairs.follow_generator, _EDITS, ("n", "seed", "p")),
    EditRule(repairs.limit_terms, _EDITS, _OF_COUNT),
    EditRule(repairs.keep_parameters_current, _EDITS),
    EditRule(decisions.complete_penalty, _REQUESTS, ("penalty",)),
    EditRule(decisions.choose_missing_knob, _REQUESTS),
)


def edited(
    settings: Settings,
    changes: Changes,
    way: Way = "plain",
    traits: ColumnTraits | None = None,
    mean_log: float | None = None,
) -> Settings:
    """Return the settings with the changes, and with all that the rules make follow from them."""
    if not isinstance(settings.data.source, Generator):
        # A slider may still be held when a file that was being read replaces its generator.
        changes = {n: v for n, v in changes.items() if n not in Generator.__dataclass_fields__}
    edit = Edit(settings, with_parameters_set(settings, changes), way, traits, mean_log)
    return edit.apply((*IMPLICATIONS, *CONSEQUENCES))


def same_target(first: Settings, second: Settings) -> bool:
    """Return whether they predict the same thing, so that a λ for one suits the other."""
    is_same_data = identity_of(first) == identity_of(second)
    return is_same_data and all(first.value(x) == second.value(x) for x in _OF_TARGET)


def next_step(before: Settings, now: Settings) -> Settings | None:
    """Return one more step the same way, if the power or the basis's size has just changed."""
    first, second = before.data.power, now.data.power
    if first != second and first != "best" and second != "best":
        return now.changed(power=round(2 * second - first, 10))
    if (size := size_of(now.features)) is None:
        return None
    old, new = before.value(size.field), now.value(size.field)
    return None if old == new else now.changed(**{size.field: new + (1 if new > old else -1)})
