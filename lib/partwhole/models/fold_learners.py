"""What learns in each fold of a cross-validation, once the work that needs no label is done."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
from sklearn.base import clone

from partwhole.core.arrays import Bools
from partwhole.core.errors import InputError
from partwhole.core.specimen import Item, bare, has_points
from partwhole.models.base import ImageClassifier, TrainingData
from partwhole.models.model import Scores

_LEAST_LOG_POSTERIOR = np.log(1e-12)

Fitted = tuple[ImageClassifier[Any, Any], Scores]
# It learns from some of a fold's training images, and scores the fold's held-out images.
Learner = Callable[[Bools], Fitted]


class FoldLearners:
    """The folds share the first half of the method, or each has its own, or each fits it whole."""

    def __init__(
        self, estimator: ImageClassifier[Any, Any], data: TrainingData, splits: Sequence[Bools]
    ) -> None:
        self.estimator = estimator
        self.data = data
        self.test_items = data.items
        self.locates = estimator.learns_to_locate(data.items)
        if self.locates:
            self.test_items = list(map(bare, data.items))
            with_points = np.array(list(map(has_points, data.items)))
            if not all(with_points[train].any() for train in splits):
                raise InputError("one fold holds out every image that has points; annotate more")
        is_shared = estimator.shares_representation(data.items)
        self.shared = estimator.fit_vectors(data.items, data.seed) if is_shared else None

    def of_fold(self, train: Bools) -> Learner:
        """The learner of one fold."""
        test_items = list(compress(self.test_items, ~train))
        if self.shared is not None:
            representation, vectors = self.shared
            everything = np.ones_like(train)
            return partial(self._fit_head, representation, everything, vectors, vectors[~train])
        if self.locates:
            training = list(compress(self.data.items, train))
            representation, vectors = self.estimator.fit_vectors(training, self.data.seed)
            test_vectors = representation.vectors(test_items)
            return partial(self._fit_head, representation, train, vectors, test_vectors)
        return partial(self._fit_whole, test_items)

    def _fit_whole(self, test_items: list[Item], train: Bools) -> Fitted:
        items, classes, truth, _ = self.data
        own = truth[train]
        fitted = clone(self.estimator)
        fitted.fit(list(compress(items, train)), classes[own.labels], own.groups)
        logs, familiarity = fitted.model_.score(test_items)
        return fitted, Scores(np.logaddexp(logs, _LEAST_LOG_POSTERIOR), familiarity)

    def _fit_head(
        self, representation: Any, described: Bools, vectors: Any, test_vectors: Any, train: Bools
    ) -> Fitted:
        """``vectors`` are those of the ``described`` images, which include ``train``."""
        _, classes, truth, seed = self.data
        estimator = self.estimator
        head = estimator.fit_head(representation, vectors[train[described]], truth[train], seed)
        fitted = estimator.with_model(estimator.model_type(representation, head), classes)
        return fitted, head.score(test_vectors)
