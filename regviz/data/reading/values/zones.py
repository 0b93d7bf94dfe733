"""Names of time zones, which matter when they change within a column."""

import polars as pl

from regviz.data.reading.values.findings import Findings

UTC_NOTE = "Converted times to UTC in {}."
_UTC = {"utc": 0.0, "gmt": 0.0, "z": 0.0}
# Hours ahead of UTC. A name such as CST has several meanings, so all must be from one region.
_REGIONS: tuple[dict[str, float], ...] = (
    {"nst": -3.5, "ndt": -2.5, "ast": -4, "adt": -3, "est": -5, "edt": -4, "cst": -6, "cdt": -5}
    | {"mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "akst": -9, "akdt": -8, "hst": -10},
    {"wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3},
    {"awst": 8, "acst": 9.5, "acdt": 10.5, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
)


def seconds_ahead(parts: pl.DataFrame, usual: str | None, findings: Findings) -> pl.Expr:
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
