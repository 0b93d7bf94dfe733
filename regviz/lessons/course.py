"""The lessons that ship with the program, in teaching order."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from regviz.base.package import RESOURCES
from regviz.lessons.glossary import Definition, Glossary, read_glossary
from regviz.lessons.markup import unwrapped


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


def read_course() -> Course:
    """Reads files, so it is for a worker. It fits nothing."""
    glossary, known, entries = read_glossary(), frozenset[Definition](), []
    for number, path in enumerate(sorted((RESOURCES / "lessons").glob("*.toml")), 1):
        document = tomllib.loads(path.read_text("utf-8"))
        entries.append(CourseEntry(number, document["title"], path, known))
        texts = [s.get(key, "") for s in document["step"] for key in ("text", "task", "result")]
        known = known.union(glossary.used_in(unwrapped("\n\n".join(texts))))
    return Course(tuple(entries), glossary)
