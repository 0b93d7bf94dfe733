import json

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.package import RESOURCES
from regviz.cli.main import main
from regviz.data.frames import as_table
from regviz.lessons.reading import read_lesson
from regviz.workflow.edits import edited
from regviz.workflow.first_model import first_model
from regviz.workflow.opening import opened_table


def noise(n=60, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def columns_of(**columns):
    settings = first_model(as_table(columns))
    return settings.data.target, settings.features.inputs


def test_years_errors_and_codes_are_not_the_target():
    a, b, year = noise(), noise(seed=1), np.arange(60) % 3 + 2007
    assert columns_of(a=a, b=b, year=year) == ("a", ("b", "year"))
    assert columns_of(a=a, b=b, b_err=np.abs(noise(seed=2))) == ("b", ("a",))
    assert columns_of(a=a, b=b, a_err=np.abs(noise(seed=2))) == ("a", ("b",))
    assert columns_of(dose=a, viability=b, SD=np.abs(noise(seed=2))) == ("viability", ("dose",))
    assert columns_of(a=a, origin=np.arange(60) % 3) == ("a", ("origin",))
    assert columns_of(a=a, reaction_time=b) == ("reaction_time", ("a",))


def test_a_series_opens_against_its_finest_time():
    t = 1990 + np.arange(240) / 12
    smooth = 2 * t
    columns = {"year": t // 1, "month": np.arange(240) % 12, "decimal date": t}
    columns |= {"mean": smooth + np.sin(2 * np.pi * t), "trend": smooth, "unc": noise(240)}
    assert columns_of(**columns) == ("mean", ("decimal date",))


def test_constants_and_the_target_in_disguise_are_left_out():
    pay = np.exp(noise())
    columns = {"z": noise(seed=1), "one": np.ones(60), "logpay": np.log(pay), "a": noise(seed=2)}
    assert columns_of(**columns, pay=pay) == ("pay", ("z", "a"))


def test_a_wide_table_opens_penalised_and_predicts_the_column_outside_the_family():
    family = {f"nm{900 + 2 * j}": noise(seed=j) for j in range(80)}
    opened = opened_table(as_table({"octane": family["nm900"] + noise(seed=99)} | family), {})
    assert (opened.settings.data.target, opened.settings.features.inputs) == ("octane", (*family,))
    assert opened.settings.penalization.lam > 0
    assert "first guess" in opened.guess and "Ridge" in opened.guess


@pytest.mark.parametrize(
    ("x", "curve", "basis", "degree"),
    [
        (np.linspace(-2, 2, 6), lambda x: x**3, "poly", 1),
        (np.linspace(-2, 2, 30), lambda x: x**3, "poly", 3),
        (np.linspace(-2, 2, 30), lambda x: x, "poly", 1),
        (np.append(np.linspace(0, 1, 29), 50), np.sqrt, "poly", 1),
        (np.linspace(-2, 2, 100), lambda x: np.sin(4 * x), "spline", 3),
    ],
)
def test_the_first_curve_is_no_more_flexible_than_the_rows_support(x, curve, basis, degree):
    features = first_model(as_table({"x": x, "y": curve(x) + 0.05 * noise(len(x))})).features
    assert (features.basis, features.degree) == (basis, degree)


def test_options_are_not_mixed_with_guesses():
    table = as_table({"x": noise(6), "y": noise(6, 1)})
    opened = opened_table(table, {"basis": "poly", "y": "y"})
    assert (opened.settings.features.degree, opened.guess) == (3, "")
    opened = opened_table(table, {"x": ["y"]})
    assert opened.settings.data.target == "x" and "“x” is only a first guess" in opened.guess


def test_a_lesson_on_a_file_does_not_depend_on_the_guess(tmp_path):
    (tmp_path / "few.csv").write_text("a,year\n1,2001\n3,2002\n2,2003\n5,2004\n4,2006\n")
    path = tmp_path / "lesson.toml"
    path.write_text('title = "t"\n[[step]]\nfile = "few.csv"\ntext = "t"\n')
    settings = read_lesson(path).steps[0].start.settings
    assert (settings.data.target, settings.features.degree) == ("year", 3)


def test_inspect_gives_the_suggestion(capsys, tmp_path):
    main(["inspect", str(RESOURCES / "examples" / "penguins.csv"), "--json"])
    suggested = json.loads(capsys.readouterr().out)["suggested"]
    assert suggested["y"] == "body_mass_g"
    assert suggested["x"][:3] == ["species", "island", "bill_length_mm"]
    (tmp_path / "words.csv").write_text("a,b\np,q\nr,s\n")
    main(["inspect", str(tmp_path / "words.csv"), "--json"])
    assert json.loads(capsys.readouterr().out)["suggested"] is None


def test_gaps_in_different_rows_do_not_leave_the_first_model_without_rows():
    gappy = {f"x{k}": np.where(np.arange(60) % 3 == k, np.nan, noise(seed=k)) for k in range(3)}
    assert columns_of(**gappy, full=noise(seed=5), y=noise(seed=6)) == ("y", ("x0", "full"))


@pytest.mark.parametrize(
    ("time", "order"),
    [
        ({"year": 1950 + np.arange(60)}, "year"),
        ({"year": 2000 + np.arange(60) % 12}, None),
        ({"month": 1 + np.arange(60) % 12}, None),
    ],
)
def test_only_a_series_is_put_in_order(time, order):
    data = first_model(as_table(time | {"y": noise()})).data
    assert (data.order, data.test_last) == (order, 0)


def test_the_numbers_of_subjects_are_not_the_target():
    age, seed = np.tile([3, 5, 10, 15, 20], 14), np.repeat(301 + 2 * np.arange(14), 5)
    assert columns_of(height=age + noise(70), age=age, seed=seed)[0] == "height"
    sorted_scores = np.sort(np.round(5 * noise(200)))
    assert columns_of(a=noise(200, seed=1), score=sorted_scores)[0] == "score"


def test_a_curve_that_lacks_its_input_is_left_for_the_fit_to_refuse():
    subjects, days = np.repeat(list("abcdefgh"), 5), np.tile(np.arange(5), 8)
    start = first_model(as_table({"subject": subjects, "day": days, "y": days + noise(40)}))
    grouped = start.changed(by="day", inputs=(), curves="separate")
    settings = edited(grouped, {"model": "decay"}, "window")
    assert settings.features.model == "decay"
    with pytest.raises(RegvizError, match="has one input"):
        Workspace().fit(settings)


def test_a_row_of_totals_gives_no_log_axis():
    x, y = np.linspace(2, 4, 150).round(2), (9 + noise(150)).round(2)
    names = [*(f"c{i}" for i in range(150)), "Total"]
    table = as_table({"id": names, "x": np.append(x, x.sum()), "y": np.append(y, y.sum())})
    assert table.suspicions and opened_table(table, {}).look == {}


def test_cases_and_controls_are_the_target():
    assert columns_of(age=noise(), case=np.arange(60.0) % 2, weight=noise(seed=1))[0] == "case"
