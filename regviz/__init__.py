"""regviz: explore regression fits. Everything public is named here; see docs/flags.md."""

from typing import TYPE_CHECKING, Any

from regviz.base.package import __version__ as __version__

__all__ = [
    "Fit",
    "RegvizError",
    "RegvizWarning",
    "Table",
    "explore",
    "fit",
    "lasso_path",
    "read_table",
    "suggested",
]

if TYPE_CHECKING:
    from regviz.api import (
        Fit,
        RegvizError,
        RegvizWarning,
        Table,
        explore,
        fit,
        lasso_path,
        read_table,
        suggested,
    )


def __getattr__(name: str) -> Any:
    """Load the API on first use, so that the window and `--help` do not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'regviz' has no attribute {name!r}")
    from regviz import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
