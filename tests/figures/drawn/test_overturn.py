"""The plots of the rows that carry a coefficient."""

import numpy as np
from scipy import stats

from tests.figures.drawn.plots import Area, Line, Points, checks, mark, same
from tests.figures.drawn.reference import Model, records

_source = np.random.default_rng(4)
X = np.append(_source.standard_normal(37), [4, 4.5, 5])
Y = np.append(_source.standard_normal(37) - 0.2 * X[:37], [4, 5, 6])


LINE = Model(records(x=X, y=Y, train=np.ones(40)), ("x",), basis="linear")


@checks("overturn")
def test_the_coefficient_and_its_interval_without_each_row(draw):
    figure, fits = draw(LINE), [stats.linregress(X[:n], Y[:n]) for n in (40, 39, 38, 37)]
    same(mark(figure, Line, "fit").y, [fit.slope for fit in fits])
    lows = [f.slope - stats.t.ppf(0.975, 38 - k) * f.stderr for k, f in enumerate(fits)]
    same(mark(figure, Area, "band").y[:4], lows)
    lost = next(k for k, fit in enumerate(fits) if fit.pvalue > 0.05)
    assert mark(figure, Points, label="loses significance").x == [lost]
    assert mark(figure, Points, label="changes sign").x == [3]
    assert figure.remedy.changes["excluded"].rows.tolist() == list(range(40 - lost, 40))


@checks("overturn-fit")
def test_the_curve_without_the_ringed_rows(draw):
    figure = draw(LINE, left_out=2)
    curve, rings = mark(figure, Line, "other"), mark(figure, Points, "other")
    same(curve.y, np.polyval(np.polyfit(X[:38], Y[:38], 1), curve.x))
    same([rings.x, rings.y], [X[[39, 38]], Y[[39, 38]]])
