"""Make the pictures in docs/images from the real window: python docs/screenshots.py [NAME...]

Each function follows the steps of the guide's page of that name.
"""

import sys
import time
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).resolve().parent
RESOURCES = DOCS.parent / "resources"
SIZE = 1366, 768
sys.path.insert(0, str(DOCS.parent))

from tests.benchmarks.frames import screen  # noqa: E402


def rest(user):
    """Wait for the progress bar to go, and for the axis of the stems to end its glide."""
    user.settle()
    end = time.monotonic() + 0.4
    user.until(lambda: time.monotonic() > end and not user.window.strip.progress.isVisible())


def grab(user):
    from PIL import ImageQt

    user.settle()
    return ImageQt.fromqpixmap(user.window.grab()).convert("RGB")


def press(user, text, within=None):
    """A plot's tools are hidden until the pointer is on it, so name that plot as `within`."""
    from PySide6.QtWidgets import QAbstractButton

    parent = user.window.pages.board.views[within] if within else user.window
    buttons = parent.findChildren(QAbstractButton)
    next(b for b in buttons if b.text() == text and (within or b.isVisible())).click()
    user.settle()


def overfitting(user):
    user.menu("State crime")
    user.penalty("none")
    user.choose("target", "poverty")
    user.document.edit(inputs=("hs_grad",))
    user.enter("degree", 12)


def inputs(user):
    user.menu("State crime")
    user.choose("target", "poverty")
    user.document.edit(inputs=("violent", "murder", "hs_grad", "single", "white", "urban"))
    user.click(user.control("lam").best)
    press(user, "Table", within="coefficients")


def groups(user):
    user.menu("Palmer penguins")
    user.choose("by", "species")
    press(user, "Parallel")


def curves(user):
    user.open(RESOURCES / "examples" / "yeast.csv")
    user.document.edit(model="logistic")


def outliers(user):
    user.menu("State crime")
    user.penalty("none")
    user.document.edit(inputs=("urban",))
    user.settle()
    user.menu("Pin This Fit")
    user.choose("loss", "Bisquare")
    press(user, "Table", within="coefficients")


def yes_no(user):
    user.menu("Palmer penguins")
    user.choose("target", "sex")
    user.choose("by", "species")
    press(user, "Parallel")
    press(user, "Read back", within="fit")


def teaching(user):
    user.window.teaching.open(RESOURCES / "lessons" / "02-choosing-the-degree.toml")
    user.settle()
    user.present(*SIZE)
    press(user, "Show me")
    press(user, "Next")
    press(user, "C")
    press(user, "Show me")


def play(user):
    """Write the README's animation."""
    frames = []

    def film(milliseconds):
        frames.append((grab(user).resize((960, 540), Image.Resampling.LANCZOS), milliseconds))

    def pause():
        rest(user)
        film(1500)

    def drag(field, values):
        user.document.set_dragging(True)
        for value in values:
            user.document.edit(**{field: value})
            film(200)
        user.document.set_dragging(False)
        pause()

    pause()
    drag("degree", range(4, 16))
    user.penalty("lasso")
    pause()
    lam = user.settings.penalization.lam
    drag("lam", [lam * 10 ** (k / 4) for k in (*range(0, -8, -1), *range(-6, 5), 3, 2, 1, 0)])
    pictures, durations = zip(*frames, strict=True)
    palette = pictures[-1].quantize(255, Image.Quantize.FASTOCTREE)
    first, *others = (one.quantize(palette=palette, dither=Image.Dither.NONE) for one in pictures)
    path = DOCS / "images" / "play.gif"
    first.save(path, append_images=others, duration=durations, loop=0, optimize=True)


def main(names):
    from PySide6.QtGui import QCursor

    from regviz.gui import app
    from regviz.workflow.examples import first_look
    from tests.gui.driver import User

    app.application()
    QCursor.setPos(SIZE[0] + 10, SIZE[1] + 10)
    for steps in (play, overfitting, inputs, groups, curves, outliers, yes_no, teaching):
        name = steps.__name__.replace("_", "-")
        if names and name not in names:
            continue
        user = User(app.open_window(first_look("sine")))
        user.window.setGeometry(0, 0, *(1280, 720) if steps is play else SIZE)
        user.window.engine.warmup.wait_for("subset")
        user.settle()
        steps(user)
        if steps is not play:
            rest(user)
            picture = grab(user).quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
            picture.save(DOCS / "images" / f"{name}.png", optimize=True)
        user.leave()


if __name__ == "__main__":
    with screen():
        main(sys.argv[1:])
