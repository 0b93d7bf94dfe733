"""Odds ratios and rate ratios, which are the exponentials of coefficients."""

from collections import Counter

import numpy as np

from regviz.analysis.estimates.inference import TAIL_NAMES, coefficient_tests, why_not_classical
from regviz.base.arrays import Floats, Mask
from regviz.features.markers import GapMarkers
from regviz.model.fits.fit import FittedModel


@np.errstate(over="ignore")
def ratio_columns(fit: FittedModel, refined: bool = True) -> dict[str, Floats]:
    """Return the ratios by their title, and then the ends of their intervals if there are any.

    Each has an entry for the intercept and for each original term, with NaN where it has no ratio.
    """
    if (link := fit.likelihood.link) is None or not (has_ratio := _has_ratio(fit)).any():
        return {}
    logs = {link.ratio: fit.original if refined else fit.original_unrefined}
    if why_not_classical(fit) is None:
        tests = coefficient_tests(fit, refined)
        logs |= {f"ratio {TAIL_NAMES[0]}": tests.low, f"ratio {TAIL_NAMES[1]}": tests.high}
    return {title: np.where(has_ratio, np.exp(values), np.nan) for title, values in logs.items()}


def ratio_meaning(fit: FittedModel) -> str:
    """Return a sentence that says what the ratios compare, or “” if there are none."""
    if (link := fit.likelihood.link) is None or not _has_ratio(fit).any():
        return ""
    return (
        f"Each {link.ratio} is for “{fit.likelihood.event}”, when its term is larger by 1 and the "
        "other terms are the same."
    )


def _has_ratio(fit: FittedModel) -> Mask:
    """A term of a curve cannot change alone, and a level with no reference has no comparison."""

    def find() -> Mask:
        design = fit.design
        inputs = [
            () if isinstance(block, GapMarkers) else design.joined.inputs_of(j)
            for j, (block, _) in enumerate(design.joined.terms)
        ]
        alone = Counter(name for names in inputs if len(names) == 1 for name in names)
        without = {name for name, count in alone.items() if count > 1} - design.categories.keys()
        if not design.pooled:
            without |= {name for name, block in design.categories.items() if not block.first}
        return np.array([False, *(without.isdisjoint(names) for names in inputs)])

    return np.asarray(fit.reduced.memo(_has_ratio, find) & ~np.append(False, fit.left_out))
