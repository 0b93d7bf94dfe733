"""The entry point of the bundle's programs: `regviz`, with what freezing changes put right."""

import os
import sys

from regviz.cli.windowed import main
from regviz.solvers.jit.cache_folders import user_cache


def restore_environment() -> None:
    # PyInstaller gives matplotlib a new folder each run, and so a new search of every font.
    if folder := user_cache("matplotlib"):
        os.environ["MPLCONFIGDIR"] = str(folder)
    if sys.platform.startswith("linux"):
        # The loader has already read this, and a browser that we start must not get our libraries.
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
        # The child that compiles the kernels must then set it again for itself.
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


if __name__ == "__main__":
    restore_environment()
    sys.exit(main())
