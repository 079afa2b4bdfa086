"""The trained compositional model: from scenes to posteriors (Ommer sections 3.4 and 3.5)."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax

from partwhole.core.arrays import Floats, Ints
from partwhole.core.resizing import resize
from partwhole.core.runner import once
from partwhole.models.explanations import CompositionExplanation
from partwhole.models.model import Model, Scores
from partwhole.ommer.calibration import Calibration
from partwhole.ommer.discriminant import Discriminants
from partwhole.ommer.hierarchy import Tree
from partwhole.ommer.pipeline import Compositions, Evidence, ShapeModel, top_down, voters
from partwhole.ommer.representation import SceneRepresentation
from partwhole.ommer.scene import Scene, find_base
from partwhole.ommer.settings import GroupingSettings, Nodes


class Recognition(NamedTuple):
    """Everything that the model worked out about some images."""

    scenes: Sequence[Scene]
    trees: list[Tree]
    chosen: Compositions
    evidence: Evidence
    log_posterior: Floats


def posterior_scores(log_posterior: Floats) -> Scores:
    """The whole image is the one region, and its familiarity is its largest log-posterior."""
    return Scores(log_posterior[:, None], log_posterior.max(axis=1))


@dataclass(frozen=True, eq=False)
class CompositionalHead:
    """The posterior that groups new images, if they get a tree, and the shape model.

    The rest is ours: eq. 18's ``calibration``, an inverse temperature for its result, which is
    that ``power`` of it, and ``offsets`` that undo the favour which large classes get.
    """

    grouping: GroupingSettings
    nodes: Nodes
    posterior: Discriminants | None
    shape: ShapeModel
    calibration: Calibration = field(default_factory=Calibration)
    power: float = 1.0
    offsets: Floats | None = None

    inverse_temperature = 1.0  # its scores are calibrated already

    def recognise(self, scenes: Sequence[Scene]) -> Recognition:
        """Group without a label (eq. 12), and bind the compositions (eqs. 13-18)."""
        trees = once(top_down, scenes, self.posterior, self.grouping) if self.posterior else []
        chosen = voters(scenes, trees, self.grouping, self.nodes)
        terms = once(self.shape.evidence, scenes, chosen)
        logs = self.log_posterior(terms.whole, terms.local, chosen.images)
        return Recognition(scenes, trees, chosen, terms, logs)

    def log_posterior(self, whole: Floats, local: Floats, images: Ints) -> Floats:
        """Eq. 18, from the two classifiers' opinions. The power changes no answer."""
        logs = self.calibration.apply(whole, local, images)
        offsets = 0 if self.offsets is None else self.offsets
        return log_softmax(self.power * (logs + offsets), axis=1)

    def score(self, vectors: Sequence[Scene]) -> Scores:
        """Each scene's log-posteriors."""
        return posterior_scores(self.recognise(vectors).log_posterior)


class CompositionalModel(Model[SceneRepresentation, CompositionalHead]):
    """What training learns, with every setting that recognition needs."""

    in_flight = 960

    def recognise(self, images: Sequence[ArrayLike]) -> Recognition:
        """All the steps from some images to their posteriors."""
        return self.head.recognise(self.representation.vectors(images))

    def check(self, classes: int) -> None:
        head = self.head
        classifiers = filter(None, (head.posterior, head.shape.whole, head.shape.local))
        fits = all(len(each.offsets) == classes * (classes - 1) // 2 for each in classifiers)
        if not fits or (head.offsets is not None and head.offsets.shape != (classes,)):
            raise ValueError(f"its classifiers do not fit its {classes} classes")

    def explain(
        self, item: Any, classes: Sequence[Any], part_names: Sequence[str] | None
    ) -> CompositionExplanation:
        pixels = resize(item, self.representation.side)
        seen = self.recognise([pixels])
        base = find_base(pixels)
        (logs,) = seen.log_posterior
        return CompositionExplanation(
            label=classes[logs.argmax()],
            confidence=float(np.exp(logs.max())),
            image=pixels,
            curves=base.curves,
            seeds=base.seeds,
            tree=seen.trees[0],
            positions=seen.chosen.positions,
            weights=seen.evidence.weights,
            centre=seen.evidence.centres[0],
        )
