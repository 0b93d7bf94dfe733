"""The manual, which ships with the program."""

from PySide6.QtGui import QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextBrowser, QWidget

from regviz.base.package import RESOURCES, __version__
from regviz.gui.dialogs.dialog import Dialog
from regviz.gui.widgets.basics import vbox
from regviz.lessons.glossary import Glossary
from regviz.workflow.examples import EXAMPLES


def manual() -> str:
    """Reads a file, so it is for a worker."""
    return (RESOURCES / "help" / "window.md").read_text("utf-8")


def glossary_page(glossary: Glossary) -> str:
    lines = (f"**{one.term}.** {one.meaning}" for one in glossary.definitions)
    return "\n\n".join(["# Glossary", *lines])


def about() -> str:
    credits = [
        f"- **{example.title}.** {example.credit}"
        for example in EXAMPLES.values()
        if example.credit
    ]
    heading = f"# regviz {__version__}\n\nAn explorer for regression fits, built on Qt.\n"
    return "\n".join([heading, "## Example data\n", *credits])


def show_help(parent: QWidget, title: str, markdown: str) -> None:
    dialog, text = Dialog(title, parent), QTextBrowser()
    text.setOpenLinks(False)
    text.setAccessibleName(title)
    text.document().setDocumentMargin(18)
    text.setMarkdown(markdown)
    _space_headings(text.document())
    vbox(text, on=dialog)
    dialog.resize(760, 600)
    dialog.show()


def _space_headings(document: QTextDocument) -> None:
    for block in map(document.findBlockByNumber, range(1, document.blockCount())):
        if (spacing := block.blockFormat()).headingLevel():
            spacing.setTopMargin(22)
            spacing.setBottomMargin(8)
            QTextCursor(block).setBlockFormat(spacing)
