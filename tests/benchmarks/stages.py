"""Our stages against the standard tools, on real images and one thread. It writes book/speed.json.

    micromamba create -p vlfeat -c conda-forge vlfeat
    PYTHONPATH=tests python tests/benchmarks/stages.py DATA_ROOT vlfeat/lib/libvl.so

With the names of some races after that, it runs only those, and writes nothing.
"""

import argparse
import ctypes
import json
import os
import time
from functools import cached_property, partial
from pathlib import Path
from unittest import mock

import cv2
import numba
import numpy as np
from scipy.sparse.csgraph import dijkstra

import plain
import vlfeat
from benchmarks import rivals
from partwhole.core.parallel import workers
from partwhole.features.fisher import learn_vocabulary
from partwhole.features.multiscale import shape_patches
from partwhole.features.pooling import max_pool, unit_length
from partwhole.features.sift import grid_centres, opponent_channels
from partwhole.learning.folds import random_split, shuffled_ranks
from partwhole.learning.svm import split_scores
from partwhole.ommer import curves, grouping, pipeline, scene
from partwhole.ommer.coupling import LIMIT, couple
from partwhole.ommer.patches import Histograms
from partwhole.ommer.settings import WORDS, BagSettings
from partwhole.xie import Coder, Specimen, crop_to_box, dense_sift, learn_codebook, phrase_pool
from partwhole.xie.contours import boundary_intensity, contour_levels
from partwhole.xie.distances import distance_maps
from partwhole.xie.foreground import infer_foreground
from partwhole.xie.outline import Segmenter, outline, part_labels
from partwhole.xie.pooling import phrase_neighbours
from partwhole.xie.regions import part_members, pyramid_members, with_groups
from partwhole.xie.structure import published_structure
from partwhole_book.datasets import manifest
from partwhole_book.experiments.provenance import provenance

OUT = Path(__file__).parents[2] / "book" / "speed.json"
IMAGES = 8  # of each data set, for the per-image races
ROUNDS = 3
XIE_WORDS = 2048
STEP_PENALTY = 0.01
SVM_SPECIES = 50
SVM_TRAINING = 15  # images of each species
SVM_TEST = 5
SVM_WORDS = 256
SVM_PENALTY = 10
RESIDUAL = 1e-2  # in expected wins: both sides of a coupling race must solve its equations so well


def timed(function, *arguments):
    started = time.process_time()
    result = function(*arguments)
    return time.process_time() - started, result


def race(ours, theirs, disagreement, inputs):
    """Each side's mean milliseconds (its best round, in turns), and their largest disagreement."""
    seconds = []
    disagreements = []
    for arguments in inputs:
        rounds = [[timed(side, *arguments) for side in (ours, theirs)] for _ in range(ROUNDS)]
        seconds.append(np.min([[taken for taken, _ in both] for both in rounds], axis=0))
        disagreements.append(disagreement(*(result for _, result in rounds[0])))
    our_ms, their_ms = 1000 * np.mean(seconds, axis=0)
    return {"ours": our_ms, "theirs": their_ms, "disagreement": float(max(disagreements))}


def largest_difference(found, expected):
    return abs(np.ravel(found) - np.ravel(expected)).max()


def one_minus_cosine(found, expected):
    found, expected = (unit_length(rows.astype(float)) for rows in (found, expected))
    return 1 - (found * expected).sum(axis=1).mean()


def describe(bird):
    """A bird's descriptors without the flat ones, their centres, and which grid points they are."""
    descriptors, centres = dense_sift(crop_to_box(bird).image)
    kept = descriptors.any(axis=1)
    return descriptors[kept], centres[kept], kept


def specimens(data):
    return [*map(Specimen, data.images, data.boxes, data.points)]


