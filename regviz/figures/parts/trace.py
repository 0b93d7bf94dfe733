"""The path that the plots draw, and the axes that they share so that none moves with the slider."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from regviz.analysis.paths import FitPath
from regviz.analysis.selection.curves import ErrorCurve, basis_sizes, sweep_is_unproven
from regviz.base.arrays import Floats, Ints
from regviz.base.studies import Pending, Studies
from regviz.base.words import format_number
from regviz.features.bases.catalog import BASES
from regviz.figures.core.axes import Axis, padded, shorten
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Dash, Line, Mark, Points, Rule
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import Knob

T = TypeVar("T")

# The stop for λ = 0 stands this share of the axis to the left of the smallest λ.
_ZERO_GAP = 0.07
_SMOOTH_POINTS = 401
_SMOOTH_TERMS = 150


@dataclass(frozen=True, eq=False)
class Trace:
    """A path over the extent that is shown. Least squares is drawn as the λ = 0 end of ridge."""

    fits: FitPath
    knob: Knob
    extent: tuple[int, int]
    axis: Axis
    terms: int
    studies: Studies

    def marker(self, fit: FittedModel) -> Rule:
        return marker_at(self.axis.at(float(fit.position[0])))

    def coefficients(self, original: bool) -> tuple[Floats, Floats]:
        """Values of the knob, and a row of coefficients for each."""

        def solve() -> tuple[Floats, Floats]:
            values = self.fits.grid(self.extent)
            if self.knob == "lam" and self.terms <= _SMOOTH_TERMS and not self.fits.is_slow:
                values = np.logspace(self.extent[1], self.extent[0], _SMOOTH_POINTS)
            return values, self._read(self.fits.coefficients, values, original)

        return cached(self.fits.lifetime, (Trace, self.extent, original), solve)

    def errors(self, values: Floats, criteria: bool) -> ErrorCurve:
        return self._read(self.fits.errors, values, criteria)

    def _read(self, method: Callable[[Floats, bool], T], values: Floats, choice: bool) -> T:
        if not self.fits.is_slow:
            return method(values, choice)
        study = self.fits.study(values, partial(method, values, choice), (method.__name__, choice))
        if (result := self.studies.follow(study)) is None:
            raise Pending
        return result


def trace_of(scene: Scene) -> Trace:
    fit, fits = scene.fit, FitPath(scene.fit)
    if other := fit.penalty.slider.drawn_as:
        fits = fits.changed(scene.workspace, penalty=other)
    low, high = extent = fits.shown_extent(float(fit.position[0]), scene.look.whole_path)
    terms = len(fit.design.names)
    subject = (terms, fits.penalization.penalty)
    if fits.penalty.knob == "size":
        axis = Axis(fits.penalty.slider.name, low - 0.5, high + 0.5, "integer", subject=subject)
        return Trace(fits, "size", extent, axis, terms, scene.workspace.studies)
    shown = low, min(high, fits.top_power(fit.lam))
    return Trace(fits, "lam", extent, lambda_axis(shown, subject), terms, scene.workspace.studies)


def marker_at(position: float) -> Rule:
    return Rule(position, width=1.6, handle=True, ink="fit")


def crosshair(x: float, y: float) -> list[Mark]:
    """Return the marker of the current fit on a heat map."""
    point = Points(np.array([x]), np.array([y]), 11, ink="fit", label="this fit")
    return [Rule(x, ink="fit"), Rule(y, upright=False, ink="fit"), point]


def error_line(
    x: Axis, y: Axis, values: Floats, errors: Floats, ink: Ink, label: str, dash: Dash = "solid"
) -> Line:
    def describe(i: int) -> str:
        return f"{x.label} = {format_number(values[i])}\n{label}: {format_number(errors[i], 4)}"

    places, layer = (x.place(values), y.place(errors)), "cv" if ink == "cv" else "errors"
    return Line(*places, 1.8, dash, ink=ink, label=label, layer=layer, describe=describe)


def term_lines(
    x: Floats, y: Floats, terms: Ints, names: tuple[str, ...], ink: Ink, width: float, label: str
) -> Line:
    """Return the lines of several terms as one mark. `terms` has the term of each vertex."""
    return Line(x, y, width, ink=ink, label=label, terms=terms, describe=lambda i: names[terms[i]])


def basis_axis(fit: FittedModel) -> Axis:
    """Over the sizes that the basis is studied at."""
    features = fit.features
    size = BASES[features.basis].size
    assert size is not None
    return Axis(size.label, *padded(0, basis_sizes(fit.sample, features)[-1], 0.025), "integer")


def basis_caveat(fit: FittedModel) -> str:
    unproven = sweep_is_unproven(fit.sample, fit.features, fit.settings.penalization)
    return f"subsets unproven past {fit.penalty.searcher.proven_up_to} terms" if unproven else ""


def lambda_axis(extent: tuple[float, float], subject: object = None) -> Axis:
    low, high = extent
    zero = low - _ZERO_GAP * (high - low)
    return Axis("λ", *padded(zero, high, 0.025), "log", zero_at=zero, reach=extent, subject=subject)


def shown_coefficients(fit: FittedModel, original: bool) -> Floats:
    return fit.original_unrefined[1:] if original else fit.scaled_coefficients


def shown_labels(fit: FittedModel, original: bool) -> tuple[str, ...]:
    return fit.design.original_labels if original else fit.design.labels


def units_of(fit: FittedModel, original: bool) -> str:
    if original:
        return "original units"
    return "standardised" if fit.is_standardized else "as penalised"


def term_caveat(fit: FittedModel, original: bool) -> str:
    """For terms such as x², whose name means another thing in the other form."""
    if not (fit.design.mixes_terms or (fit.design.maps_inputs and not fit.is_standardized)):
        return ""
    inputs = "input" if len(fit.settings.features.inputs) == 1 else "inputs"
    return f"{inputs} in original units" if original else f"{inputs} mapped to [−1, 1]"


def coefficient_label(fit: FittedModel, term: int) -> str:
    """For an axis that shows one coefficient as penalised."""
    return f"β of {shorten(fit.design.labels[term])} ({units_of(fit, original=False)})"
