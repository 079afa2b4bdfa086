from functools import partial

import numpy as np

from partwhole.core.parallel import workers
from partwhole.core.runner import caching
from partwhole.features.network import pack
from partwhole.features.views import centre, cut_square, embed_views, square, whole
from toy_network import ToyNetwork


def noise(rng, count):
    return [rng.integers(256, size=(*rng.integers(1, 90, 2), 3), dtype="u1") for _ in range(count)]


def test_a_window_lies_in_the_photograph_wherever_it_is_aimed(rng):
    for image in noise(rng, 30):
        aim = partial(square, rng.uniform(-50, 150, 2), rng.uniform(0, 150))
        for each in (aim, whole, centre):
            shape, window, crop = cut_square(image, each, 28)
            assert crop.shape == (28, 28, 3) and (window[2:] >= 1).all()
            assert (window[:2] >= 0).all() and (window[:2] + window[2:] <= shape).all()


def test_a_tokens_place_is_where_its_pixels_came_from():
    image = np.zeros((400, 500, 3), np.uint8)
    image[128:142, 298:312] = 255  # the third row and the eighth column of the window's patches
    aim = partial(square, np.array([212, 312]), 224)
    (look,) = embed_views(ToyNetwork(), [image], [aim])
    odd = np.linalg.norm(look.tokens - np.median(look.tokens, axis=0), axis=1).argmax()
    np.testing.assert_allclose(look.places[odd], [134.5, 304.5])


def test_packing_rounds_a_token_by_half_a_step_at_most(rng):
    tokens = (rng.normal(size=(10, 30)) * rng.uniform(0, 99, (10, 1))).astype(np.float32)
    tokens[3] = 0
    packed = pack(tokens)
    largest = abs(tokens[1:]).max(axis=1, keepdims=True)
    assert (abs(packed.patch_tokens - tokens[1:]) <= largest / 253).all()
    np.testing.assert_array_equal(packed.class_token, tokens[0])


def test_neither_workers_nor_a_cache_change_a_look_and_none_is_taken_twice(tmp_path, monkeypatch):
    images = noise(np.random.default_rng(0), 11)
    aims = [whole] * len(images)
    plain = embed_views(ToyNetwork(), images, aims, 28)
    sizes = []
    tokens = ToyNetwork.tokens
    monkeypatch.setattr(ToyNetwork, "tokens", lambda *a: sizes.append(len(a[1])) or tokens(*a))
    with caching(tmp_path), workers(2):
        embed_views(ToyNetwork(), images[::2], aims[::2], 28)
        cached = embed_views(ToyNetwork(), images, aims, 28)
        assert sum(sizes) == len(images)
        other = embed_views(ToyNetwork(seed=1), images, aims, 28)
    for first, second, third in zip(plain, cached, other, strict=True):
        np.testing.assert_array_equal(first.tokens, second.tokens)
        assert not np.allclose(first.tokens, third.tokens)
