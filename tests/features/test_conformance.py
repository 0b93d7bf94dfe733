"""What every basis must do. A basis in the catalogue is tested here without an edit."""

from functools import partial
from itertools import permutations, product

import numpy as np
import pytest

from regviz.base.doubles import Doubles
from regviz.export.equations.equation import STYLES
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.features.bases import polynomial
from regviz.features.bases.catalog import BASES, Basis
from regviz.features.bases.families import Family
from regviz.features.block import Block, Form
from regviz.features.building import build_design, count_terms
from regviz.features.indicators import Indicators
from regviz.features.spec import Features, Span
from tests.export.models import NEW, ODD, PENALTIES, cells, fitted
from tests.export.readers import READERS, run_python, run_r
from tests.extension.toy_basis import HINGES

# Two that rely on the defaults: a new block, and a family for which scripts have no function.
HERMITE = Family(lambda k: (1, k, 1), lambda x, k: f"He{k}({x})")
NEWCOMERS = {
    "hinge": HINGES,
    "hermite": Basis(
        "Hermite", polynomial.count, partial(polynomial.build, HERMITE), BASES["poly"].size
    ),
}
# A basis with an option that is not here is tested at the option's default.
OTHER_VALUES = {
    "interactions": False,
    "raw_inputs": True,
    "width": 0.4,
    "period": 0.7,
    "spline_degree": 0,
    "knots": "quantile",
}
COLUMNS = {column.name: column.values for column in NEW.columns}
close = partial(np.testing.assert_allclose, rtol=1e-11, atol=1e-11)


@pytest.fixture(params=[*BASES, *NEWCOMERS])
def basis(request, monkeypatch):
    for name, newcomer in NEWCOMERS.items():
        monkeypatch.setitem(BASES, name, newcomer)
    return request.param


def variants(name, size):
    """With and without an intercept, at the defaults and with each option changed in turn."""
    basis = BASES[name]
    sized = {basis.size.field: size} if basis.size else {}
    changes = [{option: OTHER_VALUES[option]} for option in basis.options if option in OTHER_VALUES]
    for change, intercept in product([{}, *changes], (True, False)):
        yield {"basis": name, "intercept": intercept, **sized, **change}


@pytest.fixture
def fits(basis):
    """With a penalty, so that scripts must build the terms exactly as they are penalised."""
    return [
        fitted(inputs=inputs, **model, **PENALTIES["ridge"])
        for inputs, size in ((("x",), 1), (("x",), 4), (("x", "kind", ODD), 3))
        for model in variants(basis, size)
    ]


def stable_terms(design):
    """On new rows, some of them outside the training range. The constant is column 0."""
    return np.column_stack([np.ones(NEW.rows), design.evaluate(COLUMNS, NEW.rows)])


def penalized_terms(design):
    stable = stable_terms(design)
    return stable[:, 1:] if design.to_stable is None else stable @ design.to_stable


def some_coefficients(design):
    return np.random.default_rng(0).normal(size=1 + len(design.names))


@pytest.mark.parametrize("size", [0, 1, 4])
def test_the_count_and_the_names_match_what_is_built(basis, size):
    kind, x, w = Indicators("kind", tuple("abcd"), (0, 1, 2, 3)), Span("x", 1, 3), Span("w", 0, 3)
    for model, inputs in product(variants(basis, size), ([x], [x, w], [w, kind, x], [kind])):
        features = Features(tuple("kind" if i is kind else i.name for i in inputs), **model)
        design, count = build_design(features, inputs, []), count_terms(features, inputs)
        assert all(block.names for block in design.blocks)
        assert sum(len(block.evaluate(COLUMNS)) for block in design.blocks) == count
        for names in (design.names, design.original_names, design.labels, design.original_labels):
            assert len(names) == len(set(names)) == count


def test_a_nested_basis_keeps_its_terms_as_it_grows(basis):
    if not (BASES[basis].size and BASES[basis].size.nested):
        pytest.skip("this basis is not nested")
    for models in zip(variants(basis, 2), variants(basis, 4), strict=True):
        small, large = (fitted(inputs=("x", ODD), **model).design for model in models)
        places = [1 + large.names.index(name) for name in small.names]
        close(stable_terms(large)[:, places], stable_terms(small)[:, 1:])


def test_precise_evaluation_agrees_with_plain(fits):
    for fit in fits:
        precise = fit.design.evaluate_precisely(COLUMNS, NEW.rows)
        np.testing.assert_allclose(precise.high.T, stable_terms(fit.design), rtol=0, atol=1e-13)


def test_conversions_agree_and_undo_each_other(fits):
    for fit, (first, second, third) in product(fits, permutations(Form)):
        design, start = fit.design, some_coefficients(fit.design)
        direct = design.convert(Doubles.of(start), first, second)
        close(design.convert_columns(start[:, None], first, second)[:, 0], direct)
        close(design.convert(Doubles.of(direct), second, first), start)
        indirect = design.convert(Doubles.of(start), first, third)
        close(design.convert(Doubles.of(indirect), third, second), direct)


def read_back(form, fit, write):
    """`write` takes a notation and gives summands."""
    style = STYLES[form](fit.sample, stepped=any(block.has_steps for block in fit.design.blocks))
    return READERS[form](style.finished(style.summands(write(style))), fit)


@pytest.mark.parametrize("form", READERS)
def test_each_expression_is_its_column(fits, form):
    for fit in fits:
        terms = [(block, i) for block in fit.design.blocks for i in range(len(block.names))]
        for (block, i), column in zip(terms, penalized_terms(fit.design).T, strict=True):
            # With a coefficient in front, a missing bracket changes the value.
            found = read_back(form, fit, lambda to, b=block, i=i: [(-2, [b.expression(to, i)])])
            close(found, -2 * column, err_msg=block.names[i])


def in_original_units(design, stable, to):
    original = design.convert(Doubles.of(stable), Form.STABLE, Form.ORIGINAL)
    yield original[0], ()
    for block, coefficients in design.split(original[1:]):
        yield from block.summands(to, coefficients)


def centred(limit, design, stable, to):
    yield stable[0], ()
    for block, coefficients in design.split(stable[1:]):
        constant, summands = block.centred_summands(to, coefficients, limit)
        yield from [(float(constant), ()), *summands]


@pytest.mark.parametrize("form", READERS)
def test_each_form_of_the_sum_is_the_sum_of_the_columns(fits, form):
    ways = (in_original_units, partial(centred, np.inf), partial(centred, 0.0))
    for fit, way in product(fits, ways):
        stable = some_coefficients(fit.design)
        found = read_back(form, fit, partial(way, fit.design, stable))
        close(found, stable_terms(fit.design) @ stable)


@pytest.fixture(params=["own statements", "expressions"])
def scripted(request, fits, monkeypatch):
    """A block's expressions must work in a script even where it has shorter statements."""
    if request.param == "expressions":
        for kind in {type(block) for fit in fits for block in fit.design.blocks}:
            monkeypatch.setattr(kind, "statements", Block.statements)
    return fits


def test_python_builds_the_columns(scripted, tmp_path):
    for fit in scripted:
        design = run_python(python_script(fit), tmp_path)["design"]
        close(design(cells()), penalized_terms(fit.design))


def test_r_builds_the_columns(scripted, tmp_path):
    results = run_r(list(map(r_script, scripted)), tmp_path, "design")
    for fit, (_, found) in zip(scripted, results, strict=True):
        close(found, penalized_terms(fit.design).ravel("F"))
