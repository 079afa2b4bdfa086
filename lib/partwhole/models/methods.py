"""The table of methods. A new one is a folder beside the others, and one line here.

The folder's ``classifier.py`` defines the classifier, and its ``schema.py`` the ``SCHEMA`` under
which a model file holds it. Neither is imported before it is needed.
"""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from partwhole.models.base import ImageClassifier
    from partwhole.models.schema import Schema

NETWORK_METHOD = "pretrained"  # what the commands train when --descriptor names a network


@dataclass(frozen=True)
class Method:
    """Where a method is, and what the commands must know of it.

    Parameters
    ----------
    package, classifier_name : str
    annotations : str
        Boxes and points are "unused", "optional" on any one image, or "required" on all.
    takes_network : bool
        Whether ``--descriptor`` may put a network in its place.
    """

    package: str
    classifier_name: str
    annotations: Literal["unused", "optional", "required"] = "unused"
    takes_network: bool = False

    @property
    def classifier(self) -> "type[ImageClassifier[Any, Any]]":
        """Its class."""
        return resolve_name(f"partwhole.{self.package}.classifier:{self.classifier_name}")

    @property
    def schema(self) -> "Schema":
        """How a model file holds its state."""
        return resolve_name(f"partwhole.{self.package}.schema:SCHEMA")


# Under the names that the commands and the model files use.
METHODS = {
    "ommer": Method("ommer", "CompositionalClassifier"),
    "xie": Method("xie", "PartMatchingClassifier", "required"),
    "beyond": Method("part_finding", "PartFindingClassifier", "optional", takes_network=True),
    "objects": Method("fisher_grid", "ObjectClassifier", takes_network=True),
    NETWORK_METHOD: Method("pretrained", "PretrainedClassifier"),
}
