"""A curve typed in full, such as `A*exp(-k*x) + c`, as the terms of a linear model."""

from collections.abc import Collection
from typing import NamedTuple

from regviz.data.formula_parser import TOKEN, is_call, is_free_name

_SUMS, _PRODUCTS = ("+", "-", "−"), ("*", "×", "/")


class TypedCurve(NamedTuple):
    terms: tuple[str, ...]
    coefficients: tuple[str, ...] = ()
    """The names that the intercept and the terms' own coefficients stand in for."""
    intercept: bool = False


def typed_curve(text: str, names: Collection[str]) -> TypedCurve:
    """`text` is a valid formula, and `names` are those in it that are still to be fitted.

    Every term has a coefficient already, so the data could not determine a name that only scales
    a term. A formula that has no such name, or that ties terms together with one, stays whole.
    """
    summands = [(sign, _split(part, _PRODUCTS)) for sign, part in _split(text, _SUMS)]
    factors = [_names_in(factor) for _, product in summands for _, factor in product]
    free = set(names).difference(*(used for used in factors if not used.issubset(names)))
    terms, rest, scaled, intercept = list[str](), "", 0, False
    for sign, product in summands:
        kept = [(by, part) for by, part in product if not set() < _names_in(part) <= free]
        term = "".join(by + part for by, part in kept).lstrip("*×")
        term = f"1{term}" if term.startswith("/") else term
        if len(kept) == len(product):
            rest += sign + term
            continue
        scaled += 1
        if _names_in(term).issubset(names):
            intercept = True
        else:
            terms.append(term)
    if rest:
        terms.append(rest.removeprefix("+"))
    left = [_names_in(term) for term in terms]
    if not 0 < scaled <= len(free) or any(used & free or used.issubset(names) for used in left):
        return TypedCurve((text,))
    return TypedCurve(tuple(terms), tuple(name for name in names if name in free), intercept)


def _names_in(text: str) -> set[str]:
    """Of columns and parameters."""
    tokens = (token for token in TOKEN.finditer(text) if not is_call(token))
    return {t.group() for t in tokens if t.lastgroup == "quoted" or is_free_name(t.group())}


def _split(text: str, operators: Collection[str]) -> list[tuple[str, str]]:
    """The parts between the `operators` outside brackets, each with the one before it."""
    parts, operator, start, depth, after_operand = [], "", 0, 0, False
    for token in TOKEN.finditer(text):
        word = token.group()
        if word in operators and after_operand and not depth:
            parts.append((operator, text[start : token.start()].strip()))
            operator, start = word, token.end()
        depth += (word == "(") - (word == ")")
        after_operand = token.lastgroup != "symbol" or word == ")"
    return [*parts, (operator, text[start:].strip())]
