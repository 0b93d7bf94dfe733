"""The column that puts the rows in groups, how their curves differ, and the test of that."""

from regviz.analysis.diagnostics.f_tests import simpler_curves
from regviz.base.limits import MAX_GROUPS
from regviz.base.words import format_number
from regviz.gui.panels.section import Section, State
from regviz.gui.widgets.basics import plain_label
from regviz.gui.widgets.choices import Choice, Options, Segments
from regviz.model.covariance import FTest

_CURVES = {
    "same": "One curve for all the groups. They only colour the points.",
    "parallel": "One shape, which each group moves up or down.",
    "separate": "Each group has a curve of its own.",
}
_CLEAR, _SIGNIFICANT = 0.01, 0.05


def declare_groups(section: Section) -> None:
    by, test = Choice(), plain_label(name="muted", wrap=True)

    def show_test(state: State) -> None:
        # Every text takes two lines or fewer, so a slider below stays still while it is dragged.
        test.setMinimumHeight(2 * test.fontMetrics().lineSpacing())
        test.setText(_verdict(state))

    tip = "A column that puts the rows in groups."
    section.declare(
        "by", "groups", by, tip, when=lambda s: s.data.by or by.count() > 1, choices=_groupings
    )
    curves = Segments([(name, name.capitalize()) for name in _CURVES])
    tip = "How the curve differs between the groups."
    section.declare("curves", "", curves, tip, when=lambda state: state.data.by)
    for name, button in curves.buttons.items():
        button.setToolTip(f"<p>{_CURVES[name]}</p>")
    section.declare(
        "group_test",
        "",
        test,
        "The F test of this choice against the one on its left. It calls a difference clear if p "
        "is below 0.01, and says “seems” up to 0.05. A larger p does not show that the groups are "
        "alike.",
        when=lambda state: state.data.by and (state.readouts.group_test or state.readouts.untested),
        show=show_test,
        bind=False,
    )


def _groupings(state: State) -> Options:
    data, traits = state.data, state.readouts.traits
    columns = state.table.columns if state.table else ()
    names = [
        c.name
        for c in columns
        if c.name in traits.few_valued or (c.kind == "category" and 1 < len(c.levels) <= MAX_GROUPS)
    ]
    names += [c.name for c in columns if c.name in traits.repeated]
    offered = dict.fromkeys(filter(None, [*names, data.by]))
    return [(None, "none"), *((x, x) for x in offered if x != data.target)]


def _verdict(state: State) -> str:
    if (test := state.readouts.group_test) is None or state.fit is None:
        return state.readouts.untested
    curves, simpler = state.fit.features.curves, simpler_curves(state.fit).capitalize()
    verb = (
        "is clearly" if test.p < _CLEAR else "seems" if test.p < _SIGNIFICANT else "is not clearly"
    )
    return f"{curves.capitalize()} {verb} better than {simpler}: {_in_symbols(test)}"


def _in_symbols(test: FTest) -> str:
    p = "p < 0.0001" if test.p < 1e-4 else f"p = {format_number(test.p, 2)}"
    parts = f"{test.name}({test.degrees}) = {format_number(test.statistic)},", p
    return " ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in parts)
