"""What stands before and after the digits of a number: minus signs, brackets, units and flags."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl

from regviz.base.arrays import Floats, Mask
from regviz.data.reading.values.vocabulary import CURRENCY, is_unit

_SYMBOL_FLAG = re.compile(r"[*#†‡⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᵖʳᵉ⁾]+|[\[(]\w{1,3}[\])]")
_LETTER_FLAG = re.compile(r"[a-zA-Z]|[bcdefnprsuz]{2,3}|est\.?|prov\.?")
# 12k and 3M are not 12 and 3 with a flag.
_MULTIPLIERS = ("k", "K", "m", "M", "B", "G", "T", "bn")
_SIGN = re.compile(f"{CURRENCY}|[%‰]")


class Applied(NamedTuple):
    """The cells that lost a flag, brackets or a sign, and how many lost each sign or unit."""

    flagged: Mask
    bracketed: Mask
    signed: Mask
    signs: Counter[str]


class _Affix(NamedTuple):
    """`sign` is a currency or %, and `suffix` any other text left after the digits."""

    negative: bool
    bracketed: bool
    flagged: bool
    sign: str
    suffix: str


def apply_affixes(values: Floats, affixes: pl.DataFrame, fractional: bool) -> Applied:
    """Negate `values` in place where their affixes say so, and set NaN where those make no sense.

    `affixes` has a `row` and its `affix`. `fractional` says that most values have a decimal mark.
    """
    groups = affixes.group_by("affix", maintain_order=True).agg("row")
    rows_by_affix = [
        (_read_affix(affix), rows.to_numpy()) for affix, rows in zip(*groups, strict=True)
    ]
    total = int(np.count_nonzero(~np.isnan(values)))
    suffixes: Counter[str] = Counter()
    for affix, rows in rows_by_affix:
        if affix and affix.suffix:
            suffixes[affix.suffix] += len(rows)
    unit = _shared_unit(suffixes, total)
    # 1A, 2B and 3C are labels, but 1.5p among plain numbers is a provisional figure.
    letters_flag = suffixes.total() <= total / 2 or fractional or _are_flags(values, affixes)
    flagged, bracketed, signed = np.zeros((3, len(values)), bool)
    applied = Applied(flagged, bracketed, signed, Counter())
    for affix, rows in rows_by_affix:
        suffix = affix.suffix if affix else ""
        is_flag = letters_flag and _is_letter_flag(suffix) and not (unit and is_unit(suffix))
        if affix is None or not (suffix in ("", unit) or is_flag):
            values[rows] = np.nan
            continue
        values[rows] *= -1 if affix.negative else 1
        applied.flagged[rows] = affix.flagged or is_flag
        applied.bracketed[rows] = affix.bracketed
        if sign := affix.sign or (suffix if suffix == unit else ""):
            applied.signed[rows] = True
            applied.signs[sign] += len(rows)
    return applied


def _are_flags(values: Floats, affixes: pl.DataFrame) -> bool:
    """For letters after most numbers. Labels such as 1a and 1b use each number with each letter."""
    lettered = affixes.filter(pl.col("affix").str.contains(r"\|.*[a-zA-Z]"))
    numbers = lettered.with_columns(number=values[lettered["row"].to_numpy()])
    some_plain = len(lettered) < int(np.count_nonzero(~np.isnan(values)))
    spaced = bool(lettered["affix"].str.contains(r"\|\s").all())
    lower = not lettered["affix"].str.contains("[A-Z]").any()
    paired = numbers.n_unique(["number", "affix"]) > 1.25 * numbers["number"].n_unique()
    return not paired and spaced + lower + some_plain >= 2


def _read_affix(affix: str) -> _Affix | None:
    """The meaning of the text before and after the digits, which a bar separates."""
    before, _, after = affix.partition("|")
    after = after.strip()
    flag = _SYMBOL_FLAG.search(after)
    # The ² of m² is no footnote.
    flagged = bool(flag and flag.end() == len(after) and not (flag.start() and is_unit(after)))
    if flag and flagged:
        after = after[: flag.start()].strip()
    bracketed = "(" in before
    if bracketed:
        if ")" not in after:
            return None
        after = after.replace(")", "", 1).strip()
    minuses = sum(before.count(minus) for minus in "-−–") + bracketed
    if after == "-":
        minuses, after = minuses + 1, ""
    if minuses + before.count("+") > 1:
        return None
    sign = before.strip("-+−–( \t\xa0\u202f\u2009")
    if not sign and _SIGN.fullmatch(after):
        sign, after = after, ""
    return _Affix(minuses == 1, bracketed, flagged, sign, after)


def _is_letter_flag(suffix: str) -> bool:
    return bool(_LETTER_FLAG.fullmatch(suffix)) and suffix not in _MULTIPLIERS


def _shared_unit(suffixes: Counter[str], total: int) -> str | None:
    """The unit written after the numbers. A single letter must follow nearly all of them."""
    for suffix, count in suffixes.most_common():
        if is_unit(suffix):
            return suffix if len(suffix) > 1 or count > 0.8 * total else None
    return None
