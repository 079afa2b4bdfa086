"""The paper's baseline (section 4.1): the whole image's bag, with no composition."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from partwhole.learning.groups import GroupedLabels
from partwhole.models.base import ImageClassifier
from partwhole.models.model import Scores
from partwhole.ommer.discriminant import Discriminants
from partwhole.ommer.model import posterior_scores
from partwhole.ommer.pipeline import fit_bags, kernel_features, whole_bags
from partwhole.ommer.representation import SceneRepresentation, fit_scenes
from partwhole.ommer.scene import Scene
from partwhole.ommer.settings import WORDS, Variant


@dataclass(frozen=True, eq=False)
class BagHead:
    """P(c | g^I), with the width of its kernel."""

    posterior: Discriminants
    gamma: float

    inverse_temperature = 1.0

    def score(self, vectors: Sequence[Scene]) -> Scores:
        """Each scene's log-posteriors."""
        features = kernel_features(whole_bags(vectors), self.gamma)
        return posterior_scores(self.posterior.log_posterior(features))


class BagClassifier(ImageClassifier[SceneRepresentation, BagHead]):
    """Its parameters are those of ``CompositionalClassifier``. It is not calibrated."""

    def __init__(
        self,
        *,
        side: int | None = None,
        words: int = WORDS,
        variant: Variant | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.side = side
        self.words = words
        self.variant = variant
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def settings(self) -> Variant:
        """Of these, it uses the histograms' and the bags'."""
        return self.variant or Variant()

    def fit_representation(self, X: Sequence[ArrayLike], seed: int) -> SceneRepresentation:
        return self.fit_vectors(X, seed)[0]

    def fit_vectors(
        self, X: Sequence[ArrayLike], seed: int
    ) -> tuple[SceneRepresentation, list[Scene]]:
        return fit_scenes(X, self.side, self.words, self.settings, None, seed)

    def fit_head(
        self,
        representation: SceneRepresentation,
        vectors: Sequence[Scene],
        truth: GroupedLabels,
        seed: int,
    ) -> BagHead:
        bags = self.settings.bags
        return BagHead(fit_bags(vectors, truth.labels, bags), bags.gamma)
