"""What a model file names but does not hold: a user's functions, or a network."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from partwhole.core.errors import InputError
from partwhole.features.descriptor import Descriptor
from partwhole.features.dinov2 import OFFICIAL, as_network
from partwhole.features.network import Network, digests

_COMMIT = re.compile("[0-9a-f]{40}")


def _own_descriptors(descriptor: Descriptor | Sequence[Descriptor] | None) -> list[Descriptor]:
    if descriptor is None:
        return []
    return [descriptor] if callable(descriptor) else list(descriptor)


def _name(function: Any) -> str:
    return getattr(function, "__name__", type(function).__name__)


def network_for(path: str | PathLike[str], stored: dict[str, str], given: Any) -> Network:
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


def descriptors_for(path: str | PathLike[str], names: Sequence[str], given: Any) -> list[Any]:
    own = [given] if isinstance(given, str | PathLike) else _own_descriptors(given)
    if len(own) != len(names) or not all(map(callable, own)):
        needed = ", ".join(names)
        raise InputError(
            f"{path}: the model needs the descriptor {needed}; pass it to load_model in Python"
            if needed
            else f"{path}: the model has its own descriptors; leave out descriptor"
        )
    return own


def code_in(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """A classifier's parameters that are functions of the user's, other than its descriptors."""
    return {
        name: value
        for name, value in parameters.items()
        if callable(value) and name != "descriptor"
    }


def header_entries(parameters: Mapping[str, Any], network: Network | None) -> dict[str, Any]:
    """How a header names what the file lacks."""
    if network is not None:
        return {"descriptors": [], "network": network.identity}
    descriptors = _own_descriptors(parameters.get("descriptor"))
    functions = {name: _name(function) for name, function in code_in(parameters).items()}
    return {"descriptors": list(map(_name, descriptors)), "functions": functions}


def check_functions(
    path: str | PathLike[str], stored: Mapping[str, str], given: Mapping[str, Any]
) -> None:
    """Refuse to open a model without a function that it was trained with, or with another."""
    for name in stored:
        if not callable(given.get(name)):
            raise InputError(
                f"{path}: the model needs the function {stored[name]}; pass it to load_model in "
                f"Python, as {name}="
            )
    if surplus := sorted(set(given) - set(stored)):
        raise InputError(f"{path}: the model was trained with no {surplus[0]}; leave it out")
