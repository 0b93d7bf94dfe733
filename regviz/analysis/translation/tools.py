"""The same penalty in the words of scikit-learn, glmnet and MATLAB, and back.

With n the total weight, each tool minimises RSS/2n + a·(r·Σ|β| + (1 − r)·Σβ²/2s), for its own
strength a and ratio r. s is 1, except that glmnet has the spread of the target there. Under
another loss the deviance takes the place of the RSS, and s is 1.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from regviz.analysis.translation.call_arguments import (
    GLMNET,
    MATLAB,
    REPEATED_IN_MATLAB,
    REPEATED_IN_R,
    SCIKIT_LEARN,
    check_least_squares,
    check_penalized,
    decisive,
    has_family_object,
    penalty_factors,
    switches_of,
    without_fit_method,
)
from regviz.analysis.translation.calls import is_plain_number, number_argument, parse_call
from regviz.base.errors import RegvizError
from regviz.data.table import suggest
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import LAMBDA_RANGE, is_usable_lambda

TOOLS = (SCIKIT_LEARN, GLMNET, MATLAB)

_FUNCTIONS = {
    SCIKIT_LEARN: ("Lasso", "LassoLars", "Ridge", "ElasticNet", "LinearRegression"),
    GLMNET: ("glmnet", "lm"),
    MATLAB: ("lasso", "ridge", "fitlm"),
}
_LEAST_SQUARES = ("LinearRegression", "lm", "fitlm")
# Each tool's names for the strength and for the ratio.
_KNOBS = {
    SCIKIT_LEARN: ("alpha", "l1_ratio"),
    GLMNET: ("lambda", "alpha"),
    MATLAB: ("lambda", "alpha"),
}


@dataclass(frozen=True)
class Translation:
    """`call` is empty where the tool cannot make this fit. X stands for the terms."""

    tool: str
    call: str
    remark: str


def translations(fit: FittedModel) -> list[Translation]:
    return [Translation(tool, _call(fit, tool), " ".join(_remarks(fit, tool))) for tool in TOOLS]


def from_tool(fit: FittedModel, tool: str, text: str) -> dict[str, Any]:
    """Changes to `penalty`, `lam` and `mix`, from a call, some of its arguments, or one number.

    In a whole call what is left out takes the tool's default, and otherwise stays as it is.
    """
    if tool not in TOOLS:
        raise RegvizError(f"There is no translation for “{tool}”. {suggest(tool, TOOLS)}")
    if fit.is_reweighted and (obstacle := _loss_obstacle(fit, tool)):
        raise RegvizError(obstacle)
    synonyms = {"s": "lambda"} if tool == GLMNET else {}
    function, positional, given = parse_call(
        without_fit_method(fit, text), _FUNCTIONS[tool], synonyms
    )
    named = decisive(given, len(fit.design.names))
    # Even its default matters to a fit that exempts terms.
    if fit.problem.free and "penalty.factor" in given:
        named["penalty.factor"] = given["penalty.factor"]
    whole, (strength_name, ratio_name) = bool(function), _KNOBS[tool]
    mix = fit.settings.penalization.mix
    if fit.is_reweighted:
        _take_family(fit, function, named)
    if function in _LEAST_SQUARES:
        check_least_squares(fit, tool, function, positional, named)
        return {"penalty": "none", "lam": None, "mix": mix}
    if fit.problem.free and tool != GLMNET:
        raise RegvizError(f"{tool} cannot exempt terms from the penalty. Exempt none here first.")
    if not whole:
        function = _function(fit, tool, with_ratio=ratio_name in named)
    positional = _unnamed_strength(tool, function, positional, whole)
    if positional and strength_name in named:
        raise RegvizError(f"{strength_name} is given twice. Name the other argument.")
    if positional:
        named[strength_name] = positional[0]
    strength = number_argument(strength_name, named.pop(strength_name, None), math.inf)
    ratio = None
    if function in ("ElasticNet", "glmnet", "lasso") and ratio_name in named:
        ratio = number_argument(ratio_name, named.pop(ratio_name), 1.0)
    check_penalized(fit, tool, function, named, whole)
    if function in ("Ridge", "ridge"):
        l1, l2 = 0.0, strength / _ridge_factor(fit, tool)
    else:
        if ratio is None and whole:
            ratio = 0.5 if function == "ElasticNet" else 1.0
        elif ratio is None:
            ratio = _theirs(fit, tool, 1.0)[1]
        weight = strength * _count(fit, tool)
        spread = 1.0 if has_family_object(named) else _spread(fit, tool)
        l1, l2 = 2 * weight * ratio, weight * (1 - ratio) / spread
    # One digit fewer than the calls are written with, so that a round trip is exact.
    lam = float(f"{l1 + l2:.11g}")
    if not is_usable_lambda(lam):
        raise RegvizError(f"That would be λ = {lam:g}. It must be {LAMBDA_RANGE}.")
    if l1 and l2:
        return {"penalty": "elastic-net", "lam": lam, "mix": float(f"{l1 / (l1 + l2):.11g}")}
    return {"penalty": "lasso" if ratio else "ridge", "lam": lam, "mix": mix}


def _family(fit: FittedModel) -> str:
    """Return glmnet's name for the loss, or “” for squared error and those that it lacks."""
    return fit.likelihood.recipe.family if fit.likelihood.recipe else ""


