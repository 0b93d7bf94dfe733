"""A seeded user who works whatever controls the window has, and often does not wait."""

import random
import time
from collections import Counter
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QContextMenuEvent, QEnterEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
)
from shiboken6 import isValid

from regviz.figures.topics import TOPICS
from regviz.gui.panels.data_controls.rows import FilterEditor
from regviz.gui.panels.formula_field import FormulaField
from regviz.gui.panels.trays.theory import DescentBar
from regviz.gui.views.canvas import Canvas
from regviz.gui.views.title_bar import Title
from regviz.gui.widgets.slider import Slider
from tests.gui.driver import LEFT, PLAIN, User
from tests.gui.fresh_picture import stale_parts
from tests.gui.random_controls import all_controls, ancestors, items_of, name_of, usable_controls
from tests.gui.random_files import write_files

KEYS = [
    Qt.Key[f"Key_{name}"]
    for name in ["Left", "Up", "PageDown", "Space", "Return", "Plus", "N", "Delete"]
]
NUMBERS = ("0", "1", "2", "5", "12", "0.3", "0.9", "-1", "1e-9", "x", "")
WORDS = (*NUMBERS, "-2", "300", "1e9", "2020-06-30", "B2:C9", "<b>a & $b", "{degree}")
# Each {} is the name of a column.
FILTERS = ("", "{} > 2", "{} < 20", "{} > 1e9", '{} == "A"', '{} != "west"', "(")
FORMULAS = (
    *("log({})", "{} / 1000", "sqrt({})", "1 / {}", "{}^2", "{} * {}", "{}^3 - {}", "1e200*{}"),
    *("exp(-k*{})", "sin(w*{})", "abs({}-c)", "{}^p", "k", "0", "1 +", ""),
)
# How far up its slider a size is mostly taken, so that a run is not spent in waiting.
REACH, FAR = 0.4, 0.04
# The share of the times that an item is taken when it comes up. These write for many seconds.
SELDOM = {"Quit": 0, "Sweep": 0.3, "Whole Lesson": 0.1, "Report": 0.5, "Live Page": 0.5}
# How often these controls are chosen, against 1 for the others. Most models need several steps.
LIKINGS = {
    "Section: loss": 6,
    "Section: basis": 4,
    "Section: target": 3,
    "Section: group": 4,
    "Section: inputs": 3,
    "Section: Picker": 3,
    "TopBar: Pages": 6,
    "TitleBar: title": 3,
    "TitleBar: Menu": 0.2,
    "Legend": 0.3,
    "Present": 0.3,
    "TopBar: Lessons": 0.4,
    "TopBar: Open": 0.3,
    "Leave": 2,
}


