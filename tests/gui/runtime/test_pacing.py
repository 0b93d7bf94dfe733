"""The window is painted once for each change, and never piles work into one turn of the loop."""

from PySide6.QtCore import QEvent, QObject


class Paints(QObject):
    def __init__(self, widget):
        super().__init__(widget)
        self.heights = []
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.heights.append(watched.height())
        return False


def test_a_plot_is_painted_only_at_the_size_that_the_strip_leaves_it(user):
    user.window.strip.unfold.toggle()
    user.settle()
    viewport = user.canvas("fit").viewport()
    paints, before = Paints(viewport), viewport.height()
    user.window.strip.unfold.toggle()
    viewport.update()
    user.settle()
    assert paints.heights == [viewport.height()] and viewport.height() > before


def test_demands_for_a_paint_wait_for_the_next_turn_and_are_met_together(user):
    viewport = user.canvas("fit").viewport()
    paints = Paints(viewport)
    for _ in range(3):
        viewport.repaint()
    assert not paints.heights
    user.settle()
    assert len(paints.heights) == 1


def test_in_a_drag_the_handle_waits_for_its_frame_but_not_for_ever(user):
    pacing, groove = user.window.pacing, user.control("degree").groove
    paints = Paints(groove)
    pacing.frame_expected(dragging=True)
    groove.repaint()
    assert not paints.heights and pacing.waiting
    user.settle()
    assert len(paints.heights) == 1
