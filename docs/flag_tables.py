"""Write the tables of flags in flags.md from the command line's own help.

    python docs/flag_tables.py

A line such as `<!-- flags: penalty -->` names a heading of `--help`. The table follows that line.
"""

import re
from argparse import Action
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from regviz.cli.arguments import COMMANDS, build_parser
from regviz.workflow.options import NAMED_OPTIONS

PAGE = Path(__file__).with_name("flags.md")
_TABLE = re.compile(r"(<!-- flags: (.+) -->\n)(?:\|.*\n)*")


@dataclass
class Flag:
    action: Action
    commands: list[str] = field(default_factory=list)


def flags_by_heading() -> dict[str, dict[str, Flag]]:
    """Return each flag once, by its name, under its heading in `--help`."""
    headings: dict[str, dict[str, Flag]] = defaultdict(dict)
    for command in (None, *COMMANDS):
        for group in build_parser(command)._action_groups:
            for action in group._group_actions:
                if action.option_strings:
                    flag = headings[group.title].setdefault(action.option_strings[-1], Flag(action))
                    flag.commands.append(command or "no command")
    return headings


def describe(name: str, flag: Flag) -> dict[str, str]:
    """Return the cells of a flag's row, by their columns."""
    action = flag.action
    metavar = " ".join(action.metavar) if isinstance(action.metavar, tuple) else action.metavar
    usage = f"{name} {metavar}{'...' if action.nargs == '+' else ''}" if metavar else name
    meaning, default = re.fullmatch(r"(.*?)(?: \(default: (.*)\))?", action.help % {}).groups("")
    meaning = re.sub(r"--[a-z-]+", r"`\g<0>`", meaning)
    if action.choices and not metavar:
        meaning = f"{', '.join(f'`{word}`' for word in action.choices)}: {meaning}"
    keyword = action.dest if action.const is None else f"{action.dest}={action.const}"
    return {
        "flag": f"`{usage}`",
        "for": ", ".join(flag.commands) if len(flag.commands) <= len(COMMANDS) else "all",
        "meaning": meaning,
        "default": default,
        "in Python": f"`{keyword}`" if action.dest in NAMED_OPTIONS else "",
    }


def write_table(flags: dict[str, Flag]) -> str:
    """Return a Markdown table, without the columns that are alike in every row."""
    rows = [describe(name, flag) for name, flag in flags.items()]
    columns = [column for column in rows[0] if len({row[column] for row in rows}) > 1]
    header, *body = (
        f"| {' | '.join(cells)} |\n"
        for cells in (columns, *([row[column] for column in columns] for row in rows))
    )
    return "".join([header, "|---" * len(columns) + "|\n", *body])


def with_new_tables(page: str) -> str:
    """Return the page with every table of flags written again."""
    headings = flags_by_heading()
    return _TABLE.sub(lambda match: match[1] + write_table(headings[match[2]]), page)


if __name__ == "__main__":
    PAGE.write_text(with_new_tables(PAGE.read_text("utf-8")), "utf-8", newline="\n")
