import numpy as np
import pytest

from partwhole.core.errors import InputError
from partwhole.ommer.classifier import CompositionalClassifier
from partwhole.ommer.hierarchy import Leaves, Tree
from partwhole.ommer.pipeline import voters
from partwhole.ommer.scene import Scene
from partwhole.ommer.settings import BagSettings, GroupingSettings, ShapeSettings, Variant
from partwhole.ommer.training import training_trees


def random_scene(rng, leaves):
    assignments = rng.dirichlet(np.full(100, 0.02), 40)
    masks = 1 << np.arange(40) % leaves
    centres = rng.uniform(0, 100, (40, 2))
    return Scene(assignments.mean(axis=0), Leaves.from_patches(masks, assignments, centres))


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ("maxima", [[0.5, 0.5, 0], [0, 0, 1]]),
        ("maxima and leaves", [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.5, 0.5, 0]]),
        ("all", [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.5, 0.5, 0], [0.25, 0.25, 0.5]]),
        ("leaves", [[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
    ],
)
def test_each_reading_lets_its_own_nodes_vote_once(rng, nodes, expected):
    scores = {0b001: 1.0, 0b010: 2.0, 0b100: 4.0, 0b011: 5.0, 0b111: 3.0}
    tree = Tree(scores, merges=[(0b001, 0b010), (0b100, 0b011)])
    chosen = voters([random_scene(rng, 3)], [tree], GroupingSettings(), nodes)
    assert sorted(chosen.shares[:, :3].tolist()) == sorted(expected)


def test_only_a_posterior_that_saw_an_image_knows_its_meaningless_label(rng):
    scenes = [random_scene(rng, 2) for _ in range(60)]  # the root is the only pair
    labels = np.arange(60) % 2
    memorising = GroupingSettings(gamma=3.0, ridge=0.01, rank=None)

    def share_believed(kind):
        variant = Variant(grouping=memorising, training_trees=kind)
        trees = training_trees(scenes, labels, variant, seed=0)
        return np.mean([tree.scores[0b11] > 0 for tree in trees])

    assert share_believed("seen") > 0.9
    assert share_believed("unseen") < 0.75
    assert share_believed("unlabelled") == 1  # of two classes, the likelier has the better odds


@pytest.mark.parametrize(
    ("name", "value", "variant"),
    [
        ("temperature", 0.5, Variant(bags=BagSettings(temperature=0.5))),
        ("shift_width", 9, Variant(shape=ShapeSettings(shift_width=9))),
        ("merge_score", len, Variant(grouping=GroupingSettings(merge_score=len))),
    ],
)
def test_a_variant_that_a_parameter_would_overrule_is_refused(name, value, variant):
    with pytest.raises(InputError, match=f"give {name} as"):
        _ = CompositionalClassifier(variant=variant).settings
    assert CompositionalClassifier(variant=variant, **{name: value}).settings == variant


def test_two_different_merge_scores_are_refused():
    variant = Variant(grouping=GroupingSettings(merge_score=len))
    with pytest.raises(InputError, match="give merge_score as"):
        _ = CompositionalClassifier(variant=variant, merge_score=sum).settings
