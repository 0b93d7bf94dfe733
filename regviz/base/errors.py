"""The exceptions that users are meant to read."""

from regviz.base.notes import Remedy


class RegvizError(ValueError):
    """Input that regviz refuses. The message names the cause and the way out, in plain words."""

    def __init__(self, message: str, remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy


class NotApplicable(RegvizError):
    """A view does not apply to this data or model. The message says what would make it."""
