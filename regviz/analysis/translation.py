"""The same penalty in the words of scikit-learn, glmnet and MATLAB, and back.

With n the total weight, each tool minimises RSS/2n + a·(r·Σ|β| + (1 − r)·Σβ²/2s), for its own
strength a and ratio r. s is 1, except that glmnet has the spread of the target there.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from regviz.analysis.fit import Fit
from regviz.analysis.settings import LAMBDA_RANGE, is_usable_lambda
from regviz.data.table import suggest
from regviz.errors import RegvizError

SCIKIT_LEARN, GLMNET, MATLAB = TOOLS = ("scikit-learn", "glmnet", "MATLAB")

_FUNCTIONS = {
    SCIKIT_LEARN: ("Lasso", "LassoLars", "Ridge", "ElasticNet", "LinearRegression"),
    GLMNET: ("glmnet", "lm"),
    MATLAB: ("lasso", "ridge", "fitlm"),
}
_LEAST_SQUARES = ("LinearRegression", "lm", "fitlm")
# Each tool's names for the strength and for the ratio.
_KNOBS = {SCIKIT_LEARN: ("alpha", "l1_ratio"), GLMNET: ("lambda", "alpha")}
_KNOBS[MATLAB] = _KNOBS[GLMNET]
# Arguments that say how to search, and not what for.
_HARMLESS = {"x", "y", "tol", "max_iter", "solver", "selection", "random_state", "precompute"}
_HARMLESS |= {"warm_start", "copy_x", "thresh", "maxit", "reltol", "maxiter"}
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
# Perhaps assigned to something, and perhaps named with its package. R's c() is only a list.
_CALL = r"(?:(?:\w+|\[[^]]*\]) ?(?:=|<-) ?)?(?:\w+[.:]+)*(\w+) ?\((.*)\)"
_LONGEST_CALL = 2000


@dataclass(frozen=True)
class Translation:
    """`call` is empty where the tool cannot make this fit. X stands for the terms."""

    tool: str
    call: str
    remark: str


def translations(fit: Fit) -> list[Translation]:
    return [Translation(tool, _call(fit, tool), " ".join(_remarks(fit, tool))) for tool in TOOLS]


def from_tool(fit: Fit, tool: str, text: str) -> dict[str, Any]:
    """Changes to `penalty`, `lam` and `mix`, from a call, some of its arguments, or one number.

    In a whole call what is left out takes the tool's default, and otherwise stays as it is.
    """
    if tool not in TOOLS:
        raise RegvizError(f"There is no translation for “{tool}”. {suggest(tool, TOOLS)}")
    function, positional, named = _parsed(tool, text)
    whole, (strength_name, ratio_name) = bool(function), _KNOBS[tool]
    mix = fit.settings.penalization.mix
    if function in _LEAST_SQUARES:
        return {"penalty": "none", "lam": None, "mix": mix}
    if not whole:
        function = _function(fit, tool, with_ratio=ratio_name in named)
    if whole and tool != SCIKIT_LEARN:
        # The data come first. Only ridge then takes its strength, and a flag, by position.
        del positional[: sum(not re.fullmatch(_NUMBER, part) for part in positional[:2])]
        if function == "ridge" and positional[1:] in (["0"], ["1"]):
            del positional[1]
    if len(positional) > (not whole or tool == SCIKIT_LEARN or function == "ridge"):
        raise RegvizError(f"Name the arguments, as in {strength_name} = 0.1.")
    if positional and strength_name in named:
        raise RegvizError(f"{strength_name} is given twice. Name the other argument.")
    if positional:
        named[strength_name] = positional[0]
    strength = _number(strength_name, named.pop(strength_name, None), math.inf)
    ratio = None
    if function in ("ElasticNet", "glmnet", "lasso") and ratio_name in named:
        ratio = _number(ratio_name, named.pop(ratio_name), 1.0)
    _check_others(fit, tool, function, named, whole)
    if function in ("Ridge", "ridge"):
        l1, l2 = 0.0, strength / _ridge_factor(fit, tool)
    else:
        if ratio is None and whole:
            ratio = 0.5 if function == "ElasticNet" else 1.0
        elif ratio is None:
            ratio = _theirs(fit, tool, 1.0)[1]
        weight = strength * _count(fit, tool)
        l1, l2 = 2 * weight * ratio, weight * (1 - ratio) / _spread(fit, tool)
    lam = float(f"{l1 + l2:.11g}")
    if not is_usable_lambda(lam):
        raise RegvizError(f"That would be λ = {lam:g}. It must be {LAMBDA_RANGE}.")
    if l1 and l2:
        return {"penalty": "elastic-net", "lam": lam, "mix": float(f"{l1 / (l1 + l2):.11g}")}
    return {"penalty": "lasso" if ratio else "ridge", "lam": lam, "mix": mix}


def _function(fit: Fit, tool: str, with_ratio: bool = False) -> str:
    """The tool's function for this fit's penalty; its lasso, if the fit has no λ."""
    share = _share(fit)
    if tool == SCIKIT_LEARN:
        return "ElasticNet" if with_ratio or 0 < share < 1 else "Lasso" if share else "Ridge"
    return "glmnet" if tool == GLMNET else "lasso" if with_ratio or share else "ridge"


def _share(fit: Fit) -> float:
    return fit.path.l1_share if fit.path.penalty.knob == "lam" else 1.0


def _theirs(fit: Fit, tool: str, lam: float) -> tuple[float, float]:
    """The tool's strength and ratio."""
    share = _share(fit)
    l1, l2 = share / 2, (1 - share) * _spread(fit, tool)
    return lam * (l1 + l2) / _count(fit, tool), l1 / (l1 + l2)


