"""The exceptions that users are meant to read."""


class RegvizError(ValueError):
    """Input that regviz refuses. The message names the cause and the way out, in plain words."""


class NotApplicable(RegvizError):
    """A view does not apply to this data or model. The message says what would make it."""
