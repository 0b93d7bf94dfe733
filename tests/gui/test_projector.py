"""Projector mode, and hiding the sidebar."""

from regviz.figures.topics import TOPICS
from regviz.gui.panels.trays.theory import DescentBar


def test_projector_mode_enlarges_the_plots_and_keeps_the_error_plot(user):
    pages, field = user.window.pages, user.control("degree").field
    title = pages.views[0].title
    height, width = title.fontMetrics().height(), field.width()
    user.menu("Projector Mode")
    assert pages.board.shown == ("fit", "error")
    assert title.fontMetrics().height() > 1.5 * height and field.width() > 1.2 * width
    user.menu("Sidebar")
    assert pages.board.shown == ("fit", "coefficients", "error")
    assert title.fontMetrics().height() > 1.4 * height


def test_projector_mode_enlarges_the_controls_and_the_words(user):
    user.show("descent")
    window, bar = user.window, user.window.findChild(DescentBar)
    parts = [
        *(user.control("degree").field, window.menuBar(), window.pages.tabs, window.strip.note),
        *(window.strip.readings, bar.once, bar.step.field, bar.method),
        window.pages.head.switches["Theory"].buttons["rank"],
        window.pages.board.views["descent"].caption,
    ]
    before = [part.font().pointSizeF() for part in parts]
    user.menu("Projector Mode")
    for part, size in zip(parts, before, strict=True):
        assert part.font().pointSizeF() > 1.2 * size, part


def test_projector_mode_leaves_the_layout_as_it_found_it(user):
    window, pages = user.window, user.window.pages
    user.show("residuals")
    pages.arrange(("residuals", "qq", "leverage"))
    user.show("explore")
    pages.arrange(("fit", "path", "table"))
    window.splitter.moveSplitter(window.splitter.sizes()[0] + 20, 1)
    user.settle()

    def layout():
        shown = {key: board.shown for key, board in pages.boards.items()}
        return shown, window.size(), window.splitter.sizes(), window.sidebar.isVisible()

    before = layout()
    user.menu("Projector Mode")
    user.click(pages.head.sidebar_button)
    assert not window.sidebar.isVisible() and not window.menus.actions["Sidebar"].isChecked()
    pages.arrange(("error",))
    user.menu("Projector Mode")
    assert layout() == before


def test_a_problem_is_seen_while_the_sidebar_is_hidden(user):
    user.menu("Sidebar")
    user.document.edit(degree=99)
    user.settle()
    assert "degree" in user.notice("problem").text


def test_every_projected_page_fits_a_small_screen_with_its_topics_whole(user):
    user.menu("Projector Mode")
    user.menu("Ridge")
    for key, topic in TOPICS.items():
        user.show(key)
        assert (user.window.width(), user.window.height()) == (1280, 720), key
        if switch := user.window.pages.head.switches.get(topic.page):
            button = switch.buttons[key]
            assert button.width() > button.fontMetrics().horizontalAdvance(topic.title), key
