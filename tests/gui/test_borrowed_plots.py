"""A page keeps a plot of another page only while it shows it."""

import gc
import weakref

from regviz.gui.views.plot import PlotView
from tests.gui.random_user import turn


def test_a_borrowed_plot_is_freed_when_it_leaves_the_page(user):
    pages = user.window.pages
    user.show("learning")
    usual, before = pages.board.shown, len(pages.findChildren(PlotView))
    pages.arrange(("fit", "residuals"))
    user.settle()
    borrowed = [weakref.ref(view) for view in pages.views]
    pages.arrange(usual)
    user.settle()
    turn()
    gc.collect()
    assert len(pages.findChildren(PlotView)) == before
    assert [view() for view in borrowed] == [None, None]
    pages.arrange(("fit",))
    user.settle()
    user.assert_picture_is_current()
