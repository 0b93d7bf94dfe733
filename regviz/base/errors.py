"""The exceptions that users are meant to read."""

from regviz.base.notes import Remedy


class RegvizError(ValueError):
    """Input that regviz refuses. The message names the cause and the way out, in plain words."""

    def __init__(self, message: str, remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy


class RegvizWarning(UserWarning):
    """The answer may mislead. The message says why, and what to do."""


class Question(RegvizError):
    """Two readings of the input give different numbers, and the input does not say which is meant.

    The message names the flag that answers it. The window shows the `choices` as buttons, so the
    label of each says what it would give.
    """

    def __init__(self, message: str, *choices: Remedy) -> None:
        super().__init__(message)
        self.choices = choices


class NotApplicable(RegvizError):
    """A view does not apply to this data or model. The message says what would make it."""
