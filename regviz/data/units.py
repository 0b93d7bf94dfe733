"""Whether two spellings name the same unit. regviz never converts between units."""

import re
import unicodedata

_SPELLINGS = {
    "s": "secs?|seconds?",
    "min": "mins|minutes?",
    "h": "hrs?|hours?",
    "d": "days?",
    "yr": "yrs|years?",
    "c": r"(?:[°o]|deg(?:rees?)?)c|celsius",
    "f": r"(?:[°o]|deg(?:rees?)?)f|fahrenheit",
    "g": "grams?",
    "m": "met(?:er|re)s?",
    "lb": "lbs",
    "ft": "feet",
    "in": "inch(?:es)?",
    "%": "percent|pct",
    "$": r"usd|us\$|dollars?",
    "€": "eur|euros?",
    "£": "gbp",
}


def is_same_unit(first: str, second: str) -> bool:
    return _usual_spelling(first) == _usual_spelling(second)


def _usual_spelling(unit: str) -> str:
    unit = re.sub(r"[\s^_]", "", unicodedata.normalize("NFKC", unit))
    for usual, others in _SPELLINGS.items():
        if re.fullmatch(others, unit, re.IGNORECASE):
            return usual
    # KG is kg, but M is mega or molar where m is milli or metres.
    return "".join(letter if letter == "M" else letter.lower() for letter in unit).replace("μ", "u")
