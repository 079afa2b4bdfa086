"""Kernel ridge regression on landmarks, which finds both the bird and its pose."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from partwhole.core.arrays import Floats
from partwhole.learning.kernels import lift, lifted_kernel


@dataclass(frozen=True, eq=False)
class Regression:
    """``f(x) = offset + sum_m weights[m] * exp(-|scale * x - landmarks[m]|^2)``.

    Parameters
    ----------
    scale : (D,) or (1,) array
    landmarks : (rank, D) array
        Already scaled.
    weights : (rank,) or (rank, outputs) array
    offset : () or (outputs,) array
    """

    scale: Floats
    landmarks: Floats
    weights: Floats
    offset: Floats

    @cached_property
    def _prepared(self) -> tuple[Floats, Floats]:
        """The landmarks' half of ``gaussian_kernel``. It costs far more than a few queries do."""
        origin = self.landmarks.mean(axis=0)
        return origin, lift(self.landmarks - origin, left=False)

    def __call__(self, features: Floats) -> Floats:
        """f of each row of ``features`` (N, D), as an (N,) or (N, outputs) array."""
        origin, landmarks = self._prepared
        queries = lift(features * self.scale - origin, left=True)
        return lifted_kernel(queries, landmarks) @ self.weights + self.offset


def fit_regression(
    features: Floats, targets: Floats, scale: Floats, rank: int, ridge: float, seed: int
) -> Regression:
    """Minimise the squared errors plus ``ridge`` times the function's squared kernel norm.

    With K the kernel between the samples and the landmarks, and L that among the landmarks, the
    weights solve ``(K.T K + ridge * L) w = K.T (targets - offset)``.

    Parameters
    ----------
    features : (N, D) array
    targets : (N,) or (N, outputs) array
    scale : (D,) or (1,) array
        Multiplies the features: one over the kernel's width along each.
    rank : int
        How many random samples serve as landmarks.
    ridge : float
    seed : int

    Returns
    -------
    Regression

    Notes
    -----
    scikit-learn solves it. Its two matrices are folded into one, which a model file can hold as
    plain arrays, and which makes a prediction cheap.
    """
    from sklearn.kernel_approximation import Nystroem  # slow to import
    from sklearn.linear_model import Ridge

    scale = scale.astype(np.float32)
    offset = np.asarray(targets.mean(axis=0, dtype=float), np.float32)
    scaled = features * scale
    landmarks = scaled[np.random.default_rng(seed).permutation(len(scaled))[:rank]]
    mapping = Nystroem(gamma=1, n_components=len(landmarks), random_state=seed)
    mapped = mapping.fit(landmarks.astype(float)).transform(scaled.astype(float))
    fitted = Ridge(ridge, fit_intercept=False, copy_X=False).fit(mapped, targets - offset)
    weights = (mapping.normalization_.T @ fitted.coef_.T).reshape(-1, *targets.shape[1:])
    ordered = landmarks[mapping.component_indices_]
    return Regression(scale, ordered, weights.astype(np.float32), offset)
