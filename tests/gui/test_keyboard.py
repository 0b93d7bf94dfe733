"""Everything can be reached and worked without a mouse."""

from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAccessible, QAction, QKeySequence, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QSlider,
    QTableView,
    QWidget,
)

from regviz.figures.topics import TOPICS
from regviz.gui.views.canvas import Canvas
from regviz.workflow.examples import example
from tests.gui.driver import wrapped_layout_items

Key, SHIFT = Qt.Key, Qt.KeyboardModifier.ShiftModifier
CONTROLS = (QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QSlider, QTableView, Canvas)


def press(user, key, modifier=Qt.KeyboardModifier.NoModifier, times=1):
    for _ in range(times):
        user.until(QApplication.focusWidget, seconds=10)
        QTest.keyClick(QApplication.focusWidget(), key, modifier)
        user.settle()


def tab_round(user, key=Key.Key_Tab):
    user.window.top_bar.menu.setFocus()
    user.until(QApplication.focusWidget, seconds=10)
    visited = []
    while (widget := QApplication.focusWidget()) not in visited:
        assert widget is not None, visited[-1]
        visited.append(widget)
        QTest.keyClick(widget, key)
    assert widget is visited[0], "Tab is caught in a loop"
    return visited


def on_plot(user, name):
    user.canvas(name).setFocus(Qt.FocusReason.TabFocusReason)
    return user.canvas(name)


def test_tab_visits_every_control_of_every_page_and_each_has_a_name(launch):
    user = launch(example("penguins"))
    user.penalty("ridge")
    for section in user.window.sidebar.sections:
        section.unfold.setChecked(True)
    for topic in TOPICS:
        user.show(topic)
        visited = tab_round(user)
        for widget in user.window.centralWidget().findChildren(QWidget):
            usable = isinstance(widget, CONTROLS) and widget.isVisible() and widget.isEnabled()
            if not usable or isinstance(widget.parent(), QAbstractSpinBox):
                continue
            group = widget.group() if isinstance(widget, QAbstractButton) else None
            assert (group.checkedButton() if group else widget) in visited, (topic, widget)
            name = QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
            assert any(map(str.isalpha, name)), (topic, widget, name)


def test_tab_goes_along_the_top_bar_down_the_sidebar_and_then_across_the_plots(user):
    visited = tab_round(user)
    wanted = [user.window.pages.tabs, user.control("n").groove, user.control("degree").groove]
    wanted += [view.canvas for view in user.window.pages.views]
    assert [widget for widget in visited if widget in wanted] == wanted
    assert tab_round(user, Key.Key_Backtab)[1:] == visited[:0:-1]


def test_arrows_on_a_row_of_buttons_change_the_model_too(user):
    user.control("penalty").buttons["none"].setFocus()
    press(user, Key.Key_Right)
    assert user.control("penalty").buttons["ridge"].isChecked()
    assert user.settings.penalization.penalty == "ridge"


def test_hopping_visits_every_point_once_and_space_selects(user):
    canvas, names = on_plot(user, "fit"), []
    count = user.fit.sample.train_count
    for _ in range(count):
        press(user, Key.Key_PageDown)
        names.append(canvas.accessibleDescription().split("\n")[0])
    assert len(set(names)) == count
    press(user, Key.Key_Space)
    assert [f"Row {row + 1}" for row in user.document.look.selection.rows] == names[-1:]
    press(user, Key.Key_PageUp)
    press(user, Key.Key_Space, SHIFT)
    assert {f"Row {row + 1}" for row in user.document.look.selection.rows} == set(names[-2:])


def test_enter_takes_hold_of_a_point_and_the_move_is_one_step_to_undo(user):
    on_plot(user, "fit")
    before = user.fit.sample.target.values.copy()
    press(user, Key.Key_PageDown)
    press(user, Key.Key_Return)
    press(user, Key.Key_Up, times=3)
    press(user, Key.Key_Return)
    change = user.fit.sample.target.values - before
    assert np.count_nonzero(change) == 1 and change.max() > 0
    user.menu("Undo")
    np.testing.assert_array_equal(user.fit.sample.target.values, before)


def test_tabbing_past_a_notice_leaves_nothing_that_points_at_it(user):
    user.window.notices.tell("news", "Something happened.")
    user.settle()
    assert user.notice("news").dismiss in tab_round(user)
    user.click(user.notice("news").dismiss)
    assert not wrapped_layout_items()


def test_tabbing_away_lets_go_of_the_marker(user):
    user.penalty("ridge")
    on_plot(user, "path")
    press(user, Key.Key_Return)
    press(user, Key.Key_Right)
    lam = user.fit.lam
    press(user, Key.Key_Right)
    assert user.document.dragging and user.fit.lam > lam
    press(user, Key.Key_Tab)
    assert not user.document.dragging


