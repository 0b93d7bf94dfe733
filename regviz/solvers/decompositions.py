"""The LAPACK calls, made cancellable where they are long and accurate where columns are graded."""

import ctypes
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple, TypeVar

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.tasks import interruptible

T = TypeVar("T")

# A call of fewer operations is over before anybody could cancel it.
_NOTICEABLE_FLOPS = 2e8
# Columns are graded when the longest is this many times the shortest.
_GRADED = 30
# A wide QR is done so many columns at a time, so that an abandoned call is soon over.
_PANEL = 128


class SVD(NamedTuple):
    U: Floats
    s: Floats
    Vt: Floats


def interruptibly(call: Callable[[], T], flops: float) -> T:
    """Make a library call, on a thread that can be abandoned if it is long enough to notice."""
    return interruptible(call) if flops > _NOTICEABLE_FLOPS else call()


def triangular_factor(A: Floats) -> Floats:
    """R of A = QR, or A itself when that is no larger."""
    if A.shape[0] <= A.shape[1]:
        return A
    columns = A.shape[1]
    if columns <= 4 * _PANEL:
        return np.asarray(_factoring(A, lambda: np.linalg.qr(A, mode="r")), dtype=np.float64)
    work = np.array(A, dtype=np.float64, order="F")
    for first in range(0, columns, _PANEL):
        rest = work[first:, first:]
        interruptibly(partial(_reflect_panel, rest), 4.0 * rest.size * _PANEL)
    return np.triu(work[:columns])


def _reflect_panel(A: Floats) -> None:
    """One step of blocked Householder QR, in place. The first columns become R's.

    Their reflections are I − V·T·Vᵀ, the compact form of Schreiber and Van Loan (1989).
    """
    packed, tau = np.linalg.qr(A[:, :_PANEL], mode="raw")
    count = len(tau)
    A[:, :count] = packed.T
    V = np.tril(packed.T, -1)
    np.fill_diagonal(V, 1.0)
    products, triangle = V.T @ V, np.diag(tau)
    for j in range(1, count):
        triangle[:j, j] = -tau[j] * (triangle[:j, :j] @ products[:j, j])
    # Transposed, so that the product is laid out in memory as A is.
    rest = A[:, count:].T
    rest -= (rest @ V @ triangle) @ V.T


def column_norms(A: Floats) -> Floats:
    """Right even where the squares would overflow or underflow."""
    norms: Floats = np.sqrt(np.einsum("ij,ij->j", A, A))
    extreme = ~((norms > 1e-140) & (norms < 1e140))
    if extreme.any():
        with np.errstate(over="ignore"):
            norms[extreme] = np.hypot.reduce(A[:, extreme], axis=0, initial=0.0)
    return norms


def svd(A: Floats) -> SVD:
    """The thin SVD.

    The usual algorithm loses columns that are tiny beside the others, so those go to the Jacobi
    method of Drmač and Veselić (2008), whose accuracy does not depend on scaling.
    """
    norms = column_norms(A)
    norms = norms[norms > 0]
    if norms.size and norms.max() > _GRADED * norms.min():
        return _factoring(A, lambda: _jacobi_svd(A))
    return _factoring(A, lambda: SVD(*np.linalg.svd(A, full_matrices=False)))


def _jacobi_svd(A: Floats) -> SVD:
    wide = A.shape[0] < A.shape[1]
    tall = np.array(A.T if wide else A, order="F")
    m, n = tall.shape
    s, U, V = np.empty(n), np.empty((m, n), order="F"), np.empty((n, n), order="F")
    work = np.empty(max(2 * m + n, 6 * n + 2 * n * n, 7))
    integers, info = np.empty(m + 3 * n + 3, np.intc), np.zeros(1, np.intc)
    rows, columns, room = (np.array([size], np.intc) for size in (m, n, len(work)))
    arrays = (rows, columns, tall, rows, s, U, rows, V, columns, work, room, integers, info)
    # Pivot rows as well as columns, give both sets of vectors, and leave tiny values alone.
    _dgejsv()(b"F", b"U", b"V", b"N", b"N", b"N", *(array.ctypes.data for array in arrays))
    if info[0]:
        return SVD(*np.linalg.svd(A, full_matrices=False))
    s *= work[0] / work[1]
    return SVD(V, s, U.T) if wide else SVD(U, s, V.T)


@cache
def _dgejsv() -> Callable[..., None]:
    """Through ctypes, because SciPy's own wrapper keeps the GIL and would freeze the window."""
    from numba.extending import get_cython_function_address

    address = get_cython_function_address("scipy.linalg.cython_lapack", "dgejsv")
    return ctypes.CFUNCTYPE(None, *[ctypes.c_char_p] * 6, *[ctypes.c_void_p] * 13)(address)


def _factoring(A: Floats, call: Callable[[], T]) -> T:
    return interruptibly(call, 10.0 * A.size * min(A.shape))
