"""The Diagnose page: residuals, how sure the coefficients are, and the inputs' effects."""

import numpy as np
import pytest
from scipy import stats

from tests.figures.drawn.plots import (
    Bars,
    Image,
    Labels,
    Line,
    Points,
    band,
    bootstrap_samples,
    cell_centres,
    checks,
    column,
    each,
    follows,
    mark,
    numbers_in,
    per_term,
    pieces,
    same,
    says,
    shows_rows,
    shows_stems,
    values,
    xy,
)
from tests.figures.drawn.reference import (
    CURVE,
    CURVES,
    GROUPED,
    TABLE,
    TABLES,
    table_rows,
)

TAILS = [0.025, 0.975]


@checks("residuals")
@each(TABLES | {"curve": CURVE})
def test_residuals_against_fitted(draw, model):
    fit = model.fit
    shows_rows(draw(model), model, lambda rows: (fit.predict(rows), fit.residuals(rows)))


@checks("residuals-input")
@each(TABLES, "none", "lasso")
def test_residuals_against_an_input(draw, model):
    shows_rows(draw(model, input="c"), model, lambda rows: (rows["c"], model.fit.residuals(rows)))


@checks("residuals-input")
def test_residuals_stand_over_their_own_level(draw):
    figure = draw(GROUPED, input="group")
    points = mark(figure, Points, "train")
    rows = GROUPED.rows[points.rows]
    assert [figure.x.names[round(x) - 1] for x in points.x] == rows["group"].tolist()
    same(points.y, GROUPED.fit.residuals(rows))


def leverage_and_noise(model):
    """Of least squares or ridge. The intercept adds 1/n to each leverage."""
    fit, n = model.fit, len(model.train)
    Z = fit.Z
    leverage = 1 / n + np.einsum(
        "ij,ji->i", Z, np.linalg.solve(Z.T @ Z + model.lam * np.eye(4), Z.T)
    )
    return leverage, np.sqrt(n * fit.error(model.train) / (n - leverage.sum()))


@checks("qq")
@each({"none": TABLE, "ridge": TABLES["ridge"], "many": TABLE.but(rows=table_rows(3000))})
def test_quantiles_of_the_residuals(draw, model):
    figure, n = draw(model), len(model.train)
    residuals = model.fit.residuals(model.rows) / leverage_and_noise(model)[1]
    points = mark(figure, Points, "train")
    ranks = np.searchsorted(np.sort(residuals[model.rows["train"] == 1]), residuals[points.rows])
    assert {*range(20), *range(n - 20, n)} <= set(ranks) and len(set(ranks)) >= min(n, 300)
    same(xy(figure, Points, "train"), (stats.norm.ppf((ranks + 0.5) / n), residuals[points.rows]))
    same(*xy(figure, Line, "muted"))


@checks("leverage")
def test_leverage_and_cooks_distance(draw):
    figure, influence = draw(TABLE), TABLE.ols.get_influence()
    h, r, cooks = (
        influence.hat_matrix_diag,
        influence.resid_studentized_internal,
        influence.cooks_distance[0],
    )
    same(xy(figure, Points, "train"), (h, r))
    labels, worst = mark(figure, Labels), np.argsort(-cooks)[:3]
    same((labels.x, labels.y), (h[worst], r[worst]))
    for text, i in zip(labels.texts, worst, strict=True):
        says(text, np.flatnonzero(TABLE.rows["train"])[i] + 1)
        says(text, cooks[i], 2)
    arms = pieces(*xy(figure, Line, label="Cook"))
    levels = sorted((np.sign(r) * r**2 * h / (1 - h) / 5 for h, r in arms), key=np.mean)
    for drawn, level in zip(levels, [-1, -0.5, 0.5, 1], strict=True):
        same(drawn, level)


@checks("leverage")
def test_the_leverage_of_ridge(draw):
    model = TABLES["ridge"]
    h, noise = leverage_and_noise(model)
    standardized = model.fit.residuals(model.train) / noise / np.sqrt(1 - h)
    same(xy(draw(model), Points, "train"), (h, standardized))


@checks("table")
@each({"inputs": TABLE, "category": GROUPED, "powers": CURVE})
def test_the_table_of_least_squares(draw, model):
    figure, ols = draw(model), model.ols
    low, high = ols.conf_int(0.05).T
    expected = {"estimate": ols.params, "std": ols.bse, "p": ols.pvalues, "2.5": low, "97.5": high}
    for title, numbers in expected.items():
        same(column(figure, title), numbers, atol=0)
    same(next(entries.values for entries in figure.table if entries.title == "t"), ols.tvalues)
    says(figure.remark, ols.df_resid)
    if model is TABLE:
        assert tuple(column(figure, "term")[1:]) == model.inputs


