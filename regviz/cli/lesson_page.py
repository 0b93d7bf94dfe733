"""The export command for a whole lesson."""

from argparse import Namespace

from regviz.base.errors import RegvizError
from regviz.cli.arguments import parse
from regviz.lessons.handout import save_handout
from regviz.lessons.reading import TOML_SUFFIX, read_lesson
from regviz.project.format import is_project, load_project

_FLAGS = ("file", "out", "lesson", "json")


def names_lesson(arguments: Namespace) -> bool:
    """A TOML file can only be a lesson, so it needs no flag."""
    return bool(arguments.lesson or _is_toml(arguments))


def write_lesson_page(arguments: Namespace) -> list[str]:
    """Write the page, and return the notes."""
    file, plain = arguments.file, vars(parse(["export", "--out", "page.html"]))
    if not (file and (_is_toml(arguments) or is_project(file))):
        raise RegvizError("--lesson needs the file of a lesson, which ends with .regviz or .toml.")
    if arguments.out.suffix.lower() != ".html":
        raise RegvizError("A whole lesson is written as a web page. End --out with .html.")
    if any(value != plain[name] for name, value in vars(arguments).items() if name not in _FLAGS):
        raise RegvizError("A lesson sets its own data, models and plots. Give only --out.")
    lesson = read_lesson(file) if _is_toml(arguments) else load_project(file).lesson
    if lesson is None:
        raise RegvizError(f"{file.name} is a project, and not a lesson. Use --sweep for its page.")
    return save_handout(lesson, arguments.out)


def _is_toml(arguments: Namespace) -> bool:
    return arguments.file is not None and arguments.file.suffix.lower() == TOML_SUFFIX
