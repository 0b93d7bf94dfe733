import numpy as np
import pytest


@pytest.fixture(autouse=True)
def short_sweeps(short_sweeps):
    """The tests in this folder are about the controls."""


@pytest.fixture
def columns():
    """Three groups with different slopes, a year with four values, and a positive target."""
    rng, n = np.random.default_rng(3), 90
    x, g, year = rng.uniform(1, 9, n).round(3), np.arange(n) % 3, 2001 + np.arange(n) // 3 % 4
    y = np.exp(0.5 + (0.2 + 0.05 * g) * x + 0.15 * rng.normal(size=n)).round(4)
    return {"x": x, "g": np.array(["a", "b", "c"])[g], "year": year, "y": y}


@pytest.fixture
def write(tmp_path):
    def written(columns):
        rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
        (tmp_path / "data.csv").write_text("\n".join([",".join(columns), *rows]) + "\n")
        return tmp_path / "data.csv"

    return written


@pytest.fixture
def analyst(user, columns, write):
    """With the columns open, and x as the only input."""
    user.open(write(columns))
    user.tick("inputs", "g")
    user.tick("inputs", "year")
    return user
