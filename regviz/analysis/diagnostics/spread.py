"""The warning that the residuals fan out, towards either end of the fitted values or an input."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.notes import Remedy, WarningNote
from regviz.data.formula_parser import quote
from regviz.model.fit import FittedModel
from regviz.model.rows.sample import Sample

# A trend must be this many standard errors from none, and the noise must grow by this factor.
_SURE, _SURE_AMONG_INPUTS, _FANS_OUT = 3.3, 3.8, 2.0
_MOST_INPUTS = 20


class InputOrders(NamedTuple):
    """For each numeric input, its values on some rows and the order that sorts those."""

    names: list[str]
    values: Floats
    orders: Ints

    @staticmethod
    def of(sample: Sample, rows: Ints) -> "InputOrders":
        names = [n for n, column in sample.columns.items() if column.kind != "category"]
        values = np.array([sample.columns[n].values[rows] for n in names[:_MOST_INPUTS]])
        values = values.reshape(-1, len(rows))
        return InputOrders(names[:_MOST_INPUTS], values, np.argsort(values, kind="stable"))


def spread_notes(
    fit: FittedModel, fitted: Floats, residuals: Floats, inputs: InputOrders
) -> Iterator[str]:
    sizes = np.abs(residuals)
    orders = np.vstack([np.argsort(fitted, kind="stable"), inputs.orders])
    scores, ratios = _trends(sizes, orders)
    varies = np.append(np.ptp(fitted), np.ptp(inputs.values, axis=1)) > 0
    is_large = varies & (np.maximum(ratios, 1 / ratios) > _FANS_OUT)
    scores = np.where(is_large, np.abs(scores), 0.0)
    strongest = int(scores[1:].argmax()) if inputs.names else None
    if scores[0] >= _SURE:
        where, ratio = "fitted values", ratios[0]
    elif strongest is not None and scores[1 + strongest] >= _SURE_AMONG_INPUTS:
        where, ratio = f"values of “{inputs.names[strongest]}”", ratios[1 + strongest]
    else:
        return
    noisy, calm = ("high", "low") if ratio > 1 else ("low", "high")
    which = "prediction and read-back intervals" if fit.errors_label else "intervals"
    text = (
        f"The residuals fan out: they are {max(ratio, 1 / ratio):.1f} times as large for {noisy} "
        f"{where} as for {calm} ones, so {which} have the wrong width."
    )
    weights = None
    if strongest is not None and scores[1 + strongest] >= _SURE:
        weights = _weights(fit.sample, inputs.names[strongest], inputs.values[strongest], sizes)
    advice, remedy = _advice(fit, bool(scores[0] >= _SURE and ratio > 1), weights)
    yield WarningNote(f"{text} {advice}".rstrip(), remedy)


def _trends(sizes: Floats, orders: Ints) -> tuple[Floats, Floats]:
    """Return, for each order, the z of a rank correlation, and the last third over the first."""
    count, third = len(sizes), len(sizes) // 3
    places = np.arange(count) - (count - 1) / 2
    ranks = np.empty(count)
    ranks[np.argsort(sizes, kind="stable")] = places
    scores = ranks[orders] @ places / (places @ places) * np.sqrt(count)
    low, high = sizes[orders[:, :third]].mean(axis=1), sizes[orders[:, -third:]].mean(axis=1)
    return scores, np.divide(high, low, out=np.ones(len(low)), where=(low > 0) & (high > 0))


def _advice(
    fit: FittedModel, grows_with_fit: bool, weights: str | None
) -> tuple[str, Remedy | None]:
    sample, response = fit.sample, fit.sample.response
    if advice := fit.likelihood.words.if_uneven:
        return advice, None
    is_plain = (
        not sample.likelihood.is_transformed
        and response.kind == "number"
        and response.name not in sample.derived
    )
    if grows_with_fit and is_plain and sample.span(response.name).low > 0:
        advice = f"Fit the log of “{response.name}” (--power 0)."
        return advice, Remedy("Use the log", {"power": 0.0})
    if weights:
        changes = {"weights": weights, "weights_are": "precisions"}
        advice = f'Give the noisy rows less weight (--weights "{weights}", and name the inputs).'
        return advice, Remedy("Weight by the noise", changes)
    if fit.errors_label:
        return "Robust errors do not correct those.", None
    if fit.is_unique_least_squares:
        advice = "Use standard errors that allow for that (--robust-errors)."
        return advice, Remedy("Use robust errors", {"robust_errors": True})
    return "", None


def _weights(sample: Sample, name: str, x: Floats, sizes: Floats) -> str | None:
    """Return a formula for 1/σ², from a straight line through log |residual| on x or on log x."""
    if sample.data.weights or sample.columns[name].kind != "number":
        return None
    logs, span = np.log(np.maximum(sizes, 0.01 * sizes.mean())), sample.span(name)
    column = f"({name})" if name in sample.derived else quote(name)
    centre, scale = span.rounded_map
    u = (x - centre) / scale
    if span.low > 0 and np.corrcoef(np.log(x), logs)[0, 1] ** 2 > np.corrcoef(u, logs)[0, 1] ** 2:
        power = -2 * np.polyfit(np.log(x), logs, 1)[0]
        return f"({column}/{centre:.2g})^{power:.3g}"
    slope = -2 * np.polyfit(u, logs, 1)[0] / scale
    return f"exp({slope:.3g}*({column} {'+' if centre < 0 else '-'} {abs(centre)!r}))"
