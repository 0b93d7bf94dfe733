"""Plots and the model out of the window, to files and to the clipboard."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from regviz.base.errors import RegvizError
from regviz.base.notes import routine_in, warnings_in
from regviz.export.pictures.plan import PagePlan, Wording
from regviz.figures.core.scene import Scene
from regviz.gui.dialogs.export_dialog import ExportDialog
from regviz.gui.dialogs.file_dialogs import ask_to_save
from regviz.gui.preferences import Preferences
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.notices import Notices
from regviz.model.fit import FittedModel

_PICTURES = "PNG picture (*.png);;PDF document (*.pdf);;SVG drawing (*.svg)"
_CSV = "CSV table (*.csv)"
_PREVIEW_PIXELS = 1000
Write = Callable[[Scene, Path], list[str] | None]


class Exporting:
    """The writers are imported on the worker, since matplotlib alone takes most of a second."""

    def __init__(
        self,
        parent: QWidget,
        scheduler: FrameScheduler,
        jobs: LatestJobs,
        notices: Notices,
        preferences: Preferences,
    ) -> None:
        self._parent, self._scheduler, self._jobs = parent, scheduler, jobs
        self._notices, self._preferences = notices, preferences
        self._last = PagePlan(())

    def figures(self, plots: tuple[str, ...]) -> None:
        dialog = ExportDialog(plots, self._last, self._parent)

        def preview() -> None:
            work = partial(_preview, self._scheduler.scene(), dialog.chosen)
            self._jobs.run(
                "preview", "Drawing the preview", work, lambda found: dialog.show_preview(*found)
            )

        def save() -> None:
            layout = self._last = dialog.chosen
            name = layout.plots[0] if len(layout.plots) == 1 else "plots"
            self.ask(_PICTURES, name, partial(_write_picture, layout), dialog)

        dialog.changed.connect(preview)
        dialog.save.clicked.connect(save)
        dialog.finished.connect(lambda: self._jobs.cancel("preview"))
        preview()
        dialog.open()

    def sweep(self, plots: tuple[str, ...], what: Literal["penalty", "basis"]) -> None:
        def write(scene: Scene, path: Path) -> list[str]:
            from regviz.export.pictures.animation import save_sweep

            return save_sweep(scene, PagePlan(plots), what, path)

        self.ask("Animated GIF (*.gif)", "sweep", write)

    def numbers(self, plot: str) -> None:
        def write(scene: Scene, path: Path) -> list[str]:
            from regviz.export.tables.cells import save_csv
            from regviz.export.tables.numbers import figure_rows

            figure = PagePlan((plot,)).arrange(scene)[0][0]
            if figure.message:
                raise RegvizError(figure.message)
            save_csv(figure_rows(figure), path, bom=True)
            return []

        self.ask(_CSV, plot, write)

    def report(self, plots: tuple[str, ...]) -> None:
        def write(scene: Scene, path: Path) -> list[str]:
            from regviz.export.report import save_report

            return save_report(scene, plots, path)

        self.ask("HTML report (*.html)", "report", write)

    def copy_picture(self, plot: str) -> None:
        scene = self._scheduler.scene()

        def done(image: QImage) -> None:
            QApplication.clipboard().setImage(image)
            self._succeeded("Copied the plot.")

        self._jobs.run("copy", "Copying", lambda: _image(scene(), PagePlan((plot,)))[0], done)

    def coefficients(
        self, form: Literal["csv", "markdown", "latex"], to_file: bool = False
    ) -> None:
        def text(fit: FittedModel) -> str:
            from regviz.export.tables.coefficients import coefficient_text

            return coefficient_text(fit, form)

        def write(scene: Scene, path: Path) -> None:
            from regviz.export.tables.cells import save_csv
            from regviz.export.tables.coefficients import coefficient_rows

            save_csv(coefficient_rows(scene.fit), path, bom=True)

        if to_file:
            self.ask(_CSV, "coefficients", write)
        else:
            self._copy_text("the coefficients", text)

    def equation(self, form: Literal["text", "latex", "spreadsheet"]) -> None:
        def text(fit: FittedModel) -> str:
            from regviz.export.equations.equation import equation

            return equation(fit, form)

        self._copy_text("the equation", text)

    def copy_script(self, language: Literal["Python", "R"]) -> None:
        def text(fit: FittedModel) -> str:
            from regviz.export.scripts.facts import needs_data_file
            from regviz.export.scripts.python_script import python_script
            from regviz.export.scripts.r_script import r_script

            if needs_data_file(fit):
                raise RegvizError(
                    "There are too many rows to put in a script. Use Model ▸ Save a Script, "
                    "which writes them beside it."
                )
            return python_script(fit) if language == "Python" else r_script(fit)

        self._copy_text(f"the {language} script", text)

    def script(self) -> None:
        def write(scene: Scene, path: Path) -> list[str]:
            from regviz.export.scripts.saving import save_script

            return save_script(scene.fit, path)

        self.ask("Python script (*.py);;R script (*.R)", "fit", write)

    def ask(self, kinds: str, name: str, write: Write, dialog: QWidget | None = None) -> None:
        """Ask where, and then write there in the background. `dialog` closes once that is known."""

        def start(path: Path) -> None:
            scene = self._scheduler.scene()
            self._jobs.run(
                f"write {path}",
                f"Writing {path.name}",
                lambda: write(scene(), path),
                partial(self._written, path),
            )
            if dialog is not None:
                dialog.close()

        ask_to_save(dialog or self._parent, self._preferences, "Export", kinds, name, start)

    def _written(self, path: Path, notes: list[str] | None) -> None:
        if not notes:
            self._notices.withdraw("written")
            self._succeeded(f"Wrote {path}.")
            return
        self._notices.withdraw("problem")
        text = " ".join([f"Wrote {path}.", *routine_in(notes)])
        self._notices.tell("written", text, warnings=warnings_in(notes))

    def _succeeded(self, news: str) -> None:
        self._notices.withdraw("problem")
        self._notices.mention(news)

    def _copy_text(self, what: str, text: Callable[[FittedModel], str]) -> None:
        scene = self._scheduler.scene()

        def done(copied: str) -> None:
            QApplication.clipboard().setText(copied)
            self._succeeded(f"Copied {what}.")

        self._jobs.run("copy", "Copying", lambda: text(scene().fit), done)


def _write_picture(layout: PagePlan, scene: Scene, path: Path) -> list[str]:
    from regviz.export.pictures.rendering import save_picture

    figures, sheet = layout.arrange(scene)
    return save_picture(figures, path, sheet)


def _image(scene: Scene, layout: PagePlan) -> tuple[QImage, dict[str, Wording], str]:
    from regviz.export.pictures.rendering import render

    figures, sheet = layout.arrange(scene)
    picture, notes = render(figures, "png", sheet)
    own = {
        n: Wording(f.title, f.x.label, f.y.label)
        for n, f in zip(layout.plots, figures, strict=True)
    }
    return QImage.fromData(picture), own, " ".join(notes)


def _preview(
    scene: Callable[[], Scene], layout: PagePlan
) -> tuple[QImage, dict[str, Wording], str]:
    try:
        layout.sheet.check(len(layout.plots))
        dpi = int(_PREVIEW_PIXELS / max(layout.sheet.inches(len(layout.plots))))
        return _image(scene(), replace(layout, sheet=replace(layout.sheet, dpi=max(dpi, 20))))
    except RegvizError as error:
        return QImage(), {}, str(error)
