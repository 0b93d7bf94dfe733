"""Exact derivatives of a formula by its parameters, carried forward through its steps."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from regviz.base.arrays import Floats
from regviz.data.formula_parser import Symbol
from regviz.features.block import Columns
from regviz.features.formulas import Formula

# For each argument, the derivative of the result from the arguments and the result itself.
_SLOPES: dict[np.ufunc, tuple[Callable[..., Any], ...]] = {
    np.add: (lambda a, b, f: 1.0, lambda a, b, f: 1.0),
    np.subtract: (lambda a, b, f: 1.0, lambda a, b, f: -1.0),
    np.multiply: (lambda a, b, f: b, lambda a, b, f: a),
    np.divide: (lambda a, b, f: 1 / b, lambda a, b, f: -f / b),
    np.power: (lambda a, b, f: b * a ** (b - 1), lambda a, b, f: f * np.log(a)),
    np.positive: (lambda a, f: 1.0,),
    np.negative: (lambda a, f: -1.0,),
    np.sin: (lambda a, f: np.cos(a),),
    np.cos: (lambda a, f: -np.sin(a),),
    np.tan: (lambda a, f: 1 + f * f,),
    np.arcsin: (lambda a, f: 1 / np.sqrt(1 - a * a),),
    np.arccos: (lambda a, f: -1 / np.sqrt(1 - a * a),),
    np.arctan: (lambda a, f: 1 / (1 + a * a),),
    np.sinh: (lambda a, f: np.cosh(a),),
    np.cosh: (lambda a, f: np.sinh(a),),
    np.tanh: (lambda a, f: 1 - f * f,),
    np.exp: (lambda a, f: f,),
    np.log: (lambda a, f: 1 / a,),
    np.log2: (lambda a, f: 1 / (a * np.log(2)),),
    np.log10: (lambda a, f: 1 / (a * np.log(10)),),
    np.sqrt: (lambda a, f: 0.5 / f,),
    np.absolute: (lambda a, f: np.sign(a),),
    np.sign: (lambda a, f: 0.0,),
    np.floor: (lambda a, f: 0.0,),
}


def derivatives(
    formula: Formula, columns: Columns, values: Mapping[str, float]
) -> dict[str, Floats]:
    """By each parameter of the formula that has one of the `values`, and at those.

    A formula can reach a limit through infinity, as 1/(1 + (c/x)^h) does at x = 0. Nothing moves it
    there, so a derivative that is undefined is given as 0.
    """
    stack: list[tuple[Any, dict[str, Any]]] = []
    with np.errstate(all="ignore"):
        for step in formula.steps:
            if isinstance(step, Symbol):
                partials = {step.name: 1.0} if step.name in values else {}
                stack.append((np.float64(values.get(*step)), partials))
            elif not isinstance(step, np.ufunc):
                stack.append((columns[step] if isinstance(step, str) else np.float64(step), {}))
            else:
                arguments, inner = zip(*stack[-step.nin :], strict=True)
                result, total = step(*arguments), dict[str, Any]()
                for slope, partials in zip(_SLOPES[step], inner, strict=True):
                    outer = slope(*arguments, result) if partials else 0.0
                    for name, part in partials.items():
                        total[name] = total.get(name, 0.0) + outer * part
                stack[-step.nin :] = [(result, total)]
    result, total = stack[0]
    return {
        name: np.where(np.isfinite(part), part, np.zeros(np.shape(result)))
        for name, part in total.items()
    }
