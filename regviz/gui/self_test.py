"""`regviz --self-test`: drive the real window through one whole job, to prove an installation."""

import itertools
import sys
import tempfile
import time
import traceback
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtGui import QImage

from regviz.base import threads
from regviz.base.arrays import Floats
from regviz.base.files import replacing, write_text
from regviz.export.pictures.sheet import Sheet
from regviz.figures.core.typesetting import typeset
from regviz.gui.app import application, open_window
from regviz.gui.engine.frames import Frame
from regviz.gui.window import Window
from regviz.workflow.examples import DEFAULT, example

# Long enough to compile the kernels on a slow and busy machine.
_PATIENCE_SECONDS = 600
_NAMES = ("a", "b", "c", "y")
# Orthogonal columns of ±1, on which the lasso moves each coefficient λ/2n towards zero.
_INPUTS = np.array([*itertools.product((-1.0, 1.0), repeat=3)] * 4)
_CSV_COEFFICIENTS = np.array([1.0, 2.0, 4.0])
_WORKBOOK_COEFFICIENTS = np.array([3.0, -2.0, 0.25])
_SHRINKAGE = 0.5


class Failed(Exception):
    pass


def self_test(say: Callable[[str], None]) -> int:
    """Says a line for each step, and stops at the first that fails. Returns the exit status."""
    home = tempfile.TemporaryDirectory(prefix="regviz-", ignore_cleanup_errors=True)
    with home as folder, _trial(Path(folder)) as trial:
        steps: dict[str, Callable[[], str]] = {
            "window": trial.show,
            "splines": trial.fit_splines,
            "CSV": partial(trial.read, "table.csv", _write_csv, _CSV_COEFFICIENTS),
            "workbook": partial(trial.read, "table.xlsx", _write_workbook, _WORKBOOK_COEFFICIENTS),
            "elastic net": partial(trial.fit_optimally, "elastic-net", lam=1.0),
            "best subset": partial(trial.fit_optimally, "subset", size=2),
            "lasso": trial.fit_lasso,
            "formula": _set_formula,
            "PNG": partial(trial.export, "plots.png", _is_png),
            "SVG": partial(trial.export, "plots.svg", _is_svg),
            "PDF": partial(trial.export, "plots.pdf", _is_pdf),
        }
        for name, step in steps.items():
            try:
                report = step()
            except Exception as error:
                say(f"FAILED  {name}: {error}\n")
                if not isinstance(error, Failed):
                    traceback.print_exc()
                return 1
            say(f"ok      {name}: {report}\n")
    return 0


def _set_formula() -> str:
    formula = threads.start("regviz-formulas", partial(typeset, r"\sum_j \beta_j")).result()
    _require(not formula.fault, formula.fault)
    return f"{len(formula.stamps)} symbols"


