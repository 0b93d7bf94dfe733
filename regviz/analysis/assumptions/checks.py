"""Warnings that the data do not suit the model. They look at a few rows, so a drag stays quick."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from regviz.analysis.assumptions.collinearity import collinearity_notes
from regviz.analysis.assumptions.curvature import curvature_notes
from regviz.analysis.assumptions.deciding_row import deciding_row_notes
from regviz.analysis.assumptions.serial import series
from regviz.analysis.assumptions.spreads import spread_notes
from regviz.analysis.assumptions.subjects import missed_subject_notes
from regviz.analysis.estimates.inference import centred_residuals, is_unique
from regviz.base.arrays import Floats, Ints
from regviz.base.notes import Remedy, WarningNote
from regviz.base.words import listed
from regviz.data.formula_parser import quote
from regviz.data.generators import Generator
from regviz.data.table import batches
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.sample import Sample
from regviz.model.settings import DEFAULT_FOLDS

_MOST_ROWS, _MOST_CELLS, _LEAST_ROWS = 2000, 200_000, 12
# A pattern must be this many standard errors from none, and also large enough to matter.
_SURE = 3.3
_ALIKE_IN_TIME, _ALIKE_WHEN_SORTED = 0.3, 0.6
# An input is the target in disguise if it leaves less than this share of the variance.
_DISGUISED, _ROWS_FOR_DISGUISE, _MOST_DISGUISED = 1e-4, 200, 20
# A trend that is picked among many inputs must be surer. The noise must grow by this factor.
_SURE_AMONG_INPUTS, _FANS_OUT = 3.8, 2.0
_MOST_INPUTS, _LEAST_SPARE_ROWS = 20, 5
_USE_LOG = Remedy("Use the log", {"power": 0.0})


def assumption_notes(fit: FittedModel) -> Iterator[str]:
    """Generated data meet the assumptions, so a pattern there only shows a stiff fit."""
    sample = fit.sample
    if isinstance(sample.data.source, Generator):
        return
    if sample.train_count < _LEAST_ROWS:
        yield from _on_shape(fit, np.flatnonzero(sample.training))
        return
    if disguised := list(_on_disguise(fit)):
        yield from disguised
        return
    yield from collinearity_notes(fit)
    if fit.residual_df >= sample.train_count / 2 and not (fit.is_exact or _is_set_by_hand(fit)):
        # Every power of the target has the same rows and terms.
        memo = sample.untransformed.memo if sample.likelihood.is_transformed else fit.reduced.memo
        rows, terms, follows, inputs = memo((_looked_at, fit.design), lambda: _looked_at(fit))
        fitted = fit.predict_terms(terms)
        residuals = centred_residuals(fit, rows, fitted)
        if np.isfinite(residuals).all():
            on_noise = [*missed_subject_notes(fit, rows, residuals)]
            on_noise += _on_neighbours(fit, residuals[follows - 1], residuals[follows])
            # The other losses do not assume an even spread.
            if fit.likelihood.has_gaussian_noise:
                on_noise += (of_levels := list(spread_notes(fit, rows, residuals)))
                # One warning is enough for one remedy.
                offered = [note.remedy for note in of_levels]
                fanning = _on_spread(fit, fitted, residuals, inputs)
                on_noise += (note for note in fanning if note.remedy not in offered)
            # The log often mends the shape too, so it is offered first.
            is_log_offered = any(getattr(note, "remedy", None) == _USE_LOG for note in on_noise)
            on_shape = _on_shape(fit, rows)
            yield from [*on_noise, *on_shape] if is_log_offered else [*on_shape, *on_noise]


def _is_set_by_hand(fit: FittedModel) -> bool:
    """Return whether a parameter was moved. A pattern in the residuals then shows only that."""
    return fit.is_unpenalized and any(p.role == "set" for p in fit.features.parameters)


def _on_shape(fit: FittedModel, rows: Ints) -> list[WarningNote]:
    """Return the warnings of a deciding row and of curved residuals. Their tests suit few rows."""
    is_best = fit.is_unpenalized and not _is_set_by_hand(fit)
    if not is_best or fit.residual_df < _LEAST_SPARE_ROWS or fit.is_exact:
        return []

    def look() -> list[WarningNote]:
        if (linear := fit.gaussian if fit.is_reweighted else fit.linearized) is None:
            return []
        return [*deciding_row_notes(fit, linear, rows), *curvature_notes(fit, linear, rows)]

    return fit.reduced.memo(_on_shape, look)


def _looked_at(fit: FittedModel) -> tuple[Ints, Floats, Ints, "InputOrders"]:
    """Return some rows, their terms, those that directly follow the one before, and the inputs."""
    ordered = series(fit.sample).rows
    most = max(min(_MOST_ROWS, _MOST_CELLS // (len(fit.design.names) + 1)), 2 * _LEAST_ROWS)
    places = np.arange(len(ordered))
    if len(ordered) > most:
        firsts = np.linspace(0, len(ordered) - 2, most // 2).astype(np.intp)
        places = np.union1d(firsts, firsts + 1)
    rows = ordered[places]
    follows = 1 + np.flatnonzero(np.diff(places) == 1)
    return rows, fit.terms(rows), follows, InputOrders.of(fit.sample, rows)


def _on_neighbours(fit: FittedModel, before: Floats, after: Floats) -> Iterator[str]:
    sample, data, name = fit.sample, fit.sample.data, series(fit.sample).column
    if name is None:
        return
    is_time = bool(data.order) or sample.table[name].kind == "date"
    r = _correlation(before, after)
    if r < max(_ALIKE_IN_TIME if is_time else _ALIKE_WHEN_SORTED, _SURE / np.sqrt(len(after))):
        return
    random_folds = data.cv is not None and not (data.order or data.folds)
    random_test = bool(data.test_fraction) and not data.split
    effects = {
        "random folds make the error look too small": random_folds,
        "random test rows make the error look too small": random_test and not random_folds,
        "standard errors and intervals are too narrow": is_unique(fit),
        "intervals are too narrow": is_time and not is_unique(fit),
    }
    if not (consequences := " and ".join(effect for effect, holds in effects.items() if holds)):
        return
    text = (
        f"Neighbours in “{name}” have similar residuals (correlation {r:.2f}), so {consequences}. "
    )
    if not (random_folds or random_test):
        yield WarningNote(f"{text}The curve may miss a trend or a cycle.")
        return
    changes: dict[str, Any] = {"order": name} | ({"cv": DEFAULT_FOLDS} if data.cv == "loo" else {})
    changes |= {"test_last": data.test_fraction, "test_fraction": 0.0} if random_test else {}
    advice = (
        "Validate forwards"
        if is_time
        else "Use a curve that bends more; or if this is time, validate forwards"
    )
    how = "--order and --test-last" if random_test else "--order"
    yield WarningNote(
        f"{text}{advice}, in the order of “{name}” ({how}).", Remedy("Validate forwards", changes)
    )


def _on_disguise(fit: FittedModel) -> Iterator[str]:
    sample, features = fit.sample.untransformed, fit.settings.features
    # With one input, a close fit is the purpose: that of a calibration, for example.
    if len(sample.columns) < 2 or not (
        names := sample.memo(_disguised, lambda: _disguised(sample))
    ):
        return
    changes = {
        field: tuple(name for name in getattr(features, field) if name not in names)
        for field in ("inputs", "adjust")
    }
    one = len(names) == 1
    yield WarningNote(
        f"{listed(names)} {'seems' if one else 'seem'} to be the target "
        f"“{sample.response.name}” in another form, so the fit looks far better than it is. "
        f"Leave {'it' if one else 'them'} out of the inputs.",
        Remedy("Leave it out" if one else "Leave them out", changes),
    )


def _disguised(sample: Sample) -> list[str]:
    """The inputs that are the target, its log or a power of it, in other units; or its exp."""
    training = np.flatnonzero(sample.training)
    rows = training[
        np.unique(np.linspace(0, len(training) - 1, _ROWS_FOR_DISGUISE).astype(np.intp))
    ]
    names = [name for name, column in sample.columns.items() if column.kind != "category"]
    y = sample.response.values[rows]
    if not names or len(np.unique(y)) < _LEAST_ROWS // 2:
        return []
    with np.errstate(all="ignore"):
        forms = np.array([y, np.log(y), np.log1p(y), np.sqrt(y), 1 / y, y * y])
        units, columns = _unit(forms), [sample.columns[name] for name in names]
        closeness = np.vstack(
            [_closeness(values[:, rows], units) for _, values in batches(columns)]
        )
        is_disguised = np.asarray((closeness**2 > 1 - _DISGUISED).any(axis=1))
        if not is_disguised.any():
            return []
        X = np.array([column.values[rows] for column in columns])
        for j in np.flatnonzero(is_disguised)[:_MOST_DISGUISED]:
            # If other inputs explain what this one leaves, it is only a very strong effect.
            left = _unit(forms[:1]) - closeness[j, 0] * _unit(X[[j]])
            others = np.abs(_unit(X[~is_disguised]) @ _unit(left)[0]) * np.sqrt(len(y))
            is_straight = np.nanargmax(closeness[j] ** 2) == 0
            is_disguised[j] = not (is_straight and (others > _SURE).any())
        # One far row makes any two columns look proportional. Their ranks must agree as well.
        ranks = [_ranks(x) for x in (y, *X[is_disguised])]
    agreeing = [abs(_correlation(ranks[0], values)) > 0.9 for values in ranks[1:]]
    return [names[j] for j in np.flatnonzero(is_disguised)[agreeing]] if agreeing else []


def _closeness(X: Floats, units: Floats) -> Floats:
    """The correlation of each row with each form, and then that of its log with the first form."""
    of_logs, positive = np.zeros(len(X)), (X > 0).all(axis=1)
    of_logs[positive] = _unit(np.log(X[positive])) @ units[0]
    return np.column_stack([_unit(X) @ units.T, of_logs])


def _ranks(values: Floats) -> Floats:
    return np.argsort(np.argsort(values, kind="stable")).astype(np.float64)


def _unit(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(centred / np.sqrt(np.einsum("ij,ij->i", centred, centred))[:, None])


def _correlation(a: Floats, b: Floats) -> float:
    """0 if either is constant."""
    with np.errstate(all="ignore"):
        first, second = _unit(np.array([a, b]))
    return float(np.nan_to_num(first @ second))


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


def _on_spread(
    fit: FittedModel, fitted: Floats, residuals: Floats, inputs: InputOrders
) -> Iterator[WarningNote]:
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
        sample.likelihood.power == 1
        and response.kind == "number"
        and response.name not in sample.derived
    )
    if grows_with_fit and is_plain and sample.span(response.name).low > 0:
        advice = f"Fit the log of “{response.name}” (--power 0)."
        return advice, _USE_LOG
    if weights:
        changes = {"weights": weights, "weights_are": "precisions"}
        advice = f'Give the noisy rows less weight (--weights "{weights}", and name the inputs).'
        return advice, Remedy("Weight by the noise", changes)
    if fit.errors_label:
        return "Robust errors do not correct those.", None
    if is_unique(fit):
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
