"""Finding the best values of a design's named parameters, by least squares."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.errors import RegvizError
from regviz.base.limits import require_memory
from regviz.base.words import listed
from regviz.data.sampling import sample_rows, stream
from regviz.features.group_values import base_name, level_in
from regviz.features.parameters.origins import as_typed, rebase
from regviz.features.parameters.parametric import Gradient, Parametric
from regviz.features.parameters.scales import LikelySize, scales
from regviz.features.parameters.sharing import base_names
from regviz.features.spec import Features, Parameter
from regviz.model import streams
from regviz.model.nonlinear.clue_search import STEPS_ON_ALL_ROWS
from regviz.model.nonlinear.doses import require_doses
from regviz.model.nonlinear.group_search import search_groups
from regviz.model.nonlinear.group_terms import GroupedRows, in_group_order, kept_positive
from regviz.model.nonlinear.one_curve import SEARCHED_ROWS, search_curve, search_gaps
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.counts import assign_folds
from regviz.model.rows.sample import Sample
from regviz.solvers.nonlinear.projection import Optimum, Projection, Searchable
from regviz.solvers.nonlinear.search import EQUAL, FINE, FINE_STEPS

_WORKING_COPIES = 6
_MANY_GROUPS = 30
_SHORT_STEP = 1e-6


def fitted_names(features: Features) -> tuple[str, ...]:
    return tuple(p.name for p in features.parameters if p.role == "fitted")


def values_of(features: Features, names: Collection[str]) -> Floats:
    """NaN for one that has no value yet."""
    known = {p.name: np.nan if p.value is None else p.value for p in features.parameters}
    return np.array([known[name] for name in names])


def with_values(features: Features, names: Collection[str], point: Floats) -> Features:
    values = dict(zip(names, point.tolist(), strict=True))
    parameters = (replace(p, value=values.get(p.name, p.value)) for p in features.parameters)
    return replace(features, parameters=tuple(parameters))


def searched_rows(sample: Sample) -> Ints:
    """Return the training rows, or some of them at random: evenly spaced ones could miss a wave.

    The ends of each input are among them, because a term is most often undefined there. Many small
    groups are drawn whole, since a group's own terms would use up a few of its rows.
    """
    rows = np.flatnonzero(sample.training)
    if len(rows) <= SEARCHED_ROWS:
        return rows

    def choose() -> Ints:
        source, column = stream(streams.PARAMETERS), sample.group_column
        ends = [(x.argmin(), x.argmax()) for x in sample.values(rows).values()]
        drawn = source.randint(0, len(rows), SEARCHED_ROWS)
        if column and (groups := sample.group_levels) and len(groups.codes) > _MANY_GROUPS:
            codes = source.permutation(groups.codes)[:_MANY_GROUPS]
            drawn = np.flatnonzero(np.isin(column.values[rows], codes))
            drawn = drawn[sample_rows(len(drawn), SEARCHED_ROWS)]
        return rows[np.union1d(drawn, np.array(ends, int))]

    return sample.untransformed.memo(searched_rows, choose)


def has_group_parameters(features: Features) -> bool:
    return any(level_in(p.name) is not None for p in features.parameters)


def _is_solved_by_group(reduced: ReducedDesign) -> bool:
    if (groups := reduced.design.groups) is None:
        return False
    is_many = len(groups.offsets.codes) > _MANY_GROUPS
    return is_many or has_group_parameters(reduced.features) or bool(kept_positive(reduced))


def projection(
    reduced: ReducedDesign,
    names: tuple[str, ...],
    rows: Ints,
    weights: Floats | None,
    without: Collection[int] = (),
) -> Searchable:
    """The problem in these parameters, `without` some terms. `weights` are for the whole table."""
    if _is_solved_by_group(reduced):
        return GroupedRows(reduced, rows, weights, without).projection(names)
    design, sample = reduced.design, reduced.sample
    require_memory(
        8.0 * _WORKING_COPIES * len(rows) * (len(design.names) + len(names)),
        f"Fitting parameters to {len(rows):,} rows",
        "Use fewer rows or terms, or hold the parameters.",
    )
    parametric, columns = Parametric.of(design, names), sample.values(rows)
    fixed = np.delete(reduced.terms(rows), [*parametric.positions, *without], axis=1)
    if not np.isfinite(fixed).all():
        reduced.refuse_undefined(
            among=np.delete(np.arange(len(design.names)), parametric.positions)
        )
    if reduced.features.intercept:
        fixed = np.column_stack([np.ones(len(rows)), fixed - fixed[:1]])
    rebased = {formula.text: rebase(formula, sample.span) for formula in parametric.formulas}
    places = tuple(
        place._replace(formula=rebased[place.formula.text])
        for place in parametric.places
        if place.position not in without
    )
    parametric = replace(parametric, places=places)
    root = np.ones(len(rows)) if weights is None else np.sqrt(weights[rows])
    terms, gradient = (partial(f, columns) for f in (parametric.terms, parametric.gradient))
    return Projection(fixed, sample.target.values[rows], root, terms, gradient)


def scales_of(reduced: ReducedDesign, names: tuple[str, ...]) -> list[LikelySize]:
    sample, parametric = reduced.sample, Parametric.of(reduced.design, names)
    formulas, bases = [as_typed(formula) for formula in parametric.formulas], parametric.bases

    def find() -> list[LikelySize]:
        rows = searched_rows(sample)
        columns, share = sample.values(rows), sample.train_count / len(rows)
        distinct = {name: len(np.unique(values)) for name, values in columns.items()}
        # An input whose values seldom repeat in a sample has many more of them in the whole.
        counts = {n: int(k * share) if 2 * k > len(rows) else k for n, k in distinct.items()}
        return scales(formulas, bases, columns, counts)

    sizes = sample.untransformed.memo((scales_of, bases, *(f.text for f in formulas)), find)
    return [sizes[bases.index(base_name(name))] for name in names]


def optimum(reduced: ReducedDesign) -> Features:
    """The design's features with each fitted parameter at its best."""
    sample, features = reduced.sample, reduced.features
    names = fitted_names(features)
    point = values_of(features, names)
    if not sample.train_count:
        return with_values(features, names, np.where(np.isnan(point), 1.0, point))
    require_doses(sample, features)
    best = None if np.isnan(point).any() else _nearest(reduced, names, point)
    best = best or _searched(reduced, names)
    if np.isinf(best.rss):
        parametric = Parametric.of(reduced.design, names)
        names, terms = parametric.bases, [formula.text for formula in parametric.formulas]
        raise RegvizError(
            f"No values of {listed(names)} were found for which {listed(terms)} can be computed on "
            "every row. Check the formula, leave out the rows that it cannot take, or give a "
            "starting value."
        )
    return with_values(features, names, best.point)


