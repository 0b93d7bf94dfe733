"""Whether the reader has done the task of a step."""

import math
from typing import Any, TypeAlias

from regviz.data.generators import Generator
from regviz.figures.topics import merged_plots, topic_named
from regviz.lessons.controls import CONTROLS, value_of
from regviz.model.settings import RowSet
from regviz.project.lesson import Step, StepView

Named: TypeAlias = tuple[tuple[str, float], ...]

# A dragged value counts once it has come this share of the way.
_MOST_OF_THE_WAY = 0.8
# A whole number that is no further than this from its goal must reach it.
_MOST_EXACT_STEPS = 50
# These change by the way, when the reader points at a plot.
_INCIDENTAL = ("selection", "zooms", "term")


def is_done(step: Step, now: StepView) -> bool:
    start, goal = step.start, step.goal
    if goal is None:
        return False
    asked = [name for name in CONTROLS if name in (step.controls or CONTROLS)]
    changed = [n for n in asked if value_of(start, n) != value_of(goal, n)]
    changed = [name for name in changed if name not in _INCIDENTAL] or changed
    reached = [_reached(n, *(value_of(view, n) for view in (start, goal, now))) for n in changed]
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
    if name == "lam" and goal > 0 and now > 0:
        # Its slider is logarithmic.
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
