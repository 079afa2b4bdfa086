"""Bringing a record of format 1 to the present shape, as it is read. Nothing in it is lost."""

from itertools import groupby
from typing import Any

import numpy as np

from partwhole.core.arrays import Arrays
from partwhole_book.experiments.accuracy import class_accuracies, class_mean

Parameters = dict[str, Any]

_NEW_NAMES = {"glance": "overview", "glance_weight": "overview_weight", "root": "power"}
_LEAVES = {"curve_leaves": "curves", "cluster_leaves": "clusters"}


def _renamed(value: Any) -> Any:
    """Nested settings under their present names, and with the one that has been added."""
    if isinstance(value, list):
        return list(map(_renamed, value))
    if not isinstance(value, dict):
        return value
    settings = {_NEW_NAMES.get(name, name): _renamed(item) for name, item in value.items()}
    return settings | ({"merge_score": None} if "strategy" in settings else {})


def _flatten_settings(parameters: Parameters) -> None:
    """Put each setting where the estimator has it."""
    parameters |= parameters.pop("design", None) or {}
    for design in (parameters, parameters.get("chosen", {})):
        if "fixed" in design:
            kind = "FixedPlaces" if design.pop("fixed") else "Pretrained"
            parameters["classifier"] = f"{kind}Classifier"
    if "finder" in parameters:
        parameters["leaves"] = _LEAVES[parameters.pop("finder")]
    if parameters.get("regions") == "pyramid on the foreground":
        parameters["regions"] = "foreground"
    for channel in parameters.get("channels", ()):
        if "power" in channel:
            parameters["power"] = channel.pop("power")


def _trial(name: str, old: Any, parameters: Parameters, number: int) -> Parameters:
    """One trial's step and settings, with whatever else format 1 knew of it."""
    if "steps" in parameters:  # a search for the network's design
        step = parameters["steps"][number]
        setting = _NEW_NAMES.get(step["setting"], step["setting"])
        settings = {setting: step["value"]} if setting else {}
        return {
            "step": setting or "the first design",
            "settings": settings,
            "kept": step["accepted"],
        }
    if name == "pretrained.selection.view":
        view, side = old.split(", ")
        settings = {"view": view, "side": int(side)}
        step = "a crop" if view == "centre" else "the whole photograph"
        return {"step": step, "settings": settings, "kept": settings == parameters["chosen"]}
    if isinstance(old, str):
        return {"step": old, "settings": {}}
    if "setting" in old:  # a search among readings
        setting = old.pop("setting")
        old["step"] = f"{old.pop('control')}: {setting}" if "control" in old else setting
        old[setting] = old.pop("value")
    if "accepted" in old:
        old["kept"] = old.pop("accepted")
    step = next(old.pop(key) for key in ("step", "posterior", "samples") if key in old)
    facts = {key: old.pop(key) for key in ("accuracy", "kept", "processor_seconds") if key in old}
    return dict(step=step, settings=old, **facts)


def _split_into_steps(trials: list[Parameters]) -> None:
    """Ommer's first searches listed all of a stage's settings, of which a trial changed one."""
    for _, stage in groupby(trials, key=lambda trial: trial["step"]):
        start, *others = stage
        start["kept"] = True
        best, accuracy = start["settings"], start["accuracy"]
        for trial in others:
            tried = trial["settings"]
            (setting,) = (name for name in tried if tried[name] != best[name])
            kept = trial["accuracy"] > accuracy
            trial.update(step=setting, settings={setting: tried[setting]}, kept=kept)
            if kept:
                best, accuracy = tried, trial["accuracy"]


def _keep_one_a_step(name: str, trials: list[Parameters]) -> None:
    """Xie's search marked no trial, and others marked each that was the best for a while."""
    if name.startswith("ommer.selection"):
        _split_into_steps(trials)
    if name == "xie.selection":
        for step in {trial["step"] for trial in trials}:
            candidates = [trial for trial in trials if trial["step"] == step]
            max(candidates, key=lambda trial: trial["accuracy"])["kept"] = True
    for _, same_step in groupby(trials, key=lambda trial: trial["step"]):
        for trial in [trial for trial in same_step if trial["kept"]][:-1]:
            trial["kept"] = False


def _add_class_scores(arrays: Arrays) -> list[float]:
    """Add them where the record has each image's result. Returns each trial's accuracy."""
    labels = arrays["labels"][arrays["used"]]
    lines = arrays.get("held_out")
    if "right" in arrays:
        lines = np.where(arrays["right"], labels, labels + 1)  # any wrong class will do
    if lines is None:
        return [float(scores.mean(dtype=float)) for scores in arrays.get("class_scores", ())]
    arrays["class_scores"] = np.array([class_accuracies(labels, line) for line in lines])
    return [class_mean(labels, line) for line in lines]


def from_format_1(about: dict[str, Any], arrays: Arrays) -> None:
    """Change a record's content in place."""
    name = about["name"]
    parameters = about["parameters"] = _renamed(about["parameters"])
    _flatten_settings(parameters)
    if name == "ommer.joint":
        arrays.update(used=arrays.pop("asked"), held_out=arrays.pop("answers"))
    if name == "ours.advice.marks":
        counts = parameters["marked"]
        parameters["trials"] = [{"step": "annotations", "annotated": count} for count in counts]
    if "trials" in parameters:
        trials = [
            {"kept": False} | _trial(name, old, parameters, number)
            for number, old in enumerate(parameters["trials"])
        ]
        for trial, accuracy in zip(trials, _add_class_scores(arrays), strict=False):
            trial["accuracy"] = round(trial.get("accuracy", accuracy), 2)
        _keep_one_a_step(name, trials)
        parameters["trials"] = trials
        parameters.pop("steps", None)
    about["format"] = 2
