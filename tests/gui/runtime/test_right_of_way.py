"""Workers stop while the window is busy, and never for good."""

import threading

import pytest
from PySide6.QtCore import QObject

from regviz.gui.runtime import right_of_way
from regviz.gui.runtime.right_of_way import RightOfWay


@pytest.fixture
def traffic(qtbot, monkeypatch):
    monkeypatch.setattr(right_of_way, "_LONGEST_PAUSE_SECONDS", None)
    parent = QObject()
    made = RightOfWay(lambda: False, parent)
    yield made
    made.close()


def start(call):
    worker = threading.Thread(target=call, daemon=True)
    worker.start()
    worker.join(0.05)
    return worker


def test_a_worker_waits_until_the_window_is_back_in_its_event_loop(traffic, qtbot):
    traffic.work_begins()
    worker = start(lambda: traffic.give_way_to_window(after=-1))
    assert worker.is_alive()
    qtbot.waitUntil(lambda: not worker.is_alive(), timeout=180_000)


def test_background_work_waits_for_the_frame_and_closing_frees_it(traffic, qtbot):
    traffic.frame_wanted()
    worker = start(traffic.give_way_to_frames)
    qtbot.wait(30)
    assert worker.is_alive()
    traffic.close()
    worker.join(180)
    assert not worker.is_alive()


def test_a_window_that_is_itself_waiting_holds_a_worker_up_only_once(traffic, monkeypatch):
    traffic.work_begins()
    monkeypatch.setattr(right_of_way, "_LONGEST_PAUSE_SECONDS", 0.001)
    traffic.give_way_to_window(after=-1)
    monkeypatch.setattr(right_of_way, "_LONGEST_PAUSE_SECONDS", None)
    worker = start(lambda: traffic.give_way_to_window(after=-1))
    worker.join(180)
    assert not worker.is_alive()
