import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from partwhole.data import toys
from partwhole.features.mirror import mirror_regions
from partwhole.learning.ridge import fit_regression
from partwhole.models import PartFindingClassifier
from partwhole.part_finding.pose import FoundPose, spots
from partwhole.xie import Specimen

NAMES = list(toys.BIRD_PARTS)


@pytest.fixture(scope="module")
def model():
    return PartFindingClassifier(words=4, part_names=NAMES).fit(*toys.birds(10)[:2])


def test_with_every_landmark_the_regression_is_kernel_ridge(rng):
    features, asked = rng.normal(size=(2, 60, 4)).astype(np.float32)
    targets = np.sin(features[:, :2]) + 3
    ours = fit_regression(features, targets, np.array([0.7]), rank=60, ridge=0.3, seed=0)
    mean = targets.mean(axis=0)
    theirs = KernelRidge(alpha=0.3, kernel="rbf", gamma=0.49).fit(features, targets - mean)
    np.testing.assert_allclose(ours(asked), theirs.predict(asked) + mean, atol=0.01)


def test_a_map_peaks_at_its_point_and_a_hidden_part_has_none(rng):
    box = np.array([30.0, 50, 120, 200])
    points = np.vstack([box[:2] + rng.uniform(0.1, 0.9, (3, 2)) * box[2:], [np.nan] * 2])
    pose = FoundPose(box, spots(points, box, [[0], [1], [2, 3], [3]]))
    assert (abs(pose.peaks[:3] - points[:3]) < 0.03 * box[2:]).all()
    assert not pose.members(points[:3])[3].any()


def test_left_and_right_share_a_region():
    assert mirror_regions(["Left Eye", "tail", "right eye", "left"]) == [[0, 2], [1], [3]]
    assert len(mirror_regions(NAMES)) == 12


def test_new_birds_are_found_and_named_from_their_pixels(model):
    birds, species, _ = toys.birds(5, seed=1)
    poses = [model.model_.representation.pose(bird.image) for bird in birds]
    errors = [
        np.linalg.norm(pose.peaks[1] - bird.points[NAMES.index("beak")])
        for pose, bird in zip(poses, birds, strict=True)
    ]
    assert np.median(errors) < 25  # a bird is 175 pixels long, and may look either way
    assert model.score([bird.image for bird in birds], species) > 0.8
    assert model.score(birds, species) > 0.9


def test_a_blank_or_tiny_photograph_gets_an_answer(model):
    odd = [np.zeros((50, 80), np.uint8), np.ones((1, 1), np.uint8), np.ones((3, 900, 3), np.uint8)]
    np.testing.assert_allclose(model.predict_proba(odd).sum(axis=1), 1)


def test_misuse_is_named(model):
    birds, species, _ = toys.birds(3)
    with pytest.raises(ValueError, match="knows 15 parts, but the specimens have 1"):
        model.predict([Specimen(birds[0].image, birds[0].box, [(5, 5)])])
    with pytest.raises(ValueError, match="holds no pixel"):
        model.predict([Specimen(birds[0].image, (300, 300, 20, 20), np.zeros((0, 2)))])
    with pytest.raises(ValueError, match="with a visible part"):
        PartFindingClassifier().fit([bird.image for bird in birds], species)
