import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps
from skimage import data

from partwhole.core.errors import InputError
from partwhole.data import toys
from partwhole.models import ObjectClassifier
from partwhole.models.encounters import group_images, with_stated

PHOTOGRAPHS = [
    Image.fromarray(load()).convert("RGB").resize((400, 300))
    for load in (data.astronaut, data.chelsea, data.coffee, data.rocket, data.camera, data.coins)
]


def saved(image):
    image.save(file := io.BytesIO(), "JPEG", quality=85)
    return np.asarray(Image.open(file))


def frame(image, rng, trim=0.04):
    left, top, right, bottom = rng.uniform(0, trim, 4) * (image.size * 2)
    cut = image.crop((left, top, image.width - right, image.height - bottom))
    return saved(ImageEnhance.Brightness(cut).enhance(rng.uniform(0.9, 1.1)))


def with_specimen(background, rng, side, corner):
    """An oval of a random pattern."""
    pattern = Image.fromarray(rng.integers(256, size=(5, 5, 3), dtype="u1")).resize((side, side))
    ImageDraw.Draw(outline := Image.new("L", (side, side))).ellipse((0, 0, side, side), 255)
    (image := background.copy()).paste(pattern, tuple(corner), outline)
    return image


def test_bursts_are_found_though_the_camera_and_the_animal_move(rng):
    lengths = [1, 2, 3, 14, 1, 4]
    frames = [
        frame(with_specimen(photograph, rng, 40, rng.integers(100, 130, 2)), rng, trim=0.12)
        for photograph, length in zip(PHOTOGRAPHS, lengths, strict=True)
        for _ in range(length)
    ]
    expected = np.repeat(np.arange(6), lengths)
    assert group_images(frames, np.zeros(len(frames), int), None).tolist() == expected.tolist()


def test_a_copy_is_found_in_another_size_turn_mirror_or_class():
    cat = PHOTOGRAPHS[1]
    copies = [
        cat.resize((200, 150)),
        cat.resize((300, 300)),
        ImageOps.mirror(cat),
        cat.rotate(90, expand=True),
    ]
    images = [*map(saved, PHOTOGRAPHS + copies)]
    found = group_images(images, np.arange(10) % 2, None)
    assert found.tolist() == [0, 1, 2, 3, 4, 5, 1, 1, 1, 1]


@pytest.mark.parametrize("classes", [1, 3])
@pytest.mark.parametrize("setting", ["studio", "fixed camera"])
def test_specimens_in_one_setting_stay_apart_and_their_own_frames_together(setting, classes):
    rng = np.random.default_rng(0)
    is_studio = setting == "studio"
    background = Image.new("RGB", (400, 300), "white") if is_studio else PHOTOGRAPHS[2]
    corners = [(130, 80)] * 9 if is_studio else rng.integers(20, 240, (9, 2))
    specimens = [with_specimen(background, rng, 140 if is_studio else 40, at) for at in corners]
    frames = [frame(specimen, rng, trim=0.002) for specimen in specimens for _ in range(2)]
    expected = np.repeat(np.arange(9), 2)
    assert group_images(frames, expected % classes, None).tolist() == expected.tolist()


@pytest.mark.parametrize("seed", range(4))
def test_plain_drawings_of_the_same_figures_stay_apart(seed):
    images, labels = toys.arrangements(6, seed)
    assert group_images(images, labels, None).tolist() == list(range(18))


def test_stated_groups_overrule_the_pixels_and_an_open_one_follows_them():
    found = np.array([0, 0, 1, 1, 2, 2, 3])
    assert with_stated(found, ["a", "b", "b", None, "", np.nan, "a"]).tolist() == [
        0,
        1,
        1,
        1,
        2,
        2,
        0,
    ]


def test_a_class_that_is_one_burst_is_refused(rng):
    images = [frame(PHOTOGRAPHS[0], rng) for _ in range(5)] + PHOTOGRAPHS[1:]
    with pytest.raises(InputError, match="3 independent images: 'a' has 1 in 5 files"):
        ObjectClassifier().fit(images, ["a"] * 5 + ["b"] * 5)
    with pytest.raises(InputError, match="an entry for each of the 10"):
        ObjectClassifier().fit(images, ["a"] * 5 + ["b"] * 5, groups=[1, 2])


def test_slivers_and_blanks_are_compared_without_fault(rng):
    shapes = [(2, 5), (1, 900), (900, 2), (3, 3), (40, 40)]
    images = [rng.integers(256, size=shape, dtype="u1") for shape in shapes]
    blanks = [np.full((30, 30), level, "u1") for level in (0, 0, 255)]
    found = group_images(images + blanks, np.arange(8) % 2, None)
    assert found.tolist() == [0, 1, 2, 3, 4, 5, 5, 6]
