"""A fit as a Python script that needs only NumPy, SciPy and scikit-learn."""

from collections.abc import Iterable, Iterator, Sequence

from regviz.export.scripts.design import Language, design_lines, target_of, values_of
from regviz.export.scripts.facts import AGREES, DATA_FILE, DIFFERS, Facts, training_columns
from regviz.export.scripts.nonlinear import fit_in_python
from regviz.features.notation import Expression
from regviz.model.fit import FittedModel

_IMPORTS = {
    "splines": "from scipy.interpolate import BSpline",
    "chebyshev": "from scipy.special import eval_chebyt",
    "legendre": "from scipy.special import eval_legendre",
}
_LEAST_SQUARES = "np.linalg.lstsq({}, {}, rcond=None)[0]"


class _Python(Language):
    assigned, indent, times, over, raised = "=", "    ", " * ", " / ", "**"
    first_index = 0

    def string(self, text: str) -> str:
        written = repr(text)
        return written if '"' in text or "'" in text else f'"{written[1:-1]}"'

    def pi(self) -> Expression:
        return Expression("np.pi")

    def call(self, function: str, argument: Expression) -> Expression:
        name = {"asin": "arcsin", "acos": "arccos", "atan": "arctan"}.get(function, function)
        return super().call(f"np.{name}", argument)

    def lookup(self, name: str) -> Expression:
        self.uses.add("column")
        return Expression(f"column({name})")

    def with_column(self, name: str, values: Expression) -> str:
        return f"data = {{**data, {self.string(name)}: {values.text}}}"

    def _matrix(self, name: str, statements: Iterable[str]) -> str:
        """Write a function that returns the terms of the statements as a matrix."""
        body = self.indented(["terms = []", *statements, "return np.column_stack(terms)"])
        return f"\ndef {name}():\n{body}\n\n"

    def append_standardized(
        self, statements: Iterable[str], centres: Sequence[float], scales: Sequence[float]
    ) -> str:
        return self._matrix("unscaled", statements) + (
            f"{self.vector('centres', map(repr, centres))}\n"
            f"{self.vector('scales', map(repr, scales))}\n"
            "terms += [(unscaled() - centres) / scales]"
        )

    def vector(self, name: str, items: Iterable[str]) -> str:
        return self.listed(f"{name} = np.array([", items, "])")

    def append_products(self, outer: Iterable[str], inner: Iterable[str]) -> str:
        functions = self._matrix("factors", outer) + self._matrix("curve", inner).lstrip()
        return functions + "C = curve()\nterms += [C * factor[:, None] for factor in factors().T]"

    def equals(self, name: str, level: str) -> str:
        return f"np.asarray(data[{self.string(name)}]) == {level}"

    def require_levels(self, name: str, levels: Sequence[str]) -> str:
        known = self.listed("{", map(self.string, levels), "}")
        test = f"if unknown := set(data[{self.string(name)}]) - {known}:"
        return f'{test}\n{self.indent}raise ValueError(f"Not levels of the model: {{unknown}}")'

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
        self.uses.add(function)
        return Expression(f"{_IMPORTS[function].split()[-1]}({degree.text}, {u.text})")

    def append_splines(
        self, knots: int | Sequence[float], degree: int, first: int, straight_ends: bool
    ) -> str:
        self.uses.add("splines")
        padded, kept = f', {degree}, mode="edge")', "[:, 1:]" * first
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


class _Training(_Python):
    """For the training rows, whose columns are arrays already."""

    def lookup(self, name: str) -> Expression:
        return Expression(f"data[{name}]")


def python_script(fit: FittedModel, data_file: str = DATA_FILE) -> str:
    """It leaves `predict`, a function of a dict of columns or a data frame."""
    facts, to = Facts(fit), _Python(fit.fitted_parameters)
    design = ["terms = []", *design_lines(fit, to), "return np.column_stack(terms).astype(float)"]
    if "column" in to.uses:
        design.insert(0, "def column(name):\n    return np.asarray(data[name], float)\n")
    functions = [
        f"def design(data{', p' * bool(to.fitted)}):\n{to.indented(design)}",
        *([] if to.fitted else [f"def solve(Z, r):\n{to.indented(_solve(facts, to))}"]),
        f"def fit(data):\n{to.indented(_fit(facts, to))}",
    ]
    for_terms = (line for key, line in _IMPORTS.items() if key in to.uses)
    standard = [] if "".join(fit.design.names).isascii() else ["import sys", ""]
    imports = [*standard, "import numpy as np", *for_terms, *to.required]
    top = facts.heading(data_file, to, "scikit-learn") + "\n\n" + "\n".join(imports)
    bottom = "\n".join([*_data(facts, to, data_file), "", *_run(facts, to)])
    return "\n\n\n".join([top, *functions, bottom]) + "\n"


