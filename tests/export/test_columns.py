"""Whole columns are written just as single cells are."""

import numpy as np

from regviz.data.table import Column
from regviz.export.tables import columns
from regviz.export.tables.cells import csv_text
from regviz.export.tables.columns import save_columns

TEXTS = [
    "",
    "a b",
    "é",
    "=1+1",
    " =1",
    "\x1c=1",
    "-1.5",
    "-1+1",
    "-",
    "+3",
    "a,b",
    'a"',
    "a\n",
    "1;",
]


def test_every_number_and_text_has_the_cell_of_the_plain_writer(tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "_BLOCK_CELLS", 1000)
    rng = np.random.default_rng(0)
    edges = [0.0, -0.0, np.nan, np.inf, -np.inf, 5e-324, 100.0, *10.0 ** np.arange(-8, 24)]
    numbers = np.r_[edges, rng.standard_normal(3000) * 10.0 ** rng.integers(-8, 20, 3000)]
    codes = rng.integers(len(TEXTS), size=len(numbers))
    texts = [TEXTS[code] for code in codes]
    written = [
        Column("=t", "text", np.empty(0), written=texts),
        Column("c", "category", np.where(codes, codes, np.nan), tuple(TEXTS)),
        Column("n", "number", numbers),
    ]
    save_columns(["=t", "c", "n"], written, tmp_path / "a.csv", bom=True)
    wanted = csv_text([["=t", "c", "n"], *zip(texts, texts, numbers.tolist(), strict=True)])
    assert (tmp_path / "a.csv").read_bytes() == wanted.encode("utf-8-sig")


def test_an_empty_cell_of_a_single_column_is_still_a_row(tmp_path):
    save_columns(["n"], [Column("n", "number", np.array([1, np.nan]))], tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == b'n\n1\n""\n'
