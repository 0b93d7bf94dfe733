"""What a step of a lesson needs on the screen: its controls, and the path of its Show me."""

import re
from typing import Any

from regviz.analysis.selection.curves import studied_knob
from regviz.lessons.controls import CONTROLS, value_of
from regviz.model.losses.catalog import LOSSES
from regviz.model.penalties.catalog import PENALTIES
from regviz.project.lesson import Step, StepView

_NAMED_IN_TEXT = {"degree": r"\bdegree\b", "lam": r"λ|\\lambda", "threshold": r"δ|\\delta"}
_GUARD = re.compile(r"(terms|rank|optimal) = \d+|rss > 0")
# A value between two of these would be another sample or another scheme, and not a part of the way.
_NOT_GRADUAL = ("seed", "split_seed", "cv", "term", "group")
_LOGARITHMIC = ("lam", "threshold", "n", "p")
# On a logarithmic slider, 0 stands this many times below the other end of the way.
_RATIO_TO_ZERO = 1000


def words_of(step: Step) -> str:
    """Return all that the step says and claims, but for claims that only guard its model."""
    asked = step.question.text if step.question else ""
    claims = (claim for claim in step.claims if not _GUARD.fullmatch(claim))
    return "\n".join([step.text, asked, step.task, step.result, *claims])


def controls_of(step: Step) -> list[str]:
    """Return the controls that the task changes, and then the sliders that the text names."""
    start, goal = step.start, step.goal or step.start
    asked = step.controls or CONTROLS
    names = [n for n in asked if value_of(start, n) != value_of(goal, n)]
    if "rule" in step.controls or goal.settings.rule:
        names.append(studied_knob(goal.settings) or "")
    if "penalty" in names:
        names.append(PENALTIES[goal.settings.penalization.penalty].knob or "")
    if "loss" in names:
        names.append(LOSSES[goal.settings.data.loss].knob or "")
    said = f"{step.text}\n{step.task}"
    names += [name for name, pattern in _NAMED_IN_TEXT.items() if re.search(pattern, said)]
    return [name for name in dict.fromkeys(names) if name]


def values_between(start: StepView, goal: StepView, share: float) -> dict[str, Any]:
    """Return each control that can move gradually, at this share of its way to the goal."""
    values: dict[str, Any] = {}
    for name in CONTROLS:
        first, last = value_of(start, name), value_of(goal, name)
        if first == last or name in _NOT_GRADUAL:
            continue
        if {type(first), type(last)} <= {int, float}:
            value = _between(first, last, share, name in _LOGARITHMIC)
            values[name] = round(value) if type(first) is type(last) is int else value
        elif name == "guess" and last:
            known = dict(first or ())
            values[name] = tuple((x, _between(known.get(x, 0), to, share)) for x, to in last)
    return values


def _between(first: float, last: float, share: float, is_logarithmic: bool = False) -> float:
    if is_logarithmic and min(first, last) >= 0 and share > 0:
        first, last = (end or max(first, last) / _RATIO_TO_ZERO for end in (first, last))
        return float(f"{first ** (1 - share) * last**share:.3g}")
    return first + share * (last - first)
