"""A quick guess at what one cell holds, good enough to find the table within a file."""

import re
from enum import Enum

from regviz.base.tasks import checkpoint
from regviz.data.reading.values.dates import LOOKS_LIKE_MOMENT
from regviz.data.reading.values.vocabulary import CURRENCY, ORDINARY_MISSING, OTHER_MISSING, is_unit


class Cell(Enum):
    EMPTY = 0
    MISSING = 1
    NUMBER = 2
    DATE = 3
    WORD = 4


VALUES = (Cell.NUMBER, Cell.DATE)

PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")
_NUMBER = re.compile(
    rf"[(<>≤≥]? ?[-+−–]?(?:{CURRENCY}\s?)?[-−(]?"
    r"(?:\d{1,3}(?:,\d\d)*(?:[.,'’\s]\d{3})+(?:[.,]\d*)?|\d+[.,]?\d*|[.,]\d+)(?:[eEdD][-+−]?\d+)?"
    rf"\s?(?:%|{CURRENCY})?[-)]?(?:\s?[*#†‡]+|\s?[(\[]\w{{1,3}}[)\]])?"
    r"|[-+]?\d*[.,]\d+ ?[a-zA-Z]|\d+ [a-z]|[-+−]?(?i:inf|infinity|∞)"
)
# In brackets, a letter is more often a unit than a reason for a missing value.
_MISSING = re.compile(rf"(?!\[)(?:{OTHER_MISSING})|\[[xzcu]\]")
_LONGEST_VALUE = 64


def classify(text: str) -> Cell:
    # Every guess about a file's layout comes through here.
    checkpoint()
    if not text:
        return Cell.EMPTY
    if len(text) > _LONGEST_VALUE:
        return Cell.WORD
    if PLAIN_NUMBER.fullmatch(text) or _NUMBER.fullmatch(text):
        return Cell.NUMBER
    if LOOKS_LIKE_MOMENT.fullmatch(text):
        return Cell.DATE
    lower = text.lower()
    if lower in ORDINARY_MISSING or _MISSING.fullmatch(lower):
        return Cell.MISSING
    amount, _, unit = text.partition(" ")
    return Cell.NUMBER if PLAIN_NUMBER.fullmatch(amount) and is_unit(unit) else Cell.WORD
