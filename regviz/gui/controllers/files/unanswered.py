"""An export that stopped at a question, before anything was written."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

from regviz.figures.core.scene import Scene

Attempt: TypeAlias = Callable[[Scene, Path], "list[str] | Unanswered | None"]
"""It writes a file and returns the notes, unless it has to ask first."""


class Unanswered(NamedTuple):
    """`choices` has, by the label of its button, the export to try with each answer."""

    question: str
    choices: Mapping[str, Attempt]
