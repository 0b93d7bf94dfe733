"""The steps of a script that fit a loss other than squared error."""

from collections.abc import Iterable, Iterator

from regviz.analysis.reproduction import exempt_terms, needs_penalty, start_of_steps
from regviz.base.errors import RegvizError
from regviz.export.scripts.language import Language
from regviz.features.notation import Expression
from regviz.model.fits.fit import FittedModel
from regviz.model.likelihood.recipe import LibraryCall, Recipe, Reweighting


def recipe_of(fit: FittedModel) -> Recipe:
    if (recipe := fit.likelihood.recipe) is None:
        raise _no_script(f"the loss “{fit.sample.data.loss}”")
    return recipe


def direct_call(fit: FittedModel, to: Language) -> LibraryCall | None:
    """Return a library's own call for this fit, or None if the script must reweight."""
    recipe, is_penalized = recipe_of(fit), needs_penalty(fit)
    call, unused = (recipe.calls or {}).get(to.name), fit.penalty.zeroed | fit.left_out
    is_plain = fit.refits or fit.rank + int(unused.sum()) == len(fit.design.names)
    if recipe.reweighting:
        if fit.separation_note and is_penalized:
            raise _no_script("Firth’s correction under a penalty")
        return call if is_plain and not (is_penalized or fit.separation_note) else None
    if is_penalized and fit.penalty.l1_share != 1:
        what = f"the {fit.likelihood.loss.total} under {fit.penalty.title.lower()}"
        raise _no_script(f"{what}, since R and scikit-learn have no solver for that")
    if not (is_penalized or is_plain):
        raise _no_script(f"the {fit.likelihood.loss.total} on terms that repeat each other")
    return call


def _no_script(what: str) -> RegvizError:
    return RegvizError(f"There is no script for {what}. Export the equation instead.")


def by_call(fit: FittedModel, to: Language, call: LibraryCall) -> Iterator[str]:
    code = to.phrases
    if call.library:
        to.require(call.library)
    yield code.standardized_terms.format(int(fit.has_intercept))
    if needs_penalty(fit):
        yield "# Two rows for each term add lambda times its absolute value to the loss."
        free = set(exempt_terms(fit))
        strengths = (0.0 if j in free else fit.lam / 2 for j in range(len(fit.design.names)))
        yield to.let_numbers("half_lambda", [*[0.0] * fit.has_intercept, *strengths])
        yield code.lasso_rows
    yield call.code
    yield code.split_constant.format(int(fit.has_intercept))


def by_reweighting(fit: FittedModel, to: Language, least_squares: Iterable[str]) -> Iterator[str]:
    """`least_squares` fits the target `y` with the weights `w`."""
    code, likelihood, steps = to.phrases, fit.likelihood, recipe_of(fit).reweighting
    assert steps is not None
    yield "# Each step is weighted least squares, with the weights that the last step gives."
    yield to.let("observed", "y")
    yield to.let("own_weights", "w")
    if likelihood.is_convex and not fit.separation_note:
        yield to.let("eta", to.portable(steps.start))
    else:
        yield "# There may be several optima, so the steps start from the one that regviz found."
        level, beta = start_of_steps(fit)
        yield to.let_numbers("start", beta.tolist())
        yield to.let("eta", code.from_start.format(level))
    body = [*_working_problem(fit, to, steps), *least_squares]
    yield code.until_settled.format(to.indented(body))


def _working_problem(fit: FittedModel, to: Language, steps: Reweighting) -> Iterator[str]:
    if fit.likelihood.link:
        yield to.let("mu", fit.likelihood.write_to_response(to, Expression("eta")).text)
    yield to.let("weight", to.portable(steps.weight))
    yield to.let("w", "own_weights * weight")
    yield to.let("y", to.portable(steps.target))
    if fit.separation_note:
        yield "# Firth's correction, with each row's leverage h. Its curvature shortens the step."
        yield to.phrases.leverages.format(int(fit.has_intercept))
        yield to.let("skew", steps.skew)
        yield to.let("pull", "w * (y - eta) + h * skew / 2")
        yield to.let("w", "w + h * (1 - skew * skew) / 4")
        yield to.let("y", "eta + pull / w")
