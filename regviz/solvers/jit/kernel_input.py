"""From any design and target to the checked, compact arrays that the kernels take."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.base.limits import require_memory
from regviz.base.parallel import in_order, usable_cores
from regviz.base.tasks import checkpoint
from regviz.solvers.decompositions import harmless_cholesky, interruptibly

# Beyond these a sum of squares leaves the range of a float.
LONGEST = 1e150
SHORTEST = 1e-140
_BLOCK_CELLS = 2**19


class KernelInput(NamedTuple):
    """A regression with the same residual sum of squares as the one given, for every β."""

    columns: Floats
    """One column of the design to a row."""
    y: Floats
    norms: Floats
    """The length of each column, or zero for one too short to use."""


def as_floats(values: ArrayLike, name: str) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype.kind in "biufO":
            return array.astype(np.float64, copy=not array.flags.aligned)
    except (TypeError, ValueError, OverflowError):
        pass
    raise RegvizError(f"{name} must hold real numbers only, in a regular array.")


def prepare(A: ArrayLike, y: ArrayLike) -> KernelInput:
    """Check A and y, and shrink them to a triangular factor if they are tall."""
    design, target = as_floats(A, "A"), as_floats(y, "y")
    if design.ndim != 2:
        raise RegvizError(
            f"A must be a matrix with one row per observation, but has shape {design.shape}."
        )
    n, p = design.shape
    if target.shape != (n,):
        raise RegvizError(
            f"y must be a vector with a value for each of the {n} rows of A, "
            f"but has shape {target.shape}."
        )
    require_memory(
        8 * min(n, 2 * p) * (p + 3 * min(n, p)),
        f"Solving for {p:,} terms on {n:,} rows",
        "Use fewer terms.",
    )
    # On a tiny problem the reduction costs more than it saves.
    if n > 2 * p and n * p > 2048:
        design, target = _triangular(design, target)
    return interruptibly(lambda: _transposed(design, target), 100 * design.size)


def _transposed(design: Floats, target: Floats) -> KernelInput:
    columns, target = np.ascontiguousarray(design.T), np.ascontiguousarray(target)
    norms = np.sqrt(np.einsum("ij,ij->i", columns, columns))
    if not (norms.max(initial=0.0) < LONGEST and np.einsum("i,i", target, target) < LONGEST**2):
        raise _out_of_range(design, target)
    norms[norms < SHORTEST] = 0.0
    return KernelInput(columns, target, norms)


def _out_of_range(design: Floats, target: Floats) -> RegvizError:
    for name, array in (("A", design), ("y", target)):
        if not np.isfinite(array).all():
            row = np.argwhere(~np.isfinite(array))[0, 0]
            return RegvizError(
                f"{name} has a missing or infinite value in row {row}. Drop or fill such rows."
            )
    return RegvizError(f"The values are too large to square (about {LONGEST:g}). Rescale them.")


def _triangular(design: Floats, target: Floats) -> tuple[Floats, Floats]:
    """R in the QR factorisation of [A y], split into the part for A and the part for y."""
    n, p = design.shape
    step = max(_BLOCK_CELLS // (p + 1), 4 * p)
    blocks = [(design[i : i + step], target[i : i + step]) for i in range(0, n, step)]
    flops = 4.0 * min(n, step) * p * p

    factor = None
    # On a small problem the quick way saves less than a failed attempt at it costs.
    if n * p * p > 4e6:
        gram = np.zeros((p + 1, p + 1))
        # BLAS shares so narrow a product badly among its threads, so each core takes whole blocks.
        jobs = (partial(interruptibly, partial(_gram, *block), flops) for block in blocks)
        for products in in_order(jobs, min(len(blocks), usable_cores())):
            checkpoint()
            gram += products
        if not gram.diagonal().max() < LONGEST**2:
            raise _out_of_range(design, target)
        factor = harmless_cholesky(gram)

    if factor is None:
        factor = np.empty((0, p + 1))
        for block in blocks:
            checkpoint()
            factor = interruptibly(partial(_fold_in, factor, *block), 4 * flops)
        if not np.isfinite(factor).all():
            raise _out_of_range(design, target)
    return factor[:, :p], factor[:, p]


def _gram(design: Floats, target: Floats) -> Floats:
    p = design.shape[1]
    gram = np.empty((p + 1, p + 1))
    with np.errstate(all="ignore"):
        gram[:p, :p] = design.T @ design
        gram[p, :p] = gram[:p, p] = target @ design
        gram[p, p] = target @ target
    return gram


def _fold_in(factor: Floats, design: Floats, target: Floats) -> Floats:
    stacked = np.empty((len(factor) + len(design), factor.shape[1]), order="F")
    stacked[: len(factor)] = factor
    stacked[len(factor) :, :-1] = design
    stacked[len(factor) :, -1] = target
    return np.asarray(np.linalg.qr(stacked, mode="r"))
