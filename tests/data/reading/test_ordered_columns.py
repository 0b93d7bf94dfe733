"""A column that is in order says how to read its dates and times."""

import random
from datetime import date, timedelta

import pytest

from regviz.base.notes import WarningNote
from regviz.data.reading.options import Pasted, ReadOptions
from regviz.data.reading.reader import read


def column(cells, order=None, **options):
    """The column, and its warnings as one text."""
    cells = cells.split("|") if isinstance(cells, str) else cells
    text = "v;y\n" + "".join(f"{cell};0.5\n" for cell in cells)
    table = read(Pasted(text), ReadOptions(**options).with_date_order(order))
    return table["v"], " ".join(note for note in table.notes if isinstance(note, WarningNote))


def texts(dates):
    return [dates.text(row) for row in range(len(dates.values))]


def days(start, count, step=1):
    return [date.fromisoformat(start) + timedelta(step * n) for n in range(count)]


def months(year, count, step=1, day=1):
    return [date(year + n // 12, n % 12 + 1, day) for n in range(0, count * step, step)]


SURE = [
    ("%y/%m/%d", days("2019-01-25", 14)),
    ("%y-%m-%d", days("2019-01-25", 400)),
    ("%y.%m.%d", days("1998-12-20", 30, 7)),
    ("%y/%m/%d", months(2019, 30, day=15)),
    ("%y-%b-%d", days("2019-01-25", 14)),
    ("%d/%m/%y", days("2019-01-25", 400)),
    ("%d/%m/%y", months(2019, 30, day=15)),
    ("%d/%m/%y", months(2005, 12, 12, day=31)),
    ("%d-%b-%y", days("2019-01-25", 14)),
    ("%m/%d/%y", days("2019-01-25", 40)),
    ("%d/%m/%Y", days("2020-01-08", 5) + days("2020-02-01", 5)),
    ("%m/%d/%y", months(1960, 14, 12, day=15)),
    ("%m/%d/%y", months(1930, 95, 12, day=15)),
    ("%b-%y", months(1949, 300)),
    ("%b-%y", months(2019, 6)),
    ("%b %y", months(2019, 12, 3)),
    ("%b %d", days("2001-01-25", 14)),
    ("%b %d", days("2001-12-25", 14)),
    ("%d-%b", days("2001-03-05", 14, 7)),
    ("%d %B", days("2004-02-25", 14)),
]


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(("form", "dates"), SURE)
def test_dates_in_order_need_no_warning(form, dates, direction):
    dates = dates[::direction]
    found, warned = column([day.strftime(form) for day in dates])
    assert (texts(found), warned) == (list(map(str, dates)), "")


@pytest.mark.parametrize(
    ("form", "dates", "override"),
    [
        ("%d/%m/%y", days("2019-01-01", 100, 11), ""),
        ("%d/%m/%y", days("2001-01-01", 100, 83), ""),
        ("%b-%y", months(2015, 60), ""),
        ("%y/%m/%d", days("2019-01-01", 100, 3), "--date-order"),
        ("%m/%d/%y", months(1940, 55, 12, day=20), ""),
        ("%b %d", days("2001-03-01", 90), "--date-order"),
    ],
)
def test_dates_in_no_order(form, dates, override):
    dates = random.Random(0).sample(dates, len(dates))
    found, warned = column([day.strftime(form) for day in dates])
    assert texts(found) == list(map(str, dates))
    assert override in warned if override else not warned


def test_dates_that_were_sorted_as_text_are_not_taken_for_year_first():
    dates = sorted(days("2019-01-02", 8, 47), key=lambda day: day.day)
    assert texts(column([f"{day:%d/%m/%y}" for day in dates])[0]) == list(map(str, dates))


@pytest.mark.parametrize(
    ("cells", "flag", "options", "first"),
    [
        ("19/01/25|19/01/26|19/01/27", "year-first", {"order": "year-first"}, "2019-01-25"),
        ("19/01/25|19/01/26|19/01/27", "--date-order", {"order": "day-first"}, "2025-01-19"),
        ("Jan 20|Jan 21|Jan 22", "no-day", {"order": "no-day"}, "2020-01-01"),
        ("Jan-20|Jan-21|Jan-22", "no-year", {"order": "no-year"}, "2001-01-20"),
        ("1/15/55|1/15/56|1/15/57", "--first-year", {"first_year": 1900}, "1955-01-15"),
    ],
)
def test_doubt_about_dates_names_the_override_that_ends_it(cells, flag, options, first):
    assert flag in column(cells)[1]
    found, warned = column(cells, **options)
    assert (found.text(0), warned) == (first, "")


@pytest.mark.parametrize(
    ("cells", "minutes"),
    [
        ("55:00|1:00:30|58:30", [55, 60.5, 58.5]),
        ("19:00|22:00|25:30|59:00|1:01:00", [19, 22, 25.5, 59, 61]),
        ("00:30.0|01:03.6", [0.5, 1.06]),
        ("08:00|08:00:30|08:01", [480, 480.5, 481]),
        ("-0:30|120:00|1000:00", [-30, 7200, 60000]),
        ("22:00|23:00|00:00|01:00|02:00", [1320, 1380, 1440, 1500, 1560]),
        ("2:00 AM|1:00 AM|12:00 AM|11:00 PM|10:00 PM", [1560, 1500, 1440, 1380, 1320]),
        ("08:00|14:00|22:00|08:00|14:00|22:00", [480, 840, 1320] * 2),
        ("23:00|04:00|12:00|01:00|19:00|09:00", [1380, 240, 720, 60, 1140, 540]),
    ],
)
def test_times(cells, minutes):
    found, warned = column(cells)
    assert (found.values * 60).tolist() == pytest.approx(minutes)
    assert not warned


@pytest.mark.parametrize(
    "cells", ["11:30|12:00|12:30|1:00|1:30", "58:30.0|59:00.5|59:30.0|00:00.5|00:30.0"]
)
def test_a_log_that_leaves_out_part_of_its_times_gets_a_warning(cells):
    assert "start again" in column(cells)[1]


def test_a_log_of_several_days_keeps_its_times_of_day_until_told():
    cells = [f"{hour % 24}:00" for hour in range(20, 80, 2)]
    found, warned = column(cells)
    assert found.values.max() == 22 and "--times" in warned
    found, warned = column(cells, times="clock")
    assert (found.values.tolist(), warned) == (list(range(20, 80, 2)), "")
    assert not column(cells, times="hours")[1]
    rows = "".join(f"2020-01-0{1 + hour // 24},{hour % 24}:00\n" for hour in range(60))
    assert len(read(Pasted(f"day,time\n{rows}")).notes) == 1


@pytest.mark.parametrize(("summer", "winter"), [("EDT", "EST"), ("BST", "GMT"), ("MESZ", "MEZ")])
def test_a_change_of_zone_keeps_the_distances(summer, winter):
    found, warned = column(f"2023-11-05 01:30 {summer}|2023-11-05 01:00 {winter}")
    assert (texts(found), warned) == (["2023-11-05 01:30", "2023-11-05 02:00"], "")


def test_zones_that_cannot_be_converted_get_a_warning():
    assert "IST, CST" in column("2023-11-05 01:30 IST|2023-11-05 01:00 CST")[1]
