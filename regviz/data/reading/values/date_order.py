"""Which of a date's numbers is the day, the month and the year, and which century is meant."""

import numpy as np
import polars as pl

from regviz.base.arrays import Floats, Ints
from regviz.data.conventions import ColumnConventions
from regviz.data.dates import EPOCH_YEAR, SECONDS_PER_DAY, years_at
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.values.findings import Findings, Trained
from regviz.data.reading.values.steps import ENOUGH_STEPS, steps_of

_DATES_COMPARED = 5_000
_SURELY_A_DAY = r"(?i):|[0-9](?:st|nd|rd|th)|^\D+[0-9]$"
_SET_ORDER = "Set the date order to {} (--date-order)."
_DAY_OR_MONTH = {"Day first": {"day_first": True}, "Month first": {"day_first": False}}
_YEAR_FIRST = {"Year first": {"date_form": "year-first"}}
_DAY_OR_YEAR = {"A day": {"date_form": "no-year"}, "A year": {"date_form": "no-day"}}
# As POSIX has it: 68 is 2068 and 69 is 1969.
USUAL_FIRST_YEAR = 1969
# Years 1 and 9999 are placeholders in databases, and a time zone could push them out of range.
EARLIEST_YEAR, LATEST_YEAR = 2, 9998
_UNLIKELY_YEAR = 2050
_SET_FIRST_YEAR = "Set the earliest year that the dates can have (--first-year)."


class DateOrder:
    """Moves the fields `first`, `next` and `lone` of a column's dates to day, month and year.

    The options are binding. `usual` is the order that another column shows, and breaks a tie.
    """

    def __init__(
        self, options: ReadOptions, usual: bool | None, trained: Trained | None, findings: Findings
    ) -> None:
        self._options, self._usual = options, usual
        self._trained, self._findings = trained, findings

    def settle(self, parts: pl.DataFrame, cells: pl.Series) -> pl.DataFrame:
        if parts["lone"].count():
            parts = self._settle_lone(parts, cells)
        day_first, guessed = self._day_first(parts, cells)
        ordinary = _with_order(parts, day_first)
        if parts["short_year"].any() and self._year_first(parts, day_first, cells):
            self._findings.decide(year_first=True)
            return _with_year_first(parts)
        self._findings.decide(day_first=day_first)
        self._findings.guessed = guessed
        if guessed:
            self._findings.ask(
                "Day and month cannot be told apart in {}",
                f"read {'day' if day_first else 'month'} first",
                _SET_ORDER.format("day-first or month-first"),
                _DAY_OR_MONTH,
            )
        return ordinary

    def _day_first(self, parts: pl.DataFrame, cells: pl.Series) -> tuple[bool | None, bool]:
        """None where no cell has day and month in digits. Also, whether the order is a guess."""
        first, following = parts["first"], parts["next"]
        if not first.count():
            return None, False
        if self._options.day_first is not None:
            return self._options.day_first, False
        days, months = int((first > 12).sum()), int((following > 12).sum())
        if days != months:
            return days > months, False
        guessed = bool((first != following).any())
        sample = _changes(parts)
        by_day, by_month = (steps_of(_dates(_with_order(sample, way))) for way in (True, False))
        if by_day.clearly_beats(by_month) or by_month.clearly_beats(by_day):
            # For new rows, the order of the training data counts for more.
            if self._trained or self._usual not in (None, by_day.orderly):
                return by_day.orderly, guessed
            order = "day" if by_day.orderly else "month"
            self._findings.say(f"Read the {order} first in {{}}, which keeps the dates in order.")
            return by_day.orderly, False
        if self._usual is not None:
            return self._decided(self._usual, guessed, "as in another column")
        if cells.str.contains(r"^[0-9]{1,2}\.").any():
            return self._decided(True, guessed, "as is usual with points")
        by_day, by_month = (
            steps_of(np.unique(_dates(_with_order(sample, way)))) for way in (True, False)
        )
        if by_day.is_more_even_than(by_month) or by_month.is_more_even_than(by_day):
            day_first = by_day.is_more_even_than(by_month)
            return self._decided(day_first, guessed, "which makes the steps even")
        # Monthly figures fall on the first of each month, far more often than on 1 to 12 January.
        return bool((first == 1).all()) and following.drop_nulls().n_unique() > 2, guessed

    def _decided(self, day_first: bool, fits_both: bool, reason: str) -> tuple[bool, bool]:
        """For new rows it stays a guess, since the order of the training data counts for more."""
        usual = self._trained.conventions.day_first if self._trained else None
        if usual not in (None, day_first):
            return day_first, fits_both
        if fits_both:
            self._findings.say(
                f"Read the {'day' if day_first else 'month'} first in {{}}, {reason}."
            )
        return day_first, False

    def _year_first(self, parts: pl.DataFrame, day_first: bool | None, cells: pl.Series) -> bool:
        if self._options.date_form == "year-first" or self._options.day_first is not None:
            return self._options.date_form == "year-first"
        dated = cells.filter(parts["short_year"].fill_null(False)).head(_DATES_COMPARED)
        sample = _changes(parts.filter("short_year"))
        if sample["lone"].count() or not dated.str.contains("^[0-9]{2}[-/.]").all():
            return False
        last, first = _dates(_with_order(sample, day_first)), _dates(_with_year_first(sample))
        chosen, sure = self._compare(last, first, sample)
        if not sure:
            self._findings.ask(
                "The dates may have the year first or last in {}",
                f"read the year {'first' if chosen else 'last'}",
                _SET_ORDER.format("day-first, month-first or year-first"),
                _DAY_OR_MONTH | _YEAR_FIRST,
            )
        elif chosen:
            self._findings.say("Read the year first in {}.")
        return chosen

    def _compare(self, last: Floats, first: Floats, sample: pl.DataFrame) -> tuple[bool, bool]:
        """Whether the dates with the year `first` are the likelier, and whether that is sure."""
        lost_last, lost_first = np.isnan(last).mean(), np.isnan(first).mean()
        usual = self._trained.conventions if self._trained else None
        if lost_first > lost_last or lost_first == 1:
            return False, True
        if usual and usual.year_first:
            return True, True
        as_last, as_first = steps_of(last), steps_of(first)
        if lost_last - lost_first > 0.25:
            return True, not as_first.breaks and len(first) > 2
        if usual and usual.day_first is not None:
            return False, True
        if (middle := _middle_of(self._trained)) is not None:
            nearer = np.nanmean(np.abs(first - middle)) < np.nanmean(np.abs(last - middle))
            return bool(nearer), not nearer
        if as_first.clearly_beats(as_last):
            return True, True
        # Yearly figures fall on the first or the last day of a month.
        yearly = sample["first"].fill_null(sample["day"]).is_in([1, 30, 31]).all()
        if as_first.distance < as_last.distance / 4 and not yearly:
            return as_first.total >= ENOUGH_STEPS or as_last.breaks > 0, False
        if as_first.breaks < as_last.breaks and as_first.distance < as_last.distance:
            many = as_first.total >= ENOUGH_STEPS and as_first.breaks <= as_last.breaks / 2
            return many, not many
        return False, not (as_first.orderly and as_first.total >= ENOUGH_STEPS and as_last.breaks)

    def _settle_lone(self, parts: pl.DataFrame, cells: pl.Series) -> pl.DataFrame:
        """The one number beside the name of a month is a day or a year."""
        form, rows = self._options.date_form, parts["lone"].is_not_null()
        sample = _changes(parts.filter(rows))
        month, number = whole(sample["month"], 1), whole(sample["lone"], 1)
        usual = self._trained.conventions if self._trained else ColumnConventions()
        sure = True
        if form in ("no-year", "no-day"):
            days = form == "no-year"
        elif usual.first_month or cells.filter(rows).str.contains(_SURELY_A_DAY).any():
            days = True
        elif usual.no_day:
            days = False
        else:
            hyphens = cells.str.contains(r"\D[-/]\d\d$").any()
            days, sure = _are_days(month, number, hyphens)
        if not sure:
            self._findings.ask(
                "The number beside the month may be a day with no year, or a year, in {}",
                f"read it as a {'day' if days else 'year'}",
                _SET_ORDER.format("no-year or no-day"),
                _DAY_OR_YEAR,
            )
        if days:
            return parts.with_columns(day=pl.coalesce("day", "lone"))
        self._findings.decide(no_day=True)
        return parts.with_columns(
            year=pl.coalesce("year", "lone"), short_year=pl.col("short_year").fill_null(rows)
        )