def turn():
    QApplication.processEvents()
    # Only a running event loop does this by itself.
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class RandomUser(User):
    """`uses` counts the controls by name, and `seen` has the names of all that were ever there."""

    def __init__(self, window, seed, folder):
        super().__init__(window)
        self.random, self.folder = random.Random(seed), folder
        self.files, self.saved = write_files(folder, seed), []
        self.uses, self.seen = Counter(), set()

    def act(self):
        self.choose_move()[1]()
        turn()

    def choose_move(self):
        """Return the name of a move, and the function that makes it."""
        window, chance = self.window, self.random.random()
        if popup := QApplication.activePopupWidget():
            return self._within(popup, popup.close, 0.35)
        if isinstance(dialog := QApplication.activeModalWidget(), QFileDialog):
            return "name a file", partial(self._name_file, dialog)
        if dialog or ((dialogs := self._dialogs()) and chance < 0.6 and (dialog := dialogs[0])):
            return self._within(dialog, dialog.close, 0.12)
        if (chance := self.random.random()) < 0.012:
            path = self.random.choice(self.files + self.saved[-2:])
            return f"open {path.name}", partial(window.opening.open_path, path)
        if chance < 0.02:
            return "tab", self._tab
        if chance < 0.045:
            keyed = [a for a in window.actions() if a.shortcuts() and a.isEnabled()]
            return self._use(self._least_used(keyed))
        if chance < 0.2 and (views := window.pages.views):
            view = self.random.choice(views)
            # The pointer brings the tools of a plot into sight.
            QApplication.sendEvent(view, QEnterEvent(QPointF(), QPointF(), QPointF()))
            return self._within(view, turn, 0)
        if chance < 0.28 and window.pages.isEnabled():
            return "change the page", self._change_page
        if chance < 0.3:
            return "unfold", self._unfold
        return self._use(self._least_used(self._controls_of_a_part()))

    def wait_briefly(self):
        """Wait for the picture most of the time, since many controls appear only with it."""
        deadline = time.monotonic() + self.random.choice([0, 0.1, 0.5])
        self.until(lambda: not self.scheduler.behind or time.monotonic() > deadline)

    def let_go(self):
        """End whatever would keep the window changing, or keep a drag going."""
        if popup := QApplication.activePopupWidget():
            popup.close()
        for slider in self.window.findChildren(Slider):
            slider.stop()
        for bar in self.window.findChildren(DescentBar):
            bar.play.setChecked(False)
        for view in self.window.pages.views:
            view.canvas.ring.leave()

    def pause_and_check(self):
        self.let_go()
        self.settle()
        assert not (stale := self.find_stale()), stale

    def find_stale(self):
        """Return a line for each thing on the screen that a fresh fit would not give."""
        if self.scheduler.behind or self.document.dragging:
            return ["the window is idle, but it is behind or in a drag"]
        self.seen.update(map(name_of, all_controls(self.window)))
        return [*self.stale_sliders(), *stale_parts(self.window)]

    def stale_sliders(self):
        for section in self.window.sidebar.sections:
            for field, control in section.controls.items():
                is_shown = control.isVisible() and isinstance(control, Slider)
                if is_shown and self._position(field) not in (control.value, None):
                    yield f"slider of {field}: {control.value}, not {self._position(field)}"
        panel, fitted = self.window.sidebar.features.parameters, self.fit.parameters
        for name, slider in panel.sliders.items():
            if slider.isVisible() and slider.value != fitted.get(name):
                yield f"slider of a parameter: {name} is {slider.value}, not {fitted.get(name)}"

    @property
    def unused(self):
        return sorted(self.seen - self.uses.keys())

    def _dialogs(self):
        return [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]

    def _controls_of_a_part(self):
        window, parts = self.window, {}
        shares = {window.sidebar: 22, window.pages: 6, window.top_bar: 2, None: 2}
        shares |= {window.desk: 4, window.step_desk: 3, window.lesson_strip: 4}
        for control in usable_controls(window):
            part = next((part for part in ancestors(control) if part in shares), None)
            parts.setdefault(part, []).append(control)
        # A part with a control that has never been used draws the user to it.
        is_new = {part: any(name_of(c) not in self.uses for c in parts[part]) for part in parts}
        weights = [shares[part] * (1 + is_new[part]) for part in parts]
        return parts[self.random.choices(list(parts), weights)[0]]

    def _least_used(self, controls):
        """Choose one at random, the rarely used ones more often."""
        return self.random.choices(controls, [self._appeal(name_of(c)) for c in controls])[0]

    def _appeal(self, name):
        liking = next((liking for words, liking in LIKINGS.items() if words in name), 1)
        return liking / (self.uses[name] + 0.01) ** 0.5

    def _change_page(self):
        head = self.window.pages.head
        topics = [topic for topic in TOPICS if topic in head._offered]
        self.window.pages.show_topic(self.random.choice([*topics, *["explore"] * 5]))

    def _unfold(self):
        for section in self.window.sidebar.sections:
            section.unfold.setChecked(True)

    def _within(self, part, leave, chance):
        controls = list(usable_controls(part))
        if not controls or self.random.random() < chance:
            return f"leave {type(part).__name__}", leave
        return self._use(self._least_used(controls))

    def _use(self, control):
        self.uses[name := name_of(control)] += 1
        moves = {
            QAction: self._trigger,
            QAbstractButton: self._press,
            QSlider: self._slide,
            QComboBox: self._pick,
            QLineEdit | QAbstractSpinBox | QPlainTextEdit: self._type,
            QAbstractItemView: self._click_a_row,
            Canvas: self._work_plot,
            object: self._drag_or_click,
        }
        return name, partial(next(m for k, m in moves.items() if isinstance(control, k)), control)

    def _trigger(self, action):
        shares = (share for word, share in SELDOM.items() if word in name_of(action))
        if self.random.random() < next(shares, 1):
            action.trigger()

    def _press(self, button):
        menu = button.choices if isinstance(button, Title) else getattr(button, "menu", bool)()
        if menu:
            self._choose_from(menu)
        else:
            button.click()

    def _choose_from(self, menu):
        """A menu that holds controls stays open, for the next moves."""
        menu.popup(QPoint(50, 50))
        if not (items := [i for i in items_of(menu) if i.isVisible() and i.isEnabled()]):
            return
        item = self._least_used(items)
        self.uses[name_of(item)] += 1
        menu.close()
        if item.menu():
            self._choose_from(item.menu())
        else:
            self._trigger(item)

    def _slide(self, groove):
        scale = getattr(groove.parent(), "scale", None)
        is_size = scale and scale.whole and scale.high > 20 and self.random.random() > FAR
        reach = (REACH if is_size else 1) * groove.width()
        if self.random.random() < 0.15:
            groove.setFocus()
            self._keys(groove, self.random.choices([Qt.Key.Key_Left, Qt.Key.Key_Right], k=3))
        else:
            self._drag(groove, lambda: QPoint(round(self.random.random() * reach), 10))

    def _pick(self, choice):
        model = choice.model()
        rows = [
            i for i in range(choice.count()) if model.flags(model.index(i, 0)) & Qt.ItemIsEnabled
        ]
        if rows:
            choice.setCurrentIndex(index := self.random.choice(rows))
            choice.activated.emit(index)

    def _type(self, field):
        texts = FORMULAS if isinstance(field, FormulaField) else WORDS
        if isinstance(field.parent(), Slider):
            texts = NUMBERS
        elif isinstance(field.parent(), FilterEditor):
            texts = FILTERS
        text = self.random.choice(texts)
        names = [*(self.fit.sample.table.names if self.scheduler.frame else ()), "x"]
        inputs = self.settings.features.inputs or names
        while "{}" in text:
            text = text.replace("{}", self.random.choice(self.random.choice([names, inputs])), 1)
        field.setFocus()
        field.selectAll()
        letters = [letter for letter in text if letter.isascii()]
        # A text that is left unconfirmed is confirmed by whatever comes next.
        ending = [Qt.Key.Key_Return] if self.random.random() < 0.9 else []
        self._keys(field, [Qt.Key.Key_Backspace, *letters, *ending])

    def _keys(self, widget, keys):
        for key in keys:
            if isValid(widget) and widget.isVisible():
                QTest.keyClick(widget, key)
                turn()

    def _click_a_row(self, view):
        port = view.viewport()
        at = self._somewhere(port)
        if self.random.random() < 0.5:
            at.setX(10)
        QTest.mouseMove(port, at)
        QTest.mouseClick(port, LEFT, self.random.choice([PLAIN, PLAIN, Qt.ShiftModifier]), at)

    def _work_plot(self, canvas):
        port, chance = canvas.viewport(), self.random.random()
        at = self._somewhere(port)
        if chance < 0.15:
            canvas.setFocus()
            self._keys(canvas, self.random.choices(KEYS, k=3))
            if isValid(canvas):
                canvas.ring.leave()
        elif chance < 0.25:
            turned = QPoint(0, self.random.choice([-240, 240, 720]))
            place = QPointF(at), QPointF(port.mapToGlobal(at)), QPoint(), turned
            wheel = QWheelEvent(*place, Qt.NoButton, PLAIN, Qt.NoScrollPhase, False)
            QApplication.sendEvent(port, wheel)
        elif chance < 0.35:
            QTest.mouseMove(port, at)
        elif chance < 0.38:
            event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, port.mapToGlobal(at))
            QApplication.sendEvent(port, event)
        else:
            modifier = self.random.choice([PLAIN, PLAIN, PLAIN, Qt.ShiftModifier])
            self._drag(port, partial(self._somewhere, port), modifier)

    def _drag_or_click(self, widget):
        self._drag(widget, partial(self._somewhere, widget))

    def _tab(self):
        for key in self.random.choices([Qt.Key.Key_Tab, Qt.Key.Key_Backtab], (3, 1), k=3):
            self._keys(self.window.focusWidget() or self.window, [key])

    def _name_file(self, dialog):
        """Files are read and written only in the user's own folder."""
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptOpen:
            # Qt's box for a missing file would block, and a save may not have been finished.
            path = self.random.choice(self.files + [p for p in self.saved[-2:] if p.exists()])
        else:
            suffix = self.random.choice(dialog.nameFilters()).partition("*.")[2].rstrip(")")
            path = self.folder / f"{self.random.getrandbits(64):x}.{suffix}"
            if suffix in ("regviz", "toml"):
                self.saved.append(path)
        self.pick_file(path, wait=False)
        if dialog.isVisible():
            dialog.reject()

    def _somewhere(self, widget):
        sides = widget.width(), widget.height()
        return QPoint(*(self.random.randrange(max(side, 1)) for side in sides))

    def _drag(self, widget, place, modifier=PLAIN):
        QTest.mousePress(widget, LEFT, modifier, at := place())
        for _ in range(self.random.randrange(4)):
            turn()
            self.wait_briefly()
            if not isValid(widget):
                return  # A file that was being read has replaced the model, and so its sliders.
            QTest.mouseMove(widget, at := place())
        QTest.mouseRelease(widget, LEFT, modifier, at)