def _nearest(reduced: ReducedDesign, names: tuple[str, ...], point: Floats) -> Optimum | None:
    """Return the optimum nearest to a point, or None if a term is undefined at that point."""
    rows = np.flatnonzero(reduced.sample.training)
    whole = projection(reduced, names, rows, reduced.sample.weights.values)
    if np.isinf(before := float(whole.rss(point[None])[0])):
        return None
    steps = FINE_STEPS if len(rows) <= SEARCHED_ROWS else STEPS_ON_ALL_ROWS
    best = _refit(reduced, names, rows, reduced.sample.weights.values, steps)
    # An optimum that is polished again must stay the very same.
    return best if best.rss < before * (1 - EQUAL) else Optimum(before, point)


def is_at_kink(reduced: ReducedDesign) -> bool:
    """Return whether the parameters are breaks, and no short step to either side lowers the RSS."""
    sample, names = reduced.sample, fitted_names(reduced.features)
    if not (x := Parametric.of(reduced.design, names).break_input):
        return False
    rows = GroupedRows(reduced, np.flatnonzero(sample.training), sample.weights.values)
    problem, point = rows.projection(names), values_of(reduced.features, names)
    shared = problem.solve(problem.table(point)).coefficients[problem.own :, 0]
    steps = _SHORT_STEP * sample.span(x).length * np.array([[0], [-1], [1]])
    rss = problem.rss_by_group(problem.table(point + steps), shared)
    rss = rss if has_group_parameters(reduced.features) else rss.sum(axis=1)
    return bool((rss[1:] >= rss[0] - EQUAL * rss[0].sum()).all())


