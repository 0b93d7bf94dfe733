"""The figure svd, against NumPy's decomposition of a design that is built here."""

import numpy as np
import pytest

from regviz.analysis.theory.matrices import decompose
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.figures.core.description import Image, Texts
from regviz.figures.core.scene import Look, Scene
from regviz.figures.styling.drawing import drawn
from regviz.model.reduced_design import ReducedDesign
from regviz.model.settings import Data, Settings
from regviz.workflow.examples import example
from tests.figures.drawn.plots import checks, each, same
from tests.figures.drawn.reference import SPECTRA, TABLE, Model, records

ROWS = {name: TABLE.rows[name] for name in ("a", "b", "y", "train")}
TWINS = Model(records(**ROWS, both=ROWS["a"] + ROWS["b"]), ("a", "b", "both"))


def laid_out(figure, kind, room=(60, 20)):
    return [mark for mark in figure.tiles[0].draw(*room) if isinstance(mark, kind)]


@checks("svd")
@each(SPECTRA | {"dependent": TWINS.but(penalty="ridge", lam=1.0)})
def test_the_matrices_are_the_decomposition_and_the_rank_is_marked(draw, model):
    figure, Z = draw(model), model.fit.Z
    Z = Z[np.argsort(model.train["x"])] if model.inputs == ("x",) else Z
    images = laid_out(figure, Image)
    A, U, S, Vt = (image.numbers[::-1] for image in images)
    r, (left, s, right) = np.linalg.matrix_rank(Z), np.linalg.svd(Z, full_matrices=False)
    signs = np.sign((right[:r] * Vt).sum(axis=1))
    same(A, Z)
    same(S, np.diag(s[:r]))
    same(Vt, right[:r] * signs[:, None])
    same(U, left[:, :r] * signs)
    assert figure.keys[0].label == f"r = {r} directions"
    # The whole of S is as wide as U, and the rank marks its share of both.
    texts = laid_out(figure, Texts)
    box, middle = images[1].box, next(mark.x[0] for mark in texts if mark.texts == ("U",))
    same((box.right - box.left) / (2 * (middle - box.left)), r / min(Z.shape))


def test_the_columns_of_u_stay_orthonormal_where_s_is_tiny():
    fit = Workspace().fit(example("sine").changed(degree=24, penalty="none"))
    A, U, s, Vt = decompose(fit, np.flatnonzero(fit.sample.training))
    assert s[-1] < 1e-10 * s[0]
    same(U.T @ U, np.eye(24), atol=1e-7)
    same(U * s @ Vt, A)


def test_rows_are_weighted():
    columns = {name: ROWS[name].tolist() for name in "aby"}
    w = 0.5 + np.arange(len(ROWS["y"])) % 3
    data = Data(as_table(columns | {"w": w.tolist()}), "y", weights="w")
    fit = Workspace().fit(Settings(data).changed(inputs=("a", "b"), standardize=False))
    X = np.column_stack([ROWS["a"], ROWS["b"]])
    X = (X - np.average(X, axis=0, weights=w)) * np.sqrt(fit.sample.weights.values)[:, None]
    A, _, s, _ = decompose(fit, np.arange(len(w)))
    same(A, X)
    same(s, np.linalg.svd(X, compute_uv=False))


@pytest.mark.parametrize("name", ["svd", "surface-3d"])
def test_few_rows_of_a_long_table_are_read(name, monkeypatch):
    a, b, y = np.random.RandomState(0).standard_normal((3, 40_000))
    settings = Settings(Data(as_table({"a": a, "b": b, "y": y}), "y")).changed(inputs=("a", "b"))
    workspace, read, terms = Workspace(), [], ReducedDesign.terms
    fit = workspace.fit(settings)
    monkeypatch.setattr(ReducedDesign, "terms", lambda r, i: read.append(len(i)) or terms(r, i))
    figure = drawn(name, Scene(fit, Look(), workspace))
    assert sum(read) <= 500 and "rows" in figure.remark and not figure.message


@checks("svd")
def test_the_exported_numbers_multiply_to_the_design(draw):
    model = SPECTRA["tall"]
    matrix, row, column, value = (entries.values for entries in draw(model).tiles[0].tabulate())
    A, U, s, Vt = (value[np.array(matrix) == name] for name in ("A", "U", "S", "Vᵀ"))
    same(U.reshape(-1, 4) * s @ Vt.reshape(4, 4), model.fit.Z)
    same(A, model.fit.Z.ravel())
    assert (row[16], column[:4]) == ("6", ("a", "b", "c", "d"))
