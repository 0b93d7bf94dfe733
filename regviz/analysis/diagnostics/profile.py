"""The fit along one or two inputs, with the others held still."""

from collections.abc import Mapping

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.tasks import checkpoint
from regviz.features.indicators import Indicators
from regviz.model.fit import FittedModel
from regviz.model.rows.sample import Sample


def typical_values(sample: Sample) -> dict[str, float]:
    """The mean of each input over the training rows, or a category's commonest level."""
    sample = sample.untransformed

    def find() -> dict[str, float]:
        typical = {}
        for name, column in sample.columns.items():
            checkpoint()
            if column.kind == "category":
                counts = np.bincount(column.values[sample.training].astype(np.intp))
                typical[name] = float(counts.argmax())
            else:
                typical[name] = float(column.values.sum(where=sample.training) / sample.train_count)
        return typical

    return sample.memo(typical_values, find)


def held_values(sample: Sample, chosen: Mapping[str, float]) -> dict[str, float]:
    def usable(name: str, value: float) -> bool:
        described = sample.inputs.get(name)
        return value in described.codes if isinstance(described, Indicators) else bool(described)

    return typical_values(sample) | {n: value for n, value in chosen.items() if usable(n, value)}


def terms_along(
    fit: FittedModel, varied: Mapping[str, Floats], held: Mapping[str, float]
) -> Floats:
    rows = len(next(iter(varied.values())))
    still = {name: np.broadcast_to(value, rows) for name, value in held.items()}
    return fit.design.evaluate(still | dict(varied), rows)
