"""The controls that a lesson can set, by name, and whether the reader has set them as asked."""

import math
from collections.abc import Collection
from types import NoneType
from typing import Any, Literal, TypeAlias, get_args, get_origin

import numpy as np

from regviz.base.errors import RegvizError
from regviz.data.generators import Generator
from regviz.data.table import suggest
from regviz.features.bases.catalog import BASES
from regviz.features.parameters.ready_made import MODELS
from regviz.features.spec import Features
from regviz.figures.core.scene import Look
from regviz.figures.topics import merged_plots, topic_named
from regviz.model.losses.catalog import LOSSES
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Data, Penalization, RowSet, Settings, row_set
from regviz.project.encoding import Malformed, decode, stored_fields
from regviz.project.lesson import Step, StepView
from regviz.workflow.options import OPTIONS, alternatives

_PARTS = ("data", "features", "penalization", "source")
_NOT_CONTROLS = (*_PARTS, "provenance", "name", "remarks", "withheld")
CONTROLS: dict[str, Any] = {
    name: hint
    for part in (Generator, Data, Features, Penalization, Settings, Look)
    for name, hint in stored_fields(part).items()
    if name not in _NOT_CONTROLS
}
"""The type hint of each field."""
FIELD_NAMED = {row.name: field for field, row in OPTIONS.items() if row.name != field}
"""A lesson writes an option by its name for users. These are the names that are not a field's."""

_CATALOGUES: dict[str, Collection[str]] = {
    "basis": BASES,
    "model": MODELS,
    "penalty": PENALTIES,
    "loss": LOSSES,
}
# No model is larger, and stepping down from a far larger size would take too long.
_LARGEST_SIZE = 100_000
_UNBOUNDED = ("n", "seed", "split_seed")
# A lesson of format 1 calls the assumed σ “sigma”.
_POSITIVE = ("assumed_sigma", "sigma", "step")
_KINDS: dict[Any, str] = {
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    bool: "true or false",
    tuple[str, ...]: 'a list of text, as ["a", "b"]',
    RowSet: "a list of row numbers, from 0",
    NoneType: "false for none",
}
Named: TypeAlias = tuple[tuple[str, float], ...]

# A dragged value counts once it has come this share of the way.
_MOST_OF_THE_WAY = 0.8
# A whole number that is no further than this from its goal must reach it.
_MOST_EXACT_STEPS = 50
# These change by the way, when the reader points at a plot.
_INCIDENTAL = ("selection", "zooms", "term")
_KINDS_OF_MODEL = ("target", "basis", "model", "penalty", "loss", "curves")


def value_of(view: StepView, name: str) -> Any:
    """None for a control of generated data, when the data are a table."""
    if name in Look.__dataclass_fields__:
        return getattr(view.look, name)
    if name in Generator.__dataclass_fields__:
        return getattr(view.settings.data.source, name, None)
    return view.settings.value(name)


def from_toml(name: str, written: Any, hint: Any) -> Any:
    """TOML has no None, so `false` stands for it."""
    choices = alternatives(hint)
    if written is False and NoneType in choices and bool not in choices:
        return None
    words = [word for c in choices if get_origin(c) is Literal for word in get_args(c)]
    words += _CATALOGUES.get(name, ())
    if words and isinstance(written, str) and written not in words:
        raise RegvizError(f"{name} cannot be “{written}”. {suggest(written, words)}")
    try:
        value = decode(written, hint, {RowSet: _rows})
    except (Malformed, OverflowError):
        raise RegvizError(f"{name} must be {' or '.join(map(_described, choices))}") from None
    if type(value) is int and name not in _UNBOUNDED and value > _LARGEST_SIZE:
        raise RegvizError(f"{name} cannot be as large as {value}")
    if not _is_moderate(value) or (name in _POSITIVE and type(value) is float and value <= 1e-100):
        raise RegvizError(f"{name} cannot be {written}")
    return value


def _rows(written: Any) -> RowSet:
    rows = np.unique(np.array(decode(written, tuple[int, ...], {}), np.intp))
    if (rows < 0).any():
        raise Malformed("a row has a negative number")
    return row_set(rows)


def _is_moderate(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_moderate, value))
    return not isinstance(value, float) or abs(value) < 1e100


def _described(hint: Any) -> str:
    if get_origin(hint) is Literal:
        return " or ".join(f'"{word}"' for word in get_args(hint))
    return _KINDS.get(hint, "written as it is in a project's project.json")


