"""A script saved to a file, with its rows beside it when they are too many to hold."""

from dataclasses import replace
from pathlib import Path

from regviz.base.files import replacing
from regviz.export.markup import one_line
from regviz.export.pictures.sheet import format_of
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.export.scripts.steps import needs_data_file, training_columns
from regviz.export.tables.columns import save_columns
from regviz.model.fits.fit import FittedModel


def save_script(fit: FittedModel, path: Path) -> list[str]:
    """Save a script in Python or R, as the suffix says, and return notes."""
    write = {"py": python_script, "r": r_script}[format_of(path.name, (".py", ".r"))]
    # The user agreed to replace the script only, so the rows take a name that is free.
    rows, number = path.with_name(f"{path.stem}-data.csv"), 1
    while rows.exists():
        number += 1
        rows = path.with_name(f"{path.stem}-data-{number}.csv")
    with replacing(path) as stream:
        stream.write(write(fit, rows.name).encode())
        if not needs_data_file(fit):
            return []
        # Levels are written as their numbers, so that no reader can take them another way.
        columns = [replace(column, kind="number") for column in training_columns(fit)]
        save_columns([one_line(column.name) for column in columns], columns, rows)
    return [f"The script reads its rows from {rows.name}, beside it. Run it in that folder."]
