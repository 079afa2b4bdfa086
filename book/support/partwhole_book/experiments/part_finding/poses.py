"""What a model is shown of a test bird's pose, and how well it finds the rest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from partwhole.core.arrays import Arrays, Floats
from partwhole.core.runner import stack, stage
from partwhole.core.specimen import Groups, Item, Specimen, has_points
from partwhole.part_finding.classifier import PartFindingClassifier
from partwhole.part_finding.pose import MAP, FoundPose, Locator, inside
from partwhole.part_finding.representation import PartRepresentation
from partwhole_book.experiments.refit import Fit
from partwhole_book.experiments.run import Outcome, Run

NO_POINTS = np.zeros((0, 2))
WHOLE_IMAGE = np.array([0, 0, np.inf, np.inf])


def with_box(specimen: Specimen) -> Specimen:
    """The bird with its box, and no point."""
    return Specimen(specimen.image, specimen.box, NO_POINTS)


def as_own_box(specimen: Specimen) -> Specimen:
    """The bare photograph, taken as its own box."""
    return Specimen(specimen.image, WHOLE_IMAGE, NO_POINTS)


def box_overlap(first: Floats, second: Floats) -> float:
    """Two boxes' intersection over their union."""
    start = np.maximum(first[:2], second[:2])
    stop = np.minimum(first[:2] + first[2:], second[:2] + second[2:])
    shared = np.maximum(stop - start, 0).prod()
    return shared / (first[2:].prod() + second[2:].prod() - shared)


def _closeness(pose: FoundPose, truth: Specimen, regions: Groups) -> Floats:
    """The found box's overlap with the true one, then each region's error in the box's sides."""
    box = np.asarray(truth.box)
    points = np.asarray(truth.points)
    errors = [
        np.fmin.reduce(np.linalg.norm(points[list(parts)] - peak, axis=1)) / box[2:].max()
        for parts, peak in zip(regions, pose.peaks, strict=True)
    ]
    return np.array([box_overlap(pose.box, box), *errors], np.float16)


def score_poses(run: Run, fit: Fit) -> Arrays:
    """How well the parts were found. The true annotations are read only here, afterwards."""
    representation = fit.estimator.model_.representation
    _, poses = representation.pose_stage(fit.shown)
    steps = stage(_closeness, poses, run.chosen(fit.tested), regions=representation.regions)
    found = stack(steps, "scoring poses")
    return {"overlaps": found[:, 0], "errors": found[:, 1:]}


def pose_notes(run: Run, fits: Sequence[Fit]) -> Outcome:
    """The regions and the vector's length; and if parts were found, how well."""
    (fit,) = fits
    model = fit.estimator.model_
    names = run.dataset.part_names
    parameters = {
        "regions": [[names[part] for part in parts] for parts in model.representation.regions],
        "length": len(model.head.weights),
    }
    return Outcome(parameters, {} if has_points(fit.shown[0]) else score_poses(run, fit))


class _MeanPoseLocator(Locator):
    def locate(self, image: ArrayLike, box: ArrayLike | None = None) -> FoundPose:
        if box is None:
            return super().locate(image)
        return FoundPose(inside(box, np.shape(image)), self.given.offset.reshape(-1, MAP, MAP))


class MeanPoseClassifier(PartFindingClassifier):
    """A control, in which every given box gets the training images' mean maps of the parts."""

    def fit_representation(self, X: Sequence[Item], seed: int) -> PartRepresentation:
        found = super().fit_representation(X, seed)
        return replace(found, locator=_MeanPoseLocator(**vars(found.locator)))
