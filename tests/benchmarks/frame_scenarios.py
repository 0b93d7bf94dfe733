"""What the frames benchmark does to the window."""

import time
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QTimer
from PySide6.QtTest import QTest

from regviz.data.frames import as_table
from regviz.gui import app
from regviz.model.settings import Data, Settings
from regviz.project.migration import format_1_start
from regviz.workflow.examples import example
from tests.benchmarks.stopwatch import Stopwatch
from tests.gui.driver import LEFT, PLAIN, User

STEPS = 200
PAUSE_MS = 8
LASSO = example("sine").changed(n=100, degree=9, penalty="lasso", lam=0.03)
RIDGE = LASSO.changed(penalty="ridge")


class Bench(User):
    def __init__(self, window):
        super().__init__(window)
        self.watch = Stopwatch(window)

    def start(self, settings, topic="explore"):
        self.window.engine.warmup.wait_for("subset")
        self.document.open(settings)
        self.window.pages.show_view(topic, ())
        self.settle()

    def pause(self, milliseconds=PAUSE_MS):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def timed_drag(self, widget, points, before_step=lambda: None):
        """Milliseconds for each move that changes the settings."""
        times, loop = [], QEventLoop()
        self.watch.painted.connect(loop.quit)
        QTest.mousePress(widget, LEFT, PLAIN, points[0])
        for point in points[1:]:
            before_step()
            self.pause()
            before, start = self.settings, time.perf_counter()
            QTest.mouseMove(widget, point)
            if self.settings != before:
                loop.exec()
                times.append(1000 * (time.perf_counter() - start))
        QTest.mouseRelease(widget, LEFT, PLAIN, points[-1])
        self.watch.painted.disconnect()
        return times

    def timed_slide(self, field, low, high, stops, before_step=lambda: None):
        groove = self.control(field).groove
        there = np.linspace(low, high, stops)
        shares = np.resize(np.concatenate([there, there[-2:0:-1]]), STEPS)
        points = [QPoint(round(8 + share * (groove.width() - 16)), 10) for share in shares]
        return self.timed_drag(groove, points, before_step)

    def idle_repaint(self):
        self.settle()
        self.window.removeEventFilter(self.window.pacing)
        times = []
        for _ in range(31):
            start = time.perf_counter()
            # A plot is opaque, so repainting the window alone would pass it by.
            for view in self.window.pages.views:
                view.canvas.viewport().update()
            self.window.repaint()
            times.append(1000 * (time.perf_counter() - start))
        return float(np.median(times))


@contextmanager
def opened():
    app.application()
    window = app.open_window(example("sine"), own_process=True)
    window.setGeometry(0, 0, 1400, 900)
    bench = Bench(window)
    bench.settle()
    yield bench
    bench.leave()
    bench.pause()


def lambda_steps(settings, topic="explore"):
    def run(bench):
        bench.start(settings() if callable(settings) else settings, topic)
        return bench.timed_slide("lam", 0.1, 0.9, 60)

    return run


def degree_steps(bench, settings=LASSO):
    """Over more degrees than are cached, so that each is solved afresh on every round."""
    bench.start(settings)
    slider = bench.control("degree")
    groove, shares = slider.groove, np.resize(np.arange(5, 14) / slider.groove.maximum(), STEPS)
    return bench.timed_drag(
        groove, [QPoint(round(8 + s * (groove.width() - 16)), 10) for s in shares]
    )


def parameter_steps(model, name):
    def run(bench):
        bench.start(LASSO.changed(model=model, basis="linear", penalty="none", lam=None))
        groove = bench.control("parameters").sliders[name].groove
        shares = np.resize(np.linspace(0.2, 0.8, 30), STEPS)
        return bench.timed_drag(groove, [QPoint(round(s * groove.width()), 10) for s in shares])

    return run


def point_drag(bench):
    bench.start(LASSO)
    canvas, points = bench.canvas("fit"), bench.mark("fit", "data")
    start = canvas.pixel_of(points.x[0], points.y[0])
    turns = np.linspace(0, 4 * np.pi, STEPS)
    circle = [canvas.pixel_of(0.5 + 0.3 * np.cos(t), 0.8 * np.sin(t)) for t in turns]
    return bench.timed_drag(canvas.viewport(), [start, *circle])


def time_to_fill(topic, plot, done):
    """From asking for a plot until `done` says so, on a new sample each time."""

    def run(bench):
        times = []
        bench.start(LASSO, topic)
        bench.window.pages.arrange((plot,))
        for seed in range(1, 12):
            bench.settle()
            start = time.perf_counter()
            bench.document.edit(seed=seed)
            while bench.scheduler.behind or not done(bench.canvas(plot).figure):
                bench.pause(2)
            times.append(1000 * (time.perf_counter() - start))
        return times

    return run


def mapped(degree):
    def done(figure):
        cells = [mark for mark in figure.marks if mark.label == "MSE"]
        return bool(cells) and np.isfinite(cells[0].values[degree]).all()

    return done


