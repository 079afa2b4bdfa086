"""The accuracy of a line of predictions, class by class."""

import numpy as np

from partwhole.core.arrays import Floats, Ints

TRAINING = -1  # stands for a training image among the predictions


def _recalls(labels: Ints, predicted: Ints) -> Floats:
    tested = predicted != TRAINING
    counts = np.bincount(labels[tested])
    correct = np.bincount(labels[tested], (predicted == labels)[tested])
    return correct[counts > 0] / counts[counts > 0]


def class_accuracies(labels: Ints, predicted: Ints) -> Floats:
    """For each class that has test images, the percentage of them that were predicted correctly."""
    return 100 * _recalls(labels, predicted)


def class_mean(labels: Ints, predicted: Ints) -> float:
    """The mean of those percentages."""
    return float(100 * _recalls(labels, predicted).mean())
