"""A model as the command line and the Python API spell it, checked and turned into settings."""

from dataclasses import dataclass
from typing import Any, get_args

from regviz.analysis.selection.choosing import default_rule
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.notes import WarningNote
from regviz.base.words import listed
from regviz.data.generators import SPLIT, Generator
from regviz.data.table import Table
from regviz.features.bases.catalog import BASES, fields_of
from regviz.features.conditions import parse_condition
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.refusals import numeric
from regviz.model.rows.derived import formulas_among, with_derived
from regviz.model.settings import DEFAULT_FOLDS, Rule, Settings
from regviz.workflow.defaults import default_inputs, split_column
from regviz.workflow.edits import all_inputs, curved_inputs
from regviz.workflow.options.generator import with_controls
from regviz.workflow.options.parameters import requested_parameters
from regviz.workflow.options.types import checked
from regviz.workflow.unasked import for_default_inputs, time_order

_FIELDS = {"y": "target", "x": "inputs", "seed": "split_seed"}
_BASIS_OPTIONS = {name for basis in BASES.values() for name in basis.fields}
_PENALTY_OPTIONS = {"lam", "size", "mix", "refit", "unpenalized", "df"}
_PENALTY_OF = {"size": "subset", "mix": "elastic-net"}
_BASIS_OF = {"knots": "spline", "width": "rbf", "period": "fourier", "degree": "poly"}


@dataclass(frozen=True)
class Request:
    """`validate` says whether a cross-validated error was asked for."""

    settings: Settings
    notes: tuple[str, ...]
    validate: bool


def request(base: Settings, options: dict[str, Any], workspace: Workspace) -> Request:
    """Lay the `options` that were given over `base`. Those that are None were not given."""
    named, starts = options.get("parameters"), options.get("start")
    if options.get("set") is not None:
        base = with_controls(base, options["set"])
    given = as_fields(base, options | {"parameters": None, "start": None, "set": None})
    for name in ("order", "split"):
        if given.get(name) == "none" and "none" not in workspace.table(base.data)[0]:
            given[name] = None
    spoken = {name for name, value in given.items() if name != "df" or value is not None}
    given = with_rules(_with_one_kind_of_folds(base, given))
    if given.get("penalty", base.penalization.penalty) != base.penalization.penalty:
        # A λ or a size that suited the old penalty means nothing under the new one.
        given = {"lam": None, "size": None} | given
    if given.keys() & {"weights", "sigma"}:
        # Either one takes the place of the other in a project.
        given = {"weights": None, "sigma": None} | given
    if given.get("weights", base.data.weights) != base.data.weights:
        given = {"weights_are": None} | given
    if given.keys() & {"model", "terms"}:
        # The parameters belong to the terms that are replaced.
        given = {"parameters": ()} | given
    if "basis" in given:
        if "model" in given:
            raise RegvizError(
                "A ready-made curve takes the place of a basis. Give one or the other."
            )
        given = {"model": None} | ({"parameters": ()} if base.features.model else {}) | given
    settings = base.changed(**given)
    if given or named is not None or starts is not None:
        settings = settings.changed(
            parameters=requested_parameters(settings.features, named, starts)
        )
    notes = _ignored(settings, spoken)
    _require_what_is_sized(settings, spoken)
    if settings.data.weights_are and not settings.data.weights:
        raise RegvizError("The kind of the weights was given, but no weights. Name their column.")
    if "curves" in spoken and not settings.data.by:
        raise RegvizError("The kind of curves was given, but no groups. Name their column with by.")
    if "inputs" not in given and ("target" in given or not base.features.inputs):
        settings = _with_default_inputs(settings, workspace, notes)
    if not base.data.target and not given.keys() & {"split", "test_fraction", "test_last"}:
        settings = _with_default_split(settings, notes)
    if "order" not in given and settings.data.cv != "loo":
        settings = _with_default_order(base, settings, notes)
    if settings.penalization.penalty != base.penalization.penalty:
        penalty = PENALTIES[settings.penalization.penalty]
        settings = settings.changed(
            **penalty.setup.completed(settings, curved_inputs(settings), given)
        )
    validate = bool(spoken & {"cv", "folds"})
    knob_name = PENALTIES[settings.penalization.penalty].knob
    if knob_name is None or (
        settings.penalization.df is not None
        and "df" in PENALTIES[settings.penalization.penalty].options
    ):
        settings = settings.changed(rule=None)
    elif settings.value(knob_name) is None:
        validate |= settings.rule is None and default_rule(settings) != "min"
        settings = settings.changed(rule=settings.rule or default_rule(settings), against="penalty")
    return Request(settings, tuple(notes), validate)