def test_plus_zooms_and_the_edge_pans(user):
    canvas = on_plot(user, "fit")
    whole = canvas.box
    press(user, Key.Key_Plus)
    zoomed = canvas.box
    assert zoomed.right - zoomed.left == pytest.approx(0.8 * (whole.right - whole.left))
    press(user, Key.Key_Right, times=canvas.width() // 20 + 3)
    assert canvas.box.left > zoomed.left and canvas.box.top == zoomed.top


def test_space_sorts_the_table_by_the_current_column(user):
    user.show("table")
    grid = user.window.table.page.rows
    grid.setFocus()
    grid.setCurrentIndex(grid.cells.index(0, 4))
    target = user.fit.sample.target
    assert grid.cells.fields[4].title == target.label
    for extreme in (target.values.argmin(), target.values.argmax()):
        press(user, Key.Key_Space)
        assert grid.cells.row_at(0) == extreme


@pytest.mark.usefixtures("few_refits")
def test_the_topics_can_be_stepped_through(user):
    seen, offered = [], user.window.pages.offered
    for _ in offered:
        seen.append(user.window.pages.topic)
        user.menu("Next Topic")
    assert seen == offered and user.window.pages.topic == "explore"


@pytest.mark.usefixtures("few_refits")
def test_no_page_flashes_a_window_of_its_own_and_takes_the_focus(user, qapp):
    class Watch(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Show and watched.isWidgetType() and watched.isWindow():
                shown.append(type(watched))
            return False

    shown, watch = [], Watch()
    qapp.installEventFilter(watch)
    for topic in TOPICS:
        user.show(topic)
    qapp.removeEventFilter(watch)
    assert not shown


def test_the_ring_stays_on_its_point_when_the_plot_is_resized(user):
    canvas = on_plot(user, "fit")
    press(user, Key.Key_PageDown, times=2)
    name, height = canvas.accessibleDescription().split("\n")[0], canvas.height()
    user.window.resize(1280, 650)
    user.until(lambda: canvas.height() < height)
    press(user, Key.Key_Space)
    assert [f"Row {row + 1}" for row in user.document.look.selection.rows] == [name]


def test_f6_goes_between_the_controls_and_the_plots_and_a_ring_follows(user):
    for wanted in (user.canvas("fit"), user.control("n").groove):
        user.menu("Go to the Plots or the Controls")
        ring = user.window.focus_ring.ring
        assert wanted.hasFocus() and ring.isVisible() and ring.parent() is wanted


# Qt's keys for the standard actions. The offscreen platform always has those of Windows.
WINDOWS = {
    "Open": "Ctrl+O",
    "Save": "Ctrl+S",
    "Refresh": "F5",
    "Undo": "Ctrl+Z Alt+Backspace",
    "Redo": "Ctrl+Y Alt+Shift+Backspace Ctrl+Shift+Z",
    "Paste": "Ctrl+V Shift+Ins",
    "Delete": "Del",
    "HelpContents": "F1",
}
X11 = WINDOWS | {
    "Undo": "Ctrl+Z F14",
    "Redo": "Ctrl+Shift+Z",
    "Paste": "Ctrl+V Ctrl+Shift+Ins Shift+Ins F18",
    "Delete": "Del Ctrl+D",
}
THEMES = {
    "Windows": WINDOWS,
    "X11 and KDE": X11,
    "GNOME": X11 | {"Refresh": "Ctrl+R F5"},
    "macOS": X11
    | {
        "Refresh": "Ctrl+R",
        "Undo": "Ctrl+Z",
        "Paste": "Ctrl+V Meta+Y",
        "Delete": "Del Meta+D",
        "HelpContents": "Ctrl+?",
    },
}


def use_theme(monkeypatch, theme):
    def bindings(key):
        return [QKeySequence(text) for text in THEMES[theme][key.name].split()]

    monkeypatch.setattr(QKeySequence, "keyBindings", bindings)


@pytest.mark.parametrize("theme", [*THEMES, "this platform"])
def test_no_shortcut_is_ambiguous(launch, monkeypatch, theme):
    if theme in THEMES:
        use_theme(monkeypatch, theme)
    window = launch().window
    keys = [key for action in window.findChildren(QAction) for key in action.shortcuts()]
    keys += [key for shortcut in window.findChildren(QShortcut) for key in shortcut.keys()]  # noqa: SIM118
    keys += [button.shortcut() for button in window.findChildren(QAbstractButton)]
    counts = Counter(key.toString() for key in keys if not key.isEmpty())
    assert not [key for key, count in counts.items() if count > 1]
    assert set(" ".join(THEMES.get(theme, {}).values()).split()) <= set(counts)
    assert window.menus.actions["Predict"].shortcut() == QKeySequence("Ctrl+R")
    assert window.menus.actions["Reload"].shortcut() == QKeySequence("F5")


def test_no_two_items_of_a_menu_have_the_same_underlined_letter(user):
    for menu in user.window.top_bar.findChildren(QMenu):
        letters = [QKeySequence.mnemonic(action.text()).toString() for action in menu.actions()]
        assert all(letters.count(letter) == 1 for letter in letters if letter), menu.title()


@pytest.mark.parametrize("key", [Key.Key_Delete, Key.Key_Backspace])
def test_either_delete_key_excludes_rows_except_in_a_text_field(launch, monkeypatch, key):
    use_theme(monkeypatch, "macOS")
    user = launch(example("penguins"))
    user.penalty("ridge")
    on_plot(user, "fit")
    press(user, Key.Key_PageDown)
    press(user, Key.Key_Space)
    (row,) = user.document.look.selection.rows
    field = user.control("lam").field
    field.setFocus()
    field.selectAll()
    press(user, key)
    assert not field.text() and not user.settings.data.excluded
    field.undo()
    on_plot(user, "fit")
    press(user, key)
    assert list(user.settings.data.excluded.rows) == [row]
