"""Keeps the dialog of other tools' λ in step with the settings, both ways."""

from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from regviz.analysis.translation.tools import from_tool, translations
from regviz.gui.dialogs.translator_dialog import TranslatorDialog
from regviz.gui.state.jobs import LatestJobs, on_refusal
from regviz.gui.state.scheduler import FrameScheduler


class Translating(QObject):
    """It opens the dialog and is its child, so that it stops following the frames with it."""

    def __init__(self, parent: QWidget, scheduler: FrameScheduler, jobs: LatestJobs) -> None:
        super().__init__(dialog := TranslatorDialog(parent))
        self._dialog, self._document = dialog, scheduler.document
        self._scheduler, self._jobs = scheduler, jobs
        self._shown: object = None
        self._refuse = on_refusal(lambda error: dialog.problem.show_text(str(error)))
        dialog.entered.connect(self._adopt)
        dialog.finished.connect(lambda: jobs.cancel("translate"))
        scheduler.arrived.connect(self._refresh)
        self._refresh()
        dialog.open()

    def _refresh(self) -> None:
        if self._document.settings != self._shown:
            self._shown, scene = self._document.settings, self._scheduler.scene()
            show, refuse = self._dialog.show_translations, self._refuse
            self._jobs.run(
                "translate", "Translating", lambda: translations(scene().fit), show, refuse
            )

    def _adopt(self, tool: str, text: str) -> None:
        scene = self._scheduler.scene()

        def apply(changes: dict[str, Any]) -> None:
            self._shown = None
            self._document.edit(**changes)
            self._refresh()

        self._jobs.run(
            "translate",
            "Translating",
            lambda: from_tool(scene().fit, tool, text),
            apply,
            self._refuse,
        )
