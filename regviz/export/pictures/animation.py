"""A sweep of λ, of the subset size or of the basis's size, as an animated GIF."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from regviz.analysis.selection import curves
from regviz.base.errors import RegvizError
from regviz.base.files import replacing
from regviz.base.tasks import checkpoint, share
from regviz.export.pictures.plan import PagePlan
from regviz.export.pictures.rendering import render
from regviz.export.pictures.sheet import LEAST_DPI
from regviz.features.bases.catalog import size_of
from regviz.figures.core.scene import Scene
from regviz.figures.explore.effects import strongest_first
from regviz.model.settings import Settings

_LAMBDA_FRAMES = 41
_WIDEST_PIXELS = 1100
_SWEEP_MS = 7000
_LONGEST_FRAME_MS = 600


def save_sweep(
    scene: Scene, layout: PagePlan, what: Literal["penalty", "basis"], path: Path
) -> list[str]:
    steps = _steps(scene, what)
    if scene.fit.sample.columns:
        scene = replace(scene, input_order=strongest_first(scene))
    width, _ = layout.sheet.inches(len(layout.plots))
    dpi = min(layout.sheet.dpi, max(int(_WIDEST_PIXELS / width), LEAST_DPI))
    layout = replace(layout, captioned=True, sheet=replace(layout.sheet, dpi=dpi))
    pictures: list[Image.Image] = []
    notes: list[str] = []
    for index, settings in enumerate(steps):
        with share(index / len(steps), 1 / len(steps)):
            checkpoint(0)
            figures, sheet = layout.arrange(replace(scene, fit=scene.workspace.fit(settings)))
            picture, said = render(figures, "png", sheet)
        pictures.append(Image.open(io.BytesIO(picture)))
        notes += said
    # A page grows with what it holds, but the frames of a GIF have one size.
    size = max(picture.size for picture in pictures)
    frames = []
    while pictures:
        checkpoint()
        frame = Image.new("RGB", size, "white")
        frame.paste(pictures.pop(0))
        frames.append(frame.quantize(method=Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE))
    pause = min(_SWEEP_MS // len(frames), _LONGEST_FRAME_MS)
    with replacing(path) as stream:
        frames[0].save(
            stream, "GIF", save_all=True, append_images=frames[1:], duration=pause, loop=0
        )
    return list(dict.fromkeys(notes))


def _steps(scene: Scene, what: str) -> list[Settings]:
    fit, settings = scene.fit, scene.fit.settings
    if what == "basis":
        if settings.features.model:
            raise RegvizError("A ready-made curve has no size to sweep. Choose a basis.")
        if size_of(settings.features) is None:
            raise RegvizError("This basis has no size to sweep. Choose another, or other knots.")
        sizes = curves.basis_sizes(fit.sample, fit.reduced.features)
        return [
            replace(settings, features=curves.resized(settings.features, size)) for size in sizes
        ]
    if fit.penalty.knob is None:
        raise RegvizError("Least squares has no λ to sweep. Choose a penalty.")
    low, high = fit.path.extent(None)
    if fit.penalty.knob == "size":
        return [settings.changed(size=size) for size in range(low, high + 1)]
    return [
        settings.changed(lam=float(f"{lam:.2g}")) for lam in np.logspace(low, high, _LAMBDA_FRAMES)
    ]
