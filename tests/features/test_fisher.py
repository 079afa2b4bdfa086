import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm
from skimage import data

from benchmarks import rivals
from partwhole.features import channels, fisher, multiscale
from partwhole.features.pooling import unit_length
from partwhole.fisher_grid import representation as objects
from partwhole_book.experiments.fisher_grid import first_design


@pytest.fixture
def vocabulary(rng):
    clumps = 3 * rng.normal(size=(4, 6))[rng.integers(4, size=2000)] + rng.normal(size=(2000, 6))
    return fisher.learn_vocabulary(clumps, components=4, size=3, seed=0)


def test_a_fisher_vector_is_the_gradient_of_the_log_likelihood(vocabulary, rng):
    samples = 2 * rng.normal(size=(50, 6)).astype(np.float32)
    weights = rng.random(50)
    points = ((samples - vocabulary.origin) @ vocabulary.axes).astype(float)
    parameters = np.stack([vocabulary.means, vocabulary.deviations], axis=1).astype(float)

    def likelihood(both):
        logs = norm.logpdf(points[:, None], both[:, 0], both[:, 1]).sum(axis=2)
        return weights @ logsumexp(logs + np.log(vocabulary.priors), axis=1)

    steps = 1e-6 * np.eye(parameters.size).reshape(-1, *parameters.shape)
    slopes = [(likelihood(parameters + s) - likelihood(parameters - s)) / 2e-6 for s in steps]
    information = vocabulary.priors[:, None, None] * [[1], [2]] / parameters[:, 1:] ** 2
    (found,) = vocabulary.pool(vocabulary.assign(samples, reach=1e3), weights[None])
    np.testing.assert_allclose(found, slopes / np.sqrt(information).ravel(), rtol=2e-3, atol=2e-3)
    (cut_short,) = vocabulary.pool(vocabulary.assign(samples), weights[None])
    assert unit_length(found) @ unit_length(cut_short) > 0.995


def test_fisher_vectors_equal_scikit_images(vocabulary, rng):
    samples = 2 * rng.normal(size=(80, 6)).astype(np.float32)
    members = rng.random((3, 80)) < 0.5
    found = vocabulary.pool(vocabulary.assign(samples, reach=np.inf), members)
    means = rivals.fisher_vectors(samples, members, vocabulary, rivals.as_mixture(vocabulary))
    np.testing.assert_allclose(found / members.sum(axis=1, keepdims=True), means, 1e-3, 1e-3)


def test_a_union_is_the_sum_of_its_pieces_and_an_empty_region_is_zero(vocabulary, rng):
    assigned = vocabulary.assign(rng.normal(size=(40, 6)).astype(np.float32))
    half = rng.random(40) < 0.5
    pooled = vocabulary.pool(assigned, np.array([half, ~half, half | True, half & False]))
    np.testing.assert_allclose(pooled[0] + pooled[1], pooled[2], rtol=1e-4, atol=1e-3)
    assert not fisher.normalise(pooled)[3].any()
    nothing = vocabulary.pool(vocabulary.assign(np.zeros((0, 6), np.float32)), np.zeros((2, 0)))
    assert nothing.shape == (2, 24) and not nothing.any()


def test_misfitting_shapes_are_refused(vocabulary):
    assigned = vocabulary.assign(np.zeros((5, 6), np.float32))
    with pytest.raises(ValueError, match="a column for each of the 5 descriptors"):
        vocabulary.pool(assigned, np.ones((2, 4)))
    with pytest.raises(ValueError, match="size 7 from 1 to D"):
        fisher.learn_vocabulary(np.eye(6), components=2, size=7, seed=0)


def test_the_norms_and_the_bytes(rng):
    vectors = rng.normal(size=(3, 512)).astype(np.float32)
    roots = fisher.normalise(vectors)
    np.testing.assert_allclose(roots, unit_length(np.sign(vectors) * abs(vectors) ** 0.5), 1e-4)
    blocks = fisher.normalise_components(vectors * np.repeat([1, 9, 0, 4], 128).astype("f"), 4)
    np.testing.assert_allclose((blocks.reshape(3, 4, -1) ** 2).sum(2) * 3, [[1, 1, 0, 1]] * 3, 1e-4)
    small = fisher.as_bytes(roots).astype(float)
    np.testing.assert_allclose(
        small @ small.T / (fisher.SPREAD**2 * 512), roots @ roots.T, atol=0.01
    )


