"""The version of regviz, and where its icon, examples, lessons and help are."""

from pathlib import Path

# The wheel and the bundle hold them inside the package; a clone has them beside it.
_INSIDE, _BESIDE = (folder / "resources" for folder in Path(__file__).parents[1:3])
RESOURCES = _INSIDE if _INSIDE.is_dir() else _BESIDE


__version__ = "0.2.0"
