"""Claims such as `test < start.test / 2`, and live numbers such as {{test}}.

Both are formulas in the measures. They are parsed against a whitelist and never executed.
"""

import math
import operator
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from regviz.base.errors import RegvizError
from regviz.base.tasks import checkpoint
from regviz.base.words import format_number
from regviz.data import formula_parser
from regviz.data.table import suggest
from regviz.lessons.measures import NAMES
from regviz.project.lesson import Step

Lookup: TypeAlias = Callable[[str], float]
"""It gives the value of a measure, such as `test` or `start.test`."""

_NAMES = dict.fromkeys(of + name for of in ("", "start.", "goal.", "pin.") for name in NAMES)
_RELATIONS: dict[str, Callable[[float, float], bool]] = {
    **dict.fromkeys(("<=", "≤"), operator.le),
    **dict.fromkeys((">=", "≥"), operator.ge),
    **{"<": operator.lt, ">": operator.gt, "=": math.isclose},
}
_RELATION = re.compile(f"({'|'.join(_RELATIONS)})")
# After a letter, ^, _ or }, the braces belong to TeX.
_LIVE_NUMBER = re.compile(r"(?<![\w^}])\{\{([^{}:]+)(?::([1-9]))?\}\}")


class _Parser(formula_parser.Parser):
    def _not_found(self, name: str) -> str:
        return f"there is no measure called “{name}”. {suggest(name, list(_NAMES))}"


@lru_cache(256)
def _parse(formula: str) -> tuple[formula_parser.Step, ...]:
    return _Parser(formula.strip(), _NAMES, "formula").parse()


def evaluate(formula: str, lookup: Lookup) -> float:
    """Return NaN if the formula has a mistake, as that of a stored lesson may."""
    checkpoint()
    try:
        steps = _parse(formula)
    except RegvizError:
        return math.nan
    values = {name: np.array([lookup(name)]) for name in steps if isinstance(name, str)}
    return float(formula_parser.evaluate(steps, values)[0, 0])


def holds(claim: str, lookup: Lookup) -> bool:
    """Return whether a comparison, or a chain of them, is true. One with a NaN is false."""
    parts = _RELATION.split(claim)
    values = [evaluate(side, lookup) for side in parts[::2]]
    pairs = zip(parts[1::2], values, values[1:], strict=False)
    return len(values) > 1 and all(_RELATIONS[sign](left, right) for sign, left, right in pairs)


def fill(text: str, lookup: Lookup | None) -> str:
    """Write each live number as the window does. With no `lookup`, each becomes “…”."""

    def write(match: re.Match[str]) -> str:
        try:
            _parse(match[1])
        except RegvizError:
            return match[0]
        return format_number(evaluate(match[1], lookup), int(match[2] or 3)) if lookup else "…"

    return _LIVE_NUMBER.sub(write, text)


def has_live_numbers(text: str) -> bool:
    return fill(text, None) != text


def names_in(step: Step) -> set[str]:
    """Return the measures that the step names. A bare name in its question is fixed too."""
    names = set[str]()
    for formula, default in _formulas(step):
        checkpoint()
        with suppress(RegvizError):
            used = (name for name in _parse(formula) if isinstance(name, str))
            names.update(qualify(name, default) for name in used)
    return names


def qualify(name: str, default: str) -> str:
    """Put `default`, such as "goal.", before a name that is not of the start or the goal."""
    return name if name.startswith(("start.", "goal.")) else default + name


def _formulas(step: Step) -> Iterator[tuple[str, str]]:
    """Yield each formula, with the view that its bare names are of. That is "" for the screen."""
    for claim in (*step.claims, *step.hint_claims):
        yield from ((side, "") for side in _RELATION.split(claim)[::2])
    texts = [(text, "") for text in (step.text, step.task, step.result, step.hint)]
    if question := step.question:
        yield question.answer, "goal."
        texts += [(text, "start.") for text in (question.text, *question.choices)]
        texts.append((question.explanation, "goal."))
    for text, default in texts:
        yield from ((match[1], default) for match in _LIVE_NUMBER.finditer(text))


def find_mistake(step: Step) -> str:
    """Return the first mistake in the claims, live numbers and question of a step, or ""."""
    for claim in (*step.claims, *step.hint_claims):
        if not _RELATION.search(claim):
            return f"The claim “{claim}” compares nothing. Use <, ≤, =, ≥ or >."
    if question := step.question:
        numbers = [str(number) for number in range(1, len(question.choices) + 1)]
        if not (question.text.strip() and question.answer.strip()):
            return "A question needs a text and an answer."
        if len(numbers) == 1:
            return "A question needs at least two choices, or none if it asks for a number."
        if numbers and question.answer.strip() not in numbers:
            return f"The answer must be the number of a choice, from 1 to {len(numbers)}."
        if not question.tolerance >= 0:
            return "The tolerance cannot be negative."
    try:
        for formula, _ in _formulas(step):
            _parse(formula)
    except RegvizError as error:
        return str(error)
    return ""
