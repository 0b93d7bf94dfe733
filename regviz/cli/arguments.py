"""The commands and their flags."""

import argparse
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from regviz import __version__
from regviz.base.errors import RegvizError
from regviz.data.reading.options import DATE_ORDERS, PERCENTS, TIMES
from regviz.data.table import suggest
from regviz.workflow.options import NAMED_OPTIONS, TEXTS, OptionField

_COMMANDS = {
    "inspect": "show how a file was read",
    "fit": "fit a model and print it",
    "export": "draw figures to a .png, .svg, .pdf or .gif file, or write an .html page",
    "predict": "apply a project's model to the rows of another file",
}
_OVERLAYS = ("residuals", "squares", "terms", "confidence", "prediction", "bands")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = message.removeprefix("argument ")
        raise RegvizError(f"{message[0].upper()}{message[1:]}. See “{self.prog} --help”.")


def parse(words: Sequence[str]) -> argparse.Namespace:
    """`command` is None for the window."""
    command = words[0] if words and words[0] in _COMMANDS else None
    parser = _parser(command)
    # Only the intermixed form lets flags stand between two files.
    read = parser.parse_known_intermixed_args if command == "predict" else parser.parse_known_args
    arguments, unknown = read(_with_plain_ends(words[1:] if command else words))
    if unknown and unknown[0].startswith("--"):
        flags = [flag for action in parser._actions for flag in action.option_strings]
        raise RegvizError(f"There is no flag {unknown[0]}. {suggest(unknown[0], flags)}")
    if unknown:
        parser.error(f"“{unknown[0]}” was not expected; the commands are {', '.join(_COMMANDS)}")
    if command == "predict" and arguments.example and not arguments.rows:
        # The example stands for the project, so the one file named holds the rows.
        arguments.file, arguments.rows = None, arguments.file
    arguments.command = command
    return arguments


def _with_plain_ends(words: Sequence[str]) -> list[str]:
    """Put a space before a negative end of a range, since argparse takes −2e3 for a flag."""
    ends = {i + k for i, word in enumerate(words) if word.endswith("-range") for k in (1, 2)}
    return [f" {w}" if i in ends and re.match(r"-[\d.]", w) else w for i, w in enumerate(words)]


