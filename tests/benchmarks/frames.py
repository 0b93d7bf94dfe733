"""How long the real window takes to answer, under Xvfb at 1400×900.

    python tests/benchmarks/frames.py [WORD...]     only the measurements whose names have a word

A step is timed from sending the mouse event to the end of the paint that shows its result.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))


@contextmanager
def screen():
    """An X server and a home folder of the benchmark's own."""
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1400x900x24", "-noreset"]
    server = subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL)
    try:
        with tempfile.TemporaryDirectory() as home:
            number = os.read(reading, 16).decode().strip()
            os.environ.update(DISPLAY=f":{number}", QT_QPA_PLATFORM="xcb", REGVIZ_HOME=home)
            yield
    finally:
        server.terminate()
        server.wait()


def launch_child():
    """The `regviz` command itself, reporting its first painted fit and then its memory."""
    from regviz.cli.main import main
    from regviz.gui import app

    plain = app.open_window

    def watched(settings, own_process):
        import psutil
        from PySide6.QtCore import QTimer

        from tests.benchmarks.stopwatch import Stopwatch

        def finish():
            print(psutil.Process().memory_info().rss / 1e6, flush=True)
            window.projects.close_without_saving()

        def first_picture():
            watch.painted.disconnect()
            print(time.time(), flush=True)
            # By then the solvers have been loaded too.
            QTimer.singleShot(5000, finish)

        window = plain(settings, own_process=own_process)
        watch = Stopwatch(window)
        watch.painted.connect(first_picture)
        return window

    app.open_window = watched
    main([])


def launches():
    seconds, memory = [], []
    for _ in range(5):
        start = time.time()
        lines = subprocess.check_output([sys.executable, __file__, "--child"], text=True).split()
        seconds.append(float(lines[0]) - start)
        memory.append(float(lines[1]))
    print(f"launch to first fitted curve, warm: median {sorted(seconds)[2]:.2f} s (target 2)")
    print(f"memory, default example: {max(memory):.0f} MB (target 350)")


def main(words):
    def wanted(name):
        return not words or any(word in name for word in words)

    with screen():
        subprocess.run([sys.executable, "-m", "regviz", "--compile-kernels"], capture_output=True)
        if wanted("launch memory"):
            launches()
        subprocess.run([sys.executable, __file__, "--measure", *words], check=True)


def measure(words):
    from tests.benchmarks.frame_scenarios import SCENARIOS, opened

    print(f"{'in ms':<46}{'median':>8}{'95%':>8}{'target':>8}{'idle':>8}{'÷ idle':>8}")
    for name, (target, scenario) in SCENARIOS.items():
        if not words or any(word in name for word in words):
            with opened() as bench:
                times = sorted(scenario(bench))
                idle = bench.idle_repaint()
            median, high = times[len(times) // 2], times[int(0.95 * len(times))]
            ratio = (high if "while" in name else median) / idle
            print(
                f"{name:<46}{median:8.1f}{high:8.1f}{target:8}{idle:8.1f}{ratio:8.2f}", flush=True
            )


if __name__ == "__main__":
    if sys.argv[1:] == ["--child"]:
        launch_child()
    elif sys.argv[1:2] == ["--measure"]:
        measure(sys.argv[2:])
    else:
        main(sys.argv[1:])
