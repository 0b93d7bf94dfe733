import codecs


def test_tables_from_the_window_say_that_they_are_utf8(user, tmp_path):
    (path := tmp_path / "t.csv").write_text("ΔT,y\n1,2\n2,3\n3,5\n4,4\n5,7\n6,9\n", "utf-8")
    user.open(path)
    user.menu("Save as CSV")
    user.pick_file(tmp_path / "coefficients.csv")
    user.window.exporting.numbers("fit")
    user.pick_file(tmp_path / "numbers.csv")
    for name in ("coefficients.csv", "numbers.csv"):
        written = (tmp_path / name).read_bytes()
        assert written.startswith(codecs.BOM_UTF8) and "ΔT".encode() in written
