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
    """The cells that lost a flag or brackets, and how many lost each currency, % sign or unit."""

    flagged: Mask
    bracketed: Mask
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
    found = [(_read_affix(affix), rows.to_numpy()) for affix, rows in zip(*groups, strict=True)]
    total = int(np.count_nonzero(~np.isnan(values)))
    suffixes: Counter[str] = Counter()
    for affix, rows in found:
        if affix and affix.suffix:
            suffixes[affix.suffix] += len(rows)
    unit = _shared_unit(suffixes, total)
    # 1A, 2B and 3C are labels, but 1.5p among plain numbers is a provisional figure.
    letters_flag = suffixes.total() <= total / 2 or fractional
    applied = Applied(np.zeros(len(values), bool), np.zeros(len(values), bool), Counter())
    for affix, rows in found:
        suffix = affix.suffix if affix else ""
        is_flag = letters_flag and _is_letter_flag(suffix) and not (unit and is_unit(suffix))
        if affix is None or not (suffix in ("", unit) or is_flag):
            values[rows] = np.nan
            continue
        values[rows] *= -1 if affix.negative else 1
        applied.flagged[rows] = affix.flagged or is_flag
        applied.bracketed[rows] = affix.bracketed
        if sign := affix.sign or (suffix if suffix == unit else ""):
            applied.signs[sign] += len(rows)
    return applied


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