def _solve(facts: Facts, to: _Python) -> Iterator[str]:
    if facts.is_least_squares:
        yield f"return {_LEAST_SQUARES.format('Z', 'r')}"
        return
    yield from facts.solver_lines(facts.fit.penalty.python, to, "Python")
    if facts.fit.refits:
        yield "kept = b != 0"
        yield f"b[kept] = {_LEAST_SQUARES.format('Z[:, kept]', 'r')}"
    yield "return b"


def _fit(facts: Facts, to: _Python) -> Iterator[str]:
    data, intercept = facts.fit.settings.data, facts.fit.has_intercept
    yield f"y = {target_of(facts.fit, _Training()).text}"
    if data.sigma:
        yield f"sd = {values_of(facts.fit, data.sigma, _Training()).text}\nw = 1 / sd**2"
    elif data.weights:
        yield f"w = {values_of(facts.fit, data.weights, _Training()).text}"
    if to.fitted:
        yield from fit_in_python(facts.fit, to)
        return
    yield "X = design(data)"
    mean = "np.average({}, axis=0, weights=w)" if data.weighted_by else "np.mean({}, axis=0)"
    yield "centre, level = " + (f"{mean.format('X')}, {mean.format('y')}" if intercept else "0, 0")
    spread = f"np.sqrt({mean.format('(X - centre) ** 2')})"
    yield f"scale = {spread if facts.standardize else 'np.ones(X.shape[1])'}"
    if facts.constant:
        yield "# Constant terms are given 0."
        yield to.listed("scale[[", map(str, facts.constant), "]] = np.inf")
    yield "Z, r = (X - centre) / scale, y - level"
    if data.weighted_by:
        yield "Z, r = Z * np.sqrt(w)[:, None], r * np.sqrt(w)"
    if facts.free:
        yield "# The unpenalised terms are projected out, and then fitted to what is left."
        yield to.listed("free = np.isin(np.arange(Z.shape[1]), [", map(str, facts.free), "])")
        yield "F, b = Z[:, free], np.zeros(Z.shape[1])"
        yield "inverse = np.linalg.pinv(F)"
        yield "b[~free] = solve((Z - F @ (inverse @ Z))[:, ~free], r - F @ (inverse @ r))"
        yield "b[free] = inverse @ (r - Z @ b)"
    else:
        yield "b = solve(Z, r)"
    yield "return b, lambda new: level + (design(new) - centre) / scale @ b"


def _data(facts: Facts, to: _Python, data_file: str) -> Iterator[str]:
    if facts.embeds:
        yield "data = {}"
    else:
        yield (
            f'cells = np.loadtxt({to.string(data_file)}, delimiter=",", skiprows=1, ndmin=2, '
            'encoding="utf-8")\ndata = {}'
        )
    for index, column in enumerate(training_columns(facts.fit)):
        start = f"data[{to.string(column.name)}] = "
        if facts.embeds and column.levels:
            words = (to.string(column.levels[int(code)]) for code in column.values)
            yield to.listed(f"{start}np.array([", words, "])")
        elif facts.embeds:
            yield to.listed(f"{start}np.array([", map(repr, column.values.tolist()), "])")
        elif column.levels:
            codes = f"])[cells[:, {index}].astype(int)]"
            yield to.listed(f"{start}np.array([", map(to.string, column.levels), codes)
        else:
            yield f"{start}cells[:, {index}]"


def _run(facts: Facts, to: _Python) -> Iterator[str]:
    fitted = "predict" if facts.power == 1 else "transformed"
    yield f"coefficients, {fitted} = fit(data)"
    if facts.power != 1:
        back = facts.fit.likelihood.transform.write_restore(to, Expression("transformed(new)"))
        yield f"\n\ndef predict(new):\n    return {back.text}\n\n"
    yield to.listed("names = [", map(to.string, facts.fit.design.names), "]")
    yield f'print("Coefficients of the{" standardised" * facts.standardize} terms:")'
    yield "for name, coefficient in zip(names, coefficients):"
    if not "".join(facts.fit.design.names).isascii():
        yield "    # Printing a letter that the output's encoding lacks would stop the script."
        yield '    encoding = sys.stdout.encoding or "utf-8"'
        yield '    name = name.encode(encoding, "backslashreplace").decode(encoding)'
    yield '    print(f"{coefficient:16.8g}  {name}")\n'
    yield to.listed("rows = [", map(str, facts.checked), "]")
    yield to.listed("from_regviz = [", map(repr, facts.expected), "]")
    yield f"gap = np.abs({fitted}(data)[rows] - from_regviz).max()"
    yield f'if gap <= {facts.tolerance!r}:\n    print(f"{AGREES} {{gap:.1g}}.")'
    yield f'else:\n    print(f"{DIFFERS} {{gap:.2g}}.")'
