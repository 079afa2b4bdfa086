"""Parts from nothing but photographs, as a scikit-learn classifier."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from partwhole.core.arrays import Floats, Ints
from partwhole.core.errors import InputError
from partwhole.core.parallel import map_threads, workers
from partwhole.core.specimen import Groups, Item, bare
from partwhole.discovery.representation import (
    BACKGROUND,
    MOST_SAMPLED,
    WHOLE_OBJECT,
    Design,
    Discovered,
    Views,
    discover,
    numbered_parts,
)
from partwhole.discovery.stability import Stability
from partwhole.features.dinov2 import SHORT_NAME, NetworkName
from partwhole.models.network_classifier import NetworkClassifier

PARTS = 8
MOST_PARTS = 32  # an object has only about a hundred patches


class PartDiscoveryClassifier(NetworkClassifier[Discovered]):
    """It finds the object and its parts with no annotation. It needs the extra ``pretrained``.

    The parts are clusters of a frozen DINOv2's tokens, learned without the labels from at most 200
    of the images. A linear SVM scores each part, the background and the whole object.

    Parameters
    ----------
    descriptor : str or path
        The network, as for ``PretrainedClassifier``.
    parts : int, optional
        From 1 to 32. By default there are as many as ``part_names``, or else 8.
    part_names : list of str, optional
        In the order of the parts' numbers, which the same images and ``random_state`` keep.
    C : float, optional
        The SVM's penalty. By default, cross-validation among the training images chooses it.
    variant : optional
        For the book's controls. It is no part of the stable interface.
    n_jobs : int or None
        Threads, which share one copy of the network; -1 is one a core.
    random_state : int, RandomState or None
        Seeds the sample, the clusters, and the folds that choose and calibrate.
    """

    shared_by_folds = (
        "The folds share the frozen network and the parts, which are learned once from the images "
        "without their classes."
    )

    def __init__(
        self,
        *,
        descriptor: NetworkName = SHORT_NAME,
        parts: int | None = None,
        part_names: Sequence[str] | None = None,
        C: float | None = None,
        variant: Design | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.descriptor = descriptor
        self.parts = parts
        self.part_names = part_names
        self.C = C
        self.variant = variant
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def settings(self) -> Design:
        """The variant, or else the default one."""
        return self.variant or Design()

    @property
    def _count(self) -> int:
        if self.parts is not None:
            return self.parts
        return PARTS if self.part_names is None else len(self.part_names)

    def check_parameters(self) -> None:
        super().check_parameters()
        if self.parts is not None:
            self._require("parts", Integral, 1, MOST_PARTS)
        if self.part_names is not None:
            check_part_names(self.part_names, self._count)

    def _discover(self, X: Sequence[Item], seed: int) -> tuple[Discovered, dict[int, Views]]:
        """With the parts come the views of the sampled images, by their indices."""
        sampled = np.random.default_rng(seed).permutation(len(X))[:MOST_SAMPLED].tolist()
        images = [bare(X[index]) for index in sampled]
        found, views = discover(self.network, images, self._count, self.settings, seed)
        return found, dict(zip(sampled, views, strict=True))

    def fit_representation(self, X: Sequence[Item], seed: int) -> Discovered:
        return self._discover(X, seed)[0]

    def fit_vectors(self, X: Sequence[Item], seed: int) -> tuple[Discovered, Floats]:
        found, views = self._discover(X, seed)
        vectors = np.empty((len(X), *found.shape), np.float32)
        vectors[list(views)] = map_threads(found.describe, list(views.values()))
        if others := [index for index in range(len(X)) if index not in views]:
            vectors[others] = found.vectors([X[index] for index in others])
        return found, vectors

    @property
    def _discovered(self) -> Discovered:
        check_is_fitted(self)
        return self.model_.representation

    @property
    def part_names_(self) -> list[str]:
        """Your ``part_names``, or else "part 1", "part 2" and so on."""
        count = self._discovered.count
        return numbered_parts(count) if self.part_names is None else list(self.part_names)

    @property
    def part_tree_(self) -> Groups:
        """The groups that merging the parts makes, in that order, as indices of ``part_names_``."""
        return self._discovered.tree

    @property
    def stability_(self) -> Stability:
        """Its ``doubt`` is None if a part means the same in every image, or else says why not."""
        return self._discovered.stability

    def part_maps(self, X: Sequence[Any]) -> list[Ints]:
        """Where the parts lie.

        Returns
        -------
        list of (height, width) uint8 arrays
            Each has its image's size, with 0 for the background and k for ``part_names_[k - 1]``.
        """
        items = self._predictor().checked(X)
        with workers(self.n_jobs):
            return self._discovered.map_views(self._discovered.part_map, items)


def check_part_names(names: Sequence[str], count: int) -> None:
    """Refuse names that could not tell so many parts from each other, and from the rest."""
    if isinstance(names, str) or not all(isinstance(name, str) and name for name in names):
        raise InputError(f"the parts' names must be a list of words, not {names!r}")
    if len(names) != count:
        raise InputError(f"there are {len(names)} names for {count} parts")
    if not 1 <= count <= MOST_PARTS:
        raise InputError(f"there can be from 1 to {MOST_PARTS} parts, not {count}")
    if len({*names, BACKGROUND, WHOLE_OBJECT}) < count + 2:
        raise InputError(
            f"the parts' names must differ from each other, and from {BACKGROUND!r} and "
            f"{WHOLE_OBJECT!r}"
        )
