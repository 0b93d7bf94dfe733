"""Whether the scatter of the rows about the fit agrees with their stated SDs."""

import math
import re
from collections.abc import Iterator

from regviz.base.notes import Remedy, WarningNote
from regviz.base.words import format_number
from regviz.data.formula_parser import quote
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.sample import Sample

# Each tail of χ² beyond this is implausible.
_IMPLAUSIBLE = 0.005
# With many rows, even a harmless mismatch is implausible. SDs within this factor get no warning.
_HARMLESS = 1.1
_SD_WORDS = "sd|sdev|stdev|stddev|std|se|sem|stderr|sigma|σ|unc|uncertainty|y?err|errors?|deviation"
_SD_NAME = re.compile(rf"(?<![^\W\d_])({_SD_WORDS})(?![^\W\d_])")
_INVERSE = re.compile(r"inv|weight|precision|/")


def is_named_like_sd(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    return bool(_SD_NAME.search(words)) and not _INVERSE.search(words)


def weights_that_are_sds(sample: Sample) -> Iterator[str]:
    name = sample.data.weights
    if name and name not in sample.derived and is_named_like_sd(name):
        yield WarningNote(
            f"“{name}” is named like a standard deviation. As weights, it gives the noisiest rows "
            "the most influence. Use it as error bars (--sigma), which weights by 1/σ².",
            Remedy("Use as error bars", {"sigma": name, "weights": None, "weights_are": None}),
        )


def error_bar_notes(fit: FittedModel) -> Iterator[str]:
    if (chi := fit.goodness_of_fit()) is None:
        return
    name = fit.sample.data.sigma or ""
    if fit.is_least_squares:
        yield "Standard errors, tests and AIC use the stated σ, and not the scatter of the rows."
    else:
        yield "With a penalty, the degrees of freedom of χ² are approximate."
    # While a parameter is moved by hand, a large χ² says nothing about the model or the bars.
    is_moved = any(p.role == "set" for p in fit.features.parameters)
    if chi.p is None or (is_moved and not fit.penalty.penalizes):
        return
    ratio = math.sqrt(chi.value / chi.df)
    sd = f"({name})" if name in fit.sample.derived else quote(name)
    changes = {"sigma": None, "weights": f"1/{sd}^2", "weights_are": "precisions"}
    remedy = Remedy("Use the scatter", changes)
    scatter = f"the rows scatter {format_number(ratio, 2)} times as much as the error bars say"
    if chi.p < _IMPLAUSIBLE and ratio > _HARMLESS:
        yield WarningNote(
            f"{chi} is too large: {scatter}. The curve does not fit, or the bars are too small, "
            "so intervals are too narrow. Change the model, or take the errors from the scatter.",
            remedy,
        )
    elif 1 - chi.p < _IMPLAUSIBLE and ratio < 1 / _HARMLESS:
        yield WarningNote(
            f"{chi} is too small: {scatter}. The bars are too large, or the curve follows the "
            "noise. Check that the bars are one SD, or take the errors from the scatter.",
            remedy,
        )
