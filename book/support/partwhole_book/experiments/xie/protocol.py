"""Xie's protocol: the estimator's vectors for all the images, and an SVM for each split.

As in the paper, the codebook sees every image, though no label. Nothing else before the SVM
depends on the split, so all the splits of an experiment share one Gram matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.core.keys import Keyed, digest
from partwhole.core.parallel import map_threads
from partwhole.core.runner import Step, once, prefetch
from partwhole.core.specimen import Specimen
from partwhole.features.descriptor import OpponentSift
from partwhole.learning.sparse import add_sparse_gram
from partwhole.learning.svm import split_scores
from partwhole.xie.classifier import PartMatchingClassifier
from partwhole.xie.outline import Segmenter, label_stage
from partwhole.xie.pipeline import Layout, term_stage
from partwhole.xie.words import coding_stage, fit_codebook
from partwhole_book.experiments.experiment import Protocol
from partwhole_book.experiments.refit import Fit
from partwhole_book.experiments.run import Outcome, Run, margins
from partwhole_book.experiments.splits import XIE_SPLITS, prediction_arrays, xie_splits

DESCRIPTORS_PER_IMAGE = 170  # about 2 million from the whole data set
COPIED_SPECIES = 50  # those whose original files we have


def with_codebook(run: Run, estimator: PartMatchingClassifier) -> PartMatchingClassifier:
    """The estimator with the codebook of all the run's images, unless it has one."""
    if estimator.codebook is not None:
        return estimator
    descriptor = estimator.descriptor or OpponentSift()
    codebook = fit_codebook(run.items, descriptor, estimator.words, DESCRIPTORS_PER_IMAGE, run.seed)
    return clone(estimator).set_params(codebook=codebook)


def _label_stages(
    specimens: Sequence[Specimen], estimators: Sequence[Any]
) -> dict[Segmenter, list[Step]]:
    layouts = [estimator.layout(specimens) for estimator in estimators]
    segmenters = dict.fromkeys(each.segmenter for each in layouts if each.regions == "parts")
    return {segmenter: label_stage(specimens, segmenter) for segmenter in segmenters}


def segment_together(specimens: Sequence[Specimen], estimators: Sequence[Any]) -> None:
    """Segment for all these estimators in one pass, so that they share their distance maps."""
    prefetch([*_label_stages(specimens, estimators).values()], "segmenting")


def cosine_gram(blocks: Floats, own: int, scratch: dict[str, Any]) -> Floats:
    """Inner products of the supervectors (images, regions, words), each scaled to length one.

    Table 3's experiments differ only in the groups that follow the parts' ``own`` regions. So the
    parts' share is left in ``scratch``, under a digest of their vectors, for the next to find.
    """
    count = len(blocks)
    parts = blocks[:, :own].reshape(count, -1)
    key = digest(list(parts))
    if key not in scratch:
        scratch.clear()
        scratch[key] = add_sparse_gram(np.zeros((count, count), np.float32), parts)
    gram = scratch[key].copy()
    if blocks.shape[1] > own:
        add_sparse_gram(gram, blocks[:, own:].reshape(count, -1))
    scale = 1 / np.sqrt(np.maximum(gram.diagonal(), np.finfo(np.float32).tiny))
    gram *= scale
    gram *= scale[:, None]
    return gram


def predict_splits(
    run: Run, estimator: PartMatchingClassifier, used: Bools, trains: Sequence[Bools]
) -> tuple[Layout, list[Ints]]:
    """The fitted layout; and for each of ``trains``, the other ``used`` images' predictions."""
    specimens = run.chosen(used)
    labels = run.dataset.labels[used]
    estimator = with_codebook(run, estimator)
    scratch = _Scratch(run.scratch)
    layout, by_split = once(_predict_splits, estimator, specimens, labels, trains, scratch)
    run.margins.extend(margin for _, margin in by_split)
    return layout, [predicted for predicted, _ in by_split]


def _predict_splits(
    estimator: PartMatchingClassifier,
    specimens: Sequence[Specimen],
    labels: Ints,
    trains: Sequence[Bools],
    scratch: "_Scratch",
) -> tuple[Layout, list[tuple[Ints, Floats]]]:
    representation = estimator.fit_representation(specimens, estimator.random_state)
    layout = representation.layout
    blocks = representation.blocks(specimens)
    gram = cosine_gram(blocks, blocks.shape[1] - len(layout.groups), scratch.held)
    del blocks

    def predict(train: Bools) -> tuple[Ints, Floats]:
        scores = split_scores(gram, train, labels[train], estimator.C)
        return scores.argmax(axis=1), margins(scores)

    return layout, map_threads(predict, trains, "training")


@dataclass(frozen=True)
class _Scratch(Keyed):
    """A run's scratch space. It saves time and changes no result, so no key need cover it."""

    held: dict[str, Any]

    @property
    def key(self) -> str:
        return "scratch"


def _named_groups(run: Run, layout: Layout) -> dict[str, Any]:
    """The groups of parts, which the estimator may have learned."""
    names = run.dataset.part_names
    return {"groups": [[names[part] for part in sorted(group)] for group in layout.groups]}


@dataclass(frozen=True)
class SharedGram(Protocol):
    """The protocol, with so many splits at the largest size."""

    at_largest: int = XIE_SPLITS

    splits = XIE_SPLITS

    @staticmethod
    def share_work(run: Run, estimators: Sequence[Any]) -> None:
        """Segment and code in one pass, so that each bird is cropped and described only once."""
        labels = _label_stages(run.items, estimators)
        codebook = np.asarray(with_codebook(run, estimators[0]).codebook)
        descriptor = estimators[0].descriptor or OpponentSift()
        stages = [*labels.values(), coding_stage(run.items, descriptor, codebook, [], shared=True)]
        if Segmenter() in labels:  # the parts' distances cost little while the descriptors are here
            stages.append(term_stage(run.items, labels[Segmenter()], descriptor))
        prefetch(stages, "segmenting and coding")

    def __call__(self, run: Run, estimator: PartMatchingClassifier) -> Outcome:
        splits = xie_splits(run, self.at_largest)
        everything = np.ones(len(run.dataset), bool)
        trains = [split.train for split in splits]
        layout, predicted = predict_splits(run, estimator, everything, trains)
        return Outcome(_named_groups(run, layout), prediction_arrays(splits, predicted))


@dataclass(frozen=True)
class OnOriginals(Protocol):
    """The protocol on the first 50 species' original files, or on those re-saved at a quality.

    Both use the whole run's codebook, so that the files are all that differs.
    """

    quality: int | None

    splits = XIE_SPLITS
    reads_originals = True

    def __call__(self, run: Run, estimator: PartMatchingClassifier) -> Outcome:
        source = run.originals or run.dataset
        wanted = run.dataset.select(run.dataset.labels < COPIED_SPECIES)
        birds = source.select(np.isin(source.ids, wanted.ids)).resaved(self.quality)
        inner = replace(run, dataset=birds)
        return SharedGram()(inner, with_codebook(run, estimator))._replace(run=inner)


def learned_groups(run: Run, fits: Sequence[Fit]) -> Outcome:
    """The groups of an estimator that was fitted on a split's training images alone."""
    return Outcome(_named_groups(run, fits[0].estimator.model_.representation.layout), {})
