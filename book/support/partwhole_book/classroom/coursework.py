"""What the assignments are given."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import map_coordinates, uniform_filter
from sklearn.cluster import KMeans

from partwhole.core.arrays import Floats, Ints, Pixels
from partwhole.core.specimen import Specimen
from partwhole.data import toys
from partwhole.plots.style import gallery
from partwhole_book.datasets import examples
from partwhole_book.experiments.records import Record
from partwhole_book.page import say, show

WORDS = 32
PLACES_ACROSS = 24
BIRDS_A_SPECIES = 30
VOCABULARY_BIRDS = 3  # of each species; they are neither trained nor tested on
SPECIES = (
    "001.Black_footed_Albatross",
    "002.Laysan_Albatross",
    "037.Acadian_Flycatcher",
    "041.Scissor_tailed_Flycatcher",
    "185.Bohemian_Waxwing",
    "186.Cedar_Waxwing",
)
_WINDOW = (5, 5, 1)  # rows, columns and colours


class WordedBird(NamedTuple):
    """An annotated bird, with a word at each place of a grid over its box."""

    image: Pixels
    box: Floats
    points: Floats
    places: Floats
    words: Ints


def _specimens(per_class: int) -> tuple[list[Specimen], Ints, str]:
    """The species take turns, so the first few birds include them all."""
    data = examples.present("cub")
    members = [examples.class_members(data, name)[:per_class] for name in SPECIES]
    if not data or data.boxes is None or data.points is None or min(map(len, members)) < per_class:
        drawn, labels, _ = toys.birds(per_class)
        return drawn, labels, examples.DRAWN
    order = np.transpose(members).ravel()
    real = [Specimen(np.asarray(data.images[i]), data.boxes[i], data.points[i]) for i in order]
    return real, np.tile(np.arange(len(SPECIES)), per_class), examples.FROM_CUB


def _places(box: Floats) -> Floats:
    shares = (np.indices((PLACES_ACROSS, PLACES_ACROSS)).reshape(2, -1).T + 0.5) / PLACES_ACROSS
    return box[:2] + shares * box[2:]


def _colour_and_contrast(image: Pixels, places: Floats) -> Floats:
    values = image.astype(np.float32)
    mean = uniform_filter(values, _WINDOW)
    contrast = uniform_filter(abs(values - mean), _WINDOW).mean(axis=2)
    planes = [*np.moveaxis(mean, 2, 0), 2 * contrast]
    return np.column_stack([map_coordinates(p, places.T, order=0, mode="nearest") for p in planes])


def worded_birds() -> tuple[list[WordedBird], Ints, str]:
    """Six species of CUB-200-2011, or else three drawn ones; their labels; and which they are."""
    specimens, labels, source = _specimens(VOCABULARY_BIRDS + BIRDS_A_SPECIES)
    images = [np.asarray(specimen.image) for specimen in specimens]
    boxes = [np.asarray(specimen.box, float) for specimen in specimens]
    places = [_places(box) for box in boxes]
    descriptors = [*map(_colour_and_contrast, images, places)]
    set_aside = VOCABULARY_BIRDS * len(np.unique(labels))
    vocabulary = KMeans(WORDS, n_init=1, random_state=0).fit(np.vstack(descriptors[:set_aside]))
    points = [np.asarray(specimen.points) for specimen in specimens]
    birds = [*map(WordedBird, images, boxes, points, places, map(vocabulary.predict, descriptors))]
    return birds[set_aside:], labels[set_aside:], source


def show_rescued(worse: Record, better: Record, protocol: int, count: int = 3) -> None:
    """The images that one record most often gets right where the other does not."""
    before, after = (record.predictions(protocol) == record["labels"] for record in (worse, better))
    rescued = after.sum(axis=0) - before.sum(axis=0)
    gained, lost = (rescued > 0).sum(), (rescued < 0).sum()
    say(f"{gained:,} images are labelled right more often than before, and {lost:,} less often.")
    data = examples.present("cub")
    if data is None:
        say(f"None is shown, since CUB-200-2011 {examples.ABSENT}")
        return
    gains = dict(zip(better["ids"].tolist(), rescued.tolist(), strict=True))
    best = sorted(range(len(data)), key=lambda index: -gains.get(data.ids[index], 0))[:count]
    titles = [f"right in {gains.get(data.ids[index], 0)} more splits" for index in best]
    figure = gallery([np.asarray(data.images[index]) for index in best], titles)
    show(figure, f"Of the images that are present, those that gain most. {examples.FROM_CUB}")
