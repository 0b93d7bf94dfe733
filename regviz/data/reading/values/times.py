"""Times of day and durations, with no date. They are measured in hours."""

import re

import numpy as np
import polars as pl

from regviz.base.arrays import Floats, Mask
from regviz.data.conventions import Times
from regviz.data.reading.values.findings import Findings, Trained
from regviz.data.reading.values.steps import ENOUGH_STEPS, fits_when_scaled, steps_of, typical_size

TIME = (
    r"(?P<minus>-)?(?P<first>[0-9]{1,5}):(?P<next>[0-5][0-9])(?::(?P<last>[0-6][0-9]))?"
    r"(?:[.,](?P<fraction>[0-9]+))?(?:\s?(?P<half>[ap])\.?m\.?)?"
)
LOOKS_LIKE_TIME = re.compile(TIME, re.IGNORECASE)
# A longer step in hours is a gap in a log, or a return to the start for the next group of rows.
_LONGEST_STEP = 6


def read_hours(
    cells: pl.Series, given: Times | None, trained: Trained | None, dated: bool
) -> tuple[Floats, Findings]:
    """`dated` says that the table has a column of dates, which tells its days apart."""
    findings = Findings()
    findings.decide(format="time")
    parts = cells.str.to_lowercase().str.extract_groups(f"^{TIME}$").struct.unnest()
    first, half = pl.col("first").cast(pl.Int64), pl.col("half")
    hour = pl.when(half.is_null()).then(first).otherwise(first % 12 + 12 * (half == "p"))
    three = pl.col("last").is_not_null()
    final = (pl.coalesce("last", "next") + "." + pl.col("fraction").fill_null("0")).cast(pl.Float64)
    rest = pl.when(three).then(pl.col("next").cast(pl.Int64) * 60 + final).otherwise(final * 60)
    sign = pl.when(pl.col("minus").is_null()).then(1).otherwise(-1)
    read = parts.select(
        hours=(hour * 3600 + rest) / 3600 * sign,
        short=first.is_not_null() & ~three & half.is_null(),
        fraction=pl.col("fraction").is_not_null(),
    )
    hours, short = read["hours"].to_numpy(writable=True), read["short"].to_numpy()
    if short.any():
        if given in ("hours", "minutes"):
            minutes = given == "minutes"
        elif given == "clock" or parts["half"].count():
            minutes = False
        else:
            fraction = bool((short & read["fraction"].to_numpy()).any())
            minutes = _are_minutes(hours, short, fraction, trained, findings)
        findings.decide(minutes=minutes)
        hours[short] /= 60 if minutes else 1
    if not given:
        _doubt_restarts(hours, findings)
    if findings.conventions.minutes:
        findings.decide(format="minutes")
        findings.say("Read times as hours, and 1:30 as 1 minute 30 seconds, in {}.")
        return hours, findings
    findings.say("Read times as hours (1:30 is 1.5) in {}.")
    if given in (None, "clock") and not ((hours < 0) | (hours > 24)).any():
        _pass_midnight(hours, given == "clock", trained, dated, findings)
    return hours, findings


def _doubt_restarts(hours: Floats, findings: Findings) -> None:
    """A log may leave out its hours, or its AM and PM."""
    period, top = (1, 1) if findings.conventions.minutes else (12, 13)
    if (hours >= top).any():
        return
    clock = hours[~np.isnan(hours)]
    running = steps_of(np.unwrap(clock, period=period))
    if running.clearly_beats(steps_of(clock)) and running.largest < period / 5:
        findings.say(
            f"The times start again after {'60 minutes' if period == 1 else '12 hours'} in {{}}.",
            "If the rows are one log, write the hours in full in the file, as in 13:05:00.",
            sure=False,
        )


