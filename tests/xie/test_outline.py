import cv2
import numpy as np
import pytest
from skimage import data
from skimage.measure import label

from partwhole.data import toys
from partwhole.xie import (
    Specimen,
    boundary_intensity,
    contour_levels,
    crop_to_box,
    infer_foreground,
)
from partwhole.xie.contours import boundary_cues, edge_saliency, import_higra
from partwhole.xie.foreground import trimap

PHOTO = data.chelsea()[60:150, 120:220]


def test_grabcut_recovers_a_drawn_bird_keeps_definite_labels_and_repeats():
    (specimen, *_), _, (truth, *_) = toys.birds(1)
    frame = crop_to_box(specimen)
    mask = infer_foreground(frame)
    truth = crop_to_box(Specimen(np.uint8(255) * truth, specimen.box, specimen.points))
    truth = truth.image[..., 0] > 127
    assert (mask & truth).sum() / (mask | truth).sum() > 0.9
    assert mask[trimap(frame)[frame.window] == cv2.GC_FGD].all()
    cv2.setRNGSeed(99)
    assert np.array_equal(infer_foreground(frame), mask)


def test_the_trimap_has_real_background_around_the_box():
    frame = crop_to_box(Specimen(data.chelsea(), (50, 100, 150, 150), [(120, 170)]))
    labels = trimap(frame)
    assert labels.shape == (348, 348)
    assert (labels == cv2.GC_BGD).sum() == 348**2 - 300**2


@pytest.mark.parametrize("value", [None, 0])
def test_a_box_that_fills_the_image_works(value):
    image = PHOTO if value is None else np.zeros_like(PHOTO)
    frame = crop_to_box(Specimen(image, (0, 0, 90, 100), [(45, 50)]))
    assert infer_foreground(frame)[tuple(frame.points[0].astype(int))]


def test_thresholds_give_nested_closed_partitions(rng):
    below, right = edge_saliency(*boundary_cues(PHOTO))
    levels = contour_levels(PHOTO)
    higra = import_higra()
    graph = higra.get_4_adjacency_graph(PHOTO.shape[:2])
    first, second = graph.edge_list()
    edges = np.where(
        second - first == 1,
        np.pad(right, ((0, 0), (0, 1))).ravel()[first],
        np.pad(below, ((0, 1), (0, 0))).ravel()[first],
    )
    # An ultrametric is its own largest lower ultrametric: no detour passes under an edge's level.
    assert np.allclose(higra.saliency(*higra.bpt_canonical(graph, edges)), edges)
    low, high = np.sort(rng.choice(edges[edges > 0], 2))
    fine, coarse = (higra.graph_cut_2_labelisation(graph, edges > t).ravel() for t in (low, high))
    assert len(set(zip(fine, coarse, strict=True))) == len(set(fine))
    # On pixels, whatever is connected below a level lies within one region of that level.
    pieces = label(levels <= np.float32(low), connectivity=1).ravel()
    assert len(set(zip(pieces[pieces > 0], fine[pieces > 0], strict=True))) == pieces.max()


def test_a_texture_border_is_found_where_the_mean_colour_is_the_same():
    image = np.full((80, 120), 120, np.uint8)
    image[:, 60:] = np.where(np.arange(80) % 4 < 2, 60, 185)[:, None]
    assert abs(contour_levels(image)[40].argmax() - 60) <= 3


def test_intensity_keeps_the_order_within_zero_and_one():
    intensity = boundary_intensity(np.array([0, 5, 20, 80.0]), 20)
    assert intensity == pytest.approx([0, 1 / 65, 1 / 2, 64 / 65])
