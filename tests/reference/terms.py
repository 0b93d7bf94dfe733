"""The columns of the design, written out from docs/mathematics.md."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial import chebyshev, legendre, polynomial
from scipy.interpolate import BSpline
from scipy.linalg import block_diag

POLYNOMIALS = {
    "poly": polynomial.polyvander,
    "legendre": legendre.legvander,
    "chebyshev": chebyshev.chebvander,
}


@dataclass(frozen=True, eq=False)
class Block:
    """A run of terms. `columns` gives them as penalised, and `raw` in original units."""

    inputs: tuple[str, ...]
    columns: Callable
    raw: Callable | None = None
    bending: np.ndarray | None = None
    """For splines: D such that ‖Dβ‖² is ∫f″(u)² du."""
    level: str | None = None
    """If given, the terms are 0 outside this group."""
    is_offsets: bool = False
    factors: tuple["Block", ...] = ()
    """The two blocks of a product."""


def blocks_of(model):
    """Return the terms of the inputs, those that are adjusted for, and those of the groups."""
    numeric = [name for name in model.inputs if not is_category(model, name)]
    has_constant = model.intercept or model.basis == "spline"
    blocks = []
    for name in (*model.inputs, *model.adjust):
        if is_category(model, name):
            blocks.append(indicators(model, name, first=int(has_constant)))
            has_constant = True
        elif name in model.adjust:
            blocks.append(straight(name))
        else:
            blocks.append(curve(model, name, whole=not model.intercept and name == numeric[0]))
    blocks += [Block((name,), straight(f"{name}_gap").columns) for name in with_gaps(model)]
    products = [product(model)] if model.interact else []
    blocks += products
    if model.own_rates:
        blocks[0] = replace(blocks[0], level=np.unique(model.train[model.by])[0])
    if not model.by:
        return blocks
    pooled = model.penalty == "pooling"
    offsets = indicators(model, model.by, first=int(has_constant and not pooled))
    if model.intercept or model.basis != "decay" or model.curves != "separate":
        blocks.append(replace(offsets, is_offsets=True))
    if model.curves == "separate":
        own = [curve(model, name, whole=False) for name in numeric]
        own += [indicators(model, name, first=1) for name in model.inputs if name not in numeric]
        own += [block for block in products if set(block.inputs).isdisjoint(model.adjust)]
        own = [standardized(model, block) for block in own] if pooled else own
        for level in np.unique(model.train[model.by])[0 if pooled else 1 :]:
            blocks += [replace(b, inputs=(*b.inputs, model.by), level=level) for b in own]
    return blocks


def with_gaps(model):
    names = (*model.inputs, *model.adjust) if model.fill else ()
    return [name for name in names if f"{name}_gap" in model.rows.dtype.names]


def alone(model, name):
    """Return the terms that an input brings to a product."""
    if is_category(model, name):
        return indicators(model, name, first=1)
    return straight(name) if name in model.adjust else curve(model, name, whole=False)


def product(model):
    first, second = (alone(model, name) for name in model.interact)
    copies = second.columns(model.train).shape[1]
    bending = None if first.bending is None else block_diag(*[first.bending] * copies)

    def multiplied(a, b):
        return lambda rows: np.hstack([a(rows) * column[:, None] for column in b(rows).T])

    raw = first.raw and multiplied(first.raw, second.columns)
    columns = multiplied(first.columns, second.columns)
    return Block(first.inputs + second.inputs, columns, raw, bending, factors=(first, second))


def evaluate(model, block, rows, raw=False):
    columns = (block.raw if raw and block.raw else block.columns)(rows)
    return columns if block.level is None else columns * (rows[model.by] == block.level)[:, None]


def is_category(model, name):
    return model.rows[name].dtype.kind == "U"


def straight(name):
    return Block((name,), lambda rows: rows[name][:, None])


def indicators(model, name, first):
    levels = np.unique(model.train[name])[first:]
    return Block((name,), lambda rows: 1.0 * (rows[name][:, None] == levels))


def standardized(model, block):
    columns = block.columns(model.observations)
    centre = np.average(columns, 0, model.precisions(model.observations))
    scale = np.sqrt(np.average((columns - centre) ** 2, 0, model.precisions(model.observations)))
    return replace(
        block,
        columns=lambda rows: (block.columns(rows) - centre) / scale,
        raw=block.raw or block.columns,
    )


def curve(model, name, whole):
    """Return the basis over one input. Splines that are `whole` add up to a constant."""
    low, high = model.domain or (model.train[name].min(), model.train[name].max())

    def unit(rows):
        return (rows[name] - low) / (high - low)

    def polynomials(rows):
        family = POLYNOMIALS[model.basis]
        if model.intercept:
            return family(2 * unit(rows) - 1, model.degree)[:, 1:]
        return (family(rows[name] / max(-low, high), model.degree) - family(0, model.degree))[:, 1:]

    def powers(rows):
        return polynomial.polyvander(rows[name], model.degree)[:, 1:]

    def bells(rows):
        gaps = (unit(rows)[:, None] - np.linspace(0, 1, model.count)) * (model.count - 1)
        return np.exp(-(gaps**2) / 2)

    def waves(rows):
        angles = 2 * np.pi * np.outer(rows[name], 1 + np.arange(model.count)) / model.period
        return np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(len(angles), -1)

    def decay(rows):
        return np.exp(-(model.rate_of(rows) @ model.parameters) * rows[name])[:, None]

    if model.basis == "linear":
        return straight(name)
    if model.basis in POLYNOMIALS:
        return Block((name,), polynomials, powers)
    if model.basis == "spline":
        return _splines(model, name, unit, first=0 if whole else 1)
    return Block((name,), {"rbf": bells, "fourier": waves, "decay": decay}[model.basis])


def _splines(model, name, unit, first):
    edges = np.linspace(0, 1, model.count + 2)
    if model.knots == "quantile":
        edges = np.quantile(unit(model.observations), edges)
    knots = np.r_[[0] * 3, edges, [1] * 3]
    splines = BSpline(knots, np.eye(len(knots) - 4)[:, first:], 3)

    def columns(rows):
        u = unit(rows)
        inside = np.clip(u, 0, 1) if model.penalty == "smooth" else u
        return splines(inside) + (u - inside)[:, None] * splines(inside, 1)

    # f″² is a quadratic on each piece, so two Gauss points integrate it exactly.
    nodes, halves = legendre.leggauss(2)[0], np.diff(edges)[:, None] / 2
    places = (edges[:-1, None] + halves * (1 + nodes)).ravel()
    return Block((name,), columns, bending=np.sqrt(halves.repeat(2))[:, None] * splines(places, 2))


def roughness(model):
    """Return D such that ‖Dβ‖² is the sum of ∫f″² over the inputs and each group's own curve."""
    parts = [
        np.zeros((0, len(places))) if block.bending is None else block.bending
        for block, places in model.layout
    ]
    D, ends = block_diag(*parts), np.cumsum([len(part) for part in parts])
    shared = {b.inputs: (b.bending, places) for b, places in model.layout if b.level is None}
    for (block, _), part, end in zip(model.layout, parts, ends, strict=True):
        if block.level is not None and block.bending is not None:
            bending, own = shared[block.inputs[:-1]]
            D[end - len(part) : end, own] = bending
        elif block.factors and block.bending is not None and is_category(model, block.inputs[1]):
            bending, own = shared[block.inputs[:1]]
            D[end - len(part) : end, own] = np.tile(bending, (len(part) // len(bending), 1))
    return D


def to_original(model):
    """Return the matrix from the intercept and the coefficients as penalised to original units."""
    T, rows = np.eye(1 + model.term_count), model.train
    for block, places in model.layout:
        if block.raw is None:
            continue
        # A mapped input has a constant, so its product also expands into the other factor.
        lower = [_places_of(model, factor, block.level) for factor in block.factors[1:]]
        others = [factor.columns(rows) for factor in block.factors[1:]]
        raw = np.column_stack([np.ones(len(rows)), block.raw(rows), *others])
        sizes = np.linalg.norm(raw, axis=0)
        own = np.linalg.lstsq(raw / sizes, block.columns(rows))[0] / sizes[:, None]
        # A term expands into itself and the lower powers alone.
        T[np.ix_(1 + places, 1 + places)] = np.triu(own[1 : 1 + len(places)])
        for own_places in lower:
            T[np.ix_(1 + own_places[-others[0].shape[1] :], 1 + places)] = own[1 + len(places) :]
        T[_constant_of(model, block.level), 1 + places] = own[0]
    return T


def _places_of(model, factor, level):
    inputs = factor.inputs if level is None else (*factor.inputs, model.by)
    return next(p for block, p in model.layout if (block.inputs, block.level) == (inputs, level))


def _constant_of(model, level):
    """Return the place of the intercept, or of the offset of this group."""
    if level is None:
        return 0
    (offsets,) = (places for block, places in model.layout if block.is_offsets)
    levels = np.unique(model.train[model.by]).tolist()
    return 1 + offsets[levels.index(level) - len(levels)]
