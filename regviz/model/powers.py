"""The power of the target for a ready-made curve, which is taken of both sides."""

import numpy as np

from regviz.base.errors import NotApplicable
from regviz.base.words import counted
from regviz.features.spec import Features
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.both_sides import BothSides
from regviz.model.refusals import excluding
from regviz.model.rows.sample import Sample


def with_power(sample: Sample, features: Features, power: float) -> Sample:
    """Return the same rows, with the power that a model of these features takes."""
    powered = sample.powered(power)
    if power == 1 or not features.model:
        return powered
    return sample.untransformed.assuming(BothSides.of(powered.likelihood), power=power)


def require_positive_curve(fit: FittedModel) -> FittedModel:
    """Return the fit, unless its curve has no such power on some training row."""
    if not (loss := fit.likelihood).curve_transform:
        return fit
    sample = fit.sample
    if (rows := np.flatnonzero(loss.is_undefined(fit.fitted) & sample.training)).size:
        raise NotApplicable(
            f"The curve is 0 or less in {counted(len(rows), 'row')}, first in row {rows[0] + 1:,}, "
            "so it has no log or negative power there. Leave out such rows, or use another curve "
            "or a power above 0.",
            excluding(rows, sample.data),
        )
    return fit
