"""Named parameters and ready-made curves, through the controls."""

import time

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton
from scipy.optimize import curve_fit

from regviz.base.notes import warnings_in
from regviz.base.tasks import checkpoint


@pytest.fixture
def columns():
    rng, t = np.random.default_rng(5), np.tile(np.linspace(0, 10, 30), 2)
    y = 2 + np.repeat([5, 8], 30) * np.exp(-0.6 * t) + 0.1 * rng.normal(size=60)
    wave = np.sin(2 * np.pi * t / 1.7) + 0.1 * rng.normal(size=60)
    return {"t": t, "batch": np.repeat(["a", "b"], 30), "wave": wave, "y": y}


@pytest.fixture
def scientist(user, columns, write):
    """With y against t alone."""
    user.open(write(columns))
    user.document.edit(target="y", inputs=("t",), basis="linear", penalty="none", power=1.0)
    user.settle()
    return user


def roles(user):
    return {p.name: p.role for p in user.settings.features.parameters}


def best_rate(columns):
    def curve(t, a, b, k):
        return a + b * np.exp(-k * t)

    return curve_fit(curve, columns["t"], columns["y"], [2, 6, 0.6], xtol=1e-13, ftol=1e-13)[0][2]


def slide(user, name, start, end, during=None):
    groove = user.control("parameters").sliders[name].groove
    points = [QPoint(round(s * groove.width()), 10) for s in np.linspace(start, end, 6)]
    user.drag(groove, points, during=during)


def test_a_typed_name_becomes_a_slider_and_goes_with_its_term(scientist, columns):
    user, editor = scientist, scientist.control("terms")
    QTest.keyClicks(editor.field, "exp(-k*x)")
    assert "“k” as a parameter" in editor.hint.text()
    user.enter(editor.field, "exp(-k*x)")
    user.tick("inputs", "t")
    assert user.fit.design.names == ("exp(-k*t)",)
    slider = user.control("parameters").sliders["k"]
    assert slider.value == pytest.approx(best_rate(columns), 1e-6)
    assert slider.scale.step is None
    assert slider.scale.low < slider.value < slider.scale.high
    user.tick("inputs", "t")
    remove = (b for b in editor.findChildren(type(user.section("terms").unfold)) if b.isVisible())
    user.click(next(b for b in remove if b.text() == "✕"))
    assert user.settings.features.parameters == ()
    assert not user.section("parameters").parameters.isVisible()


def test_a_typed_curve_takes_the_place_of_the_polynomial(scientist, columns):
    user = scientist
    user.choose("basis", "Polynomial")
    user.enter(user.control("terms").field, "exp(-k*x)")
    assert user.fit.design.names == ("exp(-k*t)",)
    assert user.fit.parameters["k"] == pytest.approx(best_rate(columns), 1e-6)


@pytest.mark.parametrize(
    ("text", "curve", "start"),
    [
        ("c + A*exp(-k*x)", lambda t, k, c, A: c + A * np.exp(-k * t), [0.6, 2, 6]),
        ("A*exp(-k*x)", lambda t, k, A: A * np.exp(-k * t), [0.3, 8]),
    ],
)
@pytest.mark.parametrize("before", ["Polynomial", "Logistic"])
def test_a_curve_may_be_typed_with_its_coefficients(scientist, columns, text, curve, start, before):
    user, editor = scientist, scientist.control("terms")
    user.choose("basis", before)
    user.enter(editor.field, text)
    assert (roles(user), editor.field.text()) == ({"k": "fitted"}, "")
    values, covariance = curve_fit(curve, columns["t"], columns["y"], start, ftol=1e-14)
    table = {entries.title: entries.values for entries in user.canvas("estimates").figure.table}
    np.testing.assert_allclose(table["estimate"], values, 1e-5)
    np.testing.assert_allclose(table["std. error"], np.sqrt(np.diag(covariance)), 1e-4)


def test_a_smooth_takes_the_place_of_a_curve(scientist):
    user = scientist
    user.choose("basis", "Exponential decay")
    user.penalty("smooth")
    features = user.settings.features
    assert (features.basis, features.model, features.parameters) == ("spline", None, ())
    user.assert_picture_is_current()


@pytest.mark.parametrize("text", ["exp(-t*wvae)", "t*batch"])
def test_a_mistyped_or_unsuitable_column_is_not_offered_as_a_parameter(scientist, text):
    editor = scientist.control("terms")
    scientist.enter(editor.field, text)
    assert "no column of numbers" in editor.hint.text()
    assert scientist.settings.features.terms == ()


