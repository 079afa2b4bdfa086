"""Learning a Fisher vocabulary from a random sample of many images' descriptors."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from partwhole.core.arrays import Floats
from partwhole.core.runner import collect, stage
from partwhole.features.fisher import Vocabulary, learn_vocabulary

SAMPLES_PER_COMPONENT = 1500
MOST_IMAGES = 1000


def _draw(item: Any, seed: int, describe: Callable[[Any], Floats], count: int) -> Floats:
    descriptors = describe(item)
    return descriptors[np.random.default_rng(seed).permutation(len(descriptors))[:count]]


def sample_vocabulary(
    describe: Callable[[Any], Floats],
    items: Sequence[Any],
    components: int,
    size: int,
    seed: int,
    most_of_an_image: int | None = None,
) -> Vocabulary:
    """Learn from random rows of ``describe(item)``. It keeps at most ``size`` principal axes."""
    used = np.random.default_rng(seed).permutation(len(items))[:MOST_IMAGES].tolist()
    count = -(-SAMPLES_PER_COMPONENT * components // len(used))
    count = min(count, most_of_an_image or count)
    draws = stage(_draw, [items[i] for i in used], used, describe=describe, count=count)
    samples = np.vstack(collect(draws, "sampling"))
    return learn_vocabulary(samples, components, min(size, samples.shape[1]), seed)