def _are_minutes(
    hours: Floats, short: Mask, fraction: bool, trained: Trained | None, findings: Findings
) -> bool:
    """Whether the `short` cells, those with two parts, are minutes and seconds."""
    minutes, sure = (True, True) if fraction else _compare(hours, short, hours[~short])
    usual = trained.conventions.minutes if trained else None
    if usual is not None:
        minutes, sure = usual, minutes in (None, usual) or not sure
    elif trained and minutes is None:
        minutes, sure = _compare(hours, short, trained.values)
    if not sure:
        findings.ask(
            "The times may be hours and minutes, or minutes and seconds, in {}",
            f"read the first number as {'minutes' if minutes else 'hours'}",
            "Set the times to hours or minutes (--times).",
            {"Hours first": {"times": "hours"}, "Minutes first": {"times": "minutes"}},
        )
    return bool(minutes)


def _compare(hours: Floats, short: Mask, others: Floats) -> tuple[bool | None, bool]:
    """Whether the short cells are minutes, going by the `others`, and whether that is sure."""
    if np.isnan(typical_size(others)):
        return None, True
    if (hours[short] >= 60).any():
        return False, not fits_when_scaled(hours[short], 1 / 60, others)
    as_hours, as_minutes = steps_of(hours), steps_of(np.where(short, hours / 60, hours))
    if as_minutes.clearly_beats(as_hours) or as_hours.clearly_beats(as_minutes):
        return as_minutes.orderly, True
    minutes = fits_when_scaled(hours[short], 1 / 60, others)
    ratio = typical_size(hours[short]) / (60 if minutes else 1) / typical_size(others)
    return minutes, not (ratio < 1 / 3 or ratio > 3)


def _pass_midnight(
    hours: Floats, given: bool, trained: Trained | None, dated: bool, findings: Findings
) -> None:
    """Add 24 hours after midnight, in place, where the rows are a log that runs past it."""
    present = ~np.isnan(hours)
    clock = hours[present]
    if trained and (start := trained.conventions.day_start) is not None:
        clock = clock + 24 * (clock < start)
        hours[present] = _continued(clock) if given else clock
        findings.say(
            "Added 24 hours to the times after midnight, as in the training data, in {}.",
            "Those cover several days. For a later day write the hours in full, as in 54:30.",
            sure=not (trained.values >= start + 24).any(),
        )
        return
    crossings = np.abs(np.diff(clock)) > 12
    if len(clock) < 2 or not (given or crossings.any()):
        return
    if dated and not given and crossings.sum() > 1:
        return
    running = _continued(clock) if given else np.unwrap(clock, period=24)
    running -= 24 * (running.min() // 24)
    steps, span = steps_of(running), float(np.ptp(running))
    if not given:
        moves = np.abs(np.diff(running))
        gaps = int((moves > _LONGEST_STEP).sum())
        # Random times also have short steps, but go back as often as forward.
        if steps.total < 2 or max(steps.breaks, gaps) > steps.total / 5 or (running == clock).all():
            return
        if trained and np.fmin.reduce(trained.values, initial=24) < clock.max() - 12:
            return
        crossing = moves[crossings].max()
        clear = steps.orderly and steps.total >= ENOUGH_STEPS and crossing <= 4 * steps.median
        if trained or span >= 24 or not clear:
            if not (dated and span >= 24):
                findings.ask(
                    "The times start again from 0 at midnight in {}",
                    "read them as times of day",
                    "If the rows are one log, set the times to clock; if not, to hours (--times).",
                    {"One log": {"times": "clock"}, "Times of day": {"times": "hours"}},
                )
            return
    hours[present] = running
    findings.decide(
        format="overnight", day_start=max(float(running.min()) - max(24 - span, 0) / 2, 0)
    )
    findings.say("Added 24 hours to the times after midnight in {}.")


def _continued(clock: Floats) -> Floats:
    """Each step against the direction of the column is a new day."""
    steps = np.sign(np.diff(clock))
    direction = 1 if steps.sum() >= 0 else -1
    days = direction * np.concatenate([[0], np.cumsum(steps == -direction)])
    return np.asarray(clock + 24 * (days - days.min()), np.float64)
