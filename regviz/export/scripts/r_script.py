"""A fit as an R script that needs only base R, and glmnet for the lasso and elastic net."""

from collections.abc import Iterable, Iterator, Sequence

from regviz.export.scripts.design import Language, design_lines, target_of, values_of
from regviz.export.scripts.facts import AGREES, DATA_FILE, DIFFERS, Facts, training_columns
from regviz.export.scripts.nonlinear import fit_in_r
from regviz.features.notation import Expression
from regviz.model.fit import FittedModel

_RECURRENCE = """{} <- function(degree, u) {{
  p <- list(u^0, u)
  for (k in seq_len(degree - 1)) p <- list(p[[2]], {})
  p[[2]]
}}"""
_PREAMBLE = {
    "splines": "library(splines)",
    "chebyshev": _RECURRENCE.format("chebyshev", "2 * u * p[[2]] - p[[1]]"),
    "legendre": _RECURRENCE.format("legendre", "((2 * k + 1) * u * p[[2]] - k * p[[1]]) / (k + 1)"),
}
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\0": "\\u{fffd}"}
_LEAST_SQUARES = "lm.fit({}, r, tol = 1e-13)$coefficients"


def _escaped(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if " " <= character <= "~":
        return character
    code = ord(character)
    return ("\\U" if code > 0xFFFF else "\\u") + f"{{{code:x}}}"


class _R(Language):
    assigned, indent, times, over = "<-", "  ", " * ", " / "
    first_index = 1

    def string(self, text: str) -> str:
        """In ASCII, which R reads the same way in every locale."""
        return '"' + "".join(map(_escaped, text)) + '"'

    def lookup(self, name: str) -> Expression:
        return Expression(f"data[[{name}]]")

    def with_column(self, name: str, values: Expression) -> str:
        return self.assign(self.column(name), values)

    def _matrix(self, name: str, statements: Iterable[str]) -> str:
        """Write a statement that gathers the terms of the statements in a matrix."""
        body = self.indented(["terms <- list()", *statements, "do.call(cbind, terms)"])
        return f"{name} <- local({{\n{body}\n}})\n"

    def append_standardized(
        self, statements: Iterable[str], centres: Sequence[float], scales: Sequence[float]
    ) -> str:
        return self._matrix("unscaled", statements) + (
            f"{self.vector('centres', map(repr, centres))}\n"
            f"{self.vector('scales', map(repr, scales))}\n"
            f"{self.append(['scale(unscaled, centres, scales)'])}"
        )

    def vector(self, name: str, items: Iterable[str]) -> str:
        return self.listed(f"{name} <- c(", items, ")")

    def append_products(self, outer: Iterable[str], inner: Iterable[str]) -> str:
        matrices = self._matrix("factors", outer) + self._matrix("curve", inner)
        return (
            f"{matrices}for (k in seq_len(ncol(factors))) {self.append(['curve * factors[, k]'])}"
        )

    def equals(self, name: str, level: str) -> str:
        return f"{self.column(name).text} == {level}"

    def require_levels(self, name: str, levels: Sequence[str]) -> str:
        opening = f"stopifnot({self.column(name).text} %in% c(NA, "
        return self.listed(opening, map(self.string, levels), "))")

    def indicator(self, condition: str) -> Expression:
        return Expression(f"as.numeric({condition})")

    def append(self, terms: Sequence[str]) -> str:
        return self.listed("terms <- c(terms, list(", terms, "))")

    def append_each(self, variable: str, values: range | Sequence[str], terms: list[str]) -> str:
        if isinstance(values, range):
            head = f"for ({variable} in {values.start}:{values.stop - 1}) {{"
        else:
            head = self.listed(f"for ({variable} in c(", map(self.string, values), ")) {")
        return f"{head}\n{self.indented([self.append(terms)])}\n}}"

    def orthogonal(self, function: str, degree: Expression, u: Expression) -> Expression:
        self.uses.add(function)
        return Expression(f"{function}({degree.text}, {u.text})")

    def append_splines(
        self, knots: int | Sequence[float], degree: int, first: int, straight_ends: bool
    ) -> str:
        if isinstance(knots, int):
            count, places = knots, f"knots <- seq_len({knots}) * (1 / {knots + 1})\n"
        else:
            count, places = len(knots), self.listed("knots <- c(", map(repr, knots), ")") + "\n"
        if not degree:
            steps = range(first, count + 1)
            return places + self.append_each("k", steps, ["findInterval(u, knots) == k"])
        self.uses.add("splines")
        if straight_ends:
            order, kept = degree + 1, "B[, -1, drop = FALSE]" if first else "B"
            return (
                f"{places}knots <- c(rep(0, {order}), knots, rep(1, {order}))\n"
                "# Past the range, each B-spline goes on along its tangent.\n"
                "inside <- pmin(pmax(u, 0), 1)\n"
                f"slopes <- splineDesign(knots, inside, {order}, derivs = 1)\n"
                f"B <- splineDesign(knots, inside, {order}) + slopes * (u - inside)\n"
                f"{self.append([kept])}"
            )
        return (
            f"{places}B <- bs(u, knots = knots, degree = {degree}, Boundary.knots = 0:1, "
            f"intercept = {'FALSE' if first else 'TRUE'})\n{self.append(['B'])}"
        )

    def function(self, head: str, lines: Iterable[str]) -> str:
        return f"{head} {{\n{self.indented(lines)}\n}}"

    def positions(self, opening: str, indices: Iterable[int], closing: str = "") -> str:
        return self.listed(f"{opening}c(", (str(index + 1) for index in indices), f"){closing}")


def r_script(fit: FittedModel, data_file: str = DATA_FILE) -> str:
    """It leaves `model$predict`, a function of a list of columns or a data frame."""
    facts, to = Facts(fit), _R(fit.fitted_parameters)
    design = ["terms <- list()", *design_lines(fit, to), "unname(do.call(cbind, terms)) + 0"]
    functions = [
        to.function(f"design <- function(data{', p' * bool(to.fitted)})", design),
        *([] if to.fitted else [to.function("solver <- function(Z, r)", _solver(facts, to))]),
        to.function("fit <- function(data)", _fit(facts, to)),
    ]
    parts = [
        facts.heading(data_file, to, "glmnet"),
        *to.required,
        *(text for key, text in _PREAMBLE.items() if key in to.uses),
        *functions,
        "\n".join(_data(facts, to, data_file)),
        "\n".join(_run(facts, to)),
    ]
    return "\n\n".join(parts) + "\n"


def _solver(facts: Facts, to: _R) -> Iterator[str]:
    fit = facts.fit
    if facts.is_least_squares:
        if fit.is_unique_least_squares:
            yield _LEAST_SQUARES.format("Z")
            return
        yield "# Of the fits that are equally good, lm would not give the one of least norm."
        yield f"s <- svd(Z)\nkept <- seq_len({fit.rank})"
        yield "drop(s$v[, kept, drop = FALSE] %*% (crossprod(s$u, r) / s$d)[kept])"
        return
    yield from facts.solver_lines(fit.penalty.r, to, "R")
    if fit.refits:
        yield "kept <- which(b != 0)"
        yield f"if (length(kept)) b[kept] <- {_LEAST_SQUARES.format('Z[, kept, drop = FALSE]')}"
    yield "b"


def _fit(facts: Facts, to: _R) -> Iterator[str]:
    yield f"y <- {target_of(facts.fit, to).text}"
    if sigma := facts.fit.settings.data.sigma:
        yield f"sigma <- {values_of(facts.fit, sigma, to).text}\nw <- 1 / sigma^2"
    elif weights := facts.fit.settings.data.weights:
        yield f"w <- {values_of(facts.fit, weights, to).text}"
    if to.fitted:
        yield from fit_in_r(facts.fit, to)
        yield from _result(facts, to, "drop(terms(new, p) %*% linear)")
    else:
        yield from _linear_fit(facts, to)
        yield from _result(facts, to, "level + drop(scale(design(new), centre, spread) %*% b)")


def _linear_fit(facts: Facts, to: _R) -> Iterator[str]:
    data, intercept = facts.fit.settings.data, facts.fit.has_intercept
    yield "X <- design(data)"
    means, mean = "colMeans({})", "mean(y)"
    if data.weighted_by:
        means, mean = "colSums(w * {}) / sum(w)", "weighted.mean(y, w)"
    yield f"centre <- {means.format('X') if intercept else 'numeric(ncol(X))'}"
    yield f"level <- {mean if intercept else 0}"
    spread = f"sqrt({means.format('sweep(X, 2, centre)^2')})"
    yield f"spread <- {spread if facts.standardize else 'rep(1, ncol(X))'}"
    if facts.constant:
        yield "# Constant terms are given 0."
        yield to.positions("spread[", facts.constant, "] <- Inf")
    if data.weighted_by:
        yield "Z <- sqrt(w) * scale(X, centre, spread)\nr <- sqrt(w) * (y - level)"
    else:
        yield "Z <- scale(X, centre, spread)\nr <- y - level"
    if facts.free:
        yield "# The unpenalised terms are projected out, and then fitted to what is left."
        yield to.positions("free <- ", facts.free)
        yield "exempt <- qr(Z[, free], tol = 1e-13)\nb <- numeric(ncol(Z))"
        yield "b[-free] <- solver(qr.resid(exempt, Z[, -free, drop = FALSE]), qr.resid(exempt, r))"
        yield "b[free] <- qr.coef(exempt, r - Z %*% b)"
        yield "b[is.na(b)] <- 0"
    else:
        yield "b <- solver(Z, r)"


def _result(facts: Facts, to: _R, prediction: str) -> Iterator[str]:
    fitted = f"function(new) {prediction}"
    if facts.power == 1:
        yield f"predict <- {fitted}\nlist(coefficients = b, predict = predict)"
        return
    back = facts.fit.likelihood.transform.write_restore(to, Expression("transformed(new)"))
    yield f"transformed <- {fitted}\npredict <- function(new) {back.text}"
    yield "list(coefficients = b, transformed = transformed, predict = predict)"


def _data(facts: Facts, to: _R, data_file: str) -> Iterator[str]:
    if not facts.embeds:
        yield f"cells <- read.csv({to.string(data_file)}, header = FALSE, skip = 1)"
    yield "data <- list()"
    for index, column in enumerate(training_columns(facts.fit), 1):
        start = f"{to.column(column.name).text} <- "
        if facts.embeds and column.levels:
            words = (to.string(column.levels[int(code)]) for code in column.values)
            yield to.listed(f"{start}c(", words, ")")
        elif facts.embeds:
            yield to.listed(f"{start}c(", (to.number(v).text for v in column.values), ")")
        elif column.levels:
            yield to.listed(f"{start}c(", map(to.string, column.levels), f")[cells[[{index}]] + 1]")
        else:
            yield f"{start}as.numeric(cells[[{index}]])"


def _run(facts: Facts, to: _R) -> Iterator[str]:
    yield "model <- fit(data)"
    yield to.listed("term <- c(", map(to.string, facts.fit.design.names), ")")
    yield f'cat("Coefficients of the{" standardised" * facts.standardize} terms:\\n")'
    yield 'cat(sprintf("%16.8g  %s\\n", model$coefficients, term), sep = "")\n'
    yield to.positions("rows <- ", facts.checked)
    yield to.listed("from_regviz <- c(", map(repr, facts.expected), ")")
    fitted = "predict" if facts.power == 1 else "transformed"
    yield f"gap <- max(abs(model${fitted}(data)[rows] - from_regviz))"
    yield f"if (isTRUE(gap <= {facts.tolerance!r})) {{"
    yield f'  cat(sprintf("{AGREES} %.1g.\\n", gap))\n}} else {{'
    yield f'  cat(sprintf("{DIFFERS} %.2g.\\n", gap))\n}}'
