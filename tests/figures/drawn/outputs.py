"""All that these tests know of the two renderers and of the export of numbers."""

import csv
import io

import numpy as np
import PIL.Image
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from regviz.export.pictures.page import draw_page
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
    return draw_page([figure], Sheet(), LIGHT)[0].figure


def exported_axes(figure):
    return exported_page(figure).axes[0]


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
