"""The plots of pooling: the shared curve's terms, and each group's departures from them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regviz.analysis.paths import FitPath
from regviz.base.arrays import Floats, Ints
from regviz.base.words import format_number
from regviz.figures.core.axes import Axis, Sections, shorten
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Bars, Mark, Points, Rule
from regviz.figures.core.theme import Ink
from regviz.figures.core.ticks import Tick
from regviz.figures.parts.groups import groups_of
from regviz.figures.parts.trace import shown_coefficients, shown_labels, units_of
from regviz.model.fits.fit import FittedModel

SHARED = "shared curve"
_MOST_DIVIDERS = 12


class Part(NamedTuple):
    """One way in which the groups depart. It has a term for each group, in their order."""

    name: str
    terms: Ints


def own_parts(fit: FittedModel) -> list[Part]:
    """The offsets, and then each term of the curve."""
    design = fit.design
    assert design.groups is not None
    parts = map(Part, ("offset", *design.group_curve.labels), design.groups.positions.T)
    return list(parts)[0 if design.groups.offsets.names else 1 :]


def by_colour(fit: FittedModel, parts: list[Part]) -> Iterator[tuple[Ink, Ints]]:
    """The terms of these parts, in the colours that their groups have in the Fit plot."""
    groups = groups_of(fit.sample)
    assert groups is not None
    for alike in groups.alike(groups.codes, by_shape=False) if parts else ():
        yield groups.ink(groups.codes[alike[0]]), np.concatenate([p.terms[alike] for p in parts])


def brief_labels(fit: FittedModel, original: bool) -> tuple[str, ...]:
    """Every departure is of the same column, so its level is enough."""
    labels, prefix = shown_labels(fit, original), f"{fit.sample.data.by}="
    return tuple(label.replace(prefix, "", 1) for label in labels)


def with_ends(fit: FittedModel, x: Axis) -> Axis:
    """Under pooling, an axis of λ says what its two ends mean."""
    return replace(x, label="a curve each  ←  λ  →  one curve") if fit.design.pooled else x


def in_sections(fit: FittedModel, original: bool, x: Axis) -> tuple[Axis, Floats, list[Mark]]:
    """The axis, the position of each term, and the dividers.

    Within a part the groups are in the order that they have with no pooling, so λ moves no stem.
    """
    alone, labels = unpooled(fit, original), brief_labels(fit, original)
    runs = [Part(name, terms[np.argsort(alone[terms])]) for name, terms in own_parts(fit)]
    if shared := fit.design.shared:
        runs.insert(0, Part("shared", np.array(shared)))
    order = np.concatenate([run.terms for run in runs])
    edges = 0.5 + np.cumsum([0, *(len(run.terms) for run in runs)])
    middles = ((edges[:-1] + edges[1:]) / 2).tolist()
    titles = (Tick(at, shorten(run.name, 14)) for at, run in zip(middles, runs, strict=True))
    names, sections = tuple(labels[j] for j in order), Sections(tuple(titles))
    label = f"{x.label}, for each {shorten(fit.sample.data.by or '')}"
    inner = edges[1:-1] if len(runs) <= _MOST_DIVIDERS else edges[1:2]
    dividers: list[Mark] = [Rule(at, ink="muted", opacity=0.3) for at in inner.tolist()]
    x = replace(x, label=label, names=names, numbering=sections)
    return x, np.argsort(order).astype(np.float64) + 1, dividers


def pooled_stems(fit: FittedModel, original: bool, positions: Floats, y: Axis) -> list[Mark]:
    values, alone = shown_coefficients(fit, original), unpooled(fit, original)
    labels, heights, count = shown_labels(fit, original), y.place(values), len(values)
    size, width = (8.0, 2.0) if count <= 32 else (5.5, 1.5) if count <= 130 else (3.0, 1.0)

    def stems(ink: Ink, terms: Ints, label: str = "") -> list[Mark]:
        def describe(i: int) -> str:
            j = terms[i]
            value = f"{format_number(values[j], 4)} ({units_of(fit, original)})"
            return f"{labels[j]}\n{value}\nwith no pooling: {format_number(alone[j], 4)}"

        at, top = positions[terms], heights[terms]
        heads = Points(at, top, size, ink=ink, label=label, describe=describe, terms=terms)
        return [Bars(at, np.zeros(len(terms)), top, width, ink=ink, terms=terms), heads]

    shared = np.array(fit.design.shared, np.intp)
    at, before = np.delete(positions, shared), y.place(np.delete(alone, shared))
    marks: list[Mark] = [Points(at, before, size - 1, "ring", ink="term", label="no pooling")]
    for ink, terms in by_colour(fit, own_parts(fit)):
        marks += stems(ink, terms)
    return marks + (stems("fit", shared, SHARED) if len(shared) else [])


def unpooled(fit: FittedModel, original: bool) -> Floats:
    def solve() -> Floats:
        return np.asarray(FitPath(fit).coefficients(np.zeros(1), original)[0])

    return cached(fit.lifetimes.penalty, (unpooled, original), solve)
