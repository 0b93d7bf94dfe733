"""The manual, which ships with the program."""

from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTextBrowser, QVBoxLayout, QWidget

from regviz.analysis.examples import EXAMPLES
from regviz.version import __version__


def manual() -> str:
    """Reads a file, so it is for a worker."""
    return (files("regviz") / "resources" / "help" / "window.md").read_text("utf-8")


def about() -> str:
    credits = [
        f"- **{example.title}.** {example.credit}"
        for example in EXAMPLES.values()
        if example.credit
    ]
    heading = f"# regviz {__version__}\n\nAn explorer for regression fits, built on Qt.\n"
    return "\n".join([heading, "## Example data\n", *credits])


def show_help(parent: QWidget, title: str, markdown: str) -> None:
    dialog, text = QDialog(parent), QTextBrowser()
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    text.setOpenLinks(False)
    text.setAccessibleName(title)
    text.document().setDocumentMargin(18)
    text.setMarkdown(markdown)
    layout = QVBoxLayout(dialog)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(text)
    dialog.resize(760, 600)
    dialog.show()
