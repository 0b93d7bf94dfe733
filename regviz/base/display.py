"""Whether a window can open. Qt aborts the whole process when it cannot, so this asks first."""

import ctypes
import os
import sys

from regviz.base.errors import RegvizError

_WITHOUT_A_WINDOW = "“regviz fit” and “regviz export” work without one; see “regviz --help”."
_X_LIBRARIES = (
    "libxcb-cursor.so.0",
    "libxcb-icccm.so.4",
    "libxcb-keysyms.so.1",
    "libxcb-shape.so.0",
    "libxkbcommon-x11.so.0",
)
_LIBRARIES = ("libEGL.so.1", "libGL.so.1", "libfontconfig.so.1", "libxkbcommon.so.0")


def require_display() -> None:
    if not sys.platform.startswith("linux"):
        return
    platform = os.environ.get("QT_QPA_PLATFORM")
    on_x = platform == "xcb" or not (platform or os.environ.get("WAYLAND_DISPLAY"))
    if on_x and not os.environ.get("DISPLAY"):
        raise RegvizError(f"There is no display to open a window on. {_WITHOUT_A_WINDOW}")
    needed = (*_LIBRARIES, *_X_LIBRARIES) if on_x else _LIBRARIES
    if absent := [name for name in needed if _library(name) is None]:
        raise RegvizError(
            f"The window needs the system libraries {', '.join(absent)}. Install them with your "
            f"package manager. {_WITHOUT_A_WINDOW}"
        )
    if on_x and not _x_server_answers():
        raise RegvizError(
            f"The display {os.environ['DISPLAY']} does not answer. {_WITHOUT_A_WINDOW}"
        )


def _library(name: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(name)
    except OSError:
        return None


def _x_server_answers() -> bool:
    if (xcb := _library("libxcb.so.1")) is None:
        return False
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: a bare X server resets when its last client leaves, and would turn Qt away.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    return not xcb.xcb_connection_has_error(connection)
