"""Text to dates, with or without a time and its zone."""

import re

import numpy as np
import polars as pl

from regviz.base.arrays import Floats
from regviz.data.dates import SECONDS_PER_DAY, years_at
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.values.date_order import (
    LATEST_YEAR,
    DateOrder,
    calendar_years,
    first_year_of,
    in_century,
    supplied_years,
    whole,
)
from regviz.data.reading.values.findings import Findings, Trained
from regviz.data.reading.values.times import TIME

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
_ZONE = (
    r"(?: ?(?P<utc>z|utc|gmt))?"
    r"(?: ?(?P<offset>[-+][0-9]{2}(?::?[0-9]{2})?)| (?P<zone>[a-z]{2,3}t|mes?z))?"
)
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
    # March 2020, then Mar 20, where `lone` is a year or a day
    rf"{_NAME}[-/ ,]*(?:(?P<year>[0-9]{{4}})|(?P<lone>[0-9]{{2}}))",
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
# Mar 5 and 5 Mar. A single cell like these may as well be a name, so only whole columns count.
_LONE = _DAY.replace("<day>", "<lone>")
_NO_YEAR = (
    rf"{_WEEKDAY}{_NAME}[-/ ]{_LONE}{_TIME}",
    rf"{_WEEKDAY}{_LONE}[-/ ]{_NAME}{_TIME}",
)
# These are numbers too, so they need a reason to be taken for dates.
DIGITS_ONLY = (
    rf"{_YEAR}(?P<month>0[1-9]|1[0-2])(?:(?P<day>[0-3][0-9])"
    r"(?:(?P<hour>[0-2][0-9])(?:(?P<minute>[0-5][0-9])(?P<second>[0-5][0-9])?)?)?)?"
)
_FIELDS = ("year", "month", "day", "first", "next", "lone", "quarter")
_CLOCK_FIELDS = ("hour", "minute", "second", "half", "offset", "zone", "utc")
_ISO_FORMATS = {
    r"\d{4}-\d\d-\d\d": "%Y-%m-%d",
    r"\d{4}-\d\d-\d\d \d\d:\d\d": "%Y-%m-%d %H:%M",
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?": "%Y-%m-%d %H:%M:%S%.f",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?": "%Y-%m-%dT%H:%M:%S%.f",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z": "%Y-%m-%dT%H:%M:%S%.fZ",
}
# A spreadsheet's day number for 1 January 1970.
_SERIAL_EPOCH = 25_569
# Fields as text take twenty times the room of a date, so they are made for few rows at a time.
_ROWS_AT_ONCE = 100_000
_ROWS_SAMPLED = 1_000
UTC_NOTE = "Converted times to UTC in {}."
_UTC = {"utc": 0.0, "gmt": 0.0, "z": 0.0}
# Hours ahead of UTC. A name such as CST has several meanings, so all must be from one region.
_REGIONS: tuple[dict[str, float], ...] = (
    {"nst": -3.5, "ndt": -2.5, "ast": -4, "adt": -3, "est": -5, "edt": -4, "cst": -6, "cdt": -5}
    | {"mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "akst": -9, "akdt": -8, "hst": -10},
    {"wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3},
    {"awst": 8, "acst": 9.5, "acdt": 10.5, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
)


def _any_of(*forms: str) -> re.Pattern[str]:
    # Without the names of the groups, which re does not allow to repeat.
    return re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(forms)), re.IGNORECASE)


LOOKS_LIKE_MOMENT = _any_of(*_FORMS, TIME)
LOOKS_LIKE_DATE = _any_of(*_FORMS, *_NO_YEAR)


def read_dates(
    cells: pl.Series,
    options: ReadOptions,
    usual: bool | None,
    trained: Trained | None,
    digits: bool,
) -> tuple[Floats, Findings]:
    """In years, NaN where a cell is no date. With `digits`, 20240131 is a date.

    `usual` says whether another column has the day first.
    """
    findings = Findings()
    zone = trained.conventions.zone if trained else None
    if zone is None and (stamps := _iso(cells)) is not None:
        findings.decide(zone="utc" if str(cells.drop_nulls()[0]).endswith("Z") else None)
        return to_years(stamps), findings
    forms = (*_FORMS, *_NO_YEAR, *((DIGITS_ONLY, _YEAR) if digits else ()))
    starts = range(0, len(cells), _ROWS_AT_ONCE)
    parts = pl.concat(
        _as_numbers(_take_apart(cells.slice(i, _ROWS_AT_ONCE), forms)) for i in starts
    )
    if _are_seasons(parts) or (not digits and _are_labels(cells, parts)):
        return np.full(len(cells), np.nan), findings
    parts = DateOrder(options, usual, trained, findings).settle(parts, cells)
    parts = parts.with_columns(
        year=_full_years(parts, options.first_year, trained, findings),
        seconds=pl.col("seconds") - _seconds_ahead(parts, zone, findings),
    )
    return np.concatenate([_years(part) for part in parts.iter_slices(_ROWS_AT_ONCE)]), findings


def proven_order(cells: pl.Series) -> bool | None:
    """Whether the day comes first, if the cells are dates and a day above 12 shows it."""
    pattern = rf"^{_FORMS[1]}$"
    if not cells.head(_ROWS_SAMPLED).str.to_lowercase().str.contains(pattern).any():
        return None
    parts = cells.str.to_lowercase().str.extract_groups(pattern).struct.unnest()
    days, months = ((parts[field].cast(pl.Int8) > 12).any() for field in ("first", "next"))
    return None if days == months else days


def are_serial_days(values: Floats) -> bool:
    """Whether all lie between 1970 and 2036 as a spreadsheet counts days."""
    return bool(np.fmin.reduce(values) >= _SERIAL_EPOCH and np.fmax.reduce(values) <= 50_000)


def read_serial_days(cells: pl.Series) -> Floats:
    """Dates as spreadsheets count them, which show when a cell loses its format."""
    days = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy()
    # Five digits reach from 1927 to 2173.
    since_epoch = np.where((days >= 10_000) & (days < 100_000), days - _SERIAL_EPOCH, np.nan)
    return years_at(since_epoch * SECONDS_PER_DAY)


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
        and year.count() > 0
        and month.drop_nulls().n_unique() > 1
        and bool(((year + 1) % 100 == month).all())
    )


