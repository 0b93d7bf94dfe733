"""The arguments of another tool's call, other than its penalty: which change its fit, and how."""

import math
import re

from regviz.analysis.translation.calls import is_plain_number, parse_call
from regviz.base.errors import RegvizError
from regviz.model.fits.fit import FittedModel

SCIKIT_LEARN, GLMNET, MATLAB = "scikit-learn", "glmnet", "MATLAB"

# Arguments of lm and fitlm that only name things, or say what to keep in the result.
_HARMLESS_IN_LEAST_SQUARES = {"data", "model", "qr", "singular.ok", "varnames", "method"}
_FAMILY_OBJECT = r"(stats::)?gaussian(\(((link=)?.?identity.?)?\))?"
# lm and fitlm take weights for precisions, so rows that stand for several are repeated.
REPEATED_IN_R = "rep(seq_along(w), w)"
REPEATED_IN_MATLAB = ("repelem(X, w, 1)", "repelem(y, w, 1)")
_ON, _OFF = ("true", "t", "1"), ("false", "f", "0")
_NAME = r"(?:[^\W\d]|\.)[\w.$]*|`[^`]+`"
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


def switches_of(fit: FittedModel, tool: str) -> dict[str, bool]:
    """All are on by default. Without an intercept no tool standardises as regviz does."""
    problem = fit.problem
    if tool == SCIKIT_LEARN:
        return {"fit_intercept": problem.intercept}
    scales = problem.standardize and problem.intercept
    return {"standardize": scales, "intercept": problem.intercept}


def penalty_factors(fit: FittedModel) -> str:
    return f"replace(rep(1, ncol(X)), c({', '.join(str(j + 1) for j in fit.problem.free)}), 0)"


def check_least_squares(
    fit: FittedModel, tool: str, function: str, positional: list[str], named: dict[str, str]
) -> None:
    """Refuse a call whose coefficients or standard errors would differ from those to be shown."""
    named = {name: v for name, v in named.items() if name not in _HARMLESS_IN_LEAST_SQUARES}
    switch, repeats, most = "fit_intercept" if tool == SCIKIT_LEARN else "intercept", False, 0
    if function == "lm":
        if "intercept" in named:
            raise _no_counterpart("intercept")
        positional = [named.pop("formula"), *positional] if "formula" in named else positional
        named["intercept"] = str(_has_intercept(positional[0] if positional else "y ~ X"))
        repeats, most = _same(named.get("subset", ""), REPEATED_IN_R), 2
        if repeats:
            del named["subset"]
    elif function == "fitlm":
        repeats, most = _same(",".join(positional[:2]), ",".join(REPEATED_IN_MATLAB)), 2
        # The name of a model is quoted, so the parser takes it for that of an argument.
        if named.get("linear") == "":
            del named["linear"]
        if formula := next((part for part in positional if "~" in part), None):
            positional = [part for part in positional if part != formula]
            named.setdefault("intercept", str(_has_intercept(formula.strip("'\""))))
    if len(positional) > most:
        raise _no_counterpart(positional[most])
    _check_switches({switch: fit.problem.intercept}, named, whole=True)
    counted = fit.sample.weights.counts is not None
    if repeats and not counted:
        raise RegvizError("The call repeats rows by their counts, and this fit has no counts.")
    if counted and "weights" in named and tool != SCIKIT_LEARN:
        raise RegvizError(
            f"{function} takes weights for precisions, and this fit has counts, so the standard "
            "errors would differ. Repeat the rows in the call, or use the weights as precisions."
        )
    _check_remaining(fit, tool, named, {switch}, needs_weights=not repeats)


def _has_intercept(formula: str) -> bool:
    """Of a formula in R or MATLAB. It may only add up plain names, since X holds the terms."""
    target, _, terms = "".join(formula.split()).partition("~")
    parts = re.findall(rf"([-+]?)({_NAME}|[01])", terms)
    has_terms = any(not part.isdecimal() for _, part in parts)
    plain = has_terms and "".join(map("".join, parts)) == terms and re.fullmatch(_NAME, target)
    if not plain or any(sign == "-" and not part.isdecimal() for sign, part in parts):
        raise RegvizError(
            f"The formula “{formula}” would make other terms or another target. Write y ~ X."
        )
    constants = [(sign == "-") != (part == "1") for sign, part in parts if part.isdecimal()]
    return constants[-1] if constants else True


def _same(first: str, second: str) -> bool:
    return "".join(first.split()) == "".join(second.split())


def check_penalized(
    fit: FittedModel, tool: str, function: str, named: dict[str, str], whole: bool
) -> None:
    """Refuse whatever would make the tool's fit another than the one that is about to be shown."""
    switches = switches_of(fit, tool)
    _check_switches(switches, named, whole)
    if function == "ridge" and not (all(switches.values()) and fit.sample.weights.column is None):
        raise RegvizError("MATLAB’s ridge is only for standardised fits without weights.")
    allowed = set(switches)
    if fit.problem.free:
        allowed.add("penalty.factor")
        factors = named.get("penalty.factor")
        if (whole or factors) and not _same(factors or "", penalty_factors(fit)):
            raise RegvizError(
                f"This fit exempts terms, which is penalty.factor = {penalty_factors(fit)}. "
                "Change that setting first, or the call."
            )
    if named.get("family") in ('"gaussian"', "'gaussian'") or has_family_object(named):
        allowed.add("family")
    _check_remaining(fit, tool, named, allowed, needs_weights=whole)


def has_family_object(named: dict[str, str]) -> bool:
    """With `gaussian()` in place of `"gaussian"`, glmnet does not scale the target."""
    return re.fullmatch(_FAMILY_OBJECT, named.get("family", "").replace(" ", "")) is not None


def without_fit_method(fit: FittedModel, text: str) -> str:
    """Take scikit-learn's closing `.fit(X, y)` off a call, if its weights agree with the fit's."""
    call, method, arguments = text.strip().rpartition(").fit(")
    if not method:
        return text
    _, positional, named = parse_call(f"fit({arguments}", ("fit",), {})
    weights = named.get("sample_weight", positional[2] if positional[2:] else "None")
    if (weights == "None") != (fit.sample.weights.column is None):
        raise RegvizError(
            "Only one of this fit and the call has weights. Change that setting first, or the call."
        )
    return f"{call})"


def _check_switches(switches: dict[str, bool], named: dict[str, str], whole: bool) -> None:
    for name, wanted in switches.items():
        given = named.get(name, "true" if whole else str(wanted)).lower()
        if given not in (_ON if wanted else _OFF):
            raise RegvizError(
                f"This fit corresponds to {name} {'on' if wanted else 'off'}, and the call does "
                "not. Change that setting first, or the call."
            )


def _check_remaining(
    fit: FittedModel, tool: str, named: dict[str, str], allowed: set[str], needs_weights: bool
) -> None:
    names = named.keys() - allowed
    # scikit-learn takes its weights in another call.
    weighted = fit.sample.weights.stated.column is not None and tool != SCIKIT_LEARN
    if others := sorted(names - ({"weights"} if weighted else set())):
        raise _no_counterpart(others[0])
    if weighted and needs_weights and "weights" not in names:
        raise RegvizError(
            "This fit has weights, and the call has none. Change that setting first, or the call."
        )


def _no_counterpart(argument: str) -> RegvizError:
    return RegvizError(f"“{argument}” has no counterpart in this fit. Leave it out.")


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
