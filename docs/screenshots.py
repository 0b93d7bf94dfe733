"""Make the pictures in docs/images from the real window: python docs/screenshots.py"""

import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent))

from tests.benchmarks.frames import screen  # noqa: E402


def main():
    from PySide6.QtWidgets import QPushButton

    from regviz.figures.core.scene import Look
    from regviz.gui import app
    from regviz.workflow.examples import example
    from tests.gui.driver import User

    app.application()
    user = User(app.open_window(example("sine")))
    window, document = user.window, user.document
    window.setGeometry(0, 0, 1280, 760)
    window.engine.warmup.wait_for("subset")

    def shoot(name):
        user.settle()
        user.until(lambda: not window.strip.progress.isVisible())
        window.grab().save(str(DOCS / "images" / f"{name}.png"))

    def show(settings, topic="explore", **look):
        document.open(settings, Look(**look))
        user.show(topic)

    plain = example("sine").changed(penalty="none")
    show(plain.changed(degree=1), overlay="squares", guess=(("", 0.15), ("x", -0.25)))
    shoot("by-hand")
    show(plain.changed(degree=13))
    shoot("overfit")
    show(example("sine").changed(degree=12, penalty="lasso", lam=0.1))
    shoot("explore")
    show(plain, "pinned")
    buttons = window.pages.findChildren(QPushButton)
    user.click(next(button for button in buttons if button.text() == "Compare four degrees"))
    shoot("compare")
    show(example("two-inputs").changed(lam=120.0), "geometry")
    shoot("geometry")
    user.show("explore")
    window.opening.open_path(DOCS.parent / "resources" / "examples" / "penguins.csv")
    user.settle()
    document.edit(
        target="bill_depth_mm", inputs=("bill_length_mm",), basis="linear", penalty="none"
    )
    document.edit(by="species")
    document.set_look(overlay="confidence")
    shoot("own-file")
    user.leave()


if __name__ == "__main__":
    with screen():
        main()
