# PyInstaller's recipe for the desktop bundle. Build it with `python3 packaging/run.py bundle`.

import shutil
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files

sys.path.insert(0, SPECPATH)

import bundle_contents as contents
from bundle_icon import rasterize
from bundle_notices import pinned, write_notices

from regviz import __version__

HERE = Path(SPECPATH)
PACKAGE = HERE.parent / "regviz"
RESOURCES = HERE.parent / "resources"
DRAWING = RESOURCES / "regviz.svg"
OUTPUT = Path(DISTPATH) / "regviz"
LINUX = sys.platform.startswith("linux")

analysis = Analysis(
    [str(HERE / "bundle_launcher.py")],
    hiddenimports=contents.modules(PACKAGE) + contents.BACK_ENDS + ["ziamath.fonts"],
    # Formulas need ziamath's font and latex2mathml's table of symbols.
    datas=contents.resources(RESOURCES)
    + collect_data_files("ziamath")
    + collect_data_files("latex2mathml"),
    excludes=contents.UNUSED_MODULES,
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
    # The kernels' cache is named after their sources.
    module_collection_mode={"regviz.solvers": "pyz+py"},
)
entries = [entry for entry in analysis.binaries + analysis.datas if contents.is_used(entry[0])]
if LINUX:
    entries = contents.without_orphans(
        entries, lambda file: [Path(name).name for name, _ in get_imports(file)]
    )
    entries = [contents.without_debug_symbols(e, Path(workpath) / "stripped") for e in entries]

notices = Path(workpath) / "licenses"
shutil.rmtree(notices, ignore_errors=True)
from_system = [
    Path(source)
    for name, source, kind in entries
    if kind == "BINARY" and not Path(source).is_relative_to(sys.prefix) and "python" not in name
]
# PyInstaller's start-up code and run-time hooks are in the bundle too.
packages = [*pinned(HERE / "requirements.txt"), "pyinstaller", "pyinstaller-hooks-contrib"]
unlicensed = write_notices(notices, packages, from_system)

icon = str(rasterize(DRAWING, Path(workpath) / "regviz.png"))
has_console = {"regviz": sys.platform != "darwin"}
if sys.platform == "win32":
    # A Windows program either always has a console or never has one.
    has_console["regviz-window"] = False
archive = PYZ(analysis.pure)
programs = [
    EXE(
        archive,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        icon=None if LINUX else icon,
        console=console,
        upx=False,
    )
    for name, console in has_console.items()
]
folder = COLLECT(*programs, entries, name="regviz", upx=False)
shutil.copytree(notices, OUTPUT / "licenses")

if LINUX:
    shutil.copytree(HERE / "linux", OUTPUT / "desktop")
    shutil.copy(DRAWING, OUTPUT / "desktop")
elif sys.platform == "win32":
    shutil.copytree(HERE / "windows", OUTPUT / "desktop")
elif sys.platform == "darwin":
    project = {
        "CFBundleTypeName": "regviz project",
        "CFBundleTypeExtensions": ["regviz"],
        "CFBundleTypeRole": "Editor",
    }
    # The Finder offers regviz for these under Open With, and keeps their usual application.
    table = {
        "CFBundleTypeName": "Table",
        "CFBundleTypeExtensions": ["csv", "tsv", "txt", "xlsx", "xls", "ods", "parquet"],
        "CFBundleTypeRole": "Viewer",
        "LSHandlerRank": "Alternate",
    }
    BUNDLE(
        folder,
        Tree(str(notices), prefix="licenses"),
        name="regviz.app",
        icon=icon,
        version=__version__,
        info_plist={"CFBundleDocumentTypes": [project, table]},
    )

for title in unlicensed:
    print(f"Add a licence to {OUTPUT / 'licenses'} before distributing: {title}", file=sys.stderr)
