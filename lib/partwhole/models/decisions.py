"""What to do with an answer: accept it, check it, or take the image for something else."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from partwhole.core.arrays import Bools, Floats
from partwhole.learning.folds import training_masks
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.held_out import FOLDS
from partwhole.models.familiarity import fit_threshold
from partwhole.models.misfiles import likely_misfiled

ACCEPT, CHECK, UNFAMILIAR = DECISIONS = "accept", "check", "unfamiliar"
WRONG_WHEN_ACCEPTED = 0.05
LEAST_ACCEPTED = 0.8  # confidence; sure answers must not carry doubtful ones along


class Rule(NamedTuple):
    """The lowest familiarity that passes, and the lowest confidence that is accepted, if any."""

    threshold: float | None
    acceptance: float | None

    def is_familiar(self, familiarity: float) -> bool | None:
        """None, if there is no threshold to say."""
        return None if self.threshold is None else bool(familiarity >= self.threshold)

    def decide(self, confidence: float, familiarity: float) -> str:
        """Familiarity can only speak against an answer. What earns acceptance is the confidence."""
        if self.is_familiar(familiarity) is False:
            return UNFAMILIAR
        return ACCEPT if self.acceptance is not None and confidence >= self.acceptance else CHECK


def fit_acceptance(posteriors: Floats, truth: GroupedLabels) -> float | None:
    """The lowest confidence from which on few enough held-out answers were wrong, if there is one.

    Half a wrong answer is added to every count, so that a handful of right ones earns nothing. An
    image that is likely to be misfiled is no evidence either way.
    """
    confidences = posteriors.max(axis=1)
    is_wrong = posteriors.argmax(axis=1) != truth.labels
    counts = truth.effective_size * truth.weights * ~likely_misfiled(posteriors, truth)
    for level in [LEAST_ACCEPTED, *np.unique(confidences[confidences > LEAST_ACCEPTED]).tolist()]:
        accepted = counts * (confidences >= level)
        if (accepted @ is_wrong + 0.5) / (accepted.sum() + 0.5) <= WRONG_WHEN_ACCEPTED:
            return level
    return None


def fit_rule(posteriors: Floats, familiarity: Floats, truth: GroupedLabels) -> Rule:
    """Both thresholds, from held-out images' calibrated posteriors and their familiarities."""
    return Rule(fit_threshold(familiarity, truth), fit_acceptance(posteriors, truth))


@dataclass(frozen=True, eq=False)
class Decisions:
    """What a rule made of held-out images that had no part in setting it.

    The shares are in per cent, with all classes and all groups of a class weighing the same.
    """

    each: NDArray[np.str_]
    is_right: Bools
    truth: GroupedLabels

    @classmethod
    def of_held_out(cls, posteriors: Floats, familiarity: Floats, truth: GroupedLabels) -> Self:
        """Each fifth of the groups is decided by a rule that is fitted to the others."""
        each = np.full(len(truth), CHECK, f"U{len(UNFAMILIAR)}")
        folds = truth.deal(int(np.clip(truth.sizes.min(), 2, FOLDS)), seed=0)
        for others in training_masks(folds):
            rule = fit_rule(posteriors[others], familiarity[others], truth[others])
            confidences = posteriors[~others].max(axis=1)
            each[~others] = list(map(rule.decide, confidences, familiarity[~others]))
        return cls(each, posteriors.argmax(axis=1) == truth.labels, truth)

    def share(self, decision: str) -> float:
        """Of the images, how many got this decision."""
        return 100 * float(self.truth.weights @ (self.each == decision))

    @property
    def right_when_accepted(self) -> float | None:
        """Of the accepted answers, how many were right; None if none was accepted."""
        weights = self.truth.weights * (self.each == ACCEPT)
        return 100 * float(weights @ self.is_right / weights.sum()) if weights.any() else None

    def __str__(self) -> str:
        right = self.right_when_accepted
        accepted = f"{self.share(ACCEPT):.0f}% accepted"
        accepted += "" if right is None else f", of which {right:.0f}% were right"
        others = f"{self.share(CHECK):.0f}% to check; {self.share(UNFAMILIAR):.0f}% unfamiliar"
        return f"{accepted}; {others}"