def as_fields(base: Settings, options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, with the names and types that `Settings` has for them."""
    given = {_FIELDS.get(n, n): checked(n, v) for n, v in options.items() if v is not None}
    for first, second, what in (
        ("split", "test_fraction", "a split column or a test fraction"),
        ("folds", "cv", "a column of folds or a number of folds"),
    ):
        if first in given and second in given:
            raise RegvizError(f"Give {what}, not both.")
        if second in given:
            given[first] = None
    if {"lam", "df"} <= given.keys():
        raise RegvizError("Give λ (lambda) or the degrees of freedom, not both.")
    if given.get("test_last"):
        if given.get("split") or given.get("test_fraction"):
            raise RegvizError(
                "Hold out the last rows, or give a split or a test fraction; not both."
            )
        given |= {"split": None, "test_fraction": 0.0}
    elif given.keys() & {"split", "test_fraction"}:
        given["test_last"] = 0.0
    if "lam" in given:
        given["df"] = None
    given = _implied_penalty(base, given) | given
    if (penalty := PENALTIES.get(given.get("penalty", ""))) and "model" not in given:
        given = penalty.setup.implied(base.features) | given
    given = _implied_basis(base, given) | given
    basis = BASES.get(given.get("basis", base.features.basis))
    if basis and "spline_degree" in basis.options and "degree" in given:
        given["spline_degree"] = given.pop("degree")
    if isinstance(base.data.source, Generator) and "split_seed" in given:
        given["seed"] = given["split_seed"]
    return given


def _implied_penalty(base: Settings, given: dict[str, Any]) -> dict[str, str]:
    """An option that only one penalty reads asks for that penalty."""
    if "penalty" in given or base.penalization.penalty != "none":
        return {}
    return next(({"penalty": name} for key, name in _PENALTY_OF.items() if key in given), {})


def _implied_basis(base: Settings, given: dict[str, Any]) -> dict[str, str]:
    """Nobody gives a degree and wants a straight line."""
    features = base.features
    if given.keys() & {"basis", "model"} or features.model or features.basis != "linear":
        return {}
    return next(({"basis": name} for key, name in _BASIS_OF.items() if key in given), {})


def _with_one_kind_of_folds(base: Settings, given: dict[str, Any]) -> dict[str, Any]:
    """Named folds and an order are two ways to make folds. The one that is given wins."""
    if given.get("order") and given.get("folds") and not given.get("test_last"):
        raise RegvizError(
            "An order (--order) makes folds that look only forward, and a column of folds "
            "(--folds) does not. Give one or the other."
        )
    if given.get("order") and base.data.folds and "folds" not in given:
        return {"folds": None, "cv": DEFAULT_FOLDS} | given
    if given.get("folds") and not (base.data.test_last or given.get("test_last")):
        return {"order": None} | given
    is_unordered = "order" in given and given["order"] is None
    return {"test_last": 0.0} | given if is_unordered and base.data.test_last else given


def with_rules(given: dict[str, Any]) -> dict[str, Any]:
    """A word in place of λ or the size becomes a rule."""
    for knob in ("lam", "size"):
        if isinstance(given.get(knob), str):
            given = given | {"rule": _rule(given[knob], knob), knob: None, "against": "penalty"}
    return given


def _rule(word: str, knob: str) -> str:
    if word not in get_args(Rule):
        name = "λ (lambda)" if knob == "lam" else "The subset size"
        raise RegvizError(f"{name} must be a number, min, 1se, aic or bic, not “{word}”.")
    return word


def _ignored(settings: Settings, spoken: set[str]) -> list[str]:
    """Notes on the options that this basis and penalty do not read."""
    names = (
        ("basis", settings.features.basis, BASES),
        ("penalty", settings.penalization.penalty, PENALTIES),
    )
    for what, name, known in names:
        if name not in known:
            raise RegvizError(f"There is no {what} “{name}”. Choose from: {', '.join(known)}.")
    penalty = PENALTIES[settings.penalization.penalty]
    read = {
        *fields_of(settings.features),
        *penalty.options,
        *((penalty.knob, "unpenalized") if penalty.knob else ()),
    }.difference(penalty.setup.overrules)
    notes: list[str] = []
    for (what, name, _), options in zip(names, (_BASIS_OPTIONS, _PENALTY_OPTIONS), strict=True):
        unread = sorted((spoken & options) - read)
        if what == "basis" and "count" in unread and "count" in BASES[name].fields:
            unread.remove("count")
            notes.append(
                WarningNote("Ignored count, because the knots are at the data. Leave it out.")
            )
        if unread:
            shown = listed(["lambda" if o == "lam" else o.replace("_", " ") for o in unread])
            advice = f"Choose a {what} that does."
            notes.append(
                WarningNote(f"Ignored {shown}, which the {what} “{name}” does not use. {advice}")
            )
    return notes


def _require_what_is_sized(settings: Settings, spoken: set[str]) -> None:
    """Several penalties have a λ, and several bases a count, so neither names one."""
    choice, features = settings.penalization, settings.features
    if choice.penalty == "none" and "penalty" not in spoken and spoken & {"lam", "df"}:
        raise RegvizError(
            "λ (lambda) or df was given, but no penalty. Choose one (--penalty ridge or lasso)."
        )
    is_plain = features.basis == "linear" and not features.model
    if is_plain and "count" in spoken and "basis" not in spoken:
        raise RegvizError(
            "A count was given, but no basis. Choose one (--basis spline, rbf or fourier)."
        )


def _with_default_inputs(settings: Settings, workspace: Workspace, notes: list[str]) -> Settings:
    if settings.features.terms and not settings.features.model:
        return settings.changed(inputs=())
    data = settings.data
    table, _ = workspace.table(data)
    derived = formulas_among((data.target, data.weighted_by, *settings.features.adjust), table)
    taken = {data.weighted_by, data.split, data.folds, data.by, *settings.features.adjust}
    weighing = set(derived[data.weighted_by].inputs if data.weighted_by in derived else ())
    taken |= {*derived, *(x for n, f in derived.items() if n != data.weighted_by for x in f.inputs)}
    whole = with_derived(table, derived) if derived else table
    target = numeric(whole[data.target], "the target").name
    if isinstance(data.source, Generator):
        inputs = tuple(x for x in table.names if x not in {*taken, target, SPLIT})
    else:
        # The column of a formula for the weights is an SD, or else the input, as in 1/x^2.
        inputs = default_inputs(whole, target, taken | weighing)
        inputs = inputs or default_inputs(whole, target, taken)
    if not (inputs or data.by or settings.features.adjust):
        raise RegvizError(
            f"{table.name} has no other column of numbers, dates or categories that can be taken "
            "for an input. Name the inputs (--x)."
        )
    settings = settings.changed(inputs=inputs)
    chosen = settings.changed(**for_default_inputs(settings))
    if chosen.data.by != data.by:
        notes.append(f"“{chosen.data.by}” makes the groups. For one curve, name the input (--x).")
    if straight := [x for x in chosen.features.adjust if x not in settings.features.adjust]:
        notes.append(f"Inputs with few values get a straight line: {listed(straight)}.")
    used = {*taken, *chosen.features.inputs, target, chosen.data.by, split_column(table)}
    if skipped := [name for name in table.names if name not in used]:
        notes.append(f"Not used as inputs unless you name them: {listed(skipped)}.")
    return chosen


def _with_default_split(settings: Settings, notes: list[str]) -> Settings:
    data, table = settings.data, settings.data.source
    if not isinstance(table, Table) or (split := split_column(table)) is None:
        return settings
    filtered = parse_condition(data.where, table).inputs if data.where else ()
    if split in (*all_inputs(settings), *filtered, data.target, data.by, data.folds):
        return settings
    notes.append(
        f"“{split}” says which rows are held out. To fit every row, hold out nothing "
        "(--split none)."
    )
    return settings.changed(split=split)


def _with_default_order(base: Settings, settings: Settings, notes: list[str]) -> Settings:
    order = time_order(base, settings)
    if order == settings.data.order or (order is None and settings.data.test_last):
        return settings
    if order:
        notes.append(
            f"“{order}” puts the rows in time, so folds look only forward. "
            "For random folds, give the rows no order (--order none)."
        )
    return settings.changed(order=order)
