"""A = USVᵀ as pictures of the matrices, with the r directions that A uses marked.

Lengths are in heights of the type.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from regviz.analysis.theory.matrices import (
    SingularFactors,
    decompose,
    exempt_count,
    kept_directions,
    variance_share,
)
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.words import counted, format_number
from regviz.figures.core.axes import CHARACTER, Axis, shorten_all
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Area, Box, Entries, Figure, Image, Line, Mark, Texts
from regviz.figures.core.scene import Scene
from regviz.figures.curves.curve_plot import only_input
from regviz.figures.explore.stems import require_terms
from regviz.figures.layout.tiling import Diagram
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.scatter import shown_rows
from regviz.model.fits.fit import FittedModel

_MOST_ROWS, _MOST_COLUMNS = 120, 500
# A finer diagonal would be too thin to see.
_MOST_ON_DIAGONAL = 40
_HEAD, _FOOT, _SLANTED_FOOT, _GAP, _EQUALS = 2.6, 2.5, 4.6, 0.9, 2.2
_UNIT = Box(0.0, 1.0, 0.0, 1.0)
_NONE = np.empty(0)


class _Matrices(NamedTuple):
    """The shapes are n × p, n × k, k × k and k × p. The images hold the first `rank` directions."""

    images: tuple[Image, ...]
    s: Floats
    n: int
    labels: tuple[str, ...]
    kept: int = 0


def svd_figure(scene: Scene) -> Figure:
    fit = scene.fit
    require_terms(fit)
    if not fit.rank:
        raise NotApplicable("This needs a term that varies. Add terms or rows.")
    owner = fit.lifetimes.scaling
    matrices, figure = cached(owner, svd_figure, lambda: _figure(fit))
    if (kept := kept_directions(fit)) is None:
        return figure
    if exempt_count(fit):
        remark = "the fit’s components leave out the exempt terms, and are not marked"
        return replace(figure, remark=joined([remark, figure.remark]))
    return cached(owner, (svd_figure, kept), lambda: _marked(figure, matrices, kept))


def _marked(figure: Figure, matrices: _Matrices, kept: int) -> Figure:
    """Return the figure with a frame around the directions that principal components keep."""
    (diagram,) = figure.tiles
    assert isinstance(diagram, Diagram)
    key = Line(_NONE, _NONE, ink="fit", label=f"k = {counted(kept, 'component')}")
    return replace(
        figure,
        explanation="Each row of Vᵀ is a direction of β. The fit is least squares on the first "
        f"k = {kept} columns of U. They hold {variance_share(matrices.s, kept):.1%} of the "
        "variance of the terms, Σs².",
        tiles=(replace(diagram, draw=partial(_lay_out, matrices._replace(kept=kept))),),
        keys=(key, *(figure.keys or ())),
    )


def _figure(fit: FittedModel) -> tuple[_Matrices, Figure]:
    rows, column = shown_rows(fit, with_test=False), only_input(fit)
    rows = rows[_spread(len(rows), _MOST_ROWS)]
    rows = rows[np.argsort(column.values[rows], kind="stable")] if column else rows
    A, U, s, Vt = decompose(fit, rows)
    n, p, r = fit.sample.train_count, len(fit.design.names), len(s)
    terms, directions = _spread(p, _MOST_COLUMNS), _spread(r, _MOST_COLUMNS)
    shown = SingularFactors(A[:, terms], U[:, directions], s, Vt[np.ix_(directions, terms)])
    images = _image(shown.A, 0), _image(shown.U, 0), _diagonal(s), _image(shown.Vt, 1)
    keys: list[Mark] = [Line(_NONE, _NONE, ink="train", label=f"r = {counted(r, 'direction')}")]
    if unused := min(n, p) - r:
        keys.append(Area(_NONE, _NONE, ink="term", opacity=0.2, label=f"{unused:,} with s = 0"))
    remarks = [
        f"{len(rows):,} of {n:,} rows" if len(rows) < n else "",
        f"{len(terms):,} of {p:,} terms" if len(terms) < p else "",
        f"rows in order of {column.name}" if column else "",
        "" if fit.sample.weights.column is None else "rows times √weight",
    ]
    scale = replace(images[0], key=("−", "+"), label="entries")
    names = [fit.design.labels[j] for j in terms]
    tabulate = partial(_tabulate, shown, rows, names, directions)
    matrices = _Matrices(images, s, n, fit.design.labels)
    draw = partial(_lay_out, matrices)
    return matrices, Figure(
        "Singular value decomposition",
        marks=(scale,),
        remark=joined(remarks),
        formula=rf"A = U S V^{{T}} \quad A: {n} × {p} \quad \mathrm{{rank}} = {r}",
        explanation="Each row of Vᵀ is a direction of β. A turns it into the matching column of U, "
        "times the singular value s. The data say little about a direction with a small s"
        + (", and nothing about one with s = 0." if r < p else "."),
        tiles=(Diagram("", Axis(""), (), draw=draw, tabulate=tabulate),),
        keys=tuple(keys),
    )


def _tabulate(
    shown: SingularFactors, rows: Ints, terms: list[str], directions: Ints
) -> tuple[Entries, ...]:
    """Return a line for each entry that is drawn. Of S, those are the diagonal."""
    of_table, numbers = ([str(i + 1) for i in indices] for indices in (rows, directions))
    places = [
        *product(["A"], of_table, terms),
        *product(["U"], of_table, numbers),
        *(("S", str(i + 1), str(i + 1)) for i in range(len(shown.s))),
        *product(["Vᵀ"], numbers, terms),
    ]
    columns = map(Entries, ("matrix", "row", "column"), zip(*places, strict=True))
    return *columns, Entries("value", np.concatenate([matrix.ravel() for matrix in shown]))


def _spread(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _image(matrix: Floats, along: int) -> Image:
    """Each column, or each row, uses the whole scale of colours."""
    largest = np.abs(matrix).max(axis=along, keepdims=True)
    shades = (matrix / np.where(largest > 0, largest, 1.0) + 1) / 2
    written = bool(largest.max() < 10)
    return Image(
        shades[::-1], _UNIT, "diverging", written=written, numbers=matrix[::-1], ink="term"
    )


def _diagonal(s: Floats) -> Image:
    """The ink fades with the logarithm of s, over three decades or as many as there are."""
    s = s[_spread(len(s), _MOST_ON_DIAGONAL)]
    decades = np.log10(s[0] / np.maximum(s, 1e-300))
    shades = 0.9 - 0.75 * decades / max(decades[-1], 3.0)
    values = np.where(np.eye(len(s), dtype=bool), shades, np.nan)
    return Image(values[::-1], _UNIT, numbers=np.diag(s)[::-1], ink="train")


def _lay_out(matrices: _Matrices, width: float, height: float) -> list[Mark]:
    """A longer side is drawn longer, but not in proportion, so that every matrix can be seen."""
    images, s, n, labels, kept = matrices
    p, r = len(labels), len(s)
    k = min(n, p)
    down, across = min((n / k) ** 0.6, 2.6), min((p / k) ** 0.6, 2.0)
    room = max(width - _EQUALS - 2 * _GAP - 1.0, 1.0) / (2 + 2 * across)
    names = _names(labels, room * across)
    foot = _SLANTED_FOOT if names.slanted and height > 14 else _FOOT
    free = max(height - _HEAD - foot, 1.0)
    side = min(room, free / min(down, 1.2))
    tall, wide = min(down * side, free), across * side
    names = _names(labels, wide)
    left = (width - 2 * (wide + side + _GAP) - _EQUALS) / 2
    top, marks = height - _HEAD - (free - tall) / 2, list[Mark]()
    parts = (("A", n, p), ("U", n, k), ("S", k, k), ("Vᵀ", k, p))
    sizes = ((wide, tall), (side, tall), (side, side), (wide, side))
    for (name, *shape), (w, h), image in zip(parts, sizes, images, strict=True):
        whole, middle = Box(left, left + w, top - h, top), np.array([left + w / 2])
        used = _first_directions(name, whole, r / k)
        marks += _matrix(image, whole, used, is_marked=name != "A")
        if kept and name != "A":
            marks.append(Line(*_outline(_first_directions(name, whole, kept / k)), 2.6, ink="fit"))
        marks.append(Texts(middle, top + _HEAD, (name,), 1.2, ink="truth"))
        marks.append(Texts(middle, top + 1.2, ("{:,} × {:,}".format(*shape),), 0.88, ink="muted"))
        if name == "S":
            marks += _singular_values(s, used, whole)
        elif name != "U" and names.texts and (foot == _SLANTED_FOOT or not names.slanted):
            marks.append(replace(names, x=left + names.x, y=whole.bottom - 0.1))
        if name == "A":
            at = np.array([whole.right + _EQUALS / 2])
            marks.append(Texts(at, top - side / 2 + 0.7, ("=",), 1.3, ink="truth"))
        left += w + (_EQUALS if name == "A" else _GAP)
    return marks


def _first_directions(name: str, whole: Box, share: float) -> Box:
    """Return the part of a matrix that holds this share of the directions."""
    if share == 1:
        return whole
    right = whole.left + share * (whole.right - whole.left)
    bottom = whole.top - share * (whole.top - whole.bottom)
    return whole._replace(
        right=right if name in ("U", "S") else whole.right,
        bottom=bottom if name in ("S", "Vᵀ") else whole.bottom,
    )


def _matrix(image: Image, whole: Box, used: Box, is_marked: bool) -> Iterator[Mark]:
    if used != whole:
        yield Area(*_outline(whole), ink="term", opacity=0.2)
        yield Area(*_outline(used), ink="paper")
    cell = (used.right - used.left) / image.values.shape[1]
    yield replace(image, box=used, written=image.written and cell > 4.4 * CHARACTER)
    yield Line(*_outline(whole), 1.0, ink="term")
    if is_marked:
        yield Line(*_outline(used), 2.2, ink="train")


def _outline(box: Box) -> tuple[Floats, Floats]:
    return np.array(box)[[0, 1, 1, 0, 0]], np.array(box)[[2, 2, 3, 3, 2]]


def _singular_values(s: Floats, used: Box, whole: Box) -> Iterator[Texts]:
    """Write each in its cell if there is room, or else the first and the last under the matrix."""
    texts, cell = [format_number(value) for value in s[[0, -1]]], (used.right - used.left) / len(s)
    if cell > 0.8 * CHARACTER * max(*map(len, texts), 4):
        for i, shade in enumerate(_diagonal(s).values[::-1].diagonal()):
            x, y = np.array([used.left + (i + 0.5) * cell]), used.top - (i + 0.5) * cell + 0.5
            yield Texts(x, y, (format_number(s[i]),), 0.88, ink="paper" if shade > 0.7 else "truth")
        return
    middle = np.array([(whole.left + whole.right) / 2])
    for line, words in enumerate((f"from {texts[0]}", f"to {texts[1]}")):
        yield Texts(middle, whole.bottom - 0.1 - 1.1 * line, (words,), 0.88, ink="train")


def _names(labels: tuple[str, ...], width: float) -> Texts:
    """Name every term under a matrix of this width, or only the first and the last."""
    cell = width / len(labels)
    if cell < 1.1:
        ends = shorten_all([labels[0], labels[-1]], 12)
        text = " … ".join(ends)
        texts = (text,) if 0.8 * CHARACTER * len(text) < width + _GAP else ()
        return Texts(np.full(len(texts), width / 2), 0.0, texts, 0.88, ink="muted")
    names = tuple(shorten_all(labels, 12))
    slanted = 0.8 * CHARACTER * max(map(len, names)) > cell
    return Texts((np.arange(len(names)) + 0.5) * cell, 0.0, names, 0.88, slanted, ink="muted")
