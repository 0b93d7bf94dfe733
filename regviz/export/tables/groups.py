"""Tables for a reader: each group's own coefficients, the differences of levels, and the VIFs."""

import math
from collections.abc import Iterator, Sequence

from regviz.analysis.assumptions.collinearity import VIF_MEANING, shown_inflation
from regviz.analysis.estimates.contrasts import (
    Contrast,
    averaged_over,
    compare_levels,
    contrasts,
    mean_name,
)
from regviz.analysis.estimates.group_fits import group_fits, own_columns
from regviz.analysis.estimates.inference import TAIL_NAMES
from regviz.analysis.group_estimates import own_slopes
from regviz.base.words import listed
from regviz.export.tables.cells import Cell
from regviz.export.tables.coefficients import Listing
from regviz.model.fits.fit import FittedModel


def group_sections(fit: FittedModel) -> Iterator[Listing]:
    error = f"{fit.errors_label} std. error".lstrip()
    yield from _own_coefficients(fit, error)

    def differences(name: str, what: str, pairs: list[Contrast], remark: str) -> Iterator[Listing]:
        head = [name, "difference", error, *TAIL_NAMES, "Holm's p"]
        rows: list[Sequence[Cell]] = [
            [" - ".join(pair.levels[::-1]), *map(_known, pair[1:])] for pair in pairs
        ]
        if link := fit.likelihood.link:
            head[3:5] = link.ratio, *(f"ratio {tail}" for tail in TAIL_NAMES)
            rows = [
                [*row[:3], *map(_known, pair.ratios), row[5]]
                for row, pair in zip(rows, pairs, strict=True)
            ]
        if len(rows) > 1:
            remark = f"{remark} Only p has Holm's correction.".lstrip()
        if rows:
            title = f"Differences in the {what} between the levels of “{name}”"
            yield Listing(title, [head, *rows], remark)

    for what, slopes in own_slopes(fit):
        yield from differences(fit.sample.data.by or "", what, compare_levels(fit, slopes()), "")
    for name, pairs in (contrasts(fit) or {}).items():
        others = averaged_over(fit, name)
        remark = (
            f"They depend on {listed(others)}, and are averaged over the rows." if others else ""
        )
        yield from differences(
            name,
            fit.likelihood.scale.coefficients if fit.likelihood.link else mean_name(fit),
            pairs,
            remark,
        )


def _own_coefficients(fit: FittedModel, error: str) -> Iterator[Listing]:
    """A ready-made curve has its quantities instead."""
    if fit.features.model or (columns := own_columns(fit)) is None or not (fits := group_fits(fit)):
        return
    names = ("(intercept)", *fit.design.original_names)
    rows: list[Sequence[Cell]] = [[fit.sample.data.by, "term", "estimate", error]]
    errors = math.nan * fits.values if fits.std_errors is None else fits.std_errors
    rows += [
        [level, names[j], _known(fits.values[k, j]), _known(errors[k, j])]
        for k, level in enumerate(fits.levels)
        for j in columns
    ]
    width = 3 if fits.std_errors is None else 4
    yield Listing("Each group's own curve", [row[:width] for row in rows])


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def inflation_sections(fit: FittedModel) -> Iterator[Listing]:
    if (vif := shown_inflation(fit)) is not None:
        rows = zip(fit.design.original_names, vif.tolist(), strict=True)
        yield Listing("", [("term", "VIF"), *rows], VIF_MEANING)
