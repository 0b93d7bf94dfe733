"""A fit as an R script that needs base R, glmnet for the lasso, and quantreg for quantiles."""

from collections.abc import Iterable, Sequence

from regviz.export.scripts.language import Language, Phrases
from regviz.export.scripts.steps import DATA_FILE, write_script
from regviz.features.notation import Expression
from regviz.model.fits.fit import FittedModel

_RECURRENCE = """
{} <- function(degree, u) {{
  p <- list(u^0, u)
  for (k in seq_len(degree - 1)) p <- list(p[[2]], {})
  p[[2]]
}}"""
_ORTHOGONAL = {
    "chebyshev": _RECURRENCE.format("chebyshev", "2 * u * p[[2]] - p[[1]]"),
    "legendre": _RECURRENCE.format("legendre", "((2 * k + 1) * u * p[[2]] - k * p[[1]]) / (k + 1)"),
}
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\0": "\\u{fffd}"}
_LEAST_NORM = """\
# Of the fits that are equally good, lm would not give the one of least norm.
s <- svd(Z)
kept <- seq_len({})
b <- drop(s$v[, kept, drop = FALSE] %*% (crossprod(s$u, r) / s$d)[kept])"""
_BLANK = """\
if (length(unknown)) {{
  warning("No prediction for levels that the model lacks: ", toString(unknown))
  terms <- lapply(terms, function(term) term * ifelse({} %in% unknown, NA, 1))
}}"""
_REFIT = """\
kept <- which(b != 0)
if (length(kept)) b[kept] <- lm.fit(Z[, kept, drop = FALSE], r, tol = 1e-13)$coefficients"""
_WITH_EXEMPT = """\
exempt <- qr(Z[, free], tol = 1e-13)
b <- numeric(ncol(Z))
b[-free] <- solver(qr.resid(exempt, Z[, -free, drop = FALSE]), qr.resid(exempt, r))
b[free] <- qr.coef(exempt, r - Z %*% b)
b[is.na(b)] <- 0"""
_LASSO_ROWS = """\
L <- diag(half_lambda[c(rep(TRUE, length(half_lambda) - length(used)), used)], ncol(D))
D <- rbind(D, L, -L)
y <- c(y, numeric(2 * nrow(L)))
w <- c(w, rep(1, 2 * nrow(L)))"""
_UNTIL_SETTLED = """\
for (step in 1:10000) {{
{}
  before <- eta
  eta <- level + drop(scale(X, centre, spread) %*% b)
  if (max(abs(eta - before)) <= 1e-10 * max(abs(eta))) break
}}"""
_SEARCH = """\
terms <- function(new, p) {}
solved <- function(p) {{
  A <- sqrt(w) * terms(data, p)
  A[!is.finite(A)] <- 0
  spread <- pmax(apply(abs(A), 2, max), 1e-300)
  line <- lm.fit(sweep(A, 2, spread, "/"), sqrt(w) * y, tol = 1e-13)
  list(b = unname(line$coefficients) / spread, rss = sum(line$residuals^2))
}}
moves <- nlminb(0 * start, function(moves) solved(start + steps * moves)$rss)$par
p <- start + steps * moves
b <- solved(p)$b
b[is.na(b)] <- 0
print(setNames(p, parameters))"""
_SEARCH_TOGETHER = """\
terms <- function(new, p) {}
own <- seq_along(parameters)
rss <- function(moves) {{
  all <- start + steps * moves
  curve <- drop(terms(data, all[own]) %*% all[-own])
  r <- y - {}
  sum(w * ({})^2)
}}
all <- start + steps * nlminb(0 * start, rss)$par
p <- all[own]
b <- all[-own]
print(setNames(p, parameters))"""
_CHECK = r"""
model <- fit(data)
cat("{title}\n")
cat(sprintf("%16.8g  %s\n", model$coefficients, term), sep = "")
gap <- max(abs(model$linear_predictor(data)[rows] - from_regviz))
if (isTRUE(gap <= {tolerance})) {{
  cat(sprintf("{agrees} %.1g.\n", gap))
}} else {{
  cat(sprintf("{differs} %.2g.\n", gap))
}}"""


