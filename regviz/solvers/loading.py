"""Loading a solver's compiled kernels ahead of their first use."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regviz.solvers.jit.kernel_compiler import Kernel

SOLVERS = ("lasso", "elastic-net", "subset")
COMPILE_FLAG = "--compile-kernels"
"""Makes the `regviz` command warm every solver, naming each as it is done."""


def warm(*solvers: str) -> None:
    """Load the kernels of these solvers, or of all, from the disk cache; or else compile them."""
    for kernel in _kernels(solvers):
        kernel.load()


def cached(*solvers: str) -> bool:
    """Whether `warm` would compile nothing. Imports numba, but loads no kernel."""
    return all(kernel.cached() for kernel in _kernels(solvers))


def _kernels(solvers: tuple[str, ...]) -> "list[Kernel[..., Any]]":
    from regviz.solvers.elastic_net import active_set_kernel
    from regviz.solvers.lasso import homotopy_kernel, rows_kernel
    from regviz.solvers.subset import bound_kernel

    kernels: dict[str, list[Kernel[..., Any]]] = {
        "lasso": [homotopy_kernel.homotopy, rows_kernel.interpolate],
        "elastic-net": [active_set_kernel.feature_sign],
        "subset": [bound_kernel.branch_and_bound],
    }
    return [kernel for solver in solvers or SOLVERS for kernel in kernels[solver]]
