"""Seconds from launching a command to its fitted curve being on the screen. Needs Xvfb.

python tests/packaging/start_time.py dist/regviz/regviz
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from regviz.figures.core.theme import LIGHT

WIDTH, HEIGHT, RUNS = 1280, 720, 7
# More than an icon or a legend has of the colour.
CURVE_PIXELS = 200


def start_once(command, screen, environment):
    colour = int(LIGHT.inks["fit"][1:], 16)
    while np.count_nonzero(screen & 0xFFFFFF == colour):
        time.sleep(0.05)
    started = time.perf_counter()
    with subprocess.Popen(command, env=environment) as program:
        try:
            while np.count_nonzero(screen & 0xFFFFFF == colour) < CURVE_PIXELS:
                if program.poll() is not None or time.perf_counter() - started > 60:
                    sys.exit("No curve appeared.")
                time.sleep(0.02)
            return time.perf_counter() - started
        finally:
            program.terminate()


def main(command):
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-displayfd", "1", "-noreset", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
        with subprocess.Popen(["Xvfb", *flags, "-fbdir", folder], stdout=subprocess.PIPE) as server:
            try:
                display = f":{int(server.stdout.readline())}"
                own = {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb", "REGVIZ_HOME": folder}
                # The pixels come last, after a header.
                file = Path(folder, "Xvfb_screen0")
                screen = np.memmap(file, np.uint32, "r", file.stat().st_size - 4 * WIDTH * HEIGHT)
                _, *warm = (start_once(command, screen, os.environ | own) for _ in range(RUNS + 1))
            finally:
                server.terminate()
    print(f"median {statistics.median(warm):.2f} s, from {min(warm):.2f} to {max(warm):.2f}")


if __name__ == "__main__":
    main(sys.argv[1:])
