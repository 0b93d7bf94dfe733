"""Add one field to the table of options, and print as JSON everywhere that it then shows.

It runs in a process of its own, because the table is read when regviz is imported.
"""

import importlib.util
import inspect
import json
import sys
from pathlib import Path

LAST_FIELD = "    withheld: RowSet = NO_ROWS\n"
TOY_FIELD = '    toy_level: Annotated[int, Option("rows", "how playful the fit is", "N")] = 1\n'


def import_settings_with_toy():
    spec = importlib.util.find_spec("regviz.model.settings")
    source = Path(spec.origin).read_text("utf-8")
    assert source.count(LAST_FIELD) == 1
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    exec(source.replace(LAST_FIELD, TOY_FIELD + LAST_FIELD), vars(module))


def observe():
    import regviz
    from regviz.cli.arguments import build_parser
    from regviz.cli.main import main
    from regviz.figures.parts.pins import names_apart
    from regviz.lessons.reading import read_lesson
    from regviz.project.format import load_project

    assert main(["fit", "--example", "sine", "--toy-level", "7", "--save", "toy.regviz"]) == 0
    assert main(["export", "toy.regviz", "--figure", "table", "--out", "toy.html"]) == 0
    step = '[[step]]\ntext = "a"\nexample = "sine"\nset = { toy_level = 5 }'
    Path("toy.toml").write_text(f'format = 2\ntitle = "t"\n{step}')
    saved, refusal = load_project(Path("toy.regviz")).settings, ""
    try:
        regviz.fit(example="sine", toy_level="high")
    except TypeError as error:
        refusal = str(error)
    return {
        "flags": " ".join(build_parser("fit").format_help().split()),
        "keywords": list(inspect.signature(regviz.fit).parameters),
        "api": regviz.fit(example="sine", toy_level=4)._fit.settings.data.toy_level,
        "refusal": refusal,
        "lesson": read_lesson(Path("toy.toml")).steps[0].start.settings.data.toy_level,
        "project": saved.data.toy_level,
        "report": Path("toy.html").read_text("utf-8"),
        "pin": names_apart([saved, saved.changed(toy_level=2)]),
    }


if __name__ == "__main__":
    import_settings_with_toy()
    print(json.dumps(observe()))
