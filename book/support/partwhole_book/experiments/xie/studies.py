"""Measurements that are no accuracies: structures, discriminativity and the masks' quality."""

import numpy as np
from skimage.measure import label as connected_components
from sklearn.base import clone

from partwhole.core.arrays import Arrays, Bools, Floats
from partwhole.core.runner import stack, stage
from partwhole.core.specimen import Specimen
from partwhole.features.descriptor import OpponentSift
from partwhole.features.pooling import unit_length
from partwhole.learning.folds import shuffled_ranks
from partwhole.xie.classifier import PartMatchingClassifier
from partwhole.xie.foreground import infer_foreground
from partwhole.xie.frame import crop_to_box
from partwhole.xie.outline import outline_stage
from partwhole.xie.pipeline import part_terms
from partwhole.xie.pooling import discriminativity
from partwhole.xie.structure import part_distances
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.xie.protocol import with_codebook

# Species that differ mainly in one part, as the two pairs of the paper's Figure 6 do.
CONTRASTS = {
    "crown": ("017.Cardinal", "140.Summer_Tanager"),
    "tail": ("041.Scissor_tailed_Flycatcher", "078.Gray_Kingbird"),
}
IMAGES_PER_SPECIES = 5
MOST_PAIRS = 2000
MASK_SAMPLE = 100
STRANDED_AREA = 150  # pixels; little more than a part's own disc, so GrabCut gave it nothing


def structure(run: Run, estimator: PartMatchingClassifier) -> Outcome:
    """Eqs. 13-16 on every image."""
    labels = estimator.layout(run.items).mask_stage(run.items)
    terms = part_terms(run.items, labels, OpponentSift())
    arrays = {
        "parts": np.array(run.dataset.part_names),
        "geometry": part_distances(terms[:, 0]),
        "appearance": part_distances(terms[:, 1]),
        "together": (~np.isnan(terms[:, 0])).sum(axis=0),
    }
    return Outcome({}, arrays)


def _pooled(run: Run, estimator: PartMatchingClassifier, wanted: Bools) -> Floats:
    specimens = run.chosen(wanted)
    representation = with_codebook(run, estimator).fit_representation(specimens, run.seed)
    return representation.blocks(specimens)


def _kinds_of_pair(species: np.ndarray, sampled: Bools) -> dict[str, Bools]:
    """For each kind, which pairs of images are of that kind."""
    same = species[:, None] == species
    both_sampled = np.triu(sampled[:, None] & sampled, 1)
    kinds = {"other species": both_sampled & ~same, "same species": both_sampled & same}
    for part, (first, second) in CONTRASTS.items():
        kinds[part] = (species[:, None] == first) & (species == second)
    return kinds


def phrases(run: Run, estimator: PartMatchingClassifier) -> Outcome:
    """Eqs. 24-25 for each part: on contrasting species, on any two species, and within one."""
    data = run.dataset
    species = np.array(data.classes)[data.labels]
    sampled = shuffled_ranks(data.labels, run.seed) < IMAGES_PER_SPECIES
    wanted = sampled | np.isin(species, [name for pair in CONTRASTS.values() for name in pair])
    of_words = clone(estimator).set_params(side_bases=0)
    vectors = np.stack([_pooled(run, each, wanted) for each in (of_words, estimator)], axis=1)
    kinds = _kinds_of_pair(species[wanted], sampled[wanted])
    # phi[kind, literal or on unit vectors, words or phrases, part]
    phi = np.zeros((len(kinds), 2, *vectors.shape[1:3]))
    counts = np.zeros((len(kinds), vectors.shape[2]), int)
    rng = np.random.default_rng(run.seed)
    for kind, candidates in enumerate(kinds.values()):
        for pair in rng.permutation(np.argwhere(candidates))[:MOST_PAIRS]:
            shown = vectors[pair, 0].any(axis=-1).all(axis=0)
            counts[kind] += shown
            phi[kind, 0] += shown * discriminativity(*vectors[pair])
            phi[kind, 1] += shown * discriminativity(*unit_length(vectors[pair]))
    arrays = {
        "kinds": np.array(list(kinds)),
        "parts": np.array(data.part_names),
        "phi": phi / np.maximum(counts, 1)[:, None, None],
        "pairs": counts,
    }
    return Outcome({"contrasts": CONTRASTS}, arrays)


def mask_sample(count: int, seed: int) -> Bools:
    """The 100 random images on which GrabCut is run again in full."""
    return np.random.default_rng(seed).permutation(count) < MASK_SAMPLE


def _signs(specimen: Specimen, outlined: Arrays, sampled: bool) -> Floats:
    mask = outlined["foreground"]
    points = outlined["points"]
    pieces = connected_components(mask, connectivity=1)
    rows, columns = points[~np.isnan(points[:, 0])].astype(int).T
    stranded = np.bincount(pieces.ravel())[pieces[rows, columns]] < STRANDED_AREA
    overlap = np.nan
    if sampled:
        full = infer_foreground(crop_to_box(specimen), iterations=10, shrink=1)
        overlap = (mask & full).sum() / max((mask | full).sum(), 1)
    return np.array([mask.mean(), stranded.sum(), overlap], np.float16)


def masks(run: Run, _: PartMatchingClassifier) -> Outcome:
    """Signs that GrabCut failed, and how far its half-size shortcut moves the masks."""
    sampled = mask_sample(len(run.dataset), run.seed).tolist()
    steps = stage(_signs, run.items, outline_stage(run.items), sampled)
    share, stranded, overlap = stack(steps, "checking masks").T
    return Outcome({}, {"share": share, "stranded": stranded, "overlap": overlap})