def _refit(
    reduced: ReducedDesign, names: tuple[str, ...], rows: Ints, weights: Floats | None, steps: int
) -> Optimum:
    """Go on from the present values. A break is searched for afresh, since a kink stops descent."""
    parametric, point = Parametric.of(reduced.design, names), values_of(reduced.features, names)
    if not parametric.break_input:
        return projection(reduced, names, rows, weights).polished(point, FINE, steps)
    if parametric.bases != names:
        sizes = scales_of(reduced, base_names(reduced.features.parameters))
        return search_groups(GroupedRows(reduced, rows, weights), names, point, sizes)
    problem = projection(reduced, names, rows, weights)
    return search_gaps(problem, parametric, reduced.sample.values(rows))


def _searched(reduced: ReducedDesign, names: tuple[str, ...]) -> Optimum:
    sample, features = reduced.sample, reduced.features
    parametric, weights = Parametric.of(reduced.design, names), sample.weights.values
    given = {p.name: p.value if p.start is None else p.start for p in features.parameters}
    start, rows = np.array([given[name] for name in names], float), np.flatnonzero(sample.training)
    if parametric.bases != names:
        sizes = scales_of(reduced, base_names(features.parameters))
        return search_groups(GroupedRows(reduced, rows, weights), names, start, sizes)
    rows = in_group_order(reduced, rows)[0] if _is_solved_by_group(reduced) else rows

    def on_all_rows(point: Floats) -> Searchable:
        # The values that were found decide from which end an exponential is measured.
        at_point = ReducedDesign(sample, with_values(features, names, point))
        return projection(at_point, names, rows, weights)

    part = projection(reduced, names, searched_rows(sample), weights)
    sizes = scales_of(reduced, names)
    return search_curve(part, on_all_rows, parametric, sample.values(rows), sizes, start)


def refit(reduced: ReducedDesign, weights: Floats) -> Features:
    """Return the features that are best under other weights, given for every row of the table."""
    names = fitted_names(reduced.features)
    best = _refit(reduced, names, np.flatnonzero(weights), weights, STEPS_ON_ALL_ROWS)
    return with_values(reduced.features, names, best.point)


def with_gradient(reduced: ReducedDesign, stable: Floats) -> ReducedDesign:
    """Add a term for each fitted parameter: the derivative by it, at these coefficients."""
    features = reduced.features
    parametric = Parametric.of(reduced.design, fitted_names(features))
    values = {p.name: p.value or 0.0 for p in features.parameters}
    larger = reduced.extended(Gradient(parametric, values, stable, reduced.sample.span))
    larger.features = replace(features, parameters=())
    return larger


def fold_weights(sample: Sample) -> Iterator[tuple[Floats, Floats]]:
    if sample.deals_copies:
        yield from assign_folds(sample)
        return
    weights = np.where(sample.training, sample.weights.dense(), 0.0)
    for fold in range(sample.looks_forward, sample.looks_forward + sample.fold_count):
        kept = sample.roles < fold if sample.looks_forward else sample.roles != fold
        yield weights * kept, weights * (sample.roles == fold)


def at_best(parameters: tuple[Parameter, ...]) -> Iterator[Parameter]:
    """Those that are not held are to be searched for, with their present values as a start."""
    for p in parameters:
        start = p.start if p.value is None else p.value
        yield p if p.role == "held" else Parameter(p.name, start=start)
