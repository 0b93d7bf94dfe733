"""The words that captions and reports use for a loss, its noise and its scale."""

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


class LinkWords(NamedTuple):
    """These name the two ends of a link function whose coefficients are logs of ratios."""

    scale: str
    """What η is."""
    response: str
    """What the curve is."""
    ratio: str
    """What the exponential of a coefficient is."""
