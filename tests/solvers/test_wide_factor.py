import numpy as np

from regviz.solvers.decompositions import triangular_factor


def test_a_factor_made_in_panels_is_lapacks():
    A = np.random.default_rng(0).standard_normal((700, 601)) * np.logspace(-100, 100, 601)
    A[:, [0, 130]] = 0
    given, R = A.copy(), triangular_factor(A)
    norms = np.linalg.norm(A, axis=0)
    assert (np.abs(R - np.linalg.qr(A, mode="r")) <= 1e-12 * norms).all()
    assert np.array_equal(A, given)
