"""The LAPACK calls, made cancellable where they are long and accurate where columns are graded."""

import ctypes
import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats
from regviz.base.tasks import interruptible
from regviz.solvers.rounding import EPSILON

T = TypeVar("T")

# A call of fewer operations is over before anybody could cancel it.
_NOTICEABLE_FLOPS = 2e8
# Columns are graded when the longest is this many times the shortest.
_GRADED = 30
# A wide QR is done so many columns at a time, so that an abandoned call is soon over.
_PANEL = 96
# A factor of AᵀA is off by about ε times this condition number, which leaves eleven digits.
_HARMLESS_CONDITION = 1e5
# Singular vectors from AAᵀ are orthogonal to about ε times this one.
_MILD_CONDITION = 2e3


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
    if columns <= _PANEL or A.size * columns < _NOTICEABLE_FLOPS:
        return np.asarray(_factoring(A, lambda: np.linalg.qr(A, mode="r")), dtype=np.float64)
    work = np.array(A, dtype=np.float64, order="F")
    for first in range(0, columns, _PANEL):
        flops = 4.0 * work[first:, first:].size * _PANEL
        interruptibly(partial(_reflect_panel, work, first), flops)
    return np.triu(work[:columns])


def _reflect_panel(work: Floats, first: int) -> None:
    """One step of blocked Householder QR, in place. NumPy's own QR takes half as long again."""
    A, stride = work[first:, first:], len(work)
    rows, count = len(A), min(_PANEL, A.shape[1])
    triangle, others = np.empty((count, count)), A.shape[1] - count
    _lapack("dgeqrt3", rows, count, A, stride, triangle, count)
    if others:
        reflections = (count, count, A, stride, triangle, count)
        room = np.empty(others * count)
        _lapack("dgemqrt", b"L", b"T", rows, others, *reflections, A[:, count:], stride, room)


def harmless_cholesky(gram: Floats) -> Floats | None:
    """R of A = QR by way of AᵀA, which is several times quicker, if little is lost by it."""

    def factor() -> Floats | None:
        norms = np.sqrt(gram.diagonal())
        if not 1e-140 < norms.min() <= norms.max() < 1e150:
            return None
        scaled = gram / norms
        scaled /= norms[:, None]
        # The largest row sum bounds the top eigenvalue. A factor of the shifted matrix exists only
        # if the bottom one exceeds the shift.
        shift = np.abs(scaled).sum(axis=1).max() / _HARMLESS_CONDITION
        np.fill_diagonal(scaled, 1 - shift)
        try:
            np.linalg.cholesky(scaled.T)
        except np.linalg.LinAlgError:
            return None
        return np.asarray(np.linalg.cholesky(gram.T).T)

    return interruptibly(factor, 10.0 * len(gram) ** 3)


def triangular_inverse(R: Floats) -> Floats:
    """Of an upper triangular matrix with no zero on its diagonal, by halves."""
    if len(R) <= _PANEL // 2:
        return np.asarray(np.triu(np.linalg.inv(R)))
    half, inverse = len(R) // 2, np.zeros(R.shape)
    inverse[:half, :half] = top = triangular_inverse(R[:half, :half])
    inverse[half:, half:] = bottom = triangular_inverse(R[half:, half:])
    inverse[:half, half:] = interruptibly(lambda: -top @ (R[:half, half:] @ bottom), len(R) ** 3)
    return inverse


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
    if _PANEL // 2 <= len(A) <= A.shape[1] // 3 and (wide := _factoring(A, lambda: _wide_svd(A))):
        return wide
    return _factoring(A, lambda: SVD(*np.linalg.svd(A, full_matrices=False)))


def extreme_singular_values(A: Floats) -> Floats | None:
    """The largest and the smallest, from AᵀA, or None if that would leave under six digits."""
    if not 1e-100 < np.abs(A).max() < 1e100:
        return None
    squares = _factoring(A, lambda: np.linalg.eigvalsh(A.T @ A))[[-1, 0]]
    return np.sqrt(squares) if squares[1] > 1e8 * EPSILON * squares[0] else None


def _wide_svd(A: Floats) -> SVD | None:
    """From the eigenvectors of AAᵀ, if each direction is either strong or nothing but rounding.

    Centring leaves directions of the second kind. They are left out.
    """
    with np.errstate(over="ignore"):
        outer = A @ A.T
    if not 1e-200 < outer.trace() < 1e200:
        return None
    squares, U = np.linalg.eigh(outer)
    squares, U = squares[::-1], np.ascontiguousarray(U[:, ::-1])
    rank = int(np.count_nonzero(squares > squares[0] / _MILD_CONDITION))
    left_out = np.linalg.norm((U[:, rank:].T @ A).ravel("K"))
    if left_out > A.shape[1] * EPSILON * math.sqrt(squares[0]):
        return None
    s = np.sqrt(squares[:rank])
    return SVD(U[:, :rank], s, (U[:, :rank] / s).T @ A)


def _jacobi_svd(A: Floats) -> SVD:
    wide = A.shape[0] < A.shape[1]
    tall = np.array(A.T if wide else A, order="F")
    m, n = tall.shape
    s, U, V = np.empty(n), np.empty((m, n), order="F"), np.empty((n, n), order="F")
    work = np.empty(max(2 * m + n, 6 * n + 2 * n * n, 7))
    arrays = (m, n, tall, m, s, U, m, V, n, work, len(work), np.empty(m + 3 * n + 3, np.intc))
    # Pivot rows as well as columns, give both sets of vectors, and leave tiny values alone.
    if _lapack("dgejsv", b"F", b"U", b"V", b"N", b"N", b"N", *arrays):
        return SVD(*np.linalg.svd(A, full_matrices=False))
    s *= work[0] / work[1]
    return SVD(V, s, U.T) if wide else SVD(U, s, V.T)


def _factoring(A: Floats, call: Callable[[], T]) -> T:
    return interruptibly(call, 10.0 * A.size * min(A.shape))


def _lapack(name: str, *arguments: bytes | int | NDArray[Any]) -> int:
    """Call a routine that NumPy lacks, less its last argument `info`, which is returned.

    SciPy's wrappers keep the GIL, and would freeze the window.
    """
    info = np.zeros(1, np.intc)
    held = [np.array([a], np.intc) if isinstance(a, int) else a for a in (*arguments, info)]
    _routine(name)(*(a if isinstance(a, bytes) else ctypes.c_void_p(a.ctypes.data) for a in held))
    return int(info[0])


@cache
def _routine(name: str) -> Callable[..., None]:
    from scipy.linalg import cython_lapack

    capsule = vars(cython_lapack)["__pyx_capi__"][name]
    api = ctypes.pythonapi
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", api))
    address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", api)
    )
    return ctypes.CFUNCTYPE(None)(address_of(capsule, name_of(capsule)))
