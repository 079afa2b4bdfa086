"""Which held-out images probably carry the wrong label, rather than being hard."""

import numpy as np
import scipy

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.learning.groups import GroupedLabels

MISFILED = 0.1  # the share of wrong labels that we allow for in a collection
FEWEST_LISTED = 8  # groups, if so many were named wrongly
_TINY = 1e-300
_INVERSE_TEMPERATURES = (1, 10)


def misfile_odds(posteriors: Floats, truth: GroupedLabels) -> Floats:
    """For each image, the odds that its label is a slip, if slips go to any other class alike.

    Slips among the labels have made the posteriors too soft. So their temperature is lowered as far
    as makes the labels likeliest, now that a slip may explain any of them.
    """
    logs = np.log(posteriors + _TINY)
    images = np.arange(len(truth))

    def likelihoods(inverse_temperature: float) -> tuple[Floats, Floats]:
        of_label = scipy.special.softmax(inverse_temperature * logs, axis=1)[images, truth.labels]
        return (1 - MISFILED) * of_label, MISFILED * (1 - of_label) / (truth.classes - 1)

    def loss(inverse_temperature: float) -> float:
        return float(-truth.weights @ np.log(sum(likelihoods(inverse_temperature))))

    fit = scipy.optimize.minimize_scalar(loss, bounds=_INVERSE_TEMPERATURES)
    is_true, is_slip = likelihoods(fit.x)
    return is_slip / (is_true + _TINY)


def likely_misfiled(posteriors: Floats, truth: GroupedLabels) -> Bools:
    """The images that were named wrongly, and whose label is more likely a slip than not."""
    return (misfile_odds(posteriors, truth) > 1) & (posteriors.argmax(axis=1) != truth.labels)


def rank_suspects(posteriors: Floats, truth: GroupedLabels) -> Ints:
    """Images that were named wrongly, from the likeliest to be misfiled on.

    They are those of every likely group, or of ``FEWEST_LISTED`` groups. One image of each group
    comes before any second one.
    """
    odds = misfile_odds(posteriors, truth)
    wrong = np.flatnonzero(posteriors.argmax(axis=1) != truth.labels)
    wrong = wrong[np.argsort(-odds[wrong], kind="stable")]
    firsts = truth.one_of_each_group(wrong)
    firsts = firsts[: max(FEWEST_LISTED, int((odds[firsts] > 1).sum()))]
    is_further = np.isin(truth.groups[wrong], truth.groups[firsts]) & ~np.isin(wrong, firsts)
    return np.concatenate([firsts, wrong[is_further]])
