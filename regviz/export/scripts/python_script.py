"""A fit as a Python script that needs only NumPy, SciPy and scikit-learn."""

from collections.abc import Iterable, Sequence

from regviz.export.scripts.language import Language, Phrases
from regviz.export.scripts.steps import DATA_FILE, write_script
from regviz.features.notation import Expression
from regviz.model.fits.fit import FittedModel

_ORTHOGONAL = {"chebyshev": "eval_chebyt", "legendre": "eval_legendre"}
_COLUMN = "\n\ndef column(data, name):\n    return np.asarray(data[name], float)"
_LEAST_SQUARES = "b = np.linalg.lstsq(Z, r, rcond=None)[0]"
_FILLED_LEVEL = """[
    {1} if (not x if isinstance(x, str) else str(x) in ("None", "nan", "<NA>")) else x
    for x in {0}
]"""
_READ_CELLS = """\
cells = np.loadtxt(
    {}, delimiter=",", skiprows=1, ndmin=2, encoding="utf-8",
    converters=lambda cell: float(cell or "nan"),
)"""
_BLANK = """\
if unknown := set({0}) - levels:
    warnings.warn(f"No prediction for levels that the model lacks: {{unknown}}")
    known = np.array([[cell in levels] for cell in {0}])
    terms = [np.where(known, np.column_stack(terms), np.nan)]"""
_WITH_EXEMPT = """\
F, rest = Z[:, free], np.delete(np.arange(Z.shape[1]), free)
inverse, b = np.linalg.pinv(F), np.zeros(Z.shape[1])
b[rest] = solver((Z - F @ (inverse @ Z))[:, rest], r - F @ (inverse @ r))
b[free] = inverse @ (r - Z @ b)"""
_LASSO_ROWS = """\
L = np.diag(half_lambda[np.append(np.ones(len(half_lambda) - len(used), bool), used)])
D, y, w = np.vstack([D, L, -L]), np.pad(y, (0, 2 * len(L))), np.append(w, np.ones(2 * len(L)))"""
_LEVERAGES = """\
A = np.sqrt(w)[:, None] * np.hstack([np.ones((len(y), {})), (X - centre) / spread])
h = np.sum(A * np.linalg.pinv(A).T, axis=1)"""
_UNTIL_SETTLED = """\
for _ in range(10_000):
{}
    before, eta = eta, level + (X - centre) / spread @ b
    if np.abs(eta - before).max() <= 1e-10 * np.abs(eta).max():
        break"""
_SEARCH = """\
root = np.sqrt(w)

def terms(new, p):
    with np.errstate(all="ignore"):
        return {}

def solve(p):
    A = np.nan_to_num(terms(data, p), posinf=0, neginf=0) * root[:, None]
    spread = np.abs(A).max(axis=0).clip(1e-300)
    b = np.linalg.lstsq(A / spread, y * root, rcond=1e-13)[0] / spread
    return b, y * root - A @ b

moves = least_squares(lambda moves: solve(start + steps * moves)[1], 0 * start).x
p = start + steps * moves
b, residuals = solve(p)
print(ascii(dict(zip(parameters, p.tolist()))))"""
_SEARCH_TOGETHER = """\
def terms(new, p):
    with np.errstate(all="ignore"):
        return {}

def residuals(moves):
    p, b = np.split(start + steps * moves, [len(parameters)])
    curve = terms(data, p) @ b
    r = y - {}
    return np.sqrt(w) * {}

moves = least_squares(residuals, 0 * start).x
p, b = np.split(start + steps * moves, [len(parameters)])
print(ascii(dict(zip(parameters, p.tolist()))))"""
_ERRORS = """\
deviance, nudges = residuals @ residuals, np.diag(steps / 2e3)
slopes = [(terms(data, p + h) - terms(data, p - h)) @ b for h in nudges]
J = np.column_stack([*slopes, terms(data, p)]) * root[:, None]
spread = np.abs(J).max(axis=0).clip(1e-300)
errors = np.sqrt({}) * np.linalg.norm(np.linalg.pinv(J / spread), axis=1) / spread
print("Standard errors:", (errors[: len(p)] * steps / 1e3).tolist())"""
_CHECK = """\

coefficients, linear_predictor, predict = fit(data)
print("{title}")
# Printing a letter that the output's encoding lacks would stop the script.
encoding = sys.stdout.encoding or "utf-8"
for name, coefficient in zip(term, coefficients):
    print(f"{{coefficient:16.8g}} ", name.encode(encoding, "backslashreplace").decode(encoding))
gap = np.abs(linear_predictor(data)[rows] - from_regviz).max()
if gap <= {tolerance}:
    print(f"{agrees} {{gap:.1g}}.")
else:
    print(f"{differs} {{gap:.2g}}.")"""


