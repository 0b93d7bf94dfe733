"""The places of the plots, the menus of their titles, and their tools."""

import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QMenu

from regviz.figures.core.styles import PlotStyle
from regviz.figures.parts.summary import summarize
from regviz.gui.panels.trays.theory import WalkBar
from regviz.workflow.examples import example


def shown(user):
    return user.window.pages.board.shown


def view(user, name):
    return user.window.pages.board.views[name]


def places(user):
    return [plot.geometry() for plot in user.window.pages.views]


def controls(plot):
    parts = (*plot.findChildren(QAbstractButton), *plot.findChildren(QComboBox))
    return [part for part in parts if part.isVisible()]


def choose(user, name, *path):
    """Press the title of a plot, and follow these entries of its menu."""
    title = view(user, name).title
    QTest.mouseClick(title, Qt.MouseButton.LeftButton)
    assert title.choices.isVisible()
    menu = title.choices
    for text in path[:-1]:
        menu = next(
            m
            for m in menu.findChildren(QMenu)
            if m.menuAction() in menu.actions() and m.title() == text
        )
    next(action for action in menu.actions() if action.text() == path[-1]).trigger()
    title.choices.close()
    user.settle()


def test_the_fit_has_the_most_room_and_a_penalty_moves_only_the_fit(user):
    assert shown(user) == ("fit", "coefficients", "path", "error")
    fit, stems, path, error = places(user)
    assert fit.width() * fit.height() > 1.5 * max(
        p.width() * p.height() for p in (stems, path, error)
    )
    assert (path.left(), error.left()) == (fit.left(), stems.left()) and path.top() > fit.bottom()
    user.penalty("none")
    assert shown(user) == ("fit", "coefficients", "error")
    tall, *others = before = places(user)
    assert tall == fit.united(path)
    for now, was in zip(others, (stems, error), strict=True):
        assert (now.topLeft() - was.topLeft()).manhattanLength() <= 4
    seen = []
    user.slide("degree", 0.6, 0.0, during=lambda: seen.append((shown(user), places(user))))
    assert seen == [(("fit", "coefficients", "error"), before)] * 5


def test_a_chosen_plot_keeps_its_place_and_is_saved(user):
    before = places(user)
    choose(user, "error", "Diagnose", "Normal Q-Q")
    assert (shown(user), places(user)) == (("fit", "coefficients", "path", "qq"), before)
    table = next(b for b in controls(view(user, "coefficients")) if b.text() == "Table")
    user.click(table)
    assert view(user, "table").grid.isVisible()
    user.penalty("none")
    assert shown(user) == ("fit", "table", "qq")
    choose(user, "fit", "Normal Q-Q")
    assert shown(user) == ("qq", "table", "fit")
    works = user.window.projects.works
    works.update()
    work = user.document.work
    assert work.project.plots == ("qq", "table", "fit")
    choose(user, "table", "Close This Plot")
    choose(user, "fit", "Add a Plot", "Error")
    assert shown(user) == ("qq", "fit", "error")


def test_tools_appear_on_pointing_or_focus_and_never_resize_the_fit(launch):
    user = launch(example("co2"))
    fit = view(user, "fit")
    QTest.mouseMove(user.window.windowHandle(), QPoint(1, 1))
    assert len(controls(fit)) == 2
    size = fit.canvas.size()
    QTest.mouseMove(user.window.windowHandle(), fit.mapTo(user.window, fit.rect().center()))
    bar = user.window.plots.axes_bars[fit]
    assert bar.button.isVisible()
    fit.canvas.setFocus()
    QTest.mouseMove(user.window.windowHandle(), QPoint(1, 1))
    assert not bar.button.isVisible()
    fit.title.setFocus()
    user.click(bar.button)
    assert bar.isVisible() and fit.canvas.size() == size
    for width in (1280, 1000):
        user.window.resize(width, 720)
        user.settle()
        boxes = [c.rect().translated(c.mapTo(fit, QPoint())) for c in controls(fit)]
        assert len(boxes) > 6 and all(fit.rect().contains(box) for box in boxes)
        assert not any(a.intersects(b) for i, a in enumerate(boxes) for b in boxes[:i])

    field = bar.reach.field
    field.setFocus()
    user.enter(field, "01/06/2026")
    assert (field.text(), field.hasFocus()) == ("01/06/2026", True)
    user.enter(field, "2010")
    assert user.document.look.forecast == ("date", 2010)


