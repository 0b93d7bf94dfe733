"""Make the pictures in docs/images from the real window: python docs/screenshots.py"""

import sys
import time
from pathlib import Path

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent))

from tests.benchmarks.frames import screen  # noqa: E402


def main():
    from PIL import Image, ImageQt
    from PySide6.QtWidgets import QPushButton

    from regviz.figures.core.scene import Look
    from regviz.gui import app
    from regviz.workflow.examples import example, first_look
    from tests.gui.driver import User

    app.application()
    user = User(app.open_window(first_look("sine")))
    window, document = user.window, user.document
    window.setGeometry(0, 0, 1280, 720)
    window.engine.warmup.wait_for("subset")

    def shoot(name):
        user.settle()
        user.until(lambda: not window.strip.progress.isVisible())
        window.grab().save(str(DOCS / "images" / f"{name}.png"))

    def show(settings, topic="explore", **look):
        document.open(settings, Look(**look))
        user.show(topic)

    frames = []

    def film(milliseconds):
        user.settle()
        picture = ImageQt.fromqpixmap(window.grab()).convert("RGB")
        frames.append((picture.resize((960, 540), Image.Resampling.LANCZOS), milliseconds))

    def rest(name=None):
        user.settle()
        # Long enough for the axis of the stems to end its glide.
        end = time.monotonic() + 0.4
        user.until(lambda: time.monotonic() > end and not window.strip.progress.isVisible())
        film(1500)
        if name:
            shoot(name)

    def drag(field, values):
        document.set_dragging(True)
        for value in values:
            document.edit(**{field: value})
            film(200)
        document.set_dragging(False)

    rest()
    drag("degree", range(4, 16))
    rest("overfit")
    user.penalty("lasso")
    rest("explore")
    lam = user.settings.penalization.lam
    drag("lam", [lam * 10 ** (k / 4) for k in (*range(0, -8, -1), *range(-6, 5), 3, 2, 1, 0)])
    rest()
    pictures, durations = zip(*frames, strict=True)
    palette = pictures[-1].quantize(255, Image.Quantize.FASTOCTREE)
    first, *others = (own.quantize(palette=palette, dither=Image.Dither.NONE) for own in pictures)
    first.save(
        DOCS / "images" / "play.gif",
        append_images=others,
        duration=durations,
        loop=0,
        optimize=True,
    )
    user.menu("Present")
    window.setGeometry(0, 0, 1280, 720)
    rest("present")
    user.menu("Present")
    window.setGeometry(0, 0, 1280, 720)

    plain = first_look("sine")
    show(plain.changed(degree=1), overlay="squares", guess=(("", 0.15), ("x", -0.25)))
    shoot("by-hand")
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
