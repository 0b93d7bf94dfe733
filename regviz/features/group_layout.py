"""The terms of a design with many groups, as a few columns: each row needs only its group's own."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.features.block import Columns, Form
from regviz.features.design import Design
from regviz.features.group_values import places_among
from regviz.features.joined import NO_TERM
from regviz.features.parameters.parametric import Gradient

# With fewer terms the whole matrix is as quick.
_LEAST_TERMS = 150


@dataclass(frozen=True, eq=False)
class GroupLayout:
    """Its columns are a group's constant and its other own terms, then 1 and the shared terms.

    Row k of `own` has the positions in the design of group k's own terms, with `NO_TERM` for any
    that it lacks. `shared` has the positions of the others.
    """

    design: Design
    own: Ints
    shared: Ints
    gradient: Gradient | None = None
    """It ends the design of a curve with fitted parameters, and adds columns of both kinds."""

    @staticmethod
    def of(design: Design) -> "GroupLayout | None":
        """Return None unless the groups are so many that this saves work."""
        terms = len(design.names)
        if design.groups is None or terms < _LEAST_TERMS:
            return None
        own, last = design.groups.positions, design.blocks[-1]
        if gradient := last if isinstance(last, Gradient) else None:
            rows = {code: row for row, code in enumerate(design.groups.offsets.codes)}
            places = np.full((len(own), gradient.slots.max() + 1), NO_TERM)
            for j, code in enumerate(gradient.codes):
                if code is not None:
                    places[rows[code], gradient.slots[j]] = terms - len(gradient.codes) + j
            own = np.hstack([own, places])
        elif own.max() < terms - 1:
            return None
        layout = GroupLayout(design, own, np.setdiff1d(np.arange(terms), own), gradient)
        width = min(layout.width, 2 * own.shape[1] + 1)
        return layout if (width + 1) ** 2 <= 4 * terms and 3 * len(layout.shared) <= terms else None

    @property
    def width(self) -> int:
        return int(self.own.shape[1] + 1 + len(self.shared))

    def groups_of(self, columns: Columns) -> Ints:
        """Return each row's place among the groups, or −1 for a level that no training row has."""
        assert self.design.groups is not None
        offsets = self.design.groups.offsets
        return places_among(np.array(offsets.codes), columns[offsets.input])

    def evaluate(self, columns: Columns, rows: int) -> tuple[Ints, Floats]:
        """Return each row's group and its columns. A row of no group has 0 in the own ones."""
        groups, ones = self.groups_of(columns), np.ones((rows, 1))
        own = np.hstack([ones, self.design.group_curve.evaluate(columns, rows)])
        shared = self.design.shared_part.evaluate(columns, rows)
        if self.gradient:
            slopes = self.gradient.compact(columns).T
            slots = self.gradient.slots[[code is None for code in self.gradient.codes]]
            own, shared = np.hstack([own, slopes]), np.hstack([shared, slopes[:, slots]])
        own[groups < 0] = 0.0
        return groups, np.hstack([own, ones, shared])

    def predict(self, columns: Columns, rows: int, coefficients: Floats) -> Floats:
        """Predict from the intercept and the stable coefficients."""
        assert self.design.groups is not None
        groups, values = self.evaluate(columns, rows)
        own, count = np.append(coefficients[1:], 0.0)[self.own], self.own.shape[1]
        fitted = values[:, count:] @ coefficients[np.append(0, 1 + self.shared)]
        fitted += np.einsum("ij,ij->i", values[:, :count], own[groups])
        if len(new := np.flatnonzero(groups < 0)) and not self.design.pooled:
            terms = self.design.evaluate(
                {n: values[new] for n, values in columns.items()}, len(new)
            )
            fitted[new] = coefficients[0] + terms @ coefficients[1:]
        return np.asarray(fitted)

    def to_stable(self, form: Form) -> Floats:
        """Return the terms of a form in the stable ones, which is alike for every group."""
        places = np.concatenate([self.own.max(axis=0), [NO_TERM], self.shared])
        unit = np.zeros((len(self.design.names) + 1, self.width))
        unit[1 + places, np.arange(self.width)] = places != NO_TERM
        converted = self.design.convert_columns(unit, form, Form.STABLE)
        return np.asarray(converted[1 + places] * (places != NO_TERM)[:, None])
