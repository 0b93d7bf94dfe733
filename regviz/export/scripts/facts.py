"""What a script needs to know of a fit, in whichever language it is then written."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.base.version import __version__
from regviz.base.words import counted
from regviz.data.dates import EPOCH_YEAR
from regviz.data.table import Column
from regviz.export.markup import one_line
from regviz.export.scripts.design import WIDTH, Language
from regviz.export.tables.cells import save_csv
from regviz.export.tables.predictions import column_rows
from regviz.features.bases.catalog import BASES
from regviz.features.indicators import Indicators
from regviz.model.fit import FittedModel
from regviz.model.penalties.parts import ScriptWriter

DATA_FILE = "regviz-data.csv"
AGREES = "The fitted values agree with regviz's, to within"
DIFFERS = "This is NOT the fit that regviz found: fitted values differ by up to"

_MOST_EMBEDDED_CELLS = 10_000
_CHECKED_ROWS = 20
_AGREEMENT = 1e-6
# Condition numbers past which coordinate descent crawls, and a direct solver loses half its digits.
_SLOW, _INEXACT = 1e3, 1e8


def needs_data_file(fit: FittedModel) -> bool:
    """Whether a script reads its rows from a file that `save_script_data` writes."""
    return fit.sample.train_count * len(_names(fit)) > _MOST_EMBEDDED_CELLS


def save_script_data(fit: FittedModel, path: Path) -> None:
    """The training rows as plain numbers, so that no reader can take them another way."""
    columns = [replace(column, kind="number") for column in training_columns(fit)]
    save_csv(column_rows([one_line(column.name) for column in columns], columns), path)


def training_columns(fit: FittedModel) -> Iterator[Column]:
    """With edits made and other rows left out. A category keeps only the levels in use."""
    sample = fit.sample
    for name in _names(fit):
        column = sample.columns.get(name) or sample.table[name]
        values, described = column.values[sample.training], sample.inputs.get(name)
        if isinstance(described, Indicators):
            codes = np.searchsorted(described.codes, values).astype(np.float64)
            yield Column(name, "category", codes, described.levels)
        else:
            yield Column(name, column.kind, values)


class Facts:
    """Positions count from 0."""

    def __init__(self, fit: FittedModel) -> None:
        if not (fit.sample.train_count and fit.design.names):
            raise RegvizError("A script needs a model with at least one term and one row.")
        self.fit, problem = fit, fit.problem
        self.embeds = not needs_data_file(fit)
        self.standardize = problem.standardize or fit.is_unique_least_squares
        self.standardize &= not fit.fitted_parameters
        self.constant: list[int] = np.flatnonzero(fit.penalty.zeroed).tolist()
        self.is_least_squares = fit.is_least_squares or not problem.target.any()
        self.free = [] if self.is_least_squares else problem.free
        rows = np.flatnonzero(fit.sample.training)
        checked = np.unique(np.linspace(0, len(rows) - 1, _CHECKED_ROWS).astype(int))
        self.checked: list[int] = checked.tolist()
        self.expected: list[float] = fit.predict_terms(fit.terms(rows[checked])).tolist()
        y = fit.sample.target_at(rows)
        self.tolerance = float(f"{_AGREEMENT * y.std() + 1e-12 * np.abs(y).max():.1g}")
        self.power = fit.likelihood.transform.power

    def solver_lines(
        self,
        write: Callable[[float, Floats, ScriptWriter], list[str] | None],
        to: Language,
        name: str,
    ) -> list[str]:
        """What the penalty has to `write` in the language of that name."""
        fit = self.fit
        if (lines := write(float(fit.position[0]), fit.before_refit, to)) is None:
            raise RegvizError(
                f"{fit.penalty.title} has no {name} script. Export the equation instead."
            )
        return lines

    def heading(self, data_file: str, language: Language, descent: str) -> str:
        """A comment. The user's own words are in it only as the language's quoted strings."""
        paragraphs = self._paragraphs(language.string(data_file), language, descent)
        text = "\n\n".join(textwrap.fill(paragraph, WIDTH - 2) for paragraph in paragraphs)
        return "\n".join(f"# {line}".rstrip() for line in text.split("\n"))

    def _paragraphs(self, data_file: str, language: Language, descent: str) -> Iterator[str]:
        fit, sample, features = self.fit, self.fit.sample, self.fit.features
        basis = BASES[features.basis].title if features.inputs else "typed"
        terms = counted(len(fit.design.names), "term")
        # Python takes a file's encoding from its first two lines, so no name may stand in them.
        yield f"{fit.penalty.title} on {terms} ({basis}). Written by regviz {__version__}."
        yield (
            f"Fitted to {counted(sample.train_count, 'training row')} of "
            f"{language.string(sample.table.name)}. "
            "The last lines compare the result with regviz's own."
        )
        if sample.condition:
            yield f"These rows passed the filter {language.string(sample.condition.text)}."
        if self.power != 1:
            yield (
                f"The target has the Box-Cox power {self.power!r}. predict gives medians, in the "
                "target's own units."
            )
        if fit.design.pooled:
            yield "Only the groups' departures are penalised. A new level gets the shared curve."
        if not self.embeds:
            yield (
                f"The rows are too many to write here. They are read from {data_file}, which "
                "regviz writes when it saves this script to a file."
            )
        if any(sample.table[name].kind == "date" for name in _names(fit)):
            yield f"Dates are in years: {EPOCH_YEAR} + (days since {EPOCH_YEAR}-01-01) / 365.2425."
        if features.raw_inputs and fit.is_unique_least_squares:
            yield "The inputs are rescaled, which leaves a least-squares curve as it is."
        if not self.is_least_squares and (caveat := fit.penalty.script_caveat(fit.position[0])):
            yield caveat
        condition = self._condition()
        if not self.is_least_squares and fit.penalty.iterative and condition > _SLOW:
            yield (
                f"These terms are nearly dependent (condition number {condition:.0e}). {descent} "
                "uses coordinate descent, which may stop short of regviz's exact answer on them."
            )
        elif condition > _INEXACT:
            yield (
                f"These terms are nearly dependent (condition number {condition:.0e}). regviz "
                "works in a better-conditioned basis, so this script may not reach its answer."
            )

    def _condition(self) -> float:
        fit, problem = self.fit, self.fit.problem
        if fit.is_unique_least_squares and fit.settings.features.raw_inputs:
            # The script does not use the raw powers that the problem holds.
            return 1.0
        rank = fit.rank - problem.exempt_rank
        if rank <= 0 or not problem.Z.size:
            return 1.0
        form = fit.penalty.ridge_form()
        s = (form.path if form else problem.ridge).s[:rank]
        ridge = np.sqrt(fit.lam * (1 - (fit.penalty.l1_share or 0.0)))
        return float(s[0] / max(np.hypot(s[-1], ridge), 1e-16 * s[0])) if s.any() else 1.0


def _names(fit: FittedModel) -> list[str]:
    data = fit.settings.data
    derived, named = fit.sample.derived, filter(None, [data.target, data.weighted_by])
    others = (x for name in named for x in (derived[name].inputs if name in derived else (name,)))
    return list(dict.fromkeys([*fit.sample.sources, *others]))