def _parser(command: str | None) -> argparse.ArgumentParser:
    commands = "\n".join(f"  regviz {name:<8} {purpose}" for name, purpose in _COMMANDS.items())
    operands = "PROJECT FILE --out PATH" if command == "predict" else "[FILE | --example NAME]"
    parser = _Parser(
        prog=f"regviz {command or ''}".strip(),
        usage=f"%(prog)s {operands} [flags]",
        description=_COMMANDS[command] if command else f"Open the window, or:\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    if command == "predict":
        add("file", nargs="?", type=Path, metavar="PROJECT", help="the model: a .regviz project")
        add("rows", nargs="?", type=Path, metavar="FILE", help="a table with the model's inputs")
        add("--out", type=Path, metavar="PATH", help="the CSV file to write")
        add("--solve-for", metavar="COL", help="FILE holds the target; find this input from it")
        add("--no-intervals", action="store_true", help="only predict, without the intervals")
        add("--bom", action="store_true", help="start the file with the mark that Excel needs")
    else:
        add("file", nargs="?", type=Path, metavar="FILE", help="a table or a .regviz project")
    add("--example", metavar="NAME", help="built-in data, such as sine or sparse-recovery")
    if command is None:
        add("--version", action="version", version=f"regviz {__version__}")
        add("--self-test", action="store_true", help="check that this installation works, and exit")
    else:
        add("--json", action="store_true", help="print JSON instead of a table for people")
    if command in ("fit", "export"):
        add("--data", type=Path, metavar="FILE", help="fit the project's model to this table")
    if command == "fit":
        add("--fitted", action="store_true", help="also print the fitted training values")
        add("--save", type=Path, metavar="P.regviz", help="save the data and model as a project")
    if command == "export":
        _export_flags(parser.add_argument_group("figures").add_argument)
        _style_flags(parser.add_argument_group("words and axes").add_argument)
        _animation_flags(parser.add_argument_group("animation").add_argument)
    if command != "inspect":
        _model_flags(parser.add_argument_group("model").add_argument)
    _reading_flags(parser.add_argument_group("reading the file").add_argument)
    return parser


def _export_flags(add: Any) -> None:
    add("--figure", **_several("NAME"), help="such as fit, path or error (those of Explore)")
    add("--out", type=Path, required=True, metavar="PATH", help="the suffix sets the format")
    add("--lesson", action="store_true", help="write FILE, a lesson, as one live page (.html)")
    add("--page", type=_page, metavar="WxH", help="such as 85x60mm or 7x5in; or a width alone")
    add("--dpi", type=int, metavar="N", help="dots per inch (200)")
    add("--font-size", type=float, metavar="PT", help="in points (9)")
    add("--columns", type=int, metavar="N", help="how many plots stand side by side")
    add("--show", choices=_OVERLAYS, help="what to draw with the fitted curve")
    add("--hide-truth", action="store_true", help="leave out the truth and the test error")
    add("--forecast-to", metavar="VALUE", help="draw one figure's curve past the data, to here")
    add("--read-back", metavar="VALUE", help="mark the input at which the fit has this value")
    add("--quantity", metavar="NAME", help="what group-estimates compares, such as Km (the first)")
    add("--label", metavar="COL", help="name rows in figures by this column (row numbers)")
    add("--greyscale", action="store_const", const=True, help="draw without colour")


def _style_flags(add: Any) -> None:
    add("--title", metavar="TEXT", help="of one figure; an empty one is left out")
    for side in "xy":
        add(f"--{side}-label", metavar="TEXT", help="of one figure")
        add(f"--{side}-range", nargs=2, metavar=("A", "B"), help="of one figure; auto keeps an end")
    for scale in ("log", "linear"):
        add(
            f"--{scale}", **_several("AXIS"), choices=("x", "y"), help="x, y or both, of one figure"
        )
    add("--caption", metavar="TEXT", help="below one figure")
    for part in ("caption", "legend", "grid"):
        add(f"--no-{part}", action="store_const", const=True, help=f"leave out the {part}")


def _animation_flags(add: Any) -> None:
    add(
        "--sweep",
        nargs="+",
        choices=("penalty", "basis", "loss", "power"),
        metavar="KNOB",
        help="what changes: penalty, basis, loss or power (the penalty, if there is one). "
        "With .html, one or two of these give a live page with sliders",
    )
    add("--sweep-range", nargs=2, type=float, metavar=("A", "B"), help="its first and last value")
    add("--pixels", type=int, metavar="N", help="the width (1100)")
    add("--seconds", type=float, metavar="S", help="the length (7)")


def _model_flags(add: Any) -> None:
    for name, row in NAMED_OPTIONS.items():
        default = f" ({row.default_text})" if row.default_text else ""
        add(
            row.flag,
            dest=name,
            help=(row.option.help + default).replace("%", "%%"),
            **_reading(row),
        )
    add("--no-keep-all", dest="keep_all", action="store_const", const=False, help="undo --keep-all")


def _reading(row: OptionField) -> dict[str, Any]:
    """Return the arguments that tell argparse how to read the flag."""
    metavar = row.option.metavar
    if row.kind is bool:
        # Not store_true: an absent flag must stay None, to leave a project's own choice alone.
        return {"action": "store_const", "const": not row.default}
    if metavar == "FORMULA":
        # One at a time, so that a file's name may follow.
        return {"action": "append", "metavar": metavar}
    if row.kind == TEXTS or row.option.joined_by:
        return _several(metavar or "TEXT")
    if row.kind is None:
        return {"choices": row.words}
    return {
        "type": partial(_number_or_word, row.kind) if row.words else row.kind,
        "metavar": metavar,
    }


def flag_table() -> str:
    """Return the model flags as a Markdown table, from which that of the docs is written."""
    lines = ["| flag | meaning | default |", "|---|---|---|"]
    for row in NAMED_OPTIONS.values():
        reading = _reading(row)
        value = reading.get("metavar") or ",".join(reading.get("choices", ()))
        usage = f"{row.flag} {value}..." if "nargs" in reading else f"{row.flag} {value}".strip()
        lines.append(f"| `{usage}` | {row.option.help} | {row.default_text} |")
    return "\n".join(lines)


def _reading_flags(add: Any) -> None:
    add("--delimiter", help="a character, or comma, semicolon, tab, pipe or whitespace")
    add("--decimal", help="point or comma")
    add("--encoding", help="such as utf-8, utf-16 or windows-1252")
    add("--header-row", type=int, metavar="N", help="the line with the names; 0 for none")
    add("--range", metavar="B5:M12", help="the cells that hold the table, with its header")
    add("--hidden-rows", choices=("keep", "skip"), help="for the rows that a workbook hides")
    add("--sheet", help="a workbook's sheet, by name or number")
    add("--missing", **_several("TEXT"), help="further markers of a missing cell")
    add("--kind", **_several("COL=KIND"), help="number, date, category or text")
    add("--date-order", choices=DATE_ORDERS, help="for dates like 01/02/24 and Jan 25")
    add("--first-year", type=int, metavar="YEAR", help="for dates with a two-digit year or none")
    add("--times", choices=TIMES, help="what 1:30 starts with; clock for a log past midnight")
    add("--percent", choices=PERCENTS, help="whether 0.15 beside percentages is 15%%")


def _several(metavar: str) -> dict[str, str]:
    return {"nargs": "+", "action": "extend", "metavar": metavar}


def _number_or_word(kind: type, text: str) -> Any:
    try:
        return kind(text)
    except ValueError:
        return text


def _page(text: str) -> tuple[float, float | None]:
    """Width and height in millimetres."""
    length = r"([0-9]+(?:\.[0-9]+)?)"
    if not (match := re.fullmatch(rf"{length}(?:[x×]{length})?(mm|in)", text.lower())):
        raise argparse.ArgumentTypeError(f"give a size such as 85x60mm or 7in, not “{text}”")
    width, height, unit = match.groups()
    scale = 25.4 if unit == "in" else 1.0
    return float(width) * scale, float(height) * scale if height else None
