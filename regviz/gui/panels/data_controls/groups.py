"""The column that puts the rows in groups, how their curves differ, and the test of that."""

from regviz.analysis.diagnostics.f_tests import simpler_curves
from regviz.base.limits import MAX_GROUPS
from regviz.base.words import format_number
from regviz.data.table import Table
from regviz.gui.engine.frames import Frame
from regviz.gui.widgets.basics import plain_label
from regviz.gui.widgets.choices import Choice, Segments
from regviz.gui.widgets.section import Section
from regviz.model.covariance import FTest
from regviz.model.settings import Settings
from regviz.workflow.column_traits import ColumnTraits

_CURVES = {
    "same": "One curve for all the groups. They only colour the points.",
    "parallel": "One shape, which each group moves up or down.",
    "separate": "Each group has a curve of its own.",
}
_CLEAR, _SIGNIFICANT = 0.01, 0.05


class GroupControls:
    def __init__(self, section: Section) -> None:
        add = section.add
        self._listed_for: object = None
        self._by = add("by", "groups", Choice(), "A column that puts the rows in groups.")
        self._curves = add(
            "curves",
            "",
            Segments([(name, name.capitalize()) for name in _CURVES]),
            "How the curve differs between the groups.",
        )
        for name, button in self._curves.buttons.items():
            button.setToolTip(f"<p>{_CURVES[name]}</p>")
        self._test = add(
            "group_test",
            "",
            plain_label(name="muted", wrap=True),
            "The F test of this choice against the one on its left. It calls a difference clear "
            "if p is below 0.01, and says “seems” up to 0.05. A larger p does not show that the "
            "groups are alike.",
            bind=False,
        )

    def show(self, settings: Settings, frame: Frame | None, traits: ColumnTraits) -> list[str]:
        data = settings.data
        if (listed_for := (data.source, data.target, data.by, traits)) != self._listed_for:
            self._listed_for = listed_for
            columns = data.source.columns if isinstance(data.source, Table) else ()
            names = [
                c.name
                for c in columns
                if c.name in traits.few_valued
                or (c.kind == "category" and 1 < len(c.levels) <= MAX_GROUPS)
            ]
            names += [c.name for c in columns if c.name in traits.repeated]
            offered = dict.fromkeys(filter(None, [*names, data.by]))
            self._by.set_options([(None, "none"), *((x, x) for x in offered if x != data.target)])
        self._by.show_value(data.by)
        if not data.by:
            return ["by"] if self._by.count() > 1 else []
        self._curves.show_value(settings.features.curves)
        # Every text takes two lines or fewer, so a slider below stays still while it is dragged.
        self._test.setMinimumHeight(2 * self._test.fontMetrics().lineSpacing())
        self._test.setText(_verdict(frame) if frame else "")
        return ["by", "curves", *(["group_test"] if self._test.text() else [])]


def _verdict(frame: Frame) -> str:
    test, curves = frame.readouts.group_test, frame.fit.features.curves
    if test is None:
        return frame.readouts.untested
    simpler = simpler_curves(frame.fit).capitalize()
    verb = (
        "is clearly" if test.p < _CLEAR else "seems" if test.p < _SIGNIFICANT else "is not clearly"
    )
    return f"{curves.capitalize()} {verb} better than {simpler}: {_in_symbols(test)}"


def _in_symbols(test: FTest) -> str:
    p = "p < 0.0001" if test.p < 1e-4 else f"p = {format_number(test.p, 2)}"
    parts = f"{test.name}({test.degrees}) = {format_number(test.statistic)},", p
    return " ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in parts)
