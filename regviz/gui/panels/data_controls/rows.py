"""Which rows are used, in what order, with what weight, and which are held out."""

from typing import Any

from regviz.analysis.diagnostics.error_bars import is_named_like_sd
from regviz.base.words import counted
from regviz.data.table import Table
from regviz.features.formulas import numeric_names
from regviz.gui.engine.frames import Frame
from regviz.gui.panels.data_controls.column_choice import ColumnOrFormula
from regviz.gui.panels.data_controls.filter_editor import FilterEditor
from regviz.gui.widgets.basics import plain_label
from regviz.gui.widgets.choices import Check, Choice, Options
from regviz.gui.widgets.section import Section
from regviz.gui.widgets.slider import Scale, Slider
from regviz.model.settings import Data, Settings

# The two kinds of share that can be held out, by their fields.
_RANDOM, _LAST = ("test_fraction",), ("test_last",)
_SHARES = {_RANDOM: 0.25, _LAST: 0.2}


class RowControls:
    def __init__(self, section: Section) -> None:
        self._section, self._controls, add = section, section.controls, section.add
        self._numbers: Options = ()
        self._marks: Options = ()
        self._listed_for: object = None
        self.filter = add(
            "where",
            "",
            FilterEditor(),
            'Use only the rows that meet a condition, such as species == "Gentoo" and year > 2007. '
            "It takes == != &lt; &lt;= > >=, in (…), and, or, not.",
            folded=True,
        )
        add(
            "order",
            "order",
            Choice(),
            "The column that puts the rows in time. Each fold is then predicted from earlier rows "
            "only, as a forecast would be.",
            folded=True,
        )
        add(
            "split",
            "hold out",
            Choice(),
            "Rows kept from the fit to measure its test error. In a column, rows marked T, true, "
            "1 or train are trained on. The last rows can be held out once they have an order.",
            folded=True,
            bind=False,
        ).changed.connect(self._hold_out)
        for (field,) in _SHARES:
            slider = Slider("The test fraction", Scale(0.05, 0.9, 0.05))
            add(field, "fraction", slider, "The share of rows held out.", folded=True)
        tip = (
            "The known SD of each row’s target. The bars are drawn, the weights are 1/σ², and the "
            "standard errors come from σ and not from the scatter."
        )
        add("sigma", "error bars", Choice(), tip, folded=True, bind=False)
        self._error_bars = ColumnOrFormula(section, "sigma", "sqrt(count)", folded=True)
        tip = "A column that multiplies each row’s squared residual."
        add("weights", "weights", Choice(), tip, folded=True, bind=False)
        self._weights = ColumnOrFormula(section, "weights", "1 / sd^2", folded=True)
        add(
            "weights_are",
            "they are",
            Choice([("precisions", "precisions, 1/σ²"), ("counts", "counts of repeats")]),
            "Precisions say how exact each row is, and only their ratios matter. Counts say how "
            "many observations each row stands for, so they make standard errors smaller.",
            folded=True,
        ).setPlaceholderText("choose their kind…")
        add(
            "robust_errors",
            "",
            Check("Robust standard errors (HC3)"),
            "Standard errors and tests that allow for noise of uneven size. The fit is the same.",
            folded=True,
        )
        add(
            "keep_all",
            "",
            Check("Fit totals and codes too"),
            "Rows of totals, and codes for a missing value such as −999, are left out of the fit. "
            "The Table page marks them. Tick this if they are real data.",
        )
        add(
            "rows",
            "",
            plain_label(name="muted", wrap=True),
            "Rows with a missing value in a column that is used are left out.",
            bind=False,
        )

    def offer(self, table: Table | None) -> None:
        numeric, columns = numeric_names(table) if table else {}, table.columns if table else ()
        self._numbers, self._listed_for = [(None, "none"), *((x, x) for x in numeric)], None
        self._marks = [
            (c.name, f"by {c.name}") for c in columns if c.kind in ("number", "category")
        ]
        self._weights.offer(self._numbers, numeric)
        self._error_bars.offer(self._numbers, numeric)
        self.filter.offer(table)
        if any(map(is_named_like_sd, numeric)):
            self._section.reveal(["sigma"])

    def show(self, settings: Settings, fitted: Settings, frame: Frame | None) -> list[str]:
        controls, data = self._controls, settings.data
        if (data.order,) != self._listed_for:
            self._listed_for = (data.order,)
            self._list(data.order)
        self.filter.show_value(fitted.data.where)
        self.filter.offer_codes(frame.readouts.traits_of(data.source).codes if frame else ())
        share = _share(data)
        controls["split"].show_value(share or data.split)
        fields = ["order", *share, *(["weights_are"] if data.weights else [])]
        fields += ["robust_errors"] if settings.robust_errors or not data.sigma else []
        fields += ["keep_all"] if data.keep_all or (frame and frame.fit.sample.suspect) else []
        for field in fields:
            controls[field].show_value(settings.value(field))
        if data.weights and not data.weights_are and data == fitted.data:
            controls["weights_are"].show_value("precisions")
        controls["rows"].setText(_row_counts(frame) if frame else "")
        weights = self._weights.show(data.weights, fitted.data.weights)
        bars = self._error_bars.show(data.sigma, fitted.data.sigma)
        return [*fields, *bars, *weights, "where", "split", "rows"]

    def _list(self, order: str | None) -> None:
        self._controls["order"].set_options(
            list(dict([*self._numbers, (order, order or "none")]).items())
        )
        last = [(_LAST, "the last rows")] if order else []
        self._controls["split"].set_options(
            [(None, "nothing"), *last, (_RANDOM, "a random fraction"), *self._marks]
        )

    def _hold_out(self, value: Any) -> None:
        shares = {kind[0]: share * (kind == value) for kind, share in _SHARES.items()}
        self._section.edited.emit({"split": None if value in _SHARES else value, **shares})


def in_use(settings: Settings) -> list[str]:
    """The folded controls that must be in sight, because they change the answer."""
    names = ("where", "order", "sigma", "robust_errors")
    fields = [name for name in names if settings.value(name)]
    data = settings.data
    fields += ["weights", "weights_are"] if data.weights else []
    has_column = data.split and isinstance(data.source, Table)
    return [*fields, "split"] if has_column or _share(data) == _LAST else fields


def _share(data: Data) -> tuple[str, ...]:
    if data.split or not (data.test_last or data.test_fraction):
        return ()
    return _LAST if data.test_last else _RANDOM


def _row_counts(frame: Frame) -> str:
    sample = frame.fit.sample
    others = {
        "held out": sample.test_count,
        "filtered out": sample.filtered,
        "dropped (missing)": sample.dropped,
        "left out (totals or codes)": sample.suspect,
        "excluded": len(sample.data.excluded),
    }
    parts = [f"{count:,} {fate}" for fate, count in others.items() if count]
    return ", ".join([f"{counted(sample.train_count, 'row')} fitted", *parts])
