"""One HTML file that holds a whole analysis, and asks nothing of any other file."""

import base64
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from regviz.analysis.assumptions.serial import durbin_watson
from regviz.analysis.estimates import f_tests
from regviz.analysis.estimates.inference import why_not_classical
from regviz.analysis.notes import all_notes, fit_notes
from regviz.analysis.selection.current_error import cross_validated, optimism
from regviz.base.files import write_text
from regviz.base.notes import WarningNote, routine_in, warnings_in
from regviz.base.package import __version__
from regviz.base.tasks import checkpoint
from regviz.base.words import counted, format_number
from regviz.data.dates import date_text
from regviz.data.generators import Generator
from regviz.data.reading.notes import quote
from regviz.data.summary import summarize as summarize_column
from regviz.export.equations.equation import equation
from regviz.export.markup import html_text
from regviz.export.pictures.rendering import render
from regviz.export.pictures.sheet import Sheet, page_figure
from regviz.export.tables.cells import Cell
from regviz.export.tables.coefficients import Listing, coefficient_sections, legend, rounded
from regviz.export.tables.groups import group_sections, inflation_sections
from regviz.export.tables.numbers import figure_rows
from regviz.figures.catalog import PLOTS, describe
from regviz.figures.core.description import Figure
from regviz.figures.core.scene import Scene
from regviz.figures.diagnose.significance import f_test_table, named_tests
from regviz.figures.parts.summary import basis_name, caption, model_name, summarize
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.catalog import KNOBS
from regviz.model.rows.sample import TEST
from regviz.workflow.in_use import curved_inputs, unread_by_basis, unread_by_penalty
from regviz.workflow.options import OPTIONS, OptionField

# The type is large, because a phone shows a picture at two thirds of its size.
_SHEET = Sheet(width_mm=135, dpi=160, font_size=11)
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2128; background: #fff;
       max-width: 68em; margin: 2em auto; padding: 0 1.5em; overflow-wrap: break-word }
