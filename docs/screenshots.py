"""Make the pictures in docs/images from the real window: python docs/screenshots.py"""

import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent))

from tests.benchmarks.frames import screen  # noqa: E402


def main():
    from regviz.gui import app
    from regviz.workflow.examples import example
    from tests.gui.driver import User

    app.application()
    user = User(app.open_window(example("sine")))
    window, document = user.window, user.document
    window.setGeometry(0, 0, 1280, 760)
    window.engine.warmup.wait_for("subset")

    def shoot(name, settings, topic):
        document.open(settings)
        user.show(topic)
        user.until(lambda: not window.strip.progress.isVisible())
        window.grab().save(str(DOCS / "images" / f"{name}.png"))

    sparse = example("sparse-recovery")
    shoot("explore", example("sine").changed(degree=12, penalty="lasso", lam=0.1), "explore")
    shoot("overfit", example("sine").changed(degree=13, penalty="none"), "explore")
    shoot("compare", sparse.changed(pins=(sparse.changed(penalty="ridge", lam=80.0),)), "pinned")
    shoot("geometry", example("two-inputs").changed(lam=120.0), "geometry")
    shoot("residuals", example("engel"), "residuals")
    user.leave()


if __name__ == "__main__":
    with screen():
        main()
