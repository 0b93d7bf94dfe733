"""LAPACK routines that NumPy lacks. SciPy's wrappers keep the GIL, and would freeze the window."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray


def lapack(name: str, *arguments: bytes | int | NDArray[Any]) -> int:
    """Call a routine, less its last argument `info`, which is returned."""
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
