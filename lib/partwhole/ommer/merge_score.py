"""The score by which compositions are merged (Ommer eqs. 10 and 12), or a user's own."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from partwhole.core.arrays import Floats, Ints
from partwhole.core.errors import InputError
from partwhole.ommer.coupling import class_log_odds


class Candidates(NamedTuple):
    """What a merge score is told of some compositions, which may be of different images.

    Parameters
    ----------
    log_posterior : (compositions, classes) array
        Eq. 9, for each composition.
    classes : (compositions,) int array
        In training, the index of the image's class. Otherwise, that of the likeliest class.
    bags : (compositions, words) array
    positions : (compositions, 2) array
        Row and column, in the scaled image.
    shares : (compositions, 14) array
        How much of each of its image's leaves a composition holds.
    """

    log_posterior: Floats
    classes: Ints
    bags: Floats
    positions: Floats
    shares: Floats


MergeScore = Callable[[Candidates], ArrayLike]


def log_odds(candidates: Candidates) -> Floats:
    """The paper's merge score: the posterior of each composition's class, as log-odds.

    Parameters
    ----------
    candidates : Candidates

    Returns
    -------
    (compositions,) array
    """
    return class_log_odds(candidates.log_posterior, candidates.classes)


def score_candidates(merge_score: MergeScore, candidates: Candidates) -> Floats:
    """Call a merge score, which may be a user's, and check what it returns."""
    scores = np.asarray(merge_score(candidates), float)
    if scores.shape != candidates.classes.shape or np.isnan(scores).any():
        raise InputError(
            f"merge_score must return a number, and no NaN, for each of the "
            f"{len(candidates.classes)} candidates; it returned the shape {scores.shape}"
        )
    return scores
