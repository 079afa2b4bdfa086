"""A model as one file: a NumPy .npz archive with a JSON header, and no pickle.

book/formats.md describes it. ``schema`` has the names in the file, and ``migrations`` reads the
earlier formats.
"""

import json
import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from partwhole import __version__
from partwhole.core.arrays import Arrays
from partwhole.core.errors import InputError
from partwhole.core.files import atomic_write
from partwhole.features.descriptor import Descriptor
from partwhole.features.dinov2 import OFFICIAL
from partwhole.features.network import Network, digests
from partwhole.fisher_grid.classifier import ObjectClassifier
from partwhole.models import schema
from partwhole.models.archive import read_archive
from partwhole.models.migrations import migrate
from partwhole.ommer.classifier import CompositionalClassifier
from partwhole.part_finding.classifier import PartFindingClassifier
from partwhole.pretrained.classifier import NetworkName, PretrainedClassifier, as_network
from partwhole.xie.classifier import PartMatchingClassifier

FORMAT = 3
Classifier = (
    CompositionalClassifier
    | PartMatchingClassifier
    | PartFindingClassifier
    | ObjectClassifier
    | PretrainedClassifier
)
_METHODS: dict[str, tuple[Any, schema.Schema]] = {
    "ommer": (CompositionalClassifier, schema.OMMER),
    "xie": (PartMatchingClassifier, schema.XIE),
    "beyond": (PartFindingClassifier, schema.BEYOND),
    "objects": (ObjectClassifier, schema.OBJECTS),
    "pretrained": (PretrainedClassifier, schema.PRETRAINED),
}
# A descriptor is code, a given codebook is in the state, and workers belong to the machine.
_UNSTORED = ("descriptor", "codebook", "variant", "n_jobs")
_COMMIT = re.compile("[0-9a-f]{40}")
# What a header that is not a model's can raise.
_DAMAGE = (ValueError, KeyError, IndexError, TypeError, AttributeError, StopIteration)


def _take_arrays(tree: Any, path: str, arrays: Arrays) -> Any:
    """The tree with null in each array's place. The array goes to ``arrays``, under its path."""
    if isinstance(tree, np.ndarray):
        arrays[path] = tree
        return None
    if isinstance(tree, dict):
        return {name: _take_arrays(each, f"{path}.{name}", arrays) for name, each in tree.items()}
    if isinstance(tree, list):
        return [_take_arrays(each, f"{path}.{i}", arrays) for i, each in enumerate(tree)]
    return tree


def _put_arrays(tree: Any, path: str, arrays: Any) -> Any:
    if isinstance(tree, dict):
        return {name: _put_arrays(each, f"{path}.{name}", arrays) for name, each in tree.items()}
    if isinstance(tree, list):
        return [_put_arrays(each, f"{path}.{i}", arrays) for i, each in enumerate(tree)]
    return arrays[path] if tree is None and path in arrays else tree


def _to_json(value: Any) -> Any:
    return None if isinstance(value, np.random.RandomState) else np.asarray(value).tolist()


def _own_descriptors(descriptor: Descriptor | Sequence[Descriptor] | None) -> list[Descriptor]:
    if descriptor is None:
        return []
    return [descriptor] if callable(descriptor) else list(descriptor)


def _name(descriptor: Descriptor) -> str:
    return getattr(descriptor, "__name__", type(descriptor).__name__)


def _what_it_needs(model: Classifier) -> dict[str, Any]:
    """The header's entries for what the file does not hold: a user's code, or a network."""
    if isinstance(model, PretrainedClassifier):
        network = model.model_.representation.network
        return {"descriptors": [], "network": network.identity}
    return {"descriptors": list(map(_name, _own_descriptors(getattr(model, "descriptor", None))))}


def _method_of(model: Any) -> str:
    for method, (kind, _) in _METHODS.items():
        if isinstance(model, kind):
            return method
    names = ", ".join(kind.__name__ for kind, _ in _METHODS.values())
    raise InputError(
        f"a {type(model).__name__} cannot be saved, only one of {names}; from a Pipeline or a "
        "search, save its last step or its best_estimator_"
    )