def _take_family(fit: FittedModel, function: str, named: dict[str, str]) -> None:
    """Remove the arguments that say the loss, and refuse a call that has another."""
    family = _family(fit)
    given = named.pop("family", "gaussian" if function else family)
    if given.strip("'\"()") != family:
        raise RegvizError(f'This fit has family = "{family}", and the call does not.')
    has_exposure = bool(fit.sample.data.exposure)
    if function and has_exposure != bool(named.pop("offset", None)):
        raise RegvizError("Only one of this fit and the call has an exposure, or offset.")


def _loss_obstacle(fit: FittedModel, tool: str) -> str | None:
    if tool == GLMNET and _family(fit):
        return None
    return f"This loss is not translated to {tool}. Export a script instead."


def _unnamed_strength(tool: str, function: str, positional: list[str], whole: bool) -> list[str]:
    """The unnamed arguments less the data: the strength, or nothing."""
    takes_data = whole and tool != SCIKIT_LEARN
    if takes_data:
        positional = positional[sum(not is_plain_number(part) for part in positional[:2]) :]
        # MATLAB's ridge ends with a flag that says only how to report the coefficients.
        if function == "ridge" and positional[1:] in (["0"], ["1"]):
            positional = positional[:1]
    allowed = 0 if takes_data and function != "ridge" else 1
    if len(positional) > allowed:
        raise RegvizError(f"Name the arguments, as in {_KNOBS[tool][0]} = 0.1.")
    return positional


def _function(fit: FittedModel, tool: str, with_ratio: bool = False) -> str:
    """The tool's function for this fit's penalty; its lasso, if the fit has no λ."""
    share = _share(fit)
    if tool == GLMNET:
        return "glmnet"
    if tool == MATLAB:
        return "lasso" if with_ratio or share else "ridge"
    if with_ratio or 0 < share < 1:
        return "ElasticNet"
    return "Lasso" if share else "Ridge"


def _share(fit: FittedModel) -> float:
    share = fit.penalty.l1_share
    return 1.0 if share is None or not fit.penalty.penalizes else share


def _theirs(fit: FittedModel, tool: str, lam: float) -> tuple[float, float]:
    """The tool's strength and ratio."""
    share = _share(fit)
    l1, l2 = share / 2, (1 - share) * _spread(fit, tool)
    return lam * (l1 + l2) / _count(fit, tool), l1 / (l1 + l2)


def _count(fit: FittedModel, tool: str) -> float:
    """glmnet scales its penalty factors to a mean of 1, so exempting terms burdens the rest."""
    terms, free = len(fit.design.names), len(fit.problem.free)
    burden = terms / (terms - free) if tool == GLMNET and free < terms else 1.0
    return fit.reduced.train.weight * burden


def _spread(fit: FittedModel, tool: str) -> float:
    if tool != GLMNET or fit.is_reweighted:
        return 1.0
    return math.sqrt(fit.problem.target @ fit.problem.target / fit.reduced.train.weight) or 1.0


def _ridge_factor(fit: FittedModel, tool: str) -> float:
    """MATLAB's ridge standardises by the SD that divides by n − 1."""
    rows = max(fit.sample.train_count, 2)
    return (rows - 1) / rows if tool == MATLAB else 1.0


def _obstacle(fit: FittedModel, tool: str) -> str | None:
    problem = fit.problem
    if fit.is_reweighted and (obstacle := _loss_obstacle(fit, tool)):
        return obstacle
    if fit.separation_note:
        return f"{tool} has no Firth’s correction."
    if fit.is_unpenalized:
        return None
    if fit.penalty.l1_share is None or fit.penalty.setup.overrules:
        return f"{tool} has no function for {fit.penalty.title.lower()}."
    if problem.free and tool != GLMNET:
        return f"{tool} cannot exempt terms from the penalty."
    plain = problem.standardize and problem.intercept and fit.sample.weights.column is None
    if _function(fit, tool) == "ridge" and not plain:
        return "Its ridge always centres and standardises, and takes no weights."
    return None


def _call(fit: FittedModel, tool: str) -> str:
    if _obstacle(fit, tool):
        return ""
    write = {SCIKIT_LEARN: _in_scikit_learn, GLMNET: _in_r, MATLAB: _in_matlab}[tool]
    function, arguments = write(fit)
    return f"{function}({', '.join(arguments)})"


