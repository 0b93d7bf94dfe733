"""Stems that lie on their side, one in each row, so that long names can be written in full."""

from dataclasses import replace

import numpy as np

from regviz.analysis.diagnostics.coefficients import true_coefficients
from regviz.base.arrays import Ints
from regviz.figures.core.axes import Axis, shorten
from regviz.figures.core.description import Beside, Figure, Labels, Line, Mark, Points, Rule
from regviz.figures.core.scene import Scene
from regviz.figures.explore.stem_axis import yardstick
from regviz.figures.explore.term_names import describe_term, numbered_family
from regviz.figures.layout.folding import ROW_MARGIN
from regviz.figures.parts.trace import shown_coefficients, shown_labels
from regviz.model.fit import FittedModel

# A model of up to so many terms keeps a row for each, so that a term is seen to drop in its place.
_FEW_TERMS = 10
_LONG_NAME, _LETTERS_ACROSS, _LONGEST_NAME = 8, 60, 80
_MOST_NAMED = 200


def has_long_names(fit: FittedModel) -> bool:
    """Return whether the names cannot stand side by side, and their order tells little."""
    design, labels = fit.design, fit.design.labels
    is_curve = len(fit.features.inputs) < 2 and not design.categories
    if design.pooled or is_curve or numbered_family(labels):
        return False
    longest = max(map(len, labels))
    return longest >= _LONG_NAME and longest * len(labels) > _LETTERS_ACROSS


def sideways_figure(scene: Scene, x: Axis, remark: str) -> Figure:
    """Return the stems along `x`. Each name is written across the zero line from its stem."""
    fit, look, original = scene.fit, scene.look, scene.look.original_units
    values, labels = shown_coefficients(fit, original), shown_labels(fit, original)
    true = None if look.hide_truth else true_coefficients(fit, original)
    is_few = len(values) <= _FEW_TERMS
    order = np.arange(len(values))
    if look.by_size or not is_few:
        order = np.argsort(-np.abs(values), kind="stable")
    if not is_few:
        # A true term that was dropped keeps its row.
        order = order[(values[order] != 0) | (False if true is None else true[order] != 0)]
    names, zeros = [labels[j] for j in order], len(values) - len(order)
    if zeros:
        more = f"{zeros:,} more {'is' if zeros == 1 else 'are'} 0"
        names.append(more if len(order) else f"all {zeros:,} are 0")
    rows = len(names) if is_few else max(len(names), _FEW_TERMS - 2)
    y = Axis("term", -rows - ROW_MARGIN, ROW_MARGIN - 1, names=tuple(names), downward=True)
    tips, heights = x.place(values), np.full(len(values), -float(len(names)))
    heights[order] = -np.arange(1.0, len(order) + 1)

    def heads(terms: Ints, is_zero: bool) -> Points:
        return Points(
            tips[terms],
            heights[terms],
            7.0 if is_zero else 8.0,
            "ring" if is_zero else "circle",
            ink="term" if is_zero else "fit",
            label=("zero" if is_zero else "fitted") if len(terms) else "",
            describe=lambda i: describe_term(fit, original, terms[i], true),
            terms=terms,
        )

    ends, steps = (1 - ROW_MARGIN, rows + ROW_MARGIN), tuple(order.tolist())
    bands = yardstick(fit, original, x, ends, steps)
    marks: list[Mark] = [replace(band, x=band.y, y=-band.x) for band in bands]
    kept = order[values[order] != 0]
    strokes = np.outer(tips[kept], [0, 1, np.nan]).ravel(), heights[kept].repeat(3)
    marks += [
        Rule(0.0, ink="muted", opacity=0.5),
        Line(
            *strokes,
            2.0,
            ink="fit",
            terms=kept.repeat(3),
            describe=lambda i: describe_term(fit, original, kept[i // 3], true),
        ),
        heads(np.flatnonzero(values == 0), is_zero=True),
        heads(kept, is_zero=False),
    ]
    if true is not None:
        real = np.flatnonzero(true)
        at = x.place(true[real]), heights[real]
        marks.append(Points(*at, 7, "diamond", ink="truth", label="truth", hollow=True))
    signs = np.append(np.sign(np.nan_to_num(values[order])), [0] if zeros else [])[:_MOST_NAMED]
    for sign in (1, -1, 0):
        chosen = np.flatnonzero(signs == sign)
        texts = tuple(shorten(names[row], _LONGEST_NAME) for row in chosen)
        at = np.zeros(len(chosen)), -1 - chosen.astype(np.float64)
        side: Beside = "right" if sign < 0 else "left"
        marks.append(Labels(*at, texts, side, ink="truth" if sign else "muted"))
    if look.term in fit.design.names:
        j = [fit.design.names.index(look.term)]
        marks.append(Points(tips[j], heights[j], 15, "ring", ink="selected"))
    return Figure("Coefficients", x, y, tuple(marks), remark, sideways=len(order))
