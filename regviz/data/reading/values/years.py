"""The year of a date that has only two digits of it, or none."""

import numpy as np
import polars as pl

from regviz.base.arrays import Floats, Ints
from regviz.data.dates import EPOCH_YEAR, SECONDS_PER_DAY, years_at
from regviz.data.reading.values.findings import Findings, Trained
from regviz.data.reading.values.steps import steps_of

# As POSIX has it: 68 is 2068 and 69 is 1969.
USUAL_FIRST_YEAR = 1969
# Years 1 and 9999 are placeholders in databases, and a time zone could push them out of range.
EARLIEST_YEAR, LATEST_YEAR = 2, 9998
_UNLIKELY_YEAR = 2050
_SET_FIRST_YEAR = "Set the earliest year that the dates can have (--first-year)."


def calendar_years(year: Ints, month: Ints, day: Ints, seconds: Floats | float = 0.0) -> Floats:
    """NaN for a date that the calendar does not have."""
    months = ((year - EPOCH_YEAR) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1).astype("m8[D]")
    in_month = (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
    real = in_month & (year >= EARLIEST_YEAR) & (year <= LATEST_YEAR)
    return np.where(real, years_at(days.astype(np.int64) * SECONDS_PER_DAY + seconds), np.nan)


def whole(cells: pl.Series, absent: int) -> Ints:
    return cells.fill_null(absent).to_numpy().astype(np.int64)


def in_century(year: Ints, first: int) -> Ints:
    return first + (year - first) % 100


def middle_of(trained: Trained | None) -> float | None:
    if trained is None or np.isnan(trained.values).all():
        return None
    return float(np.nanmin(trained.values) + np.nanmax(trained.values)) / 2


def likeliest_first_year(digits: Ints) -> tuple[int, bool]:
    """The start of the hundred years that two-digit years lie in, and whether that is sure."""
    usual = in_century(digits, USUAL_FIRST_YEAR)
    distinct = np.unique(usual)
    if len(distinct) < 2:
        return USUAL_FIRST_YEAR, bool((distinct < _UNLIKELY_YEAR).all())
    as_usual, gaps = steps_of(usual.astype(float)), np.diff(distinct)
    for start in (int(usual[0]) - 100, int(usual[-1]) - 100) if as_usual.breaks else ():
        years = in_century(digits, start)
        steps = steps_of(years.astype(float))
        if start >= 1900 and steps.orderly and steps.largest <= as_usual.largest / 2:
            return start - (99 - int(np.ptp(years))) // 2, True
    # The century most likely changes within the longest run of years that do not occur.
    after = int(distinct[gaps.argmax() + 1])
    if after >= 2000 and gaps.max() >= 2 * (100 - np.ptp(distinct)):
        return after - 100 - int(gaps.max()) // 2, True
    return USUAL_FIRST_YEAR, bool(distinct[-1] < _UNLIKELY_YEAR)


def first_year_of(
    digits: Ints, given: int | None, trained: Trained | None, findings: Findings
) -> int:
    first, sure = given, True
    if first is None and trained and not trained.conventions.first_month:
        middle = middle_of(trained)
        first = trained.conventions.first_year or (None if middle is None else round(middle) - 50)
    if first is None:
        first, sure = likeliest_first_year(digits)
    if first != USUAL_FIRST_YEAR:
        findings.decide(first_year=first)
    if sure:
        findings.say(f"Read two-digit years as {first} to {first + 99} in {{}}.")
    else:
        findings.ask(
            "The century of the two-digit years is not clear in {}",
            f"read them as {first} to {first + 99}",
            _SET_FIRST_YEAR,
            {f"{year}–{year + 99}": {"first_year": year} for year in (1900, 1930, first)},
        )
    return first


def are_days(month: Ints, number: Ints, hyphens: bool) -> tuple[bool, bool]:
    """Whether the 25 of “Jan 25” is a day and not a year, and whether that is sure."""
    in_one_year = calendar_years(np.full(len(month), 2000), month, number)
    if np.isnan(in_one_year).any():
        return False, True
    as_days = steps_of(in_one_year + _years_passed(month, number))
    as_years = steps_of(in_century(number, USUAL_FIRST_YEAR) + month / 12)
    months = len(np.unique(month))
    if months > 1 and as_years.orderly and as_years.distance <= 2 * as_days.distance:
        return False, True
    if as_days.clearly_beats(as_years) and as_days.largest <= 5 * as_days.median:
        return True, True
    if months > 2 and np.ptp(number) < 10:
        return False, True
    # A spreadsheet writes a month as Jan-25.
    return (as_days.orderly and as_years.breaks > 0) or not hyphens, False


def supplied_years(
    month: Ints, day: Ints, given: int | None, trained: Trained | None, findings: Findings
) -> Ints:
    """For dates without a year. A series in order goes on into the next year after December."""
    if given is None and trained and (usual := trained.conventions).first_month:
        findings.say(
            "Gave the years of the training data to the dates with no year in {}.",
            "Those cover more than a year. Write the years in the file.",
            sure=bool(np.nanmax(trained.values) - np.nanmin(trained.values) < 0.9),
        )
        return (usual.first_year or 0) + (month < usual.first_month).astype(np.int64)
    passed = _years_passed(month, day)
    leap_days = passed[(month == 2) & (day == 29)]
    middle = middle_of(trained)
    first = given or (2004 - int(leap_days[0]) if len(leap_days) else 2001)
    if given is None and middle is not None:
        first = round(middle - float(np.mean(passed + (month - 0.5) / 12)))
    count = (first + passed) * 12 + month - 1
    # Most of the months that do not occur are taken to come after the series.
    start = int(count.min()) - max(11 - int(np.ptp(count)), 0) // 3
    findings.decide(first_year=start // 12, first_month=start % 12 + 1)
    if trained and given is None:
        findings.ask(
            "The dates have no year in {}",
            f"took the first to be in {first}",
            _SET_FIRST_YEAR,
            {f"From {year}": {"first_year": year} for year in range(first, first + 3)},
        )
    else:
        # Whether February has 29 days then changes the distances.
        over_february = len(np.unique((count - 2) // 12)) > 1 and not len(leap_days)
        advice = "If February had 29 days, set the first year (--first-year)."
        findings.say(
            f"The dates have no year in {{}}; took the first to be in {first}."
            + (f" {advice}" if over_february and given is None else "")
        )
    return first + passed


def _years_passed(month: Ints, day: Ints) -> Ints:
    place = (month - 1 + (day - 1) / 31) / 12
    running = np.unwrap(place, period=1)
    if steps_of(running).breaks and np.ptp(running) > 0.5:
        return np.zeros(len(month), np.int64)
    passed = np.round(running - place).astype(np.int64)
    return np.asarray(passed - passed.min(), np.int64)
