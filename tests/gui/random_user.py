"""A seeded user who works the real controls without waiting, and checks at each pause."""

import random

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QPushButton, QSlider, QToolButton
from shiboken6 import isValid

from regviz.features.parameters.ready_made import MODELS
from regviz.figures.topics import TOPICS
from regviz.gui.dialogs.export_dialog import ExportDialog
from regviz.gui.widgets.choices import Check, Choice
from regviz.gui.widgets.picker import Picker
from regviz.gui.widgets.slider import Slider
from tests.gui.driver import LEFT, PLAIN, User

EXAMPLES = (
    "Sine + noise",
    "Step",
    "Two inputs",
    "Two inputs that interact",
    "Your own function",
    "Sparse polynomial",
    "Blank canvas",
    "State crime",
    "Palmer penguins",
    "Palmer penguins",
    "Engel’s households",
)
ACTIONS = (
    "Undo",
    "Undo",
    "Redo",
    "Pin This Fit",
    "Remove All Pins",
    "Exclude Selected Rows",
    "Restore Excluded Rows",
    "Reset Zoom",
    "Copy as Text",
)
KEYS = [Qt.Key[f"Key_{name}"] for name in ("Left", "Up", "PageDown", "Space", "Return", "Plus")]
TYPED = ("0", "1", "2", "5", "0.3", "-1", "1e-9", "x", "41")
FILTERS = ("", "year > 2007", 'species == "Gentoo"', "year > 3000", "t < 20", "poverty > 12", "(")
FORMULAS = ("log(year)", "body_mass_g / 1000", "sqrt(t)", "log(t)", "1 / income", "urban^2", "1 +")
TERMS = ("exp(-k*x)", "sin(w*x)", "abs(x-c)", "x^p", "k")
TRUTHS = ("x^3 - x", "1/x", "log(x - 4)", "1e200*x", "0", "exp(", "")
ENDS = ("", "0", "-2", "0.5", "3", "1e9", "2020-06-30", "x")
CURVES = [model.title for model in MODELS.values()]
# How far up its slider a control is taken, so that a run is about the window and not about waiting.
REACH = {"n": 0.4, "count": 0.25, "degree": 0.4, "size": 0.3}