def _in_scikit_learn(fit: FittedModel) -> tuple[str, list[str]]:
    function, (strength, ratio) = _function(fit, SCIKIT_LEARN), _written(fit, SCIKIT_LEARN)
    off = [f"{name}=False" for name in _switched_off(fit, SCIKIT_LEARN)]
    if fit.is_least_squares:
        return "LinearRegression", off
    if function == "Ridge":
        return function, [f"alpha={fit.lam:.12g}", *off]
    if function == "Lasso":
        return function, [f"alpha={strength}", *off]
    return function, [f"alpha={strength}", f"l1_ratio={ratio}", *off]


def _in_r(fit: FittedModel) -> tuple[str, list[str]]:
    weights = [] if fit.sample.weights.stated.column is None else ["weights = w"]
    if fit.is_least_squares:
        rows = weights if fit.sample.weights.counts is None else [f"subset = {REPEATED_IN_R}"]
        return "lm", ["y ~ X" if fit.problem.intercept else "y ~ X - 1", *rows]
    strength, ratio = _written(fit, GLMNET)
    arguments = ["X", "y", f"alpha = {ratio}", f"lambda = {strength}"]
    arguments += [f"{name} = FALSE" for name in _switched_off(fit, GLMNET)]
    if fit.problem.free:
        arguments.append(f"penalty.factor = {penalty_factors(fit)}")
    arguments += [f'family = "{family}"'] if (family := _family(fit)) else []
    arguments += ["offset = log(exposure)"] if fit.sample.data.exposure else []
    return "glmnet", arguments + weights


def _in_matlab(fit: FittedModel) -> tuple[str, list[str]]:
    weights = [] if fit.sample.weights.column is None else ["'Weights', w"]
    if fit.is_least_squares:
        no_intercept = [] if fit.problem.intercept else ["'Intercept', false"]
        if fit.sample.weights.counts is not None:
            return "fitlm", [*REPEATED_IN_MATLAB, *no_intercept]
        return "fitlm", ["X", "y", *no_intercept, *weights]
    if _function(fit, MATLAB) == "ridge":
        return "ridge", ["y", "X", f"{fit.lam * _ridge_factor(fit, MATLAB):.12g}", "0"]
    strength, ratio = _written(fit, MATLAB)
    arguments = ["X", "y", f"'Lambda', {strength}"]
    if ratio != "1":
        arguments.append(f"'Alpha', {ratio}")
    arguments += [f"'{name.title()}', false" for name in _switched_off(fit, MATLAB)]
    return "lasso", arguments + weights


def _written(fit: FittedModel, tool: str) -> tuple[str, str]:
    strength, ratio = _theirs(fit, tool, fit.lam)
    return f"{strength:.12g}", f"{ratio:.12g}"


def _switched_off(fit: FittedModel, tool: str) -> list[str]:
    return [name for name, on in switches_of(fit, tool).items() if not on]


def _remarks(fit: FittedModel, tool: str) -> Iterator[str]:
    problem, weighted = fit.problem, fit.sample.weights.column is not None
    if tool == MATLAB:
        yield "Follows MATLAB’s documentation, and has not been tested against it."
    if obstacle := _obstacle(fit, tool):
        yield obstacle
        return
    if fit.has_scaled_powers:
        yield "X holds the powers of the inputs once they are scaled to [−1, 1]."
    if fit.parameters:
        values = ", ".join(f"{name} = {value!r}" for name, value in fit.parameters.items())
        yield f"X holds the terms at {values}. This call does not fit the parameters."
    if fit.likelihood.is_transformed:
        yield f"y is {fit.likelihood.name}."
    if fit.sample.data.trials:
        yield "y has two columns: the failures and the successes."
    if weighted and tool == SCIKIT_LEARN:
        yield "Give the weights to fit as sample_weight."
    if fit.is_least_squares:
        if fit.sample.weights.counts is not None and tool != SCIKIT_LEARN:
            yield "The counts w repeat the rows. As weights they would give other standard errors."
        if not fit.is_unique_least_squares:
            yield "Many coefficients fit equally well, and it may give others."
        return
    if problem.standardize and not problem.intercept:
        yield f"First divide each term by its{' weighted' if weighted else ''} root mean square."
    elif problem.standardize and tool == SCIKIT_LEARN:
        too = ", weighted too" if weighted else ""
        yield f"First standardise the terms with StandardScaler{too}."
    if tool == GLMNET and _share(fit) < 1 and not fit.is_reweighted:
        yield "This allows for glmnet dividing its ridge part by the spread of y."
    if fit.path.refits:
        yield "This selects the terms; then refit them by least squares."
    if _function(fit, tool) not in ("Ridge", "ridge"):
        effort = {SCIKIT_LEARN: "tol", GLMNET: "thresh", MATLAB: "RelTol"}[tool]
        yield f"It stops near the optimum; lower {effort} to agree closely."
