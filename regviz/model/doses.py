"""Doses that are given as logarithms, which the dose–response curve cannot take as they are."""

import re

import numpy as np

from regviz.base.errors import Question
from regviz.base.notes import Remedy
from regviz.data.formula_parser import quote
from regviz.features.formulas import Formula
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.sample import Sample

_LOG = re.compile(r"(?<![a-z])(?:log(?!ist|ged|ger|in|ic)|(?:ln|lg)(?![a-z])|ln(?=conc|dose))")
_RESTORED = {np.log10: "10^{}", np.log: "exp({})", np.log2: "2^{}"}
_BASES = {np.log10: "Logs to base 10", np.log: "Natural logs", np.log2: "Logs to base 2"}


def require_doses(reduced: ReducedDesign) -> None:
    """Ask for the base if the doses are logarithms. The Hill slope depends on it."""
    features, sample = reduced.features, reduced.sample
    if features.model != "dose-response":
        return
    curve = reduced.design.blocks[0]
    assert isinstance(curve, Formula)
    (name,) = curve.inputs
    if not (readings := dose_readings(sample, name)):
        return
    is_negative = sample.span(name).low < 0
    cause = "has values below 0, so it holds" if is_negative else "seems by its name to hold"
    options = "; ".join(f"--x '{x}' ({label.lower()})" for label, x in readings.items())
    choices = (
        Remedy(f"{label}: {x}", {"inputs": (x, *features.adjust), "parameters": ()})
        for label, x in readings.items()
    )
    raise Question(
        f"“{name}” {cause} logarithms. The dose–response curve needs the doses themselves, and its "
        f"Hill slope depends on the base. Choose the input: {options}.",
        *choices,
    )


def dose_readings(sample: Sample, name: str) -> dict[str, str]:
    """Return the formulas that could give the doses, by label, or none if the input holds doses."""
    formula, is_negative = sample.derived.get(name), sample.span(name).low < 0
    x = f"({name})" if formula else quote(name)
    if formula and (last := formula.steps[-1]) in _RESTORED:
        assert isinstance(last, np.ufunc)
        is_column = len(formula.steps) == 2
        return {"The doses": formula.inputs[0] if is_column else _RESTORED[last].format(x)}
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    if not (is_negative or (not formula and _LOG.search(words))):
        return {}
    readings = {label: _RESTORED[log].format(x) for log, label in _BASES.items()}
    return readings if is_negative else readings | {"Not logs": f"1*{x}"}
