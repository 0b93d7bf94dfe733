"""The words and signs that files use for missing values, units, totals and notes."""

import re
import unicodedata

# So common that reading them as missing needs no note. All in lower case.
ORDINARY_MISSING = ("na", "n/a", "nan", "null", "?", "<na>", "#n/a", "nat", "\\n")

# Missing among numbers and dates only: among words, "none" or "-" may well be a level. Statistical
# offices add a reason to the marker, as in ": c", "[x]" and "(D)". Both re and polars compile this.
OTHER_MISSING = (
    r"[-–—−.…:*_/?#]+|n\.? ?[adv]\.?|n/[dv]|k\.? ?a\.?|none|nil|missing|unknown|no data"
    r"|not available|[-+]nan|-?nan\(ind\)|-?1\.#(?:ind|qnan)0*|: ?[a-z]{1,3}|\[[a-z]{1,3}\]"
    r"|#(?:na|nv|div/0!|value!|ref!|num!|null!|name\?|wert!|zahl!|spill!|calc!|field!"
    r"|blocked!|connect!|busy!|unknown!|python!|external!|getting_data)"
)

# A whole number in this range may be a year.
FIRST_YEAR, LAST_YEAR = 1750, 2200

CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺¢]|USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|kr|zł)"

_SYMBOL = (
    r"(?:[pnµμumcdhkMG]?(?:m|g|s|l|L|Hz|V|A|W|Wh|Ah|J|N|Pa|bar|mol|M|Ω|Ohm|S|F|T|eV|B|rad)"
    r"|[KChdt]|°[CFK]?|º[CF]|℃|Å|%|‰)"
)
_UNIT_WORD = (
    r"(?i:deg(?:rees?)?[ _]?[cfknet]?|celsius|kelvin|sec(?:ond)?s?|mins?|minutes|hrs?|hours|days"
    r"|weeks|months|yrs?|years|mo|dy|mn|pp[mbt]v?|psi|psu|atm|torr|mmhg|rpm|bpm|mph|kph|kts?|knots"
    r"|db|ft|feet|in|inch(?:es)?|mi|miles|lbs?|oz|ha|k?cal|met(?:er|re)s|grams|volts?|amps|amperes?|watts?|ohms?"
    r"|tonnes|tons|counts|cps|a\.?u\.?|abs|lux|ntu|percent|per cent|pct|prozent|anzahl|number"
    r"|persons|thousands?|millions?|billions?|tsd\.?|mill?\.?|mio\.?|mrd\.?|euros?|dollars|utc"
    r"|ts|rn|bits|in \(%\)|units?|unitless|yyyy.*|dd.mm.*|mm.dd.*|hh:mm.*|\d{4} ?= ?100)"
)
_FACTOR = rf"(?:{_SYMBOL}|{_UNIT_WORD}|{CURRENCY})(?:\^?-?[1-4]|[²³]|⁻[¹²³])?"
_UNIT = re.compile(
    rf"(?:1/|(?:in )?1[ ,.]?000 |in )?{_FACTOR}(?:(?:[/·*. ]| per ){_FACTOR}){{0,3}}"
)
_BRACKETED = re.compile(r"\[(.*)\]|\((.*)\)")

# What some programs write under the names to give each column's type.
TYPE_NAME = re.compile(
    r"<\w+>|\d+[sdn]|(?:u?int|float|[iuf])\d+|int(?:eger)?|float|double|real|numeric|str(?:ing)?"
    r"|char(?:acter)?|bool(?:ean)?|factor|continuous|discrete",
    re.IGNORECASE,
)

TOTALS = (
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sub-total",
    "sum",
    "summe",
    "gesamt",
    "insgesamt",
    "zusammen",
    "totale",
    "totaal",
    "totalt",
    "ensemble",
)
SUMMARIES = re.compile(
    r"all|overall|mean|average|avg|median|mittelwert|moyenne|sd|st\.?d\.? ?(?:dev\.?|ev)?"
    r"|standard deviation|min(?:imum)?|max(?:imum)?|count|total .*|.* total"
)

# How a remark begins, or the key of a line of metadata.
REMARK = re.compile(
    r"[*†©@(\[_=>-]|\d\)|.*[:=](?:\s|$)|(?:sources?|notes?|footnotes?|quelle|fuente|title|copyright"
    r"|operator|instrument|author|user|created|generated|exported|version|n?points|end of)\b",
    re.IGNORECASE,
)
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


def is_unit(text: str) -> bool:
    return len(text) <= 40 and bool(_UNIT.fullmatch(text) or _BRACKETED.fullmatch(text))


def bare_unit(text: str) -> str | None:
    """The unit without its brackets, or None where the cell says that there is none."""
    if bracketed := _BRACKETED.fullmatch(text):
        text = (bracketed[1] or bracketed[2] or "").strip()
    return text if text.strip("-–—") and text.lower() not in ("unit", "units") else None


def is_total(text: str) -> bool:
    label = text.lower().rstrip(": ")
    return label in TOTALS or bool(SUMMARIES.fullmatch(label))


def is_same_unit(first: str, second: str) -> bool:
    """Return whether two spellings name one unit. regviz never converts between units."""
    return _usual_spelling(first) == _usual_spelling(second)


def _usual_spelling(unit: str) -> str:
    unit = re.sub(r"[\s^_]", "", unicodedata.normalize("NFKC", unit))
    for usual, others in _SPELLINGS.items():
        if re.fullmatch(others, unit, re.IGNORECASE):
            return usual
    # KG is kg, but M is mega or molar where m is milli or metres.
    return "".join(letter if letter == "M" else letter.lower() for letter in unit).replace("μ", "u")
