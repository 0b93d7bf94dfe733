"""The fits that differ from one fit only in λ or the size, as plots and sliders need them."""

from regviz.analysis.diagnostics.coefficients import in_original_units
from regviz.analysis.selection import validation
from regviz.base.arrays import Floats
from regviz.model.fit import FittedModel
from regviz.model.path import Path


class FitPath:
    """The path of a fit, or another path over the same rows and terms."""

    def __init__(self, fit: FittedModel, path: Path | None = None) -> None:
        self._reduced, self._path = fit.reduced, path or fit.path
        self.penalty, self.penalization = self._path.penalty, self._path.penalization
        self.lifetime: object = self._path
        self.holds_fit = self._path is fit.path
        self.extent, self.shown_extent = self._path.extent, self._path.shown_extent
        self.top_power, self.grid = self._path.top_power, self._path.grid

    def coefficients(self, values: Floats, original: bool = False) -> Floats:
        """Return a row of coefficients for each value, as penalised or in original units."""
        scaled = self._path.at(values).scaled
        return in_original_units(self._path.problem, scaled) if original else scaled

    @property
    def cv_method(self) -> str:
        return validation.method(self._reduced, self._path)

    @property
    def cv_obstacle(self) -> str | None:
        return validation.obstacle(self._reduced, self._path)
