"""Dates as numbers: years of equal length, so that equal times are equal distances."""

import re
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from regviz.base.arrays import Floats

SECONDS_PER_DAY = 86_400
SECONDS_PER_YEAR = 365.2425 * SECONDS_PER_DAY
EPOCH_YEAR = 1970
_EPOCH = datetime(EPOCH_YEAR, 1, 1)

_Times = TypeVar("_Times", float, Floats)


def years_at(seconds: _Times) -> _Times:
    """From seconds since 1970. Every reader uses this one sum, so that equal dates are equal."""
    return EPOCH_YEAR + seconds / SECONDS_PER_YEAR


def to_years(moment: datetime) -> float:
    return years_at((moment - _EPOCH).total_seconds())


def typed_date(text: str) -> float | None:
    """From ISO form. A bare year or month stands for its first day."""
    if re.fullmatch(r"[0-9]{4}(-[0-9]{2})?", text):
        text = f"{text}-01-01"[: len("2024-01-01")]
    try:
        moment = datetime.fromisoformat(text)
        return to_years(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment)
    except (ValueError, OverflowError):
        return None


def from_years(years: float) -> datetime:
    """The moment, to the millisecond: a year held in a float resolves about ten microseconds."""
    return _EPOCH + timedelta(milliseconds=round((years - EPOCH_YEAR) * SECONDS_PER_YEAR * 1000))


def date_text(years: float) -> str:
    """ISO form, leaving out a time of midnight and any zero seconds."""
    text = from_years(years).isoformat(" ", "milliseconds")
    return text.removesuffix(".000").removesuffix(":00").removesuffix(" 00:00")