h1 { font-size: 1.7em; margin-bottom: 0 }
h2 { font-size: 1.2em; margin: 1.8em 0 .5em; border-bottom: 1px solid #d0d7de }
h3 { font-size: 1em; margin: 1em 0 .3em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2em 1.4em .2em 0; text-align: left; vertical-align: top }
thead th { border-bottom: 1px solid #8c959f }
tbody th { font-weight: normal; color: #57606a }
.number { text-align: right; white-space: nowrap }
.remark { color: #57606a; font-size: .92em }
.warnings { background: #fdf0cf; color: #5c3d00; border-left: 4px solid #d99100;
            padding: .6em 1em .6em 2em }
.scrolls, pre { overflow-x: auto }
pre { background: #f6f8fa; padding: .8em 1em; font-size: .88em }
img { width: 33em; max-width: 100%; vertical-align: top; break-inside: avoid }
@media (max-width: 36em) {
  body { margin: 1em auto; padding: 0 .6em }
  th, td { padding-right: .7em }
  /* A shadow at the right edge shows that a table has more columns. */
  .scrolls { font-size: .87em;
             background: linear-gradient(#fff, #fff) right / 1em 100% no-repeat local,
                         linear-gradient(to left, #0003, #0000) right / 1em 100% no-repeat }
}
"""
_QUOTED = re.compile("“[^”]*”")
_ON_READING = WarningNote(
    "Reading the file gave a warning that quotes its cells, so it is not repeated here."
)


def save_report(
    scene: Scene,
    figure_names: Sequence[str],
    path: Path,
    notes: Sequence[str] = (),
    own_scenes: Mapping[str, Scene] | None = None,
    validated: FittedModel | None = None,
) -> list[str]:
    """Write the report, and return notes on figures that are not as asked.

    `notes` join those of the data and the fit. A figure that is named in `own_scenes` is drawn
    from that one. `validated` is the same fit with folds, for one that has none.
    """
    fit = scene.fit
    figure_names = [name for name in figure_names if name != "estimates" or not fit.parameters]
    coefficients = "\n".join(map(_section, coefficient_sections(fit)))
    figures, problems = [], []
    for index, name in enumerate(figure_names):
        checkpoint(index / len(figure_names))
        source = (own_scenes or {}).get(name, scene)
        html, said = _figure(page_figure(name, source))
        figures.append(html)
        problems += said
    problems = list(dict.fromkeys(problems))
    on_folds = shared_notes(validated) if validated else []
    known = list(dict.fromkeys([*on_folds, *shared_notes(fit, notes), *problems]))
    cv = cross_validated(validated or fit, scene.workspace.studies)
    summary = summarize(validated or fit, cv)
    results = [(reading.name, reading.value) for reading in summary.readings]
    results.insert(summary.errors, ("objective", summary.objective))
    results = [("errors are of", fit.likelihood.name) if r[0] == "of" else r for r in results]
    results += _statistics(fit)
    if (caveat := cv and optimism(fit)) in known:
        known.remove(caveat)
    sections = {
        "Warnings": _list(warnings_in(known), "warnings"),
        "Result": _pairs([*results, ("solver", summary.verdict)])
        + _remark(f"{summary.explanation} {caveat or ''}"),
        "Parameters": _table(describe("estimates", scene)) if fit.parameters else "",
        "Notes": _list(routine_in(known), "notes"),
        "Figures": "\n".join(filter(None, figures)),
        "Coefficients": coefficients + _remark(f"{legend(fit)} {why_not_classical(fit) or ''}"),
        "Groups and levels": "\n".join(map(_section, group_sections(fit))),
        "Variance inflation": "\n".join(map(_section, inflation_sections(fit))),
        f"{fit.distribution.joint_test} tests": _table(f_test_table(fit))
        if named_tests(fit)
        else "",
        "Equation": f"<pre>{html_text(equation(fit, 'text'))}</pre>",
        "Settings": _pairs(_settings(fit)),
        "Data": f"<p>{html_text(_rows(fit))}</p>\n{_grid(list(_columns(fit)))}",
    }
    title = html_text(f"{fit.likelihood.name} in {fit.sample.table.name}")
    page = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>",
        _remark(caption(fit)),
        *(f"<h2>{heading}</h2>\n{body}" for heading, body in sections.items() if body),
        _remark(f"Made with regviz {__version__}."),
        "</body>\n</html>\n",
    ]
    write_text(path, "\n".join(page))
    return problems


def _figure(figure: Figure) -> tuple[str, list[str]]:
    if figure.message:
        return "", [f"“{figure.title}” is left out. {figure.message}"]
    notes = [f"“{figure.title}” was still being computed."] if figure.awaiting else []
    if figure.table:
        return f"<h3>{html_text(figure.title)}</h3>\n{_table(figure)}", notes
    picture, said = render([figure], "svg", _SHEET)
    # As an image, a picture shares no names or styles with the page or the other pictures.
    source = f"data:image/svg+xml;base64,{base64.b64encode(picture).decode()}"
    words = html_text(f"{figure.title}: {figure.y.label} against {figure.x.label}")
    return f'<img alt="{words}" src="{source}">', [*notes, *said]


def _section(section: Listing) -> str:
    heading = f"<h3>{html_text(section.heading)}</h3>\n" if section.heading else ""
    return heading + _grid(section.rows) + _remark(section.remark)


def _table(figure: Figure) -> str:
    return _grid(list(figure_rows(figure))) + _remark(figure.remark) + _remark(figure.explanation)


def _statistics(fit: FittedModel) -> list[tuple[str, str]]:
    chi = fit.goodness_of_fit()
    statistics = {
        "chance of a larger χ²": chi.p if chi else None,
        "residual SD": None if fit.is_exact else f_tests.residual_sd(fit),
        "adjusted R²": f_tests.adjusted_r_squared(fit),
        "Durbin–Watson": durbin_watson(fit),
    }
    return [
        (name, format_number(value, 4)) for name, value in statistics.items() if value is not None
    ]


def _settings(fit: FittedModel) -> Iterator[tuple[str, str]]:
    """Yield a row for each option that has an effect on this fit."""
    settings, features = fit.settings, fit.features
    if isinstance(source := settings.data.source, Generator):
        drawn = {name: getattr(source, name) for name in (*source.controls, "seed")}
        if source.fitted_curve and not source.truth:
            drawn["truth"] = f"a fit to {source.fitted_curve.source}"
        yield "generator", ", ".join([source.name, *(f"{n} {v}" for n, v in drawn.items())])
    curve = features if features.inputs else replace(features, basis="linear")
    unread, worded = unread_by_basis(curve) | unread_by_penalty(settings.penalization), _worded(fit)
    for field, row in OPTIONS.items():
        if field not in unread and (not row.option.needs or settings.value(row.option.needs)):
            yield row.label, worded.get(field, _setting(settings.value(field), row))
    if "spline_degree" not in unread:
        yield "spline degree", str(features.spline_degree)
    yield "parameters", "; ".join(f"{p.name} = {p.value!r} ({p.role})" for p in features.parameters)
    yield "standard errors", fit.errors_label


def _worded(fit: FittedModel) -> dict[str, str]:
    """Return the words for the options of which the fit knows more than the settings do."""
    data, features, knob = fit.settings.data, fit.features, fit.likelihood.knob
    curve = [x for x in fit.settings.features.inputs if x not in (*features.adjust, data.by)]
    worded = {
        "power": fit.likelihood.scale.setting,
        "weights_are": data.weights_are or "precisions",
        "inputs": ", ".join(curve if features.model else features.inputs),
        "adjust": ", ".join(features.adjust),
        "basis": basis_name(fit),
        "terms": "; ".join(features.terms),
        "intercept": "yes" if fit.has_intercept else "no",
        "penalty": model_name(fit),
        "lam": f"{fit.lam!r}, in {fit.likelihood.loss.total} + λ·pen(β)",
    }
    worded |= {name: "" for name in KNOBS if name != knob}
    if features.degree < 2 or curved_inputs(fit.settings) < 2:
        worded["interactions"] = ""
    if data.cv and data.order:
        worded["cv"] = f"{data.cv}, forward"
    if data.folds:
        worded["cv"] = ""
    if data.split:
        worded["test_fraction"] = worded["test_last"] = ""
    if fit.penalty.knob != "lam" or "standardize" in fit.penalty.setup.overrules:
        worded["standardize"] = ""
    return worded


def _setting(value: object, row: OptionField) -> str:
    """Return the value in words, or nothing for an option that is off, as it is by default."""
    if not value and value == row.default and row.hint is not int:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, tuple) else str(value)


def _rows(fit: FittedModel) -> str:
    sample = fit.sample
    table, idle = sample.table, sample.table.rows - sample.train_count - sample.test_count
    filtered = f" ({sample.filtered:,} by the filter)" if sample.data.where else ""
    columns = counted(len(table.columns) - len(sample.derived) - bool(sample.crossed), "column")
    return (
        f"{table.name} has {counted(table.rows, 'row')} and {columns}. "
        f"Rows trained on: {sample.train_count:,}; "
        f"tested on: {sample.test_count:,}; left out: {idle:,}{filtered}. "
        "The columns in use, over the training and test rows:"
    )


def _columns(fit: FittedModel) -> Iterator[Sequence[Cell]]:
    yield "column", "kind", "min", "max", "mean", "SD"
    sample, data = fit.sample, fit.settings.data
    names = data.target, *sample.columns, data.by, data.order, data.weighted_by, data.sized_by
    in_use = sample.roles >= TEST
    for name in filter(None, dict.fromkeys(names)):
        checkpoint()
        column = sample.table[name]
        summary = summarize_column(replace(column, values=column.values[in_use]))
        numbers: list[Cell] = [summary.min, summary.max, summary.mean, summary.sd]
        if column.kind == "date":
            numbers = [date_text(n) if isinstance(n, float) else None for n in numbers]
        kind = (
            f"{column.kind}, {counted(summary.levels, 'level')}" if summary.levels else column.kind
        )
        yield column.label, kind, *numbers


def _list(notes: Sequence[str], kind: str) -> str:
    items = "".join(f"<li>{html_text(note)}</li>\n" for note in notes)
    return items and f'<ul class="{kind}">\n{items}</ul>'


def _pairs(pairs: Iterable[tuple[str, str]]) -> str:
    rows = (f"<tr><th>{html_text(k)}</th><td>{html_text(v)}</td></tr>\n" for k, v in pairs if v)
    return f"<table><tbody>\n{''.join(rows)}</tbody></table>"


def _grid(rows: Sequence[Sequence[Cell]]) -> str:
    numeric = [any(isinstance(c, float | int) for c in cells) for cells in zip(*rows, strict=True)]

    def line(row: Sequence[Cell], tag: str) -> str:
        opening = {True: f'<{tag} class="number">', False: f"<{tag}>"}
        cells = (f"{opening[n]}{_cell(cell)}</{tag}>" for cell, n in zip(row, numeric, strict=True))
        return f"<tr>{''.join(cells)}</tr>\n"

    head, body = line(rows[0], "th"), "".join(line(row, "td") for row in rows[1:])
    return f'<div class="scrolls"><table><thead>{head}</thead><tbody>\n{body}</tbody></table></div>'


def _cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return html_text(cell)
    return f"{cell:,}" if isinstance(cell, int) else rounded(cell).replace("-", "−")


def _remark(text: str) -> str:
    return f'\n<p class="remark">{html_text(text.strip())}</p>' if text.strip() else ""


def shared_notes(fit: FittedModel, others: Iterable[str] = ()) -> list[str]:
    """Return the notes of a fit and the `others`, so that none tells of unused columns or rows."""
    sample, on_fit = fit.sample, fit_notes(fit)
    # The fit has its own note on the suspect rows that it left out.
    known = {*on_fit, *(suspicion.note for suspicion in sample.table.suspicions)}
    rest = [note for note in (*others, *all_notes(fit)) if note not in known]
    unused = set(sample.table.names).difference(sample.read)
    on_fit = [WarningNote(n.shared) if isinstance(n, WarningNote) else n for n in on_fit]
    return [*_quoting_only(rest, [*sample.read, *PLOTS]), *_without_names(on_fit, unused)]


def _without_names(notes: Iterable[str], unused: Collection[str]) -> Iterator[str]:
    """Leave out the routine notes that name an `unused` column, and reword such warnings."""
    for note in notes:
        text = _QUOTED.sub(lambda q: "another column" if q[0][1:-1] in unused else q[0], note)
        if text == note:
            yield note
        elif isinstance(note, WarningNote):
            yield WarningNote(text[0].upper() + text[1:])


def _quoting_only(notes: Iterable[str], names: Iterable[str]) -> Iterator[str]:
    """Keep the notes that quote only these names. Brackets after a name hold cells of any row."""
    allowed = {form for name in names for form in (quote(name), f"“{name}”")}
    for note in notes:
        if allowed.issuperset(_QUOTED.findall(note)) and "” (" not in note:
            yield note
        elif isinstance(note, WarningNote):
            yield _ON_READING
