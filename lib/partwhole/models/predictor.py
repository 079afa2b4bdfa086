"""A trained model at work. A classifier answers through it, and so does ``partwhole predict``.

It needs nothing of scikit-learn, whose import would take longer than the answer for one image.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from partwhole.core.arrays import Floats
from partwhole.core.errors import InputError
from partwhole.core.parallel import workers
from partwhole.core.specimen import Item
from partwhole.models.decisions import Rule
from partwhole.models.explanations import Explanation
from partwhole.models.familiarity import Answer
from partwhole.models.inputs import image_list
from partwhole.models.model import Model, Scores


@dataclass(frozen=True, eq=False)
class Predictor:
    """A model with the names of its classes and parts, and the rule for its decisions."""

    model: Model[Any, Any]
    classes: Sequence[Any]
    part_names: Sequence[str] | None
    rule: Rule
    jobs: int | None = None

    def checked(self, X: Sequence[Any]) -> list[Item]:
        """The images as a list, if they suit the model."""
        items = image_list(X)
        if not items:
            raise InputError("X holds no image")
        self.model.representation.check_items(items)
        return items

    def score(self, X: Sequence[Any]) -> Scores:
        """Each image's scores and familiarity."""
        items = self.checked(X)
        with workers(self.jobs):
            return self.model.score(items)

    def posteriors(self, scores: Scores) -> Floats:
        """The scores as calibrated probabilities, (images, classes)."""
        return scores.posteriors(self.model.head.inverse_temperature)

    def _answer(self, posterior: Floats, familiarity: float) -> Answer:
        best, second = np.argsort(-posterior, kind="stable")[:2]
        confidence = float(posterior[best])
        answer = Answer(self.classes[best], confidence, self.rule.is_familiar(familiarity))
        answer.runner_up = self.classes[second]
        answer.decision = self.rule.decide(confidence, familiarity)
        return answer

    def answer(self, X: Sequence[Any]) -> list[Answer]:
        """All that is said of each image."""
        scores = self.score(X)
        return list(map(self._answer, self.posteriors(scores), scores.familiarity.tolist()))

    def explain(self, item: Item) -> Explanation:
        """The reasons for one image's answer."""
        (checked,) = self.checked([item])
        with workers(1):
            return self.model.explain(checked, self.classes, self.part_names)
