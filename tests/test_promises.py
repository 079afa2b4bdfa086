"""Every name in the reference of a release can still be called as it could then."""

import dataclasses
import inspect
import math
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

# Name: signature. A signature may gain parameters that have defaults, and nothing else may change.
RELEASED = {
    "models:CompositionalClassifier": (
        "*, side=300, words=200, temperature=0.04, shift_width=80.0, n_jobs=None, random_state=0"
    ),
    "models:PartFindingClassifier": (
        "*, words=64, C=10.0, part_names=None, n_jobs=None, random_state=0"
    ),
    "models:PartMatchingClassifier": (
        "*, words=2048, groups=None, background_penalty=0.7, side_bases=40, order=20, C=10.0, "
        "part_names=None, n_jobs=None, random_state=0"
    ),
    # Their C now defaults to a choice by cross-validation, as the changelog says.
    "models:ObjectClassifier": (
        "*, side=None, words=128, C=None, descriptor=None, n_jobs=None, random_state=0"
    ),
    "models:PretrainedClassifier": (
        "*, descriptor='dinov2', C=None, part_names=None, n_jobs=None, random_state=0"
    ),
    **{
        f"models:{kind}Classifier.{method}": signature
        for kind in ("Compositional", "PartFinding", "PartMatching", "Object", "Pretrained")
        for method, signature in {
            "fit": "self, X, y",
            "answer": "self, X",
            "predict": "self, X",
            "predict_proba": "self, X",
            "score": "self, X, y, sample_weight=None",
            "get_params": "self, deep=True",
            "set_params": "self, **params",
        }.items()
    },
    "models:PartFindingClassifier.decision_function": "self, X",
    "models:PartMatchingClassifier.decision_function": "self, X",
    "models:load_model": "path",
    "models:save_model": "model, path",
    "ommer:couple": "log_odds",
    "ommer:fit_discriminants": "features, labels, ridge=0.1, sharpness=1.0, rank=None, seed=0",
    "ommer:group_curves": "image, intermediate=True",
    "ommer:learn_codebook": "features, size, seed=0, passes=3",
    "ommer:patch_histograms": "image, settings=None",
    "ommer:soft_assign": "features, codebook, temperature=1.0",
    "ommer.discriminant:Discriminants.log_odds": "self, features",
    "ommer.discriminant:Discriminants.log_posterior": "self, features",
    "ommer.patches:Histograms": (
        "blur=1.2, strength=2.0, damping=2.0, strength_weight=0.25, colour_weight=0.15"
    ),
    "xie:Coder": "codebook, ridge=0.0001",
    "xie:Coder.encode": "self, descriptors, bases=5",
    "xie:Coder.encode_each": "self, descriptors, bases",
    "xie:Codes": "words, weights, size",
    "xie:Codes.dense": "self",
    "xie:Specimen": "image, box, points",
    "xie:boundary_intensity": "levels, midpoint",
    "xie:contour_levels": "image",
    "xie:crop_to_box": "specimen, side=300, margin=24",
    "xie:dense_sift": "image, step=5, bin_size=6",
    "xie:distance_maps": "intensity, points, step_penalty=0.01",
    "xie:infer_foreground": "frame, iterations=4, shrink=2, seed=0",
    "xie:learn_codebook": "features, size, seed=0, passes=3",
    "xie:max_pool": "codes, members",
    "xie:part_members": "labels, centres, parts, support=24",
    "xie:phrase_pool": "centre, side, centres, members, order=20",
    "xie:segment": "distances, foreground, background_penalty=inf, discontinuity_penalty=0.0",
}

_POSITIONAL = inspect.Parameter.POSITIONAL_OR_KEYWORD
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def breaches(released, function):
    """The parameters through which a call that fitted the released signature would now differ."""
    then = inspect.signature(eval(f"lambda {released}: None", {"inf": math.inf})).parameters
    now = inspect.signature(function).parameters
    found = []
    for place, (name, old) in enumerate(then.items()):
        new = now.get(name)
        if new is None:
            found.append(name)
            continue
        other_default = old.default is not old.empty and new.default != old.default
        in_place = new.kind == _POSITIONAL and list(now).index(name) == place
        if other_default or (old.kind == _POSITIONAL and not in_place):
            found.append(name)
    added = (new for name, new in now.items() if name not in then and new.kind not in _VARIADIC)
    return found + [new.name for new in added if new.default is new.empty]


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_name_keeps_its_signature(name):
    assert not breaches(RELEASED[name], resolve_name(f"partwhole.{name}"))


@pytest.mark.parametrize("package", ["models", "ommer", "xie"])
def test_a_released_name_is_still_exported(package):
    places = (name.split(":") for name in RELEASED)
    released = {name.split(".")[0] for module, name in places if module == package}
    assert released <= set(resolve_name(f"partwhole.{package}").__all__)


@pytest.mark.parametrize("package", ["ommer", "xie"])
def test_the_reference_shows_every_exported_stage(package):
    page = (Path(__file__).parents[1] / "book" / "library.md").read_text()
    shown = set(re.findall(rf"partwhole\.{package}\.(\w+)", page))
    assert set(resolve_name(f"partwhole.{package}").__all__) <= shown


def test_a_frame_keeps_its_attributes():
    frame = resolve_name("partwhole.xie.frame:Frame")
    assert {"context", "window", "points"} <= {field.name for field in dataclasses.fields(frame)}
    assert isinstance(frame.image, property)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda a, b=1, c=2, *, d=3: None, []),
        (lambda a: None, ["b"]),
        (lambda a, b=2: None, ["b"]),
        (lambda a, b: None, ["b"]),
        (lambda a, c=2, b=1: None, ["b"]),
        (lambda a, *, b=1: None, ["b"]),
        (lambda a, b=1, *, c: None, ["c"]),
    ],
)
def test_each_kind_of_breach_is_seen(function, expected):
    assert breaches("a, b=1", function) == expected
