"""The menus below the list of inputs, and a second column of groups."""

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QPoint


def pick(user, field, *texts):
    user.control("inputs").menu().popup(QPoint())
    button = user.window.sidebar.data.columns.menus.buttons[field]
    assert button.isEnabled()
    menu = button.menu()
    for text in texts:
        menu.aboutToShow.emit()
        (action,) = (action for action in menu.actions() if action.text() == text)
        menu = action.menu()
    action.trigger()
    user.settle()


def test_the_reference_of_a_yes_or_no_target_chooses_the_event(user):
    user.menu("Palmer penguins")
    user.choose("target", "sex")
    for_male = user.fit.original
    pick(user, "reference", "sex", "male")
    user.choose("by", "species")
    user.document.edit(curves="parallel")
    user.settle()
    assert user.canvas("fit").figure.y.label == "probability of sex = female"
    assert user.fit.original == pytest.approx(-for_male)
    pick(user, "reference", "sex", "female")
    assert user.fit.original == pytest.approx(for_male)


def test_an_interaction_a_category_and_a_reference_by_mouse(user, columns, write):
    user.open(write(columns))
    user.tick("inputs", "x")
    pick(user, "categories", "year")
    pick(user, "reference", "year", "2003")
    pick(user, "interact", "g × year")
    g, year, y = columns["g"], columns["year"], columns["y"]
    assert user.fit.original[0] == pytest.approx(y[(g == "a") & (year == 2003)].mean())
    G, T = (1.0 * (values[:, None] == np.unique(values)) for values in (g, year))
    cells = sm.OLS(y, (G[:, :, None] * T[:, None]).reshape(len(y), -1)).fit()
    f, _, _ = cells.compare_f_test(sm.OLS(y, np.hstack([G, T[:, 1:]])).fit())
    assert f"F(6, 78) = {f:.3g}" in user.control("interact").text().replace("\xa0", " ")
    user.tick("inputs", "year")
    assert user.fit.design.names == ("g=b", "g=c")


def test_a_second_column_of_groups(analyst):
    analyst.choose("by", "g")
    analyst.choose("second_by", "year")
    assert len(analyst.fit.sample.group_levels.levels) == 12
    assert analyst.control("by").currentText() == "g"
    analyst.choose("second_by", "none")
    assert analyst.settings.data.by == "g"
