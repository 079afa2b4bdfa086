"""The methods as scikit-learn classifiers, and the file that stores one."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from partwhole.fisher_grid.classifier import ObjectClassifier
    from partwhole.models.storage import load_model, save_model
    from partwhole.ommer.classifier import CompositionalClassifier
    from partwhole.part_finding.classifier import PartFindingClassifier
    from partwhole.pretrained.classifier import PretrainedClassifier
    from partwhole.xie.classifier import PartMatchingClassifier

_HOMES = {
    "CompositionalClassifier": "ommer.classifier",
    "ObjectClassifier": "fisher_grid.classifier",
    "PartFindingClassifier": "part_finding.classifier",
    "PartMatchingClassifier": "xie.classifier",
    "PretrainedClassifier": "pretrained.classifier",
    "load_model": "models.storage",
    "save_model": "models.storage",
}
__all__ = [
    "CompositionalClassifier",
    "ObjectClassifier",
    "PartFindingClassifier",
    "PartMatchingClassifier",
    "PretrainedClassifier",
    "load_model",
    "save_model",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"partwhole.{_HOMES[name]}:{name}")