def _count(fit: Fit, tool: str) -> float:
    """glmnet scales its penalty factors to a mean of 1, so exempting terms burdens the rest."""
    terms, free = len(fit.design.names), len(fit.problem.free)
    burden = terms / (terms - free) if tool == GLMNET and free < terms else 1.0
    return fit.model.train.weight * burden


def _spread(fit: Fit, tool: str) -> float:
    target = fit.problem.target
    return (math.sqrt(target @ target / fit.model.train.weight) or 1.0) if tool == GLMNET else 1.0


def _ridge_factor(fit: Fit, tool: str) -> float:
    """MATLAB's ridge standardises by the SD that divides by n − 1."""
    rows = max(fit.sample.train_count, 2)
    return (rows - 1) / rows if tool == MATLAB else 1.0


def _switches(fit: Fit, tool: str) -> dict[str, bool]:
    """All are on by default. Without an intercept no tool standardises as regviz does."""
    problem = fit.problem
    if tool == SCIKIT_LEARN:
        return {"fit_intercept": problem.intercept}
    scales = problem.standardize and problem.intercept
    return {"standardize": scales, "intercept": problem.intercept}


def _obstacle(fit: Fit, tool: str) -> str | None:
    problem = fit.problem
    if fit.is_least_squares:
        return None
    if fit.path.penalty.knob == "size":
        return f"{tool} has no best-subset search."
    if problem.free and tool != GLMNET:
        return f"{tool} cannot exempt terms from the penalty."
    plain = problem.standardize and problem.intercept and fit.sample.weights is None
    if _function(fit, tool) == "ridge" and not plain:
        return "Its ridge always centres and standardises, and takes no weights."
    return None


def _call(fit: Fit, tool: str) -> str:
    if _obstacle(fit, tool):
        return ""
    weighted, intercept = fit.sample.weights is not None, fit.problem.intercept
    off = [name for name, on in _switches(fit, tool).items() if not on]
    strength, ratio = (f"{value:.12g}" for value in _theirs(fit, tool, fit.lam))
    function = _function(fit, tool)
    if tool == SCIKIT_LEARN:
        arguments = [f"alpha={fit.lam:.12g}" if function == "Ridge" else f"alpha={strength}"]
        arguments += [f"l1_ratio={ratio}"] * (function == "ElasticNet")
        if fit.is_least_squares:
            function, arguments = "LinearRegression", []
        arguments += [f"{name}=False" for name in off]
    elif tool == GLMNET:
        arguments = ["X", "y", f"alpha = {ratio}", f"lambda = {strength}"]
        arguments += [f"{name} = FALSE" for name in off]
        if free := ", ".join(str(j + 1) for j in fit.problem.free):
            arguments += [f"penalty.factor = replace(rep(1, ncol(X)), c({free}), 0)"]
        if fit.is_least_squares:
            function, arguments = "lm", ["y ~ X" if intercept else "y ~ X - 1"]
        arguments += ["weights = w"] * weighted
    elif fit.is_least_squares:
        function, arguments = "fitlm", ["X", "y", *["'Intercept', false"] * (not intercept)]
        arguments += ["'Weights', w"] * weighted
    elif function == "ridge":
        arguments = ["y", "X", f"{fit.lam * _ridge_factor(fit, tool):.12g}", "0"]
    else:
        arguments = ["X", "y", f"'Lambda', {strength}", *[f"'Alpha', {ratio}"] * (ratio != "1")]
        arguments += [f"'{name.title()}', false" for name in off] + ["'Weights', w"] * weighted
    return f"{function}({', '.join(arguments)})"


