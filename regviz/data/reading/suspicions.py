"""Rows that were read as written but probably are not observations."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import compress

import numpy as np
import polars as pl

from regviz.base.arrays import Floats, Mask
from regviz.base.words import counted
from regviz.data.reading.notes import MOST_LISTED, listing, numbered, quote
from regviz.data.reading.values.vocabulary import TOTALS, is_total
from regviz.data.reading.values.words import as_series
from regviz.data.table import Column, Suspicion, batches, count_missing, marker_text

# Runs of nines, the null of well logs, survey codes, and the ends of 16-bit integers.
_TELLTALE = re.compile(r"-?9[9.]*|-0\.99+|-999\.25|-?(?:7777|8888)|-3276[78]|32767|65535|-1")
# Fill values of NetCDF, GIS and plotting programs.
_HUGE = 1e20
_LAST_ROWS = 8
_NEARLY = 0.95
_SAMPLED_ROWS = 2_000
# A value is far from the others if the gap is so many times their range.
_FAR = 1.5
# With fewer different values than this, a column is a scale or a list of chosen levels.
_MANY_VALUES = 8


def find_suspicions(columns: Sequence[Column], labelled: Collection[int]) -> list[Suspicion]:
    """`labelled` holds rows already known to be labelled as totals."""
    found = [_totals(columns, labelled), find_sentinels(columns)]
    return [suspicion for suspicion in found if suspicion]


def _totals(columns: Sequence[Column], labelled: Collection[int]) -> Suspicion | None:
    numbers = [c for c in columns if c.kind == "number" and not c.identifier]
    if not numbers or len(numbers[0].values) < 3:
        return None
    marked = np.zeros(len(numbers[0].values), bool)
    marked[list(labelled)] = True
    for column in columns:
        if column.kind in ("category", "text") and len(column.levels):
            marked |= np.isin(column.values, _total_levels(column))
    marked[[0, -1]] |= _ends_sum_the_rest(numbers)
    rows = np.flatnonzero(marked)
    if not 0 < len(rows) < len(marked):
        return None
    where = numbered("row", (rows + 1).tolist()).capitalize()
    note = f"{where} may hold totals or summaries of other rows. If so, exclude them from the fit."
    return Suspicion(note, rows)


def _total_levels(column: Column) -> list[float]:
    levels = as_series(column.levels)
    spellings = [spell(word) for word in TOTALS for spell in (str.lower, str.title, str.upper)]
    codes = [float(code) for code in levels.is_in(pl.Series(spellings).implode()).arg_true()]
    # Anywhere else, "average" and "Total nitrogen" are ordinary labels.
    last = range(max(len(column.values) - _LAST_ROWS, 0), len(column.values))
    for row in reversed(last):
        if not is_total(column.text(row)):
            break
        if np.count_nonzero(column.values == column.values[row]) > 1:
            break
        codes.append(float(column.values[row]))
    return codes


def _ends_sum_the_rest(numbers: Sequence[Column]) -> Mask:
    """For the first row and the last."""
    rows, present, matches = len(numbers[0].values), np.zeros(2), np.zeros(2)
    if rows < 4:
        return np.zeros(2, bool)
    candidates: list[tuple[int, Floats]] = []
    for columns, values in batches(numbers):
        sizes = np.abs(values[:, [0, -1]])
        present += (sizes > 0).sum(axis=0)
        # The first rows rule out nearly every column.
        largest = np.fmax.reduce(np.abs(values[:, 1:-1][:, :100]), axis=1, initial=0.0)
        stand_out = np.argwhere(_NEARLY * sizes > largest[:, None]).tolist()
        candidates += [(end, columns[j].values) for j, end in stand_out]
    # Small whole numbers add up by chance, so short tables must do it in more than one column.
    needed = np.maximum(present / 2, 1 if rows > 5 else 2)
    possible = np.array([sum(end == k for end, _ in candidates) for k in (0, 1)]) >= needed
    for end, values in candidates:
        matches[end] += possible[end] and _sums_column(values, end * (rows - 1))
    return np.asarray(matches >= needed)


def _sums_column(values: Floats, row: int) -> bool:
    size = abs(values[row])
    # A repeat of one value among zeros is no sum.
    if np.count_nonzero(np.abs(values) >= _NEARLY * size) > 1:
        return False
    # In a series that doubles, every value is about the sum of those before it.
    if values[row] / 2 == values[1 if row == 0 else row - 1]:
        return False
    # The column with its total sums to twice that total, give or take the rounding of its cells.
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(abs(np.nansum(values) - 2 * values[row]) <= 1e-4 * size)


def find_sentinels(columns: Sequence[Column]) -> Suspicion | None:
    numbers = [column for column in columns if column.kind == "number"]
    rows, codes = [], []
    places: dict[float, list[str]] = {}
    for column in _with_odd_ends(numbers):
        for code in () if column.identifier else _codes(column.values):
            rows.append(np.flatnonzero(column.values == code))
            codes.append((column.name, code))
            count = counted(len(rows[-1]), "row")
            places.setdefault(code, []).append(f"{quote(column.name)} ({count})")
    if not codes:
        return None
    listed, suspect = list(places)[:MOST_LISTED], set(codes)
    entries = (f"{marker_text(code)} in {listing(names)}" for code, names in places.items())
    note = (
        f"These look like codes for a missing value, but were kept: {listing(entries)}. "
        "If they are, add them to the missing markers in the import preview, "
        f"or use --missing {' '.join(map(marker_text, listed))}."
    )
    if others := [
        quote(column.name)
        for column in numbers
        if any((column.name, c) not in suspect and c in column.values for c in listed)
    ]:
        note += f" That also makes the same values missing in {listing(others)}."
    return Suspicion(note, np.unique(np.concatenate(rows)), tuple(codes))


def _with_odd_ends(numbers: Sequence[Column]) -> Iterator[Column]:
    """A code that does not repeat is one of the well-known large ones. Few columns have either."""
    for columns, values in batches(numbers):
        if len(columns) == 1:
            yield from columns
            continue
        count_missing(columns, values)
        ends = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        odd = np.zeros(len(columns), bool)
        for end in ends:
            odd |= (values == end[:, None]).sum(axis=1) > 1
            for j in np.flatnonzero(np.abs(end) >= 99):
                odd[j] |= _is_well_known(float(end[j]))
        yield from compress(columns, odd)


def _is_well_known(value: float) -> bool:
    return abs(value) >= _HUGE or bool(_TELLTALE.fullmatch(f"{value:.15g}"))


def _codes(values: Floats) -> list[float]:
    ends = dict.fromkeys([float(np.fmin.reduce(values)), float(np.fmax.reduce(values))])
    found = [end for end in ends if _is_telltale(end, values) or _repeats_apart(end, values)]
    if len(found) == 1:
        # A code at one end stretches the range, and so hides a code at the other end.
        rest = values[values != found[0]]
        found += [e for e in ends if e != found[0] and _repeats_apart(e, rest)]
    return found


def _repeats_apart(value: float, values: Floats) -> bool:
    """Whether the least or the greatest value repeats, and lies far from all the others."""
    # People choose codes, so a code has few digits.
    if float(f"{value:.7g}") != value:
        return False
    # A sample has a wider gap and a smaller range, so it clears nearly every long column.
    step = len(values) // _SAMPLED_ROWS
    if step > 1 and not _may_be_apart(value, values[::step]):
        return False
    count = np.count_nonzero(values == value)
    if count < 2 or not _may_be_apart(value, values):
        return False
    rest, counts = np.unique(_others(value, values), return_counts=True)
    # In a designed experiment every level repeats equally often, however far apart they are.
    if len(rest) < 3 or (counts == count).all():
        return False
    distances = np.sort(np.abs(rest - value))
    gap, spread = float(distances[0]), float(rest[-1] - rest[0])
    if gap > 20 * spread and (count > 2 or abs(value) > 1):
        return True
    # In a series such as 1, 10, 100, the next value stands apart too.
    if count < 3 or distances[1] - gap > spread / 2:
        return False
    if len(rest) < _MANY_VALUES:
        return gap > 5 * spread
    if _is_only_negative(value, float(rest[0])) and gap > 10 * (distances[3] - gap) / 3:
        return True
    # Zero is often a true value, so it must lie further away.
    return gap > (_FAR if value else 2 * _FAR) * spread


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


def _is_telltale(value: float, values: Floats) -> bool:
    """A well-known code needs less distance from the rest of its column, and need not repeat."""
    if not _is_well_known(value):
        return False
    rest = _others(value, values)
    if len(rest) < 2:
        return value <= -99 and abs(value) < _HUGE
    low, high = float(rest.min()), float(rest.max())
    gap = low - value if value < low else value - high
    repeated = int(np.count_nonzero(values == value)) > 2
    if abs(value) >= _HUGE:
        return abs(value) > 1e9 * max(-low, high)
    if value <= -99:
        return low >= 0 or gap > (high - low) / 2
    if value < 0:
        # Small codes are ordinary values too, as in a column of −1, 0 and 1.
        only_negative = 0 <= low < high and (value != -1 or low > 1)
        return repeated and (only_negative or (value <= -9 and gap > 2 * (high - low) > 0))
    return value >= 99 and gap > high - low and (value >= 999 or repeated)
