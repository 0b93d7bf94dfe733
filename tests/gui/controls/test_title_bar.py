"""Tools that move between a plot's title bar and its overflow."""

from PySide6.QtWidgets import QApplication, QLineEdit, QToolButton, QVBoxLayout, QWidget

from regviz.gui.views.title_bar import TitleBar


def test_a_tool_that_shrinks_as_it_gets_the_focus_back_keeps_the_tools_in_order(qtbot, qtlog):
    qtbot.addWidget(card := QWidget())
    bar, tools = TitleBar("Fit", QToolButton()), [QLineEdit() for _ in range(3)]
    rows = QVBoxLayout(card)
    rows.addWidget(bar)
    rows.addWidget(bar.overflow)
    for tool in tools:
        tool.setFixedWidth(100)
        bar.add(tool)
    card.setFixedSize(600, 200)
    with qtbot.waitActive(card):
        card.show()
        card.activateWindow()
    bar.reveal(True)
    tools[0].setFocus()

    def follow_focus(old, new):
        if new is tools[0]:
            tools[0].setFixedWidth(100)
            bar.reveal(True)

    QApplication.instance().focusChanged.connect(follow_focus)
    tools[0].setFixedWidth(580)
    bar.reveal(True)
    QApplication.instance().focusChanged.disconnect(follow_focus)
    qtbot.waitUntil(lambda: not any(tool.parent() is bar.overflow for tool in tools))
    assert tools[0].hasFocus()
    assert not [record for record in qtlog.records if "out of range" in record.message]


def test_the_tools_leave_room_for_a_short_title_at_every_width(user):
    bar = user.window.pages.views[0].findChild(TitleBar)
    bar.reveal(True)
    for width in range(150, 450):
        bar.setFixedWidth(width)
        for _ in range(3):
            QApplication.processEvents()
        assert bar.title.width() == bar.title.sizeHint().width(), width
