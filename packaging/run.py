#!/usr/bin/env python3
"""Set regviz up on a machine that has only Python, and run it.

python3 packaging/run.py [ARGUMENTS]      the same as `regviz [ARGUMENTS]`
python3 packaging/run.py test [ARGUMENTS] the tests; further arguments go to pytest
python3 packaging/run.py lint             ruff, mypy and import-linter
python3 packaging/run.py bundle           a self-contained application, in dist/regviz/
python3 packaging/run.py wheels [WORDS]   check that the pins have wheels on the supported systems
"""

from __future__ import annotations

import hashlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import supported
import system_packages

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
ENVIRONMENT = ROOT / ".venv"
# Apart from the other, or the bundle would take in whatever its libraries can optionally import.
BUNDLE_ENVIRONMENT = ROOT / "build" / "environment"
INTERPRETER = Path("Scripts/python.exe" if os.name == "nt" else "bin/python")
PYTHON = ENVIRONMENT / INTERPRETER
PROGRAMS = PYTHON.parent

NEEDS_NO_WINDOW = ("fit", "inspect", "export", "predict", "-h", "--help", "--version")
LINTERS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def main(words: list[str]) -> int:
    # No `:=` in this file: Python 3.7 must be able to read it, to say that it is too old.
    refusal = supported.refusal(supported.this_machine())
    if refusal:
        sys.exit(refusal)
    command = words[0] if words else ""
    if command == "lint":
        install("requirements.txt", "requirements-dev.txt")
        return max(run([PROGRAMS / tool, *flags], ROOT) for tool, *flags in LINTERS)
    if command == "test":
        return test(words[1:])
    if command == "bundle":
        return bundle(words[1:])
    if command == "wheels":
        install("requirements.txt")
        return run([PYTHON, HERE / "check_wheels.py", *words[1:]])
    if command not in NEEDS_NO_WINDOW and {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        system_packages.require_qt(on_x=True)
    install("requirements.txt")
    return run([PYTHON, "-P", "-m", "regviz", *words])


def test(arguments: list[str]) -> int:
    """Run a process on each core. A later `-n 0` among the arguments runs just one."""
    system_packages.require_qt(on_x=False)
    install("requirements.txt", "requirements-dev.txt")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Container images often set this, and each program that a test starts would compile regviz.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    spread = ["-n", "logical", "--maxprocesses", "8", "--dist", "worksteal"]
    return run([PYTHON, "-m", "pytest", *spread, *arguments], ROOT)


def bundle(flags: list[str]) -> int:
    # The X libraries too, even with no display, because the bundle takes copies of them.
    system_packages.require_qt(on_x=True)
    system_packages.require_objdump()
    install("requirements.txt", "requirements-bundle.txt", environment=BUNDLE_ENVIRONMENT)
    builder: list[str | Path] = [BUNDLE_ENVIRONMENT / INTERPRETER, "-P", "-m", "PyInstaller"]
    return run([*builder, "--noconfirm", "--clean", *flags, HERE / "bundle.spec"], ROOT)


def install(*requirements: str, environment: Path = ENVIRONMENT) -> None:
    """Make the environment, and bring it up to date if the pins have changed since last time."""
    python = environment / INTERPRETER
    if not (python.exists() and any(python.parent.glob("pip*"))):
        say(f"Making an environment in {environment}. This is done once.")
        system_packages.require_venv()
        if run([sys.executable, "-m", "venv", "--clear", environment]):
            sys.exit("Could not make the environment; see above.")
    steps = {HERE / name: ["-r", str(HERE / name)] for name in requirements}
    tools = HERE / "requirements-dev.txt"
    if tools in steps:
        # Most of their modules are never imported, and compiling them all takes a minute.
        steps[tools].append("--no-compile")
    steps[ROOT / "pyproject.toml"] = ["--no-deps", "-e", str(ROOT)]
    for source, what in steps.items():
        stamp = environment / f"{source.name}.installed"
        wanted = hashlib.sha256(source.read_bytes() + os.fsencode(ROOT)).hexdigest()
        if stamp.exists() and stamp.read_text() == wanted:
            continue
        say(f"Installing from {source.name}. This is done once.")
        pip: list[str | Path] = [python, "-m", "pip", "install", "--disable-pip-version-check"]
        # Where a wheel is missing, pip must stop, and not begin to compile LLVM or SciPy.
        if call_with_progress([*pip, "--only-binary=:all:", *what]):
            sys.exit("The installation failed; see above. Running this again resumes it.")
        stamp.write_text(wanted)


def call_with_progress(command: list[str | Path]) -> int:
    """pip shows each download, but older versions are silent while they unpack."""
    with subprocess.Popen(command, stdout=sys.stderr) as child:
        started = time.monotonic()
        while True:
            try:
                return child.wait(5)
            except subprocess.TimeoutExpired:
                say(f"  Still installing, after {time.monotonic() - started:.0f} s...")


def run(command: list[str | Path], folder: Path | None = None) -> int:
    """The child decides how to stop, so that a window can first keep its unsaved work."""
    with subprocess.Popen(command, cwd=folder) as child:
        # The terminal sends Ctrl+C to the child too.
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        on_terminate = signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        status = child.wait()
    signal.signal(signal.SIGINT, on_interrupt)
    signal.signal(signal.SIGTERM, on_terminate)
    # As shells report a signal: 128 and its number.
    return status if status >= 0 else 128 - status


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
