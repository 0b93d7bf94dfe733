import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
on_linux = pytest.mark.skipif(not sys.platform.startswith("linux"), reason="for Linux desktops")


def script(name):
    spec = importlib.util.spec_from_file_location(name, ROOT / "packaging" / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


contents, notices = script("bundle_contents"), script("bundle_notices")


def test_new_modules_and_resources_are_found_without_being_listed(tmp_path):
    code = ["__init__.py", "__main__.py", "new/__init__.py", "new/late.py", "__pycache__/a.pyc"]
    data = ["resources/help/sample.py", "resources/lessons/one.md"]
    for name in [f"app/{module}" for module in code] + data:
        (file := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    assert contents.modules(tmp_path / "app") == ["app", "app.new", "app.new.late"]
    assert contents.resources(tmp_path / "resources") == [
        (str(tmp_path / name), str(Path("regviz", name).parent)) for name in data
    ]


@pytest.mark.parametrize(
    ("name", "used"),
    [
        ("PySide6/Qt/plugins/platforms/libqxcb.so", True),
        ("PySide6/Qt/plugins/imageformats/libqsvg.so", True),
        ("PySide6/plugins/platforms/qwindows.dll", True),
        ("regviz/resources/plugins/translations/page.md", True),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", False),
        ("PySide6/Qt/translations/qt_de.qm", False),
    ],
)
def test_only_unused_parts_of_qt_are_trimmed(name, used):
    assert contents.is_used(name) == used


def test_a_library_stays_only_while_something_leads_to_it():
    links = {
        "PySide6/QtGui.so": ["libQt6Gui.so"],
        "PySide6/Qt/lib/libQt6Gui.so": ["libpng.so", "libc.so"],
        "libpng.so": [],
        "libpython3.so": [],
        "llvmlite/libllvmlite.so": [],
        "PySide6/Qt/lib/libQt6Quick.so": ["libQt6Gui.so", "libgtk.so"],
        "libgtk.so": [],
    }
    entries = [(name, name, "BINARY") for name in links]
    shortcut = ("libQt6Quick.so", "PySide6/Qt/lib/libQt6Quick.so", "SYMLINK")
    assert contents.without_orphans([*entries, shortcut], links.get) == entries[:5]


def test_notices_are_copied_and_those_not_found_are_named(tmp_path):
    (stray := tmp_path / "libstray.so").touch()
    lacking = notices.write_notices(tmp_path / "out", ["matplotlib", "numba"], [stray])
    copied = {file.name: file for file in (tmp_path / "out/matplotlib").rglob("*")}
    assert "Bitstream" in copied["LICENSE_DEJAVU"].read_text()
    assert "libstray.so" in lacking
    assert not [title for title in lacking if title.startswith(("matplotlib", "numba"))]
    assert "libstray.so (no text was found)" in (tmp_path / "out/README.txt").read_text()


def test_the_notices_cover_the_font_and_the_table_that_formulas_need(tmp_path):
    from fontTools.ttLib import TTFont

    lacking = notices.write_notices(tmp_path, ["ziamath", "latex2mathml"], [])
    assert not [title for title in lacking if "math" in title]
    notice = (tmp_path / "ziamath/NOTICE.txt").read_text("utf-8")
    (font,) = (file for file in metadata.files("ziamath") if file.suffix == ".ttf")
    with TTFont(font.locate()) as opened:
        assert opened["name"].getDebugName(0) in notice
    for package, words in [("ziamath", "PERMISSION & CONDITIONS"), ("latex2mathml", "sublicense")]:
        notice = (tmp_path / package / "NOTICE.txt").read_text("utf-8")
        text = (tmp_path / re.search(r"common-licenses/\S+(?=\.)", notice)[0]).read_text("utf-8")
        assert words in text and "Copyright (c)" not in text


def test_every_dependency_is_pinned_so_that_its_notices_are_collected():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = {re.match(r"[\w.-]+", line)[0].lower() for line in project["dependencies"]}
    assert needed <= set(notices.pinned(ROOT / "packaging/requirements.txt"))


@on_linux
def test_programs_started_from_the_bundle_get_the_users_own_libraries(monkeypatch, tmp_path):
    environment = {"LD_LIBRARY_PATH": "/bundle:/own", "LD_LIBRARY_PATH_ORIG": "/own"}
    monkeypatch.setattr(os, "environ", environment | {"XDG_CACHE_HOME": str(tmp_path)})
    script("bundle_launcher").restore_environment()
    assert os.environ["LD_LIBRARY_PATH"] == "/own"
    assert Path(os.environ["MPLCONFIGDIR"]).is_relative_to(tmp_path)


@on_linux
def test_the_desktop_entry_is_installed_and_removed(tmp_path):
    bundle, data = tmp_path / "my $5 apps", tmp_path / "data"
    shutil.copytree(ROOT / "packaging/linux", bundle / "desktop")
    shutil.copy(ROOT / "resources/regviz.svg", bundle / "desktop")

    def install(*flags):
        environment = os.environ | {"XDG_DATA_HOME": str(data)}
        command = ["sh", bundle / "desktop/install.sh", *flags]
        return subprocess.run(command, env=environment, capture_output=True).returncode

    assert install() == 1
    assert not data.exists()
    (bundle / "regviz").touch(0o755)
    assert install() == 0
    entry = (data / "applications/regviz.desktop").read_text().splitlines()
    assert [line for line in entry if line.startswith("Exec=")] == [
        rf'Exec="{tmp_path}/my \\$5 apps/regviz" %f'
    ]
    assert {file.suffix for file in data.rglob("regviz.*")} == {".desktop", ".xml", ".svg"}
    if shutil.which("update-mime-database"):
        assert "application/x-regviz:*.regviz" in (data / "mime/globs").read_text()
    assert install("--remove") == 0
    assert not list(data.rglob("*regviz*"))
