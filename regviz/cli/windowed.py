"""The `regviz-window` command: `regviz` for Windows, where it starts with no console."""

import io
import sys
import traceback
from collections.abc import Sequence

# A message box does not scroll.
_MOST_LINES = 30
_ERROR_ICON, _INFORMATION_ICON = 0x10, 0x40


def main(words: Sequence[str] | None = None) -> int:
    """Run `regviz`, and show in a message box what it could not print."""
    output, errors = io.StringIO(), io.StringIO()
    sys.stdout, sys.stderr = sys.stdout or output, sys.stderr or errors
    status = _run(words)
    # The warnings of libraries are not worth a box, unless regviz failed.
    text = output.getvalue() + (errors.getvalue() if status else "")
    if lines := text.splitlines():
        shown = ["…", *lines[-_MOST_LINES:]] if len(lines) > _MOST_LINES else lines
        show_message("\n".join(shown), is_error=bool(status))
    return status


def _run(words: Sequence[str] | None) -> int:
    try:
        # Imported here, so that a library that cannot be loaded is reported too.
        from regviz.cli import main as command

        return command.main(words)
    except SystemExit:
        # argparse has printed the help or the version.
        return 0
    except Exception:
        traceback.print_exc()
        return 1


def show_message(text: str, is_error: bool) -> None:
    """Use the system's own box, since Qt may be what failed."""
    if sys.platform == "win32":
        import ctypes

        icon = _ERROR_ICON if is_error else _INFORMATION_ICON
        ctypes.windll.user32.MessageBoxW(None, text, "regviz", icon)
