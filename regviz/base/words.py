"""Numbers and lists as they read in a sentence."""

import math
from collections.abc import Sequence

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def so_far(done: int, total: int, noun: str) -> str:
    return counted(done, noun) + (" so far" if done < total else "")


def not_converged(count: int) -> str:
    """Return a plot's remark on the fits that it leaves out, or “” if there are none."""
    return f"{counted(count, 'fit')} did not converge" if count else ""


def listed(names: Sequence[str], most: int = 5) -> str:
    quoted = [f"“{name}”" for name in names[:most]]
    if len(names) > most:
        quoted.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def superscript(power: int) -> str:
    return str(power).translate(_SUPERSCRIPTS)


def format_number(value: float | None, digits: int = 3, plain_below: float = 1e7) -> str:
    """A number to so many significant digits, with a power of ten only when it is needed."""
    if value is None or math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    rounded = float(f"{value:.{digits}g}")
    if max(10**digits, 1e4) <= abs(rounded) < plain_below:
        text = f"{value:,.0f}"
    elif 10**digits <= abs(rounded) < 1e4:
        text = f"{value:.0f}"
    elif value == 0 or 1e-4 <= abs(rounded) < 10**digits:
        text = f"{value + 0.0:{',' if abs(rounded) >= 1e4 else ''}.{digits}g}"
    else:
        mantissa, power = f"{value:.{digits - 1}e}".split("e")
        text = f"{float(mantissa):.{digits}g}×10{superscript(int(power))}"
    return text.replace("-", "−")


def tex_number(value: float, digits: int = 3) -> str:
    """The same for a formula."""
    if math.isfinite(value) and value and not 1e-4 <= abs(value) < 1e6:
        mantissa, power = f"{value:.{digits - 1}e}".split("e")
        return f"{float(mantissa):g}×10^{{{int(power)}}}".replace("-", "−")
    return format_number(value, digits).replace(",", "")
