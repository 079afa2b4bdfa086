import numpy as np
import pytest
from scipy.stats import norm

from partwhole.learning.groups import GroupedLabels
from partwhole.models.familiarity import Answer, fit_threshold, lead_over_mean


@pytest.mark.parametrize(("held_out", "share"), [(9, 0.9), (19, 0.95), (39, 0.95), (500, 0.95)])
def test_a_new_image_passes_as_often_as_promised(held_out, share, rng):
    truth = GroupedLabels.independent(np.zeros(held_out, int))
    thresholds = [fit_threshold(rng.normal(size=held_out), truth) for _ in range(2000)]
    assert norm.sf(thresholds).mean() == pytest.approx(share, abs=0.007)


def test_scores_that_are_all_near_zero_are_less_familiar_than_a_clear_negative_best():
    known, stranger = lead_over_mean(np.array([[-0.2, -1.1, -1.1], [0.1, 0, -0.1]]))
    assert (known, stranger) == pytest.approx((0.6, 0.1))


def test_a_long_burst_sets_the_threshold_as_one_image_does(rng):
    values, labels = rng.normal(size=60), np.arange(60) % 2
    frames = np.append(np.arange(60), [values.argmin()] * 30)
    bursts = GroupedLabels(labels[frames], frames, 2)
    assert fit_threshold(values[frames], bursts) == np.sort(values)[2]


def test_an_answer_still_unpacks_into_three():
    label, confidence, familiar = Answer("wren", 0.9, True)
    assert (label, confidence, familiar) == ("wren", 0.9, True)
