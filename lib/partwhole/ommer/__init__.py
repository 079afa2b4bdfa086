"""Compositional hierarchies (Ommer, Sauter and Buhmann), stage by stage."""

from partwhole.features.codebook import learn_codebook
from partwhole.ommer.calibration import Calibration, calibrate
from partwhole.ommer.coupling import couple
from partwhole.ommer.discriminant import fit_discriminants
from partwhole.ommer.grouping import group_curves
from partwhole.ommer.hierarchy import Tree, grow_trees
from partwhole.ommer.merge_score import Candidates, log_odds
from partwhole.ommer.patches import patch_histograms, soft_assign
from partwhole.ommer.shape import centre_weights, combine, parzen_densities

__all__ = [
    "Calibration",
    "Candidates",
    "Tree",
    "calibrate",
    "centre_weights",
    "combine",
    "couple",
    "fit_discriminants",
    "group_curves",
    "grow_trees",
    "learn_codebook",
    "log_odds",
    "parzen_densities",
    "patch_histograms",
    "soft_assign",
]
