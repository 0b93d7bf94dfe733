"""The arguments of another tool's call that do not change its answer."""

import math
import re

from regviz.analysis.translation.calls import is_plain_number, parse_call
from regviz.base.errors import RegvizError

# What glmnet 5 takes as `control = list(…)`. The limits on the number of terms change its answer.
_LIMITS = {"dfmax", "pmax"}
_CONTROLS = {"thresh", "maxit", "trace.it", "itrace", "fdev", "devmax", "mnlam", "eps", "pmin"}
_CONTROLS |= {"exmx", "prec", "mxit", "epsnr", "mxitnr"}
# They say how to search or what to report, or they make a path that one λ replaces.
_HARMLESS = (
    _CONTROLS
    | {"x", "y", "nlambda", "lambda.min.ratio", "type.gaussian", "standardize.response"}
    | {"tol", "max_iter", "solver", "selection", "random_state", "precompute", "warm_start"}
    | {"copy_x", "n_jobs", "verbose", "fit_path"}
    | {"reltol", "abstol", "maxiter", "options", "predictornames", "usecovariance", "cachesize"}
    | {"numlambda", "lambdaratio", "cv", "mcreps"}
)
# Patterns for the default values, which are harmless when they are written out.
_DEFAULTS = {
    "positive": "false|0",
    "relax": "false|f",
    "lower.limits": "-inf",
    "upper.limits": r"\+?inf",
    "penalty.factor": r"rep\(1,[\w.()]+\)|c\(1(,1)*\)",
    "big": r"9\.9e\+?35",
    "jitter": "none",
} | dict.fromkeys(("weights", "offset", "exclude", "subset", "contrasts", *_LIMITS), r"null|\[\]")
# Beyond these a search stops far from the optimum.
_LOOSEST = {"thresh": 1e-3, "tol": 1e-2, "reltol": 1e-2}
_FEWEST_STEPS = dict.fromkeys(("maxit", "max_iter", "maxiter"), 100)


def decisive(named: dict[str, str], terms: int) -> dict[str, str]:
    """Return the arguments that can change the fit of so many terms, with `control` opened."""
    named = dict(named)
    controls = _controls(named.pop("control", "NULL"))
    arguments = [*named.items(), *controls.items()]
    return {name: text for name, text in arguments if not _is_harmless(name, text, terms)}


def _controls(text: str) -> dict[str, str]:
    if text == "NULL":
        return {}
    if not re.fullmatch(r"(list|(glmnet::)?glmnet\.control) ?\(.*\)", text):
        raise RegvizError(
            f"What “{text}” holds may change the fit. Write it out, as in "
            "control = list(thresh = 1e-12)."
        )
    _, unnamed, controls = parse_call(text, ("list", "control"), {})
    if unknown := unnamed or sorted(controls.keys() - _CONTROLS - _LIMITS - {"big"}):
        raise RegvizError(f"“{unknown[0]}” is not a control of glmnet. Leave it out.")
    return controls


def _is_harmless(name: str, text: str, terms: int) -> bool:
    digits = text.removesuffix("L")
    number = float(digits) if is_plain_number(digits) else math.nan
    if number > _LOOSEST.get(name, math.inf) or 0 <= number < _FEWEST_STEPS.get(name, 0):
        raise RegvizError(f"{name} = {text} may stop the search far from this fit. Leave it out.")
    is_default = name in _DEFAULTS and re.fullmatch(_DEFAULTS[name], text.replace(" ", "").lower())
    return name in _HARMLESS or bool(is_default) or (name in _LIMITS and number >= terms)
