"""From an annotated photograph to its visual words (Xie eqs. 1-3), and the codebook behind them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from partwhole.core.arrays import Floats, Ints
from partwhole.core.runner import Step, collect, once, stage
from partwhole.core.specimen import Specimen
from partwhole.features.codebook import learn_codebook
from partwhole.features.descriptor import Descriptor, Patches, describe
from partwhole.features.llc import Coder, Codes
from partwhole.xie.frame import Frame, crop_to_box

# Table 4's numbers of bases. The search for the nearest words is most of the work, and they share
# it. So one stage solves for them all, and every experiment of the table finds its codes there.
USUAL_BASES = (5, 10, 20, 40)


class Coded(NamedTuple):
    """An image's descriptors as words: their nearest, and the weights for each number of bases."""

    nearest: Ints
    weights: dict[int, Floats]
    codebook_size: int
    centres: Ints
    shape: tuple[int, ...]

    def codes(self, bases: int) -> Codes:
        """Eq. 3 on so many bases."""
        return Codes(self.nearest[:, :bases], self.weights[bases], self.codebook_size)


def describe_crop(frame: Frame, descriptor: Descriptor) -> Patches:
    """Eq. 2: the crop's descriptors, each at a whole pixel."""
    values, centres = describe(descriptor, frame.image)
    return Patches(values, np.maximum(centres, 0).astype(np.int16))


def crop_stages(specimens: Sequence[Specimen], descriptor: Descriptor) -> list[list[Step]]:
    """Each specimen's crop, and its descriptors. The stages of one pass share them."""
    frames = stage(crop_to_box, specimens)
    return [frames, stage(describe_crop, frames, descriptor=descriptor)]


def _sample(specimen: Specimen, descriptor: Descriptor, count: int, seed: int) -> Floats:
    values = describe_crop(crop_to_box(specimen), descriptor).descriptors
    rng = np.random.default_rng([seed, abs(int(values.sum()))])  # whatever the image's place
    return values[rng.permutation(len(values))[:count]]


def _learn(
    specimens: Sequence[Specimen], descriptor: Descriptor, size: int, per_image: int, seed: int
) -> Floats:
    samples = stage(_sample, specimens, descriptor=descriptor, count=per_image, seed=seed)
    return learn_codebook(np.vstack(collect(samples, "learning visual words")), size, seed)


def fit_codebook(
    specimens: Sequence[Specimen], descriptor: Descriptor, size: int, per_image: int, seed: int
) -> Floats:
    """``size`` words, from at most ``per_image`` random descriptors of each specimen."""
    return once(_learn, specimens, descriptor, size, per_image, seed)


def _code(frame: Frame, patches: Patches, coder: Coder, bases: list[int]) -> Coded:
    values, centres = patches
    codes = coder.encode_each(values, bases)
    weights = {count: code.weights for count, code in zip(bases, codes, strict=True)}
    return Coded(codes[-1].words, weights, codes[-1].size, centres, frame.image.shape[:2])


def coding_stage(
    specimens: Sequence[Specimen],
    descriptor: Descriptor,
    codebook: Floats,
    bases: Sequence[int],
    shared: bool,
) -> list[Step]:
    """Each specimen's words. They take much room, and are stored only for a ``shared`` codebook."""
    usual = [count for count in USUAL_BASES if shared and count <= len(codebook)]
    return stage(
        _code,
        *crop_stages(specimens, descriptor),
        store="plain" if shared else "no",
        coder=Coder(codebook),
        bases=sorted({*bases, *usual}),
    )
