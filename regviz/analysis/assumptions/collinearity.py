"""Variance inflation factors, and the warning that inputs repeat each other."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regviz.analysis.estimates.f_tests import has_tests, leaving_out
from regviz.analysis.estimates.inference import why_not_classical
from regviz.base.arrays import Floats
from regviz.base.notes import Remedy, WarningNote
from regviz.base.words import listed
from regviz.features.block import Form
from regviz.features.conversion import Conversion
from regviz.model.fits.fit import FittedModel
from regviz.solvers.decompositions import column_norms
from regviz.solvers.least_squares import LeastSquares

VIF_MEANING = "VIF is the factor by which the other terms raise the variance of a coefficient."
_INFLATED, _UNCLEAR_P = 10.0, 0.05
_MOST_TESTED = 8


def variance_inflation(fit: FittedModel) -> Floats | None:
    """Return 1/(1 − R²) of each original term on the others, unless those are dependent.

    R² is weighted as the fit is, and is about 0 with no intercept. Many groups give None too.
    """
    problem, design = (fit if fit.fitted_parameters else fit.linearized).problem, fit.design
    count = len(design.names)
    if fit.reduced.layout or count > fit.sample.train_count or fit.rank < count:
        return None

    def compute() -> Floats:
        terms, root = problem.stable_terms, np.pad(problem.least_squares.root, ((1, 0), (0, 0)))
        if to_stable := design.joined.conversion(Form.ORIGINAL, Form.STABLE):
            swapped = replace(to_stable, rows=to_stable.columns, columns=to_stable.rows)
            transposed = Conversion.added(swapped.size, [swapped])
            terms = transposed.times(np.pad(terms.T, ((1, 0), (0, 0))))[1:].T
            root = design.convert_columns(root, Form.STABLE, Form.ORIGINAL)
        with np.errstate(over="ignore", invalid="ignore"):
            return np.square(column_norms(terms) * column_norms(root[1:].T))

    return problem.memo(variance_inflation, compute)


def collinearity_notes(fit: FittedModel) -> Iterator[str]:
    """Warn only where the repeating has left the effects of at least two inputs unclear."""
    if len(fit.sample.columns) < 2 or fit.parameters or fit.reduced.layout or not has_tests(fit):
        return
    inflation = _of_inputs(fit.linearized)
    # Even unrelated inputs explain some of each other, if they are nearly as many as the rows.
    by_chance = fit.sample.train_count / max(fit.sample.train_count - len(inflation), 1)
    names = [name for name, factor in inflation.items() if factor > _INFLATED * by_chance]
    names.sort(key=inflation.__getitem__, reverse=True)
    tests = {name: leaving_out(fit, fit.design.terms_using(name)) for name in names[:_MOST_TESTED]}
    unclear = [name for name, test in tests.items() if test and test.p > _UNCLEAR_P]
    if len(unclear) > 1:
        yield WarningNote(
            f"{listed(names)} repeat each other or other inputs, so the fit cannot tell their "
            f"effects apart: standard errors are up to {inflation[unclear[0]] ** 0.5:,.0f} times "
            "as large as for unrelated inputs. Leave some out, or use ridge (--penalty ridge).",
            Remedy("Use ridge", {"penalty": "ridge", "lam": None}),
        )


def _of_inputs(fit: FittedModel) -> dict[str, float]:
    """Return the factors among the first terms of the numeric columns, without powers or levels."""
    sample, design, firsts = fit.sample, fit.design, dict[frozenset[str], tuple[str, int]]()
    for name, column in sample.columns.items():
        made_of = frozenset(sample.derived[name].inputs if name in sample.derived else [name])
        alone = (j for j in design.terms_using(name) if len(design.joined.inputs_of(j)) == 1)
        if column.kind != "category" and (first := next(alone, None)) is not None:
            firsts.setdefault(made_of, (name, first))
    if len(firsts) < 2 or not fit.has_intercept:
        return {}
    names, positions = map(list, zip(*firsts.values(), strict=True))
    terms = fit.problem.stable_terms[:, positions]
    if len(positions) == len(fit.design.names):
        root = fit.problem.least_squares.root[positions]
    else:
        root = LeastSquares(terms).root
    factors = np.square(column_norms(terms) * column_norms(root.T))
    return dict(zip(names, factors.tolist(), strict=True))


def shown_inflation(fit: FittedModel) -> Floats | None:
    """Tables list the factors beside standard errors, if there are several inputs."""
    has_several = len(fit.sample.columns.keys() - {fit.sample.data.by}) > 1
    return variance_inflation(fit) if has_several and not why_not_classical(fit) else None
