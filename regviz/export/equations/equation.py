"""The fitted equation, at full precision and in a form that keeps it.

Terms in the inputs' own units read best, but powers of calendar years at degree 6 cancel nearly
every digit. Where they would lose too many, each block writes its centred form instead.
"""

from fractions import Fraction

import numpy as np

from regviz.base.errors import RegvizError
from regviz.export.equations.spreadsheet import Spreadsheet
from regviz.export.equations.styles import Latex, Text
from regviz.features.notation import Notation, Summand
from regviz.model.fit import FittedModel

STYLES = {"text": Text, "latex": Latex, "spreadsheet": Spreadsheet}
FORMS = tuple(STYLES)
# How many times larger than the target the summands may be: each factor of ten costs a digit.
_MOST_CANCELLATION = 1e3


def equation(fit: FittedModel, form: str) -> str:
    """Terms whose coefficient is zero are left out."""
    if form not in STYLES:
        raise RegvizError(f"An equation cannot be “{form}”. Choose {', '.join(FORMS)}.")
    if not fit.sample.train_count:
        raise RegvizError("There is no equation yet. Add some points first.")
    stepped = any(part.has_steps for part in (*fit.design.blocks, *fit.sample.derived.values()))
    style = STYLES[form](fit.sample, stepped, fit.sample.data.by if fit.design.pooled else None)
    limit = _MOST_CANCELLATION * fit.sample.span(fit.sample.target_name).reach
    summands = _in_original_units(fit, style, limit) or _centred(fit, style, limit)
    return style.finished(style.summands(summands))


def _in_original_units(fit: FittedModel, to: Notation, limit: float) -> list[Summand] | None:
    blocks = list(fit.design.split(fit.original[1:]))
    size = sum(block.cancellation(coefficients) for block, coefficients in blocks)
    if not (size <= limit and np.isfinite(fit.original).all()):
        return None
    summands: list[Summand] = [(float(fit.original[0]), ())]
    for block, coefficients in blocks:
        summands += block.summands(to, coefficients)
    return summands


def _centred(fit: FittedModel, to: Notation, limit: float) -> list[Summand]:
    """The constant is kept exact until every block has added to it."""
    stable, centre = fit.solution.stable[0], fit.problem.centre
    products = (Fraction(a) * Fraction(b) for a, b in zip(centre[:-1], stable, strict=True))
    constant = Fraction(centre[-1]) - sum(products)
    summands: list[Summand] = []
    for block, coefficients in fit.design.split(stable):
        shift, own = block.centred_summands(to, coefficients, limit)
        constant += shift
        summands += own
    return [(float(constant), ()), *summands]
