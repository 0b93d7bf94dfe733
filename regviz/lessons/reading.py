"""Lessons that are written in TOML, as docs/formats.md says, and the course that is shipped."""

import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from regviz.analysis.comparison import with_pin
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.package import RESOURCES
from regviz.data.generators import Generator
from regviz.data.reading.options import ReadOptions
from regviz.data.table import suggest
from regviz.figures.catalog import PLOTS
from regviz.figures.core.scene import Look
from regviz.figures.topics import MERGED, TOPICS
from regviz.lessons.claims import find_mistake
from regviz.lessons.controls import CONTROLS, FIELD_NAMED, from_toml
from regviz.lessons.glossary import Definition, Glossary, read_glossary
from regviz.lessons.markup import unwrapped
from regviz.model.settings import Provenance, Rule, Settings
from regviz.project.format import VERSION
from regviz.project.lesson import Lesson, Step, StepQuestion, StepView
from regviz.project.migration import (
    FORMAT_1_PLOTS,
    RENAMED_CONTROLS,
    format_1_start,
    migrate_changes,
    migrate_settings,
)
from regviz.project.trimming import WithoutStudies
from regviz.workflow.edits import edited
from regviz.workflow.examples import example
from regviz.workflow.first_model import first_model
from regviz.workflow.opening import read_source
from regviz.workflow.request import requested_parameters

TOML_SUFFIX = ".toml"

_LARGEST_FILE = 1_000_000
_WORDS = tuple[str, ...]
_LESSON = {"format": int, "title": str, "summary": str, "step": list}
_VIEW = {"page": str, "plots": _WORDS}
_STEP = _VIEW | {
    **dict.fromkeys(("text", "task", "result", "hint", "file", "example"), str),
    **dict.fromkeys(("claims", "hint_claims"), _WORDS),
    **{"set": dict, "try": dict, "question": dict, "pin": bool},
}
_QUESTION = {"text": str, "choices": _WORDS, "answer": float | str, "tolerance": float}
_QUESTION |= {"explanation": str}
_SET = CONTROLS | {"parameters": _WORDS, "pins": list}
_SET |= {knob: _SET[knob] | Rule for knob in ("lam", "size")}
# A rule or a request for degrees of freedom sets one of these.
_KNOBS = ("lam", "size", "degree", "count")


