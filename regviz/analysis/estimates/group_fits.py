"""Each group's own coefficients, as sums of the shared ones and the group's departures."""

from typing import NamedTuple

import numpy as np

from regviz.analysis.estimates.contrasts import LevelValues, with_errors
from regviz.analysis.estimates.inference import why_not_classical
from regviz.base.arrays import Floats, Ints
from regviz.features.block import Form
from regviz.features.joined import NO_TERM
from regviz.model.fits.fit import FittedModel


class GroupFits(NamedTuple):
    """There is a row for each level, and a column for the intercept and for each shared term."""

    levels: tuple[str, ...]
    values: Floats
    std_errors: Floats | None


def own_columns(fit: FittedModel) -> Ints | None:
    """Return the columns of `GroupFits` in which groups can differ: 0, then those of the curve.

    Return None if the groups' curves are not the same terms with other coefficients.
    """
    design = fit.design
    if design.groups is None or fit.has_group_parameters:
        return None
    shared = [j for block in design.groups.curve for j in design.shared_part.joined.find(block)]
    return None if NO_TERM in shared else np.array([0, *(1 + j for j in shared)])


def group_fits(fit: FittedModel) -> GroupFits | None:
    """The values are in original units. One that a group's rows do not determine is NaN."""
    if (columns := own_columns(fit)) is None:
        return None
    assert fit.design.groups is not None
    levels, count = fit.design.groups.offsets.levels, 1 + len(fit.design.shared)
    shared_errors = None if why_not_classical(fit) else fit.std_errors
    values = np.tile(fit.original[:count], (len(levels), 1))
    errors = None if shared_errors is None else np.tile(shared_errors[:count], (len(levels), 1))
    for index, column in enumerate(columns):
        own = own_coefficient(fit, columns, index, fit.original)
        values[:, column], own_errors = with_errors(fit, own.values, own.rows)
        if errors is not None:
            errors[:, column] = own_errors
    return GroupFits(levels, values, errors)


def own_coefficient(fit: FittedModel, columns: Ints, index: int, original: Floats) -> LevelValues:
    """Return each group's coefficient in one of the `own_columns`."""
    design, column = fit.design, columns[index]
    assert design.groups is not None
    levels, positions = design.groups.offsets.levels, design.groups.positions
    has_term = positions != NO_TERM
    values = original[column] + np.where(has_term[:, index], original[1 + positions[:, index]], 0)
    if why_not_classical(fit):
        return LevelValues(levels, values, None)
    # A group's stable coefficients are converted to original units as the shared ones are.
    weights = np.eye(1, 1 + len(design.shared), column)[0]
    if conversion := design.shared_part.joined.conversion(Form.STABLE, Form.ORIGINAL):
        weights = conversion.dense()[column]
    rows = np.zeros((len(levels), 1 + len(fit.linearized.design.names)))
    level, term = np.nonzero(has_term)
    rows[:, : len(weights)], rows[level, 1 + positions[has_term]] = weights, weights[columns[term]]
    return LevelValues(levels, values, rows)
