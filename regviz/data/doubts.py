"""Questions on how a file is to be read. The changes of each choice are to its `ReadOptions`."""

from dataclasses import dataclass

from regviz.base.errors import Question
from regviz.base.notes import Remedy


class ReadingQuestion(Question):
    """It is answered by reading the file again, and not by changing the model."""


@dataclass(frozen=True, eq=False)
class Doubt:
    """A question about some columns, which is asked only if a model uses one of them.

    Until then the table holds the likelier reading, and has the `warning` among its notes. A doubt
    `about_letters` changes no number, so it is asked only before a file is written.
    """

    question: str
    warning: str
    columns: tuple[str, ...]
    choices: tuple[Remedy, ...]
    about_letters: bool = False
