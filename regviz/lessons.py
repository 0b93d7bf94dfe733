"""Lessons: TOML files whose steps set up the real controls. The format is in docs/lessons.md."""

import re
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

from regviz.analysis.comparison import with_pin
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.resources import RESOURCES
from regviz.data.generators import Generator
from regviz.data.reading.options import ReadOptions
from regviz.data.table import suggest
from regviz.features.bases.catalog import BASES
from regviz.features.parameters.ready_made import MODELS
from regviz.figures.core.scene import Look
from regviz.figures.topics import TOPICS
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Provenance, Settings
from regviz.workflow.defaults import opening_settings
from regviz.workflow.edits import edited
from regviz.workflow.examples import EXAMPLES, example
from regviz.workflow.opening import read_source
from regviz.workflow.parameter_options import requested_parameters

_LARGEST_FILE = 1_000_000
# No model is larger, and stepping down from a far larger size would take too long.
_LARGEST_SIZE = 100_000
_GENERATOR = {"n": int, "noise": float, "seed": int, "p": int, "k": int, "correlation": float}
_CONTROLS: dict[str, Any] = _GENERATOR | {
    **dict.fromkeys(("inputs", "terms", "adjust", "parameters"), list),
    **dict.fromkeys(("degree", "count", "size", "spline_degree", "iteration"), int),
    **dict.fromkeys(("lam", "mix", "width", "period", "walk", "sigma", "step"), float),
    **dict.fromkeys(("standardize", "intercept", "refit", "editing", "original_units"), bool),
    **dict.fromkeys(("power", "test_last", "df", "read_back"), float),
    **dict.fromkeys(("target", "weights", "error_bars", "where", "by", "order"), str),
    "robust_errors": bool,
    "curves": ("same", "parallel", "separate"),
    "knots": ("even", "quantile", "data"),
    "weights_are": ("counts", "precisions"),
    "basis": tuple(BASES),
    "model": tuple(MODELS),
    "penalty": tuple(PENALTIES),
    "against": ("penalty", "basis"),
    "rule": ("min", "1se", "aic", "bic"),
    "overlay": ("none", "terms", "bands"),
    "method": ("gradient", "subgradient", "proximal", "coordinate"),
}
_STEP: dict[str, Any] = {
    **dict.fromkeys(("text", "file"), str),
    **dict.fromkeys(("set", "try"), dict),
    **dict.fromkeys(("plots", "check"), list),
    "pin": bool,
    "example": tuple(EXAMPLES),
    "page": tuple(TOPICS),
}
_KINDS = {
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    bool: "true or false",
    list: 'a list of text, as ["a", "b"]',
    dict: "a table, as { degree = 3 }",
}


@dataclass(frozen=True)
class Step:
    text: str
    settings: Settings
    look: Look
    topic: str
    plots: tuple[str, ...]
    then: tuple[Settings, Look] | None
    """Where the reader ends up by doing what the text asks."""
    checks: tuple[str, ...]


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]