def read_lesson(path: Path) -> Lesson:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise RegvizError("it is too large to be a lesson")
        text = data.decode("utf-8-sig")
        return _Reader(path, text).lesson(tomllib.loads(text))
    except (OSError, ValueError, RecursionError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise RegvizError(f"Cannot open the lesson {path.name}: {cause.rstrip('.')}.") from None


class _Reader:
    def __init__(self, path: Path, text: str) -> None:
        self._path, self._lines = path, text.split("\n")
        self._starts = [
            i for i, line in enumerate(self._lines) if re.match(r"\s*\[\[\s*step\s*\]\]", line)
        ]
        self._from, self._workspace = 0, Workspace(WithoutStudies())
        self._format = 1

    @property
    def _fields(self) -> dict[str, str]:
        """Return the field for each name that this format writes in another way."""
        return RENAMED_CONTROLS if self._format == 1 else FIELD_NAMED

    def lesson(self, document: dict[str, Any]) -> Lesson:
        document = self._values(document, _LESSON)
        if not (document.get("title") and document.get("step")):
            self._fail("title", "a lesson needs a title and at least one [[step]]")
        self._format = document.get("format", 1)
        if not 1 <= self._format <= VERSION:
            self._fail("format", f"this regviz reads formats 1 to {VERSION}. Update it")
        steps: list[Step] = []
        for start, entry in zip(
            [*self._starts, *[0] * len(document["step"])], document["step"], strict=False
        ):
            self._from = start
            keys = _STEP | {"check": _WORDS} if self._format == 1 else _STEP
            steps.append(self._step(self._values(entry, keys), steps[-1].start if steps else None))
        return Lesson(document["title"], tuple(steps), unwrapped(document.get("summary", "")))

    def _step(self, entry: dict[str, Any], before: StepView | None) -> Step:
        if "text" not in entry:
            self._fail("", "this step has no text")
        if "example" in entry or "file" in entry:
            start = StepView(self._data(entry), topic=before.topic if before else "explore")
        elif before is None:
            self._fail("", "the first step must name an example or a file")
        else:
            start = replace(before, plots=())
        if entry.get("pin"):
            with self._blaming("pin"):
                pins = with_pin(start.settings)
            start = replace(start, settings=replace(start.settings, pins=pins))
        start = self._on_page(self._changed(start, entry.get("set", {}), "set"), entry)
        text, task, result = (unwrapped(entry.get(key, "")) for key in ("text", "task", "result"))
        step = Step(
            start,
            text,
            task,
            result,
            checks=entry.get("check", ()),
            claims=entry.get("claims", ()),
            hint=unwrapped(entry.get("hint", "")),
            hint_claims=entry.get("hint_claims", ()),
            question=self._question(entry["question"]) if "question" in entry else None,
        )
        if self._format > 1 and (mistake := find_mistake(step)):
            self._fail("", mistake)
        return self._with_goal(step, dict(entry["try"])) if "try" in entry else step

    def _question(self, written: dict[str, Any]) -> StepQuestion:
        entry = self._values(written, _QUESTION)
        text, explanation = (unwrapped(entry.get(key, "")) for key in ("text", "explanation"))
        answer = str(entry.get("answer", "")).removesuffix(".0")
        choices, tolerance = entry.get("choices", ()), entry.get("tolerance", 0.0)
        return StepQuestion(text, choices, answer, tolerance, explanation)

    def _with_goal(self, step: Step, asked: dict[str, Any]) -> Step:
        page = self._values({key: asked.pop(key) for key in _VIEW if key in asked}, _VIEW)
        goal = self._changed(step.start, asked, "try")
        controls = [self._fields.get(name, name) for name in asked]
        controls += _KNOBS if asked.keys() & {"rule", "df"} else ()
        if self._format > 1 and "degree" in asked:
            controls.append("spline_degree")
        if (
            self._format > 1
            and "seed" in asked
            and isinstance(goal.settings.data.source, Generator)
        ):
            # The reader draws a new sample, which leaves the folds as they are.
            controls[controls.index("split_seed")] = "seed"
        return replace(
            step, goal=self._on_page(goal, page) if page else goal, controls=tuple(controls)
        )

    def _data(self, entry: dict[str, Any]) -> Settings:
        with self._blaming("example" if "example" in entry else "file"):
            if "example" in entry:
                settings = example(entry["example"])
                return settings.changed(order=None) if self._format == 1 else settings
            options = ReadOptions(hidden_rows="keep")
            source = Provenance((self._path.parent / entry["file"]).absolute(), options)
            table, target = read_source(source), entry.get("set", {}).get("y")
            if self._format == 1:
                return replace(format_1_start(replace(table, doubts=())), provenance=source)
            if not isinstance(target, str):
                raise RegvizError("a step with a file must set its target, y")
            return replace(first_model(table, target), provenance=source)

    def _on_page(self, view: StepView, entry: dict[str, Any]) -> StepView:
        topic, plots = entry.get("page", view.topic), entry.get("plots", ())
        if topic not in TOPICS and topic not in MERGED:
            self._fail("page", f"page cannot be “{topic}”. {suggest(topic, list(TOPICS))}")
        for name in set(plots).difference(PLOTS):
            self._fail("plots", f"there is no figure “{name}”. {suggest(name, list(PLOTS))}")
        features = view.settings.features
        if self._format == 1 and topic == "explore" and not (features.model or features.parameters):
            plots = plots or FORMAT_1_PLOTS
        return replace(view, topic=topic, plots=plots)

    def _changed(self, view: StepView, written: dict[str, Any], key: str) -> StepView:
        hints = {name: hint for name, hint in _SET.items() if name not in self._fields.values()}
        hints |= {name: _SET[field] for name, field in self._fields.items()}
        changes = {self._fields.get(n, n): v for n, v in self._values(written, hints).items()}
        if not isinstance(view.settings.data.source, Generator):
            for name in changes.keys() & Generator.__dataclass_fields__.keys():
                self._fail(name, f"only generated data have “{name}”")
        looks: dict[str, Any] = {
            name: changes.pop(name) for name in list(changes) if name in Look.__dataclass_fields__
        }
        named, pinned = changes.pop("parameters", None), changes.pop("pins", None)
        with self._blaming(key):
            if self._format == 1:
                changes = migrate_changes(view.settings, changes)
            settings = edited(view.settings, changes, "plain" if self._format == 1 else "lesson")
            if named is not None:
                # As on the command line, but a parameter that is not named is not held either.
                features = replace(settings.features, parameters=())
                settings = settings.changed(parameters=requested_parameters(features, named, None))
            if self._format == 1:
                settings = migrate_settings(settings)
            view = replace(view, settings=settings, look=replace(view.look, **looks))
            self._check_rows(view)
            view = replace(view, settings=self._workspace.fit(settings, whole=False).settings)
        return view if pinned is None else self._with_pins(view, pinned)

    def _with_pins(self, view: StepView, pinned: list[dict[str, Any]]) -> StepView:
        """Each pin is the fit of the view with some changes."""
        pins: tuple[Settings, ...] = ()
        for written in pinned:
            other = self._changed(view, written, "pins").settings
            with self._blaming("pins"):
                pins = with_pin(replace(other, pins=pins))
        return replace(view, settings=replace(view.settings, pins=pins))

    def _check_rows(self, view: StepView) -> None:
        data = view.settings.data
        rows = [*data.excluded.rows, *view.look.selection.rows, *(row for row, _ in data.moved)]
        table = self._workspace.source_table(data.source)[0]
        for row in rows:
            if not 0 <= row < table.rows + len(data.added):
                raise RegvizError(f"there is no row {row}")
        for cells in (*data.added, *(cells for _, cells in data.moved)):
            for name in {name for name, _ in cells}.difference(table.names):
                raise RegvizError(f"there is no column “{name}”")

    def _values(self, table: dict[str, Any], hints: dict[str, Any]) -> dict[str, Any]:
        values = {}
        for key, written in table.items():
            if (hint := hints.get(key)) is None:
                self._fail(key, f"“{key}” means nothing here. {suggest(key, list(hints))}")
            if hint is dict and not isinstance(written, dict):
                self._fail(key, f"{key} must be a table, as {{ degree = 3 }}")
            if hint is list and not _are_tables(written):
                form = "lines [[step]]" if key == "step" else "a list, as [{ degree = 3 }]"
                self._fail(key, f"{key} must be written as {form}")
            with self._blaming(key):
                values[key] = written if hint in (dict, list) else from_toml(key, written, hint)
        return values

    @contextmanager
    def _blaming(self, key: str) -> Iterator[None]:
        try:
            yield
        except RegvizError as error:
            self._fail(key, str(error))

    def _fail(self, key: str, problem: str) -> NoReturn:
        end = next((start for start in self._starts if start > self._from), len(self._lines))
        pattern = re.compile(rf"(^|[{{,.])\s*{re.escape(key)}\s*=")
        lines = (i for i in range(self._from, end) if key and pattern.search(self._lines[i]))
        raise RegvizError(f"line {next(lines, self._from) + 1}: {problem}")


def _are_tables(written: Collection[Any]) -> bool:
    return isinstance(written, list) and all(isinstance(item, dict) for item in written)


@dataclass(frozen=True)
class CourseEntry:
    number: int
    title: str
    path: Path
    known: frozenset[Definition]
    """The terms that the lessons before it have defined."""

    @property
    def label(self) -> str:
        return f"{self.number}. {self.title}"


@dataclass(frozen=True)
class Course:
    entries: tuple[CourseEntry, ...]
    glossary: Glossary

    def after(self, entry: CourseEntry | None) -> CourseEntry | None:
        return next(iter(self.entries[entry.number :]), None) if entry else None


@cache
def read_course() -> Course:
    """Reads files, so it is for a worker. It fits nothing."""
    glossary, known, entries = read_glossary(), frozenset[Definition](), []
    for number, path in enumerate(sorted((RESOURCES / "lessons").glob("*.toml")), 1):
        document = tomllib.loads(path.read_text("utf-8"))
        entries.append(CourseEntry(number, document["title"], path, known))
        texts = [s.get(key, "") for s in document["step"] for key in ("text", "task", "result")]
        known = known.union(glossary.used_in(unwrapped("\n\n".join(texts))))
    return Course(tuple(entries), glossary)