def save_model(model: Classifier, path: str | PathLike[str]) -> None:
    """Write a fitted classifier to a file. An older file is replaced only by a whole one.

    Parameters
    ----------
    model : one of this module's classifiers
        A descriptor of your own is stored by its name alone: pass it to ``load_model`` again.
        A network is stored by its name, its revision, and checksums of its files.
    path : str or path

    Examples
    --------
    >>> import tempfile
    >>> from partwhole.data.toys import arrangements
    >>> model = ObjectClassifier(words=2).fit(*arrangements(per_class=3))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(model, f"{folder}/my.model")
    ...     load_model(f"{folder}/my.model").classes_.tolist()
    [0, 1, 2]
    """
    method = _method_of(model)
    check_is_fitted(model)
    parameters = model.get_params(deep=False)
    if parameters["variant"] is not None:
        raise InputError("a model with a variant is one of the book's controls, and is not stored")
    arrays: Arrays = {}
    header = {
        "format": FORMAT,
        "written_by": f"partwhole {__version__}",
        "method": method,
        "parameters": {name: value for name, value in parameters.items() if name not in _UNSTORED},
        **_what_it_needs(model),
        "classes": model.classes_,
        "threshold": model.threshold_,
        "acceptance": model.acceptance_,
        "state": _take_arrays(_METHODS[method][1].dump(model.model_), "state", arrays),
    }
    arrays["header"] = np.frombuffer(json.dumps(header, default=_to_json).encode(), np.uint8)
    with atomic_write(Path(path)) as stream:
        np.savez(stream, **arrays)  # type: ignore[arg-type]


def _read_header(path: str | PathLike[str]) -> dict[str, Any]:
    """The header in the present format, with the arrays in their places."""
    header, arrays = read_archive(path)
    if header["format"] > FORMAT:
        raise InputError(
            f"{path}: the model has format {header['format']}, and this partwhole reads up to "
            f"{FORMAT}; upgrade partwhole"
        )
    return migrate(header | {"state": _put_arrays(header["state"], "state", arrays)})


def _network_for(path: str | PathLike[str], stored: dict[str, str], given: Any) -> Network:
    """A file can have only the makers' own networks fetched. Any other is the user's to name."""
    if given is None and stored["name"] not in OFFICIAL:
        raise InputError(
            f"{path}: the model needs the network {stored['name']!r}; if you trust that name or "
            "folder, pass it with --descriptor, or to load_model"
        )
    network = as_network(stored["name"] if given is None else given)
    if network.name == stored["name"] and "revision" in stored:
        if not _COMMIT.fullmatch(stored["revision"]):
            raise ValueError("its network's revision is no commit")
        network = as_network(stored["name"], stored["revision"])
    if not {"sha256": stored["sha256"], **digests(stored)}.items() <= network.identity.items():
        raise InputError(
            f"{path}: the model was trained on {stored['name']!r}, and {network.name} has other "
            "weights or settings; use the same ones, or train again"
        )
    return network


def _descriptors_for(path: str | PathLike[str], names: Sequence[str], given: Any) -> list[Any]:
    own = [given] if isinstance(given, str | PathLike) else _own_descriptors(given)
    if len(own) != len(names) or not all(map(callable, own)):
        needed = ", ".join(names)
        raise InputError(
            f"{path}: the model needs the descriptor {needed}; pass it to load_model in Python"
            if needed
            else f"{path}: the model has its own descriptors; leave out descriptor"
        )
    return own


def _restore(path: str | PathLike[str], descriptor: Any) -> Classifier:
    header = _read_header(path)
    if header["method"] == "pretrained":
        own: list[Any] = [_network_for(path, header["network"], descriptor)]
        descriptor = own[0].name if descriptor is None else descriptor
    else:
        own = _descriptors_for(path, header["descriptors"], descriptor)
    kind, state = _METHODS[header["method"]]
    model = kind(**header["parameters"], **({"descriptor": descriptor} if own else {}))
    model.model_ = state.restore(header["state"], iter(own))
    model.classes_ = np.array(header["classes"])
    model.threshold_ = None if header["threshold"] is None else float(header["threshold"])
    model.acceptance_ = None if header["acceptance"] is None else float(header["acceptance"])
    model.model_.check(len(model.classes_))
    return model


def load_model(
    path: str | PathLike[str],
    descriptor: Descriptor | Sequence[Descriptor] | NetworkName | None = None,
) -> Classifier:
    """Read a classifier that ``save_model`` or ``partwhole train`` wrote. No code in it is run.

    Parameters
    ----------
    path : str or path
    descriptor : callable, list of callables, str or path, optional
        Your own, if the model was trained with one. For a pretrained model, the name or the folder
        of its network, which is needed unless that is one of DINOv2's four sizes on the model hub.

    Raises
    ------
    ValueError
        With the file's name and the cause, if it cannot be used.
    """
    try:
        return _restore(path, descriptor)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path}: not a partwhole model, or a damaged one ({error})") from error
