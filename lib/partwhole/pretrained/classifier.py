"""Our method on a pretrained network, as a scikit-learn classifier."""

from collections.abc import Sequence
from typing import Any

from partwhole.core.specimen import Item, Specimen, bare
from partwhole.features.dinov2 import SHORT_NAME, NetworkName
from partwhole.models.inputs import keypoint_regions
from partwhole.models.network_classifier import NetworkClassifier
from partwhole.pretrained.guided import Design, Guided, annotated_subset, fit_guided
from partwhole.pretrained.plain import Plain, fit_plain


class PretrainedClassifier(NetworkClassifier[Plain | Guided]):
    """A linear SVM on the tokens of a frozen DINOv2. It needs the extra ``pretrained``.

    With bare images alone, it uses the class token of each whole photograph. If some items
    of ``X`` are a ``partwhole.xie.Specimen``, it learns from those to find the object and its
    parts, and then takes three views of every image: all of it, the object, and a close-up of
    where the keypoints crowd. That is all that annotations do, and ``predict`` ignores them.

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

    shared_by_folds = (
        "The folds share the frozen network. Each learns its own classifier and, from annotations, "
        "to find the parts. Held-out images are shown without their boxes and points."
    )
    caches_folds = True

    def __init__(
        self,
        *,
        descriptor: NetworkName = SHORT_NAME,
        C: float | None = None,
        part_names: Sequence[str] | None = None,
        variant: Design | None = None,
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
    def settings(self) -> Design:
        """The variant, or else the default one."""
        return self.variant or Design()

    def learns_to_locate(self, X: Sequence[Item]) -> bool:
        return any(isinstance(item, Specimen) for item in X)

    def fit_representation(self, X: Sequence[Any], seed: int) -> Plain | Guided:
        if not self.learns_to_locate(X):
            return fit_plain(self.network, bare(X[0]))
        regions = keypoint_regions(X, self.part_names)
        specimens = [X[index] for index in annotated_subset(X, seed)]
        return fit_guided(self.network, specimens, regions, self.settings)
