"""The search for the parameters of one curve, or for those that every group shares."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations

import numpy as np

from regviz.base.arrays import Floats
from regviz.data.sampling import stream
from regviz.features.block import Columns
from regviz.features.parameters.parametric import Parametric
from regviz.features.parameters.scales import LikelySize
from regviz.model import streams
from regviz.model.nonlinear.clue_search import STEPS_ON_ALL_ROWS, ClueSearch
from regviz.solvers.nonlinear.breaks import best_break
from regviz.solvers.nonlinear.projection import Optimum, Projection, Searchable
from regviz.solvers.nonlinear.search import EQUAL, FINE, search

SEARCHED_ROWS = 1000
_MOST_GAPS, _POLISHED_GAPS = 1000, 8


def search_curve(
    part: Searchable,
    on_all_rows: Callable[[Floats], Searchable],
    parametric: Parametric,
    columns: Columns,
    sizes: Sequence[LikelySize],
    start: Floats,
) -> Optimum:
    """Search a `part` of the rows, and go on with all of them, which have these `columns`."""
    if parametric.break_input:
        return search_gaps(on_all_rows(start), parametric, columns)
    names, source = parametric.names, stream(streams.PARAMETERS, 1)
    by_term = [f.parameters for f in parametric.formulas]
    parts = {frozenset(part) & set(names) for part in (*by_term, *zip(names))}
    sets = [np.isin(names, list(part)) for part in sorted(parts, key=sorted)]
    best = search(part, partial(draw_points, sizes, source), sets, start, source)
    whole = on_all_rows(best.point)
    if np.isfinite(best.rss):
        best = whole.polished(best.point, FINE, STEPS_ON_ALL_ROWS)
    best = ClueSearch(whole, parametric, columns, sizes, source).improve(best, start)
    return _most_positive(whole, best) if np.isfinite(best.rss) else best


def draw_points(
    sizes: Sequence[LikelySize], source: np.random.RandomState, count: int, near: bool
) -> Floats:
    return np.column_stack([size.draw(source, count, near) for size in sizes])


def search_gaps(problem: Searchable, parametric: Parametric, columns: Columns) -> Optimum:
    """Find a break. The RSS has a kink at each value of x, and may have a minimum in each gap.

    One bent term beside a line has a closed form. Otherwise the most promising gaps are polished.
    """
    assert parametric.break_input is not None
    x = columns[parametric.break_input]
    if isinstance(problem, Projection) and len(parametric.places) == 1 and problem.spans(x**0, x):
        point = np.array([best_break(x, problem.y, problem.root, problem.Q)])
        return Optimum(float(problem.rss(point[None])[0]), point)
    knots = np.unique(x)
    places = np.sort(np.append(knots, (knots[1:] + knots[:-1]) / 2))
    step = -(-len(places) // (2 * _MOST_GAPS))
    centre = step * int(problem.rss(places[::step, None]).argmin()) if step > 1 else 0
    points = np.union1d(places[::step], places[max(centre - step, 0) : centre + step])[:, None]
    rss = problem.rss(points)
    lowest = np.argsort(rss, kind="stable")[:_POLISHED_GAPS]
    ends = [problem.polished(points[k], FINE, STEPS_ON_ALL_ROWS) for k in lowest]
    best = min(ends, key=lambda end: end.rss)
    first = Optimum(float(rss[lowest[0]]), points[lowest[0]])
    return best if best.rss < first.rss * (1 - EQUAL) else first


def _most_positive(problem: Searchable, best: Optimum) -> Optimum:
    """A width or a period fits as well with either sign. Then the positive one is given."""
    point = best.point
    for count in (1, 2):
        for chosen in combinations(np.flatnonzero(point < 0), count):
            flipped = np.where(np.isin(np.arange(len(point)), chosen), np.abs(point), point)
            if problem.rss(flipped[None])[0] <= best.rss * (1 + EQUAL) + 1e-24 * problem.total:
                point = flipped
    return Optimum(best.rss, point)
