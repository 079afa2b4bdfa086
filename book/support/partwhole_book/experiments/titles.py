"""Rows and published numbers in words, for the pages."""

import re

WHOLE_NORM = "control.whole_norm."  # in the names of Xie's rows with one norm for the whole vector

# The first pattern that fits a row's whole name gives its title.
_TITLES = {
    r"ommer.baseline": "the bag",
    r"ommer.full": "the whole model",
    r"ommer.first_reading": "the local maxima alone",
    r"ommer.sparseness": "patches in use",
    r"xie.baseline": "the pyramid",
    r"xie.foreground": "the foreground",
    r"xie.(naive|refined)": r"\1 segmentation",
    r"xie.structure(\d)": r"structure \1",
    r"xie.gpp(\d+)": r"GPP(5,\1)",
    r"xie.pyramid_gpp": "GPP on the pyramid",
    r"xie.control.bases40": "40 bases without phrases",
    r"xie.control.agglomerated": "our six groups, without phrases",
    r"xie.control.no_contours": "naive segmentation without contours",
    r"xie.control.no_grabcut": "naive segmentation without GrabCut",
    r"xie.control.voronoi": "Voronoi cells",
    r"xie.control.cut_voronoi": "Voronoi cells with a cut-off",
    r"xie.copy.originals.baseline": "the pyramid, on the originals of 50 species",
    r"xie.copy.originals.gpp40": "GPP(5,40), on the originals of 50 species",
    r"xie.copy.resaved.baseline": "the pyramid, on our copy of 50 species",
    r"xie.copy.resaved.gpp40": "GPP(5,40), on our copy of 50 species",
    r"ommer.control.uncalibrated": "eq. 18 as printed",
    r"ommer.control.powers": "eq. 18 with softened posteriors",
    r"ommer.control.offset": "eq. 18 with posteriors that agree",
    r"ommer.control.local": "the local terms alone",
    r"ommer.control.no_(shift|retraining)": r"no \1",
    r"ommer.control.leaves": "leaves only",
    r"ommer.control.random_tree": "a random tree",
    r"ommer.control.clusters": "clusters for curves, with no tree",
    r"\w+.default": "the classifier's defaults",
    r"ours.cub.parts": "birds, given the box and the points",
    r"ours.cub.box": "birds, given the box",
    r"ours.cub.nothing": "birds, given nothing",
    r"ours.cub.nothing.no_finder": "birds, with the whole picture for a box",
    r"ours.cub.box.mean_pose": "birds, given the box, with the mean pose",
    r"ours.cub.parts.plain": "birds' step 1: Fisher vectors of shape",
    r"ours.cub.parts.root": "birds' step 2: power normalisation",
    r"ours.cub.parts.scales": "birds' step 3: three scales",
    r"ours.cub.parts.mirror": "birds' step 4: ignoring a mirror",
    r"ours.caltech.default": "Caltech-101",
    r"ours.caltech.one_scale": "Caltech's step 1: one Fisher vector of shape",
    r"ours.caltech.scales": "Caltech's step 2: four scales",
    r"ours.caltech.features": "Caltech's step 3: colour",
    r"ours.caltech.leaves": "Caltech's step 4: leaves at their shifts",
    r"ours.caltech.patches": "Caltech's step 5: patches at their shifts",
    r"ours.caltech.unsigned": "Caltech's step 6: unsigned edges",
    r"ours.caltech": "Caltech's step 7: edges, which completes the first design",
    r"ours.caltech.no_(shifts|leaves)": r"the first design, without the \1",
    r"ours.caltech.grid": "the first design, with a fixed grid",
    r"pretrained.cub.nothing": "birds, three guided looks",
    r"pretrained.cub.nothing.object": "birds, a look aimed at the bird alone",
    r"pretrained.cub.nothing.plain": "birds, one look",
    r"pretrained.caltech.plain": "Caltech-101, one look",
}


def row_title(name: str) -> str:
    """What a row measures. One with no title of its own gets the words of its name."""
    if WHOLE_NORM in name:
        return f"{row_title(name.replace(WHOLE_NORM, ''))} (one norm)"
    for pattern, title in _TITLES.items():
        if found := re.fullmatch(pattern, name):
            return found.expand(title)
    return ", ".join(name.replace("_", " ").split(".")[1:])
