"""A file whose unused columns, levels and rows are marked, and a search for the marks."""

import base64
import getpass
import re
import shutil
import subprocess
import zipfile

import numpy as np

from regviz.data.reading.options import ReadOptions
from regviz.data.reading.reader import read
from regviz.model.settings import Data, Provenance, RowSet, Settings

FILTERED, EXCLUDED, WITH_A_GAP, WITH_A_CODE = (3, 17, 18, 40), 25, 31, 9
UNUSED_ROWS = (*FILTERED, EXCLUDED, WITH_A_GAP, WITH_A_CODE)
ROWS = 60
# Each version of the file has its own text, and its own first digits for numbers.
MARKS = (("Qzone", 73519), ("Qztwo", 86427))


def marked_text(version=0):
    """The versions differ only in what a model of y on x, z and site does not use."""
    word, number = MARKS[version]
    rng, names = np.random.default_rng(1), f"{word}_who,x,z,site,year,y,{word}_pay,{word}_born"
    lines = [f"{word} clinic", "", names]
    for row in range(ROWS):
        x, z, site, year = row / 6, round(rng.uniform(1, 5), 3), "ab"[row % 2], 2010 + row % 7
        y = round(9 + x + 2 * z + 3 * (row % 2) + rng.normal(), 3)
        if row in UNUSED_ROWS:
            x, z, y, site = number + row + 0.25, number + 0.5, number * 2.5, f"{word} site"
        if row in FILTERED:
            year, z = 1990 + version, f"{word} z" if row == FILTERED[0] else z
        y = {WITH_A_GAP: "", WITH_A_CODE: -999}.get(row, y)
        pay = f"{word} pay" if row == 5 else number + row * 7 % 13
        born = f"{1950 + version + row * 7 % 40}-03-{13 + row % 15}"
        who = f"{word} {chr(65 + row % 26)}{chr(97 + row // 26)}"
        lines.append(f"{who},{x},{z},{site},{year},{y},{pay},{born}")
    return "\n".join([*lines, "", f"Compiled by {word}"]) + "\n"


def marked_file(folder, version=0):
    path = folder / f"{MARKS[version][0]}-folder" / "trial.csv"
    path.parent.mkdir(exist_ok=True)
    path.write_text(marked_text(version))
    return path


def marked_settings(path, **model):
    excluded = RowSet(np.array([EXCLUDED]))
    data = Data(read(path), "y", cv=5, test_fraction=0.2, where="year > 2000", excluded=excluded)
    settings = Settings(data, provenance=Provenance(path, ReadOptions()))
    return settings.changed(**{"inputs": ("x", "z", "site")} | model)


def contents(path):
    """The bytes of a file, with whatever is packed inside it."""
    whole = path.read_bytes()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        # A project stores numbers in binary.
        for name in (name for name in list(members) if name.endswith("f64")):
            members[name] = repr(np.frombuffer(members[name], "<f8").tolist()).encode()
        return b"\n".join([*map(str.encode, members), *members.values()])
    if path.suffix == ".pdf" and shutil.which("pdftotext"):
        return whole + subprocess.check_output(["pdftotext", str(path), "-"])
    picture = rb"data:image/svg\+xml;base64,([^\"]+)"
    return re.sub(picture, lambda found: base64.b64decode(found[1]), whole)


def marks_in(data, folder, version=0):
    """The marks, the paths and the user's name that are in these bytes."""
    word, number = MARKS[version]
    digits = rf"(?<![\d.]){number // 1000},?{number % 1000 // 100}\d\d(?!\d)"
    user = rf"(?<![\w.]){re.escape(getpass.getuser())}(?=[/\\])"
    patterns = word, digits, re.escape(folder.name), user
    return [found[0] for p in patterns if (found := re.search(p.encode(), data, re.I))]
