import mpmath as mp
import numpy as np
import pytest

from regviz.solvers.decompositions import extreme_singular_values, svd


@pytest.mark.parametrize("shape", [(9, 5), (5, 5), (3, 5), (1, 5)])
def test_graded_columns_keep_every_singular_value(shape):
    A = np.random.default_rng(0).normal(size=shape) * [1e-12, 1e14, 1, 1e-5, 1e7]
    U, s, Vt = svd(A)
    with mp.workdps(90):
        exact = np.array(list(mp.svd_r(mp.matrix(A.tolist()), compute_uv=False)), float)
    np.testing.assert_allclose(s, exact, rtol=1e-12)
    np.testing.assert_allclose(
        U * s @ Vt / np.abs(A).max(axis=0), A / np.abs(A).max(axis=0), atol=1e-12
    )


@pytest.mark.parametrize(("smallest", "is_given"), [(0.5, True), (1e-3, True), (1e-6, False)])
def test_the_extreme_singular_values_have_six_digits_or_are_refused(smallest, is_given):
    rng = np.random.default_rng(0)
    U, V = (np.linalg.qr(rng.normal(size=(rows, 120))).Q for rows in (150, 120))
    found = extreme_singular_values(U * np.geomspace(7, 7 * smallest, 120) @ V.T)
    assert found == pytest.approx([7, 7 * smallest], rel=1e-6) if is_given else found is None
