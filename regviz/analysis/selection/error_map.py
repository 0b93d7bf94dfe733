"""Cross-validated error over every size of basis and every λ."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regviz.analysis.selection import curves
from regviz.analysis.selection.validation import validate
from regviz.base.arrays import Floats
from regviz.base.studies import Study, last
from regviz.features.spec import Features
from regviz.model.path import Path
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.sample import Sample
from regviz.model.settings import Penalization

# The range of λ is that of a middling basis, so that it does not move with the slider.
_REFERENCE_SIZE = 12


@dataclass(frozen=True, eq=False)
class ErrorMap:
    """`errors` has a row for each size from 0 and a column for each λ; NaN until computed."""

    extent: tuple[int, int]
    lams: Floats
    errors: Floats
    done: int

    @property
    def best(self) -> tuple[int, float, float] | None:
        """The size, λ and error of the best cell so far."""
        if not np.isfinite(self.errors).any():
            return None
        size, column = np.unravel_index(np.nanargmin(self.errors), self.errors.shape)
        return int(size), float(self.lams[column]), float(self.errors[size, column])


def error_map(sample: Sample, features: Features, penalization: Penalization) -> Study[ErrorMap]:
    sizes = curves.basis_sizes(sample, features)

    def run() -> Iterator[ErrorMap]:
        middling = ReducedDesign(sample, curves.resized(features, min(_REFERENCE_SIZE, sizes[-1])))
        reference = Path(middling.problem(penalization), penalization)
        extent = reference.extent(None)
        lams = reference.grid(extent)
        errors = np.full((len(sizes), len(lams)), np.nan)
        for size, reduced in enumerate(curves.designs_by_size(sample, features, sizes)):
            errors[size] = last(
                validate(reduced, Path(reduced.problem(penalization), penalization), lams)
            ).mean
            yield ErrorMap(extent, lams, errors.copy(), size + 1)

    key = (error_map, sample.data, curves.resized(features, 0), sizes, penalization)
    return Study(key, "Mapping the error", run)
