"""Doses that are given as logarithms, which the dose–response curve cannot take as they are."""

import re

import numpy as np

from regviz.base.errors import Question
from regviz.base.notes import Remedy
from regviz.data.formula_parser import quote
from regviz.features.spec import Features
from regviz.model.rows.sample import Sample

_NAMED_LOG = re.compile(r"(?<![a-z])(log10|log2|log(?!ist|ge[dr]|in|ic)|ln(?![a-z])|lg(?![a-z]))")
_BASES = {
    np.log10: ("Base 10", "10^{}", ("log10", "lg", "log")),
    np.log: ("Base e", "exp({})", ("ln", "log")),
    np.log2: ("Base 2", "2^{}", ("log2", "log")),
}


def require_doses(sample: Sample, features: Features) -> None:
    """Ask for the doses if the input of a dose–response curve holds their logarithms.

    The `features` are as they are fitted.
    """
    if features.model != "dose-response":
        return
    # The curve's own term comes first.
    name = next(iter(sample.columns))
    if not (readings := _readings(sample, name)):
        return
    cause = "has values below 0, so it holds" if sample.span(name).low < 0 else "seems to hold"
    flags = " or ".join(f"'{x}'" for x in readings.values())
    raise Question(
        f"“{name}” {cause} logarithms, and the dose–response curve needs the doses themselves. "
        f"Choose the input (--x): {flags}.",
        *(
            Remedy(label, {"inputs": (x, *features.adjust), "parameters": ()})
            for label, x in readings.items()
        ),
    )


def _readings(sample: Sample, name: str) -> dict[str, str]:
    """Return the formulas that could give the doses, by label, with the likeliest first."""
    formula, is_negative = sample.derived.get(name), sample.span(name).low < 0
    x = f"({name})" if formula else quote(name)
    for log, (_, restored, _) in _BASES.items():
        if formula and formula.steps[-1] is log:
            is_bare = len(formula.steps) == 2
            return {"Use the doses": formula.inputs[0] if is_bare else restored.format(x)}
    spaced = re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower()
    named = None if formula else _NAMED_LOG.search(spaced)
    if not (named or is_negative):
        return {}
    word = named.group() if named else "log"
    readings = {
        label: restored.format(x) for label, restored, words in _BASES.values() if word in words
    }
    return readings if is_negative else readings | {"Not logarithms": f"1*{x}"}