def _task_values(step: Step, now: StepView) -> dict[str, tuple[Any, ...]]:
    """Return each control that the task changes, with its values at the start, goal and now."""
    if (goal := step.goal) is None:
        return {}
    asked = [name for name in step.controls or CONTROLS if name in CONTROLS]
    changed = [n for n in asked if value_of(step.start, n) != value_of(goal, n)]
    changed = [name for name in changed if name not in _INCIDENTAL] or changed
    return {n: tuple(value_of(view, n) for view in (step.start, goal, now)) for n in changed}


def overshoots(step: Step, now: StepView) -> dict[str, float]:
    """Return how far each number of the task is past its goal, as a share of the way there."""
    return {
        name: (value - goal) / (goal - start)
        for name, (start, goal, value) in _task_values(step, now).items()
        if all(map(_is_number, (start, goal, value)))
    }


def is_placed_by_hand(step: Step) -> bool:
    return not _task_values(step, step.start).keys().isdisjoint(("moved", "added", "excluded"))


def is_same_model(first: StepView, second: StepView) -> bool:
    """Return whether the data and the kind of model are the same. Their numbers may differ."""
    same_kinds = all(value_of(first, name) == value_of(second, name) for name in _KINDS_OF_MODEL)
    return same_kinds and _data_name(first) == _data_name(second)


def is_done(step: Step, now: StepView) -> bool:
    """Return whether each control of the task has reached its goal, or passed it."""
    start, goal = step.start, step.goal
    if goal is None:
        return False
    reached = [_reached(name, *values) for name, values in _task_values(step, now).items()]
    if start.topic != goal.topic:
        reached.append(_is_on_page(start, goal, now))
    if _data_name(start) != _data_name(goal):
        reached.append(_data_name(now) == _data_name(goal))
    if reached:
        return all(reached)
    return set(start.plots) != set(goal.plots) == set(now.plots)


def _is_on_page(start: StepView, goal: StepView, now: StepView) -> bool:
    """Between the two halves of one topic, it is enough to show a plot of the other half."""
    if (topic := topic_named(goal.topic)) != topic_named(start.topic):
        return topic_named(now.topic) == topic
    return any(name in now.plots for name in goal.plots or merged_plots(goal.topic))


def _data_name(view: StepView) -> tuple[bool, str]:
    source = view.settings.data.source
    return isinstance(source, Generator), source.name


def _reached(name: str, start: Any, goal: Any, now: Any) -> bool:
    if now == goal:
        return True
    if _is_number(goal) and _is_number(now):
        return _far_enough(name, start, goal, now)
    if isinstance(goal, str) and isinstance(now, str):
        return _unspaced([goal]) == _unspaced([now])
    if isinstance(goal, RowSet):
        return bool(len(now) != len(start) and len(goal))
    if not (isinstance(goal, tuple) and isinstance(now, tuple) and goal):
        return False
    if all(isinstance(item, str) for item in goal):
        return _unspaced(goal) == _unspaced(now)
    if all(isinstance(item, tuple) and _is_number(item[-1]) for item in goal):
        return _distance(now, goal) <= (1 - _MOST_OF_THE_WAY) * _distance(start or (), goal)
    # What is placed by hand, such as a point or a pin, is never just where the author put it.
    return bool(now != start and len(now) >= len(goal))


def _far_enough(name: str, start: Any, goal: float, now: float) -> bool:
    """A value past the goal counts, because a drag does not stop at each value."""
    if name in ("lam", "threshold") and goal > 0 and now > 0:
        # Their sliders are logarithmic.
        ratio = math.log(now / goal)
        if start is None:
            return abs(ratio) <= math.log(2)
        whole = math.log(start / goal) if start else -math.inf
        slack = min(math.log(2), (1 - _MOST_OF_THE_WAY) * abs(whole))
        return ratio <= slack if whole > 0 else ratio >= -slack
    if not _is_number(start):
        return math.isclose(now, goal, rel_tol=1 - _MOST_OF_THE_WAY)
    exact = name == "lam" or (isinstance(goal, int) and abs(goal - start) <= _MOST_EXACT_STEPS)
    return bool((now - start) / (goal - start) >= (1 if exact else _MOST_OF_THE_WAY))


def _distance(first: Named, second: Named) -> float:
    """A name that is absent has the value 0."""
    one, other = dict(first), dict(second)
    return math.hypot(*(one.get(name, 0) - other.get(name, 0) for name in one | other))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _unspaced(texts: Any) -> set[str]:
    return {"".join(text.split()) for text in texts}
