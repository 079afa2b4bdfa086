"""The methods as scikit-learn classifiers, and the file that stores one."""

from partwhole.models.estimators import CompositionalClassifier, PartMatchingClassifier
from partwhole.models.finding import PartFindingClassifier
from partwhole.models.storage import load_model, save_model

__all__ = [
    "CompositionalClassifier",
    "PartFindingClassifier",
    "PartMatchingClassifier",
    "load_model",
    "save_model",
]
