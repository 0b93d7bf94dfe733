"""Writing a lesson in the window, from the views on the screen."""

from dataclasses import replace
from functools import partial
from typing import Any

from regviz.gui.controllers.files.projects import Projects
from regviz.gui.controllers.teaching import Teaching
from regviz.gui.panels.lesson_editor import LessonEditor
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.work import LessonDraft
from regviz.gui.widgets.notices import Notices
from regviz.lessons.claims import find_mistake
from regviz.lessons.markup import formula_faults
from regviz.project.format import as_project
from regviz.project.lesson import Lesson, Step, StepView
from regviz.project.trimming import describe_contents

_NEW_TITLE = "My lesson"


class Authoring:
    """The lesson in the editor is `works.draft`. The editor is hidden while a lesson is read."""

    def __init__(
        self,
        editor: LessonEditor,
        teaching: Teaching,
        projects: Projects,
        notices: Notices,
        jobs: LatestJobs,
    ) -> None:
        self._editor, self._teaching, self._notices = editor, teaching, notices
        self._works, self._jobs = projects.works, jobs
        self._described: list[StepView] = []
        editor.add.clicked.connect(lambda: self.add_step())
        editor.up.clicked.connect(lambda: self._move(-1))
        editor.down.clicked.connect(lambda: self._move(1))
        editor.delete.clicked.connect(lambda: self._delete())
        editor.set_start.clicked.connect(lambda: self._set_start())
        editor.set_goal.clicked.connect(self._set_goal)
        editor.preview.clicked.connect(lambda: teaching.begin(self._draft.lesson))
        editor.save.clicked.connect(lambda: projects.save())
        editor.dismiss.clicked.connect(lambda: self._close())
        editor.typed.connect(self._type)
        editor.steps.currentRowChanged.connect(self._choose)
        editor.steps.itemActivated.connect(lambda _: self._choose(editor.row))
        teaching.changed.connect(self._show_editor)
        self._works.changed.connect(self._show_editor)
        projects.draft_chosen.connect(self.edit)

    @property
    def open_lesson(self) -> Lesson | None:
        """The lesson that is being read, or else the one in the editor."""
        draft = self._works.draft
        return self._teaching.lesson or (draft.lesson if draft else None)

    def add_step(self) -> None:
        """After the chosen step. With no lesson in the editor, it starts one."""
        teaching = self._teaching
        step = Step(teaching.view())
        if teaching.lesson:
            teaching.leave()
            teaching.show(step.start)
        if self._works.draft is None:
            self._works.set_draft(LessonDraft(as_project(Lesson(_NEW_TITLE, (step,))), None))
            self._editor.show_lesson(self._draft.lesson, 0)
            self._proofread()
        else:
            self._insert(self._editor.row + 1, step)
        self._editor.step.show_page("Text")
        self._editor.fields["text"].setFocus()

    def edit_this_lesson(self) -> None:
        if (progress := self._teaching.progress) is None:
            return
        draft, lesson = self._works.draft, progress.lesson
        if draft is None or draft.lesson is not lesson:
            draft = LessonDraft(as_project(lesson), None, self._teaching.home, saved_lesson=lesson)
        self.edit(draft, progress.index)

    def edit(self, draft: LessonDraft, row: int = 0) -> None:
        self._teaching.leave()
        if draft is not self._works.draft:
            self._close()
            self._works.set_draft(draft)
        self._choose(row)

    @property
    def _draft(self) -> LessonDraft:
        assert self._works.draft is not None
        return self._works.draft

    @property
    def _steps(self) -> list[Step]:
        return list(self._draft.lesson.steps)

    def _change(self, row: int, **changes: Any) -> None:
        self._draft.project = as_project(replace(self._draft.lesson, **changes))
        self._editor.show_lesson(self._draft.lesson, row)
        self._proofread()
        self._works.update()

    def _change_step(self, **changes: Any) -> None:
        steps, row = self._steps, self._editor.row
        steps[row] = replace(steps[row], **changes)
        self._change(row, steps=tuple(steps))

    def _insert(self, row: int, step: Step) -> None:
        steps = self._steps
        steps.insert(row := min(row, len(steps)), step)
        self._change(row, steps=tuple(steps))

    def _choose(self, row: int) -> None:
        self._editor.show_lesson(self._draft.lesson, row)
        self._proofread()
        if row < len(steps := self._steps):
            self._teaching.show(steps[row].start)

    def _type(self, name: str, value: object) -> None:
        if name in ("title", "summary"):
            self._change(self._editor.row, **{name: value})
        elif name == "hint":
            # The claims of the old hint have no field, and the new hint may not make them.
            self._change_step(hint=value, hint_claims=())
        else:
            self._change_step(**{name: value})

    def _proofread(self) -> None:
        find = partial(_first_mistake, self._draft.lesson, self._editor.row)
        self._jobs.run("proofread", "", find, self._editor.mistake.show_text)

    def _move(self, by: int) -> None:
        steps, row = self._steps, self._editor.row
        steps.insert(row + by, steps.pop(row))
        self._change(row + by, steps=tuple(steps))

    def _delete(self) -> None:
        steps, row = self._steps, self._editor.row
        undo = partial(self._undelete, row, steps.pop(row))
        self._change(min(row, len(steps) - 1), steps=tuple(steps))
        self._choose(self._editor.row)
        self._notices.tell("deleted", f"Step {row + 1} was deleted.", {"Undo": undo})

    def _undelete(self, row: int, step: Step) -> None:
        self._notices.withdraw("deleted")
        self._teaching.leave()
        self._insert(row, step)
        self._choose(self._editor.row)

    def _set_start(self) -> None:
        self._change_step(start=self._teaching.view(), controls=(), checks=())
        self._notices.mention(f"Step {self._editor.row + 1} now starts from this view.")

    def _set_goal(self, wanted: bool) -> None:
        view = self._teaching.view()
        if wanted and view == self._steps[self._editor.row].start:
            self._notices.mention(
                "This is the view that the step starts from. First do the task yourself."
            )
            wanted = False
        self._change_step(goal=view if wanted else None, controls=(), checks=())

    def _close(self) -> None:
        draft = self._works.draft
        self._works.set_draft(None)
        self._notices.withdraw("deleted")
        if draft and draft.unsaved:
            self._notices.mention(
                f"Your work on {draft.name} is not saved. Menu ▸ Unsaved Work brings it back."
            )

    def _show_editor(self) -> None:
        draft = self._works.draft
        self._editor.setVisible(draft is not None and self._teaching.lesson is None)
        self._editor.show_saved(not (draft and draft.unsaved))
        views = draft.lesson.views if draft else []
        if views != self._described:
            self._described = views
            self._editor.contents.show_text("")
            if draft:
                describe = partial(describe_contents, draft.lesson)
                self._jobs.run("lesson contents", "", describe, self._editor.contents.show_text)


def _first_mistake(lesson: Lesson, row: int) -> str:
    """Return what is wrong in the words of a step or the summary. This is for a worker."""
    if row == len(lesson.steps):
        return next(iter(formula_faults(lesson.summary)), "")
    step = lesson.steps[row]
    texts = [step.text, step.task, step.result, step.hint]
    if question := step.question:
        texts += [question.text, *question.choices, question.explanation]
    faults = (fault for text in texts for fault in formula_faults(text))
    return find_mistake(step) or next(faults, "")
