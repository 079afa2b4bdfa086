"""An estimator's settings under one set of names: its parameters, and its variant's fields."""

from collections.abc import Mapping
from dataclasses import is_dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

# New values by name. A dot leads into nested settings, as in "shape.ridge".
Changes = Mapping[str, Any]

_NOT_SETTINGS = ("variant", "n_jobs", "random_state", "part_names")  # the run gives the last three


def changed(settings: Any, changes: Changes) -> Any:
    """A copy of a dataclass of settings, with these changes."""
    for place, value in changes.items():
        name, _, inner = place.partition(".")
        new = changed(getattr(settings, name), {inner: value}) if inner else value
        settings = replace(settings, **{name: new})
    return settings


def configured(estimator: Any, changes: Changes) -> Any:
    """A copy of an estimator, with these changes to its parameters or else to its variant."""
    parameters = {name: changes[name] for name in estimator.get_params() if name in changes}
    others = {name: value for name, value in changes.items() if name not in parameters}
    return clone(estimator).set_params(variant=changed(estimator.settings, others), **parameters)


def settings_of(estimator: Any) -> dict[str, Any]:
    """All that a record says of an estimator."""
    parameters = {
        name: value for name, value in estimator.get_params().items() if name not in _NOT_SETTINGS
    }
    settings = {"classifier": type(estimator).__name__, **parameters, **vars(estimator.settings)}
    if network := getattr(estimator, "network", None):
        settings["network"] = network.identity | network.arithmetic
    return settings


def as_json(value: Any) -> Any:
    """Settings as JSON can hold them. Infinity becomes "inf", and a function its name."""
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, Mapping):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if callable(value):
        return getattr(value, "__name__", type(value).__name__)
    return "inf" if value == np.inf else value
