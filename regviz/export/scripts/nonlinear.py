"""The lines of a script that fit named parameters, which its `design` takes as the vector `p`.

As in regviz, the coefficients are solved at any values of the parameters. `curve_fit` and `nls`
fail where a coefficient is huge, or where the curve hardly depends on a parameter.
"""

from collections.abc import Iterator

from regviz.export.scripts.design import Language
from regviz.model.fit import FittedModel
from regviz.model.nonlinear.parameters import scales_of

_FROM = "# The search starts from the values that regviz found, and moves in units of these steps."
_SOLVED = "# At any parameters the coefficients are solved exactly, with each term scaled to 1."


def _starts(fit: FittedModel) -> Iterator[str]:
    return (repr(fit.parameters[name]) for name in fit.fitted_parameters)


def _steps(fit: FittedModel) -> Iterator[str]:
    """Yield about a standard error for each parameter, but no more than a tenth of its size."""
    names = fit.fitted_parameters
    for name, likely in zip(names, scales_of(fit.reduced, names), strict=True):
        size = min(abs(fit.parameters[name]) or likely.typical, likely.typical)
        error = fit.parameter_errors[name] or 0.0
        yield f"{min(size / 10, max(size / 1e6, error)):.0e}"


def fit_in_python(fit: FittedModel, to: Language) -> Iterator[str]:
    """Yield the lines that follow those that set `y`, and `w` if there are weights."""
    intercept = int(fit.has_intercept)
    to.require("from scipy.optimize import least_squares")
    terms = "np.insert(design(new, p), 0, 1, axis=1)" if intercept else "design(new, p)"
    yield to.listed("parameters = [", map(to.string, fit.fitted_parameters), "]")
    yield _FROM
    yield to.listed("start = np.array([", _starts(fit), "])")
    yield to.listed("steps = np.array([", _steps(fit), "])")
    if fit.sample.weights.sds is None:
        yield f"sd = {'w**-0.5' if fit.sample.weights.column is not None else 'np.ones(len(y))'}"
    yield '\ndef terms(new, p):\n    with np.errstate(all="ignore"):'
    yield f"        return {terms}\n"
    yield _SOLVED
    yield "def solve(p):"
    yield "    A = np.nan_to_num(terms(data, p), posinf=0, neginf=0) / sd[:, None]"
    yield "    scale = np.abs(A).max(axis=0).clip(1e-300)"
    yield "    b = np.linalg.lstsq(A / scale, y / sd, rcond=1e-13)[0] / scale"
    yield "    return b, y / sd - A @ b\n"
    yield "moves = least_squares(lambda moves: solve(start + steps * moves)[1], 0 * start).x"
    yield "p = start + steps * moves\nb = solve(p)[0]"
    yield "print(ascii(dict(zip(parameters, p.tolist()))))"
    if fit.sample.weights.sds is not None:
        yield "nudges = np.diag(steps / 2e3)"
        yield "slopes = [(terms(data, p + h) - terms(data, p - h)) @ b for h in nudges]"
        yield "J = np.column_stack([*slopes, terms(data, p)]) / sd[:, None]"
        yield "scale = np.abs(J).max(axis=0).clip(1e-300)"
        yield "errors = np.linalg.norm(np.linalg.pinv(J / scale), axis=1) / scale"
        yield 'print("Standard errors:", (errors[: len(p)] * steps / 1e3).tolist())'
    yield f"return {'b[1:]' if intercept else 'b'}, lambda new: terms(new, p) @ b"


def fit_in_r(fit: FittedModel, to: Language) -> Iterator[str]:
    """Yield the same in R. They leave `b`, and `terms`, `p` and `linear` to predict with."""
    intercept = fit.has_intercept
    terms = "cbind(1, design(new, p))" if intercept else "design(new, p)"
    yield _FROM
    yield to.listed("start <- c(", _starts(fit), ")")
    yield to.listed("steps <- c(", _steps(fit), ")")
    yield f"root <- {'sqrt(w)' if fit.sample.weights.column is not None else 1}"
    yield f"terms <- function(new, p) {terms}"
    yield _SOLVED
    yield "solved <- function(p) {"
    yield "  A <- root * terms(data, p)\n  A[!is.finite(A)] <- 0"
    yield "  spread <- pmax(apply(abs(A), 2, max), 1e-300)"
    yield '  found <- lm.fit(sweep(A, 2, spread, "/"), root * y, tol = 1e-13)'
    yield "  list(linear = unname(found$coefficients) / spread, rss = sum(found$residuals^2))\n}"
    yield "moves <- nlminb(0 * start, function(moves) solved(start + steps * moves)$rss)$par"
    yield "p <- start + steps * moves\nlinear <- solved(p)$linear\nlinear[is.na(linear)] <- 0"
    yield to.listed("print(setNames(p, c(", map(to.string, fit.fitted_parameters), ")))")
    yield f"b <- {'linear[-1]' if intercept else 'linear'}"