class _Python(Language):
    name, descent, first_index = "Python", "scikit-learn", 0
    assigned, indent, raised, between_parts = "=", "    ", "**", "\n\n\n"
    phrases = Phrases(
        list="[…]",
        array="np.array([…])",
        no_terms="[]",
        matrix_of_terms="np.column_stack(terms).astype(float)",
        standardized="(unscaled() - centres) / scales",
        append_products="curve = inner()\nterms += [curve * term[:, None] for term in outer().T]",
        means="np.average(X, axis=0, weights=w)",
        zeros="0",
        mean_of_target="np.average(y, weights=w)",
        spreads="np.sqrt(np.average((X - centre) ** 2, axis=0, weights=w))",
        unit_spreads="np.ones(X.shape[1])",
        infinity="np.inf",
        weighted_problem="Z = np.sqrt(w)[:, None] * ((X - centre) / spread)\n"
        "r = np.sqrt(w) * (y - level)",
        least_squares=_LEAST_SQUARES,
        least_norm=_LEAST_SQUARES,
        refit="kept = b != 0\nb[kept] = np.linalg.lstsq(Z[:, kept], r, rcond=None)[0]",
        solve_with_exempt=_WITH_EXEMPT,
        standardized_terms="used = np.isfinite(spread)\n"
        "D = np.hstack([np.ones((len(y), {})), ((X - centre) / spread)[:, used]])",
        lasso_rows=_LASSO_ROWS,
        split_constant="level, kept, b = b[:{0}].sum(), b[{0}:], np.zeros(len(used))\n"
        "b[used] = kept",
        from_start="{!r} + (X - centre) @ start",
        until_settled=_UNTIL_SETTLED,
        leverages=_LEVERAGES,
        linear_predictor="level + (design(new) - centre) / spread @ b",
        terms_with_constant="np.insert(design(new, p), 0, 1, axis=1)",
        search=_SEARCH,
        search_together=_SEARCH_TOGETHER,
        after_constant="b[1:]",
        nonlinear_predictor="terms(new, p) @ b",
        result="{}, linear_predictor, lambda new: {}",
        nan="np.nan",
        is_gap="np.isnan({})",
        filled="np.where(np.isnan({0}), {1}, {0})",
        filled_level=_FILLED_LEVEL,
        read_cells=_READ_CELLS,
        no_data="{}",
        numbers_in_cells="cells[:, {}]",
        levels_in_cells="np.array([…])[cells[:, {}].astype(int)]",
        check=_CHECK,
    )

    def function(self, name: str, arguments: str, lines: Iterable[str], result: str) -> str:
        return f"def {name}({arguments}):\n{self.indented([*lines, f'return {result}'])}"

    def print_errors(self, noise_variance: Expression) -> list[str]:
        return [_ERRORS.format(noise_variance.text)]

    def ones(self) -> Expression:
        return Expression("np.ones(len(y))")

    def entry(self, name: str) -> str:
        return f"data[{self.string(name)}]"

    def string(self, text: str) -> str:
        written = repr(text)
        return written if '"' in text or "'" in text else f'"{written[1:-1]}"'

    def pi(self) -> Expression:
        return Expression("np.pi")

    def call(self, function: str, argument: Expression) -> Expression:
        names = {"asin": "arcsin", "acos": "arccos", "atan": "arctan"}
        names |= {"min": "minimum", "max": "maximum"}
        return super().call(f"np.{names.get(function, function)}", argument)

    def only_where(self, condition: Expression, term: Expression) -> Expression:
        return Expression(f"np.where({condition.text}, {term.text}, 0)")

    def lookup(self, name: str) -> Expression:
        self.require(_COLUMN)
        return Expression(f"column(data, {name})")

    def with_column(self, name: str, values: Expression) -> str:
        return f"data = {{**data, {self.string(name)}: {values.text}}}"

    def pasted(self, names: Sequence[str], between: str) -> Expression:
        rows = f"zip({', '.join(map(self.entry, names))})"
        return Expression(f"[{self.string(between)}.join(map(str, row)) for row in {rows}]")

    def equals(self, name: str, level: str) -> str:
        return f"np.asarray({self.entry(name)}) == {level}"

    def blank_other_levels(self, name: str, levels: Sequence[str]) -> str:
        self.require("import warnings")
        known = self.listed("levels = {", map(self.string, levels), "}")
        return f"{known}\n{_BLANK.format(self.entry(name))}"

    def indicator(self, condition: str) -> Expression:
        return Expression(f"np.where({condition}, 1.0, 0.0)")

    def append(self, terms: Sequence[str]) -> str:
        return self.listed("terms += [", terms, "]")

    def append_each(self, variable: str, values: range | Sequence[str], terms: list[str]) -> str:
        if isinstance(values, range):
            head = f"for {variable} in range({values.start}, {values.stop}):"
        else:
            head = self.listed(f"for {variable} in [", map(self.string, values), "]:")
        return f"{head}\n{self.indented([self.append(terms)])}"

    def orthogonal(self, function: str, degree: Expression, u: Expression) -> Expression:
        self.require(f"from scipy.special import {_ORTHOGONAL[function]}")
        return Expression(f"{_ORTHOGONAL[function]}({degree.text}, {u.text})")

    def append_splines(
        self, knots: int | Sequence[float], degree: int, first: int, straight_ends: bool
    ) -> str:
        self.require("from scipy.interpolate import BSpline")
        padded, kept = f', {degree}, mode="edge")', "[:, 1:]" if first else ""
        if isinstance(knots, int):
            places = f"knots = np.pad(np.linspace(0, 1, {knots + 2}){padded}"
        else:
            places = self.listed("knots = np.pad([", map(repr, [0.0, *knots, 1.0]), f"]{padded}")
        if not straight_ends:
            matrix = f"BSpline.design_matrix(u, knots, {degree}, extrapolate=True).toarray()"
            return f"{places}\nterms += [{matrix}{kept}]"
        return (
            f"{places}\n# Past the range, each B-spline goes on along its tangent.\n"
            f"B = BSpline(knots, np.eye(len(knots) - {degree + 1}){kept}, {degree})\n"
            "inside = np.clip(u, 0, 1)\n"
            "terms += [B(inside) + B(inside, 1) * (u - inside)[:, None]]"
        )


def python_script(fit: FittedModel, data_file: str = DATA_FILE) -> str:
    """Write a script that leaves `predict`, a function of a dict of columns or a data frame."""
    to = _Python(fit.fitted_parameters)
    to.require("import sys")
    to.require("import numpy as np")
    if fit.fitted_parameters:
        to.require("from scipy.optimize import least_squares")
    return write_script(fit, to, data_file)
