"""One BLAS thread. Small factorisations are slower on several, and their spinning slows paints."""

import os

from PySide6.QtCore import QObject
from threadpoolctl import threadpool_limits


def use_one_blas_thread(parent: QObject, own_process: bool) -> None:
    """Somebody else's program gets its limits back when `parent` is destroyed."""
    limits = threadpool_limits(1, "blas")
    if own_process:
        # SciPy's own BLAS is loaded later, out of reach of that limit.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A window that opened beside another found the limit already set, and must not restore it.
    elif (limits.get_original_num_threads()["blas"] or 1) > 1:
        parent.destroyed.connect(lambda: limits.restore_original_limits())