def _remarks(fit: Fit, tool: str) -> Iterator[str]:
    problem, weighted = fit.problem, fit.sample.weights is not None
    if tool == MATLAB:
        yield "Follows MATLAB’s documentation, and has not been tested against it."
    if obstacle := _obstacle(fit, tool):
        yield obstacle
        return
    if fit.has_scaled_powers:
        yield "X holds the powers of the inputs once they are scaled to [−1, 1]."
    if weighted and tool == SCIKIT_LEARN:
        yield "Give the weights to fit as sample_weight."
    if fit.is_least_squares:
        if not fit.is_unique_least_squares:
            yield "Many coefficients fit equally well, and it may give others."
        return
    if problem.standardize and not problem.intercept:
        yield f"First divide each term by its{' weighted' * weighted} root mean square."
    elif problem.standardize and tool == SCIKIT_LEARN:
        yield f"First standardise the terms with StandardScaler{', weighted too' * weighted}."
    if tool == GLMNET and _share(fit) < 1:
        yield "This allows for glmnet dividing its ridge part by the spread of y."
    if fit.path.refits:
        yield "This selects the terms; then refit them by least squares."
    if _function(fit, tool) not in ("Ridge", "ridge"):
        effort = {SCIKIT_LEARN: "tol", GLMNET: "thresh", MATLAB: "RelTol"}[tool]
        yield f"It stops near the optimum; lower {effort} to agree closely."


def _parsed(tool: str, text: str) -> tuple[str, list[str], dict[str, str]]:
    """The function (or nothing), the unnamed arguments and the named ones, all as text."""
    if len(text) > _LONGEST_CALL:
        raise RegvizError(f"A call may have at most {_LONGEST_CALL:,} characters.")
    function, text = "", " ".join(text.split()).removesuffix(";")
    call = re.fullmatch(_CALL, text)
    if call and call[1] != "c":
        function, text = call.groups()
        if function not in (known := _FUNCTIONS[tool]):
            raise RegvizError(f"“{function}” cannot be translated. {suggest(function, known)}")
    positional, named, parts = [], {}, iter(_split(text))
    for part in parts:
        name, equals, value = part.partition("=")
        if not equals and re.fullmatch(r"""(['"])\w+\1""", part):
            name, value = part[1:-1], next(parts, "")
        elif not equals:
            positional.append(part)
            continue
        name = name.strip().lower()
        name = "lambda" if (tool, name) == (GLMNET, "s") else name
        if name in named:
            raise RegvizError(f"{name} is given twice.")
        named[name] = value.strip()
    return function, positional, named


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


def _number(name: str, text: str | None, most: float) -> float:
    if text is None:
        raise RegvizError(f"Give {name} as one number, as in {name} = 0.1.")
    if not (re.fullmatch(_NUMBER, text) and 0 <= float(text) <= most and float(text) < math.inf):
        limits = "from 0 to 1" if most == 1 else "0 or more"
        raise RegvizError(f"{name} must be one plain number, {limits}, not “{text}”.")
    return float(text)


def _check_others(fit: Fit, tool: str, function: str, named: dict[str, str], whole: bool) -> None:
    """Refuse whatever would make the tool's fit another than the one that is about to be shown."""
    problem, switches = fit.problem, _switches(fit, tool)
    for name, wanted in switches.items():
        given = named.get(name, "true" if whole else str(wanted)).lower()
        if given not in (("true", "t", "1") if wanted else ("false", "f", "0")):
            raise RegvizError(
                f"This fit corresponds to {name} {'on' if wanted else 'off'}, and the call does "
                "not. Change that setting first, or the call."
            )
    if function == "ridge" and not (all(switches.values()) and fit.sample.weights is None):
        raise RegvizError("MATLAB’s ridge is only for standardised fits without weights.")
    allowed = {*_HARMLESS, *switches}
    allowed |= {"weights"} if fit.sample.weights is not None else set()
    allowed |= {"penalty.factor"} if problem.free else set()
    allowed |= {"family"} if named.get("family", "").strip("'\"") == "gaussian" else set()
    if others := sorted(named.keys() - allowed):
        raise RegvizError(f"“{others[0]}” has no counterpart in this fit. Leave it out.")
