"""The dialogs that export figures and animations, with their previews."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from regviz.base.errors import RegvizError
from regviz.data.row_names import label_choices
from regviz.export.pictures.plan import arranged, page_figure
from regviz.export.pictures.sheet import LEAST_DPI, Sheet
from regviz.export.pictures.sweep import sweep_values, swept_knob
from regviz.figures.core.description import Figure
from regviz.figures.core.scene import Scene
from regviz.figures.core.styles import PageSetup, Swept
from regviz.gui.dialogs.animation_dialog import AnimationDialog
from regviz.gui.dialogs.export_dialog import ExportDialog
from regviz.gui.state.jobs import LatestJobs, on_refusal
from regviz.gui.state.scheduler import FrameScheduler

Write: TypeAlias = Callable[[Scene, Path], list[str] | None]
Ask: TypeAlias = Callable[[str, str, Write, QWidget], None]

_PICTURES = "PNG picture (*.png);;PDF document (*.pdf);;SVG drawing (*.svg)"
_PREVIEW_PIXELS = 1000


def export_figures(
    plots: tuple[str, ...], parent: QWidget, scheduler: FrameScheduler, jobs: LatestJobs, ask: Ask
) -> None:
    document = scheduler.document
    dialog = ExportDialog(plots, document.look.page, parent)
    if frame := scheduler.frame:
        dialog.offer_labels(label_choices(frame.fit.sample.table), document.look.label)

    def show(previewed: tuple[QImage, str, Figure | None]) -> None:
        image, problem, figure = previewed
        dialog.show_preview(image, problem)
        if figure is not None:
            dialog.edit_style(figure, document.look.style_of(dialog.highlighted))

    def preview() -> None:
        dialog.preview.dim()
        work = partial(_preview, scheduler.scene(), dialog.chosen, dialog.highlighted)
        jobs.run("preview", "Drawing the preview", work, show)

    def save() -> None:
        chosen = dialog.chosen
        ask(_PICTURES, chosen[0] if len(chosen) == 1 else "plots", partial(_write, chosen), dialog)

    def finish() -> None:
        document.changed.disconnect(preview)
        jobs.cancel("preview")

    dialog.plots_changed.connect(preview)
    dialog.page_changed.connect(lambda page: document.set_look(page=page))
    dialog.label.changed.connect(lambda label: document.set_look(label=label))
    dialog.editor.changed.connect(document.restyle)
    document.changed.connect(preview)
    dialog.save.clicked.connect(save)
    dialog.finished.connect(finish)
    preview()
    dialog.open()


def export_sweep(
    plots: tuple[str, ...],
    what: Swept,
    parent: QWidget,
    scheduler: FrameScheduler,
    jobs: LatestJobs,
    ask: Ask,
) -> None:
    document = scheduler.document
    if scheduler.frame is None:
        return
    try:
        knob, name = swept_knob(scheduler.frame.fit, what)
    except RegvizError as error:
        document.refuse(str(error))
        return
    dialog = AnimationDialog(knob, name, document.look.animation, parent)

    def plan() -> None:
        jobs.cancel("preview")
        try:
            setup, scene = dialog.chosen(), scheduler.scene()
        except RegvizError as error:
            dialog.show_problem(error)
            return

        def values() -> list[float]:
            return sweep_values(scene().fit, what, setup)

        refused = on_refusal(dialog.show_problem)
        jobs.run("preview", "Choosing the frames", values, dialog.show_values, refused)

    def write(scene: Scene, path: Path) -> list[str]:
        from regviz.export.pictures.animation import save_sweep

        return save_sweep(scene, plots, what, path)

    def save() -> None:
        document.set_look(animation=dialog.chosen())
        ask("Animated GIF (*.gif)", "sweep", write, dialog)

    dialog.first.textEdited.connect(plan)
    dialog.last.textEdited.connect(plan)
    dialog.save.clicked.connect(save)
    dialog.finished.connect(lambda: jobs.cancel("preview"))
    plan()
    dialog.open()


def image_of(plots: tuple[str, ...], scene: Scene, page: PageSetup) -> tuple[QImage, str]:
    """With any notes on it."""
    from regviz.export.pictures.rendering import render

    figures, sheet = arranged(plots, scene, page)
    picture, notes = render(figures, "png", sheet)
    return QImage.fromData(picture), " ".join(notes)


def _write(plots: tuple[str, ...], scene: Scene, path: Path) -> list[str]:
    from regviz.export.pictures.rendering import save_picture

    figures, sheet = arranged(plots, scene, scene.look.page)
    return save_picture(figures, path, sheet)


def _preview(
    build: Callable[[], Scene], plots: tuple[str, ...], highlighted: str
) -> tuple[QImage, str, Figure | None]:
    try:
        scene = build()
        sheet = Sheet.of(scene.look.page)
        sheet.check(len(plots))
        dpi = max(int(_PREVIEW_PIXELS / max(sheet.inches(len(plots)))), LEAST_DPI)
        image, notes = image_of(plots, scene, replace(scene.look.page, dpi=dpi))
        return image, notes, page_figure(highlighted, scene) if highlighted in plots else None
    except RegvizError as error:
        return QImage(), str(error), None