@pytest.mark.parametrize("describe", [multiscale.shape_patches, multiscale.colour_patches])
def test_turned_descriptors_ignore_a_mirror(describe):
    image = data.astronaut()[40:168, 160:288]

    def likeness(turn):
        first, second = (describe(i, [1], turn).descriptors for i in (image, image[:, ::-1].copy()))
        return (unit_length(first) @ unit_length(second).T).max(axis=1).mean()

    assert 1 - likeness(True) < (1 - likeness(False)) / 1.8


@pytest.mark.parametrize("degrees", [0, 22.5, 100, 170, 190, 350])
def test_an_unsigned_slope_is_shared_between_its_neighbours_in_half_a_turn(degrees):
    rows, columns = np.indices((5, 5), np.float32)
    ramp = columns * np.cos(np.radians(degrees)) + rows * np.sin(np.radians(degrees))
    lab = (ramp[..., None] * [6, -6, 3]).astype(np.float32)  # L and a would cancel, if signed
    apart = (degrees - 22.5 * np.arange(8) + 90) % 180 - 90
    expected = 0.09 * np.maximum(1 - abs(apart) / 22.5, 0)
    np.testing.assert_allclose(multiscale.unsigned_planes(lab)[2, 2], expected, atol=1e-3)


@pytest.mark.parametrize("channel", [objects.UNSIGNED, first_design.EDGES])
def test_two_channels_see_one_outline_in_any_two_colours_where_sift_does_not(channel):
    horse = data.horse()[::2, ::2, None]
    pairs = ((250, 250, 250), (20, 20, 20)), ((0, 110, 0), (255, 60, 60))
    images = [np.where(horse, *pair).astype(np.uint8) for pair in pairs]

    def likeness(channel):
        first, second = (channel.patches(image).descriptors for image in images)
        return (first * second).sum(axis=1)[first.any(axis=1)].mean()

    assert likeness(channel) > 0.97 and likeness(objects.SHAPE) < 0.5


@pytest.mark.parametrize("kind", ["shape", "unsigned", "edges"])
def test_each_scale_places_its_descriptors_in_the_given_image(kind):
    image = np.zeros((160, 240, 3), np.uint8)
    image[50:60, 170:180] = 255
    for scale in (1, 0.5):
        found, centres = channels.Channel(kind, [scale], False, 1, 1).patches(image)
        np.testing.assert_allclose(centres[found.any(axis=1)].mean(axis=0), (54.5, 174.5), atol=3)


def test_shift_bins_share_out_each_shift_and_keep_its_mean(rng):
    shifts = rng.uniform(-1, 1, (30, 2)) * objects.BIN_SPACING
    bins = objects.shift_bins(shifts)
    places = np.indices((3, 3)).reshape(2, -1).T - 1
    np.testing.assert_allclose(bins.sum(axis=0), 1, 1e-5)
    np.testing.assert_allclose(bins.T @ places * objects.BIN_SPACING, shifts, atol=1e-5)
    assert objects.shift_bins(np.array([[-9.0, 9.0]]))[2] == 1


def test_the_bins_follow_the_leaves_and_the_grid_does_not():
    shape = (200, 200)
    places = np.array([[100.0, 100.0]])
    centres = first_design.patch_centres(shape)
    masks = (abs(centres - (100, 40)).max(axis=1) < 20).astype(np.uint16)
    moved, bare = (first_design.memberships(m, shape, places) for m in (masks, 0 * masks))
    assert moved["grid"][4] == bare["patches"][4] == 1 and moved["patches"][5] > 0.5
    assert not moved["leaves"].any() and not bare["leaves"].any()
    assert first_design.memberships(masks, shape, np.array([[100.0, 40]]))["leaves"].sum() > 0.99
