r"""Formulas, in the few words of TeX that both renderers set.

Those are ^{}, _{}, \frac{}{}, \mathrm{} and \quad; Greek letters and signs are written as they are.
"""

import math

from regviz.base.words import format_number


def number(value: float, digits: int = 3) -> str:
    if math.isfinite(value) and value and not 1e-4 <= abs(value) < 1e6:
        mantissa, power = f"{value:.{digits - 1}e}".split("e")
        return f"{float(mantissa):g}×10^{{{int(power)}}}".replace("-", "−")
    return format_number(value, digits).replace(",", "")
