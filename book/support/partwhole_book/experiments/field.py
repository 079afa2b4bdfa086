"""A study of collections as they come from the field, made of CUB's training images.

A collection has five species with eight encounters each. An encounter is a burst of one to five
frames, cut from one photograph, and four encounters are misfiled. Its model is then shown new
photographs of those species, frames with no bird, and other birds.
"""

import io
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageEnhance
from sklearn.base import clone

from partwhole.core.arrays import Arrays, Ints, Pixels, as_rgb
from partwhole.core.errors import InputError
from partwhole.core.parallel import map_in_turn
from partwhole.learning.groups import renumber
from partwhole.models.decisions import ACCEPT, DECISIONS
from partwhole.models.validation import cross_validate
from partwhole_book.experiments.pretrained.view_search import look_alikes
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.search import stacked
from partwhole_book.experiments.splits import training_images

COLLECTIONS = 20  # every second one has neighbours on CUB's list, which are often relatives
SPECIES = 5
BURSTS = (1, 1, 1, 2, 3, 3, 4, 5)  # frames in each of a species' encounters
NEW = 20  # photographs of each species
OTHER_BIRDS = 30
MOST_TRIMMED = 0.04  # of each side of a frame
EXPOSURES = (0.9, 1.1)
LEAST_EMPTY = 150  # pixels beside the bird that make an empty frame
FIRST_SUSPECTS = 8
KINDS = ("own", "empty", "other")  # of new photographs


@dataclass(frozen=True, eq=False)
class Frame:
    """A window of a photograph, as left, top, right and bottom, exposed anew and saved as JPEG."""

    image: ArrayLike
    window: tuple[float, ...]
    exposure: float = 1.0

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Pixels:
        left, top, right, bottom = self.window
        cut = Image.fromarray(as_rgb(self.image)).crop((left, top, right, bottom))
        ImageEnhance.Brightness(cut).enhance(self.exposure).save(
            file := io.BytesIO(), "JPEG", quality=92
        )
        return np.asarray(Image.open(file))


class Collection(NamedTuple):
    """The frames with their labels and encounters, and the new photographs of each kind."""

    species: Ints
    frames: list[Frame]
    labels: Ints
    encounters: Ints
    misfiled: Ints  # encounters
    new: dict[str, list[Any]]
    new_labels: Ints


def _burst(image: ArrayLike, length: int, rng: np.random.Generator) -> list[Frame]:
    height, width = np.shape(image)[:2]
    trims = rng.uniform(0, MOST_TRIMMED, (length, 4)) * [width, height, -width, -height]
    windows = (trims + np.array([0, 0, width, height])).tolist()
    return [Frame(image, tuple(window), rng.uniform(*EXPOSURES)) for window in windows]


def _species(run: Run, number: int, rng: np.random.Generator) -> Ints:
    """None is among the species on which the rules and the view were chosen, if others exist."""
    data = run.dataset
    everything = np.arange(len(data.classes))
    others = np.setdiff1d(everything, data.labels[look_alikes(run)])
    allowed = others if len(others) >= SPECIES else everything
    if number % 2:
        return rng.permutation(allowed)[:SPECIES]
    first = rng.integers(max(len(allowed) - SPECIES, 0) + 1)
    return allowed[first : first + SPECIES]


def _empty_frames(run: Run, images: Ints) -> list[Frame]:
    """The corner to the left of each bird, where there is room for one."""
    rooms = np.asarray(run.dataset.boxes)[images, 1].tolist()
    return [
        Frame(run.images[image], (0, 0, room, min(0.75 * room, np.shape(run.images[image])[0])))
        for image, room in zip(images, rooms, strict=True)
        if room > LEAST_EMPTY
    ]


def make_collection(run: Run, number: int) -> Collection:
    """The collection of this number, which the run's seed decides."""
    data = run.dataset
    rng = np.random.default_rng([run.seed, number])
    species = _species(run, number, rng)
    training = rng.permutation(np.flatnonzero(training_images(run)))
    by_species = [training[data.labels[training] == each] for each in species]
    if min(map(len, by_species)) <= len(BURSTS):
        raise InputError(f"this study needs over {len(BURSTS)} training images of each species")

    encounters = np.concatenate([own[: len(BURSTS)] for own in by_species])
    labels = np.repeat(np.arange(len(species)), len(BURSTS))
    misfiled = np.arange(1, len(species)) * len(BURSTS)  # the first of each later species
    labels[misfiled] -= 1
    lengths = np.tile(BURSTS, len(species))
    bursts = map(partial(_burst, rng=rng), (run.images[i] for i in encounters), lengths)

    new = [own[len(BURSTS) :][:NEW] for own in by_species]
    strangers = training[~np.isin(data.labels[training], species)][:OTHER_BIRDS]
    return Collection(
        species,
        frames=list(chain.from_iterable(bursts)),
        labels=np.repeat(labels, lengths),
        encounters=np.repeat(encounters, lengths),
        misfiled=encounters[misfiled],
        new={
            "own": [run.images[image] for image in np.concatenate(new)],
            "empty": _empty_frames(run, np.concatenate(new)),
            "other": [run.images[image] for image in strangers],
        },
        new_labels=np.repeat(np.arange(len(species)), list(map(len, new))),
    )


def _decision_counts(decisions: list[str]) -> list[int]:
    return [decisions.count(each) for each in DECISIONS]


def _try(run: Run, estimator: Any, number: int) -> Arrays:
    """Evaluate and train as a user would, and then show the model its new photographs."""
    collection = make_collection(run, number)
    frames, labels = collection.frames, collection.labels
    validation = cross_validate(estimator, frames, labels)
    groups = validation.truth.groups
    by_file = cross_validate(estimator, frames, labels, groups=range(len(frames)))
    model = clone(estimator).fit(frames, labels, groups)
    answers: dict[str, list[Any]] = {
        kind: model.answer(own) if own else [] for kind, own in collection.new.items()
    }
    decisions = {kind: [each.decision for each in own] for kind, own in answers.items()}
    run.margins.append(np.array([each.confidence for each in answers["own"]]))
    is_correct = np.array([each.label for each in answers["own"]]) == collection.new_labels
    suspected = collection.encounters[validation.suspects()[:FIRST_SUSPECTS]]
    line: dict[str, Any] = {
        "species": collection.species,
        "groups": validation.truth.group_count,
        "groups_are_encounters": np.array_equal(groups, renumber(collection.encounters)),
        "estimate": validation.estimate.accuracy,
        "interval": validation.estimate.interval,
        "estimate_by_file": by_file.estimate.accuracy,
        "accuracy": 100 * is_correct.mean(),
        "decisions": [_decision_counts(decisions[kind]) for kind in KINDS],
        "accepted_and_right": (is_correct & (np.array(decisions["own"]) == ACCEPT)).sum(),
        "misfiled": len(collection.misfiled),
        "misfiled_found": np.isin(collection.misfiled, suspected).sum(),
    }
    return {name: np.asarray(value) for name, value in line.items()}


def try_collections(run: Run, estimator: Any) -> Outcome:
    """Every array has a line for each collection.

    ``decisions`` is (collections, kinds, decisions), in the order of ``KINDS`` and ``DECISIONS``.
    """
    lines = map_in_turn(partial(_try, run, estimator), range(COLLECTIONS), "collections")
    return Outcome(
        {"collections": len(lines), "kinds": KINDS, "decisions": DECISIONS}, stacked(lines)
    )
