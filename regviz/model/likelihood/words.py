"""What captions, remarks and reports say of the loss, the noise and the scale of a fit."""

from typing import NamedTuple


class LossWords(NamedTuple):
    """These name the loss, summed over rows and averaged over them."""

    total: str
    mean: str
    mean_in_full: str


class NoiseWords(NamedTuple):
    """The words for the noise, as parts of sentences."""

    spread: str
    """Follows “Gaussian noise of”."""
    source: str
    """Where the size of the noise comes from, in a word or two."""
    assumptions: str
    """Follows “assume that”."""
    if_uneven: str = ""
    """The advice for residuals that fan out, where a power or weights are no remedy."""


class ScaleWords(NamedTuple):
    """These tell a reader that the fit is not on the response's scale. They are empty if it is."""

    name: str = ""
    """The scale of the fit, briefly."""
    coefficients: str = ""
    """A remark on a table of estimates."""
    curves: str = ""
    """A remark on a plot of curves."""
    predictions: str = ""
    """A remark on a plot of predictions."""
    caption: str = ""
    """It follows the name of the model."""
    errors: str = ""
    """A sentence on what the errors can be compared with."""
    legend: str = ""
    """A sentence in ASCII, for an exported table."""
    setting: str = ""
    """The power, as a report lists it."""
