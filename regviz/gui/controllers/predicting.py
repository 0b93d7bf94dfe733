"""Predictions for typed values, or for another file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from regviz.analysis.assumptions.checks import assumption_notes
from regviz.analysis.assumptions.cycles import cycle_notes
from regviz.analysis.predicting.new_rows import precision_column, typed_table
from regviz.analysis.predicting.prediction import predict
from regviz.base.errors import RegvizError
from regviz.base.notes import routine_in, warnings_in
from regviz.base.words import format_number
from regviz.data.reading.options import ReadOptions
from regviz.data.table import ReadingQuestion
from regviz.figures.core.scene import Scene
from regviz.gui.controllers.files.exporting import Exporting, Unanswered
from regviz.gui.dialogs.file_dialogs import TABLES, ask_to_open
from regviz.gui.dialogs.predict_dialog import PredictDialog
from regviz.gui.preferences import Preferences
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.scheduler import FrameScheduler
from regviz.model.fits.fit import FittedModel

_DETECT = ReadOptions()


def open_prediction(
    parent: QWidget,
    scheduler: FrameScheduler,
    jobs: LatestJobs,
    exporting: Exporting,
    preferences: Preferences,
) -> None:
    assert scheduler.frame is not None
    fit = scheduler.frame.fit
    dialog = PredictDialog(parent, fit.sample, precision_column(fit))

    def answer() -> None:
        texts = dialog.texts
        jobs.cancel("predict")
        if not texts:
            dialog.show_answer("", "Choose a file of rows to predict.")
        elif not all(texts[name].strip() for name in dialog.required):
            dialog.show_answer("", "Type a value for each input.")
        else:
            # Intervals of many terms can be slow, and the prediction need not wait for them.
            start(scheduler.scene(), texts, intervals=fit.is_least_squares)

    def start(scene: Callable[[], Scene], texts: dict[str, str], intervals: bool) -> None:
        def show(words: tuple[str, str]) -> None:
            dialog.show_answer(words[0], words[1] if intervals else "Finding the intervals…")
            if not intervals:
                start(scene, texts, intervals=True)

        jobs.run("predict", "Predicting", lambda: _in_words(scene().fit, texts, intervals), show)

    def for_file(source: Path) -> None:
        name = f"{source.stem}-predicted"
        exporting.ask("CSV table (*.csv)", name, partial(_write, source), dialog)

    def follow() -> None:
        """A file that was still being read when the dialog opened brings other inputs."""
        assert scheduler.frame is not None
        if scheduler.frame.fit.sample.source_inputs.keys() != fit.sample.source_inputs.keys():
            dialog.reject()
            open_prediction(parent, scheduler, jobs, exporting, preferences)
        elif scheduler.frame.fit.sample.table is not fit.sample.table:
            answer()

    scheduler.arrived.connect(follow)
    dialog.finished.connect(lambda: scheduler.arrived.disconnect(follow))
    dialog.changed.connect(answer)
    dialog.from_file.clicked.connect(
        lambda: ask_to_open(dialog, preferences, "Rows to Predict", TABLES, for_file)
    )
    dialog.finished.connect(lambda: jobs.cancel("predict"))
    answer()
    dialog.open()


def solve_a_file(
    parent: QWidget, exporting: Exporting, preferences: Preferences, name: str
) -> None:
    def chosen(source: Path) -> None:
        write = partial(_write, source, solve_for=name)
        exporting.ask("CSV table (*.csv)", f"{source.stem}-read-back", write, parent)

    ask_to_open(parent, preferences, "Targets to Read Back", TABLES, chosen)


def _in_words(fit: FittedModel, texts: dict[str, str], intervals: bool) -> tuple[str, str]:
    try:
        table = typed_table(fit, texts)
        result = predict(fit, table, intervals)
    except RegvizError as error:
        return "", str(error)
    lines = []
    if result.intervals:
        for what, (low, high) in (
            ("confidence interval", result.intervals.confidence),
            ("prediction interval", result.intervals.prediction),
        ):
            if what.startswith("prediction") and fit.likelihood.no_prediction:
                continue
            ends = f"{format_number(low[0], 6)} to {format_number(high[0], 6)}"
            lines.append(f"95% {what}: {ends} ({result.intervals.method})")
    loss, value = fit.likelihood, format_number(result.values[0], 7)
    answer = f"{loss.response.label} = {value}"
    if loss.link and not fit.sample.data.exposure:
        answer = f"{loss.link.response} of {loss.event}: {value}"
    if result.extrapolated[0]:
        answer += " (extrapolated)"
    # A doubt about the noise is a doubt about the intervals.
    notes = [*table.notes, *result.notes, *(assumption_notes(fit) if result.intervals else ())]
    if fit.settings.data.test_last and result.extrapolated[0]:
        notes.append(
            "The last rows are held out. To fit them too for a final forecast, "
            "choose “nothing” for “hold out” under Data."
        )
    warnings = (f"⚠ {warning}" for warning in warnings_in(notes))
    paragraphs = ("\n".join(lines), *warnings, *cycle_notes(fit), " ".join(routine_in(notes)))
    return answer, "\n\n".join(filter(None, paragraphs))


def _write(
    source: Path,
    scene: Scene,
    path: Path,
    solve_for: str | None = None,
    options: ReadOptions = _DETECT,
) -> list[str] | Unanswered:
    from regviz.export.tables.predictions import save_file_predictions

    if path.exists() and path.samefile(source):
        raise RegvizError(
            f"That would overwrite {source.name}, the rows to predict. Choose another name."
        )
    try:
        notes = save_file_predictions(scene.fit, source, options, path, True, solve_for)
    except ReadingQuestion as question:
        if not question.choices:
            raise
        again = partial(_write, source, solve_for=solve_for)
        choices = {
            label: partial(again, options=options.changed(changes))
            for label, changes in question.choices
        }
        return Unanswered(str(question), choices)
    return [*warnings_in(notes), *routine_in(notes)]
