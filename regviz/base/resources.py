"""Where the icon, the examples, the lessons and the help are."""

from pathlib import Path

# The wheel and the bundle hold them inside the package; a clone has them beside it.
_INSIDE, _BESIDE = (folder / "resources" for folder in Path(__file__).parents[1:3])
RESOURCES = _INSIDE if _INSIDE.is_dir() else _BESIDE
