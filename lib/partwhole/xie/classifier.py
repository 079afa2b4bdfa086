"""Hierarchical Part Matching as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from partwhole.core.arrays import Floats
from partwhole.core.errors import InputError
from partwhole.core.runner import collect
from partwhole.core.specimen import Specimen
from partwhole.features.descriptor import Descriptor, OpponentSift
from partwhole.learning.groups import GroupedLabels
from partwhole.models.base import check_part_count, part_count
from partwhole.models.linear import (
    LinearClassifier,
    LinearModel,
    RegionPicture,
    fit_without_bias,
    region_names,
)
from partwhole.xie.frame import crop_to_box
from partwhole.xie.outline import Segmenter, label_stage
from partwhole.xie.pipeline import CENTRE_BASES, Layout, Regions, Representation, part_terms
from partwhole.xie.structure import agglomerate, part_distances
from partwhole.xie.words import fit_codebook

SAMPLES_PER_WORD = 1000  # the paper's 2 million descriptors for 2,048 words
GROUPS_PER_PART = 6 / 15  # as in the paper's best structure
MOST_SIDE_BASES = 255


@dataclass(frozen=True)
class MatchingVariant:
    """What the book's rows change in the method. ``Layout`` and ``Segmenter`` say what each is."""

    regions: Regions = "parts"
    bases: int = CENTRE_BASES
    per_part: bool = True
    midpoint: float = Segmenter.midpoint
    discontinuity_penalty: float = Segmenter.discontinuity_penalty
    grabcut: bool = True


class PartMatchingClassifier(LinearClassifier):
    """Xie, Tian, Yan and Zhang's Hierarchical Part Matching (their eqs. 1-23).

    ``X`` is a list of ``partwhole.xie.Specimen``: an image with a box and the locations of its
    parts, in training and afterwards. There may be any number of parts.

    Parameters
    ----------
    words : int
        The size of the codebook.
    groups : int, list of lists of parts, or None
        How many groups of parts to learn (by our agglomerative variant), or the groups
        themselves, by the parts' indices or names. None learns two for every five parts, as many
        as the paper has for its 15.
    background_penalty : float
        The paper's tau. A region reaches at most 100 times this many pixels from its point, in a
        crop of 300. The default suits 15 parts; with few parts, try more.
    side_bases : int
        Bases for the side words of a phrase. 0 pools single words.
    order : int
        Side words in a phrase.
    C : float
        The SVM's penalty.
    part_names : list of str, optional
        Stored with the model, to match annotation files and to label explanations.
    descriptor : callable, optional
        Your own, in place of OpponentSIFT. It gets the crop, whose longer side is 300 pixels.
        Phrases need its positions to be distinct pixels.
    codebook : (words, length) array, optional
        A fitted codebook, to use in place of learning one.
    variant : optional
        For the book's controls. It is no part of the stable interface.
    n_jobs : int or None
        Workers; -1 is one a core. The result does not depend on it.
    random_state : int, RandomState or None
        Seeds the codebook and the choice of images that calibrate the confidence.

    Examples
    --------
    >>> from partwhole.data.toys import birds
    >>> specimens, labels, _ = birds(per_class=3)
    >>> model = PartMatchingClassifier(words=64).fit(specimens, labels)
    >>> model.decision_function(specimens[:2]).shape
    (2, 3)
    """

    def __init__(
        self,
        *,
        words: int = 2048,
        groups: int | Sequence[Sequence[int | str]] | None = None,
        background_penalty: float = Segmenter.background_penalty,
        side_bases: int = 40,
        order: int = 20,
        C: float = 10.0,
        part_names: Sequence[str] | None = None,
        descriptor: Descriptor | None = None,
        codebook: ArrayLike | None = None,
        variant: MatchingVariant | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.words = words
        self.groups = groups
        self.background_penalty = background_penalty
        self.side_bases = side_bases
        self.order = order
        self.C = C
        self.part_names = part_names
        self.descriptor = descriptor
        self.codebook = codebook
        self.variant = variant
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _check_parameters(self) -> None:
        self._require("C", Real, 1e-6)
        self._require("words", Integral, CENTRE_BASES)
        self._require("side_bases", Integral, 0, min(self.words, MOST_SIDE_BASES))
        self._require("order", Integral, 0)
        self._require("background_penalty", Real, 0.01)

    def _fit_vectors(self, items: Sequence[Specimen], seed: int) -> tuple[Representation, Floats]:
        representation, masks = self._fit_representation(items, seed)
        return representation, representation.vectors(items, masks)

    def _fit_scorer(
        self, representation: Representation, vectors: Floats, truth: GroupedLabels, seed: int
    ) -> LinearModel:
        return fit_without_bias(representation, vectors, truth, self.C, seed)

    def _fit_representation(
        self, specimens: Sequence[Specimen], seed: int
    ) -> tuple[Representation, Sequence[Any]]:
        """The half of ``fit`` that sees no label, with the specimens' masks."""
        layout = self._layout(specimens)
        descriptor = self.descriptor or OpponentSift()
        masks = layout.mask_stage(specimens)
        if count := self._groups_to_learn(layout.parts):
            masks = collect(masks, "outlining the parts")
            distances = part_distances(part_terms(specimens, masks, descriptor).sum(axis=1))
            layout = replace(layout, groups=agglomerate(distances, count))
        if self.codebook is None:
            per_image = -(-SAMPLES_PER_WORD * self.words // len(specimens))
            codebook = fit_codebook(specimens, descriptor, self.words, per_image, seed)
        else:
            codebook = np.asarray(self.codebook, np.float32)
        return Representation(layout, codebook, descriptor, self.codebook is not None), masks

    def _layout(self, specimens: Sequence[Specimen]) -> Layout:
        """The parameters, with no group if the groups are to be learned."""
        parts = part_count(specimens, self.part_names)
        variant = self.variant or MatchingVariant()
        segmenter = Segmenter(
            variant.midpoint,
            float(self.background_penalty),
            variant.discontinuity_penalty,
            variant.grabcut,
        )
        return Layout(
            parts,
            self._given_groups(parts),
            segmenter,
            self.side_bases,
            self.order,
            variant.regions,
            variant.bases,
            variant.per_part,
        )

    def _groups_to_learn(self, parts: int) -> int:
        if self.groups is None:
            return int(GROUPS_PER_PART * parts)
        if not isinstance(self.groups, int | np.integer):
            return 0
        self._require("groups", Integral, 0, parts - 1)
        return int(self.groups)

    def _given_groups(self, parts: int) -> list[list[int]]:
        if self.groups is None or isinstance(self.groups, int | np.integer):
            return []
        names = () if self.part_names is None else self.part_names
        indices: dict[int | str, int] = {part: part for part in range(parts)}
        indices |= {name: part for part, name in enumerate(names)}
        if not all(len(group) and set(group) <= set(indices) for group in self.groups):
            raise InputError(
                f"each of groups must list part indices from 0 to {parts - 1}, or part_names"
            )
        return [[indices[part] for part in group] for group in self.groups]

    def _check_items(self, items: list[Any]) -> None:
        check_part_count(items, self.model_.representation.layout.parts)

    def _picture(self, item: Specimen) -> RegionPicture:
        layout = self.model_.representation.layout
        regions = [*([part] for part in range(layout.parts)), *layout.groups]
        (labels,) = collect(label_stage([item], layout.segmenter), "segmenting")
        names = region_names(self.part_names, regions)
        return RegionPicture(names, crop_to_box(item).image, labels.astype(int))
