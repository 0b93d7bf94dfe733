"""The size of a live page, the time to make it, and the time that a step of a slider takes.

python -m tests.benchmarks.live_page      # needs Chromium
"""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from tests.browser import DESKTOP, PHONE, Browser

FLAGS = "--example sine --degree 9 --lambda 0.01 --sweep basis penalty --sweep-range 1 20"
# Each step is timed from its event until the browser has laid out and painted the next frame.
STEPS = """(async () => {
  const times = [];
  for (const slider of document.querySelectorAll("input"))
    for (let stop = 0; stop <= slider.max; stop++) {
      await new Promise(requestAnimationFrame);
      const start = performance.now();
      slider.value = stop;
      slider.dispatchEvent(new Event("input"));
      await new Promise((painted) => setTimeout(painted));
      times.push(performance.now() - start);
    }
  return times;
})()"""


def time_steps(browser):
    """Return the median and the 95th percentile, and the mean CPU time of the page's thread."""

    def busy():
        metrics = browser.call("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    browser.call("Performance.enable", timeDomain="threadTicks")
    before, times = busy(), browser.run(STEPS)
    return *np.percentile(times, [50, 95]), 1000 * (busy() - before) / len(times)


def main(folder):
    print("| penalty | frames | MB | s | CPU s | desktop step, ms: median, 95%, CPU | phone |")
    for penalty in ("ridge", "lasso"):
        page, start = folder / f"{penalty}.html", time.perf_counter()
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        flags = [*FLAGS.split(), "--penalty", penalty, "--out", str(page)]
        subprocess.run([sys.executable, "-m", "regviz", "export", *flags], check=True)
        seconds = time.perf_counter() - start
        busy = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        with closing(Browser(shutil.which("chromium"), folder / penalty)) as browser:
            steps = [time_steps(browser.open(page, size)) for size in (DESKTOP, PHONE)]
            frames = np.prod(browser.each("input", "Number(e.max) + 1"))
        cells = [f"{page.stat().st_size / 1e6:.2f}", f"{seconds:.1f}", f"{busy:.1f}"]
        cells += ["{:.1f}, {:.1f}, {:.1f}".format(*times) for times in steps]
        print(f"| {penalty} | {frames} | {' | '.join(cells)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(Path(scratch))
