"""The joint tests of a fit with no penalty, named alike in the table, the report and the text."""

import numpy as np

from regviz.analysis.estimates import f_tests
from regviz.analysis.estimates.inference import why_not_classical
from regviz.base.errors import NotApplicable
from regviz.base.words import counted, format_number
from regviz.features.parameters.sharing import what_is_shared
from regviz.figures.core.description import Entries, Figure
from regviz.model.errors.covariance import FTest
from regviz.model.fits.fit import FittedModel

TINY_P = "< 10⁻³⁰⁰"


def named_tests(fit: FittedModel) -> list[tuple[str, FTest]]:
    """Of all the terms, of the groups, of each interaction, and then of each input."""
    tests = [("all terms", f_tests.overall_test(fit)), (_compared(fit), f_tests.group_test(fit))]
    tests += (f_tests.interaction_tests(fit) or {}).items()
    tests += (f_tests.input_tests(fit) or {}).items()
    return [(name, test) for name, test in tests if test]


def f_test_table(fit: FittedModel) -> Figure:
    if not (named := named_tests(fit)):
        cause = "The fit is exact." if fit.is_exact else "There are no terms that can be tested."
        raise NotApplicable(f"There are no F tests. {why_not_classical(fit) or cause}")
    names, tests = zip(*named, strict=True)
    table = (
        Entries("test of", names),
        Entries("terms", np.array([test.terms for test in tests], float), 7, optional=2),
        Entries(tests[0].name, np.array([test.statistic for test in tests]), optional=1),
        Entries("p", np.array([test.p for test in tests]), 2, zero=TINY_P),
    )
    noise = f"{round(fit.residual_df):,} residual degrees of freedom"
    if tests[0].df[1] is None:
        noise = "" if fit.is_reweighted else "from the stated σ"
    if fit.errors_label and fit.sample.subjects:
        noise = counted(fit.sample.subject_count, "subject")
    return Figure(
        f"{tests[0].name} tests",
        table=table,
        remark="; ".join(filter(None, [kind_of_tests(fit), fit.errors_label, noise])),
        explanation="An input is tested by leaving out every term that uses it.",
    )


def kind_of_tests(fit: FittedModel) -> str:
    """Under squared error the two kinds are the same, and have no name."""
    if not fit.is_reweighted:
        return ""
    return "likelihood ratio" if f_tests.is_likelihood_ratio(fit) else "Wald"


def headline_tests(fit: FittedModel) -> list[str]:
    """A sentence each on the overall test, and on those of the groups and the interactions."""
    tests = {"All terms": f_tests.overall_test(fit)}
    compared = _compared(fit)
    tests[compared[0].upper() + compared[1:]] = f_tests.group_test(fit)
    tests |= {f"Interaction {n}": t for n, t in (f_tests.interaction_tests(fit) or {}).items()}
    return [
        f"{name}: {test.name}({test.degrees}) = {format_number(test.statistic)}, "
        f"p {'= ' + format_number(test.p, 2) if test.p else TINY_P}."
        for name, test in tests.items()
        if test
    ]


def _compared(fit: FittedModel) -> str:
    shared = what_is_shared(fit.features)
    if f_tests.simpler_curves(fit) == "parallel":
        return f"separate{shared} against parallel curves"
    return f"{fit.features.curves} curves{shared} against the same"
