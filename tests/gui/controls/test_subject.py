"""The subject in the window: found on opening, taken back, and offered again by a warning."""

import numpy as np

from regviz.data.frames import as_table
from regviz.gui.panels.choosing_section import ChoosingSection
from regviz.workflow.first_model import first_model
from tests.benchmarks.subject_coverage import panel


def test_one_click_takes_the_subject_back(launch):
    user = launch(first_model(as_table(panel(np.random.default_rng(3), 12, 0))))
    choice = user.control("subject")
    assert (choice.currentText(), user.fit.distribution.df) == ("subject", 11)
    [button] = (w for w in choice.parent().children() if w.isWidgetType() and w is not choice)
    user.click(button)
    assert user.settings.data.subject is None and user.fit.distribution.df > 90
    assert any("Make that column the subject" in warning for warning in user.warnings)


def test_aic_and_bic_are_offered_only_for_independent_rows(launch):
    user = launch(first_model(as_table(panel(np.random.default_rng(3), 12, 0))))
    section = user.window.findChild(ChoosingSection)
    section.reveal(["criteria"])
    user.document.edit(degree=4)
    user.settle()
    assert not section.buttons["bic"].isVisibleTo(section)
    user.document.edit(subject=None)
    user.settle()
    assert section.buttons["bic"].isVisibleTo(section)
