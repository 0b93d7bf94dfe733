"""Plots and the model out of the window, to files and to the clipboard."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from regviz.base.errors import RegvizError
from regviz.base.notes import routine_in, warnings_in
from regviz.export.pictures.plan import page_figure
from regviz.figures.core.scene import Scene
from regviz.figures.core.styles import PageSetup, Swept
from regviz.gui.controllers.files.pictures import export_figures, export_sweep, image_of
from regviz.gui.dialogs.file_dialogs import ask_to_save
from regviz.gui.preferences import Preferences
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.messages import Message
from regviz.gui.widgets.notices import Notices
from regviz.model.fit import FittedModel

Attempt: TypeAlias = Callable[[Scene, Path], "list[str] | Unanswered | None"]
"""It writes a file and returns the notes, unless it has to ask first."""
_CSV = "CSV table (*.csv)"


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
        export_figures(plots, self._parent, self._scheduler, self._jobs, self.ask)

    def sweep(self, plots: tuple[str, ...], what: Swept) -> None:
        """Its dialog describes the knob of a fit, so it waits for one that is pending."""
        self._scheduler.when_current(
            partial(export_sweep, plots, what, self._parent, self._scheduler, self._jobs, self.ask)
        )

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

        self._jobs.run("copy", "Copying", lambda: image_of((plot,), scene(), PageSetup())[0], done)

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

    def _succeeded(self, news: str) -> None:
        self._notices.withdraw("problem")
        self._notices.mention(news)

    def _copy_text(self, what: str, text: Callable[[FittedModel], str]) -> None:
        scene = self._scheduler.scene()

        def done(copied: str) -> None:
            QApplication.clipboard().setText(copied)
            self._succeeded(f"Copied {what}.")

        self._jobs.run("copy", "Copying", lambda: text(scene().fit), done)
