import numpy as np
import pytest

from sentirule.scoring.calibration import calibrate
from sentirule.scoring.classes import Classes
from sentirule.scoring.verdicts import softmax


@pytest.mark.parametrize(
    ("slopes", "order"),
    [([[-1, 1]], None), ([[2, -1.5, -0.5]], (1, 2, 0)), (np.eye(3) * 1.7, None)],
)
def test_recovers_the_probabilities_that_made_the_labels(slopes, order):
    random, slopes = np.random.default_rng(0), np.array(slopes, float)
    raw = random.normal(0.3, 1, (20_000, len(slopes)))
    truth = softmax(raw @ slopes + np.linspace(0, 1, slopes.shape[1]))
    y = (random.random(len(raw))[:, None] > truth.cumsum(axis=1)).sum(axis=1)
    found = calibrate(raw, y, Classes(np.arange(slopes.shape[1]), order))
    assert np.abs(softmax(found.apply(raw)) - truth).max() < 0.03


def test_slopes_keep_their_sign_on_a_contrary_sample():
    found = calibrate(np.array([[1.0], [-1.0]]), np.array([0, 1]), Classes(np.arange(2)))
    assert found.slopes[0, 1] > 0 > found.slopes[0, 0]
