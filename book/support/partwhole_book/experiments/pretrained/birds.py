"""Two studies on CUB's training images: pooling at parts and at groups, and the marks needed."""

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
from partwhole_book.experiments.ours.notes import box_overlap
from partwhole_book.experiments.pretrained.clusters import grid_cells
from partwhole_book.experiments.pretrained.protocol import network_notes
from partwhole_book.experiments.pretrained.selection import guided
from partwhole_book.experiments.pretrained.trials import CLASS_TOKEN, Trials, random_groups
from partwhole_book.experiments.run import Outcome, Run

GRID = (3, 4)  # as many cells as a bird has regions
MARKED = (1, 3, 10, 30, 100)  # birds in all, and then all the finder's teachers
MARKING_DRAWS = 5
JUDGED = 500  # birds on which the finders are judged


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
    """The vectors of each way to pool the one look at the object."""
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
    """Every trial uses the same look, at the object as the finder frames it."""
    tried = Trials(run, np.asarray(run.dataset.fixed_train))
    finder = guided(run, estimator)
    real = region_groups(finder.regions, run.dataset.part_names)
    groups: dict[str, Groups] = {
        "groups": real,
        "random groups": random_groups(real, len(finder.regions), run.seed),
    }

    def poolings(specimens: Sequence[Specimen]) -> list[Arrays]:
        return [_poolings(*seen, finder.regions, groups) for seen in _seen(finder, specimens)]

    tried.add_pooled(in_batches(finder.network, poolings, run.chosen(tried.used)))
    return tried.outcome(groups=groups, **network_notes(estimator))


def _judge(taught: Sequence[Seen], judged: Sequence[Seen], regions: Groups) -> Floats:
    """For each judged bird, its found box's overlap and its focus's error in the box's sides.

    The parts are learned and sought in the full finder's windows, so that the two do not mix.
    """
    overviews = [views.overview for views, _ in taught]
    object_probe = fit_probe(overviews, [object_target(s.overview, truth) for s, truth in taught])
    mains = [views.main for views, _ in taught]
    part_probe = fit_probe(mains, [part_target(s.main, truth, regions) for s, truth in taught])
    lines = []
    for views, truth in judged:
        box = np.asarray(truth.box)
        found = peaks(part_probe(views.main), views.main)[-1]
        error = np.linalg.norm(found - focus(truth)) / box[2:].max()
        lines.append([box_overlap(find_box(object_probe, views.overview), box), error])
    return np.array(lines, np.float16)


def vary_teachers(run: Run, estimator: PretrainedClassifier) -> Outcome:
    """How well a finder does that has seen so many ``marked`` birds.

    ``overlaps`` and ``errors`` are (counts, draws, birds). No judged bird is a teacher, unless the
    data set has no others.
    """
    finder = guided(run, estimator)
    training = run.chosen(np.asarray(run.dataset.fixed_train))
    taught = annotated_subset(training, run.seed)
    others = np.setdiff1d(np.arange(len(training)), taught)
    rng = np.random.default_rng(run.seed)
    known = _seen(finder, [training[index] for index in taught])
    judged = _seen(finder, [training[index] for index in rng.permutation(others)[:JUDGED]]) or known

    counts = [*(count for count in MARKED if count < len(known)), len(known)]
    orders = [rng.permutation(len(known)) for _ in run.split_numbers(MARKING_DRAWS)]
    found = np.array(
        [
            [_judge([known[i] for i in order[:count]], judged, finder.regions) for order in orders]
            for count in counts
        ]
    )

    arrays = {"overlaps": found[..., 0], "errors": found[..., 1]}
    return Outcome({"marked": counts, **network_notes(estimator)}, arrays)