def test_the_coefficients_follow_a_drag_which_is_one_step_to_undo(scientist, columns):
    user = scientist
    user.choose("basis", "Exponential decay")
    best, scale, seen = user.settings, user.control("parameters").sliders["k"].scale, set()

    def check():
        seen.add(k := user.fit.parameters["k"])
        X = np.column_stack([np.ones(60), np.exp(-k * columns["t"])])
        np.testing.assert_allclose(user.fit.original, np.linalg.lstsq(X, columns["y"])[0], 1e-9)
        canvas, points = user.canvas("residuals"), user.mark("residuals", "data")
        assert canvas.box.bottom < points.y.min() < points.y.max() < canvas.box.top
        assert not any("by hand" in note for note in warnings_in(user.window.strip.notes))

    slide(user, "k", 0.2, 0.9, check)
    assert len(seen) == 5
    assert roles(user) == {"k": "set"}
    assert user.control("parameters").sliders["k"].scale == scale
    user.assert_picture_is_current()
    user.menu("Undo")
    assert user.settings == best
    user.menu("Redo")
    user.click(user.control("parameters").best)
    assert user.fit.parameters["k"] == pytest.approx(best_rate(columns), 1e-6)
    assert roles(user) == {"k": "fitted"}


def test_keys_and_typing_set_a_parameter(scientist):
    user = scientist
    user.choose("basis", "Exponential decay")
    slider = user.control("parameters").sliders["k"]
    user.enter(slider.field, "-0.25")
    assert user.fit.parameters == {"k": -0.25}
    QTest.keyClick(slider.groove, Qt.Key.Key_Right)
    user.settle()
    assert -0.25 < user.fit.parameters["k"] < -0.24
    user.enter(slider.field, "fast")
    assert "must be a number" in user.section("parameters").problem.text()


def test_the_others_are_fitted_while_one_is_held(scientist, columns):
    user = scientist
    user.choose("basis", "Dose–response")
    controls = user.control("parameters")
    user.click(controls.holds["hill"])
    user.enter(controls.sliders["hill"].field, "1")
    user.click(controls.best)
    assert roles(user) == {"ec50": "fitted", "hill": "held"}
    found = curve_fit(
        lambda t, a, b, c: a + b * t / (c + t), columns["t"], columns["y"], [8, -7, 1], ftol=1e-14
    )[0]
    assert user.fit.parameters == pytest.approx({"ec50": found[2], "hill": 1}, 1e-5)
    user.click(controls.holds["hill"])
    assert roles(user) == {"ec50": "fitted", "hill": "fitted"}
    assert user.fit.parameters["hill"] != 1


def test_a_new_target_is_searched_again(scientist):
    user = scientist
    user.choose("basis", "Sinusoid")
    assert user.fit.parameters["period"] > 5
    user.choose("target", "wave")
    assert user.fit.parameters["period"] == pytest.approx(1.7, 0.01)


def test_a_curve_and_a_basis_take_each_others_place(scientist):
    user = scientist
    user.tick("inputs", "batch")
    user.tick("inputs", "wave")
    user.penalty("ridge")
    user.choose("basis", "Exponential decay")
    settings = user.settings
    assert (settings.features.inputs, settings.data.by) == (("t",), "batch")
    assert user.fit.is_least_squares
    assert user.control("formula").text() == "a + b*exp(-k*x)"
    user.tick("inputs", "wave")
    assert user.settings.features.adjust == ("wave",)
    user.tick("inputs", "wave")
    user.choose("basis", "Logistic")
    assert list(user.control("parameters").sliders) == ["k[a]", "x0[a]"]
    user.choose("basis", "Polynomial")
    assert (user.settings.features.model, user.settings.features.parameters) == (None, ())
    user.assert_picture_is_current()


def test_a_switch_shares_a_parameter_and_a_slider_moves_the_chosen_group(scientist):
    user = scientist
    user.document.edit(by="batch", model="decay")
    user.settle()
    sliders, switches = user.control("parameters"), user.control("share")
    before = user.fit.parameters
    assert (switches.tests["b"].text(), list(before)) == ("p < 0.0001", ["k[a]", "k[b]"])
    QTest.keyClick(sliders.group, Qt.Key.Key_Down)
    slide(user, "k[b]", 0.5, 0.9)
    assert user.fit.parameters["k[a]"] == before["k[a]"]
    assert user.fit.parameters["k[b]"] > 2 * before["k[b]"]
    switches.switches["k"].click()
    user.settle()
    assert (user.settings.features.share, roles(user)) == (("k",), {"k": "fitted"})
    assert user.fit.parameters["k"] == pytest.approx(0.6, abs=0.02)
    assert not sliders.group.isVisible()