def spread_over(data, count):
    """So many images, evenly spaced through a data set."""
    return data.select(np.isin(np.arange(len(data)), np.arange(count) * (len(data) // count)))


class Inputs:
    """What the races run on. Each piece is made when it is first needed."""

    def __init__(self, root, vlfeat_library):
        self.cub = manifest.load("cub", root)
        self.caltech = manifest.load("caltech101", root)
        self.vlfeat_library = vlfeat_library
        self.birds = specimens(spread_over(self.cub, IMAGES))
        self.photos = spread_over(self.caltech, IMAGES).images

    @cached_property
    def codebook(self):
        birds = specimens(spread_over(self.cub, 60))
        samples = np.vstack([describe(bird)[0][::10] for bird in birds])
        return learn_codebook(samples, XIE_WORDS, passes=0)

    @cached_property
    def outlines(self):
        return [*map(outline, self.birds)]

    @cached_property
    def kernel(self):
        """The Gram matrix of some birds' spatial pyramids, and their labels."""
        wanted = shuffled_ranks(self.cub.labels, 0) < SVM_TRAINING + SVM_TEST
        data = self.cub.select(wanted & (self.cub.labels < SVM_SPECIES))
        coder = Coder(self.codebook[:SVM_WORDS])
        vectors = []
        for bird in specimens(data):
            crop = crop_to_box(bird, side=150).image
            descriptors, centres = dense_sift(crop)
            cells = pyramid_members(centres, crop.shape)
            vectors.append(max_pool(coder.encode(descriptors), cells).ravel())
        features = unit_length(np.array(vectors))
        return features @ features.T, data.labels

    @cached_property
    def opinions(self):
        """The 5,151 log-odds of a small bag-of-features classifier, for each of the photos."""
        settings = BagSettings()
        training = self.caltech.select(shuffled_ranks(self.caltech.labels, 0) < 5)
        known, asked = (
            [scene.describe(image, Histograms()) for image in images]
            for images in (training.images, self.photos)
        )
        codebook = learn_codebook(np.vstack([each["histograms"][::40] for each in known]), WORDS)
        known, asked = (
            [scene.make_scene(each, None, codebook, settings.temperature) for each in described]
            for described in (known, asked)
        )
        model = pipeline.fit_bags(known, training.labels, settings)
        odds = model.log_odds(pipeline.kernel_features(pipeline.whole_bags(asked), settings.gamma))
        return np.clip(odds, -LIMIT, LIMIT).astype(float)


def sift(inputs):
    library = ctypes.CDLL(inputs.vlfeat_library)

    def theirs(image):
        return [vlfeat.dsift(library, channel)[0] for channel in opponent_channels(image)]

    def disagreement(found, expected):
        kept = found.any(axis=1)
        return one_minus_cosine(found[kept], np.hstack(expected)[kept])

    crops = [[crop_to_box(bird).image] for bird in inputs.birds]
    return race(lambda image: dense_sift(image)[0], theirs, disagreement, crops)


def llc(inputs):
    def disagreement(codes, expected):
        theirs = codes._replace(words=expected[0], weights=expected[1])
        return np.quantile(abs(codes.dense() - theirs.dense()).max(axis=1), 0.99)

    ours = partial(Coder(inputs.codebook).encode, bases=40)
    theirs = partial(plain.llc, codebook=inputs.codebook, bases=40)
    descriptors = [[describe(bird)[0].astype(np.float32)] for bird in inputs.birds]
    return race(ours, theirs, disagreement, descriptors)


def distances(inputs):
    """SciPy is handed its graph."""

    def ours(intensity, points, _graph, _sources):
        return distance_maps(intensity, points, STEP_PENALTY)

    def theirs(_intensity, _points, graph, sources):
        return dijkstra(graph, indices=sources)

    cases = []
    for each in inputs.outlines:
        visible = each["points"][np.isfinite(each["points"][:, 0])]
        intensity = boundary_intensity(each["levels"], Segmenter().midpoint).astype(float)
        sources = np.ravel_multi_index(visible.astype(int).T, intensity.shape)
        cases.append((intensity, visible, plain.pixel_graph(intensity, STEP_PENALTY), sources))
    return race(ours, theirs, largest_difference, cases)


def phrases(inputs):
    """NumPy is handed dense codes and each phrase's neighbours. Ours finds the neighbours too."""
    coder = Coder(inputs.codebook)
    names = inputs.cub.part_names
    cases = []
    for bird, outlined in zip(inputs.birds, inputs.outlines, strict=True):
        descriptors, centres, kept = describe(bird)
        (labels,) = part_labels(outlined, [Segmenter()])
        members = with_groups(
            part_members(labels, grid_centres(labels.shape), len(names)),
            published_structure(3, names),
        )
        members = members[:, kept]
        centre, side = coder.encode_each(descriptors, [5, 40])
        regions = [
            (inside, inside[phrase_neighbours(centres[inside])] if inside.size else inside)
            for inside in map(np.flatnonzero, members)
        ]
        cases.append([(centre, side, centres, members), (centre.dense(), side.dense(), regions)])
    return race(
        lambda sparse, _: phrase_pool(*sparse),
        lambda _, dense: rivals.phrase_pool(*dense),
        largest_difference,
        cases,
    )


def svm(rival, inputs):
    """One split. Both sides are handed the Gram matrix."""

    def disagreement(found, expected):
        return (found.argmax(axis=1) != expected.argmax(axis=1)).mean()

    gram, labels = inputs.kernel
    train = random_split(labels, SVM_TRAINING, seed=0, split=0)
    return race(split_scores, rival, disagreement, [(gram, train, labels[train], SVM_PENALTY)])


def coupling(rival, inputs):
    """The rival stops at RESIDUAL. Ours goes further, which favours the rival."""
    odds = inputs.opinions
    found = np.exp(couple(odds))
    classes = found.shape[1]
    for line, p in zip(odds, found, strict=True):
        wins = plain.pairwise_matrix(line, classes).sum(axis=1)
        assert abs((p[:, None] / (p[:, None] + p)).sum(axis=1) - 0.5 - wins).max() <= RESIDUAL

    def theirs(odds):
        return [rival(line, classes, RESIDUAL) for line in odds]

    return race(lambda odds: np.exp(couple(odds)), theirs, largest_difference, [[odds]])


compiled_iteration = numba.njit(plain.hastie_tibshirani)


def published_coupling(log_odds, classes, residual):
    return compiled_iteration(plain.pairwise_matrix(log_odds, classes), residual)


def spline(inputs):
    """Every spline that the grouping of one photograph fits."""

    def fitted_points(photo):
        with (
            mock.patch.object(grouping, "fit_spline", wraps=curves.fit_spline) as kept,
            mock.patch.object(
                grouping, "_spline_simplicity", wraps=grouping._spline_simplicity
            ) as tried,
        ):
            grouping.group_curves(scene.prepare(photo))
        return [call.args[0] for call in kept.call_args_list + tried.call_args_list]

    grouping.group_curves(scene.prepare(inputs.photos[0]))  # numba cannot compile against a mock
    return race(
        lambda chains: [curves.fit_spline(points) for points in chains],
        lambda chains: [rivals.spline(c, curves.KNOT_SPACING, curves.STIFFNESS) for c in chains],
        lambda found, expected: largest_difference(np.vstack(found), np.vstack(expected)),
        [[fitted_points(photo)] for photo in inputs.photos],
    )


def fisher(inputs):
    """128 Gaussians in 64 dimensions, for the whole photograph and each cell of a 3 x 3 grid."""
    cases = []
    for photo in inputs.photos:
        pixels = scene.prepare(photo)
        descriptors, centres = shape_patches(pixels, (0.7, 0.5, 0.35, 0.25))
        cell = (3 * centres // pixels.shape[:2]) @ (3, 1)
        members = np.vstack([np.ones(len(cell), bool), cell == np.arange(9)[:, None]])
        cases.append((descriptors, members))
    samples = np.vstack([descriptors for descriptors, _ in cases])
    vocabulary = learn_vocabulary(samples, components=128, size=64, seed=0)

    def ours(descriptors, members):
        return vocabulary.pool(vocabulary.assign(descriptors), members)

    mixture = rivals.as_mixture(vocabulary)
    theirs = partial(rivals.fisher_vectors, vocabulary=vocabulary, mixture=mixture)
    return race(ours, theirs, one_minus_cosine, cases)


# Each race, with the disagreement that it may not exceed.
RACES = {
    "sift": (sift, 1e-2),  # under 1e-4, except for a bird whose colour channels are almost flat
    "llc": (llc, 1e-2),
    "distances": (distances, 1e-4),
    "phrases": (phrases, 1e-6),
    "svm_liblinear": (partial(svm, rivals.liblinear_scores), 0.05),
    "svm_libsvm": (partial(svm, rivals.libsvm_scores), 0.25),  # its bias makes it another model
    "coupling_newton": (partial(coupling, rivals.newton_coupling), 2 * RESIDUAL),
    "coupling_published": (partial(coupling, published_coupling), 2 * RESIDUAL),
    "spline": (spline, 1e-4),
    "fisher": (fisher, 1e-2),
}


def profile(inputs):
    """Mean milliseconds of the per-image steps of the two papers' methods."""
    frames = [*map(crop_to_box, inputs.birds)]
    descriptors = [describe(bird)[0] for bird in inputs.birds]
    coder = Coder(inputs.codebook)
    steps = {
        "xie": {
            "decoding, crop and SIFT": (describe, inputs.birds),
            "LLC": (partial(coder.encode_each, bases=[5, 40]), descriptors),
            "GrabCut": (infer_foreground, frames),
            "contours": (contour_levels, [frame.image for frame in frames]),
            "distances and regions": (
                lambda each: part_labels(each, [Segmenter()]),
                inputs.outlines,
            ),
        },
        "ommer": {
            "decoding and histograms": (lambda p: scene.describe(p, Histograms()), inputs.photos),
            "curves and seeds": (scene.curve_leaves, inputs.photos),
        },
    }

    def milliseconds(step, items):
        best = [min(timed(step, item)[0] for _ in range(ROUNDS)) for item in items]
        return round(1000 * np.mean(best), 1)

    return {
        method: {name: milliseconds(*step) for name, step in own.items()}
        for method, own in steps.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("root", type=Path, help="the folder with both whole data sets")
    parser.add_argument("vlfeat", help="the path of libvl.so")
    parser.add_argument("races", nargs="*", help=f"any of: {', '.join(RACES)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.races) - set(RACES):
        parser.error(f"there is no race called {', '.join(sorted(unknown))}")
    inputs = Inputs(arguments.root, arguments.vlfeat)
    rows = {}
    for name in arguments.races or RACES:
        run, allowed = RACES[name]
        rows[name] = run(inputs)
        print(name, json.dumps(rows[name]), flush=True)
        assert rows[name]["disagreement"] <= allowed, f"{name}: the two sides do not agree"
    if not arguments.races:
        sizes = {
            "images": IMAGES,
            "rounds": ROUNDS,
            "svm_species": SVM_SPECIES,
            "svm_training": SVM_TRAINING,
            "svm_test": SVM_TEST,
            "caltech101": len(inputs.caltech),
            "cub": len(inputs.cub),
        }
        record = {"races": rows, "steps": profile(inputs), "sizes": sizes}
        record["load_average"] = round(os.getloadavg()[0], 1)
        OUT.write_text(json.dumps(record | provenance(), indent=1) + "\n")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with workers(1):
        main()
