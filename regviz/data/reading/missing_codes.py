"""Numbers that stand for a missing value, such as −999. Only the ends of a column can be such."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Literal, TypeAlias

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.words import counted
from regviz.data.reading.notes import listing, quote
from regviz.data.table import Column, Suspicion, batches, marker_text

_Verdict: TypeAlias = Literal["certain", "possible"] | None

# Runs of nines, the null of well logs, survey codes, and the ends of 16-bit integers.
_TELLTALE = re.compile(r"-?9[9.]*|-0\.99+|-999\.25|-?(?:7777|8888)|-3276[78]|32767|65535|-1")
# Fill values of NetCDF, GIS and plotting programs.
_HUGE = 1e20
_SAMPLED_ROWS = 2_000
# A value is far from the others if the gap is so many times their range.
_FAR = 1.5
# With fewer different values than this, a column is a scale or a list of chosen levels.
_MANY_VALUES = 8
_MOST_CODES = 4


def find_codes(columns: Sequence[Column]) -> Iterator[Suspicion]:
    """Yield the codes that are certain, and then those that may be real values."""
    numbers = [column for column in columns if column.kind == "number" and not column.identifier]
    judged = [
        (column, *code) for column in _with_odd_ends(numbers) for code in _codes(column.values)
    ]
    for wanted, verb in (("certain", "are"), ("possible", "may be")):
        codes = [
            (c.name, code, c.values == code) for c, code, verdict in judged if verdict == wanted
        ]
        if not codes:
            continue
        entries = (
            f"{marker_text(code)} in {quote(name)} ({counted(int(cells.sum()), 'row')})"
            for name, code, cells in codes
        )
        yield Suspicion(
            f"These {verb} codes for a missing value: {listing(entries)}.",
            np.flatnonzero(np.any([cells for _, _, cells in codes], axis=0)),
            tuple((name, code) for name, code, _ in codes),
            wanted == "certain",
        )


def _with_odd_ends(numbers: Sequence[Column]) -> Iterator[Column]:
    """A code that does not repeat is one of the well-known large ones. Few columns have either."""
    for columns, values in batches(numbers):
        if len(columns) == 1:
            yield from columns
            continue
        ends = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        odd = np.zeros(len(columns), bool)
        for end in ends:
            odd |= (values == end[:, None]).sum(axis=1) > 1
            for j in np.flatnonzero(np.abs(end) >= 99):
                odd[j] |= _is_well_known(float(end[j]))
        yield from compress(columns, odd)


def _is_well_known(value: float) -> bool:
    return abs(value) >= _HUGE or bool(_TELLTALE.fullmatch(f"{value:.15g}"))


def _codes(values: Floats) -> list[tuple[float, _Verdict]]:
    """A code stretches the range and so hides any other. They are taken off one after another."""
    judged: list[tuple[float, _Verdict]] = []
    while len(judged) < _MOST_CODES and values.size:
        ends = dict.fromkeys([float(np.fmin.reduce(values)), float(np.fmax.reduce(values))])
        verdicts = ((end, _as_telltale(end, values) or _as_repeated(end, values)) for end in ends)
        code, verdict = next((pair for pair in verdicts if pair[1]), (0.0, None))
        if not verdict:
            break
        judged.append((code, verdict))
        values = _others(code, values)
    return judged


def _as_repeated(value: float, values: Floats) -> _Verdict:
    """Judge the least or the greatest value by whether it repeats, far from all the others."""
    # People choose codes, so a code has few digits.
    if float(f"{value:.7g}") != value:
        return None
    # A sample has a wider gap and a smaller range, so it clears nearly every long column.
    step = len(values) // _SAMPLED_ROWS
    if step > 1 and not _may_be_apart(value, values[::step]):
        return None
    count = np.count_nonzero(values == value)
    if count < 2 or not _may_be_apart(value, values):
        return None
    rest, counts = np.unique(_others(value, values), return_counts=True)
    # In a designed experiment every level repeats equally often, however far apart they are.
    if len(rest) < 3 or (counts == count).all():
        return None
    distances = np.sort(np.abs(rest - value))
    gap, spread = float(distances[0]), float(rest[-1] - rest[0])
    # Readings are seldom negative whole numbers. A far positive one, or 0, is often real.
    is_code = value <= -9 and value < rest[0] and value.is_integer()
    verdict: _Verdict = "certain" if is_code else "possible"
    if gap > (10 if count > 2 else 20) * spread and (count > 2 or abs(value) > 1):
        return verdict
    # In a series such as 1, 10, 100, the next value stands apart too.
    if value > 0 or count < 3 - is_code or distances[1] - gap > spread / 2:
        return None
    if len(rest) < _MANY_VALUES:
        return verdict if gap > 5 * spread else None
    if _is_only_negative(value, float(rest[0])) and gap > 10 * (distances[3] - gap) / 3:
        return verdict if count > 2 or gap > _FAR * spread else None
    return verdict if count > 2 and gap > (_FAR if value else 2 * _FAR) * spread else None


def _may_be_apart(value: float, values: Floats) -> bool:
    rest = _others(value, values)
    if not len(rest):
        return True
    low, high = float(rest.min()), float(rest.max())
    if low == high:
        # Most likely a column of two values, unless there are too few to tell.
        return len(rest) < _MANY_VALUES
    return max(low - value, value - high) > _FAR * (high - low) or _is_only_negative(value, low)


def _is_only_negative(value: float, next_lowest: float) -> bool:
    return value < 0 <= next_lowest and value.is_integer()


def _others(value: float, values: Floats) -> Floats:
    rest: Floats = values[(values != value) & ~np.isnan(values)]
    return rest


def _as_telltale(value: float, values: Floats) -> _Verdict:
    """A well-known code needs less distance from the rest of its column, and need not repeat."""
    if not _is_well_known(value):
        return None
    rest = _others(value, values)
    if len(rest) < 2:
        return "certain" if -_HUGE < value <= -99 else None
    low, high = float(rest.min()), float(rest.max())
    gap, spread = low - value if value < low else value - high, high - low
    repeated = int(np.count_nonzero(values == value)) > 2
    if abs(value) >= _HUGE:
        is_code = abs(value) > 1e9 * max(-low, high)
    elif value <= -99:
        is_code = value < low and (low >= 0 or gap > spread / 2)
    elif value < 0:
        # Small codes are ordinary values too, as in a column of −1, 0 and 1.
        only_negative = 0 <= low < high and (value != -1 or low > 1)
        is_code = repeated and (only_negative or (value <= -9 and gap > 2 * spread > 0))
    elif value < max(high, 99):
        is_code = False
    else:
        # A price may be 999, and a count 99, in a column with a long tail.
        is_common = value >= 999 or repeated
        is_code = gap > (3 if is_common else 10) * spread and (is_common or spread > 0)
        if is_common and not is_code and gap > spread:
            return "possible"
    return "certain" if is_code else None