def built_in() -> dict[str, Path]:
    """By title, in teaching order."""
    paths = sorted((RESOURCES / "lessons").glob("*.toml"))
    return {tomllib.loads(path.read_text("utf-8"))["title"]: path for path in paths}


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
        self._from, self._workspace = 0, Workspace()

    def lesson(self, document: dict[str, Any]) -> Lesson:
        self._check(document, {"title": str, "step": list})
        if not (document.get("title") and document.get("step")):
            self._fail("title", "a lesson needs a title and at least one [[step]]")
        steps: list[Step] = []
        for start, entry in zip(
            [*self._starts, *[0] * len(document["step"])], document["step"], strict=False
        ):
            self._from = start
            if not isinstance(entry, dict):
                self._fail("step", "each step starts with a line [[step]]")
            steps.append(self._step(entry, steps[-1] if steps else None))
        return Lesson(document["title"], tuple(steps))

    def _step(self, entry: dict[str, Any], before: Step | None) -> Step:
        self._check(entry, _STEP)
        if "text" not in entry:
            self._fail("", "this step has no text")
        if "example" in entry or "file" in entry:
            settings, look = self._data(entry), Look()
        elif before is None:
            self._fail("", "the first step must name an example or a file")
        else:
            settings, look = before.settings, before.look
        if entry.get("pin"):
            try:
                settings = replace(settings, pins=with_pin(settings))
            except RegvizError as error:
                self._fail("pin", str(error))
        topic = entry.get("page", before.topic if before else "explore")
        plots = tuple(entry.get("plots", ()))
        for name in set(plots).difference(TOPICS[topic].plots):
            self._fail(
                "plots", f"“{name}” is not on that page. {suggest(name, TOPICS[topic].plots)}"
            )
        settings, look = self._changed(settings, look, entry, "set")
        then = self._changed(settings, look, entry, "try") if "try" in entry else None
        return Step(
            entry["text"].strip(), settings, look, topic, plots, then, tuple(entry.get("check", ()))
        )

    def _data(self, entry: dict[str, Any]) -> Settings:
        if "example" in entry:
            return example(entry["example"])
        try:
            source = Provenance((self._path.parent / entry["file"]).absolute(), ReadOptions())
            return replace(opening_settings(read_source(source)), provenance=source)
        except RegvizError as error:
            self._fail("file", str(error))

    def _changed(
        self, settings: Settings, look: Look, entry: dict[str, Any], key: str
    ) -> tuple[Settings, Look]:
        given = entry.get(key, {})
        self._check(given, _CONTROLS)
        changes = {name: _as_setting(_CONTROLS[name], value) for name, value in given.items()}
        if not isinstance(settings.data.source, Generator):
            for name in changes.keys() & _GENERATOR.keys():
                self._fail(name, f"only generated data have “{name}”")
        looks: dict[str, Any] = {
            name: changes.pop(name) for name in list(changes) if name in Look.__dataclass_fields__
        }
        named = changes.pop("parameters", None)
        try:
            settings = edited(settings, changes)
            if named is not None:
                # As on the command line, but a parameter that is not named is not held either.
                features = replace(settings.features, parameters=())
                settings = settings.changed(parameters=requested_parameters(features, named, None))
            fit = self._workspace.fit(settings, whole=False)
        except RegvizError as error:
            self._fail(key, str(error))
        return fit.settings, replace(look, **looks)

    def _check(self, table: dict[str, Any], kinds: dict[str, Any]) -> None:
        for key, value in table.items():
            if (kind := kinds.get(key)) is None:
                self._fail(key, f"“{key}” means nothing here. {suggest(key, list(kinds))}")
            if isinstance(kind, tuple):
                if value not in kind:
                    self._fail(key, f"{key} cannot be “{value}”. {suggest(str(value), kind)}")
            elif type(value) not in ((int, float) if kind is float else (kind,)) or (
                kind is list and key != "step" and not all(isinstance(item, str) for item in value)
            ):
                self._fail(key, f"{key} must be {_KINDS[kind]}")
            elif kind is float and not (
                abs(value) < 1e100 and (value > 1e-100 or key not in ("sigma", "step"))
            ):
                self._fail(key, f"{key} cannot be {value}")
            elif kind is int and key not in ("n", "seed") and value > _LARGEST_SIZE:
                self._fail(key, f"{key} cannot be as large as {value}")

    def _fail(self, key: str, problem: str) -> NoReturn:
        end = next((start for start in self._starts if start > self._from), len(self._lines))
        pattern = re.compile(rf"(^|[{{,.])\s*{re.escape(key)}\s*=")
        lines = (i for i in range(self._from, end) if key and pattern.search(self._lines[i]))
        raise RegvizError(f"line {next(lines, self._from) + 1}: {problem}")


def _as_setting(kind: object, value: Any) -> Any:
    if kind is float:
        return float(value)
    return tuple(value) if kind is list else value
