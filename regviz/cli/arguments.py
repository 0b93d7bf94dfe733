"""The commands and their flags."""

import argparse
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from regviz import __version__
from regviz.base.errors import RegvizError
from regviz.base.option import SECTIONS
from regviz.data.reading.options import DATE_ORDERS, PERCENTS, TIMES
from regviz.data.table import suggest
from regviz.workflow.options import NAMED_OPTIONS, TEXTS, OptionField

COMMANDS = {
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
    command = words[0] if words and words[0] in COMMANDS else None
    parser = build_parser(command)
    # Only the intermixed form lets flags stand between two files.
    read = parser.parse_known_intermixed_args if command == "predict" else parser.parse_known_args
    arguments, unknown = read(_with_plain_ends(words[1:] if command else words))
    if unknown and unknown[0].startswith("--"):
        flags = [flag for action in parser._actions for flag in action.option_strings]
        raise RegvizError(f"There is no flag {unknown[0]}. {suggest(unknown[0], flags)}")
    if unknown:
        parser.error(f"“{unknown[0]}” was not expected; the commands are {', '.join(COMMANDS)}")
    if command == "predict" and arguments.example and not arguments.rows:
        # The example stands for the project, so the one file named holds the rows.
        arguments.file, arguments.rows = None, arguments.file
    arguments.command = command
    return arguments


def _with_plain_ends(words: Sequence[str]) -> list[str]:
    """Put a space before a negative end of a range, since argparse takes −2e3 for a flag."""
    ends = {i + k for i, word in enumerate(words) if word.endswith("-range") for k in (1, 2)}
    return [f" {w}" if i in ends and re.match(r"-[\d.]", w) else w for i, w in enumerate(words)]


def build_parser(command: str | None) -> argparse.ArgumentParser:
    """Return the parser of a command, or of the window. docs/flag_tables.py copies its help."""
    commands = "\n".join(f"  regviz {name:<8} {purpose}" for name, purpose in COMMANDS.items())
    operands = "PROJECT FILE --out PATH" if command == "predict" else "[FILE | --example NAME]"
    parser = _Parser(
        prog=f"regviz {command or ''}".strip(),
        usage=f"%(prog)s {operands} [flags]",
        description=COMMANDS[command] if command else f"Open the window, or:\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    if command == "predict":
        add("file", nargs="?", type=Path, metavar="PROJECT", help="the model: a .regviz project")
        add("rows", nargs="?", type=Path, metavar="FILE", help="a table with the model's inputs")
        add("--out", type=Path, metavar="PATH", help="the CSV file to write")
        add("--solve-for", metavar="COL", help="FILE holds the target; find this input from it")
        add("--no-intervals", action="store_true", help="leave out the intervals")
        add(
            "--bom",
            action="store_true",
            help="add the byte-order mark that Excel needs for accents",
        )
    else:
        add("file", nargs="?", type=Path, metavar="FILE", help="a table or a .regviz project")
    add("--example", metavar="NAME", help="built-in data in place of a file, such as `sine`")
    if command is None:
        add("--version", action="version", version=f"regviz {__version__}")
        add("--self-test", action="store_true", help="check that this installation works, and exit")
    else:
        add("--json", action="store_true", help="print one object of JSON, at full precision")
    if command in ("fit", "export"):
        add("--data", type=Path, metavar="FILE", help="fit the project's model to this table")
    if command == "fit":
        add("--fitted", action="store_true", help="also print the training rows' fitted values")
        add("--save", type=Path, metavar="P.regviz", help="save the data and model as a project")
    if command == "export":
        _export_flags(parser.add_argument_group("figures").add_argument)
        _style_flags(parser.add_argument_group("words and axes of one figure").add_argument)
        _animation_flags(parser.add_argument_group("animations and live pages").add_argument)
    if command != "inspect":
        _model_flags(parser)
    _reading_flags(parser.add_argument_group("reading the file").add_argument)
    return parser


def _export_flags(add: Any) -> None:
    add(
        "--out",
        type=Path,
        required=True,
        metavar="PATH",
        help="the file to write: `.png`, `.svg`, `.pdf`, `.gif` or `.html`",
    )
    add(
        "--figure",
        **_several("NAME"),
        help="the plots, such as `fit` (default: a project's own, or those of the Explore page)",
    )
    add(
        "--page",
        type=_page,
        metavar="WxH",
        help="such as `85x60mm` or `7x5in`, or a width alone (default: 135 mm for each column)",
    )
    add("--dpi", type=int, metavar="N", help="dots per inch (default: 200)")
    add("--font-size", type=float, metavar="PT", help="in points (default: 9)")
    add("--columns", type=int, metavar="N", help="plots side by side (default: a square grid)")
    add("--greyscale", action="store_const", const=True, help="draw without colour")
    for part in ("legend", "grid"):
        add(f"--no-{part}", action="store_const", const=True, help=f"leave out the {part}")
    add("--show", choices=_OVERLAYS, help="what to draw with the curve; `bands` is both bands")
    add("--hide-truth", action="store_true", help="leave out the truth, test rows and test error")
    add(
        "--forecast-to",
        metavar="VALUE",
        help="draw `fit` or `profile` past the data, to a number, a year or a date",
    )
    add("--read-back", metavar="VALUE", help="mark on `fit` the input that gives this target")
    add(
        "--quantity",
        metavar="NAME",
        help='what `group-estimates` compares, such as `Km` or `"slope on Time"` '
        "(default: the first)",
    )
    add(
        "--label",
        metavar="COL",
        help="name the marked points of residual plots by this column; or `none` "
        "(default: row numbers)",
    )


def _style_flags(add: Any) -> None:
    add("--title", metavar="TEXT", help="the title; an empty one is left out")
    for side in "xy":
        add(f"--{side}-label", metavar="TEXT", help=f"the label of the {side} axis")
        add(
            f"--{side}-range",
            nargs=2,
            metavar=("A", "B"),
            help="its ends: numbers, dates or `auto`",
        )
    for scale in ("log", "linear"):
        add(
            f"--{scale}",
            **_several("AXIS"),
            choices=("x", "y"),
            help=f"give `x`, `y` or both a {scale} scale; the fit does not change",
        )
    add("--caption", metavar="TEXT", help="the words below the figure")
    add(
        "--no-caption",
        action="store_const",
        const=True,
        help="leave out the caption, except remarks that prevent a wrong reading",
    )


def _animation_flags(add: Any) -> None:
    add(
        "--sweep",
        nargs="+",
        choices=("penalty", "basis", "loss", "power"),
        metavar="KNOB",
        help="what changes: `basis`, `penalty`, `loss` or `power`; a live page takes one or two "
        "(default: for a GIF, the penalty if there is one)",
    )
    add(
        "--sweep-range",
        nargs=2,
        type=float,
        metavar=("A", "B"),
        help="the ends of the first knob (default: where the fit changes)",
    )
    add("--pixels", type=int, metavar="N", help="the width of a GIF (default: 1100)")
    add("--seconds", type=float, metavar="S", help="the length of a GIF (default: 7)")
    add(
        "--lesson",
        action="store_true",
        help="write FILE, a lesson, as one live page; it takes no model or figure flags",
    )


def _model_flags(parser: argparse.ArgumentParser) -> None:
    adders = {key: parser.add_argument_group(title).add_argument for key, title in SECTIONS.items()}
    for name, row in NAMED_OPTIONS.items():
        default = f" (default: {row.default_text})" if row.default_text else ""
        add = adders[row.option.section]
        add(
            row.flag,
            dest=name,
            help=(row.option.help + default).replace("%", "%%"),
            **_reading(row),
        )
        if name == "keep_all":
            undo = "undo a project's --keep-all"
            add("--no-keep-all", dest=name, action="store_const", const=False, help=undo)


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


def _reading_flags(add: Any) -> None:
    add(
        "--delimiter",
        metavar="CHAR",
        help="one character, or `comma`, `semicolon`, `tab`, `pipe` or `whitespace`",
    )
    add(
        "--decimal",
        metavar="MARK",
        help="`point` or `comma`; cells with the other mark then count as words",
    )
    add("--encoding", metavar="NAME", help="any that Python knows, such as `cp1251` or `shift-jis`")
    add("--header-row", type=int, metavar="N", help="the line where the header starts; 0 for none")
    add("--range", metavar="B5:M12", help="the cells of the table with its header; not for Parquet")
    add(
        "--hidden-rows",
        choices=("keep", "skip"),
        help="for the rows that a workbook hides or filters out",
    )
    add("--sheet", metavar="NAME", help="a workbook's sheet, by name or by number from 1")
    add(
        "--missing",
        **_several("TEXT"),
        help="further markers of a missing cell, in any column; "
        "`na` matches `NA`, and `-999` matches `-999.0`",
    )
    add("--kind", **_several("COL=KIND"), help="`number`, `date`, `category` or `text`")
    add(
        "--date-order",
        choices=DATE_ORDERS,
        help="the first three are for `01/02/24`, and the last two for `Jan 25`",
    )
    add(
        "--first-year",
        type=int,
        metavar="YEAR",
        help="the earliest year, for dates with a two-digit year or none",
    )
    add(
        "--times",
        choices=TIMES,
        help="what `1:30` starts with; `clock` adds 24 hours at each midnight",
    )
    add("--percent", choices=PERCENTS, help="whether 0.15 beside percentages is 15%% or 0.15%%")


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
