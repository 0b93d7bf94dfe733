"""The slider that leaves out influential rows, through real widgets."""

import numpy as np

from regviz.data.frames import as_table
from regviz.gui.panels.trays.overturn import OverturnBar
from regviz.model.settings import Data, Settings
from tests.figures.drawn.test_overturn import X, Y


def test_the_slider_leaves_the_model_alone_until_the_button_is_pressed(launch):
    table = as_table({"x": X, "z": np.cos(np.arange(40)), "y": Y})
    user = launch(Settings(Data(table, "y")).changed(inputs=("x", "z")))
    user.show("overturn")
    bar, before = user.window.findChild(OverturnBar), user.settings
    user.enter(bar.left_out.field, 2)
    legend = user.scheduler.frame.figures["overturn-fit"].legend
    assert "2 rows left out" in [mark.label for mark in legend] and user.settings == before
    user.click(bar.exclude)
    assert user.settings.data.excluded.rows.tolist() == [38, 39]
    assert bar.left_out.value == 0 and not bar.exclude.isEnabled()
    user.menu("Undo")
    assert user.fit.sample.train_count == 40
