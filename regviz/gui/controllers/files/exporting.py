"""Plots and the model out of the window, to files and to the clipboard."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from regviz.base.errors import RegvizError
from regviz.base.notes import routine_in, warnings_in
from regviz.data.row_names import label_choices
from regviz.export.live.sliders import count_frames, offered_sweeps, plots_beside, sweep_sliders
from regviz.export.pictures.sheet import LEAST_DPI, Sheet, arranged, page_figure
from regviz.export.pictures.sweep import sweep_values, swept_knob
from regviz.figures.core.description import Figure
from regviz.figures.core.scene import Scene
from regviz.figures.core.styles import PageSetup, Swept
from regviz.gui.dialogs.export_dialog import AnimationDialog, ExportDialog
from regviz.gui.dialogs.file_dialogs import ask_to_save
from regviz.gui.dialogs.live_page_dialog import LivePageDialog
from regviz.gui.preferences import Preferences
from regviz.gui.state.jobs import LatestJobs, on_refusal
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.messages import Message
from regviz.gui.widgets.notices import Notices
from regviz.model.fits.fit import FittedModel
from regviz.project.lesson import Lesson

Attempt: TypeAlias = Callable[[Scene, Path], "list[str] | Unanswered | None"]
"""It writes a file and returns the notes, unless it has to ask first."""
_CSV = "CSV table (*.csv)"
_PICTURES = "PNG picture (*.png);;PDF document (*.pdf);;SVG drawing (*.svg)"
_WEB_PAGE = "Web page (*.html)"
_PREVIEW_PIXELS = 1000


class Unanswered(NamedTuple):
    """`choices` has, by the label of its button, the export to try with each answer."""

    question: str
    choices: Mapping[str, Attempt]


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

    def figures(self, plots: tuple[str, ...]) -> None:
        document = self._scheduler.document
        dialog = ExportDialog(plots, document.look.page, self._parent)
        if frame := self._scheduler.frame:
            dialog.offer_labels(label_choices(frame.fit.sample.table), document.look.label)

        def show(previewed: tuple[QImage, str, Figure | None]) -> None:
            image, problem, figure = previewed
            dialog.show_preview(image, problem)
            if figure is not None:
                dialog.edit_style(figure, document.look.style_of(dialog.highlighted))

        def preview() -> None:
            dialog.preview.dim()
            work = partial(_preview, self._scheduler.scene(), dialog.chosen, dialog.highlighted)
            self._jobs.run("preview", "Drawing the preview", work, show)

        def save() -> None:
            chosen = dialog.chosen
            self.ask(
                _PICTURES,
                chosen[0] if len(chosen) == 1 else "plots",
                partial(_save_figures, chosen),
                dialog,
            )

        def finish() -> None:
            document.changed.disconnect(preview)
            self._jobs.cancel("preview")

        dialog.plots_changed.connect(preview)
        dialog.page_changed.connect(lambda page: document.set_look(page=page))
        dialog.label.changed.connect(lambda label: document.set_look(label=label))
        dialog.editor.changed.connect(document.restyle)
        document.changed.connect(preview)
        dialog.save.clicked.connect(save)
        dialog.finished.connect(finish)
        preview()
        dialog.open()

    def sweep(self, plots: tuple[str, ...], what: Swept) -> None:
        """Its dialog describes the knob of a fit, so it waits for one that is pending."""
        self._scheduler.when_current(partial(self._sweep, plots, what))

    def _sweep(self, plots: tuple[str, ...], what: Swept) -> None:
        document = self._scheduler.document
        if self._scheduler.frame is None:
            return
        try:
            knob, name = swept_knob(self._scheduler.frame.fit, what)
        except RegvizError as error:
            document.refuse(str(error))
            return
        dialog = AnimationDialog(knob, name, document.look.animation, self._parent)

        def plan() -> None:
            self._jobs.cancel("preview")
            try:
                setup, scene = dialog.chosen(), self._scheduler.scene()
            except RegvizError as error:
                dialog.show_problem(error)
                return

            def values() -> list[float]:
                return sweep_values(scene().fit, what, setup)

            refused = on_refusal(dialog.show_problem)
            self._jobs.run("preview", "Choosing the frames", values, dialog.show_values, refused)

        def write(scene: Scene, path: Path) -> list[str]:
            from regviz.export.pictures.animation import save_sweep

            return save_sweep(scene, plots, what, path)

        def save() -> None:
            document.set_look(animation=dialog.chosen())
            self.ask("Animated GIF (*.gif)", "sweep", write, dialog)

        dialog.first.textEdited.connect(plan)
        dialog.last.textEdited.connect(plan)
        dialog.save.clicked.connect(save)
        dialog.finished.connect(lambda: self._jobs.cancel("preview"))
        plan()
        dialog.open()

    def live_page(self, plots: tuple[str, ...]) -> None:
        self._scheduler.when_current(partial(self._live_page, plots))

    def _live_page(self, plots: tuple[str, ...]) -> None:
        if (frame := self._scheduler.frame) is None:
            return
        if not (offered := offered_sweeps(frame.fit, frame.positive_target)):
            self._scheduler.document.refuse(
                "This model has no slider. Choose a basis or a penalty."
            )
            return
        dialog = LivePageDialog(offered, plots, self._parent)

        def plan() -> None:
            scene, knobs = self._scheduler.scene(), dialog.chosen

            def count() -> int:
                return count_frames(sweep_sliders(scene(), knobs))

            refused = on_refusal(dialog.show_problem)
            self._jobs.run("preview", "Choosing the frames", count, dialog.show_frames, refused)

        def write(knobs: list[Swept], scene: Scene, path: Path) -> list[str]:
            from regviz.export.live.page import save_live_page

            return save_live_page(scene, plots_beside(plots, knobs), knobs, path)

        def save() -> None:
            self.ask(_WEB_PAGE, "live", partial(write, dialog.chosen), dialog)

        dialog.first.changed.connect(plan)
        dialog.second.changed.connect(plan)
        dialog.save.clicked.connect(save)
        dialog.finished.connect(lambda: self._jobs.cancel("preview"))
        plan()
        dialog.open()

    def lesson_page(self, lesson: Lesson | None) -> None:
        """A lesson has its own views, so this needs no fit of the one on the screen."""
        if lesson is None:
            return

        def write(path: Path) -> list[str]:
            from regviz.lessons.handout import save_handout

            return save_handout(lesson, path)

        def start(path: Path) -> None:
            work, done = partial(write, path), partial(self._written, path)
            self._jobs.write(f"write {path}", f"Writing {path.name}", work, done)

        ask_to_save(self._parent, self._preferences, "Export", _WEB_PAGE, "lesson", start)

    def numbers(self, plot: str) -> None:
        def write(scene: Scene, path: Path) -> list[str]:
            from regviz.export.tables.cells import save_csv
            from regviz.export.tables.numbers import figure_rows

            figure = page_figure(plot, scene)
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

        self._jobs.run("copy", "Copying", lambda: _image_of((plot,), scene(), PageSetup())[0], done)

    def coefficients(
        self, form: Literal["csv", "markdown", "latex"], to_file: bool = False
    ) -> None:
        def text(fit: FittedModel) -> str:
            from regviz.export.tables.coefficients import coefficient_text

            return coefficient_text(fit, form)

        def write(scene: Scene, path: Path) -> None:
            from regviz.export.tables.cells import save_csv
            from regviz.export.tables.coefficients import whole_table

            save_csv(whole_table(scene.fit), path, bom=True)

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
            from regviz.export.scripts.python_script import python_script
            from regviz.export.scripts.r_script import r_script
            from regviz.export.scripts.steps import needs_data_file

            if needs_data_file(fit):
                raise RegvizError(
                    "There are too many rows to put in a script. Use Export ▸ Script ▸ Save, "
                    "which writes them beside it."
                )
            return python_script(fit) if language == "Python" else r_script(fit)

        self._copy_text(f"the {language} script", text)

    def script(self) -> None:
        def write(scene: Scene, path: Path) -> list[str]:
            from regviz.export.scripts.saving import save_script

            return save_script(scene.fit, path)

        self.ask("Python script (*.py);;R script (*.R)", "fit", write)

    def ask(self, kinds: str, name: str, write: Attempt, dialog: QWidget | None = None) -> None:
        """Ask where, and then write there in the background. `dialog` closes once that is known."""

        def start(path: Path) -> None:
            self._write(write, path)
            if dialog is not None:
                dialog.close()

        if not self._notices.insist_on_answer():
            ask_to_save(dialog or self._parent, self._preferences, "Export", kinds, name, start)
        elif dialog is not None:
            dialog.close()

    def _write(self, write: Attempt, path: Path) -> None:
        scene, done = self._scheduler.scene(), partial(self._written, path)
        self._jobs.write(
            f"write {path}", f"Writing {path.name}", lambda: write(scene(), path), done
        )

    def _written(self, path: Path, notes: list[str] | Unanswered | None) -> None:
        if isinstance(notes, Unanswered):
            self._jobs.when_written = None
            again = {label: partial(self._write, how, path) for label, how in notes.choices.items()}
            text = "Nothing is written until you choose."
            self._notices.post("written", Message("question", text, again, (notes.question,)))
            return
        if not notes:
            self._notices.withdraw("written")
            self._succeeded(f"Wrote {path}.")
            return
        self._notices.withdraw("problem")
        text = " ".join([f"Wrote {path}.", *routine_in(notes)])
        self._notices.tell("written", text, warnings=warnings_in(notes))
        if not warnings_in(notes):
            # A warning about the fit would hide that notice.
            self._notices.mention(f"Wrote {path}.")

    def _succeeded(self, news: str) -> None:
        self._notices.withdraw("problem")
        self._notices.mention(news)

    def _copy_text(self, what: str, text: Callable[[FittedModel], str]) -> None:
        scene = self._scheduler.scene()

        def done(copied: str) -> None:
            QApplication.clipboard().setText(copied)
            self._succeeded(f"Copied {what}.")

        self._jobs.run("copy", "Copying", lambda: text(scene().fit), done)


def _image_of(plots: tuple[str, ...], scene: Scene, page: PageSetup) -> tuple[QImage, str]:
    """With any notes on it."""
    from regviz.export.pictures.rendering import render

    figures, sheet = arranged(plots, scene, page)
    picture, notes = render(figures, "png", sheet)
    return QImage.fromData(picture), " ".join(notes)


def _save_figures(plots: tuple[str, ...], scene: Scene, path: Path) -> list[str]:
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
        image, notes = _image_of(plots, scene, replace(scene.look.page, dpi=dpi))
        return image, notes, page_figure(highlighted, scene) if highlighted in plots else None
    except RegvizError as error:
        return QImage(), str(error), None
