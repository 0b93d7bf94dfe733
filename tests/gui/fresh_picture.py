"""Compares all that the window shows with a fresh fit of its settings, made with no cache."""

import math
from dataclasses import fields, is_dataclass

import numpy as np

from regviz.analysis.workspace import Workspace
from regviz.figures.core.scene import Scene
from regviz.figures.styling.drawing import drawn

_TOLERANCE = 1e-4


def stale_parts(window):
    """Return a line for each plot that differs from a fresh one, which says where it does."""
    document, workspace = window.document, Workspace()
    scene = Scene(workspace.fit(document.settings), document.look, workspace, on_screen=True)
    found = (
        next(differences(view.canvas.figure, drawn(view.name, scene), view.name), None)
        for view in window.pages.views
    )
    return [line for line in found if line]


def differences(shown, fresh, where):
    """Yield the places at which two descriptions differ. Functions are not compared."""
    if callable(fresh):
        return
    if isinstance(fresh, np.ndarray | float) and isinstance(shown, np.ndarray | float | int):
        if np.shape(shown) != np.shape(fresh):
            yield f"{where}: the shape is {np.shape(shown)}, not {np.shape(fresh)}"
        elif (apart := _are_apart(np.asarray(shown, float), np.asarray(fresh, float))).any():
            first = np.flatnonzero(apart)[0]
            yield f"{where}: {np.ravel(shown)[first]}, not {np.ravel(fresh)[first]}"
    elif is_dataclass(fresh) and type(shown) is type(fresh):
        for field in fields(fresh):
            # The subject of an axis is compared by identity.
            if field.name != "subject":
                parts = getattr(shown, field.name), getattr(fresh, field.name)
                yield from differences(*parts, f"{where}.{field.name}")
    elif isinstance(fresh, tuple | list) and isinstance(shown, tuple | list):
        if len(shown) != len(fresh):
            yield f"{where}: {len(shown)} parts, not {len(fresh)}"
        for index, parts in enumerate(zip(shown, fresh, strict=False)):
            yield from differences(*parts, f"{where}[{index}]")
    elif isinstance(fresh, dict) and isinstance(shown, dict):
        yield from differences(list(shown.items()), list(fresh.items()), where)
    elif shown != fresh:
        yield f"{where}: {shown!r:.200}, not {fresh!r:.200}"


def _are_apart(shown, fresh):
    size = np.abs(fresh).max(initial=0, where=np.abs(fresh) < math.inf)
    return ~np.isclose(shown, fresh, 0, _TOLERANCE * size + 1e-12, equal_nan=True)
