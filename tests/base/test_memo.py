import numpy as np

from regviz.base.memo import MOST_BYTES, Memo


def test_arrays_are_bounded_in_bytes_and_crowd_out_nothing_else():
    memo, made = Memo(48), []

    def make(key, value):
        return memo(key, lambda: made.append(key) or value)

    third = np.broadcast_to(0.0, MOST_BYTES // 24)
    make("model", object())
    for step in range(25):
        make(step, third)
    made.clear()
    for key in ("model", 24, 23, 22, 21, 20):
        make(key, third)
    assert made == [20]


def test_one_array_over_the_limit_is_kept_beside_small_ones():
    memo, made = Memo(48), []
    for key in (1, 10 * MOST_BYTES, 2) * 2:
        memo(key, lambda key=key: made.append(key) or np.broadcast_to(0.0, key))
    assert len(made) == 3
