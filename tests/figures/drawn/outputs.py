"""All that these tests know of the two renderers and of the export of numbers."""

import csv
import io

import numpy as np
import PIL.Image
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from regviz.export.pictures.page import draw_page
from regviz.export.pictures.painting import paint
from regviz.export.pictures.rendering import render
from regviz.export.pictures.sheet import Sheet
from regviz.export.tables.cells import save_csv
from regviz.export.tables.numbers import figure_rows
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Box, Figure
from regviz.figures.core.theme import LIGHT
from regviz.gui.views.canvas import Canvas

__all__ = ["LIGHT", "Axis", "Box", "Figure"]


def exported_page(figure):
    """Return matplotlib's axes, which cover the page."""
    return paint(draw_page([figure], Sheet(), LIGHT)[0], 100).axes[0]


def exported_marks(figure):
    """Return matplotlib's artists inside the plot, and a function to their plot coordinates."""
    artists = [artist for artist in exported_page(figure).get_children() if _is_in_plot(artist)]
    frame, (left, right, bottom, top) = artists[0].get_clip_box(), figure.box

    def to_plot(places):
        shares = (artists[0].get_transform().transform(places) - frame.p0) / frame.size
        return (left, bottom) + shares * (right - left, top - bottom)

    return artists, to_plot


def _is_in_plot(artist):
    return artist.zorder == 1 and artist.get_clip_on() and artist.get_clip_box() is not None


def exported_pixels(figure):
    picture, _ = render([figure], "png", Sheet(dpi=130))
    return np.asarray(PIL.Image.open(io.BytesIO(picture)).convert("RGB"), int)


def exported_rows(figure, path):
    save_csv(figure_rows(figure), path)
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream))


def open_canvas():
    canvas = Canvas()
    canvas.set_style(LIGHT, QApplication.font(), 1.0)
    canvas.resize(700, 480)
    canvas.show()
    return canvas


def canvas_pixels(canvas, figure):
    canvas.show_figure(figure, False)
    QApplication.processEvents()
    image = canvas.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits(), int).reshape(image.height(), image.width(), 4)[..., :3]