def lambda_steps_while_busy(topic):
    """Whenever the background work ends, a new sample starts it again."""

    def run(bench):
        def keep_busy():
            if not bench.window.engine.tasks():
                bench.document.edit(seed=bench.settings.data.source.seed + 1)
                while bench.scheduler.behind:
                    bench.pause(1)

        bench.start(LASSO, topic)
        return bench.timed_slide("lam", 0.1, 0.9, 60, keep_busy)

    return run


def ten_million_rows(inputs):
    rng = np.random.default_rng(0)
    columns = {f"x{j}": rng.uniform(0, 1, 10_000_000) for j in range(inputs)}
    y = sum(np.sin(6 * x) for x in columns.values()) + rng.normal(0, 0.3, 10_000_000)
    settings = format_1_start(as_table(columns | {"y": y}))
    return settings.changed(degree=9, penalty="lasso", lam=100.0)


def in_groups(rows, **model):
    rng = np.random.default_rng(0)
    x, codes = rng.uniform(0, 1, rows), np.arange(rows) % 10
    y = np.exp(1 + x + 0.1 * codes * (1 + x) + rng.normal(0, 0.2, rows))
    table = as_table({"x": x, "group": np.array(list("abcdefghij"))[codes], "y": y})
    return Settings(Data(table, "y", cv=10, by="group")).changed(inputs=("x",), **model)


def power_steps(rows):
    def run(bench):
        bench.start(in_groups(rows, power=0.5))
        return bench.timed_slide("power", 0.1, 0.7, 45)

    return run


def pooling_steps(rows):
    return lambda_steps(lambda: in_groups(rows, penalty="pooling", lam=1.0))


def under_loss(loss, rows):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, rows)
    y = np.sin(2 * np.pi * x) + 0.2 * rng.standard_t(3, rows)
    if loss == "logistic":
        y = 1.0 * (2 * np.sin(2 * np.pi * x) > rng.logistic(size=rows))
    data = Data(as_table({"x": x, "y": y}), "y", loss=loss, cv=10 if rows == 100 else None)
    model = {"basis": "poly", "degree": 9, "penalty": "lasso", "lam": 0.0003 * rows}
    return Settings(data).changed(inputs=("x",), **model)


def loss_steps(loss, field, rows):
    def run(bench):
        if field == "degree":
            return degree_steps(bench, under_loss(loss, rows))
        bench.start(under_loss(loss, rows))
        return bench.timed_slide(field, 0.1, 0.9, 60)

    return run


# Each target is a multiple of the time to repaint the idle window.
SCENARIOS = {
    "λ step, n=100, degree 9, lasso": (1.75, lambda_steps(LASSO)),
    "degree step, 5 to 13, same": (2.75, degree_steps),
    "power step, n=100, 10 groups": (4, power_steps(100)),
    "power step, a million rows, 10 groups": (4, power_steps(1_000_000)),
    "pooling step, n=100, 10 groups": (4, pooling_steps(100)),
    "pooling step, a million rows, 10 groups": (4, pooling_steps(1_000_000)),
    "parameter step, n=100, decay": (2.75, parameter_steps("decay", "k")),
    "parameter step, n=100, peak": (2.75, parameter_steps("peak", "centre")),
    "λ step, n=100,000": (1.75, lambda_steps(LASSO.changed(n=100_000))),
    "λ step, ten million rows": (1.75, lambda_steps(lambda: ten_million_rows(1))),
    "λ step, ten million rows, three inputs": (1.75, lambda_steps(lambda: ten_million_rows(3))),
    "λ step, sparse-recovery": (1.75, lambda_steps(example("sparse-recovery"))),
    **{
        f"λ step, Theory: {title}": (1.75, lambda_steps(settings, topic))
        for title, topic, settings in (
            ("Geometry", "geometry", LASSO),
            ("Rank", "rank", RIDGE),
            ("Matrices", "matrices", RIDGE),
            ("Null space", "null-space", RIDGE.changed(n=6)),
            ("Prior", "prior", LASSO),
            ("Posterior", "posterior", RIDGE),
            ("Solver", "descent", LASSO),
        )
    },
    # These may take 1.5 degree steps of squared error.
    **{
        f"{name} step, {loss}, n={rows:,}": (4.1, loss_steps(loss, field, rows))
        for rows in (100, 1_000_000)
        for name, field, loss in (
            ("λ", "lam", "logistic"),
            ("degree", "degree", "logistic"),
            ("δ", "threshold", "huber"),
            ("τ", "quantile", "quantile"),
        )
    },
    "point drag": (2.75, point_drag),
    "map filled to degree 20": (55, time_to_fill("map", "map", mapped(20))),
    "fan of 200 fits": (33, time_to_fill("variance", "fan", lambda f: f.remark == "200 samples")),
    "λ step while the map fills": (3.5, lambda_steps_while_busy("map")),
    "λ step while fan and bias–variance run": (3.5, lambda_steps_while_busy("variance")),
    "λ step while the learning curves run": (3.5, lambda_steps_while_busy("learning")),
}
