"""How often the paired interval of `partwhole compare` holds the true gain, by simulation.

    python tests/benchmarks/paired_intervals.py

Gaussian classes are cross-validated with two classifiers that are quick to fit. The true gain is
that of the models which learn from the whole collection, on 2,000 new samples of each class.
"""

from itertools import product

import numpy as np

from partwhole.learning.groups import GroupedLabels
from partwhole.learning.held_out import out_of_fold
from partwhole.models.estimate import paired_interval

LENGTH = 12
NEW = 2000
SIZES = {
    "3 x 5": [5] * 3,
    "3 x 10": [10] * 3,
    "3 x 30": [30] * 3,
    "3 x 100": [100] * 3,
    "2 x 20": [20] * 2,
    "60, 15, 6": [60, 15, 6],
    "10 x 10": [10] * 10,
}


def nearest_mean(features, labels, queries):
    means = np.array([features[labels == k].mean(axis=0) for k in range(labels.max() + 1)])
    return (queries @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1)


def nearest_neighbour(features, labels, queries):
    return labels[(queries @ features.T - (features**2).sum(axis=1) / 2).argmax(axis=1)]


def on(columns, classifier=nearest_mean):
    return lambda features, y, queries: classifier(features[:, columns], y, queries[:, columns])


EVERYTHING = on(slice(None))
PAIRS = {
    "one feature less": (EVERYTHING, on(slice(1, None))),
    "half the features": (EVERYTHING, on(slice(LENGTH // 2))),
    "other features": (on(slice(LENGTH // 2, None)), on(slice(LENGTH // 2))),
    "another classifier": (EVERYTHING, on(slice(None), nearest_neighbour)),
}


def is_covered(pair, sizes, distance, burst, rng):
    """One collection, in which each sample comes as ``burst`` near copies."""
    means = distance * rng.normal(size=(len(sizes), LENGTH))
    labels = np.repeat(np.arange(len(sizes)), sizes)
    groups = np.repeat(np.arange(len(labels)), burst)
    features = (means[labels] + rng.normal(size=(len(labels), LENGTH)))[groups]
    features += 0.1 * rng.normal(size=features.shape)
    truth = GroupedLabels(labels[groups], groups, len(sizes))
    splits = [truth.deal(5, 0) != fold for fold in range(5)]
    new_labels = np.repeat(np.arange(len(sizes)), NEW)
    new = means[new_labels] + rng.normal(size=(len(new_labels), LENGTH))

    def measure(classify):
        def predict(train):
            return classify(features[train], truth.labels[train], features[~train])

        accuracy = 100 * (classify(features, truth.labels, new) == new_labels).mean()
        return truth.labels == out_of_fold(predict, splits), accuracy

    (first, first_accuracy), (second, second_accuracy) = map(measure, pair)
    low, high = paired_interval(first, second, truth)
    return low <= first_accuracy - second_accuracy <= high


def coverage(pair, sizes, rng, collections=300):
    """Over hard and easy problems, with bursts and without."""
    cases = [*product((0.3, 0.6, 1.2), (1, 3))] * (collections // 6)
    return 100 * np.mean([is_covered(pair, sizes, *case, rng) for case in cases])


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print(f"{'':10}", *(f"{name:>19}" for name in PAIRS))
    for name, sizes in SIZES.items():
        print(f"{name:10}", *(f"{coverage(pair, sizes, rng):19.1f}" for pair in PAIRS.values()))
