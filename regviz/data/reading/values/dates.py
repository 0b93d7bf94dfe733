"""Text to dates and times."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from regviz.base.arrays import Floats
from regviz.data.dates import EPOCH_YEAR, SECONDS_PER_DAY, years_at

# English, German, French, Spanish, Italian and Dutch.
_MONTH_NAMES = (
    "jan january januar jän jänner janv janvier ene enero gen gennaio januari",
    "feb february februar fév févr février febrero febbraio februari",
    "mar march mär märz mrz mars marzo mrt maart",
    "apr april avr avril abr abril aprile",
    "may mai mayo mag maggio mei",
    "jun june juni juin junio giu giugno",
    "jul july juli juil juillet julio lug luglio",
    "aug august août ago agosto augustus",
    "sep sept september septembre septiembre set settembre",
    "oct october okt oktober octobre octubre ott ottobre",
    "nov november novembre noviembre",
    "dec december dez dezember déc décembre dic diciembre dicembre",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_NAME = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>[12][0-9]{3})"
_ANY_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_CLOCK = (
    r"(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])(?::(?P<second>[0-6][0-9](?:[.,][0-9]+)?))?"
    r"(?:\s?(?P<half>[ap])\.?m\.?)?"
)
_ZONE = r"(?: ?(?:z|utc|gmt))?(?: ?(?P<offset>[-+][0-9]{2}(?::?[0-9]{2})?)| (?P<zone>[a-z]{2,3}t))?"
_TIME = rf"(?:(?:t|_|:|,? +| - ){_CLOCK}{_ZONE})?"
# Matched against lower case, by polars and by re. `first` and `next` are a day and a month.
_FORMS = (
    # 2020-03-31
    rf"(?P<year>[0-9]{{4}})[-/.](?P<month>[0-9]{{1,2}})[-/.](?P<day>[0-9]{{1,2}}){_TIME}",
    # 31.3.2020 and 3/31/20
    rf"{_WEEKDAY}(?P<first>[0-9]{{1,2}})(?:[-/]|\. ?)(?P<next>[0-9]{{1,2}})(?:[-/]|\. ?)"
    rf"{_ANY_YEAR}{_TIME}",
    # 31 March 2020
    rf"{_WEEKDAY}{_DAY}[-/ ]?{_NAME}[-/ ,]*{_ANY_YEAR}{_TIME}",
    # March 31, 2020
    rf"{_WEEKDAY}{_NAME}[-/ ]+{_DAY}[-/ ,]+{_ANY_YEAR}{_TIME}",
    # Tue Mar 31 12:00:00 UTC 2020
    rf"{_WEEKDAY}{_NAME} +{_DAY} {_CLOCK}{_ZONE} {_YEAR}",
    # 2020 Mar and 2020-Mar-31
    rf"{_YEAR}[-/ ]?{_NAME}(?:[-/ ]{_DAY}{_TIME})?",
    # March 2020
    rf"{_NAME}[-/ ,]*{_ANY_YEAR}",
    # 2020-03 and 2020M03, then 3/2020
    rf"{_YEAR}(?:[-/]|[- ]?m)(?P<month>0?[1-9]|1[0-2])",
    rf"(?P<month>0?[1-9]|1[0-2])[-/]{_YEAR}",
    # 2020Q1, then Q1 2020
    rf"{_YEAR}[-/ :]?q(?P<quarter>[1-4])",
    rf"q(?P<quarter>[1-4])[-/ ]?{_YEAR}",
    # 20200331T120000
    rf"{_YEAR}(?P<month>[01][0-9])(?P<day>[0-3][0-9])[t ]"
    rf"(?P<hour>[0-9]{{2}}):?(?P<minute>[0-5][0-9]):?(?P<second>[0-6][0-9])?{_ZONE}",
)
# These are numbers too, so they need a reason to be taken for dates.
DIGITS_ONLY = (
    rf"{_YEAR}(?P<month>0[1-9]|1[0-2])(?:(?P<day>[0-3][0-9])"
    r"(?:(?P<hour>[0-2][0-9])(?:(?P<minute>[0-5][0-9])(?P<second>[0-5][0-9])?)?)?)?"
)
# The clock with up to three digits of hours.
_DURATION = _CLOCK.replace("{1,2}", "{1,3}", 1)
_FIELDS = ("year", "month", "day", "first", "next", "quarter")
_CLOCK_FIELDS = ("hour", "minute", "second", "half", "offset", "zone")
_ISO_FORMATS = {
    r"\d{4}-\d\d-\d\d": "%Y-%m-%d",
    r"\d{4}-\d\d-\d\d \d\d:\d\d": "%Y-%m-%d %H:%M",
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?": "%Y-%m-%d %H:%M:%S%.f",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?": "%Y-%m-%dT%H:%M:%S%.f",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z": "%Y-%m-%dT%H:%M:%S%.fZ",
}
# As POSIX has it: 68 is 2068 and 69 is 1969.
CENTURY_PIVOT = 69
# Years 1 and 9999 are placeholders in databases, and a time zone could push them out of range.
EARLIEST_YEAR, LATEST_YEAR = 2, 9998
UTC_NOTE = "Converted times to UTC in {}."
# A spreadsheet's day number for 1 January 1970.
_SERIAL_EPOCH = 25_569
# Fields as text take twenty times the room of a date, so they are made for few rows at a time.
_ROWS_AT_ONCE = 100_000
_ROWS_SAMPLED = 1_000

# Without the names of its groups, which re does not allow to repeat.
LOOKS_LIKE_MOMENT = re.compile(
    re.sub(r"\?P<\w+>", "?:", "|".join([*_FORMS, _DURATION])), re.IGNORECASE
)


class Moments(NamedTuple):
    """Dates in `years`, NaN where a cell is none, and what had to be assumed to read them.

    `day_first` is None where no cell has the two in digits, and is `guessed` if both orders fit.
    """

    years: Floats
    day_first: bool | None = None
    guessed: bool = False
    short_years: bool = False
    shifted: bool = False
    zones_ignored: bool = False


def read_moments(
    cells: pl.Series, day_first: bool | None, usual: bool | None = None, digits: bool = False
) -> Moments:
    """`day_first` is binding, and `usual` only breaks a tie. With `digits`, 20240131 is a date."""
    if (stamps := _iso(cells)) is not None:
        return Moments(to_years(stamps))
    forms = (*_FORMS, DIGITS_ONLY, _YEAR) if digits else _FORMS
    starts = range(0, len(cells), _ROWS_AT_ONCE)
    parts = pl.concat(
        _as_numbers(_take_apart(cells.slice(i, _ROWS_AT_ONCE), forms)) for i in starts
    )
    if _are_seasons(parts):
        return Moments(np.full(len(cells), np.nan))
    first, following = parts["first"], parts["next"]
    guessed = False
    if not first.count():
        day_first = None
    elif day_first is None:
        days, months = int((first > 12).sum()), int((following > 12).sum())
        guessed = days == months and bool((first != following).any())
        day_first = days > months if days != months else _likelier_order(cells, parts, usual)
    years = np.concatenate([_years(part, day_first) for part in parts.iter_slices(_ROWS_AT_ONCE)])
    return Moments(
        years,
        day_first,
        guessed,
        short_years=parts["short_year"].any(),
        shifted=parts["shifted"].any(),
        zones_ignored=parts["zoned"].any(),
    )


def proven_order(cells: pl.Series) -> bool | None:
    """Whether the day comes first, if the cells are dates and a day above 12 shows it."""
    pattern = rf"^{_FORMS[1]}$"
    if not cells.head(_ROWS_SAMPLED).str.to_lowercase().str.contains(pattern).any():
        return None
    parts = cells.str.to_lowercase().str.extract_groups(pattern).struct.unnest()
    days, months = ((parts[field].cast(pl.Int8) > 12).any() for field in ("first", "next"))
    return None if days == months else days


def read_hours(cells: pl.Series) -> Floats:
    """Times of day or durations, with no date."""
    parts = cells.str.to_lowercase().str.extract_groups(f"^{_DURATION}$").struct.unnest()
    return parts.select(_seconds() / 3600).to_series().to_numpy(writable=True)


def are_serial_days(values: Floats) -> bool:
    """Whether all lie between 1970 and 2036 as a spreadsheet counts days."""
    return bool(np.fmin.reduce(values) >= _SERIAL_EPOCH and np.fmax.reduce(values) <= 50_000)


def read_serial_days(cells: pl.Series) -> Moments:
    """Dates as spreadsheets count them, which show when a cell loses its format."""
    days = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy()
    # Five digits reach from 1927 to 2173.
    since_epoch = np.where((days >= 10_000) & (days < 100_000), days - _SERIAL_EPOCH, np.nan)
    return Moments(years_at(since_epoch * SECONDS_PER_DAY))


def to_years(stamps: pl.Series) -> Floats:
    """For a column of dates or datetimes."""
    seconds = stamps.dt.epoch("us").cast(pl.Float64).to_numpy() / 1e6
    return years_at(np.asarray(seconds, np.float64))


def _iso(cells: pl.Series) -> pl.Series | None:
    """The quick way, for a column that a program wrote in one ISO form throughout."""
    first = cells.drop_nulls().first()
    for pattern, form in _ISO_FORMATS.items():
        if isinstance(first, str) and re.fullmatch(pattern, first):
            stamps = cells.str.to_datetime(form, time_unit="us", strict=False, cache=False)
            # The parser would also take 01-02-03, as a day in the year 1.
            sound = stamps.dt.year().is_between(100, LATEST_YEAR).sum() == cells.count()
            return stamps if sound else None
    return None


def _take_apart(cells: pl.Series, forms: tuple[str, ...]) -> pl.DataFrame:
    """One row of fields a cell, by the first form that it fits."""
    rest = cells.str.to_lowercase().to_frame("text").with_row_index()
    # An empty piece comes first, so that every field is there whichever forms occur.
    schema = {"index": pl.UInt32} | dict.fromkeys(_FIELDS + _CLOCK_FIELDS, pl.String)
    pieces = [pl.DataFrame(schema=schema)]
    for form in forms:
        fits = rest["text"].str.contains(f"^{form}$").fill_null(False)
        if fits.any():
            fields = pl.col("text").str.extract_groups(f"^{form}$")
            pieces.append(rest.filter(fits).select("index", fields).unnest("text"))
            rest = rest.filter(~fits)
            if rest["text"].null_count() == len(rest):
                break
    return pl.concat([*pieces, rest.select("index")], how="diagonal").sort("index")


def _are_seasons(parts: pl.DataFrame) -> bool:
    """2010-11 and 2011-12 are fiscal years or seasons, not two months."""
    year, month = parts["year"], parts["month"]
    return (
        parts["day"].null_count() == len(parts)
        and month.drop_nulls().n_unique() > 1
        and bool(((year + 1) % 100 == month).all())
    )


def _likelier_order(cells: pl.Series, parts: pl.DataFrame, usual: bool | None) -> bool:
    """Whether the day comes first, where both orders give valid dates."""
    if usual is not None:
        return usual
    if cells.str.contains(r"^[0-9]{1,2}\.").any():
        return True
    # Monthly figures fall on the first of each month, far more often than on 1 to 12 January.
    firsts = bool((parts["first"] == 1).all())
    return firsts and parts["next"].drop_nulls().n_unique() > 2


def _seconds() -> pl.Expr:
    hour, half = pl.col("hour").cast(pl.Int64), pl.col("half")
    hour = (
        pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p").cast(pl.Int64))
    )
    second = pl.col("second").str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)
    return hour * 3600 + pl.col("minute").cast(pl.Int64).fill_null(0) * 60 + second


def _as_numbers(fields: pl.DataFrame) -> pl.DataFrame:
    year, short = pl.col("year").cast(pl.Int16), pl.col("year").str.len_bytes() == 2
    century = pl.when(~short).then(0).when(year < CENTURY_PIVOT).then(2000).otherwise(1900)
    offset = pl.col("offset").str.replace(":", "", literal=True).str.pad_end(5, "0").cast(pl.Int64)
    ahead = offset.sign() * (offset.abs() // 100 * 3600 + offset.abs() % 100 * 60)
    seconds = _seconds().fill_null(0)
    return fields.select(
        pl.col("day", "first", "next").cast(pl.Int8),
        year=year + century.cast(pl.Int16),
        month=pl.coalesce(
            pl.col("month").cast(pl.Int8, strict=False),
            pl.col("month").replace_strict(_MONTHS, default=None, return_dtype=pl.Int8),
            pl.col("quarter").cast(pl.Int8) * 3 - 2,
        ),
        seconds=pl.when(seconds <= SECONDS_PER_DAY).then(seconds) - ahead.fill_null(0),
        short_year=short,
        shifted=ahead != 0,
        zoned=pl.col("zone").is_not_null(),
    )


def _years(parts: pl.DataFrame, day_first: bool | None) -> Floats:
    """NaN for a date that the calendar does not have."""
    day_field, month_field = ("first", "next") if day_first else ("next", "first")
    year = parts["year"].fill_null(0).to_numpy().astype(np.int64)
    month = parts["month"].fill_null(parts[month_field]).fill_null(1).to_numpy()
    day = parts["day"].fill_null(parts[day_field]).fill_null(1).to_numpy()
    months = ((year - EPOCH_YEAR) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1).astype("m8[D]")
    in_month = (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
    real = in_month & (year >= EARLIEST_YEAR) & (year <= LATEST_YEAR)
    seconds = days.astype(np.int64) * SECONDS_PER_DAY + parts["seconds"].to_numpy()
    return np.where(real, years_at(seconds), np.nan)