def refits_of(model):
    return [model.refit(rows) for rows, _ in bootstrap_samples(model)]


@checks("table")
@each({"inputs": TABLES["lasso"], "powers": CURVES["ridge"]})
def test_the_table_of_a_penalised_fit(draw, model):
    figure, refits = draw(model), refits_of(model)
    original = np.array([refit.original[1:] for refit in refits])
    low, high = np.quantile(original, TAILS, axis=0)
    selected = 100 * np.mean([refit.beta != 0 for refit in refits], axis=0)
    # The kept terms come first.
    order = np.argsort(model.fit.beta == 0, kind="stable")
    same(column(figure, "estimate"), model.fit.original[[0, *order + 1]])
    columns = {"spread": original.std(axis=0, ddof=1), "refits 2.5": low, "refits 97.5": high}
    if model.penalty == "lasso":
        columns["selected"] = selected
    for title, numbers in columns.items():
        same(column(figure, title)[1:], numbers[order])


@checks("spread")
@each(TABLES, "none", "lasso")
def test_the_spread_of_the_refits(draw, model):
    figure = draw(model)
    refits = [refit.beta / refit.scale * model.fit.scale for refit in refits_of(model)]
    bars = mark(figure, Bars)
    same(values(figure.y, [bars.low, bars.high]), np.quantile(refits, TAILS, axis=0))
    same(bars.x, [1, 2, 3, 4])
    says(bars.label, 95)
    same(xy(figure, Points, "fit"), per_term(model.fit.beta))


@checks("selection")
@each({"lasso": TABLES["lasso"], "subset": TABLES["subset"].but(size=3)})
def test_how_often_each_term_is_selected(draw, model):
    figure = draw(model)
    share = 100 * np.mean([refit.beta != 0 for refit in refits_of(model)], axis=0)
    assert ((share > 0) & (share < 100)).any()
    shows_stems(figure, "fit", share)
    same(xy(figure, Points, "fit"), per_term(share))


def holding(model, count, **given):
    """Rows with each other input at its training mean, or at its commonest level."""
    rows = {}
    for name in model.inputs:
        known = model.train[name]
        typical = max(set(known), key=list(known).count) if name == "group" else known.mean()
        rows[name] = np.broadcast_to(given.get(name, typical), count)
    return rows


@checks("profile")
@pytest.mark.parametrize("held", [{}, {"a": 14.0}], ids=["typical", "held"])
@each({"ridge": TABLES["ridge"], "category": GROUPED})
def test_the_profile_and_its_partial_residuals(draw, model, held):
    figure, fit = draw(model, input="b", held=tuple(held.items())), model.fit

    def profile(b):
        return fit.predict(holding(model, len(b), b=b, **held))

    follows(figure, xy(figure, Line, "fit"), profile)
    shows_rows(figure, model, lambda rows: (rows["b"], profile(rows["b"]) + fit.residuals(rows)))


@checks("profile")
def test_the_profile_of_a_category(draw):
    figure = draw(GROUPED, input="group")
    levels = np.array(figure.x.names)
    assert sorted(levels) == ["p", "q", "r"]
    dashes = np.mean(pieces(*xy(figure, Line, "fit")), axis=2).T
    same(dashes, per_term(GROUPED.fit.predict(holding(GROUPED, 3, group=levels))))


@checks("profile")
def test_the_bands_of_a_profile(draw):
    figure = draw(TABLE, input="d", overlay="bands")
    for label, for_a_new_row in (("confidence", False), ("prediction", True)):
        d, low, high = band(figure, label)
        predicted = TABLE.ols.get_prediction(TABLE.raw_terms(holding(TABLE, len(d), d=d)))
        same((low, high), predicted.conf_int(obs=for_a_new_row, alpha=0.05).T)


@checks("surface")
def test_the_surface_and_its_contours(draw):
    model = TABLES["ridge"]
    figure = draw(model, input="b", second_input="a", held=(("d", 6.0),))

    def height(b, a):
        return model.fit.predict(holding(model, b.size, b=b.ravel(), a=a.ravel(), d=6.0))

    image = mark(figure, Image)
    heights = height(*np.meshgrid(*cell_centres(figure, image)))
    low, high = model.rows["y"].min(), model.rows["y"].max()
    same(image.numbers.ravel(), heights)
    same(image.values.ravel(), (heights - low) / (high - low))
    says(image.key[0], low)
    says(image.key[1], high)
    labels = mark(figure, Labels)
    levels = [numbers_in(text)[0] for text in labels.texts]
    same(height(labels.x, labels.y), levels)
    for contour, level in zip(pieces(*xy(figure, Line, "fit")), levels, strict=True):
        same(height(*contour), level)
    shows_rows(figure, model, lambda rows: (rows["b"], rows["a"]))
