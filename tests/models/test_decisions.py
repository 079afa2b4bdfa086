import numpy as np
import pytest
from scipy.special import softmax

from partwhole.learning.calibration import fit_temperature
from partwhole.learning.groups import GroupedLabels
from partwhole.models.decisions import Decisions, Rule, fit_acceptance
from partwhole.models.misfiles import likely_misfiled, rank_suspects


def answers(rng, each, skill):
    """Calibrated posteriors of five classes, whose true class leads by ``skill`` deviations."""
    labels = np.repeat(np.arange(5), each)
    scores = rng.normal(size=(len(labels), 5)) + skill * np.eye(5)[labels]
    return softmax(skill * scores, axis=1), GroupedLabels.independent(labels)


@pytest.mark.parametrize(("skill", "least", "most"), [(0.7, 0, 0.02), (2, 0.1, 0.6), (4, 0.9, 1)])
def test_accepted_answers_are_right_as_promised_and_a_weak_model_has_few(skill, least, most, rng):
    new, truth = answers(rng, 400, skill)
    levels = [fit_acceptance(*answers(rng, 20, skill)) or np.inf for _ in range(30)]
    accepted = new.max(axis=1) >= np.array(levels)[:, None]
    assert least <= accepted.mean() <= most
    wrong = accepted & (new.argmax(axis=1) != truth.labels)
    assert wrong.sum() <= max(0.08 * accepted.sum(), 0.002 * accepted.size)


def test_a_handful_of_right_answers_earns_nothing_however_many_frames_they_have(rng):
    posteriors, truth = answers(rng, 20, 9)
    assert fit_acceptance(posteriors, truth) == 0.8
    assert fit_acceptance(posteriors, GroupedLabels(truth.labels, truth.labels, 5)) is None


def test_familiarity_can_refuse_an_answer_but_never_accept_one():
    rule = Rule(threshold=0.5, acceptance=0.9)
    decided = [rule.decide(*each) for each in [(0.95, 0.6), (0.95, 0.4), (0.85, 99)]]
    assert decided == ["accept", "unfamiliar", "check"]
    assert Rule(0.5, None).decide(1, 99) == "check"


def test_held_out_decisions_flag_about_one_in_twenty(rng):
    posteriors, truth = answers(rng, 200, 3)
    decisions = Decisions.of_held_out(posteriors, rng.normal(size=1000), truth)
    assert decisions.share("unfamiliar") == pytest.approx(5, abs=1)
    is_accepted = decisions.each == "accept"
    assert decisions.right_when_accepted == pytest.approx(
        100 * decisions.is_right[is_accepted].mean()
    )


def test_misfiled_images_head_the_suspects_with_their_true_classes(rng):
    posteriors, truth = answers(rng, 20, 4)
    slips = rng.permutation(100)[:4]
    filed = truth.labels.copy()
    filed[slips] = (filed[slips] + 1) % 5
    as_filed = GroupedLabels.independent(filed)
    logs = np.log(posteriors)
    softened = softmax(fit_temperature(logs, as_filed).inverse_temperature * logs, axis=1)
    assert set(rank_suspects(softened, as_filed)[:4]) == set(slips)
    assert likely_misfiled(softened, as_filed)[slips].all()
    assert likely_misfiled(*answers(rng, 20, 0.7)).mean() < 0.06
