"""Ready-made settings, each opening on a model that shows something."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from regviz.base.errors import RegvizError
from regviz.base.package import RESOURCES
from regviz.data import generators
from regviz.data.generators import Generator
from regviz.data.reading.options import ReadOptions
from regviz.data.table import suggest
from regviz.model.settings import DEFAULT_FOLDS, Data, Settings

DEFAULT = "sine"


@dataclass(frozen=True)
class Example:
    title: str
    settings: Callable[[], Settings]
    """Real data are read when this is called, so it is not for the GUI thread."""
    credit: str = ""


def _generated(title: str, generator: Generator, **model: Any) -> Example:
    split = generators.SPLIT if generator.n else None
    data = Data(generator, generators.TARGET, split=split, cv=DEFAULT_FOLDS)
    inputs = generators.input_names(generator)
    return Example(title, lambda: Settings(data).changed(inputs=inputs, **model))


def _real(title: str, file: str, credit: str, target: str, **model: Any) -> Example:
    def settings() -> Settings:
        from regviz.data.reading.reader import read

        path = RESOURCES / "examples" / file
        # The weekly dates are written as 19580329.
        table = read(path, ReadOptions(kinds=(("date", "date"),) if file == "co2.csv" else ()))
        credited = replace(table, name=title, notes=(credit,))
        return Settings(Data(credited, target, cv=DEFAULT_FOLDS)).changed(**model)

    return Example(title, settings, credit)


EXAMPLES = {
    # Ridge needs no compiled kernel, so the first picture never waits for one.
    "sine": _generated(
        "Sine + noise",
        Generator("sine", 30, 0.25, seed=17),
        basis="poly",
        degree=9,
        penalty="ridge",
        lam=0.03,
    ),
    "sparse-polynomial": _generated(
        "Sparse polynomial",
        Generator("sparse-polynomial", 100, 0.1),
        basis="poly",
        degree=9,
        penalty="lasso",
        lam=0.5,
    ),
    "runge": _generated("Runge’s function", Generator("runge", 40, 0.02), basis="poly", degree=14),
    "step": _generated("Step", Generator("step", 80, 0.1), basis="poly", degree=12),
    generators.SPARSE: _generated(
        "Sparse recovery", Generator(generators.SPARSE, 80, 0.5), penalty="lasso", lam=160.0
    ),
    generators.PAIR: _generated(
        "Two inputs",
        Generator(generators.PAIR, 50, 0.5, p=2, k=2, correlation=0.3),
        penalty="lasso",
        lam=90.0,
    ),
    generators.INTERACTION: _generated(
        "Two inputs that interact", Generator(generators.INTERACTION, 120, 0.5, p=2, k=2)
    ),
    generators.YES_NO: _generated(
        "Yes or no", Generator(generators.YES_NO, 80, 0.0), loss="logistic", basis="poly", degree=3
    ),
    generators.COUNTS: _generated(
        "Counts",
        Generator(generators.COUNTS, 60, 0.0, seed=7),
        loss="poisson",
        basis="poly",
        degree=3,
    ),
    generators.CUSTOM: _generated(
        "Your own function",
        Generator(generators.CUSTOM, 60, 0.2, truth="x*sin(x)/4", high=8.0),
        basis="poly",
        degree=6,
    ),
    generators.BLANK: _generated("Blank canvas", Generator(generators.BLANK, 0, 0.0), basis="poly"),
    "co2": _real(
        "Mauna Loa CO₂",
        "co2.csv",
        "Weekly CO₂ at Mauna Loa, by C. D. Keeling and T. P. Whorf (2004). Public domain.",
        "co2",
        inputs=("date",),
        order="date",
        basis="poly",
        degree=2,
        terms=("sin(2*pi*date)", "cos(2*pi*date)"),
    ),
    "engel": _real(
        "Engel’s households",
        "engel.csv",
        "Income and food spending of Belgian households, by Ernst Engel (1857), as used by "
        "Koenker and Bassett (1982). Public domain.",
        "foodexp",
        inputs=("income",),
        basis="poly",
        degree=2,
    ),
    "longley": _real(
        "Longley’s economy",
        "longley.csv",
        "Nearly collinear United States economic series, by J. W. Longley (1967). Public domain.",
        "TOTEMP",
        inputs=("GNPDEFL", "GNP", "UNEMP", "ARMED", "POP", "YEAR"),
        penalty="ridge",
        lam=0.05,
    ),
    "statecrime": _real(
        "State crime",
        "statecrime.csv",
        "United States crime in 2009, compiled by statsmodels from the Statistical Abstract. "
        "Public domain.",
        "murder",
        inputs=("hs_grad", "poverty", "single", "white", "urban"),
        penalty="lasso",
        lam=30.0,
    ),
    "penguins": _real(
        "Palmer penguins",
        "penguins.csv",
        "Penguins measured by Kristen Gorman and Palmer Station LTER, packaged by Horst, Hill "
        "and Gorman (2020). CC0.",
        "bill_depth_mm",
        inputs=("bill_length_mm", "species"),
    ),
    "yeast": _real(
        "Carlson’s yeast",
        "yeast.csv",
        "The amount of yeast in a culture at each hour, by T. Carlson (1913), as given by "
        "R. Pearl (1927). Public domain.",
        "yeast",
        inputs=("hour",),
        model="logistic",
    ),
}


def example(name: str) -> Settings:
    if name not in EXAMPLES:
        raise RegvizError(f"There is no example “{name}”. {suggest(name, list(EXAMPLES))}")
    return EXAMPLES[name].settings()


def first_look(name: str) -> Settings:
    """Return the example as the window opens it. The sine starts simple, ready to be overfitted."""
    settings = example(name)
    return settings.changed(degree=3, penalty="none") if name == DEFAULT else settings
