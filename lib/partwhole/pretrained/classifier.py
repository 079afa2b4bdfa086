"""Our method on a pretrained network, as a scikit-learn classifier."""

from collections.abc import Sequence
from numbers import Real
from os import PathLike, fspath
from typing import Any

from partwhole.core.arrays import Floats, as_rgb
from partwhole.core.errors import InputError
from partwhole.core.specimen import Specimen
from partwhole.features.dinov2 import SHORT_NAME, Dinov2
from partwhole.features.network import Network
from partwhole.features.views import class_tokens
from partwhole.learning.balanced import fit_vectors
from partwhole.learning.groups import GroupedLabels
from partwhole.models.familiarity import directions
from partwhole.models.linear import (
    LinearClassifier,
    LinearModel,
    RegionPicture,
    centred_offsets,
    region_names,
    strongest_regions,
)
from partwhole.part_finding.classifier import marked_regions
from partwhole.part_finding.representation import Item, bare, has_points
from partwhole.pretrained.representation import (
    Design,
    Framing,
    Guided,
    Plain,
    Representation,
    fit_guided,
    teachers,
)

NetworkName = str | PathLike[str] | Network


def as_network(descriptor: Any, revision: str | None = None) -> Network:
    """The network that a name or a folder stands for."""
    if isinstance(descriptor, Network):
        return descriptor
    if not isinstance(descriptor, str | PathLike):
        raise InputError(f"descriptor must be a network's name or its folder, not {descriptor!r}")
    return Dinov2(fspath(descriptor), revision)


class PretrainedClassifier(LinearClassifier):
    """A linear SVM on the tokens of a frozen DINOv2. It needs the extra ``pretrained``.

    With bare images alone, it uses the class token of each whole photograph. If some items
    of ``X`` are a ``partwhole.xie.Specimen``, it learns from those to find the object and its
    parts, and then looks three times at every image: at all of it, at the object, and closely at
    where the marks crowd. Marks teach only that finder, and ``predict`` ignores them.

    Parameters
    ----------
    descriptor : str or path
        "dinov2" for the small network, another size's name on the model hub, such as
        "facebook/dinov2-base", or a folder that holds ``config.json`` and ``model.safetensors``.
    C : float, optional
        The SVM's penalty. By default, cross-validation among the training images chooses it.
    part_names : list of str, optional
        Parts whose names differ only by left and right share a region.
    variant : optional
        For the book's controls. It is no part of the stable interface.
    n_jobs : int or None
        Threads, which share one copy of the network; -1 is one a core.
    random_state : int, RandomState or None
        Seeds the folds that choose and calibrate, and the choice among very many specimens.
    """

    def __init__(
        self,
        *,
        descriptor: NetworkName = SHORT_NAME,
        C: float | None = None,
        part_names: Sequence[str] | None = None,
        variant: Design | Framing | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.descriptor = descriptor
        self.C = C
        self.part_names = part_names
        self.variant = variant
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def network(self) -> Network:
        """The network that ``descriptor`` stands for."""
        return as_network(self.descriptor)

    def _check_parameters(self) -> None:
        if self.C is not None:
            self._require("C", Real, 1e-6)

    def _fit_representation(self, items: Sequence[Any], seed: int) -> Representation:
        """The half of ``fit`` that sees no label."""
        network = self.network
        if not any(isinstance(item, Specimen) for item in items):
            view, side = self.variant if isinstance(self.variant, Framing) else Framing()
            return Plain(network, class_tokens(network, items[:1], view, side).size, view, side)
        marked = [item for item in items if has_points(item)]
        if not marked:
            raise InputError("X needs a partwhole.xie.Specimen with a visible part, or bare images")
        regions = marked_regions(marked, self.part_names)
        specimens = [items[index] for index in teachers(items, seed)]
        design = self.variant if isinstance(self.variant, Design) else Design()
        return fit_guided(network, specimens, regions, design)

    def _fit_vectors(self, items: Sequence[Item], seed: int) -> tuple[Representation, Floats]:
        representation = self._fit_representation(items, seed)
        return representation, representation.vectors(items)

    def _fit_scorer(
        self, representation: Any, vectors: Floats, truth: GroupedLabels, seed: int
    ) -> LinearModel:
        (weights, bias), settings = fit_vectors(
            vectors.reshape(len(truth), -1), truth, self.C, seed
        )
        offsets = centred_offsets(weights, bias, vectors.mean(axis=0))
        return LinearModel(representation, weights, 1, offsets, directions(vectors), settings)

    def _part_regions(self) -> range:
        """A look is no part. Pooled parts, if the design has any, come after the looks."""
        representation = self.model_.representation
        regions = representation.shape[0]
        has_parts = isinstance(representation, Guided) and representation.design.parts_weight
        return range(regions - len(representation.regions) if has_parts else regions, regions)

    def _picture(self, item: Item) -> RegionPicture:
        pixels = as_rgb(bare(item))
        layout = self.model_.representation.layout(pixels)
        names = [*layout.look_names, *region_names(self.part_names, layout.regions)]
        image, scale, regions = strongest_regions(pixels, layout.members)
        return RegionPicture(names, image, regions, scale * layout.box)
