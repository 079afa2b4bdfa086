"""What the classifiers on a frozen network's tokens have in common."""

from numbers import Real

from partwhole.core.arrays import Floats
from partwhole.features.dinov2 import NetworkName, as_network
from partwhole.features.network import Network
from partwhole.learning.groups import GroupedLabels
from partwhole.models.linear import LinearHead, RegionsT
from partwhole.models.linear_classifier import LinearClassifier, fit_with_bias


class NetworkClassifier(LinearClassifier[RegionsT]):
    """Our SVM, with the penalty ``C``, on the network that ``descriptor`` names."""

    descriptor: NetworkName
    C: float | None

    @property
    def network(self) -> Network:
        """The network that ``descriptor`` stands for."""
        return as_network(self.descriptor)

    def check_parameters(self) -> None:
        if self.C is not None:
            self._require("C", Real, 1e-6)

    def fit_head(
        self, representation: RegionsT, vectors: Floats, truth: GroupedLabels, seed: int
    ) -> LinearHead:
        return fit_with_bias(vectors, truth, self.C, seed)
