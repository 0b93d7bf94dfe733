"""How much the window shows at launch. Run as a module, it prints the counts."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QMenuBar,
    QPushButton,
    QSlider,
    QTabBar,
    QWidget,
)

KINDS = (QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QSlider)


def count_controls(window):
    """Each button, list, field, slider, tab and menu title that is in sight counts once."""
    count = 0
    for widget in window.findChildren(QWidget):
        if not widget.isVisible() or isinstance(widget.parent(), QAbstractSpinBox):
            continue
        if isinstance(widget, QTabBar):
            count += sum(map(widget.isTabVisible, range(widget.count())))
        else:
            count += len(widget.actions()) if isinstance(widget, QMenuBar) else 0
            count += isinstance(widget, KINDS)
    return count


def count_menu_items(window):
    """Return the number of lines in the window's menus, and the number with their submenus."""
    menus = [m for bar in window.findChildren(QMenuBar) for m in children(bar)]
    for button in window.findChildren(QPushButton):
        if button.isVisible() and button.objectName() == "opener":
            menus.append(button.menu())
    return sum(len(lines(menu)) for menu in menus), sum(map(count_deeply, menus))


def children(menu):
    shown = [action for action in menu.actions() if action.isVisible()]
    return [child for child in menu.findChildren(QMenu) if child.menuAction() in shown]


def lines(menu):
    menu.aboutToShow.emit()
    return [action for action in menu.actions() if action.isVisible() and action.text()]


def count_deeply(menu):
    return len(lines(menu)) + sum(map(count_deeply, children(menu)))


def test_the_first_screen_has_few_controls_three_numbers_and_short_menus(launch):
    from regviz.workflow.examples import first_look

    user = launch(first_look("sine"))
    strip = user.window.strip
    # A plot shows its tools while the pointer is on it, where an earlier test may have left it.
    for view in user.window.pages.views:
        QApplication.sendEvent(view, QEvent(QEvent.Type.Leave))
    assert count_controls(user.window) <= 42
    assert count_menu_items(user.window)[0] <= 40
    assert [reading.name for reading in strip.readings.shown] == ["test MSE", "train MSE", ""]
    assert not strip.details.isVisible()
    user.click(strip.unfold)
    assert strip.details.isVisible()
    assert {"CV MSE", "rank", "R²", "BIC"} <= {reading.name for reading in strip.details.shown}


if __name__ == "__main__":
    from regviz.gui.app import application, open_window
    from regviz.workflow import examples
    from tests.gui.driver import User

    app = application()
    first = getattr(examples, "first_look", examples.example)
    user = User(open_window(first("sine")))
    user.window.resize(1366, 768)
    user.settle()
    print("controls:", count_controls(user.window))
    print("menu items: {}, or {} with submenus".format(*count_menu_items(user.window)))
    user.leave()