def _turn():
    QApplication.processEvents()
    # Only a running event loop does this by itself.
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class RandomUser(User):
    def __init__(self, window, seed, folder):
        super().__init__(window)
        self.random, self.folder, self.checks = random.Random(seed), folder, 0
        self.files = [folder / "good.csv", folder / "bad.csv"]
        rows = (f"2020-{t % 12 + 1:02}-{t // 12 + 1:02};{'ab'[t % 2]};{t};" for t in range(30))
        lines = (f"{row}{t * t % 17 - 1},5\n" for t, row in enumerate(rows))
        self.files[0].write_text("day;g;t;v\n" + "".join(lines))
        self.files[1].write_bytes(bytes(range(256)))
        for section in window.sidebar.sections:
            section.unfold.setChecked(True)

    def act(self):
        moves = {
            self._sidebar: 30,
            self._penalty: 6,
            self._columns: 5,
            self._parameters: 6,
            self._page: 6,
            self._plot: 10,
            self._style: 3,
            self._title: 2,
            self._present: 0.5,
            self._keys: 3,
            self._tab: 2,
            self._menu: 6,
            self._data: 2,
            self._copy: 0.15,
            self._export: 0.1,
            self._save: 0.1,
        }
        self.random.choices(list(moves), moves.values())[0]()
        _turn()

    def pause_and_check(self):
        self.settle()
        self.assert_picture_is_current()
        self.checks += 1

    def _some(self, widgets):
        usable = [w for w in widgets if w.isVisible() and w.isEnabled()]
        return self.random.choice(usable) if usable else None

    def _sidebar(self):
        controls = {
            c: field for s in self.window.sidebar.sections for field, c in s.controls.items()
        }
        field = controls[control := self._some(controls)]
        if isinstance(control, Slider) and self.random.random() < 0.2:
            control.field.selectAll()
            QTest.keyClicks(
                control.field, self.random.choice(TYPED[:-1] if field == "count" else TYPED)
            )
            QTest.keyClick(control.field, Qt.Key.Key_Return)
        elif isinstance(control, Slider):
            reach = REACH.get(field, 1) * control.groove.width()
            self._drag(control.groove, lambda: QPoint(round(self.random.random() * reach), 10))
        elif isinstance(control, Choice):
            self._pick(control)
        elif isinstance(control, Picker) and control.names:
            self._tick(control)
        elif field == "where" or field.endswith("_formula"):
            self._type(control.field, FILTERS if field == "where" else FORMULAS)
        elif field == "truth":
            self._type(control.field, TRUTHS)
        elif field == "low":
            self._type(self.random.choice([control.low, control.high]), ENDS)
        elif isinstance(control, Check | QPushButton):
            control.click()
        elif button := self._some(
            control.findChildren(QToolButton) or self.window.sidebar.choosing.buttons.values()
        ):
            button.click()

    def _columns(self):
        data = self.window.sidebar.data
        if answer := self._some(data.problem.buttons):
            answer.click()
        elif not data.controls["inputs"].isVisible():
            self.window.opening.open_path(self.files[0])
        elif self.random.random() < 0.3:
            self._type(data.columns.new_input.field, FORMULAS)
        elif self.random.random() < 0.4:
            data.columns.power.opener.click()
        else:
            self._pick(data.controls["by"])

    def _parameters(self):
        features = self.window.sidebar.features
        controls, chance = features.parameters, self.random.random()
        if not controls.isVisible() or chance < 0.1:
            if self.random.random() < 0.4:
                self._type(features.controls["terms"].field, TERMS)
            else:
                self._pick(features.controls["basis"], self.random.choice(CURVES))
        elif chance < 0.7:
            if slider := self._some(controls.sliders.values()):
                groove = slider.groove
                self._drag(groove, lambda: QPoint(self.random.randrange(groove.width()), 10))
        elif button := self._some([controls.best, *controls.holds.values()]):
            button.click()

    def _type(self, line, texts):
        line.selectAll()
        QTest.keyClick(line, Qt.Key.Key_Backspace)
        QTest.keyClicks(line, self.random.choice(texts))
        QTest.keyClick(line, Qt.Key.Key_Return)

    def _tick(self, picker):
        picker.menu().popup(QPoint())
        row = picker.list.visualItemRect(
            picker.list.item(self.random.randrange(picker.list.count()))
        )
        QTest.mouseClick(picker.list.viewport(), LEFT, PLAIN, row.center())
        picker.menu().close()

    def _penalty(self):
        self._some(self.control("penalty").buttons.values()).click()

    def _page(self):
        self.window.pages.show_topic(self.random.choice([*TOPICS, *["explore"] * 12]))

    def _plot(self):
        view = self.random.choice(self.window.pages.views)
        canvas = view.canvas

        def somewhere():
            return QPoint(
                self.random.randrange(canvas.width()), self.random.randrange(canvas.height())
            )

        if self.random.random() < 0.3:
            tool = self._some(
                [
                    *view.findChildren(Choice),
                    *view.findChildren(QCheckBox),
                    *view.findChildren(QPushButton),
                    *(b for b in view.findChildren(QToolButton) if b.isCheckable()),
                ]
            )
            if tool:
                self._pick(tool) if isinstance(tool, Choice) else tool.click()
        elif canvas.isVisible() and not {"degree", "count"} & set(canvas.figure.knobs):
            self._drag(
                canvas.viewport(), somewhere, self.random.choice([PLAIN, PLAIN, Qt.ShiftModifier])
            )

    def _title(self):
        menu = self.random.choice(self.window.pages.views).title.choices
        menu.aboutToShow.emit()
        plots = [a for a in menu.actions() if a.text() and a.isEnabled() and not a.menu()]
        if plots:
            self.random.choice(plots).trigger()

    def _present(self):
        self.window.menus.actions["Present"].trigger()
        _turn()
        if groove := self._some(self.window.desk.findChildren(QSlider)):
            self._drag(groove, lambda: QPoint(self.random.randrange(groove.width() // 3), 10))
        self.window.menus.actions["Present"].trigger()

    def _style(self):
        styling = self.window.plots.styling
        styling.open(self.random.choice(self.window.pages.views), "y")
        editor = styling.dialog.editor
        for _ in range(3):
            if line := self._some(editor.findChildren(QLineEdit)):
                self._type(line, ENDS)
            self._some([*editor.findChildren(Check), editor.reset]).click()
            QApplication.processEvents()
            if styling.dialog is None:
                break  # Its plot has left the page.
        styling.close()

    def _keys(self):
        canvas = self.random.choice(self.window.pages.views).canvas
        if canvas.isVisible() and not {"degree", "count"} & set(canvas.figure.knobs):
            for key in self.random.choices(KEYS, k=3):
                QTest.keyClick(canvas, key)
                QApplication.processEvents()
            canvas.ring.leave()

    def _tab(self):
        for key in self.random.choices([Qt.Key.Key_Tab, Qt.Key.Key_Backtab], (3, 1), k=3):
            QTest.keyClick(self.window.focusWidget() or self.window, key)
            _turn()

    def _menu(self):
        self.window.menus.actions[self.random.choice(ACTIONS)].trigger()

    def _data(self):
        if self.random.random() < 0.2:
            self.random.choice(list(self.submenu("Unsaved Work").values())).trigger()
        elif self.random.random() < 0.3:
            self.window.opening.open_path(self.random.choice(self.files))
        else:
            self.window.menus.actions[self.random.choice(EXAMPLES)].trigger()

    def _copy(self):
        self.window.exporting.copy_picture(self.random.choice(self.window.pages.board.shown))

    def _export(self):
        self.window.menus.actions["Export Figures"].trigger()
        _turn()
        dialog = self.window.findChild(ExportDialog)
        if dialog.save.isEnabled():
            dialog.save.click()
            self._name_file(self.random.choice(["png", "pdf", "svg"]))
        else:
            dialog.reject()

    def _save(self):
        self.window.menus.actions["Save Project As"].trigger()
        # Loaded again later, as any other file is.
        self.files[2:] = [self._name_file("regviz")]

    def _name_file(self, suffix):
        _turn()
        path = self.folder / f"{self.random.getrandbits(64):x}.{suffix}"
        self.pick_file(path, wait=False)
        return path

    def _pick(self, choice, text=None):
        index = choice.findText(text) if text else self.random.randrange(choice.count())
        if not choice.itemText(index):
            return  # A separator cannot be chosen.
        choice.setCurrentIndex(index)
        choice.activated.emit(index)

    def _drag(self, widget, place, modifier=PLAIN):
        QTest.mousePress(widget, LEFT, modifier, at := place())
        for _ in range(self.random.randrange(3)):
            QTest.mouseMove(widget, at := place())
            QApplication.processEvents()
            if not isValid(widget):
                return  # A file that was being read has replaced the model, and so its sliders.
        QTest.mouseRelease(widget, LEFT, modifier, at)