def _are_labels(cells: pl.Series, parts: pl.DataFrame) -> bool:
    """“Set 1” and “Gen 2” are seldom Italian dates."""
    if not parts["lone"].count() or parts["month"].drop_nulls().n_unique() > 1:
        return False
    return bool(cells.str.contains(r"(?i)^(?:set|gen|mag)\b").any())


def _full_years(
    parts: pl.DataFrame, given: int | None, trained: Trained | None, findings: Findings
) -> pl.Series:
    year = parts["year"]
    if parts["short_year"].any():
        rows = parts["short_year"].fill_null(False).arg_true()
        short = year.gather(rows)
        changes = whole(short.filter(short.ne_missing(short.shift())), 0)
        first = first_year_of(changes, given, trained, findings)
        return year.clone().scatter(rows, in_century(whole(short, 0), first))
    # Among dates that have a year, one without is a stray cell.
    if not year.count() and len(rows := parts["lone"].is_not_null().arg_true()):
        month, day = (whole(parts[field].gather(rows), 1) for field in ("month", "day"))
        return year.clone().scatter(rows, supplied_years(month, day, given, trained, findings))
    return year


def _as_numbers(fields: pl.DataFrame) -> pl.DataFrame:
    offset = pl.col("offset").str.replace(":", "", literal=True).str.pad_end(5, "0").cast(pl.Int64)
    ahead = offset.sign() * (offset.abs() // 100 * 3600 + offset.abs() % 100 * 60)
    hour, half = pl.col("hour").cast(pl.Int64), pl.col("half")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    second = pl.col("second").str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)
    minute = pl.col("minute").cast(pl.Int64).fill_null(0)
    seconds = (hour * 3600 + minute * 60 + second).fill_null(0)
    return fields.select(
        pl.col("day", "first", "next", "lone").cast(pl.Int8),
        year=pl.col("year").cast(pl.Int16),
        month=pl.coalesce(
            pl.col("month").cast(pl.Int8, strict=False),
            pl.col("month").replace_strict(_MONTHS, default=None, return_dtype=pl.Int8),
            pl.col("quarter").cast(pl.Int8) * 3 - 2,
        ),
        seconds=pl.when(seconds <= SECONDS_PER_DAY).then(seconds),
        short_year=pl.col("year").str.len_bytes() == 2,
        ahead=ahead.cast(pl.Int32),
        zone=pl.coalesce("zone", "utc").cast(pl.Categorical),
    )


def _years(parts: pl.DataFrame) -> Floats:
    year, month, day = whole(parts["year"], 0), whole(parts["month"], 1), whole(parts["day"], 1)
    return calendar_years(year, month, day, parts["seconds"].to_numpy())


def _seconds_ahead(parts: pl.DataFrame, usual: str | None, findings: Findings) -> pl.Expr:
    """How far each row's clock is ahead of the column's zone: the `usual` one, or its first."""
    offsets = parts["ahead"].count() > 0
    names = parts["zone"].filter(parts["ahead"].is_null()).drop_nulls().unique(maintain_order=True)
    stated = pl.col("ahead").fill_null(0)
    if (parts["ahead"] != 0).any() and usual in (None, *_UTC):
        findings.say(UTC_NOTE)
    if not offsets and names.is_empty():
        return stated
    zone = usual or ("utc" if offsets else str(names[0]))
    findings.decide(zone=zone)
    every = list(dict.fromkeys([zone, *names, *(["utc"] if offsets else [])]))
    if set(every) <= _UTC.keys():
        return stated
    if len(every) == 1:
        findings.say("Ignored the names of time zones in {}.")
        return stated
    hours = next((_UTC | known for known in _REGIONS if set(every) <= {*_UTC, *known}), None)
    if hours is None:
        findings.say(
            f"The time zones differ ({', '.join(every[:6]).upper()}) and were ignored in {{}}.",
            "Replace their names in the file with offsets such as +05:30.",
            sure=False,
        )
        return stated
    findings.say(f"Converted times to the time zone {zone.upper()} in {{}}.")
    named = (
        pl.col("zone").cast(pl.String).replace_strict(hours, default=None, return_dtype=pl.Float64)
        * 3600
    )
    return (pl.coalesce("ahead", named) - hours[zone] * 3600).fill_null(0)
