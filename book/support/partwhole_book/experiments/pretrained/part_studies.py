"""Two studies on CUB's training images: pooling at parts and at groups, and annotating."""

from collections.abc import Sequence

import numpy as np

from partwhole.core.arrays import Arrays, Floats
from partwhole.core.specimen import Groups, Specimen
from partwhole.features.pooling import unit_length
from partwhole.features.views import in_batches
from partwhole.pretrained.classifier import PretrainedClassifier
from partwhole.pretrained.guided import Guided, Views, annotated_subset
from partwhole.pretrained.pooling import attention, joined, pool
from partwhole.pretrained.probes import (
    INVERSE_TEMPERATURE,
    find_box,
    fit_probe,
    focus,
    object_target,
    part_target,
    peaks,
)
from partwhole.xie.structure import PUBLISHED_GROUPS
from partwhole_book.experiments.part_finding.poses import box_overlap
from partwhole_book.experiments.pretrained.clusters import grid_cells
from partwhole_book.experiments.pretrained.few_shot import CLASS_TOKEN, FewShotTrials, random_groups
from partwhole_book.experiments.pretrained.view_search import guided
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.splits import training_images

GRID = (3, 4)  # as many cells as a bird has regions
ANNOTATED = (1, 3, 10, 30, 100)  # birds in all, and then the whole annotated subset
ANNOTATION_DRAWS = 5
TESTED = 500  # birds on which the finders are tested


def region_groups(regions: Groups, part_names: Sequence[str]) -> list[list[int]]:
    """The groups of Xie's Table 1 as groups of regions, but for those that are one region."""
    region_of = {part_names[part]: index for index, own in enumerate(regions) for part in own}
    groups = [sorted({region_of[name] for name in names}) for names in PUBLISHED_GROUPS.values()]
    return [group for group in groups if len(group) > 1]


Seen = tuple[Views, Specimen]


def _seen(finder: Guided, specimens: Sequence[Specimen]) -> list[Seen]:
    views = in_batches(finder.network, finder.views, [each.image for each in specimens])
    return list(zip(views, specimens, strict=True))


def _poolings(
    views: Views, specimen: Specimen, regions: Groups, groups: dict[str, Groups]
) -> Arrays:
    """The vectors of each way to pool the one view of the object."""
    view = views.main
    patches = len(view.places)
    at_points = part_target(view, specimen, regions)[:-1]
    on_object = at_points.max(axis=0, keepdims=True)
    members = {
        "the mean": np.ones((1, patches)),
        "a grid": grid_cells(patches, GRID),
        "the object alone": on_object,
        "a grid on the object": on_object * grid_cells(patches, GRID),
        "true parts": at_points,
        "found parts": attention(views.maps[:-1], INVERSE_TEMPERATURE),
    }
    for name, own in groups.items():
        members[f"true parts with {name}"] = np.vstack([at_points, joined(at_points, own)])
    pooled = {name: pool(own, view.tokens) for name, own in members.items()}
    return {CLASS_TOKEN: unit_length(view.class_token)} | pooled


def compare_poolings(run: Run, estimator: PretrainedClassifier) -> Outcome:
    """Every trial uses the same view, of the object as the finder frames it."""
    trials = FewShotTrials(run, training_images(run))
    finder = guided(run, estimator)
    real = region_groups(finder.regions, run.dataset.part_names)
    groups: dict[str, Groups] = {
        "groups": real,
        "random groups": random_groups(real, len(finder.regions), run.seed),
    }

    def poolings(specimens: Sequence[Specimen]) -> list[Arrays]:
        return [_poolings(*seen, finder.regions, groups) for seen in _seen(finder, specimens)]

    trials.add_pooled(in_batches(finder.network, poolings, run.chosen(trials.used)))
    return trials.outcome(groups=groups)


def _score_finder(train: Sequence[Seen], test: Sequence[Seen], regions: Groups) -> Floats:
    """For each test bird, its found box's overlap and its focus's error in the box's sides.

    The parts are learned and sought in the full finder's windows, so that the two do not mix.
    """
    overviews = [views.overview for views, _ in train]
    object_probe = fit_probe(overviews, [object_target(s.overview, truth) for s, truth in train])
    mains = [views.main for views, _ in train]
    part_probe = fit_probe(mains, [part_target(s.main, truth, regions) for s, truth in train])
    lines = []
    for views, truth in test:
        box = np.asarray(truth.box)
        found = peaks(part_probe(views.main), views.main)[-1]
        error = np.linalg.norm(found - focus(truth)) / box[2:].max()
        lines.append([box_overlap(find_box(object_probe, views.overview), box), error])
    return np.array(lines, np.float16)


def vary_annotated_subset(run: Run, estimator: PretrainedClassifier) -> Outcome:
    """The finder after so many annotated birds, for each count in ``marked``.

    ``overlaps`` and ``errors`` are (counts, draws, birds). No test bird is in the annotated subset,
    unless the data set has no others.
    """
    finder = guided(run, estimator)
    training = run.chosen(training_images(run))
    subset = annotated_subset(training, run.seed)
    others = np.setdiff1d(np.arange(len(training)), subset)
    rng = np.random.default_rng(run.seed)
    train = _seen(finder, [training[index] for index in subset])
    test = _seen(finder, [training[index] for index in rng.permutation(others)[:TESTED]]) or train

    counts = [*(count for count in ANNOTATED if count < len(train)), len(train)]
    orders = [rng.permutation(len(train)) for _ in run.split_numbers(ANNOTATION_DRAWS)]
    found = np.array(
        [
            [
                _score_finder([train[i] for i in order[:count]], test, finder.regions)
                for order in orders
            ]
            for count in counts
        ]
    )

    arrays = {"overlaps": found[..., 0], "errors": found[..., 1]}
    return Outcome({"marked": counts}, arrays)
