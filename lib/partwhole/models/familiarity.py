"""What a classifier says of one image, and whether that is like the images that it learned from.

A classifier gives each image a familiarity, and ``fit`` sets a threshold on it from the images that
it holds out. For a model of probabilities, the familiarity is the largest log-posterior.
"""

from typing import Any, NamedTuple

import numpy as np

from partwhole.core.arrays import Floats, Numbers
from partwhole.features.pooling import unit_length
from partwhole.learning.groups import GroupedLabels

FLAGGED = 0.05  # of the classes' own images may be called unfamiliar
MOST_VALUES = 16_384  # of a training image's vector are kept, to compare new images with
_ROUNDING = 1e-9


class _Naming(NamedTuple):
    label: Any
    confidence: float
    familiar: bool | None


class Answer(_Naming):
    """What a classifier says of one image. As a tuple, it is the first three attributes.

    Attributes
    ----------
    label
        The most probable class.
    confidence : float
        Its probability, if the image is of one of the classes, and those are equally common.
    familiar : bool or None
        Whether the image passes a threshold that 95% of the held-out training images pass. It is
        None for a model file that has no threshold.
    runner_up
        The next most probable class.
    decision : str
        "unfamiliar" if it is not familiar. Else "accept" if held-out answers with so much
        confidence were right 95% of the time, and "check" if not.
    """

    runner_up: Any = None
    decision: str = "check"


def lead_over_mean(scores: Floats) -> Floats:
    """The familiarity for an SVM's scores (images, classes): the best one, less their mean."""
    return scores.max(axis=1) - scores.mean(axis=1)


def directions(vectors: Numbers) -> Floats:
    """Each image's vectors as one, of length one. Of a very long one, an even sample is enough."""
    flat = vectors.reshape(len(vectors), -1)
    stride = -(-flat.shape[1] // MOST_VALUES)
    return unit_length(flat[:, ::stride].astype(np.float32)).astype(np.float16)


def nearest_cosine(vectors: Numbers, training: Floats) -> Floats:
    """The familiarity by distance: the cosine to the nearest of the ``training`` directions."""
    return (directions(vectors).astype(np.float32) @ training.astype(np.float32).T).max(axis=1)


def fit_threshold(held_out: Floats, truth: GroupedLabels) -> float:
    """The familiarity that all but ``FLAGGED`` of new images reach, from some held-out ones'.

    A new image is as likely to fall into any of the n + 1 gaps between n held-out ones, so it falls
    below the k-th lowest with the probability k / (n + 1). Fewer than 19 give their lowest. The
    images are counted by their weights.
    """
    order = np.argsort(held_out)
    size = truth.effective_size
    below = np.cumsum(truth.weights[order]) * size / (size + 1)
    rank = max(int((below <= FLAGGED + _ROUNDING).sum()), 1)
    return float(held_out[order[rank - 1]])
