"""One call of the library gives the encoding, and the other readings that a question offers."""

from unittest.mock import Mock

import charset_normalizer
import pytest

from regviz.data.conventions import Conventions
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.reader import read, read_written

TEXT = "напряжение;сила тока\n" + "1;2\n3;5\n" * 4


def test_one_call_gives_the_text_and_the_choices(tmp_path, monkeypatch):
    from_bytes = Mock(wraps=charset_normalizer.from_bytes)
    monkeypatch.setattr(charset_normalizer, "from_bytes", from_bytes)
    (path := tmp_path / "a.csv").write_text(TEXT, encoding="cp1251")
    [doubt] = read(path).doubts
    assert "“напряжение” (windows-1251)" in [choice.label for choice in doubt.choices]
    assert from_bytes.call_count == 1


@pytest.mark.parametrize(
    ("usual", "written"),
    [("CP1251", "cp1251"), ("koi8-r", "koi8-r"), ("shift-jis", "cp932"), ("cp1251", "utf-8")],
)
def test_new_rows_take_the_training_encoding_unless_they_are_unicode(usual, written, tmp_path):
    (path := tmp_path / "a.csv").write_text(TEXT, encoding=written)
    rows = read_written(path, ReadOptions(), Conventions(encoding=usual))
    assert (list(rows.cells), rows.notes, rows.doubts) == (["напряжение", "сила тока"], (), ())
