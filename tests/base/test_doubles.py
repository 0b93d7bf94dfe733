from fractions import Fraction

import numpy as np

from regviz.base.doubles import Doubles


def exact(value):
    return [
        Fraction(h) + Fraction(low) for h, low in zip(value.high.flat, value.low.flat, strict=True)
    ]


def test_arithmetic_keeps_thirty_digits():
    a, b, c = np.random.default_rng(0).uniform(1, 2, (3, 50))
    found = exact((Doubles.of(a) * b + c) / 7.0 * a)
    for value, x, y, z in zip(found, *(map(Fraction, v) for v in (a, b, c)), strict=True):
        assert abs(value / ((x * y + z) / 7 * x) - 1) < 1e-30


def test_a_sum_survives_cancellation():
    big = np.random.default_rng(1).normal(0, 1e12, 500)
    values = np.concatenate([big, [1e-9], -big[::-1]])
    assert abs(exact(Doubles.of(values).sum(axis=0))[0] / Fraction(1e-9) - 1) < 1e-12
