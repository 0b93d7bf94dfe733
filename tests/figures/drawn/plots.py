"""All that the tests of the pages know of regviz: how to ask for a plot, and how to read it.

When the code is rearranged, only this file and `outputs.py` should have to change.
"""

import re
from functools import partial

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.data.generators import Generator, generate, redraw
from regviz.data.sampling import stream
from regviz.figures.catalog import PLOTS
from regviz.figures.core.description import Area, Bars, Heading, Image, Labels, Line, Points, Rule
from regviz.figures.core.scene import Look, Scene
from regviz.figures.styling.drawing import drawn
from regviz.model import streams
from regviz.model.settings import Data, RowSet, Settings
from tests.figures.drawn.reference import Model, records
from tests.reference.doors import values

__all__ = ["PLOTS", "Area", "Bars", "Heading", "Image", "Labels", "Line", "Points", "Rule"]

REPEATS = 200


# Asking for a plot


def checks(name):
    """Declares a test of this plot's numbers, and passes it `draw` for that plot alone."""
    return pytest.mark.parametrize("draw", [partial(figure_of, name)], ids=[name])


def plots_checked_by(test):
    marks = [mark for mark in getattr(test, "pytestmark", ()) if mark.name == "parametrize"]
    return {mark.kwargs["ids"][0] for mark in marks if mark.args[0] == "draw"}


def each(models, *names):
    """Runs a test with each of these models, or with those named."""
    names = names or list(models)
    return pytest.mark.parametrize("model", [models[name] for name in names], ids=names)


def figure_of(name, model, /, *, pins=(), selection=(), **choices):
    """Each choice is a field of the look or of the settings."""
    look = {key: choices.pop(key) for key in list(choices) if key in Look.__dataclass_fields__}
    if selection:
        look["selection"] = RowSet(np.array(selection))
    base = _settings(model, **choices)
    pinned = (_with_model(_settings(p, **choices) if p.generator else base, p) for p in pins)
    settings = _with_model(base, model).changed(pins=tuple(pinned))
    workspace = Workspace()
    figure = drawn(name, Scene(workspace.fit(settings), Look(**look), workspace))
    assert not figure.message and not figure.awaiting
    return figure


def _settings(model, /, excluded=(), **changes):
    """A `folds` of "fold" turns on cross-validation with the rows' own folds."""
    if model.generator:
        data = Data(Generator(*model.generator), "y", split="set")
    else:
        table = as_table({name: model.rows[name].tolist() for name in model.rows.dtype.names})
        data = Data(table, "y", split="train")
    if excluded:
        changes["excluded"] = RowSet(np.array(excluded))
    return Settings(data).changed(**changes)


def _with_model(settings, model):
    fields = ("inputs", "basis", "degree", "penalty", "lam", "mix", "size", "standardize")
    return settings.changed(**{name: getattr(model, name) for name in fields})


# Which rows the seeded draws took


def generated(name, n, noise, domain, **fields):
    table, _ = generate(Generator(name, n, noise))
    rows = records(x=table["x"].values, y=table["y"].values, train=np.arange(table.rows) < n)
    return Model(rows, ("x",), generator=(name, n, noise), domain=domain, **fields)


def dealt_folds(model, count):
    roles = Workspace().fit(_with_model(_settings(model, cv=count), model)).sample.roles
    return roles[model.rows["train"] == 1]


def bootstrap_samples(model):
    """The rows of each sample, and the ten left-out rows whose residuals it contributes."""
    n = len(model.train)
    for index in range(REPEATS):
        source = stream(0, streams.BOOTSTRAP, index)
        taken = source.randint(0, n, n)
        unused = np.setdiff1d(np.arange(n), taken)
        yield model.train[taken], model.train[unused[source.randint(0, len(unused), 10)]]


def fresh_samples(model, n, count):
    return [_fresh(model, n, index) for index in range(count)]


def fresh_test_rows(model, n):
    return _fresh(model, n, REPEATS)


def _fresh(model, n, index):
    generator = Generator(*model.generator)
    return records(**redraw(generator, generate(generator)[1], n, index))


def learning_draws(model, n):
    """Fifteen training sets of n rows, and the rows to test them on."""
    if model.generator:
        return fresh_samples(model, n, 15), fresh_test_rows(model, 1000)
    pool = model.train[stream(0, streams.LEARNING).permutation(len(model.train))]
    orders = [stream(0, streams.LEARNING, index + 1).permutation(len(pool)) for index in range(15)]
    return [pool[order[:n]] for order in orders], model.test


