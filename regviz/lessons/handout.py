"""A whole lesson as one live page. Without scripts, and in print, it is a handout."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.files import write_text
from regviz.base.notes import about
from regviz.base.package import RESOURCES
from regviz.base.tasks import checkpoint, share
from regviz.base.words import format_number
from regviz.export.live.cards import Markup
from regviz.export.live.page import LivePage, joined
from regviz.export.markup import html_text
from regviz.figures.core.scene import Scene
from regviz.figures.core.typesetting import typeset
from regviz.lessons.glossary import Definition, read_glossary
from regviz.lessons.markup import paragraphs
from regviz.lessons.task_controls import Position, TaskControls, plan_controls
from regviz.lessons.verdict import judge, unjudged
from regviz.project.lesson import Lesson, Step, StepQuestion


def save_handout(lesson: Lesson, path: Path) -> list[str]:
    """Write the page, and return the notes."""
    page, words, count = LivePage(), _Words(), len(lesson.steps)
    sections, notes, workspace = [], [], Workspace()
    for number, step in enumerate(lesson.steps, 1):
        with share((number - 1) / count, 1 / count):
            checkpoint(0)
            try:
                controls = plan_controls(step, workspace)
                body, said = _write_step(step, controls, page, words, count - number)
            except RegvizError as error:
                raise RegvizError(f"Step {number} cannot be exported. {error}") from error
        sections.append(f'<section class="step"><h2>Step {number} of {count}</h2>{body}</section>')
        notes += about(f"Step {number}", said)
    labels = [str(number) for number in range(1, count + 1)]
    if summary := joined(words.write(lesson.summary)):
        sections.append(f'<section class="step summary"><h2>Summary</h2>{summary}</section>')
        labels.append("End")
    body = (
        f"<header><h1>{html_text(lesson.title)}</h1><nav aria-label='Steps'>"
        f"{_button('back', 'Back')}<div>{''.join(_button('place', text) for text in labels)}</div>"
        f"{_button('next primary', 'Next')}</nav></header>"
        "<noscript><p>The sliders and the questions need a browser with scripts turned on.</p>"
        f"</noscript><main>{''.join(sections)}{words.write_glossary()}</main>"
    )
    style, script = (
        (RESOURCES / "live" / name).read_text("utf-8") for name in ("lesson.css", "lesson.js")
    )
    write_text(path, page.document(lesson.title, body, style, script))
    return notes


class _Words:
    """Turns a lesson's markup into HTML, and remembers the glossary terms that it has met."""

    def __init__(self) -> None:
        self._glossary, self._met = read_glossary(), set[Definition]()

    def write(self, text: str, with_terms: bool = True) -> Markup:
        """Each formula is a piece of its own, so that frames with other numbers share it."""
        pieces, seen = [], set[Definition]()
        for part in paragraphs(text):
            pieces.append(f'<p class="{part.kind}">')
            for run in part.runs:
                checkpoint()
                if run.formula:
                    pieces.append(typeset(run.text, part.kind == "formula").html())
                    continue
                html = "".join(self._mark(run.text, seen)) if with_terms else html_text(run.text)
                pieces.append(f"<b>{html}</b>" if run.bold else html)
            pieces.append("</p>")
        self._met |= seen
        return tuple(pieces)

    def write_glossary(self) -> str:
        entries = "".join(
            f"<p><b>{html_text(entry.term)}</b>: {html_text(entry.meaning)}</p>"
            for entry in self._glossary.definitions
            if entry in self._met
        )
        return entries and f'<section class="glossary"><h2>Glossary</h2>{entries}</section>'

    def _mark(self, text: str, seen: set[Definition]) -> Iterator[str]:
        at = 0
        for start, end, entry in self._glossary.find(text):
            if entry not in seen:
                seen.add(entry)
                yield html_text(text[at:start])
                yield f'<span class="term" tabindex="0" data-meaning="{html_text(entry.meaning)}">'
                yield f"{html_text(text[start:end])}</span>"
                at = end
        yield html_text(text[at:])


def _write_step(
    step: Step, controls: TaskControls, page: LivePage, words: _Words, steps_after: int
) -> tuple[str, list[str]]:
    """Return the HTML of a step, and the notes."""

    def write_verdict(position: Position, scene: Scene | None) -> Markup:
        verdict = judge(step, scene, position.topic, position.plots) if scene else unjudged(step)
        return (
            words.write(verdict.text),
            ('<div class="task">', words.write(verdict.task), "</div>") if verdict.task else "",
            f'<div class="verdict" data-state="{verdict.state}">',
            words.write(verdict.message),
            "</div>",
        )

    views = [
        page.add_view(
            position.scene,
            position.plots,
            position.sliders,
            partial(write_verdict, position),
            steps_after + (1 if position.sliders or index else len(controls.positions)),
        )
        for index, position in enumerate(controls.positions)
    ]
    first = controls.positions[0]
    question = judge(step, first.scene, first.topic, first.plots).question
    actions = ""
    if step.goal:
        # The task was written for the window, and may name a control that the page lacks.
        means = "the switch" if controls.switch else "the slider" if first.sliders else "Show me"
        if controls.switch and any(s.start != s.goal for s in controls.positions[-1].sliders):
            means += ", and then the slider"
        actions = f"<span>On this page, use {means}.</span>"
        actions += _button("show", "Show me") + _button("again", "Start again")
    switch = ""
    if controls.switch:
        label, *sides = map(html_text, controls.switch)
        buttons = "".join(f"<button>{side}</button>" for side in sides)
        switch = f'<div class="switch" role="group" aria-label="{label}">{label} {buttons}</div>'
    is_best = "rule" in step.controls or ("power" in step.controls and "“Best”" in step.task)
    best = _button("best", "Best") if is_best else ""
    html = (
        f'<div class="side{" asks" if question else ""}">{"".join(view.words for view in views)}'
        f"{_write_question(question, words) if question else ''}"
        f'<div class="actions">{best}{actions}</div>'
        '<div class="feedback" role="status"></div></div>'
        f'<div class="stage">{switch}{"".join(view.html for view in views)}</div>'
    )
    return html, list(dict.fromkeys(note for view in views for note in view.notes))


def _write_question(question: StepQuestion, words: _Words) -> str:
    """The answer is in a template, which no browser shows, prints or searches."""
    choices = [joined(words.write(choice, with_terms=False)) for choice in question.choices]
    entry = "".join(f'<button class="choice">{choice}</button>' for choice in choices) or (
        '<div class="entry"><input aria-label="Your prediction" placeholder="A number" '
        f'autocomplete="off">{_button("predict primary", "Predict")}</div>'
    )
    answer = float(question.answer)
    said = choices[int(answer) - 1] if 1 <= answer <= len(choices) else format_number(answer)
    return (
        f'<div class="question" data-answer="{answer}" data-tolerance="{question.tolerance}">'
        f"<h3>Predict {_button('skip', 'Skip')}</h3>{joined(words.write(question.text))}{entry}"
        '<p class="given" role="status"></p><template><div class="outcome"><b></b>'
        f'<div class="answer">The answer: {said}</div>'
        f"{joined(words.write(question.explanation))}</div></template></div>"
    )


def _button(kind: str, label: str) -> str:
    return f'<button class="{kind}">{label}</button>'
