"""A user of the real window: acts through mouse and keyboard, and reads what is drawn."""

import time

import numpy as np
import shiboken6
from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QFileDialog,
    QLayoutItem,
    QLineEdit,
    QListView,
    QMenu,
    QMessageBox,
)

from regviz.analysis.workspace import Workspace
from regviz.figures.core.scene import Scene
from regviz.figures.styling.drawing import drawn
from regviz.gui.widgets.rich_text import RichText

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


def wrapped_layout_items():
    """Qt frees these unannounced, and PySide crashes when another object takes the address."""
    return [
        wrapper
        for wrapper in shiboken6.getAllValidWrappers()
        if isinstance(wrapper, QLayoutItem)
        and not isinstance(wrapper, QObject)
        and not shiboken6.createdByPython(wrapper)
    ]


class User:
    def __init__(self, window, qtbot=None):
        self.window, self.document, self.qtbot = window, window.document, qtbot
        self.scheduler = window.scheduler

    @property
    def settings(self):
        return self.document.settings

    @property
    def fit(self):
        return self.scheduler.frame.fit

    def until(self, condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "the window never got there"
            QApplication.processEvents()
            time.sleep(0.001)

    def settle(self):
        QApplication.processEvents()
        self.until(lambda: self.window.engine.idle)
        QApplication.processEvents()
        if self.window.teaching.demonstration.is_playing:
            self.window.teaching.demonstration.finish()
            self.settle()
        self.until(lambda: not self.window.pacing.waiting)
        self.until(lambda: not any(t.is_typesetting for t in self.window.findChildren(RichText)))
        for view in self.window.pages.views:
            if view.canvas.glide.is_moving:
                view.canvas.glide.setCurrentTime(view.canvas.glide.duration())

    def leave(self):
        for dialog in self.window.findChildren(QDialog):
            dialog.close()
        self.window.projects.close_without_saving()
        self.window.deleteLater()

    def section(self, field):
        return next(s for s in self.window.sidebar.sections if field in s.controls)

    def control(self, field):
        section = self.section(field)
        if not section.controls[field].isVisible() and not section.unfold.isChecked():
            self.click(section.unfold)
        assert section.controls[field].isVisible(), field
        return section.controls[field]

    def click(self, widget, at=None, modifier=PLAIN):
        QTest.mouseClick(widget, LEFT, modifier, at or QPoint(8, widget.height() // 2))
        self.settle()

    def enter(self, field, text):
        line = field if isinstance(field, QLineEdit) else self.control(field).field
        line.selectAll()
        QTest.keyClicks(line, str(text))
        QTest.keyClick(line, Qt.Key.Key_Return)
        self.settle()

    def choose(self, choice, text):
        choice = self.control(choice) if isinstance(choice, str) else choice
        index = choice.findText(text)
        assert index >= 0, text
        choice.setCurrentIndex(index)
        choice.activated.emit(index)
        self.settle()

    def tick(self, field, name, x=10):
        """`x` is in pixels from the left of the row; the box is at 10."""
        picker = self.control(field)
        picker.menu().popup(QPoint())
        (item,) = picker.list.findItems(name, Qt.MatchExactly)
        self.click(picker.list.viewport(), QPoint(x, picker.list.visualItemRect(item).center().y()))
        picker.menu().close()

    def submenu(self, title):
        """The actions of a menu that is filled when it opens, by their text."""
        menu = next(
            m for m in self.window.findChildren(QMenu) if m.title().replace("&", "") == title
        )
        menu.aboutToShow.emit()
        return {action.text(): action for action in menu.actions()}

    def question(self):
        return next(box for box in self.window.findChildren(QMessageBox) if box.isVisible())

    def answer(self, text):
        """Without waiting, because the answer may close the window."""
        button = next(b for b in self.question().buttons() if b.text().replace("&", "") == text)
        QTest.mouseClick(button, LEFT)

    def autosave(self):
        """Now, and not after its pause."""
        self.window.projects.autosave.timer.start(0)
        self.until(lambda: not self.window.projects.autosave.timer.isActive())
        self.settle()

    def penalty(self, name):
        self.click(self.control("penalty").buttons[name])

    def menu(self, name):
        action = self.window.menus.actions[name]
        assert action.isEnabled(), name
        action.trigger()
        self.settle()

    def drag(self, widget, points, modifier=PLAIN, during=None):
        QTest.mousePress(widget, LEFT, modifier, points[0])
        for point in points[1:]:
            QTest.mouseMove(widget, point)
            self.settle()
            if during:
                during()
        QTest.mouseRelease(widget, LEFT, modifier, points[-1])
        self.settle()

    def slide(self, field, start, end, during=None):
        groove = self.control(field).groove
        shares = np.linspace(start, end, 6)
        self.drag(groove, [QPoint(round(s * groove.width()), 10) for s in shares], during=during)

    def pick_file(self, path, wait=True):
        dialog = next(d for d in self.window.findChildren(QFileDialog) if d.isVisible())
        # Without the focus, new text leaves the suggested file selected, and that file would win.
        dialog.findChild(QListView, "listView").clearSelection()
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        if wait:
            self.settle()

    def open(self, path):
        self.menu("Open")
        self.pick_file(path)

    def show(self, topic):
        self.window.pages.show_topic(topic)
        self.settle()

    def present(self, width=1280, height=720):
        """On a screen of this size, since the tests have no real one."""
        self.menu("Present")
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(width, height)
        self.settle()
        self.window.resize(width, height)
        self.settle()

    def canvas(self, name):
        return self.window.pages.board.views[name].canvas

    def mark(self, plot, label):
        return next(mark for mark in self.canvas(plot).figure.marks if mark.label == label)

    def notice(self, topic):
        """The line if it has this message and its buttons, or else the card, one click away."""
        notices = self.window.notices
        line, message = notices.line, notices.shown[topic]
        if notices.more.isChecked() and topic not in notices.cards:
            self.click(notices.more)
        if not notices.more.isChecked():
            if line.message is message and all(b.isVisible() for b in line.buttons.values()):
                return line
            self.click(notices.more)
        return notices.cards[topic]

    @property
    def warnings(self):
        """Those on the fit."""
        shown = self.window.notices.shown
        return [shown[topic].text for topic in sorted(shown) if topic.startswith("warning ")]

    @property
    def notes(self):
        """The routine notes on the fit, as one text."""
        notes = self.window.notices.shown.get("notes")
        return notes.text if notes else ""

    def _position(self, field):
        """A straight line is degree 1, and no penalty is λ = 0, whatever the settings keep."""
        if field == "degree" and self.settings.features.basis == "linear":
            return 1
        if field == "lam" and self.settings.penalization.penalty == "none":
            return 0
        return self.settings.value(field)

    def assert_picture_is_current(self):
        """What is drawn equals a fresh fit of the settings shown, with nothing cached."""
        assert not self.scheduler.behind
        workspace = Workspace()
        scene = Scene(workspace.fit(self.settings), self.document.look, workspace, on_screen=True)
        for section in self.window.sidebar.sections:
            for field, control in section.controls.items():
                if control.isVisible() and hasattr(control, "groove"):
                    assert self._position(field) in (control.value, None), field
        panel = self.window.sidebar.features.parameters
        assert {name: slider.value for name, slider in panel.sliders.items()} == {
            name: value
            for name, value in self.fit.parameters.items()
            if "[" not in name or name.endswith(f"[{panel.group.value}]")
        }
        for view in self.window.pages.views:
            shown, fresh = view.canvas.figure, drawn(view.name, scene)
            assert (shown.title, shown.message, len(shown.marks)) == (
                fresh.title,
                fresh.message,
                len(fresh.marks),
            ), view.name
            assert [c.text(0) for c in shown.table if len(c.values)][:2] == [
                c.text(0) for c in fresh.table if len(c.values)
            ][:2]
            tolerance = 1e-4 * (fresh.y.high - fresh.y.low)
            marks = ([m for part in (f, *f.tiles) for m in part.marks] for f in (shown, fresh))
            for a, b in zip(*marks, strict=True):
                for name in ("x", "y", "low", "high", "position", "values"):
                    if hasattr(b, name):
                        np.testing.assert_allclose(
                            getattr(a, name), getattr(b, name), 1e-4, tolerance, err_msg=view.name
                        )
