"""New rows must be in the model's units, and its codes for a missing value apply to them."""

import numpy as np
import pytest

import regviz
from regviz.base.errors import RegvizError


@pytest.fixture(scope="module")
def fit():
    sizes = [1, 2, 3, 4, 5]
    prices = [f"${10 * size + size % 2}" for size in sizes]
    return regviz.fit({"size": [f"{size} kg" for size in sizes], "price": prices}, "price", "size")


@pytest.mark.parametrize("cells", [["500 g", "600 g"], ["2", "3", "4", "9 lb"]])
def test_another_unit_is_refused(fit, cells):
    with pytest.raises(RegvizError, match="fitted in kg"):
        fit.predict({"size": cells})


def test_reading_back_checks_the_unit_of_the_target(fit):
    with pytest.raises(RegvizError, match=r"is in € .* fitted in \$"):
        fit.solve_for("size", {"price": ["30 €"]})


@pytest.mark.parametrize("cells", [["3 kg"], [3]])
def test_the_same_unit_or_none_is_taken(fit, cells):
    assert fit.predict({"size": cells}) == pytest.approx([30.6])


def test_a_code_of_the_training_data_is_a_missing_input():
    x = np.r_[np.arange(20.0), -999, -999]
    fit = regviz.fit({"x": x, "y": np.arange(22) + np.arange(22) % 2}, "y", "x")
    with pytest.warns(UserWarning):
        assert np.isnan(fit.predict({"x": [3.0, -999]})).tolist() == [False, True]
