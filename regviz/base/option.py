"""What the table of options says of each option."""

from dataclasses import dataclass

SECTIONS = {
    "inputs": "target and inputs",
    "terms": "basis and curves",
    "groups": "groups and subjects",
    "loss": "loss",
    "penalty": "penalty",
    "rows": "rows",
    "weights": "weights and standard errors",
    "validation": "test rows and folds",
}
"""The headings under which `--help` and the docs list the options, by their keys."""


@dataclass(frozen=True)
class Option:
    """Annotate a field of the settings with this, to make it an option that users can give.

    The field gives the name, the type and the default. The flag, the API's keyword, the control of
    a lesson, the row of the report and the words for a pin are all made from the two.
    """

    section: str
    """A key of `SECTIONS`."""
    help: str
    metavar: str | None = None
    name: str = ""
    """Its name for users, if that is not the field's."""
    flag: str = ""
    """The flag without its dashes, if that is not the name."""
    default: str = ""
    """The default in words, if the field's own value does not tell it."""
    label: str = ""
    """The heading of its row in a report, if that is not the name."""
    pin: str | None = ""
    """Words for a fit that it sets apart, with {} for the value. None leaves it out of names."""
    usual_pin: str = ""
    """The words for a fit that has the default, beside one that does not."""
    keywords: tuple[str, ...] = ()
    """Words that may be given in place of a value, and that a rule turns into one."""
    implies: tuple[str, str] | None = None
    """A field and the value that it gets when this option is given, if it has its default."""
    joined_by: str = ""
    """If several texts may be given, this stands between them in the one text that is stored."""
    needs: str = ""
    """The field without which this one means nothing."""
