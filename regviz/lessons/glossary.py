"""The one glossary, and finding its terms in a text."""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from regviz.base.package import RESOURCES
from regviz.lessons.markup import paragraphs, plain
from regviz.project.lesson import Lesson, Step


@dataclass(frozen=True)
class Definition:
    term: str
    meaning: str
    also: tuple[str, ...] = ()
    """Other spellings. A plural in s needs none."""


class Glossary:
    def __init__(self, definitions: Iterable[Definition] = ()) -> None:
        self.definitions = sorted(definitions, key=lambda one: one.term.casefold())
        self._by_spelling = {
            form: one
            for one in self.definitions
            for spelling in (one.term, *one.also)
            for stem in (spelling, spelling[0].upper() + spelling[1:])
            for form in (stem, f"{stem}s")
        }
        longest_first = sorted(self._by_spelling, key=len, reverse=True)
        forms = "|".join(map(re.escape, longest_first)) or "(?!)"
        self._pattern = re.compile(rf"(?<![\w-])(?:{forms})(?![\w-])")

    def find(self, text: str) -> Iterator[tuple[int, int, Definition]]:
        """The start and the end of the first use of each term in a plain text."""
        seen = set()
        for match in self._pattern.finditer(text):
            if (definition := self._by_spelling[match[0]]) not in seen:
                seen.add(definition)
                yield match.start(), match.end(), definition

    def used_in(self, marked_up: str) -> list[Definition]:
        return [definition for _, _, definition in self.find(plain(marked_up))]

    def to_define(self, lesson: Lesson, known: Collection[Definition]) -> list[list[Definition]]:
        """For each step and then the summary, the terms that it is the first to use.

        A term in bold is left out, because there the text itself defines it.
        """
        seen, by_text = set(known), []
        texts = [_all_text(step) for step in lesson.steps]
        for text in (*texts, lesson.summary):
            bold = [run.text for part in paragraphs(text) for run in part.runs if run.bold]
            seen.update(self.used_in("\n".join(bold)))
            by_text.append([one for one in self.used_in(text) if one not in seen])
            seen.update(by_text[-1])
        return by_text


def _all_text(step: Step) -> str:
    question = step.question
    asked = (question.text, *question.choices, question.explanation) if question else ()
    return "\n".join((step.text, step.task, step.result, step.hint, *asked))


def read_glossary() -> Glossary:
    """Reads a file, so it is for a worker."""
    entries = tomllib.loads((RESOURCES / "glossary.toml").read_text("utf-8"))
    return Glossary(_definition(term, entry) for term, entry in entries.items())


def _definition(term: str, entry: str | Sequence[str]) -> Definition:
    meaning, *also = [entry] if isinstance(entry, str) else entry
    return Definition(term, meaning, tuple(also))
