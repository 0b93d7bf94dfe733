"""A model as the command line and the Python API spell it, and the fit that they get back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, get_args

import numpy as np

from regviz.analysis.notes import all_notes
from regviz.analysis.paths import FitPath
from regviz.analysis.selection import validation
from regviz.analysis.selection.current_error import cross_validated
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.memo import lazy
from regviz.base.notes import WarningNote
from regviz.base.words import counted, listed
from regviz.data.generators import Generator, NoiseKind
from regviz.data.table import Table, suggest
from regviz.features.bases.catalog import BASES
from regviz.features.building import check_features
from regviz.features.group_values import base_name
from regviz.features.parameters.ready_made import model_named
from regviz.features.spec import Features, Parameter
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.catalog import KNOBS, loss_named
from regviz.model.nonlinear.parameters import at_best
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.resolved import check_penalization
from regviz.model.rows import splits
from regviz.model.rows.sample import MAX_FOLDS, Sample
from regviz.model.settings import Data, Settings
from regviz.model.terms import require_terms
from regviz.workflow.edits import CONSEQUENCES, IMPLICATIONS, edited
from regviz.workflow.full_curves import describe_split, split_curves
from regviz.workflow.in_use import unread_by_basis, unread_by_penalty
from regviz.workflow.options import NAMED_OPTIONS, OPTIONS, refuse, texts
from regviz.workflow.rules.edit import Changes, Edit

_RIVALS = {
    ("split", "test_fraction"): "a split column or a test fraction",
    ("split", "test_last"): "a split column or a share of the last rows",
    ("test_fraction", "test_last"): "a test fraction or a share of the last rows",
    ("folds", "cv"): "a column of folds or a number of folds",
    ("lam", "df"): "λ (lambda) or the degrees of freedom",
    ("basis", "model"): "a basis or a ready-made curve",
}
_UNCONVERGED_FOLD = WarningNote(
    "The fit of a fold did not converge, so there is no cross-validated error. Fewer terms or a "
    "stronger penalty may help."
)
_WHOLE_CONTROLS = ("n", "p", "k")
_EXAMPLE_WITH = {
    **dict.fromkeys(("truth", "low", "high"), "custom"),
    **dict.fromkeys(("p", "k", "correlation"), "sparse-recovery"),
}


@dataclass(frozen=True)
class Request:
    """`validate` says whether a cross-validated error was asked for."""

    settings: Settings
    notes: tuple[str, ...]
    validate: bool


def request(base: Settings, options: dict[str, Any], workspace: Workspace) -> Request:
    """Lay the `options` that were given over `base`. Those that are None were not given."""
    if options.get("set") is not None:
        base = _with_controls(base, options["set"])
    notes = list[str]()
    if options.get("terms") is not None and options.get("parameters") is not None:
        options, notes = _split_full_curves(options, workspace.table(base.data)[0])
    named, starts = options.get("parameters"), options.get("start")
    edit = _start_edit(base, options, workspace)
    if edit.asked or named is not None or starts is not None:
        parameters = requested_parameters(edit.after.features, named, starts)
        edit.after = edit.after.changed(parameters=parameters)
    edit.notes += notes + _notes_on_ignored(edit)
    _require_what_is_needed(edit)
    has_rule = edit.after.rule is not None
    settings = edit.apply(CONSEQUENCES)
    edit.notes += _notes_on_unread_knob(edit)
    # Where regviz itself chooses by a criterion, the error is given as it is for a choice by folds.
    is_own_criterion = not has_rule and settings.rule not in (None, "min")
    validate = bool(edit.asked.keys() & {"cv", "folds"}) or is_own_criterion
    return Request(settings, tuple(edit.notes), validate)


def check_options(options: dict[str, Any]) -> None:
    """Refuse what the options alone rule out, before the file that they are for is read."""
    settings = _start_edit(Settings(Data(Table("", ()), "")), options, Workspace()).after
    loss_named(settings.data.loss)
    check_features(settings.features)
    check_penalization(settings.penalization)
    splits.check_numbers(settings.data)


def _split_full_curves(options: dict[str, Any], table: Table) -> tuple[dict[str, Any], list[str]]:
    """Return the options with `A*exp(-k*x) + c` as the term `exp(-k*x)`, and notes that say so."""
    given = {name: value for name, value in options.items() if value is not None}
    named, starts = (_numbers_by_name(key, given.get(key)) for key in ("parameters", "start"))
    fitted = [name for name, value in named.items() if value is None]
    in_use = [base_name(name) for name in named if name != base_name(name)]
    in_use += [name for key in ("share", "overturn") for name in texts(key, given.get(key, ()))]
    terms = list(dict.fromkeys(texts("terms", given["terms"])))
    curves = split_curves(terms, fitted, in_use, table.names)
    replaced = {name for curve in curves.values() for name in curve.coefficients}
    given["terms"] = [
        t for text in terms for t in (curves[text].terms if text in curves else [text])
    ]
    for key, values in (("parameters", named), ("start", starts)):
        given[key] = {name: v for name, v in values.items() if base_name(name) not in replaced}
    if any(curve.intercept for curve in curves.values()):
        given["intercept"] = True
    return given, [describe_split(text, curve) for text, curve in curves.items()]


def _start_edit(base: Settings, options: dict[str, Any], workspace: Workspace) -> Edit:
    """Check the options, and return them as an edit with all that they imply."""
    asked: Changes = {}
    for name, value in options.items():
        if value is not None and (row := NAMED_OPTIONS[name]).field:
            asked[row.field] = value = row.check(value)
            # The word takes back a decision, unless a column has that name.
            if (
                value == "none"
                and value in row.words
                and value not in workspace.table(base.data)[0]
            ):
                asked[row.field] = None
    given = {field for field, value in asked.items() if value != OPTIONS[field].default}
    for pair, words in _RIVALS.items():
        if given.issuperset(pair):
            raise RegvizError(f"Give {words}, not both.")
    if given >= {"order", "folds"} and "test_last" not in given:
        raise RegvizError(
            "An order (--order) makes folds that look only forward, and a column of folds "
            "(--folds) does not. Give one or the other."
        )
    edit = Edit(base, asked, "request", workspace=workspace)
    edit.apply(IMPLICATIONS)
    return edit


def _notes_on_ignored(edit: Edit) -> list[str]:
    """Warn of the options that this basis and this penalty do not read."""
    features, choice, notes = edit.after.features, edit.after.penalization, list[str]()
    for field, known in (("basis", BASES), ("penalty", PENALTIES)):
        if (name := edit.after.value(field)) not in known:
            raise RegvizError(f"There is no {field} “{name}”. Choose from: {', '.join(known)}.")
    of_basis, fields = unread_by_basis(features), BASES[features.basis].fields
    if "spline_degree" in fields:
        of_basis.remove("degree")
    if "count" in edit.asked and "count" in of_basis and "count" in fields:
        of_basis.remove("count")
        notes.append(WarningNote("Ignored count, because the knots are at the data. Leave it out."))
    for field, unread in (("basis", of_basis), ("penalty", unread_by_penalty(choice))):
        if rows := [OPTIONS[name] for name in sorted(unread.intersection(edit.asked))]:
            shown = listed([row.option.flag or row.name.replace("_", " ") for row in rows])
            notes.append(
                WarningNote(
                    f"Ignored {shown}, which the {field} “{edit.after.value(field)}” does not "
                    f"use. Choose a {field} that does."
                )
            )
    return notes


def _notes_on_unread_knob(edit: Edit) -> list[str]:
    name = edit.after.data.loss
    unread = set(KNOBS) - {loss_named(name).knob}
    return [
        WarningNote(
            f"Ignored “{knob}”, which the loss “{name}” does not use. Choose one that does."
        )
        for knob in edit.asked
        if knob in unread
    ]


def _require_what_is_needed(edit: Edit) -> None:
    """Refuse an option that means nothing without another, and does not tell which is meant."""
    settings, asked = edit.after, edit.asked.keys()
    if settings.penalization.penalty == "none" and "penalty" not in asked and asked & {"lam", "df"}:
        raise RegvizError(
            "λ (lambda) or df was given, but no penalty. Choose one (--penalty ridge or lasso)."
        )
    is_plain = settings.features.basis == "linear" and not settings.features.model
    if is_plain and "count" in asked and "basis" not in asked:
        raise RegvizError(
            "A count was given, but no basis. Choose one (--basis spline, rbf or fourier)."
        )
    for row in map(OPTIONS.__getitem__, asked):
        if (needed := OPTIONS.get(row.option.needs)) and not settings.value(needed.field):
            raise RegvizError(
                f"“{row.name}” was given, but no {needed.label.removesuffix(' by')}. "
                f"Name their column ({needed.flag})."
            )


def requested_parameters(features: Features, named: Any, starts: Any) -> tuple[Parameter, ...]:
    """Return those of the `features`, to be fitted again, with the `named` laid over them."""
    of_curve = model_named(features.model).parameters if features.model else ()
    known = {name: Parameter(name) for name in of_curve} | {
        p.name: p for p in at_best(features.parameters)
    }
    for name, value in _numbers_by_name("parameters", named).items():
        known[name] = Parameter(name) if value is None else Parameter(name, value, "held")
    for name, value in _numbers_by_name("start", starts).items():
        if base_name(name) in map(base_name, known):
            known.setdefault(name, Parameter(name))
        if name not in known:
            advice = suggest(name, list(known)) if known else "Name it as a parameter first."
            raise RegvizError(f"There is no parameter “{name}” to start from. {advice}")
        if value is None or known[name].role == "held":
            raise RegvizError(f"A start is for a fitted parameter, and needs a value: {name}=1.5.")
        known[name] = replace(known[name], start=value)
    return tuple(known.values())


def _numbers_by_name(option: str, given: Any) -> dict[str, float | None]:
    """Read names and numbers from a dict, or from texts such as `k` and `k=2`."""
    if isinstance(given, Mapping):
        if not all(isinstance(k, str) and isinstance(v, Real | None) for k, v in given.items()):
            refuse(option, "a dict from names to numbers", given)
        return {name: None if value is None else float(value) for name, value in given.items()}
    pairs: dict[str, float | None] = {}
    for text in texts(option, () if given is None else given):
        name, equals, value = (part.strip() for part in text.partition("="))
        try:
            pairs[name] = float(value.replace("−", "-")) if equals else None
        except ValueError:
            raise RegvizError(f"The value of “{name}” must be a number, not “{value}”.") from None
    return pairs


def _with_controls(base: Settings, controls: Any) -> Settings:
    """Set the controls of generated data from a dict, or from texts of the form NAME=VALUE."""
    source = base.data.source
    if not (isinstance(source, Generator) and source.controls):
        raise RegvizError(
            f"Only generated data have controls to set, and “{source.name}” has none. "
            "Use an example such as custom."
        )
    pairs = (
        controls.items()
        if isinstance(controls, Mapping)
        else map(_split_control, texts("set", controls))
    )
    changes = {}
    for name, value in pairs:
        if name not in source.controls:
            other = f" The example “{_EXAMPLE_WITH[name]}” has it." if name in _EXAMPLE_WITH else ""
            raise RegvizError(
                f"The example “{source.name}” has no control “{name}”. "
                f"It has {listed(source.controls)}.{other}"
            )
        changes[name] = _control_value(name, value)
    if changes.get("k", 0) > (p := changes.get("p", source.p)):
        raise RegvizError(f"k cannot be more than p, which is {p}.")
    return edited(base, changes).changed(rule=base.rule, df=base.penalization.df)


def _split_control(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise RegvizError(f"A control is set as NAME=VALUE, such as n=200, not “{text}”.")
    return name.strip(), value.strip()


def _control_value(name: str, value: Any) -> Any:
    if name in ("truth", "noise_kind"):
        if not isinstance(value, str):
            refuse(name, "text", value)
        if name == "noise_kind" and value not in get_args(NoiseKind):
            raise RegvizError(f"The kind of noise is “gaussian”, “laplace” or “t”, not “{value}”.")
        return value
    try:
        number = float(value) if isinstance(value, str | Real) else None
    except ValueError:
        number = None
    if number is None or (name in _WHOLE_CONTROLS and not number.is_integer()):
        wanted = "a whole number" if name in _WHOLE_CONTROLS else "a number"
        raise RegvizError(f"{name} must be {wanted}, not “{value}”.")
    return int(number) if name in _WHOLE_CONTROLS else number


class Answer:
    """A fit, with the checks and notes that belong to having asked for it in words.

    A model that was `saved` with folds has its cross-validated error without asking again.
    """

    def __init__(
        self, asked: Request, workspace: Workspace, whole: bool = False, saved: bool = False
    ) -> None:
        self._asked, self._studies, self._saved = asked, workspace.studies, saved
        self._on_folds: tuple[str, ...] = ()
        settings = asked.settings
        penalty = PENALTIES[settings.penalization.penalty]
        if obstacle := penalty.setup.obstacle(settings):
            raise RegvizError(obstacle)
        # First for the named columns, since a wrong reading may be why they cannot be fitted.
        table, _ = workspace.source_table(settings.data.source)
        table.require_answers({settings.data.target, *settings.features.inputs})
        sample = workspace.sample(settings)
        table.require_answers(set(sample.read))
        self._table = table
        if not sample.train_count:
            raise RegvizError("A blank canvas has no rows. Draw on it in the window.")
        free = settings.penalization.unpenalized
        if free and "unpenalized" not in penalty.setup.overrules:
            require_terms(workspace.reduced(settings).design, free)
        folds, rows = settings.data.cv, sample.cases
        if asked.validate and isinstance(folds, int) and folds > rows:
            cases = counted(rows, "subject" if sample.deals_subjects else "training row")
            raise RegvizError(f"{folds:,} folds cannot be made from {cases}. Ask for fewer folds.")
        if asked.validate or settings.rule in ("min", "1se"):
            _check_leave_one_out(settings, sample)
        self.fit: FittedModel = workspace.fit(settings, whole)

    def check_letters(self) -> None:
        """Ask for the encoding, if names or levels that may be misread would go into a file."""
        self._table.require_answers(set(self.fit.sample.read), writing=True)

    @lazy
    def cv_error(self) -> float | None:
        fit = self.fit
        if not (self._asked.validate or fit.rule in ("min", "1se")):
            saved = cross_validated(fit, self._studies) if self._saved else None
            return None if saved is None else saved.error
        path = FitPath(fit)
        if obstacle := path.cv_obstacle:
            raise RegvizError(obstacle)
        values = fit.position
        if fit.rule in ("min", "1se"):
            # Unless its search had to go further, the choice has cross-validated this grid already.
            grid = path.grid(path.extent(None))
            values = grid if fit.position[0] in grid else values
        result = self._studies.finish(path.cv_study(values))
        is_here = values == fit.position[0]
        if np.any(result.unconverged & is_here):
            self._on_folds = (_UNCONVERGED_FOLD,)
            return None
        return float(result.mean[is_here][0])

    @property
    def notes(self) -> list[str]:
        return [*self._asked.notes, *all_notes(self.fit), *self._on_folds]


def _check_leave_one_out(settings: Settings, sample: Sample) -> None:
    """Refuse too many refits before solving: a penalty that selects terms has no closed form."""
    choice, data = settings.penalization, settings.data
    selects = PENALTIES[choice.penalty].selects_terms(choice) and not choice.unpenalized
    too_many = data.cv == "loo" and not data.folds and sample.train_count > MAX_FOLDS
    if selects and too_many and not sample.deals_subjects and sample.columns:
        raise RegvizError(validation.TOO_MANY_REFITS)