def _with_order(parts: pl.DataFrame, day_first: bool | None) -> pl.DataFrame:
    day, month = ("first", "next") if day_first else ("next", "first")
    return parts.with_columns(day=pl.coalesce("day", day), month=pl.coalesce("month", month))


def _with_year_first(parts: pl.DataFrame) -> pl.DataFrame:
    ordinary = _with_order(parts, True)
    swap = pl.col("short_year") & pl.col("day").is_not_null()
    return ordinary.with_columns(
        year=pl.when(swap).then("day").otherwise("year"),
        day=pl.when(swap).then("year").otherwise("day"),
    )


def _changes(parts: pl.DataFrame) -> pl.DataFrame:
    """The first rows that differ in date from the row before."""
    fields = ("year", "month", "day", "first", "next", "lone")
    changed = pl.any_horizontal(pl.col(f).ne_missing(pl.col(f).shift()) for f in fields)
    dated = pl.any_horizontal(pl.col("year", "lone").is_not_null())
    return parts.filter(changed & dated).head(_DATES_COMPARED)


def _dates(parts: pl.DataFrame) -> Floats:
    year: Ints = whole(parts["year"], 0)
    short = parts["short_year"].fill_null(False).to_numpy()
    year[short] = in_century(year[short], _likeliest_first_year(year[short])[0])
    return calendar_years(year, whole(parts["month"], 1), whole(parts["day"], 1))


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


def _middle_of(trained: Trained | None) -> float | None:
    if trained is None or np.isnan(trained.values).all():
        return None
    return float(np.nanmin(trained.values) + np.nanmax(trained.values)) / 2


def _likeliest_first_year(digits: Ints) -> tuple[int, bool]:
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
        middle = _middle_of(trained)
        first = trained.conventions.first_year or (None if middle is None else round(middle) - 50)
    if first is None:
        first, sure = _likeliest_first_year(digits)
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


def _are_days(month: Ints, number: Ints, hyphens: bool) -> tuple[bool, bool]:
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
    middle = _middle_of(trained)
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
