"""A sweep of λ, of the subset size or of the basis's size, as an animated GIF."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PIL import Image

from regviz.base.errors import RegvizError
from regviz.base.files import replacing
from regviz.base.tasks import checkpoint, share
from regviz.export.pictures.rendering import render
from regviz.export.pictures.sheet import LEAST_DPI, MM_PER_INCH, Sheet, arranged
from regviz.export.pictures.sweep import settings_at, steadied, sweep_values
from regviz.figures.core.scene import Scene
from regviz.figures.core.styles import PageSetup, Swept
from regviz.figures.explore.effects import strongest_first

# Viewers slow down frames that are shorter than this.
_SHORTEST_FRAME_MS = 20


def save_sweep(scene: Scene, plots: Sequence[str], what: Swept, path: Path) -> list[str]:
    """Every frame has the axes that a drag from the present fit would give it."""
    setup = scene.look.animation
    setup.check()
    values = sweep_values(scene.fit, what, setup)
    if scene.fit.sample.columns:
        scene = replace(scene, input_order=strongest_first(scene))
    page = _page(setup.width, len(plots))
    present, _ = arranged(plots, scene, page)
    if all(figure.message for figure in present):
        raise RegvizError(present[0].message)
    pictures: list[Image.Image] = []
    notes: list[str] = []
    for index, value in enumerate(values):
        with share(index / len(values), 1 / len(values)):
            checkpoint(0)
            fit = scene.workspace.fit(settings_at(scene.fit, what, value))
            figures, sheet = arranged(plots, replace(scene, fit=fit), page)
            figures = [steadied(*pair) for pair in zip(figures, present, strict=True)]
            picture, said = render(figures, "png", sheet)
        pictures.append(Image.open(io.BytesIO(picture)))
        notes += said
    # A page grows with what it holds, but the frames of a GIF have one size.
    size = setup.width, max(picture.height for picture in pictures)
    frames = []
    while pictures:
        checkpoint()
        frame = Image.new("RGB", size, "white")
        frame.paste(pictures.pop(0))
        frames.append(frame.quantize(method=Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE))
    pause = max(round(100 * setup.seconds / len(frames)) * 10, _SHORTEST_FRAME_MS)
    with replacing(path) as stream:
        frames[0].save(
            stream, "GIF", save_all=True, append_images=frames[1:], duration=pause, loop=0
        )
    return list(dict.fromkeys(notes))


def _page(pixels: int, plots: int) -> PageSetup:
    """Return the usual page at the dpi that gives this width."""
    inches, _ = Sheet().inches(plots)
    dpi = max(round(pixels / inches), LEAST_DPI)
    return PageSetup(width_mm=pixels / dpi * MM_PER_INCH, dpi=dpi, captioned=True)