def prior_noise(distribution, terms):
    """The unit draws behind the twelve curves from a prior."""
    return getattr(stream(streams.PRIORS), distribution)(size=(12, 2 * terms + 1))[:, :terms]


# Reading a figure


def marks(figure, kind, ink=None, label="", **fields):
    """Those of this type and ink whose label starts so."""
    return [
        mark
        for mark in figure.marks
        if isinstance(mark, kind)
        and ink in (None, mark.ink)
        and mark.label.startswith(label)
        and all(getattr(mark, name) == value for name, value in fields.items())
    ]


def mark(figure, kind, ink=None, label="", **fields):
    (only,) = marks(figure, kind, ink, label, **fields)
    return only


def xy(figure, kind, ink=None, label="", **fields):
    """The points of the one such mark, in the units of the data."""
    found = mark(figure, kind, ink, label, **fields)
    assert len(found.x)
    return values(figure.x, found.x), values(figure.y, found.y)


def pieces(x, y):
    """A line split at its gaps."""
    known = np.flatnonzero(~np.isnan(x + y))
    return [(x[part], y[part]) for part in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)]


def band(figure, label):
    """x, and the lower and upper edges."""
    x, y = xy(figure, Area, label=label)
    half = len(x) // 2
    same(x[:half], x[half:][::-1])
    return x[:half], y[:half], y[half:][::-1]


def marker(figure):
    """Where the handle that the user drags stands."""
    return values(figure.x, mark(figure, Rule, handle=True).position)


def cell_centres(figure, image):
    (rows, columns), (left, right, bottom, top) = image.numbers.shape, image.box
    x = left + (np.arange(columns) + 0.5) * (right - left) / columns
    y = bottom + (np.arange(rows) + 0.5) * (top - bottom) / rows
    return values(figure.x, x), values(figure.y, y)


def column(figure, title):
    (only,) = (entries for entries in figure.table if entries.title.startswith(title))
    return only.values


def numbers_in(text):
    """In words or in a formula, leaving out subscripts and powers."""
    text = re.sub(r"×10\^\{(.*?)\}", r"e\1", text.replace("−", "-"))
    text = re.sub(r"[_^]\{.*?\}|(?<=\d),(?=\d{3})", "", text)
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?", text)]


# Comparing


def same(drawn, expected, rtol=1e-8, atol=1e-9):
    """`expected` is one number for all, or has the shape of `drawn`."""
    assert np.size(drawn) and np.shape(expected) in ((), np.shape(drawn))
    np.testing.assert_allclose(drawn, expected, rtol, atol, equal_nan=False)


def says(text, value, digits=3):
    """Some number in the text is this value, to so many significant digits or more."""
    half_a_digit = 0.5001 * 10.0 ** (np.floor(np.log10(abs(value))) + 1 - digits) if value else 0
    assert any(abs(number - value) <= half_a_digit for number in numbers_in(text)), (text, value)


def follows(figure, line, function):
    """The vertices are on the curve, and the chords stay near it from one side to the other."""
    x, y = line
    same(y, function(x))
    same(x[[0, -1]], [figure.x.low, figure.x.high])
    between = np.linspace(x[0], x[-1], 500)
    height, true = figure.y.high - figure.y.low, function(between)
    in_view = (true > figure.y.low) & (true < figure.y.high)
    same(np.interp(between, x, y)[in_view], true[in_view], 0, height / 200)


def shows_rows(figure, model, place, with_test=True):
    """Each row is a point in its role's ink at `place(rows)`, inside the axes."""
    for ink, train in (("train", 1), ("test", 0))[: 1 + with_test]:
        points = mark(figure, Points, ink)
        assert sorted(points.rows) == np.flatnonzero(model.rows["train"] == train).tolist()
        same(xy(figure, Points, ink), place(model.rows[points.rows]))
        assert figure.box.contains(points.x, points.y).all()


def shows_the_data(figure, model):
    shows_rows(figure, model, lambda rows: (rows["x"], rows["y"]), not model.generator)


def shows_stems(figure, ink, expected):
    """A stroke from zero to each value that is not zero, with the terms at 1, 2, 3 and so on."""
    bars = mark(figure, Bars, ink)
    heights = np.zeros(len(expected))
    same(bars.x, np.round(bars.x))
    heights[np.round(bars.x).astype(int) - 1] = values(figure.y, bars.high)
    same(heights, expected)
    same(bars.low, 0)


def per_term(expected):
    return np.arange(1, len(expected) + 1), expected
