from PySide6.QtWidgets import QApplication

from regviz.gui.views.plot import PlotView


def spare_plots():
    return [widget for widget in QApplication.topLevelWidgets() if isinstance(widget, PlotView)]


def test_a_page_takes_the_plots_that_were_built_in_idle_moments(user):
    builder = user.window.plots.builder
    builder.start(0)
    user.until(lambda: not builder.isActive())
    spare = spare_plots()
    user.show("residuals")
    assert set(user.window.pages.views) < set(spare)
    assert set(spare_plots()) == set(spare) - set(user.window.pages.views)
    user.assert_picture_is_current()
