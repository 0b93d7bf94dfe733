import threading
from unittest.mock import Mock

from regviz.gui.app import Faults


def test_a_full_log_is_set_aside_and_only_one_old_log_is_kept(tmp_path):
    log = tmp_path / "new folder" / "regviz.log"
    faults = Faults(Mock(shown=()), log)
    for letter in "αβγ":
        faults(ValueError, ValueError("100% " + letter * 600_000), None)
        for thread in threading.enumerate():
            if thread.name == "regviz-log":
                thread.join()
    last_lines = {file.name: file.read_text("utf-8").split()[-1] for file in log.parent.iterdir()}
    assert {name: set(line) for name, line in last_lines.items()} == {
        "regviz.log": {"γ"},
        "regviz.log.1": {"β"},
    }
