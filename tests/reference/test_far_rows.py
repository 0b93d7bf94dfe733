"""A row on which a curve with named parameters overflows leaves the other rows' intervals alone."""

import numpy as np

from tests.reference.doors import predictions_of
from tests.reference.inference import Inference
from tests.reference.pairs import model_of, rows_of


def test_a_far_row_does_not_change_the_intervals_of_the_others(tmp_path):
    model, new = model_of("decay"), rows_of(0, 6)
    new["x"][-1] = -1500.0
    written = predictions_of(model, new, tmp_path)[:-1]
    expected = Inference(model.settled()).intervals(new[:-1], 1.0)[0]
    np.testing.assert_allclose(
        [written["confidence_low"], written["confidence_high"]], expected, 1e-6
    )
