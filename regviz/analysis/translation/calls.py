"""A function call in Python, R or MATLAB, taken apart as text. Nothing in it is ever run."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from regviz.base.errors import RegvizError
from regviz.data.table import suggest

_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
# Perhaps assigned to something, and perhaps named with its package.
_CALL = r"(?:(?:\w+|\[[^]]*\]) ?(?:=|<-) ?)?(?:\w+[.:]+)*(\w+) ?\((.*)\)"
_LONGEST_CALL = 2000


class Call(NamedTuple):
    function: str
    """Empty if only arguments were given."""
    positional: list[str]
    named: dict[str, str]
    """By their names in lower case."""


def parse_call(text: str, functions: Sequence[str], synonyms: Mapping[str, str]) -> Call:
    """A call of one of `functions`, or bare arguments. `synonyms` rename arguments."""
    if len(text) > _LONGEST_CALL:
        raise RegvizError(f"A call may have at most {_LONGEST_CALL:,} characters.")
    function, text = "", " ".join(text.split()).removesuffix(";")
    call = re.fullmatch(_CALL, text) if len(_split(text)) == 1 else None
    # R's c() is only a list.
    if call and call[1] != "c":
        function, text = call.groups()
        if function not in functions:
            raise RegvizError(f"“{function}” cannot be translated. {suggest(function, functions)}")
    positional, named, parts = [], {}, iter(_split(text))
    for part in parts:
        name, equals, value = part.partition("=")
        if re.fullmatch(r"""(['"])\w+\1""", part):
            # MATLAB writes 'Name', value.
            name, value = part[1:-1], next(parts, "")
        elif not (equals and re.fullmatch(r"[\w.]+ ?", name)):
            positional.append(part)
            continue
        name = name.strip().lower()
        name = synonyms.get(name, name)
        if name in named:
            raise RegvizError(f"{name} is given twice.")
        named[name] = value.strip()
    return Call(function, positional, named)


def is_plain_number(text: str) -> bool:
    """Stricter than `float`, which also takes nan, inf and 1_000."""
    return re.fullmatch(_NUMBER, text) is not None


def number_argument(name: str, text: str | None, most: float) -> float:
    if text is None:
        raise RegvizError(f"Give {name} as one number, as in {name} = 0.1.")
    if only := re.fullmatch(r"c\( ?([^,]*?) ?\)|\[ ?([^,]*?) ?\]", text):
        text = only[1] or only[2] or text
    if not (is_plain_number(text) and 0 <= float(text) <= most and float(text) < math.inf):
        limits = "from 0 to 1" if most == 1 else "0 or more"
        raise RegvizError(f"{name} must be one plain number, {limits}, not “{text}”.")
    return float(text)


def _split(text: str) -> list[str]:
    """At the commas that are outside brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]
