"""The lines of a script that fit named parameters, which its `design` takes as the vector `p`."""

from collections.abc import Iterator

from regviz.export.scripts.design import Language
from regviz.model.fit import FittedModel

_FROM = "# The search starts from the values that regviz found."


def with_curve_fit(fit: FittedModel, to: Language) -> Iterator[str]:
    """They follow those that set `y`, and `w` if there are weights."""
    names, intercept = fit.fitted_parameters, int(fit.problem.intercept)
    to.require("from scipy.optimize import curve_fit")
    terms = "np.insert(design(new, p), 0, 1, axis=1)" if intercept else "design(new, p)"
    yield _FROM
    yield to.listed("parameters = [", map(to.string, names), "]")
    yield to.listed("start = [", (repr(fit.parameters[name]) for name in names), "]")
    yield f"\ndef terms(new, p):\n    return {terms}\n"
    yield "def curve(new, *values):"
    yield f"    return terms(new, values[:{len(names)}]) @ values[{len(names)}:]\n"
    if fit.sample.sigma is None:
        yield f"sd = {'w**-0.5' if fit.sample.weights is not None else 'np.ones(len(y))'}"
    yield "b = np.linalg.lstsq(terms(data, start) / sd[:, None], y / sd, rcond=None)[0]"
    yield 'with np.errstate(divide="ignore", over="ignore"):'
    known = ", absolute_sigma=True" * (fit.sample.sigma is not None)
    yield "    values, covariance = curve_fit("
    yield f"        lambda _, *v: curve(data, *v), y, y, [*start, *b], sd{known}\n    )"
    yield "print(ascii(dict(zip(parameters, values.tolist()))))"
    if known:
        yield f'print("Standard errors:", np.sqrt(np.diag(covariance))[:{len(names)}].tolist())'
    yield f"return values[{len(names) + intercept}:], lambda new: curve(new, *values)"


def with_nls(fit: FittedModel, to: Language) -> Iterator[str]:
    """The same in R. They leave `b`, and `terms`, `p` and `linear` to predict with."""
    names, intercept = fit.fitted_parameters, int(fit.problem.intercept)
    terms = "cbind(1, design(new, p))" if intercept else "design(new, p)"
    weights = ", weights = w" * (fit.sample.weights is not None)
    yield _FROM
    yield to.listed("start <- c(", (repr(fit.parameters[name]) for name in names), ")")
    yield f"terms <- function(new, p) {terms}\ntraining <- function(p) terms(data, p)"
    yield "# The offset lets nls stop at a fit that has no residuals."
    yield "control <- nls.control(scaleOffset = 1e-4 * sd(y), nDcentral = TRUE, warnOnly = TRUE)"
    yield (
        f"found <- coef(nls(y ~ training(p), start = list(p = start){weights},\n"
        '                  algorithm = "plinear", control = control))'
    )
    yield f"p <- found[1:{len(names)}]\nlinear <- found[-(1:{len(names)})]"
    yield to.listed("print(setNames(p, c(", map(to.string, names), ")))")
    yield f"b <- {'linear[-1]' if intercept else 'linear'}"
