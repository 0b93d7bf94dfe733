"""The sizes past which regviz refuses at once, before allocating anything."""

from regviz.base.errors import RegvizError

MAX_TERMS = 20_000
MAX_COLUMNS = 20_000
MAX_DEGREE = 40
MAX_KNOTS_AT_DATA = 200
MAX_GROUPS = 1_000
MAX_BISQUARE_TERMS = MAX_QUANTILE_TERMS = 1_000
MAX_PARAMETERS = 12
MAX_CELL_BYTES = 1_000_000
MAX_FORMULA_LENGTH = 1_000
MAX_FORMULA_DEPTH = 50
MAX_LIVE_FRAMES = 2_000
MAX_LIVE_BYTES = 20_000_000

# Asking the system costs more than a small fit does, and this much is always to be had.
_ALWAYS_AVAILABLE = 64 * 2**20


def require_memory(needed: float, what: str, way_out: str) -> None:
    """Refuse `what` if its `needed` bytes would not fit in free memory."""
    if needed <= _ALWAYS_AVAILABLE:
        return
    import psutil

    free = psutil.virtual_memory().available
    if needed > free:
        raise RegvizError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory and only {free / 1e9:,.1f} GB "
            f"is free. {way_out}"
        )
