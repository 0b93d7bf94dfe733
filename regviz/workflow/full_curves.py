"""A curve that a flag or a keyword gives in full, such as `A*exp(-k*x) + c`."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from regviz.base.errors import RegvizError
from regviz.base.words import listed
from regviz.features.formulas import parse, unknown_names
from regviz.features.parameters.typed_curve import TypedCurve, typed_curve


def split_curves(
    terms: Sequence[str], fitted: Collection[str], in_use: Iterable[str], columns: Collection[str]
) -> dict[str, TypedCurve]:
    """Return, by their text, the terms with `fitted` names that only scale or shift them.

    The term's coefficient and the intercept do that work, so no data could determine such a name.
    It stays if another term has it, or if it is otherwise `in_use`.
    """
    uses = Counter([*in_use, *(name for text in terms for name in unknown_names(text, columns))])
    curves = {}
    for text in terms:
        names = unknown_names(text, columns)
        # A formula with a mistake stays whole, and is refused as it was typed.
        with suppress(RegvizError):
            parse(text, columns, parameters=dict.fromkeys(names, 1.0))
            curve = typed_curve(text, [name for name in names if name in fitted])
            if curve.terms and {uses[name] for name in curve.coefficients} == {1}:
                curves[text] = curve
    return curves


def describe_split(text: str, curve: TypedCurve) -> str:
    return (
        f"Fitted “{text}” as {listed(curve.terms)}. The coefficients"
        f"{' and the intercept' if curve.intercept else ''} take the place of "
        f"{listed(curve.coefficients)}."
    )