def _escaped(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if " " <= character <= "~":
        return character
    code = ord(character)
    return ("\\U" if code > 0xFFFF else "\\u") + f"{{{code:x}}}"


class _R(Language):
    name, descent, first_index = "R", "glmnet", 1
    assigned, indent, between_parts = "<-", "  ", "\n\n"
    phrases = Phrases(
        list="c(…)",
        array="c(…)",
        no_terms="list()",
        matrix_of_terms="unname(do.call(cbind, terms)) + 0",
        standardized="scale(unscaled(), centres, scales)",
        append_products="curve <- inner()\nfactors <- outer()\n"
        "for (k in seq_len(ncol(factors))) terms <- c(terms, list(curve * factors[, k]))",
        means="colSums(w * X) / sum(w)",
        zeros="numeric(ncol(X))",
        mean_of_target="weighted.mean(y, w)",
        spreads="sqrt(colSums(w * sweep(X, 2, centre)^2) / sum(w))",
        unit_spreads="rep(1, ncol(X))",
        infinity="Inf",
        weighted_problem="Z <- sqrt(w) * scale(X, centre, spread)\nr <- sqrt(w) * (y - level)",
        least_squares="b <- lm.fit(Z, r, tol = 1e-13)$coefficients",
        least_norm=_LEAST_NORM,
        refit=_REFIT,
        solve_with_exempt=_WITH_EXEMPT,
        standardized_terms="used <- is.finite(spread)\n"
        "D <- cbind(matrix(1, length(y), {}), scale(X, centre, spread)[, used, drop = FALSE])",
        lasso_rows=_LASSO_ROWS,
        split_constant="level <- sum(head(b, {}))\n"
        "b <- replace(numeric(length(used)), used, tail(b, sum(used)))",
        from_start="{!r} + drop(sweep(X, 2, centre) %*% start)",
        until_settled=_UNTIL_SETTLED,
        leverages="A <- cbind(matrix(1, length(y), {}), scale(X, centre, spread))\n"
        "h <- hat(sqrt(w) * A, intercept = FALSE)",
        linear_predictor="level + drop(scale(design(new), centre, spread) %*% b)",
        terms_with_constant="cbind(1, design(new, p))",
        search=_SEARCH,
        search_together=_SEARCH_TOGETHER,
        after_constant="b[-1]",
        nonlinear_predictor="drop(terms(new, p) %*% b)",
        result="list(\n  coefficients = {}, linear_predictor = linear_predictor,\n"
        "  predict = function(new) {}\n)",
        nan="NA",
        is_gap="as.numeric(is.na({}))",
        filled="ifelse(is.na({0}), {1}, {0})",
        filled_level='ifelse({0} %in% c(NA, ""), {1}, as.character({0}))',
        read_cells="cells <- read.csv({}, header = FALSE, skip = 1)",
        no_data="list()",
        numbers_in_cells="as.numeric(cells[[{}]])",
        levels_in_cells="c(…)[cells[[{}]] + 1]",
        check=_CHECK,
    )

    def function(self, name: str, arguments: str, lines: Iterable[str], result: str) -> str:
        return f"{name} <- function({arguments}) {{\n{self.indented([*lines, result])}\n}}"

    def ones(self) -> Expression:
        return Expression("rep(1, length(y))")

    def entry(self, name: str) -> str:
        return self.column(name).text

    def string(self, text: str) -> str:
        """Write a string in ASCII, which R reads the same way in every locale."""
        return '"' + "".join(map(_escaped, text)) + '"'

    def extreme(self, function: str, first: Expression, second: Expression) -> Expression:
        return super().extreme(f"p{function}", first, second)

    def only_where(self, condition: Expression, term: Expression) -> Expression:
        return Expression(f"ifelse({condition.text}, {term.text}, 0)")

    def lookup(self, name: str) -> Expression:
        return Expression(f"data[[{name}]]")

    def with_column(self, name: str, values: Expression) -> str:
        return self.assign(self.column(name), values)

    def pasted(self, names: Sequence[str], between: str) -> Expression:
        columns = ", ".join(map(self.entry, names))
        return Expression(f"paste({columns}, sep = {self.string(between)})")

    def equals(self, name: str, level: str) -> str:
        return f"{self.column(name).text} == {level}"

    def blank_other_levels(self, name: str, levels: Sequence[str]) -> str:
        cells = self.column(name).text
        known = self.listed(f"unknown <- setdiff({cells}, c(NA, ", map(self.string, levels), "))")
        return f"{known}\n{_BLANK.format(cells)}"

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
        self.require(_ORTHOGONAL[function])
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
        self.require("library(splines)")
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


def r_script(fit: FittedModel, data_file: str = DATA_FILE) -> str:
    """Write a script that leaves `model$predict`, a function of a list or a data frame."""
    return write_script(fit, _R(fit.fitted_parameters), data_file)
