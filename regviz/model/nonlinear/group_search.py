"""The search for parameters that each group has for itself.

1. Search groups on their own rows, as if they shared nothing. Where the RSS has broad valleys,
   one group's optimum is a safe start for the others, and only a few are searched in this way.
2. From there, descend in all the parameters together.
3. With what is shared held still, try other values in every group at once. Repeat from step 2.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.data.sampling import sample_rows, stream
from regviz.features.parameters.origins import as_typed
from regviz.features.parameters.parametric import Parametric, ParametricTerm
from regviz.features.parameters.ready_made import MODELS
from regviz.features.parameters.scales import LikelySize, scales
from regviz.model import streams
from regviz.model.nonlinear.group_terms import GroupedRows
from regviz.model.nonlinear.one_curve import SEARCHED_ROWS, draw_points, search_curve
from regviz.solvers.nonlinear.groups import HELD, GroupProjection
from regviz.solvers.nonlinear.projection import Optimum, Projection
from regviz.solvers.nonlinear.search import EQUAL, FINE, FINE_STEPS, ROUGH, ROUGH_STEPS

_FEW_GROUPS, _MOST_ROUNDS, _POINTS, _SHARED_STARTS = 8, 6, 48, 4


def search_groups(
    rows: GroupedRows, free: tuple[str, ...], start: Floats, sizes: list[LikelySize]
) -> Optimum:
    """`start` is NaN where it is not given. `sizes` are those of `rows.names`."""
    problem = rows.projection(free)
    draw = partial(draw_points, sizes, stream(streams.PARAMETERS, 2))
    is_free, given = problem.index != HELD, problem.table(start)
    chosen = _groups_to_search(rows, sizes)
    alone = np.full_like(given, np.nan)
    for k in chosen.tolist():
        alone[:, k] = _search_alone(rows, k, is_free[:, k], given[:, k])
    optima = alone[:, ~np.isnan(alone).any(axis=0)].T
    optima = np.vstack([np.median(optima, 0), optima]) if len(optima) else draw(9, True)
    alone = np.where(np.isnan(alone), optima[0][:, None], alone)

    def starts() -> Iterator[Floats]:
        for values in optima[: 1 + _SHARED_STARTS * problem.is_shared.any(), :, None]:
            yield np.where(problem.is_shared[:, None], values, alone)
        if problem.is_coupled:
            yield np.broadcast_to(optima[0][:, None], alone.shape)

    table = _best(problem, [np.where(is_free, table, given) for table in starts()])
    is_searched = len(chosen) == len(rows.levels) and not problem.is_coupled
    for _ in range(0 if is_searched else _MOST_ROUNDS):
        before = problem.solve(table).rss.sum()
        drawn = [optima[:_POINTS], *(draw(_POINTS, near) for near in (True, False))]
        table = _move_shared(problem, _move_own(problem, table, drawn), drawn)
        is_settled = len(sizes) == 1 and not problem.is_coupled
        if is_settled or not problem.solve(table).rss.sum() < before * (1 - ROUGH):
            break
    table = _most_positive(problem, table)
    return problem.polished(problem.point(table, start), FINE, FINE_STEPS)


def _groups_to_search(rows: GroupedRows, sizes: list[LikelySize]) -> Ints:
    """Return those with rows to spare, or only the largest if its optimum is a safe start."""
    counts, terms = np.bincount(rows.group), [*rows.own, *rows.shared]
    largest = np.argsort(-counts, kind="stable")[: (counts > len(rows.own) + len(sizes)).sum()]
    model = MODELS.get(rows.reduced.features.model or "")
    is_broad = model and model.is_broad and len(sizes) == len(model.parameters)
    is_plain = len(sizes) == 1 and not sizes[0].cycle and sizes[0].places is None
    has_kinks = any(term.formula and term.formula.has_kinks for term in terms)
    is_safe = (is_broad or is_plain) and not has_kinks
    return largest[:1] if is_safe and len(counts) > _FEW_GROUPS else largest


def _search_alone(rows: GroupedRows, k: int, is_free: Mask, given: Floats) -> Floats:
    """Return the best values for one group that shares nothing, or NaN if there are none."""
    names = tuple(name for name, free in zip(rows.names, is_free, strict=True) if free)
    if not names:
        return given
    held = {name: value for name, value in zip(rows.names, given, strict=True) if name not in names}
    terms = [*rows.own, *rows.shared]
    formulas = {t.formula.text: t.formula.with_values(held) for t in terms if t.formula}
    parametric = Parametric(names, tuple(ParametricTerm(0, f) for f in formulas.values()))
    whole = np.arange(*np.searchsorted(rows.group, [k, k + 1]))

    def pose(at: Ints) -> tuple[Projection, dict[str, Floats]]:
        columns = {name: values[at] for name, values in rows.columns.items()}
        fixed = np.array([t.factor[at] for t in terms if not t.formula]).reshape(-1, len(at)).T
        functions = (partial(f, columns) for f in (parametric.terms, parametric.gradient))
        return Projection(fixed, rows.y[at], rows.root[at], *functions), columns

    problem, columns = pose(whole)
    distinct = {name: len(np.unique(values)) for name, values in columns.items()}
    typed = [replace(as_typed(f), groups=None) for f in formulas.values()]
    part = pose(whole[sample_rows(len(whole), SEARCHED_ROWS)])[0]
    sizes = scales(typed, names, columns, distinct)
    best = search_curve(part, lambda _: problem, parametric, columns, sizes, given[is_free])
    values = given.copy()
    values[is_free] = best.point if np.isfinite(best.rss) else np.nan
    return values


def _best(problem: GroupProjection, tables: list[Floats]) -> Floats:
    ends = [problem.descend(table, ROUGH, ROUGH_STEPS) for table in tables]
    return min(ends, key=lambda end: end[1].rss.sum())[0]


def _move_own(problem: GroupProjection, table: Floats, drawn: list[Floats]) -> Floats:
    """Let each group descend from the best of each set of points, and keep what gains."""
    shared = problem.solve(table).coefficients[problem.own :, 0]
    is_own = (problem.index != HELD) & ~problem.is_shared[:, None]
    table, fit = problem.descend(table, EQUAL, ROUGH_STEPS, shared)
    least = fit.rss
    for points in drawn:
        tables = np.where(is_own, points[:, :, None], table)
        best = problem.rss_by_group(tables, shared).argmin(axis=0)
        start = np.take_along_axis(tables, best[None, None], axis=0)[0]
        other, fit = problem.descend(start, ROUGH, ROUGH_STEPS, shared)
        gains = fit.rss * (1 + EQUAL) + 1e-24 * problem.total < least
        table, least = np.where(gains, other, table), np.where(gains, fit.rss, least)
    return table


def _move_shared(problem: GroupProjection, table: Floats, drawn: list[Floats]) -> Floats:
    """Descend in everything, from here and from the best other values of the shared parameters."""
    is_moved, starts = (problem.index != HELD) & problem.is_shared[:, None], [table]
    if is_moved.any():
        tables = np.where(is_moved, np.vstack(drawn)[:, :, None], table)
        starts.append(tables[problem.rss_by_group(tables).sum(axis=1).argmin()])
    return _best(problem, starts) if problem.is_coupled else table


def _most_positive(problem: GroupProjection, table: Floats) -> Floats:
    """A width or a period fits as well with either sign. Then the positive one is given."""
    is_free = problem.index != HELD
    for count in (1, 2):
        for chosen in combinations(np.flatnonzero(((table < 0) & is_free).any(axis=1)), count):
            is_chosen, fit = np.isin(np.arange(len(table)), chosen), problem.solve(table)
            flipped = np.where(is_chosen[:, None] & is_free, np.abs(table), table)
            limits = fit.rss * (1 + EQUAL) + 1e-24 * problem.total
            if problem.solve(flipped).rss.sum() <= limits.sum():
                table = flipped
            elif not problem.is_shared[is_chosen].any():
                rss = problem.solve(flipped, fit.coefficients[problem.own :, 0]).rss
                table = np.where(rss <= limits, flipped, table)
    return table