def test_a_penalty_leaves_the_parameters_until_it_is_taken_away(scientist):
    user = scientist
    user.choose("basis", "Exponential decay")
    best = user.fit.parameters
    user.penalty("ridge")
    assert (user.fit.parameters, roles(user)) == (best, {"k": "set"})
    user.penalty("none")
    assert roles(user) == {"k": "fitted"}


@pytest.mark.parametrize(("curve", "moved"), [("Exponential decay", 1), ("Logistic", 2)])
def test_dragging_on_the_error_sets_the_parameters(scientist, curve, moved):
    user = scientist
    user.choose("basis", curve)
    assert user.window.pages.board.shown == ("fit", "estimates", "residuals", "parameters")
    assert "solver: local optimum" in user.window.strip.details.text
    canvas = user.canvas("parameters")
    figure, (left, right, bottom, top) = canvas.figure, canvas.figure.box
    place = 0.3 * left + 0.7 * right, 0.4 * bottom + 0.6 * top
    start = canvas.pixel_of((left + right) / 2, (bottom + top) / 2)
    user.drag(canvas.viewport(), [start, canvas.pixel_of(*place)])
    axes, values = (figure.x, figure.y), user.fit.parameters.values()
    assert len(values) == moved
    for axis, value, wanted in zip(axes, values, place, strict=False):
        assert axis.at(value) == pytest.approx(wanted, abs=0.02 * (axis.high - axis.low))
    assert canvas.figure.marks[0] is figure.marks[0]
    user.assert_picture_is_current()


def test_a_project_keeps_held_and_hand_set_parameters(scientist, tmp_path):
    user = scientist
    user.choose("basis", "Logistic")
    user.click(user.control("parameters").holds["x0"])
    slide(user, "k", 0.2, 0.4)
    features = user.settings.features
    user.menu("Save Project As")
    user.pick_file(tmp_path / "p.regviz")
    user.menu("Step")
    user.open(tmp_path / "p.regviz")
    assert (user.settings.features, roles(user)) == (features, {"k": "set", "x0": "held"})
    assert user.control("parameters").holds["x0"].isChecked()


def test_a_curve_with_no_numeric_input_is_refused(scientist):
    scientist.tick("inputs", "t")
    scientist.choose("basis", "Power law")
    assert "one input" in scientist.section("basis").problem.text()
    assert scientist.control("basis").value == "linear"


def test_a_search_can_be_cancelled(scientist, monkeypatch):
    def endless(*_):
        while True:
            checkpoint()
            time.sleep(0.005)

    user = scientist
    user.choose("basis", "Exponential decay")
    slide(user, "k", 0.2, 0.4)
    before = user.settings
    monkeypatch.setattr("regviz.model.nonlinear.one_curve.search", endless)
    QTest.mouseClick(user.control("parameters").best, Qt.MouseButton.LeftButton)
    user.until(user.window.strip.cancel.isVisible)
    user.click(user.window.strip.cancel)
    assert user.settings == before
    user.assert_picture_is_current()


def test_a_curve_takes_the_place_of_a_smooth(scientist):
    user = scientist
    user.penalty("smooth")
    assert user.settings.features.basis == "spline"
    user.choose("basis", "Exponential decay")
    assert user.fit.design.names == ("exp(-k*t)",)
    assert roles(user) == {"k": "fitted"}


def test_a_curve_takes_time_as_its_input(user, columns, write):
    user.open(write({"wave": columns["wave"], "Time": columns["t"], "y": columns["y"]}))
    assert user.settings.features.inputs == ("wave", "Time")
    user.choose("basis", "Exponential decay")
    assert user.settings.features.inputs == ("Time",)


def test_a_typed_curve_leaves_nothing_behind(scientist):
    user, editor = scientist, scientist.control("terms")
    user.enter(editor.field, "A*exp(-k*x)")
    user.click(
        next(b for b in editor.findChildren(QToolButton) if b.text() == "✕" and b.isVisible())
    )
    assert (user.fit.design.original_names, user.fit.problem.intercept) == (("t",), True)
    user.enter(editor.field, "A*exp(-k*x)")
    user.choose("basis", "Michaelis–Menten")
    assert (user.fit.design.names, roles(user)) == (("t/(K+t)",), {"K": "fitted"})


def test_a_drag_ends_when_its_slider_goes(scientist):
    scientist.document.edit(model="decay")
    scientist.settle()
    groove = scientist.control("parameters").sliders["k"].groove
    QTest.mousePress(groove, Qt.MouseButton.LeftButton, pos=QPoint(groove.width() // 2, 10))
    assert scientist.document.dragging
    scientist.document.edit(model="peak")
    scientist.settle()
    assert not scientist.document.dragging
    QTest.mouseRelease(scientist.window, Qt.MouseButton.LeftButton)
