"""A design with groups, as the columns that each group has for itself and those that are shared."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.features.formulas import Formula
from regviz.features.group_values import base_name, name_in_group, places_among
from regviz.features.parameters.origins import rebase
from regviz.features.parameters.parametric import Parametric, derivatives
from regviz.features.parameters.ready_made import MODELS
from regviz.features.parameters.sharing import base_names
from regviz.model.reduced_design import ReducedDesign
from regviz.solvers.nonlinear.groups import HELD, GroupProjection
from regviz.solvers.nonlinear.projection import LARGEST_TERM


class GroupColumn(NamedTuple):
    """A column is its `factor`, times its formula if it has parameters."""

    factor: Floats
    formula: Formula | None = None


class GroupedRows:
    """Some training rows in the order of their groups, `without` some terms of the design."""

    def __init__(
        self,
        reduced: ReducedDesign,
        rows: Ints,
        weights: Floats | None,
        without: Collection[int] = (),
    ) -> None:
        sample, groups = reduced.sample, reduced.design.groups
        self.reduced, self.names = reduced, base_names(reduced.features.parameters)
        self.rows, places = in_group_order(reduced, rows)
        present, self.group = np.unique(places, return_inverse=True)
        self.levels = [groups.offsets.levels[k] if groups else "" for k in present]
        self.columns = sample.values(self.rows)
        self.y = sample.target.values[self.rows]
        self.root = np.ones(len(rows)) if weights is None else np.sqrt(weights[self.rows])
        self.own, self.shared = self._split_terms(set(without))

    def _split_terms(self, without: set[int]) -> tuple[list[GroupColumn], list[GroupColumn]]:
        reduced, count = self.reduced, len(self.rows)
        design, ones = reduced.design, np.ones(count)
        places = {place.position: place for place in Parametric.of(design, self.names).places}

        def term(position: int, values: Floats, is_own: bool) -> GroupColumn:
            if (place := places.get(position)) is None:
                if not (np.abs(values) < LARGEST_TERM).all():
                    fixed = np.setdiff1d(range(len(design.names)), list(places))
                    reduced.refuse_undefined(fixed, LARGEST_TERM)
                return GroupColumn(values)
            factor = ones if is_own else place.multiplier(self.columns) * ones
            return GroupColumn(factor, rebase(place.formula, reduced.sample.span))

        own: dict[str | None, GroupColumn] = {}
        if design.groups:
            curve = design.group_curve
            values = [ones, *curve.evaluate(self.columns, count).T]
            last = design.groups.positions[-1].tolist()
            for name, position, column in zip((None, *curve.names), last, values, strict=True):
                if position >= 0 and position not in without:
                    own[name] = term(position, column, True)
        shared = [GroupColumn(ones)] if reduced.features.intercept and None not in own else []
        part = design.shared_part
        for j, column in enumerate(part.evaluate(self.columns, count).T):
            is_own = part.names[j] in own or (j in places and places[j].code is not None)
            shared += [] if is_own or j in without else [term(j, column, False)]
        return list(own.values()), shared

    def projection(self, free: tuple[str, ...]) -> GroupProjection:
        """Return the problem in the `free` parameters. The others stay at their values."""
        features, terms = self.reduced.features, [*self.own, *self.shared]
        given = {p.name: p.value for p in features.parameters}
        cells = [
            [name if name in given else name_in_group(name, level) for level in self.levels]
            for name in self.names
        ]
        positions = {name: j for j, name in enumerate(free)}
        # The caller gives every value, so the formulas need not look up those of the groups.
        formulas = {t.formula.text: replace(t.formula, groups=None) for t in terms if t.formula}
        moving = set(map(base_name, free))

        def columns(at_rows: Floats) -> list[Floats]:
            values = dict(zip(self.names, at_rows, strict=True))
            by_text = {text: f.evaluate(self.columns, values) for text, f in formulas.items()}
            with np.errstate(all="ignore"):
                parts = [t.factor * (by_text[t.formula.text] if t.formula else 1) for t in terms]
            return [part[0] if part.ndim == at_rows.ndim else part for part in parts]

        def slopes(at_rows: Floats, coefficients: Floats) -> Floats:
            values, total = dict(zip(self.names, at_rows, strict=True)), np.zeros_like(at_rows)
            by_text = {text: derivatives(f, self.columns, values) for text, f in formulas.items()}
            for (factor, formula), coefficient in zip(terms, coefficients, strict=True):
                for name, slope in by_text[formula.text].items() if formula else ():
                    total[self.names.index(name)] += coefficient * factor * slope
            return total

        return GroupProjection(
            self.group,
            self.y,
            self.root,
            columns,
            slopes,
            len(self.own),
            np.array([not (t.formula and moving & {*t.formula.parameters}) for t in terms]),
            np.array([[positions.get(name, HELD) for name in row] for row in cells]),
            np.array([[given.get(name) for name in row] for row in cells], float),
            np.array([name in given for name in self.names]),
            np.array([name in moving & {kept_positive(self.reduced)} for name in self.names]),
        )


def in_group_order(reduced: ReducedDesign, rows: Ints) -> tuple[Ints, Ints]:
    """Return the rows sorted by group, and the position of each row's group among the levels."""
    if (groups := reduced.design.groups) is None:
        return rows, np.zeros_like(rows)
    cells = reduced.sample.columns[groups.offsets.input].values[rows]
    places = places_among(np.array(groups.offsets.codes), cells)
    order = np.argsort(places, kind="stable")
    return rows[order], places[order]


def kept_positive(reduced: ReducedDesign) -> str | None:
    """Return the parameter whose sign would change which end of the curve the groups share."""
    features = reduced.features
    is_one_end = features.curves == "separate" and {"a", "b"} & {*features.share} == {"a"}
    return MODELS[features.model].mirror if features.model and is_one_end else None