def test_a_long_caption_is_folded_and_unfolds_over_the_plot(user):
    fit = view(user, "fit")
    user.document.restyle("fit", PlotStyle(caption="A long caption. " * 60))
    user.settle()
    size, folded = fit.canvas.size(), fit.caption.height()
    assert 0 < folded <= fit.height() / 5 + 1
    assert fit.canvas.geometry().bottom() < fit.caption.geometry().top()
    fit.caption.setFocus()
    user.settle()
    assert fit.caption.height() >= fit.caption.glossed.height(fit.caption.width() - 20) > folded
    assert fit.canvas.size() == size


@pytest.mark.parametrize("penalty", ["none", "lasso"])
def test_no_page_on_offer_has_a_blank_pane(launch, penalty):
    user = launch(example("two-inputs").changed(penalty=penalty))
    pages = user.window.pages
    assert "time" not in pages.offered and "power" not in pages.offered
    assert pages.head.switches["Diagnose"].buttons["time"].isHidden()
    # The Compare pages are left out, because their studies are slow.
    for topic in ("explore", "residuals", "basis", "normal-equations", "rank", "geometry", "prior"):
        user.show(topic)
        assert not [plot.name for plot in pages.views if plot.canvas.figure.message], topic


def test_a_stored_page_name_shows_its_half_of_a_merged_page_with_its_tray(launch):
    user = launch(example("sine").changed(n=6))
    pages = user.window.pages
    pages.show_view("null-space", ())
    user.settle()
    assert (pages.topic, shown(user)) == ("rank", ("null-curve", "null-coefficients"))
    assert user.window.findChild(WalkBar).isVisible()
    pages.show_view("rank", ())
    assert shown(user) == ("spectrum", "eigenvalues", "shrinkage")
    assert not user.window.findChild(WalkBar).isVisible()
    pages.arrange(())
    assert shown(user) == ("svd", "null-curve")


def test_other_data_open_with_the_usual_plots(user):
    choose(user, "coefficients", "Coefficient table")
    user.menu("Runge’s function")
    assert shown(user) == ("fit", "coefficients", "error")


def test_leaving_the_table_shows_the_groups_that_were_chosen_meanwhile(launch):
    user = launch(example("penguins"))
    choose(user, "coefficients", "Coefficient table")
    user.choose(user.control("by"), "species")
    assert "table" in shown(user)
    user.click(next(c for c in controls(view(user, "table")) if c.text() == "Plot"))
    assert "group-estimates" in shown(user)


def test_a_smooth_shows_its_df_and_no_path(user):
    user.penalty("smooth")
    assert "path" not in shown(user)
    assert summarize(user.fit).headline[-1].value == f"{user.fit.df:.3g} df"


def test_a_menu_of_the_top_bar_leaves_no_hover_behind(user):
    button = user.window.top_bar.examples
    button.menu().popup(QPoint())
    button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)
    button.menu().hide()
    assert not button.underMouse()


def test_a_list_that_the_screen_cuts_has_a_scroll_bar(user):
    (basis := user.control("basis")).showPopup()
    basis.view().window().setFixedHeight(150)
    user.until(basis.view().verticalScrollBar().isVisible, 20)
    basis.hidePopup()


def test_a_board_may_be_arranged_again_while_it_hides_a_borrowed_plot(user):
    pages = user.window.pages
    pages.arrange(("fit", "svd"))
    user.settle()

    class Rearranger(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Hide:
                watched.removeEventFilter(self)
                pages.arrange(("fit", "error"))
            return False

    pages.board.views["svd"].installEventFilter(rearranger := Rearranger())
    pages.arrange(("fit", "coefficients"))
    user.settle()
    assert [view.name for view in pages.views if view.isVisible()] == ["fit", "error"]
    rearranger.deleteLater()
