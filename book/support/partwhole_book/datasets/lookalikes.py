"""Drawn birds for which we know what tells two species apart."""

import numpy as np

from partwhole.core.arrays import Bools, Pixels
from partwhole.core.specimen import Specimen
from partwhole.data import toys

SPECIES = ("plain", "white-tailed", "yellow-headed")
# The parts that a user might mark, and their names on the drawn birds.
PARTS = {"crown": "crown", "breast": "breast", "wing": "left wing", "tail": "tail"}
_PATCH_RADIUS = 13  # pixels
_WHITE = 245


def _with_white_tail(bird: Specimen, mask: Bools) -> Pixels:
    tail = np.asarray(bird.points)[list(toys.BIRD_PARTS).index("tail")]
    distances = np.hypot(*(np.indices(mask.shape) - tail[:, None, None]))
    image = np.array(bird.image)
    image[mask & (distances < _PATCH_RADIUS)] = _WHITE
    return image


def lookalikes(per_class: int, seed: int = 0) -> tuple[list[Specimen], list[str]]:
    """Specimens with the four ``PARTS``, and their ``SPECIES``, which take turns.

    The first two species differ only by a white patch on the tail. The third differs from both on
    the head, the wing and the tail. No two birds have the same pose or background.
    """
    birds, labels, masks = toys.birds(2 * per_class, seed)
    alike = np.flatnonzero(labels == 0).reshape(per_class, 2)
    others = np.flatnonzero(labels == 1)[:per_class]
    marked = [list(toys.BIRD_PARTS).index(name) for name in PARTS.values()]
    names = list(SPECIES) * per_class
    specimens = []
    for index, name in zip(np.column_stack([alike, others]).ravel(), names, strict=True):
        bird = birds[index]
        image = _with_white_tail(bird, masks[index]) if name == "white-tailed" else bird.image
        specimens.append(Specimen(image, bird.box, np.asarray(bird.points)[marked]))
    return specimens, names