class _Trial:
    """Each step returns what it found, or raises."""

    def __init__(self, window: Window, folder: Path) -> None:
        self._window, self._folder = window, folder
        self.faults: list[BaseException] = []
        window.document.refused.connect(lambda error, _: self.faults.append(error))

    def show(self) -> str:
        window = self._window
        self._until(lambda: window.windowHandle().isExposed())
        plots = len(self._settled().figures)
        _require(plots > 0, "it shows no plots")
        _require(not window.windowIcon().pixmap(32).isNull(), "its icon cannot be drawn")
        return f"{plots} plots on {application().platformName()}"

    def fit_splines(self) -> str:
        """SciPy is loaded only when a model needs it, so nothing else here would miss it."""
        self._window.document.edit(basis="spline")
        fit = self._settled().fit
        _require(fit.settings.features.basis == "spline", "the basis did not change")
        return f"{len(fit.design.names)} terms"

    def read(self, name: str, write: Callable[[Path, Floats], None], coefficients: Floats) -> str:
        path, target = self._folder / name, _INPUTS @ coefficients + _INPUTS.prod(axis=1) / 8
        write(path, np.column_stack([_INPUTS, target]))
        self._window.opening.open_path(path)
        fit = self._settled().fit
        source = fit.settings.provenance
        _require(source is not None and source.origin == path, "the window did not open it")
        _require(np.array_equal(fit.sample.target.values, target), "its numbers were misread")
        return f"{len(target)} rows"

    def fit_optimally(self, penalty: str, **position: Any) -> str:
        self._window.document.edit(penalty=penalty, **position)
        fit = self._settled().fit
        _require(fit.settings.penalization.penalty == penalty, "the penalty did not change")
        _require(fit.optimal, "the fit is not optimal")
        return f"optimal, with {fit.nonzero} terms"

    def fit_lasso(self) -> str:
        self.fit_optimally("lasso", lam=2 * len(_INPUTS) * _SHRINKAGE)
        got, start = self._settled().fit.scaled_coefficients, _WORKBOOK_COEFFICIENTS
        wanted = np.sign(start) * np.maximum(np.abs(start) - _SHRINKAGE, 0)
        _require(np.allclose(got, wanted, rtol=1e-9, atol=0), f"got {got}, not {wanted}")
        return f"{', '.join(f'{b:g}' for b in got)}, as the closed form gives"

    def export(self, name: str, is_sound: Callable[[bytes], bool]) -> str:
        path, (first, *rest) = self._folder / name, self._settled().figures.values()
        # Mathematics is set in fonts of its own.
        figures = [replace(first, formula=r"\lambda \sum_j |\beta_j|"), *rest]

        def work() -> None:
            from regviz.export.pictures.rendering import save_picture

            save_picture(figures, path, Sheet())

        self._window.engine.background_job(
            f"Writing {name}", work, lambda _: None, self.faults.append
        )
        self._settled()
        picture = path.read_bytes()
        _require(is_sound(picture), "the file is blank or incomplete")
        return f"{len(picture):,} bytes"

    def _settled(self) -> Frame:
        scheduler = self._window.scheduler
        self._until(lambda: self._window.engine.idle and not scheduler.behind)
        assert scheduler.frame is not None
        return scheduler.frame

    def _until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            QCoreApplication.processEvents()
            if self.faults:
                raise Failed(repr(self.faults[0])) from self.faults[0]
            if condition():
                return
            _require(time.monotonic() < deadline, f"no answer in {_PATIENCE_SECONDS} seconds")
            time.sleep(0.005)


@contextmanager
def _trial(folder: Path) -> Iterator[_Trial]:
    """The user's preferences, recent files and unsaved work are neither read nor changed."""
    application()
    window = open_window(example(DEFAULT), folder / "home")
    trial, hook = _Trial(window, folder), sys.excepthook
    # Qt hands an exception in a slot to this hook, and carries on.
    sys.excepthook = lambda _kind, error, _trace: trial.faults.append(error)
    try:
        yield trial
    finally:
        sys.excepthook = hook
        # Not close(), which would ask about unsaved work.
        window.shut_down()
        window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


def _is_png(picture: bytes) -> bool:
    image = QImage.fromData(picture).convertToFormat(QImage.Format.Format_Grayscale8)
    drawn = not image.isNull() and len(set(bytes(image.constBits()))) > 16
    return picture.startswith(b"\x89PNG") and drawn


def _is_svg(picture: bytes) -> bool:
    return b"<path" in picture and b"<text" in picture and picture.rstrip().endswith(b"</svg>")


def _is_pdf(picture: bytes) -> bool:
    whole = picture.startswith(b"%PDF-") and picture.rstrip().endswith(b"%%EOF")
    return whole and b"/FontFile2" in picture


def _write_csv(path: Path, rows: Floats) -> None:
    write_text(path, "".join(",".join(map(str, row)) + "\n" for row in [_NAMES, *rows.tolist()]))


def _write_workbook(path: Path, rows: Floats) -> None:
    """The least that a reader takes for a workbook; regviz depends on nothing that writes one."""
    schemas = "http://schemas.openxmlformats.org"
    links = f"{schemas}/officeDocument/2006/relationships"

    def link(kind: str, target: str) -> str:
        return (
            f'<Relationships xmlns="{schemas}/package/2006/relationships">'
            f'<Relationship Id="r1" Type="{links}/{kind}" Target="{target}"/></Relationships>'
        )

    def row(cell: str, values: Sequence[object]) -> str:
        return f"<row>{''.join(map(cell.format, values))}</row>"

    cells = row('<c t="inlineStr"><is><t>{}</t></is></c>', _NAMES)
    cells += "".join(row("<c><v>{}</v></c>", values) for values in rows.tolist())
    main = f'xmlns="{schemas}/spreadsheetml/2006/main"'
    parts = {
        "_rels/.rels": link("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/sheet1.xml"),
        "xl/workbook.xml": f'<workbook {main} xmlns:r="{links}"><sheets>'
        '<sheet name="Data" sheetId="1" r:id="r1"/></sheets></workbook>',
        "xl/worksheets/sheet1.xml": f"<worksheet {main}><sheetData>{cells}</sheetData></worksheet>",
    }
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
