"""The basis functions themselves, before they are multiplied by their coefficients."""

import numpy as np

from regviz.analysis.theory.matrices import basis_functions
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.data.table import Column
from regviz.figures.core.axes import Axis, padded, shorten
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Figure, Line, Mark
from regviz.figures.core.lines import bundle
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import GROUP_INKS, Ink
from regviz.figures.curves.curve_plot import CurvePlot, main_input
from regviz.figures.explore.stems import require_terms
from regviz.figures.parts.remarks import at_values, joined
from regviz.figures.parts.trace import term_caveat, term_lines
from regviz.figures.remedies import open_example

_MOST_DRAWN, _MOST_NAMED, _SAMPLES = 120, 12, 400
_INKS = (*GROUP_INKS, "third", "fourth", "another", "fifth", "test")


def basis_figure(scene: Scene) -> Figure:
    fit, look = scene.fit, scene.look
    require_terms(fit)
    plot = CurvePlot(scene, _input(scene))
    name, labels = plot.column.name, fit.design.labels
    using = fit.design.terms_using(name)
    terms = np.array(using[:_MOST_DRAWN], np.intp)
    some = slice(None, None, max(plot.samples // _SAMPLES, 1))
    x = plot.grid[some]

    def draw() -> tuple[Floats, Axis, list[Mark]]:
        values, span = basis_functions(fit, plot.terms(fit)[some], terms).T, fit.sample.span(name)
        seen = values[:, (x >= span.low) & (x <= span.high)]
        seen = np.append(seen[np.isfinite(seen)], [0.0, float(fit.has_intercept)])
        y = Axis(f"φ({shorten(name)})", *padded(seen.min(), seen.max(), 0.08), subject=len(terms))
        return values, y, _lines(x, values, terms, labels, y)

    values, y, lines = cached(fit.design, (basis_figure, plot.key(fit), plot.box[:2]), draw)
    marks = list(lines)
    if fit.has_intercept:
        constant = Line(x[[0, -1]], np.ones(2), 1.6, "dashed", ink="muted", label="1 (intercept)")
        marks.insert(0, constant)
    chosen = [k for k, j in enumerate(terms) if fit.design.names[j] == look.term]
    marks += [Line(x, values[k], 3.2, ink="selected") for k in chosen]
    held = {other: value for other, value in plot.held.items() if other != name}
    shared = {other for other in held if set(fit.design.terms_using(other)) & set(using)}
    remarks = [
        f"the first {len(terms)} of {len(using):,}" if len(terms) < len(using) else "",
        f"the terms that use {shorten(name)}" if len(using) < len(labels) else "",
        f"at {at_values(fit.sample, {n: held[n] for n in held if n in shared})}" if shared else "",
        term_caveat(fit, original=False),
    ]
    first = r"β_{0} + " if fit.has_intercept else ""
    return Figure(
        "Basis functions",
        plot.x.axis,
        y,
        tuple(marks),
        joined(remarks),
        formula=rf"f(x) = {first}Σ β_{{j}} φ_{{j}}(x)",
        explanation="Each curve is one basis function φ, also called a term. The fit multiplies "
        "each by its coefficient β and adds them. The sum can be a curve in x, but it is linear "
        "in β.",
    )


def _input(scene: Scene) -> Column:
    columns = scene.fit.sample.columns
    numeric = {name: column for name, column in columns.items() if column.kind != "category"}
    if not numeric:
        raise NotApplicable("Basis functions need a numeric input.", open_example("sine"))
    chosen = numeric.get(scene.look.input or "")
    return chosen or main_input(scene.fit) or next(iter(numeric.values()))


def _lines(x: Floats, values: Floats, terms: Ints, labels: tuple[str, ...], y: Axis) -> list[Mark]:
    """Few are named in the legend. Many share the colours, and are named on hover."""
    named = len(terms) <= _MOST_NAMED
    inks = _INKS if named else GROUP_INKS

    def line(first: int, ink: Ink) -> Line:
        xs, ys, which = bundle(x, values[first :: len(inks)], y.high - y.low)
        line_terms = terms[first :: len(inks)][which]
        width, label = (1.8, shorten(labels[terms[first]])) if named else (1.0, "")
        return term_lines(xs, ys, line_terms, labels, ink, width, label)

    return [line(k, ink) for k, ink in enumerate(inks[: len(terms)])]
