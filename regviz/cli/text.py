"""Records laid out for people."""

import math
import re
from typing import Any

from regviz.analysis.assumptions.collinearity import shown_inflation
from regviz.analysis.estimates.coefficients import is_sparse
from regviz.analysis.estimates.inference import TAIL_NAMES
from regviz.analysis.estimates.ratios import ratio_columns, ratio_meaning
from regviz.analysis.parameters.estimates import reported
from regviz.base.words import counted, listed
from regviz.export.tables.coefficients import Listing, sparse_sections
from regviz.export.tables.groups import group_sections
from regviz.figures.diagnose.significance import kind_of_tests, named_tests
from regviz.figures.parts.summary import caption, objective
from regviz.figures.parts.trace import units_of
from regviz.model.fits.fit import FittedModel

_MOST_ROWS = 20


def table(name: str, record: dict[str, Any]) -> str:
    rows = [
        [
            column["name"] + (f" ({column['unit']})" if "unit" in column else ""),
            column["kind"],
            f"{column['valid']:,}",
            f"{column['missing']:,}",
            column.get("first") or _number(column.get("min")),
            column.get("last") or _number(column.get("max")),
        ]
        for column in record["columns"]
    ]
    head = f"{name}: {counted(record['rows'], 'row')}, {counted(len(rows), 'column')}"
    grid = _grid([["column", "kind", "valid", "missing", "min", "max"], *rows], left=2)
    guess = ""
    if suggested := record["suggested"]:
        guess = (
            f"A first guess: predict “{suggested['y']}” from {listed(suggested['x']) or 'nothing'}."
        )
    return _paragraphs(printable(head), _warnings(record), grid, printable(guess), _notes(record))


def fit(fit: FittedModel, record: dict[str, Any]) -> str:
    loss = fit.likelihood.loss
    explained = "R²" if record["rss"] is not None else f"share of the {loss.total} explained"
    figures = {
        f"cross-validated {loss.mean}": record["cv_loss"],
        f"test {loss.mean}": record["test_loss"],
        objective(fit): record["objective"],
        loss.total: record["deviance"],
        "δ": record["threshold"],
        "τ": record["quantile"],
        "dispersion φ": record["dispersion"],
        "χ²": record["chi_squared"],
        "degrees of freedom of χ²": record["chi_squared_df"],
        "chance of a larger χ²": record["chi_squared_p"],
        explained: record["r_squared"],
        "adjusted R²": record["adjusted_r_squared"],
        "residual SD": record["residual_sd"],
        "Durbin–Watson": record["durbin_watson"],
        "AIC": record["aic"],
        "BIC": record["bic"],
        "degrees of freedom": record["df"],
        "non-zero terms": record["nonzero"],
        "rank": record["rank"],
    }
    summary = [[name, _number(value)] for name, value in figures.items() if value is not None]
    passed = "local optimum" if fit.fitted_parameters else "passed"
    summary.append(
        ["optimality check of the solver", passed if record["optimal"] else "NOT PASSED"]
    )
    fitted = "\n".join(["fitted", *map(_number, record["fitted"])]) if "fitted" in record else ""
    coefficients = map(_section, sparse_sections(fit)) if is_sparse(fit) else [_terms(fit, record)]
    groups = map(_section, group_sections(fit))
    scale = fit.likelihood.link and f"Coefficients are in the {fit.likelihood.scale.coefficients}."
    meaning = printable(f"{scale} {ratio_meaning(fit)}".rstrip()) if scale else ""
    grids = _estimates(fit), *coefficients, meaning, *groups, _grid(summary), _tests(fit), fitted
    grids += (_overturning_rows(fit, record["overturn"]),) if record["overturn"] else ()
    return _paragraphs(printable(caption(fit)), _warnings(record), *grids, _notes(record))


def _terms(fit: FittedModel, record: dict[str, Any]) -> str:
    columns = [
        ["term", "(intercept)", *record["terms"]],
        [
            "coefficient in original units",
            *map(_number, [record["intercept"], *record["coefficients"]]),
        ],
    ]
    if record["std_errors"] is not None:
        errors = [record["intercept_std_error"], *record["std_errors"]]
        columns.append([f"{fit.errors_label} std. error".lstrip(), *map(_number, errors)])
    for title, ratios in ratio_columns(fit).items():
        columns.append([title, *("" if math.isnan(ratio) else f"{ratio:.6g}" for ratio in ratios)])
    if (vif := shown_inflation(fit)) is not None:
        columns.append(["VIF", "", *(f"{factor:.4g}" for factor in vif)])
    if not fit.is_unpenalized:
        if record["terms"] != record["scaled_terms"]:
            columns.append(["penalised term", "", *record["scaled_terms"]])
        columns.append(
            [units_of(fit, original=False), "", *map(_number, record["scaled_coefficients"])]
        )
    rows = [list(row) for row in zip(*columns, strict=True)]
    if not fit.has_intercept:
        del rows[1]
    return _grid(rows)


def _section(section: Listing) -> str:
    rows = [[c if isinstance(c, str) else _number(c) for c in row] for row in section.rows]
    return "\n".join(
        filter(None, [printable(section.heading), _grid(rows), printable(section.remark)])
    )


def _estimates(fit: FittedModel) -> str:
    head = ["quantity", "estimate", "std. error", *TAIL_NAMES]
    rows = [[quantity.label, *map(_number, quantity[1:5])] for quantity in reported(fit)]
    return _grid([head, *rows]) if rows else ""


def _tests(fit: FittedModel) -> str:
    tests = named_tests(fit)
    rows = [[name, _number(test.statistic), test.degrees, f"{test.p:.4g}"] for name, test in tests]
    title = f"{kind_of_tests(fit)} test of".lstrip()
    return _grid([[title, tests[0][1].name, "df", "p"], *rows]) if rows else ""


def _overturning_rows(fit: FittedModel, changes: dict[str, list[int] | None]) -> str:
    lines = [printable(f"Rows that carry the coefficient of “{fit.settings.overturn}”, in order")]
    for change in ("significance", "sign"):
        rows = changes[change]
        words = "none were found" if rows is None else ", ".join(map(str, rows[:_MOST_ROWS]))
        words += f", … ({len(rows):,} rows)" if rows and len(rows) > _MOST_ROWS else ""
        lines.append(f"  its {change}: {'it has none to lose' if rows == [] else words}")
    return "\n".join(lines)


def written(record: dict[str, Any]) -> str:
    return _paragraphs(f"Wrote {record['written']}", _warnings(record), _notes(record))


def printable(text: str) -> str:
    """A file's own words must not reach the terminal as control codes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.10g}"


def _grid(rows: list[list[str]], left: int = 1) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            printable(cell).ljust(width) if i < left else printable(cell).rjust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )


def _warnings(record: dict[str, Any]) -> str:
    return "\n".join(f"Warning: {printable(note)}" for note in record["warnings"])


def _notes(record: dict[str, Any]) -> str:
    routine = (note for note in record["notes"] if note not in record["warnings"])
    return "\n".join(f"Note: {printable(note)}" for note in routine)


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)
